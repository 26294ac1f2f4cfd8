// What may be deleted, and what may not. The lists are model-labelled: a model went through every kind that has a
// record, starting from cfn-lint's stateful resource types. docs/kinds.md is generated from them.
import { isWrittenByProvider } from '../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { typeOf } from './facts/index.ts';

export type Typed = Pick<Manifest, 'aws' | 'kind'>;

/** Each value lists kinds as `service/Kind`, and its key is what the docs say of them. */
export type KindList = Readonly<Record<string, string>>;

/**
 * By what is lost. Deleting one of these destroys something that applying its spec again cannot bring back. That is
 * not so for a cluster's instances, nor for an S3 object, whose content comes from the spec. Every other kind
 * is in test/aws/kinds-without-data.txt, so that a new one cannot go without a review.
 */
export const DATA_KINDS: KindList = {
  Databases: `
    docdb/Cluster dsql/Cluster dynamodb/GlobalTable dynamodb/Table dynamodb/TableReplica keyspaces/Keyspace
    keyspaces/Table neptune/Cluster qldb/Ledger rds/Cluster rds/Instance redshift/Cluster
    redshiftserverless/RedshiftServerlessNamespace simpledb/Domain timestreaminfluxdb/DBCluster
    timestreaminfluxdb/DBInstance timestreamwrite/Database timestreamwrite/Table`,
  Caches: `
    elasticache/Cluster elasticache/ReplicationGroup elasticache/ServerlessCache memorydb/Cluster
    memorydb/MultiRegionCluster`,
  'Search indexes and catalogs': `
    athena/Database bedrockagentcore/Harness bedrockagentcore/Memory cloudsearch/Domain elasticsearch/Domain
    glue/CatalogDatabase glue/CatalogTable glue/Registry glue/Schema kendra/Index location/GeofenceCollection
    location/Tracker opensearch/Domain opensearchserverless/Collection s3vectors/Index s3vectors/VectorBucket
    sagemaker/FeatureGroup schemas/Registry schemas/Schema`,
  'Buckets and file systems': `
    efs/FileSystem fsx/LustreFileSystem fsx/OntapFileSystem fsx/OntapStorageVirtualMachine fsx/WindowsFileSystem
    glacier/Vault lightsail/Bucket mediastore/Container s3/Bucket s3/DirectoryBucket`,
  'Disks, and machines with disks': `
    appstream/ImageBuilder cloud9/EnvironmentEC2 ec2/EBSVolume ec2/Instance ec2/SpotInstanceRequest lightsail/Disk
    lightsail/Instance opsworks/Instance sagemaker/Domain sagemaker/NotebookInstance sagemaker/Space
    sagemaker/UserProfile`,
  'Backups and snapshots': `
    backup/Vault docdb/ClusterSnapshot ec2/AMI ec2/AMICopy ec2/EBSSnapshot ec2/EBSSnapshotCopy
    ec2/EBSSnapshotImport fsx/Backup kinesisanalyticsv2/ApplicationSnapshot memorydb/Snapshot
    neptune/ClusterSnapshot rds/ClusterSnapshot rds/DBInstanceAutomatedBackupsReplication rds/DBSnapshotCopy
    rds/Snapshot redshiftserverless/Snapshot s3/ObjectCopy`,
  'Messages, streams and running workflows': `
    cloudwatchevents/Archive datapipeline/Pipeline firehose/DeliveryStream kafka/Cluster kafka/ServerlessCluster
    kinesis/Stream kinesisanalyticsv2/Application kinesisvideo/Stream mq/Broker osis/Pipeline
    scheduler/ScheduleGroup sfn/StateMachine sqs/Queue`,
  'Logs, metrics and findings': `
    amp/Workspace cloudtrail/EventDataStore cloudwatchlogs/Group cloudwatchlogs/Stream
    codeguruprofiler/ProfilingGroup detective/Graph devicefarm/Project guardduty/Detector inspector2/Enabler
    macie2/Account rum/AppMonitor securityhub/Account`,
  'Images, packages and source': `
    codeartifact/Domain codeartifact/Repository codecommit/Repository dataexchange/DataSet dataexchange/Revision
    ecr/Repository ecrpublic/Repository lightsail/ContainerService sagemaker/ModelPackageGroup`,
  'Keys and secrets': `
    acmpca/CertificateAuthority kms/ExternalKey kms/Key kms/ReplicaExternalKey kms/ReplicaKey
    secretsmanager/Secret`,
  'Users and accounts': `
    cognitoidentity/Pool cognitoidp/User cognitoidp/UserGroup cognitoidp/UserPool ds/Directory identitystore/User
    organizations/Account organizations/Organization pinpoint/App quicksight/User sns/PlatformApplication`,
  'DNS zones': `
    lightsail/Domain route53/Zone servicediscovery/PublicDNSNamespace`,
  'Clusters, stacks and workspaces': `
    cloudformation/Stack cloudformation/StackSet cloudformation/StackSetInstance connect/Instance eks/Cluster
    grafana/Workspace mwaa/Environment sagemaker/MlflowTrackingServer serverlessrepo/CloudFormationStack`,
  'Addresses, numbers and lines that cannot be had again': `
    connect/PhoneNumber directconnect/Connection directconnect/Lag ec2/EIP globalaccelerator/Accelerator
    lightsail/StaticIP route53/DelegationSet`,
};

/** A resource of a kind that holds data only if its spec says so. */
interface DataBySpec {
  /** What the docs say of it. */
  readonly when: string;
  readonly test: (manifest: Manifest) => boolean;
}

/** cfn-lint's stateful resource types. */
export const STATEFUL_TYPES = wordsOf(`
  Backup::BackupVault CloudFormation::Stack Cognito::UserPool DocDB::DBCluster DocDB::DBInstance DynamoDB::GlobalTable
  DynamoDB::Table EC2::Volume EFS::FileSystem EMR::Cluster ElastiCache::CacheCluster ElastiCache::ReplicationGroup
  Elasticsearch::Domain FSx::FileSystem KMS::Key Kinesis::Stream Logs::LogGroup Neptune::DBCluster Neptune::DBInstance
  OpenSearchService::Domain Organizations::Account QLDB::Ledger RDS::DBCluster RDS::DBInstance Redshift::Cluster
  S3::Bucket SDB::Domain SQS::Queue SecretsManager::Secret`).map((type) => `AWS::${type}`);

export const PARAMETER_VALUES = ['insecureValue', 'valueSecretRef', 'valueWoSecretRef'];

/** Its content may have changed in AWS since it was created. */
const NEVER_UPDATED: DataBySpec = {
  when: 'its policies lack Update',
  test: (manifest) => !allows(manifest, 'Update'),
};

/** The field with which a deletion takes saved queries, reports or files with it. */
export const EMPTYING_FIELDS: Readonly<Record<string, string>> = {
  'athena/Workgroup': 'forceDestroy',
  'codebuild/ReportGroup': 'deleteReports',
  'fsx/DataRepositoryAssociation': 'deleteDataInFilesystem',
};

const whenTrue = (field: string): DataBySpec => ({
  when: `\`${field}\` is true`,
  test: (manifest) => manifest.parameter(field) === true,
});

export const DATA_BY_SPEC: Readonly<Record<string, DataBySpec>> = {
  ...Object.fromEntries(Object.entries(EMPTYING_FIELDS).map(([type, field]) => [type, whenTrue(field)])),
  'cloudcontrol/Resource': {
    when: "its `typeName` is one of cfn-lint's stateful types",
    test: (manifest) => STATEFUL_TYPES.some((type) => manifest.parameter('typeName') === type),
  },
  'dynamodb/TableItem': NEVER_UPDATED,
  's3/BucketObject': NEVER_UPDATED,
  's3/Object': NEVER_UPDATED,
  // AWS takes back a managed pool's addresses, with their reputation. A standard pool's stay in the account.
  'sesv2/DedicatedIPPool': {
    when: 'its `scalingMode` is `MANAGED`',
    test: (manifest) => manifest.parameter('scalingMode') === 'MANAGED',
  },
  'ssm/Parameter': {
    when: 'its policies lack Update, or its author states no value in `forProvider`',
    test: (manifest) => NEVER_UPDATED.test(manifest) || !statesValue(manifest),
  },
};

/** A value that the provider copied from AWS is in nobody's Git. The provider stays one of its owners during a hold. */
function statesValue(parameter: Manifest): boolean {
  return PARAMETER_VALUES.some(
    (field) => parameter.forProvider(field) !== undefined && !isWrittenByProvider(parameter, [...FOR_PROVIDER, field]),
  );
}

/** Each of these holds data, yet an empty copy is still of use: it takes new messages or events, or fills again. */
export const COMING_BACK_KINDS: KindList = {
  'Queues, streams and workflows': `
    firehose/DeliveryStream kinesis/Stream kinesisvideo/Stream osis/Pipeline scheduler/ScheduleGroup sfn/StateMachine
    sqs/Queue`,
  'Logs and findings': `
    cloudwatchlogs/Group cloudwatchlogs/Stream codeguruprofiler/ProfilingGroup inspector2/Enabler rum/AppMonitor`,
  Caches: `
    elasticache/Cluster elasticache/ReplicationGroup elasticache/ServerlessCache`,
};

/** By the secret. AWS gives it, or the provider makes it, only when the resource is created. */
export const ONE_TIME_SECRET_KINDS: KindList = {
  'An access key or a token': `
    codebuild/Webhook grafana/WorkspaceAPIKey iam/AccessKey ssm/Activation`,
  'A password or a seed': `
    iam/ServiceSpecificCredential iam/UserLoginProfile iam/VirtualMfaDevice`,
  'A private key': `
    iot/Certificate lightsail/KeyPair`,
};

/** The field that turns generation on, and the reference to the Secret that gets the value. */
export const GENERATED_SECRETS: Readonly<Record<string, { readonly toggle: string; readonly secretRef: string }>> = {
  'docdb/Cluster': { toggle: 'autoGeneratePassword', secretRef: 'masterPasswordSecretRef' },
  'elasticache/ReplicationGroup': { toggle: 'autoGenerateAuthToken', secretRef: 'authTokenSecretRef' },
  'rds/Cluster': { toggle: 'autoGeneratePassword', secretRef: 'masterPasswordSecretRef' },
  'rds/Instance': { toggle: 'autoGeneratePassword', secretRef: 'passwordSecretRef' },
};

/** Some reference points at each of these, yet deleting one and creating it again harms nothing that refers to it. */
export const INCIDENTAL_TARGETS: KindList = {
  'Alarms, dashboards and checks': `
    acm/CertificateValidation budgets/Budget cloudwatch/Dashboard cloudwatch/MetricAlarm ec2/NetworkInsightsPath
    inspector/AssessmentTarget inspector/ResourceGroup`,
  'Revisions, which authors replace by changing the key': `
    apigateway/Deployment apigatewayv2/Deployment appconfig/HostedConfigurationVersion ecs/TaskDefinition
    lambda/LayerVersion sagemaker/ImageVersion`,
  'What the spec brings back under the same name': `
    apigateway/Method apigateway/MethodResponse apigatewayv2/Route autoscaling/Policy elb/Policy glue/Crawler
    ram/PrincipalAssociation s3/BucketPolicy s3/Object`,
};

/**
 * By why a replacement is safe. None holds data, and no kind has a reference to one. A kind that exists to deny or to
 * limit, such as a network ACL's rule or a permissions boundary, is left out. Some resources of the listed kinds limit
 * access too, such as a blackhole route, so ask `restrictsAccess` before replacing one.
 */
export const REPLACEABLE_KINDS: KindList = {
  'Rules that only allow traffic': `
    ec2/SecurityGroupEgressRule ec2/SecurityGroupIngressRule ec2/SecurityGroupRule`,
  'Entries of a table': `
    ec2/ManagedPrefixListEntry ec2/Route ec2/TransitGatewayRoute ec2/VPNConnectionRoute`,
  'Links between two resources': `
    ec2/RouteTableAssociation ec2/TransitGatewayRouteTableAssociation ec2/TransitGatewayRouteTablePropagation
    ec2/VPCEndpointRouteTableAssociation ec2/VPNGatewayRoutePropagation route53/ZoneAssociation
    route53resolver/RuleAssociation`,
  'Attachments of a policy or a role': `
    eks/AccessPolicyAssociation eks/PodIdentityAssociation iam/GroupPolicyAttachment iam/RolePolicyAttachment
    iam/UserPolicyAttachment iot/PolicyAttachment ssoadmin/CustomerManagedPolicyAttachment
    ssoadmin/ManagedPolicyAttachment`,
  'Permissions that only grant access': `
    cloudwatchevents/Permission ec2/AMILaunchPermission ec2/SnapshotCreateVolumePermission
    ec2/VPCEndpointServiceAllowedPrincipal lambda/LayerVersionPermission lambda/Permission`,
  'Registrations of a target': `
    autoscaling/Attachment elb/Attachment elbv2/LBTargetGroupAttachment vpclattice/TargetGroupAttachment`,
  Schedules: `
    appautoscaling/ScheduledAction autoscaling/Schedule ecr/LifecyclePolicy`,
};

/** The parameter that makes AWS refuse to delete a resource, and the value that turns it on. */
export interface DeletionProtection {
  readonly field: string;
  readonly value: true | string;
}

/** By field. Only where the field changes in place, and protects the resource itself. */
export const PROTECTED_KINDS: KindList = {
  deleteProtection: 'networkfirewall/Firewall',
  deletionProtection: `
    cognitoidp/UserPool docdb/Cluster docdb/GlobalCluster eks/Cluster neptune/Cluster neptune/GlobalCluster
    qldb/Ledger rds/Cluster rds/GlobalCluster rds/Instance`,
  deletionProtectionEnabled: 'cloudwatchlogs/Group dsql/Cluster dynamodb/Table dynamodb/TableReplica',
  disableApiTermination: 'ec2/Instance',
  enableDeletionProtection: 'elbv2/LB',
  terminationProtectionEnabled: 'cloudtrail/EventDataStore',
};

export function wordsOf(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** From each kind of the list to its key. */
export function byKind(list: KindList): ReadonlyMap<string, string> {
  return new Map(Object.entries(list).flatMap(([key, kinds]) => wordsOf(kinds).map((id) => [id, key])));
}

const dataKinds = byKind(DATA_KINDS);
const replaceableKinds = byKind(REPLACEABLE_KINDS);
const protectedKinds = byKind(PROTECTED_KINDS);
const comingBackKinds = byKind(COMING_BACK_KINDS);
const oneTimeSecretKinds = byKind(ONE_TIME_SECRET_KINDS);

/** Whether every resource of the kind holds data. Where the spec is at hand, ask `holdsData`. */
export function isDataKind(typed: Typed): boolean {
  return dataKinds.has(typeOf(typed));
}

export function mayHoldDataBySpec(manifest: Typed): boolean {
  return Object.hasOwn(DATA_BY_SPEC, typeOf(manifest));
}

export function holdsData(manifest: Manifest): boolean {
  const type = typeOf(manifest);
  return dataKinds.has(type) || DATA_BY_SPEC[type]?.test(manifest) === true;
}

export function mayComeBackEmpty(typed: Typed): boolean {
  return comingBackKinds.has(typeOf(typed));
}

export function hasOneTimeSecret(typed: Typed): boolean {
  return oneTimeSecretKinds.has(typeOf(typed));
}

/** The `…SecretRef` field that names the Secret into which the provider generates a password or a token, if it does. */
export function generatedSecretOf(manifest: Manifest): string | undefined {
  const { toggle, secretRef } = GENERATED_SECRETS[typeOf(manifest)] ?? {};
  if (!toggle || !secretRef) return undefined;
  return manifest.forProvider(toggle) === true && manifest.forProvider(secretRef) ? secretRef : undefined;
}

export function isReplaceable(manifest: Typed): boolean {
  return replaceableKinds.has(typeOf(manifest));
}

export function deletionProtectionOf(manifest: Typed): DeletionProtection | undefined {
  const field = protectedKinds.get(typeOf(manifest));
  return field === undefined
    ? undefined
    : { field, value: typeOf(manifest) === 'cognitoidp/UserPool' ? 'ACTIVE' : true };
}

/** A healthy create or deletion in these services can take more than an hour. */
const SLOW_SERVICES =
  /^(cloudfront|dms|docdb|ds|eks|elasticache|elasticsearch|emr|fsx|kafka|memorydb|mq|mwaa|neptune|opensearch|rds|redshift)$/;

/** The hours after which a create or a deletion counts as stuck. A composite may hold a resource of any kind. */
export function patienceOf({ aws }: Typed): number {
  return !aws || SLOW_SERVICES.test(aws.service) ? 4 : 1;
}
