import { expect, test } from 'vitest';
import { existenceOf } from '../../src/aws/existence.ts';
import { merge } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { Cluster } from '../../src/offline/cluster.ts';
import { diagnose } from '../../src/offline/explain/diagnose.ts';
import { refusalToCreate, refusalToDelete, refusedCreate } from '../support/admission.ts';
import { managed, observe, P } from '../support/resources.ts';

const explain = (...objects) =>
  diagnose(new Cluster(objects.map((object) => ({ file: 'dump', object }))), { now: Date.parse('2026-01-02T00:10Z') })
    .findings;
const summary = (...objects) => explain(...objects).map(({ name, severity, code }) => `${name} ${severity} ${code}`);

const xr = (name, metadata = {}, conditions = []) => ({
  ...{ apiVersion: 'example.org/v1', kind: 'XShop', spec: { crossplane: {} } },
  metadata: { name, uid: `uid-${name}`, ...metadata },
  status: { conditions: [{ type: 'Ready', status: 'True' }, ...conditions] },
});
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }, object) =>
  merge(object, { metadata: { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] } });

const shop = xr('shop');
const table = (api = 'dynamodb/v1beta2', spec = {}) =>
  observe(managed(api, 'Table', {}, spec), { name: 'orders', atProvider: { id: 'orders' } });
const guarded = (object) => ownedBy(shop, merge(object, { metadata: { labels: { [`${P}guarded`]: 'true' } } }));
const role = ownedBy(shop, observe(managed('iam/v1beta1', 'Role', {})));

test("a standalone resource that may not be created again gets the refusal's own deadline, which allows it", () => {
  const lost = refusedCreate(table(), '2026-03-01T10:20:30Z');
  const [{ code, severity, message }] = explain(lost);
  const [, deadline] = /`kubectl annotate table.dynamodb.aws.upbound.io\/orders --overwrite \S+recreate=(\S+)`/.exec(
    message,
  );

  expect([code, severity, existenceOf(Manifest.of(lost))]).toEqual(['RecreationRefused', 'blocked', 'lost']);
  const allowed = merge(lost, { metadata: { annotations: { [`${P}allow-recreate`]: deadline } } });
  expect(refusalToCreate(allowed, '2026-03-01T12:00:00Z')).toBeUndefined();
});

test('a survivor is certain if its XR is terminating, replaced, or missing from among its kind', () => {
  const terminating = xr('shop', { deletionTimestamp: '2026-01-02T00:00:00Z' });
  for (const other of [terminating, xr('shop', { uid: 'new' }), xr('other')]) {
    expect(summary(guarded(table()), other)).toEqual(['orders blocked Survivor']);
  }
  expect(summary(guarded(table()), role, xr('other'))).toEqual(['orders warning Survivor']);
});

test('a dump with no XR gives a warning only if it has nothing but what the guard would keep', () => {
  expect(summary(guarded(table()))).toEqual(['orders warning Survivor']);
  expect(summary(guarded(table()), role)).toEqual([]);
});

test('what has its XR, stands alone or is not guarded is no survivor', () => {
  expect(summary(guarded(table()), shop)).toEqual([]);
  expect(summary(table(), xr('other'))).toEqual([]);
  expect(summary(ownedBy(shop, table()), xr('other'))).toEqual([]);
});

test('a nested XR can survive too, and cannot be orphaned', () => {
  const nested = ownedBy(shop, xr('store', {}, [{ type: 'HoldsAwsData', status: 'True' }]));
  const [{ code, message }] = explain(nested);
  expect([code, message.match(/kubectl \w+/g)]).toEqual(['Survivor', ['kubectl patch', 'kubectl annotate']]);
});

test.each([
  table(),
  table('dynamodb/v1beta2', { managementPolicies: ['Observe', 'Create', 'Delete'] }),
  table('dynamodb.m/v1beta1'),
  table('dynamodb.m/v1beta1', { managementPolicies: [] }),
])('the command that orphans a survivor makes the guard let it go: $apiVersion $spec.managementPolicies', (object) => {
  const survivor = guarded(object);
  const [, patch] = /--type=merge -p '(.*?)'`/.exec(explain(survivor)[0].message);
  expect(refusalToDelete(survivor)).toBeDefined();
  expect(refusalToDelete(merge(survivor, JSON.parse(patch)))).toBeUndefined();
});

const VOID = { annotations: { [`${P}allow-delete`]: 'true', [`${P}allow-delete-void`]: 'true' } };

test('a resource whose approval is void survives, and its command renews the approval', () => {
  const [{ code, message }] = explain(merge(guarded(table()), { metadata: VOID }));
  expect([code, message]).toEqual(['Survivor', expect.stringContaining(`=true ${P}allow-delete-void-\``)]);
});

test('a survivor gets no warning that only holds while its XR composes it', () => {
  const fieldsV1 = { 'f:spec': { 'f:forProvider': { 'f:region': {} } } };
  const managedFields = [{ manager: 'apiextensions.crossplane.io/composed/abc', operation: 'Apply', fieldsV1 }];
  const early = merge(guarded(table()), { metadata: { ...VOID, managedFields } });
  expect(summary(early, shop)).toEqual(['orders warning AllowDeleteVoid']);
  expect(summary(early, xr('other'))).toEqual(['orders blocked Survivor']);
});

test.each([
  ['a resource', guarded(table('dynamodb.m/v1beta1'))],
  ['a void approval', merge(guarded(table()), { metadata: VOID })],
  ['a failing XR', xr('store', {}, [{ type: 'HoldsAwsData', status: 'Unknown' }])],
])("an XR that the guard stops at %s gets the refusal's command and warning", (_, obstacle) => {
  const refusal = refusalToDelete(obstacle);
  const message = `cannot delete composed resource "db": ValidatingAdmissionPolicy 'converge-data' denied request: ${refusal}`;
  const [finding] = explain(xr('shop', {}, [{ type: 'Synced', status: 'False', reason: 'ReconcileError', message }]));
  expect(finding.code).toBe('DeletionRefusedByGuard');
  expect(finding.message).toContain('the resource "db"');
  expect(finding.message).toContain(/`.*/.exec(refusal)[0]);
});
