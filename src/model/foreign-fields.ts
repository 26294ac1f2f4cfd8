// A hold applies a copy of the live object, which must leave out what neither the Composition nor the provider owns.
// Applying such a field could undo a person's edit. If nobody owns it, as after a restore, it would go when the hold ends.
import { ALLOW_CHANGE, ALLOW_DELETE, ALLOW_RECREATE, EXTERNAL_NAME } from './annotations.ts';
import { asObject, fieldIn, isEqual, isObject, keysIn, mapFields, merge, type Json, type JsonObject } from './json.ts';
import { composerShareOf, sharesIn } from './managed-fields.ts';
import type { Manifest } from './manifest.ts';

/** The provider and people write these during a hold, so they are foreign unless the Composition owns them. */
const ANNOTATIONS = [EXTERNAL_NAME, ALLOW_DELETE, ALLOW_CHANGE, ALLOW_RECREATE];

/** The fields of these are owned one by one, even if `managedFields` lists none of them. */
const SECTIONS = new Set(['spec', 'spec.forProvider', 'spec.initProvider', 'spec.crossplane']);

/** A field of the live spec. */
interface Field {
  readonly path: string;
  readonly live: Json | undefined;
  /** What `managedFields` lists under it: for the Composition and the provider, and for everyone. */
  readonly ours: readonly JsonObject[];
  readonly all: readonly JsonObject[];
}

/** Leaves out each foreign field that the copy has not changed. */
export function withoutForeignFields(copy: Manifest, live: Manifest): Manifest {
  const rest = foreignAnnotationsOf(live)
    .filter((name) => copy.annotation(name) === live.annotation(name))
    .reduce((all, name) => all.withAnnotation(name, undefined), copy);
  const spec = specOf(live);
  const isWanted = (value: Json | undefined, field: Field): boolean => isOwned(field) || !isEqual(value, field.live);
  return spec ? rest.with(['spec'], sifted(copy.get('spec'), spec, isWanted)) : rest;
}

/** Puts back what `withoutForeignFields` has left out. */
export function withForeignFields(copy: Manifest, live: Manifest): Manifest {
  const annotated = foreignAnnotationsOf(live).reduce(
    (all, name) => all.withAnnotation(name, copy.annotation(name) ?? live.annotation(name)),
    copy,
  );
  const spec = specOf(live);
  const foreign = spec && sifted(spec.live, spec, (_, field) => !isOwned(field));
  return isObject(foreign) ? annotated.with(['spec'], merge(foreign, asObject(copy.get('spec')) ?? {})) : annotated;
}

function foreignAnnotationsOf(live: Manifest): string[] {
  return ANNOTATIONS.filter(
    (name) => live.annotation(name) && composerShareOf(live, ['metadata', 'annotations', name]) === 'none',
  );
}

/** Undefined if the owners are not known, or are known for another API version, whose fields may have other names. */
function specOf(live: Manifest): Field | undefined {
  const shares = sharesIn(live);
  const composer = shares.find(({ owner }) => owner === 'composer');
  if (shares.length === 0 || (composer?.apiVersion ?? live.apiVersion) !== live.apiVersion) return undefined;
  // Crossplane clears all owners of an object that it has never applied.
  const ours = shares.filter(({ owner }) => composer && owner !== 'other').map(({ set }) => set);
  const all = shares.map(({ set }) => set);
  return { path: 'spec', live: live.get('spec'), ours: setsUnder(ours, 'spec'), all: setsUnder(all, 'spec') };
}

function childOf({ path, live, ours, all }: Field, name: string): Field {
  const value = isObject(live) ? fieldIn(live, name) : undefined;
  return { path: `${path}.${name}`, live: value, ours: setsUnder(ours, name), all: setsUnder(all, name) };
}

const setsUnder = (sets: readonly JsonObject[], name: string): JsonObject[] =>
  sets.map((set) => set[`f:${name}`]).filter(isObject);

const isOwned = ({ ours }: Field): boolean => ours.length > 0;

/** A list counts as one field. So does an object with no listed field, because it may be atomic. */
function isGranular(field: Field): boolean {
  if (SECTIONS.has(field.path) && !isOwned(field)) return true;
  return field.all.some((set) => keysIn(set).some((name) => name.startsWith('f:')));
}

/** An object that is left empty stays only if it is owned. Applying it would own it, and its fields would go with it. */
function sifted(
  value: Json | undefined,
  field: Field,
  isWanted: (value: Json | undefined, field: Field) => boolean,
): Json | undefined {
  if (!isObject(value) || !isGranular(field)) return isWanted(value, field) ? value : undefined;
  const rest = mapFields(value, (child, name) => sifted(child, childOf(field, name), isWanted));
  return keysIn(rest).length > 0 || (isOwned(field) && isWanted(value, field)) ? rest : undefined;
}
