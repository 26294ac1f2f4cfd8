// What the rule reports, and the commands that its messages offer.
import {
  fieldNames,
  isInitial,
  isSafeToRemove,
  lateInitCure,
  removalOf,
  writerOf,
  type Writer,
} from '../../aws/authorship.ts';
import type { IgnoredReference } from '../../aws/drift/references.ts';
import { ERRORS } from '../../aws/errors.ts';
import { fieldFacts } from '../../aws/facts/index.ts';
import { EXTERNAL_NAME } from '../../model/annotations.ts';
import { kubectlRemove, shellCommand } from '../../model/commands.ts';
import type { Findings } from '../../model/finding.ts';
import { formatPath, type Path } from '../../model/json.ts';
import { FOR_PROVIDER } from '../../model/manifest.ts';
import { firstOf } from '../../model/prose.ts';
import type { ObservedResource, Resource } from '../../model/resource.ts';

export const VERSION = 'engineVersion';

const differ = (paths: readonly Path[], aside = ''): string =>
  `${fieldNames(paths)}${aside} ${paths.length > 1 ? 'differ' : 'differs'} from AWS`;

const WRITTEN_BY: Partial<Record<Writer, string>> = {
  author: ', which the Composition states,',
  reference: ', which a reference filled in,',
  step: ', which this step sets,',
};

function whoWrote(resource: Resource, paths: readonly Path[]): string | undefined {
  const [writer = 'nobody', ...others] = new Set(paths.map((path) => writerOf(resource, path)));
  return others.length === 0 ? WRITTEN_BY[writer] : undefined;
}

function howToConfirm({ observed }: ObservedResource): string {
  const events = `involvedObject.name=${observed.name ?? 'NAME'},reason=UpdatedExternalResource`;
  const namespace = observed.namespace ?? 'default';
  const command = shellCommand('kubectl', 'get', 'events', '-n', namespace, '--field-selector', events);
  return `That is normal during an update. It is an update loop if the count keeps rising in \`${command} -o wide\`.`;
}

export const findings = {
  Drifted: {
    severity: 'warning',
    meaning: 'A healthy resource differs from AWS.',
    fields: (_: Resource, paths: Path[]) => paths,
    message: (resource: ObservedResource, paths: Path[]) =>
      `${differ(paths, whoWrote(resource, paths))}. ${howToConfirm(resource)} ` +
      (fieldFacts(resource.observed, 'applyImmediately') && resource.observed.parameter('applyImmediately') !== true
        ? 'Without applyImmediately, AWS may hold the change until the maintenance window. Otherwise, state '
        : 'Then state ') +
      'what status.atProvider shows, or stop whatever else changes the value in AWS.',
  },
  LateInitStale: {
    severity: 'warning',
    meaning: 'The provider keeps restoring a stale late-initialized value.',
    fields: (_: Resource, paths: Path[]) => paths,
    message: (resource: ObservedResource, paths: Path[]) =>
      `${differ(paths)}. The provider copied that from AWS earlier, and now puts the old value back. ` +
      `${howToConfirm(resource)} ${endLateInit(resource, paths)}`,
  },
  AutoscalerFight: {
    severity: 'warning',
    meaning: '`forProvider` states a size that an autoscaler may have changed.',
    fields: (_: Resource, paths: Path[]) => paths,
    message: (resource: ObservedResource, paths: Path[]) => {
      const copied = paths.filter((path) => writerOf(resource, path) === 'provider');
      return (
        `${differ(paths)}. That is normal during an update, but if an autoscaler sets the size, the provider keeps undoing it. ` +
        (copied.length === 0
          ? 'Then move the size to spec.initProvider, and leave LateInitialize out of spec.managementPolicies.'
          : 'The provider copied the size there itself: ' +
            // With no size in either section, the provider would scale to zero.
            (copied.every((path) => isInitial(resource.observed, path)) ? '' : 'state it in spec.initProvider, ') +
            `leave LateInitialize out of spec.managementPolicies, then run \`${removalOf(resource, copied)}\`.`)
      );
    },
  },
  ManagedTwice: {
    severity: 'warning',
    meaning: 'Two resources manage one object in AWS.',
    fields: (paths: Path[]) => paths,
    message: (paths: Path[], twins: readonly Resource[]) =>
      `${differ(paths)}, and ${firstOf(twins, ({ key }) => `"${key}"`)} manages the same thing there, so each undoes the ` +
      'other. State everything in one resource. Orphan the other before you remove it, or its deletion reaches AWS.',
  },
  FieldOwnsAll: {
    severity: 'warning',
    meaning: "A field, such as a role's policies, undoes what other resources add.",
    message: (resource: ObservedResource, paths: Path[], kind: string) =>
      `${differ(paths)}. That is normal during an update, but the provider also undoes what any ${kind} adds. ` +
      (paths.every((path) => writerOf(resource, path) === 'provider')
        ? `The provider copied the value from AWS earlier. ${endLateInit(resource, paths)}`
        : `Use either this field or ${kind} resources.`),
  },
  AwsValueUnstated: {
    severity: 'warning',
    meaning: 'The provider keeps removing a value that only AWS has.',
    message: (resource: ObservedResource, paths: Path[]) =>
      `AWS has a value for ${fieldNames(paths)}, which the spec leaves out, so the provider tries to remove it. ` +
      `${howToConfirm(resource)} Then state what status.atProvider shows.`,
  },
  WarmThroughputUnstated: {
    // A request does not show the provider's release, and on a current one the table is healthy.
    severity: 'note',
    meaning: "A DynamoDB index's unstated warm throughput makes providers before v2.6.0 loop.",
    message: (paths: Path[]) =>
      `AWS has a value for ${fieldNames(paths)}, which the spec leaves out. A provider before v2.6.0 then updates the ` +
      'table forever: upgrade it (`kubectl get providers`). Do not pin the value, since the provider recreates an index to lower it.',
  },
  BareTaskFamily: {
    severity: 'warning',
    meaning: 'A Service names an outside task definition without a revision.',
    message:
      'spec.forProvider.taskDefinition has no revision, so it never equals what AWS reports. The provider updates the ' +
      "Service forever, and v2.4 applies no change at all. State the revision's ARN.",
  },
  ReferenceIgnored: {
    severity: 'warning',
    meaning: 'The provider may ignore a reference to something outside the XR.',
    fields: (_: Resource, { link }: IgnoredReference) => [link],
    message: (resource: ObservedResource, reference: IgnoredReference) =>
      `${fieldNames([reference.link])} has changed, but ${formatPath(reference.filled)} has a value, which the provider keeps. ` +
      `That matters only if you mean another target. ${howToResolve(resource, reference)}`,
  },
  ChangedReferenceIgnored: {
    severity: 'blocked',
    meaning: 'The provider ignores a changed reference or selector.',
    fields: (_: Resource, { link }: IgnoredReference) => [link],
    message: (resource: ObservedResource, reference: IgnoredReference) =>
      `${fieldNames([reference.link])} ${reference.isRemoved ? 'was removed but still fills' : 'no longer matches'} ` +
      `${formatPath(reference.filled)}, because the provider resolves a reference only once. ${howToResolve(resource, reference)}`,
  },
  EmptyListDropped: {
    severity: 'warning',
    meaning: 'The provider and Crossplane fight over an empty list.',
    message: (paths: Path[]) =>
      `The provider drops the empty list in ${fieldNames(paths)} from the spec, and Crossplane applies it again, so ` +
      'both may reconcile forever. Leave the field out when it has no items.',
  },
  CredentialsUnset: {
    severity: 'warning',
    meaning: 'A new database lacks a user or password, and may fail silently.',
    message: (paths: Path[]) =>
      `A new database needs ${fieldNames(paths)}, and the provider may retry the create forever with no error. ` +
      'Set what is missing. For the password, manageMasterUserPassword also works.',
  },
  EngineDowngradeHeld: {
    severity: 'blocked',
    meaning: '`engineVersion` was changed to one below the running version.',
    message: (running: string) =>
      `spec.forProvider.engineVersion was changed, but AWS runs ${running} and cannot downgrade. State that version or a later one.`,
    explains: [ERRORS.downgradeRefused],
  },
  EngineVersionBehind: {
    severity: 'warning',
    meaning: 'AWS runs a later major version than the unchanged `engineVersion`.',
    message: (running: string, stated: string) =>
      `spec.forProvider.engineVersion is ${stated}, but AWS runs ${running} and cannot downgrade. State that version or a later one.`,
  },
  EngineUpgradeCalledOff: {
    severity: 'progressing',
    meaning: '`engineVersion` was lowered while an upgrade is pending.',
    message: (pending: string) =>
      `spec.forProvider.engineVersion no longer asks for the upgrade to ${pending}, which AWS has pending. ` +
      'A provider from v1.15 on does not pass that on to RDS, so you may have to call it off in AWS too.',
  },
  EngineUpgradeStillPending: {
    severity: 'blocked',
    meaning: 'AWS will still make an upgrade that you called off.',
    fields: [VERSION],
    message: (pending: string, stated: string) =>
      `AWS will upgrade the engine to ${pending} in its maintenance window, because the provider ignores a lowered ` +
      `spec.forProvider.engineVersion. Set the version to ${stated} in AWS yourself, or state ${pending} again.`,
  },
  EngineUpgradeFollowed: {
    severity: 'repair',
    meaning: "The spec follows AWS's minor upgrade.",
    message: (running: string) =>
      `AWS has upgraded the engine to ${running} and cannot downgrade, so spec.forProvider.engineVersion states that version.`,
    fixes: [ERRORS.downgradeRefused, ERRORS.updateRefused],
  },
  LateInitRefreshed: {
    severity: 'repair',
    meaning: 'A stale late-initialized version or code hash was refreshed.',
    message: (field: string) =>
      `Set ${field} to what AWS has. The provider copied an earlier value there, which no update can bring back.`,
    fixes: [ERRORS.downgradeRefused],
  },
  LateInitKept: {
    severity: 'repair',
    meaning: 'The `order` and `forward` that provider v2.7 adds to a listener rule are stated too.',
    message: (field: string) =>
      `Stated what the provider wrote inside ${field}. Crossplane would remove it, and the provider write it again, forever.`,
  },
  PolicyVersionAdded: {
    severity: 'repair',
    meaning: 'A policy got the `Version` that AWS adds to it.',
    message: (field: string) =>
      `Added the Version that AWS gives the policy in ${field}. Without it the provider may update the resource forever.`,
  },
  NameRespelled: {
    severity: 'repair',
    meaning: 'A name is written as AWS reports it: in lower case, without its final dot, or as an ARN.',
    message: (field: string) =>
      `Wrote ${field} as AWS reports it, since the provider may take the two forms for a change.`,
    fixes: [ERRORS.updateRefused],
  },
  ApplyMethodAligned: {
    severity: 'repair',
    meaning: 'A parameter got the `applyMethod` that AWS reports.',
    message: (field: string) =>
      `Gave the items of ${field} that already have their value the applyMethod that AWS reports, which ends an update loop.`,
  },
  AwsValueAdded: {
    severity: 'repair',
    meaning: "A value that AWS adds is stated too, such as S3's `blockedEncryptionTypes`.",
    message: (field: string) =>
      `Stated the value that AWS adds inside ${field}, which the provider would try to remove forever.`,
    fixes: [ERRORS.nothingToUpdate],
  },
  IdSaved: {
    severity: 'repair',
    meaning: 'An ID that the provider never saved became the external name.',
    message: `Saved this resource's ID as ${EXTERNAL_NAME}. The provider has not, and would create a duplicate after a restart.`,
  },
} satisfies Findings;

function endLateInit(resource: ObservedResource, paths: readonly Path[]): string {
  if (!paths.every((path) => isSafeToRemove(resource.observed, path)))
    return 'To end that, state the value that you want.';
  const after = paths.every((path) => fieldFacts(resource.observed, path)?.lateInitIgnored)
    ? `If the field comes back, ${lateInitCure(resource.observed, paths)}.`
    : 'The provider then copies the current value, if there is one.';
  return `To keep what AWS has, run \`${removalOf(resource, paths)}\`. ${after}`;
}

function howToResolve({ observed, origin }: ObservedResource, reference: IgnoredReference): string {
  if (reference.isImmutable) return 'AWS cannot change that field, so the new target needs a new resource.';
  const paths = reference.resolved.map((path) => [...FOR_PROVIDER, ...path]);
  const run = `run \`${kubectlRemove(observed, paths)}\``;
  if (reference.isRemoved) return `State the value that you want, or to unset it, ${run}.`;
  // An XR's parameters cannot give a blueprint's part a policy.
  return `To apply the new value, ${origin ? '' : 'give it `policy: {resolve: Always}`, or '}${run}.`;
}
