// The XRDs, Compositions, Functions and EnvironmentConfigs on one side of a change, and which of them an XR uses.
import { differences } from '../../aws/compare.ts';
import { cached, groupBy } from '../../model/collections.ts';
import {
  asList,
  asObject,
  asText,
  getIn,
  keysIn,
  pick,
  sortedJson,
  type Json,
  type JsonObject,
} from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { listOf } from '../../model/prose.ts';
import { idOf, labelOf, matches } from '../cluster.ts';
import { Unplannable } from '../errors.ts';
import { isOurStep } from '../stack.ts';

export const XRD = 'CompositeResourceDefinition.apiextensions.crossplane.io';
const COMPOSITION = 'Composition.apiextensions.crossplane.io';
const REVISION = 'CompositionRevision.apiextensions.crossplane.io';
const ENVIRONMENT_CONFIG = 'EnvironmentConfig.apiextensions.crossplane.io';
export const FUNCTION = 'Function.pkg.crossplane.io';

export const DEFINING = [XRD, COMPOSITION, ENVIRONMENT_CONFIG, FUNCTION];

/** All that decides what a Composition renders, besides the XR and its resources. */
export interface Pipeline {
  readonly composition: Manifest;
  /** Without this function's, and without what only sets readiness. Empty if there is nothing to render. */
  readonly steps: readonly Json[];
  readonly ourStep: JsonObject | undefined;
  readonly functions: readonly Manifest[];
  /** What its functions may ask for. */
  readonly required: readonly Manifest[];
  readonly credentials: readonly Manifest[];
}

/** An XR on one side of the change. */
export interface Side {
  readonly xr: Manifest;
  readonly xrd: Manifest | undefined;
  readonly pipeline: Pipeline;
}

/** Crossplane 2 keeps its own fields under `spec.crossplane`. */
function machineryOf(xr: Manifest, ...path: string[]): Json | undefined {
  return xr.get('spec', 'crossplane', ...path) ?? xr.get('spec', ...path);
}

function compositeTypeOf(composition: Manifest): string {
  const [group = ''] = composition.text('spec', 'compositeTypeRef', 'apiVersion')?.split('/') ?? [];
  return `${composition.text('spec', 'compositeTypeRef', 'kind') ?? ''}.${group}`;
}

export function definedType(xrd: Manifest, names: 'names' | 'claimNames' = 'names'): string {
  return `${xrd.text('spec', names, 'kind') ?? ''}.${xrd.text('spec', 'group') ?? ''}`;
}

const functionNameOf = (step: Json): string => asText(getIn(step, ['functionRef', 'name'])) ?? '';

export class Definitions {
  readonly #byId: ReadonlyMap<string, Manifest>;
  readonly #byType: ReadonlyMap<string, readonly Manifest[]>;
  readonly #xrds: ReadonlyMap<string, Manifest>;
  readonly #claimXrds: ReadonlyMap<string, Manifest>;
  readonly #compositions: ReadonlyMap<string, readonly Manifest[]>;
  readonly #pipelines = new Map<Manifest, Pipeline>();
  readonly #fingerprints = new Map<Manifest | undefined, string>();

  /** Of two copies of an object, the later counts. For the side before the change, `files` is the side after it. */
  constructor(
    objects: readonly Manifest[],
    private readonly files?: Definitions,
  ) {
    this.#byId = new Map(objects.map((one) => [idOf(one), one]));
    this.#byType = groupBy(this.#byId.values(), ({ type }) => type);
    this.#xrds = new Map(this.#ofType(XRD).map((xrd) => [definedType(xrd), xrd]));
    this.#claimXrds = new Map(this.#ofType(XRD).map((xrd) => [definedType(xrd, 'claimNames'), xrd]));
    this.#compositions = groupBy(this.#ofType(COMPOSITION), compositeTypeOf);
  }

  #ofType(type: string): readonly Manifest[] {
    return this.#byType.get(type) ?? [];
  }

  xrdOf({ type }: Manifest): Manifest | undefined {
    return this.#xrds.get(type);
  }

  claimXrdOf({ type }: Manifest): Manifest | undefined {
    return this.#claimXrds.get(type);
  }

  definesGroupOf({ group }: Manifest): boolean {
    return this.#ofType(XRD).some((xrd) => xrd.text('spec', 'group') === group);
  }

  definesXr({ type }: Manifest): boolean {
    return this.#xrds.has(type) || this.#compositions.has(type);
  }

  /** Whether the XR gets the same Composition, functions and inputs from the other side's definitions. */
  isSameFor(xr: Manifest, other: Definitions): boolean {
    const [ours, theirs] = [this.#compositionFor(xr), other.#compositionFor(xr)].map((one) =>
      typeof one === 'string' ? undefined : one,
    );
    const isChosen = ours ?? machineryOf(xr, 'compositionRef') ?? machineryOf(xr, 'compositionRevisionRef');
    return isChosen ? this.#isSame(ours, theirs, other) : this.isSameForType(xr, other);
  }

  /** The same for an XR of which only the type is known. */
  isSameForType({ type }: Manifest, other: Definitions): boolean {
    const compositions = this.#compositions.get(type) ?? [undefined];
    return compositions.every((ours) => this.#isSame(ours, ours && other.#named(COMPOSITION, ours.name), other));
  }

  #isSame(ours: Manifest | undefined, theirs: Manifest | undefined, other: Definitions): boolean {
    if (this.#fingerprintOf(ours) !== other.#fingerprintOf(theirs)) return false;
    // The API server fills in many defaults in a Composition that is not a pipeline, so only what is stated counts.
    const [stated, live] = [ours, theirs].map((one) => pick(asObject(one?.get('spec')), ['resources', 'patchSets']));
    return !ours || differences(ours, stated, live).length === 0;
  }

  #fingerprintOf(composition: Manifest | undefined): string {
    return cached(this.#fingerprints, composition, () => {
      const steps = asList(composition?.get('spec', 'pipeline'));
      const packages = steps.map((step) => this.#function(functionNameOf(step))?.text('spec', 'package'));
      // A Composition that is not known may read any EnvironmentConfig.
      const required = composition ? this.#requiredBy(steps) : this.#ofType(ENVIRONMENT_CONFIG);
      const contents = required.map((one) =>
        sortedJson([idOf(one), one.get('data'), one.get('spec'), this.#labelsOf(one)]),
      );
      return sortedJson([composition?.name, steps, packages, contents.sort()]);
    });
  }

  /** Deployment tools add labels to live objects, so only those count that the files have. */
  #labelsOf(object: Manifest): JsonObject {
    const stated = this.files && this.files.#byId.get(idOf(object));
    return stated ? pick(object.labels, keysIn(stated.labels)) : object.labels;
  }

  /** The package is this side's, but the annotations come from the files, since they say how to run the function here. */
  #function(name: string): Manifest | undefined {
    const [own, stated] = [this.#named(FUNCTION, name), this.files && this.files.#named(FUNCTION, name)];
    return own && stated ? stated.with(['spec', 'package'], own.get('spec', 'package')) : (own ?? stated);
  }

  /** Whether the XR stays on a revision when its Composition changes. */
  #isPinned(xr: Manifest, composition?: Manifest): boolean {
    if (!machineryOf(xr, 'compositionRevisionRef', 'name')) return false;
    if (machineryOf(xr, 'compositionUpdatePolicy') === 'Manual') return true;
    return composition !== undefined && !matches(composition, machineryOf(xr, 'compositionRevisionSelector'));
  }

  sideOf(xr: Manifest): Side {
    const composition = this.#compositionFor(xr);
    if (typeof composition === 'string') throw new Unplannable(composition);
    const pipeline = cached(this.#pipelines, composition, () => this.#pipelineOf(composition));
    return { xr, xrd: this.xrdOf(xr), pipeline };
  }

  /** Undefined where `sideOf` would fail. */
  knownSideOf(xr: Manifest): Side | undefined {
    try {
      return this.sideOf(xr);
    } catch (error) {
      if (error instanceof Unplannable) return undefined;
      throw error;
    }
  }

  #named(type: string, name: Json | undefined, namespace?: Json): Manifest | undefined {
    return this.#byId.get([type, asText(namespace), asText(name)].join('/'));
  }

  /** The Composition or the revision, or why there is none. */
  #compositionFor(xr: Manifest): Manifest | string {
    const xrd = this.xrdOf(xr);
    const selector = machineryOf(xr, 'compositionSelector');
    const name =
      xrd?.text('spec', 'enforcedCompositionRef', 'name') ??
      asText(machineryOf(xr, 'compositionRef', 'name')) ??
      (selector ? undefined : xrd?.text('spec', 'defaultCompositionRef', 'name'));
    const fitting = (this.#compositions.get(xr.type) ?? []).filter((one) =>
      name ? one.name === name : matches(one, selector),
    );

    if (this.#isPinned(xr, fitting[0])) {
      const revision = asText(machineryOf(xr, 'compositionRevisionRef', 'name')) ?? '';
      return (
        this.#selectedRevision(xr, name) ??
        this.#named(REVISION, revision) ??
        `It is pinned to the revision ${revision}, which the dump lacks. Dump \`compositionrevisions\` too.`
      );
    }
    if (fitting.length > 1)
      return `Crossplane would pick one of the Compositions ${listOf(fitting.map((one) => one.name ?? ''))} at random. Name one in compositionRef.`;
    return (
      fitting[0] ??
      `Neither the files nor the dump has ${name ? `its Composition ${name}` : 'a Composition for it'}. Dump \`compositions\` too.`
    );
  }

  /** Crossplane takes the newest revision that the XR's selector matches. */
  #selectedRevision(xr: Manifest, composition: string | undefined): Manifest | undefined {
    if (machineryOf(xr, 'compositionUpdatePolicy') === 'Manual') return undefined;
    const numberOf = (revision: Manifest): number => Number(revision.get('spec', 'revision'));
    return this.#ofType(REVISION)
      .filter((one) => labelOf(one, 'composition-name') === composition)
      .filter((one) => matches(one, machineryOf(xr, 'compositionRevisionSelector')))
      .sort((a, b) => numberOf(b) - numberOf(a))[0];
  }

  #pipelineOf(composition: Manifest): Pipeline {
    const all = asList(composition.get('spec', 'pipeline'));
    if (all.length === 0 || composition.text('spec', 'mode') === 'Resources') {
      throw new Unplannable(
        `Its Composition ${composition.name ?? ''} is not a pipeline. Convert it with \`crossplane beta convert pipeline-composition\`, which the CLI has up to v1.20.`,
      );
    }
    const others = all.filter((step) => !isOurStep(step));
    const steps = others.slice(
      0,
      others.findLastIndex((step) => !/auto-ready|sequencer/.test(functionNameOf(step))) + 1,
    );
    const functions = [...new Set(steps.map(functionNameOf))].map((name) => {
      const found = this.#function(name);
      if (!found)
        throw new Unplannable(`Neither the files nor the dump has the Function ${name}. Dump \`functions\` too.`);
      return found;
    });
    const secrets = steps
      .flatMap((step) => asList(getIn(step, ['credentials'])))
      .map((one) => asObject(getIn(one, ['secretRef'])));
    // Where the function runs twice, the first run composes and the last has the say.
    const ours = all.filter(isOurStep);
    return {
      composition,
      steps,
      ourStep: asObject(ours.find((step) => getIn(step, ['input', 'compose'])) ?? ours.at(-1)),
      functions,
      required: this.#requiredBy(all),
      credentials: secrets.flatMap((secret) => this.#named('Secret', secret?.name, secret?.namespace) ?? []),
    };
  }

  /** Only a running function knows which objects it asks for, so this takes those whose kind the steps mention. */
  #requiredBy(steps: readonly Json[]): Manifest[] {
    const text = JSON.stringify(steps.filter((step) => !isOurStep(step)));
    const words = new Set(/(extra|required)-?resources/i.test(text) ? text.match(/\w+/g) : []);
    if (/environment-?configs?/i.test(text)) words.add('EnvironmentConfig');
    return [...this.#byType.values()].flatMap((all) => (words.has(all[0]?.kind ?? '') ? all : []));
  }
}
