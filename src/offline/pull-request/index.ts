// The plan of a whole pull request: every XR and standalone resource that its files affect, from the outermost inwards.
import { referencesOf, wrappedIn } from '../../effects/data.ts';
import { ALLOW_DELETE } from '../../model/annotations.ts';
import { groupBy } from '../../model/collections.ts';
import type { Finding } from '../../model/finding.ts';
import { compareText, isEqual, type JsonObject } from '../../model/json.ts';
import { appliedFields, asIfComposed } from '../../model/managed-fields.ts';
import { FOR_PROVIDER, Manifest } from '../../model/manifest.ts';
import { isOrphaned } from '../../model/policies.ts';
import { count, listOf } from '../../model/prose.ts';
import { idOf, titleOf, type Cluster } from '../cluster.ts';
import { Unplannable, UsageError } from '../errors.ts';
import { NO_EFFECTS, withFindings, type Plan } from '../plan/changes.ts';
import { findingOf, PLAN } from '../plan/findings.ts';
import { LACKS_NESTED_XR, noteOnAuthors, planWithoutStep, type Report } from '../plan/plan.ts';
import { withRivals } from '../plan/rivals.ts';
import { NO_XR } from '../stack.ts';
import {
  applied,
  asStored,
  compositeFor,
  faultsOf,
  fromClaim,
  lastDeployed,
  parametersOf,
  statedIn,
  withDefaults,
} from './apply.ts';
import { Comparer } from './compare.ts';
import { Composites } from './composites.ts';
import { DEFINING, Definitions } from './definitions.ts';
import { changesAmong, editsIn, sidesOf, type Edit, type Files } from './edits.ts';
import type { Renderer, Side } from './render.ts';

/** An XR as it is, and as it will be. */
interface Target {
  readonly live?: Manifest;
  /** Undefined if it is deleted. */
  readonly wanted?: Manifest;
  readonly isApproved?: boolean;
  readonly faults?: readonly string[];
}

/** A Composition can compose its own kind. */
const DEEPEST_NESTING = 10;

export class PullRequest {
  readonly #edits: readonly Edit[];
  readonly #before: Definitions;
  readonly #after: Definitions;
  readonly #composites: Composites;
  readonly #comparer: Comparer;
  /** By XR or resource. One that an Object applies is reached twice, and the later plan counts. */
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
    this.#comparer = new Comparer(cluster, renderer);
  }

  async plan(): Promise<Report> {
    if (!this.#edits.some(({ wanted, was }) => this.#isPlannable(wanted ?? was))) {
      throw new UsageError(
        'the paths hold nothing that can be planned: no Composition, XRD, XR, claim or managed resource',
      );
    }
    const changes = changesAmong(this.#edits, this.cluster, (object) => this.#liveOf(object));
    const edited = oneForEachXr(changes.flatMap((edit) => this.#targetsOf(edit)));
    for (const { wanted, was } of changes) if (was && !wanted) this.#noteIfUnseen(was);
    const covered = new Set(edited.map(({ live }) => live));
    let level = [...edited, ...this.#composites.outermost.filter((xr) => !covered.has(xr)).map(unchanged)];
    for (let depth = 0; level.length > 0; depth++) {
      const inner = await Promise.all(level.map((target) => this.#visit(target, depth)));
      level = inner.flat();
    }

    const plans = [...this.#plans].sort(([a], [b]) => compareText(a, b)).map(([, plan]) => plan);
    const live = plans.flatMap(({ effects }) =>
      effects.applications.flatMap(({ resource }) => resource.observed ?? []),
    );
    const notes = [
      ...(this.files.base
        ? []
        : ['Without --base, a claim, an XR or a resource that the change removes does not show.']),
      ...this.#notes,
      ...noteOnAuthors(live, 'a removed field does not show'),
    ];
    return { plans: withRivals(plans, this.cluster), notes, of: 'a pull request' };
  }

  #isPlannable(object: Manifest | undefined): boolean {
    if (!object) return false;
    const isClaim = this.#after.claimXrdOf(object) !== undefined || this.#composites.claimedBy(object).length > 0;
    return isClaim || object.aws !== undefined || DEFINING.includes(object.type) || this.#composites.isXr(object);
  }

  /** For a claim, its XR. Without a namespace in the file, there may be several. */
  #liveOf(object: Manifest): Manifest[] {
    const xrs = this.#composites.isXr(object) ? this.#composites.like(object) : this.#composites.claimedBy(object);
    return xrs.length > 0 ? xrs : this.cluster.named(object.typeAndName);
  }

  #noteIfUnseen(removed: Manifest): void {
    if (DEFINING.includes(removed.type) || wrappedIn(removed)) return;
    if (this.#isPlannable(removed) && this.#liveOf(removed).length === 0)
      this.#notes.add(`${titleOf(removed)} is removed, but the dump does not have it.`);
    else if (!removed.aws && removed.get(...FOR_PROVIDER))
      this.#notes.add(`${titleOf(removed)} is removed. It belongs to another provider, so check what that deletes.`);
  }

  /** The XRs that an object stands for. A resource that no XR composes is planned at once. */
  #targetsOf(edit: Edit): Target[] {
    const { wanted, was } = edit;
    const object = wanted ?? was;
    if (!object) return [];
    if (object.aws) return this.#planStandalone(edit, object);
    if (wrappedIn(object)) return this.#targetsInside(edit);

    const isXr = this.#composites.isXr(object);
    const live = isXr ? this.#composites.like(object) : this.#composites.claimedBy(object);
    if (live.length > 1)
      return this.#fail(object, `Its file has no namespace, and ${listOf(live.map(titleOf))} all fit.`);
    if (!wanted) {
      const isApproved = isDeletionAllowed(edit);
      return (live.length > 0 ? live : this.#composites.deletedWith(object)).map((xr) => ({ live: xr, isApproved }));
    }
    if (isXr) return [this.#appliedXr(edit, wanted, live[0])];
    const xrd = this.#after.claimXrdOf(wanted);
    const xr = live[0] ?? (xrd && compositeFor(wanted, xrd));
    return xr ? [{ ...this.#appliedClaim(edit, wanted, xr), live: live[0] }] : [];
  }

  #appliedXr(edit: Edit, stated: Manifest, live: Manifest | undefined): Target {
    const xrd = this.#after.xrdOf(stated);
    const namespace = stated.namespace ?? (xrd?.text('spec', 'scope') === 'Namespaced' ? 'default' : undefined);
    const blank = Manifest.of({ kind: stated.kind, metadata: { name: stated.name, namespace } });
    const merged = applied(live ?? blank, statedIn(stated), this.#statedBefore(edit, live));
    const wanted = withDefaults(merged.with(['apiVersion'], stated.apiVersion), xrd);
    return { live, wanted, faults: faultsOf(wanted, xrd) };
  }

  #appliedClaim(edit: Edit, stated: Manifest, xr: Manifest): Target {
    const xrd = this.#after.claimXrdOf(stated);
    const [live] = this.cluster.named({ ...stated.typeAndName, namespace: xr.text('spec', 'claimRef', 'namespace') });
    const merged = live ? applied(live, statedIn(stated), this.#statedBefore(edit, live)) : stated;
    const claim = withDefaults(merged.with(['apiVersion'], stated.apiVersion), xrd);
    // Without the XRD, a parameter that the file lacks may be a default.
    const before = live ? fromClaim(live) : xrd ? parametersOf(xr) : edit.was && fromClaim(edit.was);
    return { wanted: applied(xr, fromClaim(claim), before), faults: faultsOf(claim, xrd) };
  }

  /** What its author stated last, which is all that applying the new version can remove. */
  #statedBefore({ was, wasApplied }: Edit, live: Manifest | undefined): JsonObject | undefined {
    const before = wasApplied ?? (was && statedIn(was)) ?? (live && lastDeployed(live));
    if (live && !before)
      this.#notes.add(
        'Nothing shows what was last applied to some objects, so a field that the change removes does not show. Give --base.',
      );
    return before;
  }

  #planStandalone(edit: Edit, object: Manifest): [] {
    const { wanted, file } = edit;
    const matching = this.cluster.named(object.typeAndName);
    if (matching.length > 1) return this.#fail(object, 'Its file has no namespace, and the dump has it in several.');
    const [found] = matching;
    if (!found && !wanted) return [];
    const before = this.#statedBefore(edit, wanted && found);
    const live = found && before ? asIfComposed(found, before) : found;
    const [desired = [], observed = []] = [wanted, live].map((manifest) => (manifest ? [{ file, manifest }] : []));
    const plan = planWithoutStep({ xr: NO_XR, slots: [{ key: object.name ?? '', desired, observed }] }, this.cluster);
    this.#plans.set(idOf(found ?? object), approved(plan, isDeletionAllowed(edit)));
    return [];
  }

  /** What an Object wraps is applied as if it came from a file. */
  #targetsInside({ file, wanted, was, isApproved }: Edit): Target[] {
    const [inner, old] = [wrappedIn(wanted), wrappedIn(was)];
    const isSame = inner && old && idOf(inner) === idOf(old);
    // provider-kubernetes leaves behind what an Object no longer names.
    if (inner) return this.#targetsOf({ file, wanted: inner, was: isSame ? old : undefined });
    return was && !isOrphaned(was)
      ? this.#targetsOf({ file, was: old, isApproved: isApproved ?? isDeletionAllowed({ file, was }) })
      : [];
  }

  /** Plans one XR if the change affects it, and returns the XRs inside it. */
  async #visit(target: Target, depth: number): Promise<Target[]> {
    const { live, wanted } = target;
    const xr = wanted ?? live;
    if (!xr) return [];
    if (depth > DEEPEST_NESTING) return this.#fail(xr, `It is nested more than ${DEEPEST_NESTING} deep.`);
    const nested = live ? this.#composites.nestedIn(live) : [];
    if (!wanted)
      return this.#record(
        xr,
        approved(planWithoutStep(this.#comparer.stacks.live(xr), this.cluster), target.isApproved),
        live,
        nested,
      );

    const after = asStored(wanted, this.#after.xrdOf(wanted));
    const before = live && asStored(live, this.#before.xrdOf(live));
    const isSameXr = before !== undefined && isEqual(statedIn(before), statedIn(after));
    if (isSameXr && !this.#isRedefined(before) && !target.faults?.length) return nested.map(unchanged);

    this.onProgress(this.#progress.done, ++this.#progress.started);
    try {
      if (wanted === live && !this.#composites.isDumped(live))
        throw new Unplannable('The dump has its resources, but not the XR. Dump `composite` too.');
      const plan = await this.#comparer.plan({
        after: sideOf(after, this.#after),
        before: before && knownSide(before, this.#before),
        isSameXr,
      });
      const faults = (target.faults ?? []).map((fault) => findingOf(undefined, 'CompositeInvalid', fault));
      if (!this.#after.pipelineFor(after).ourStep && plan.findings.some(({ rule }) => rule !== PLAN.name))
        this.#notes.add('Where a Composition lacks the step, the plan also says what the step would do and report.');
      return this.#record(xr, withFindings(plan, faults), live, nested);
    } catch (error) {
      if (!(error instanceof Unplannable)) throw error;
      return [...this.#fail(xr, error.message), ...nested.map(unchanged)];
    } finally {
      this.onProgress(++this.#progress.done, this.#progress.started);
    }
  }

  #isRedefined(xr: Manifest): boolean {
    if (this.#composites.isDumped(xr)) return !this.#after.isSameFor(xr, this.#before);
    return !this.#after.isSameForType(xr, this.#before);
  }

  /** Keeps the plan, and returns the XRs that the planned one composes, each as the plan leaves it. */
  #record(xr: Manifest, plan: Plan, live: Manifest | undefined, nested: readonly Manifest[]): Target[] {
    this.#plans.set(idOf(xr), withFindings(plan, live ? this.#gapsIn(live) : []));
    const file = `the render of ${titleOf(xr)}`;
    const approvals = new Map(plan.changes.map(({ key, isApproved }) => [key, isApproved]));
    const deleted = plan.effects.removals.flatMap(({ resource: { key, observed, fate, isHeld } }): Edit[] =>
      observed.aws || (fate === 'kept' && (isHeld || isOrphaned(observed)))
        ? []
        : [{ file, was: observed, isApproved: approvals.get(key) === true }],
    );
    const composed = plan.effects.applications.flatMap(({ resource: { key, manifest, observed, fate } }): Edit[] => {
      if (manifest.aws || fate !== 'desired') return [];
      const was = manifest.isOfSameType(observed) ? observed : undefined;
      const name = was?.name ?? manifest.name ?? `${xr.name ?? ''}-${key.toLowerCase()}`;
      const wanted = manifest
        .with(['metadata', 'name'], name)
        .with(['metadata', 'namespace'], xr.namespace ?? manifest.namespace);
      return [
        wrappedIn(wanted) ? { file, wanted, was } : { file, wanted, wasApplied: (was && appliedFields(was)) ?? {} },
      ];
    });
    const targets = [...deleted, ...composed].flatMap((edit) => this.#targetsOf(edit));
    const covered = new Set(targets.map((target) => target.live));
    return [...targets, ...nested.filter((one) => !covered.has(one)).map(unchanged)];
  }

  /** A resource that the dump lacks would look new, and its deletion would not show. */
  #gapsIn(xr: Manifest): Finding[] {
    if (this.cluster.lacksNestedXrOf(xr)) return [findingOf(undefined, 'NotPlanned', LACKS_NESTED_XR)];
    // Crossplane refers to a resource before it tries to create it.
    const references = xr.condition('Synced')?.status === 'False' ? [] : referencesOf(xr);
    const missing = references.filter((one) => this.cluster.named(one.typeAndName).length === 0);
    const needed = missing.filter((one) => one.aws ?? wrappedIn(one) ?? this.#composites.isXr(one));
    if (needed.length < missing.length)
      this.#notes.add(
        'The dump lacks composed resources of other kinds, such as Secrets, so changes to those do not show.',
      );
    const cause = `The dump lacks ${count(needed.length, 'resource')} of it: ${listOf(needed.map(titleOf))}. Dump \`managed,composite\`.`;
    return needed.length > 0 ? [findingOf(undefined, 'NotPlanned', cause)] : [];
  }

  #fail(object: Manifest, cause: string): [] {
    const findings = [findingOf(undefined, 'NotPlanned', cause)];
    this.#plans.set(idOf(object), { composite: titleOf(object), effects: NO_EFFECTS, changes: [], findings });
    return [];
  }
}

const unchanged = (xr: Manifest): Target => ({ live: xr, wanted: xr });

/** A deletion of its namespace or its XRD outranks a change of an XR, and the XR's own approval counts for that. */
function oneForEachXr(targets: readonly Target[]): Target[] {
  return Array.from(groupBy(targets, (one) => one.live ?? one).values(), (all) => {
    const deletions = all.filter(({ wanted }) => !wanted);
    return deletions.find(({ isApproved }) => isApproved) ?? deletions[0] ?? all[0];
  });
}

/** The annotation must have been in Git before, since the change removes the file that holds it. */
function isDeletionAllowed({ was, isApproved }: Edit): boolean {
  return isApproved ?? was?.annotation(ALLOW_DELETE) === 'true';
}

function approved(plan: Plan, isApproved: boolean | undefined): Plan {
  return { ...plan, changes: plan.changes.map((change) => ({ ...change, isApproved })) };
}

function sideOf(xr: Manifest, definitions: Definitions): Side {
  return { xr, xrd: definitions.xrdOf(xr), pipeline: definitions.pipelineFor(xr) };
}

function knownSide(xr: Manifest, definitions: Definitions): Side | undefined {
  try {
    return sideOf(xr, definitions);
  } catch (error) {
    if (error instanceof Unplannable) return undefined;
    throw error;
  }
}
