// The changes that destroy data in a resource that stays, and those that only lift a protection. The tables are
// model-labelled, and docs/kinds.md shows them. A wrong hold stops a healthy team, so a doubtful case is left out.
import { count } from '../../model/prose.ts';
import { PROTECTED_KINDS, type KindList } from '../kinds.ts';
import * as expiry from './expiry.ts';
import {
  expiresMore,
  itemLowered,
  itemRemoved,
  once,
  shorter,
  STACK_LOSES_DATA,
  type Harm,
  type WEAKER,
} from './harms.ts';

export interface Watched {
  /** As `service/Kind`, separated by spaces. */
  readonly kinds: string;
  /** A dotted path under `forProvider`. */
  readonly field: string;
}

interface Destroying extends Watched {
  readonly harm: Harm;
  /** The operation or type in the service's API reference, as the API models in botocore 1.45 have it. */
  readonly source: string;
}

interface Weakening extends Watched {
  readonly when: keyof typeof WEAKER;
}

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
export interface Subject {
  readonly kind: string;
  /** The policy's field that names it. */
  readonly field: string;
  /** The field of its own status that shows the rules in force. */
  readonly reportedAs?: string;
}

export const SUBJECTS = new Map<string, Subject>([
  ['s3/BucketLifecycleConfiguration', { kind: 's3/Bucket', field: 'bucket', reportedAs: 'lifecycleRule' }],
  ['ecr/LifecyclePolicy', { kind: 'ecr/Repository', field: 'repository' }],
]);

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
