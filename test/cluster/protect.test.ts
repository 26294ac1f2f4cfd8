import { expect } from 'vitest';
import { CREATED_AT } from '../../src/model/annotations.ts';
import { until } from '../tools/processes.ts';
import { CLUSTER_SCOPED } from './support/app.ts';
import { aurora } from './support/authors.ts';
import { converges, isBlocked, staysBlocked } from './support/outcomes.ts';
import { converge, patchAndTransform, V1BETA2 } from './support/steps.ts';
import { BOTH_FORMS, scenario } from './support/scenario.ts';

scenario('a database that is removed from a template stays, until its deletion is allowed', ['claim'], async (app) => {
  const { cluster, writer } = aurora(app);
  const logs = app.managed('cloudwatchlogs/Group', {});
  await app.compose(patchAndTransform({ cluster, writer, logs }), converge(V1BETA2));
  await app.create();
  await converges(app);
  const writes = [...app.aws.writes];

  await app.compose(patchAndTransform({ logs }), converge(V1BETA2));
  await isBlocked(app, 'allow-delete');
  for (let pass = 0; pass < 3; pass++) await app.reconcile();
  await app.provider.pass();
  expect([app.deleted, app.aws.writes]).toEqual([[], writes]);

  await app.allowDeletion([app.resource('cluster')!]);
  await until('only the log group is left', () => app.provider.resources.length === 1);
  await converges(app);
  expect(app.aws.all()).toEqual([app.aws.only('cloudwatchlogs/Group')]);
});

scenario("a hold that a restore interrupts leaves others' fields as they were", BOTH_FORMS, async (app) => {
  const [table, logs] = [app.managed('dynamodb/Table', {}), app.managed('cloudwatchlogs/Group', {})];
  await app.compose(patchAndTransform({ table, logs }), converge());
  await app.create();
  await converges(app);
  const byHand = {
    managementPolicies: ['Observe', 'Create', 'Update', 'Delete'],
    forProvider: { tableClass: 'STANDARD' },
  };
  const { spec, apiVersion } = await app.kube.patch(app.resource('table')!, { spec: byHand });

  await app.compose(patchAndTransform({ logs }), converge());
  await isBlocked(app, 'DeletionHeld');
  // To Crossplane, a restored object is one that it has never applied.
  const restored = {
    manager: 'restore',
    operation: 'Update',
    apiVersion,
    fieldsType: 'FieldsV1',
    fieldsV1: { 'f:spec': {} },
  };
  await app.kube.patch(app.resource('table')!, { metadata: { managedFields: [restored] } });
  await staysBlocked(app, 'DeletionHeld');

  await app.compose(patchAndTransform({ table, logs }), converge());
  await converges(app);
  expect([app.resource('table')!.spec, app.deleted]).toEqual([spec, []]);
});

scenario('a bucket that states its name moves to a new key, with no line in the input', BOTH_FORMS, async (app) => {
  const bucket = app.managed('s3/Bucket', {}, { metadata: { name: app.name } });
  await app.compose(patchAndTransform({ logs: bucket }), converge(V1BETA2));
  await app.create();
  await converges(app);
  const old = app.resource('logs')!;

  await app.compose(patchAndTransform({ archive: bucket }), converge(V1BETA2));
  await until('it has the new key', () => app.resource('archive'));
  await converges(app);

  expect(app.resource('archive')).toMatchObject({ metadata: { uid: old.metadata.uid }, spec: old.spec });
  expect([app.deleted, app.aws.writes]).toEqual([[], ['create s3/Bucket']]);
});

scenario('a bucket changes its API group under its key, and is known to adopt', ['namespaced'], async (app) => {
  app.types = { front: CLUSTER_SCOPED, xr: CLUSTER_SCOPED };
  const annotations = { 'crossplane.io/external-name': app.name };
  const bucket = app.managed('s3/Bucket', {}, { metadata: { annotations, namespace: app.name } });
  await app.compose(patchAndTransform({ files: bucket }), converge());
  await app.create();
  await converges(app);

  await app.provider.watch(false, app.name);
  const apiVersion = 's3.aws.upbound.io/v1beta2';
  await app.compose(patchAndTransform({ files: { ...bucket, apiVersion, metadata: { annotations } } }), converge());
  await until('the successor has the key', () => app.resource('files')?.apiVersion === apiVersion);
  await converges(app);

  expect(app.provider.resources).toMatchObject([{ metadata: { annotations: { [CREATED_AT]: 'adopted' } } }]);
  // The provider's own tags name the managed resource.
  expect(app.aws.writes).toEqual(['create s3/Bucket', 'update s3/Bucket tags']);
});
