import { describe, expect, test } from 'vitest';
import { fieldFacts } from '../../src/aws/facts/index.ts';
import { byKind, REPLACEABLE_KINDS, wordsOf } from '../../src/aws/kinds.ts';
import { lossesInPlace, weakenedProtections } from '../../src/aws/losses/index.ts';
import { DESTROYING, WEAKENING } from '../../src/aws/losses/tables.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { mapValues } from '../support/pass.ts';
import { managed, observe } from '../support/resources.ts';

const COMPOSER = 'apiextensions.crossplane.io/composed/1';
const OBSERVE = { managementPolicies: ['Observe'] };

const resource = (id, forProvider, rest) =>
  managed(`${id.split('/')[0]}.m/v1beta1`, id.split('/')[1], forProvider, rest);
const fieldSet = (value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).map(([name, child]) => [`f:${name}`, fieldSet(child)]))
    : {};

/** A live resource with the parameters `before`, which `writers` wrote and AWS has, and the same with those `after`. */
function change(id, before, after, { inAws = before, writers = [COMPOSER], was, becomes, ...options } = {}) {
  const live = observe(resource(id, before, was), { atProvider: { id: 'id-1', ...inAws }, ...options });
  live.metadata.managedFields = writers.map((manager) => ({
    manager,
    fieldsV1: fieldSet({ spec: { forProvider: before } }),
  }));
  return [Manifest.of(resource(id, after, becomes)), Manifest.of(live)];
}

const approvals = (...pair) => lossesInPlace(...pair).map(({ field, value }) => `${field}=${value}`);
const lost = (...what) => approvals(...change(...what));

test('every entry names a field that its kinds have, and that can change in place or by a replacement', () => {
  const isUnfit = (id, field) => {
    const facts = ['', '.m'].map((scope) =>
      fieldFacts(Manifest.of(managed(`${id.split('/')[0]}${scope}/v1beta1`, id.split('/')[1], {})), field),
    );
    return facts.some((one) => !one || (one.immutable === 'always' && !byKind(REPLACEABLE_KINDS).has(id)));
  };
  const entries = [...DESTROYING, ...WEAKENING];
  expect(
    entries.flatMap(({ kinds, field }) =>
      wordsOf(kinds)
        .filter((id) => isUnfit(id, field))
        .map((id) => `${id} ${field}`),
    ),
  ).toEqual([]);
});

describe("a log group's retention", () => {
  const days = (retentionInDays) => (retentionInDays === undefined ? {} : { retentionInDays });
  const logs = (before, after, options) => lost('cloudwatchlogs/Group', days(before), days(after), options);

  test('says what a lower one deletes', () => {
    expect(lossesInPlace(...change('cloudwatchlogs/Group', days(3653), days(1)))).toEqual([
      { field: 'retentionInDays', value: '1', what: 'deletes the log events that are older than 1 day' },
    ]);
  });

  test.each([
    ['from 0, which is for ever', 0, 30, {}],
    ['from nothing', undefined, 30, {}],
    ['from nothing, as AWS reports it', undefined, 30, { inAws: days(0) }],
    ['as text', '365', '30', {}],
    ['on taking control, with the value in the spec already', 30, 30, { was: OBSERVE, inAws: days(365) }],
    ['while an update fails', 365, 30, { error: 'update failed: api error ThrottlingException' }],
  ])('is a loss %s', (_, before, after, options) => {
    expect(logs(before, after, options)).toEqual(['retentionInDays=30']);
  });

  test.each([
    ['when it rises', 30, 365, {}],
    ['when it becomes 0', 30, 0, {}],
    ['when it is dropped', 30, undefined, {}],
    ['when it is no number', 30, '<no value>', {}],
    ['when it is applied already', 1, 1, { inAws: days(365) }],
    ['when it returns to what AWS still has', 365, 30, { inAws: days(30) }],
    ['when the live spec keeps even less', 1, 30, { inAws: days(365) }],
    ['without the Update policy', 365, 1, { becomes: OBSERVE }],
    ['on taking control of what AWS has', 365, 30, { was: OBSERVE, inAws: days(30) }],
    ['when AWS refused to create it', 365, 1, { ready: false, atProvider: {}, error: 'create failed: api error X' }],
    ['when it is lost', 365, 1, { ready: false, error: 'create failed: api error X' }],
  ])('is no loss %s', (_, before, after, options) => {
    expect(logs(before, after, options)).toEqual([]);
  });

  test('is read from the live spec after a restore', () => {
    const annotations = { 'crossplane.io/external-create-succeeded': '2026-01-01T00:00:00Z' };
    const [desired, live] = change('cloudwatchlogs/Group', days(365), days(1), { annotations });
    expect(approvals(desired, live.with(['status'], undefined))).toEqual(['retentionInDays=1']);
  });
});

describe('a field that is no longer stated', () => {
  const week = { backupRetentionPeriod: 7 };

  test.each([
    ['resets to its default', 'docdb/Cluster', {}, true],
    ['resets on taking control', 'docdb/Cluster', { was: OBSERVE }, true],
    ['stays if it is computed', 'rds/Cluster', {}, false],
    ['stays if the provider wrote it too', 'docdb/Cluster', { writers: [COMPOSER, 'provider'] }, false],
    ['may stay if the object does not say who wrote it', 'docdb/Cluster', { writers: [] }, false],
    ['is ignored once it is in initProvider', 'docdb/Cluster', { becomes: { initProvider: week } }, false],
  ])('%s', (_, id, options, isLoss) => {
    expect(lost(id, week, {}, options)).toEqual(isLoss ? ['backupRetentionPeriod=none'] : []);
  });

  test('is no loss if its default keeps more', () => {
    const dropped = (messageRetentionSeconds) => lost('sqs/Queue', { messageRetentionSeconds }, {});
    expect([dropped(60), dropped(1209600)]).toEqual([[], ['messageRetentionSeconds=none']]);
  });

  test('was never stated, and is reset on taking control', () => {
    const inAws = { snapshotRetentionLimit: 7 };
    expect(lost('elasticache/ReplicationGroup', {}, {}, { was: OBSERVE, inAws })).toEqual([
      'snapshotRetentionLimit=none',
    ]);
    expect(lost('elasticache/ReplicationGroup', {}, {}, { inAws })).toEqual([]);
  });
});

describe.each([
  ['objects', (block) => block],
  ['lists', (block) => [block]],
])('with blocks as %s', (_, shaped) => {
  const recovery = (block) => ({ pointInTimeRecovery: shaped(block) });
  const rules = (daysById, status = 'Enabled') => ({
    rule: Object.entries(daysById).map(([id, days]) => ({
      id,
      status,
      filter: shaped({ prefix: id }),
      expiration: shaped({ days }),
    })),
  });

  test('point-in-time recovery may not be turned off or shortened', () => {
    const before = recovery({ enabled: true, recoveryPeriodInDays: 35 });
    const inAws = { pointInTimeRecovery: { enabled: true, recoveryPeriodInDays: 35 } };
    const edits = [
      recovery({ enabled: false }),
      recovery({ enabled: true, recoveryPeriodInDays: 7 }),
      recovery({ enabled: true }),
      {},
    ];
    expect(edits.map((after) => lost('dynamodb/Table', before, after, { inAws }))).toEqual([
      ['pointInTimeRecovery=false'],
      ['pointInTimeRecovery=7'],
      [],
      [],
    ]);
  });

  test('a lifecycle rule may not expire objects sooner', () => {
    const edited = (after) => lost('s3/BucketLifecycleConfiguration', rules({ 'logs, old': 365, tmp: 7 }), after);
    expect(edited(rules({ tmp: 1, 'logs, old': 30 }))).toEqual(['rule=logs__old:30:key_logs__old+tmp:1:key_tmp']);
    const harmless = [rules({ tmp: 7, 'logs, old': 365 }), rules({ tmp: 30 }), rules({ tmp: 1 }, 'Disabled')];
    expect(harmless.flatMap(edited)).toEqual([]);
  });

  describe('a lifecycle rule', () => {
    const rule = (filter, more) => ({ id: 'r', status: 'Enabled', filter: shaped(filter), ...more });
    const after = (days) => ({ expiration: shaped({ days }) });
    const on = (date) => ({ expiration: shaped({ date: `${date}T00:00:00Z` }) });
    const old = (noncurrentDays, newerNoncurrentVersions) => ({
      noncurrentVersionExpiration: shaped({ noncurrentDays, newerNoncurrentVersions }),
    });
    const [logs, tag] = [{ prefix: 'logs/' }, { tag: shaped({ key: 'tmp', value: 'yes' }) }];
    const both = { and: shaped({ ...logs, tags: { tmp: 'yes' } }) };
    const month = rule(logs, after(30));
    const edited = (before, now, options) =>
      lost('s3/BucketLifecycleConfiguration', { rule: [before].flat() }, { rule: [now].flat() }, options);

    test.each([
      [
        'is added for other objects',
        month,
        [month, rule({ prefix: 'data/' }, { id: 'new', ...after(90) })],
        'new:90:key_data_',
      ],
      ['gets an expiration', rule(logs), month, 'r:30:key_logs_'],
      ['is enabled', { ...month, status: 'Disabled' }, month, 'r:30:key_logs_'],
      ['is renamed and lowered', month, rule(logs, { id: 'new', ...after(7) }), 'new:7:key_logs_'],
      ['loses its prefix', month, rule({}, after(30)), 'r:30'],
      ['gets a shorter prefix', month, rule({ prefix: 'log' }, after(60)), 'r:60:key_log'],
      ['loses a star, which matched only itself', rule({ prefix: 'logs/*' }, after(30)), month, 'r:30:key_logs_'],
      ['loses its tag', rule(both, after(30)), month, 'r:30:key_logs_'],
      ['takes smaller objects', rule({ objectSizeGreaterThan: 9 }, after(30)), rule({}, after(30)), 'r:30'],
      [
        'takes larger objects',
        rule({ objectSizeLessThan: '9' }, after(30)),
        rule({ objectSizeLessThan: '10' }, after(30)),
        'r:30:mostSize_10',
      ],
      ['gets a date', month, rule(logs, on('2030-01-01')), 'r:2030-01-01:key_logs_'],
      ['gets an earlier date', rule(logs, on('2031-01-01')), rule(logs, on('2030-01-01')), 'r:2030-01-01:key_logs_'],
      ['starts to expire noncurrent versions', month, { ...month, ...old(90) }, 'r:90:key_logs_:versions_0'],
      ['keeps fewer noncurrent versions', rule(logs, old(90, 5)), rule(logs, old(90, 2)), 'r:90:key_logs_:versions_2'],
    ])('is a loss if it %s', (_, before, now, value) => {
      expect(edited(before, now)).toEqual([`rule=${value}`]);
    });

    test.each([
      ['is renamed', month, { ...month, id: 'new' }],
      ['gets a longer prefix', month, rule({ prefix: 'logs/old/' }, after(30))],
      ['gets a tag', month, rule(both, after(30))],
      ['gets a prefix beside its tag', rule(tag, after(30)), rule(both, after(30))],
      ['gets a size', month, rule({ and: shaped({ ...logs, objectSizeGreaterThan: 9 }) }, after(30))],
      ['moves its prefix into a filter', { ...month, filter: undefined, ...logs }, month],
      ['is lowered to no less than a wider one', [rule({}, after(7)), month], rule(logs, after(10))],
      ['gets a later date', rule(logs, on('2030-01-01')), rule(logs, on('2031-01-01'))],
      ['keeps more noncurrent versions', rule(logs, old(90)), rule(logs, old(90, 2))],
      ['aborts uploads', month, rule({}, { abortIncompleteMultipartUpload: shaped({ daysAfterInitiation: 1 }) })],
      ['removes delete markers', month, rule({}, { expiration: shaped({ expiredObjectDeleteMarker: true }) })],
      ['changes the storage class', month, rule({}, { transition: [{ days: 1, storageClass: 'GLACIER' }] })],
    ])('is no loss if it %s', (_, before, now) => {
      expect(edited(before, now)).toEqual([]);
    });

    test('is read from a status that is full of zeros, on taking control', () => {
      const zeros = { objectSizeGreaterThan: 0, objectSizeLessThan: 0, prefix: '' };
      const reported = {
        ...rule({ ...zeros, ...logs, and: shaped({ ...zeros, tags: {} }), tag: shaped({ key: '', value: '' }) }),
        ...{ prefix: '', expiration: shaped({ days: 30, date: '' }), ...old(0, 0) },
      };
      const takenOver = (now) => edited(now, now, { was: OBSERVE, inAws: { rule: [reported] } });
      expect([month, rule({}, after(30))].map(takenOver)).toEqual([[], ['rule=r:30']]);
    });
  });

  test("a table's TTL may be turned off, but not on", () => {
    const ttl = (enabled) => ({ ttl: shaped({ enabled, attributeName: 'expires' }) });
    expect(lost('dynamodb/Table', ttl(false), ttl(true))).toEqual(['ttl=true']);
    expect(lost('dynamodb/Table', {}, ttl(true))).toEqual(['ttl=true']);
    expect(lost('dynamodb/Table', {}, ttl(true), { inAws: ttl(true) })).toEqual([]);
    expect(lost('dynamodb/Table', ttl(true), ttl(false))).toEqual([]);
  });

  test('a backup plan may shorten the life of future snapshots, but not of its continuous backup', () => {
    const plan = (deleteAfter, enableContinuousBackup) => ({
      rule: [{ ruleName: 'daily', enableContinuousBackup, lifecycle: shaped({ deleteAfter }) }],
    });
    expect(lost('backup/Plan', plan(35, true), plan(7, true))).toEqual(['rule=daily:7']);
    expect(lost('backup/Plan', plan(7, true), plan(35, true))).toEqual([]);
    expect(lost('backup/Plan', plan(35), plan(7))).toEqual([]);
  });

  test('a schedule may not keep fewer snapshots', () => {
    const keeping = (count) => ({
      policyDetails: shaped({ schedule: [{ name: 'daily', retainRule: shaped({ count }) }] }),
    });
    expect([3, 30].map((count) => lost('dlm/LifecyclePolicy', keeping(14), keeping(count)))).toEqual([
      ['policyDetails=daily:3'],
      [],
    ]);
  });
});

describe("a repository's lifecycle policy", () => {
  const ANY = { tagStatus: 'any' };
  const tagged = (...tagPrefixList) => ({ tagStatus: 'tagged', tagPrefixList });
  const last = (countNumber, scope) => ({ ...scope, countType: 'imageCountMoreThan', countNumber });
  const days = (countNumber, scope) => ({ ...scope, countType: 'sinceImagePushed', countUnit: 'days', countNumber });
  const policy = (selections) => ({
    policy: JSON.stringify({
      rules: selections.map((selection, index) => ({ rulePriority: index + 1, selection, action: { type: 'expire' } })),
    }),
  });
  const releases = last(9999, tagged('v'));

  test.each([
    ['keeps fewer', [last(100, ANY)], [last(10, ANY)], ['policy=1:10']],
    ['takes tagged images too', [days(7, { tagStatus: 'untagged' })], [days(7, ANY)], ['policy=1:7']],
    ['counts days in place of images', [last(10, ANY)], [days(30, ANY)], ['policy=1:30']],
    ['loses the rule that shielded releases', [releases, last(10, ANY)], [last(10, ANY)], ['policy=1:10']],
    ['keeps more', [last(10, ANY)], [last(100, ANY)], []],
    ['gains a shield', [last(10, ANY)], [releases, last(10, ANY)], []],
    ['loses its last rule', [releases, last(10, ANY)], [releases], []],
    ['needs a second tag', [last(5, tagged('pr'))], [last(5, tagged('pr', 'old'))], []],
    [
      'has a pattern for its prefix',
      [last(5, tagged('pr'))],
      [last(5, { tagStatus: 'tagged', tagPatternList: ['pr*'] })],
      [],
    ],
  ])('%s', (_, before, after, expected) => {
    expect(lost('ecr/LifecyclePolicy', policy(before), policy(after))).toEqual(expected);
  });

  test('is left alone if either side cannot be read', () => {
    const sides = [{ policy: '{"rules": <no value>}' }, policy([last(1, ANY)])];
    expect([sides, sides.toReversed()].flatMap((pair) => lost('ecr/LifecyclePolicy', ...pair))).toEqual([]);
  });
});

test.each([
  [{ 'a/*': '30d' }, { 'a/*': '48h' }, ['policy=index_a__:48h']],
  [{ 'a/logs*': '30d' }, { 'a/*': '30d' }, ['policy=index_a__:30d']],
  [{ 'a/*': '30d', 'a/audit': null }, { 'a/*': '30d' }, ['policy=index_a__:30d']],
  [{ 'a/*': '2d' }, { 'a/*': '48h', 'a/audit': null, 'a/logs*': '9d' }, []],
])("a collection's lifecycle policy that goes from %j to %j needs %j", (before, after, expected) => {
  const ruleOf = ([index, kept]) => ({
    Resource: [`index/${index}`],
    ...(kept ? { MinIndexRetention: kept } : { NoMinIndexRetention: true }),
  });
  const policy = (kept) => ({ policy: JSON.stringify({ Rules: Object.entries(kept).map(ruleOf) }) });
  expect(lost('opensearchserverless/LifecyclePolicy', policy(before), policy(after))).toEqual(expected);
});

test.each([
  ['log.retention.hours=720', 'log.retention.hours = 24', 'log.retention.hours:24'],
  ['num.partitions=1', 'log.retention.minutes=60', 'log.retention.minutes:60'],
  ['log.retention.ms=-1', '#log.retention.ms=-1', 'log.retention.hours:168'],
  ['num.partitions=1', 'log.retention.bytes=1024', 'log.retention.bytes:1024'],
  ['log.cleanup.policy=compact', 'log.cleanup.policy=compact,delete', 'log.retention.hours:168'],
  ['num.partitions=1', 'num.partitions=3\nlog.retention.hours=168', undefined],
  ['log.retention.hours=24', 'log.retention.ms=86400000', undefined],
  ['log.retention.hours=24', 'num.partitions=1', undefined],
  ['log.retention.hours=24', 'log.retention.ms=-1\nlog.retention.hours=1', undefined],
  ['log.retention.bytes=1024', 'log.retention.bytes=-1', undefined],
  ['log.retention.hours=24', 'log.retention.hours=<no value>', undefined],
])("brokers' properties that go from %j to %j need the approval %s", (before, after, value) => {
  const losses = lost('kafka/Configuration', { serverProperties: before }, { serverProperties: after });
  expect(losses).toEqual(value ? [`serverProperties=${value}`] : []);
});

describe("a stack's template", () => {
  const OTHERS = `Resources:
  Topic:
    Type: AWS::SNS::Topic
    Properties: { TopicName: !Join ['-', [!Ref AWS::StackName, news]] }
`;
  const table = (more = '', type = 'DynamoDB::Table') => `${OTHERS}  Orders:\n    Type: AWS::${type}\n    ${more}\n`;
  const asJson = (id) => JSON.stringify({ Resources: { [id]: { Type: 'AWS::DynamoDB::Table' } } }, null, '\t');

  test.each([
    ['drops a table', table(), OTHERS, ['templateBody=Orders']],
    ['renames a table', asJson('Orders'), asJson('OrdersTable'), ['templateBody=Orders']],
    ['drops a topic, and turns into JSON', table(), asJson('Orders'), []],
    ['gains a table', OTHERS, table(), []],
    ['drops a table that is retained', table('DeletionPolicy: Retain'), OTHERS, []],
    ['drops a table that may not exist', table('Condition: IsProduction'), OTHERS, []],
    ["drops a cluster's instance", table('Properties: {DBClusterIdentifier: !Ref Db}', 'RDS::DBInstance'), OTHERS, []],
    ['makes its IDs in a loop', table(), `${OTHERS}  Fn::ForEach::Tables: []`, []],
    ['cannot be read', table(), 'Resources: [', []],
  ])('%s', (_, before, after, expected) => {
    expect(lost('cloudformation/Stack', { templateBody: before }, { templateBody: after })).toEqual(expected);
  });
});

test('a Memcached cluster may gain nodes, but not lose any', () => {
  const scaled = (numCacheNodes) => lost('elasticache/Cluster', { numCacheNodes: 3 }, { numCacheNodes });
  expect([2, 4, undefined].map(scaled)).toEqual([['numCacheNodes=2'], [], []]);
});

test('a replica may be added or reordered, but not removed', () => {
  const inRegions = (...regions) => ({ replica: regions.map((regionName) => ({ regionName })) });
  const edited = (after) => lossesInPlace(...change('dynamodb/Table', inRegions('a', 'b', 'c'), after));
  expect(edited(inRegions('c', 'b', 'a', 'd'))).toEqual([]);
  expect(edited(inRegions('c', 'a'))).toEqual([{ field: 'replica', value: 'a+c', what: 'deletes the replica in b' }]);
  expect(edited({})).toEqual([{ field: 'replica', value: 'none', what: 'deletes the replica in a, b and c' }]);
});

test.each([
  ['rds/Instance', { deletionProtection: [true, false], skipFinalSnapshot: [false, true] }],
  ['cognitoidp/UserPool', { deletionProtection: ['ACTIVE', 'INACTIVE'] }],
  ['s3/Bucket', { forceDestroy: [undefined, true] }],
  ['s3/BucketVersioning', { versioningConfiguration: [{ status: 'Enabled' }, { status: 'Suspended' }] }],
  ['s3/BucketPublicAccessBlock', { blockPublicAcls: [true, undefined] }],
  ['secretsmanager/Secret', { recoveryWindowInDays: [undefined, 0] }],
  ['kms/Key', { deletionWindowInDays: [undefined, 7] }],
  ['memorydb/Cluster', { finalSnapshotName: ['last', undefined] }],
])('%s is weakened by %j, loses nothing, and is not weakened by the reverse', (id, fields) => {
  const [strong, weak] = [0, 1].map((side) => JSON.parse(JSON.stringify(mapValues(fields, (pair) => pair[side]))));
  expect(weakenedProtections(...change(id, strong, weak))).toEqual(Object.keys(fields));
  expect([lost(id, strong, weak), weakenedProtections(...change(id, weak, strong))]).toEqual([[], []]);
});
