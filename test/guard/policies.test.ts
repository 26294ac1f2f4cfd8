import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { pluralsOf } from '../../src/aws/facts/index.ts';
import { DATA_BY_SPEC, holdsData } from '../../src/aws/kinds.ts';
import { GUARDED_KINDS } from '../../src/guard/policies.ts';
import { commandToAllow, refusesDeletionOf } from '../../src/guard/refusals.ts';
import { merge, omit } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { COLLECTOR, refusalToCreate, refusalToDelete, refusalToUpdate } from '../support/admission.ts';
import { runCommand } from '../support/command.ts';
import { managed, observe, P } from '../support/resources.ts';
import { seeded } from '../support/seeded.ts';

const PENDING = 'crossplane.io/external-create-pending';
const FINALIZERS = ['finalizer.managedresource.crossplane.io'];
const OWNED = { ownerReferences: [{ kind: 'XShop', name: 'shop', controller: true }] };
const TERMINATING = { deletionTimestamp: '2026-01-02T00:00:00Z' };
const EXEMPT = { labels: { [`${P}guard`]: 'false' } };
const LABELLED = { ...OWNED, labels: { [`${P}guarded`]: 'true' } };

const annotated = (name, value) => ({ annotations: { [P + name]: value } });
const live = (api, kind, forProvider = {}, spec = {}) =>
  observe(managed(api, kind, forProvider, spec), { name: 'orders', atProvider: { id: 'orders' } });
const table = (metadata = {}, spec = {}) => merge(live('dynamodb/v1beta2', 'Table'), { metadata, spec });
const namespacedTable = (metadata = {}, spec = {}) => merge(live('dynamodb.m/v1beta1', 'Table'), { metadata, spec });
const unseen = (metadata, ...conditions) => ({ ...table(metadata), status: { atProvider: {}, conditions } });

describe('the command', () => {
  test('prints the manifest in package/ (if not: npm run generate:guard)', async () => {
    const stdout = readFileSync('package/guard.yaml.tmpl', 'utf8');
    expect(await runCommand(['guard'])).toEqual({ status: 0, stdout, stderr: '' });
  });

  test('prints policies that fail open, and with --warn changes only what their bindings do', async () => {
    const [denying, warning] = [await runCommand(['guard']), await runCommand(['guard', '--warn'])].map(({ stdout }) =>
      loadAll(stdout),
    );
    const warns = (one) => (one.spec.policyName ? merge(one, { spec: { validationActions: ['Warn', 'Audit'] } }) : one);
    expect(warning).toEqual(denying.map(warns));
    const actions = denying.map(({ spec }) => spec.failurePolicy ?? spec.validationActions.join());
    expect(actions).toEqual(Array(6).fill(['Ignore', 'Deny']).flat());
  });

  test('has a plural for each kind that holds data', () => {
    expect(GUARDED_KINDS.filter((type) => pluralsOf(type).length === 0)).toEqual([]);
  });
});

describe('deleting a managed resource', () => {
  test('is refused with the loss and the command', () => {
    expect(refusalToDelete(namespacedTable())).toBe(
      'This Table holds data in AWS. To delete it and DELETE ITS DATA, first run: ' +
        `\`kubectl annotate tables.dynamodb.aws.m.upbound.io/orders -n shop --overwrite ${P}allow-delete=true\``,
    );
  });

  test.each([
    ['stands alone', table()],
    ['has an owner that is not its controller', table({ ownerReferences: [{ kind: 'ConfigMap' }] })],
    ['was labelled by the step', table(LABELLED)],
    ['lists Delete beside Orphan', table({}, { deletionPolicy: 'Orphan', managementPolicies: ['Observe', 'Delete'] })],
    ['is only paused by an empty list', namespacedTable({}, { managementPolicies: [] })],
    ['has force, which is for XRs', table(annotated('allow-delete', 'force'))],
    ['is being created', unseen({ finalizers: FINALIZERS }, { type: 'Ready', status: 'False' })],
    ['was restored with only its name', unseen({ annotations: { 'crossplane.io/external-name': 'orders' } })],
    ['has no ID, and is Ready', unseen({}, { type: 'Ready', status: 'True' })],
  ])('is refused if it %s', (_, object) => {
    expect(refusalToDelete(object)).toContain('DELETE ITS DATA');
  });

  test.each([
    ['holds no data', live('ec2/v1beta1', 'Subnet')],
    ['is composed without the step', table(OWNED)],
    ['is orphaned', table({}, { deletionPolicy: 'Orphan' })],
    ['lacks Delete', namespacedTable({}, { managementPolicies: ['Observe', 'Create'] })],
    ['is allowed', table(annotated('allow-delete', 'true'))],
    ['was opened by the step', table({ ...LABELLED, ...annotated('opened', 'true') })],
    ['is exempt', table(EXEMPT)],
    ['is terminating', table(TERMINATING)],
    ['is new', { ...table(), status: undefined }],
    [
      'never reached AWS',
      unseen({ annotations: { 'crossplane.io/external-name': 'orders' } }, { type: 'Synced', status: 'False' }),
    ],
    [
      'was refused by AWS',
      unseen({ finalizers: FINALIZERS }, { type: 'LastAsyncOperation', status: 'False', reason: 'AsyncCreateFailure' }),
    ],
  ])('is allowed if it %s', (_, object) => {
    expect(refusalToDelete(object)).toBeUndefined();
  });

  test.each([
    ['is exempt', EXEMPT, true],
    ['is being deleted with its data', { ...TERMINATING, ...annotated('allow-delete', 'true') }, true],
    ['may be deleted, and is not yet', annotated('allow-delete', 'true'), false],
    ['is being deleted by force', { ...TERMINATING, ...annotated('allow-delete', 'force') }, false],
  ])('in a namespace that %s', (_, namespace, isAllowed) => {
    expect(refusalToDelete(namespacedTable(), { namespace }) === undefined).toBe(isAllowed);
  });

  test('with a void approval is refused to a controller until it is renewed, and not to a person', () => {
    const early = table({
      ...LABELLED,
      annotations: { [`${P}allow-delete`]: 'true', [`${P}allow-delete-void`]: 'true' },
    });
    const renewal = `--overwrite ${P}allow-delete=true ${P}allow-delete-void-`;
    expect(refusalToDelete(early)).toContain(`${renewal}\``);
    expect(commandToAllow(Manifest.of(early))).toContain(renewal);
    expect(refusalToDelete(early, { username: 'alice' })).toBeUndefined();
  });

  test('goes by the spec where the step does', () => {
    const samples = [
      live('fsx/v1beta2', 'DataRepositoryAssociation', { deleteDataInFilesystem: true }),
      live('fsx/v1beta2', 'DataRepositoryAssociation', {}, { initProvider: { deleteDataInFilesystem: true } }),
      live('fsx/v1beta2', 'DataRepositoryAssociation'),
      ...[true, false].flatMap((isOn) => [
        live('athena/v1beta2', 'Workgroup', { forceDestroy: isOn }),
        live('codebuild/v1beta1', 'ReportGroup', { deleteReports: isOn }),
      ]),
      ...['AWS::S3::Bucket', 'AWS::IAM::Role'].map((typeName) =>
        live('cloudcontrol/v1beta1', 'Resource', { typeName }),
      ),
      ...[
        ['dynamodb/v1beta1', 'TableItem'],
        ['s3/v1beta1', 'BucketObject'],
        ['s3/v1beta2', 'Object'],
      ].flatMap((type) => [live(...type), live(...type, {}, { managementPolicies: ['Observe', 'Create', 'Delete'] })]),
      ...['MANAGED', 'STANDARD'].map((scalingMode) => live('sesv2/v1beta1', 'DedicatedIPPool', { scalingMode })),
      live('ssm/v1beta1', 'Parameter', { insecureValue: 'on' }),
      live(
        'ssm/v1beta1',
        'Parameter',
        { insecureValue: 'on' },
        { managementPolicies: ['Observe', 'Create', 'Delete'] },
      ),
      live('ssm/v1beta1', 'Parameter', {}, { initProvider: { insecureValue: 'on' } }),
    ];
    expect(samples.map((one) => refusalToDelete(one) !== undefined)).toEqual(samples.map(Manifest.of).map(holdsData));
    expect(new Set(samples.map(({ kind }) => kind)).size).toBe(Object.keys(DATA_BY_SPEC).length);
  });
});

const holding = (status, metadata = {}, spec = { crossplane: {} }) => ({
  ...{ apiVersion: 'example.org/v1', kind: 'Shop', spec },
  metadata: { name: 'shop', namespace: 'shop', ...metadata },
  status: { conditions: [{ type: 'HoldsAwsData', status, message: 'It has db.' }] },
});

const onceAllowed = (xr) => ({
  ...xr,
  status: { conditions: [{ type: 'HoldsAwsData', status: 'False', reason: 'DeletionAllowed' }] },
});

describe('deleting an XR or a claim', () => {
  const command = (value) =>
    `\`kubectl annotate shops.example.org/shop -n shop --overwrite ${P}allow-delete=${value}\``;

  test("is refused with the step's words for the loss, and the command that fits", () => {
    expect(refusalToDelete(holding('True'))).toMatch(/^It has db\. To DELETE THAT DATA/);
    expect(refusalToDelete(holding('True'))).toContain(command('true'));
    expect(refusalToDelete(holding('True', annotated('allow-delete', 'true')))).toMatch(/try again.*=force/);
    expect(refusalToDelete(holding('Unknown'))).toContain(command('force'));
  });

  test.each([{}, annotated('opened', 'false')])('is refused as soon as the permission is taken back', (metadata) => {
    const refusal = refusalToDelete(onceAllowed(holding('False', metadata)));
    expect(refusal).toMatch(/^Deleting this would delete data in AWS\. To DELETE THAT DATA/);
    expect(refusal).toContain(command('true'));
  });

  test.each([{ crossplane: {} }, { resourceRef: {} }])('is not forced while its resources are open: %j', (spec) => {
    const refusal = refusalToDelete(onceAllowed(holding('False', annotated('allow-delete', 'force'), spec)));
    expect(refusal).toContain('once the step has run and HoldsAwsData is True');
    expect(refusal).toContain(command('true'));
  });

  test('with a void approval is refused to a controller until it is renewed, and not to a person', () => {
    const annotations = { [`${P}allow-delete`]: 'true', [`${P}allow-delete-void`]: 'true' };
    const nested = onceAllowed(holding('False', { annotations }));
    expect(refusalToDelete(nested)).toContain(command(`true ${P}allow-delete-void-`));
    expect(refusalToDelete(nested, { username: 'alice' })).toBeUndefined();
  });

  test('never offers force without saying that it deletes the data once the step is removed', () => {
    for (const xr of [holding('Unknown'), holding('True', annotated('allow-delete', 'true'))]) {
      expect(refusalToDelete(xr)).toMatch(/=force`\. That DELETES THE DATA .* once the step is removed\.$/);
    }
  });

  test.each([
    ['its condition is False', holding('False')],
    ['its permission has been passed on', onceAllowed(holding('False', annotated('allow-delete', 'true')))],
    ["its parent's permission has been passed on", onceAllowed(holding('False', annotated('opened', 'true')))],
    ['it is a claim whose XR may have the permission', onceAllowed(holding('False', {}, { resourceRef: {} }))],
    ['it has no status', { ...holding('True'), status: undefined }],
    ['it is forced', holding('Unknown', annotated('allow-delete', 'force'))],
    ['it is exempt', holding('True', EXEMPT)],
    ['it is terminating', holding('True', TERMINATING)],
  ])('is allowed if %s', (_, object) => {
    expect(refusalToDelete(object)).toBeUndefined();
  });

  test.each([EXEMPT, { ...TERMINATING, ...annotated('allow-delete', 'true') }])(
    'a namespace speaks for its XRs, and not for a claim, whose XR is outside it',
    (namespace) => {
      expect(refusalToDelete(holding('True'), { namespace })).toBeUndefined();
      expect(refusalToDelete(holding('True', {}, { resourceRef: {} }), { namespace })).toContain(command('true'));
    },
  );
});

describe('deleting a namespace', () => {
  const usageOf = ({ apiVersion, kind }) => ({ resourceRef: { apiVersion, kind, name: 'orders' } });
  const [subnet, data] = [live('ec2.m/v1beta1', 'Subnet'), namespacedTable()].map(usageOf);
  const refusal = (metadata, ...usages) =>
    refusalToDelete(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', ...metadata } },
      { params: usages },
    );

  test('is refused only if it has data', () => {
    expect(refusal({}, subnet, data)).toMatch(/Table orders.*`kubectl annotate namespace\/shop --overwrite \S+=true`/);
    expect(refusal({}, subnet)).toBeUndefined();
  });

  test.each([annotated('allow-delete', 'true'), annotated('allow-delete', 'force'), EXEMPT, TERMINATING])(
    'is allowed with %j',
    (metadata) => expect(refusal(metadata, data)).toBeUndefined(),
  );
});

describe('deleting what defines a kind', () => {
  const typed = (apiVersion, kind) => (name, metadata) => ({ apiVersion, kind, metadata: { name, ...metadata } });
  const crd = typed('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
  const mrd = typed('apiextensions.crossplane.io/v1alpha1', 'ManagedResourceDefinition');
  const xrd = typed('apiextensions.crossplane.io/v2', 'CompositeResourceDefinition');
  const [configuration, provider] = ['Configuration', 'Provider'].map((kind) => typed('pkg.crossplane.io/v1', kind));
  const [BUCKETS, SHOPS] = ['buckets.s3.aws.m.upbound.io', 'shops.example.org'];
  const xrCrd = crd(SHOPS, { ownerReferences: [{ kind: 'CompositeResourceDefinition', name: SHOPS }] });
  const refusal = (object, propagationPolicy = 'Background', username = 'alice') =>
    refusalToDelete(object, { username, options: { propagationPolicy } });

  test.each([
    crd(BUCKETS),
    crd('clusters.rds.aws.upbound.io'),
    mrd(BUCKETS),
    crd('providers.pkg.crossplane.io'),
    xrd(SHOPS),
    configuration('platform'),
  ])('the $kind $metadata.name needs a permission, unless its owner is gone', (object) => {
    const { name } = object.metadata;
    expect(refusal(object, 'Foreground')).toContain(`/${name} --overwrite ${P}allow-delete=true\``);
    for (const metadata of [annotated('allow-delete', 'true'), EXEMPT]) {
      expect(refusal(merge(object, { metadata }), 'Foreground')).toBeUndefined();
    }
    expect(refusal(object, 'Foreground', COLLECTOR)).toBeUndefined();
  });

  test.each([
    crd('subnets.ec2.aws.upbound.io'),
    crd('buckets.s3.aws.crossplane.io'),
    crd(BUCKETS, TERMINATING),
    xrd(SHOPS),
    configuration('platform'),
  ])('the $kind $metadata.name may go in the background', (object) => expect(refusal(object)).toBeUndefined());

  test('an XRD that waits for its XRs cannot be hurried in the foreground', () => {
    expect(refusal(xrd(SHOPS, TERMINATING), 'Foreground')).toContain('in the background');
  });

  test("an XR's CRD is left to Crossplane, which states no propagation", () => {
    expect(refusal(xrCrd)).toContain(`\`kubectl delete xrd/${SHOPS}\``);
    expect(refusalToDelete(xrCrd, { username: 'crossplane' })).toBeUndefined();
    expect(refusalToDelete(crd(BUCKETS), { username: 'script' })).toContain('DELETE THEIR DATA');
  });

  test('a provider needs a permission if a revision of its own has a kind that holds data', () => {
    const revision = (owner, ...names) => ({
      metadata: { labels: { 'pkg.crossplane.io/package': owner } },
      ...(names.length > 0 && { status: { objectRefs: names.map((name) => ({ name })) } }),
    });
    const params = [revision('s3'), revision('s3', 'other', BUCKETS), revision('iam', 'roles.iam.aws.upbound.io')];
    expect(refusalToDelete(provider('s3'), { params })).toMatch(
      /such as buckets\.s3.*`kubectl annotate providers.pkg.crossplane.io\/s3 --overwrite \S+=true`/,
    );
    for (const one of [
      provider('iam'),
      provider('s3', annotated('allow-delete', 'true')),
      provider('s3', TERMINATING),
    ]) {
      expect(refusalToDelete(one, { params })).toBeUndefined();
    }
  });
});

describe('creating a resource again', () => {
  const NOW = '2026-03-01T10:20:30Z';
  const until = (deadline) => table(annotated('allow-recreate', deadline));

  test('is refused with a deadline that stays the same for an hour, and that allows it', () => {
    const refusal = refusalToCreate(table(), NOW);
    expect(refusal).toContain(`--overwrite ${P}allow-recreate=2026-03-01T13:00:00Z\``);
    expect(refusalToCreate(table(), '2026-03-01T12:59:59+02:00')).toBe(refusal);
    expect(refusalToCreate(until('2026-03-01T13:00:00Z'), NOW)).toBeUndefined();
  });

  test.each(['2026-03-01T10:20:29Z', 'true', 'tomorrow', '9999', '2026-02-30T00:00:00Z'])(
    'is not allowed by %s',
    (deadline) => expect(refusalToCreate(until(deadline), NOW)).toContain('EMPTY'),
  );

  test.each([
    ['it is the first creation', unseen({})],
    ['it is a retry of the first', unseen({ annotations: { [PENDING]: '2026-03-01T10:20:00Z' } })],
    ['an empty one is of use', live('sqs/v1beta1', 'Queue')],
    ['it is composed without the step', table(OWNED)],
    ['the step says so', table({ ...LABELLED, ...annotated('recreating', 'true') })],
    ['it is exempt', table(EXEMPT)],
  ])('is allowed if %s', (_, object) => {
    expect(refusalToCreate(object, NOW)).toBeUndefined();
  });

  test('is refused with no status if the step knows that the resource adopts, or existed before a restore', () => {
    const refusal = (record) => refusalToCreate(unseen(annotated('created-at', record)), NOW);
    for (const record of ['adopted', '2026-01-01T00:00:00Z']) expect(refusal(record)).toContain('EMPTY');
    expect(refusal('expected')).toBeUndefined();
  });

  test('is not allowed by a permission to delete', () => {
    const annotations = { [`${P}opened`]: 'true', [`${P}allow-delete`]: 'true' };
    expect(refusalToCreate(table({ ...LABELLED, annotations }), NOW)).toContain('EMPTY');
  });

  test('is not mistaken for an edit, for removing the record, or for applying an older export', () => {
    const created = table({ annotations: { [PENDING]: NOW } });
    const edited = [
      merge(created, { spec: { forProvider: { billingMode: 'PROVISIONED' } } }),
      table(),
      table({ annotations: { [PENDING]: '2025-01-01T00:00:00Z' } }),
    ];
    expect(edited.map((after) => refusalToUpdate(created, after))).toEqual([undefined, undefined, undefined]);
  });
});

test('the step knows which deletions the policies refuse', () => {
  const some = (fields) =>
    fc.record(Object.fromEntries(Object.entries(fields).map(([name, values]) => [name, fc.constantFrom(...values)])), {
      requiredKeys: [],
      noNullPrototype: true,
    });
  const metadata = fc.record({
    labels: some({ [`${P}guarded`]: ['true'], [`${P}guard`]: ['true', 'true', 'false'] }),
    annotations: some({
      [`${P}allow-delete`]: ['false', 'force', 'true'],
      [`${P}allow-delete-void`]: ['true'],
      [`${P}opened`]: ['false', 'false', 'true'],
      [PENDING]: ['2026-01-01T00:00:00Z'],
      'crossplane.io/external-name': ['orders'],
    }),
    finalizers: fc.constantFrom([], FINALIZERS),
  });
  const spec = some({
    deletionPolicy: ['Delete', 'Orphan'],
    managementPolicies: [['*'], [], ['Observe'], ['Observe', 'Delete']],
  });
  const conditions = fc.subarray([
    { type: 'Ready', status: 'True' },
    { type: 'Synced', status: 'False' },
    { type: 'LastAsyncOperation', status: 'False', reason: 'AsyncCreateFailure' },
  ]);
  const resource = fc
    .record({ metadata, spec, status: fc.record({ conditions, atProvider: some({ id: ['', 'x'], arn: ['', 'x'] }) }) })
    .map((rest) => merge(table(OWNED), rest));
  const xr = fc
    .tuple(fc.constantFrom('True', 'False', 'Unknown'), metadata, fc.constantFrom(undefined, { resourceRef: {} }))
    .map(([status, { labels, ...rest }, spec]) =>
      holding(status, { ...rest, labels: omit(labels, [`${P}guarded`]) }, spec),
    );

  const answers = fc.sample(fc.oneof(resource, resource, xr, xr.map(onceAllowed)), seeded(1500)).map((object) => {
    const isRefused = refusalToDelete(object) !== undefined;
    expect(refusesDeletionOf(Manifest.of(object)), JSON.stringify(object)).toBe(isRefused);
    return isRefused;
  });
  expect(new Set(answers).size).toBe(2);
});
