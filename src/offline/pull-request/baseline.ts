// Plans one XR. A render can differ from the cluster for reasons of its own: it has no connection details, and a
// template may make up values. Such noise also shows in the baseline, a render of the live Composition, and is left out.
import { asAuthored } from '../../aws/authorship.ts';
import { kindOf } from '../../effects/renames.ts';
import { cached, groupBy } from '../../model/collections.ts';
import { CONDITION_TYPE } from '../../model/composite.ts';
import { isEqual, sortedJson, type Path } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { Cluster } from '../cluster.ts';
import { Unplannable } from '../errors.ts';
import { withFindings, type Change, type Plan } from '../plan/changes.ts';
import { findingOf } from '../plan/findings.ts';
import { planStack } from '../plan/plan.ts';
import type { Slot, Stack } from '../stack.ts';
import type { Side } from './definitions.ts';
import { Stacks, type Renderer } from './render.ts';

interface Sides {
  readonly after: Side;
  /** Undefined for a new XR, and if the live Composition is not known. */
  readonly before: Side | undefined;
  /** Whether only its Composition changes, and not the XR itself. */
  readonly isSameXr: boolean;
}

export class XrPlanner {
  readonly #stacks: Stacks;
  /** Whether the first XR with a certain Composition and certain changed fields had a plan free of noise. */
  readonly #isPlain = new Map<string, Promise<boolean>>();

  constructor(
    private readonly cluster: Cluster,
    renderer: Renderer,
  ) {
    this.#stacks = new Stacks(cluster, renderer);
  }

  async plan(sides: Sides): Promise<Plan> {
    const stack = await this.#stacks.rendered(sides.after);
    const first = this.#planOf(stack, sides.after);
    if (first.changes.length === 0) return first;
    if (!sides.isSameXr) return this.#corrected(first, stack, sides);

    // Further renders would double the time. Where the first XR with these changes needs none, the others need none.
    let own: Promise<Plan> | undefined;
    const outline = first.changes.map(({ key, action, fields }) => [key, action, fields.map(({ path }) => path)]);
    const isPlain = await cached(this.#isPlain, sortedJson([sides.after.pipeline.composition.name, outline]), () =>
      (own = this.#corrected(first, stack, sides)).then((plan) => plan === first),
    );
    return own ?? (isPlain ? first : this.#corrected(first, stack, sides));
  }

  #planOf(stack: Stack, { pipeline: { ourStep } }: Side): Plan {
    // Once the step is taken out, its edits go too, and so they are changes.
    const hasStep = ourStep !== undefined;
    return planStack(stack, { isInstalled: hasStep, isInPipeline: hasStep, cluster: this.cluster });
  }

  /** Returns `first` itself if it needs no correction. */
  async #corrected(first: Plan, rendered: Stack, { after, before }: Sides): Promise<Plan> {
    const mayShift = after.pipeline.steps.length > 0 && looksShifted(first, rendered);
    const named = mayShift ? await this.#stacks.withStatedNames(after, rendered).catch(instead(rendered)) : rendered;
    const stack = named !== rendered && this.#planOf(named, after).effects.shifts.length > 0 ? named : rendered;

    const baseline = before && (await this.#stacks.rendered(before).catch(instead(undefined)));
    const noise = baseline ? this.#planOf(baseline, before).changes.filter((one) => isNoise(one, before, after)) : [];
    if (!baseline || noise.length === 0) return stack === rendered ? first : this.#planOf(stack, after);

    // A value that two renders of the same files disagree on is random.
    const isUnsure = noise.some(({ key, fields }) => fields.some(({ path }) => differsAt(key, path, baseline, stack)));
    const again = (side: Side, known: Stack): Promise<Stack> | Stack =>
      isUnsure ? this.#stacks.rendered(side).catch(instead(known)) : known;
    const repeats = await Promise.all([again(before, baseline), again(after, stack)]);
    const byKey = groupBy(noise, ({ key }) => key);
    const quiet = stack.slots.map((slot) => quieted(slot, byKey.get(slot.key) ?? [], [baseline, stack], repeats));
    const plan = this.#planOf({ ...stack, slots: quiet }, after);

    const known = new Set(noise.map(textOf));
    const unrendered = quiet.filter(({ key, desired }) => desired.length > 0 && !desiredIn(stack, key));
    const changes = plan.changes.filter((change) => isHeldBack(change) || !known.has(textOf(change)));
    const warnings = unrendered.map(({ key }) => findingOf(key, 'NotRendered'));
    return withFindings({ ...plan, changes }, warnings);
  }
}

/** A render that only serves to correct a plan may fail, as that of a broken Composition which the change mends does. */
const instead =
  <Result>(result: Result) =>
  (error: unknown): Result => {
    if (error instanceof Unplannable) return result;
    throw error;
  };

/** A shift deletes the last of several resources of a kind, or gives one of them the value that another had. */
function looksShifted({ changes }: Plan, { slots }: Stack): boolean {
  const staying = new Set(
    slots.flatMap(({ desired, observed }) => (desired[0] && observed[0] ? kindOf(observed[0].manifest) : [])),
  );
  const valuesOn = (side: 'from' | 'to'): string[] =>
    changes.flatMap(({ manifest, fields }) =>
      fields.map((field) => sortedJson([manifest.type, field.path, field[side]])),
    );
  const left = new Set(valuesOn('from'));
  return (
    changes.some(({ action, manifest }) => action === 'delete' && staying.has(kindOf(manifest))) ||
    valuesOn('to').some((value) => left.has(value))
  );
}

const isHeldBack = ({ step }: Change): boolean => ['holds', 'keeps', 'withholds'].includes(step);

/** What the step holds back in the cluster is no noise: the change may be what lets it through. */
function isNoise(change: Change, { xr, pipeline }: Side, after: Side): boolean {
  if (change.deletesData && !(pipeline.ourStep && after.pipeline.ourStep)) return false;
  return change.action !== 'move' && !(isHeldBack(change) && xr.condition(CONDITION_TYPE)?.status === 'False');
}

/** Equal for the same change in two plans. An object that the dump lacks, such as a Secret, counts only by its type. */
function textOf({ key, action, manifest, fields }: Change): string {
  return sortedJson([key, action, fields, manifest.aws && fields.length === 0 ? manifest.get('spec') : manifest.type]);
}

const indexes = new WeakMap<Stack, ReadonlyMap<string, Manifest | undefined>>();

function desiredIn(stack: Stack, key: string): Manifest | undefined {
  return cached(indexes, stack, () => new Map(stack.slots.map((slot) => [slot.key, slot.desired[0]?.manifest]))).get(
    key,
  );
}

/** A list is taken whole, since its items may come in another order. */
function outerPath(path: Path): Path {
  const index = path.findIndex((step) => typeof step === 'number');
  return index < 0 ? path : path.slice(0, index);
}

function differsAt(key: string, path: Path, a: Stack, b: Stack): boolean {
  return !isEqual(desiredIn(a, key)?.get(...outerPath(path)), desiredIn(b, key)?.get(...outerPath(path)));
}

/** The slot with the live value wherever the render differs from that for reasons of its own. */
function quieted(
  slot: Slot,
  noise: readonly Change[],
  [baseline, stack]: readonly [Stack, Stack],
  repeats: readonly [Stack, Stack],
): Slot {
  const {
    key,
    desired: [wanted],
    observed: [live],
  } = slot;
  if (!live || noise.length === 0) return slot;
  if (!wanted) {
    const isUnrendered = noise.some(({ action }) => action === 'delete') && !desiredIn(baseline, key);
    return isUnrendered ? { ...slot, desired: [{ ...live, manifest: asAuthored(live.manifest) }] } : slot;
  }
  const isRandom = (path: Path): boolean =>
    differsAt(key, path, baseline, repeats[0]) && differsAt(key, path, stack, repeats[1]);
  const paths = noise
    .flatMap(({ fields }) => fields.map(({ path }) => outerPath(path)))
    .filter((path) => !differsAt(key, path, baseline, stack) || isRandom(path));
  const manifest = paths.reduce((one, path) => one.with(path, live.manifest.get(...path)), wanted.manifest);
  return { ...slot, desired: [{ ...wanted, manifest }] };
}
