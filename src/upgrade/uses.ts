// Finds the kinds and fields that a team's files use.
import { asList, asObject, asText, getIn, isObject, type Json, type JsonObject } from '../model/json.ts';
import { ANY, type FieldPath } from './finding.ts';

export interface Use {
  file: string;
  /** Absent where a template computes it: any will do. */
  group?: string;
  kind?: string;
  /** Absent for a template, which may use any version. */
  content?: Content;
  /** Of a template: whether a field's name occurs anywhere in it. */
  mentions?: (name: string) => boolean;
}

export interface Content {
  version: string;
  object: JsonObject;
  /** The fields that patches set, and those that anything reads. */
  writes: FieldPath[];
  reads: FieldPath[];
}

/** Every resource in a document, however deep: in a Composition of either mode, a dump or another kind's manifest. */
export function* usesIn(file: string, value: Json | undefined, scope: Scope = {}): Iterable<Use> {
  if (typeof value === 'string') {
    if (scope.inComposition && isTemplate(value)) yield* usesInTemplate(file, value);
  } else if (Array.isArray(value)) {
    for (const item of value) yield* usesIn(file, item, scope);
  } else if (isObject(value)) {
    yield* useOf(file, value, scope);
    const inComposition = scope.inComposition === true || value.kind === 'Composition';
    const patchSets = value.patchSets ?? scope.patchSets;
    for (const [key, child] of Object.entries(value)) {
      // None of these is composed, and annotations hold copies of the whole object as text.
      if (key === 'metadata' || key === 'status' || key === 'compositeTypeRef') continue;
      yield* usesIn(file, child, { inComposition, patchSets, template: key === 'base' ? value : undefined });
    }
  }
}

/** False if its functions make every resource from code that is kept elsewhere. */
export function showsResources(composition: JsonObject): boolean {
  const inputs = asList(getIn(composition, ['spec', 'pipeline'])).map((step) => getIn(step, ['input']));
  return [...usesIn('', composition.spec, { inComposition: true })].some(
    ({ group = '', content }) => !CROSSPLANE_GROUP.test(group) && !(content && inputs.includes(content.object)),
  );
}

const CROSSPLANE_GROUP = /(^apiextensions|\.fn)\.crossplane\.io$/;

function isTemplate(text: string): boolean {
  return text.includes('\n') || (text.includes('apiVersion') && text.includes('kind'));
}

interface Scope {
  inComposition?: boolean;
  patchSets?: Json;
  /** The patch-and-transform entry whose base this is. */
  template?: JsonObject;
}

function* useOf(file: string, object: JsonObject, { template = {}, patchSets }: Scope): Iterable<Use> {
  const [apiVersion, kind] = [asText(object.apiVersion), asText(object.kind)];
  if (apiVersion === undefined || kind === undefined) return;
  if (/[{$]/.test(apiVersion + kind)) {
    const mentions = mentionsIn(JSON.stringify([object, template, patchSets]));
    yield* kindsIn(`apiVersion: ${apiVersion}\nkind: ${kind}`).map((named) => ({ file, ...named, mentions }));
    return;
  }
  const [group, version] = apiVersion.split('/');
  if (version !== undefined)
    yield { file, group, kind, content: { version, object, ...patchedPaths(template, patchSets) } };
}

function patchedPaths(template: JsonObject, patchSets: Json | undefined): Pick<Content, 'writes' | 'reads'> {
  const patches = asList(template.patches).flatMap((patch) => {
    const setName = getIn(patch, ['patchSetName']);
    const set = asList(patchSets).find((one) => getIn(one, ['name']) === setName);
    return setName === undefined ? [patch] : asList(getIn(set, ['patches']));
  });

  const writes: (Json | undefined)[] = [];
  const reads = [
    ...asList(template.connectionDetails).map((detail) => getIn(detail, ['fromFieldPath'])),
    ...asList(template.readinessChecks).map((check) => getIn(check, ['fieldPath'])),
  ];
  for (const patch of patches) {
    const { type, fromFieldPath, toFieldPath, combine } = asObject(patch) ?? {};
    if (/^(Combine)?To/.test(asText(type) ?? '')) {
      const variables = asList(getIn(combine, ['variables']));
      reads.push(fromFieldPath, ...variables.map((variable) => getIn(variable, ['fromFieldPath'])));
    } else writes.push(toFieldPath ?? fromFieldPath);
  }
  return { writes: writes.flatMap(parseFieldPath), reads: reads.flatMap(parseFieldPath) };
}

function parseFieldPath(text: Json | undefined): FieldPath[] {
  const steps = asText(text)?.match(/(?<=\[)[^[\]]+(?=\])|[^.[\]]+/g);
  return steps ? [steps.map((step) => (/^\d+$/.test(step) ? ANY : step.replace(/^["']|["']$/g, '')))] : [];
}

const GROUP = /(?<![\w.-])([a-z\d][a-z\d.-]{0,252})\/(?=v\d|[{$"'])/g;
const COMPUTED_GROUP = /apiVersion["']?[ \t]*[:=][ \t]*(?![ \t]|["']?(?:v1\b|[a-z\d.-]{1,253}\/))/;
/** Captures the kind's name, or nothing if a template computes it. */
const KIND = /\bkind["']?[ \t]*[:=][ \t]*["']?(?:([A-Z]\w*)(?![\w{$])|\S)/g;
const STATUS_KEY = /^[ \t]*status:/m;
const SPEC_KEY = /\bspec["']?[ \t]*[:=]/;

/** A document with more pairs of a group and a kind than this is taken to use its kinds in any group. */
const MOST_PAIRS = 10_000;

export function usesInTemplate(file: string, text: string): Use[] {
  // A variable or a helper may carry a field from one document to another, so the whole text counts.
  const mentions = mentionsIn(text);
  return kindsIn(text).map((named) => ({ file, ...named, mentions }));
}

/** Some languages spell `vpcId` as `vpc_id` or `VpcId`. */
function mentionsIn(text: string): (name: string) => boolean {
  const wordsOf = (some: string): string[] => some.toLowerCase().replaceAll('_', '').split(/\W+/).filter(Boolean);
  const words = new Set(wordsOf(text));
  return (name) => wordsOf(name).every((word) => words.has(word));
}

type NamedKind = Pick<Use, 'group' | 'kind'>;

/** The kinds that a text in any template language names. Within a document it errs on the side of too many. */
function kindsIn(text: string): NamedKind[] {
  // Code may pass each kind as an argument, with nothing to know it by.
  if (text.search(KIND) < 0) return distinct(text, GROUP).map((group) => ({ group }));
  return text.split(/^[ \t]*---/m).flatMap((document): NamedKind[] => {
    const [groups, kinds] = [distinct(document, GROUP), distinct(document, KIND)];
    // A Go template sets the XR's status in a document that copies the XR's type. That is not "any kind of any group".
    const setsOnlyStatus = STATUS_KEY.test(document) && !SPEC_KEY.test(document);
    if (COMPUTED_GROUP.test(document) && !setsOnlyStatus) groups.push(undefined);
    if (groups.length * kinds.length > MOST_PAIRS) return kinds.map((kind) => ({ kind }));
    return groups.flatMap((group) => kinds.map((kind) => ({ group, kind })));
  });
}

function distinct(text: string, pattern: RegExp): (string | undefined)[] {
  return [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))];
}
