// Facts that the generated records get wrong, or state too roughly. Each is laid over its record, field by field.
import type { Behaviour } from './record.ts';

export interface Override {
  readonly source: string;
  readonly fields: Readonly<Record<string, Behaviour>>;
}

const LOWER_CASE_PARAMETERS: Override = {
  source: "Terraform's plan against moto, which is empty although the state has the name in lower case",
  fields: { 'parameter.name': { hook: 'case' } },
};

const EQUIVALENT_POLICIES: Override = {
  source: "provider-upjet-aws's diff hook for the kind, which only compares the two policies without their Version",
  fields: { policy: { hook: 'document' } },
};

/** Terraform identifies a set's items by a hash, and sees no change in a field that the hash leaves out. */
const partlyCompared = (block: string): Override => ({
  source: "Terraform's plans, which are empty after a change to most fields of the block",
  fields: { [block]: { hook: 'other' } },
});

const withHook = (hook: Behaviour['hook'], paths: readonly string[]): Override['fields'] =>
  Object.fromEntries(paths.map((path) => [path, { hook }]));

/** The hooks of these immutable fields take only a blank, or the same value written in another way, as no change. */
const respelled = (...paths: string[]): Override => ({
  source: "the field's DiffSuppressFunc or StateFunc in terraform-provider-aws 6.34.0",
  fields: withHook('spelling', paths),
});

const namedByArn = (path: string): Override => ({
  source: "the field's DiffSuppressFunc in terraform-provider-aws 6.34.0, which only takes an ARN for its ID",
  fields: withHook('arn', [path]),
});

const uncounted = (block: string): Override => ({
  source:
    "provider-upjet-aws's diff hook for the kind, which only hides a change of the block's count from none to none",
  fields: withHook('emptyBlock', [block]),
});

const both = (a: Override, b: Override): Override => ({
  source: `${a.source}; and ${b.source}`,
  fields: { ...a.fields, ...b.fields },
});

export const OVERRIDES: Readonly<Record<string, Readonly<Record<string, Override>>>> = {
  acm: {
    Certificate: {
      source: "Terraform's plan against moto, which is empty although the state has domainName in the list too",
      fields: { subjectAlternativeNames: { hook: 'other' } },
    },
  },
  backup: { Selection: uncounted('condition') },
  datasync: { LocationS3: respelled('subdirectory') },
  dax: {
    Cluster: {
      source: "the fields' DiffSuppressFuncs in terraform-provider-aws 6.34.0, which only hide that they are left out",
      fields: { clusterEndpointEncryptionType: { hook: 'spelling' }, serverSideEncryption: { hook: 'emptyBlock' } },
    },
  },
  docdb: { Cluster: respelled('snapshotIdentifier') },
  dynamodb: {
    Table: {
      source: "provider-upjet-aws's diff hook for the kind, which reads the keys of its indexes and not the table's",
      fields: withHook(undefined, ['hashKey', 'rangeKey']),
    },
  },
  ec2: {
    AMI: partlyCompared('ebsBlockDevice'),
    Fleet: respelled(
      'targetCapacitySpecification.onDemandTargetCapacity',
      'targetCapacitySpecification.spotTargetCapacity',
    ),
    Instance: both(
      partlyCompared('ebsBlockDevice'),
      respelled('cpuOptions.amdSevSnp', 'instanceMarketOptions.spotOptions.maxPrice'),
    ),
    KeyPair: respelled('publicKey'),
    NetworkACLRule: respelled('protocol'),
    Route: respelled('destinationIpv6CidrBlock'),
    SecurityGroupRule: respelled('fromPort', 'protocol', 'toPort'),
    SpotFleetRequest: partlyCompared('launchSpecification'),
    SpotInstanceRequest: partlyCompared('ebsBlockDevice'),
    SubnetCidrReservation: respelled('cidrBlock'),
    TransitGatewayRoute: respelled('destinationCidrBlock'),
    VPCIpamPool: respelled('publicIpSource'),
    VPCIpamPoolCidr: {
      source: "Terraform's plan, which is empty after a change of cidr if the state has a netmask length",
      fields: { cidr: { immutable: 'sometimes' } },
    },
  },
  elasticache: { Cluster: respelled('port'), ReplicationGroup: respelled('port') },
  elasticsearch: { Domain: namedByArn('encryptAtRest.kmsKeyId') },
  elbv2: {
    LBListenerRule: {
      source: "provider-upjet-aws's diff hook for the kind, which only overlooks a blank ARN beside a forward block",
      fields: { action: { hook: undefined }, 'action.targetGroupArn': { hook: 'spelling' } },
    },
    // The hooks hide every change of a Lambda's target group, but AWS reports these fields of one as blank.
    LBTargetGroup: respelled('port', 'protocol', 'vpcId'),
  },
  evidently: { Feature: namedByArn('project') },
  glue: { CatalogTable: uncounted('partitionIndex') },
  iam: {
    ServerCertificate: respelled('certificateBody', 'certificateChain'),
    ServiceLinkedRole: respelled('customSuffix'),
    SigningCertificate: respelled('certificateBody'),
  },
  lambda: {
    Function: {
      source: "Terraform's resource, whose hook on the block only takes an empty one for none",
      fields: { environment: { hook: 'emptyBlock' } },
    },
    LayerVersion: {
      source:
        "the fields' DiffSuppressFuncs in terraform-provider-aws 6.46.0, which only overlook a blank in the state",
      fields: withHook('spelling', ['filename', 's3Bucket', 's3Key', 's3ObjectVersion']),
    },
  },
  lightsail: { Instance: respelled('keyPairName') },
  macie2: {
    ClassificationJob: {
      source: "Terraform's plans, which are empty after a change to either field",
      fields: {
        's3JobDefinition.scoping.excludes.and.tagScopeTerm.target': { hook: 'other' },
        's3JobDefinition.scoping.includes.and.tagScopeTerm.target': { hook: 'other' },
      },
    },
  },
  neptune: { Cluster: respelled('snapshotIdentifier') },
  opensearch: { Domain: namedByArn('encryptAtRest.kmsKeyId') },
  rds: {
    Cluster: both(respelled('engineMode', 'snapshotIdentifier'), {
      source: 'the pull requests that add the field to terraform-provider-aws, whose 6.46.0 lacks it',
      fields: { autoMinorVersionUpgrade: { hook: undefined, computed: true } },
    }),
    ClusterParameterGroup: LOWER_CASE_PARAMETERS,
    ParameterGroup: LOWER_CASE_PARAMETERS,
  },
  route53: {
    Record: both(respelled('name'), {
      source:
        "provider-upjet-aws's diff hook for the kind, which only adds ttl to an update of records and hides no change",
      fields: { records: { hook: undefined }, ttl: { hook: undefined } },
    }),
    TrafficPolicyInstance: respelled('name'),
    Zone: respelled('name'),
  },
  route53resolver: { Rule: respelled('domainName') },
  ses: { EmailIdentity: respelled('email') },
  sns: { Topic: EQUIVALENT_POLICIES },
  sqs: { Queue: EQUIVALENT_POLICIES },
  ssm: { DefaultPatchBaseline: namedByArn('baselineId') },
};
