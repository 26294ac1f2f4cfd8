// Crossplane knows a resource by its key alone. A renamed key deletes the resource and creates another, and a name
// that moves to another key gives one object the spec of another.
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { namesInAws } from '../aws/identity.ts';
import { BLUEPRINT_ANNOTATION, ENTRY_LABEL, MOVING_TO } from '../model/annotations.ts';
import { cached, groupBy } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import {
  asObject,
  asText,
  isObject,
  isUnrendered,
  omit,
  pick,
  type Json,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { valueAt } from '../model/shapes.ts';
import { isNamesake } from './succession.ts';

/** The same in both of a provider's API groups. */
export function kindOf({ type }: Manifest): string {
  return type.replace('.m.', '.');
}

export interface Rename {
  readonly to: Resource;
  /** Neither key is as like any other. */
  readonly isCertain: boolean;
}

/** Pairs each vanished resource with a new key that states the same things, tags aside, and no other name. */
export function renamesAmong(
  vanished: readonly ObservedResource[],
  added: readonly Resource[],
): Map<ObservedResource, Rename> {
  const kinds = new Set(vanished.map(({ observed }) => kindOf(observed)));
  const unnamed = added.filter(({ manifest }) => kinds.has(kindOf(manifest)) && !hasOwnName(manifest));
  const renames = new Map<ObservedResource, Rename>();
  // Tags and labels tell apart what is alike in all else, and each pair that they find makes the rest less ambiguous.
  for (const read of [untagged, tagged, untagged]) {
    const paired = new Set([...renames.values()].flatMap(({ to, isCertain }) => (isCertain ? to : [])));
    const found = matches(
      vanished.filter((old) => !renames.get(old)?.isCertain),
      unnamed.filter((one) => !paired.has(one)),
      read,
    );
    for (const [old, rename] of found) renames.set(old, rename);
  }
  const parts = matches(
    vanished.filter(({ observed }) => observed.annotation(BLUEPRINT_ANNOTATION)),
    added.filter(({ origin }) => origin),
    partOf,
  );
  return new Map([...renames, ...parts]);
}

const untagged = (manifest: Manifest): JsonObject => omit(contentOf(manifest), ['tags']);
const tagged = (manifest: Manifest): JsonObject => ({ ...contentOf(manifest), labels: manifest.labels });

/** The name of an entry is in all its parts' names, so a renamed entry shows only by its blueprint. */
function partOf(manifest: Manifest, key: string): JsonObject {
  const entry = asText(manifest.labels[ENTRY_LABEL]) ?? '';
  return { blueprint: manifest.annotation(BLUEPRINT_ANNOTATION), part: key.slice(entry.length) };
}

/** Where AWS assigns the ID, the name in Kubernetes is as much a mere label as the key is. */
export function hasOwnName(manifest: Manifest): boolean {
  return manifest.aws ? namesInAws({ manifest }).length > 0 : manifest.name !== undefined;
}

function contentOf(manifest: Manifest): JsonObject {
  if (!manifest.aws) return omit(manifest.toJSON(), ['apiVersion', 'metadata', 'status']);
  const { initProvider, forProvider } = pick(asObject(manifest.get('spec')), ['initProvider', 'forProvider']);
  return { ...asObject(initProvider), ...asObject(forProvider) };
}

/**
 * A live spec also has what the provider wrote, so only what the new key states is compared. Keys that state the same
 * fields share an index of the old resources, since comparing every pair would be quadratic.
 */
function matches(
  olds: readonly ObservedResource[],
  added: readonly Resource[],
  read: (manifest: Manifest, key: string) => JsonObject,
): Map<ObservedResource, Rename> {
  const contents = olds.map((old) => ({ old, content: read(old.observed, old.key) }));
  const oldsByKind = groupBy(contents, ({ old }) => kindOf(old.observed));
  const indexes = new Map<string, Map<string, typeof contents>>();
  const addedByMatch = groupBy(added, ({ manifest, key }) => {
    const stated = read(manifest, key);
    const paths = leavesOf(stated);
    const valuesIn = (content: JsonObject): string => JSON.stringify(paths.map((path) => valueAt(content, path)));
    const index = cached(indexes, JSON.stringify([kindOf(manifest), paths]), () =>
      groupBy(oldsByKind.get(kindOf(manifest)) ?? [], ({ content }) => valuesIn(content)),
    );
    return index.get(valuesIn(stated));
  });

  const renames = new Map<ObservedResource, Rename>();
  for (const [alike = [], [to, rival]] of addedByMatch) {
    for (const { old } of alike) renames.set(old, { to, isCertain: !rival && alike.length === 1 && !renames.has(old) });
  }
  return renames;
}

/** A blank is left out, because a template that reads a sibling sees nothing under that sibling's new key. */
function leavesOf(value: Json | undefined, path: Path = []): Path[] {
  if (isUnrendered(value)) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...path, index]));
  if (!isObject(value)) return [path];
  const names = Object.keys(value).sort();
  return names.flatMap((name) => leavesOf(value[name], [...path, name]));
}

/** One key describes the object that another has, as when a list loses an item and its keys are indexes. */
export interface Shift {
  readonly claimant: Resource;
  readonly holder: ObservedResource;
}

export function shiftsIn(composition: Composition): Shift[] {
  return composition.resources.flatMap((claimant) => {
    const { authored, observed } = claimant;
    if (!authored?.name || (authored.name === observed?.name && authored.isOfSameType(observed))) return [];
    // A TaskDefinition's name has its content in it. An earlier run of the function names one object twice to move it.
    if (hasRevisions(authored) || authored.annotation(MOVING_TO)) return [];
    const named = composition.indexed(observedByName).get(authored.name) ?? [];
    const isNamed = (one: ObservedResource): boolean =>
      one.observed.isOfSameType(authored)
        ? isNamesake(one.observed, authored)
        : kindOf(one.observed) === kindOf(authored) && (observed !== undefined || statesAnotherName(one));
    const holder = named.find((one) => one !== claimant && isNamed(one) && !one.observed.isBeingDeleted);
    // A successor in the other API group starts beside the key that it is meant for.
    if (holder?.observed.annotation(MOVING_TO) === claimant.key && !holder.authored) return [];
    // A new key that names a vanished object takes that object over.
    const isContested = observed !== undefined || authored.isOfSameType(holder?.authored) || statesAnotherName(holder);
    return holder && isContested ? { claimant, holder } : [];
  });
}

function statesAnotherName(resource: ObservedResource | undefined): boolean {
  const { authored, observed } = resource ?? {};
  return authored?.name !== undefined && authored.isOfSameType(observed) && authored.name !== observed?.name;
}

/** Where no key states a name: a key whose change cannot be applied now describes a resource that has vanished. */
export function unnamedShifts(vanished: readonly ObservedResource[], stuck: readonly Resource[]): Shift[] {
  return stuck.length === 0
    ? []
    : Array.from(renamesAmong(vanished, stuck), ([holder, { to }]) => ({ claimant: to, holder }));
}

export function observedByName({
  resources,
}: Composition): ReadonlyMap<string | undefined, readonly ObservedResource[]> {
  return groupBy(resources.filter(isObserved), ({ observed }) => observed.name);
}
