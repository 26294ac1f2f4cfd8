// From a file's text to its objects. jsonc-parser finds where each JSON value ends, and js-yaml splits YAML streams.
import { constructFromEvents, EVENT_ID, parseEvents, YAMLException, type Event } from 'js-yaml';
import { printParseErrorCode, visit, type ParseErrorCode } from 'jsonc-parser';
import {
  asList,
  asObject,
  asText,
  getIn,
  isAbsent,
  isObject,
  mapFields,
  type Json,
  type JsonObject,
} from '../../model/json.ts';
import type { Document } from '../../offline/cluster.ts';
import { SyntaxFault, unreadable, UsageError } from '../../offline/errors.ts';
import { KUBERNETES_SCHEMA } from './scalars.ts';

const LIMITS = { depth: 200, yamlValues: 1_000_000, jsonValues: 20_000_000, aliasMib: 64, reparsedBytes: 2 ** 25 };
export const SPLIT_IT = 'split it into several files, such as one for each API group, and give their folder';
const WRITE_THEM_OUT = 'write the values out in full';
const TOO_DEEP = `nested deeper than the limit of ${LIMITS.depth} levels; flatten this object, or leave it out`;
const tooMany = (limit: number): string => `a document with more than the limit of ${limit} values; ${SPLIT_IT}`;

/** js-yaml needs many times its input in memory, so a long text goes to it in batches of about this length. */
const BATCH = 32_768;
/** The line break before a `---`, unless a directive such as `%YAML 1.1` comes first. */
const NEXT_DOCUMENT = /[\r\n](?=\uFEFF?---\s)(?<!%(?:YAML|TAG) .*\s+)/g;
/** A `---` that JSON may follow. */
const BEFORE_JSON = /---(?<=^\uFEFF?---)(?<!%(?:YAML|TAG) .*\s+---)(?:[ \t]+#.*)?\s+(?=[[{])/gm;

/** The start of a line of kubectl's or Crossplane's errors, which YAML reads as a key. */
const ERROR_LINE = /^(error$|Error from server|Unable to connect|E\d{4} )/i;

export interface Source {
  /** As the user named it, or `stdin`. Pass it through `printable` before printing. */
  file: string;
  text: string;
}

/** A part of a file's text, which begins at `start`. All the parts share an allowance for expanding aliases. */
interface Piece {
  source: Source & { aliasBytes: number };
  start: number;
  text: string;
}

export function* parseDocuments(source: Source): Iterable<Document> {
  for (const value of parseRoots(source)) for (const object of objectsIn(value)) yield { file: source.file, object };
}

/** The values at the top of a file, with Lists still closed. */
export function* parseRoots({ file, text }: Source): Iterable<Json> {
  const whole = { source: { file, text, aliasBytes: LIMITS.aliasMib * 2 ** 20 }, start: 0, text };
  let start = 0;
  for (const separator of [...text.matchAll(BEFORE_JSON), undefined]) {
    for (const value of parseValues(cut(whole, start, separator?.index))) {
      const failure = failureIn(value);
      if (failure) throw unreadable(file, failure);
      yield value;
    }
    if (separator) start = separator.index + separator[0].length;
  }
}

/** What kubectl or the API server prints when an export fails is often valid YAML, even beside a List. */
function failureIn(value: Json): string | undefined {
  if (!isObject(value)) return undefined;
  const isStatus = value.kind === 'Status' && value.apiVersion === 'v1';
  if (isStatus || Object.keys(value).some((key) => ERROR_LINE.test(key) && asText(value[key])))
    return 'holds an error message, so the command that wrote it failed';
  return isList(value) && asText(getIn(value, ['metadata', 'continue'])) ? 'only one page of a longer List' : undefined;
}

/** A name that ends in List is not enough: EC2 has a ManagedPrefixList. */
function isList({ kind = 'List', items, spec }: JsonObject): boolean {
  return asText(kind)?.endsWith('List') === true && (Array.isArray(items) || items === null) && isAbsent(spec);
}

export function objectsIn(value: Json): JsonObject[] {
  if (!isObject(value)) return asList(value).flatMap(objectsIn);
  if (!isList(value)) return [value];
  // The API server leaves the type out of the items of a FooList.
  const [apiVersion, kind] = [value.apiVersion, asText(value.kind)?.slice(0, -'List'.length)];
  return objectsIn(asList(value.items)).map((item) => (kind && !item.kind ? { apiVersion, ...item, kind } : item));
}

/** Like Kubernetes, this reads JSON for as long as there is any, and the rest as YAML, which can start with a bracket too. */
function* parseValues(rest: Piece): Iterable<Json> {
  for (;;) {
    const json = cut(rest, rest.text.search(/\S|$/));
    const end = /^[[{]/.test(json.text) && endOfJson(json);
    if (!end) break;
    yield JSON.parse(json.text.slice(0, end)) as Json;
    rest = cut(json, end);
  }
  for (const batch of rest.text.includes('---') ? batches(rest, NEXT_DOCUMENT) : [rest]) {
    for (const value of parseLongList(batch) ?? parseYaml(batch)) {
      // kubectl writes the kind last, and most beginnings of YAML are valid YAML.
      if (isObject(value) && value.apiVersion === 'v1' && value.kind === undefined && isList(value)) {
        throw errorAt(batch, Infinity, 'a List that is cut short: `kind: List` should follow its items', UsageError);
      }
      yield value;
    }
  }
}

/** Where the JSON object or array that a piece starts with ends, or undefined if it may be YAML. */
function endOfJson(piece: Piece): number | undefined {
  let [depth, values] = [0, 0];
  let end: number | undefined;
  let fault: { name: string; offset: number } | undefined;
  const count = (): void => {
    if (++values > LIMITS.jsonValues) throw errorAt(piece, 0, tooMany(LIMITS.jsonValues));
  };
  const open = (offset: number): void => {
    if (++depth > LIMITS.depth) throw errorAt(piece, offset, TOO_DEEP);
    count();
  };
  const close = (offset: number): void => {
    if (--depth === 0) end = offset + 1;
  };
  const brackets = { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close };
  const onError = (code: ParseErrorCode, offset: number): void => {
    if (offset < (end ?? Infinity)) fault ??= { name: printParseErrorCode(code), offset };
  };
  visit(piece.text, { ...brackets, onLiteralValue: count, onError }, { disallowComments: true });
  if (!fault) return end;

  // YAML would take a comment for part of the next key. It allows other faults, but not in a text of any length.
  if (fault.name === 'InvalidCommentToken') throw errorAt(piece, fault.offset, 'JSON cannot have comments');
  if ((end ?? piece.text.length) < LIMITS.yamlValues || !/^[\s[{]*"/.test(piece.text)) return undefined;
  throw errorAt(piece, fault.offset, `not valid JSON, or cut short (${fault.name})`);
}

/** Cuts after matches of `boundary`. What is longer than a batch stands alone. */
function* batches(piece: Piece, boundary: RegExp): Iterable<Piece> {
  let [start, last] = [0, 0];
  for (const end of [...Array.from(piece.text.matchAll(boundary), ({ index }) => index + 1), piece.text.length]) {
    if (end - start > BATCH && last > start) {
      yield cut(piece, start, last);
      start = last;
    }
    last = end;
  }
  yield cut(piece, start);
}

/** A long List as kubectl writes it, as several shorter ones. */
function parseLongList(piece: Piece): Iterable<Json> | undefined {
  const { text } = piece;
  const opening = text.length > LIMITS.yamlValues && /^items:[ \t]*\r?\n(?=( *)-\s)/m.exec(text);
  if (!opening) return undefined;

  const start = opening.index + opening[0].length;
  const length = text.slice(start).search(/\n(?:[^\s#-]|-\S)/);
  const end = length < 0 ? text.length : start + length + 1;
  const [head, tail] = [cut(piece, 0, opening.index), cut(piece, end)].map(parseAlone);
  if (!head || !tail) return undefined;
  const list = { ...asObject(head[0]), ...asObject(tail[0]), items: [] };
  function* parts(indent = ''): Iterable<Json> {
    let done = 0;
    for (const batch of batches(cut(piece, start, end), new RegExp(`\\n${indent}-\\s`, 'g'))) {
      const items = parseAlone(batch)?.flat();
      if (!items) {
        // An alias ties the items together, so the rest can be read only as part of the whole.
        yield { ...list, items: asList(getIn(parseYaml(piece), [0, 'items'])).slice(done) };
        return;
      }
      done += items.length;
      yield { ...list, items };
    }
  }
  return isList(list) ? parts(opening[1]) : undefined;
}

/** Undefined if the part has an alias whose anchor it lacks. Only the parser can tell an alias from a text like one. */
function parseAlone(part: Piece): Json[] | undefined {
  try {
    return parseYaml(part);
  } catch (error) {
    if (error instanceof Error && error.message.includes('not valid YAML: unidentified alias')) return undefined;
    throw error;
  }
}

function parseYaml(written: Piece): Json[] {
  // The values are estimated from the marks that can start one, because parsing is what would exhaust the memory.
  const mark = /[,[{]|[-?:]\s/g;
  for (let count = 0; written.text.length > LIMITS.yamlValues && mark.test(written.text);) {
    if (++count > LIMITS.yamlValues) throw errorAt(written, 0, tooMany(LIMITS.yamlValues));
  }
  const { piece, events } = parseLeniently(written);
  let values: Json[];
  try {
    const options = { source: piece.text, schema: KUBERNETES_SCHEMA, maxTotalMergeKeys: LIMITS.yamlValues };
    values = constructFromEvents(events, options) as Json[];
  } catch (error) {
    throw explain(error, piece);
  }
  const plain = values.findIndex((value) => typeof value !== 'object');
  const root = plain >= 0 && events.filter((_, i) => events[i - 1]?.type === EVENT_ID.DOCUMENT)[plain];
  if (root && 'valueStart' in root) throw errorAt(piece, root.valueStart, 'plain text, where an object should be');
  return events.some(({ type }) => type === EVENT_ID.ALIAS) ? values.map((value) => expand(value, piece)) : values;
}

/**
 * Kubernetes accepts any indentation inside brackets and quotes, such as a closing `]` under its key; the YAML
 * specification does not. Indentation means nothing there, so such a line is indented, and parsed again.
 */
function parseLeniently(piece: Piece): { piece: Piece; events: Event[] } {
  const padding = ' '.repeat(128);
  let hint = '';
  for (let { text } = piece, parsed = 0; ; parsed += text.length) {
    try {
      return { piece: { ...piece, text }, events: parseEvents(text, { maxDepth: LIMITS.depth }) };
    } catch (error) {
      const mark = error instanceof YAMLException && error.reason === 'deficient indentation' ? error.mark : undefined;
      const at = mark && mark.position < text.length ? mark.position - mark.column : undefined;
      if (at === undefined || text.startsWith(padding, at) || parsed > LIMITS.reparsedBytes) {
        throw explain(error, { ...piece, text }, hint);
      }
      hint ||= `; is a quote or bracket left open before line ${lineOf(piece, at)}?`;
      text = text.slice(0, at) + padding + text.slice(at);
    }
  }
}

/** Copies what aliases share, so that no reader meets a cycle, or a small file that is a huge tree. */
function expand(value: Json, piece: Piece, depth = 0, key = ''): Json {
  // A value takes roughly 64 bytes of memory.
  piece.source.aliasBytes -= 64 + key.length + (typeof value === 'string' ? value.length : 0);
  if (piece.source.aliasBytes < 0) {
    throw errorAt(
      piece,
      0,
      `aliases expand past the limit of ${LIMITS.aliasMib} MiB; ${WRITE_THEM_OUT}, or ${SPLIT_IT}`,
    );
  }
  if (depth > LIMITS.depth) throw errorAt(piece, 0, `an alias contains itself, or is ${TOO_DEEP}`);
  if (Array.isArray(value)) return value.map((item) => expand(item, piece, depth + 1));
  return isObject(value) ? mapFields(value, (field, name) => expand(field, piece, depth + 1, name)) : value;
}

/** Plainer words for js-yaml's reasons. */
const CAUSES: [reason: RegExp, cause: string][] = [
  [/^nesting exceeded/, TOO_DEEP],
  [/^merge keys exceeded/, `merge keys copy more than ${LIMITS.yamlValues} values; ${WRITE_THEM_OUT}`],
  [/^duplicated mapping key/, 'a key appears twice; is a `---` missing between two documents?'],
  [/^deficient indentation/, 'a quote or bracket is not closed'],
  [/^null byte/, 'binary data; save the file as UTF-8, or as UTF-16 with a byte order mark'],
];

const HINTS: [text: RegExp, hint: string][] = [
  [/^\s*(```|\/[/*])/, '; the text starts with a Markdown fence or a `//` comment'],
  [/:\u00A0/, '; a key is followed by a no-break space'],
  [/\{[{%]/, '; if this is a template, render it first'],
];

function explain(error: unknown, piece: Piece, hint = ''): UsageError {
  const { reason = 'unreadable', mark } = error as Partial<YAMLException>;
  const template = reason.includes('complex keys') ? piece.text.indexOf('{{') : -1;
  if (template >= 0) return errorAt(piece, template, 'a template, not YAML; render it first');
  // The parser quotes aliases and tags, and an unquoted password can look like either.
  const cause =
    CAUSES.find(([known]) => known.test(reason))?.[1] ?? `not valid YAML: ${reason.replace(/( "| !<|: ).*/s, '')}`;
  const hints = HINTS.filter(([sign]) => sign.test(piece.text)).map(([, text]) => text);
  return errorAt(piece, mark?.position ?? 0, [cause, hint, ...hints].join(''));
}

function cut({ source, start, text }: Piece, from: number, to?: number): Piece {
  return { source, start: start + from, text: text.slice(from, to) };
}

function lineOf({ source, start, text }: Piece, offset: number): number {
  const before = source.text.slice(0, start) + text.slice(0, Math.min(offset, text.length - 1) + 1);
  const lineBreak = /\r\n?|\n/g;
  let line = 1;
  while (lineBreak.test(before) && lineBreak.lastIndex < before.length) line++;
  return line;
}

function errorAt(piece: Piece, offset: number, cause: string, Fault = SyntaxFault): UsageError {
  return unreadable(`${piece.source.file}:${lineOf(piece, offset)}`, cause, Fault);
}
