// Keeps what earlier steps stop rendering during a gap. They can lag by many passes, through the XR's status, so the
// new resource carries a count until the status settles.
import { hasLastingFailure } from '../aws/errors.ts';
import { SETTLING } from '../model/annotations.ts';
import { statusOf, type Composite } from '../model/composite.ts';
import type { Composition, Gap } from '../model/composition.ts';
import type { Findings } from '../model/finding.ts';
import { asObject, getIn, isAbsent, isEqual, isObject, isUnrendered, merge, type Json } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import type { Manifest } from '../model/manifest.ts';
import { orphaned } from '../model/policies.ts';
import { isAvailable, isObserved, type Edit, type ObservedResource, type Resource } from '../model/resource.ts';
import { approvingDeletion } from './approvals.ts';
import { hasVanished, holdBack } from './requests.ts';

/** A status that holds a timestamp never settles, and what the author really removed must still go. */
export const MOST_READY_PASSES = 10;

function until({ resource, isReady, hasFailed, wayOut = '' }: Gap): string {
  if (isReady) return `until the XR's status has caught up with ${resource.key}.`;
  return `until ${resource.key} is Ready.${hasFailed ? ' The provider failed to create that resource, so fix that first.' : wayOut}`;
}

const keptMessage = (gap: Gap, what: string, wayOut = ''): string => `${what} ${until(gap)}${wayOut}`;

export const GAP_FINDINGS = {
  KeptDuringRollout: {
    severity: 'progressing',
    meaning: 'The resource or a field is kept during a gap.',
    message: keptMessage,
  },
  KeptByFailedRollout: {
    severity: 'blocked',
    meaning: 'The resource is kept, because a replacement cannot be created.',
    message: keptMessage,
  },
  KeptUntilStatusSettles: {
    severity: 'progressing',
    meaning: "The resource is kept until the XR's status has settled.",
    message: keptMessage,
  },
  StatusCarriedOver: {
    severity: 'progressing',
    meaning: 'The XR keeps status fields that went blank during a gap.',
    message: (gap: Gap) => `The XR keeps the status fields that went blank, ${until(gap)}`,
  },
  Settling: {
    severity: 'progressing',
    meaning: 'A replaced or moved resource is settling.',
    message:
      "This resource is new under this key. Nothing is deleted until it is Ready and the XR's status has settled.",
  },
} satisfies Findings;

export type GapLog = Log<typeof GAP_FINDINGS>;

/** Whether the gap of a resource that is Ready still lasts. */
export function isSettling(observed: Manifest | undefined): boolean {
  return (readyPasses(observed) ?? MOST_READY_PASSES) < MOST_READY_PASSES;
}

export function readyPasses(manifest: Manifest | undefined): number | undefined {
  const count = manifest?.annotation(SETTLING);
  return count === undefined ? undefined : Number.parseInt(count, 10) || 0;
}

/** The gap that findings name where any could be the cause. */
export function worstOf<G extends Gap>(gaps: readonly G[]): G | undefined {
  return gaps.find(({ hasFailed }) => hasFailed) ?? gaps.find(({ isReady }) => !isReady) ?? gaps[0];
}

/** The gaps that last until the status has settled. In a new XR nothing depends on a missing resource, so none does. */
export function countedGaps({ gaps, resources, composite }: Composition): Gap[] {
  const [desired, observed] = [statusOf(composite.desired), statusOf(composite.observed)];
  const isMissed =
    resources.some(hasVanished) || (resources.some(isObserved) && !isEqual(merge(desired, observed), desired));
  return gaps.filter(({ counted }) => counted === 'always' || (counted === 'ifMissed' && isMissed));
}

/** The gap of a new resource that is complete once it is Ready. */
export function gapOf(rule: string, resource: Resource, counted: Gap['counted']): Gap {
  return { rule, resource, counted, isReady: isAvailable(resource), hasFailed: hasCreateFailed(resource) };
}

/** A held resource is being replaced, so its failure no longer matters. */
function hasCreateFailed({ observed, isHeld }: Resource): boolean {
  if (!observed || observed.isReady || observed.isBeingDeleted || isHeld) return false;
  return hasLastingFailure(observed, 'unresolved');
}

/** The gap of a resource that is on its way. What vanishes or goes blank meanwhile is expected back, and blocks nothing. */
export function replacementUnderWay({ gaps }: Composition): Gap | undefined {
  return worstOf(
    gaps.filter(({ resource }) => isSettling(resource.observed) || resource.manifest.annotation(SETTLING)),
  );
}

/** Whether a removed resource must go although there is a gap, which otherwise would never end. */
export function isInTheWay({ observed }: ObservedResource, gaps: readonly Gap[]): boolean {
  return gaps.every(({ collidesWith }) => collidesWith) && gaps.some(({ collidesWith }) => collidesWith?.(observed));
}

/** Keeps the fields of the XR's status that went blank. */
export function carryStatusOver(log: GapLog, gap: Gap): void {
  const { composite } = log.composition;
  const [desired, observed] = [statusOf(composite.desired), statusOf(composite.observed)];
  const refilled = refill(desired, observed);
  // Once only the blanks still differ, they are intended, and carrying them over would keep the status from settling.
  if (isEqual(refilled, desired) || (gap.isReady && isEqual(refilled, observed))) return;
  const status = { ...asObject(composite.desired.get('status')), ...asObject(refilled) };
  composite.desired = composite.desired.with(['status'], status);
  log.report(gap.resource, 'StatusCarriedOver', gap);
}

export function keepInGap(
  log: GapLog,
  resource: Resource,
  gap: Gap,
  what: string,
  edit: Edit | Manifest = holdBack(resource),
  wayOut = '',
): void {
  const code = gap.hasFailed ? 'KeptByFailedRollout' : gap.isReady ? 'KeptUntilStatusSettles' : 'KeptDuringRollout';
  log.edit(resource, edit, code, gap, what, wayOut);
}

export function keepVanishedInGap(log: GapLog, resource: Resource, gap: Gap, edit?: Edit): void {
  const what = 'This resource is no longer composed, and is kept as observed';
  keepInGap(log, resource, gap, what, edit, ` To delete it now, ${approvingDeletion(resource)}`);
}

/** Starts, advances or ends the count. Call it before `carryStatusOver`, which hides changes to the status. */
export function countSettling(log: GapLog, { resource, isReady, mayReuseName }: Gap): void {
  const count = readyPasses(resource.observed) ?? 0;
  const isOver = isReady && !log.composition.indexed(hasChangingStatus);
  const next = isOver ? undefined : String(isReady ? count + 1 : count);
  const manifest = mayReuseName ? orphaned(resource.manifest) : resource.manifest;
  if (resource.isEmitted) log.edit(resource, manifest.withAnnotation(SETTLING, next), 'Settling');
}

/** As it is before any of it is carried over. */
export const hasChangingStatus = ({ composite }: Composition): boolean => isStatusChanging(composite);

/** The XR's status is applied whole on every pass, so a field that no step writes is removed. */
export function isStatusChanging({ desired, observed }: Composite): boolean {
  return !isEqual(statusOf(desired), statusOf(observed));
}

function refill(desired: Json | undefined, observed: Json | undefined): Json | undefined {
  if (isObject(desired) && isObject(observed)) {
    const fields = Object.entries(observed).map(
      ([name, value]) => [name, refill(getIn(desired, [name]), value)] as const,
    );
    return { ...desired, ...Object.fromEntries(fields) };
  }
  if (Array.isArray(desired) && Array.isArray(observed) && desired.length === observed.length) {
    return desired.map((item, i) => refill(item, observed[i]) ?? null);
  }
  return isUnrendered(desired) && !isAbsent(observed) ? observed : desired;
}
