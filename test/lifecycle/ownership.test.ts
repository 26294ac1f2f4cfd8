// A hold applies a copy of the live object. Under server-side apply, that must not make others' fields the Composition's.
import { describe, expect, test } from 'vitest';
import { Crossplane } from '../simulator/crossplane.ts';
import { refusalToCreate } from '../support/admission.ts';
import { managed, P } from '../support/resources.ts';

const region = 'eu-west-1';
const table = (spec) => managed('dynamodb/v1beta2', 'Table', { region }, spec);

/** An XR that has converged on these resources. */
class Stack {
  crossplane = new Crossplane();

  constructor(desired) {
    this.run(desired);
    for (const key in desired) {
      this.crossplane.stored(key).annotate('provider', 'crossplane.io/external-name', key);
      this.crossplane.stored(key).annotate('provider', 'crossplane.io/external-create-pending', '2026-01-01T00:00:00Z');
    }
    this.report();
    this.run(desired, 2);
  }

  report() {
    for (const stored of this.crossplane.referenced) {
      const { metadata, spec } = stored.object;
      stored.hasFinalizer = true;
      const id = metadata.annotations['crossplane.io/external-name'];
      stored.report({ ready: true, atProvider: { id, ...spec.forProvider } });
    }
  }

  /** Returns the last pass. */
  run(desired, passes = 1) {
    return Array.from({ length: passes }, () => this.crossplane.reconcile(() => ({ desired }))).at(-1);
  }
}

test('a hold does not undo an Orphan that a person sets during its pass', () => {
  const stack = new Stack({ db: table() });
  const stored = stack.crossplane.stored('db');
  expect(stack.run({}, 2).codes).toEqual(['DeletionHeld']);
  stack.crossplane.reconcile(() => (stored.update('kubectl', ['spec', 'deletionPolicy'], 'Orphan'), {}));
  expect(stored.object.spec.deletionPolicy).toBe('Orphan');
});

test('a hold does not bring back an approval that a person removes during its pass', () => {
  const stack = new Stack({ db: table() });
  const stored = stack.crossplane.stored('db');
  stored.annotate('kubectl', `${P}allow-change`, 'region=us-east-1');
  expect(stack.run({}, 2).codes).toEqual(['DeletionHeld']);
  stack.crossplane.reconcile(() => (stored.annotate('kubectl', `${P}allow-change`, undefined), {}));
  expect(stored.object.metadata.annotations).not.toHaveProperty([`${P}allow-change`]);
});

describe.each([
  ['starts with the restore', 0],
  ['starts later', 3],
])('after a restore without the owners of fields, a hold that %s', (_, passesBefore) => {
  function holdAndRelease(stack, desired) {
    stack.crossplane.restore(false);
    stack.run(desired, passesBefore);
    expect(stack.run({}, 3).state).toBe('Blocked');
    stack.report();
    return stack.run(desired, 12);
  }

  test('leaves what a person or the provider wrote', () => {
    const desired = { db: managed('rds/v1beta3', 'Instance', { region, engine: 'postgres' }) };
    const stack = new Stack(desired);
    const stored = stack.crossplane.stored('db');
    stored.update('kubectl', ['spec', 'managementPolicies'], ['Observe', 'Create', 'Update', 'Delete']);
    stored.update('provider', ['spec', 'forProvider', 'deletionProtection'], true);
    const { spec } = stored.object;
    expect([holdAndRelease(stack, desired).state, stored.object.spec]).toEqual(['Converged', spec]);
  });

  test('does not end in a hold of a retention that nobody lowered', () => {
    const desired = { jobs: managed('sqs/v1beta1', 'Queue', { region, name: 'jobs' }) };
    const stack = new Stack(desired);
    stack.crossplane.stored('jobs').lateInitialize('messageRetentionSeconds', 1209600);
    expect(holdAndRelease(stack, desired).state).toBe('Converged');
  });
});

test('a move after a restore emits the same under both keys, and loses no field', () => {
  const stack = new Stack({ db: table() });
  const stored = stack.crossplane.stored('db');
  stored.update('provider', ['spec', 'forProvider', 'deletionProtectionEnabled'], true);
  stack.crossplane.restore(false);
  stack.report();
  stack.crossplane.input = { moved: [{ from: 'db', to: 'orders' }] };
  const { resources } = stack.run({ orders: table() });
  expect(resources.orders).toEqual(resources.db);
  expect(stack.run({ orders: table() }, 30).state).toBe('Converged');
  expect(stack.crossplane.observed.orders.spec.forProvider).toEqual({ region, deletionProtectionEnabled: true });
});

describe('a mark that a restore leaves without an owner', () => {
  test('does not keep the guard open for an empty copy', () => {
    const stack = new Stack({ db: table() });
    const desired = { db: table({ providerConfigRef: { name: 'other' } }) };
    stack.crossplane.input = { allowChange: ['providerConfigRef=other'] };
    expect(stack.run(desired).resources.db.metadata.annotations[`${P}recreating`]).toBe('true');
    stack.crossplane.restore(false);
    stack.report();

    expect(stack.run(desired, 3).state).toBe('Converged');
    const { db } = stack.crossplane.observed;
    expect(db.metadata.annotations).not.toHaveProperty([`${P}recreating`]);
    expect(refusalToCreate(db, '2027-06-01T00:00:00Z')).toContain('EMPTY');
  });

  test('does not keep the gap of a move open', () => {
    const alarm = managed('cloudwatch/v1beta1', 'MetricAlarm', { region });
    const stack = new Stack({ db: table(), alarm });
    stack.crossplane.input = { moved: [{ from: 'db', to: 'orders' }] };
    for (let passes = 0; passes < 30 && !stack.crossplane.stored('orders'); passes++)
      stack.run({ orders: table(), alarm });
    stack.crossplane.restore(false);
    stack.report();

    stack.run({ orders: table(), alarm }, 3);
    expect(stack.run({ orders: table() })).toMatchObject({ state: 'Converged', deleted: ['alarm'] });
  });
});
