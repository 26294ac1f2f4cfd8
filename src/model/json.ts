export type Json = null | boolean | number | string | Json[] | JsonObject;

/** A field that is `undefined` is absent: no codec writes it. */
export interface JsonObject {
  [key: string]: Json | undefined;
}

export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Null counts as absent, since that is what a template renders for a missing value. */
export function isAbsent(value: Json | undefined): value is null | undefined {
  return value === undefined || value === null;
}

export function isBlank(value: Json | undefined): value is null | undefined | '' {
  return isAbsent(value) || value === '';
}

/** What Go templates print for a value that is missing. */
const NO_VALUE = /<no value>|<nil>/;

/** Whether the value is, or holds, what a template or a patch leaves when its source is missing. */
export function isUnrendered(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.every(isUnrendered);
  return isBlank(value) || (typeof value === 'string' && NO_VALUE.test(value));
}

export function asObject(value: Json | undefined): JsonObject | undefined {
  return isObject(value) ? value : undefined;
}

export function asList(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The value, if it is a string that is not empty. */
export function asText(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asNumber(value: Json | undefined): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

/** Reads own fields only, because users' keys include `constructor` and `__proto__`. */
export function fieldIn(value: Json | undefined, name: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

export function getIn(root: Json | undefined, path: Path, from = 0): Json | undefined {
  let value = root;
  for (let i = from; i < path.length && value !== undefined; i++) {
    const step = path[i] ?? '';
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = fieldIn(value, step);
  }
  return value;
}

export function keysIn(value: Json | undefined): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

/** Every string among the values, at any depth. */
export function textsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function isDeeperThan(value: Json | undefined, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}

/** A copy of `root` with `value` at `path`, sharing all that is not on the path. `undefined` removes a field. */
export function setIn(root: Json | undefined, path: Path, value: Json | undefined, from = 0): Json | undefined {
  const step = path[from];
  if (step === undefined) return value;

  const before = getIn(root, [step]);
  const after = setIn(before, path, value, from + 1);
  if (after === before) return root;
  if (typeof step === 'number') return asList(root).toSpliced(step, 1, ...(after === undefined ? [] : [after]));
  return after === undefined ? omit(asObject(root), [step]) : { ...asObject(root), [step]: after };
}

/** Adds a field to an object that is being built. */
export function put(object: JsonObject, name: string, value: Json): void {
  // Assigning it would set the prototype.
  if (name === '__proto__') Object.defineProperty(object, name, { value, enumerable: true, configurable: true });
  else object[name] = value;
}

/** A copy with each value changed, less the fields for which `change` gives undefined. */
export function mapFields(
  object: JsonObject | undefined,
  change: (value: Json, name: string) => Json | undefined,
): JsonObject {
  const mapped: JsonObject = {};
  for (const name of keysIn(object)) {
    const before = object?.[name];
    const after = before === undefined ? undefined : change(before, name);
    if (after !== undefined) put(mapped, name, after);
  }
  return mapped;
}

/** In YAML a key with nothing after it is null, and means the same as no key. */
export function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return mapFields(value, (field) => (field === null ? undefined : withoutNulls(field)));
}

export function omit(object: JsonObject | undefined, keys: readonly string[]): JsonObject {
  return mapFields(object, (value, name) => (keys.includes(name) ? undefined : value));
}

export function pick(object: JsonObject | undefined, keys: readonly string[]): JsonObject {
  return mapFields(object, (value, name) => (keys.includes(name) ? value : undefined));
}

/** Objects merge field by field; anything else in `over`, a list too, replaces what is in `under`. */
export function merge(under: JsonObject, over: JsonObject): JsonObject {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const base = merged.get(key);
    if (value !== undefined) merged.set(key, isObject(base) && isObject(value) ? merge(base, value) : value);
  }
  return Object.fromEntries(merged);
}

export function isEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!isEqual(a[key], fieldIn(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** Whether `whole` has all that `part` has. Only an object outside a list may have more. */
export function isPartOf(part: Json | undefined, whole: Json | undefined): boolean {
  if (!isObject(part) || !isObject(whole)) return isEqual(part, whole);
  return Object.keys(part).every((key) => part[key] === undefined || isPartOf(part[key], fieldIn(whole, key)));
}

export interface FieldEdit {
  readonly path: Path;
  readonly from: Json | undefined;
  readonly to: Json | undefined;
}

/**
 * The fields in which `after` differs from `before`, less those that `live` has that way already. Each `from` is the live
 * value. Objects are compared field by field, and anything else whole. Unlike `aws/compare.ts`, this knows no kind.
 */
export function editsBetween(
  before: Json | undefined,
  after: Json | undefined,
  live: Json | undefined,
  path: Path = [],
): FieldEdit[] {
  if (isEqual(before, after)) return [];
  const names =
    isObject(live ?? {}) && isObject(after ?? {}) ? keysIn({ ...asObject(before), ...asObject(after) }) : [];
  if (names.length === 0) return isEqual(live, after) ? [] : [{ path, from: live, to: after }];
  return names.flatMap((name) =>
    editsBetween(getIn(before, [name]), getIn(after, [name]), getIn(live, [name]), [...path, name]),
  );
}

/** Orders by code unit, so that the result does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** JSON with every object's keys in order, since a request's maps come in a different order on every call. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_, field: unknown) =>
    isObject(field) ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => compareText(a, b))) : field,
  );
}

/** Each content once, in an order that depends on nothing else. */
export function asSet<Item>(items: readonly Item[], textOf: (item: Item) => string = sortedJson): Item[] {
  const byText = new Map(items.map((item) => [textOf(item), item]));
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
}

/** A path as users write it: `spec.containers[0].image`. */
export function formatPath(path: readonly PropertyKey[]): string {
  return path.map((step, i) => (typeof step === 'number' ? `[${step}]` : `${i ? '.' : ''}${String(step)}`)).join('');
}
