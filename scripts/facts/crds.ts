// What one release's CRDs say of each kind.
import type { FieldRecord, Requirement, Shape } from '../../src/aws/facts/record.ts';
import { readDocuments } from '../../src/cli/files/documents.ts';
import { asList, asObject, asText, getIn, type Json, type JsonObject } from '../../src/model/json.ts';
import { parseAwsApi } from '../../src/model/kinds.ts';

export type Link = Pick<FieldRecord, 'link' | 'fills' | 'needsNoKey'>;

export interface CrdField extends Link {
  readonly shape?: Shape;
  /** The kind that a reference points at, as `ec2/VPC`. */
  readonly target?: string;
}

/** A kind in one API version. Every map is by dotted path, and has a block before its own fields. */
export interface CrdVersion {
  /** As the records spell it: `v1beta1`, or `m.v1beta1` in the namespaced group. */
  readonly name: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
  readonly isStored: boolean;
  readonly fields: ReadonlyMap<string, CrdField>;
  readonly required: ReadonlyMap<string, Requirement>;
  readonly inStatus: ReadonlySet<string>;
}

/** The served versions of each kind, by `service/Kind`. */
export function readCrds(folder: string): Map<string, CrdVersion[]> {
  const kinds = new Map<string, CrdVersion[]>();
  for (const { object: crd } of readDocuments(folder)) {
    const text = (...path: string[]): string => asText(getIn(crd, ['spec', ...path])) ?? '';
    for (const version of asList(getIn(crd, ['spec', 'versions']))) {
      const api = parseAwsApi(`${text('group')}/${asText(getIn(version, ['name'])) ?? ''}`);
      const { spec, status } = propertiesOf(getIn(version, ['schema', 'openAPIV3Schema']));
      const { forProvider, initProvider } = propertiesOf(spec);
      if (!api || getIn(version, ['served']) !== true || !forProvider) continue;

      const id = `${api.service}/${text('names', 'kind')}`;
      const fields = [...fieldsOf(forProvider), ...fieldsOf(initProvider)];
      const served: CrdVersion = {
        name: `${api.namespaced ? 'm.' : ''}${api.version}`,
        plural: text('names', 'plural'),
        isNamespaced: api.namespaced,
        isStored: getIn(version, ['storage']) === true,
        fields: merged(fields),
        required: requirementsOf(spec),
        inStatus: new Set(fieldsOf(propertiesOf(status).atProvider).map(([path]) => path)),
      };
      kinds.set(id, [...(kinds.get(id) ?? []), served]);
    }
  }
  if (kinds.size === 0) throw new Error(`${folder} holds no CRD of provider-upjet-aws.`);
  return kinds;
}

/** A field has a shape only if `forProvider` and `initProvider` agree on it. */
function merged(schemas: readonly [string, Json | undefined][]): Map<string, CrdField> {
  const fields = new Map<string, CrdField>();
  for (const [path, schema] of schemas) {
    const [earlier, shape] = [fields.get(path), shapeOf(schema)];
    const isAgreed = !earlier || earlier.shape === shape;
    fields.set(path, { ...earlier, ...linkOf(path, schema), shape: isAgreed ? shape : undefined });
  }
  return fields;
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

function linkOf(name: string, schema: Json | undefined): CrdField | undefined {
  const own = propertiesOf(schema);
  if (name.endsWith('SecretRef') && own.name && !own.policy) {
    return { link: 'secret', ...(!requires(schema, 'key') && { needsNoKey: true }) };
  }
  const isSelector = name.endsWith('Selector') && own.matchControllerRef;
  if (!isSelector && !(/Refs?$/.test(name) && own.name && own.policy)) return undefined;
  const description = asText(getIn(schema, ['description'])) ?? '';
  const fills = /to populate (\w+)\./.exec(description)?.[1];
  const [, kind, service = ''] = /^References? to (?:a )?(\w+) in (\w+) to populate/.exec(description) ?? [];
  return {
    link: isSelector ? 'selector' : 'reference',
    ...(fills && { fills }),
    ...(kind && { target: `${service}/${kind}` }),
  };
}

function shapeOf(schema: Json | undefined): Shape | undefined {
  const type = getIn(schema, ['type']);
  const itemType = getIn(schema, ['items', 'type']);
  if (itemType === 'string' || itemType === 'number' || itemType === 'object') return `${itemType}s`;
  if (getIn(schema, ['additionalProperties', 'type']) === 'string') return 'map';
  if (type === 'integer') return 'number';
  return type === 'string' || type === 'number' || type === 'boolean' || type === 'object' ? type : undefined;
}
