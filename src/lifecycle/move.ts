// A resource that changes its key must stay what it is in AWS. Within an API group the same Kubernetes object gets the
// new key. Otherwise the old resource is orphaned and deleted, and the new one adopts what it left.
import { createHash } from 'node:crypto';
import { ADOPTED, createdAt } from '../aws/existence.ts';
import { factsOf } from '../aws/facts/index.ts';
import { asLive, namesInAws, samenessOf } from '../aws/identity.ts';
import { generatedSecretOf, hasOneTimeSecret, holdsData } from '../aws/kinds.ts';
import type { Application, Removal } from '../effects/assess.ts';
import { mayContainData } from '../effects/data.ts';
import { isNew } from '../effects/succession.ts';
import {
  BLUEPRINT_ANNOTATION,
  COMPOSITION_KEY,
  CREATED_AT,
  EXTERNAL_NAME,
  MOVING_TO,
  ORPHAN_OF,
  SETTLING,
} from '../model/annotations.ts';
import { groupByEach } from '../model/collections.ts';
import { kubectl } from '../model/commands.ts';
import type { Composition } from '../model/composition.ts';
import type { Findings } from '../model/finding.ts';
import { asObject } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import type { Manifest } from '../model/manifest.ts';
import { isOrphaned, orphaned, POLICIES } from '../model/policies.ts';
import { isObserved, type Edit, type ObservedResource, type Resource } from '../model/resource.ts';
import { isWrapper } from '../model/wrappers.ts';
import { gapOf } from './gap.ts';
import { hashOf } from './replace.ts';
import { asObserved, holdBack, keep, retire, retireAsOrphan } from './requests.ts';

const NAME_ENDING_LENGTH = 12;

export const MOVE_FINDINGS = {
  Moving: {
    severity: 'progressing',
    meaning: 'The resource moves to another key or API group.',
    message: (key: string, how: 'moves' | 'is orphaned') =>
      how === 'moves'
        ? `This resource is moving to the key ${key}. AWS is left alone.`
        : `What is composed under ${key} names the same thing in AWS, so this resource is orphaned and then deleted. AWS is left alone.`,
  },
  MoveUnresolved: {
    severity: 'progressing',
    meaning: 'Another key may turn out to name the same object.',
    message: (successor: string) =>
      `This resource is kept until the new spec of ${successor} is applied and its references are resolved, since that may name the same thing in AWS.`,
  },
  MoveWaiting: {
    severity: 'progressing',
    meaning: 'The new spec waits for the move to end.',
    message: (state: 'held' | 'withheld' | 'orphaned') =>
      state === 'held'
        ? 'This spec applies once the resource has moved to this key.'
        : `This resource is ${state} until the one that it takes over from is gone.`,
  },
  AwaitingOrphan: {
    severity: 'progressing',
    meaning: 'The key is back while its orphan is still terminating.',
    message: (orphan: Manifest) =>
      `This resource is withheld until its orphaned predecessor is gone. If that is paused, unpause it: \`${kubectl('get', orphan)}\``,
  },
  NamedApart: {
    severity: 'repair',
    meaning: 'A new resource is named apart from a moved one.',
    message: (holder: string, name: string) =>
      `${holder} once had this key, and has the name that Crossplane generates for it, so this resource is named ${name}.`,
  },
} satisfies Findings;

export function isPart(manifest: Manifest | undefined): boolean {
  return manifest?.annotation(BLUEPRINT_ANNOTATION) !== undefined;
}

/**
 * Crossplane applies two keys with one name to one object, in any order, and the last sets the object's key. Leaving
 * the old key out while the object is observed there would delete it.
 */
export function move(log: Log<typeof MOVE_FINDINGS>, old: ObservedResource, heir: Resource): void {
  const created = holdsData(old.observed) && old.observed.isReady ? createdAt(old.observed) : undefined;
  const manifest = asObserved({ observed: old.observed, authored: heir.authored })
    .withAnnotation(COMPOSITION_KEY, undefined)
    .withAnnotation(MOVING_TO, heir.key)
    .withAnnotation(CREATED_AT, old.observed.annotation(CREATED_AT) ?? created)
    .withAnnotation(SETTLING, '0');
  const edit: Edit = { manifest, request: { to: 'move', manifest, original: old.observed }, holds: true };
  log.edit(old, edit, 'Moving', heir.key, 'moves');
  log.edit(heir, edit, 'MoveWaiting', 'held');
  // Earlier steps see nothing under the new key until Crossplane observes the object there.
  log.composition.gaps.push(gapOf('protect', heir, 'never'));
}

/** Crossplane 2 ends a generated name with this. See ChildName in its internal/names/names.go. */
function nameEndingOf(key: string, { composite }: Composition): string {
  const uid = composite.observed.text('metadata', 'uid') ?? '';
  return createHash('sha256').update(`${uid}${key}`).digest('hex').slice(0, NAME_ENDING_LENGTH);
}

/** A moved object keeps the name of its first key, so a new resource under that key would be applied to it. */
export function nameApart(log: Log<typeof MOVE_FINDINGS>, applied: readonly Resource[]): void {
  const { composition } = log;
  const unnamed = applied.filter((one) => isNew(one) && !one.manifest.name);
  const live = unnamed.length > 0 ? composition.resources.filter(isObserved) : [];
  const holders = new Map(live.map((one) => [one.observed.name?.slice(-NAME_ENDING_LENGTH), one]));
  for (const resource of unnamed) {
    let ending = nameEndingOf(resource.key, composition);
    const holder = holders.get(ending);
    if (!holder?.observed.isOfSameType(resource.manifest)) continue;
    while (holders.has(ending)) ending = nameEndingOf(ending, composition);
    const name = `${holder.observed.name?.slice(0, -NAME_ENDING_LENGTH) ?? ''}${ending}`;
    log.edit(resource, resource.manifest.with(['metadata', 'name'], name), 'NamedApart', holder.key, name);
  }
}

/** A resource that is terminating as an orphan has handed over. */
export function hasToHandOver({ resource: { observed }, successors, possibleSuccessor }: Removal): boolean {
  if (successors.length > 0) return !(observed.isBeingDeleted && isOrphaned(observed));
  return possibleSuccessor !== undefined && !observed.isBeingDeleted;
}

/** What involves a blueprint's part needs no approval, and no option turns it off. */
export function involvesPart({ resource, heir, successors, possibleSuccessor }: Removal): boolean {
  return isPart(resource.observed) || [heir, ...successors, possibleSuccessor].some((one) => isPart(one?.manifest));
}

/** What goes to the other API group stays with its orphan until the successor exists, so that an edit can be judged. */
function awaitsSuccessor({ resource: { observed }, successors, isManaged, handedChanges }: Removal): boolean {
  const isRegrouped = successors.some((one) => isNew(one) && !observed.isOfSameType(one.authored));
  const isSameObject = isManaged && handedChanges.repointings.length === 0;
  return isRegrouped && isSameObject && isOrphaned(observed) && isWorthSparing(observed);
}

export function handOver(log: Log<typeof MOVE_FINDINGS>, removal: Removal, adoptsData: boolean): void {
  const { resource: old, successors, possibleSuccessor } = removal;
  const [successor] = successors;
  if (!successor) {
    log.edit(old, holdBack(old), 'MoveUnresolved', possibleSuccessor?.key ?? '');
    return;
  }
  const awaits = awaitsSuccessor(removal);
  // Two writers would fight over the provider's own tags, and each would create a copy of a lost object.
  const edit = awaits
    ? keep(asOrphanOf(log.composition, asObserved(old).with(POLICIES, ['Observe'])))
    : orphaning(old, log.composition);
  log.edit(old, { ...edit, ...(old.authored && { holds: true }) }, 'Moving', successor.key, 'is orphaned');
  if (awaits && successors.includes(old)) startBeside(log, old, adoptsData);
  // Once the old key is gone, earlier steps see nothing until the new resource is Ready. They never read a part.
  if (!isOrphaned(old.observed) || involvesPart(removal)) return;
  log.composition.gaps.push(...successors.filter(isNew).map((added) => gapOf('protect', added, 'always')));
}

/** A successor as it is first applied. With the record, a create is noticed like that of anything that AWS has lost. */
export function asSuccessor(manifest: Manifest, adoptsData: boolean): Manifest {
  return orphaned(adoptsData ? manifest.withAnnotation(CREATED_AT, ADOPTED) : manifest);
}

/**
 * A key that goes to the other API group is empty for a pass, after which nothing would show that it had data. So its
 * successor starts under another key, and moves once the old resource is deleted.
 */
function startBeside(log: Log<typeof MOVE_FINDINGS>, { key, manifest }: Resource, adoptsData: boolean): void {
  const beside = log.composition.ensure(besideOf(key));
  if (beside.authored ?? beside.observed) return;
  const successor = asSuccessor(manifest, adoptsData).withAnnotation(MOVING_TO, key);
  const orphan = orphanInTheWay({ key: beside.key, manifest }, log.composition);
  if (orphan) log.edit(beside, holdBack(beside), 'AwaitingOrphan', orphan);
  else log.edit(beside, { ...keep(successor), holds: true }, 'Moving', key, 'moves');
}

const besideOf = (key: string): string => `${key}-adopting`;

/** An orphan goes once its successor exists, whatever has become of their keys. One beside it waits for its key. */
export function makeWayForSuccessor(log: Log<typeof MOVE_FINDINGS>, old: ObservedResource, mayGo: boolean): void {
  const { key, authored, observed } = old;
  const beside = authored && log.composition.get(besideOf(key));
  const isWaiting =
    beside &&
    isObserved(beside) &&
    !beside.authored &&
    !beside.observed.isBeingDeleted &&
    beside.observed.annotation(MOVING_TO) === key &&
    beside.observed.isOfSameType(authored);
  if (isWaiting) {
    const manifest = asObserved({ observed: beside.observed, authored });
    log.edit(beside, { manifest, request: { to: 'move', manifest }, holds: true }, 'Moving', key, 'moves');
  }
  const successor = mayGo && isOrphaned(observed) && (isWaiting ? beside : takerOf(observed, log.composition));
  if (!successor) return;
  log.edit(old, { ...retire(observed), ...(authored && { holds: true }) }, 'Moving', successor.key, 'is orphaned');
  if (authored) log.composition.gaps.push(gapOf('protect', old, 'never'));
}

/** The live resource of the other API group that has taken over from one that the step has orphaned. */
function takerOf(orphan: Manifest, composition: Composition): Resource | undefined {
  if (!orphan.label(ORPHAN_OF)) return undefined;
  return namesInAws(asLive(orphan))
    .flatMap((name) => composition.indexed(takersByName).get(name) ?? [])
    .find(({ observed }) => !observed.isOfSameType(orphan) && samenessOf(asLive(orphan), asLive(observed)) === 'same');
}

function takersByName({ resources }: Composition): ReadonlyMap<string, readonly ObservedResource[]> {
  const staying = resources
    .filter(isObserved)
    .filter(({ observed }) => !observed.isBeingDeleted && !observed.label(ORPHAN_OF));
  return groupByEach(staying, ({ observed }) => namesInAws(asLive(observed)));
}

/** Labels a resource as it is orphaned, because Crossplane stops showing it once it is deleted. */
export function orphaning(old: ObservedResource, composition: Composition): Edit {
  const edit = retireAsOrphan(old);
  const prepared = edit.request?.manifest;
  if (!prepared || !isWorthSparing(old.observed) || isOrphaned(old.observed)) return edit;
  return retire(asOrphanOf(composition, prepared));
}

function asOrphanOf({ composite }: Composition, manifest: Manifest): Manifest {
  return manifest.with(['metadata', 'labels', ORPHAN_OF], orphanLabelOf(composite.observed));
}

function isWorthSparing(manifest: Manifest): boolean {
  return isWrapper(manifest)
    ? mayContainData(manifest)
    : holdsData(manifest) || factsOf(manifest)?.isReferredTo === true;
}

/** The XR's UID would not survive a restore from backup. */
const orphanLabelOf = ({ type, namespace, name }: Manifest): string => hashOf([type, namespace, name]);

/** A paused resource terminates until it is unpaused, and a key that comes back gets the same name as before. */
export function orphanInTheWay(
  { key, manifest }: Pick<Resource, 'key' | 'manifest'>,
  composition: Composition,
): Manifest | undefined {
  if (!isWorthSparing(manifest)) return undefined;
  const label = orphanLabelOf(composition.composite.observed);
  const orphans = composition.requireLike(`orphans-${manifest.type}`, manifest, { [ORPHAN_OF]: label }) ?? [];
  const hasItsName = (one: Manifest): boolean =>
    manifest.name
      ? one.name === manifest.name
      : one.annotation(COMPOSITION_KEY) === key || one.name?.endsWith(nameEndingOf(key, composition)) === true;
  return orphans.find((one) => one.isBeingDeleted && hasItsName(one));
}

/** A managed resource owns the Secrets that the provider writes for it, and Kubernetes deletes them with it. */
export function losesCredential({ resource: { observed }, successors }: Removal, xr: Manifest): boolean {
  const successor = successors.find(isNew)?.manifest;
  const field = generatedSecretOf(observed);
  if (!successor || !field) return successor !== undefined && hasOneTimeSecret(observed);
  const [old, next] = [observed, successor].map((one) => asObject(one.parameter(field)));
  const isOwned = next?.name === old?.name && (next?.namespace ?? xr.namespace) === (old?.namespace ?? xr.namespace);
  return !next || isOwned || generatedSecretOf(successor) !== undefined;
}

/** Whether Crossplane may apply a successor to a terminating object, which would then obey its deletion policy. */
export function mayLandOnPredecessor({
  resource: { manifest, observed },
  predecessors,
  namesakes,
}: Application): boolean {
  const isLeavingOrphan = observed?.isBeingDeleted === true && isOrphaned(observed);
  if (!manifest.aws) return isLeavingOrphan && isWrapper(manifest) && observed.isOfSameType(manifest);
  // With an external name, the terminating namesake would delete the object that the new spec names.
  const mustSpare = (old: Removal): boolean =>
    isOrphaned(old.resource.observed) || manifest.annotation(EXTERNAL_NAME) !== undefined;
  const hasLanded = isLeavingOrphan && observed.aws !== undefined;
  return predecessors.length > 0 || namesakes.some(mustSpare) || hasLanded;
}
