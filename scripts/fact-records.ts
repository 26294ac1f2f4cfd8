// Builds the records in src/aws/facts/records from two sources:
//   - the CRDs and the configuration of provider-upjet-aws (Apache-2.0, by its authors);
//   - the schema of terraform-provider-aws (MPL-2.0, by HashiCorp), with its paths spelled as in `forProvider`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type {
  Behaviour,
  ExternalName,
  FieldRecord,
  KindRecord,
  Naming,
  Requirement,
  Shape,
} from '../src/aws/facts/record.ts';
import { byKind, INCIDENTAL_TARGETS } from '../src/aws/kinds.ts';
import { readDocuments } from '../src/cli/files/documents.ts';
import { asList, asObject, asText, compareText, getIn, type Json, type JsonObject } from '../src/model/json.ts';
import { parseAwsApi } from '../src/model/kinds.ts';

export const RECORDS_FOLDER = 'src/aws/facts/records';

/** A field of Terraform's schema, as the files in PROVIDER_FACTS have it. */
interface TerraformField extends Pick<Behaviour, 'collection' | 'computed' | 'default' | 'notInStatus'> {
  immutable?: string;
  suppress?: Behaviour['hook'];
  stateFunc?: Behaviour['hook'];
  semanticEquality?: true;
  upjetDiff?: true;
  upjetOnly?: true;
  ref?: string;
}

interface TerraformKind {
  terraform: string;
  externalName: ExternalName;
  externalNameIsId?: true;
  lateInitIgnored?: string[];
  fields: Record<string, TerraformField | undefined>;
}

type Link = Pick<FieldRecord, 'link' | 'fills' | 'needsNoKey'>;

/** From the least that a release may ask to the most. */
const REQUIREMENTS: readonly (Requirement | undefined)[] = [undefined, 'toWriteOrInit', 'toWrite', 'always'];

/** What the CRDs of all releases say of one field. A version's shape is undefined if they disagree. */
interface CrdField extends Link {
  shapes: Map<string, Shape | undefined>;
}

interface CrdKind {
  /** The fields that each version requires, by path. */
  versions: Map<string, ReadonlyMap<string, Requirement | undefined>>;
  fields: Map<string, CrdField>;
  inStatus: Set<string>;
  plurals: Set<string>;
}

/** The text of each file, by its name. `crds` holds any number of releases, and `facts` v1.23.0.json and v2.6.0.json. */
export function factRecords(crds: string, facts: string): Map<string, string> {
  const [older, newer] = ['v1.23.0', 'v2.6.0'].map(
    (release) => JSON.parse(readFileSync(join(facts, `${release}.json`), 'utf8')) as Record<string, TerraformKind>,
  );
  const kinds = new Map<string, CrdKind>();
  for (const { object } of readDocuments(crds)) learnCrd(kinds, object);
  if (kinds.size === 0) throw new Error(`${crds} holds no CRD of provider-upjet-aws`);

  const records = sorted(kinds).map(([id, crd]) => [id, kindRecord(crd, older?.[id], newer?.[id])] as const);
  const targets = new Set(records.flatMap(([, record]) => targetsOf(record)));
  const incidental = byKind(INCIDENTAL_TARGETS);
  const services = new Map<string, string[]>();
  for (const [id, record] of records) {
    const [service = '', kind = ''] = id.split('/');
    const isReferredTo = targets.has(id) && !incidental.has(id) ? true : undefined;
    services.set(service, [...(services.get(service) ?? []), format(kind, { ...record, isReferredTo })]);
  }
  return new Map([...services].map(([name, records]) => [`${name}.generated.json`, `{\n${records.join(',\n')}\n}\n`]));
}

function targetsOf({ fields = {} }: KindRecord): string[] {
  return Object.values(fields).flatMap((field) => (typeof field === 'string' ? [] : (field.refersTo ?? [])));
}

function learnCrd(kinds: Map<string, CrdKind>, crd: JsonObject): void {
  const group = asText(getIn(crd, ['spec', 'group'])) ?? '';
  for (const served of asList(getIn(crd, ['spec', 'versions']))) {
    const api = parseAwsApi(`${group}/${asText(getIn(served, ['name'])) ?? ''}`);
    const section = (root: string, name: string): Json | undefined =>
      getIn(served, ['schema', 'openAPIV3Schema', 'properties', root, 'properties', name]);
    if (!api || getIn(served, ['served']) !== true || !section('spec', 'forProvider')) continue;

    const id = `${api.service}/${asText(getIn(crd, ['spec', 'names', 'kind'])) ?? ''}`;
    const kind: CrdKind = kinds.get(id) ?? {
      versions: new Map(),
      fields: new Map(),
      inStatus: new Set(),
      plurals: new Set(),
    };
    const version = `${api.namespaced ? 'm.' : ''}${api.version}`;
    kinds.set(id, kind);
    kind.plurals.add(asText(getIn(crd, ['spec', 'names', 'plural'])) ?? '');
    const required = requirementsOf(getIn(served, ['schema', 'openAPIV3Schema', 'properties', 'spec']));
    kind.versions.set(version, leastOf(required, kind.versions.get(version) ?? required));
    for (const [path] of fieldsOf(section('status', 'atProvider'))) kind.inStatus.add(path);
    for (const [path, schema] of ['forProvider', 'initProvider'].flatMap((name) => fieldsOf(section('spec', name)))) {
      const field: CrdField = { shapes: new Map(), ...kind.fields.get(path), ...linkOf(path, schema) };
      const shape = shapeOf(schema);
      field.shapes.set(version, !field.shapes.has(version) || field.shapes.get(version) === shape ? shape : undefined);
      kind.fields.set(path, field);
    }
  }
}

function requirementsOf(spec: Json | undefined): Map<string, Requirement> {
  const found = new Map<string, Requirement>();
  // upjet writes every such CEL rule from one template.
  for (const validation of asList(getIn(spec, ['x-kubernetes-validations']))) {
    const name = /(\w+) is a required parameter$/.exec(asText(getIn(validation, ['message'])) ?? '')?.[1];
    const takesInitial = asText(getIn(validation, ['rule']))?.includes('self.initProvider');
    if (name) found.set(name, takesInitial ? 'toWriteOrInit' : 'toWrite');
  }
  const forProvider = getIn(spec, ['properties', 'forProvider']);
  const blocks = new Map([['', forProvider], ...fieldsOf(forProvider)]);
  for (const [path, schema] of blocks) {
    const steps = path.split('.');
    const isListed = requires(blocks.get(steps.slice(0, -1).join('.')), steps.at(-1) ?? '');
    if (isListed && getIn(schema, ['default']) === undefined) found.set(path, 'always');
  }
  return found;
}

function requires(block: Json | undefined, name: string): boolean {
  return asList(getIn(getIn(block, ['items']) ?? block, ['required'])).includes(name);
}

function leastOf<Required extends ReadonlyMap<string, Requirement | undefined>>(
  ours: Required,
  theirs: Required,
): Map<string, Requirement | undefined> {
  const rankIn = (release: Required, path: string): number => REQUIREMENTS.indexOf(release.get(path));
  return new Map(
    [...ours.keys()].map((path) => [path, REQUIREMENTS[Math.min(rankIn(ours, path), rankIn(theirs, path))]]),
  );
}

function propertiesOf(schema: Json | undefined): JsonObject {
  return asObject(getIn(getIn(schema, ['items']) ?? schema, ['properties'])) ?? {};
}

/** Every field at any depth, by its dotted path. */
function fieldsOf(block: Json | undefined, prefix = ''): [string, Json | undefined][] {
  return Object.entries(propertiesOf(block)).flatMap(([name, schema]): [string, Json | undefined][] => [
    [prefix + name, schema],
    ...(linkOf(name, schema) ? [] : fieldsOf(schema, `${prefix}${name}.`)),
  ]);
}

function linkOf(name: string, schema: Json | undefined): Link | undefined {
  const own = propertiesOf(schema);
  if (name.endsWith('SecretRef') && own.name && !own.policy) {
    return { link: 'secret', ...(!requires(schema, 'key') && { needsNoKey: true }) };
  }
  const isSelector = name.endsWith('Selector') && own.matchControllerRef;
  if (!isSelector && !(/Refs?$/.test(name) && own.name && own.policy)) return undefined;
  const fills = /to populate (\w+)\./.exec(asText(getIn(schema, ['description'])) ?? '')?.[1];
  return { link: isSelector ? 'selector' : 'reference', ...(fills && { fills }) };
}

function shapeOf(schema: Json | undefined): Shape | undefined {
  const type = getIn(schema, ['type']);
  const itemType = getIn(schema, ['items', 'type']);
  if (itemType === 'string' || itemType === 'number' || itemType === 'object') return `${itemType}s`;
  if (getIn(schema, ['additionalProperties', 'type']) === 'string') return 'map';
  if (type === 'integer') return 'number';
  return type === 'string' || type === 'number' || type === 'boolean' || type === 'object' ? type : undefined;
}

/** A kind or field that only one of the two releases has cannot be run by the other, so that one's facts stand. */
function kindRecord(crd: CrdKind, older: TerraformKind | undefined, newer = older): KindRecord {
  const versions = [...crd.versions.keys()].sort(compareText);
  const fields = sorted(crd.fields).map(
    ([path, { shapes, link, fills, needsNoKey }]): [string, FieldRecord | Shape] => {
      // A version that lacks the field refuses it in any shape, so it needs no shape of its own.
      const shape = byVersion(shapes);
      const required = byVersion(new Map(versions.map((version) => [version, crd.versions.get(version)?.get(path)])));

      const [before, now] = [older?.fields[path], newer?.fields[path] ?? older?.fields[path]];
      const behaviour: Behaviour = {
        ...behaviourOf(now),
        // A link is never in the status, and the reader knows that.
        notInStatus: link ? undefined : crd.inStatus.has(path) ? now?.notInStatus : true,
        lateInitIgnored: newer?.lateInitIgnored?.includes(path) ? true : undefined,
      };
      // Before v2 the region was the provider's own field. Another region was not refused then, but was no update either.
      const shared = before && !before.upjetOnly ? sharedBehaviour(behaviourOf(before), behaviour) : behaviour;
      const record = {
        shape,
        required,
        link,
        fills,
        needsNoKey,
        ...behaviour,
        clusterScoped: unless(behaviour, shared),
      };
      return [path, typeof shape === 'string' && !unless({ shape }, record) ? shape : record];
    },
  );
  const naming: Naming = { externalName: newer?.externalName, externalNameIsId: newer?.externalNameIsId };
  const sharedNaming = {
    externalName: agreed(naming.externalName, (older ?? newer)?.externalName),
    externalNameIsId: agreed(naming.externalNameIsId, (older ?? newer)?.externalNameIsId),
  };
  const clusterScoped = unless(naming, sharedNaming);
  const plurals = [...crd.plurals].sort(compareText);
  return {
    terraform: newer?.terraform,
    plurals,
    versions,
    ...naming,
    clusterScoped,
    fields: Object.fromEntries(fields),
  };
}

/** One value if all versions have the same, or else those that have any. */
function byVersion<T>(values: ReadonlyMap<string, T | undefined>): T | Record<string, T> | undefined {
  const [first, ...others] = new Set(values.values());
  const known = sorted(values).flatMap(([version, one]) => (one ? [[version, one] as const] : []));
  return others.length === 0 ? first : Object.fromEntries(known);
}

function behaviourOf(field: TerraformField = {}): Behaviour {
  const immutable = field.immutable === 'region' ? 'always' : field.immutable;
  const hooks = [field.suppress, field.stateFunc, (field.semanticEquality ?? field.upjetDiff) && 'other'] as const;
  return {
    immutable: immutable === undefined || immutable === 'always' || immutable === 'count' ? immutable : 'sometimes',
    hook: hooks.reduce(eitherHook),
    collection: field.collection,
    computed: field.computed,
    default: field.default,
    refersTo: field.ref,
  };
}

/** A fact that lets a rule act needs both releases. One that makes a rule careful needs either. */
function sharedBehaviour(a: Behaviour, b: Behaviour): Behaviour {
  return {
    immutable: a.immutable === b.immutable ? a.immutable : 'sometimes',
    hook: eitherHook(a.hook, b.hook),
    collection: a.collection === 'set' ? 'set' : b.collection,
    computed: a.computed ?? b.computed,
    default: agreed(a.default, b.default),
    refersTo: a.refersTo && b.refersTo ? agreed(a.refersTo, b.refersTo) : (a.refersTo ?? b.refersTo),
    notInStatus: b.notInStatus,
    lateInitIgnored: b.lateInitIgnored,
  };
}

/** Two hooks of different classes are understood as neither. */
function eitherHook(a: Behaviour['hook'], b: Behaviour['hook']): Behaviour['hook'] {
  return a && b && a !== b ? 'other' : (a ?? b);
}

function agreed<T>(a: T, b: T): T | undefined {
  return a === b ? a : undefined;
}

/** The value, unless it would be written just as `usual` is. */
function unless<T>(usual: object, value: T): T | undefined {
  return JSON.stringify(usual) === JSON.stringify(value) ? undefined : value;
}

/** One line a field, so that a record can be searched, and a new release's diff can be read. */
function format(kind: string, { fields = {}, ...rest }: KindRecord): string {
  const lines = (object: object, indent: string): string[] =>
    Object.entries(object).flatMap(([name, value]) =>
      value === undefined ? [] : `${indent}"${name}": ${inline(value)}`,
    );
  const body = [...lines(rest, '    '), `    "fields": {\n${lines(fields, '      ').join(',\n')}\n    }`];
  return `  "${kind}": {\n${body.join(',\n')}\n  }`;
}

function inline(value: unknown): string {
  return JSON.stringify(value, undefined, 1).replaceAll(/\n */g, ' ');
}

function sorted<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => compareText(a, b));
}
