// What a change will do to AWS. A fleet's plan is the plan of each of its XRs, where the change is to add the step.
import { isExpirable } from '../../aws/losses/index.ts';
import { assess } from '../../effects/assess.ts';
import { runPass, type Outcome, type Step } from '../../engine/pass.ts';
import { Approvals } from '../../lifecycle/approvals.ts';
import { decide } from '../../lifecycle/resolve.ts';
import { isMark, KEPT, NO_EXPIRY } from '../../model/annotations.ts';
import { CONDITION_TYPE } from '../../model/composite.ts';
import type { Finding } from '../../model/finding.ts';
import { keysIn } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { count } from '../../model/prose.ts';
import { unwrapped } from '../../model/wrappers.ts';
import { hidesAuthors, titleOf, type Cluster } from '../cluster.ts';
import { invalidStep, UsageError } from '../errors.ts';
import type { Proposal } from '../proposal.ts';
import { afterMoves, NO_XR, stepOf, type Slot, type Stack } from '../stack.ts';
import {
  changesIn,
  movesIn,
  unrefused,
  withFindings,
  type Action,
  type Change,
  type Plan,
  type Setting,
} from './changes.ts';
import { checkFields, faultsIn, findingOf, PLAN } from './findings.ts';
import { withRivals } from './rivals.ts';

export interface Report {
  readonly plans: readonly Plan[];
  readonly notes: readonly string[];
  readonly of: 'one XR' | 'a fleet' | 'a pull request';
}

type Run = Pick<Outcome, 'findings' | 'effects' | 'fatal'>;

export const LACKS_NESTED_XR = 'The dump has the resources of a nested XR, but not that XR. Dump `composite` too.';
const STEP_NOT_SEEN =
  'Nothing shows that the step is installed. The plan also says what it would do and report if it were.';

/** One XR that its author has rendered. */
export function planChange(proposal: Proposal): Report {
  const { xr, slots, cluster, pipeline } = proposal;
  // With nothing desired, all that is live would seem to be deleted.
  if (!proposal.isRendered && (!pipeline?.input?.compose || pipeline.earlierSteps.length > 0)) {
    throw new UsageError('--desired is missing: give the output of `crossplane render`, without this step');
  }
  const isInPipeline = pipeline?.hasStep === true;
  const isInstalled = isInPipeline || signOfStep(proposal.liveXr ?? xr, slots, 'observed') !== undefined;
  const plan = planStack(proposal, { isInstalled, isInPipeline, cluster });
  const failure = plan.findings.find(({ code }) => code === 'StepFailed');
  if (failure) throw invalidStep(failure.message);

  const sign = signOfStep(proposal.renderedXr, slots, 'desired');
  const checked = withFindings(plan, [
    ...(sign ? [findingOf(undefined, 'RenderedWithStep', sign)] : []),
    ...(cluster.lacksNestedXrOf(xr) ? [findingOf(undefined, 'NotPlanned', LACKS_NESTED_XR)] : []),
  ]);
  const notes = [
    ...proposal.notes,
    liveIn(proposal).length === 0 && "None of this XR's resources is in the dump, so everything counts as new.",
    ...noteOnAuthors(liveIn(proposal), 'a removed field does not show'),
    !isInstalled && plan.findings.some(({ rule }) => rule !== PLAN.name) && STEP_NOT_SEEN,
  ];
  return {
    plans: withRivals([checked], cluster),
    notes: notes.filter((text) => text !== false),
    of: 'one XR',
  };
}

/** What `run`, which is normally the step, and then the provider will do with an XR's desired resources. */
export function planStack(stack: Stack, setting: Setting, run: (step: Step) => Run = runPass): Plan {
  // A moved resource gets its new spec only in a later pass, so that is the pass to plan.
  const { moves, slots } = setting.isInPipeline ? movesOf(stack) : { moves: [], slots: stack.slots };
  // A key with a fault is left out on both sides, so that it does not seem to be deleted.
  const sound = slots.filter((slot) => faultsIn(slot).length === 0);
  const isInUse = !setting.addsStep && stack.xr.condition('Ready')?.status !== 'False';
  const step = stepOf({ ...stack, slots: isInUse ? sound.map(markedAsInUse) : sound });
  const { findings, effects, fatal } = run(step);
  const plan = {
    composite: titleOf(stack.xr),
    effects,
    changes: [],
    findings: [...findings, ...slots.flatMap(faultsIn)],
  };
  if (fatal !== undefined) return withFindings(plan, [findingOf(undefined, 'StepFailed', fatal)]);

  const changes = [...moves, ...changesIn(effects, setting)];
  const checks = setting.addsStep ? [] : checkFields(step.composition.resources, changes, setting);
  return withFindings({ ...plan, changes }, checks);
}

/** The step marks the data that has been in use without a lifecycle, but a plan cannot count on the step having run. */
function markedAsInUse(slot: Slot): Slot {
  const marked = (live: Manifest): Manifest =>
    live.isReady && isExpirable(unwrapped(live)) ? live.withAnnotation(NO_EXPIRY, 'true') : live;
  return { ...slot, observed: slot.observed.map((one) => ({ ...one, manifest: marked(one.manifest) })) };
}

/** The moves of a first pass, and the slots as they are once those are done. */
export function movesOf(stack: Stack): { moves: ReturnType<typeof movesIn>; slots: readonly Slot[] } {
  const hasNewKey = stack.slots.some(({ observed }) => observed.length === 0) || stack.input?.compose !== undefined;
  const step = stepOf(stack);
  const moves = hasNewKey ? movesIn(runPass(step).effects) : [];
  if (moves.length === 0) return { moves, slots: stack.slots };
  // The first pass also marks what it takes for a rename, and the later pass must see those marks.
  const marked = stack.slots.map((slot) => {
    const mark = step.composition.get(slot.key)?.keptAs;
    const observed = slot.observed.map((one) => ({ ...one, manifest: one.manifest.withAnnotation(KEPT, mark) }));
    return mark === 'rename' ? { ...slot, observed } : slot;
  });
  return { moves, slots: afterMoves(marked, moves) };
}

/** Where no function runs: a resource that no XR composes, or an XR that is deleted. Only annotations approve anything. */
export function planWithoutStep(stack: Stack, cluster: Cluster): Plan {
  const plan = planStack(stack, { isInstalled: false, isInPipeline: false, cluster }, applyAll);
  const { applications } = plan.effects;
  const approvals = new Approvals(undefined);
  const destroyed = applications.flatMap(({ resource, losses }) =>
    losses
      .filter((loss) => !approvals.allow(loss, 'setting', resource))
      .map(({ field, value, what }) => findingOf(resource.key, 'DataDestroyed', field, value, what)),
  );
  const mayRepoint = applications.some(
    ({ resource, repointings }) =>
      repointings.length > 0 && repointings.every((one) => approvals.allow(one, 'identity', resource)),
  );
  const asUpdate = (change: Change): Change => ({ ...change, action: 'update', fields: unrefused(change.fields) });
  return withFindings(mayRepoint ? { ...plan, changes: plan.changes.map(asUpdate) } : plan, destroyed);
}

function applyAll({ composition }: Step): Run {
  const effects = assess(composition);
  for (const resource of composition.resources) decide(resource);
  return { effects, findings: [] };
}

/** What adding the step would change in every XR of a dump, if their Compositions render what is live. */
export function planFleet(cluster: Cluster): Report {
  const all = cluster.stacks();
  const composed = all.filter(({ xr }) => xr !== NO_XR);
  const plans = composed.map((stack) => {
    const slots = stack.slots.filter(({ observed }) => !observed[0]?.manifest.isBeingDeleted);
    return planStack({ ...stack, slots }, { isInstalled: false, isInPipeline: false, addsStep: true, cluster });
  });
  const alone = all.length - composed.length;
  const notes = [
    ...(alone > 0 ? [`Skipped ${count(alone, 'managed resource')} that no XR composes.`] : []),
    ...noteOnAuthors(composed.flatMap(liveIn), "late-initialized fields count as the Composition's"),
  ];
  return { plans: withRivals(plans, cluster), notes, of: 'a fleet' };
}

/** A reason for which a plan fails the gate: a change, or else a finding. */
export interface Objection {
  readonly noun: string;
  readonly key: string;
  readonly finding?: Finding;
}

export function objectionsTo({ changes, findings }: Plan, failOn: readonly Action[]): Objection[] {
  const toChanges = changes.flatMap(({ key, action, deletesData, isApproved }) => {
    if (action === 'refused') return { key, noun: 'refused change' };
    if (deletesData && !isApproved) return { key, noun: 'data deletion' };
    return failOn.includes(action) ? { key, noun: `forbidden ${action}` } : [];
  });
  const blocking = findings.filter(({ severity }) => severity === 'blocked');
  return [...toChanges, ...blocking.map((finding) => ({ key: finding.key, noun: 'blocking finding', finding }))];
}

function liveIn({ slots }: Stack): Manifest[] {
  return slots.flatMap(({ observed }) => observed[0]?.manifest ?? []);
}

export function noteOnAuthors(live: readonly Manifest[], consequence: string): string[] {
  const { length } = live.filter(hidesAuthors);
  const lack = `There are no managedFields on ${count(length, 'resource')}`;
  return length > 0 ? [`${lack}, so ${consequence}. Dump with --show-managed-fields.`] : [];
}

/** What shows that the step has run on one side of a stack: its condition, or one of its marks. */
function signOfStep(
  xr: Manifest | undefined,
  slots: readonly Slot[],
  side: 'desired' | 'observed',
): string | undefined {
  if (xr?.condition(CONDITION_TYPE)) return `the XR has the condition ${CONDITION_TYPE}`;
  for (const slot of slots) {
    const { annotations, labels } = slot[side][0]?.manifest ?? {};
    const mark = [...keysIn(annotations), ...keysIn(labels)].find(isMark);
    if (mark) return `${slot.key} has ${mark}`;
  }
  return undefined;
}
