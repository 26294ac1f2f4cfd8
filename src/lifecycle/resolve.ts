// Gives each key its fate. What a rule or a blueprint has asked for stands. For any other key, the rows of the table
// are tried in order, until one asks for something.
import { isReplaceable } from '../aws/kinds.ts';
import type { Application, Effects, Removal } from '../effects/assess.ts';
import { isLabelled } from '../guard/refusals.ts';
import type { Composition, Gap } from '../model/composition.ts';
import type { Findings, FindingSource } from '../model/finding.ts';
import { isEqual, type Path } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import { allows } from '../model/policies.ts';
import { isObserved, type Fate, type Resource } from '../model/resource.ts';
import { MOVING_TO } from '../model/annotations.ts';
import type { Approvals } from './approvals.ts';
import { wentBlank } from './blanks.ts';
import {
  carryStatusOver,
  countedGaps,
  countSettling,
  GAP_FINDINGS,
  isInTheWay,
  keepInGap,
  keepVanishedInGap,
  replacementUnderWay,
  worstOf,
} from './gap.ts';
import { GUARD, openBeforeDeleting } from './guard.ts';
import { held, holdOrReplace, holdRepointing, wantsReplacing, type ImmutableContext } from './immutable.ts';
import { mark } from './marks.ts';
import {
  asSuccessor,
  handOver,
  hasToHandOver,
  involvesPart,
  isPart,
  makeWayForSuccessor,
  mayLandOnPredecessor,
  move,
  nameApart,
  orphaning,
  orphanInTheWay,
} from './move.ts';
import { PARTS, type ProtectContext } from './protect.ts';
import { Protection } from './protection.ts';
import { handsDataOver, isUnacknowledgedCopy } from './recreation.ts';
import { createOnceAlone, isMakingWay, keepTracking } from './replace.ts';
import { hasVanished, holdBack, lasting, retire } from './requests.ts';

interface Setting {
  /** Users configure the resolver under these two names. In Audit they are enabled only for what is being kept. */
  readonly protect: ProtectContext;
  readonly immutable: ImmutableContext;
  readonly isAudit: boolean;
  readonly approvals: Approvals;
  /** A log for what no option turns off. */
  readonly logOf: <Declared extends Findings>(source: FindingSource<Declared>) => Log<Declared>;
}

/** What every part of the table can use. */
interface Table extends Setting {
  readonly composition: Composition;
  readonly effects: Effects;
  readonly parts: Log<typeof PARTS.findings>;
  readonly gapLog: (gap: Gap) => Log<typeof GAP_FINDINGS>;
}

export function resolve(composition: Composition, effects: Effects, setting: Setting): void {
  const { protect, logOf } = setting;
  const gapLog: Table['gapLog'] = ({ rule }) => logOf({ name: rule, findings: GAP_FINDINGS });
  const table = { ...setting, composition, effects, parts: logOf(PARTS), gapLog };

  const protection = new Protection(effects, resolveKeys(table), setting.approvals, protect, table.parts);
  resolveRemovals(table, protection);
  // A move can open a gap, and what is kept anyway does not depend on one, so only now are the gaps known.
  const gap = worstOf(composition.gaps);
  const counted = gap ? countedGaps(composition) : [];
  resolveOtherRemovals(table, protection, gap);
  resolveGuarded(table);
  resolveChanges(table);
  resolveTheRest(table, protection, gap);

  for (const resource of composition.resources) decide(resource);
  for (const one of counted) countSettling(gapLog(one), one);
  if (gap) carryStatusOver(gapLog(gap), gap);
  mark(protect, setting.isAudit);
}

/** An object that is under one key, and wanted under another. These rows outrank any request. Returns what has shifted. */
function resolveKeys({ effects, protect, parts }: Table): Set<Resource> {
  const isEnabled = (resource: Resource): boolean => protect.optionsOf(resource).enabled;
  const shifted = new Set<Resource>();
  // Has a successor in the other API group: the orphan is deleted, unless that would clear its `CreatedAgain`.
  const open = undecided(effects.removals).map(({ resource }) => resource);
  for (const resource of open) makeWayForSuccessor(protect, resource, !isUnacknowledgedCopy(resource));
  const settled = new Set<Resource>(open.filter(({ request }) => request));
  // Shifts a list: every key that is involved is held.
  for (const shift of effects.shifts.filter(({ claimant, holder }) => isEnabled(claimant) || isEnabled(holder))) {
    for (const resource of [shift.claimant, shift.holder].filter((one) => !shifted.has(one) && !settled.has(one))) {
      shifted.add(resource);
      protect.edit(resource, lasting(holdBack(resource)), 'ShiftHeld', shift);
    }
  }
  // Renames a key, by `moved` or by stating the object's name: the same object gets the new key.
  for (const old of effects.removals.filter(({ resource }) => !shifted.has(resource) && !settled.has(resource))) {
    const { resource, heir } = old;
    const [asked] = resource.movedTo;
    if (heir && involvesPart(old)) move(parts, resource, heir);
    else if (heir && (isEnabled(resource) || (asked ?? resource.observed.annotation(MOVING_TO))))
      move(protect, resource, heir);
  }
  // Uses a key again that an object has moved away from: the new resource gets a name of its own.
  nameApart(
    protect,
    undecided(effects.applications).map(({ resource }) => resource),
  );
  return shifted;
}

/** A key that is no longer composed, or now holds another kind. */
function resolveRemovals({ effects, protect, parts }: Table, protection: Protection): void {
  for (const old of undecided(effects.removals)) {
    const { resource } = old;
    const holds = resource.authored && ({ holds: true } as const);
    // Deletes a part of a blueprint's database, cache or Kafka cluster: kept until that is approved.
    if (protection.isKeptAsPart(old)) protection.keepPart(old);
    // Deletes data, renames what others refer to, or goes to the other API group: kept, with what vanished beside it.
    else if (protection.kept.has(old)) protection.keep(old);
    else if (protection.companions.has(old)) protection.keepCompanion(old);
    // Deletes what another managed resource stands for: orphaned, and then deleted.
    else if (hasToHandOver(old) && involvesPart(old)) handOver(parts, old, handsDataOver(old));
    else if (hasToHandOver(old) && protection.isEnabled(old)) handOver(protect, old, handsDataOver(old));
    // Is removed with `destroy: false`: the same.
    else if (resource.removal === 'orphan' && !resource.observed.isBeingDeleted)
      protect.edit(resource, { ...orphaning(resource, protect.composition), ...holds }, 'Orphaning', resource.observed);
  }
  protection.suggestMoves();
}

/** If none of these rows fits either, Crossplane deletes the resource. */
function resolveOtherRemovals(
  { composition, effects, protect, gapLog }: Table,
  protection: Protection,
  gap: Gap | undefined,
): void {
  for (const old of undecided(effects.removals)) {
    const { resource } = old;
    const [awaited, passes] = [protection.awaitedBy(old), protection.passesKept(old)];
    // Deletes anything else during a gap: kept until the gap ends.
    if (gap && hasVanished(resource) && !isInTheWay(resource, composition.gaps))
      keepVanishedInGap(gapLog(gap), resource, gap);
    // Deletes a healthy resource while a sibling that was in AWS is not Ready: kept until it is.
    else if (awaited) protection.keepFor(old, awaited);
    // Deletes what was held until now, while a template that reads the XR's status may lag: kept until that settles.
    else if (passes !== undefined)
      protect.edit(resource, lasting(holdBack(resource), String(passes + 1)), 'KeptAfterHold');
    // Changes a key's kind: the old resource is deleted first, or Crossplane would leave it behind.
    else if (resource.authored && !resource.observed.isBeingDeleted && protection.isEnabled(old))
      protect.edit(resource, { ...retire(resource.observed), holds: true }, 'KindChanging');
  }
}

/** Deletes what the guard would refuse to: opened, and then deleted. */
function resolveGuarded({ composition, isAudit, logOf }: Table): void {
  const log = logOf(GUARD);
  for (const resource of composition.resources) {
    if (resource.isApplied || !isObserved(resource) || fateOf(resource) === 'kept') continue;
    // Audit takes back the step's own label. It does not lift a nested XR's guard unless a person has approved that.
    if (!isAudit || isLabelled(resource.observed) || !resource.mayBeKept) openBeforeDeleting(log, resource);
  }
}

/** A change of a live resource. */
function resolveChanges({ composition, effects, protect, immutable, isAudit, approvals }: Table): void {
  for (const { resource, newExpiry } of undecided(effects.applications)) {
    if (!newExpiry) continue;
    const { incumbent } = newExpiry;
    const annotated = { authored: resource.authored, observed: incumbent.observed };
    const losses = newExpiry.losses.filter((loss) => !approvals.allow(loss, 'setting', annotated));
    if (losses.length === 0 || !protect.optionsOf(annotated).enabled) continue;
    // Creates a policy that expires old data: withheld until that is approved. What is live carries the hold.
    protect.edit(incumbent, lasting(holdBack(incumbent)), 'NewExpiryHeld', resource.key, losses, incumbent.observed);
    protect.edit(resource, holdBack(resource), 'ExpiryWithheld', incumbent.key);
  }
  // Creates a replacement: withheld until its predecessor is gone.
  for (const { resource } of undecided(effects.applications)) {
    if (
      !resource.observed &&
      immutable.optionsOf(resource).enabled &&
      wantsReplacing(immutable, resource) &&
      allows(resource.manifest, 'Create')
    )
      createOnceAlone(immutable, resource);
  }
  const replacement = replacementUnderWay(composition);

  for (const one of undecided(effects.applications)) {
    const { resource, repointings } = one;
    if (!isObserved(resource) || !resource.observed.isOfSameType(resource.manifest)) continue;
    const isChecked = immutable.optionsOf(resource).enabled;
    const strays = repointings.filter(
      (change) => !resource.origin?.approves?.includes(change.field) && !approvals.allow(change, 'identity', resource),
    );
    // What the old object would refuse says nothing about another.
    const refused = isAudit || (repointings.length > 0 && strays.length === 0) ? [] : one.refused;
    const losses = one.losses.filter((loss) => !approvals.allow(loss, 'setting', resource));
    const isDestructive = losses.length > 0 && protect.optionsOf(resource).enabled;

    // Points at another object: held until that is approved.
    if (isChecked && strays.length > 0) holdRepointing(immutable, resource, strays, refused, replacement);
    // Is refused: held, or replaced. A replacement would destroy the same data, so that is approved first.
    else if (
      isChecked &&
      (refused.length > 0 || isMakingWay(resource)) &&
      !(isDestructive && isReplaceable(one.wanted))
    )
      holdOrReplace(immutable, resource, refused, replacement);
    // Destroys data in place: held until that is approved.
    else if (isDestructive)
      protect.edit(resource, lasting(held(resource)), 'DestructiveChangeHeld', losses, resource.observed);
    else if (isChecked && repointings.length > 0)
      immutable.edit(resource, { mayRecreate: true }, 'RepointingApproved', repointings);
    else if (isChecked && wantsReplacing(immutable, resource)) keepTracking(immutable, resource);
  }
}

/** Any other key that is composed. If no row fits, its spec is applied. */
function resolveTheRest(
  { effects, protect, parts, gapLog }: Table,
  protection: Protection,
  gap: Gap | undefined,
): void {
  const awaitMove = (one: Application, state: 'withheld' | 'orphaned'): void => {
    const keys = [one, ...one.predecessors, ...one.namesakes];
    const edit =
      state === 'withheld'
        ? holdBack(one.resource)
        : asSuccessor(one.resource.manifest, one.predecessors.some(handsDataOver));
    if (keys.some(({ resource }) => isPart(resource.manifest))) parts.edit(one.resource, edit, 'MoveWaiting', state);
    else if (keys.some((key) => protection.isEnabled(key))) protect.edit(one.resource, edit, 'MoveWaiting', state);
  };
  for (const one of undecided(effects.applications)) {
    const { resource, predecessors, namesakes } = one;
    const keptTwins = protection.twins.get(resource);
    const orphan = !resource.observed && protection.isEnabled(one) && orphanInTheWay(resource, protect.composition);
    // Creates a copy of what is kept: withheld.
    if (keptTwins) protect.edit(resource, holdBack(resource), 'TwinWithheld', keptTwins);
    // Would be applied to an orphan that is still terminating, and make it delete its data: withheld until that is gone.
    else if (orphan) protect.edit(resource, holdBack(resource), 'AwaitingOrphan', orphan);
    // Loses a value, or takes the name of what is kept, during a gap: held until the gap ends.
    else if (gap && resource !== gap.resource && isObserved(resource) && wentBlank(resource))
      keepInGap(gapLog(gap), resource, gap, 'A value went blank, so this resource is kept as observed');
    else if (gap && namesakes.some(stays))
      keepInGap(gapLog(gap), resource, gap, 'A kept resource has the same name, so this one is withheld');
    // Adopts from another resource: withheld while that one is orphaned or has its name, and then applied as an orphan.
    else if (predecessors.some(isBeingOrphaned) || namesakes.some(stays)) awaitMove(one, 'withheld');
    else if (mayLandOnPredecessor(one)) awaitMove(one, 'orphaned');
  }
}

export function decide(resource: Resource): void {
  resource.decide(fateOf(resource), resource.request?.manifest);
}

function fateOf({ request, authored, observed }: Resource): Fate {
  if (!request) return authored ? 'desired' : 'undesired';
  const { to, manifest } = request;
  if (!manifest) return 'withheld';
  const isAsLive = (...path: Path): boolean => isEqual(manifest.get(...path) ?? {}, observed?.get(...path) ?? {});
  return to === 'retire' && isAsLive('spec') && isAsLive('metadata', 'labels') ? 'dropped' : 'kept';
}

function undecided<Effect extends Removal | Application>(effects: readonly Effect[]): Effect[] {
  return effects.filter(({ resource }) => !resource.request);
}

function stays({ resource }: Removal): boolean {
  return fateOf(resource) === 'kept';
}

function isBeingOrphaned(old: Removal): boolean {
  return old.resource.request?.to === 'retire' && stays(old);
}
