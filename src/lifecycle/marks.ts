// What the step remembers on the resources that it emits. None of it changes anything in AWS.
import { hasNoExpiry } from '../effects/expiry.ts';
import {
  ALLOW_DELETE,
  BOUND_TO,
  CREATED_AT,
  DELETE_VOID,
  HELD_REVISION,
  isMark,
  KEPT,
  MOVING_TO,
  NO_EXPIRY,
  PREFIX,
} from '../model/annotations.ts';
import type { Composition } from '../model/composition.ts';
import { composerShareOf } from '../model/managed-fields.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { faultsInApprovals } from './approvals.ts';
import type { ProtectContext } from './protect.ts';
import { watchCreation } from './recreation.ts';

type Marks = Record<string, string | undefined>;

/** Runs once each key has its fate. */
export function mark(context: ProtectContext, isAudit: boolean): void {
  for (const resource of context.composition.resources) {
    reportIdleApprovals(context, resource);
    // A moving object has to be the same under both of its keys, so it keeps the marks that it has.
    if (!resource.isEmitted || !isObserved(resource) || resource.request?.to === 'move') continue;
    const marks = context.optionsOf(resource).enabled
      ? {
          ...voidEarlyApproval(context, resource),
          [CREATED_AT]: watchCreation(context, resource),
          [NO_EXPIRY]: hasNoExpiry(resource, context.composition) ? 'true' : undefined,
        }
      : remembered(resource, isAudit ? [DELETE_VOID, CREATED_AT, NO_EXPIRY] : []);
    // A copy of the observed object has its old marks. A spec has marks only from an earlier run, and keeps those.
    if (resource.fate === 'kept') {
      resource.marks = { ...marks, [KEPT]: resource.keptAs, [MOVING_TO]: undefined };
    } else if (Object.values(marks).some(Boolean)) {
      resource.marks = Object.fromEntries(Object.entries(marks).filter(([, value]) => value));
    }
  }
}

/** Findings tell a person to write these. */
const SET_BY_HAND = [BOUND_TO, HELD_REVISION];

/**
 * Runs last. Leaving a mark out removes it only if the Composition alone owns it, which a restore from backup ends. An
 * empty value takes the mark over, counts as no mark, and is left out in the next pass.
 */
export function takeBackMarks({ resources }: Composition): void {
  for (const resource of resources) {
    const { observed, manifest, marks, request } = resource;
    if (!resource.isEmitted || !observed?.isOfSameType(manifest) || request?.to === 'move') continue;
    for (const name of observed.annotationsUnder(PREFIX)) {
      const wanted = marks && name in marks ? marks[name] : manifest.annotation(name);
      if (wanted || !isMark(name) || SET_BY_HAND.includes(name) || !observed.annotation(name)) continue;
      if ((composerShareOf(observed, ['metadata', 'annotations', name]) ?? 'sole') !== 'sole')
        resource.marks = { ...resource.marks, [name]: '' };
    }
  }
}

function reportIdleApprovals(context: ProtectContext, resource: Resource): void {
  const { authored, observed, removal, movedTo } = resource;
  const isComposed = authored?.isOfSameType(observed ?? authored) === true;
  if (removal && isComposed) context.report(resource, 'RemovedStillComposed');
  const target = movedTo.map((key) => context.composition.get(key)).find((one) => one?.authored && !one.observed);
  if (target && observed && isComposed && !authored.annotation(MOVING_TO))
    context.report(resource, 'MovedStillComposed', target.key);
  for (const [annotation, fault] of faultsInApprovals(observed))
    context.report(resource, 'BadApproval', annotation, fault);
}

function remembered({ observed }: ObservedResource, names: readonly string[]): Marks {
  return Object.fromEntries(names.map((name) => [name, observed.annotation(name)]));
}

/** An approval that was given before there was a deletion to approve would cover any later typo. */
function voidEarlyApproval(context: ProtectContext, resource: ObservedResource): Marks | undefined {
  const { authored, observed } = resource;
  const given = observed.annotation(ALLOW_DELETE);
  if (given === undefined) return resource.fate === 'kept' ? { [DELETE_VOID]: undefined } : undefined;
  // Applying "false" again could undo an approval that a person gives just then.
  if (given !== 'true') return { [DELETE_VOID]: undefined, [ALLOW_DELETE]: undefined };
  if (!observed.isOfSameType(authored)) {
    // Only another value takes the annotation over from the person who wrote it. The next pass then removes it.
    return observed.annotation(DELETE_VOID) ? { [DELETE_VOID]: undefined, [ALLOW_DELETE]: 'false' } : undefined;
  }
  if (authored?.annotation(ALLOW_DELETE) !== undefined) return { [DELETE_VOID]: undefined };
  if (composerShareOf(observed, ['metadata', 'annotations', ALLOW_DELETE]) === 'sole')
    return { [ALLOW_DELETE]: undefined };
  context.report(resource, 'AllowDeleteVoid', observed);
  return { [DELETE_VOID]: 'true' };
}
