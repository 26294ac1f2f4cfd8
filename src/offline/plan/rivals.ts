// Two managed resources that stand for one object undo each other's changes, and deleting either deletes it.
import { asLive, namesInAws, samenessOf, type Named } from '../../aws/identity.ts';
import { groupBy } from '../../model/collections.ts';
import type { Finding } from '../../model/finding.ts';
import type { Manifest } from '../../model/manifest.ts';
import { allows, isOrphaned } from '../../model/policies.ts';
import type { Resource } from '../../model/resource.ts';
import { idOf, titleOf, type Cluster } from '../cluster.ts';
import { withFindings, type Plan } from './changes.ts';
import { findingOf } from './findings.ts';

interface Writer extends Named {
  readonly title: string;
  readonly plan?: Plan;
  readonly key?: string;
  readonly isLeaving?: boolean;
}

/** The external name, or else the ID. */
const nameOf = (writer: Writer): string | undefined => namesInAws(writer).at(-1);

/** Adds a finding to each planned resource that has a rival, in the plans or in the rest of the dump. */
export function withRivals(plans: readonly Plan[], cluster: Cluster): Plan[] {
  const planned = plans.map((plan) => ({ plan, writers: writersIn(plan) }));
  const live = plans
    .flatMap(({ effects }) => [...effects.removals, ...effects.applications])
    .flatMap(({ resource }) => resource.observed ?? []);
  const covered = new Set(live.map(idOf));
  const others = cluster.members
    .filter(({ manifest }) => mayWrite(manifest) && !manifest.isBeingDeleted && !covered.has(idOf(manifest)))
    .map(({ manifest, owner }): Writer => ({
      ...asLive(manifest),
      title: titleOf(manifest) + (owner ? ` of ${titleOf(owner)}` : ''),
    }));
  const byName = groupBy([...planned.flatMap(({ writers }) => writers), ...others], nameOf);

  return planned.map(({ plan, writers }) => {
    const found = writers.flatMap((writer): Finding | [] => {
      // Within one XR, the step hands the object over.
      const isRival = (other: Writer): boolean =>
        other !== writer &&
        !(other.plan === plan && (writer.isLeaving ?? other.isLeaving)) &&
        samenessOf(writer, other) === 'same';
      const rival = nameOf(writer) && byName.get(nameOf(writer))?.find(isRival);
      return rival ? findingOf(writer.key, 'WrittenTwice', rival.title) : [];
    });
    return withFindings(plan, found);
  });
}

function writersIn(plan: Plan): Writer[] {
  const place = ({ key }: Resource): Omit<Writer, 'manifest'> => ({
    plan,
    key,
    title: plan.composite ? `${key} of ${plan.composite}` : key,
  });
  const applied = plan.effects.applications
    .filter(({ resource }) => mayWrite(resource.manifest))
    .map(({ resource, wanted }) => {
      const { manifest, observed } = resource;
      return { ...place(resource), manifest, observed: wanted.isOfSameType(observed) ? observed : undefined };
    });
  const deleted = plan.effects.removals
    .filter(({ resource: { manifest, observed } }) => manifest.aws && !isOrphaned(manifest) && !observed.isBeingDeleted)
    .map(({ resource }) => ({ ...place(resource), ...asLive(resource.observed), isLeaving: true }));
  return [...applied, ...deleted];
}

function mayWrite(manifest: Manifest): boolean {
  return manifest.aws !== undefined && (allows(manifest, 'Update') || !isOrphaned(manifest));
}
