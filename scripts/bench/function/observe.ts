// A mock of what the API server, Crossplane and the provider add to a resource, modelled on objects that the real
// provider v2.6.0 left behind. Those average 5.8 KB of JSON, of which `managedFields` is 2.6 KB and the status 1.4 KB.
import { selectorFor } from '../../../src/aws/drift/links.ts';
import { factsOf, typeOf, type FieldFacts } from '../../../src/aws/facts/index.ts';
import { COMPOSITION_KEY, EXTERNAL_CREATE_PREFIX, EXTERNAL_NAME } from '../../../src/model/annotations.ts';
import {
  asObject,
  asText,
  getIn,
  isObject,
  mapFields,
  merge,
  sortedJson,
  type Json,
  type JsonObject,
} from '../../../src/model/json.ts';
import type { Manifest } from '../../../src/model/manifest.ts';
import type { Resource } from '../../../src/model/resource.ts';

const TIME = '2026-01-01T00:00:00Z';
const UID = '5f0c2a1e-7b3d-4c8a-9e21-0d6f4b7a8c93';
const COMPOSER = `apiextensions.crossplane.io/composed/${'a086d98c9af01580'.repeat(4)}`;
const ZEROES: JsonObject = { string: '', number: 0, boolean: false };

export const XR = {
  apiVersion: 'example.org/v1',
  kind: 'XShop',
  metadata: { name: 'shop', uid: UID },
  spec: { size: 'large' },
};

/** By kind, what else AWS reports that a rule or a blueprint waits for. */
const ASSIGNED: JsonObject = { Configuration: { latestRevision: 1 }, ClusterInstance: { engine: 'aurora-postgresql' } };

const CONDITIONS = [
  { type: 'Ready', reason: 'Available' },
  { type: 'Synced', reason: 'ReconcileSuccess', observedGeneration: 3 },
  { type: 'LastAsyncOperation', reason: 'Success' },
].map((condition) => ({ ...condition, status: 'True', lastTransitionTime: TIME }));

/** The live objects, by key, once the provider has created them all. */
export function observe(resources: readonly Resource[]): Record<string, JsonObject> {
  const targets = new Map(
    resources.map((one) => [`${typeOf(one.manifest)} ${one.manifest.label('group')}`, nameOf(one)]),
  );
  return Object.fromEntries(resources.map((one) => [one.key, observeOne(one, targets)]));
}

const nameOf = ({ key, manifest }: Resource): string => manifest.name ?? `shop-${key}`;

function observeOne(resource: Resource, targets: ReadonlyMap<string, string>): JsonObject {
  const { key, emitted: manifest } = resource;
  const name = nameOf(resource);
  const owner = { apiVersion: XR.apiVersion, kind: XR.kind, name: 'shop', uid: UID };
  const applied = merge(manifest.toJSON(), {
    metadata: {
      generateName: 'shop-',
      labels: { 'crossplane.io/composite': 'shop' },
      annotations: { [COMPOSITION_KEY]: key },
      ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
    },
  });
  const resolved = { spec: { forProvider: resolvedLinks(manifest, targets) } };
  const provided = {
    metadata: {
      annotations: {
        ...(!manifest.annotation(EXTERNAL_NAME) && { [EXTERNAL_NAME]: name }),
        [`${EXTERNAL_CREATE_PREFIX}pending`]: TIME,
        [`${EXTERNAL_CREATE_PREFIX}succeeded`]: TIME,
      },
      finalizers: ['finalizer.managedresource.crossplane.io'],
    },
    spec: { forProvider: lateInitialized(manifest, name), initProvider: {} },
  };
  const defaulted = { deletionPolicy: 'Delete', managementPolicies: ['*'], providerConfigRef: { name: 'default' } };
  const object = [applied, resolved, provided].reduce(merge, { spec: defaulted });
  const status = { atProvider: atProviderOf(manifest, name, object), conditions: CONDITIONS };

  const entry = (manager: string, operation: string, fields: JsonObject): JsonObject => {
    const { apiVersion } = manifest;
    return { apiVersion, manager, operation, time: TIME, fieldsType: 'FieldsV1', fieldsV1: fieldSetOf(fields) };
  };
  const managedFields = [
    entry(COMPOSER, 'Apply', { metadata: applied.metadata, spec: applied.spec }),
    ...(Object.keys(resolved.spec.forProvider).length > 0
      ? [entry('managed.crossplane.io/api-simple-reference-resolver', 'Apply', resolved)]
      : []),
    entry('provider', 'Update', provided),
    { ...entry('provider', 'Update', { status }), subresource: 'status' },
  ];
  const metadata = { name, uid: UID, generation: 3, resourceVersion: '123456789', creationTimestamp: TIME };
  return merge(object, { metadata: { ...metadata, managedFields }, status });
}

/** Only a selector on the label `group` is resolved. `targets` has the names by kind and group. */
function resolvedLinks(manifest: Manifest, targets: ReadonlyMap<string, string>): JsonObject {
  const resolved: JsonObject = {};
  const fields = factsOf(manifest)?.fields;
  for (const [reference, { link, fills }] of fields ?? []) {
    if (link !== 'reference' || !fills || manifest.forProvider(fills)) continue;
    const group = asText(getIn(manifest.forProvider(selectorFor(reference)), ['matchLabels', 'group']));
    const name = group && targets.get(`${fields?.get(fills)?.refersTo} ${group}`);
    if (name) Object.assign(resolved, { [fills]: name, [reference]: { name } });
  }
  return resolved;
}

/** The provider writes its own tags into the spec, and each default that is not zero. */
function lateInitialized(manifest: Manifest, name: string): JsonObject {
  const fields = factsOf(manifest)?.fields ?? new Map<string, FieldFacts>();
  const unstated = [...fields].filter(([field, facts]) => facts.default && manifest.forProvider(field) === undefined);
  const tags = {
    'crossplane-kind': manifest.type.toLowerCase(),
    'crossplane-name': name,
    'crossplane-providerconfig': 'default',
  };
  return {
    ...Object.fromEntries(unstated.map(([field, facts]) => [field, facts.default])),
    ...(fields.has('tags') && { tags }),
  };
}

function atProviderOf(manifest: Manifest, name: string, object: JsonObject): JsonObject {
  const reported = asReported(asObject(getIn(object, ['spec', 'forProvider'])) ?? {}, factsOf(manifest));
  const path = manifest.kind === 'TaskDefinition' ? `task-definition/${asText(reported.family) ?? ''}:1` : name;
  const arn = `arn:aws:${manifest.aws?.service ?? ''}:eu-west-1:111122223333:${path}`;
  return { ...reported, tagsAll: reported.tags, id: name, arn, ...asObject(ASSIGNED[manifest.kind]) };
}

/** A status has every scalar of a block, stated or not. AWS also writes a document anew, and a set in its own order. */
function asReported(stated: JsonObject, block: FieldFacts | undefined): JsonObject {
  const reported: JsonObject = {};
  for (const [name, facts] of block?.fields ?? []) {
    if (facts.notInStatus) continue;
    // What AWS would choose for a computed field is not known here.
    const zero = facts.computed || facts.required ? undefined : ZEROES[facts.shape ?? ''];
    const value = stated[name] ?? facts.default ?? zero;
    const inBlock = (item: Json): Json => (isObject(item) && facts.fields ? asReported(item, facts) : item);
    if (Array.isArray(value)) reported[name] = (facts.collection === 'set' ? value.toReversed() : value).map(inBlock);
    else if (facts.hook === 'document' && asText(value)) reported[name] = sortedJson(JSON.parse(asText(value) ?? ''));
    else if (value !== undefined) reported[name] = inBlock(value);
  }
  return reported;
}

/** As `managedFields` names them. Lists are taken whole, except for the conditions. */
function fieldSetOf(object: JsonObject): JsonObject {
  const setOf = (value: Json): JsonObject =>
    value === CONDITIONS
      ? Object.fromEntries(CONDITIONS.map((one) => [`k:{"type":"${one.type}"}`, fieldSetOf(one)]))
      : fieldSetOf(asObject(value) ?? {});
  return Object.fromEntries(Object.entries(mapFields(object, setOf)).map(([name, set]) => [`f:${name}`, set]));
}
