// No function runs when an object is deleted, or when the provider creates a lost one again. Admission does.
// The expressions are CEL, as Kubernetes 1.30 has it: https://kubernetes.io/docs/reference/using-api/cel/
import { EXPECTED, FINALIZER } from '../aws/existence.ts';
import { pluralsOf } from '../aws/facts/index.ts';
import {
  byKind,
  COMING_BACK_KINDS,
  DATA_BY_SPEC,
  DATA_KINDS,
  EMPTYING_FIELDS,
  PARAMETER_VALUES,
  STATEFUL_TYPES,
} from '../aws/kinds.ts';
import {
  ALLOW_DELETE,
  ALLOW_RECREATE,
  CREATED_AT,
  DELETE_VOID,
  EXTERNAL_CREATE_PREFIX,
  EXTERNAL_NAME,
  GUARD_LABEL,
  GUARDED_LABEL,
  OPENED,
  RECREATING,
} from '../model/annotations.ts';
import { groupBy } from '../model/collections.ts';
import { DELETION_ALLOWED, HOLDS_DATA_CONDITION } from '../model/composite.ts';
import type { JsonObject } from '../model/json.ts';
import { FORCE_WARNING } from './refusals.ts';

interface Policy {
  readonly name: string;
  readonly match: JsonObject;
  /** The policy runs once for each object of this kind. Of a namespaced kind, it sees only the request's namespace. */
  readonly paramKind?: JsonObject;
  /** Each may use those before it, and is worked out only if it is read. */
  readonly variables: Readonly<Record<string, string>>;
  readonly allowsIf: readonly string[];
  readonly message: string;
}

const ALWAYS_DATA = [...byKind(DATA_KINDS).keys()].sort();

/** As `service/Kind`. */
export const GUARDED_KINDS = [...ALWAYS_DATA, ...Object.keys(DATA_BY_SPEC)].sort();

const PENDING = `${EXTERNAL_CREATE_PREFIX}pending`;
const NOT_EXEMPT = { matchExpressions: [{ key: GUARD_LABEL, operator: 'NotIn', values: ['false'] }] };

const HOUR = 3600;

/** Kubernetes' own groups hold no XR, so their deletions need not pay for a policy. */
const BUILT_IN_GROUPS = [
  ...['', 'apps', 'autoscaling', 'batch', 'policy'],
  ...'admissionregistration apiextensions coordination discovery events networking rbac.authorization storage'
    .split(' ')
    .map((group) => `${group}.k8s.io`),
];

const list = (texts: readonly string[]): string => `[${texts.map((text) => `'${text}'`).join(', ')}]`;
const annotation = (name: string, of = 'oldObject'): string => `${of}.metadata.?annotations[?'${name}'].orValue('')`;
const label = (name: string, of = 'oldObject'): string => `${of}.metadata.?labels[?'${name}'].orValue('')`;

/** A deletion that has begun must be able to end. */
const IS_TERMINATING = 'has(oldObject.metadata.deletionTimestamp)';
const IS_ALLOWED = `${annotation(ALLOW_DELETE)} == 'true'`;
const IS_FORCED = `${annotation(ALLOW_DELETE)} == 'force'`;
const IS_VOID = `${annotation(DELETE_VOID)} != ''`;
/** A person who deletes this very object has a deletion at hand, and the step would void each new approval. */
const IS_APPROVED = `${IS_ALLOWED} && (!(${IS_VOID}) || !request.userInfo.username.startsWith('system:'))`;
const IS_OPENED = `${annotation(OPENED)} == 'true'`;
const IS_NAMESPACED = 'has(oldObject.metadata.namespace)';
const GOES_WITH_NAMESPACE = `${IS_NAMESPACED} && has(namespaceObject.metadata.deletionTimestamp) &&
  ${annotation(ALLOW_DELETE, 'namespaceObject')} == 'true'`;

/** The request has no name when a whole collection is deleted, so the name comes from the object. */
const ANNOTATE = `'kubectl annotate ' + request.resource.resource + '.' + request.resource.group + '/' +
  oldObject.metadata.name + (${IS_NAMESPACED} ? ' -n ' + oldObject.metadata.namespace : '') + ' --overwrite '`;

const command = (name: string, value: string): string => `'\`' + variables.annotate + '${name}=' + ${value} + '\`'`;

const APPROVE = command(ALLOW_DELETE, `(${IS_VOID} ? 'true ${DELETE_VOID}-' : 'true')`);

const parameter = (field: string, otherwise: string): string =>
  `oldObject.spec.?forProvider.?${field}.orValue(oldObject.spec.?initProvider.?${field}.orValue(${otherwise}))`;

const NEVER_UPDATED = "!variables.policies.exists(one, one in ['*', 'Update'])";

/** For each kind of `DATA_BY_SPEC`, its test. A policy cannot read who wrote a field, so it takes each for the author's. */
const HOLDS_DATA_IF: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(EMPTYING_FIELDS).map(([type, field]) => [type, parameter(field, 'false')])),
  'cloudcontrol/Resource': `${parameter('typeName', "''")} in ${list(STATEFUL_TYPES)}`,
  'dynamodb/TableItem': NEVER_UPDATED,
  's3/BucketObject': NEVER_UPDATED,
  's3/Object': NEVER_UPDATED,
  'sesv2/DedicatedIPPool': `${parameter('scalingMode', "''")} == 'MANAGED'`,
  'ssm/Parameter': `${NEVER_UPDATED} || !${list(PARAMETER_VALUES)}.exists(field, field in oldObject.spec.forProvider)`,
};

const MANAGED_RESOURCE = {
  annotate: ANNOTATE,
  policies: "oldObject.spec.?managementPolicies.orValue(['*'])",
  type: "request.resource.group.split('.')[0] + '/' + request.kind.kind",
  holdsData: [
    ...Object.entries(HOLDS_DATA_IF).map(([type, test]) => `variables.type == '${type}' ? (${test}) :`),
    'true',
  ].join(' '),
  // Guarding only the database of a Composition without the step would let the rest of its stack be deleted.
  isStandalone: '!oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))',
  isGuarded: `${label(GUARDED_LABEL)} == 'true' || (variables.isStandalone && variables.holdsData)`,
  wasObserved: "['id', 'arn'].exists(field, oldObject.?status.?atProvider[?field].orValue('') != '')",
};

function rule(operation: string, apiGroups: string[], resources: string[]): JsonObject {
  return { operations: [operation], apiVersions: ['*'], apiGroups, resources, scope: '*' };
}

const serviceOf = (type: string): string => type.slice(0, type.indexOf('/'));

function rulesFor(operation: string, types: readonly string[]): JsonObject[] {
  return [...groupBy(types, serviceOf)].map(([service, ofService]) => {
    const resources = ofService.flatMap(pluralsOf);
    return rule(operation, [`${service}.aws.upbound.io`, `${service}.aws.m.upbound.io`], resources);
  });
}

const data = (): Policy => ({
  name: 'converge-data',
  match: { namespaceSelector: NOT_EXEMPT, resourceRules: rulesFor('DELETE', GUARDED_KINDS) },
  variables: {
    ...MANAGED_RESOURCE,
    // An explicit Delete overrides Orphan. An empty list only pauses, so the deletion would reach AWS later.
    deletesInAws: `'Delete' in variables.policies || (variables.policies.all(one, one == '*') &&
      oldObject.spec.?deletionPolicy.orValue('Delete') != 'Orphan')`,
    conditions: 'oldObject.?status.?conditions.orValue([])',
    // A restore from backup drops the status. It keeps the finalizer, or at least the external name.
    wasReached: `'${FINALIZER}' in oldObject.metadata.?finalizers.orValue([]) || ${annotation(PENDING)} != '' ||
      (${annotation(EXTERNAL_NAME)} != '' && size(variables.conditions) == 0)`,
    mayExist: `variables.wasObserved || variables.conditions.exists(one, one.type == 'Ready' && one.status == 'True') ||
      (variables.wasReached && !variables.conditions.exists(one, one.?reason.orValue('') == 'AsyncCreateFailure'))`,
  },
  allowsIf: [
    IS_TERMINATING,
    '!variables.isGuarded',
    '!variables.deletesInAws',
    '!variables.mayExist',
    IS_APPROVED,
    IS_OPENED,
    GOES_WITH_NAMESPACE,
  ],
  message: `'This ' + request.kind.kind + ' holds data in AWS. To delete it and DELETE ITS DATA, first run: ' + ${APPROVE}`,
});

/**
 * `allow-delete=true` does not open this policy, or a deletion straight after it would stop at the resources. The step
 * passes the permission on, and then turns the condition False. A failed pipeline turns the condition Unknown.
 */
const composite = (): Policy => ({
  name: 'converge-composite',
  match: {
    resourceRules: [rule('DELETE', ['*'], ['*'])],
    excludeResourceRules: [rule('DELETE', BUILT_IN_GROUPS, ['*'])],
  },
  variables: {
    annotate: ANNOTATE,
    isClaim: `${IS_NAMESPACED} && oldObject.?spec.?resourceRef.hasValue() && !oldObject.?spec.?crossplane.hasValue()`,
    // The condition outlasts a permission that is taken back. A claim's permission may be on its XR, which has its own say.
    hasPermission: `(${IS_APPROVED}) || ${IS_OPENED} || (variables.isClaim && ${annotation(ALLOW_DELETE)} == '')`,
    held: `oldObject.?status.?conditions.orValue([]).filter(one, one.type == '${HOLDS_DATA_CONDITION}' &&
      (one.status != 'False' || (one.?reason.orValue('') == '${DELETION_ALLOWED}' && !variables.hasPermission)))`,
    // A claim's XR is outside the namespace. It would refuse to follow, and leave the claim terminating.
    isInNamespace: `${IS_NAMESPACED} && !variables.isClaim`,
    loss: "variables.held[0].?message.orValue('Deleting this would delete data in AWS.')",
    force: `' To delete it anyway, run: ' + ${command(ALLOW_DELETE, "'force'")} + '. ${FORCE_WARNING}'`,
  },
  allowsIf: [
    'size(variables.held) == 0',
    IS_TERMINATING,
    // While the condition is False the resources are open, so force would not spare them.
    `${IS_FORCED} && variables.held[0].status != 'False'`,
    `variables.isInNamespace && ${label(GUARD_LABEL, 'namespaceObject')} == 'false'`,
    `variables.isInNamespace && ${GOES_WITH_NAMESPACE}`,
  ],
  message: `variables.held[0].status == 'Unknown'
    ? 'This ' + request.kind.kind + ' may hold data in AWS, and cannot pass on a permission to delete it until it is Synced again.' +
      variables.force
    : ${IS_FORCED}
    ? 'An earlier permission has opened the resources of this ' + request.kind.kind + '. To keep their data, try again ' +
      'once the step has run and ${HOLDS_DATA_CONDITION} is True. To DELETE THAT DATA, run: ' + ${APPROVE}
    : ${IS_APPROVED}
    ? variables.loss + ' That is allowed, so try again in a few seconds. If this lasts, the step no longer runs.' + variables.force
    : variables.loss + ' To DELETE THAT DATA, run this, and try again once ${HOLDS_DATA_CONDITION} is False: ' + ${APPROVE}`,
});

/** A policy cannot list objects, but the provider keeps a ProviderConfigUsage beside each namespaced resource. */
const namespace = (): Policy => ({
  name: 'converge-namespace',
  match: { resourceRules: [rule('DELETE', [''], ['namespaces'])] },
  paramKind: { apiVersion: 'aws.m.upbound.io/v1beta1', kind: 'ProviderConfigUsage' },
  variables: {
    annotate: "'kubectl annotate namespace/' + oldObject.metadata.name + ' --overwrite '",
    type: "params.resourceRef.apiVersion.split('.')[0] + '/' + params.resourceRef.kind",
  },
  allowsIf: [
    IS_TERMINATING,
    `${annotation(ALLOW_DELETE)} in ['true', 'force']`,
    `!(variables.type in ${list(ALWAYS_DATA)})`,
  ],
  message: `'This namespace has the ' + params.resourceRef.kind + ' ' + params.resourceRef.name +
    ', which holds data in AWS. Delete that or its XR first. Or, to DELETE THE DATA of the whole namespace, run: ' +
    ${command(ALLOW_DELETE, "'true'")}`,
});

/** For the name of a CRD, in either of the provider's API groups. */
function definesData(name: string): string {
  const names = GUARDED_KINDS.flatMap((type) => pluralsOf(type).map((plural) => `${plural}.${serviceOf(type)}`));
  return `${name}.endsWith('.upbound.io') && ${name}.split('.aws.')[0] in ${list(names)}`;
}

const UNSEEN_LOSS = `' The guard cannot see whether there are any. If there are none, or to DELETE THEIR DATA, first run: ' +
  ${command(ALLOW_DELETE, "'true'")}`;

/** The garbage collector has the second name where the controllers share one identity. */
const COLLECTORS = ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'];

/** The objects of these own the provider's CRDs, which Kubernetes deletes once no owner is left. */
const OWNERS_OF_CRDS = ['providers.pkg.crossplane.io', 'managedresourcedefinitions.apiextensions.crossplane.io'];

/**
 * Kubernetes deletes a CRD's objects without admission. For a request outside any namespace, a policy cannot have
 * parameters from all namespaces, so it cannot tell whether the CRD has objects.
 */
const definition = (): Policy => ({
  name: 'converge-definition',
  match: {
    resourceRules: [
      rule('DELETE', ['apiextensions.k8s.io'], ['customresourcedefinitions']),
      rule('DELETE', ['apiextensions.crossplane.io'], ['managedresourcedefinitions', 'compositeresourcedefinitions']),
      rule('DELETE', ['pkg.crossplane.io'], ['configurations']),
    ],
  },
  variables: {
    annotate: ANNOTATE,
    propagation: "request.options.?propagationPolicy.orValue('')",
    ownsXrCrds: "request.kind.kind in ['CompositeResourceDefinition', 'Configuration']",
    xrds: "oldObject.metadata.?ownerReferences.orValue([]).filter(owner, owner.kind == 'CompositeResourceDefinition')",
    definesData: `oldObject.metadata.name in ${list(OWNERS_OF_CRDS)} || (${definesData('oldObject.metadata.name')})`,
  },
  allowsIf: [
    IS_ALLOWED,
    // The guard has had its say on the owner. A CRD that stayed behind would stop that owner's next installation.
    `request.userInfo.username in ${list(COLLECTORS)}`,
    // In the background, Crossplane deletes the CRD only once its XRs are gone, and those pass admission.
    "variables.ownsXrCrds && variables.propagation != 'Foreground'",
    `!variables.ownsXrCrds && ${IS_TERMINATING}`,
    // Crossplane's user has no fixed name. Unlike kubectl, Helm, Argo CD and Flux, it states no propagation for a CRD.
    "size(variables.xrds) > 0 && variables.propagation == ''",
    '!variables.ownsXrCrds && size(variables.xrds) == 0 && !variables.definesData',
  ],
  message: `size(variables.xrds) > 0
    ? 'This would delete every object of the kind without asking the guard. Delete its XRD instead: ' +
      '\`kubectl delete xrd/' + variables.xrds[0].name + '\`'
    : variables.ownsXrCrds
    ? 'In the foreground, this would delete every XR that it defines without asking the guard. Delete it in the background, ' +
      'as kubectl does, or first run: ' + ${command(ALLOW_DELETE, "'true'")}
    : 'This may delete every resource of a kind that holds data in AWS.' + ${UNSEEN_LOSS}`,
});

/** Kubernetes deletes a provider's CRDs with it. A package may have any name, but its revisions list what it installed. */
const provider = (): Policy => ({
  name: 'converge-provider',
  match: { resourceRules: [rule('DELETE', ['pkg.crossplane.io'], ['providers'])] },
  paramKind: { apiVersion: 'pkg.crossplane.io/v1', kind: 'ProviderRevision' },
  variables: {
    annotate: ANNOTATE,
    crds: `params.?status.?objectRefs.orValue([]).filter(one, ${definesData('one.name')})`,
  },
  allowsIf: [
    IS_TERMINATING,
    IS_ALLOWED,
    `${label('pkg.crossplane.io/package', 'params')} != oldObject.metadata.name`,
    'size(variables.crds) == 0',
  ],
  message: `'This would delete every resource of the provider, such as ' + variables.crds[0].name +
    ', which hold data in AWS.' + ${UNSEEN_LOSS}`,
});

/** The provider writes the time into an annotation before each create, and makes no call if that write fails. */
const recreate = (): Policy => ({
  name: 'converge-recreate',
  match: {
    namespaceSelector: NOT_EXEMPT,
    resourceRules: rulesFor(
      'UPDATE',
      GUARDED_KINDS.filter((type) => !byKind(COMING_BACK_KINDS).has(type)),
    ),
  },
  variables: {
    ...MANAGED_RESOURCE,
    before: annotation(PENDING),
    after: annotation(PENDING, 'object'),
    isCreate: `variables.after != '' && variables.after != variables.before &&
      (variables.before == '' || timestamp(variables.after) > timestamp(variables.before))`,
    now: 'int(timestamp(variables.after))',
    deadline: annotation(ALLOW_RECREATE, 'object'),
    // The provider keeps the refusal in a condition, which a whole hour leaves alone from one retry to the next.
    suggestion: `string(timestamp((variables.now / ${HOUR} + 3) * ${HOUR}))`,
  },
  allowsIf: [
    '!variables.isCreate',
    // A restore from backup drops the status, and keeps the step's record that the object has existed.
    `!variables.wasObserved && ${annotation(CREATED_AT)} in ['', '${EXPECTED}']`,
    '!variables.isGuarded',
    `${annotation(RECREATING, 'object')} == 'true'`,
    // The deadline is compared as text. Parsing a bad one would be an error, on which the policy lets the create through.
    `variables.deadline.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$') &&
      string(timestamp(variables.now)) <= variables.deadline`,
  ],
  message: `'This ' + request.kind.kind + ' held data, and the provider no longer finds it in AWS. Restore it there, ' +
    'or let it be created again, EMPTY, until the time in this command: ' + ${command(ALLOW_RECREATE, 'variables.suggestion')}`,
});

const oneLine = (expression: string): string => expression.replace(/\s*\n\s*/g, ' ');

/** Each policy, followed by the binding that turns it on. */
export function guardObjects({ warnsOnly }: { readonly warnsOnly: boolean }): JsonObject[] {
  return [data(), composite(), namespace(), definition(), provider(), recreate()].flatMap((policy) => {
    const { name, match, paramKind, variables, allowsIf, message } = policy;
    const object = (kind: string, spec: JsonObject): JsonObject => ({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind,
      metadata: { name, labels: { 'app.kubernetes.io/name': 'function-aws-converge' } },
      spec,
    });
    const expression = oneLine(allowsIf.map((one) => `(${one})`).join(' || '));
    return [
      object('ValidatingAdmissionPolicy', {
        failurePolicy: 'Ignore',
        ...(paramKind && { paramKind }),
        // The API server's defaults are stated, or a GitOps tool could see a difference for ever.
        matchConstraints: { matchPolicy: 'Equivalent', objectSelector: NOT_EXEMPT, namespaceSelector: {}, ...match },
        variables: Object.entries(variables).map(([name, value]) => ({ name, expression: oneLine(value) })),
        validations: [{ expression, reason: 'Forbidden', messageExpression: oneLine(message) }],
      }),
      object('ValidatingAdmissionPolicyBinding', {
        policyName: name,
        validationActions: warnsOnly ? ['Warn', 'Audit'] : ['Deny'],
        ...(paramKind && { paramRef: { selector: {}, parameterNotFoundAction: 'Allow' } }),
      }),
    ];
  });
}
