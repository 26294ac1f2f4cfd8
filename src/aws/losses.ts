// The changes that destroy data in a resource that stays, and those that only lift a protection. The tables are
// model-labelled, and docs/kinds.md shows them. A wrong hold stops a healthy team, so a doubtful case is left out.
import { groupByEach } from '../model/collections.ts';
import { asList, asText, compareText, getIn, isBlank, isEqual, type Json } from '../model/json.ts';
import { composerShareOf } from '../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { count, listOf } from '../model/prose.ts';
import { valueAt } from '../model/shapes.ts';
import { droppedData } from './cloudformation.ts';
import { isLikelyInAws } from './existence.ts';
import * as expiry from './expiry.ts';
import { fieldFacts, typeOf } from './facts/index.ts';
import { PROTECTED_KINDS, wordsOf, type KindList } from './kinds.ts';

export interface Loss {
  /** The top-level field of `forProvider`. */
  readonly field: string;
  /** The new value, as it is written in an approval. */
  readonly value: string;
  /** A clause that says what the change does. */
  readonly what: string;
}

/** Null stands for a field that is unset and has no default. */
interface Change {
  /** What AWS has, and what the live spec enforces. A loss is one only if it is a loss from each. */
  readonly from: readonly Json[];
  readonly to: Json;
  readonly isStated: boolean;
}

interface Watched {
  /** As `service/Kind`, separated by spaces. */
  readonly kinds: string;
  /** A dotted path under `forProvider`. */
  readonly field: string;
}

interface Harm {
  /** What the docs say of the change. */
  readonly when: string;
  readonly of: (change: Change) => Omit<Loss, 'field'> | undefined;
}

interface Destroying extends Watched {
  readonly harm: Harm;
  /** The operation or type in the service's API reference, as the API models in botocore 1.45 have it. */
  readonly source: string;
}

interface Weakening extends Watched {
  readonly when: keyof typeof WEAKER;
}

const isOn = (value: Json): boolean => value === true || /^(true|active|enabled|retain)$/i.test(asText(value) ?? '');

/** `forever` is the number that means no limit. Unset counts as 0, and text that is no number is never lower. */
function isLower(from: readonly (Json | undefined)[], to: Json | undefined, forever?: number): boolean {
  const amountOf = (value: Json | undefined): number => (Number(value) === forever ? Infinity : Number(value));
  return from.every((value) => amountOf(to) < amountOf(value));
}

function shorter(things: string, unit: string, forever?: number): Harm {
  return {
    when: forever === undefined ? 'Lowered' : `Lowered, where ${forever} is for ever`,
    of: ({ from, to }) =>
      isLower(from, to, forever)
        ? { value: String(Number(to)), what: `deletes ${expiry.olderThan(things, Number(to), unit)}` }
        : undefined,
  };
}

function once(when: keyof typeof WEAKER, what: string): Harm {
  return { when, of: (change) => (WEAKER[when](change) ? { value: asWord(change.to), what } : undefined) };
}

/** The value names each rule that deletes more. It has the limit and the scope, so it approves no wider rule. */
function expiresMore(read: expiry.ExpiryReader): Harm {
  return {
    when: 'A rule expires data that was kept: it is new, sooner or wider',
    of: ({ from, to }) => {
      const after = read(to) ?? [];
      const stricter = from.map(read).map((before) => (before ? expiry.stricterRules(before, after) : []));
      const rules = after.filter((rule) => stricter.every((some) => some.includes(rule)));
      const words = rules
        .map((rule) => [rule.name, rule.amount, ...expiry.qualifiersOf(rule)].map(asWord).join(':'))
        .sort(compareText);
      const what = `deletes ${listOf([...new Set(rules.map((rule) => rule.what))])}`;
      return rules.length > 0 ? { value: words.join('+'), what } : undefined;
    },
  };
}

/** An approval is a list that commas separate, and is pasted into YAML and into a shell. */
const asWord = (value: Json): string => (asText(value) ?? JSON.stringify(value)).replace(/[^\w.-]/g, '_');

function itemsBy(nameField: string, list: Json): Map<string, Json> {
  return new Map(asList(list).map((item) => [asText(getIn(item, [nameField])) ?? '', item]));
}

/** The value names the items that stay. */
function itemRemoved(nameField: string, thing: string): Harm {
  return {
    when: 'An item is removed',
    of: ({ from, to }) => {
      const [after, before] = [itemsBy(nameField, to), from.map((list) => itemsBy(nameField, list))];
      const isGone = (name: string): boolean => name !== '' && !after.has(name) && before.every((one) => one.has(name));
      const gone = [...(before[0]?.keys() ?? [])].filter(isGone);
      const value = [...after.keys()].map(asWord).sort(compareText).join('+') || 'none';
      return gone.length > 0 ? { value, what: `deletes ${thing} ${listOf(gone)}` } : undefined;
    },
  };
}

/** For a number in each item of a list, where 0 or nothing means that the item deletes nothing. */
function itemLowered(nameField: string, field: string, describe: (amount: number) => string, onlyWith?: string): Harm {
  const amountIn = (item: Json | undefined): number =>
    onlyWith && getIn(item, [onlyWith]) !== true ? 0 : Number(valueAt(item, field.split('.')) ?? 0);
  return {
    when: `An item's \`${field}\` is lowered${onlyWith ? `, with \`${onlyWith}\`` : ''}`,
    of: ({ from, to }) => {
      const before = from.map((list) => itemsBy(nameField, list));
      const lowered = [...itemsBy(nameField, to)]
        .map(([name, item]) => ({ name, amount: amountIn(item) }))
        .filter(({ name, amount }) => amount > 0 && before.every((items) => amount < amountIn(items.get(name))));
      const words = lowered.map(({ name, amount }) => `${asWord(name)}:${amount}`).sort(compareText);
      const what = `deletes ${describe(Math.min(...lowered.map(({ amount }) => amount)))}`;
      return lowered.length > 0 ? { value: words.join('+'), what } : undefined;
    },
  };
}

/** The value names what is deleted. */
const STACK_LOSES_DATA: Harm = {
  when: 'A resource of a stateful type leaves the template, and is not retained',
  of: ({ from, to }) => {
    const [first = [], ...others] = from.map((template) => droppedData(template, to));
    const ids = first
      .filter((id) => others.every((some) => some.includes(id)))
      .map(asWord)
      .sort(compareText);
    return ids.length > 0 ? { value: ids.join('+'), what: `deletes the stack's ${listOf(ids)}` } : undefined;
  },
};

const BACKUPS = shorter('automated backups', 'day');
const SNAPSHOTS = shorter('automatic snapshots', 'day');
const RECOVERY = once('Turned off', 'deletes the history for point-in-time recovery');

export const DESTROYING: readonly Destroying[] = [
  { kinds: 'rds/Instance', field: 'backupRetentionPeriod', harm: BACKUPS, source: 'ModifyDBInstance' },
  {
    kinds: 'docdb/Cluster neptune/Cluster rds/Cluster',
    field: 'backupRetentionPeriod',
    harm: BACKUPS,
    source: 'ModifyDBCluster',
  },
  {
    kinds: 'rds/Cluster',
    field: 'backtrackWindow',
    harm: shorter('records for backtracking', 'second'),
    source: 'ModifyDBCluster',
  },
  { kinds: 'redshift/Cluster', field: 'automatedSnapshotRetentionPeriod', harm: SNAPSHOTS, source: 'ModifyCluster' },
  {
    kinds: 'redshift/Cluster',
    field: 'snapshotCopy.retentionPeriod',
    harm: shorter('copied snapshots', 'day'),
    source: 'ModifySnapshotCopyRetentionPeriod',
  },
  {
    kinds: 'redshiftserverless/Snapshot',
    field: 'retentionPeriod',
    harm: shorter('contents of the snapshot', 'day', -1),
    source: 'UpdateSnapshot',
  },
  { kinds: 'elasticache/Cluster', field: 'snapshotRetentionLimit', harm: SNAPSHOTS, source: 'ModifyCacheCluster' },
  {
    kinds: 'elasticache/ReplicationGroup',
    field: 'snapshotRetentionLimit',
    harm: SNAPSHOTS,
    source: 'ModifyReplicationGroup',
  },
  {
    kinds: 'elasticache/ServerlessCache',
    field: 'snapshotRetentionLimit',
    harm: SNAPSHOTS,
    source: 'ModifyServerlessCache',
  },
  { kinds: 'memorydb/Cluster', field: 'snapshotRetentionLimit', harm: SNAPSHOTS, source: 'UpdateCluster' },
  {
    kinds: 'fsx/LustreFileSystem fsx/OntapFileSystem fsx/WindowsFileSystem',
    field: 'automaticBackupRetentionDays',
    harm: BACKUPS,
    source: 'UpdateFileSystem',
  },
  {
    kinds: 'dlm/LifecyclePolicy',
    field: 'policyDetails.schedule',
    harm: itemLowered('name', 'retainRule.count', (kept) => `all but a schedule's last ${count(kept, 'snapshot')}`),
    source: 'RetainRule',
  },
  {
    kinds: 'backup/Plan',
    field: 'rule',
    // A snapshot keeps the retention that it was made with, and a continuous backup gets the plan's new one. See
    // https://docs.aws.amazon.com/aws-backup/latest/devguide/point-in-time-recovery-retention-period.html.
    harm: itemLowered(
      'ruleName',
      'lifecycle.deleteAfter',
      (days) => expiry.olderThan('continuous backups', days, 'day'),
      'enableContinuousBackup',
    ),
    source: 'BackupRuleInput',
  },
  { kinds: 'dynamodb/Table', field: 'pointInTimeRecovery.enabled', harm: RECOVERY, source: 'UpdateContinuousBackups' },
  {
    kinds: 'dynamodb/Table',
    field: 'pointInTimeRecovery.recoveryPeriodInDays',
    harm: shorter('recovery points', 'day'),
    source: 'PointInTimeRecoverySpecification',
  },
  { kinds: 'dynamodb/TableReplica', field: 'pointInTimeRecovery', harm: RECOVERY, source: 'UpdateContinuousBackups' },
  { kinds: 'keyspaces/Table', field: 'pointInTimeRecovery.status', harm: RECOVERY, source: 'PointInTimeRecovery' },
  {
    kinds: 'dynamodb/Table',
    field: 'replica',
    harm: itemRemoved('regionName', 'the replica in'),
    source: 'ReplicationGroupUpdate',
  },
  {
    kinds: 'secretsmanager/Secret',
    field: 'replica',
    harm: itemRemoved('region', 'the replica in'),
    source: 'RemoveRegionsFromReplication',
  },
  {
    kinds: 'dynamodb/Table',
    field: 'globalSecondaryIndex',
    harm: itemRemoved('name', 'the index'),
    source: 'DeleteGlobalSecondaryIndexAction',
  },
  {
    kinds: 'dynamodb/Table',
    field: 'streamEnabled',
    harm: once('Turned off', "closes the table's stream for good"),
    source: 'StreamSpecification',
  },
  {
    kinds: 'cloudwatchlogs/Group',
    field: 'retentionInDays',
    harm: shorter('log events', 'day', 0),
    source: 'PutRetentionPolicy',
  },
  {
    kinds: 'cloudtrail/EventDataStore',
    field: 'retentionPeriod',
    harm: shorter('events', 'day'),
    source: 'UpdateEventDataStore',
  },
  {
    kinds: 'cloudwatchevents/Archive',
    field: 'retentionDays',
    harm: shorter('events', 'day', 0),
    source: 'UpdateArchive',
  },
  {
    kinds: 'kinesis/Stream',
    field: 'retentionPeriod',
    harm: shorter('records', 'hour'),
    source: 'DecreaseStreamRetentionPeriod',
  },
  {
    kinds: 'sqs/Queue',
    field: 'messageRetentionSeconds',
    harm: shorter('messages', 'second'),
    source: 'SetQueueAttributes',
  },
  {
    kinds: 'timestreamwrite/Table',
    field: 'retentionProperties.magneticStoreRetentionPeriodInDays',
    harm: shorter('records', 'day'),
    source: 'UpdateTable',
  },
  {
    kinds: 's3/BucketLifecycleConfiguration',
    field: 'rule',
    harm: expiresMore(expiry.currentObjects),
    source: 'LifecycleExpiration',
  },
  {
    kinds: 's3/BucketLifecycleConfiguration',
    field: 'rule',
    harm: expiresMore(expiry.noncurrentVersions),
    source: 'NoncurrentVersionExpiration',
  },
  {
    kinds: 'ecr/LifecyclePolicy',
    field: 'policy',
    harm: expiresMore(expiry.images),
    source: 'PutLifecyclePolicy',
  },
  {
    kinds: 'opensearchserverless/LifecyclePolicy',
    field: 'policy',
    harm: expiresMore(expiry.documents),
    source: 'UpdateLifecyclePolicy',
  },
  {
    kinds: 'kafka/Configuration',
    field: 'serverProperties',
    harm: expiresMore(expiry.messages),
    source: 'UpdateConfiguration',
  },
  {
    kinds: 'dynamodb/Table',
    field: 'ttl.enabled',
    harm: once('Turned on', 'deletes the items whose TTL attribute is in the past'),
    source: 'UpdateTimeToLive',
  },
  {
    kinds: 'elasticache/Cluster',
    field: 'numCacheNodes',
    harm: once('Lowered', 'deletes what is cached on the nodes that go'),
    source: 'ModifyCacheCluster',
  },
  { kinds: 'cloudformation/Stack', field: 'templateBody', harm: STACK_LOSES_DATA, source: 'UpdateStack' },
  { kinds: 'cloudformation/StackSet', field: 'templateBody', harm: STACK_LOSES_DATA, source: 'UpdateStackSet' },
];

/** The data that a policy applies to. */
interface Subject {
  readonly kind: string;
  /** The policy's field that names it. */
  readonly field: string;
  /** The field of its own status that shows the rules in force. */
  readonly reportedAs?: string;
}

const SUBJECTS = new Map<string, Subject>([
  ['s3/BucketLifecycleConfiguration', { kind: 's3/Bucket', field: 'bucket', reportedAs: 'lifecycleRule' }],
  ['ecr/LifecyclePolicy', { kind: 'ecr/Repository', field: 'repository' }],
]);

/** A key's waiting period is 30 days unless it is stated. */
const withDefaultWindow = (days: Json): number => Number(days) || 30;

const WEAKER = {
  'Turned off': ({ from, to }: Change): boolean => from.every(isOn) && !isOn(to),
  'Turned on': ({ from, to }: Change): boolean => !from.some(isOn) && isOn(to),
  Removed: ({ from, to }: Change): boolean => !from.some(isBlank) && isBlank(to),
  Lowered: ({ from, to }: Change): boolean => isLower(from, to),
  'Lowered from its value or from 30': ({ from, to }: Change): boolean =>
    isLower(from.map(withDefaultWindow), withDefaultWindow(to)),
};

/** From a field to the kinds that have it. */
const weakenedWhen = (when: Weakening['when'], fields: KindList): Weakening[] =>
  Object.entries(fields).map(([field, kinds]) => ({ kinds, field, when }));

const ACCESS_BLOCKS = 's3/BucketPublicAccessBlock s3control/AccountPublicAccessBlock';

export const WEAKENING: readonly Weakening[] = [
  ...weakenedWhen('Turned off', {
    ...PROTECTED_KINDS,
    'backupPolicy.status': 'efs/BackupPolicy',
    blockPublicAcls: ACCESS_BLOCKS,
    blockPublicPolicy: ACCESS_BLOCKS,
    finalSnapshot: 'ec2/EBSVolume',
    ignorePublicAcls: ACCESS_BLOCKS,
    restrictPublicBuckets: ACCESS_BLOCKS,
    retainStack: 'cloudformation/StackSetInstance',
    'retentionPolicy.homeEfsFileSystem': 'sagemaker/Domain',
    skipDestroy: 'cloudwatchlogs/Group directconnect/Connection',
    'versioningConfiguration.status': 's3/BucketVersioning',
  }),
  ...weakenedWhen('Turned on', {
    deleteAutomatedBackups: 'rds/Cluster rds/Instance',
    deleteDataInFilesystem: 'fsx/DataRepositoryAssociation',
    forceDelete: 'ecr/Repository lightsail/Bucket',
    forceDestroy: `
      athena/Database backup/Vault directconnect/Lag dsql/Cluster ec2/Instance ecrpublic/Repository route53/Zone
      s3/Bucket s3/DirectoryBucket s3vectors/VectorBucket`,
    'rootBlockDevice.deleteOnTermination': 'ec2/Instance',
    skipFinalBackup: 'fsx/LustreFileSystem fsx/WindowsFileSystem',
    skipFinalSnapshot: 'docdb/Cluster neptune/Cluster rds/Cluster rds/Instance redshift/Cluster',
  }),
  ...weakenedWhen('Removed', {
    finalSnapshotIdentifier: 'elasticache/Cluster elasticache/ReplicationGroup',
    finalSnapshotName: 'memorydb/Cluster',
  }),
  ...weakenedWhen('Lowered', { recoveryWindowInDays: 'secretsmanager/Secret' }),
  ...weakenedWhen('Lowered from its value or from 30', {
    deletionWindowInDays: 'kms/ExternalKey kms/Key kms/ReplicaExternalKey kms/ReplicaKey',
  }),
];

const kindsOf = ({ kinds }: Watched): string[] => wordsOf(kinds);
const destroying = groupByEach(DESTROYING, kindsOf);
const weakening = groupByEach(WEAKENING, kindsOf);
const expirable = new Set(Array.from(SUBJECTS.values(), ({ kind }) => kind));

/** What applying `desired` would destroy in the object that `observed` stands for. */
export function lossesInPlace(desired: Manifest, observed: Manifest): Loss[] {
  return (destroying.get(typeOf(desired)) ?? []).flatMap(({ field, harm }) => {
    const change = changeOf(desired, observed, field);
    const loss = change && harm.of(change);
    return loss ? { field: topOf(field), what: loss.what, value: change.isStated ? loss.value : 'none' } : [];
  });
}

export function subjectOf(policy: Manifest): Subject | undefined {
  return policy.aws && SUBJECTS.get(typeOf(policy));
}

/** Whether a policy of another kind can expire this resource's data. */
export function isExpirable(manifest: Manifest): boolean {
  return manifest.aws !== undefined && expirable.has(typeOf(manifest));
}

/** What `policy` would destroy in `data`, which has been under `former` or under no policy of this XR. */
export function lossesOfNewPolicy(policy: Manifest, data: Manifest, former: Manifest | undefined): Loss[] {
  const { reportedAs } = subjectOf(policy) ?? {};
  // Rules that were made outside Crossplane may be in force already.
  const reported = reportedAs ? [data.atProvider(reportedAs) ?? null] : [];
  const harms = allows(policy, 'Create') || allows(policy, 'Update') ? destroying.get(typeOf(policy)) : undefined;
  return (harms ?? []).flatMap(({ field, harm }) => {
    const from = [former?.parameter(field) ?? null, ...reported];
    const loss = harm.of({ from, to: policy.parameter(field) ?? null, isStated: true });
    return loss ? { field, ...loss } : [];
  });
}

/** The top-level fields by which applying `desired` lifts a protection, and destroys nothing yet. */
export function weakenedProtections(desired: Manifest, observed: Manifest): string[] {
  const fields = (weakening.get(typeOf(desired)) ?? []).flatMap(({ field, when }) => {
    const change = changeOf(desired, observed, field);
    return change && WEAKER[when](change) ? topOf(field) : [];
  });
  return [...new Set(fields)];
}

const topOf = (field: string): string => field.split('.', 1)[0] ?? field;

/** Undefined unless applying `desired` gives the provider a new value to enforce on an object that exists. */
function changeOf(desired: Manifest, observed: Manifest, field: string): Change | undefined {
  const isEnforced = allows(observed, 'Update');
  if ((isEnforced && !isEdited(desired, observed, topOf(field))) || !allows(desired, 'Update')) return undefined;
  if (typeOf(observed) !== typeOf(desired) || !isLikelyInAws(observed, desired)) return undefined;

  const [stated, inSpec, inAws] = [desired.forProvider(field), observed.forProvider(field), observed.atProvider(field)];
  const unset = valueWhenUnset(desired, field);
  const staying = stated ?? (isRemoved(desired, observed, field) ? undefined : inSpec);
  const to = isBlank(staying) ? unset : staying;
  // Without a status or a value in the live spec, AWS has what the provider enforces in their place.
  const known = (isEnforced ? [inAws, inSpec] : [inAws ?? inSpec]).filter((value) => value !== undefined);
  // An observed state that was written for a render may have no spec at all.
  const isUnset = known.length === 0 && isEnforced && observed.get('spec') !== undefined;
  const from = isUnset && unset !== undefined ? [unset] : known;
  return to === undefined || from.length === 0 ? undefined : { from, to, isStated: !isBlank(staying) };
}

function isEdited(desired: Manifest, observed: Manifest, name: string): boolean {
  return !isEqual(desired.forProvider(name), observed.forProvider(name));
}

/** What the provider enforces where the spec lacks the field. Undefined if it leaves AWS's value alone. */
function valueWhenUnset(desired: Manifest, field: string): Json | undefined {
  const [top, facts] = [topOf(field), fieldFacts(desired, field)];
  const isLeftToAws = desired.forProvider(top) === undefined && fieldFacts(desired, top)?.computed;
  if (!facts || facts.computed || isLeftToAws || desired.initProvider(field) !== undefined) return undefined;
  return facts.default ?? null;
}

/** Whether a field that `desired` omits leaves the live spec. A block that is a list is replaced whole. */
function isRemoved(desired: Manifest, observed: Manifest, field: string): boolean {
  const top = topOf(field);
  if (Array.isArray(desired.forProvider(top))) return true;
  const path = Array.isArray(observed.forProvider(top)) ? [top] : field.split('.');
  return composerShareOf(observed, [...FOR_PROVIDER, ...path]) === 'sole';
}
