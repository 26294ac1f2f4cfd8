// Which replaceable resources and inline policies limit access, so that more is open while one of them is missing.
// The tables are model-labelled, and docs/kinds.md shows them.
import { EXTERNAL_NAME } from '../model/annotations.ts';
import { groupByEach } from '../model/collections.ts';
import { asText, getIn, textsIn, type Json } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { linkOf } from '../model/references.ts';
import type { Resource } from '../model/resource.ts';
import { isPolicy, parseDocument } from './documents.ts';
import { typeOf } from './facts/index.ts';
import { wordsOf, type Typed } from './kinds.ts';

/** `maybe`: it depends on something that the XR does not show. */
export type Restriction = 'surely' | 'maybe';

/** The field that holds the document, for each kind that is a policy inside a role or a permission set. */
export const INLINE_POLICIES: Readonly<Record<string, string>> = {
  'iam/RolePolicy': 'policy',
  'ssoadmin/PermissionSetInlinePolicy': 'inlinePolicy',
};

/** The field that names the policy, and the kind that a policy of the XR's own has. */
type Attachment = Readonly<Record<'field' | 'policy', string>>;

export const POLICY_ATTACHMENTS: Readonly<Record<string, Attachment>> = {
  'iam/GroupPolicyAttachment': { field: 'policyArn', policy: 'iam/Policy' },
  'iam/RolePolicyAttachment': { field: 'policyArn', policy: 'iam/Policy' },
  'iam/UserPolicyAttachment': { field: 'policyArn', policy: 'iam/Policy' },
  'iot/PolicyAttachment': { field: 'policy', policy: 'iot/Policy' },
  'ssoadmin/CustomerManagedPolicyAttachment': { field: 'customerManagedPolicyReference.name', policy: 'iam/Policy' },
  'ssoadmin/ManagedPolicyAttachment': { field: 'managedPolicyArn', policy: 'iam/Policy' },
};

const AWS_MANAGED = /^arn:[\w-]+:iam::aws:policy\//;

/** AWS's own policies that have a Deny and that a customer can attach, of the 1,644 that moto 5.2.7 has. */
const DENYING = new Set(
  wordsOf(`
    AWSCertificateManagerPrivateCAPrivilegedUser AWSCertificateManagerPrivateCAUser AWSCleanRoomsFullAccessNoQuerying
    AWSCompromisedKeyQuarantine AWSCompromisedKeyQuarantineV2 AWSCompromisedKeyQuarantineV3
    AWSCompromisedKeyQuarantineV4 AWSDeepRacerDefaultMultiUserAccess AWSDenyAll
    AWSIAMIdentityCenterAllowListForIdentityContext AWSLakeFormationDataAdmin AWSPrivateCAPrivilegedUser
    AWSPrivateCAUser AWSQuickSetupManagedInstanceProfileExecutionPolicy AWSTransformApplicationDeploymentPolicy
    AmazonConnectReadOnlyAccess AmazonDataZoneEnvironmentRolePermissionsBoundary
    AmazonDataZoneSageMakerEnvironmentRolePermissionsBoundary AmazonRedshiftDataFullAccess
    AmazonSecurityLakePermissionsBoundary AwsGlueSessionUserRestrictedNotebookPolicy
    AwsGlueSessionUserRestrictedNotebookServiceRole AwsGlueSessionUserRestrictedPolicy
    AwsGlueSessionUserRestrictedServiceRole CloudWatchOmniGrantEnforcementPolicy CloudWatchOmniSpaceAccessPolicy
    SageMakerStudioAdminIAMDefaultExecutionPolicy SageMakerStudioAdminIAMPermissiveExecutionPolicy
    SageMakerStudioProjectUserRolePermissionsBoundary SageMakerStudioUserIAMDefaultExecutionPolicy
    SageMakerStudioUserIAMPermissiveExecutionPolicy`),
);

/** An XR's resources as observed: by kind, and by kind and each of their names. */
export type Siblings = ReadonlyMap<string, readonly Manifest[]>;

export function siblingsIn({ resources }: { readonly resources: readonly Pick<Resource, 'observed'>[] }): Siblings {
  const live = resources.flatMap(({ observed }) => observed ?? []);
  return groupByEach(live, (one) => {
    const type = typeOf(one);
    const names = textsIn([one.atProvider('arn') ?? null, one.annotation(EXTERNAL_NAME) ?? one.name ?? null]);
    return [type, `${type} object ${one.name ?? ''}`, ...names.map((name) => `${type} named ${name}`)];
  });
}

interface Restricting {
  readonly restriction: Restriction;
  /** What the docs say: which resources of the kind, and what happens while one is missing. */
  readonly opens: string;
  /** Without it, every resource of the kind restricts access. */
  readonly applies?: (observed: Manifest, siblings: Siblings) => boolean;
}

export const RESTRICTING: Readonly<Record<string, Restricting>> = {
  'ec2/ManagedPrefixListEntry': {
    restriction: 'maybe',
    opens: 'Beside a blackhole TransitGatewayPrefixListReference, a wider route carries its traffic',
    applies: (_, siblings) => siblings.get('ec2/TransitGatewayPrefixListReference')?.some(isBlackhole) === true,
  },
  'ec2/Route': {
    restriction: 'maybe',
    opens: 'If it is a blackhole or leads to an appliance, and is no default route, a wider route carries its traffic',
    applies: isDiverting,
  },
  'ec2/RouteTableAssociation': { restriction: 'surely', opens: "Its subnet falls back to the VPC's main route table" },
  'ec2/TransitGatewayRoute': {
    restriction: 'surely',
    opens: 'If it is a blackhole, another route carries its traffic',
    applies: isBlackhole,
  },
  'ec2/VPCEndpointRouteTableAssociation': {
    restriction: 'maybe',
    opens: "Traffic takes the default route, and so passes by the endpoint's policy",
  },
  'eks/PodIdentityAssociation': { restriction: 'maybe', opens: "New pods may fall back to their node's role" },
};

function isBlackhole(route: Manifest): boolean {
  return liveValue(route, 'blackhole') === true || route.atProvider('state') === 'blackhole';
}

/** A firewall is reached through an endpoint or a network interface. No route is wider than a default route. */
function isDiverting(route: Manifest): boolean {
  const textOf = (field: string): string => asText(liveValue(route, field)) ?? '';
  const isDefault = ['destinationCidrBlock', 'destinationIpv6CidrBlock'].some((field) => textOf(field).endsWith('/0'));
  return !isDefault && (isBlackhole(route) || ['vpcEndpointId', 'networkInterfaceId'].some(textOf));
}

export function isInlinePolicy(typed: Typed): boolean {
  return typeOf(typed) in INLINE_POLICIES;
}

/** Whether access may widen while the resource is missing. */
export function restrictsAccess(observed: Manifest, siblings: Siblings): Restriction | undefined {
  const type = typeOf(observed);
  const [inline, attachment, other] = [INLINE_POLICIES[type], POLICY_ATTACHMENTS[type], RESTRICTING[type]];
  if (inline) return restrictionIn(observed, inline);
  if (attachment) return restrictionOfAttached(observed, attachment, siblings);
  return other?.applies?.(observed, siblings) === false ? undefined : other?.restriction;
}

function restrictionOfAttached(
  attachment: Manifest,
  { field, policy: type }: Attachment,
  siblings: Siblings,
): Restriction | undefined {
  const named = asText(liveValue(attachment, field));
  if (named && AWS_MANAGED.test(named))
    return DENYING.has(named.slice(named.lastIndexOf('/') + 1)) ? 'surely' : undefined;
  const reference = linkOf(attachment, field).reference?.name;
  const key = named ? `named ${named}` : reference && `object ${reference}`;
  const policy = key && siblings.get(`${type} ${key}`)?.[0];
  return policy ? restrictionIn(policy, 'policy') : 'maybe';
}

/** Either the document in AWS or the one in the spec may be in force by the time the resource goes. */
function restrictionIn(policy: Manifest, field: string): Restriction | undefined {
  const documents = [policy.atProvider(field), policy.parameter(field)].map(parseDocument).filter(isPolicy);
  if (documents.length === 0) return 'maybe';
  const statements = documents.flatMap(({ Statement = [] }) => Statement);
  return statements.some((one) => asText(getIn(one, ['Effect']))?.toLowerCase() === 'deny') ? 'surely' : undefined;
}

/** What AWS has. The spec tells only where there is no status, since it may hold a change that was refused. */
function liveValue(observed: Manifest, field: string): Json | undefined {
  const reported = observed.atProvider(field);
  return reported === undefined || reported === '' ? observed.parameter(field) : reported;
}
