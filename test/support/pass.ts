// Runs one pass from bytes to bytes, with the SDK's codec on Crossplane's side of the wire.
import { Ready, RunFunctionRequest, RunFunctionResponse } from '@crossplane-org/function-sdk-typescript';
import { factsOf } from '../../src/aws/facts/index.ts';
import { isObject } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { runFunction } from '../../src/wire/run-function.ts';
import { P } from './resources.ts';

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value, key)]));

/** `connection` holds observed connection details as text, by key and then by name, and `published` the XR's own. */
export function encodeRequest({
  input,
  xr = {},
  desiredXr,
  desired,
  observed,
  connection = {},
  published,
  context,
  fetched,
} = {}) {
  const metadata = { name: 'shop', uid: '5f0c2a1e-7b3d-4c8a-9e21-0d6f4b7a8c93', ...xr.metadata };
  const request = RunFunctionRequest.fromPartial({
    meta: { tag: 'a-tag' },
    input: input && { apiVersion: `${P}v1beta2`, kind: 'Input', ...input },
    context,
    ...fetched,
    observed: {
      composite: {
        resource: { apiVersion: 'example.org/v1', kind: 'XShop', spec: {}, ...xr, metadata },
        connectionDetails: mapValues(published, (text) => Buffer.from(text)),
      },
      resources: mapValues(observed, (resource, key) => ({
        resource,
        connectionDetails: mapValues(connection[key], (text) => Buffer.from(text)),
      })),
    },
    desired: {
      composite: desiredXr && { resource: desiredXr },
      resources: mapValues(desired, (resource) => ({ resource })),
    },
  });
  return RunFunctionRequest.encode(request).finish();
}

const readiness = (ready) => ({ [Ready.READY_TRUE]: true, [Ready.READY_FALSE]: false })[ready];

/** The paths of the fields in `value` that are `""` and have a reference. */
function emptyLinksIn(value, facts, path = []) {
  if (Array.isArray(value)) return value.flatMap((item) => emptyLinksIn(item, facts, path));
  if (value === '') return facts?.refersTo ? [path.join('.')] : [];
  if (!isObject(value) || !facts?.fields) return [];
  return Object.entries(value).flatMap(([name, child]) => emptyLinksIn(child, facts.fields.get(name), [...path, name]));
}

/**
 * The provider resolves `""` in a field that has a reference to null, the API server refuses that, and the resource
 * never syncs again. Yields each such value that the step emits and that no author wrote.
 */
export function* emptyReferences({ input, desired = {}, observed = {} }, resources) {
  for (const [key, resource] of Object.entries(resources)) {
    if (!resource?.apiVersion?.includes('.upbound.io/')) continue;
    const facts = factsOf(Manifest.of(resource));
    const emptyIn = (object) => emptyLinksIn([object?.spec?.forProvider, object?.spec?.initProvider], facts);
    const found = emptyIn(resource);
    if (found.length === 0) continue;
    // A blueprint's author writes overrides. Any other resource may move to a new key, or be held as it was written.
    const written = resource.metadata?.annotations?.[`${P}blueprint`]
      ? (input?.compose ?? []).flatMap(({ overrides = {} }) => Object.values(overrides))
      : [...Object.values(desired), observed[key]].filter((one) => one?.kind === resource.kind);
    const allowed = written.flatMap(emptyIn);
    for (const path of found) if (!allowed.includes(path)) yield `${key} gets "" in ${path}, which has a reference`;
  }
}

/** What Crossplane would fetch for the selectors. */
function fetchFor(selectors, cluster) {
  const matches = ({ kind, matchName, matchLabels }, object) =>
    object.kind === kind &&
    object.metadata.name === (matchName ?? object.metadata.name) &&
    Object.entries(matchLabels?.labels ?? {}).every(([name, value]) => object.metadata.labels?.[name] === value);
  return mapValues(selectors, (selector) => ({
    items: cluster.filter((one) => matches(selector, one)).map((resource) => ({ resource })),
  }));
}

/** `cluster` lists other objects in the cluster, which the function sees only if it asks for them. */
export function pass({ cluster = [], ...request } = {}) {
  const { response: bytes, outcome } = runFunction(encodeRequest(request));
  const response = RunFunctionResponse.decode(bytes);
  if (response.requirements && !request.fetched) {
    const fetched = { extraResources: fetchFor(response.requirements.extraResources, cluster) };
    return pass({ ...request, context: response.context, fetched });
  }
  const { composite, resources } = response.desired ?? {};
  // Checked on every pass of every test: a change that is held back is never reported green.
  if (outcome.state === 'Converged' && composite?.ready === Ready.READY_FALSE) {
    throw new Error(`Converged, but the XR is held: ${outcome.condition.message}`);
  }
  const emitted = mapValues(resources, ({ resource }) => resource);
  for (const fault of emptyReferences(request, emitted)) throw new Error(fault);
  return {
    response,
    /** Converged, Progressing, Blocked or Fatal. */
    state: outcome.state,
    findings: outcome.findings,
    codes: outcome.findings.map(({ code }) => code),
    /** The Converged condition's message. */
    message: outcome.condition.message,
    resources: emitted,
    /** By key: true, false, or undefined where nothing was said. */
    ready: mapValues(resources, ({ ready }) => readiness(ready)),
    xrReady: readiness(composite?.ready),
    xrStatus: composite?.resource?.status,
  };
}
