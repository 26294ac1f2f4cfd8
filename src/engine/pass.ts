import { BLUEPRINTS } from '../blueprints/index.ts';
import { COMPOSE, composeEntry } from '../compose/compose.ts';
import { planEntries } from '../compose/plan.ts';
import { publishEntry, reportProgress } from '../compose/publish.ts';
import { assess, type Effects } from '../effects/assess.ts';
import { Approvals } from '../lifecycle/approvals.ts';
import { GUARD, guardData, type DataCondition } from '../lifecycle/guard.ts';
import { immutable } from '../lifecycle/immutable.ts';
import { takeBackMarks } from '../lifecycle/marks.ts';
import { protect } from '../lifecycle/protect.ts';
import { resolve } from '../lifecycle/resolve.ts';
import { CONDITION_TYPE, HOLDS_DATA_CONDITION } from '../model/composite.ts';
import type { Composition } from '../model/composition.ts';
import type { Finding, Findings, FindingSource } from '../model/finding.ts';
import type { JsonObject } from '../model/json.ts';
import { Log } from '../model/log.ts';
import { InvalidInput } from '../model/problems.ts';
import type { Source } from '../model/source.ts';
import { RULES } from '../rules/index.ts';
import { ENGINE } from './codes.ts';
import { parseInput, type Input } from './input.ts';
import { reportBadAnnotations } from './options.ts';
import { Reruns } from './reruns.ts';
import { RuleFailed, RuleRun, traceOf } from './rule-run.ts';
import { boundedLines, isNews, reportUnknownCodes, selectFindings, verdictOf, type Verdict } from './verdict.ts';

export interface Step {
  readonly input?: JsonObject;
  /** The pipeline's context, which holds the EnvironmentConfigs. */
  readonly context?: Source;
  /** Edited in place. After a Fatal outcome it may be half edited, and must not be used. */
  readonly composition: Composition;
}

export interface Outcome {
  readonly state: Verdict['state'] | 'Fatal';
  readonly composite: { readonly kind: string; readonly name: string; readonly namespace?: string };
  readonly condition: Verdict;
  readonly dataCondition?: DataCondition;
  /** Worst first. */
  readonly findings: readonly Finding[];
  /** What the resolver acted on. */
  readonly effects: Effects;
  /** What to add to the pipeline's context. */
  readonly context?: JsonObject;
  /** Whether the condition differs from the one on the observed XR. */
  readonly isNews: boolean;
  readonly fatal?: string;
  /** Where a rule threw: the stack's frames, without the error's message. */
  readonly frames?: readonly string[];
}

/** A condition that the step sets on the XR and its claim. */
export interface ReportedCondition {
  readonly type: string;
  readonly isTrue: boolean;
  readonly reason: string;
  readonly message: string;
}

const MAX_FATAL_LENGTH = 16_000;
const BLUEPRINTS_WITH_DATA = BLUEPRINTS.filter(({ holdsData }) => holdsData).map(({ name }) => name);

/** One pass of the function, from the input to the verdict. */
export function runPass(step: Step): Outcome {
  const { observed } = step.composition.composite;
  const composite = { kind: observed.kind, name: observed.name ?? '', namespace: observed.namespace };
  try {
    const result = converge(step);
    const condition = verdictOf(result.findings, step.input?.mode === 'Audit');
    return { ...result, state: condition.state, composite, condition, isNews: isNews(condition, observed) };
  } catch (error) {
    if (error instanceof InvalidInput) return fatalOutcome(composite, `Invalid input.\n${error.message}`);
    if (error instanceof RuleFailed)
      return { ...fatalOutcome(composite, error.message), frames: traceOf(error.cause).stack };
    throw error;
  }
}

export function conditionsOf({ condition: { state, message }, dataCondition }: Outcome): ReportedCondition[] {
  const converged = { type: CONDITION_TYPE, isTrue: state === 'Converged', reason: state, message };
  return dataCondition ? [converged, { type: HOLDS_DATA_CONDITION, ...dataCondition }] : [converged];
}

export function fatalOutcome(composite: Outcome['composite'], reason: string): Outcome {
  const fatal = boundedLines(reason.split('\n'), MAX_FATAL_LENGTH);
  return {
    state: 'Fatal',
    composite,
    condition: { state: 'Blocked', message: fatal },
    findings: [],
    effects: { removals: [], applications: [], shifts: [] },
    isNews: true,
    fatal,
  };
}

/** Compose, fix, assess and decide. */
function converge(step: Step): Pick<Outcome, 'findings' | 'effects' | 'context' | 'dataCondition'> {
  const { composition } = step;
  const approvals = new Approvals(step.input);
  approvals.applyTo(composition);
  const reruns = new Reruns(composition, step.context);
  const { plans, problems } = planEntries(step.input, composition, step.context, approvals);
  const input = parseInput(step.input, problems);
  const [engine, compose] = [new Log(ENGINE, composition), new Log(COMPOSE, composition)];
  for (const plan of plans) composeEntry(plan, compose);
  reportBadAnnotations(engine);
  reportUnknownCodes(input.ignore, engine);
  reruns.begin();

  const runs = RULES.map((rule) => new RuleRun(rule, composition, input).perform('run'));
  for (const plan of plans) publishEntry(plan, compose);
  const decided = decideKeys(composition, input, approvals);

  // Audit goes as far as Enforce does, so that it reports the same, and then starts again with the safeguards alone.
  const isAudit = input.mode === 'Audit';
  if (isAudit) for (const log of [...runs, ...decided.optional, ...decided.lasting]) log.markUnapplied();
  for (const run of runs) run.perform('review');
  for (const plan of plans) reportProgress(plan, compose);
  if (isAudit) composition.reset();
  const { effects, optional, lasting } = isAudit ? decideKeys(composition, input, approvals, true) : decided;
  reruns.end(engine);
  // A condition stands even if a later step fails, so it has to count what was left to that step.
  const guard = new Log(GUARD, composition);
  const setting = { protect: new RuleRun(protect, composition, input), isAudit, letGo: reruns.letGo };
  const dataCondition = guardData(guard, setting);
  takeBackMarks(composition);

  const all = findingsIn([compose, engine, guard, ...runs, ...optional, ...lasting]);
  if (isAudit) {
    // What Audit does after all, such as going on keeping a resource, has been reported as done.
    const done = new Set(findingsIn(optional).map(({ key }) => key));
    all.push(...findingsIn(decided.optional).filter(({ key }) => !done.has(key)));
  }
  const findings = selectFindings(all, input.ignore, composition, reruns.repeated);
  settleReadiness(composition, findings);
  return { findings, effects, dataCondition, context: reruns.contextAfter(findings) };
}

interface Decided {
  readonly effects: Effects;
  /** What `protect` and `immutable` did, and what holds in every mode. */
  readonly optional: readonly Journal[];
  readonly lasting: readonly Journal[];
}

type Journal = Pick<Log, 'entries' | 'markUnapplied'>;

function findingsIn(logs: readonly Journal[]): Finding[] {
  return logs.flatMap(({ entries }) => entries.map(({ finding }) => finding));
}

function decideKeys(composition: Composition, input: Input, approvals: Approvals, isAudit = false): Decided {
  const lasting: Journal[] = RULES.map((rule) => new RuleRun(rule, composition, input).perform('safeguard'));
  const setting = {
    protect: new RuleRun(protect, composition, input, isAudit),
    immutable: new RuleRun(immutable, composition, input, isAudit),
    isAudit,
    approvals,
    logOf<Declared extends Findings>(source: FindingSource<Declared>): Log<Declared> {
      const log = new Log(source, composition);
      lasting.push(log);
      return log;
    },
  };
  return setting.protect.attempt(() => {
    const effects = assess(composition, {
      blueprints: BLUEPRINTS_WITH_DATA,
      kindsFor: (resource) => setting.protect.optionsOf(resource).kinds,
    });
    resolve(composition, effects, setting);
    return { effects, optional: [setting.protect, setting.immutable], lasting };
  });
}

/** Crossplane before 1.18 ignores the XR's readiness, so the resource is marked too. */
function settleReadiness({ composite, resources }: Composition, findings: readonly Finding[]): void {
  const blocked = new Set(findings.filter(({ severity }) => severity === 'blocked').map(({ key }) => key));
  for (const resource of resources) {
    const isUnready = resource.isHeld || (resource.isUnreadyWhileBlocked && blocked.has(resource.key));
    if (isUnready) resource.ready = composite.ready = false;
  }
}
