// What the benchmark's XRs are made of. Each function makes the desired resource with a given number.
import { merge, type JsonObject } from '../../../src/model/json.ts';

export type Make = (i: number) => JsonObject;

const region = 'eu-west-1';
const tags = {
  team: 'payments',
  environment: 'production',
  'cost-center': 'cc-4711',
  owner: 'platform',
  service: 'shop',
};
/** The number of the resource that is the XR's VPC. */
const VPC = 1;
const UNTAGGED = ['Configuration', 'Route'];
const subnets = ['subnet-0a1a1a1a1a1a1a1a1', 'subnet-0b2b2b2b2b2b2b2b2', 'subnet-0c3c3c3c3c3c3c3c3'];
const role = 'arn:aws:iam::111122223333:role/shop';
const sibling = (group: number): JsonObject => ({ matchControllerRef: true, matchLabels: { group: String(group) } });

function managed(api: string, kind: string, group: number, forProvider: JsonObject): JsonObject {
  const apiVersion = api.replace('/', '.aws.upbound.io/');
  return {
    apiVersion,
    kind,
    metadata: { labels: { group: String(group) } },
    spec: { forProvider: UNTAGGED.includes(kind) ? forProvider : { ...forProvider, tags } },
  };
}

const policy = JSON.stringify({
  Version: '2012-10-17',
  Statement: ['s3:GetObject', 'sqs:SendMessage', 'kms:Decrypt'].map((Action) => ({
    Effect: 'Allow',
    Action,
    Principal: { AWS: role },
    Resource: '*',
  })),
});

/** Kinds that only the rules for every kind look at. */
const OTHERS: readonly Make[] = [
  (i) =>
    managed('iam/v1beta1', 'Role', i, {
      assumeRolePolicy: policy,
      description: 'For the shop',
      maxSessionDuration: 3600,
      path: '/',
    }),
  (i) =>
    managed('sqs/v1beta1', 'Queue', i, {
      region,
      name: `orders-${i}`,
      policy,
      visibilityTimeoutSeconds: 30,
      sqsManagedSseEnabled: true,
    }),
  (i) =>
    managed('ec2/v1beta1', 'Subnet', i, {
      region,
      availabilityZone: `${region}a`,
      cidrBlock: '10.0.0.0/24',
      mapPublicIpOnLaunch: false,
      vpcIdSelector: sibling(VPC),
    }),
  (i) =>
    managed('elbv2/v1beta2', 'LBTargetGroup', i, {
      region,
      name: `web-${i}`,
      port: 8080,
      protocol: 'HTTP',
      targetType: 'ip',
      vpcIdSelector: sibling(VPC),
      healthCheck: { enabled: true, path: '/healthz', interval: 15, matcher: '200' },
    }),
  (i) =>
    managed('lambda/v1beta2', 'Function', i, {
      region,
      role,
      runtime: 'nodejs22.x',
      handler: 'index.handler',
      memorySize: 512,
      timeout: 30,
      environment: { variables: { STAGE: 'production' } },
      vpcConfig: { subnetIds: subnets, securityGroupIds: ['sg-0a11a11a'] },
    }),
];

const container = {
  name: 'web',
  image: '111122223333.dkr.ecr.eu-west-1.amazonaws.com/shop:1.4.0',
  portMappings: [{ containerPort: 8080 }],
  environment: ['STAGE', 'LOG_LEVEL', 'QUEUE_URL'].map((name) => ({ name, value: 'production' })),
  logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-group': '/ecs/shop', 'awslogs-region': region } },
};

/** Pairs: an even number is a TaskDefinition, and the next its Service. */
export const ecs: Make = (i) => {
  const group = Math.floor(i / 2);
  return i % 2 === 0
    ? managed('ecs/v1beta2', 'TaskDefinition', group, {
        region,
        family: `web-${group}`,
        cpu: '512',
        memory: '1024',
        networkMode: 'awsvpc',
        requiresCompatibilities: ['FARGATE'],
        executionRoleArn: role,
        containerDefinitions: JSON.stringify([container]),
      })
    : managed('ecs/v1beta2', 'Service', group, {
        region,
        cluster: 'main',
        desiredCount: 2,
        launchType: 'FARGATE',
        taskDefinitionSelector: sibling(group),
        networkConfiguration: { subnets, securityGroups: ['sg-0a11a11a'] },
      });
};

/** Pairs: an even number is a Cluster, and the next its instance. */
export const aurora: Make = (i) => {
  const group = Math.floor(i / 2);
  return i % 2 === 0
    ? managed('rds/v1beta2', 'Cluster', group, {
        region,
        engine: 'aurora-postgresql',
        engineVersion: '16.8',
        masterUsername: 'app',
        manageMasterUserPassword: true,
        storageEncrypted: true,
        finalSnapshotIdentifier: `final-${group}`,
        preferredBackupWindow: '02:00-03:00',
      })
    : managed('rds/v1beta1', 'ClusterInstance', group, {
        instanceClass: 'db.r6g.large',
        clusterIdentifierSelector: sibling(group),
      });
};

export const cache: Make = (i) =>
  managed('elasticache/v1beta2', 'ReplicationGroup', i, {
    region,
    description: 'Sessions',
    engine: 'redis',
    engineVersion: '7.1',
    nodeType: 'cache.t4g.small',
    numCacheClusters: 2,
    automaticFailoverEnabled: true,
  });

/** Pairs: an even number is a Configuration, and the next its Cluster. */
export const msk: Make = (i) => {
  const group = Math.floor(i / 2);
  return i % 2 === 0
    ? managed('kafka/v1beta1', 'Configuration', group, {
        region,
        name: `events-${group}`,
        serverProperties: 'num.partitions=6',
      })
    : managed('kafka/v1beta3', 'Cluster', group, {
        region,
        clusterName: `events-${group}`,
        kafkaVersion: '3.9.x',
        numberOfBrokerNodes: 3,
        configurationInfo: { arnSelector: sibling(group) },
      });
};

export const bucket: Make = (i) => managed('s3/v1beta2', 'Bucket', i, { region });

export const logGroup: Make = (i) =>
  managed('cloudwatchlogs/v1beta1', 'Group', i, { region, name: `logs-${i}`, retentionInDays: 90 });

/** Of a kind that holds no data, and that others refer to. */
export const subnet: Make = (i) =>
  managed('ec2/v1beta1', 'Subnet', i, { region, vpcId: 'vpc-0a1a1a1a', cidrBlock: `10.${i >> 8}.${i & 255}.0/24` });

export const nestedXr: Make = (i) => ({
  apiVersion: 'example.org/v1',
  kind: 'XDatabase',
  spec: { resourceRefs: [{ apiVersion: 'example.org/v1', kind: 'XCluster', name: `cluster-${i}` }] },
});

export const wrappedLogGroup: Make = (i) => ({
  apiVersion: 'kubernetes.crossplane.io/v1alpha2',
  kind: 'Object',
  spec: { forProvider: { manifest: merge(logGroup(i), { metadata: { name: `logs-${i}` } }) } },
});

/** Of a kind that may be replaced. */
export const route: Make = (i) =>
  managed('ec2/v1beta2', 'Route', i, {
    region,
    routeTableId: `rtb-${i}`,
    destinationCidrBlock: '10.1.0.0/16',
    gatewayId: 'igw-0a1a1a1a',
  });

/** Every tenth is of a kind that a rule edits. */
export const mixed: Make = (i) => {
  if (i === VPC) return managed('ec2/v1beta1', 'VPC', i, { region, cidrBlock: '10.0.0.0/16' });
  if (i % 10 !== 0) return OTHERS[i % OTHERS.length]?.(i) ?? {};
  const [round, place] = [Math.floor(i / 50), (i / 10) % 5];
  return place === 4 ? cache(i) : (place < 2 ? ecs : aurora)(round * 2 + (place % 2));
};
