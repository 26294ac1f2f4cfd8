// Builders for managed resources, as an author writes them and as Crossplane later observes them.

export const P = 'converge.fn.crossplane.io/';

/** `api` is short: 'rds/v1beta1' is cluster-scoped, 'rds.m/v1beta1' is namespaced. */
export function managed(api, kind, forProvider, { name, labels, annotations, ...spec } = {}) {
  const [group, version] = api.split('/');
  const apiVersion = `${group.replace(/^\w+/, '$&.aws')}.upbound.io/${version}`;
  const metadata = defined({ name, labels, annotations });
  return { apiVersion, kind, ...(Object.keys(metadata).length > 0 && { metadata }), spec: { forProvider, ...spec } };
}

/**
 * The resource after the API server and the provider have had it. `lateInit` is what the provider wrote into
 * its spec, `error` fails the Synced condition, and `asyncError` fails LastAsyncOperation.
 */
export function observe(resource, options = {}) {
  const { name, atProvider = {}, lateInit, error, asyncError, ready = true, deleting, labels, annotations } = options;
  const isNamespaced = resource.apiVersion.includes('.m.');
  const metadata = defined({
    ...resource.metadata,
    name: name ?? resource.metadata?.name ?? `shop-${resource.kind.toLowerCase()}`,
    namespace: isNamespaced ? 'shop' : undefined,
    uid: '00000000-0000-4000-8000-000000000001',
    resourceVersion: '7',
    creationTimestamp: '2026-01-01T00:00:00Z',
    deletionTimestamp: deleting ? '2026-01-02T00:00:00Z' : undefined,
    labels: { ...resource.metadata?.labels, ...labels },
    annotations: { ...resource.metadata?.annotations, ...annotations },
  });
  const spec = {
    managementPolicies: ['*'],
    ...(!isNamespaced && { deletionPolicy: 'Delete' }),
    ...resource.spec,
    forProvider: { ...resource.spec.forProvider, ...lateInit },
  };
  const conditions = [
    { type: 'Ready', status: ready ? 'True' : 'False', reason: ready ? 'Available' : 'Creating' },
    error
      ? { type: 'Synced', status: 'False', reason: 'ReconcileError', message: error }
      : { type: 'Synced', status: 'True', reason: 'ReconcileSuccess' },
    ...(asyncError
      ? [{ type: 'LastAsyncOperation', status: 'False', reason: 'ApplyFailure', message: asyncError }]
      : []),
  ];
  return { ...resource, metadata, spec, status: { atProvider, conditions } };
}

const defined = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

/** A provider-kubernetes Object. */
export const wrapper = (manifest) => ({
  apiVersion: 'kubernetes.crossplane.io/v1alpha2',
  kind: 'Object',
  spec: { forProvider: { manifest } },
});
