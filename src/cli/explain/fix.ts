// A standalone resource's fix, as it may be printed.
import { dump } from 'js-yaml';
import { EXTERNAL_NAME } from '../../model/annotations.ts';
import { kubectlMerge } from '../../model/commands.ts';
import {
  asObject,
  asSet,
  formatPath,
  isEqual,
  setIn,
  type FieldEdit,
  type Json,
  type JsonObject,
} from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { printable } from '../../model/prose.ts';
import type { Fix } from '../../offline/explain/fixes.ts';
import { wrap } from '../terminal.ts';
import { redacted } from '../values.ts';

/** A field that would show a secret is left out. */
interface PrintedFix {
  /** A JSON merge patch. */
  readonly patch?: JsonObject;
  readonly command?: string;
  /** The same edits in words. */
  readonly changes: readonly string[];
  /** The new generation, if the resource is a TaskDefinition. */
  readonly manifest?: JsonObject;
}

export function printedFix({ object, edits, successor }: Fix): PrintedFix {
  const isHidden = ({ path, to }: FieldEdit): boolean => !isEqual(redacted(object, path, to), to);
  const changes = asSet(edits, ({ path }) => formatPath(path)).map((edit) => {
    const field = formatPath(edit.path);
    if (edit.to === undefined) return `remove ${field}`;
    return `set ${field} ${isHidden(edit) ? describe(object, edit) : `to ${JSON.stringify(edit.to)}`}`;
  });
  const merged = edits.reduce<Json | undefined>((all, { path, to }) => setIn(all, path, to ?? null), undefined);
  const patch = edits.some(isHidden) ? undefined : asObject(merged);
  const manifest = successor?.toJSON();
  const isSafe = successor && isEqual(redacted(successor, [], manifest), manifest);
  return { patch, command: patch && kubectlMerge(object, patch), changes, manifest: isSafe ? manifest : undefined };
}

/** Every rule that rewrites such a value brings it in line with what AWS reports. */
function describe(object: Manifest, { path }: FieldEdit): string {
  const reported = ['status', 'atProvider', ...path.slice(2)];
  const source = object.get(...reported) === undefined ? 'as described above' : `to agree with ${formatPath(reported)}`;
  return `${source} (not shown: it may hold a secret)`;
}

export function formatFix(fix: Fix): string[] {
  const { command, changes, manifest } = printedFix(fix);
  const { successor } = fix;
  const edit = command
    ? [...verbatim([command]), say('Make the same change in Git:'), ...verbatim(changes)]
    : verbatim(changes);
  if (!successor)
    return [say(command ? 'To fix it, run:' : 'To fix it, make this change in Git and apply it:'), ...edit];

  const creation = manifest
    ? [say('To fix it, add this new generation in Git and apply it:'), ...verbatim(yamlLines(manifest))]
    : [
        say(
          `To fix it, copy its manifest in Git under the name ${successor.name ?? ''}, without ${EXTERNAL_NAME}, ` +
            'and apply that. The copy is not shown, because it may hold a secret.',
        ),
      ];
  const move =
    'Once that is Ready, point whatever runs this task at it. A changed taskDefinitionRef takes effect only with policy.resolve: Always.';
  const retirement = command
    ? [say('Before you delete the old resource, orphan it, so that its revision stays registered:'), ...edit]
    : [say('Then delete the old resource. Its revision stays registered.')];
  return [...creation, say(move), ...retirement];
}

const say = (sentence: string): string => wrap(sentence, '  ');

/** People copy these lines, so they are not wrapped. */
const verbatim = (lines: readonly string[]): string[] => lines.map((line) => `    ${printable(line)}`);

const yamlLines = (manifest: JsonObject): string[] =>
  dump(manifest, { lineWidth: -1, noRefs: true, skipInvalid: true }).trimEnd().split('\n');
