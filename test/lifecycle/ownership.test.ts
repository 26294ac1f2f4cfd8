// A hold applies a copy of the live object. Under server-side apply, that must not make others' fields the Composition's.
import { describe, expect, test } from 'vitest';
import { task } from '../rules/ecs-task-definition/fixtures.ts';
import { Crossplane } from '../simulator/crossplane.ts';
import { refusalToCreate } from '../support/admission.ts';
import { pass } from '../support/pass.ts';
import { managed, P, wrapper } from '../support/resources.ts';

const region = 'eu-west-1';
const table = (spec) => managed('dynamodb/v1beta2', 'Table', { region }, spec);
const COMPOSER = 'apiextensions.crossplane.io/composed/abc';

/** An XR that has converged on these resources. */
class Stack {
  crossplane = new Crossplane();

  constructor(desired, runs = 1) {
    const once = this.crossplane.call.bind(this.crossplane);
    this.crossplane.call = (request) => {
      if (runs === 1) return once(request);
      const first = pass(request);
      return pass({ ...request, desired: first.resources, context: first.response.context });
    };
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
      const { kind, metadata, spec } = stored.object;
      stored.hasFinalizer = true;
      const id = metadata.annotations['crossplane.io/external-name'];
      const arn = kind === 'TaskDefinition' ? `arn:aws:ecs:${region}:111122223333:task-definition/shop:1` : undefined;
      stored.report({ ready: true, atProvider: { id, arn, ...spec.forProvider } });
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

  test("leaves a person's field inside a block that the Composition also writes", () => {
    const desired = { db: wrapper(table()) };
    const stack = new Stack(desired);
    const stored = stack.crossplane.stored('db');
    stored.update('kubectl', ['spec', 'forProvider', 'manifest', 'spec', 'deletionPolicy'], 'Orphan');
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

describe('what managedFields lists', () => {
  function heldSpec(spec, ...managedFields) {
    const status = { conditions: [{ type: 'HoldsAwsData', status: 'True' }] };
    const db = { apiVersion: 'example.org/v1', kind: 'XStore', metadata: { name: 'db', managedFields }, spec, status };
    return pass({ observed: { db } }).resources.db.spec;
  }
  const owning = (spec, manager = COMPOSER) => ({ manager, fieldsV1: { 'f:spec': spec } });

  test('an object that the Composition applied empty does not own what others put into it', () => {
    const references = owning({ 'f:crossplane': { 'f:resourceRefs': {} } }, 'apiextensions.crossplane.io/composite');
    expect(heldSpec({ crossplane: { resourceRefs: [] } }, owning({}), references)).toEqual({});
  });

  test('an atomic object stays whole', () => {
    const spec = { selector: { team: 'shop' } };
    expect([owning({}), owning({ 'f:selector': {} })].map((entry) => heldSpec(spec, entry))).toEqual([spec, spec]);
  });

  test('says nothing about another API version, where a field may have another name', () => {
    const entry = { ...owning({ 'f:policy': {} }), apiVersion: 'example.org/v1alpha1' };
    expect(heldSpec({ policies: ['Observe'] }, entry)).toEqual({ policies: ['Observe'] });
  });
});

test.each([
  ['a table', 1, table()],
  ['a table', 2, table()],
  ['a TaskDefinition', 2, task()],
])('after a restore, %s moves whole through %i runs of the function', (_, runs, resource) => {
  const stack = new Stack({ old: resource }, runs);
  const stored = stack.crossplane.stored('old');
  stored.update('provider', ['spec', 'forProvider', 'tags'], { team: 'shop' });
  const { spec } = stored.object;
  stack.crossplane.restore(false);
  stack.report();
  stack.crossplane.input = { moved: [{ from: 'old', to: 'orders' }] };

  const { resources } = stack.run({ orders: resource });
  expect(resources.orders).toEqual(resources.old);
  expect(stack.run({ orders: resource }, 30).state).toBe('Converged');
  expect([stack.crossplane.stored('orders'), stored.object.spec]).toEqual([stored, spec]);
});

test('after a restore, a replacement does not take over the ID that the provider saved', () => {
  const rule = (fromPort) => managed('ec2/v1beta1', 'SecurityGroupRule', { region, type: 'ingress', fromPort });
  const stack = new Stack({ ssh: rule(22) });
  stack.crossplane.input = { rules: { immutable: { replace: true } } };
  stack.crossplane.restore(false);
  stack.report();
  stack.run({ ssh: rule(22) }, 2);
  expect(stack.run({ ssh: rule(2222) }).codes).toEqual(['Replacing']);
  expect(stack.run({ ssh: rule(2222) }).deleted).toEqual(['ssh']);
});

describe('a second run of the function sees what the first has left out of a copy', () => {
  test('such as an Orphan', () => {
    const { crossplane } = new Stack({ db: table() }, 2);
    crossplane.stored('db').update('kubectl', ['spec', 'deletionPolicy'], 'Orphan');
    const { response, resources } = crossplane.call({ observed: crossplane.observed });
    expect(response.conditions.map(({ type }) => type)).toEqual(['Converged']);
    expect(resources.db.spec).toEqual(table().spec);
  });

  test('such as an approval, which it would otherwise take for void', () => {
    const stack = new Stack({ db: { apiVersion: 'example.org/v1', kind: 'XStore', spec: { size: 1 } } }, 2);
    const stored = stack.crossplane.stored('db');
    const report = (status, reason) => (stored.status = { conditions: [{ type: 'HoldsAwsData', status, reason }] });
    report('True', 'HoldsData');
    expect(stack.run({}, 2).codes).toEqual(['DeletionHeld']);
    stored.annotate('kubectl', `${P}allow-delete`, 'true');
    stack.run({});
    report('False', 'DeletionAllowed');
    expect(stack.run({}).deleted).toEqual(['db']);
  });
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
