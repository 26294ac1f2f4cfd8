// What applying a manifest would change in a live resource, and whether the provider would allow it.
import { COMPOSITION_KEY, INHERITED_LABELS } from '../model/annotations.ts';
import {
  asObject,
  getIn,
  isAbsent,
  isEqual,
  isObject,
  keysIn,
  mapFields,
  merge,
  omit,
  pick,
  type FieldEdit,
  type Json,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import { FOR_PROVIDER, Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { overlap, valueAt } from '../model/shapes.ts';
import { differences, differencesOnTakeover, type Difference } from './compare.ts';
import { existenceOf } from './existence.ts';
import { providerConfigRef } from './identity.ts';
import { asInAws, immutabilityOf, refusedChanges } from './immutability.ts';
import { repointings } from './repointing.ts';

/** Its path starts at the manifest's root. */
export interface FieldChange extends FieldEdit {
  /** `maybe`: the field cannot always change, or the provider may take the two values as equal. */
  readonly isRefused?: 'surely' | 'maybe';
}

const NO_KIND = Manifest.of({});

/** Crossplane writes these on whatever it composes, so they are nobody's change. */
const CROSSPLANE_METADATA = [...INHERITED_LABELS, COMPOSITION_KEY];

function isWithin(stated: Json | undefined, live: Json | undefined): boolean {
  if (!isObject(stated)) return stated === undefined || isEqual(stated, live);
  return Object.keys(stated).every((name) => isWithin(stated[name], getIn(live, [name])));
}

/** Over the fields that `desired` states, and those of `removable` that it omits. */
export function fieldChanges(desired: Manifest, observed: Manifest, removable?: JsonObject): FieldChange[] {
  if (!desired.aws || !isEnforced(desired) || isEnforced(observed)) return changesOfSpec(desired, observed, removable);
  // The provider starts to enforce the spec, so all in which that differs from AWS will change.
  const changes = changesOfSpec(desired, asInAws(observed), removable);
  const resets = differencesOnTakeover(desired, observed)
    // Late-initialization has saved the top-level values in the live spec, but it does not enter a stated block.
    .filter(({ path, stated }) => stated === null && (path.length > 1 || !allows(observed, 'LateInitialize')))
    .map((one): FieldChange => {
      const isRefused = immutabilityOf(one, desired) && 'maybe';
      return { path: [...FOR_PROVIDER, ...one.path], from: one.actual, to: one.facts?.default, isRefused };
    });
  return [...changes, ...resets.filter(({ path }) => !changes.some((change) => overlap(change.path, path)))];
}

const isEnforced = (manifest: Manifest): boolean => allows(manifest, 'Update') && !manifest.isPaused;

function changesOfSpec(desired: Manifest, observed: Manifest, removable?: JsonObject): FieldChange[] {
  // The API server stores a Secret's `stringData` as `data`.
  const [wanted, live] = [desired.toJSON(), { stringData: observed.decodedData, ...observed.toJSON() }];
  if (!desired.aws) return between(NO_KIND, [], ...settingsOf(wanted, live, removable));

  // To state a value that AWS already has changes nothing.
  const [stated, inSpec] = [desired, observed].map((one) => asObject(one.get(...FOR_PROVIDER)));
  const parameters = merge(pick(asObject(observed.get('status', 'atProvider')), keysIn(stated)), inSpec ?? {});
  const inPlace = [
    ...between(desired, FOR_PROVIDER, stated, parameters, getIn(removable, FOR_PROVIDER)),
    ...between(NO_KIND, [], ...settingsOf(...withoutParameters(desired, wanted, live, removable))),
  ];
  const refused = [...refusedChanges(desired, observed), ...repointings(desired, observed).map(({ path }) => path)];
  // The provider may be refusing a change that is in the live spec already.
  const inAws = (path: Path): Json | undefined =>
    valueAt(observed.get('status', 'atProvider'), path.slice(FOR_PROVIDER.length));
  const stuck = refused
    .filter((path) => !inPlace.some((change) => overlap(change.path, path)))
    .map((path) => ({ path, from: inAws(path), to: desired.get(...path), isRefused: 'surely' as const }));
  const canRefuse = inPlace.length > 0 && allows(desired, 'Update') && existenceOf(observed, desired) === 'exists';
  const judged = inPlace.map(({ isRefused, ...change }): FieldChange => {
    if (refused.some((path) => overlap(change.path, path))) return { ...change, isRefused: 'surely' };
    return canRefuse && !isTakenBack(change, desired, observed) ? { ...change, isRefused } : change;
  });
  return [...judged, ...stuck];
}

function between(kind: Manifest, root: Path, wanted?: Json, live?: Json, removable?: Json): FieldChange[] {
  const removed = differences(kind, removable, wanted).filter(({ actual }) => isAbsent(actual));
  return [
    ...differences(kind, wanted, live).map((one) => ({ ...one, from: one.actual, to: one.stated })),
    ...removed.map((one) => ({ ...one, from: one.stated, to: undefined })),
  ].map(({ from, to, ...one }) => ({ path: [...root, ...one.path], from, to, isRefused: refusalOf(kind, one, to) }));
}

/** `refusedChanges` predicts nothing for a field with a hook, but documents that contradict each other do differ. */
function refusalOf(kind: Manifest, difference: Difference, to?: Json): FieldChange['isRefused'] {
  const { facts, isCertain } = difference;
  if (to === undefined && facts?.computed) return undefined;
  if (to !== undefined && facts?.immutable === 'always' && facts.hook === 'document' && isCertain) return 'surely';
  return immutabilityOf(difference, kind) ? 'maybe' : undefined;
}

/** Whether the field returns to what AWS has. */
function isTakenBack({ path, to }: FieldChange, desired: Manifest, observed: Manifest): boolean {
  const name = path[FOR_PROVIDER.length] ?? '';
  const reported = observed.get('status', 'atProvider', name);
  if (to === undefined || isAbsent(reported)) return false;
  const left = differences(desired, { [name]: desired.get(...FOR_PROVIDER, name) }, { [name]: reported });
  return !left.some((one) => overlap([...FOR_PROVIDER, ...one.path], path));
}

/** `initProvider` counts only when a resource is created. */
function withoutParameters(kind: Manifest, wanted: JsonObject, live: JsonObject, removable?: JsonObject): JsonObject[] {
  const isNamespaced = kind.aws?.namespaced === true;
  // The API server fills these in, so to state one or to omit it is no change.
  const defaults = {
    deletionPolicy: isNamespaced ? undefined : 'Delete',
    managementPolicies: ['*'],
    providerConfigRef: providerConfigRef(isNamespaced, undefined),
  };
  const restOf = (object?: JsonObject): JsonObject => omit(asObject(object?.spec), ['forProvider', 'initProvider']);
  const lasting = mapFields(restOf(removable), (value, name) =>
    isWithin(value, getIn(defaults, [name])) ? undefined : value,
  );
  return [
    { ...wanted, spec: restOf(wanted) },
    { ...live, spec: { ...defaults, ...restOf(live) } },
    { ...removable, spec: lasting },
  ];
}

/** Crossplane keeps a live resource's name and namespace, whatever is desired. */
function settingsOf(...objects: (JsonObject | undefined)[]): (JsonObject | undefined)[] {
  return objects.map((object) => {
    const [labels, annotations] = ['labels', 'annotations'].map((name) =>
      omit(asObject(getIn(object, ['metadata', name])), CROSSPLANE_METADATA),
    );
    return object && { ...omit(object, ['apiVersion', 'kind', 'status']), metadata: { labels, annotations } };
  });
}
