// Server-side apply records who wrote each field: https://kubernetes.io/docs/reference/using-api/server-side-apply/
import {
  asList,
  asObject,
  asText,
  getIn,
  isObject,
  keysIn,
  mapFields,
  merge,
  type Json,
  type JsonObject,
} from './json.ts';
import type { Manifest } from './manifest.ts';

type Writers = (manager: string, operation?: Json) => boolean;

const COMPOSER = 'apiextensions.crossplane.io/composed';

/** Crossplane applies a composed resource under this name, followed by a hash of the XR's. */
const isComposer: Writers = (manager) => manager.startsWith(COMPOSER);

/** The part of a live object that its Composition wrote. Undefined if the object does not say. */
export function appliedFields(observed: Manifest): JsonObject | undefined {
  return writtenBy(observed, isComposer, 'at all');
}

/** The provider writes under its program's name, and resolves references under crossplane-runtime's. An Object is an author. */
const PROVIDER = /^provider(?!-kubernetes\/)|^managed\.crossplane\.io\//;

/** The part of a live object that anyone but its provider wrote, for one that no Composition applies. */
export function statedFields(observed: Manifest): JsonObject | undefined {
  return writtenBy(observed, (manager) => !PROVIDER.test(manager), 'at all');
}

/** The part of a live object that kubectl, Argo CD or Flux wrote by server-side apply. */
export function deployedFields(observed: Manifest): JsonObject | undefined {
  return writtenBy(
    observed,
    (manager, operation) => operation === 'Apply' && !manager.includes('crossplane.io/'),
    'at all',
  );
}

/** The live object as if a Composition had applied `fields`, so that what its author drops is judged in the same way. */
export function asIfComposed(observed: Manifest, fields: JsonObject): Manifest {
  const setOf = (value: Json): JsonObject =>
    Object.fromEntries(
      Object.entries(asObject(value) ?? {}).map(([name, child]) => [`f:${name}`, setOf(child ?? null)]),
    );
  const entries = asList(observed.get('metadata', 'managedFields'));
  const providers = entries.filter((entry) => PROVIDER.test(asText(getIn(entry, ['manager'])) ?? ''));
  return observed.with(['metadata', 'managedFields'], [{ manager: COMPOSER, fieldsV1: setOf(fields) }, ...providers]);
}

export function isWrittenByProvider(observed: Manifest, path: readonly string[]): boolean {
  return observed.isWrittenBy((manager) => PROVIDER.test(manager), path) === true;
}

/** The part of what the Composition wrote which nobody else wrote too, and which therefore goes once the Composition omits it. */
export function removableFields(observed: Manifest): JsonObject | undefined {
  return writtenBy(observed, isComposer, 'alone');
}

/** Whether the Composition wrote one field, and whether anyone else did too. Undefined if the object does not say. */
export function composerShareOf(observed: Manifest, path: readonly string[]): 'sole' | 'shared' | 'none' | undefined {
  const isOurs = observed.isWrittenBy(isComposer, path);
  if (isOurs === undefined) return undefined;
  if (!isOurs) return 'none';
  return observed.isWrittenBy((manager) => !isComposer(manager), path) ? 'shared' : 'sole';
}

/** One entry of `managedFields`. */
export interface Share {
  readonly owner: 'composer' | 'provider' | 'other';
  /** The version whose names for the fields the set has. */
  readonly apiVersion: string | undefined;
  readonly set: JsonObject;
}

export function sharesIn(observed: Manifest): Share[] {
  return asList(observed.get('metadata', 'managedFields'))
    .filter(isObject)
    .map(({ manager, apiVersion, fieldsV1 }) => {
      const name = asText(manager) ?? '';
      const owner = isComposer(name) ? 'composer' : PROVIDER.test(name) ? 'provider' : 'other';
      return { owner, apiVersion: asText(apiVersion), set: asObject(fieldsV1) ?? {} };
    });
}

function writtenBy(observed: Manifest, isOurs: Writers, how: 'at all' | 'alone'): JsonObject | undefined {
  let ours: JsonObject | undefined;
  const others: JsonObject[] = [];
  for (const entry of asList(observed.get('metadata', 'managedFields')).filter(isObject)) {
    const fields = asObject(entry.fieldsV1);
    if (fields && isOurs(asText(entry.manager) ?? '', entry.operation)) ours = ours ? merge(ours, fields) : fields;
    else if (fields) others.push(fields);
  }
  return ours && asObject(project(observed.toJSON(), ours, how === 'alone' ? others : []));
}

/** A set names an object's fields as `f:name`, and a list's items as `k:key` or `v:value`. An empty one is the whole value. */
function project(value: Json, set: JsonObject, shared: readonly JsonObject[] = []): Json | undefined {
  const all = Object.keys(set);
  if (all.length === 0) return shared.length > 0 ? undefined : value;
  const descend = (child: Json, name = ''): Json | undefined => {
    const ours = asObject(set[name]);
    return (
      ours && project(child, ours, shared.length > 0 ? shared.map((other) => other[name]).filter(isObject) : shared)
    );
  };
  if (isObject(value)) return mapFields(value, (child, name) => descend(child, `f:${name}`));
  if (!Array.isArray(value)) return value;
  const names = all.filter((name) => name !== '.');
  // A block that was applied as an object is a list in another API version.
  const items = names[0]?.startsWith('f:')
    ? value.map((item) => project(item, set, shared))
    : value.map((item) =>
        descend(
          item,
          names.find((name) => isNameOf(item, name)),
        ),
      );
  return items.filter((item) => item !== undefined);
}

function isNameOf(item: Json, name: string): boolean {
  try {
    const key = JSON.parse(name.slice('k:'.length)) as Json;
    return isObject(key) ? keysIn(key).every((field) => key[field] === getIn(item, [field])) : key === item;
  } catch {
    return false;
  }
}
