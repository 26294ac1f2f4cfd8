// The step's side of the guard. It labels what holds data, says so in a condition on the XR, and opens the guard for
// each deletion that is allowed. It cannot tell whether the guard is installed, so it always does.
import { hasFinalizer, isAdopting } from '../aws/existence.ts';
import { factsOf } from '../aws/facts/index.ts';
import { holdsData } from '../aws/kinds.ts';
import { containsData, type Finder } from '../effects/data.ts';
import {
  commandToAllow,
  deletesInAws,
  FORCE_WARNING,
  isExempt,
  isLabelled,
  isOpened,
  mayBeInAws,
  refusesDeletionOf,
  reportsData,
} from '../guard/refusals.ts';
import { ALLOW_DELETE, GUARDED_LABEL, OPENED, RECREATING } from '../model/annotations.ts';
import { kubectl, kubectlAnnotate } from '../model/commands.ts';
import { CONDITION_TYPE, DELETION_ALLOWED, HOLDS_DATA_CONDITION } from '../model/composite.ts';
import type { Findings } from '../model/finding.ts';
import type { Log } from '../model/log.ts';
import { FOR_PROVIDER, Manifest } from '../model/manifest.ts';
import { allows, isManagedResource } from '../model/policies.ts';
import { listOf } from '../model/prose.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { reportedInside } from '../model/wrappers.ts';
import type { ProtectContext } from './protect.ts';
import { expectsNewObject } from './recreation.ts';
import { asObserved, keep } from './requests.ts';

export const GUARD = {
  name: 'guard',
  findings: {
    OpeningGuard: {
      severity: 'progressing',
      meaning: 'A deletion waits for the guard to open.',
      message: (obstacle: Manifest) =>
        'This resource is deleted as soon as the guard would allow that. If this lasts, ' +
        (reportsData(obstacle)
          ? `its own step does not run. To delete it anyway, run: \`${kubectlAnnotate(obstacle, ALLOW_DELETE, 'force')} && ${kubectl('delete', obstacle)}\`. ${FORCE_WARNING}`
          : `run: \`${commandToAllow(obstacle)}\``),
    },
    DeletionAllowed: {
      severity: 'warning',
      meaning: 'The XR may be deleted with its data.',
      message: (xr: Manifest) =>
        'The guard lets this XR be deleted WITH ITS DATA. To take that back, remove the annotation from the claim, if ' +
        `there is one, and from the XR: \`${kubectl('annotate', xr, `${ALLOW_DELETE}-`)}\``,
    },
    PermissionWrapped: {
      severity: 'repair',
      meaning: 'A permission to delete was set or withdrawn inside an `Object`.',
      message: `Set ${OPENED} on the resource inside this Object, where the guard reads it.`,
    },
  } satisfies Findings,
};

type GuardLog = Log<typeof GUARD.findings>;

/** The XR's condition `HoldsAwsData`. The guard quotes its message in a refusal. */
export interface DataCondition {
  readonly isTrue: boolean;
  readonly reason: 'HoldsData' | 'Opening' | 'NoData' | typeof DELETION_ALLOWED | 'NotGuarded';
  readonly message: string;
}

interface Setting {
  readonly protect: ProtectContext;
  readonly isAudit: boolean;
  /** The keys that an earlier run of the function has opened and left out. Closing them would make it start over. */
  readonly letGo: readonly string[];
}

const WRAPPED_MARK = [...FOR_PROVIDER, 'manifest', 'metadata', 'annotations', OPENED];
const NO_DATA = Manifest.of({});

/** For a resource that the response would leave out. Crossplane abandons the whole reconcile if a deletion is refused. */
export function openBeforeDeleting(log: GuardLog, resource: ObservedResource): void {
  const obstacle = obstacleIn(resource.observed);
  if (obstacle) log.edit(resource, { ...keep(asObserved(resource)), opensGuard: true }, 'OpeningGuard', obstacle);
}

/** What the guard would refuse to delete: the resource itself, or the one that it wraps and can pass a permission to. */
function obstacleIn(observed: Manifest): Manifest | undefined {
  const wrapped = reportedInside(observed);
  if (!wrapped) return refusesDeletionOf(observed) ? observed : undefined;
  const isReachable = !observed.isBeingDeleted && deletesInAws(observed) && allows(observed, 'Update');
  return isReachable && refusesDeletionOf(wrapped, 'standalone') ? wrapped : undefined;
}

/** Runs once each key has its fate and its other marks. Returns the condition, if the XR is to have one. */
export function guardData(log: GuardLog, { protect, isAudit, letGo }: Setting): DataCondition | undefined {
  const { resources, composite } = log.composition;
  const xr = composite.observed;
  // The last run's condition wins, so a run in Audit must agree with an earlier one that has labelled.
  const isEnforcing = !isAudit || resources.some(({ authored }) => isLabelled(authored));
  const isGuarded = isEnforcing && !isExempt(xr);
  const isAllowed = xr.annotation(ALLOW_DELETE) === 'true';
  const isOpen = isEnforcing && (isAllowed || isOpened(xr) || isExempt(xr));

  const concerned = resources.filter((one) => isConcerned(one, protect));
  for (const resource of concerned.filter(({ isEmitted }) => isEmitted)) {
    const isLabelWanted = isGuarded && needsLabel(resource);
    const opens = isOpen || resource.opensGuard || isOpened(resource.authored) || letGo.includes(resource.key);
    resource.marks = {
      ...resource.marks,
      [GUARDED_LABEL]: isLabelWanted ? 'true' : undefined,
      [OPENED]: opens ? 'true' : undefined,
      [RECREATING]: isLabelWanted && expectsNewObject(resource) ? 'true' : undefined,
    };
    openWrapped(log, resource, opens);
  }
  shareMarksOfMoves(concerned);

  const atStake = isGuarded ? concerned.filter(isObserved).filter(wouldLoseData) : [];
  if (isAllowed && atStake.length > 0) log.report(undefined, 'DeletionAllowed', xr);
  const condition = isGuarded ? conditionFor(atStake, isOpen) : notHeld('NotGuarded');
  // A failed pipeline turns False into Unknown, which the guard refuses. So an XR gets no condition that it can do without.
  return condition.isTrue || xr.condition(HOLDS_DATA_CONDITION) ? condition : undefined;
}

/** Whether it holds, composes or wraps data, or may have marks from a time when it did. */
function isConcerned(resource: Resource, protect: ProtectContext): boolean {
  const { manifest, observed = manifest, fate } = resource;
  const { kinds } = protect.optionsOf(resource);
  if (fate === 'desired' && factsOf(manifest)) return holdsData(manifest) || kinds.includes(manifest.type);
  if (observed.annotation(OPENED) !== undefined || (fate === 'kept' && isLabelled(observed))) return true;
  // To look into a nested XR would cost a second call on every pass. Its own step reports whatever it hides.
  const find: Finder = () => ((reportedInside(observed) ?? observed).condition(CONDITION_TYPE) ? NO_DATA : undefined);
  return containsData(observed, find, kinds);
}

/** An orphaned resource is labelled too, since the provider would create it again. */
function needsLabel({ authored, observed, manifest }: Resource): boolean {
  if (!holdsData(manifest) || isExempt(manifest) || isExempt(observed)) return false;
  if (!deletesInAws(manifest) && !allows(manifest, 'Create')) return false;
  return isLabelled(authored) || isLabelled(observed) || (observed ? hasFinalizer(observed) : isAdopting(manifest));
}

/** Omitting the mark would leave it in place if another manager has it too, as after a restore. "false" takes it over. */
function openWrapped(log: GuardLog, resource: Resource, opens: boolean): void {
  const { manifest, observed } = resource;
  const wrapped = observed?.isOfSameType(manifest) ? reportedInside(observed) : undefined;
  if (wrapped && (opens || isOpened(wrapped)))
    log.edit(resource, manifest.with(WRAPPED_MARK, String(opens)), 'PermissionWrapped');
}

/** A moving object has to be the same under both of its keys, and only the old one is observed. */
function shareMarksOfMoves(resources: readonly Resource[]): void {
  const moving = resources.filter(({ request }) => request?.to === 'move');
  const olds = new Map(moving.filter(isObserved).map((old) => [old.request?.manifest, old]));
  for (const one of moving) one.marks = olds.get(one.request?.manifest)?.marks;
}

/** This must be so wherever the guard would refuse the resource's deletion, or the XR's would stop half way. */
function wouldLoseData({ observed, manifest }: ObservedResource): boolean {
  const inner = reportedInside(observed) ?? observed;
  if (observed.isBeingDeleted || [observed, manifest, inner].some(isExempt)) return false;
  if (isManagedResource(observed) && !deletesInAws(observed) && !deletesInAws(manifest)) return false;
  return !factsOf(inner) || (mayBeInAws(inner) && (inner === observed || deletesInAws(inner)));
}

function conditionFor(atStake: readonly ObservedResource[], isOpen: boolean): DataCondition {
  if (atStake.length === 0) return notHeld('NoData');
  const named = (some: readonly ObservedResource[]): string =>
    listOf(some.map(({ key, observed }) => `${key} (${observed.kind})`));
  const message = `Deleting this would delete the data of ${named(atStake)}.`;
  if (!isOpen) return { isTrue: true, reason: 'HoldsData', message };

  const closed = atStake.filter(
    ({ observed, isEmitted }) => (isEmitted && !isOpened(observed)) || obstacleIn(observed),
  );
  return closed.length > 0
    ? { isTrue: true, reason: 'Opening', message: `${message} The permission has yet to reach ${named(closed)}.` }
    : notHeld(DELETION_ALLOWED);
}

function notHeld(reason: DataCondition['reason']): DataCondition {
  return { isTrue: false, reason, message: '' };
}
