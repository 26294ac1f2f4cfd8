// Predicts which specs the API server refuses. A wrong answer fails a healthy team's plan, so a fault counts only if every
// known release refuses it, and the live resource does not show that its cluster takes it.
import { asSet, isAbsent, isEqual, isObject, keysIn, type Json, type Path } from '../model/json.ts';
import { removableFields } from '../model/managed-fields.ts';
import { INIT_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows, POLICIES } from '../model/policies.ts';
import { namesIn, valueAt } from '../model/shapes.ts';
import { factsOf, unknownFields, type FieldFacts, type Shape, type UnknownField } from './facts/index.ts';

export type Type = 'a string' | 'a number' | 'a boolean' | 'a list' | 'an object';

/** A path starts at the manifest's root. */
export interface WrongType {
  readonly path: Path;
  readonly wanted: Type;
  readonly found: Type;
}

/** A value that is stated, with what is known of its place. */
interface Stated {
  readonly path: Path;
  readonly value: Json;
  readonly facts: FieldFacts;
}

const TYPES: Readonly<Record<Shape, Type>> = {
  string: 'a string',
  number: 'a number',
  boolean: 'a boolean',
  strings: 'a list',
  numbers: 'a list',
  objects: 'a list',
  object: 'an object',
  map: 'an object',
};

const ITEM_SHAPES: Readonly<Partial<Record<Shape, Shape>>> = {
  strings: 'string',
  numbers: 'number',
  objects: 'object',
};

const SPEC_FIELDS = [
  'forProvider',
  'initProvider',
  'managementPolicies',
  'providerConfigRef',
  'writeConnectionSecretToRef',
];
const CLUSTER_SCOPED_SPEC_FIELDS = ['deletionPolicy', 'managementPolicy', 'providerRef', 'publishConnectionDetailsTo'];

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

const TEXT: FieldFacts = { shape: 'string' };
const REQUIRED_TEXT: FieldFacts = { shape: 'string', required: 'always' };

/** The fields of a spec that no known release has. One that the live resource has comes from a later release. */
export function undeclaredFields(desired: Manifest, observed: Manifest | undefined): UnknownField[] {
  if (!factsOf(desired)) return [];
  const known = desired.aws?.namespaced ? SPEC_FIELDS : [...SPEC_FIELDS, ...CLUSTER_SCOPED_SPEC_FIELDS];
  const names = keysIn(desired.get('spec')).filter((name) => !known.includes(name));
  const atTop = keysIn(desired.toJSON()).filter((name) => !TOP_FIELDS.includes(name));
  return [
    ...atTop.map((name) => ({ path: [name], known: TOP_FIELDS })),
    ...names.map((name) => ({ path: ['spec', name], known })),
    ...unknownFields(desired),
  ].filter(({ path }) => observed?.get(...path) === undefined);
}

/** The versions that known releases serve in the manifest's API group, if its own is not among them. */
export function versionsInstead(desired: Manifest, observed: Manifest | undefined): string[] | undefined {
  const isUnserved = (manifest: Manifest): boolean =>
    servedVersions(manifest)?.includes(manifest.aws?.version ?? '') === false;
  // A live resource in an unknown version shows that the cluster has a later release.
  if (!isUnserved(desired) || (observed?.isOfSameType(desired) && isUnserved(observed))) return undefined;
  return servedVersions(desired);
}

function servedVersions(manifest: Manifest): string[] | undefined {
  const prefix = manifest.aws?.namespaced ? 'm.v' : 'v';
  const ofGroup = factsOf(manifest)?.versions?.filter((version) => version.startsWith(prefix));
  return ofGroup?.map((version) => version.slice(version.indexOf('v')));
}

/** The values of another type than their field's. A list's items count once for each field. */
export function wrongTypes(desired: Manifest, observed: Manifest | undefined): WrongType[] {
  const wrong = statedIn(desired).flatMap(wrongTypeOf);
  if (wrong.length === 0) return [];
  // A field has one type in forProvider, initProvider and atProvider.
  const keyOf = ({ path, found }: WrongType): string => `${fieldOf(path).replace(/^\w+\.\w+Provider\./, '')} ${found}`;
  const live = observed?.isOfSameType(desired) ? [...statedIn(observed), ...reportedIn(observed)] : [];
  const taken = new Set(live.flatMap(wrongTypeOf).map(keyOf));
  return onceEach(wrong, (one) => `${fieldOf(one.path)} ${one.found}`).filter((one) => !taken.has(keyOf(one)));
}

function wrongTypeOf({ path, value, facts: { shape } }: Stated): WrongType[] {
  const found = typeOfValue(value);
  return shape && TYPES[shape] !== found ? [{ path, wanted: TYPES[shape], found }] : [];
}

function typeOfValue(value: Json): Type {
  if (typeof value === 'string') return 'a string';
  if (typeof value === 'number') return 'a number';
  if (typeof value === 'boolean') return 'a boolean';
  return Array.isArray(value) ? 'a list' : 'an object';
}

/** The required fields that the resource would lack once `desired` is applied. A list's items count once for each field. */
export function missingFields(desired: Manifest, observed: Manifest | undefined): Path[] {
  const unstated = lacking(desired);
  if (unstated.length === 0 || !observed?.isOfSameType(desired)) return onceEach(unstated, fieldOf);
  const [live, removable] = [observed.toJSON(), removableFields(observed)];
  // An apply removes only what the Composition alone wrote. Without managedFields, everything is taken to stay.
  const staying = (path: Path): Json | undefined =>
    isEqual(valueAt(removable, path), valueAt(live, path)) ? undefined : valueAt(live, path);
  const taken = new Set(lacking(observed).map(fieldOf));
  const applied = desired.with(POLICIES, desired.get(...POLICIES) ?? staying(POLICIES));
  return onceEach(lacking(applied, staying), fieldOf).filter((path) => !taken.has(fieldOf(path)));
}

function lacking(manifest: Manifest, staying?: (path: Path) => Json | undefined): Path[] {
  const writes = allows(manifest, 'Create') || allows(manifest, 'Update');
  const has = (path: Path): boolean => !isAbsent(manifest.get(...path) ?? staying?.(path));
  const blocks = statedIn(manifest)
    .filter(({ value, facts }) => isObject(value) && facts.shape === 'object')
    // What the facts require of forProvider is optional in initProvider, but a reference is the same in both.
    .filter(({ path, facts }) => path[1] !== 'initProvider' || facts.link);
  return blocks.flatMap(({ path, facts }) =>
    [...(facts.fields ?? [])].flatMap(([name, { required }]) => {
      if (!required || (required !== 'always' && !writes) || has([...path, name])) return [];
      return required === 'toWriteOrInit' && has([...INIT_PROVIDER, name]) ? [] : [[...path, name]];
    }),
  );
}

/** Every value of the spec, at any depth. Nothing is known of a version that no known release serves. */
function statedIn(manifest: Manifest): Stated[] {
  if (!manifest.aws || !servedVersions(manifest)?.includes(manifest.aws.version)) return [];
  const spec = specFacts(factsOf(manifest)?.fields, manifest.aws.namespaced);
  return [...within(manifest.get('spec') ?? {}, spec, ['spec'])];
}

function reportedIn(observed: Manifest): Iterable<Stated> {
  const path = ['status', 'atProvider'];
  return within(observed.get(...path), { fields: factsOf(observed)?.fields }, path);
}

/** All but the parameters are Crossplane's own fields, which every kind has. */
function specFacts(parameters: FieldFacts['fields'], isNamespaced: boolean): FieldFacts {
  const block = (fields: Record<string, FieldFacts>): FieldFacts => ({
    shape: 'object',
    fields: new Map(Object.entries(fields)),
  });
  return block({
    forProvider: { shape: 'object', fields: parameters, required: 'always' },
    initProvider: { shape: 'object', fields: parameters },
    deletionPolicy: TEXT,
    managementPolicies: { shape: 'strings' },
    providerConfigRef: block({ name: REQUIRED_TEXT, ...(isNamespaced && { kind: REQUIRED_TEXT }) }),
    writeConnectionSecretToRef: block({ name: REQUIRED_TEXT, ...(!isNamespaced && { namespace: REQUIRED_TEXT }) }),
  });
}

function* within(value: Json | undefined, facts: FieldFacts | undefined, path: Path): Iterable<Stated> {
  if (isAbsent(value) || !facts) return;
  const stated = { path, value, facts };
  yield stated;
  if (wrongTypeOf(stated).length > 0) return;
  if (Array.isArray(value)) {
    const ofItem = { ...facts, shape: facts.shape && ITEM_SHAPES[facts.shape] };
    for (const [index, item] of value.entries()) yield* within(item, ofItem, [...path, index]);
  } else if (isObject(value)) {
    for (const [name, child] of Object.entries(value)) {
      yield* within(child, facts.shape === 'map' ? TEXT : facts.fields?.get(name), [...path, name]);
    }
  }
}

const fieldOf = (path: Path): string => namesIn(path).join('.');

/** The first fault of each field. */
function onceEach<Fault>(faults: readonly Fault[], keyOf: (fault: Fault) => string): Fault[] {
  return asSet(faults.toReversed(), keyOf);
}
