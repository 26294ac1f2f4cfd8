// For each rule, a situation in which every resource of the XR gives it work.
import {
  ALLOW_DELETE,
  EXTERNAL_CREATE_PREFIX,
  EXTERNAL_NAME,
  NO_EXPIRY,
  SETTLING,
} from '../../../src/model/annotations.ts';
import { asObject, asText, getIn, merge, type JsonObject } from '../../../src/model/json.ts';
import { FOR_PROVIDER } from '../../../src/model/manifest.ts';
import {
  aurora,
  bucket,
  cache,
  ecs,
  logGroup,
  mixed,
  msk,
  nestedXr,
  route,
  subnet,
  wrappedLogGroup,
  type Make,
} from './resources.ts';
import { settled, worldOf, type Resources, type World } from './workload.ts';

export interface Scenario {
  readonly name: string;
  /** A finding that shows that the scenario reaches the code that it is meant to measure. */
  readonly code: string;
  readonly world: (count: number) => World;
}

type Change = (world: World) => World;
type Patch = (resource: JsonObject, key: string) => JsonObject | undefined;

function patched(resources: Resources, patch: Patch): Resources {
  return Object.fromEntries(Object.entries(resources).map(([key, one]) => [key, merge(one, patch(one, key) ?? {})]));
}

const author =
  (patch: Patch): Change =>
  (world) => ({ ...world, desired: patched(world.desired, patch) });
const cluster =
  (patch: Patch): Change =>
  (world) => ({ ...world, observed: patched(world.observed, patch) });
const parameters = (forProvider: JsonObject): JsonObject => ({ spec: { forProvider } });
const annotated = (annotations: JsonObject): JsonObject => ({ metadata: { annotations } });

const isOdd = (key: string): boolean => /[13579]$/.test(key);

const stating = (kind: string, forProvider: JsonObject): Change =>
  author((one) => (one.kind === kind ? parameters(forProvider) : undefined));

const without =
  (side: 'desired' | 'observed', kind?: string): Change =>
  (world) => ({
    ...world,
    [side]: Object.fromEntries(
      Object.entries(world[side]).filter(([, one]) => kind !== undefined && one.kind !== kind),
    ),
  });

const renamed: Change = (world) => ({
  ...world,
  desired: Object.fromEntries(Object.entries(world.desired).map(([key, one]) => [`new-${key}`, one])),
});

/** Adds to the input, given the keys that are observed. */
const withInput =
  (fields: (keys: string[]) => JsonObject): Change =>
  (world) => ({ ...world, input: { ...world.input, ...fields(Object.keys(world.observed)) } });

const replacing = withInput(() => ({ rules: { immutable: { replace: true } } }));
const moving = withInput((keys) => ({ moved: keys.map((from) => ({ from, to: `new-${from}` })) }));
const removing = (destroy: boolean): Change =>
  withInput((keys) => ({ removed: keys.map((key) => ({ key, destroy })) }));

/** Each key states the name of the next one's resource. */
const shifted = author((_, key) => ({
  metadata: { name: `shop-${key.replace(/\d+$/, (i) => String(Number(i) + 1))}` },
}));
const repointed = author(() => ({ spec: { providerConfigRef: { name: 'other' } } }));
const namespaced = author(({ apiVersion }) => ({
  apiVersion: asText(apiVersion)?.replace(/aws\..*/, 'aws.m.upbound.io/v1beta1'),
}));
const halfVanished: Change = (world) => ({
  ...world,
  desired: Object.fromEntries(Object.entries(world.desired).filter(([key]) => isOdd(key))),
});
const halfUnready = cluster((_, key) =>
  isOdd(key) ? { status: { conditions: [{ type: 'Ready', status: 'False' }] } } : undefined,
);
const xrAllowed: Change = (world) => ({ ...world, xr: merge(world.xr, annotated({ [ALLOW_DELETE]: 'true' })) });

const adopting = author((_, key) => annotated({ [EXTERNAL_NAME]: `shop-${key}` }));
const allowed = cluster(() => annotated({ [ALLOW_DELETE]: 'true' }));

const failing = (message: string): Change =>
  cluster(() => ({ status: { conditions: [{ type: 'Synced', status: 'False', reason: 'ReconcileError', message }] } }));

/** Every selector then matches every TaskDefinition or cluster. */
const sharingLabels = (field: string): Change =>
  author((one) => ({
    metadata: { labels: { group: 'all' } },
    ...(getIn(one, ['spec', 'forProvider', field]) !== undefined &&
      parameters({ [field]: { matchLabels: { group: 'all' } } })),
  }));

/** Buckets, each with a resource of another kind that is named after it. */
const bucketsWithBlocks: Make = (i) =>
  i % 2 === 0
    ? bucket(i)
    : merge(bucket(i), {
        apiVersion: 's3.aws.upbound.io/v1beta1',
        kind: 'BucketPublicAccessBlock',
        ...parameters({ bucket: `shop-resource-${i - 1}` }),
      });
const namedAfterBuckets = cluster((one) =>
  one.kind === 'Bucket' ? undefined : annotated({ [EXTERNAL_NAME]: getIn(one, [...FOR_PROVIDER, 'bucket']) }),
);
const adoptingBuckets = author((one, key) =>
  one.kind === 'Bucket' ? annotated({ [EXTERNAL_NAME]: `shop-${key}` }) : undefined,
);

/** Buckets, each with a lifecycle configuration that selects it. */
const bucketsWithLifecycles: Make = (i) =>
  i % 2 === 0
    ? merge(bucket(i), { metadata: { labels: { bucket: String(i) } } })
    : merge(bucket(i), {
        kind: 'BucketLifecycleConfiguration',
        ...parameters({
          bucketSelector: { matchLabels: { bucket: String(i - 1) } },
          rule: [{ id: 'old', status: 'Enabled', expiration: { days: 30 } }],
        }),
      });

function scenario(name: string, code: string, make: Make, ...changes: readonly Change[]): Scenario {
  return { name, code, world: (count) => changes.reduce((world, change) => change(world), worldOf(make, count)) };
}

/** A service that uses a database and a cache, for every ten resources. */
function blueprints(count: number): World {
  const network = { region: 'eu-west-1', vpcId: 'vpc-0a1a1a1a', subnetIds: ['subnet-0a1a1a1a', 'subnet-0b2b2b2b'] };
  const spec = {
    web: { cluster: 'main', containers: [{ name: 'web', image: 'shop:1' }] },
    db: { engine: 'aurora-postgresql', engineVersion: '16.8', serverless: { maxCapacity: 8 } },
    cache: { nodeType: 'cache.t4g.small' },
  };
  const compose = Array.from({ length: count / 10 }, (_, i) =>
    Object.entries({ web: 'EcsService', db: 'AuroraCluster', cache: 'RedisCache' }).map(([name, blueprint]) => ({
      name: `${name}${i}`,
      blueprint,
      from: `spec.${name}`,
      to: `status.${name}${i}`,
      defaults: network,
      uses: name === 'web' ? [`db${i}`, `cache${i}`] : undefined,
    })),
  ).flat();
  const world = worldOf(mixed, 0);
  return settled({ ...world, xr: { ...world.xr, spec }, input: { ...asObject(world.input), compose } }, 'Progressing');
}

const UNCONFIGURED = { configurationInfo: { arn: '' } };
const NO_MATCH = 'cannot resolve references: mg.Spec.ForProvider.ClusterIdentifier: no resources matched selector';
const DENIED = 'create failed: operation error IAM: https response error StatusCode: 403, api error AccessDenied: no';
const UNKNOWN =
  'update failed: operation error: StatusCode: 400, api error OddFault: The instance is in storage-full state';

export const SCENARIOS: readonly Scenario[] = [
  scenario('healthy, of many kinds', 'ConsumerWired', mixed, settled),
  scenario(
    'shape: blocks as lists',
    'BlockUnwrapped',
    mixed,
    settled,
    stating('Function', { ephemeralStorage: [{ size: 512 }] }),
  ),
  scenario('ECS: a selector for each Service', 'ConsumerWired', ecs, settled),
  scenario('ECS: one selector for all', 'ConsumerWired', ecs, settled, sharingLabels('taskDefinitionSelector')),
  scenario('ECS: one selector for all, new', 'ConsumerAmbiguous', ecs, sharingLabels('taskDefinitionSelector')),
  scenario(
    'ECS: one family for all, new',
    'ConsumerAmbiguous',
    ecs,
    stating('TaskDefinition', { family: 'web' }),
    stating('Service', { taskDefinition: 'web' }),
  ),
  scenario('ECS: all replaced', 'TaskDefinitionReplacing', ecs, settled, stating('TaskDefinition', { cpu: '1024' })),
  scenario('ECS: all in a gap', 'TaskDefinitionRegistering', ecs, settled, without('observed', 'TaskDefinition')),
  scenario(
    'ECS: all in a gap, Services vanished',
    'KeptDuringRollout',
    ecs,
    settled,
    without('observed', 'TaskDefinition'),
    without('desired', 'Service'),
  ),
  scenario(
    'ECS: TaskDefinitions removed',
    'TaskDefinitionRetiring',
    ecs,
    settled,
    without('desired', 'TaskDefinition'),
  ),
  scenario('Aurora: a selector for each instance', 'InstanceWired', aurora, settled),
  scenario('Aurora: one selector for all, new', 'ClusterAmbiguous', aurora, sharingLabels('clusterIdentifierSelector')),
  scenario(
    'ElastiCache: TLS turned on',
    'CacheSecurityHeld',
    cache,
    settled,
    stating('ReplicationGroup', { transitEncryptionEnabled: true }),
  ),
  scenario('MSK: a selector for each cluster', 'MskConfigurationWired', msk, settled),
  scenario(
    'MSK: one selector for all',
    'MskConfigurationWired',
    msk,
    settled,
    author(() => ({ metadata: { labels: { group: 'all' } } })),
    stating('Cluster', { configurationInfo: { arnSelector: { matchLabels: { group: 'all' } } } }),
  ),
  scenario(
    'drift: all differ',
    'Drifted',
    route,
    settled,
    cluster(() => ({ status: { atProvider: { gatewayId: 'igw-other' } } })),
  ),
  scenario(
    'drift: all manage one thing',
    'ManagedTwice',
    route,
    settled,
    cluster(() => ({ status: { atProvider: { gatewayId: 'igw-other', id: 'r', arn: 'r' } } })),
  ),
  scenario(
    'immutable: all held',
    'ImmutableChangeHeld',
    route,
    settled,
    stating('Route', { destinationCidrBlock: '10.2.0.0/16' }),
  ),
  scenario(
    'immutable: all went blank',
    'ImmutableChangeHeld',
    route,
    settled,
    stating('Route', { destinationCidrBlock: '<no value>' }),
  ),
  scenario(
    'immutable: half went blank, half are settling',
    'KeptUntilStatusSettles',
    route,
    settled,
    author((_, key) => (isOdd(key) ? parameters({ destinationCidrBlock: '<no value>' }) : undefined)),
    cluster((_, key) => (isOdd(key) ? undefined : annotated({ [SETTLING]: '0' }))),
  ),
  scenario(
    'immutable: all replaced',
    'Replacing',
    route,
    settled,
    replacing,
    stating('Route', { destinationCidrBlock: '10.2.0.0/16' }),
  ),
  scenario('immutable: all repointed', 'ImmutableChangeHeld', mixed, settled, repointed),
  scenario(
    'immutable: all repointed, with allowChange',
    'RepointingApproved',
    bucket,
    settled,
    repointed,
    withInput(() => ({ allowChange: ['providerConfigRef=other'] })),
  ),
  scenario('immutable: all renamed, in a gap', 'AwaitingPredecessor', route, settled, replacing, renamed),
  scenario('protect: all vanished', 'DeletionHeld', mixed, settled, without('desired')),
  scenario('protect: all renamed', 'TwinWithheld', bucketsWithBlocks, settled, renamed),
  scenario('protect: all moved', 'Moving', bucket, settled, adopting, renamed, allowed),
  scenario(
    'protect: all moved, with attachments',
    'Moving',
    bucketsWithBlocks,
    settled,
    namedAfterBuckets,
    adoptingBuckets,
    renamed,
    allowed,
  ),
  scenario('protect: all renamed, that others refer to', 'TwinWithheld', subnet, settled, renamed),
  scenario('protect: all renamed, with moved', 'Moving', subnet, settled, renamed, moving),
  scenario('protect: all shifted', 'ShiftHeld', bucket, settled, shifted),
  scenario(
    'protect: all lower their retention',
    'DestructiveChangeHeld',
    logGroup,
    settled,
    stating('Group', { retentionInDays: 1 }),
  ),
  scenario(
    'protect: all get a new expiry',
    'NewExpiryHeld',
    bucketsWithLifecycles,
    settled,
    without('observed', 'BucketLifecycleConfiguration'),
    cluster(() => annotated({ [NO_EXPIRY]: 'true' })),
  ),
  scenario(
    'protect: all clusters get a Configuration that keeps less',
    'DestructiveChangeHeld',
    msk,
    stating('Configuration', { serverProperties: 'log.retention.hours=1' }),
    settled,
    cluster(({ kind }) =>
      kind === 'Cluster' ? { ...parameters(UNCONFIGURED), status: { atProvider: UNCONFIGURED } } : undefined,
    ),
  ),
  scenario(
    'protect: all change kind',
    'KindChanging',
    route,
    settled,
    author(() => ({ kind: 'RouteTableAssociation' })),
  ),
  scenario('protect: all change API group', 'ApiGroupChangeHeld', bucket, settled, namespaced),
  scenario('protect: all change API group, adopting', 'Moving', bucket, settled, namespaced, adopting),
  scenario('protect: half vanished, half are not Ready', 'KeptForSibling', subnet, settled, halfVanished, halfUnready),
  scenario('protect: all instances vanished', 'DeletionHeld', aurora, settled, without('desired', 'ClusterInstance')),
  scenario(
    'protect: all access blocks vanished',
    'DeletionHeld',
    bucketsWithBlocks,
    settled,
    namedAfterBuckets,
    without('desired', 'BucketPublicAccessBlock'),
  ),
  scenario('protect: all nested XRs renamed', 'DeletionHeld', nestedXr, settled, renamed),
  scenario('protect: all Objects renamed', 'Moving', wrappedLogGroup, settled, renamed),
  scenario('protect: all orphaned by removed', 'Orphaning', bucket, settled, without('desired'), removing(false)),
  scenario('protect: all approved too early', 'AllowDeleteVoid', bucket, settled, allowed),
  scenario(
    'protect: all created again',
    'CreatedAgain',
    bucket,
    settled,
    cluster(() => annotated({ [`${EXTERNAL_CREATE_PREFIX}pending`]: '2026-02-02T00:00:00Z' })),
  ),
  scenario('guard: all destroyed by removed', 'OpeningGuard', bucket, settled, without('desired'), removing(true)),
  scenario('guard: the XR may be deleted', 'DeletionAllowed', bucket, settled, xrAllowed),
  scenario('explain: all quoted', 'ProviderError', mixed, settled, failing(UNKNOWN)),
  scenario('explain: all denied', 'AccessDenied', mixed, settled, failing(DENIED)),
  scenario('explain: no selector matches', 'ReferenceNotFound', aurora, settled, failing(NO_MATCH)),
  scenario(
    'explain: one selector for all fails',
    'WaitingForReference',
    aurora,
    sharingLabels('clusterIdentifierSelector'),
    (world) => settled(world, 'Progressing'),
    failing(NO_MATCH),
  ),
  { name: 'blueprints: three entries for ten resources', code: 'PartWaiting', world: blueprints },
  {
    name: 'blueprints: all entries removed',
    code: 'PartVanished',
    world: (count) => ({ ...blueprints(count), input: worldOf(mixed, 0).input }),
  },
];
