// Replaces a resource under its key: the old one is deleted in AWS, and the new one waits until that is done.
import { createHash } from 'node:crypto';
import { differencesFromAws } from '../aws/compare.ts';
import { ERRORS, hasLastingFailure } from '../aws/errors.ts';
import { isInAws } from '../aws/existence.ts';
import { asInAws } from '../aws/immutability.ts';
import { CREATED_FOR, PREDECESSOR, REPLACED_FOR, SETTLING } from '../model/annotations.ts';
import { kubectl } from '../model/commands.ts';
import type { Findings } from '../model/finding.ts';
import { sortedJson } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import type { Manifest } from '../model/manifest.ts';
import type { ObservedResource, Resource } from '../model/resource.ts';
import { GAP_FINDINGS } from './gap.ts';
import { holdBack, retire } from './requests.ts';

export const REPLACE_FINDINGS = {
  Replacing: {
    severity: 'progressing',
    meaning: 'The resource is deleted, to be created again.',
    message: 'A field that cannot change in place was changed, so this resource is deleted and created again.',
    explains: [ERRORS.updateRefused],
  },
  AwaitingPredecessor: {
    severity: 'progressing',
    meaning: 'The new resource waits until the old one is gone.',
    message: (old: Manifest | undefined) =>
      old
        ? `This resource will be created once its predecessor is gone: \`${kubectl('get', old)}\``
        : 'This resource will be created once Crossplane reports that it has no predecessor, which needs Crossplane 1.15.',
  },
  PredecessorStuck: {
    severity: 'blocked',
    meaning: 'The provider cannot delete the old resource.',
    message: (old: Manifest) =>
      `This resource will be created once its predecessor is gone, but the provider cannot delete the predecessor: \`${kubectl('describe', old)}\``,
  },
  ReplacementTracked: {
    severity: 'repair',
    meaning: "An annotation records the replacement's spec.",
    message:
      'An annotation records the spec that this resource was created for, so that the same spec never triggers another replacement.',
  },
  ...GAP_FINDINGS,
} satisfies Findings;

type ReplaceLog = Log<typeof REPLACE_FINDINGS>;

export function hashOf(value: unknown): string {
  return createHash('sha256').update(sortedJson(value)).digest('hex').slice(0, 20);
}

function specHashOf({ manifest }: Resource): string {
  return hashOf(manifest.get('spec', 'forProvider') ?? {});
}

function labelOf({ composition: { composite } }: ReplaceLog, { key }: Resource): string {
  return hashOf([composite.observed.text('metadata', 'uid') ?? '', key]);
}

/** Once its old spec is back, nothing else shows that the provider refused the new one. */
export function isMakingWay(resource: Resource): boolean {
  const hash = resource.observed?.annotation(REPLACED_FOR);
  return hash !== undefined && hash === specHashOf(resource);
}

/** Replacing such a resource would only create the same again. */
export function wasCreatedAsIs(resource: Resource): boolean {
  return resource.observed?.annotation(CREATED_FOR) === specHashOf(resource);
}

/** Deleting a resource whose update is being refused can hit the wrong object in AWS, so its old spec goes back first. */
export function makeWay(log: ReplaceLog, resource: ObservedResource): void {
  const { observed } = resource;
  // The refusal of an edit that was just applied may not show yet.
  const isRefused =
    ERRORS.updateRefused(observed) || differencesFromAws(observed).some(({ facts }) => facts?.immutable);
  const prepared = (isRefused ? asInAws(observed) : observed)
    .asDesired()
    .with(['metadata', 'labels', PREDECESSOR], labelOf(log, resource))
    .withAnnotation(REPLACED_FOR, specHashOf(resource));
  log.edit(resource, { ...retire(prepared), holds: true }, 'Replacing');
}

/** Crossplane stops showing the old resource while it terminates, and may give the new one its name. */
export function createOnceAlone(log: ReplaceLog, resource: Resource): void {
  const label = labelOf(log, resource);
  const found = log.composition.requireLike(`predecessor-${label}`, resource.manifest, { [PREDECESSOR]: label });
  const manifest = resource.manifest.withAnnotation(CREATED_FOR, specHashOf(resource)).withAnnotation(SETTLING, '0');
  const [old] = found ?? [];
  if (found?.length === 0) log.edit(resource, manifest, 'Settling');
  else if (old && hasLastingFailure(old, 'refused'))
    log.edit(resource, { ...holdBack(resource), manifest }, 'PredecessorStuck', old);
  else log.edit(resource, { ...holdBack(resource), manifest }, 'AwaitingPredecessor', old);
}

/** Leaving the annotation out would remove it. */
export function keepTracking(log: ReplaceLog, resource: Resource): void {
  const hash = resource.observed?.annotation(CREATED_FOR);
  // After an edit that raced the create, nothing tells which spec the resource was created for.
  if (!hash || (!isInAws(resource.observed) && !wasCreatedAsIs(resource))) return;
  log.edit(resource, resource.manifest.withAnnotation(CREATED_FOR, hash), 'ReplacementTracked');
}
