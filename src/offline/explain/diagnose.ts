// Runs the function's own passes over a dump: one that only explains, and then those that show what it would do.
import { runPass } from '../../engine/pass.ts';
import { PAUSED } from '../../model/annotations.ts';
import { groupByEach } from '../../model/collections.ts';
import { kubectl } from '../../model/commands.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import { asList, compareText, type JsonObject } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { isManagedResource } from '../../model/policies.ts';
import { printable } from '../../model/prose.ts';
import type { Resource } from '../../model/resource.ts';
import { RULES } from '../../rules/index.ts';
import type { Cluster, Named } from '../cluster.ts';
import { UsageError } from '../errors.ts';
import { NO_XR, stepOf, type Slot, type Stack } from '../stack.ts';
import { compositeProblem, isCompositeOrClaim } from './composites.ts';
import { select, type Filter } from './filter.ts';
import { fixOf, type Fix } from './fixes.ts';
import { isPackage, PACKAGE_CONDITIONS, packageProblem } from './packages.ts';
import type { Problem } from './problem.ts';
import { isPending, Relations } from './relations.ts';
import { stuckFor, whatToDump } from './stuck.ts';
import { survivorsIn } from './survivors.ts';
import { causesOf, isStuck, rankOf } from './symptoms.ts';

/** With `partly`, the step makes its edit and a person must still act. `opt-in` needs an option that is off by default. */
export type Fixability = 'yes' | 'opt-in' | 'partly' | 'no';

interface Address extends Named {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Diagnosis extends Address {
  readonly code: string;
  readonly severity: Severity;
  /** The name of the XR that composes the resource. */
  readonly composite?: string;
  readonly claim?: Named;
  readonly message: string;
  readonly fields?: Finding['fields'];
  /** Whether adding the function would fix the error. */
  readonly mended: Fixability;
  /** What the rule that deals with this error would report. */
  readonly withFunction: readonly Pick<Finding, 'rule' | 'code' | 'message'>[];
  /** The conditions' messages. They can hold secrets, so only `--verbose` includes them. */
  readonly errors?: readonly string[];
  /** For a standalone resource that a rule would fix. Its values can hold secrets. */
  readonly fix?: Fix;
  /** The other objects whose findings come down to this one. */
  readonly waiting?: readonly Address[];
  /** The finding comes down to another. */
  readonly symptom?: true;
}

/** A diagnosis, before it is known how it relates to the others. */
interface Found extends Diagnosis {
  readonly object: Manifest;
}

export interface Report {
  /** How many managed resources were read. */
  readonly resources: number;
  /** How many XRs and claims were read, if any. */
  readonly composites?: number;
  /** How many packages, other providers' resources and the like were read, if any. */
  readonly others?: number;
  /** How many objects are not yet Ready or not yet deleted, if any. */
  readonly pending?: number;
  /** How many managed resources have no conditions, so that nothing can be told of them. */
  readonly unreconciled: number;
  /** The causes, worst first, and then the symptoms. */
  readonly findings: readonly Diagnosis[];
}

/** What one pass made of one resource. */
interface Result {
  readonly resource: Resource;
  readonly findings: Finding[];
}

export interface Settings extends Filter {
  /** In milliseconds since 1970. */
  readonly now: number;
  readonly verbose?: boolean;
}

interface Context extends Settings {
  readonly relations: Relations;
  /** The survivors whose XR is surely gone or going, so that no step runs for them. */
  readonly abandoned: ReadonlySet<Manifest>;
}

type Verdict = Pick<Finding, 'code' | 'severity' | 'message' | 'fields'> &
  Partial<Pick<Diagnosis, 'mended' | 'withFunction' | 'fix'>>;

const DIAGNOSES = new Map(RULES.map(({ name, diagnoses }) => [name, diagnoses]));
const ERRORS_ONLY = Object.fromEntries(RULES.map(({ name, diagnoses }) => [name, { enabled: diagnoses === 'errors' }]));
const EVERY_OPT_IN = Object.fromEntries(RULES.map(({ name, optIn = {} }) => [name, optIn as JsonObject]));

const POLICIES = ['managementPolicies', 'deletionPolicy'];
const FIXABLE_LOOP = 'This resource differs from AWS in a way that can make the provider repeat an update or a create.';

export function diagnose(cluster: Cluster, settings: Settings): Report {
  const relations = new Relations(cluster);
  const survivors = survivorsIn(cluster);
  const abandoned = new Set(survivors.filter(({ severity }) => severity === 'blocked').map(({ object }) => object));
  const context = { ...settings, relations, abandoned };
  const objects = cluster.objects.filter(isDiagnosed);
  const selected = select(objects, settings, relations);
  const found = [
    ...cluster.stacks().flatMap((stack) => diagnoseStack(stack, context)),
    ...objects.filter(({ aws }) => !aws).flatMap((object) => diagnoseOther(object, context)),
    ...survivors.map(({ object, owner, ...verdict }) => diagnosisOf(object, owner, verdict)),
  ];

  const read = [...selected];
  const [managed, composites] = [read.filter(({ aws }) => aws), read.filter(isCompositeOrClaim)];
  const unreconciled = managed.filter((one) => asList(one.get('status', 'conditions')).length === 0);
  return {
    resources: managed.length,
    composites: composites.length || undefined,
    others: read.length - managed.length - composites.length || undefined,
    pending: read.filter(isPending).length || undefined,
    unreconciled: unreconciled.length,
    findings: arranged(found, selected, relations),
  };
}

function isDiagnosed(object: Manifest): boolean {
  const isUnsynced = object.condition('Synced')?.status === 'False';
  return isManagedResource(object) || isCompositeOrClaim(object) || isPackage(object) || isUnsynced;
}

/** The findings on the selected objects and on their providers, and the causes of those, wherever they are. */
function arranged(found: readonly Found[], selected: ReadonlySet<Manifest>, relations: Relations): Diagnosis[] {
  const byName = found.toSorted(
    (a, b) =>
      compareText(a.namespace ?? '', b.namespace ?? '') ||
      compareText(a.composite ?? '', b.composite ?? '') ||
      compareText(a.name, b.name),
  );
  const causes = causesOf(byName, relations);
  const effects = groupByEach(byName, (one) => causes.get(one) ?? []);
  const packages = new Set([...selected].flatMap((object) => relations.packagesOf(object)));
  const asked = byName.filter(({ object }) => selected.has(object) || packages.has(object));
  const shown = new Set(asked.flatMap((one) => [one, ...(causes.get(one) ?? [])]));

  return byName
    .filter((one) => shown.has(one))
    .map((one): Diagnosis => {
      const { object, ...diagnosis } = one;
      const affected = new Set(effects.get(one)?.map((effect) => effect.object));
      const waiting = [...affected].filter((other) => other !== object).map(addressOf);
      return {
        ...diagnosis,
        claim: relations.claimOf(object),
        waiting: waiting.length > 0 ? waiting : undefined,
        symptom: effects.has(one) ? undefined : true,
      };
    })
    .sort(
      (a, b) =>
        Number(a.symptom ?? false) - Number(b.symptom ?? false) ||
        rankOf(a) - rankOf(b) ||
        // A finding that says why comes before one that says only how long.
        Number(isStuck(a)) - Number(isStuck(b)) ||
        (b.waiting?.length ?? 0) - (a.waiting?.length ?? 0),
    );
}

/** Anything but a managed resource of the AWS provider. */
function diagnoseOther(object: Manifest, context: Context): Found[] {
  const blocking = (problem?: Problem): Verdict[] => (problem ? [{ ...problem, severity: 'blocked' }] : []);
  if (isPackage(object)) return diagnosesOf(object, NO_XR, blocking(packageProblem(object)), context);
  const xr = context.relations.ownerOf(object) ?? NO_XR;
  if (!isCompositeOrClaim(object)) return diagnosesOf(object, xr, [], context);

  const found = diagnosesOf(object, xr, blocking(compositeProblem(object)), context);
  const isWaiting = found.length === 0 && object.condition('Ready')?.status === 'False';
  const advice = isWaiting ? whatToDump(object, context.relations) : undefined;
  if (advice === undefined) return found;
  const message = `This resource is not ready. ${advice}`;
  return [diagnosisOf(object, xr, { code: 'DumpIncomplete', severity: 'progressing', message })];
}

function diagnoseStack(stack: Stack, context: Context): Found[] {
  const today = resultsOf({ ...stack, slots: stack.slots.map(withLivePolicies) }, ERRORS_ONLY);
  const installed = resultsOf(stack, {});
  const optedIn = resultsOf(stack, EVERY_OPT_IN);
  return stack.slots.flatMap(({ key }) => {
    const observed = today.get(key)?.resource.observed;
    if (!observed) return [];
    const explained = today.get(key)?.findings.filter(isExplanation) ?? [];
    const others = installed.get(key)?.findings.filter((finding) => !isExplanation(finding)) ?? [];
    const error = explained.find(({ severity }) => severity === 'blocked' || severity === 'progressing');
    const handler = error && installed.get(key)?.resource.errorHandling?.rule;
    const remedies = others.filter(({ rule }) => rule === handler);
    // Functions do not run while an XR is being deleted.
    const mended = observed.isBeingDeleted ? 'no' : verdictOf(installed.get(key), optedIn.get(key));

    const fixes = others.filter(({ rule, severity }) => rule !== handler && isLoop(rule) && severity === 'repair');
    const isGone = ({ code }: Finding): boolean => !installed.get(key)?.findings.some((one) => one.code === code);
    const cleared = fixes.length > 0 ? explained.find((one) => one !== error && isGone(one)) : undefined;
    const remedied = (how: Fixability, withFunction: Finding[]): Partial<Verdict> => {
      const resource = installed.get(key)?.resource;
      // What needs an opt-in can lose data or cut off clients, so it gets no command to paste.
      const isByHand = resource && stack.xr === NO_XR && (how === 'yes' || how === 'partly');
      return { mended: how, withFunction, fix: isByHand ? fixOf(resource, withFunction) : undefined };
    };
    const verdicts = explained.map((one): Verdict => {
      if (one === error) return { ...one, ...remedied(mended, remedies) };
      return one === cleared ? { ...one, ...remedied('yes', fixes) } : one;
    });
    const loops = (cleared ? [] : fixes).map((fix): Verdict => ({
      code: fix.code,
      severity: 'warning',
      message: FIXABLE_LOOP,
      ...remedied('yes', [fix]),
    }));
    // Rules other than those for loops judge a resource by its siblings, which only a composed resource has.
    const isComposed = stack.xr !== NO_XR && !context.abandoned.has(observed);
    const faults = others.filter(
      (one) => one.rule !== handler && (isLoop(one.rule) ? one.severity !== 'repair' : isComposed && isFault(one)),
    );
    return diagnosesOf(observed, stack.xr, [...verdicts, ...loops, ...faults], context);
  });
}

/** The provider obeys a policy whoever set it, so one that was set by hand may be what stops the resource. */
function withLivePolicies(slot: Slot): Slot {
  const live = slot.observed.at(-1)?.manifest;
  const copy = (manifest: Manifest, field: string): Manifest =>
    manifest.with(['spec', field], live?.get('spec', field));
  const desired = slot.desired.map((one) => ({ ...one, manifest: POLICIES.reduce(copy, one.manifest) }));
  return { ...slot, desired };
}

function resultsOf(stack: Stack, rules: JsonObject): Map<string, Result> {
  const step = stepOf({ ...stack, input: { rules } });
  const { findings, fatal } = runPass(step);
  if (fatal !== undefined) throw new UsageError(printable(fatal));
  const results = new Map<string, Result>(
    step.composition.resources.map((one) => [one.key, { resource: one, findings: [] }]),
  );
  for (const finding of findings) results.get(finding.key)?.findings.push(finding);
  return results;
}

function isLoop(rule: string): boolean {
  return DIAGNOSES.get(rule) === 'loops';
}

function isExplanation({ rule }: Finding): boolean {
  return DIAGNOSES.get(rule) === 'errors';
}

/** Repairs and the steps of a rollout do not count as problems. */
function isFault({ severity }: Finding): boolean {
  return severity === 'blocked' || severity === 'warning';
}

function verdictOf(installed: Result | undefined, optedIn: Result | undefined): Fixability {
  const handling = installed?.resource.errorHandling;
  if (!handling) return 'no';
  const reports = (result: Result | undefined, severity: Severity): boolean =>
    result?.findings.some((one) => one.rule === handling.rule && one.severity === severity) === true;
  // Holding the change back clears the error, but does not fix it.
  if (handling.error === 'fixed' && !reports(installed, 'blocked')) return 'yes';
  if (reports(optedIn, 'progressing')) return 'opt-in';
  const { manifest, authored, isHeld } = installed.resource;
  return manifest !== authored && !isHeld ? 'partly' : 'no';
}

/** Adds that the object is not synced, or has been stuck for hours, unless an error already says so. */
function diagnosesOf(object: Manifest, xr: Manifest, verdicts: Verdict[], context: Context): Found[] {
  const { now, verbose, relations } = context;
  const known = [...verdicts, ...unsyncedBeyond(verdicts, object)];
  const passing = known.find(({ severity }) => severity === 'progressing');
  const isBlocked = known.some(({ severity }) => severity === 'blocked');
  const stuck = isBlocked ? undefined : stuckFor(object, now, relations, passing);
  const all: Verdict[] = stuck ? [...known, { ...stuck, severity: 'blocked' }] : known;
  const errors = verbose ? errorsOf(object) : [];
  return all.map((verdict) => diagnosisOf(object, xr, verdict, errors));
}

/** Every Synced=False gets a finding, whether or not anything is known about its kind. */
function unsyncedBeyond(verdicts: readonly Verdict[], object: Manifest): Verdict[] {
  const synced = object.condition('Synced');
  const isReported = verdicts.some(
    ({ code, severity }) => code === 'Paused' || severity === 'blocked' || severity === 'progressing',
  );
  if (synced?.status !== 'False' || isReported) return [];
  if (object.isPaused) {
    const message = `Nothing reconciles this resource while it is paused. To resume, run \`${kubectl('annotate', object, `${PAUSED}-`)}\`.`;
    return [{ code: 'Paused', severity: 'note', message }];
  }
  const details = `\`${kubectl('describe', object)}\` has its conditions and events.`;
  if (synced.reason === 'ReconcilePaused') {
    const message = `This resource was paused when it was last reconciled. ${details}`;
    return [{ code: 'Paused', severity: 'note', message }];
  }
  return [
    { code: 'NotSynced', severity: 'blocked', message: `This resource's controller reports an error. ${details}` },
  ];
}

function diagnosisOf(object: Manifest, xr: Manifest, verdict: Verdict, errors: string[] = []): Found {
  const { code, severity, message, fields, fix, mended = 'no', withFunction = [] } = verdict;
  return {
    ...{ object, code, severity, ...addressOf(object), composite: xr.name, message, fields, mended, fix },
    withFunction: withFunction.map(({ rule, code, message }) => ({ rule, code, message })),
    errors: errors.length > 0 && (severity === 'blocked' || severity === 'progressing') ? errors : undefined,
  };
}

function addressOf({ apiVersion, kind, name = '', namespace }: Manifest): Address {
  return { apiVersion, kind, name, namespace };
}

function errorsOf(object: Manifest): string[] {
  const failed = ['Synced', 'LastAsyncOperation', 'Ready', ...PACKAGE_CONDITIONS]
    .map((type) => object.condition(type))
    .filter((one) => one?.status === 'False');
  const messages = [...new Set(failed.flatMap((condition) => condition?.message ?? []))];
  // Synced repeats the last operation's error after a few words of its own.
  return messages.filter((message) => !messages.some((other) => other !== message && other.includes(message)));
}
