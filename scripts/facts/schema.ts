// Reads a resource's schema from the stopped Terraform provider, which builds some on its SDK and some on its framework.
import type { Behaviour } from '../../src/aws/facts/record.ts';
import { entriesOf, isSet, itemsOf, member, scalarOf, type Delve, type Variable } from './delve.ts';
import { GoCode } from './go-code.ts';
import { SDK, type Engine, type Plugin } from './plugin.ts';

export interface SchemaField extends Pick<Behaviour, 'immutable' | 'collection' | 'computed' | 'default'> {
  /** On the SDK, the functions that suppress a difference or rewrite the state, as `GoCode` describes them. */
  readonly hooks?: readonly string[];
  /** On the framework, the name of the value's own type, which may have its own equality. */
  readonly customType?: string;
  readonly fields?: Schema;
}

/** By Terraform's name. */
export type Schema = ReadonlyMap<string, SchemaField>;

export interface ResourceSchema {
  readonly engine: Engine;
  readonly fields: Schema;
  /** Terraform's keys for which the resource's own code may force a replacement. */
  readonly replacedKeys: readonly string[];
}

/** Whether to read the block at a dotted path. Some that no CRD has are nested too deeply to read. */
export type Wanted = (path: string) => boolean;

/** By the SDK's `ValueType`. */
const SDK_COLLECTIONS: Readonly<Record<string, Behaviour['collection']>> = { 5: 'list', 6: 'map', 7: 'set' };

/** How deep Delve must load each value for all that is read of it here. */
const DEPTH = { sdkFields: 2, customizeDiff: 8, frameworkFields: 4 };

export class SchemaReader {
  readonly #plugin: Plugin;
  readonly #delve: Delve;
  readonly #code: GoCode;

  constructor(plugin: Plugin) {
    this.#plugin = plugin;
    this.#delve = plugin.delve;
    this.#code = new GoCode(plugin.delve);
  }

  /**
   * Undefined if the provider has no such type. `r`, `m` and `req` are the arguments where it stops. Given `r.x` in
   * place of `(*r).x`, Delve would first search every package for one named r, which is slow.
   */
  read(type: string, wanted: Wanted): Promise<ResourceSchema | undefined> {
    return this.#plugin.inspect(type, async (engine) => {
      if (engine === 'framework') {
        const fields = await this.#frameworkBlock('(*req).Config.Schema.(data)', ['Attributes', 'Blocks'], '', wanted);
        return { engine, fields, replacedKeys: [] };
      }
      const customizeDiff = await this.#delve.evaluate('(*r).CustomizeDiff', DEPTH.customizeDiff);
      const replacedKeys = await this.#code.replacedKeys(customizeDiff);
      // Some resources build their fields only when they are asked for them.
      await this.#delve.resumeTo(`${SDK}.schemaMap.CoreConfigSchema`);
      return { engine, fields: await this.#sdkBlock('m', '', wanted), replacedKeys };
    });
  }

  async #sdkBlock(expression: string, prefix: string, wanted: Wanted): Promise<Schema> {
    const fields = new Map<string, SchemaField>();
    for (const [name, schema] of entriesOf(await this.#delve.evaluate(expression, DEPTH.sdkFields))) {
      const element = `${expression}["${name}"].Elem.(data)`;
      const elementType = member(schema, 'Elem')?.type ?? '';
      const isBlock = elementType.endsWith('.Resource');
      const item = elementType.endsWith('.Schema') ? await this.#delve.evaluate(element, 1) : undefined;
      const isRead = isBlock && wanted(prefix + name);
      fields.set(name, {
        immutable: !isSet(schema, 'ForceNew') ? undefined : isBlock ? 'count' : 'always',
        collection: SDK_COLLECTIONS[String(scalarOf(member(schema, 'Type')))],
        computed: computedOf(schema),
        default: scalarOf(member(schema, 'Default')),
        hooks: await this.#sdkHooks(schema, item),
        fields: isRead ? await this.#sdkBlock(`${element}.Schema`, `${prefix}${name}.`, wanted) : undefined,
      });
    }
    return fields;
  }

  /** The hook of a list's items counts as the list's. */
  async #sdkHooks(...owners: (Variable | undefined)[]): Promise<string[]> {
    const hooks: string[] = [];
    for (const name of ['DiffSuppressFunc', 'StateFunc']) {
      const hook = owners.map((owner) => member(owner, name)).find((one) => one?.value);
      if (hook) hooks.push(await this.#code.describe(hook));
    }
    return hooks;
  }

  async #frameworkBlock(expression: string, maps: readonly string[], prefix: string, wanted: Wanted): Promise<Schema> {
    const fields = new Map<string, SchemaField>();
    for (const map of maps) {
      for (const [name, schema] of entriesOf(
        await this.#delve.evaluate(`${expression}.${map}`, DEPTH.frameworkFields),
      )) {
        // A list or a set of blocks has their fields in a nested object, and a single block has them itself.
        const nested = member(schema, 'NestedObject');
        const holder = `${expression}.${map}["${name}"].(data)${nested ? '.NestedObject' : ''}`;
        const inner = ['Attributes', 'Blocks'].filter((one) => member(nested ?? schema, one));
        const isRead = inner.length > 0 && wanted(prefix + name);
        fields.set(name, {
          immutable: replacementBy([schema, nested].flatMap((owner) => itemsOf(member(owner, 'PlanModifiers')))),
          collection: (['list', 'set', 'map'] as const).find((one) => nameOf(schema).toLowerCase().startsWith(one)),
          computed: computedOf(schema),
          default: scalarOf(member(member(schema, 'Default'), 'defaultVal')),
          customType: map === 'Attributes' ? nameOf(member(schema, 'CustomType')) : undefined,
          fields: isRead ? await this.#frameworkBlock(holder, inner, `${prefix}${name}.`, wanted) : undefined,
        });
      }
    }
    return fields;
  }
}

function computedOf(schema: Variable | undefined): true | undefined {
  return isSet(schema, 'Optional') && isSet(schema, 'Computed') ? true : undefined;
}

/** The name of a value's type, without its package and its type arguments. A package named `…types` says much, and stays. */
function nameOf(variable: Variable | undefined): string {
  return (variable?.type ?? '').replace(/\[.*\]/, '').replace(/^.*\/(schema\.)?/, '');
}

/** Every `RequiresReplace…` of the framework is one type of modifier, with a function that decides. */
function replacementBy(modifiers: readonly (Variable | undefined)[]): Behaviour['immutable'] {
  const replacing = modifiers.filter((modifier) => /replace/i.test(nameOf(modifier)));
  if (replacing.some((one) => /\.RequiresReplace\.func\d+$/.test(member(one, 'ifFunc')?.value ?? ''))) return 'always';
  return replacing.length > 0 ? 'sometimes' : undefined;
}
