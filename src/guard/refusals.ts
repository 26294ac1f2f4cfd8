// What the policies would say to a deletion. A test holds these answers to the policies' own.
import { hasFinalizer, isInAws } from '../aws/existence.ts';
import { holdsData } from '../aws/kinds.ts';
import {
  ALLOW_DELETE,
  DELETE_VOID,
  EXTERNAL_CREATE_PREFIX,
  EXTERNAL_NAME,
  GUARD_LABEL,
  GUARDED_LABEL,
  OPENED,
} from '../model/annotations.ts';
import { kubectl } from '../model/commands.ts';
import { DELETION_ALLOWED, HOLDS_DATA_CONDITION } from '../model/composite.ts';
import { asList } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { isOrphaned } from '../model/policies.ts';

export function isExempt(manifest: Manifest | undefined): boolean {
  return manifest?.label(GUARD_LABEL) === 'false';
}

export function isLabelled(manifest: Manifest | undefined): boolean {
  return manifest?.label(GUARDED_LABEL) === 'true';
}

export function isOpened(manifest: Manifest | undefined): boolean {
  return manifest?.annotation(OPENED) === 'true';
}

function isVoid(observed: Manifest): boolean {
  return observed.annotation(DELETE_VOID) !== undefined;
}

/** The command after which the guard lets a controller delete the resource. */
export function commandToAllow(observed: Manifest): string {
  const renewal = isVoid(observed) ? [`${DELETE_VOID}-`] : [];
  return kubectl('annotate', observed, '--overwrite', `${ALLOW_DELETE}=true`, ...renewal);
}

/** Follows the command that gives `force`. Crossplane removes the label along with the step, and leaves the condition. */
export const FORCE_WARNING =
  'That DELETES THE DATA of each resource that an earlier permission has opened, ' +
  `or that lacks the label ${GUARDED_LABEL}, as all do once the step is removed.`;

/** The provider adds its finalizer, and then records the create, before anything is in AWS. */
function hasProviderBegun(observed: Manifest): boolean {
  return hasFinalizer(observed) || observed.annotation(`${EXTERNAL_CREATE_PREFIX}pending`) !== undefined;
}

/** An empty list of policies only pauses the resource, so its deletion would reach AWS once the pause ends. */
export function deletesInAws(manifest: Manifest): boolean {
  return manifest.policies.length === 0 ? manifest.deletionPolicy !== 'Orphan' : !isOrphaned(manifest);
}

/** This is cruder than `existenceOf`, because a policy cannot read the provider's errors. */
export function mayBeInAws(observed: Manifest): boolean {
  if (observed.isReady) return true;
  const hasCreateFailed = observed.condition('LastAsyncOperation')?.reason === 'AsyncCreateFailure';
  const isUnseen = asList(observed.get('status', 'conditions')).length === 0;
  const wasReached = hasProviderBegun(observed) || (isUnseen && observed.annotation(EXTERNAL_NAME) !== undefined);
  return (wasReached && !hasCreateFailed) || isInAws(observed);
}

/** Whether an XR's own step has said that deleting it would lose data, even if that is allowed, or has failed since. */
export function reportsData(xr: Manifest): boolean {
  const { status = 'False', reason } = xr.condition(HOLDS_DATA_CONDITION) ?? {};
  return status !== 'False' || reason === DELETION_ALLOWED;
}

/** For a deletion by Crossplane or Kubernetes. The namespace is not known here, so its exemption does not count. */
export function refusesDeletionOf(observed: Manifest, as: 'composed' | 'standalone' = 'composed'): boolean {
  const isXr = reportsData(observed);
  const isGuarded = isXr || isLabelled(observed) || (as === 'standalone' && holdsData(observed));
  if (!isGuarded || observed.isBeingDeleted || isExempt(observed)) return false;
  const permission = observed.annotation(ALLOW_DELETE);
  const isAllowed = (permission === 'true' && !isVoid(observed)) || isOpened(observed);
  if (!isXr) return !isAllowed && deletesInAws(observed) && mayBeInAws(observed);
  if (observed.condition(HOLDS_DATA_CONDITION)?.status !== 'False') return permission !== 'force';
  return !isAllowed && !(isClaim(observed) && permission === undefined);
}

function isClaim(object: Manifest): boolean {
  return Boolean(object.namespace && object.get('spec', 'resourceRef') && !object.get('spec', 'crossplane'));
}
