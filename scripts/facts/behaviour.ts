// Joins one release's CRDs, its configuration and Terraform's schema into how that release treats each field.
import type { Behaviour, Naming } from '../../src/aws/facts/record.ts';
import type { CrdVersion } from './crds.ts';
import type { ResourceSchema, SchemaField, Wanted } from './schema.ts';
import type { UpjetKind } from './upjet.ts';

export interface KindBehaviour {
  readonly terraform: string;
  readonly naming: Naming;
  /** By dotted path. It lacks the fields that Terraform's schema lacks, such as references and upjet's own. */
  readonly fields: ReadonlyMap<string, Behaviour>;
}

/** The first class whose pattern fits a hook's description is the hook's. */
const HOOK_CLASSES: readonly (readonly [Behaviour['hook'], RegExp])[] = [
  ['document', /JSON|Json|YAML|Yaml|XML|Xml|Polic|containerDefinitionsAre|Equivalent\w*Document/],
  ['case', /CaseInsens|EqualFold|ToLower|ToUpper/],
  ['emptyBlock', /MissingOptional/],
  ['arn', /ARN|Arn|arn\./],
  ['time', /Time|time\./],
  ['hash', /[hH]ash|sha1/],
  ['normalized', /Trim|[nN]ormalize|[cC]lean|CIDR/],
];

/** The framework's types that take different texts as equal. */
const LENIENT_TYPES = /IAMPolicy|JSON|jsontypes|timetypes|[cC]aseInsensitive|ipProtocol|CIDR|Window|[dD]uration/;

/** One spelling for a path of a CRD, of Go or of Terraform, whose keys also have indices and counts. */
function plain(path: string): string {
  return path.replaceAll(/_|\.(\d+|[#%*]?)(?=\.|$)/g, '').toLowerCase();
}

export function blocksOf(versions: readonly CrdVersion[]): Wanted {
  const paths = new Set(versions.flatMap(({ fields }) => [...fields.keys()].map(plain)));
  return (path) => paths.has(plain(path));
}

/** `mayBeNewer` tells whether a field that the schema lacks may have come with a later Terraform provider. */
export function kindBehaviour(
  versions: readonly CrdVersion[],
  upjet: UpjetKind,
  schema: ResourceSchema | undefined,
  mayBeNewer: (path: string) => boolean,
): KindBehaviour {
  const fields = new Map<string, Behaviour>();
  const known = new Map(flattened(schema?.fields));
  const among = (paths: readonly string[], path: string): boolean => paths.some((one) => plain(one) === path);

  // Where versions differ, the one that the provider itself works with decides.
  const rank = ({ isNamespaced, isStored }: CrdVersion): number => 2 * Number(isNamespaced) + Number(isStored);
  for (const version of versions.toSorted((a, b) => rank(b) - rank(a))) {
    const targets = targetsIn(version);
    for (const [path, { link }] of version.fields) {
      // A sensitive `x` is `xSecretRef` in the CRD.
      const key = plain(link === 'secret' && !known.has(plain(path)) ? path.replace(/SecretRef$/, '') : path);
      const unread = mayBeNewer(path) ? unreadField(path, schema) : undefined;
      const field = known.get(key) ?? (link ? undefined : (partOfValue(path, known, fields) ?? unread));
      if (!field || fields.has(path)) continue;
      const isAlways = path === 'region' || among(upjet.madeImmutable, key);
      const inCode = among(schema?.replacedKeys ?? [], key) ? 'sometimes' : undefined;
      const isLenient = LENIENT_TYPES.test(field.customType ?? '') || among(upjet.diffed, key);
      fields.set(path, {
        immutable: isAlways ? 'always' : (field.immutable ?? inCode),
        hook: (field.hooks ?? []).map(classOf).reduce(eitherHook, isLenient ? 'other' : undefined),
        collection: field.collection,
        // Terraform computes its provider-wide region, but upjet requires it. A kind's own region is flagged immutable.
        computed: path === 'region' && !field.immutable ? undefined : field.computed,
        default: field.default,
        refersTo: targets.get(plain(path)),
        notInStatus: link || version.inStatus.has(path) ? undefined : true,
        lateInitIgnored: among(upjet.lateInitIgnored, plain(path)) ? true : undefined,
      });
    }
  }
  if (schema?.engine === 'sdk') spreadOverSets(fields);
  return { terraform: upjet.terraform, naming: upjet.naming, fields };
}

/** The kind that each field's reference points at. */
function targetsIn({ fields }: CrdVersion): Map<string, string> {
  return new Map(
    [...fields].flatMap(([path, { fills, target }]) =>
      fills && target ? [[plain(path.replace(/\w+$/, fills)), target] as const] : [],
    ),
  );
}

/** A field that is newer than the schema may have a hook, so no rule may be sure of a difference in it. */
function unreadField(path: string, schema: ResourceSchema | undefined): SchemaField | undefined {
  if (path === 'region') return schema ? undefined : {};
  return { hooks: ['unknown'] };
}

function flattened(block: ResourceSchema['fields'] | undefined, prefix = ''): [string, SchemaField][] {
  return [...(block ?? [])].flatMap(([name, field]): [string, SchemaField][] => [
    [prefix + plain(name), field],
    ...flattened(field.fields, `${prefix}${plain(name)}.`),
  ]);
}

/** What the CRD has as a block may be one value of an object type to Terraform. Its parts change as the whole does. */
function partOfValue(
  path: string,
  known: ReadonlyMap<string, SchemaField>,
  found: ReadonlyMap<string, Behaviour>,
): SchemaField | undefined {
  const parent = path.split('.').slice(0, -1).join('.');
  const whole = found.get(parent);
  const isValue = path
    .split('.')
    .some((_, depth, steps) => isOneValue(known.get(plain(steps.slice(0, depth).join('.')))));
  return whole && isValue ? { immutable: whole.immutable } : undefined;
}

function isOneValue(field: SchemaField | undefined): boolean {
  return field !== undefined && !field.fields;
}

/** The SDK removes a changed item of a set and adds it again, together with its immutable fields. */
function spreadOverSets(fields: Map<string, Behaviour>): void {
  for (const [set, { collection }] of fields) {
    const inner = collection === 'set' ? [...fields].filter(([path]) => path.startsWith(`${set}.`)) : [];
    if (!inner.some(([, { immutable }]) => immutable === 'always' || immutable === 'count')) continue;
    for (const [path, field] of inner) fields.set(path, { ...field, immutable: field.immutable ?? 'sometimes' });
  }
}

function classOf(hook: string): Behaviour['hook'] {
  return HOOK_CLASSES.find(([, pattern]) => pattern.test(hook))?.[0] ?? 'other';
}

/** Two hooks of different classes are understood as neither. */
export function eitherHook(a: Behaviour['hook'], b: Behaviour['hook']): Behaviour['hook'] {
  return a && b && a !== b ? 'other' : (a ?? b);
}
