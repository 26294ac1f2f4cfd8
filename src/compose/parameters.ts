// An entry's parameters: its defaults, under the environment's, under the XR's. A problem is reported in the layer
// where the user wrote the value.
import * as z from 'zod';
import type { Blueprint } from '../blueprints/blueprint.ts';
import { claimNamespaceOf, type Site } from '../blueprints/site.ts';
import { cached } from '../model/collections.ts';
import {
  asObject,
  getIn,
  isAbsent,
  isEqual,
  isObject,
  merge,
  omit,
  withoutNulls,
  type JsonObject,
  type Path,
} from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { problemsOf, type Problem } from '../model/problems.ts';
import type { Source } from '../model/source.ts';
import { parsePath, type Entry } from './entry.ts';

export const ENVIRONMENT_KEY = 'apiextensions.crossplane.io/environment';

/** Crossplane's own fields, which `from: spec` would otherwise take for parameters. */
export const MACHINERY = [
  ...['crossplane', 'claimRef', 'resourceRefs', 'writeConnectionSecretToRef', 'publishConnectionDetailsTo'],
  ...['compositionRef', 'compositionSelector', 'compositionRevisionRef', 'compositionRevisionSelector'],
  ...['compositionUpdatePolicy', 'environmentConfigRefs'],
];

interface Layer {
  readonly root: Path;
  readonly values: JsonObject;
}

export class Parameters {
  /** Those of single parameters. `conflicts` has the rest. */
  readonly problems: Problem[] = [];
  /** With the blueprint's own defaults. Complete only if there are no problems. */
  readonly values: JsonObject = {};
  /** What the defaults and the environment give, without the XR. */
  readonly supplied: JsonObject = {};
  /** What the XR gives. */
  readonly stated: JsonObject = {};
  /** Whether the XR has anything at `from`. */
  readonly isWanted: boolean;
  readonly isEnvironmentMissing: boolean;
  readonly environmentRoot: Path;

  /** Lowest first. */
  readonly #layers: Layer[] = [];
  readonly #from: Path;

  constructor(
    private readonly blueprint: Blueprint,
    { from, environment, defaults = {} }: Pick<Entry, 'from' | 'environment' | 'defaults'>,
    index: number,
    xr: Manifest,
    context: Source | undefined,
  ) {
    this.#from = parsePath(from);
    const stated = xr.get(...this.#from);
    const environmentPath = parsePath(environment ?? '');
    const shared = environment === undefined ? {} : context?.read([ENVIRONMENT_KEY, ...environmentPath]);
    this.isWanted = !isAbsent(stated);
    this.isEnvironmentMissing = isAbsent(shared);
    this.environmentRoot = ['environment', ...environmentPath];

    this.#addLayer(['input', 'compose', index, 'defaults'], defaults);
    if (!this.isWanted) return;
    this.#addLayer(this.environmentRoot, shared);
    this.supplied = this.#merged();
    this.#addLayer(this.#from, from === 'spec' && isObject(stated) ? omit(stated, MACHINERY) : stated);
    if (this.problems.length === 0) {
      this.stated = this.#layers.at(-1)?.values ?? {};
      this.#checkReserved();
      this.values = this.#validate(this.#confined(omit(this.#merged(), this.#unusedPresets()), claimNamespaceOf(xr)));
    }
    // Otherwise the tenant would be told to supply what the platform's environment should have.
    if (this.isEnvironmentMissing && this.problems.some(({ message }) => message.startsWith('is required'))) {
      const message = 'holds nothing. Check the path, and that an earlier step loads the EnvironmentConfigs.';
      this.problems.push({ path: this.environmentRoot, message });
    }
  }

  /** Where a parameter was written, or where the XR would have to write it. */
  locate(path: Path): Path {
    for (let length = path.length; length > 0; length--) {
      const layer = this.#layers.findLast(({ values }) => getIn(values, path.slice(0, length)) !== undefined);
      if (layer) return [...layer.root, ...path];
    }
    return [...this.#from, ...path];
  }

  /** What is wrong across these values of the parameters. */
  conflicts(values: JsonObject, site: Site | undefined): Problem[] {
    const found: Problem[] = [];
    this.blueprint.check(values, (path, message) => found.push({ path: this.locate(path), message }), site);
    return found;
  }

  #addLayer(root: Path, values: unknown): void {
    if (isObject(values)) this.#layers.push({ root, values: this.#respelled(asObject(withoutNulls(values)) ?? {}) });
    else if (values !== undefined && values !== null) {
      this.problems.push({ path: root, message: `must be an object of ${this.blueprint.name} parameters.` });
    }
  }

  #respelled(values: JsonObject): JsonObject {
    const respelled = { ...values };
    for (const [name, spelling] of Object.entries(this.blueprint.spellings ?? {})) {
      if (values[name] !== undefined) respelled[name] = spelling(values[name]);
    }
    return respelled;
  }

  #merged(): JsonObject {
    return this.#layers.reduce<JsonObject>((under, { values }) => {
      const displaced = this.blueprint.choices.flatMap(({ among }) => {
        const unchosen = among.filter((name) => values[name] === undefined || isEqual(values[name], []));
        return unchosen.length < among.length ? unchosen : [];
      });
      // Where none need be chosen, an empty list chooses nothing: it only takes back the list below it.
      const optional = this.blueprint.choices.flatMap(({ among, isRequired }) => (isRequired ? [] : among));
      return omit(merge(omit(under, displaced), values), [
        ...displaced,
        ...optional.filter((name) => isEqual(values[name], [])),
      ]);
    }, {});
  }

  #unusedPresets(): string[] {
    return Object.entries(this.blueprint.presets ?? {}).flatMap(([name, fields]) => {
      const isUsed =
        this.stated[name] !== undefined || fields.some((field) => getIn(this.supplied, [name, field]) !== undefined);
      return isUsed || !isObject(this.supplied[name]) ? [] : name;
    });
  }

  /** These limit what a service may read or what may reach it, which is not the tenant's to decide. */
  #checkReserved(): void {
    for (const [name, when] of Object.entries(this.blueprint.reserved ?? {})) {
      const path = name.split('.');
      const [ours, theirs] = [getIn(this.supplied, path), getIn(this.stated, path)];
      if (theirs === undefined || isEqual(ours, theirs) || (ours === undefined && when === 'ifSupplied')) continue;
      const message =
        "can be set only by the Composition, in the entry's defaults or environment. Remove it from the XR.";
      this.problems.push({ path: [...this.#from, ...path], message });
    }
  }

  /**
   * The provider can read any Secret, and the password in it comes back in the connection details. So a reference
   * that a claim has a hand in stays beside the claim, even if a lower layer gives it a namespace.
   */
  #confined(merged: JsonObject, claimNamespace: string | undefined): JsonObject {
    if (claimNamespace === undefined) return merged;
    const confined = { ...merged };
    for (const [name, reference] of Object.entries(this.stated)) {
      if (!name.endsWith('SecretRef') || !isObject(reference)) continue;
      if ((reference.namespace ?? claimNamespace) !== claimNamespace) {
        const message = "must be the claim's own namespace, or be unset.";
        this.problems.push({ path: [...this.#from, name, 'namespace'], message });
      }
      confined[name] = { ...asObject(merged[name]), namespace: claimNamespace };
    }
    return confined;
  }

  #validate(stated: JsonObject): JsonObject {
    const refuse = (path: Path, message: string): void => {
      this.problems.push({ path: this.locate(path), message });
    };
    const schema = schemaOf(this.blueprint);
    const parsed = schema.safeParse(stated);
    for (const { path, message } of parsed.error ? problemsOf(parsed.error, schema, stated, []) : []) {
      refuse(path, message);
    }

    for (const { among, isRequired } of this.blueprint.choices) {
      const [chosen, ...others] = among.filter((name) => stated[name] !== undefined);
      if (!chosen && isRequired)
        refuse(among.slice(0, 1), `is required, unless ${among.slice(1).join(' or ')} is set.`);
      for (const other of others) refuse([other], `cannot be set together with ${chosen ?? ''}.`);
    }

    return (parsed.data ?? validFields(schema, stated)) as JsonObject;
  }
}

const SCHEMAS = new WeakMap<Blueprint, z.ZodObject>();

export function schemaOf(blueprint: Blueprint): z.ZodObject {
  return cached(SCHEMAS, blueprint, () => blueprint.parameters.unwrap());
}

function validFields({ shape }: z.ZodObject<z.ZodRawShape>, stated: JsonObject): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(shape).map(([name, schema]) => [name, z.safeParse(schema, stated[name]).data]),
  );
}
