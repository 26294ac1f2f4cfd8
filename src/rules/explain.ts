// Ready means only "exists": a resource stays Ready while AWS rejects every update. This rule says so on the XR.
import * as z from 'zod';
import { ADVICE } from '../aws/errors/advice.ts';
import { diagnose, type Diagnosis } from '../aws/errors/causes.ts';
import { factsOf } from '../aws/facts/index.ts';
import { EXTERNAL_NAME, PAUSED } from '../model/annotations.ts';
import { kubectl, kubectlAnnotate } from '../model/commands.ts';
import type { Findings, Statement } from '../model/finding.ts';
import { editsBetween } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows, isSupported } from '../model/policies.ts';
import type { Resource } from '../model/resource.ts';
import { defineRule, type RuleContext } from '../model/rule.ts';

const findings = {
  ...ADVICE,
  ErrorBeingMended: {
    severity: 'progressing',
    meaning: 'Another rule is fixing the error.',
    message: (rule: string) =>
      `The ${rule} rule is fixing this resource's error, which clears when the provider next tries.`,
  },
  FixAwaitsRetry: {
    severity: 'progressing',
    meaning: "The provider has yet to try another rule's fix.",
    message: (rule: string, error: Diagnosis) =>
      `The ${rule} rule's fix is in the spec, and the provider's last attempt failed (${error.cause}). ` +
      `Its next one should clear that. If this lasts, the fix has not worked: run \`${kubectl('describe', error.observed)}\`.`,
  },
  UnsupportedPolicies: {
    severity: 'warning',
    meaning: 'No provider supports this set of `managementPolicies`.',
    message:
      'The provider does not support this set of spec.managementPolicies, and will do nothing. ' +
      'Use "*" alone, Observe alone, or a set with both Observe and Create.',
  },
  IdNeverSaved: {
    severity: 'warning',
    meaning: 'Without `LateInitialize`, the provider never saves this ID.',
    message:
      "The provider learns this resource's ID when it creates it, and saves it only with LateInitialize, so it may " +
      'create a duplicate after a restart. Add LateInitialize to spec.managementPolicies.',
  },
  OrphanOverridden: {
    severity: 'warning',
    meaning: '`deletionPolicy: Orphan` has no effect: the policies list `Delete`, or the kind is namespaced.',
    message: (isNamespaced: boolean) =>
      isNamespaced
        ? 'spec.deletionPolicy is Orphan, but a namespaced kind has no such field. Remove it, and list every policy but Delete in spec.managementPolicies.'
        : 'spec.deletionPolicy is Orphan, but the Delete in spec.managementPolicies overrides it, so deleting this resource deletes it in AWS. Remove Delete from the list.',
  },
  ReadinessHeld: {
    severity: 'note',
    meaning: '`holdReady` marks the resource and the XR not ready.',
    message: 'holdReady keeps this resource and the composite not ready while an error blocks the resource.',
  },
  Paused: {
    severity: 'note',
    meaning: 'The resource is paused, so its errors are not reported.',
    message: (isAnnotated: boolean) =>
      `The provider leaves this resource alone, because ${isAnnotated ? `of its ${PAUSED} annotation. Remove that` : 'spec.managementPolicies is empty. List some'} to resume.`,
  },
  PauseLingers: {
    severity: 'progressing',
    meaning: 'The provider has yet to notice that a pause ended.',
    message: (observed: Manifest) =>
      'The provider still reports this resource as paused, though nothing pauses it, so no change reaches AWS yet. ' +
      `If this lasts, check that the provider runs, and wake it with any new annotation: \`${kubectlAnnotate(observed, 'resumed', 'true')}\`.`,
  },
} satisfies Findings;

const options = {
  holdReady: z.boolean().default(false).describe('Mark the composite not ready while an error blocks a resource.'),
};

type Context = RuleContext<typeof findings, typeof options>;

export const explain = defineRule({
  name: 'explain',
  diagnoses: 'errors',
  options,
  findings,
  review(context) {
    for (const resource of context.each(context.composition.resources)) {
      if (!resource.isEmitted || !resource.manifest.aws || !context.optionsOf(resource).enabled) continue;
      checkPolicies(resource, context);
      // A paused resource's conditions are old, and nothing will change them.
      if (resource.isPaused || resource.manifest.policies.length === 0)
        context.report(resource, 'Paused', resource.isPaused);
      else if (resource.observed && isStillReportedPaused(resource.observed))
        context.report(resource, 'PauseLingers', resource.observed);
      else explainError(resource, context);
    }
  },
});

function isStillReportedPaused(observed: Manifest): boolean {
  return (
    observed.condition('Synced')?.reason === 'ReconcilePaused' && !observed.isPaused && observed.policies.length > 0
  );
}

/** The provider never reports these faults, or only once it is too late. */
function checkPolicies(resource: Resource, context: Context): void {
  const manifest = resource.authored ?? resource.manifest;
  if (!isSupported(manifest.policies)) context.report(resource, 'UnsupportedPolicies');
  if (
    allows(manifest, 'Create') &&
    !allows(manifest, 'LateInitialize') &&
    factsOf(manifest)?.externalName === 'provider'
  ) {
    const isNamed = [resource.manifest, resource.observed].some((one) => one?.annotation(EXTERNAL_NAME));
    if (!isNamed) context.report(resource, 'IdNeverSaved');
  }
  if (manifest.deletionPolicy !== 'Orphan') return;
  const isNamespaced = manifest.aws?.namespaced === true;
  if (isNamespaced || manifest.policies.includes('Delete')) context.report(resource, 'OrphanOverridden', isNamespaced);
}

function explainError(resource: Resource, context: Context): void {
  const error = diagnose(resource, context.composition);
  if (!error) return;
  const handler = error.stopsProvider ? undefined : resource.errorHandling;
  const isExplained = handler?.error === 'explained';
  if (handler && !isExplained) {
    const isChanging = changesLiveObject(resource, error.observed);
    if (isChanging) context.report(resource, 'ErrorBeingMended', handler.rule);
    // A fix that takes several passes says so itself.
    if (isChanging || handler.severity === 'progressing') return;
    if (awaitsRetry(error.observed)) {
      context.report(resource, 'FixAwaitsRetry', handler.rule, error);
      return;
    }
  }
  if (!isExplained) context.report(resource, ...([error.cause, error] as Statement<typeof ADVICE>));
  if (context.optionsOf(resource).holdReady && (isExplained || !error.passes)) {
    context.edit(resource, { isUnreadyWhileBlocked: true }, 'ReadinessHeld');
  }
}

/** Whether the rules' edits, as opposed to the author's, make this pass apply something that is not there yet. */
function changesLiveObject({ authored, manifest }: Resource, observed: Manifest): boolean {
  return [['spec'], ['metadata', 'annotations', EXTERNAL_NAME]].some(
    (path) => editsBetween(authored?.get(...path), manifest.get(...path), observed.get(...path)).length > 0,
  );
}

/** LastAsyncOperation keeps an error until the next operation ends, and Synced until the provider's next look. */
function awaitsRetry(observed: Manifest): boolean {
  return observed.condition('Synced')?.status === 'True' || observed.isSyncedStale;
}
