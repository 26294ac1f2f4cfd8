// The one answer to whether a managed resource's counterpart exists in AWS. The status is the best evidence, but a
// restore from backup drops it and keeps the spec and the annotations.
import { CREATED_AT, EXTERNAL_CREATE_PREFIX, EXTERNAL_NAME } from '../model/annotations.ts';
import { asText, textsIn } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { failsAs, failsWith, failuresOf } from './errors.ts';
import type { ErrorClass } from './errors/classes.ts';

export type Existence =
  /** The provider has reported it, and has not found it missing since. */
  | 'exists'
  /** A create was sent, and there is neither a status nor an error. A restored resource looks the same at first. */
  | 'creating'
  /** There is no evidence either way, as after a restore, or before the provider's first look. */
  | 'unknown'
  /** The provider fails before its first answer from AWS. Only a resource that is being adopted can be there. */
  | 'unreached'
  /** It existed, and the provider now fails to create it again, or the guard forbids that. */
  | 'lost'
  /** It was never created: it is not observed, AWS refused it, or it still waits for a reference. */
  | 'absent';

const ZONES = 'availabilityZones';

/** The provider adds it after its first answer from AWS, just before it creates or adopts. */
export const FINALIZER = 'finalizer.managedresource.crossplane.io';

/** The provider creates only what it has looked for and not found, and updates only what it has found. */
const FOUND_MISSING = /create failed|external resource does not exist/i;
const FOUND_PRESENT = /(update|delete) failed/i;

/** A create that failed on a namesake, or while it waited for what AWS had accepted. */
const CREATE_MET_SOMETHING = /already.?exists|ConflictException|waiting for/i;

/** Errors of these classes show no fault in the resource's spec. */
const TRANSIENT: readonly ErrorClass[] = ['throttled', 'busy', 'unanswered'];
const NOT_CONNECTED: readonly ErrorClass[] = ['unreachable', 'unauthenticated', 'unconnected', 'kubernetes'];

/** `authored` tells a value that the author wrote from one that the provider late-initialized. */
export function existenceOf(observed: Manifest | undefined, authored?: Manifest): Existence {
  if (!observed) return 'absent';
  if (observed.isReady) return 'exists';
  if (failsAs(observed, 'guarded')) return 'lost';
  const wasSeen = hasExisted(observed, authored) || failsWith(observed, FOUND_PRESENT);
  if (isFoundMissing(observed, wasSeen)) return wasSeen ? 'lost' : 'absent';
  if (wasSeen) return 'exists';

  const isFailing = failuresOf(observed).length > 0;
  if (wasCreateSent(observed)) return isFailing ? 'unknown' : 'creating';
  if (!isFailing || wasReached(observed) || failsAs(observed, ...TRANSIENT)) return 'unknown';
  return failsAs(observed, 'unresolved') ? 'absent' : 'unreached';
}

/** Ask this before anything that could lose data. It errs on the side of yes. */
export function mayExist(observed: Manifest | undefined): boolean {
  return existenceOf(observed) !== 'absent';
}

/** Ask this before holding a change back. After a restore, the provider's records on the object are all that tells. */
export function isLikelyInAws(observed: Manifest | undefined, authored?: Manifest): observed is Manifest {
  const existence = existenceOf(observed, authored);
  if (!observed || existence !== 'unknown') return existence === 'exists' || existence === 'creating';
  return (wasCreateSent(observed) || wasReached(observed)) && !failsOnItsOwn(observed);
}

/** Whether the provider's error may be about this resource, rather than about reaching AWS at all. */
export function failsOnItsOwn(observed: Manifest): boolean {
  return failuresOf(observed).some((failure) => ![...TRANSIENT, ...NOT_CONNECTED].includes(failure.class));
}

/** Whether `status.atProvider` describes the resource. It outlives a deletion in the console, but not a restore. */
export function isInAws(observed: Manifest | undefined): observed is Manifest {
  if (!observed) return false;
  return observed.isReady || ['arn', 'id', 'clusterResourceId'].some((field) => asText(observed.atProvider(field)));
}

/** Whether the provider has ever found the resource, by its status or by what the provider wrote into its spec. */
export function hasExisted(observed: Manifest, authored?: Manifest): boolean {
  // AWS reports this for every Aurora cluster, and refuses to be told it.
  const storage = asText(observed.parameter('engine'))?.startsWith('aurora') && observed.parameter('allocatedStorage');
  const isLateInitialized = Boolean(storage) && storage !== authored?.parameter('allocatedStorage');
  // Late-initialized zones are evidence too, for when the author states the same size that AWS reports.
  const zones = storage && authored && !authored.parameter(ZONES) && observed.parameter(ZONES);
  return isLateInitialized || Boolean(zones) || isInAws(observed);
}

/** A resource that is being deleted has no ARN to offer: its status may be its predecessor's. */
export function liveArn(observed: Manifest | undefined): string | undefined {
  return observed?.isBeingDeleted ? undefined : asText(observed?.atProvider('arn'));
}

function isFoundMissing(observed: Manifest, wasSeen: boolean): boolean {
  const last = observed.condition('LastAsyncOperation');
  // Old providers do not say which operation failed, but only a create can fail before there is a status.
  const hasCreateFailed = last?.status === 'False' && (last.reason === 'AsyncCreateFailure' || !wasSeen);
  return (hasCreateFailed || failsWith(observed, FOUND_MISSING)) && !failsWith(observed, CREATE_MET_SOMETHING);
}

/**
 * The annotations prove no outcome. An asynchronous create is marked as succeeded when it starts, and its retry is
 * marked as failed with the error of the attempt before.
 */
export function wasCreateSent(observed: Manifest): boolean {
  return observed.annotationsUnder(EXTERNAL_CREATE_PREFIX).length > 0;
}

/** An adopted resource has no record of a create. */
function wasReached(observed: Manifest): boolean {
  const hasAssignedName = observed.annotation(EXTERNAL_NAME)?.startsWith('arn:') === true;
  return hasAssignedName || hasFinalizer(observed) || isAdopting(observed);
}

/** Stands for the time of a create where the provider has never made one. */
export const ADOPTED = 'adopted';

/** Stands for that time where a person has approved a new object, which the status does not describe yet. */
export const EXPECTED = 'expected';

/** Whether the step knows that the object was in AWS before this resource was, so that any create makes an empty copy. */
export function isAdopting(manifest: Manifest): boolean {
  return manifest.annotation(CREATED_AT) === ADOPTED;
}

/** The provider writes `pending` before every create. Undefined before its first look. */
export function createdAt(observed: Manifest): string | undefined {
  const time = (outcome: string): string | undefined => observed.annotation(EXTERNAL_CREATE_PREFIX + outcome);
  return time('pending') ?? time('succeeded') ?? (hasFinalizer(observed) ? ADOPTED : undefined);
}

export function hasFinalizer(observed: Manifest): boolean {
  return textsIn(observed.get('metadata', 'finalizers')).includes(FINALIZER);
}
