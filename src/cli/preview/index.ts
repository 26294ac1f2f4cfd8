import { dump } from 'js-yaml';
import { conditionsOf, runPass, type Outcome } from '../../engine/pass.ts';
import { COMPOSITION_KEY } from '../../model/annotations.ts';
import type { Composition } from '../../model/composition.ts';
import { asObject, sortedJson, type JsonObject } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { Resource } from '../../model/resource.ts';
import { labelOf } from '../../offline/cluster.ts';
import { invalidStep } from '../../offline/errors.ts';
import { checkPreview, type Paths } from '../../offline/proposal.ts';
import { stepOf } from '../../offline/stack.ts';
import { Exit } from '../exit.ts';
import { readProposal } from '../files/inputs.ts';
import { findingLine, note } from '../terminal.ts';
import { formatDiff } from './diff.ts';

export type Options = Paths & { readonly diff?: true };

export function preview(options: Options): number {
  const proposal = readProposal(options);
  for (const text of checkPreview(proposal)) note(text);

  const step = stepOf(proposal);
  const outcome = runPass(step);
  if (outcome.fatal !== undefined) throw invalidStep(outcome.fatal);

  // Unlike a write to the stream, this does not throw when a reader such as `head` has gone.
  console.log((options.diff ? formatDiff : formatRendered)(step.composition, outcome));
  if (!options.diff) {
    for (const one of outcome.findings) console.error(findingLine(one, '', one.key && `${one.key}: `));
    console.error(outcome.state);
  }
  return outcome.state === 'Blocked' ? Exit.blocked : Exit.fine;
}

/** The YAML stream that `crossplane render` would print: the XR, then its resources by key. */
function formatRendered(composition: Composition, outcome: Outcome): string {
  const xr = composition.composite.observed;
  const emitted = composition.resources.filter(({ isEmitted }) => isEmitted);
  const objects = [compositeOf(composition, outcome), ...emitted.map((resource) => composedOf(resource, xr))];
  const documents = objects.map((object) => `---\n${dump(JSON.parse(sortedJson(object)), { lineWidth: -1 })}`);
  return documents.join('').slice(0, -'\n'.length);
}

function compositeOf({ composite: { observed, desired } }: Composition, outcome: Outcome): JsonObject {
  const conditions = conditionsOf(outcome).map(({ isTrue, message, ...rest }) => ({
    ...rest,
    status: isTrue ? 'True' : 'False',
    message: message || undefined,
  }));
  return {
    apiVersion: observed.apiVersion,
    kind: observed.kind,
    metadata: { name: observed.name, namespace: observed.namespace },
    status: { ...asObject(desired.get('status')), conditions },
  };
}

/** Adds the metadata that Crossplane would, so that the output can be given back as --observed. */
function composedOf({ key, emitted: manifest, observed }: Resource, xr: Manifest): JsonObject {
  const name = observed?.name ?? manifest.name;
  return manifest
    .withAnnotation(COMPOSITION_KEY, key)
    .with(['metadata', 'labels', 'crossplane.io/composite'], labelOf(xr, 'composite') ?? xr.name)
    .with(['metadata', 'name'], name)
    .with(
      ['metadata', 'generateName'],
      name === undefined ? `${xr.name ?? ''}-` : manifest.get('metadata', 'generateName'),
    )
    .with(['metadata', 'namespace'], xr.namespace ?? manifest.namespace)
    .toJSON();
}
