// The step's side of the guard. Wherever it can, a test asks the policies themselves what they make of the result.
import { Status, Target } from '@crossplane-org/function-sdk-typescript';
import { describe, expect, test } from 'vitest';
import { merge } from '../../src/model/json.ts';
import { refusalToCreate, refusalToDelete, refusedCreate } from '../support/admission.ts';
import { mapValues, pass } from '../support/pass.ts';
import { managed, observe, P, wrapper } from '../support/resources.ts';

const [GUARDED, OPENED, ALLOW_DELETE] = ['guarded', 'opened', 'allow-delete'].map((name) => P + name);
const PENDING = 'crossplane.io/external-create-pending';
const [CREATED, LATER] = ['2026-01-01T00:00:00Z', '2026-03-01T10:20:30Z'];
const EXEMPT = { metadata: { labels: { [`${P}guard`]: 'false' } } };
const STATUSES = { [Status.STATUS_CONDITION_TRUE]: 'True', [Status.STATUS_CONDITION_FALSE]: 'False' };

const table = (spec) => managed('dynamodb/v1beta2', 'Table', { region: 'eu-west-1' }, spec);
const role = managed('iam/v1beta1', 'Role', {});

/** As Crossplane and the provider leave what the step emitted. */
function live(resource, key) {
  const owned = { name: key, ownerReferences: [{ kind: 'XShop', name: 'shop', controller: true }] };
  if (!resource.apiVersion.includes('.aws.')) return merge({ metadata: owned }, resource);
  const metadata = { ...owned, finalizers: ['finalizer.managedresource.crossplane.io'] };
  const created = observe(resource, { atProvider: { id: key }, annotations: { [PENDING]: CREATED } });
  return merge(created, { metadata });
}

const reporting = (status, rest = {}) => merge({ status: { conditions: [{ type: 'HoldsAwsData', status }] } }, rest);
const annotated = (annotations) => ({ metadata: { annotations } });
const PERMITTED = reporting('True', annotated({ [ALLOW_DELETE]: 'true' }));

function run(request) {
  const out = pass(request);
  const condition = out.response.conditions.find(({ type }) => type === 'HoldsAwsData');
  return { ...out, condition, holds: STATUSES[condition?.status], next: mapValues(out.resources, live) };
}

const guardedState = (desired) => run({ desired, observed: mapValues(desired, live) }).next;
const isRefused = (object) => refusalToDelete(object) !== undefined;

describe('the label and the condition', () => {
  test('go on what holds data and on its XR, and nothing else changes', () => {
    const desired = { db: table(), role };
    const out = run({ desired, observed: mapValues(desired, live) });
    expect(out).toMatchObject({ state: 'Converged', codes: [], holds: 'True' });
    expect(out.condition).toMatchObject({
      target: Target.TARGET_COMPOSITE_AND_CLAIM,
      message: expect.stringContaining('db (Table)'),
    });
    expect([out.resources.db.spec, out.resources.role]).toEqual([desired.db.spec, role]);
    expect([isRefused(live(table(), 'db')), isRefused(out.next.db)]).toEqual([false, true]);
  });

  test('wait until the provider may have created something', () => {
    const failed = { type: 'LastAsyncOperation', status: 'False', reason: 'AsyncCreateFailure' };
    const unreached = { ...table(), metadata: { name: 'db' } };
    const refused = { ...live(table(), 'db'), status: { conditions: [failed] } };
    expect(run({ desired: { db: table() }, observed: { db: unreached } }).resources.db).toEqual(table());
    for (const observed of [{}, { db: unreached }, { db: refused }]) {
      expect(run({ desired: { db: table() }, observed }).holds).toBeUndefined();
    }
  });

  test.each([
    ['orphaned', table({ deletionPolicy: 'Orphan' })],
    ['only observed', table({ managementPolicies: ['Observe'] })],
    ['exempt', merge(table(), EXEMPT)],
    ['no data', role],
  ])('the condition is absent, or turns False, if all is %s', (_, db) => {
    const request = { desired: { db }, observed: guardedState({ db }) };
    expect(run(request).holds).toBeUndefined();
    expect(run({ ...request, xr: reporting('Unknown') }).holds).toBe('False');
    expect(isRefused(run(request).next.db)).toBe(false);
  });

  test('the condition is True on either side of a change to or from Orphan', () => {
    const sides = [table(), table({ deletionPolicy: 'Orphan' })];
    for (const [db, before] of [sides, sides.toReversed()]) {
      expect(run({ desired: { db }, observed: guardedState({ db: before }) }).holds).toBe('True');
    }
  });

  test('an orphaned resource is still not created again', () => {
    expect(refusalToCreate(guardedState({ db: table({ deletionPolicy: 'Orphan' }) }).db, LATER)).toContain('EMPTY');
  });

  test('a vanished resource that is kept stays guarded, though it has an allow-delete that is void', () => {
    const out = run({ observed: guardedState({ db: table() }) });
    expect([out.state, out.holds, isRefused(out.next.db)]).toEqual(['Blocked', 'True', true]);
    const early = merge(guardedState({ db: table() }).db, annotated({ [ALLOW_DELETE]: 'true' }));
    expect(run({ desired: { db: table() }, observed: { db: early } }).holds).toBe('True');
  });

  test("protect's further kinds count, and turning protect off does not turn the guard off", () => {
    const request = { desired: { role, db: table() }, observed: guardedState({ role, db: table() }) };
    const out = run({
      ...request,
      input: { rules: { protect: { enabled: false, kinds: ['Role.iam.aws.upbound.io'] } } },
    });
    expect([out.condition.message, isRefused(out.next.db)]).toEqual([expect.stringMatching(/db.*role/), true]);
  });

  test.each([
    ['Audit', { input: { mode: 'Audit' }, xr: reporting('True') }],
    ['an exempt XR', { xr: reporting('True', EXEMPT) }],
  ])('%s takes both away', (_, request) => {
    const out = run({ ...request, desired: { db: table() }, observed: guardedState({ db: table() }) });
    expect([out.holds, isRefused(out.next.db)]).toEqual(['False', false]);
  });

  test('a moving object gets the same under both of its keys', () => {
    const input = { moved: [{ from: 'db', to: 'orders' }] };
    const { resources } = run({
      input,
      xr: PERMITTED,
      desired: { orders: table() },
      observed: { db: live(table(), 'db') },
    });
    expect(resources.db.metadata).toMatchObject({ labels: { [GUARDED]: 'true' }, annotations: { [OPENED]: 'true' } });
    expect(resources.orders).toEqual(resources.db);
  });
});

const store = { apiVersion: 'example.org/v1', kind: 'XStore', spec: {} };
const nested = (status, rest = {}, resourceRefs = [{ apiVersion: 'dynamodb.aws.upbound.io/v1beta2', kind: 'Table' }]) =>
  merge({ ...live(store, 'store'), spec: { resourceRefs } }, status ? reporting(status, rest) : rest);

describe("an XR's permission", () => {
  test('turns the condition False only once the guard would let each resource go', () => {
    const request = { xr: PERMITTED, desired: { db: table(), role } };
    const first = run({ ...request, observed: guardedState(request.desired) });
    expect([first.holds, first.condition.reason, first.resources.role]).toEqual(['True', 'Opening', role]);
    const second = run({ ...request, observed: first.next });
    expect([second.holds, second.codes, isRefused(first.next.db)]).toEqual(['False', ['DeletionAllowed'], false]);
  });

  test('that is there from the start never gives the XR the condition', () => {
    const request = { xr: annotated({ [ALLOW_DELETE]: 'true' }), desired: { db: table() } };
    const first = run(request);
    expect([first.holds, run({ ...request, observed: first.next }).holds]).toEqual([undefined, undefined]);
  });

  test.each([{ db: table() }, {}])('can be taken back, also from what is kept', (desired) => {
    const opened = run({ xr: PERMITTED, desired, observed: guardedState({ db: table() }) }).next;
    const closed = run({ xr: reporting('False'), desired, observed: opened });
    expect([isRefused(opened.db), closed.holds, isRefused(closed.next.db)]).toEqual([false, 'True', true]);
    expect(run({ desired, observed: closed.next }).resources.db.metadata.annotations).not.toHaveProperty([OPENED]);
  });

  test('is not given by force, which keeps the data', () => {
    const xr = reporting('True', annotated({ [ALLOW_DELETE]: 'force' }));
    expect(isRefused(run({ xr, desired: { db: table() }, observed: guardedState({ db: table() }) }).next.db)).toBe(
      true,
    );
  });

  test("waits for a nested XR's own step, which takes the mark for a permission", () => {
    const withNested = (observed) => run({ xr: PERMITTED, desired: { store }, observed: { store: observed } });
    const opened = annotated(withNested(nested('True')).resources.store.metadata.annotations);
    const states = [
      nested(),
      nested('True', opened),
      nested('Unknown', opened),
      nested('False', opened),
      nested('', opened),
    ];
    expect(states.map((one) => withNested(one).holds)).toEqual(['True', 'True', 'True', 'False', 'False']);

    const inside = run({
      xr: nested('True', opened),
      desired: { db: table() },
      observed: guardedState({ db: table() }),
    });
    expect([isRefused(inside.next.db), inside.codes]).toEqual([false, []]);
  });

  test.each([{ [OPENED]: 'true' }, { [ALLOW_DELETE]: 'true', [`${ALLOW_DELETE}-void`]: 'true' }])(
    'a nested XR that has passed on a permission still holds data: %j',
    (annotations) => {
      const store = { apiVersion: 'example.org/v1', kind: 'XStore', spec: {} };
      const conditions = [
        { type: 'HoldsAwsData', status: 'False', reason: 'DeletionAllowed' },
        { type: 'Converged', status: 'True' },
      ];
      const observed = { store: merge(live(store, 'store'), { metadata: { annotations }, status: { conditions } }) };
      expect(run({ desired: { store }, observed }).holds).toBe('True');
      const vanished = run({ xr: PERMITTED, observed });
      expect([vanished.state, Object.keys(vanished.resources)]).toEqual(['Blocked', ['store']]);
    },
  );

  test('what a nested XR hides counts as data unless its own step says otherwise, and costs no second call', () => {
    const hidden = [{ apiVersion: 'example.org/v1', kind: 'XDeeper', name: 'deeper' }];
    const withStep = { status: { conditions: [{ type: 'Converged', status: 'True' }] } };
    const outs = [{}, withStep, EXEMPT].map((rest) =>
      run({ desired: { store }, observed: { store: nested('', rest, hidden) } }),
    );
    expect(outs.map(({ holds }) => holds)).toEqual(['True', undefined, undefined]);
    expect(outs[0].response.requirements).toBeUndefined();
  });
});

const wrappedIn = (object) => observe(object.spec.forProvider.manifest, { atProvider: { id: 'orders' } });
const liveWrapper = (object) => ({ ...live(object, 'db'), status: { atProvider: { manifest: wrappedIn(object) } } });

describe('a resource inside an Object, which the guard takes for standalone,', () => {
  const db = wrapper(table());

  test("gets its XR's permission, and loses it again", () => {
    const first = run({ xr: PERMITTED, desired: { db }, observed: { db: liveWrapper(db) } });
    const observed = { db: liveWrapper(first.resources.db) };
    expect([first.holds, run({ xr: PERMITTED, desired: { db }, observed }).holds]).toEqual(['True', 'False']);
    const closed = run({ desired: { db }, observed }).resources.db;
    expect([db, first.resources.db, closed].map(wrappedIn).map(isRefused)).toEqual([true, false, true]);
  });

  test('is opened before its key is left out', () => {
    const input = { removed: [{ key: 'db', destroy: true }] };
    const { resources } = run({ input, observed: { db: liveWrapper(db) } });
    expect(isRefused(wrappedIn(resources.db))).toBe(false);
    expect(run({ input, observed: { db: liveWrapper(resources.db) } }).resources).toEqual({});
  });
});

describe('a key is left out only once the guard would let it go', () => {
  const removed = { removed: [{ key: 'db', destroy: true }] };

  test.each([
    ['removed', { input: removed }],
    ['removed while its key takes another kind', { input: removed, desired: { db: role } }],
    ['not protected', { input: { rules: { protect: { enabled: false } } } }],
    ['removed in the same edit that starts Audit', { input: { mode: 'Audit' } }],
    ['orphaned', { input: { removed: [{ key: 'db', destroy: false }] } }],
  ])('when it is %s', (_, request) => {
    const first = run({ ...request, observed: guardedState({ db: table() }) });
    expect([first.resources.db.kind, isRefused(first.next.db)]).toEqual(['Table', false]);
    expect(first.state).not.toBe('Converged');
    expect(run({ ...request, observed: first.next }).resources).toEqual({});
  });

  test('which is at once with allow-delete', () => {
    const db = merge(guardedState({ db: table() }).db, annotated({ [ALLOW_DELETE]: 'true' }));
    expect(run({ observed: { db } }).resources).toEqual({});
  });

  test('and is guarded again if the approval is reverted in between', () => {
    const out = run({ observed: run({ input: removed, observed: guardedState({ db: table() }) }).next });
    expect([out.state, isRefused(out.next.db)]).toEqual(['Blocked', true]);
  });

  test('which for a nested XR is once its condition is False, or it is forced', () => {
    const withNested = (db) => run({ input: removed, observed: { db } });
    const waiting = withNested(nested('True', annotated({ [ALLOW_DELETE]: 'true' })));
    expect(waiting.resources.db.metadata.annotations[OPENED]).toBe('true');
    expect(waiting.message).toContain('allow-delete=force');
    for (const db of [nested('False'), nested(), nested('Unknown', annotated({ [ALLOW_DELETE]: 'force' }))]) {
      expect(withNested(db).resources).toEqual({});
    }
  });
});

describe('two runs of the function', () => {
  function twice(inputs, request, between = (resources) => resources) {
    const first = run({ ...request, input: inputs[0] });
    const desired = between(first.resources);
    return [first, run({ ...request, input: inputs[1], desired, context: first.response.context })];
  }

  test('the first counts what a later step composes, since its condition stands if that step fails', () => {
    const observed = { db: merge(guardedState({ db: table() }).db, annotated({ [`${P}composed-later`]: 'true' })) };
    expect(run({ xr: reporting('True'), observed }).holds).toBe('True');
  });

  test("a second in Audit does not undo the first's guard", () => {
    const request = { xr: reporting('True'), desired: { db: table() }, observed: guardedState({ db: table() }) };
    const [, second] = twice([{}, { mode: 'Audit' }], request);
    expect([second.holds, isRefused(second.next.db)]).toEqual(['True', true]);
  });

  test.each([
    ['the first approves it', { removed: [{ key: 'db', destroy: true }] }, ['gone', 'gone', 'gone']],
    ['only the second protects it', { rules: { protect: { enabled: false } } }, ['Blocked', 'Blocked', 'Blocked']],
  ])('a removal settles if %s', (_, input, expected) => {
    let observed = guardedState({ db: table() });
    const states = Array.from({ length: 4 }, () => {
      const [, second] = twice([input, {}], { observed });
      observed = second.next;
      return observed.db ? second.state : 'gone';
    });
    expect(states.slice(1)).toEqual(expected);
  });
});

describe('a create that the guard refuses', () => {
  test('blocks the XR with the command, and ends a hold', () => {
    const observed = { db: refusedCreate(guardedState({ db: table() }).db) };
    const db = merge(table(), { spec: { forProvider: { hashKey: 'other' } } });
    const out = run({
      desired: { db },
      observed: { db: merge(observed.db, { spec: { forProvider: { hashKey: 'id' } } }) },
    });
    expect([out.codes, out.resources.db.spec, out.holds]).toEqual([['RecreationRefused'], db.spec, 'True']);
    expect(out.message).toContain(`${P}allow-recreate=2026-03-01T13:00:00Z`);
    expect(refusalToCreate(out.next.db, LATER)).toContain('EMPTY');
  });

  test('does not happen after an approved change of account, until the new object is there', () => {
    const request = {
      input: { allowChange: ['providerConfigRef=other'] },
      desired: { db: table({ providerConfigRef: { name: 'other' } }) },
    };
    const first = run({ ...request, observed: guardedState({ db: table() }) });
    const unready = merge(first.next.db, { status: { conditions: [{ type: 'Ready', status: 'False' }] } });
    const second = run({ ...request, observed: { db: unready } });
    const named = merge(second.next.db, annotated({ 'crossplane.io/external-name': 'db' }));
    const third = run({ ...request, observed: { db: named } });
    const refusals = [first, second, third].map(({ next }) => refusalToCreate(next.db, LATER) !== undefined);
    expect(refusals).toEqual([false, false, true]);
  });

  describe.each([[{ allocatedStorage: 1 }], [{ allocatedStorage: 0 }], [{}]])(
    'of an Aurora cluster with %j',
    (lateInit) => {
      const db = managed('rds/v1beta2', 'Cluster', { engine: 'aurora-postgresql', skipFinalSnapshot: true });
      const healthy = merge(guardedState({ db }).db, {
        spec: { forProvider: lateInit },
        status: { atProvider: { clusterResourceId: 'cluster-A' } },
      });
      const withApproval = (annotations) =>
        run({ desired: { db }, observed: { db: merge(refusedCreate(healthy), annotated(annotations)) } });

      test.each([
        {},
        { [`${P}allow-recreate`]: '2026-02-01T00:00:00Z' },
        { [`${P}aurora-cluster.recreate`]: 'cluster-B' },
      ])('is not allowed by %j', (annotations) => {
        const out = withApproval(annotations);
        expect([out.codes, refusalToCreate(out.next.db, LATER) !== undefined]).toEqual([['ClusterLost'], true]);
      });

      test("is allowed by the rule's own option", () => {
        const out = withApproval({ [`${P}aurora-cluster.recreate`]: 'cluster-A' });
        expect([out.state, refusalToCreate(out.next.db, LATER)]).toEqual(['Progressing', undefined]);
      });
    },
  );

  test.each([
    ['2026-03-01T13:00:00Z', 'Progressing', 0],
    ['2026-02-01T00:00:00Z', 'Blocked', undefined],
  ])('an Aurora cluster that AWS refuses, with the deadline %s, is %s', (deadline, state, storage) => {
    const db = managed('rds/v1beta2', 'Cluster', { engine: 'aurora-postgresql', skipFinalSnapshot: true });
    const lost = observe(guardedState({ db }).db, {
      ...{ ready: false, lateInit: { allocatedStorage: 1 }, atProvider: { id: 'db' } },
      error: "create failed: AllocatedStorage isn't supported for DB engine aurora-postgresql",
      annotations: { [PENDING]: LATER, [`${P}allow-recreate`]: deadline },
    });
    const out = run({ desired: { db }, observed: { db: lost } });
    expect([out.state, out.resources.db.spec.forProvider.allocatedStorage]).toEqual([state, storage]);
    // Once the deadline has passed, the guard must close again.
    expect(refusalToCreate(out.next.db, '2026-03-02T00:00:00Z')).toContain('EMPTY');
  });
});
