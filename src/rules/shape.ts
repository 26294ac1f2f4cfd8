// The API server answers a wrong shape with a 500, on which Crossplane stops applying the whole XR.
import { factsOf, type FieldFacts, type Shape } from '../aws/facts/index.ts';
import { holdBack } from '../lifecycle/requests.ts';
import type { Findings, Statement } from '../model/finding.ts';
import {
  asObject,
  formatPath,
  getIn,
  isAbsent,
  isObject,
  type Json,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import { FOR_PROVIDER, INIT_PROVIDER, type Manifest } from '../model/manifest.ts';
import { listOf } from '../model/prose.ts';
import { defineRule } from '../model/rule.ts';

const findings = {
  BlockWrapped: {
    severity: 'repair',
    meaning: 'An object became a one-element list.',
    message: (fields: string, version: string) => `Made a one-element list of ${fields}, as ${version} wants.`,
  },
  BlockUnwrapped: {
    severity: 'repair',
    meaning: 'A one-element list became an object, or an empty one was left out.',
    message: (fields: string, version: string) =>
      `Removed the list around ${fields}, where ${version} wants an object.`,
  },
  ValueQuoted: {
    severity: 'repair',
    meaning: 'A boolean or an integer became a string.',
    message: (fields: string, version: string) => `Made a string of ${fields}, as ${version} wants.`,
  },
  TooManyBlocks: {
    severity: 'blocked',
    meaning: 'A list has several items where one object belongs.',
    message: (fields: string, version: string) =>
      `${version} wants one object, not a list of several, at ${fields}. ` +
      'Merge the elements into one: until then, nothing is applied to this resource.',
  },
  NumberNeedsQuotes: {
    severity: 'blocked',
    meaning: 'An unquoted number may have lost digits.',
    message: (fields: string, version: string) =>
      `${version} wants a string at ${fields}, and YAML may have dropped digits from the number that is there. ` +
      'Put the value in quotes: until then, nothing is applied to this resource.',
  },
} satisfies Findings;

type Code = keyof typeof findings;

export const shape = defineRule({
  name: 'shape',
  findings,
  check(resource, context) {
    const { manifest: authored, observed } = resource;
    // When the author moves to another version, the observed object still has the old one's shapes.
    const isSameType = observed?.apiVersion === authored.apiVersion && observed.kind === authored.kind;
    const live = isSameType ? observed : undefined;
    // The API server has accepted whatever the live object has.
    const [unapplied, initial] = [authored.unappliedTo(live), asObject(authored.get(...INIT_PROVIDER))];
    if (!initial && Object.keys(unapplied).length === 0) return;

    const [walk, facts] = [new Walk(live), factsOf(authored)];
    let manifest = authored;
    if (walk.block(unapplied, facts, FOR_PROVIDER) !== unapplied) {
      manifest = manifest.with(FOR_PROVIDER, walk.block(authored.unappliedTo(undefined), facts, FOR_PROVIDER));
    }
    if (initial) manifest = manifest.with(INIT_PROVIDER, walk.block(initial, facts, INIT_PROVIDER));

    const refusals = [...walk.notes].filter(([code]) => findings[code].severity === 'blocked');
    for (const [code, paths] of refusals.length > 0 ? refusals : walk.notes) {
      const statement = [code, listOf([...paths]), authored.apiVersion] as Statement<typeof findings>;
      context.edit(resource, refusals.length > 0 ? holdBack(resource) : { manifest }, ...statement);
    }
  },
});

const MAP_VALUE: FieldFacts = { shape: 'string' };
const VERSION_FIELD = /^version$|Versions?$/;
const ACCOUNT_FIELD = /(account|accountId|ownerId|bucketOwner)s?$/i;
const SMALLEST_TWELVE_DIGITS = 1e11;

/** Goes through one resource's parameters. What needs no change is returned as it is. */
class Walk {
  readonly notes = new Map<Code, Set<string>>();
  /** By field, so that a long list does not search the observed one once for each item. */
  readonly #samples = new Map<string, Json | undefined>();

  constructor(private readonly observed: Manifest | undefined) {}

  block(block: JsonObject, facts: FieldFacts | undefined, path: Path): JsonObject {
    let changed: Map<string, Json | undefined> | undefined;
    for (const name of Object.keys(block)) {
      const value = block[name];
      if (isAbsent(value) || isText(value)) continue;
      const after = this.#field(value, facts?.shape === 'map' ? MAP_VALUE : facts?.fields?.get(name), [...path, name]);
      if (!Object.is(after, value)) (changed ??= new Map(Object.entries(block))).set(name, after);
    }
    return changed ? Object.fromEntries([...changed].filter(([, value]) => value !== undefined)) : block;
  }

  #field(value: Json, facts: FieldFacts | undefined, path: Path): Json | undefined {
    // No release changes the shape of a map or a reference, so they need no look at the observed object.
    const isSettled = facts?.link ? facts.shape !== undefined : facts?.shape === 'map' && isObject(value);
    const wanted = isSettled ? facts?.shape : shapeLike(this.#sample(path), facts?.shape);
    if (isObject(value)) {
      if (wanted !== 'objects') return this.block(value, facts, path);
      this.#note('BlockWrapped', path);
      return [this.block(value, facts, path)];
    }
    if (!Array.isArray(value)) return wanted === 'string' ? this.#quote(value, facts, path) : value;
    if (wanted === 'object' || wanted === 'map') return this.#unwrap(value, facts, path);
    const items = value.map((item, index) => {
      if (isObject(item)) return this.block(item, facts, [...path, index]);
      return wanted === 'strings' ? this.#quote(item, facts, path) : item;
    });
    return items.some((item, index) => !Object.is(item, value[index])) ? items : value;
  }

  /** An empty list is how the list-shaped versions say that the block is absent. */
  #unwrap(items: Json[], facts: FieldFacts | undefined, path: Path): Json | undefined {
    const [block] = items;
    if (items.length > 1) this.#note('TooManyBlocks', path);
    if (items.length > 1 || (block !== undefined && !isObject(block))) return items;
    this.#note('BlockUnwrapped', path);
    return block && this.block(block, facts, [...path, 0]);
  }

  #quote(value: Json, facts: FieldFacts | undefined, path: Path): Json {
    if (typeof value !== 'boolean' && typeof value !== 'number') return value;
    const isExact = typeof value === 'boolean' || keptItsDigits(value, facts === MAP_VALUE ? '' : String(path.at(-1)));
    this.#note(isExact ? 'ValueQuoted' : 'NumberNeedsQuotes', path);
    return isExact ? String(value) : value;
  }

  #note(code: Code, path: Path): void {
    this.notes.set(code, (this.notes.get(code) ?? new Set<string>()).add(formatPath(path)));
  }

  /** Any value that the observed object has for the field. The installed CRD accepted it, so it outranks the facts. */
  #sample(path: Path): Json | undefined {
    const { observed } = this;
    if (!observed) return undefined;
    const first = String(path[2]);
    if (path.length === 3)
      return observed.forProvider(first) ?? observed.initProvider(first) ?? observed.atProvider(first);
    const rest = path.slice(3).filter((step) => typeof step === 'string');
    const key = `${first}.${rest.join('.')}`;
    if (!this.#samples.has(key)) {
      const inSpec = firstAt(observed.forProvider(first), rest) ?? firstAt(observed.initProvider(first), rest);
      this.#samples.set(key, inSpec ?? firstAt(observed.atProvider(first), rest));
    }
    return this.#samples.get(key);
  }
}

/** Most fields are text, which is never changed: skipping it early leaves the observed object unread. */
function isText(value: Json): boolean {
  if (!Array.isArray(value)) return typeof value === 'string';
  return value.length > 0 && value.every((item) => typeof item === 'string');
}

function firstAt(value: Json | undefined, names: readonly string[], from = 0): Json | undefined {
  if (from === names.length || value === undefined) return value ?? undefined;
  const inBlock = (block: Json): Json | undefined =>
    firstAt(getIn(block, names.slice(from, from + 1)), names, from + 1);
  return Array.isArray(value) ? value.map(inBlock).find((found) => found !== undefined) : inBlock(value);
}

function shapeLike(sample: Json | undefined, known: Shape | undefined): Shape | undefined {
  if (sample === undefined) return known;
  if (!Array.isArray(sample)) return isObject(sample) ? 'object' : typeof sample === 'string' ? 'string' : undefined;
  const item = sample.find((one) => one !== null);
  if (item === undefined) return known === 'strings' || known === 'objects' ? known : undefined;
  return isObject(item) ? 'objects' : typeof item === 'string' ? 'strings' : undefined;
}

/** YAML has already made 14.1 of 14.10, 14 of 14.0, and dropped the zeros that lead an account's ID. */
function keptItsDigits(value: number, name: string): boolean {
  if (!Number.isSafeInteger(value) || VERSION_FIELD.test(name)) return false;
  return value >= SMALLEST_TWELVE_DIGITS || !ACCOUNT_FIELD.test(name);
}
