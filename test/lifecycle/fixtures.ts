// Short ways to state a case for the resolver.
import { isObject } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { isOrphaned } from '../../src/model/policies.ts';
import { mapValues, pass } from '../support/pass.ts';
import { managed, observe, P } from '../support/resources.ts';

export const region = 'eu-west-1';
export const NAME = 'crossplane.io/external-name';
export const ALLOWED = { [`${P}allow-delete`]: 'true' };
export const SETTLING = `${P}settling`;
export const OFF = { rules: { protect: { enabled: false } } };
export const REPLACING = { rules: { immutable: { replace: true } } };
export const ORPHAN = { deletionPolicy: 'Orphan' };

export const of =
  (api, kind, forProvider = {}) =>
  (externalName, { annotations, ...spec } = {}, more = {}) =>
    managed(
      api,
      kind,
      { region, ...forProvider, ...more },
      {
        ...spec,
        annotations: { ...(externalName && { [NAME]: externalName }), ...annotations },
      },
    );
export const bucket = of('s3/v1beta2', 'Bucket');
export const alarm = of('cloudwatch/v1beta1', 'MetricAlarm');
export const subnets = of('rds/v1beta1', 'SubnetGroup');
export const cluster = of('rds/v1beta2', 'Cluster');
export const instance = of('rds/v1beta1', 'ClusterInstance');
export const logs = of('cloudwatchlogs/v1beta1', 'Group');
export const subnet = (n, spec, more) =>
  of('ec2/v1beta1', 'Subnet', { cidrBlock: `10.0.${n}.0/24` })(undefined, spec, more);
export const policy = of('iam/v1beta1', 'RolePolicy');
export const rule = (n, spec, more) =>
  of('ec2/v1beta1', 'SecurityGroupRule', { cidrBlocks: [`10.${n}.0.0/16`] })(undefined, spec, more);
export const configMap = (metadata, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });

export const part = (blueprint, entry, { annotations, ...spec } = {}) => ({
  labels: { [`${P}entry`]: entry },
  annotations: { [`${P}blueprint`]: blueprint, ...annotations },
  ...spec,
});
export const ofDb = (more) => part('AuroraCluster', 'db', more);
export const ofApi = (more) => part('EcsService', 'api', more);

const fieldsOf = (value) =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, child]) => [`f:${name}`, fieldsOf(child)]))
    : {};

/** The live object with the record of what the Composition and the provider have each written. */
function withWriters(live, { applied, provided = {} }) {
  if (!applied) return live;
  const managedFields = [
    { manager: 'apiextensions.crossplane.io/composed/abc', fieldsV1: fieldsOf(applied) },
    { manager: 'provider', fieldsV1: fieldsOf(provided) },
  ];
  return { ...live, metadata: { ...live.metadata, managedFields } };
}

/** A restore from backup drops the status. */
const stateOf = (live, { restored }) => (restored ? { ...live, status: undefined } : live);

export const CREATED = { 'crossplane.io/external-create-pending': '2026-01-01T00:00:00Z' };
export const RESTORED = { restored: true, annotations: CREATED };

/** Unless `states` says otherwise, each resource is healthy and named after its key. */
export function run(observed, desired = {}, { states = {}, ...request } = {}) {
  const live = mapValues(observed, (one, key) => {
    const state = {
      name: one.metadata?.name ?? key,
      atProvider: { id: key, ...one.spec?.forProvider },
      ...states[key],
    };
    const isManaged = one.spec?.forProvider;
    return withWriters(
      isManaged ? stateOf(observe(one, state), state) : { ...one, metadata: { name: key, ...one.metadata } },
      state,
    );
  });
  const out = pass({ ...request, observed: live, desired });
  const emitted = mapValues(out.resources, (one) => (one.spec && isOrphaned(Manifest.of(one)) ? 'orphan' : one.kind));
  return { ...out, emitted, codesOf: (key) => out.findings.filter((one) => one.key === key).map(({ code }) => code) };
}

export const terminating = (key) => ({ states: { [key]: { deleting: true } } });

/** The same resource in the provider's other API group. */
export const namespaced = (one) => ({
  ...one,
  apiVersion: one.apiVersion.replace(/upbound.*/, 'm.upbound.io/v1beta1'),
});

export const wrapping = (manifest, spec = {}, version = 'v1alpha2') => ({
  apiVersion: `kubernetes.crossplane.io/${version}`,
  kind: 'Object',
  spec: { forProvider: { manifest }, ...spec },
});
