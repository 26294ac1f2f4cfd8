// A hold applies a copy of the live object, which must leave out what neither the Composition nor the provider owns.
// Applying such a field could undo a person's edit. If nobody owns it, as after a restore, it would go when the hold ends.
import { ALLOW_CHANGE, ALLOW_DELETE, ALLOW_RECREATE, EXTERNAL_NAME } from './annotations.ts';
import { asList, asObject, getIn, isEqual, isObject, keysIn, mapFields, merge, type Json } from './json.ts';
import { composerShareOf, composerVersionOf, isWrittenByProvider } from './managed-fields.ts';
import type { Manifest } from './manifest.ts';

type FieldPath = readonly string[];

/** The provider and people write these during a hold, so they are foreign unless the Composition owns them. */
const ANNOTATIONS = [EXTERNAL_NAME, ALLOW_DELETE, ALLOW_CHANGE, ALLOW_RECREATE];

/** The fields of these are owned one by one, even if `managedFields` lists none of them. */
const SECTIONS = new Set(['spec', 'spec.forProvider', 'spec.initProvider', 'spec.crossplane']);

/** Leaves out each foreign field that the copy has not changed. */
export function withoutForeignFields(copy: Manifest, live: Manifest): Manifest {
  const rest = foreignAnnotationsOf(live)
    .filter((name) => copy.annotation(name) === live.annotation(name))
    .reduce((all, name) => all.withAnnotation(name, undefined), copy);
  const isWanted = (value: Json | undefined, path: FieldPath): boolean =>
    isOwned(live, path) || !isEqual(value, live.get(...path));
  return namesOwners(live) ? rest.with(['spec'], sifted(live, copy.get('spec'), ['spec'], isWanted)) : rest;
}

/** Puts back what `withoutForeignFields` has left out. */
export function withForeignFields(copy: Manifest, live: Manifest): Manifest {
  const annotated = foreignAnnotationsOf(live).reduce(
    (all, name) => all.withAnnotation(name, copy.annotation(name) ?? live.annotation(name)),
    copy,
  );
  const foreign = namesOwners(live) && sifted(live, live.get('spec'), ['spec'], (_, path) => !isOwned(live, path));
  return isObject(foreign) ? annotated.with(['spec'], merge(foreign, asObject(copy.get('spec')) ?? {})) : annotated;
}

function foreignAnnotationsOf(live: Manifest): string[] {
  return ANNOTATIONS.filter((name) => composerShareOf(live, ['metadata', 'annotations', name]) === 'none');
}

/** A field may have had another name in the API version that the Composition applied. */
function namesOwners(live: Manifest): boolean {
  return composerShareOf(live, []) !== undefined && (composerVersionOf(live) ?? live.apiVersion) === live.apiVersion;
}

/** Crossplane clears all owners of an object that it has never applied. */
function isOwned(live: Manifest, path: FieldPath): boolean {
  if (composerShareOf(live, []) === 'none') return false;
  return composerShareOf(live, path) !== 'none' || isWrittenByProvider(live, path);
}

/** A list counts as one field. So does an object with no listed field, because it may be atomic. */
function isGranular(live: Manifest, path: FieldPath): boolean {
  const listsFields = (entry: Json): boolean =>
    keysIn(getIn(entry, ['fieldsV1', ...path.map((name) => `f:${name}`)])).some((name) => name.startsWith('f:'));
  const isSection = SECTIONS.has(path.join('.')) && !isOwned(live, path);
  return isSection || asList(live.get('metadata', 'managedFields')).some(listsFields);
}

/** An object that is left empty stays only if it is owned. Applying it would own it, and its fields would go with it. */
function sifted(
  live: Manifest,
  value: Json | undefined,
  path: FieldPath,
  isWanted: (value: Json | undefined, path: FieldPath) => boolean,
): Json | undefined {
  if (!isObject(value) || !isGranular(live, path)) return isWanted(value, path) ? value : undefined;
  const rest = mapFields(value, (child, name) => sifted(live, child, [...path, name], isWanted));
  return keysIn(rest).length > 0 || (isOwned(live, path) && isWanted(value, path)) ? rest : undefined;
}
