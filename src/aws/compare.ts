// The one comparison of a spec with AWS, or with another spec. It looks only at the fields that are stated.
import {
  asObject,
  getIn,
  isAbsent,
  isEqual,
  isObject,
  keysIn,
  type Json,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import type { Manifest, Section } from '../model/manifest.ts';
import { itemsOf } from '../model/shapes.ts';
import { compareDocuments, type Likeness } from './documents.ts';
import { factsOf, type FieldFacts } from './facts/index.ts';

export interface Difference {
  /** Under `forProvider`, with an index wherever the stated block is a list. A list of another length differs whole. */
  readonly path: Path;
  readonly stated: Json;
  readonly actual: Json | undefined;
  /** Those of the field, or of the map that holds the key. */
  readonly facts: FieldFacts | undefined;
  /** False if the provider may take the two values as equal, by a hook or a form that is not understood here. */
  readonly isCertain: boolean;
}

interface Place {
  readonly path: Path;
  readonly facts: FieldFacts | undefined;
  /** The field, or a block around it, has a hook that is not understood. */
  readonly isHooked: boolean;
  /** In `atProvider` a missing field is unknown rather than unset. The last two add what the spec leaves out. */
  readonly against: 'spec' | 'status' | 'drift' | 'takeover';
  /** The top-level parameters that are stated. */
  readonly parameters: JsonObject;
}

/** Matching two sets of blocks costs the product of their sizes, so larger ones are compared in order. */
const LARGEST_MATCHED_SET = 100;

/** Between a manifest's `forProvider` and what AWS has. A field that `atProvider` does not report is left out. */
export function differencesFromAws(manifest: Manifest, observed: Manifest = manifest): Difference[] {
  return compare(manifest, manifest.get('spec', 'forProvider'), observed.get('status', 'atProvider'), 'status');
}

/**
 * All that makes the provider update a live resource. Late-initialization does not enter a stated block, so a value
 * that AWS has there and the spec lacks counts too, with `stated` as null.
 */
export function driftOf(observed: Manifest): Difference[] {
  // Container definitions are compared by the rules of their network mode.
  const names = [...observed.reportedOtherwise, 'networkMode'];
  const fieldsIn = (section: Section): JsonObject =>
    Object.fromEntries(names.map((name) => [name, observed[section](name)]));
  return compare(observed, fieldsIn('forProvider'), fieldsIn('atProvider'), 'drift');
}

/**
 * All that the provider would change once it may update what it has only observed. It compares before it
 * late-initializes, so a top-level value that AWS has and the spec lacks counts too, with `stated` as null.
 */
export function differencesOnTakeover(manifest: Manifest, observed: Manifest): Difference[] {
  const found = compare(
    manifest,
    manifest.get('spec', 'forProvider'),
    observed.get('status', 'atProvider'),
    'takeover',
  );
  // The provider never updates a field that only `initProvider` states.
  const initial = asObject(manifest.get('spec', 'initProvider'));
  const isLeftAlone = ([name]: Path): boolean => name === 'region' || isStated(name, initial, factsOf(manifest));
  return found.filter(({ path, stated }) => stated !== null || !isLeftAlone(path));
}

/** Between two sets of parameters of the manifest's kind. A field that `other` lacks differs, unless it is zero. */
export function differences(kind: Manifest, stated: Json | undefined, other: Json | undefined): Difference[] {
  return compare(kind, stated, other, 'spec');
}

/** Terraform's state does not tell a field that is unset from one that holds its type's zero value. */
export function isZero(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isZero) : !value;
}

/** `main` is the name in `arn:aws:ecs:eu-west-1:111122223333:cluster/main`. */
export function isArnOf(arn: string, name: string): boolean {
  return arn.startsWith('arn:') && (arn.endsWith(`/${name}`) || arn.endsWith(`:${name}`));
}

function compare(
  kind: Manifest,
  stated: Json | undefined,
  actual: Json | undefined,
  against: Place['against'],
): Difference[] {
  const parameters = asObject(stated) ?? {};
  return inBlock(parameters, actual, { path: [], facts: factsOf(kind), isHooked: false, against, parameters });
}

function inBlock(stated: JsonObject, actual: Json | undefined, place: Place): Difference[] {
  const isMap = place.facts?.collection === 'map';
  const found: Difference[] = [];
  for (const name of Object.keys(stated)) {
    const [ours, theirs] = [stated[name], getIn(actual, [name])];
    if (isAbsent(ours) || isEqual(ours, theirs)) continue;
    const facts = isMap ? place.facts : place.facts?.fields?.get(name);
    if (place.against !== 'spec' && !isMap && (isAbsent(theirs) || facts?.notInStatus)) continue;
    const isHooked = place.isHooked || facts?.hook === 'other';
    // A long list has more differences than a call may have arguments.
    for (const one of inValue(ours, theirs, { ...place, path: [...place.path, name], facts, isHooked }))
      found.push(one);
  }
  const countsOmitted = place.against === 'takeover' || (place.against === 'drift' && place.path.length > 0);
  return countsOmitted ? [...found, ...omitted(stated, actual, place)] : found;
}

function omitted(stated: JsonObject, actual: Json | undefined, place: Place): Difference[] {
  return keysIn(actual).flatMap((name) => {
    const [facts, value] = [place.facts?.fields?.get(name), getIn(actual, [name])];
    if (!facts || facts.computed || facts.hook || !isAbsent(stated[name]) || isDefault(value, facts)) return [];
    // Drift is reported of a resource that looks healthy, so it leaves out the doubtful cases.
    if (place.against === 'drift' ? facts.refersTo || isZero(value) : isStated(name, stated, place.facts)) return [];
    return reported(unlike(place), null, value, { ...place, path: [...place.path, name], facts });
  });
}

function isDefault(value: Json | undefined, facts: FieldFacts): boolean {
  if (isAbsent(value) || facts.default === undefined) return isZero(value);
  return typeof value !== 'object' && String(value) === String(facts.default);
}

/** Whether the block has the field, or a reference or a selector that fills it. */
function isStated(name: unknown, block: JsonObject | undefined, facts: FieldFacts | undefined): boolean {
  return keysIn(block).some((key) => !isAbsent(block?.[key]) && (facts?.fields?.get(key)?.fills ?? key) === name);
}

function inValue(stated: Json, actual: Json | undefined, place: Place): Difference[] {
  const { facts } = place;
  if (isZero(stated) && isZero(actual ?? facts?.default)) return [];
  if (Array.isArray(stated)) return inList(stated, itemsOf(actual), actual, place);
  if (isObject(stated)) return inBlock(stated, Array.isArray(actual) ? actual[0] : actual, place);
  if (stated === '' && facts?.computed) return [];
  return reported(likenessOf(stated, actual ?? facts?.default ?? '', place), stated, actual, place);
}

function inList(stated: Json[], items: Json[], actual: Json | undefined, place: Place): Difference[] {
  const isOrdered = place.facts?.collection === 'list';
  if (!stated.some(isObject)) {
    const textsOf = (list: Json[]): string[] => list.map((item) => textOf(item, place));
    const key = (list: Json[]): string =>
      JSON.stringify(isOrdered ? textsOf(list) : [...new Set(textsOf(list))].sort());
    return key(stated) === key(items) ? [] : reported(unlike(place), stated, actual, place);
  }
  if (stated.length !== items.length) return reported(unlike(place), stated, actual, place);

  const between = (index: number, item: Json | undefined): Difference[] =>
    inValue(stated[index] ?? {}, item, { ...place, path: [...place.path, index] });
  const inOrder = items.flatMap((item, index) => between(index, item));
  if (isOrdered || inOrder.length === 0 || items.length === 1) return inOrder;
  return items.length > LARGEST_MATCHED_SET ? reported('unsure', stated, actual, place) : closestPairs(items, between);
}

/** A set's items have no identity, so each stated one is paired with the most similar one that is left. */
function closestPairs(items: Json[], between: (index: number, item: Json) => Difference[]): Difference[] {
  // An item that states less matches more, so those with the fewest matches choose first.
  const pairs = items.flatMap((_, index) => {
    const row = items.map((item, other) => ({ index, other, found: between(index, item) }));
    const matches = row.filter(({ found }) => found.length === 0).length;
    return row.map((pair) => ({ ...pair, matches }));
  });
  pairs.sort((a, b) => a.found.length - b.found.length || a.matches - b.matches);
  const chosen = new Map<number, Difference[]>();
  const taken = new Set<number>();
  for (const { index, other, found } of pairs) {
    if (chosen.has(index) || taken.has(other)) continue;
    chosen.set(index, found);
    taken.add(other);
  }
  return items.flatMap((_, index) => chosen.get(index) ?? []);
}

function likenessOf(stated: Json, actual: Json, place: Place): Likeness {
  const [ours, theirs] = [textOf(stated, place), textOf(actual, place)];
  const hook = place.facts?.hook;
  if (ours === theirs) return 'same';
  const asDocuments = compareDocuments(ours, theirs, place.path.at(-1), place.parameters);
  if (asDocuments) return asDocuments;
  if (isArnOf(ours, theirs) || isArnOf(theirs, ours)) {
    if (hook === 'arn') return 'same';
    // Without a hook the provider compares the texts. Nothing is predicted of an immutable field, where a guess would block.
    return place.facts?.refersTo && !hook && !place.facts.immutable ? 'different' : 'unsure';
  }
  if (hook === 'time' && Date.parse(ours) === Date.parse(theirs)) return 'same';
  // AWS completes a version, and drops the dot that ends a domain name.
  if (theirs.startsWith(`${ours}.`) && typeof stated === 'string') return 'unsure';
  if (ours === `${theirs}.`) return 'unsure';
  if (hook === 'spelling') return mayBeRespelled(stated, actual) ? 'unsure' : 'different';
  // Of the hooks on ARNs, only those of immutable fields are known to do no more than find the name.
  if (hook === 'arn' && place.facts?.immutable) return mayShareName(ours, theirs) ? 'unsure' : 'different';
  return hook === undefined || hook === 'case' || hook === 'emptyBlock' ? 'different' : 'unsure';
}

/** Case, punctuation and spare zeros do not count, nor do the octal escapes in which Route 53 writes punctuation. */
function mayBeRespelled(a: Json, b: Json): boolean {
  if (isZero(a) || isZero(b)) return true;
  if (typeof a !== 'string' || typeof b !== 'string') return typeof a !== typeof b;
  // A number may stand for a word, as protocol 6 does for tcp.
  if (Number.isNaN(Number(a)) !== Number.isNaN(Number(b))) return true;
  const essence = (text: string): string => text.toLowerCase().replaceAll(/\\\d{3}|\b0+|[^a-z\d]/g, '');
  return Number(a) === Number(b) || essence(a) === essence(b);
}

/** An ARN ends with its name, but for a qualifier such as a function's version. */
function mayShareName(a: string, b: string): boolean {
  const nameIn = (text: string): string => text.slice(text.lastIndexOf('/') + 1);
  return a.includes(nameIn(b)) || b.includes(nameIn(a));
}

/** Some fields are a number in one API version and a string in the next. */
function textOf(value: Json, { facts }: Place): string {
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return facts?.hook === 'case' ? text.toLowerCase() : text;
}

/** A hook on a list or a block may take it for equal all the same. */
const unlike = ({ facts }: Place): Likeness => (facts?.hook ? 'unsure' : 'different');

function reported(likeness: Likeness, stated: Json, actual: Json | undefined, place: Place): Difference[] {
  if (likeness === 'same') return [];
  const { path, facts, isHooked } = place;
  // The provider may read a zero in a computed field as "whatever AWS chooses".
  const isLeftToAws = facts?.computed === true && stated !== false && isZero(stated);
  return [{ path, stated, actual, facts, isCertain: likeness === 'different' && !isHooked && !isLeftToAws }];
}
