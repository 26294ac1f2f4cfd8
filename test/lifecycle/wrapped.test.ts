// Changes inside the manifest of a provider-kubernetes Object.
import { describe, expect, test } from 'vitest';
import { FINALIZER } from '../../src/aws/existence.ts';
import { pass } from '../support/pass.ts';
import { observe, P } from '../support/resources.ts';
import { alarm, bucket, cluster, configMap, CREATED, logs, namespaced, of, wrapping } from './fixtures.ts';

const named = (one, name, namespace) => ({ ...one, metadata: { ...one.metadata, name, namespace } });
const files = (name, ...more) => named(bucket(...more), name);
const days = (retentionInDays) => named(logs('audit', {}, retentionInDays && { retentionInDays }), 'audit');
const xr = (name, kind) => ({
  apiVersion: 'example.org/v1',
  kind: 'XThing',
  metadata: { name },
  spec: { resourceRefs: [{ apiVersion: kind.apiVersion, kind: kind.kind, name: 'inner' }] },
});

/** The Object as the provider reports it, with the live copy of what it wraps. */
function live(object, innerState) {
  const { manifest } = object.spec.forProvider;
  const name = manifest.metadata?.name ?? 'wrapper';
  const atProvider = manifest.kind === 'Object' ? live(manifest).status.atProvider : manifest.spec?.forProvider;
  const inner = atProvider ? observe(manifest, { name, atProvider, ...innerState }) : manifest;
  const managedFields = [
    {
      manager: 'provider-kubernetes/wrapper',
      fieldsV1: { 'f:spec': { 'f:forProvider': { 'f:retentionInDays': {} } } },
    },
  ];
  const copy = { ...inner, metadata: { ...inner.metadata, managedFields } };
  const observed = observe(object, { name: 'wrapper', annotations: CREATED, atProvider: { manifest: copy } });
  return { ...observed, metadata: { ...observed.metadata, finalizers: [FINALIZER] } };
}

const run = (observed, it, input) => pass({ observed: { it: observed }, desired: { it }, input });
const heldFor = (observed, it) => /`allowChange: \["?(.*?)"?\]`/.exec(run(observed, it).message)?.[1];

describe("a change inside an Object's manifest", () => {
  const inShop = named(namespaced(bucket('a')), 'a', 'shop');
  const CHANGES = [
    ['manifest=Bucket.s3.aws.upbound.io/b', files('a'), files('b')],
    ['manifest=Bucket.s3.aws.upbound.io/wrapper', files('a'), bucket()],
    ['manifest=Bucket.s3.aws.upbound.io/b', bucket(), files('b')],
    ['manifest=Cluster.rds.aws.upbound.io/a', files('a'), named(cluster(), 'a')],
    ['manifest=Bucket.s3.aws.m.upbound.io/other/a', inShop, named(inShop, 'a', 'other')],
    ['manifest=XThing.example.org/b', xr('a', cluster()), xr('b', cluster())],
    ['externalName=y', files('a', 'x'), files('a', 'y')],
    ['externalName=none', files('a', 'x'), files('a')],
    ['region=us-east-1', files('a'), files('a', undefined, {}, { region: 'us-east-1' })],
    ['providerConfigRef=staging', files('a'), files('a', undefined, { providerConfigRef: { name: 'staging' } })],
    ['retentionInDays=1', days(365), days(1)],
  ].map(([entry, before, after]) => [entry, wrapping(before), wrapping(after)]);
  CHANGES.push([
    'providerConfigRef=edge',
    wrapping(files('a')),
    wrapping(files('a'), { providerConfigRef: { name: 'edge' } }),
  ]);

  test.each(CHANGES)('is held for %s, and passes with that approval', (entry, before, after) => {
    const held = run(live(before), after);
    expect([held.state, heldFor(live(before), after)]).toEqual(['Blocked', entry]);
    expect(held.resources.it.spec.forProvider).toEqual(before.spec.forProvider);
    expect(run(live(before), after, { allowChange: [entry] }).resources.it.spec).toEqual(after.spec);
  });

  test.each(CHANGES)('stays held for %s after a restore', (entry, before, after) => {
    expect(heldFor({ ...live(before), status: undefined }, after)).toBe(entry);
  });

  test('is held while the copy is too old to show a create, but not once it shows an error', () => {
    const away = wrapping(files('a', undefined, { providerConfigRef: { name: 'staging' } }));
    const heldWith = (error) => heldFor(live(wrapping(files('a')), { ready: false, atProvider: {}, error }), away);
    expect([undefined, 'connect failed: no ProviderConfig'].map(heldWith)).toEqual([
      'providerConfigRef=staging',
      undefined,
    ]);
  });

  test('is held through a second Object', () => {
    expect(heldFor(live(wrapping(wrapping(days(365)))), wrapping(wrapping(days(1))))).toBe('retentionInDays=1');
  });

  test('is held when an Object that only observed starts to enforce its manifest', () => {
    const observing = wrapping(days(1), { managementPolicies: ['Observe'] });
    const observed = live(observing, { lateInit: { retentionInDays: 365 }, atProvider: { retentionInDays: 365 } });
    expect([heldFor(observed, observing), heldFor(observed, wrapping(days(1)))]).toEqual([
      undefined,
      'retentionInDays=1',
    ]);
  });

  test('can be approved on the wrapped resource', () => {
    const approved = named(
      logs('audit', { annotations: { [`${P}allow-change`]: 'retentionInDays' } }, { retentionInDays: 1 }),
      'audit',
    );
    expect(run(live(wrapping(days(365))), wrapping(approved)).state).toBe('Converged');
  });

  const patching = (toFieldPath) => ({
    references: [{ patchesFrom: { name: 'source', fieldPath: 'data.x' }, toFieldPath }],
  });
  test.each([
    ['a longer retention', days(1), days(365)],
    ['no retention', days(365), days()],
    ['another API version', files('a'), { ...files('a'), apiVersion: 's3.aws.upbound.io/v1beta1' }],
    ['the name that it has anyway', bucket(), files('wrapper')],
    ['a namespace for a kind that has none', files('a'), named(bucket(), 'a', 'shop')],
    ['another ConfigMap', configMap({ name: 'a' }), configMap({ name: 'b' })],
    ['another alarm', named(alarm(), 'a'), named(alarm(), 'b')],
    ['another XR of alarms', xr('a', alarm()), xr('b', alarm())],
    ['an Object that only observes', files('a'), files('b'), { managementPolicies: ['Observe'] }],
    ['an Object of the first version that only observes', files('a'), files('b'), { managementPolicy: 'Observe' }],
    ['an Object that never updates', days(365), days(1), { managementPolicies: ['Observe', 'Create'] }],
    ['a name that a reference fills', files('a'), files('later'), patching('metadata.name')],
    ['a value that a reference fills', days(365), days(1), patching('spec.forProvider.retentionInDays')],
    [
      'an ID that a reference fills',
      files('a', 'x'),
      files('a', 'later'),
      patching('metadata.annotations[crossplane.io/external-name]'),
    ],
  ])('passes for %s', (_, before, after, spec) => {
    const out = run(live(wrapping(before, spec)), wrapping(after, spec));
    expect([out.state, out.resources.it.spec]).toEqual(['Converged', wrapping(after, spec).spec]);
  });

  test('passes where it corrects what was never created, in Kubernetes or in AWS', () => {
    const refused = { ready: false, error: 'create failed: it is invalid', atProvider: {} };
    const before = wrapping(files('A'));
    const notInKubernetes = { ...live(before), status: observe(before, refused).status };
    for (const observed of [notInKubernetes, live(before, refused)])
      expect(run(observed, wrapping(files('a'))).resources.it.spec.forProvider.manifest.metadata.name).toBe('a');
  });

  test('is held before the wrapped resource has reported anything', () => {
    const observed = live(wrapping(files('a')));
    observed.status.atProvider.manifest = files('a');
    expect(heldFor(observed, wrapping(files('b')))).toBe('manifest=Bucket.s3.aws.upbound.io/b');
  });

  test('passes where it takes back a change that got through', () => {
    const observed = { ...live(wrapping(files('b'))), status: live(wrapping(files('a'))).status };
    expect(run(observed, wrapping(files('a'))).state).toBe('Converged');
  });
});

describe('a new key whose Object names the resource in a vanished Object', () => {
  const renamed = (added, input) => pass({ observed: { old: live(wrapping(days(365))) }, desired: { added }, input });

  test.each([[undefined], [{ removed: [{ key: 'old', destroy: true }] }]])('is that Object, with %j', (input) => {
    const { resources } = renamed(wrapping(days(1)), input);
    expect(resources.added).toEqual(resources.old);
    expect(resources.added.spec.forProvider.manifest.spec).toEqual(days(365).spec);
  });

  test('is not in another cluster', () => {
    expect(renamed(wrapping(days(365), { providerConfigRef: { name: 'edge' } })).codes).toContain('DeletionHeld');
  });
});

describe('a Namespace', () => {
  const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

  test('is held when its name changes, unless its Object is orphaned', () => {
    const renamed = (spec) => run(live(wrapping(namespace('a'), spec)), wrapping(namespace('b'), spec)).codes;
    expect([renamed({}), renamed({ deletionPolicy: 'Orphan' })]).toEqual([['ImmutableChangeHeld'], []]);
  });

  test.each([
    ['Default', ['DeletionHeld']],
    ['ObserveDelete', ['DeletionHeld']],
    ['ObserveCreateUpdate', []],
    ['Observe', []],
  ])('that vanishes with the managementPolicy %s gives %j', (managementPolicy, codes) => {
    const it = live(wrapping(namespace('a'), { managementPolicy }, 'v1alpha1'));
    expect(pass({ observed: { it } }).codes).toEqual(codes);
  });
});

describe('an immutable change inside an Object', () => {
  const db = (storageEncrypted) => wrapping(named(of('rds/v1beta3', 'Instance')('db', {}, { storageEncrypted }), 'db'));

  test('is held', () => {
    const out = run(live(db(false)), db(true));
    expect([out.codes, out.resources.it.spec.forProvider]).toEqual([
      ['ImmutableChangeHeld'],
      db(false).spec.forProvider,
    ]);
  });

  test('blocks the XR if the provider is refusing it already, until it is taken back', () => {
    const error =
      'update failed: async update failed: refuse to update the external resource because the following update requires replacing it: cannot change the value of the argument "storage_encrypted" from "false" to "true"';
    const refusing = live(db(true), { atProvider: { id: 'db', storageEncrypted: false }, error });
    expect([true, false].map((wanted) => run(refusing, db(wanted)).state)).toEqual(['Blocked', 'Converged']);
  });
});
