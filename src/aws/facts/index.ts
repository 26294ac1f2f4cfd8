// What is known of each kind of managed resource. A service's records are parsed on first use.
import { isObject, type Json, type Path } from '../../model/json.ts';
import type { AwsApi } from '../../model/kinds.ts';
import type { Manifest } from '../../model/manifest.ts';
import { OVERRIDES, type Override } from './overrides.ts';
import type { Behaviour, FieldRecord, KindRecord, Naming, Requirement, Shape } from './record.ts';
import { readRecords } from './records.ts';

export type { Shape } from './record.ts';

/** A field as one API version has it. */
export interface FieldFacts extends Behaviour, Pick<FieldRecord, 'link' | 'fills'> {
  /** Undefined where releases disagree, and in a version that no known release has. */
  readonly shape?: Shape;
  readonly required?: Requirement;
  /** A block's own fields, as users spell them: all that any known release has. */
  readonly fields?: ReadonlyMap<string, FieldFacts>;
}

/** A kind in one API version. Its `fields` are those of `forProvider`. */
export type KindFacts = Naming &
  Pick<KindRecord, 'terraform' | 'isReferredTo' | 'versions'> &
  Pick<FieldFacts, 'fields'>;

export interface UnknownField {
  /** From the manifest's root. */
  readonly path: Path;
  /** The names that may stand in its place. */
  readonly known: readonly string[];
}

interface KnownKind {
  readonly type: string;
  readonly record: KindRecord;
  readonly override: Override | undefined;
  readonly byVersion: Map<string, KindFacts>;
  readonly byApi: WeakMap<AwsApi, KindFacts>;
}

const TEXT: FieldFacts = { shape: 'string' };

/** References, selectors and SecretRefs are Crossplane's own types, and each has some of these fields. */
const LINK_FIELDS = new Map<string, FieldFacts>(
  Object.entries({
    key: TEXT,
    name: TEXT,
    namespace: TEXT,
    matchControllerRef: { shape: 'boolean' },
    matchLabels: { shape: 'map' },
    policy: { shape: 'object', fields: new Map(Object.entries({ resolution: TEXT, resolve: TEXT })) },
  } satisfies Record<string, FieldFacts>),
);

function linkFieldsWith(...required: string[]): Map<string, FieldFacts> {
  return new Map([...LINK_FIELDS, ...required.map((name) => [name, { ...TEXT, required: 'always' }] as const)]);
}

const REFERENCE_FIELDS = linkFieldsWith('name');

function fieldsOfLink({ link, needsNoKey }: FieldRecord, namespaced: boolean): Map<string, FieldFacts> {
  if (link !== 'secret') return link === 'reference' ? REFERENCE_FIELDS : LINK_FIELDS;
  return linkFieldsWith('name', ...(namespaced ? [] : ['namespace']), ...(needsNoKey ? [] : ['key']));
}

/** Only services, kinds and versions that have a record get in, so requests cannot make it grow. */
const services = new Map<string, ReadonlyMap<string, KnownKind>>();

/** Undefined for another provider's resource, and for a kind that no known release has. */
export function factsOf({ aws, kind }: Pick<Manifest, 'aws' | 'kind'>): KindFacts | undefined {
  const known = aws && knownKind(aws.service, kind);
  if (!known) return undefined;
  const remembered = known.byApi.get(aws);
  if (remembered) return remembered;
  const scope = aws.namespaced ? 'm.' : '';
  const version = known.record.versions?.includes(scope + aws.version) ? scope + aws.version : scope;
  const facts = known.byVersion.get(version) ?? resolve(known, version, aws.namespaced);
  known.byVersion.set(version, facts);
  known.byApi.set(aws, facts);
  return facts;
}

/** As the tables name a kind: `ec2/VPC`. */
export function typeOf({ aws, kind }: Pick<Manifest, 'aws' | 'kind'>): string {
  // A text that is put together anew has to be hashed anew for each look-up in a table.
  return (aws && knownKind(aws.service, kind)?.type) ?? `${aws?.service ?? ''}/${kind}`;
}

function knownKind(service: string, kind: string): KnownKind | undefined {
  return (services.get(service) ?? parseService(service))?.get(kind);
}

/** Every plural of a kind that is given as `ec2/VPC`. */
export function pluralsOf(type: string): readonly string[] {
  const [service = '', kind = ''] = type.split('/');
  return knownKind(service, kind)?.record.plurals ?? [];
}

/** The facts of a field under `forProvider`, given as `a.b` or as a path, whose list indices are skipped. */
export function fieldFacts(manifest: Pick<Manifest, 'aws' | 'kind'>, field: string | Path): FieldFacts | undefined {
  let facts: FieldFacts | undefined = factsOf(manifest);
  for (const step of typeof field === 'string' ? field.split('.') : field) {
    if (typeof step === 'string') facts = facts?.fields?.get(step);
  }
  return facts;
}

/** The parameters that no known release of the kind has. */
export function unknownFields(manifest: Manifest): UnknownField[] {
  return ['forProvider', 'initProvider'].flatMap((section) =>
    unknownIn(manifest.get('spec', section), factsOf(manifest), ['spec', section]),
  );
}

function unknownIn(value: Json | undefined, block: FieldFacts | undefined, path: Path): UnknownField[] {
  const fields = block?.fields;
  if (!fields) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownIn(item, block, [...path, index]));
  return Object.entries(isObject(value) ? value : {}).flatMap(([name, child]) =>
    fields.has(name)
      ? unknownIn(child, fields.get(name), [...path, name])
      : [{ path: [...path, name], known: [...fields.keys()] }],
  );
}

function parseService(service: string): ReadonlyMap<string, KnownKind> | undefined {
  const text = readRecords(service);
  if (text === undefined) return undefined;
  const records = JSON.parse(text) as Record<string, KindRecord>;
  const kinds = new Map<string, KnownKind>();
  for (const [kind, record] of Object.entries(records)) {
    kinds.set(kind, {
      type: `${service}/${kind}`,
      record,
      override: OVERRIDES[service]?.[kind],
      byVersion: new Map(),
      byApi: new WeakMap(),
    });
  }
  services.set(service, kinds);
  return kinds;
}

function resolve({ record, override }: KnownKind, version: string, namespaced: boolean): KindFacts {
  const isKnownVersion = record.versions?.includes(version) === true;
  const inVersion = <Fact extends string>(fact?: Fact | Readonly<Record<string, Fact>>): Fact | undefined =>
    !isKnownVersion ? undefined : typeof fact === 'string' ? fact : fact?.[version];
  const blocks = new Map<string, { fields?: Map<string, FieldFacts> }>([['', {}]]);
  // A block is listed before its own fields.
  for (const [path, written] of Object.entries(record.fields ?? {})) {
    const { shape, required, link, fills, needsNoKey, clusterScoped, ...behaviour }: FieldRecord =
      typeof written === 'string' ? { shape: written } : written;
    const field = {
      ...(namespaced ? behaviour : (clusterScoped ?? behaviour)),
      ...(link && { link, fills, fields: fieldsOfLink({ link, needsNoKey }, namespaced), notInStatus: true as const }),
      ...override?.fields[path],
      shape: inVersion(shape),
      required: inVersion(required),
    };
    const dot = path.lastIndexOf('.');
    const block = blocks.get(path.slice(0, Math.max(dot, 0))) ?? {};
    (block.fields ??= new Map()).set(path.slice(dot + 1), field);
    blocks.set(path, field);
  }
  const { externalName, externalNameIsId } = namespaced ? record : (record.clusterScoped ?? record);
  const { terraform, isReferredTo, versions } = record;
  return { terraform, isReferredTo, versions, externalName, externalNameIsId, fields: blocks.get('')?.fields };
}
