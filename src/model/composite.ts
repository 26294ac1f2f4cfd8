import { asObject, omit, withoutNulls, type JsonObject } from './json.ts';
import type { Manifest } from './manifest.ts';

export const CONDITION_TYPE = 'Converged';
export const HOLDS_DATA_CONDITION = 'HoldsAwsData';

/** The reason of that condition once a permission to delete the XR has reached all of its resources. */
export const DELETION_ALLOWED = 'DeletionAllowed';

/** The fields of an XR's status that Crossplane writes itself. */
export const RESERVED_STATUS = ['conditions', 'connectionDetails', 'claimConditionTypes', 'crossplane'];

/** The composite resource (XR). */
export class Composite {
  /** Undefined leaves the readiness that earlier steps set. */
  ready: boolean | undefined;
  /** Added to those of earlier steps. Only a legacy XR publishes them. */
  readonly connectionDetails = new Map<string, Uint8Array>();
  /** Status is all that a function can set on the XR. */
  desired: Manifest;

  constructor(
    readonly observed: Manifest,
    /** The desired XR as earlier steps left it. */
    readonly authored: Manifest,
    /** Reads a connection detail that the XR has published. */
    readonly observedDetail: (name: string) => Uint8Array | undefined = () => undefined,
  ) {
    this.desired = authored;
  }

  /** Only Crossplane 2 gives conditions a generation. A legacy XR does not show the version until its first pass has ended. */
  get crossplaneVersion(): 1 | 2 | undefined {
    const synced = this.observed.condition('Synced');
    if (synced?.observedGeneration !== undefined || this.observed.get('spec', 'crossplane')) return 2;
    return synced && 1;
  }
}

/** Without Crossplane's own fields, and without the nulls that the API server drops. */
export function statusOf(xr: Manifest): JsonObject {
  return omit(asObject(withoutNulls(xr.get('status') ?? {})), RESERVED_STATUS);
}
