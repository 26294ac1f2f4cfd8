import { describe, expect, test } from 'vitest';
import { Stack } from '../../blueprints/stack.ts';
import { mapValues } from '../../support/pass.ts';
import { refusedUpdate } from '../../support/provider-errors.ts';
import { managed, P } from '../../support/resources.ts';
import { compositionWith, database, healthy, plan, queue, region, task } from './fixtures.ts';

const field = (name, from, to, immutable = false) => ({ path: `spec.forProvider.${name}`, from, to, immutable });
const policy = (...Action) => ({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action, Resource: '*' }] });

describe('no change', () => {
  const rule = (cidrBlocks) => managed('ec2/v1beta1', 'SecurityGroupRule', { region, cidrBlocks });
  const lambda = (version, vpcConfig) => managed(`lambda/${version}`, 'Function', { region, vpcConfig });

  test.each([
    ['what the provider late-initialized', queue(), healthy(queue(), { lateInit: { maxMessageSize: 1024 } })],
    ['a value that AWS already has', queue({ delaySeconds: 5 }), healthy(queue(), { atProvider: { delaySeconds: 5 } })],
    [
      'drift in AWS',
      queue({ delaySeconds: 5 }),
      healthy(queue({ delaySeconds: 5 }), { atProvider: { delaySeconds: 9 } }),
    ],
    [
      'a policy in another form',
      queue({ policy: JSON.stringify(policy('a', 'b'), null, 2) }),
      healthy(queue({ policy: JSON.stringify(policy('b', 'a')) })),
    ],
    ["a container's defaults", task({ essential: true }), healthy(task())],
    [
      'another API version',
      lambda('v1beta2', { subnetIds: ['a', 'b'] }),
      healthy(lambda('v1beta1', [{ subnetIds: ['b', 'a'] }])),
    ],
    ['initProvider', queue({}, { initProvider: { delaySeconds: 1 } }), healthy(queue())],
    [
      'the labels that render adds',
      { ...rule(['a']), metadata: { labels: { 'crossplane.io/composite': 'x' } } },
      healthy(rule(['a'])),
    ],
    [
      'a removed field that the provider owns too',
      queue(),
      healthy(queue({ delaySeconds: 5 }), { lateInit: { delaySeconds: 5 } }),
    ],
    [
      "a Secret's stringData",
      { apiVersion: 'v1', kind: 'Secret', stringData: { a: 'b' } },
      { apiVersion: 'v1', kind: 'Secret', data: { a: btoa('b') } },
    ],
  ])('comes of %s', async (_, one, live) => {
    expect(await plan({ one }, { one: live })).toMatchObject({ status: 0, changes: [] });
  });

  test('comes of a resource that is already being deleted', async () => {
    expect(await plan({}, { db: healthy(database(), { deleting: true }) })).toMatchObject({ status: 0, changes: [] });
  });
});

describe('an update', () => {
  test('lists added, changed and removed fields', async () => {
    const live = healthy(queue({ delaySeconds: 5, tags: { a: '1', b: '2' } }));
    const { status, changes } = await plan({ q: queue({ maxMessageSize: 2048, tags: { a: '3' } }) }, { q: live });
    const fields = [
      field('maxMessageSize', null, 2048),
      field('tags.a', '1', '3'),
      field('delaySeconds', 5, null),
      field('tags.b', '2', null),
    ];
    expect([status, changes]).toEqual([
      0,
      [
        {
          composite: 'XApp shop',
          key: 'q',
          apiVersion: live.apiVersion,
          kind: 'Queue',
          action: 'update',
          holdsData: true,
          fields,
        },
      ],
    ]);
  });

  test('shows no removal without managedFields, and says how to get them', async () => {
    const live = healthy(queue({ delaySeconds: 5 }));
    delete live.metadata.managedFields;
    const { changes, stderr, markdown } = await plan({ q: queue() }, { q: live });
    expect(changes).toEqual([]);
    for (const output of [stderr, markdown]) expect(output).toContain('--show-managed-fields');
  });

  test('covers policies and annotations', async () => {
    const live = healthy(queue({}, { deletionPolicy: 'Orphan' }));
    const { fields } = await plan({ q: queue({}, { annotations: { 'crossplane.io/paused': 'true' } }) }, { q: live });
    expect(fields.map(({ path }) => path)).toEqual([
      'metadata.annotations.crossplane.io/paused',
      'spec.deletionPolicy',
    ]);
  });

  test('shows only what differs within a document', async () => {
    const [before, after] = [policy('a', 'b'), policy('a', 'c')].map((one) => queue({ policy: JSON.stringify(one) }));
    expect((await plan({ q: after }, { q: healthy(before) })).text).toContain(
      ': update\n    - policy.Statement[0].Action[1]: "b"\n    + policy.Statement[0].Action[1]: "c"\n\n',
    );
  });

  test('warns of a field that cannot always change', async () => {
    const volume = (more) => managed('ec2/v1beta1', 'EBSVolume', { region, ...more });
    const out = await plan({ v: volume() }, { v: healthy(volume({ multiAttachEnabled: true })) });
    expect(out).toMatchObject({ status: 0, actions: ['update v'], codes: ['MayBeRefused'] });
  });
});

describe('an immutable field', () => {
  const encrypted = database({ storageEncrypted: true });
  const stuck = healthy(encrypted, {
    atProvider: { storageEncrypted: false },
    error: refusedUpdate('storage_encrypted'),
  });

  test('is refused, and only that field is marked', async () => {
    const out = await plan({ db: database({ storageEncrypted: true, multiAz: true }) }, { db: healthy(database()) });
    expect(out).toMatchObject({ status: 1, actions: ['refused db'] });
    expect(out.fields).toEqual([field('storageEncrypted', false, true, true), field('multiAz', null, true)]);
  });

  test('is still refused once it is in the live spec', async () => {
    expect(await plan({ db: encrypted }, { db: stuck })).toMatchObject({
      status: 1,
      fields: [field('storageEncrypted', false, true, true)],
    });
  });

  test('may be taken back', async () => {
    const { actions, codes } = await plan({ db: database() }, { db: stuck });
    expect([actions, codes.includes('MayBeRefused')]).toEqual([['update db'], false]);
  });

  test('of a TaskDefinition is replaced by the step, and refused if the step is only auditing', async () => {
    const files = [{ task: task({ image: 'shop:2' }) }, { task: healthy(task()) }];
    const out = await plan(...files);
    expect(out).toMatchObject({ status: 0, actions: ['replace task'], fields: [{ immutable: true }] });
    expect(out.text).toContain('~ containerDefinitions[0].image: "shop:1" -> "shop:2"');
    expect(await plan(...files, { composition: compositionWith({ mode: 'Audit' }) })).toMatchObject({
      status: 1,
      actions: ['refused task'],
    });
  });
});

describe('a deletion', () => {
  const withStep = { composition: compositionWith(undefined) };

  test.each([
    ['data', healthy(database()), 1],
    ['data that a person has allowed to go', healthy(database(), { annotations: { [`${P}allow-delete`]: 'true' } }), 1],
    ['what is only observed', healthy(database({}, { managementPolicies: ['Observe'] })), 0],
    ['what holds no data', healthy(managed('cloudwatch/v1beta1', 'MetricAlarm', { region })), 0],
  ])('of %s', async (_, one, status) => {
    expect(await plan({}, { one }, withStep)).toMatchObject({ status, actions: ['delete one'] });
  });

  test('follows from another kind under the same key', async () => {
    expect(await plan({ db: queue() }, { db: healthy(database()) })).toMatchObject({
      status: 1,
      actions: ['create db', 'delete db'],
    });
  });
});

test.each([
  [['Observe'], ['enableExecuteCommand', 'networkConfiguration.assignPublicIp']],
  [['Observe', 'LateInitialize'], ['networkConfiguration.assignPublicIp']],
])('a takeover from %j resets %j', async (policies, fields) => {
  const networkConfiguration = { subnets: ['subnet-1'] };
  const service = (managementPolicies) =>
    managed('ecs/v1beta2', 'Service', { region, networkConfiguration }, { managementPolicies });
  const atProvider = {
    enableExecuteCommand: true,
    networkConfiguration: { ...networkConfiguration, assignPublicIp: true },
  };
  const out = await plan({ web: service(['*']) }, { web: healthy(service(policies), { atProvider }) });
  const reset = out.fields.filter(({ from, to }) => from === true && !to);
  expect(reset.map(({ path }) => path.replace('spec.forProvider.', '')).sort()).toEqual(fields);
});

describe('what the step would do', () => {
  const route = (destinationCidrBlock, spec = {}) =>
    managed('ec2/v1beta1', 'Route', { region, routeTableId: 'rtb-1', destinationCidrBlock }, spec);
  const moved = [{ r: route('10.1.0.0/16') }, { r: healthy(route('10.0.0.0/16')) }];
  const input = (rules) => ({ composition: compositionWith({ apiVersion: `${P}v1beta2`, rules }) });
  const bucket = managed(
    's3/v1beta2',
    'Bucket',
    { region },
    { annotations: { 'crossplane.io/external-name': 'files' } },
  );

  test.each([
    ['holds a refused change', [...moved], 1, ['refused r'], 'The step holds this change'],
    [
      'replaces it if allowed',
      [...moved, input({ immutable: { replace: true } })],
      0,
      ['replace r'],
      'The step replaces it',
    ],
    ['keeps data', [{}, { db: healthy(database()) }], 1, ['delete db'], 'The step keeps it'],
    [
      'withholds a twin',
      [{ new: database() }, { old: healthy(database()) }],
      1,
      ['create new', 'delete old'],
      'The step withholds it',
    ],
    [
      'would move a bucket',
      [{ new: bucket }, { old: healthy(bucket) }],
      1,
      ['import new', 'delete old'],
      'WITH ITS DATA',
    ],
    [
      'moves it if the Composition has the step',
      [{ new: bucket }, { old: healthy(bucket) }, input({})],
      0,
      ['move new'],
      'move from old, which changes nothing in AWS',
    ],
  ])('%s', async (_, files, status, actions, words) => {
    const out = await plan(...files);
    expect(out).toMatchObject({ status, actions, text: expect.stringContaining(words) });
  });
});

describe('with the step installed', () => {
  const instance = managed('rds/v1beta1', 'ClusterInstance', {
    region,
    engine: 'aurora-postgresql',
    port: 5432,
  });
  const edited = healthy(managed('rds/v1beta1', 'ClusterInstance', { region, engine: 'aurora-postgresql' }));

  test('a field that the step removes is neither a change nor unknown', async () => {
    const { changes, codes } = await plan(
      { instance },
      { instance: edited },
      { composition: compositionWith(undefined) },
    );
    expect([changes, codes.includes('UnknownField')]).toEqual([[], false]);
    expect((await plan({ instance }, { instance: edited })).codes).toContain('UnknownField');
  });

  test.each([
    ['a mark on a resource', { q: queue({}, { annotations: { [`${P}content-hash`]: 'a' } }) }, true],
    ['an option', { q: queue({}, { annotations: { [`${P}shape.enabled`]: 'false' } }) }, false],
  ])('--desired is suspect or not by %s', async (_, desired, isSuspect) => {
    expect((await plan(desired, {})).codes.includes('RenderedWithStep')).toBe(isSuspect);
  });
});

describe('a Composition with compose entries', () => {
  function planOf(stack, change = {}) {
    const spec = { ...stack.xr.spec, [stack.name]: { ...stack.xr.spec[stack.name], ...change } };
    // The XR as a repository has it. Only the owner references in the dump tell its UID.
    const { uid, ...metadata } = stack.xr.metadata;
    const xr = { apiVersion: 'example.org/v1', kind: 'XShop', ...stack.xr, metadata, spec, status: undefined };
    const ownerReferences = [{ kind: xr.kind, name: metadata.name, uid, controller: true }];
    const observed = mapValues(stack.observed, (one) => ({ ...one, metadata: { ...one.metadata, ownerReferences } }));
    return plan(undefined, observed, { xr, composition: compositionWith(stack.input) });
  }

  test.each(['db', 'cache', 'events', 'api'])('changes nothing in a settled %s', async (name) => {
    const stack = new Stack(name);
    stack.apply();
    expect(await planOf(stack)).toMatchObject({ status: 0, changes: [] });
  });

  test('replaces the revision that runs, and leaves the ones that the step keeps unmentioned', async () => {
    const stack = new Stack('api');
    const image = (tag) => ({ containers: [{ name: 'app', image: `shop:${tag}` }] });
    for (const tag of [1, 2, 1]) stack.apply(image(tag));
    expect((await planOf(stack)).changes).toEqual([]);
    const { status, changes, text } = await planOf(stack, image(3));
    expect([status, changes.map(({ kind, action }) => `${action} ${kind}`)]).toEqual([0, ['replace TaskDefinition']]);
    expect(text).toContain('image: "shop:1" -> "shop:3"');
  });

  test("shows a parameter's change on the parts", async () => {
    const stack = new Stack('db');
    stack.apply();
    const { fields } = await planOf(stack, { instanceClass: 'db.r7g.xlarge' });
    expect(new Set(fields.map(({ path, to }) => `${path} ${to}`))).toEqual(
      new Set(['spec.forProvider.instanceClass db.r7g.xlarge']),
    );
  });
});
