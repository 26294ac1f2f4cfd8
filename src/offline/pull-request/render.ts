// From an XR and its pipeline to the stack that the step would be given. Crossplane's CLI does the rendering.
import { ENVIRONMENT_KEY } from '../../compose/parameters.ts';
import { Approvals } from '../../lifecycle/approvals.ts';
import { COMPOSITION_KEY, PAUSED } from '../../model/annotations.ts';
import { groupBy } from '../../model/collections.ts';
import { asList, asObject, asText, getIn, omit, pick, sortedJson, type JsonObject } from '../../model/json.ts';
import { Manifest } from '../../model/manifest.ts';
import { hasKey, titleOf, type Cluster } from '../cluster.ts';
import { movesOf } from '../plan/plan.ts';
import { afterMoves, slotsOf, type Read, type Slot, type Stack } from '../stack.ts';
import type { Pipeline, Side } from './definitions.ts';

/** The files of one `crossplane render`. */
export interface Rendering {
  readonly xr: Manifest;
  readonly xrd: Manifest | undefined;
  readonly composition: JsonObject;
  readonly pipeline: Pick<Pipeline, 'functions' | 'required' | 'credentials'>;
  readonly observed: readonly JsonObject[];
  readonly needsContext: boolean;
}

/** Resolves to the documents that the CLI prints, or rejects with an Unplannable. */
export type Renderer = (rendering: Rendering) => Promise<JsonObject[]>;

/** A key may be rendered only once another has moved. */
const MOST_RENDERS = 4;

/** Crossplane 2 names a new resource after its `generateName` and a hash. */
const GENERATED_NAME = /[0-9a-f]{12}$/;

/** The XR's live resources, with nothing desired. */
export function liveStack(xr: Manifest, cluster: Cluster): Stack {
  return { xr, slots: slotsOf(new Map(), byKey(cluster.composedBy(xr))), fetch: (wanted) => cluster.named(wanted) };
}

export class Stacks {
  constructor(
    private readonly cluster: Cluster,
    private readonly renderer: Renderer,
  ) {}

  /** Rendered with each moved resource under its new key, which is how earlier steps see it once it has moved. */
  async rendered(side: Side): Promise<Stack> {
    const live = { ...liveStack(side.xr, this.cluster), input: asObject(side.pipeline.ourStep?.input) };
    if (side.pipeline.steps.length === 0) return live;

    const asked = askedMoves(live);
    for (let moves = asked, renders = 1; ; renders++) {
      const stack = await this.#render(
        side,
        live,
        afterMoves(live.slots, moves),
        asked.map(({ key }) => key),
      );
      const found = side.pipeline.ourStep ? movesOf(stack).moves : [];
      if (textOf(found) === textOf(moves) || renders === MOST_RENDERS) return stack;
      moves = found;
    }
  }

  /** The CLI prints a live resource under its live name, so only a render with nothing observed shows the stated names. */
  async withStatedNames(side: Side, stack: Stack): Promise<Stack> {
    const fresh = await this.#render(side, stack, [], []);
    const names = new Map(fresh.slots.map(({ key, desired }) => [key, desired[0]?.manifest.name]));
    const named = ({ key, desired, observed }: Slot): Slot => ({
      key,
      observed,
      desired: desired.map((one) => ({
        ...one,
        manifest: one.manifest.with(['metadata', 'name'], names.get(key) ?? one.manifest.name),
      })),
    });
    return { ...stack, slots: stack.slots.map(named) };
  }

  async #render(
    { xr, xrd, pipeline }: Side,
    live: Stack,
    shown: readonly Slot[],
    movedTo: readonly string[],
  ): Promise<Stack> {
    const { composition, steps } = pipeline;
    const compositeTypeRef = composition.get('spec', 'compositeTypeRef');
    const documents = await this.renderer({
      xr: renderable(xr).with(['apiVersion'], getIn(compositeTypeRef, ['apiVersion'])),
      xrd,
      composition: {
        apiVersion: 'apiextensions.crossplane.io/v1',
        kind: 'Composition',
        metadata: { name: composition.name },
        spec: { compositeTypeRef, mode: 'Pipeline', pipeline: [...steps] },
      },
      pipeline,
      // The CLI refuses an owner with another UID.
      observed: shown.flatMap(({ key, observed }) =>
        observed
          .slice(0, 1)
          .map(({ manifest }) => withoutRecords(manifest).withAnnotation(COMPOSITION_KEY, key).toJSON()),
      ),
      needsContext: asList(live.input?.compose).some((entry) => getIn(entry, ['environment']) !== undefined),
    });

    const [renderedXr, ...rest] = documents.map((one) => Manifest.of(one));
    const context = rest.find(({ type }) => type === 'Context.render.crossplane.io');
    const file = `the render of ${titleOf(xr)}`;
    const desired = byKey(rest.map((one) => ({ file, manifest: asStated(one, movedTo) })));
    const observed = new Map(
      live.slots.filter((slot) => slot.observed.length > 0).map((slot) => [slot.key, slot.observed]),
    );
    return {
      ...live,
      slots: slotsOf(desired, observed),
      renderedXr,
      environment: asObject(context?.get('fields', ENVIRONMENT_KEY)),
    };
  }
}

function byKey(all: readonly Read[]): Map<string, Read[]> {
  return groupBy(all.filter(hasKey), ({ manifest }) => manifest.annotation(COMPOSITION_KEY) ?? '');
}

const textOf = (moves: readonly { from: string; key: string }[]): string =>
  sortedJson(Object.fromEntries(moves.map(({ from, key }) => [from, key])));

/** What `moved` asks for. Only the render shows whether the old key is gone and the new one composed. */
function askedMoves({ slots, input }: Stack): { from: string; key: string }[] {
  const approvals = new Approvals(input);
  const live = new Set(slots.map(({ key }) => key));
  return [...live].flatMap((from) => {
    const key = approvals.movedFrom(from).at(-1);
    return key === undefined || live.has(key) ? [] : { from, key };
  });
}

function withoutRecords(manifest: Manifest): Manifest {
  return manifest.with(['metadata'], omit(asObject(manifest.get('metadata')), ['managedFields', 'ownerReferences']));
}

/** The Composition has been chosen already, and a paused XR would render nothing. */
function renderable(xr: Manifest): Manifest {
  return withoutRecords(xr)
    .withAnnotation(PAUSED, undefined)
    .with(['spec', 'compositionSelector'], undefined)
    .with(['spec', 'crossplane', 'compositionSelector'], undefined);
}

/** Takes off what Crossplane adds after the last step. */
function asStated(rendered: Manifest, movedTo: readonly string[]): Manifest {
  const { name = '' } = rendered;
  const prefix = asText(rendered.get('metadata', 'generateName'));
  const isGenerated = prefix !== undefined && GENERATED_NAME.test(name) && prefix.startsWith(name.slice(0, -13));
  const isCrossplanes = isGenerated || movedTo.includes(rendered.annotation(COMPOSITION_KEY) ?? '');
  const kept = ['namespace', 'labels', 'annotations', ...(isCrossplanes ? [] : ['name'])];
  return rendered.with(['metadata'], pick(asObject(rendered.get('metadata')), kept));
}
