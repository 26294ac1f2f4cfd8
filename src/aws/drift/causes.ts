// Known causes of a lasting difference that only a person can remove, since every fix changes what was asked for.
import { groupBy } from '../../model/collections.ts';
import type { Composition } from '../../model/composition.ts';
import { asList, asText, getIn, isAbsent, type Json, type Path } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { linked } from '../../model/references.ts';
import { isObserved, type ObservedResource, type Resource } from '../../model/resource.ts';
import { namesIn, valueAt } from '../../model/shapes.ts';
import { isInitial, writerOf } from '../authorship.ts';
import { differences, driftOf, isZero, type Difference } from '../compare.ts';
import { TASK_DEFINITION } from '../ecs/revisions.ts';
import { typeOf } from '../facts/index.ts';
import { reportedIdentityOf } from '../identity.ts';

/**
 * What an autoscaler sets: the scalable dimensions of Application Auto Scaling, and the sizes that EC2 Auto Scaling and
 * Kubernetes autoscalers set. See https://github.com/crossplane-contrib/provider-upjet-aws/issues/1469.
 */
const SCALED: Readonly<Record<string, RegExp>> = {
  'appstream/Fleet': /^computeCapacity\.desiredInstances$/,
  'autoscaling/AutoscalingGroup': /^desiredCapacity$/,
  'batch/ComputeEnvironment': /^computeResources\.desiredVcpus$/,
  'dynamodb/Table': /^(globalSecondaryIndex\.)?(read|write)Capacity$/,
  'ec2/SpotFleetRequest': /^targetCapacity$/,
  'ecs/Service': /^desiredCount$/,
  'eks/NodeGroup': /^scalingConfig\.desiredSize$/,
  'elasticache/ReplicationGroup': /^(numNodeGroups|replicasPerNodeGroup)$/,
  'kafka/Cluster': /\.ebsStorageInfo\.volumeSize$/,
  'lambda/ProvisionedConcurrencyConfig': /^provisionedConcurrentExecutions$/,
};

/**
 * By field, a kind that manages part of the same thing, so that using both makes each undo the other.
 * For a Role, see https://github.com/crossplane-contrib/provider-upjet-aws/issues/929.
 */
const ALSO_MANAGED_BY: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'autoscaling/AutoscalingGroup': { loadBalancers: 'Attachment', targetGroupArns: 'Attachment', tag: 'GroupTag' },
  'ec2/NetworkInterface': { securityGroups: 'NetworkInterfaceSgAttachment' },
  'elb/ELB': { instances: 'Attachment' },
  'iam/Role': { managedPolicyArns: 'RolePolicyAttachment', inlinePolicy: 'RolePolicy' },
  'rds/Cluster': { iamRoles: 'ClusterRoleAssociation' },
  'sns/Topic': { policy: 'TopicPolicy' },
  'sqs/Queue': {
    policy: 'QueuePolicy',
    redrivePolicy: 'QueueRedrivePolicy',
    redriveAllowPolicy: 'QueueRedriveAllowPolicy',
  },
};

/**
 * What a new database needs unless it is a copy, where the CRD requires none of it. The provider may show no error: see
 * https://github.com/crossplane-contrib/provider-upjet-aws/issues/1476.
 */
const CREDENTIALS: Readonly<Record<string, readonly [user: string, password: string]>> = {
  'docdb/Cluster': ['masterUsername', 'masterPasswordSecretRef'],
  'rds/Cluster': ['masterUsername', 'masterPasswordSecretRef'],
  'rds/Instance': ['username', 'passwordSecretRef'],
};
const COPIED_FROM = [
  'snapshotIdentifier',
  'restoreToPointInTime',
  'replicateSourceDb',
  'replicationSourceIdentifier',
  'globalClusterIdentifier',
].flatMap(linked);

const DEFAULT_WARM_THROUGHPUT = { readUnitsPerSecond: 12_000, writeUnitsPerSecond: 4000 };

/** The live resources that may change what they stand for. Only a resource with a difference needs this index. */
function writersByIdentity({ resources }: Composition): ReadonlyMap<string, Resource[]> {
  const writers = resources.filter(isObserved).filter(({ observed, isHandsOff }) => observed.aws && !isHandsOff);
  return groupBy(writers, ({ observed }) => reportedIdentityOf(observed));
}

type Cause =
  | 'AutoscalerFight'
  | 'AwsValueUnstated'
  | 'BareTaskFamily'
  | 'Drifted'
  | 'FieldOwnsAll'
  | 'LateInitStale'
  | 'ManagedTwice';

/** The differences from AWS that this pass leaves as they are, by their cause. */
export function differencesByCause(
  resource: ObservedResource,
  composition: Composition,
): Map<Cause | undefined, Path[]> {
  const { observed } = resource;
  // The rules for task definitions and for a cluster's members know more of them.
  const found = observed.is(TASK_DEFINITION) ? [] : driftOf(observed);
  const lasting = found.filter((one) => !isOfMembers(observed, one) && !isBeingChanged(resource, one));
  const byCause = groupBy(lasting, (one) => causeOf(resource, one, composition));
  return new Map([...byCause].map(([cause, some]) => [cause, some.map(({ path }) => path)]));
}

function causeOf(resource: ObservedResource, difference: Difference, composition: Composition): Cause | undefined {
  const { observed } = resource;
  if (isScaled(observed, difference)) return 'AutoscalerFight';
  if (isBareFamily(observed, difference)) return resource.log.length === 0 ? 'BareTaskFamily' : undefined;
  if (!difference.isCertain) return undefined;
  if (twinsOf(resource, composition).length > 0) return 'ManagedTwice';
  if (isAbsent(difference.stated)) return isInitial(observed, difference.path) ? undefined : 'AwsValueUnstated';
  if (rivalKindOf(observed, difference.path)) return 'FieldOwnsAll';
  return writerOf(resource, difference.path) === 'provider' ? 'LateInitStale' : 'Drifted';
}

/** This pass applies another value, so the difference says nothing of the next one. */
function isBeingChanged(
  { manifest, observed }: ObservedResource,
  { path: [field = ''], path, stated }: Difference,
): boolean {
  const next = valueAt(manifest.get('spec', 'forProvider'), path);
  if (isAbsent(next) || isAbsent(stated)) return !isAbsent(next);
  const parameters = (one: Manifest): Json => ({ [field]: one.forProvider(String(field)) });
  return (next === '' && stated !== '') || differences(manifest, parameters(manifest), parameters(observed)).length > 0;
}

/** Those of the same kind that manage the same thing in AWS, and may change it. */
export function twinsOf(resource: ObservedResource, composition: Composition): Resource[] {
  if (!resource.observed.atProvider('id')) return [];
  const all = composition.indexed(writersByIdentity).get(reportedIdentityOf(resource.observed)) ?? [];
  const own = all.indexOf(resource);
  return own < 0 ? all : all.toSpliced(own, 1);
}

function isScaled(observed: Manifest, difference: Difference): boolean {
  // A table that is billed by request reports a capacity of 0.
  const areCounts = typeof difference.stated === 'number' && (difference.isCertain || !isZero(difference.actual));
  return areCounts && SCALED[typeOf(observed)]?.test(namesIn(difference.path).join('.')) === true;
}

export function rivalKindOf(observed: Manifest, path: Path): string | undefined {
  return asText(getIn(ALSO_MANAGED_BY, [typeOf(observed), path[0] ?? '']));
}

function isOfMembers(observed: Manifest, { path }: Difference): boolean {
  return typeOf(observed) === 'rds/Cluster' && path[0] === 'clusterMembers';
}

/** See https://github.com/crossplane-contrib/provider-upjet-aws/issues/585, and pull request 1965 for the panic. */
function isBareFamily(observed: Manifest, { path, stated }: Difference): boolean {
  return typeOf(observed) === 'ecs/Service' && path[0] === 'taskDefinition' && /^[\w-]+$/.test(asText(stated) ?? '');
}

/**
 * Stating it is not a safe fix: once AWS has raised it again, the provider would delete and create the index to lower it.
 * See https://github.com/crossplane-contrib/provider-upjet-aws/issues/1976.
 */
export function unstatedWarmThroughput(observed: Manifest): Path[] {
  if (!observed.is({ service: 'dynamodb', kind: 'Table' })) return [];
  const actual = asList(observed.atProvider('globalSecondaryIndex'));
  return asList(observed.forProvider('globalSecondaryIndex')).flatMap((index, i) => {
    const inAws = actual.find((other) => getIn(other, ['name']) === getIn(index, ['name']));
    const isRaised = Object.entries(DEFAULT_WARM_THROUGHPUT).some(
      ([rate, usual]) => Number(valueAt(inAws, ['warmThroughput', rate])) > usual,
    );
    const isUnstated = isRaised && isZero(getIn(index, ['warmThroughput']));
    return isUnstated ? [['globalSecondaryIndex', i, 'warmThroughput']] : [];
  });
}

export function missingCredentials(observed: Manifest): Path[] {
  const [user, password] = CREDENTIALS[typeOf(observed)] ?? [];
  if (!user || !password || COPIED_FROM.some((field) => !isZero(observed.parameter(field)))) return [];
  const hasPassword = [password, 'manageMasterUserPassword', password.replace('Secret', 'WoSecret')].some((field) =>
    observed.parameter(field),
  );
  return [...(observed.parameter(user) ? [] : [[user]]), ...(hasPassword ? [] : [[password]])];
}
