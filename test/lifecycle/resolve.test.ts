// One case for each condition of the resolver that the rules' own tests leave open.
import { describe, expect, test } from 'vitest';
import { settled } from '../blueprints/stack.ts';
import { task } from '../rules/ecs-task-definition/fixtures.ts';
import { pass } from '../support/pass.ts';
import { refusedUpdate } from '../support/provider-errors.ts';
import { observe, P } from '../support/resources.ts';
import {
  alarm,
  ALLOWED,
  bucket,
  cluster,
  configMap,
  instance,
  logs,
  NAME,
  namespaced,
  of,
  ofApi,
  ofDb,
  OFF,
  ORPHAN,
  part,
  policy,
  region,
  REPLACING,
  rule,
  run,
  SETTLING,
  subnets,
  terminating,
} from './fixtures.ts';

describe('with protect off', () => {
  test.each([
    ['data is deleted', { old: bucket('a') }, {}, {}],
    ['nothing moves', { old: alarm('a') }, { added: alarm('a') }, { added: 'MetricAlarm' }],
    ['a key changes kind at once', { it: bucket('a') }, { it: alarm('a') }, { it: 'MetricAlarm' }],
    [
      'a part still moves to any key',
      { old: alarm('a', ofApi()) },
      { added: alarm('a') },
      { old: 'MetricAlarm', added: 'MetricAlarm' },
    ],
    [
      'any key still moves to a part',
      { old: alarm('a') },
      { added: alarm('a', ofApi()) },
      { old: 'MetricAlarm', added: 'MetricAlarm' },
    ],
    ['a part is still handed over', { old: alarm('a', ofApi()) }, { added: namespaced(alarm('a')) }, { old: 'orphan' }],
  ])('%s', (_, observed, desired, emitted) => {
    expect(run(observed, desired, { input: OFF }).emitted).toEqual(emitted);
  });
});

describe('what vanished beside data', () => {
  test('is not handed over while the data is held', () => {
    const out = run({ data: bucket('a'), old: alarm('b') }, { added: namespaced(alarm('b')) });
    expect(out.emitted).toEqual({ data: 'Bucket', old: 'MetricAlarm' });
  });

  test('stays while the data is being orphaned, unless it moves too', () => {
    const observed = { data: bucket('a', { annotations: ALLOWED }), old: alarm('b'), other: alarm('c') };
    const out = run(observed, { moved: namespaced(bucket('a')), added: namespaced(alarm('b')) });
    expect(out.emitted).toEqual({ data: 'orphan', old: 'orphan', other: 'MetricAlarm' });
  });

  test('goes with a part that has been orphaned, whose move opens no gap', () => {
    const out = run({ old: logs('a', ofApi(ORPHAN)), other: alarm('c') }, { added: namespaced(logs('a')) });
    expect(out.emitted).toEqual({ added: 'orphan', old: 'orphan' });
  });

  test('moves to a new key that has its name in Kubernetes', () => {
    const out = run({ data: bucket('a'), old: alarm('b') }, { added: alarm('c', { name: 'old' }) });
    expect([out.emitted, out.codesOf('added')]).toEqual([
      { data: 'Bucket', old: 'MetricAlarm', added: 'MetricAlarm' },
      ['MoveWaiting'],
    ]);
  });
});

describe('a bucket that is kept', () => {
  test('withholds a new one in the other API group, and holds none that exists', () => {
    const desired = { added: of('s3.m/v1beta1', 'Bucket')('b'), other: bucket('c') };
    const out = run({ old: bucket('a'), other: bucket('c') }, desired);
    expect([out.emitted, out.codesOf('other')]).toEqual([{ old: 'Bucket', other: 'Bucket' }, []]);
  });

  test('blocks the XR even in a gap, if its key now holds another kind', () => {
    expect(run({ it: bucket('a') }, { it: alarm('a'), task: task() }).codesOf('it')).toEqual(['DeletionHeld']);
  });
});

test('a key changes kind at once if its data is being deleted already', () => {
  expect(run({ it: bucket('a') }, { it: alarm('a') }, terminating('it')).emitted).toEqual({ it: 'MetricAlarm' });
});

describe("a blueprint's parts", () => {
  test('are kept from their successors in the other API group', () => {
    const desired = { c2: namespaced(cluster('a')), s2: namespaced(subnets('a')) };
    const out = run({ c: cluster('a', ofDb()), s: subnets('a', ofDb()) }, desired);
    expect(out.emitted).toEqual({ c: 'Cluster', s: 'SubnetGroup', c2: 'orphan', s2: 'orphan' });
  });

  test('take their connection Secret along once the last may go', () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: ofDb() };
    expect(run({ s: subnets('a', ofDb({ annotations: ALLOWED })), secret }).emitted).toEqual({});
  });

  test.each([
    ['its own entry', ofDb(), false],
    ['another entry', part('AuroraCluster', 'other'), true],
    ['an earlier step', {}, true],
  ])('count as scaled down only beside a first instance of their entry: %s', (_, first, isKept) => {
    const desired = { 'db-instance-1': instance('a', first) };
    const { resources } = run({ ...desired, 'db-instance-2': instance('b', ofDb()) }, desired);
    expect('db-instance-2' in resources).toBe(isKept);
  });
});

describe('a move', () => {
  test('orphans a resource that is being deleted, since its successor needs what is in AWS', () => {
    expect(run({ old: alarm('a') }, { added: alarm('a') }, terminating('old')).emitted).toEqual({ old: 'orphan' });
  });

  test('waits for a reference, unless the old resource is being deleted', () => {
    const desired = { added: policy('a', {}, { roleRef: { name: 'web' } }) };
    const isKept = (request) => 'old' in run({ old: policy('a', {}, { role: 'web' }) }, desired, request).resources;
    expect([isKept({}), isKept(terminating('old'))]).toEqual([true, false]);
  });

  test.each([
    ['under one key holds the XR back', { old: of('cloudwatch.m/v1beta1', 'MetricAlarm')('a') }, false],
    ['to a key that exists does not', { other: alarm('a') }, undefined],
  ])('%s', (_, desired, xrReady) => {
    expect(run({ old: alarm('a'), ...(desired.other && desired) }, desired).xrReady).toBe(xrReady);
  });

  test.each([
    ['data that is orphaned', bucket, ORPHAN, 'KeptDuringRollout'],
    ['data that is not orphaned yet', bucket, {}, 'KeptWithData'],
    ['what holds no data', alarm, ORPHAN, 'KeptDuringRollout'],
  ])('of %s', (_, kind, spec, code) => {
    const out = run(
      { old: kind('a', { annotations: ALLOWED, ...spec }), other: subnets('b') },
      { added: namespaced(kind('a')) },
    );
    expect([out.codesOf('other')[0], out.codes.includes('Settling')]).toEqual([code, code === 'KeptDuringRollout']);
  });

  test('of data that is not orphaned yet holds no blank', () => {
    const observed = { old: bucket('a', { annotations: ALLOWED }), map: configMap({}, { a: 'b' }) };
    expect(run(observed, { added: namespaced(bucket('a')), map: configMap({}, { a: '' }) }).resources.map.data).toEqual(
      { a: '' },
    );
  });
});

describe('a new key with the name of a resource that is being deleted', () => {
  const gateway = of('ec2/v1beta1', 'InternetGateway');

  test.each([
    [
      'and another external name is an orphan, or that object would be deleted',
      gateway('igw-b', { name: 'old' }),
      'orphan',
    ],
    ['and no external name is applied as it is', gateway(undefined, { name: 'old' }), 'InternetGateway'],
  ])('%s', (_, added, emitted) => {
    expect(run({ old: gateway('igw-a') }, { added }, terminating('old')).emitted).toEqual({ added: emitted });
  });

  test("is not given a deletion policy if it is not the provider's", () => {
    const added = configMap({ name: 'old', annotations: { [NAME]: 'a' } });
    expect(run({ old: configMap({ deletionTimestamp: '2026-01-01T00:00:00Z' }) }, { added }).resources).toEqual({
      added,
    });
  });
});

test('a composed resource that a person deletes is not orphaned', () => {
  expect(run({ it: alarm('a') }, { it: alarm('a') }, terminating('it')).emitted).toEqual({ it: 'MetricAlarm' });
});

describe('a replacement', () => {
  const request = { input: REPLACING };

  test('is not looked for where the resource is only observed', () => {
    const out = run({ other: alarm('a') }, { it: rule(2, { managementPolicies: ['Observe'] }) }, request);
    expect([out.response.requirements, Object.keys(out.resources)]).toEqual([undefined, ['it']]);
  });

  test('goes on once the old resource is prepared, although nothing shows the refusal any more', () => {
    const prepared = run({ it: rule(1) }, { it: rule(2) }, request).resources.it;
    const states = { it: { ready: false, atProvider: {} } };
    expect(run({ it: prepared }, { it: rule(2) }, { ...request, states }).emitted).toEqual({});
  });

  test.each([
    ['DependencyViolation: It is in use.', 'PredecessorStuck'],
    ['RequestLimitExceeded: Slow down.', 'AwaitingPredecessor'],
    ['Throttling: Rate exceeded', 'AwaitingPredecessor'],
  ])('whose predecessor fails with %s is %s', (error, code) => {
    const prepared = run({ it: rule(1) }, { it: rule(2) }, request).resources.it;
    const old = observe(prepared, { deleting: true, error: `delete failed: api error ${error}` });
    expect(run({}, { it: rule(2) }, { ...request, cluster: [old] }).codesOf('it')).toContain(code);
  });

  test('is not held by its own gap when its author blanks a value', () => {
    const observed = { it: rule(2, { annotations: { [SETTLING]: '0' } }, { description: 'web' }) };
    const out = run(observed, { it: rule(2, {}, { description: '' }) }, request);
    expect(out.resources.it.spec.forProvider.description).toBe('');
  });

  test('opens no gap unless it is asked for', () => {
    expect(run({ other: alarm('a') }, { it: rule(1) }).emitted).toEqual({ it: 'SecurityGroupRule' });
  });

  test.each([
    ['something has vanished', { other: alarm('a') }, '0'],
    ['nothing has', {}, undefined],
  ])('is counted in Audit only if something depends on it: %s', (_, observed, count) => {
    const desiredXr = { status: {} };
    const more = { input: { ...REPLACING, mode: 'Audit' }, xr: { status: { phase: 'old' } }, desiredXr };
    expect(run(observed, { it: rule(1) }, more).resources.it.metadata.annotations[SETTLING]).toBe(count);
  });

  test('is never made of a kind that is not replaceable', () => {
    const encrypted = (storageEncrypted) => cluster('a', {}, { storageEncrypted });
    expect(run({ it: encrypted(false) }, { it: encrypted(true) }, request).codes).toContain('ImmutableChangeHeld');
  });

  test('keeps the new spec from a resource that a person has deleted, and does not mark it', () => {
    const { labels } = run({ it: rule(1) }, { it: rule(2) }, { ...request, ...terminating('it') }).resources.it
      .metadata;
    expect(labels).toEqual({});
  });

  test('first takes back a refused change that only the provider can tell', () => {
    const port = (toPort) => rule(1, {}, { toPort });
    const states = { it: { error: refusedUpdate('to_port'), atProvider: { id: 'a', ...port(1).spec.forProvider } } };
    expect(run({ it: port(2) }, { it: port(2) }, { ...request, states }).resources.it.spec.forProvider.toPort).toBe(1);
  });

  test.each([
    ['keeps the record of its first spec', { [`${P}created-for`]: 'abc' }, ['ReplacementTracked']],
    ['gets no record if it had none', {}, []],
  ])('that is healthy %s', (_, annotations, codes) => {
    expect(run({ it: rule(1, { annotations }) }, { it: rule(1) }, request).codes).toEqual(codes);
  });
});

describe('a gap', () => {
  const settling = (count) => rule(1, { annotations: { [SETTLING]: String(count) } });
  const during = (state, observed, desired, request) =>
    run({ it: settling(0), ...observed }, { it: rule(1), ...desired }, { states: { it: state }, ...request });
  const error = 'create failed: api error InvalidParameterValue: No.';

  test.each([
    [{ ready: false, error }, 'KeptByFailedRollout'],
    [{ ready: false, error, deleting: true }, 'KeptDuringRollout'],
    [{ ready: true, error }, 'KeptUntilStatusSettles'],
  ])('of a resource with %j keeps data as %s', (state, code) => {
    expect(during(state, { data: bucket('a') }).codesOf('data')).toEqual([code]);
  });

  test('has not failed if the resource that fails is being replaced', () => {
    const failing = pass({ desired: { task: task() } }).resources.task;
    const states = { task: { ready: false, error, atProvider: {} } };
    const out = run({ task: failing, other: alarm('a') }, { task: task({ cpu: '4096' }) }, { states });
    expect(out.codesOf('other')).toEqual(['KeptDuringRollout']);
  });

  test('does not turn a refused change into a wait', () => {
    const encrypted = (storageEncrypted) => cluster('a', {}, { storageEncrypted });
    const out = during({ ready: false }, { db: encrypted(false) }, { db: encrypted(true) });
    expect(out.codesOf('db')).toContain('ImmutableChangeHeld');
  });

  test("carries the XR's status over until the resource is Ready", () => {
    const request = { xr: { status: { id: 'a' } }, desiredXr: { status: {} } };
    expect([false, true].map((ready) => during({ ready }, {}, {}, request).xrStatus)).toEqual([{ id: 'a' }, {}]);
  });

  test('holds no blank that a blueprint writes, and none on a resource that is being deleted', () => {
    const blanked = (state) =>
      run(
        { it: settling(0), b: alarm('a', {}, { alarmDescription: 'a' }) },
        { it: rule(1), b: alarm('a', {}, { alarmDescription: '' }) },
        { states: { b: state } },
      );
    expect(
      [{}, { deleting: true }].map((state) => blanked(state).resources.b.spec.forProvider.alarmDescription),
    ).toEqual(['a', '']);

    const stack = settled('db');
    stack.input.compose[0].overrides = { subnets: { spec: { forProvider: { description: '' } } } };
    const { resources } = stack.reconcile(() => ({ desired: { task: task() } }));
    expect(resources['db-subnets'].spec.forProvider.description).toBe('');
  });
});

test('a copy that is kept loses only a blank that the provider would resolve, and one that is an orphan goes at once', () => {
  const blanks = { dbClusterParameterGroupName: '', preferredBackupWindow: '' };
  expect(run({ db: cluster('a', {}, blanks) }).resources.db.spec.forProvider).toEqual({
    region,
    preferredBackupWindow: '',
  });
  const allowed = cluster('a', { annotations: ALLOWED, ...ORPHAN }, blanks);
  const added = namespaced(cluster('a'));
  expect(run({ db: allowed, added }, { added }).emitted).toEqual({ added: 'Cluster' });
});

test("a part's key that an earlier step gives to another kind is not kept as a part", () => {
  expect(run({ it: subnets('a', ofDb()) }, { it: alarm('a') }).codesOf('it')).toEqual(['KindChanging']);
});

test('data is kept if its policies allow only its deletion', () => {
  const { codes } = run({ it: bucket('a', { managementPolicies: ['Observe', 'Delete'] }) });
  expect(codes).toContain('DeletionHeld');
});

test.each([
  [['*'], true],
  [['Observe'], false],
])("another provider's resource with the policies %j is kept beside data: %s", (managementPolicies, isKept) => {
  const other = { apiVersion: 'example.org/v1', kind: 'Thing', spec: { managementPolicies } };
  expect('other' in run({ data: bucket('a'), other }).resources).toBe(isKept);
});

describe('a new key with the name of a vanished resource takes it over', () => {
  const inTeam = of('cloudwatch.m/v1beta1', 'MetricAlarm');

  test.each([
    ['in the namespace that Crossplane will give it', inTeam('c', { name: 'old' }), true],
    ['but not in another', { ...inTeam('c'), metadata: { name: 'old', namespace: 'other' } }, false],
    ['and not as another kind', subnets('c', { name: 'old' }), false],
  ])('%s', (_, added, moves) => {
    expect(run({ old: inTeam('b') }, { added }).codes.includes('Moving')).toBe(moves);
  });
});

describe('a removed key that shares its object in AWS', () => {
  test.each([
    ['a composed key whose author names another now', alarm('a'), { other: alarm('b') }, 'orphan'],
    ['a part of a database that is kept', alarm('a', ofDb()), {}, 'orphan'],
    ['a part that may be deleted', alarm('a', ofDb({ annotations: ALLOWED })), {}, undefined],
    ['another removed key', alarm('a'), {}, undefined],
  ])('with %s', (_, other, desired, fate) => {
    expect(run({ old: alarm('a'), other }, desired).emitted.old).toBe(fate);
  });

  test('is not taken over by a key whose former kind had that name', () => {
    expect(run({ old: alarm('a'), it: subnets('a') }, { it: alarm() }).codesOf('old')).toEqual([]);
  });
});

describe('what is named after a bucket that moves', () => {
  const block = of('s3/v1beta1', 'BucketPublicAccessBlock');
  const pending = { states: { added: { ready: false, atProvider: {} } } };
  const moving = (observed, desired, request) =>
    run({ data: bucket('a', { annotations: ALLOWED }), ...observed }, { moved: bucket('a'), ...desired }, request);

  test.each([
    ['to a new key with no name yet', { old: block('a') }, block(), {}, true],
    ['to a key that is not in AWS yet', { old: block('a'), added: block() }, block(), pending, true],
    ['to a key that held another kind', { old: block('a'), added: alarm('c') }, block(), {}, true],
    ['not to a key with another name', { old: block('a') }, block('b'), {}, false],
    ['not if it is named after another bucket', { old: block('b') }, block(), {}, false],
    ['not if it holds data', { old: logs('a', { annotations: ALLOWED }) }, logs(), {}, false],
  ])('moves with it: %s', (_, observed, added, request, moves) => {
    expect(moving(observed, { added }, request).codesOf('old').includes('Moving')).toBe(moves);
  });
});

test.each([
  [
    'data is orphaned, since it cannot be created beside itself',
    of('glue/v1beta1', 'CatalogTable'),
    'databaseName',
    true,
  ],
  ['a policy is deleted, since that revokes it', policy, 'role', false],
])('a terminating namesake whose reference now names another parent: %s', (_, kind, parent, moves) => {
  const under = (name, more) => ({ [`${parent}Ref`]: { name }, ...more });
  const old = kind('a', {}, under('one', { [parent]: 'one' }));
  const out = run({ old }, { added: kind('a', { name: 'old' }, under('two')) }, terminating('old'));
  expect(out.codesOf('old').includes('Moving')).toBe(moves);
});

test.each([[{ mode: 'Audit' }], [OFF]])('a second key for a part that is kept is orphaned, even with %j', (input) => {
  const { emitted } = run({ legacy: cluster('a'), 'db-cluster': cluster('a', ofDb()) }, {}, { input });
  expect(emitted).toEqual({ legacy: 'orphan', 'db-cluster': 'Cluster' });
});

describe('data that vanishes beside a TaskDefinition that is not being replaced', () => {
  const paused = { ...task(), metadata: { annotations: { 'crossplane.io/paused': 'true' } } };

  test.each([
    ['a new one that is paused', {}, paused],
    ['one that has no revision yet', { task: task() }, task()],
  ])('blocks the XR, and leaves the task alone: %s', (_, observed, desired) => {
    const states = { task: { ready: false, atProvider: {} } };
    const out = run({ db: cluster('a'), ...observed }, { task: desired }, { states });
    expect([out.state, out.codesOf('db'), out.resources.task]).toEqual(['Blocked', ['DeletionHeld'], desired]);
  });

  test('is missed if nothing else keeps it', () => {
    const { emitted, resources } = run({ db: cluster('a') }, { task: task() }, { input: { mode: 'Audit' } });
    expect([emitted, resources.task.metadata.annotations[SETTLING]]).toEqual([{ db: 'Cluster', task: 'orphan' }, '0']);
  });
});

test('what a rule retires is not said to be kept with data', () => {
  const arn = 'arn:aws:ecs:eu-west-1:111122223333:task-definition/web:7';
  const service = of('ecs/v1beta2', 'Service')('web', {}, { taskDefinition: arn });
  const states = { old: { atProvider: { arn } } };
  const out = run({ data: bucket('a'), old: task(), service }, { service }, { states });
  expect([out.codesOf('old'), out.codesOf('data')]).toEqual([['TaskDefinitionRetiring'], ['DeletionHeld']]);
  expect(out.message).not.toContain('together with');
});

test('a refused field that AWS does not have is taken back before a replacement', () => {
  const listed = rule(1, {}, { prefixListIds: ['pl-1'] });
  const states = {
    it: { error: refusedUpdate('prefix_list_ids'), atProvider: { id: 'a', ...rule(1).spec.forProvider } },
  };
  const out = run({ it: listed }, { it: listed }, { input: REPLACING, states });
  expect(out.resources.it.spec.forProvider).toEqual(rule(1).spec.forProvider);
});

test("a blueprint's new TaskDefinition carries no count, even if something has vanished", () => {
  const { input, xr } = settled('api');
  const out = run({ other: alarm('a') }, {}, { input, xr });
  const created = Object.values(out.resources).filter(({ kind }) => kind === 'TaskDefinition');
  expect(created.map(({ metadata }) => metadata.annotations[SETTLING])).toEqual([undefined]);
});

test("a Secret's stringData that goes blank in a gap is held, although managedFields names a field that is not stored", () => {
  const fieldsV1 = { 'f:stringData': { 'f:arn': {} } };
  const metadata = { managedFields: [{ manager: 'apiextensions.crossplane.io/composed/abc', fieldsV1 }] };
  const [secret, data] = [{ apiVersion: 'v1', kind: 'Secret' }, { arn: btoa('x') }];
  const out = run({ s: { ...secret, metadata, data } }, { s: { ...secret, stringData: { arn: '' } }, task: task() });
  expect(out.resources.s.data).toEqual(data);
});

test.each([
  ['an item of a list goes blank', { arns: ['a', 'b'] }, { arns: ['a', ''] }, true],
  ['a null stands beside a blank', { a: 'x', b: 'y' }, { a: null, b: '' }, true],
  ['every value of a text is still there', { text: 'a/7* b' }, { text: 'a/7* b/*' }, false],
])('in a gap, where %s', (_, before, now, isHeld) => {
  const out = run({ map: configMap({}, before) }, { map: configMap({}, now), task: task() });
  expect(out.resources.map.data).toEqual(isHeld ? before : now);
});

test('a namesake in another region takes the object over as it is', () => {
  const added = alarm('a', { name: 'old' }, { region: 'us-east-1' });
  expect(run({ old: alarm('a') }, { added }).resources.added.spec.forProvider.region).toBe(region);
});

test('a removed key is orphaned if it shares its object with a part that its entry holds back', () => {
  const { input, xr } = settled('api');
  const observed = { old: alarm('a'), 'api-alarm': alarm('a', ofApi()), 'api-service': subnets('b') };
  expect(run(observed, {}, { input, xr }).emitted).toMatchObject({ old: 'orphan', 'api-alarm': 'MetricAlarm' });
});
