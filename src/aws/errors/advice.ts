// What to tell a person about each cause of a provider error. It names fields and commands, and quotes only what quote.ts lets through.
import { ALLOW_RECREATE, EXTERNAL_CREATE_PREFIX, EXTERNAL_NAME } from '../../model/annotations.ts';
import { groupBy } from '../../model/collections.ts';
import { kubectl, kubectlAnnotate } from '../../model/commands.ts';
import type { Declaration } from '../../model/finding.ts';
import { formatPath, isBlank, type Path } from '../../model/json.ts';
import { allows } from '../../model/policies.ts';
import { fieldNames, isSafeToRemove, lateInitCure, removalOf, writerOf } from '../authorship.ts';
import { TASK_DEFINITION, tracksLatest } from '../ecs/revisions.ts';
import { suggestedDeadline } from '../errors.ts';
import { fieldFacts } from '../facts/index.ts';
import { holdsData, isReplaceable } from '../kinds.ts';
import type { CauseName, Diagnosis } from './causes.ts';
import { externalNameForm, referrersOf, wayBack } from './cures.ts';
import { specAt } from './fields.ts';

const describe = ({ observed }: Diagnosis): string => `\`${kubectl('describe', observed)}\``;
const adopt = ({ observed, externalName }: Diagnosis): string =>
  `\`${kubectlAnnotate(observed, EXTERNAL_NAME, externalName ?? 'ID')}\`` +
  (externalName ? '' : `, where ID is ${externalNameForm(observed)}`);
const nameForm = ({ observed }: Diagnosis): string => `For this kind it is ${externalNameForm(observed)}.`;
/** Ends a sentence with AWS's code and the error's own words. */
const because = (error: Diagnosis): string => `${code(error)}${error.quote && `: "${error.quote}"`}.`;
const code = ({ awsCode }: Diagnosis): string => awsCode && ` (${awsCode})`;
const fields = (error: Diagnosis, otherwise = 'a field'): string => fieldNames(error.fields) || otherwise;
/** Where the error names no field, those that the update changes are the suspects. */
const suspects = ({ fields, changed }: Diagnosis): readonly Path[] => (fields.length > 0 ? fields : changed);
const changes = ({ changed }: Diagnosis): string =>
  changed.length > 0 ? `The update changes ${fieldNames(changed)}. ` : '';
const blamed = (error: Diagnosis): string => fieldNames(error.blamed);
const seeMore = (error: Diagnosis): string => `Run ${describe(error)} for the whole error.`;
const has = ({ observed }: Diagnosis, field: string): boolean => fieldFacts(observed, field) !== undefined;
const region = (error: Diagnosis): string[] => (has(error, 'region') ? ['region'] : []);
const orEnforce = (rule: string, error: Diagnosis): string =>
  `If the spec in ${describe(error)} already has the fix, which the ${rule} rule makes when it is allowed to, the provider has yet to retry.`;

const KUBERNETES_CURES: Partial<Record<Diagnosis['case'] & string, string>> = {
  namespaceTerminating:
    'The provider needs a ProviderConfigUsage, which it cannot create in a namespace that is being deleted, so this never clears. ' +
    "Delete the object in AWS yourself, unless it is to stay, and then remove this resource's finalizer. Next time, delete the resources before their namespace",
  admission: 'An admission policy or webhook denies the write. Do what it asks, or exempt the provider',
  conversion:
    "A provider's conversion webhook does not answer or fails. Check that its pod runs (`kubectl get providers`), and that the API server can reach its port 9443",
  webhook: 'An admission webhook does not answer. Check that its pod runs, and that the API server can reach it',
  rbac: "The provider's service account lacks a permission in the cluster. Check its revision (`kubectl get providerrevisions`) and Crossplane's RBAC manager",
};

type Advice = Declaration<[Diagnosis]> & { readonly message: (error: Diagnosis) => string };

export const ADVICE = completed({
  ImmutableField: {
    severity: 'blocked',
    meaning: 'The provider refuses a change that needs a replacement.',
    message: explainRefusal,
  },
  RecreationRefused: {
    severity: 'blocked',
    meaning: 'The guard stops the provider from creating an empty copy.',
    message: ({ observed }) =>
      `This ${observed.kind} held data, and the provider no longer finds it in AWS. The guard stops it from creating an ` +
      'empty one. Restore it in AWS, or revert a change of its provider config, region or external name. To have it ' +
      `created again, EMPTY, run this before the time in it: \`${kubectlAnnotate(observed, ALLOW_RECREATE, suggestedDeadline(observed))}\``,
  },
  KubernetesError: {
    severity: 'blocked',
    meaning: "The API server or a webhook fails the provider's request.",
    message: (error) =>
      'Kubernetes, not AWS, fails a request of the provider. ' +
      `${(error.case && KUBERNETES_CURES[error.case]) ?? "Check the API server's health, and the namespace's quotas"}; ${describe(error)} has the details.`,
  },
  SettingBelongsToCluster: {
    severity: 'blocked',
    meaning: 'An Aurora instance has a setting of its cluster.',
    message: (error) =>
      error.case === 'backupWindow'
        ? 'AWS refuses spec.forProvider.preferredBackupWindow on an Aurora instance, and the provider may have filled ' +
          `it in itself. Set it to "" here, and give the window to the Cluster. ${orEnforce('aurora-instance', error)}`
        : `AWS refuses a setting that only the instance's Cluster may have${because(error)} Move it there; ${describe(error)} has the details.`,
  },
  AllocatedStorageRefused: {
    severity: 'blocked',
    meaning: 'Aurora refuses `allocatedStorage`. The cluster may be gone from AWS.',
    fields: ['snapshotIdentifier'],
    message: (error) =>
      'AWS refuses spec.forProvider.allocatedStorage on a new Aurora cluster. If the provider filled it in, the cluster ' +
      `is gone from AWS and would come back empty: set snapshotIdentifier before you remove the field. ${orEnforce('aurora-cluster', error)}`,
  },
  AuthTokenNeedsTls: {
    severity: 'blocked',
    meaning: 'The provider sends a token to a cache without TLS.',
    message: (error) =>
      (error.observed.parameter('authTokenSecretRef')
        ? 'AWS takes spec.forProvider.authTokenSecretRef only once transitEncryptionMode is required. ' +
          'Turn TLS on first, as preferred and then as required. '
        : 'The provider defaults spec.forProvider.authTokenUpdateStrategy to ROTATE, and so sends an empty token to a ' +
          'cache without TLS. Set the field to "", in v1beta2. ') + orEnforce('elasticache-auth', error),
  },
  AuthStrategyNeedsToken: {
    severity: 'blocked',
    meaning: 'A cache has `authTokenUpdateStrategy` and no token.',
    message: (error) =>
      'The provider refuses spec.forProvider.authTokenUpdateStrategy as ROTATE or SET without a token. ' +
      `Set it to DELETE, or add authTokenSecretRef. ${orEnforce('elasticache-auth', error)}`,
  },
  CreateResultUnknown: {
    severity: 'blocked',
    meaning: 'A create was interrupted, so a person must check AWS.',
    message: (error) =>
      'The provider was interrupted while creating this resource, and will not risk a duplicate. ' +
      `If the resource exists in AWS, first run ${adopt(error)}. ` +
      `Then run \`${kubectl('annotate', error.observed, `${EXTERNAL_CREATE_PREFIX}pending-`)}\`.`,
  },
  PoliciesRefused: {
    severity: 'blocked',
    meaning: 'The provider refuses the `managementPolicies`.',
    message: (error) =>
      error.case === 'featureOff'
        ? 'spec.managementPolicies is set, but the provider runs without that feature. ' +
          'Remove the field, or add --enable-management-policies to its runtime config (`kubectl get deploymentruntimeconfigs`).'
        : 'The installed provider does not support this set of spec.managementPolicies, and does nothing. ' +
          'Use ["*"], ["Observe"] or a set with Observe and Create, or upgrade it (`kubectl get providers`).',
  },
  ProviderConfigMissing: {
    severity: 'blocked',
    meaning: '`providerConfigRef` names nothing.',
    message: ({ observed }) =>
      'spec.providerConfigRef, which is "default" if unset, names a ProviderConfig that does not exist. Create it, or name one from ' +
      (observed.aws?.namespaced
        ? '`kubectl get clusterproviderconfigs.aws.m.upbound.io,providerconfigs.aws.m.upbound.io -A`.'
        : '`kubectl get providerconfigs.aws.upbound.io`.'),
  },
  SecretMissing: {
    severity: 'blocked',
    meaning: 'The provider cannot read a Secret.',
    message: (error) =>
      `The provider cannot read the Secret of ${fields(error)}. ` +
      `Create the Secret or correct its name and namespace, which ${describe(error)} shows.`,
  },
  ConnectionSecretRefused: {
    severity: 'blocked',
    meaning: 'The provider cannot write the connection Secret.',
    message: (error) =>
      'The provider cannot write the Secret of spec.writeConnectionSecretToRef. Its namespace must exist, and no ' +
      `other resource may write a Secret of that name; ${describe(error)} says which it is.`,
  },
  SpecUpdateRejected: {
    severity: 'blocked',
    meaning: 'The API server rejects what the provider late-initialized.',
    message: (error) =>
      `The API server rejects the provider's own update of ${fields(error)}, so the external name may not be saved ` +
      `either. State a value for that field; ${describe(error)} says what is wrong with it.`,
  },
  WaitingForReference: {
    severity: 'progressing',
    meaning: "A reference's target is not ready.",
    message: (error) =>
      `Waiting for the target of ${fields(error, 'a reference')} to become ready. ` +
      'If this lasts, look at that resource in `kubectl get managed`.',
  },
  ReferenceNotFound: {
    severity: 'blocked',
    meaning: 'A reference or selector finds nothing.',
    message: (error) => {
      const link = fields(error, 'a reference');
      if (error.case === 'otherGroup')
        return (
          `The provider looks for the target of ${link} among the cluster-scoped kinds, which is a provider bug. ` +
          'Upgrade the provider (`kubectl get providers`), or state the value itself.'
        );
      return error.case === 'kindMissing'
        ? `The provider cannot read the kind that ${link} points at. Each AWS service has a ` +
            "provider of its own: install the target's (`kubectl get providers`), or state the value itself."
        : `${error.target ? `No ${error.target}` : 'Nothing'} matches ${link}, and this composite composes none that will. ` +
            'Create the target, or correct the name or labels against `kubectl get managed --show-labels`. ' +
            'For a target of another kind, state the value itself.';
    },
  },
  ConflictingArguments: {
    severity: 'blocked',
    meaning: 'Fields that exclude each other are set.',
    message: (error) => {
      const filled = error.fields.filter((path) => writerOf(error.resource, path) === 'provider');
      return (
        `${fields(error, 'Some fields')} cannot be set together. ` +
        (filled.length > 0
          ? byWriter({ ...error, fields: spareOf(error, filled) }, '')
          : `Remove one; ${describe(error)} has the details.`)
      );
    },
  },
  MissingArgument: {
    severity: 'blocked',
    meaning: 'The provider needs a field that the CRD does not require.',
    message: (error) =>
      `The provider asks for ${fields(error)}. ` +
      (error.fields.length > 0 && error.fields.every((path) => !isBlank(specAt(error.observed, path)))
        ? "The spec has that, so the provider may not pass it on: look for this in the provider's issues"
        : 'Set what is missing') +
      `; ${describe(error)} has the details.`,
  },
  InvalidArgument: {
    severity: 'blocked',
    meaning: "Terraform's validation refuses a value.",
    message: (error) =>
      `The provider refuses the value of ${fields(error)}; ${describe(error)} says what is allowed. ${byWriter(error, 'Correct what you stated.')}`,
  },
  ExternalResourceMissing: {
    severity: 'blocked',
    meaning: 'An observe-only resource is not found in AWS.',
    fields: region,
    message: (error) =>
      'The provider may not create this resource, and does not find it in AWS. ' +
      (error.case === 'unnamed'
        ? `It has no ${EXTERNAL_NAME} annotation, and a label of that name does not count. `
        : '') +
      `Check the account${has(error, 'region') ? ', spec.forProvider.region' : ''} and the ${EXTERNAL_NAME} annotation in ${describe(error)}. ` +
      `${nameForm(error)} If all are right, state the fields that identify the resource too.`,
  },
  UpdateLoop: {
    severity: 'blocked',
    meaning: 'AWS refuses an update that changes nothing.',
    message: (error) =>
      `The provider repeats an update that changes nothing, since AWS reports ${fields(error, 'a value')} in another form. ` +
      byWriter(error, `State what status.atProvider shows in ${describe(error)}, blocks that are turned off included.`),
  },
  GlobalMember: {
    severity: 'blocked',
    meaning: 'The change belongs on the global cluster or datastore.',
    fields: suspects,
    message: (error) =>
      `${changes(error)}AWS refuses the update because this resource is a member of a global cluster or datastore. ` +
      `Make such changes on the global resource, and state here what status.atProvider shows in ${describe(error)}. ` +
      'If nothing differs, leave Update out of spec.managementPolicies.',
  },
  ProviderFault: {
    severity: 'blocked',
    meaning: 'The provider panics, or its state is inconsistent.',
    message: (error) =>
      `The provider has hit an internal error${error.fields.length > 0 ? ` on ${fields(error)}` : ''}. ` +
      (error.case === 'undecodable'
        ? 'A stored value has another type than this release expects, as after an upgrade: correct its type, in the status too. '
        : 'Restart its pod, which clears what it remembers of this resource. ') +
      `If the error in ${describe(error)} comes back, look for it in the provider's issues, or report it.`,
  },
  Throttled: {
    severity: 'progressing',
    meaning: 'AWS throttles the provider.',
    message: () =>
      'AWS is throttling the provider, which will retry. ' +
      'If this lasts, lower --max-reconcile-rate in its runtime config (`kubectl get deploymentruntimeconfigs`).',
  },
  AwsUnreachable: {
    severity: 'blocked',
    meaning: "The provider cannot reach AWS's endpoint.",
    fields: region,
    message: (error) =>
      `The provider cannot reach AWS. Check ${has(error, 'region') ? 'spec.forProvider.region, and ' : ''}the provider pod's DNS, proxy and egress; ` +
      `${describe(error)} names the endpoint.`,
  },
  WrongRegion: {
    severity: 'blocked',
    meaning: 'The region is missing or wrong.',
    fields: region,
    message: (error) =>
      (has(error, 'region')
        ? `spec.forProvider.region is missing, is not a valid region, or is not where the resource is${code(error)}. Correct it`
        : `The provider has no valid region${code(error)}, and this kind has no field for one. Check the endpoint settings of its ProviderConfig`) +
      `; ${describe(error)} has the details.`,
  },
  CredentialsFailed: {
    severity: 'blocked',
    meaning: "The provider's credentials are missing, expired or refused.",
    message: (error) =>
      `The provider cannot sign in to AWS${code(error)}. Check the Secret, or the role and its trust policy, and any endpoint ` +
      `of the ProviderConfig that spec.providerConfigRef names; ${describe(error)} has the details.`,
  },
  BadExternalName: {
    severity: 'blocked',
    meaning: 'The external name has the wrong form.',
    message: (error) =>
      `The ${EXTERNAL_NAME} annotation is not ${error.case === 'mskName' ? 'the ARN, and MSK answers that with a 403' : 'in the form that the provider expects'}. ${nameForm(error)} ` +
      'To adopt what exists in AWS, correct the annotation. To create a new resource, take the annotation out of the Composition and run ' +
      `\`${kubectl('annotate', error.observed, `${EXTERNAL_NAME}-`)}\`. An older provider remembers the bad name until it restarts.`,
  },
  AccessDenied: {
    severity: 'blocked',
    meaning: 'IAM denies a call.',
    message: explainDenial,
  },
  DeletionRefused: {
    severity: 'blocked',
    meaning: 'The resource is in use, not empty, protected, or lacks a final snapshot setting.',
    message: (error) =>
      `${error.awsCode ? 'AWS' : 'The provider'} refuses to delete this resource${because(error)} ` +
      (error.fields.length > 0
        ? `Give the final snapshot a name that no snapshot has, or skip it (${fields(error)})`
        : 'If it is meant to go, with all that it holds, clear that obstacle in AWS, or wait if that is being deleted too') +
      `; ${describe(error)} has the details.`,
  },
  AlreadyExists: {
    severity: 'blocked',
    meaning: 'A name or another unique value is taken.',
    fields: suspects,
    message: explainDuplicate,
  },
  ResourceBusy: {
    severity: 'progressing',
    meaning: 'Another change is under way.',
    message: (error) =>
      `The resource is busy or in the wrong state${because(error)} The provider will retry. If this lasts, run ${describe(error)}.`,
  },
  QuotaExceeded: {
    severity: 'blocked',
    meaning: 'The account has reached a quota.',
    message: (error) =>
      `The account has reached a limit${because(error)} Use less, or ask for more in Service Quotas if it can be raised; ${describe(error)} has the details.`,
  },
  DependencyNotFound: {
    severity: 'blocked',
    meaning: 'AWS cannot find something that a field names.',
    message: (error) =>
      `${changes(error)}AWS cannot find ${blamed(error) ? `what ${blamed(error)} names` : 'something that the request needs'}${because(error)} ` +
      `${byWriter(error, 'Check that it exists in this account and region, and that the provider may use it.')} ${seeMore(error)}`,
  },
  ParameterRefused: {
    severity: 'blocked',
    meaning: 'AWS refuses a value.',
    fields: suspects,
    message: (error) =>
      `${changes(error)}AWS refuses ${blamed(error) || 'the request'}${because(error)} ` +
      byWriter(
        { ...error, fields: suspects(error) },
        error.case === 'reading'
          ? `The provider was only reading, so check the ${EXTERNAL_NAME} annotation and the fields that identify the resource.`
          : 'If that reason is about what you stated, correct the spec.',
      ) +
      ` ${seeMore(error)}`,
  },
  OperationFailed: {
    severity: 'blocked',
    meaning: 'AWS took the request, which then failed or timed out.',
    message: (error) =>
      `AWS took the request, but the resource then failed or timed out${error.awsCode ? because(error) : '.'} ` +
      `Look at its events or health in AWS; ${describe(error)} has its last state.`,
  },
  ProviderError: {
    severity: 'blocked',
    meaning: 'The provider reports some other error.',
    fields: suspects,
    message: (error) =>
      `${changes(error)}${error.awsCode ? "AWS fails the provider's call" : 'The provider cannot reconcile this resource'}${because(error)} ` +
      `${error.fields.length > 0 ? `The error mentions ${fields(error)}. ` : ''}${seeMore(error)}`,
  },
});

/** Advice is about the error's fields by default. A known provider fault goes first, since the spec may be correct. */
function completed(usual: Record<CauseName, Advice>): Record<CauseName, Advice> {
  const extended = Object.entries(usual).map(([cause, advice]) => {
    const message = (error: Diagnosis): string =>
      standingOf(error) + (error.fault ? `${error.fault} If that is not the cause: ` : '') + advice.message(error);
    return [cause, { fields: (error: Diagnosis) => error.fields, ...advice, message }];
  });
  return Object.fromEntries(extended) as Record<CauseName, Advice>;
}

/** What is so of the resource whatever the cause, and changes what a person should do. */
function standingOf({ observed, isGone }: Diagnosis): string {
  if (observed.isBeingDeleted) return 'This resource is being deleted. ';
  if (!isGone) return '';
  const isRecreated = allows(observed, 'Create') && holdsData(observed);
  return `What this resource stood for is gone from AWS${isRecreated ? ', and once this error clears, the provider creates it again without its data' : ''}. `;
}

function explainDenial(error: Diagnosis): string {
  const action = error.action ?? 'access';
  if (error.case === 'removing') {
    return (
      `The update would remove what only AWS has in ${fields(error)}, and AWS denies the provider ${action}${code(error)}. ` +
      `That may be a guardrail, so state what status.atProvider shows there (${describe(error)}). If it is meant to go, ask its owner to remove it.`
    );
  }
  if (error.case === 'passedRole') {
    return (
      `AWS took the provider's call, and was then denied ${action}${because(error)} ` +
      `Check the role that the error names, which may be one that the spec gives to the service; ${describe(error)} has its name.`
    );
  }
  return (
    `${changes(error)}AWS denies the provider ${action}${because(error)} ` +
    'Check that the error names the role that you expect of spec.providerConfigRef, and allow the call for it. If a service control policy, a boundary ' +
    `or the target's own policy denies it, ask its owner what it requires; ${describe(error)} has the details.` +
    (error.case === 'newBucket' ? ' If the role may read buckets, another account has this name: choose another.' : '')
  );
}

function explainDuplicate(error: Diagnosis): string {
  // A resource that is being updated is in AWS already, so to adopt another would abandon it.
  if (error.case === 'updating') {
    return (
      `${changes(error)}Something else in AWS already has what ${blamed(error) || 'this change'} asks for${because(error)} ` +
      `Free it there, or choose another value; ${describe(error)} says what it is.`
    );
  }
  if (error.case === 'restorable') {
    return (
      `AWS keeps the name for a deleted resource that can still be restored${code(error)}. ` +
      `Restore that in AWS and run ${adopt(error)}. Or choose another name.`
    );
  }
  if (error.case === 'otherAccount')
    return `Another AWS account has the name in ${describe(error)}${code(error)}. Choose another.`;
  const lookup = `the ${EXTERNAL_NAME} annotation`;
  if (error.case === 'forgotten') {
    return (
      `The provider has lost track of this resource, and tries to create it again${code(error)}. Do not rename or delete it. ` +
      (error.observed.annotation(EXTERNAL_NAME)
        ? `Check ${lookup} against status.atProvider in ${describe(error)}. ${nameForm(error)}`
        : `Run ${adopt(error)}.`)
    );
  }
  return (
    `AWS already has a resource like this one${because(error)} ` +
    (error.case === 'named'
      ? `The provider does not find it by ${lookup}. If it is yours, check that annotation. ${nameForm(error)} `
      : `If it is yours, adopt it: run ${adopt(error)}. `) +
    `If it is not yours, change what must be unique, such as ${blamed(error) || 'the name'}.`
  );
}

/** What to do about the error's fields depends on who wrote each. `advice` is for the author's own. */
function byWriter({ cause, resource, observed, fields }: Diagnosis, advice: string): string {
  const written = groupBy(fields, (path) => writerOf(resource, path));
  const [copied, resolved, unset, wired] = (['provider', 'reference', 'nobody', 'step'] as const).map((writer) =>
    written.get(writer),
  );
  // Removing one of two conflicting fields resets nothing in AWS, because the other still states the setting.
  const mayGo = cause === 'ConflictingArguments' || copied?.every((path) => isSafeToRemove(observed, path));
  return [
    copied &&
      `The provider itself copied ${fieldNames(copied)} into the spec: ` +
        (mayGo
          ? `run \`${removalOf(resource, copied)}\`. If that comes back, ${lateInitCure(observed, copied)}.`
          : 'state the value that you want, since removing the field would reset it in AWS.'),
    wired && `This step sets ${fieldNames(wired)}, and its events on the XR say why.`,
    resolved &&
      `A reference filled in ${fieldNames(resolved)}: check its target, or state the value itself. An older provider can yield an ID where an ARN is needed.`,
    unset &&
      `The spec does not state ${fieldNames(unset)}, which the error mentions. State it if it is asked for, or if the provider's default is what is refused.`,
    (fields.length === 0 || written.has('author')) && advice,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The conflicting fields to remove. If the provider wrote them all, as with a name and its prefix, the first stays. */
function spareOf({ fields }: Diagnosis, filled: readonly Path[]): Path[] {
  const names = [...new Set(filled.map(formatPath))].sort();
  const staying = filled.length === fields.length && names.length > 1 ? names[0] : undefined;
  return filled.filter((path) => formatPath(path) !== staying);
}

/** This follows the advice to revert, because the provider recreates a resource that is deleted while it refuses updates. */
function howToReplace({ observed }: Diagnosis): string {
  if (holdsData(observed))
    return 'A replacement would start without the data. If you need the change, compose a second resource under a new key and name, move the data, and remove this one last.';
  if (isReplaceable(observed))
    return 'If you need the change, remove this resource, and compose the new one once it is gone, since both may name one object in AWS.';
  const byHand = 'compose a replacement under a new key and name, and remove this one last.';
  return observed.is(TASK_DEFINITION) && !tracksLatest(observed)
    ? `If you need the change, the ecs-task-definition rule registers a new revision in Enforce mode. Without that rule, ${byHand}`
    : `If you need the change, ${byHand}`;
}

function explainRefusal(error: Diagnosis): string {
  const { observed, resource } = error;
  if (error.isGone) {
    return `The provider may not create it, and refuses to update what is not there. Restore it in AWS, or allow Create; ${describe(error)} has the details.`;
  }
  const isUnstated = error.fields.every((path) => writerOf(resource, path) === 'nobody');
  const goBack =
    `${wayBack(observed, error.fields, isUnstated ? 'State' : 'Go back to')}. ${howToReplace(error)}` +
    referrersOf(resource, error.composition);
  return (
    `The provider refuses every update, since a change needs the resource replaced${error.fields.length > 0 ? `: see ${fields(error)}` : ''}. ` +
    `${isUnstated ? goBack : byWriter(error, goBack)} ${seeMore(error)}`
  );
}
