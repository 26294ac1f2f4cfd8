// The plan of a whole pull request: every XR and standalone resource that its files affect, from the outermost inwards.
import { referencesOf } from '../../effects/data.ts';
import { groupBy } from '../../model/collections.ts';
import type { Finding } from '../../model/finding.ts';
import { compareText, isEqual } from '../../model/json.ts';
import { Manifest } from '../../model/manifest.ts';
import { count, listOf } from '../../model/prose.ts';
import { statedInside } from '../../model/wrappers.ts';
import { idOf, titleOf, type Cluster } from '../cluster.ts';
import { Unplannable } from '../errors.ts';
import { withFindings, type Plan } from '../plan/changes.ts';
import { findingOf, PLAN } from '../plan/findings.ts';
import { LACKS_NESTED_XR, noteOnAuthors, planWithoutStep, type Report } from '../plan/plan.ts';
import { withRivals } from '../plan/rivals.ts';
import { asStored, statedIn } from './apply.ts';
import { XrPlanner } from './baseline.ts';
import { doubtsAbout } from './broken-base.ts';
import { Composites } from './composites.ts';
import { Definitions } from './definitions.ts';
import { editsIn, sidesOf, type Edit, type Files } from './files.ts';
import { liveStack, type Renderer } from './render.ts';
import { Targets, type Target, type Unfollowed, type XrTarget } from './targets.ts';

/** A Composition can compose its own kind. */
const DEEPEST_NESTING = 10;

export class PullRequest {
  readonly #edits: readonly Edit[];
  readonly #before: Definitions;
  readonly #after: Definitions;
  readonly #composites: Composites;
  readonly #targets: Targets;
  readonly #planner: XrPlanner;
  /** By XR or resource. One that a provider-kubernetes Object applies is reached twice, and the later plan counts. */
  readonly #plans = new Map<string, Plan>();
  readonly #notes = new Set<string>();
  readonly #progress = { started: 0, done: 0 };

  constructor(
    private readonly files: Files,
    private readonly cluster: Cluster,
    renderer: Renderer,
    private readonly onProgress: (done: number, started: number) => void,
  ) {
    this.#edits = editsIn(files);
    const { before, after } = sidesOf(this.#edits, cluster);
    this.#after = new Definitions(after);
    this.#before = new Definitions(before, this.#after);
    this.#composites = new Composites(cluster, [this.#before, this.#after]);
    this.#targets = new Targets(cluster, this.#composites, this.#after, (text) => this.#notes.add(text));
    this.#planner = new XrPlanner(cluster, renderer);
  }

  async plan(): Promise<Report> {
    const { base } = this.files;
    for (const { fault } of base?.broken ?? []) this.#notes.add(`This file of the base is left out: ${fault}`);
    if (!base) this.#notes.add('Without --base, a claim, an XR or a resource that the change removes does not show.');
    const edited = oneForEachXr(this.#xrsAmong(this.#targets.inFiles(this.#edits)));
    let level = withUntouched(edited, this.#composites.outermost);
    for (let depth = 0; level.length > 0; depth++) {
      const inner = await Promise.all(level.map((target) => this.#visit(target, depth)));
      level = inner.flat();
    }

    const plans = [...this.#plans].sort(([a], [b]) => compareText(a, b)).map(([, plan]) => plan);
    plans.push(...doubtsAbout(this.files, this.cluster, this.#composites, this.#after).map(unplanned));
    const live = plans.flatMap(({ effects }) =>
      effects.applications.flatMap(({ resource }) => resource.observed ?? []),
    );
    const notes = [...this.#notes, ...noteOnAuthors(live, 'a removed field does not show')];
    return { plans: withRivals(plans, this.cluster), notes, of: 'a pull request' };
  }

  /** The other targets need no render, so they are planned at once. */
  #xrsAmong(targets: readonly Target[]): XrTarget[] {
    return targets.flatMap((target) => {
      if (!('object' in target)) return target;
      if ('cause' in target) return this.#fail(target.object, target.cause);
      this.#plans.set(idOf(target.object), approved(planWithoutStep(target.stack, this.cluster), target.isApproved));
      return [];
    });
  }

  /** Plans one XR if the change affects it, and returns the XRs inside it. */
  async #visit({ live, wanted, isApproved, faults = [] }: XrTarget, depth: number): Promise<XrTarget[]> {
    const xr = wanted ?? live;
    if (!xr) return [];
    if (depth > DEEPEST_NESTING) return this.#fail(xr, `It is nested more than ${DEEPEST_NESTING} deep.`);
    const nested = live ? this.#composites.nestedIn(live) : [];
    if (!wanted) {
      const deletion = approved(planWithoutStep(liveStack(xr, this.cluster), this.cluster), isApproved);
      return withUntouched(this.#record(xr, deletion, live), nested);
    }

    const after = asStored(wanted, this.#after.xrdOf(wanted));
    const before = live && asStored(live, this.#before.xrdOf(live));
    const isSameXr = before !== undefined && isEqual(statedIn(before), statedIn(after));
    if (isSameXr && !this.#isRedefined(before) && faults.length === 0) return withUntouched([], nested);

    this.onProgress(this.#progress.done, ++this.#progress.started);
    try {
      if (wanted === live && !this.#composites.isDumped(live))
        throw new Unplannable('The dump has its resources, but not the XR. Dump `composite` too.');
      const side = this.#after.sideOf(after);
      const plan = await this.#planner.plan({
        after: side,
        before: before && this.#before.knownSideOf(before),
        isSameXr,
      });
      if (!side.pipeline.ourStep && plan.findings.some(({ rule }) => rule !== PLAN.name))
        this.#notes.add('Where a Composition lacks the step, the plan also says what the step would do and report.');
      const invalid = faults.map((fault) => findingOf(undefined, 'CompositeInvalid', fault));
      return withUntouched(this.#record(xr, withFindings(plan, invalid), live), nested);
    } catch (error) {
      if (!(error instanceof Unplannable)) throw error;
      return withUntouched(this.#fail(xr, error.message), nested);
    } finally {
      this.onProgress(++this.#progress.done, this.#progress.started);
    }
  }

  #isRedefined(xr: Manifest): boolean {
    if (this.#composites.isDumped(xr)) return !this.#after.isSameFor(xr, this.#before);
    return !this.#after.isSameForType(xr, this.#before);
  }

  /** Keeps the plan, and returns the XRs that it applies or deletes. */
  #record(xr: Manifest, plan: Plan, live: Manifest | undefined): XrTarget[] {
    this.#plans.set(idOf(xr), withFindings(plan, live ? this.#gapsIn(live) : []));
    return this.#xrsAmong(this.#targets.inPlan(xr, plan));
  }

  /** A resource that the dump lacks would look new, and its deletion would not show. */
  #gapsIn(xr: Manifest): Finding[] {
    if (this.cluster.lacksNestedXrOf(xr)) return [findingOf(undefined, 'NotPlanned', LACKS_NESTED_XR)];
    // Crossplane refers to a resource before it tries to create it.
    const references = xr.condition('Synced')?.status === 'False' ? [] : referencesOf(xr);
    const missing = references.filter((one) => this.cluster.named(one.typeAndName).length === 0);
    const needed = missing.filter((one) => one.aws ?? statedInside(one) ?? this.#composites.isXr(one));
    if (needed.length < missing.length)
      this.#notes.add(
        'The dump lacks composed resources of other kinds, such as Secrets, so changes to those do not show.',
      );
    const cause = `The dump lacks ${count(needed.length, 'resource')} of it: ${listOf(needed.map(titleOf))}. Dump \`managed,composite\`.`;
    return needed.length > 0 ? [findingOf(undefined, 'NotPlanned', cause)] : [];
  }

  #fail(object: Manifest, cause: string): [] {
    this.#plans.set(idOf(object), unplanned({ object, cause }));
    return [];
  }
}

function unplanned({ object, cause }: Unfollowed): Plan {
  const effects = { removals: [], applications: [], shifts: [] };
  return { composite: titleOf(object), effects, changes: [], findings: [findingOf(undefined, 'NotPlanned', cause)] };
}

/** Adds the live XRs that no target covers, since a change of their Composition may still affect them. */
function withUntouched(targets: readonly XrTarget[], xrs: readonly Manifest[]): XrTarget[] {
  const covered = new Set(targets.map(({ live }) => live));
  return [...targets, ...xrs.filter((xr) => !covered.has(xr)).map((xr) => ({ live: xr, wanted: xr }))];
}

/** An XR goes with its namespace or its XRD even if its own file changes. If that file approves a deletion, this counts. */
function oneForEachXr(targets: readonly XrTarget[]): XrTarget[] {
  return Array.from(groupBy(targets, (one) => one.live ?? one).values(), (all) => {
    const deletions = all.filter(({ wanted }) => !wanted);
    return deletions.find(({ isApproved }) => isApproved) ?? deletions[0] ?? all[0];
  });
}

function approved(plan: Plan, isApproved: boolean | undefined): Plan {
  return { ...plan, changes: plan.changes.map((change) => ({ ...change, isApproved })) };
}
