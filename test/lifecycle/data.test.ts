// What counts as data, beyond the list of kinds, and what a template may drop only for a while.
import { describe, expect, test } from 'vitest';
import { P } from '../support/resources.ts';
import {
  alarm,
  ALLOWED,
  bucket,
  cluster,
  configMap,
  instance,
  logs,
  of,
  OFF,
  ORPHAN,
  policy,
  REPLACING,
  RESTORED,
  rule,
  run,
  subnet,
} from './fixtures.ts';

const refTo = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata?.name ?? 'inner' });
const xr = (name, ...composed) => ({
  apiVersion: 'example.org/v1',
  kind: 'XThing',
  metadata: { name },
  spec: { resourceRefs: composed.map(refTo) },
});
const wrapping = (manifest, spec) => ({
  apiVersion: 'kubernetes.crossplane.io/v1alpha2',
  kind: 'Object',
  metadata: { name: 'wrapper' },
  spec: { forProvider: { manifest }, ...spec },
});
const withCondition = (status) => ({ ...xr('a'), status: { conditions: [{ type: 'HoldsAwsData', status }] } });

describe('a vanished key', () => {
  const platform = { ...xr('b', bucket()), apiVersion: 'aws.platform.upbound.io/v1alpha1' };
  const lookalike = { ...platform, apiVersion: 'database.crossplane.io/v1' };
  const parameter = of('ssm/v1beta1', 'Parameter')(undefined, { name: 'secret' });
  const claim = { ...xr('a'), spec: { compositeDeletePolicy: 'Background', resourceRef: refTo(xr('b')) } };

  test.each([
    ['an XR of a database', xr('a', alarm(), cluster()), []],
    ['a Crossplane 2 XR of a database', { ...xr('a'), spec: { crossplane: xr('a', cluster()).spec } }, []],
    ['an XR with the condition True', withCondition('True'), []],
    ['an XR with the condition Unknown', withCondition('Unknown'), []],
    ['an XR of an XR of a bucket', xr('a', platform), [platform]],
    ['an XR of an XR that cannot be seen', xr('a', xr('b')), []],
    [
      'an XR of XRs that go too deep',
      xr('a', xr('b')),
      [xr('b', xr('c')), xr('c', xr('d')), xr('d', xr('e')), xr('e')],
    ],
    ['an XR of an Object of a bucket', xr('a', wrapping()), [wrapping(bucket())]],
    ["an XR of an XR in a group like a provider's", xr('a', lookalike), [lookalike]],
    ['an XR of a parameter that is set by hand', xr('a', parameter), [parameter]],
    ['a claim of a bucket', claim, [xr('b', bucket())]],
    ['an Object of a database', wrapping(cluster()), []],
  ])('is kept if it is %s', (_, old, cluster) => {
    expect(run({ old }, {}, { cluster }).codesOf('old')).toEqual(['DeletionHeld']);
  });

  test('is kept if it is an Object of an XR whose live copy composes a database', () => {
    const states = { old: { atProvider: { manifest: xr('a', cluster()) } } };
    expect(run({ old: wrapping({ ...xr('a'), spec: {} }) }, {}, { states }).codesOf('old')).toEqual(['DeletionHeld']);
  });

  test.each([
    [
      'an XR of an alarm, a ConfigMap and a Release',
      xr('a', alarm(), configMap(), { apiVersion: 'helm.crossplane.io/v1beta1', kind: 'Release' }),
      [],
    ],
    ['an XR with the condition False', withCondition('False'), []],
    ['an XR of an XR of an alarm', xr('a', xr('b')), [xr('b', alarm())]],
    ['an XR of an Object of a ConfigMap', xr('a', wrapping()), [wrapping(configMap())]],
    ['an Object of a ConfigMap', wrapping(configMap()), []],
    ['an Object that only observes a database', wrapping(cluster(), { managementPolicies: ['Observe'] }), []],
  ])('goes if it is %s', (_, old, cluster) => {
    expect(run({ old }, {}, { cluster })).toMatchObject({ state: 'Converged', emitted: {}, codes: [] });
  });

  test.each([
    ['a database goes into an XR', cluster(), xr(), false],
    ['a database goes into an Object', cluster(), wrapping(cluster()), false],
    ['a database comes out of an XR', xr('a', cluster()), cluster(), false],
    ['the new key is an Object without data', cluster(), wrapping(configMap()), true],
    ['the new key is other data', cluster(), bucket(), true],
  ])('withholds what may be a copy: %s', (_, old, added, isCreated) => {
    expect('added' in run({ old }, { added }).resources).toBe(isCreated);
  });

  test('is kept if it composes or wraps a kind that the option lists', () => {
    const input = { rules: { protect: { kinds: ['ConfigMap'] } } };
    expect([xr('a', configMap()), wrapping(configMap())].map((old) => run({ old }, {}, { input }).state)).toEqual([
      'Blocked',
      'Blocked',
    ]);
  });

  test("leaves a nested XR's references to that XR's own controller", () => {
    const old = { ...xr('a'), spec: { size: 'large', ...xr('a', cluster()).spec } };
    const out = run({ old }, {}, { states: { old: { applied: { spec: { size: 'large' } } } } });
    expect(out.resources.old.spec).toEqual({ size: 'large' });
  });
});

describe("Kubernetes's own storage, and an AWS kind that is not known,", () => {
  const core = (kind, more) => ({ apiVersion: 'v1', kind, ...more });
  const claim = (phase) => core('PersistentVolumeClaim', { spec: {}, status: { phase } });
  const volume = (policy) => core('PersistentVolume', { spec: { persistentVolumeReclaimPolicy: policy } });
  const set = (whenDeleted) => ({
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted } },
  });
  const later = of('rds/v1beta1', 'TimeMachine');

  describe.each([
    ['a claim', claim('Bound'), 'holds data'],
    ['a volume', volume('Delete'), 'holds data'],
    ['a StatefulSet that deletes its claims', set('Delete'), 'holds data'],
    ['a Namespace', core('Namespace'), 'everything in the namespace'],
    ['an Object of a claim', wrapping(claim()), 'holds data'],
    ['an Object of a Namespace', wrapping(core('Namespace')), 'everything in the namespace'],
    ['an XR of a claim', xr('a', claim()), 'holds data'],
    ["a later provider's kind", later('a'), 'does not know'],
    ["an XR of a later provider's kind", xr('a', later('a')), 'holds data'],
  ])('such as %s,', (_, old, stake) => {
    test('is kept once it vanishes, and not before', () => {
      const out = run({ old });
      expect([out.codes, out.message]).toEqual([['DeletionHeld'], expect.stringContaining(stake)]);
      expect(run({ old }, { old }).state).toBe('Converged');
    });

    test('goes with either approval', () => {
      const allowed = { ...old, metadata: { ...old.metadata, annotations: ALLOWED } };
      const outs = [run({ old: allowed }), run({ old }, {}, { input: { removed: [{ key: 'old', destroy: true }] } })];
      expect(outs.map(({ emitted }) => emitted)).toEqual([{}, {}]);
    });
  });

  test.each([
    ['a claim that was never bound', claim('Pending')],
    ['a volume that is retained', volume('Retain')],
    ['a StatefulSet that leaves its claims', set('Retain')],
    ['an orphaned Object of a Namespace', wrapping(core('Namespace'), ORPHAN)],
    ["a later provider's kind that is only observed", later('a', { managementPolicies: ['Observe'] })],
  ])('goes if it is %s', (_, old) => {
    expect(run({ old })).toMatchObject({ state: 'Converged', emitted: {} });
  });

  test('gets no empty twin, and moves by the line in its finding', () => {
    const [live, wanted] = [claim('Bound'), core('PersistentVolumeClaim', { spec: {} })];
    const held = run({ old: live }, { new: wanted });
    expect([Object.keys(held.emitted), held.message]).toEqual([
      ['old'],
      expect.stringContaining('{from: old, to: new}'),
    ]);

    const input = { moved: [{ from: 'old', to: 'new' }] };
    const moving = run({ old: live }, { new: wanted }, { input }).resources;
    expect(moving.new).toEqual(moving.old);
    const after = ({ new: moved }) => run({ new: { ...moved, status: live.status } }, { new: wanted }, { input });
    expect(after(after(moving).resources).state).toBe('Converged');
  });

  test('cannot be orphaned, and says how to keep the volume', () => {
    const out = run({ old: claim('Bound') }, {}, { input: { removed: [{ key: 'old', destroy: false }] } });
    expect([out.codes, out.message]).toEqual([['CannotOrphan'], expect.stringContaining('Retain')]);
  });
});

describe("a bucket's access block", () => {
  const block = (spec) => of('s3/v1beta1', 'BucketPublicAccessBlock', { bucket: 'a' })(undefined, spec);
  const removed = (destroy) => ({ input: { removed: [{ key: 'bucket', destroy }] } });

  test.each([
    ['is still composed', { bucket: bucket('a') }, { bucket: bucket('a') }, {}],
    ['is in another XR', {}, {}, {}],
    ['moves', { bucket: bucket('a') }, { moved: bucket('a') }, {}],
    ['goes as an orphan', { bucket: bucket('a', ORPHAN) }, {}, removed(true)],
    ['is left in AWS', { bucket: bucket('a') }, {}, removed(false)],
  ])('is kept if the bucket %s', (_, observed, desired, request) => {
    expect(run({ block: block(), ...observed }, desired, request).emitted.block).toBe('BucketPublicAccessBlock');
  });

  test('goes with its bucket, or as an orphan, or with an approval', () => {
    expect(run({ block: block(), bucket: bucket('a') }, {}, removed(true)).emitted).toEqual({});
    expect([ORPHAN, { annotations: ALLOWED }].map((spec) => run({ block: block(spec) }).emitted)).toEqual([{}, {}]);
  });
});

describe("a cluster's instance", () => {
  const db = cluster('a', {}, { skipFinalSnapshot: true });
  const member = (name, clusterIdentifier = 'a') => instance(name, {}, { clusterIdentifier });

  test.each([
    ['is the last', {}, {}, 'DeletionHeld'],
    ['is the last of its own cluster', { other: member('2', 'b') }, { other: member('2', 'b') }, 'DeletionHeld'],
    ['has a successor that is not there yet', {}, { other: member('2') }, 'KeptForSibling'],
    ['leaves another', { other: member('2') }, { other: member('2') }, undefined],
  ])('that %s', (_, observed, desired, code) => {
    const out = run({ db, old: member('1'), ...observed }, { db, ...desired });
    expect([out.codesOf('old')[0], Object.keys(desired).every((key) => out.resources[key])]).toEqual([code, true]);
  });

  test('goes if its cluster is in another XR, but not if that left this one as an orphan', () => {
    expect(run({ old: member('1') }).emitted).toEqual({});
    const { old } = run({ db: cluster('a', { ...ORPHAN, annotations: ALLOWED }), old: member('1') }).resources;
    expect(run({ old }).codesOf('old')).toEqual(['DeletionHeld']);
  });
});

describe('a resource that vanishes while a sibling is not Ready', () => {
  const failing = { ready: false, error: 'observe failed: api error AccessDenied: No.' };
  const codeOf = (old, sibling, own, input) =>
    run({ old, sibling: subnet(1) }, { sibling: subnet(1) }, { states: { sibling, old: own }, input }).codesOf(
      'old',
    )[0];
  const document = (Effect) => ({ role: 'a', policy: JSON.stringify({ Statement: [{ Effect, Action: '*' }] }) });

  test.each([
    ['the sibling was in AWS', alarm('a'), { ready: false }, {}, 'KeptForSibling'],
    ['the sibling has an error', alarm('a'), failing, {}, 'KeptForFailedSibling'],
    ['both were restored from backup', alarm('a'), RESTORED, RESTORED, 'KeptForSibling'],
    ["it is not the provider's", configMap(), { ready: false }, {}, 'KeptForSibling'],
    ['it is a policy that denies', policy('a', {}, document('Deny')), { ready: false }, {}, 'KeptForSibling'],
    ['it is a policy that allows', policy('a', {}, document('Allow')), { ready: false }, {}, undefined],
    ['it is a rule that allows traffic', rule(1), { ready: false }, {}, undefined],
    ['the sibling is new', alarm('a'), { ready: false, atProvider: {} }, {}, undefined],
    ['it is not Ready itself', alarm('a'), { ready: false }, { ready: false }, undefined],
    ['its deletion is allowed', alarm('a'), { ready: false }, { annotations: ALLOWED }, undefined],
  ])('where %s', (_, old, sibling, own, code) => {
    expect(codeOf(old, sibling, own)).toBe(code);
  });

  test("stays, for ten passes at most, while the XR's status catches up with the sibling", () => {
    const lagging = { xr: { status: { isUp: false } }, desiredXr: { status: { isUp: true } } };
    let { old } = run(
      { old: alarm('a'), sibling: subnet(1) },
      { sibling: subnet(1) },
      { states: { sibling: { ready: false } } },
    ).resources;
    expect(run({ old }).emitted).toEqual({});
    let passes = 0;
    for (; old && passes < 20; passes++) old = run({ old }, {}, lagging).resources.old;
    expect(passes).toBe(11);
  });

  test('goes with protect off', () => {
    expect(codeOf(alarm('a'), { ready: false }, {}, OFF)).toBeUndefined();
  });
});

test('a resource is not replaced if access may widen while it is missing', () => {
  const association = (subnetId) => ({ it: of('ec2/v1beta1', 'RouteTableAssociation')(undefined, {}, { subnetId }) });
  const out = run(association('subnet-a'), association('subnet-b'), { input: REPLACING });
  expect([out.codes, out.message]).toEqual([['ReplacementBlocked'], expect.stringContaining('access may widen')]);
});

describe('a resource that the provider creates again', () => {
  const [FIRST, SECOND] = ['2026-01-01T00:00:00Z', '2026-06-01T00:00:00Z'];
  const RECORD = `${P}created-at`;
  const createdAt = (time, more) => ({ 'crossplane.io/external-create-pending': time, ...more });
  const after = (resource, recorded, annotations, state, request) => {
    const states = { it: { annotations: { [RECORD]: recorded, ...annotations }, ...state } };
    const out = run({ it: resource }, { it: resource }, { states, ...request });
    return [out.codes.filter((code) => /Again|Empty/.test(code))[0], out.resources.it.metadata.annotations[RECORD]];
  };
  const allowed = (time) => createdAt(SECOND, { [`${P}allow-recreate`]: time });

  test.each([
    ['is recorded once it is Ready', bucket('a'), undefined, createdAt(FIRST), {}, [undefined, FIRST]],
    ['is not recorded before', bucket('a'), undefined, createdAt(FIRST), { ready: false }, [undefined, undefined]],
    ['is not recorded if it holds no data', alarm('a'), undefined, createdAt(FIRST), {}, [undefined, undefined]],
    ['blocks the XR', bucket('a'), FIRST, createdAt(SECOND), {}, ['CreatedAgain', FIRST]],
    ['blocks the XR if it was adopted', bucket('a'), 'adopted', createdAt(SECOND), {}, ['CreatedAgain', 'adopted']],
    ['is accepted up to a deadline', bucket('a'), FIRST, allowed(SECOND), {}, [undefined, SECOND]],
    ['is not accepted after it', bucket('a'), FIRST, allowed('2026-05-31T23:59:59Z'), {}, ['CreatedAgain', FIRST]],
    [
      'is not reported while the create fails',
      bucket('a'),
      FIRST,
      createdAt(SECOND),
      { ready: false, error: 'create failed: No.' },
      [undefined, FIRST],
    ],
    ['gets one warning if it is of use empty', logs('a'), FIRST, createdAt(SECOND), {}, ['CameBackEmpty', SECOND]],
    [
      'is expected until the status describes it',
      bucket('b'),
      'expected',
      createdAt(FIRST),
      { atProvider: { id: 'a' } },
      [undefined, 'expected'],
    ],
    [
      'is expected while AWS has assigned no ID',
      of('kms/v1beta1', 'Key', {})(),
      'expected',
      createdAt(FIRST),
      {},
      [undefined, 'expected'],
    ],
    ['is then recorded', bucket('b'), 'expected', createdAt(SECOND), { atProvider: { id: 'b' } }, [undefined, SECOND]],
  ])('%s', (_, resource, recorded, annotations, state, expected) => {
    expect(after(resource, recorded, annotations, state)).toEqual(expected);
  });

  test('is expected after an approved change of region', () => {
    const states = { it: { annotations: createdAt(FIRST, { [RECORD]: FIRST }) } };
    const input = { allowChange: ['region=us-east-1'] };
    const { resources } = run({ it: bucket('a') }, { it: bucket('a', {}, { region: 'us-east-1' }) }, { states, input });
    expect(resources.it.metadata.annotations[RECORD]).toBe('expected');
  });

  test('is accepted by the command in its finding', () => {
    const states = { it: { annotations: createdAt(SECOND, { [RECORD]: FIRST }) } };
    const [, time] = /allow-recreate=(\S+)`/.exec(run({ it: bucket('a') }, { it: bucket('a') }, { states }).message);
    expect(after(bucket('a'), FIRST, allowed(time))).toEqual([undefined, SECOND]);
  });
});

test("an XR with a volume's claim is guarded until its deletion is allowed", () => {
  const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', spec: {} };
  const conditionOf = ({ response }) => response.conditions.find(({ type }) => type === 'HoldsAwsData').reason;
  const xr = { metadata: { annotations: ALLOWED }, status: { conditions: [{ type: 'HoldsAwsData', status: 'True' }] } };
  const opening = run({ claim }, { claim }, { xr });
  const passes = [run({ claim }, { claim }), opening, run(opening.resources, { claim }, { xr })];
  expect(passes.map(conditionOf)).toEqual(['HoldsData', 'Opening', 'DeletionAllowed']);
});
