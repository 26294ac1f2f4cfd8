// For each resource, what the function changed in what its author wrote, and why.
import type { Outcome } from '../../engine/pass.ts';
import { groupBy } from '../../model/collections.ts';
import type { Composition } from '../../model/composition.ts';
import { compareText, editsBetween, formatPath, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { Manifest } from '../../model/manifest.ts';
import { printable } from '../../model/prose.ts';
import type { Resource } from '../../model/resource.ts';
import { findingLine } from '../terminal.ts';
import { detailsOf, redacted } from '../values.ts';

export function formatDiff({ composite, resources }: Composition, { findings, state }: Outcome): string {
  const byKey = groupBy(findings, ({ key }) => key);
  const section = (title: string, changes: readonly string[], key: string): string[] => {
    const reasons = (byKey.get(key) ?? []).map((finding) => findingLine(finding, '  '));
    return [[printable(title), ...changes, ...reasons].join('\n')];
  };

  const xrChanges = changesOf(composite.authored.toJSON(), composite.desired.toJSON());
  const xrTitle = `${composite.observed.name ?? ''} (${composite.observed.kind})`;
  const sections = [
    ...(xrChanges.length > 0 || byKey.has('') ? section(xrTitle, xrChanges, '') : []),
    ...resources.flatMap((resource) => {
      const { key, authored, marked: manifest, isEmitted } = resource;
      const changes = authored && isEmitted ? changesOf(authored.toJSON(), manifest.toJSON()) : [];
      const fate = fateOf(resource) ?? (changes.length > 0 ? 'changed' : 'unchanged');
      const isPresent = authored !== undefined || resource.observed !== undefined;
      return isPresent || byKey.has(key)
        ? section(`${key}${isPresent ? ` (${manifest.kind}): ${fate}` : ''}`, changes, key)
        : [];
    }),
  ];
  return [...sections, state].join('\n\n');
}

function fateOf({ fate, origin, observed, opensGuard }: Resource): string | undefined {
  if (opensGuard) return 'DELETED once the guard is open';
  if (fate === 'kept') return 'kept as observed';
  if (fate === 'withheld') return 'withheld';
  if (fate !== 'desired') return observed ? 'DELETED' : 'left out';
  return origin && `composed by ${origin.entry}`;
}

export function changesOf(before: JsonObject = {}, after: JsonObject): string[] {
  const [old, edited] = [Manifest.of(before), Manifest.of(after)];
  const line = (sign: string, manifest: Manifest, path: Path, value: Json | undefined): string[] =>
    value === undefined
      ? []
      : [printable(`  ${sign} ${formatPath(path)}: ${JSON.stringify(redacted(manifest, path, value))}`)];
  return editsBetween(before, after, before)
    .sort((a, b) => compareText(a.path.join('\0'), b.path.join('\0')))
    .flatMap((edit) => {
      // A document that is only written in another way has no details.
      const details = detailsOf(edited, edit);
      return details.length > 0 ? details : edit;
    })
    .flatMap(({ path, from, to }) => [...line('-', old, path, from), ...line('+', edited, path, to)]);
}
