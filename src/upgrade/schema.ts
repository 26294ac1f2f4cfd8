// What changes within one version's schema: fields, their types, what they accept, and what is required.
import {
  asList,
  asNumber,
  asObject,
  asText,
  getIn,
  isEqual,
  isObject,
  type Json,
  type JsonObject,
} from '../model/json.ts';
import { ANY, breaking, warning, type Change, type FieldPath } from './finding.ts';

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const CORRECT = 'is refused on apply. Correct Compositions and existing objects before upgrading.';
const UNDECIDED =
  'Values that were valid may be refused. Try your objects on the new CRD with `kubectl apply --dry-run=server`.';

const show = (value: Json | undefined): string => (value === undefined ? 'none' : JSON.stringify(value));

/** Walks the old schema, so that a new optional field, and all that it requires, goes unmentioned. */
export function* compareSchemas(old: JsonObject, next: JsonObject, path: FieldPath = []): Iterable<Change> {
  if (!accepts(typeOf(next), typeOf(old))) {
    yield retyped(path, typeOf(old), typeOf(next));
    return;
  }
  // The provider writes the status, and keeps to its own constraints.
  if (path[0] !== 'status') {
    yield* compareRequired(old, next, path);
    for (const check of [enums, bounds, validations, merging, defaults]) {
      for (const change of check(old, next)) yield { ...change, path };
    }
  }

  for (const [name, field] of Object.entries(asObject(old.properties) ?? {})) {
    const successor = asObject(getIn(next.properties, [name])) ?? otherFields(next);
    if (successor) yield* compareSchemas(asObject(field) ?? {}, successor, [...path, name]);
    else if (path.length > 0 || !['apiVersion', 'kind', 'metadata'].includes(name)) yield removed([...path, name]);
  }
  if (isObject(old.items) && isObject(next.items)) yield* compareSchemas(old.items, next.items, [...path, ANY]);

  const [oldOthers, nextOthers] = [otherFields(old), otherFields(next)];
  if (oldOthers && !nextOthers) yield removed([...path, ANY]);
  else if (isObject(old.additionalProperties) && nextOthers) {
    yield* compareSchemas(old.additionalProperties, nextOthers, [...path, ANY]);
  }
}

/** The schema of the fields that an object does not name, if it keeps them. */
function otherFields(schema: JsonObject): JsonObject | undefined {
  if (isObject(schema.additionalProperties)) return schema.additionalProperties;
  return schema[KEEPS_UNKNOWN] === true || schema.additionalProperties === true ? { [KEEPS_UNKNOWN]: true } : undefined;
}

function typeOf(schema: JsonObject): string {
  if (schema['x-kubernetes-int-or-string'] === true) return 'integer or string';
  const type = asText(schema.type) ?? 'anything';
  return type === 'array' ? 'list' : type;
}

function accepts(next: string, old: string): boolean {
  if (next === old || next === 'anything') return true;
  if (next === 'integer or string') return old === 'integer' || old === 'string';
  return next === 'number' && old === 'integer';
}

function removed(path: FieldPath): Change {
  const advice =
    path[0] === 'status'
      ? 'The value disappears, so a patch, readiness check or template that reads it gets nothing, without an error. Read it elsewhere before upgrading.'
      : 'Stored values are dropped, and an apply that still sets the field is refused, which stops the whole composite. Take it out of Compositions and manifests before upgrading.';
  const what = path.at(-1) === ANY ? 'is removed: only the keys that the schema names are kept' : 'is removed';
  return breaking('FieldRemoved', what, advice, { path });
}

function retyped(path: FieldPath, old: string, next: string): Change {
  const advice =
    path[0] === 'status'
      ? 'Patches and templates that read it get the new type, and the provider may fail to read objects stored with the old one. Change the readers with the upgrade, and try it on a copy of your objects.'
      : 'An apply with the old type is refused, which stops the whole composite, and the provider may fail to read objects stored with it. Pause the composites, upgrade, change Compositions and stored objects to the new type, and unpause.';
  return breaking('FieldRetyped', `changes from ${old} to ${next}`, advice, { path });
}

function* enums(old: JsonObject, next: JsonObject): Iterable<Change> {
  if (!Array.isArray(next.enum)) return;
  const [had, allowed] = [asList(old.enum).map(show), new Set(next.enum.map(show))];
  const lost = had.filter((value) => !allowed.has(value));
  if (Array.isArray(old.enum) && lost.length === 0) return;
  const what = lost.length > 0 ? `no longer takes ${lost.join(', ')}` : `now takes only ${[...allowed].join(', ')}`;
  yield breaking('EnumNarrowed', what, `A value outside the new list ${CORRECT}`);
}

/** Each keyword, the direction in which it tightens, what its absence means, and the flag that excludes the bound. */
const BOUNDS: [keyword: string, direction: number, open: number, exclusive?: string][] = [
  ['minimum', 1, -Infinity, 'exclusiveMinimum'],
  ['maximum', -1, Infinity, 'exclusiveMaximum'],
  ['minLength', 1, 0],
  ['maxLength', -1, Infinity],
  ['minItems', 1, 0],
  ['maxItems', -1, Infinity],
  ['minProperties', 1, 0],
  ['maxProperties', -1, Infinity],
];

function* bounds(old: JsonObject, next: JsonObject): Iterable<Change> {
  const tightened = (what: string): Change => breaking('BoundsTightened', what, `Any other value ${CORRECT}`);
  for (const [keyword, direction, open, exclusive] of BOUNDS) {
    const limit = asNumber(next[keyword]);
    if (limit === undefined) continue;
    const shift = (limit - (asNumber(old[keyword]) ?? open)) * direction;
    if (shift > 0) yield tightened(`tightens ${keyword} from ${show(old[keyword])} to ${limit}`);
    else if (shift === 0 && exclusive && next[exclusive] === true && old[exclusive] !== true) {
      yield tightened(`now excludes its ${keyword}, ${limit}`);
    }
  }
  const step = asNumber(next.multipleOf);
  if (step !== undefined && (asNumber(old.multipleOf) ?? NaN) % step !== 0)
    yield tightened(`must now be a multiple of ${step}`);
  if (next.pattern !== undefined && old.pattern === undefined) yield tightened(`must now match ${show(next.pattern)}`);
  if (next.format === 'int32' && old.format !== 'int32') yield tightened('must now fit in 32 bits');
}

/** Constraints of which it cannot be told whether the new one is the narrower. */
function* validations(old: JsonObject, next: JsonObject): Iterable<Change> {
  const keywords = [
    ...(old.pattern === undefined ? [] : ['pattern']),
    ...(next.type === 'string' ? ['format'] : []),
    // On an int-or-string these only spell out the type.
    ...(next['x-kubernetes-int-or-string'] === true ? [] : ['allOf', 'anyOf', 'oneOf', 'not']),
  ];
  for (const keyword of keywords) {
    if (next[keyword] === undefined || isEqual(old[keyword], next[keyword])) continue;
    yield warning('ValidationAdded', `has a new ${keyword}: ${show(next[keyword])}`, UNDECIDED);
  }
  const textOf = (rule: Json): string => (asText(getIn(rule, ['rule'])) ?? '').replace(/\s+/g, ' ').trim();
  const known = new Set(asList(old['x-kubernetes-validations']).map((rule) => textOf(rule).replaceAll(' ', '')));
  for (const rule of asList(next['x-kubernetes-validations'])) {
    if (known.has(textOf(rule).replaceAll(' ', '')) || requiredParameter(rule)) continue;
    const message = asText(getIn(rule, ['message'])) ?? textOf(rule);
    yield warning('ValidationAdded', `has a new rule: ${show(message)}`, UNDECIDED);
  }
}

function listKeys(schema: JsonObject): string[] {
  return asList(schema['x-kubernetes-list-map-keys']).flatMap((key) => asText(key) ?? []);
}

function describeList(schema: JsonObject): string {
  const type = asText(schema['x-kubernetes-list-type']) ?? 'atomic';
  return type === 'map' ? `a map by ${listKeys(schema).sort().join(' and ')}` : type === 'set' ? 'a set' : type;
}

/** How server-side apply merges a list or a map. */
function* merging(old: JsonObject, next: JsonObject): Iterable<Change> {
  if (old.type === 'array' && next.type === 'array' && describeList(old) !== describeList(next)) {
    const what = `changes its list type from ${describeList(old)} to ${describeList(next)}`;
    const asMap =
      'Items are now merged by key, and an apply with two items of one key, or with an item that lacks a key with no default, is refused. Give every item a key of its own, in Compositions and on existing objects.';
    const asSet =
      'Duplicates are refused, and items that another writer added stay when you apply. Remove duplicates before upgrading.';
    const asWhole = "An apply now replaces the whole list, other writers' items too. State every item in one place.";
    if (listKeys(next).length > 0) yield breaking('ListTypeChanged', what, asMap);
    else yield warning('ListTypeChanged', what, describeList(next) === 'a set' ? asSet : asWhole);
  }
  const [before, after] = [old, next].map((schema) => asText(schema['x-kubernetes-map-type']) ?? 'granular');
  if (before === after || next.type !== 'object') return;
  const advice =
    "An apply replaces an atomic map whole, and leaves other writers' keys in a granular one. State every key in one place.";
  yield warning('MapTypeChanged', `changes its map type from ${show(before)} to ${show(after)}`, advice);
}

function* defaults(old: JsonObject, next: JsonObject): Iterable<Change> {
  if (isEqual(old.default, next.default)) return;
  const advice =
    'An object that does not set it can get the new default, which the provider then applies to the cloud resource. Set the value that you want before upgrading.';
  yield warning('DefaultChanged', `changes its default from ${show(old.default)} to ${show(next.default)}`, advice);
}

interface Requirement {
  /** From the object that states it. */
  field: FieldPath;
  waivedBy: NonNullable<Change['waivedBy']>;
}

/** Upjet moves requirements between `required` and CEL, so only one that is new, or harder to meet, counts. */
function* compareRequired(old: JsonObject, next: JsonObject, path: FieldPath): Iterable<Change> {
  const known = requirements(old, path);
  for (const [key, { field, waivedBy }] of requirements(next, path)) {
    const before = known.get(key);
    if (before && before.waivedBy.length <= waivedBy.length) continue;
    // No existing object has a parent that is itself new, so none can lack its child.
    if (schemaAt(old, field.slice(0, -1)) === undefined) continue;
    // The API server fills in a default before it validates.
    if (getIn(schemaAt(next, field), ['default']) !== undefined) continue;
    const waiver = `${waivedBy.includes('initProvider') ? ', here or in initProvider,' : ''} to create or update`;
    const advice =
      'An object without it is refused when it is created, and may be when it is changed. Set it in Compositions and on existing objects: before upgrading, or right after if the old release lacks the field.';
    const what = `is now required${waivedBy.length > 0 ? waiver : ''}`;
    yield breaking('FieldRequired', what, advice, { path: [...path, ...field], waivedBy });
  }
}

/** `forProvider`'s own fields are judged from `spec`, where the CEL rules about them stand too. */
function requirements(schema: JsonObject, path: FieldPath): Map<string, Requirement> {
  if (path.length === 2 && path[0] === 'spec' && path[1] === 'forProvider') return new Map();
  const listed = (parent: FieldPath): Requirement[] =>
    asList(getIn(schemaAt(schema, parent), ['required'])).flatMap((name) =>
      typeof name === 'string' ? [{ field: [...parent, name], waivedBy: [] }] : [],
    );
  // Where both state a field, `required` is the stricter, and comes last to win.
  const all = [
    ...asList(schema['x-kubernetes-validations']).flatMap((rule) => requiredParameter(rule) ?? []),
    ...listed([]),
    ...(path.length === 1 && path[0] === 'spec' ? listed(['forProvider']) : []),
  ];
  return new Map(all.map((requirement) => [requirement.field.join('.'), requirement]));
}

/** What upjet's "is a required parameter" rule asks for. Its wording and its exceptions differ between releases. */
function requiredParameter(validation: Json): Requirement | undefined {
  const name = /(?:^|\.)(\w+) is a required parameter$/.exec(asText(getIn(validation, ['message'])) ?? '')?.[1];
  if (name === undefined) return undefined;
  const rule = asText(getIn(validation, ['rule'])) ?? '';
  return {
    field: rule.includes('self.forProvider') ? ['forProvider', name] : [name],
    waivedBy: [
      ...(rule.includes('managementPolic') ? (['observeOnly'] as const) : []),
      ...(rule.includes('self.initProvider') ? (['initProvider'] as const) : []),
    ],
  };
}

function schemaAt(schema: JsonObject, field: FieldPath): Json | undefined {
  return field.reduce<Json | undefined>((parent, name) => getIn(parent, ['properties', name]), schema);
}
