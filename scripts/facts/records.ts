// Merges what each release says of a kind into its record. A resource does not say which release runs it.
import type { Behaviour, FieldRecord, KindRecord, Naming, Requirement, Shape } from '../../src/aws/facts/record.ts';
import { byKind, INCIDENTAL_TARGETS } from '../../src/aws/kinds.ts';
import { groupBy } from '../../src/model/collections.ts';
import { compareText } from '../../src/model/json.ts';
import { eitherHook, type KindBehaviour } from './behaviour.ts';
import type { CrdVersion } from './crds.ts';

export const RECORDS_FOLDER = 'src/aws/facts/records';

/** A kind in one release. */
export interface ReleasedKind {
  /** As `ec2/VPC`. */
  readonly id: string;
  readonly versions: readonly CrdVersion[];
  readonly behaviour?: KindBehaviour;
}

/** From the least that a release may ask to the most. */
const REQUIREMENTS: readonly (Requirement | undefined)[] = [undefined, 'toWriteOrInit', 'toWrite', 'always'];

/** The text of each file, by its name. The kinds of older releases come first. */
export function recordFiles(kinds: readonly ReleasedKind[]): Map<string, string> {
  const records = sorted(groupBy(kinds, ({ id }) => id)).map(([id, releases]) => [id, kindRecord(releases)] as const);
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

function kindRecord(releases: readonly ReleasedKind[]): KindRecord {
  const served = releases.flatMap(({ versions }) => versions);
  const behaviours = releases.flatMap(({ behaviour }) => behaviour ?? []);
  const ofNamespaced = releases
    .filter(({ versions }) => versions.some(({ isNamespaced }) => isNamespaced))
    .flatMap(({ behaviour }) => behaviour ?? []);

  const paths = [...new Set(served.flatMap(({ fields }) => [...fields.keys()]))].sort(compareText);
  const fields = paths.map((path): [string, FieldRecord | Shape] => {
    const { shape, ...declared } = declarationOf(path, served);
    // A link is never in the status, and the reader knows that.
    const isShown = declared.link !== undefined || served.some(({ inStatus }) => inStatus.has(path));
    const of = (some: readonly KindBehaviour[]): Behaviour[] => some.flatMap(({ fields }) => fields.get(path) ?? []);
    const shared = sharedBehaviour(of(behaviours), isShown);
    const behaviour = of(ofNamespaced).length > 0 ? sharedBehaviour(of(ofNamespaced), isShown) : shared;
    const record = { shape, ...declared, ...behaviour, clusterScoped: unless(behaviour, shared) };
    return [path, typeof shape === 'string' && !unless({ shape }, record) ? shape : record];
  });

  const naming = sharedNaming(ofNamespaced.length > 0 ? ofNamespaced : behaviours);
  return {
    terraform: behaviours.at(-1)?.terraform,
    plurals: [...new Set(served.map(({ plural }) => plural))].sort(compareText),
    versions: [...new Set(served.map(({ name }) => name))].sort(compareText),
    ...naming,
    clusterScoped: unless(naming, sharedNaming(behaviours)),
    fields: Object.fromEntries(fields),
  };
}

/** What the CRDs of all releases say of a field. */
function declarationOf(path: string, served: readonly CrdVersion[]): FieldRecord {
  const shapes = new Map<string, Shape | undefined>();
  const requirements = new Map<string, Requirement | undefined>();
  for (const [version, releases] of groupBy(served, ({ name }) => name)) {
    const declared = releases.flatMap(({ fields }) => fields.get(path) ?? []);
    // A version that lacks the field refuses it in any shape, so it needs no shape of its own.
    if (declared.length > 0) shapes.set(version, agreed(declared.map(({ shape }) => shape)));
    const ranks = releases.map(({ required }) => REQUIREMENTS.indexOf(required.get(path)));
    requirements.set(version, REQUIREMENTS[Math.min(...ranks)]);
  }
  const fields = served.flatMap((version) => version.fields.get(path) ?? []);
  return {
    shape: byVersion(shapes),
    required: byVersion(requirements),
    link: fields.findLast(({ link }) => link)?.link,
    fills: fields.findLast(({ fills }) => fills)?.fills,
    needsNoKey: fields.find(({ needsNoKey }) => needsNoKey)?.needsNoKey,
  };
}

/** One value if all versions have the same, or else those that have any. */
function byVersion<T>(values: ReadonlyMap<string, T | undefined>): T | Record<string, T> | undefined {
  const [first, ...others] = new Set(values.values());
  const known = sorted(values).flatMap(([version, one]) => (one ? [[version, one] as const] : []));
  return others.length === 0 ? first : Object.fromEntries(known);
}

/** A fact that lets a rule act needs every release that has the field. One that makes a rule careful needs any. */
function sharedBehaviour(releases: readonly Behaviour[], isShown: boolean): Behaviour {
  const each = <Fact extends keyof Behaviour>(fact: Fact): Behaviour[Fact][] => releases.map((one) => one[fact]);
  const newest = releases.at(-1);
  return {
    immutable: new Set(each('immutable')).size > 1 ? 'sometimes' : newest?.immutable,
    hook: each('hook').reduce(eitherHook, undefined),
    collection: each('collection').includes('set') ? 'set' : each('collection').findLast(Boolean),
    computed: each('computed').find(Boolean),
    default: agreed(each('default')),
    refersTo: agreed(each('refersTo').filter(Boolean)),
    notInStatus: isShown ? newest?.notInStatus : true,
    lateInitIgnored: newest?.lateInitIgnored,
  };
}

function sharedNaming(releases: readonly KindBehaviour[]): Naming {
  return {
    externalName: agreed(releases.map(({ naming }) => naming.externalName)),
    externalNameIsId: agreed(releases.map(({ naming }) => naming.externalNameIsId)),
  };
}

function agreed<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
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
