// A mock of the API server's admission, which runs the guard's own expressions in cel-js.
import { Environment } from '@marcbachmann/cel-js';
import { pluralsOf } from '../../src/aws/facts/index.ts';
import { guardObjects } from '../../src/guard/policies.ts';
import { cached } from '../../src/model/collections.ts';

const cel = new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true })
  .registerFunction('int(google.protobuf.Timestamp): int', (time) => BigInt(Math.floor(time / 1000)))
  .registerFunction('string(google.protobuf.Timestamp): string', (time) => time.toISOString().replace('.000', ''));

const parsed = new Map();
const evaluate = (expression, context) => cached(parsed, expression, () => cel.parse(expression))(context);

const POLICIES = guardObjects({ warnsOnly: false }).filter(({ kind }) => kind === 'ValidatingAdmissionPolicy');

export const COLLECTOR = 'system:serviceaccount:kube-system:generic-garbage-collector';

const has = (list, item) => list.includes('*') || list.includes(item);

const isSelected = (selector, object) =>
  (selector?.matchExpressions ?? []).every(({ key, values }) => !values.includes(object?.metadata.labels?.[key]));

function matches({ resourceRules, excludeResourceRules = [], objectSelector, namespaceSelector }, context) {
  const { operation, resource } = context.request;
  const fits = (rule) =>
    has(rule.operations, operation) && has(rule.apiGroups, resource.group) && has(rule.resources, resource.resource);
  return (
    resourceRules.some(fits) &&
    !excludeResourceRules.some(fits) &&
    isSelected(objectSelector, context.oldObject) &&
    isSelected(namespaceSelector, context.namespaceObject)
  );
}

/** An error is thrown, where the API server would let the request through. */
function refusalBy({ variables: declared, validations: [{ expression, messageExpression }] }, given) {
  const variables = {};
  const context = { ...given, variables };
  for (const { name, expression } of declared) {
    Object.defineProperty(variables, name, { enumerable: true, get: () => evaluate(expression, context) });
  }
  return evaluate(expression, context) ? undefined : evaluate(messageExpression, context);
}

function refusalOf(operation, oldObject, object, { namespace = {}, params = [], username = COLLECTOR, options = {} }) {
  const { apiVersion, kind, metadata } = oldObject;
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
  const resource = pluralsOf(`${group.split('.')[0]}/${kind}`)[0] ?? `${kind.toLowerCase()}s`;
  const context = JSON.parse(
    JSON.stringify({
      ...{ oldObject, object },
      request: { operation, kind: { kind }, resource: { group, resource }, userInfo: { username }, options },
      namespaceObject: metadata.namespace ? { metadata: namespace } : null,
    }),
  );
  return POLICIES.filter(({ spec }) => matches(spec.matchConstraints, context))
    .flatMap(({ spec }) => (spec.paramKind ? params : [null]).map((params) => refusalBy(spec, { ...context, params })))
    .find(Boolean);
}

/** Undefined if it is allowed. `namespace` is the metadata of the object's, and `params` are the policy's parameters. */
export const refusalToDelete = (object, around = {}) => refusalOf('DELETE', object, null, around);

export const refusalToUpdate = (before, after, around = {}) => refusalOf('UPDATE', before, after, around);

/** The provider's record of a create at this time. */
export function refusalToCreate(object, time, around) {
  const annotations = { ...object.metadata.annotations, 'crossplane.io/external-create-pending': time };
  return refusalToUpdate(object, { ...object, metadata: { ...object.metadata, annotations } }, around);
}

/** The resource as the provider reports it after the guard has refused that record. */
export function refusedCreate(object, time = '2026-03-01T10:20:30Z') {
  const message =
    `cannot update managed resource: it is forbidden: ValidatingAdmissionPolicy 'converge-recreate' ` +
    `with binding 'converge-recreate' denied request: ${refusalToCreate(object, time)}`;
  const conditions = [
    { type: 'Ready', status: 'False', reason: 'Creating' },
    { type: 'Synced', status: 'False', reason: 'ReconcileError', message },
    ...object.status.conditions.filter(({ type }) => type === 'LastAsyncOperation'),
  ];
  return { ...object, status: { ...object.status, conditions } };
}
