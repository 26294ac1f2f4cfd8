// In an update loop every condition is green, and one request cannot tell the loop from an update in flight. So this
// rule fixes the loops whose fix changes nothing in AWS, and only warns of the rest.
import { fieldNames, writerOf } from '../../aws/authorship.ts';
import { parseDocument } from '../../aws/documents.ts';
import {
  differencesByCause,
  missingCredentials,
  rivalKindOf,
  twinsOf,
  unstatedWarmThroughput,
} from '../../aws/drift/causes.ts';
import { formsOf } from '../../aws/drift/forms.ts';
import {
  isDowngrade,
  isOlderMajor,
  mustFollowUpgrade,
  outdatedFields,
  pendingVersion,
  runningVersion,
} from '../../aws/drift/one-way.ts';
import { ignoredReferences, type IgnoredReference } from '../../aws/drift/references.ts';
import { ACTIONS, droppedEmptyLists, lateInitializedActions } from '../../aws/drift/rewritten.ts';
import { failuresOf } from '../../aws/errors.ts';
import { existenceOf, wasCreateSent } from '../../aws/existence.ts';
import { factsOf } from '../../aws/facts/index.ts';
import { isOlder } from '../../aws/versions.ts';
import { hold } from '../../lifecycle/requests.ts';
import { EXTERNAL_NAME, RESOLVED_FROM, SAVED_ID, STATED_VERSION } from '../../model/annotations.ts';
import { asText, formatPath, isEqual, sortedJson } from '../../model/json.ts';
import { allows } from '../../model/policies.ts';
import type { ObservedResource, Resource } from '../../model/resource.ts';
import { defineRule, type RuleContext } from '../../model/rule.ts';
import { findings, VERSION } from './findings.ts';

type Context = RuleContext<typeof findings>;

export const drift = defineRule({
  name: 'drift',
  diagnoses: 'loops',
  findings,
  check(resource, context) {
    if (!isLive(resource)) return;
    if (allows(resource.manifest, 'Update')) {
      fixForms(resource, context);
      followEngine(resource, context);
      reportPendingUpgrade(resource, context);
      // Keeping the actions keeps what their references resolved to, which must not be a stale value.
      if (!checkReferences(resource, context).some(({ filled }) => filled[0] === ACTIONS))
        keepLateInit(resource, context);
    }
    if (mayStartFix(resource)) {
      if (resource.observed.reportedOtherwise.length > 0) refreshLateInit(resource, context);
      const id = idToSave(resource);
      if (id && !providerSavesId(resource)) saveId(resource, id, context);
    }
    if (!isWatched(resource) || failuresOf(resource.observed).length > 0) return;
    if (!resource.observed.isReady) {
      const missing = missingCredentials(resource.manifest);
      if (missing.length > 0 && existenceOf(resource.observed) === 'creating')
        context.report(resource, 'CredentialsUnset', missing);
    } else if (isSettled(resource)) {
      if (resource.observed.reportedOtherwise.length > 0) nameDifferences(resource, context);
      const [dropped, unstated] = [droppedEmptyLists(resource), unstatedWarmThroughput(resource.observed)];
      if (dropped.length > 0) context.report(resource, 'EmptyListDropped', dropped);
      if (unstated.length > 0) context.report(resource, 'WarmThroughputUnstated', unstated);
    }
  },
  safeguard: keepSavedIds,
});

/**
 * Where no new fix may start, one that is in the live spec stays. Taking it back is a change too, and if that reaches
 * an immutable field of a terminating resource, the provider creates the resource again.
 */
function mayStartFix({ isHandsOff, observed }: ObservedResource): boolean {
  return !isHandsOff && !observed.isBeingDeleted;
}

/** The provider applies no change to a resource that is paused or terminating. */
function isWatched({ isPaused, observed }: ObservedResource): boolean {
  return !isPaused && !observed.isBeingDeleted;
}

function fixForms(resource: ObservedResource, context: Context): void {
  const { observed } = resource;
  for (const [field, { code, fix }] of formsOf(resource.manifest)) {
    const stated = resource.manifest.forProvider(field);
    const fixed = stated && fix(stated, observed.atProvider(field), observed);
    if (fixed && (mayStartFix(resource) || isEqual(fixed, fix(stated, observed.forProvider(field), observed))))
      context.edit(resource, resource.manifest.withParameter(field, fixed), code, fieldNames([[field]]));
  }
}

function followEngine(resource: ObservedResource, context: Context): void {
  const { manifest, observed, origin } = resource;
  const stated = asText(manifest.forProvider(VERSION));
  // A blueprint guards its own version.
  if (origin || !stated) return;
  const [live, recorded] = [asText(observed.forProvider(VERSION)), observed.annotation(STATED_VERSION)];
  // A restore drops the status, and then only the spec that this rule wrote tells what AWS runs.
  const running = runningVersion(observed) ?? (recorded && live);
  if (!running || !isDowngrade(manifest, observed, stated, running)) return;
  if (!mayStartFix(resource) && live !== running) return;

  const before = recorded ?? live;
  const isBehind = isOlderMajor(stated, running);
  // A raise within the running major version is met already, since AWS has gone past it.
  const isRefused = isOlder(stated, before) || (isBehind && stated !== before);
  const edited = manifest.withParameter(VERSION, running).withAnnotation(STATED_VERSION, isRefused ? before : stated);
  if (isRefused) context.edit(resource, hold(edited), 'EngineDowngradeHeld', running);
  else if (isBehind) context.report(resource, 'EngineVersionBehind', running, stated);
  else if (mustFollowUpgrade(manifest, observed, stated, running))
    context.edit(resource, edited, 'EngineUpgradeFollowed', running);
}

/** Only older providers pass a lowered version on, so it counts as ignored once the provider has seen it. */
function reportPendingUpgrade(resource: ObservedResource, context: Context): void {
  const { manifest, observed } = resource;
  const stated = asText(manifest.forProvider(VERSION));
  const pending = stated && pendingVersion(observed);
  if (!pending || !isOlder(stated, pending) || !isWatched(resource)) return;
  if (observed.forProvider(VERSION) === stated && isSettled(resource))
    context.report(resource, 'EngineUpgradeStillPending', pending, stated);
  else context.report(resource, 'EngineUpgradeCalledOff', pending);
}

/** The rule never resolves a link itself, since installing the step would then change AWS. */
function checkReferences(resource: ObservedResource, context: Context): IgnoredReference[] {
  const recorded = resource.observed.annotation(RESOLVED_FROM);
  if (!isWatched(resource) && recorded === undefined) return [];
  const ignored = ignoredReferences(resource, context.composition, parseDocument(recorded));
  if (ignored.length === 0) return ignored;
  const origins = ignored.flatMap(({ filled, origin }) => (origin ? [[formatPath(filled), origin] as const] : []));
  const isRecorded = origins.length > 0 && (mayStartFix(resource) || recorded !== undefined);
  const record = isRecorded ? sortedJson(Object.fromEntries(origins)) : undefined;
  const manifest = record ? resource.manifest.withAnnotation(RESOLVED_FROM, record) : undefined;
  for (const one of ignored)
    context.edit(resource, { manifest }, one.isCertain ? 'ChangedReferenceIgnored' : 'ReferenceIgnored', resource, one);
  return ignored;
}

/** The edit only repeats what the live spec has, so it is safe even on a paused resource. */
function keepLateInit(resource: ObservedResource, context: Context): void {
  const actions = lateInitializedActions(resource);
  if (actions)
    context.edit(resource, resource.manifest.withParameter(ACTIONS, actions), 'LateInitKept', fieldNames([[ACTIONS]]));
}

/** One pass is enough. The edit makes the field Crossplane's, so the next apply, which leaves it out, removes it. */
function refreshLateInit(resource: ObservedResource, context: Context): void {
  for (const [field, actual] of outdatedFields(resource.manifest, resource.observed)) {
    if (writerOf(resource, [field]) !== 'provider') continue;
    context.edit(resource, resource.manifest.withParameter(field, actual), 'LateInitRefreshed', fieldNames([[field]]));
  }
}

/** The provider saves the ID before it sets Ready, so a Ready resource without one has lost that write. */
function providerSavesId({ manifest, observed }: ObservedResource): boolean {
  return allows(manifest, 'LateInitialize') && !(observed.isReady && wasCreateSent(observed));
}

/** The ID that the provider assigned, unless an author, a person or the provider has set the external name. */
function idToSave({ manifest, observed }: ObservedResource): string | undefined {
  const facts = factsOf(manifest);
  if (facts?.externalName !== 'provider' || !facts.externalNameIsId) return undefined;
  const [name, saved] = [observed.annotation(EXTERNAL_NAME), observed.annotation(SAVED_ID)];
  if ((name !== undefined && name !== saved) || manifest.annotation(EXTERNAL_NAME)) return undefined;
  return asText(observed.atProvider('id')) ?? saved;
}

function saveId(resource: Resource, id: string, context: Context): void {
  context.edit(resource, resource.manifest.withAnnotation(EXTERNAL_NAME, id).withAnnotation(SAVED_ID, id), 'IdSaved');
}

/** An annotation that only this function applies is removed on the first pass that leaves it out. */
function keepSavedIds(context: Context): void {
  for (const resource of context.each(context.composition.resources)) {
    if (!resource.observed?.annotation(SAVED_ID) || !resource.isApplied || !isLive(resource)) continue;
    const id = idToSave(resource);
    if (id) saveId(resource, id, context);
  }
}

function isLive(resource: Resource): resource is ObservedResource {
  const { observed, manifest } = resource;
  return observed?.kind === manifest.kind && observed.aws?.service === manifest.aws?.service;
}

/** The provider may update the resource and has seen this spec, and no other rule has a change under way. */
function isSettled({ observed, log }: ObservedResource): boolean {
  if (observed.condition('Synced')?.status !== 'True' || observed.isSyncedStale) return false;
  return (
    allows(observed, 'Update') &&
    !log.some(({ finding: { severity } }) => severity === 'blocked' || severity === 'progressing')
  );
}

function nameDifferences(resource: ObservedResource, context: Context): void {
  for (const [cause, paths] of differencesByCause(resource, context.composition)) {
    if (cause === 'BareTaskFamily') context.report(resource, cause);
    else if (cause === 'ManagedTwice') context.report(resource, cause, paths, twinsOf(resource, context.composition));
    else if (cause === 'FieldOwnsAll')
      for (const path of paths)
        context.report(resource, cause, resource, [path], rivalKindOf(resource.observed, path) ?? '');
    else if (cause) context.report(resource, cause, resource, paths);
  }
}
