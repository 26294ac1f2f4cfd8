// What the guard kept when its XR was deleted. Kubernetes goes on trying to delete it, and no XR reports on it.
import { commandToAllow, refusesDeletionOf } from '../../guard/refusals.ts';
import { groupBy } from '../../model/collections.ts';
import { kubectl, kubectlRemove } from '../../model/commands.ts';
import type { Finding } from '../../model/finding.ts';
import { asObject, pick } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { orphaned } from '../../model/policies.ts';
import { uidOf, type Cluster } from '../cluster.ts';
import { isCompositeOrClaim } from './composites.ts';

interface Survivor extends Pick<Finding, 'code' | 'severity' | 'message'> {
  readonly object: Manifest;
  readonly owner: Manifest;
}

export function survivorsIn({ members, objects }: Cluster): Survivor[] {
  const byUid = new Map(objects.map((one) => [uidOf(one), one]));
  const composed = members.filter(({ manifest, owner }) => uidOf(owner) && !manifest.isBeingDeleted);
  const isAllGuarded = (some: typeof composed): boolean => some.every(({ manifest }) => refusesDeletionOf(manifest));
  const xrs = objects.filter(isCompositeOrClaim);
  const listedTypes = new Set(xrs.map(({ type }) => type));
  // A dump of managed resources alone lacks every XR, so an XR's absence says little by itself.
  const absenceCounts = xrs.length > 0 || isAllGuarded(composed);

  return [...groupBy(composed, ({ owner }) => uidOf(owner))].flatMap(([uid, siblings]) => {
    const [{ owner }] = siblings;
    const live = byUid.get(uid);
    if (!owner || (live ? !live.isBeingDeleted : !absenceCounts)) return [];
    // Once an XR is gone, Kubernetes soon leaves nothing of it but what is guarded.
    const signs = [listedTypes.has(owner.type), isAllGuarded(siblings)];
    if (!live && !signs.some(Boolean)) return [];
    const isCertain = live !== undefined || signs.every(Boolean);
    const absence = isCertain ? 'is gone' : 'is not in this dump. Ignore this if it exists';
    const fate = live ? 'is being deleted, and waits for it' : absence;
    return siblings
      .filter(({ manifest }) => refusesDeletionOf(manifest))
      .map(({ manifest: object }) => ({
        ...{ object, owner, code: 'Survivor' },
        severity: isCertain ? 'blocked' : 'warning',
        message: `The XR that composed this ${object.kind} ${fate}. ${waysOut(object)}`,
      }));
  });
}

function waysOut(survivor: Manifest): string {
  const release = kubectlRemove(survivor, [['metadata', 'ownerReferences']]);
  return [
    'Only the guard stops Kubernetes from deleting it.',
    `To keep it, run \`${release}\`. An XR then adopts it if its Composition states this metadata.name.`,
    ...(survivor.aws ? [`To leave its data in AWS and let the resource go, run \`${orphanCommand(survivor)}\`.`] : []),
    `To DELETE ITS DATA, run \`${commandToAllow(survivor)}\`.`,
  ].join(' ');
}

function orphanCommand(managed: Manifest): string {
  // An empty list only pauses, and the guard does not take that for orphaning.
  const active = managed.policies.length > 0 ? managed : managed.with(['spec', 'managementPolicies'], ['*']);
  const spec = pick(asObject(orphaned(active).get('spec')), ['deletionPolicy', 'managementPolicies']);
  return kubectl('patch', managed, '--type=merge', '-p', JSON.stringify({ spec }));
}
