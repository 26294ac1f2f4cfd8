// What applying the composition as it stands would do. This edits nothing.
import { isInlinePolicy, restrictsAccess, siblingsIn } from '../aws/access.ts';
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { hasLastingFailure } from '../aws/errors.ts';
import { hasExisted, isLikelyInAws, mayExist } from '../aws/existence.ts';
import { factsOf } from '../aws/facts/index.ts';
import { isReplaceable } from '../aws/kinds.ts';
import { lossesInPlace } from '../aws/losses/index.ts';
import { otherProviderConfigName } from '../aws/repointing.ts';
import { BLUEPRINT_ANNOTATION, ENTRY_LABEL, ORPHAN_OF } from '../model/annotations.ts';
import { groupBy, groupByEach } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { changesOf, NO_CHANGES, type Changes } from './changes.ts';
import { containsData, finderIn, wardOf, type Ward } from './data.ts';
import { lossesOfSwitch, newExpiryOf, type NewExpiry } from './expiry.ts';
import { kindOf, renamesAmong, shiftsIn, unnamedShifts, type Rename, type Shift } from './renames.ts';
import { heirsOf, isNamesake, isNew, successionsOf, type Succession } from './succession.ts';

/** The observed resource would go, because its key is no longer composed or now holds another kind. */
export interface Removal extends Succession {
  readonly resource: ObservedResource;
  /** The new key under which it goes on as the same Kubernetes object. */
  readonly heir: Resource | undefined;
  /** The new key that would create another like it, or its own key if that goes to the provider's other API group. */
  readonly rename: Rename | undefined;
  /** What its successor in the other API group would change at once. */
  readonly handedChanges: Changes;
  /** It holds data, or composes or wraps what does. */
  readonly holdsData: boolean;
  /** Other resources can refer to it, so a copy with another ID would not do. */
  readonly isReferredTo: boolean;
  readonly ward: Ward | undefined;
  /** A resource that was in AWS and is not Ready. A template may render this one only while that one is. */
  readonly unreadySibling: Resource | undefined;
  /** It is a part of a blueprint's database, cache or Kafka cluster, other than a replica that was scaled down. */
  readonly isPartOfData: boolean;
  /** What it stands for may exist, and is not only observed. */
  readonly isManaged: boolean;
}

/** The resource is composed, and would be created or updated. */
export interface Application extends Changes {
  readonly resource: Resource;
  /** As its author wrote it. */
  readonly wanted: Manifest;
  /** For a new resource: the removals that stand for the same object in AWS. */
  readonly predecessors: readonly Removal[];
  /** For a new resource: the removals whose name it would get in Kubernetes. */
  readonly namesakes: readonly Removal[];
  /** For a new resource: what it would expire of data that is there already. */
  readonly newExpiry: NewExpiry | undefined;
}

/** A key that changes kind is in both lists. */
export interface Effects {
  readonly removals: readonly Removal[];
  readonly applications: readonly Application[];
  readonly shifts: readonly Shift[];
}

/** What holds data, besides the kinds that are known to. */
export interface FurtherData {
  readonly blueprints: readonly string[];
  /** Each as `Kind.group`. */
  readonly kindsFor: (resource: Resource) => readonly string[];
}

export function assess(
  composition: Composition,
  further: FurtherData = { blueprints: [], kindsFor: () => [] },
): Effects {
  const removals = removalsIn(composition, further);
  const bySuccessor = groupByEach(removals, ({ successors }) => successors.filter(isNew));
  const byName = groupBy(removals, ({ resource }) => resource.observed.name);
  const applications = composition.resources
    .filter(({ authored }) => authored)
    .map((resource): Application => {
      const { manifest, authored: wanted = manifest, observed, origin } = resource;
      const named = isNew(resource) ? (byName.get(manifest.name) ?? []) : [];
      const holdsData = (live: Manifest): boolean =>
        containsData(live, finderIn(composition), further.kindsFor(resource));
      const { refused, repointings, losses } = changesOf(manifest, observed, holdsData, origin ? manifest : wanted);
      return {
        resource,
        wanted,
        refused,
        repointings,
        losses: [...losses, ...lossesOfSwitch(resource, composition)],
        predecessors: bySuccessor.get(resource) ?? [],
        namesakes: named.filter((old) => isNamesake(old.resource.observed, manifest)),
        // A successor's rules are among the changes that its predecessor hands over.
        newExpiry: bySuccessor.has(resource) ? undefined : newExpiryOf(resource, composition),
      };
    });
  const vanished = removals.flatMap(({ resource, heir }) => ((heir ?? resource.authored) ? [] : resource));
  // To replace a rule or a route in a list that has shifted does no harm.
  const stuck = applications.filter(
    (one) => one.refused.length + one.repointings.length > 0 && !isReplaceable(one.wanted),
  );
  const shifts = [
    ...shiftsIn(composition),
    ...unnamedShifts(
      vanished,
      stuck.map(({ resource }) => resource),
    ),
  ];
  return { removals, applications, shifts };
}

function removalsIn(composition: Composition, { blueprints, kindsFor }: FurtherData): Removal[] {
  const { resources } = composition;
  const leaving = resources.filter(isObserved).filter(({ observed, authored }) => !observed.isOfSameType(authored));
  if (leaving.length === 0) return [];
  const isPartOfData = (one: ObservedResource): boolean =>
    !one.authored &&
    blueprints.includes(one.observed.annotation(BLUEPRINT_ANNOTATION) ?? '') &&
    !isScaledDown(one, composition);
  const successionOf = successionsOf(leaving, resources, isPartOfData);
  const heirs = heirsOf(leaving, composition, successionOf);
  const inheriting = new Set(heirs.values());
  const renames = renamesAmong(
    leaving.filter((one) => !heirs.has(one) && !hasRevisions(one.observed)),
    resources.filter((one) => one.authored && !one.observed && !inheriting.has(one)),
  );
  const unreadySibling = unreadyAmong(resources);

  return leaving.map((resource) => {
    const { observed, authored } = resource;
    const isRegrouped = authored !== undefined && kindOf(authored) === kindOf(observed) && !hasRevisions(observed);
    return {
      resource,
      heir: heirs.get(resource),
      rename: isRegrouped ? { to: resource, isCertain: true } : renames.get(resource),
      handedChanges: handedChangesOf(observed, successionOf(resource).successors.find(isNew)?.manifest),
      holdsData: containsData(observed, finderIn(composition), kindsFor(resource)),
      isReferredTo: factsOf(observed)?.isReferredTo === true,
      ward: wardOf(resource, composition),
      unreadySibling:
        unreadySibling && isHealthy(observed) && !onlyGrants(observed, composition) ? unreadySibling : undefined,
      isPartOfData: isPartOfData(resource),
      isManaged: (!observed.aws || mayExist(observed)) && isOwned(observed),
      ...successionOf(resource),
    };
  });
}

/** One that the step has orphaned may only observe while it waits for its successor. */
function isOwned(observed: Manifest): boolean {
  return allows(observed, 'Create') || allows(observed, 'Delete') || observed.label(ORPHAN_OF) !== undefined;
}

function handedChangesOf(old: Manifest, successor: Manifest | undefined): Changes {
  if (!successor || old.isOfSameType(successor)) return NO_CHANGES;
  const account = otherProviderConfigName(successor, old);
  return { refused: [], repointings: account ? [account] : [], losses: lossesInPlace(successor, old) };
}

/** One with an error comes first, since that needs a person. After a restore, a resource has no Ready condition at all. */
function unreadyAmong(resources: readonly Resource[]): Resource | undefined {
  const unready = resources.filter(isObserved).filter(({ authored, observed }) => {
    if (!observed.aws || observed.isReady || !observed.isOfSameType(authored)) return false;
    return hasExisted(observed, authored) || (!observed.condition('Ready') && isLikelyInAws(observed));
  });
  return unready.find(({ observed }) => hasLastingFailure(observed)) ?? unready[0];
}

function isHealthy(observed: Manifest): boolean {
  return observed.condition('Ready') ? observed.isReady : !observed.aws || isLikelyInAws(observed);
}

/** To keep such a resource would delay revoking access. */
function onlyGrants(observed: Manifest, composition: Composition): boolean {
  if (!isReplaceable(observed) && !isInlinePolicy(observed)) return false;
  return restrictsAccess(observed, composition.indexed(siblingsIn)) !== 'surely';
}

/** A numbered part whose first is still composed, whether by this step or by an earlier run of the function. */
function isScaledDown({ key, observed }: ObservedResource, composition: Composition): boolean {
  const first = composition.get(key.replace(/-\d+$/, '-1'))?.authored;
  return first !== undefined && entryOf(first) === entryOf(observed);
}

/** The blueprint and the entry that a part belongs to. */
export function entryOf(part: Manifest): string {
  return JSON.stringify([part.annotation(BLUEPRINT_ANNOTATION), part.labels[ENTRY_LABEL]]);
}
