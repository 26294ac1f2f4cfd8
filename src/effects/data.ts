// What is lost with a resource: its own data, the data inside it, or the protection of another's.
import { isSameName } from '../aws/identity.ts';
import { factsOf, typeOf } from '../aws/facts/index.ts';
import { holdsData, isDataKind, mayHoldDataBySpec } from '../aws/kinds.ts';
import { comparableName } from '../aws/naming.ts';
import { reportsData } from '../guard/refusals.ts';
import { EXTERNAL_NAME } from '../model/annotations.ts';
import { groupBy } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import { asList, asObject, asText, isObject, type JsonObject } from '../model/json.ts';
import { Manifest } from '../model/manifest.ts';
import { isOrphaned } from '../model/policies.ts';
import { isAvailable, isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { isWrapper, statedInside, unwrapped } from '../model/wrappers.ts';

/** Looks up an object that a nested XR composes. Undefined if it cannot be seen. */
export type Finder = (reference: Manifest) => Manifest | undefined;

/** Each level costs a call, and Crossplane makes five at most. */
const DEEPEST_LOOKUP = 3;

const BUILT_IN = /^[^.]*$|\.k8s\.io$/;

/** Anyone may define an XRD in such a group, so this decides only about an object that cannot be seen. */
const OTHER_PROVIDERS = /(?<!example)\.crossplane\.io$|\.(azure|azuread|gcp)(\.m)?\.upbound\.io$/;

/** Kubernetes's own kinds whose deletion deletes a volume. A mere reference to one of the first three counts. */
const STORAGE = new Map<string, (manifest: Manifest) => boolean>([
  ['Namespace', () => true],
  ['PersistentVolumeClaim', (claim) => claim.text('status', 'phase') !== 'Pending'],
  ['PersistentVolume', (volume) => volume.text('spec', 'persistentVolumeReclaimPolicy') !== 'Retain'],
  ['StatefulSet.apps', (set) => set.text('spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete'],
]);

export function holdsVolumes(manifest: Manifest): boolean {
  return STORAGE.get(manifest.type)?.(manifest) === true;
}

/** Why a resource counts as data although it may have none. */
export function doubtAbout(manifest: Manifest): 'namespace' | 'unknown kind' | undefined {
  const inner = statedInside(manifest) ?? manifest;
  if (inner.type === 'Namespace') return 'namespace';
  return inner.aws && !factsOf(inner) ? 'unknown kind' : undefined;
}

/** Asks Crossplane, which calls again with the object. */
export function finderIn(composition: Composition): Finder {
  return ({ apiVersion, kind, type, name, namespace }) =>
    composition.require(`nested-${type}/${namespace ?? ''}/${name ?? ''}`, { apiVersion, kind, name, namespace })?.[0];
}

/** Whether deleting the resource may delete data: its own, that of a nested XR's resources, or that of what it wraps. */
export function containsData(manifest: Manifest, find: Finder, listed: readonly string[] = [], depth = 0): boolean {
  if (listed.includes(manifest.type)) return true;
  if (factsOf(manifest)) return holdsData(manifest);
  // Nobody has reviewed a kind that a later provider has added.
  if (manifest.aws ?? holdsVolumes(manifest)) return true;
  if (isWrapper(manifest)) {
    // Only the live copy of a wrapped XR says what it composes.
    const wrapped = unwrapped(manifest);
    // Many XRs may share one Namespace through orphaned Objects, and nothing beside it guards a volume.
    if (isOrphaned(manifest) && holdsVolumes(wrapped)) return listed.includes(wrapped.type);
    return containsData(wrapped, find, listed, depth);
  }
  if (reportsData(manifest)) return true;
  const references = referencesOf(manifest);
  if (references.some((one) => isDataKind(one) || holdsVolumes(one) || listed.includes(one.type))) return true;
  const opaque = references.filter((one) => (factsOf(one) ? mayHoldDataBySpec(one) : !BUILT_IN.test(one.group)));
  // All are looked up before any is judged, so that one more call brings the whole level.
  const found = opaque.map((reference) => ({ reference, live: depth < DEEPEST_LOOKUP ? find(reference) : undefined }));
  return found.some(({ reference, live }) =>
    live ? containsData(live, find, listed, depth + 1) : isWrapper(reference) || mayBeComposite(reference),
  );
}

function mayBeComposite(manifest: Manifest): boolean {
  return !factsOf(manifest) && !BUILT_IN.test(manifest.group) && !OTHER_PROVIDERS.test(manifest.group);
}

/** For what does not exist yet. Nothing says what a new XR will compose. */
export function mayContainData(manifest: Manifest): boolean {
  const wrapped = statedInside(manifest);
  return wrapped ? mayContainData(wrapped) : holdsData(manifest) || holdsVolumes(manifest) || mayBeComposite(manifest);
}

/** What an XR composes, or the XR of a claim. Each has only a type and a name. */
export function referencesOf(xr: Manifest): Manifest[] {
  const spec = xr.get('spec', 'crossplane') ? ['spec', 'crossplane'] : ['spec'];
  const composed = asList(xr.get(...spec, 'resourceRefs')).filter(isObject);
  const claimed = xr.get('spec', 'compositeDeletePolicy') ? asObject(xr.get('spec', 'resourceRef')) : undefined;
  const manifestOf = ({ apiVersion, kind, name, namespace }: JsonObject): Manifest =>
    Manifest.of({ apiVersion, kind, metadata: { name, namespace } });
  return claimed ? [manifestOf(claimed)] : composed.map((one) => manifestOf({ namespace: xr.namespace, ...one }));
}

/** A resource without which another's data is exposed, or out of reach. */
export interface Ward {
  readonly role: 'access block' | 'last instance';
  /** The bucket or the cluster, if this XR has it. */
  readonly data: ObservedResource | undefined;
  /** A new instance that takes over once it is Ready. */
  readonly relief?: Resource;
}

const WARDENS = new Map<string, { role: Ward['role']; of: string; field: string }>([
  ['s3/BucketPublicAccessBlock', { role: 'access block', of: 's3/Bucket', field: 'bucket' }],
  ['docdb/ClusterInstance', { role: 'last instance', of: 'docdb/Cluster', field: 'clusterIdentifier' }],
  ['neptune/ClusterInstance', { role: 'last instance', of: 'neptune/Cluster', field: 'clusterIdentifier' }],
  ['rds/ClusterInstance', { role: 'last instance', of: 'rds/Cluster', field: 'clusterIdentifier' }],
]);

/** For a resource that would be deleted. */
export function wardOf({ observed }: ObservedResource, composition: Composition): Ward | undefined {
  const warden = WARDENS.get(typeOf(observed));
  if (!warden || isOrphaned(observed)) return undefined;
  const { role, of, field } = warden;
  const name = asText(observed.parameter(field)) ?? asText(observed.atProvider(field));
  // An unresolved reference may name anything.
  const mayBeOurs = (other: string | undefined): boolean => !name || !other || isSameName(observed, name, other);

  const byType = composition.indexed(resourcesByType);
  // Failing that, it is taken to belong to whatever vanished with it.
  const data =
    composition.indexed(observedByName).get(`${of}/${comparableName(observed, name ?? '')}`) ??
    (byType.get(of) ?? []).find((one): one is ObservedResource => isObserved(one) && (!name || !one.authored));
  if (role === 'access block') return { role, data };

  const others = (byType.get(typeOf(observed)) ?? []).filter(
    (one) => one.authored && mayBeOurs(asText((one.observed ?? one.manifest).parameter(field))),
  );
  return others.some(isAvailable) ? undefined : { role, data, relief: others[0] };
}

function observedByName({ resources }: Composition): ReadonlyMap<string, ObservedResource> {
  const nameOf = ({ observed }: ObservedResource): string =>
    comparableName(observed, observed.annotation(EXTERNAL_NAME) ?? observed.name ?? '');
  return new Map(resources.filter(isObserved).map((one) => [`${typeOf(one.observed)}/${nameOf(one)}`, one]));
}

function resourcesByType({ resources }: Composition): ReadonlyMap<string, readonly Resource[]> {
  return groupBy(resources, ({ observed, manifest }) => typeOf(observed ?? manifest));
}
