// One changed immutable field makes the provider refuse every update, and makes the resource unsafe to delete.
import * as z from 'zod';
import { restrictsAccess, siblingsIn } from '../aws/access.ts';
import { ERRORS, failsAs } from '../aws/errors.ts';
import { referrersOf, secretOf, wayBack } from '../aws/errors/cures.ts';
import { unknownFields } from '../aws/facts/index.ts';
import { deletionProtectionOf, holdsData, isReplaceable } from '../aws/kinds.ts';
import { PLACE_AND_NAME, type Repointing } from '../aws/repointing.ts';
import { EXTERNAL_NAME } from '../model/annotations.ts';
import { kubectl } from '../model/commands.ts';
import type { Composition, Gap } from '../model/composition.ts';
import type { Findings } from '../model/finding.ts';
import { formatPath, isUnrendered, textsIn, type Path } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows, isInUse, isOrphaned } from '../model/policies.ts';
import { listOf } from '../model/prose.ts';
import type { Edit, ObservedResource, Resource } from '../model/resource.ts';
import type { Rule, RuleContext } from '../model/rule.ts';
import { approvingChanges } from './approvals.ts';
import { gapOf, isSettling, keepInGap } from './gap.ts';
import { makeWay, REPLACE_FINDINGS, wasCreatedAsIs } from './replace.ts';
import { asObserved, keep, lasting } from './requests.ts';

const options = {
  replace: z
    .boolean()
    .default(false)
    .describe('Deletes and creates again a resource of a replaceable kind when an immutable field changes.'),
};

function heldMessage(fields: readonly Path[], wayOut: string): string {
  const names = fields.map((path) => {
    const secret = secretOf(path);
    if (secret) return `the value in the Secret of ${formatPath(secret)}`;
    return path.at(-1) === EXTERNAL_NAME ? `the ${EXTERNAL_NAME} annotation` : formatPath(path);
  });
  return `Once the resource exists, ${listOf(names) || 'a changed field'} cannot change, so no part of the new spec is applied. ${wayOut}`;
}

function parametersAmong(paths: readonly Path[]): Path[] {
  return paths.filter(([root]) => root === 'spec').map((path) => path.slice(2));
}

const HELD = {
  fields: parametersAmong,
  message: heldMessage,
  explains: [ERRORS.updateRefused],
};

const findings = {
  ImmutableChangeHeld: {
    severity: 'blocked',
    meaning: 'The provider would refuse a change, or it points at another object.',
    ...HELD,
  },
  ReplacementBlocked: {
    severity: 'blocked',
    meaning: 'The resource cannot be replaced, or that would not help.',
    ...HELD,
  },
  RepointingApproved: {
    severity: 'note',
    meaning: 'An approved change points at another object.',
    message: (changes: readonly Repointing[]) =>
      `The change of ${listOf(changes.map(({ field }) => field))} is approved. If it leads to another object, the old one stays in AWS, unmanaged.`,
  },
  ...REPLACE_FINDINGS,
} satisfies Findings;

export type ImmutableContext = RuleContext<typeof findings, typeof options>;

export const immutable: Rule<typeof findings, typeof options> = {
  name: 'immutable',
  options,
  findings,

  safeguard(context) {
    const { composition } = context;
    const added = composition.resources.filter((resource) => {
      const { authored, observed } = resource;
      if (!authored || !isReplaceable(authored)) return false;
      return observed ? isSettling(observed) : allows(authored, 'Create') && wantsReplacing(context, resource);
    });
    for (const resource of added) {
      // A rule that moved to another key would collide with its old self, and the gap would never end.
      const collidesWith = (removed: Manifest): boolean =>
        isReplaceable(removed) && (failsAs(resource.observed, 'duplicate') || resource.manifest.type === removed.type);
      composition.gaps.push({
        ...gapOf('immutable', resource, resource.observed ? 'always' : 'ifMissed'),
        collidesWith,
      });
    }
  },
};

/** An annotation on the live resource does not count: it is gone when the new one has to wait. */
export function wantsReplacing(context: ImmutableContext, { authored }: Resource): boolean {
  return (
    authored !== undefined && isReplaceable(authored) && context.optionsOf({ authored, observed: undefined }).replace
  );
}

/** Only a new parent may be a reason to replace. In another account or region, a typo would delete what works. */
export function holdRepointing(
  context: ImmutableContext,
  resource: ObservedResource,
  changes: readonly Repointing[],
  refused: readonly Path[],
  gap: Gap | undefined,
): void {
  const { observed } = resource;
  const fields = [...changes.map(({ path }) => path), ...refused];
  const isNewParent = changes.every(({ field }) => !PLACE_AND_NAME.includes(field));
  const isBlank = changes.some(({ value }) => value === 'none' || isUnrendered(value));
  if (gap && isBlank) {
    keepInGap(context, resource, gap, 'A value went blank, so this resource is kept as observed');
  } else if (isNewParent && !isBlank && wantsReplacing(context, resource)) {
    holdOrReplace(context, resource, fields, gap);
  } else {
    const wayOut =
      `The provider would abandon the object${observed.aws ? ' in AWS' : ''} for another, and create that one empty if it is not there. ` +
      `${isNewParent ? waysOut(context, resource, fields) : 'Revert the change.'} To approve it as it is, ${approvingChanges(changes, observed)}`;
    context.edit(resource, lasting(held(resource)), 'ImmutableChangeHeld', fields, wayOut);
  }
}

export function holdOrReplace(
  context: ImmutableContext,
  resource: ObservedResource,
  fields: readonly Path[],
  gap: Gap | undefined,
): void {
  if (gap && hasBlank(resource, fields)) {
    keepInGap(context, resource, gap, 'A value went blank, so this resource is kept as observed');
  } else if (!wantsReplacing(context, resource)) {
    context.edit(resource, held(resource), 'ImmutableChangeHeld', fields, waysOut(context, resource, fields));
  } else {
    const obstacle = obstacleToReplacing(resource, fields, context.composition);
    if (obstacle) context.edit(resource, held(resource), 'ReplacementBlocked', fields, obstacle);
    // Someone has deleted it already, and the new spec must not reach it while it terminates.
    else if (resource.observed.isBeingDeleted) context.edit(resource, held(resource), 'Replacing');
    else makeWay(context, resource);
  }
}

/** To apply part of a spec could do what nobody wrote, so only added protection gets through. */
export function held(resource: ObservedResource): Edit {
  const protection = deletionProtectionOf(resource.manifest);
  const isProtected = protection && resource.manifest.forProvider(protection.field) === protection.value;
  const kept = asObserved(resource);
  return { ...keep(isProtected ? kept.withParameter(protection.field, protection.value) : kept), holds: true };
}

function waysOut({ composition }: ImmutableContext, resource: ObservedResource, fields: readonly Path[]): string {
  const { observed } = resource;
  const isRefused = ERRORS.updateRefused(observed);
  const goBack = isRefused ? wayBack(observed, parametersAmong(fields)) : 'Revert the change';
  if (holdsData(observed)) {
    return `${goBack}. To make the change, compose a second resource under a new key and name, and move the data to it.${referrersOf(resource, composition)}`;
  }
  if (!isReplaceable(observed) || isOrphaned(observed) || isInUse(observed)) {
    return `${goBack}. To make the change, compose a replacement under a new key and name, and then remove this one.${referrersOf(resource, composition)}`;
  }
  if (observed.isBeingDeleted)
    return 'The resource is being deleted, and is created with the new spec once it is gone.';
  // Deleted while its update is being refused, it would make the provider delete and create with the new values.
  const byHand = isRefused ? '' : `, or run \`${kubectl('delete', observed)}\` and Crossplane creates the new one`;
  return `${goBack}, or set replace: true for the rule immutable${byHand}.`;
}

function hasBlank({ manifest }: Resource, fields: readonly Path[]): boolean {
  return fields.some((path) => textsIn(manifest.get(...path)).some(isUnrendered));
}

function obstacleToReplacing(
  resource: ObservedResource,
  fields: readonly Path[],
  composition: Composition,
): string | undefined {
  const { observed, manifest } = resource;
  if (hasBlank(resource, fields)) {
    return 'The new value is blank, as when a template cannot see its source, so the resource is not replaced.';
  }
  const unknown = unknownFields(manifest).filter(({ path }) => observed.get(...path) === undefined);
  if (unknown.length > 0) {
    const names = listOf(unknown.map(({ path }) => formatPath(path)));
    return `The resource is not replaced, because the new one could not be created: its kind has no field ${names}.`;
  }
  if (resource.isHandsOff)
    return 'The resource is not replaced while it is paused, or while its managementPolicies lack Create.';
  if (isOrphaned(observed) || isOrphaned(manifest)) {
    return 'The resource is not replaced, because it is orphaned and the old one would stay in AWS. Allow Delete, or revert the change.';
  }
  if (isInUse(observed)) return 'The resource is not replaced while a Usage protects it: see `kubectl get usages -A`.';
  if (restrictsAccess(observed, composition.indexed(siblingsIn))) {
    return `The resource is not replaced, because access may widen while it is missing. Compose the new one under a new key first, or if that does no harm, run \`${kubectl('delete', observed)}\`.`;
  }
  if (!wasCreatedAsIs(resource)) return undefined;
  return `The resource was created from this same spec, so replacing it again would not help. ${wayBack(observed, parametersAmong(fields), 'Write')}.`;
}
