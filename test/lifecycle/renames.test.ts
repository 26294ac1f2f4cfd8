import { createHash } from 'node:crypto';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { ENTRIES, entry, SCOPES } from '../blueprints/fixtures.ts';
import { settled } from '../blueprints/stack.ts';
import { mapValues, pass } from '../support/pass.ts';
import { observe, P } from '../support/resources.ts';
import {
  alarm,
  ALLOWED,
  bucket,
  cluster,
  configMap,
  CREATED,
  logs,
  NAME,
  namespaced,
  of,
  OFF,
  rule,
  run,
  SETTLING,
  subnet,
  terminating,
} from './fixtures.ts';

const movedIn = ({ message }) => load(/`(moved: .*?)`/.exec(message)[1]).moved;
const pairsIn = (out) => movedIn(out).map(({ from, to }) => `${from}>${to}`);
const moving = (from, to, more) => ({ input: { moved: [{ from, to }], ...more } });
const table = (spec, more) => of('ec2/v1beta1', 'RouteTable', { vpcId: 'vpc-a' })(undefined, spec, more);
const role = (name, spec) => of('iam/v1beta1', 'Role', { region: undefined, path: '/' })(name, spec);

describe('a renamed key', () => {
  test('keeps what vanished beside it, withholds new keys of those kinds, and suggests every certain pair', () => {
    const observed = { a: subnet(1), b: subnet(2), ssh: rule(1), gone: rule(2) };
    const out = run(observed, { two: subnet(2), one: subnet(1), port22: rule(1), fresh: rule(3), alarm: alarm() });
    expect([out.state, Object.keys(out.resources)]).toEqual(['Blocked', ['a', 'alarm', 'b', 'gone', 'ssh']]);
    expect(pairsIn(out)).toEqual(['a>one', 'b>two', 'ssh>port22']);
  });

  test.each([
    ['has other tags', subnet(1), subnet(1, {}, { tags: { a: 'b' } })],
    ['lacks what the provider wrote', subnet(1, {}, { availabilityZone: 'a' }), subnet(1)],
    [
      'cannot see a sibling under its new key',
      subnet(1, {}, { vpcId: 'vpc-a' }),
      subnet(1, {}, { vpcId: '<no value>' }),
    ],
    ['has another name in Kubernetes, where AWS assigns the ID', subnet(1), subnet(1, { name: 'new' })],
    ['is a role with a generated name', role(), role()],
  ])('is held if the new one %s', (_, old, added) => {
    const out = run({ old }, { added });
    expect([out.codesOf('old'), pairsIn(out)]).toEqual([['RenameHeld'], ['old>added']]);
  });

  test.each([
    ['it states another value', subnet(1), subnet(2), {}],
    ['it states another name', role(), role(undefined, { name: 'new' }), {}],
    ['it states another external name', role('a'), role('b'), {}],
    ['nothing refers to the kind', alarm(), alarm(), {}],
    ['the old one is only observed', subnet(1, { managementPolicies: ['Observe'] }), subnet(1), {}],
    ['its deletion is allowed', subnet(1, { annotations: ALLOWED }), subnet(1), {}],
    ['protect is off', subnet(1), subnet(1), { input: OFF }],
  ])('is deleted and created if %s', (_, old, added, request) => {
    expect(run({ old }, { added }, request)).toMatchObject({ state: 'Converged', emitted: { added: added.kind } });
  });

  test('holds what goes blank because the new key is withheld', () => {
    const out = run(
      { old: subnet(1), map: configMap({}, { id: 'subnet-1' }) },
      { added: subnet(1), map: configMap({}, { id: '' }) },
    );
    expect(out.resources.map.data).toEqual({ id: 'subnet-1' });
  });

  test('is not suggested for a key that states another name', () => {
    expect(run({ old: bucket('a') }, { added: bucket('b') }).message).not.toContain('`moved:');
  });

  test('among keys that are alike, is paired by tags and labels, and otherwise left to the author', () => {
    const [first, second] = [table({ labels: { tier: 'a' } }), table({}, { tags: { Name: 'b' } })];
    expect(pairsIn(run({ a: first, b: second }, { x: second, y: first }))).toEqual(['a>y', 'b>x']);
    const { message } = run({ a: table(), b: table() }, { x: table(), y: table() });
    expect(message).toContain('renamed to one of x and y');
    expect(message).not.toMatch(/to: [xy]/);
  });

  test('among more than a condition holds, gets whole lines for some', () => {
    const keyed = (stem) => Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${stem}-${n}`, subnet(n)]));
    const out = run(keyed('subnet'), keyed('network'));
    expect(out.message).toContain(`The other ${200 - movedIn(out).length} follow`);
  });
});

describe('a move', () => {
  const db = cluster(undefined, {}, { engine: 'postgres', skipFinalSnapshot: true });

  test.each([{}, { mode: 'Audit' }, OFF])('emits the live object under both keys, under %j', (more) => {
    const out = run({ old: db }, { added: cluster(undefined, {}, { port: 1 }) }, moving('old', 'added', more));
    expect([out.state, out.resources.added]).toEqual(['Progressing', out.resources.old]);
    expect(out.resources.old).toMatchObject({ metadata: { name: 'old' }, spec: db.spec });
  });

  test('goes on once it has begun, even without its entry', () => {
    const { old } = run({ old: db }, { added: db }, moving('old', 'added')).resources;
    expect(run({ old }, { added: db }, { input: { mode: 'Audit' } }).resources).toMatchObject({ old, added: old });
  });

  test('never leaves out the old key while the object is observed there', () => {
    const both = run({ old: db }, { added: db }, moving('old', 'added')).resources;
    expect(Object.keys(run(both, { added: db }, moving('old', 'added')).resources)).toEqual(['added', 'old']);
  });

  test('keeps what is gated on the new key, until the status has caught up', () => {
    const first = run({ old: db, gated: alarm('a') }, { added: db }, moving('old', 'added'));
    const observed = { added: first.resources.added, gated: alarm('a') };
    const lagging = run(observed, { added: db }, { xr: { status: {} }, desiredXr: { status: { id: 'a' } } });
    expect([first.emitted.gated, lagging.emitted.gated]).toEqual(['MetricAlarm', 'MetricAlarm']);
    expect(run(observed, { added: db }).resources.added).toEqual(db);
  });

  test('ends for a kind that has no Ready condition', () => {
    const { added } = run({ old: configMap() }, { added: configMap() }, moving('old', 'added')).resources;
    expect(added.metadata.annotations[SETTLING]).toBe('0');
    expect(run({ added }, { added: configMap() }).resources.added.metadata?.annotations).toBeUndefined();
  });

  test('follows a chain to the key that is composed', () => {
    const moved = [
      { from: 'b', to: 'c' },
      { from: 'a', to: 'b' },
    ];
    expect(Object.keys(run({ a: db }, { c: db }, { input: { moved } }).resources)).toEqual(['a', 'c']);
  });

  test('names a new resource under the old key apart from every object that has moved', () => {
    const xr = { metadata: { name: 'shop', uid: '1234' } };
    // Crossplane ends the name with the first 12 digits of the SHA-256 of the XR's UID and the key.
    const first = subnet(1, { name: `shop-${createHash('sha256').update('1234old').digest('hex').slice(0, 12)}` });
    const nameBeside = (moved) => run(moved, { ...moved, old: subnet(3) }, { xr }).resources.old.metadata?.name;
    const second = subnet(2, { name: nameBeside({ first }) });
    const names = [first.metadata.name, second.metadata.name, nameBeside({ first, second })];

    expect(new Set(names.filter((name) => /^shop-[0-9a-f]{12}$/.test(name))).size).toBe(3);
    expect(nameBeside({ first: subnet(1, { name: 'shop-x7k2p' }) })).toBeUndefined();
  });

  test('records the creation of data that is first seen while it moves', () => {
    const states = { old: { annotations: { 'crossplane.io/external-create-pending': '2026-01-01T00:00:00Z' } } };
    const { resources } = run({ old: db }, { added: db }, { ...moving('old', 'added'), states });
    expect(resources.added.metadata.annotations[`${P}created-at`]).toBe('2026-01-01T00:00:00Z');
  });

  test('addresses the live resource if it does not apply, and the old key has another kind', () => {
    expect(run({ old: alarm('a') }, { old: bucket() }, moving('old', 'added')).message).toMatch(
      /annotate metricalarm\./,
    );
  });

  test('gives the old key to another kind afterwards', () => {
    const out = run({ old: db }, { old: alarm('a'), added: db }, moving('old', 'added'));
    expect(out.emitted).toEqual({ old: 'Cluster', added: 'Cluster' });
  });

  test('passes a second run of the function unchanged', () => {
    const { resources, response } = run({ old: db }, { added: db }, moving('old', 'added'));
    const second = run({ old: db }, resources, { context: response.context });
    expect([second.state, second.resources]).toEqual(['Progressing', resources]);
  });

  test.each([
    ['is not composed', {}, {}],
    ['exists', { added: cluster('b') }, { added: cluster('b') }],
    ['is another kind', {}, { added: bucket() }],
  ])('does not apply if the new key %s, and the resource is kept', (_, observed, desired) => {
    const out = run({ old: alarm('a'), ...observed }, desired, moving('old', 'added'));
    expect([out.state, out.codesOf('old')]).toEqual(['Blocked', ['MoveNotApplied']]);
  });

  test('does not apply while the old key is composed, or its resource is being deleted', () => {
    expect(run({ old: db }, { old: db, added: db }, moving('old', 'added')).resources).toEqual({ old: db, added: db });
    expect(run({ old: db }, { added: db }, { ...moving('old', 'added'), ...terminating('old') }).resources).toEqual({
      added: db,
    });
  });

  test('warns if the old key is used again', () => {
    expect(run({ old: db }, { old: db, added: db }, moving('old', 'added')).codes).toEqual(['MovedStillComposed']);
  });

  test.each([
    ['is of a kind that nothing refers to', rule(1), rule(1)],
    [
      'states another reference',
      subnet(1, {}, { vpcIdRef: { name: 'a' } }),
      subnet(1, {}, { vpcIdRef: { name: 'b' } }),
    ],
  ])('keeps, from then on, a renamed key that moved leaves out and that %s', (_, was, is) => {
    const first = run({ old: db, was }, { added: db, is }, moving('old', 'added'));
    const later = run({ added: db, was: first.resources.was }, { added: db, is });
    expect([first.codesOf('was'), later.codesOf('was'), later.resources.is]).toEqual([
      ['RenameHeld'],
      ['RenameHeld'],
      undefined,
    ]);
  });

  test('ends even if the resource is not Ready', () => {
    const { added } = run({ old: db }, { added: db }, moving('old', 'added')).resources;
    expect(run({ added }, { added: db }, { states: { added: { ready: false } } }).resources.added).toEqual(db);
  });

  test.each([
    ['a database', db],
    ['a subnet', subnet(1)],
  ])('of %s that a step between two runs composes is made by the second run', (_, resource) => {
    const states = { old: { annotations: resource === db ? { [`${P}composed-later`]: 'true' } : {} } };
    const first = run({ old: resource }, {}, { states, ...moving('old', 'added') });
    const second = run(
      { old: resource },
      { ...first.resources, added: resource },
      { states, context: first.response.context, ...moving('old', 'added') },
    );
    expect([second.state, second.resources.added]).toEqual(['Progressing', second.resources.old]);
  });

  test('takes along only what is attached to the same bucket', () => {
    const policyOf = (name, bucket) => of('s3/v1beta1', 'BucketPolicy')(name, {}, { bucket });
    const out = run(
      { old: bucket('a'), policy: policyOf('a', 'a') },
      { added: bucket('a'), other: policyOf(undefined, 'b') },
    );
    expect(out.codesOf('policy')).not.toContain('Moving');
  });

  test('gives one new key only one of two objects', () => {
    const out = run({ a: bucket('a'), b: bucket('b') }, { added: bucket('a') }, moving('b', 'added'));
    expect([out.resources.added.metadata.name, out.emitted.a]).toEqual(['b', 'Bucket']);
  });
});

describe.each(['legacy', 'namespaced'])('in a %s XR, a renamed entry', (scope) => {
  test.each(Object.keys(ENTRIES))(
    'of %s moves with the printed lines, and keeps its objects and their names',
    (name) => {
      const stack = settled(name, {}, { scope: SCOPES[scope] });
      const liveOf = (prefix) =>
        Object.entries(stack.observed)
          .filter(([key, { kind }]) => key.startsWith(prefix) && !['Secret', 'TaskDefinition'].includes(kind))
          .map(([, { metadata, spec }]) => [
            metadata.uid,
            metadata.annotations[NAME],
            spec.forProvider.authTokenSecretRef,
          ])
          .sort();
      const before = liveOf(name);
      stack.input = { compose: [entry(name, { name: 'main' })] };
      const held = stack.settle();
      expect(held.state).toBe('Blocked');

      stack.input.moved = movedIn(held);
      const out = stack.settle();
      expect([out.state, liveOf('main')], out.message).toEqual(['Converged', before]);
    },
  );
});

describe('a list that shifts', () => {
  const item = (name) => logs(undefined, { name }, { retentionInDays: name === 'audit' ? 3653 : 1 });
  const listed = (...names) => Object.fromEntries(names.map((name, n) => [`logs-${n}`, item(name)]));
  const specsOf = ({ resources }) => mapValues(resources, ({ spec }) => spec.forProvider);

  test.each([
    ['loses its first item', ['debug']],
    ['gets a new first item', ['new', 'audit', 'debug']],
    ['is turned round', ['debug', 'audit']],
  ])('because it %s is held, and no deletion is offered', (_, names) => {
    const out = run(listed('audit', 'debug'), listed(...names));
    expect([specsOf(out), [...new Set(out.codes)]]).toEqual([
      specsOf({ resources: listed('audit', 'debug') }),
      ['ShiftHeld'],
    ]);
  });

  test('keeps what vanished beside it, and an object whose deletion is allowed', () => {
    const observed = { ...listed('audit', 'debug'), 'alarm-1': alarm('a') };
    const out = run(observed, listed('debug'), { states: { 'logs-1': { annotations: ALLOWED } } });
    expect(Object.keys(out.resources)).toEqual(['alarm-1', 'logs-0', 'logs-1']);
  });

  test('is held where an item goes to a new key in the other API group', () => {
    const out = run(listed('audit'), { ...listed('debug'), 'logs-1': namespaced(item('audit')) });
    expect([specsOf(out), out.codes]).toEqual([specsOf({ resources: listed('audit') }), ['ShiftHeld', 'ShiftHeld']]);
  });

  test('is held where its items are in different API groups', () => {
    const mixed = (names) =>
      mapValues(listed(...names), (one) => (one.metadata.name === 'audit' ? namespaced(one) : one));
    const out = run(mixed(['audit', 'debug']), mixed(['debug', 'audit']));
    expect([out.emitted, [...new Set(out.codes)]]).toEqual([{ 'logs-0': 'Group', 'logs-1': 'Group' }, ['ShiftHeld']]);
  });

  test('is held without names, where a change that cannot be applied describes what has vanished', () => {
    const out = run({ 's-0': subnet(1), 's-1': subnet(2) }, { 's-0': subnet(2) });
    expect([out.codes, Object.keys(out.resources)]).toEqual([
      ['ShiftHeld', 'ShiftHeld'],
      ['s-0', 's-1'],
    ]);
  });

  test('is mended by keys that follow the names', () => {
    const out = run(listed('audit', 'debug'), { debug: item('debug') });
    expect([out.resources.debug.metadata.name, out.emitted['logs-0']]).toEqual(['debug', 'Group']);
  });

  test.each([
    ['a name that no object has', { 'logs-0': item('other'), 'logs-1': item('debug') }],
    [
      'another API version',
      mapValues(listed('audit', 'debug'), (one) => ({ ...one, apiVersion: one.apiVersion.replace('beta1', 'beta2') })),
    ],
    ['the name of another kind', { ...listed('audit', 'debug'), alarm: alarm(undefined, { name: 'audit' }) }],
  ])('is not seen in %s', (_, desired) => {
    expect(run(listed('audit', 'debug'), desired).codes).not.toContain('ShiftHeld');
  });

  test('is not held with protect off', () => {
    expect(run(listed('a', 'b'), listed('b'), { input: OFF }).resources).toEqual(listed('b'));
  });
});

describe('a kind that goes to the other API group', () => {
  const states = { old: { annotations: { [NAME]: 'subnet-1', ...ALLOWED } } };

  test.each(['old', 'added'])(
    'under the key %s is not deleted even if that is allowed, and the finding has its name',
    (key) => {
      const out = run({ old: subnet(1) }, { [key]: namespaced(subnet(1)) }, { states });
      expect([out.state, Object.keys(out.resources), out.resources.old.apiVersion]).toEqual([
        'Blocked',
        ['old'],
        subnet(1).apiVersion,
      ]);
      expect(out.message).toContain(`\`${NAME}: "subnet-1"\``);
      expect(
        run({ old: subnet(1) }, { [key]: namespaced(subnet(1, { annotations: { [NAME]: 'subnet-1' } })) }, { states })
          .emitted,
      ).toEqual({ old: 'orphan' });
    },
  );

  test.each([
    ['providerConfigRef=staging', logs('a', { providerConfigRef: { name: 'staging' } }, { retentionInDays: 30 })],
    ['retentionInDays=1', logs('a', {}, { retentionInDays: 1 })],
  ])('and changes %s at once is kept until that is approved', (entry, added) => {
    const [observed, desired] = [{ old: logs('a', {}, { retentionInDays: 30 }) }, { added: namespaced(added) }];
    expect(run(observed, desired)).toMatchObject({
      message: expect.stringContaining(`[${entry}]`),
      emitted: { old: 'Group' },
    });
    expect(run(observed, desired, { input: { allowChange: [entry] } }).emitted).toEqual({ old: 'orphan' });
  });

  test('and lowers its retention is kept although its old key is to be left in AWS', () => {
    const [old, added] = [30, 1].map((retentionInDays) => logs('a', {}, { retentionInDays }));
    const input = { removed: [{ key: 'old', destroy: false }] };
    expect(run({ old }, { added: namespaced(added) }, { input }).codesOf('old')).toEqual(['MoveNeedsApproval']);
  });

  test.each([
    ['old', true],
    ['other', false],
  ])('and comes back under the key %s while its orphan terminates is withheld: %s', (key, isWithheld) => {
    const { old } = run({ old: bucket('a') }, { old: namespaced(bucket('a')) }).resources;
    const orphan = observe(old, { deleting: true, annotations: { 'crossplane.io/composition-resource-name': 'old' } });
    expect(run({}, { [key]: bucket('a') }, { cluster: [orphan] }).codes.includes('AwaitingOrphan')).toBe(isWithheld);
  });

  const wrapper = {
    apiVersion: 'kubernetes.crossplane.io/v1alpha2',
    kind: 'Object',
    spec: { forProvider: { manifest: bucket('a') } },
  };
  test.each([
    ['an Object with data inside', wrapper],
    ['referred to', subnet(1)],
  ])('is withheld in the same way if it is %s', (_, old) => {
    const { resources } = run({ old }, {}, { input: { removed: [{ key: 'old', destroy: false }] } });
    const annotations = { 'crossplane.io/composition-resource-name': 'old' };
    const cluster = [observe(resources.old, { deleting: true, annotations })];
    expect(run({}, { old }, { cluster }).codes).toContain('AwaitingOrphan');
  });

  test('stays an orphan if it is an Object that is still seen to terminate', () => {
    const orphan = { ...wrapper, spec: { ...wrapper.spec, deletionPolicy: 'Orphan' } };
    expect(run({ old: orphan }, { old: wrapper }, terminating('old')).emitted).toEqual({ old: 'orphan' });
  });

  test('does not take a generated name, which patch-and-transform copies, for a name in AWS', () => {
    const generated = { ...bucket(), metadata: { generateName: 'shop-', name: 'shop-x7k2p' } };
    expect(run({ old: generated }, { old: namespaced(bucket(undefined, { name: 'shop-x7k2p' })) }).codes).toEqual([
      'ApiGroupChangeHeld',
    ]);
  });

  test('is not hurried by an approval while another of its kind is kept', () => {
    const observed = { a: bucket('a', { annotations: ALLOWED }), b: bucket('b') };
    expect(run(observed, { added: namespaced(bucket('a')) }).emitted).toEqual({ a: 'Bucket', b: 'Bucket' });
  });

  test('is not handed over while another of its kind is kept, whose hold would withhold the successor', () => {
    const out = run({ a: bucket('a'), b: bucket('b') }, { a: namespaced(bucket('a')), b: namespaced(bucket()) });
    expect(out.emitted).toEqual({ a: 'Bucket', b: 'Bucket' });
  });

  test('is not kept by a second run once the first has let it go', () => {
    const observed = run(
      { old: bucket('a', { deletionPolicy: 'Orphan' }) },
      { old: namespaced(bucket('a')) },
    ).resources;
    const first = run(observed, { old: namespaced(bucket('a')) });
    expect(run(observed, first.resources, { context: first.response.context }).emitted).toEqual({
      'old-adopting': 'orphan',
    });
  });

  describe('hands over to a successor that is known to adopt', () => {
    const old = bucket('a', { deletionPolicy: 'Orphan' });
    const added = namespaced(bucket('a'));
    const recordOn = (one) => one.metadata.annotations[`${P}created-at`];

    test.each([
      ['added', 'added'],
      ['old', 'old-adopting'],
    ])('for the key %s, under %s, and is guarded from the start', (key, first) => {
      const { resources } = run({ old }, { [key]: added });
      expect(Object.keys(resources).sort()).toEqual([first, 'old'].sort());
      expect([recordOn(resources[first]), resources[first].metadata.labels]).toEqual([
        'adopted',
        { [`${P}guarded`]: 'true' },
      ]);
    });

    test.each(['added', 'old'])(
      'and stays to be compared with until Crossplane has created it, for the key %s',
      (key) => {
        const keeping = (retentionInDays) => logs('a', { deletionPolicy: 'Orphan' }, { retentionInDays });
        const passOn = (observed, days) => run(observed, { [key]: namespaced(keeping(days)) });
        const started = passOn({ old: keeping(30) }, 30).resources;
        expect(started.old.spec.managementPolicies).toEqual(['Observe']);
        expect(passOn({ old: started.old }, 1).codes).toContain('MoveNeedsApproval');
        expect(passOn(started, 30).emitted).not.toHaveProperty('old');
      },
    );

    test.each([added, namespaced(bucket('a', { name: 'logs' }))])('which then moves to the key', (added) => {
      const next = ({ resources }) => run(resources, { old: added });
      const out = next(next(next({ resources: { old } })));
      expect(out.resources.old).toEqual(out.resources['old-adopting']);
      expect([out.state, recordOn(out.resources.old)]).toEqual(['Progressing', 'adopted']);
    });

    test('and goes once that exists, even if its key has changed meanwhile', () => {
      const [named, successor] = [bucket('a', { deletionPolicy: 'Orphan' }), namespaced(bucket('a', { name: 'logs' }))];
      const { resources } = run({ old: named }, { added: successor });
      expect(Object.keys(run(resources, { old: successor }).emitted)).toEqual(['added']);
    });

    test('so that an empty copy is reported', () => {
      const { resources } = run({ old }, { added });
      expect(run(resources, { added }, { states: { added: { annotations: CREATED } } }).codes).toContain(
        'CreatedAgain',
      );
    });

    test("so that another region is held even if the provider's first look has failed", () => {
      const states = { added: { ready: false, atProvider: {}, error: 'connect failed: no ProviderConfig' } };
      const away = namespaced(bucket('a', {}, { region: 'us-east-1' }));
      expect(run(run({ old }, { added }).resources, { added: away }, { states }).codes).toContain(
        'ImmutableChangeHeld',
      );
    });

    test('but not while the old resource is an empty copy that nobody has acknowledged', () => {
      const again = { ...CREATED, [`${P}created-at`]: '2025-01-01T00:00:00Z' };
      const keysWith = (annotations) =>
        Object.keys(run({ old }, { added }, { states: { old: { annotations } } }).resources);
      expect(keysWith(again)).toEqual(['old']);
      expect(keysWith({ ...again, [`${P}allow-recreate`]: '2026-01-01T00:00:00Z' })).toEqual(['added', 'old']);
    });

    test.each(['added', 'old'])('and an empty copy stays whatever else is ready or approved, for the key %s', (key) => {
      const states = { old: { annotations: { ...CREATED, [`${P}created-at`]: '2025-01-01T00:00:00Z' } } };
      const input = { removed: [{ key: 'old', destroy: false }] };
      const started = run({ old }, { [key]: added }).resources;
      for (const out of [run({ old }, { [key]: added }, { states, input }), run(started, { [key]: added }, { states })])
        expect(out.codesOf('old')).toEqual(['CreatedAgain', 'MoveOfEmptyCopy']);
    });

    test('unless a person has approved another account', () => {
      const elsewhere = namespaced(bucket('a', { providerConfigRef: { name: 'b' } }));
      const { resources } = run({ old }, { added: elsewhere }, { input: { allowChange: ['providerConfigRef=b'] } });
      expect(recordOn(resources.added)).toBeUndefined();
    });
  });

  test('is deleted first if it was never created', () => {
    const failed = { old: { ready: false, atProvider: {}, error: 'create failed: api error InvalidParameter: No.' } };
    expect(run({ old: subnet(1) }, { old: namespaced(subnet(1)) }, { states: failed }).codes).toEqual(['KindChanging']);
  });

  test("waits for an approval if it is another provider's", () => {
    const inGroup = (group) => ({
      it: { apiVersion: `${group}/v1beta1`, kind: 'DatabaseInstance', spec: { forProvider: {} } },
    });
    const [old, added] = [inGroup('sql.gcp.upbound.io'), inGroup('sql.gcp.m.upbound.io')];
    expect(run(old, added).codes).toEqual(['ApiGroupChangeHeld']);
    expect(run(old, added, { input: { removed: [{ key: 'it', destroy: false }] } }).emitted).toEqual({ it: 'orphan' });
  });

  const password = (name, autoGeneratePassword, namespace) =>
    of('rds/v1beta3', 'Instance')(
      'db-1',
      {},
      { autoGeneratePassword, passwordSecretRef: name && { name, namespace, key: 'p' } },
    );
  const xr = { metadata: { namespace: 'shop' } };

  test.each([
    ['generates another', password('copy', true), 'Blocked'],
    ['names the Secret that the old one owns', password('generated'), 'Blocked'],
    ['names no Secret', password(), 'Blocked'],
    ['names a copy', password('copy'), 'Progressing'],
  ])('with a generated password, where the new resource %s', (_, added, state) => {
    const out = run(
      { db: password('generated', true, 'shop') },
      { db: namespaced(added) },
      { xr, states: { db: { annotations: ALLOWED } } },
    );
    expect([out.state, out.codes.includes('MoveLosesCredential')]).toEqual([state, state === 'Blocked']);
  });

  test('with a secret that AWS gives once waits until removed lets it go', () => {
    const key = of('iam/v1beta1', 'AccessKey')('AKIA1');
    expect(run({ key }, { key: namespaced(key) }).codesOf('key')).toEqual(['MoveLosesCredential']);
    expect(
      run({ key }, { key: namespaced(key) }, { input: { removed: [{ key: 'key', destroy: false }] } }).emitted,
    ).toEqual({ key: 'orphan' });
  });
});

test('a key of any kind that changes its kind loses its old resource first', () => {
  const out = pass({
    observed: { it: configMap({ name: 'a' }) },
    desired: { it: { apiVersion: 'v1', kind: 'Secret' } },
  });
  expect([out.state, out.resources, out.message]).toEqual(['Progressing', {}, expect.not.stringContaining(P)]);
});
