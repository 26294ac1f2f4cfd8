import { describe, expect, test } from 'vitest';
import { Manifest } from '../../src/model/manifest.ts';
import { isOrphaned } from '../../src/model/policies.ts';
import { entry, SCOPES, xrWith } from '../blueprints/fixtures.ts';
import { settled } from '../blueprints/stack.ts';
import { mapValues, pass } from '../support/pass.ts';
import { managed, observe, P } from '../support/resources.ts';
import { task } from './ecs-task-definition/fixtures.ts';

const region = 'eu-west-1';
const NAME = 'crossplane.io/external-name';
const ALLOWED = { [`${P}allow-delete`]: 'true' };

const database = (rest) => managed('rds/v1beta3', 'Instance', { region, engine: 'postgres' }, rest);
const bucket = (rest, api = 's3/v1beta2') => managed(api, 'Bucket', { region }, rest);
const accessBlock = managed('s3/v1beta1', 'BucketPublicAccessBlock', { region, blockPublicAcls: true });
const alarm = managed('cloudwatch/v1beta1', 'MetricAlarm', { region });
const live = (resource, options) => observe(resource, { atProvider: { id: 'id' }, ...options });

const passOn = (observed, desired, input) => pass({ input, observed, desired });
const keysOf = ({ resources }) => Object.keys(resources).sort();
const policiesOf = ({ resources }) =>
  mapValues(resources, (one) => (isOrphaned(Manifest.of(one)) ? 'Orphan' : 'Delete'));
const namespaced = (one) => ({ ...one, apiVersion: one.apiVersion.replace(/upbound.*/, 'm.upbound.io/v1beta1') });

describe('a database that no step composes any more', () => {
  test('is kept as observed, and the finding has the command that allows its deletion', () => {
    const db = live(database());
    const out = passOn({ db });
    expect([out.state, out.xrReady, out.resources.db.spec]).toEqual(['Blocked', false, db.spec]);
    expect(out.message).toContain(
      `kubectl annotate instance.rds.aws.upbound.io/shop-instance --overwrite ${P}allow-delete=true`,
    );
    expect(out.message).toMatch(/later step.*DELETE ITS DATA/);
  });

  test.each([
    ['it is orphaned', live(database({ deletionPolicy: 'Orphan' }))],
    ['it is paused', live(database(), { annotations: { 'crossplane.io/paused': 'true' } })],
    ['it is being created', observe(database(), { ready: false })],
    ['a restore has dropped its status', { ...observe(database()), status: undefined }],
    ['the annotation is not "true"', live(database(), { annotations: { [`${P}allow-delete`]: 'yes' } })],
  ])('is kept if %s', (_, db) => {
    expect(keysOf(passOn({ db }))).toEqual(['db']);
  });

  test.each([
    ['its deletion is allowed', live(database(), { annotations: ALLOWED })],
    ['it is only observed', live(database({ managementPolicies: ['Observe'] }))],
    ['it is being deleted', live(database(), { deleting: true })],
    ['AWS refused to create it', observe(database(), { ready: false, error: 'create failed: InvalidParameterValue' })],
  ])('goes, with what vanished beside it, if %s', (_, db) => {
    expect(passOn({ db, alarm: live(alarm) })).toMatchObject({ state: 'Converged', resources: {}, codes: [] });
  });

  test('cannot be made green with `ignore`', () => {
    expect(passOn({ db: live(database()) }, {}, { ignore: ['DeletionHeld'] }).state).toBe('Blocked');
  });

  test.each([undefined, { apiVersion: `${P}v1beta1` }])('is kept under the input %j too', (input) => {
    const out = pass({ input, observed: { db: live(database()) } });
    expect([out.state, keysOf(out)]).toEqual(['Blocked', ['db']]);
  });

  test('is no reason for alarm while a TaskDefinition is being replaced', () => {
    const out = passOn({ db: live(database()) }, { task: task() });
    expect([out.state, keysOf(out)]).toEqual(['Progressing', ['db', 'task']]);
  });
});

test('what vanishes with a bucket stays and is listed, but not a Usage, nor what may be deleted', () => {
  const usage = { apiVersion: 'protection.crossplane.io/v1beta1', kind: 'ClusterUsage', metadata: { name: 'u' } };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' } };
  const allowed = live(alarm, { annotations: ALLOWED });
  const out = passOn({ bucket: live(bucket()), block: live(accessBlock), secret, usage, allowed });
  expect(keysOf(out)).toEqual(['block', 'bucket', 'secret']);
  expect(out.message).toContain('together with block and secret');
});

test('`kinds` adds a nested XR', () => {
  const nested = { apiVersion: 'example.org/v1', kind: 'XDatabase', metadata: { name: 'db' }, spec: {} };
  const withKinds = (kinds) => passOn({ nested }, {}, { rules: { protect: { kinds } } });
  expect([keysOf(withKinds([])), keysOf(withKinds(['XDatabase.example.org']))]).toEqual([[], ['nested']]);
  expect(withKinds(['xdatabases']).message).toContain('input.rules.protect.kinds[0]: must be Kind.group');
});

describe('a key that changes', () => {
  const cluster = managed('rds/v1beta2', 'Cluster', { region }, { deletionPolicy: 'Orphan' });

  test('version is the same resource', () => {
    const desired = { bucket: bucket({}, 's3/v1beta1') };
    expect(passOn({ bucket: live(bucket()) }, desired)).toMatchObject({ state: 'Converged', resources: desired });
  });

  test('kind keeps the old resource just as it is', () => {
    const db = live(database());
    expect(passOn({ db }, { db: cluster }).resources.db).toMatchObject({ kind: 'Instance', spec: db.spec });
  });

  test('kind deletes the old resource once that is allowed, and does not leave it behind', () => {
    const out = passOn({ db: live(database(), { annotations: ALLOWED }) }, { db: cluster });
    expect([out.state, out.resources]).toEqual(['Progressing', {}]);
  });

  test('to the namespaced group orphans the bucket first', () => {
    const desired = { bucket: bucket({ name: 'logs' }, 's3.m/v1beta1') };
    const first = passOn({ bucket: live(bucket({ name: 'logs' })) }, desired);
    expect(policiesOf(first)).toEqual({ bucket: 'Orphan' });
    expect(keysOf(passOn({ bucket: live(first.resources.bucket) }, desired))).toEqual(['bucket', 'bucket-adopting']);
  });
});

describe('a renamed key', () => {
  test('creates no empty copy, while other new resources are created', () => {
    const out = passOn({ db: live(database()) }, { postgres: database(), alarm });
    expect(keysOf(out)).toEqual(['alarm', 'db']);
    expect(out.message).toMatch(
      /^db: .*renamed to postgres, add `moved: \[\{from: db, to: postgres\}\]`.*DELETE ITS DATA/,
    );
  });

  test('takes a bucket and its access block to the other API group, and never lets either be deleted in AWS', () => {
    const desired = { logs: namespaced(bucket({ name: 'logs' })), 'logs-block': namespaced(accessBlock) };
    const named = { [NAME]: 'logs' };
    const old = {
      bucket: live(bucket({ name: 'logs' }), { annotations: named }),
      block: live(accessBlock, { annotations: named }),
    };

    const first = passOn(old, desired);
    expect(policiesOf(first)).toEqual({ bucket: 'Orphan', block: 'Orphan' });
    const second = passOn(
      mapValues(first.resources, (one) => live(one)),
      desired,
    );
    expect(policiesOf(second)).toEqual({ bucket: 'Orphan', logs: 'Orphan', 'logs-block': 'Orphan' });
    const terminating = passOn(
      mapValues(desired, (_, key) => live(second.resources[key], { deleting: true })),
      desired,
    );
    expect(policiesOf(terminating)).toEqual({ logs: 'Orphan', 'logs-block': 'Orphan' });
    expect(
      passOn(
        mapValues(second.resources, (one) => live(one)),
        desired,
      ).resources,
    ).toEqual({ logs: expect.objectContaining({ spec: desired.logs.spec }), 'logs-block': desired['logs-block'] });
  });

  const logs = bucket({ annotations: { [NAME]: 'logs' } });
  const allowed = (resource) => live(resource, { name: 'old', annotations: ALLOWED });
  const cache = managed(
    'elasticache/v1beta2',
    'ReplicationGroup',
    { autoGenerateAuthToken: true },
    { annotations: { [NAME]: 'c' } },
  );
  const other = live(bucket({ annotations: { [NAME]: 'other' } }));
  test.each([
    ['the successor is a change that is held', { old: allowed(logs), next: other }, { next: logs }],
    ["the successor's key holds another kind", { old: allowed(logs), next: live(alarm) }, { next: logs }],
  ])('keeps the old resource as it is while %s', (_, observed, desired) => {
    expect(passOn(observed, desired).resources.old.spec).toEqual(observed.old.spec);
  });

  test.each([
    ['another rule would withhold the new key', { old: live(cache) }, { next: cache }],
    ['the old key now holds another kind', { old: live(logs) }, { old: alarm, next: logs }],
  ])('moves the object, also if %s', (_, observed, desired) => {
    const { old, next } = passOn(observed, desired).resources;
    expect([next, old.spec]).toEqual([old, observed.old.spec]);
  });

  test('does not put Delete on an orphaned resource whose name in Kubernetes it takes', () => {
    const key = (rest) => managed('kms/v1beta1', 'Key', { region }, { name: 'old', ...rest });
    expect(policiesOf(passOn({ old: allowed(key({ deletionPolicy: 'Orphan' })) }, { next: key() }))).toEqual({
      old: 'Orphan',
      next: 'Orphan',
    });
  });

  test('keeps what is gated on the new key until the moved resource is Ready', () => {
    const old = allowed({ ...logs, spec: { ...logs.spec, deletionPolicy: 'Orphan' } });
    const desired = { next: namespaced(logs) };
    const { resources } = passOn({ old, alarm: live(alarm) }, desired);
    const next = observe(resources.next, { ready: false });
    expect([Object.keys(resources), keysOf(passOn({ next, alarm: live(alarm) }, desired))]).toEqual([
      ['alarm', 'next', 'old'],
      ['alarm', 'next'],
    ]);
  });

  test('moves one of two buckets while the other is kept', () => {
    const observed = { a: live(bucket({ name: 'logs' })), b: live(bucket({ name: 'media' })) };
    const out = passOn(observed, { logs: bucket({ name: 'logs' }), media: bucket() });
    expect(keysOf(out)).toEqual(['a', 'b', 'logs']);
  });

  test('moves a named resource that holds no data, without being asked', () => {
    const role = managed('iam/v1beta1', 'Role', {}, { name: 'deploy' });
    expect(keysOf(passOn({ before: live(role) }, { after: role }))).toEqual(['after', 'before']);
  });
});

describe('with blueprints', () => {
  const { observed } = settled('db', {}, { scope: SCOPES.namespaced });
  const xr = xrWith('db', {}, SCOPES.namespaced);

  test('the guard keeps its code, and a renamed entry gets no empty cluster', () => {
    const out = pass({ input: { compose: [entry('db', { name: 'main' })] }, xr, observed });
    expect(out.codes).toContain('PartVanished');
    expect(out.codes).not.toContain('DeletionHeld');
    expect(keysOf(out)).not.toContain('main-cluster');
  });

  test("an entry's connection Secret has not vanished", () => {
    const out = pass({
      input: { compose: [entry('db')] },
      xr,
      observed: { ...observed, logs: live(bucket()) },
    });
    expect(out.codes).not.toContain('KeptWithData');
  });
});
