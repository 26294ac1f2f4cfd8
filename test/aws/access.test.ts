import { describe, expect, test } from 'vitest';
import {
  INLINE_POLICIES,
  isInlinePolicy,
  POLICY_ATTACHMENTS,
  RESTRICTING,
  restrictsAccess,
  siblingsIn,
} from '../../src/aws/access.ts';
import { fieldFacts } from '../../src/aws/facts/index.ts';
import { isReplaceable } from '../../src/aws/kinds.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { managed, observe } from '../support/resources.ts';

const among = (all) => siblingsIn({ resources: all.map((observed) => ({ observed })) });
const live = (id, forProvider = {}, options = {}) =>
  Manifest.of(observe(managed(`${id.split('/')[0]}/v1beta1`, id.split('/')[1], forProvider), options));
const documentOf = (Statement) => JSON.stringify({ Version: '2012-10-17', Statement });
const [ALLOW, DENY] = ['Allow', 'Deny'].map((Effect) => ({ Effect, Action: 's3:*', Resource: '*' }));
const ARN = 'arn:aws:iam::111122223333:policy/limits';

test('the tables name replaceable kinds, and fields that they have', () => {
  expect(Object.keys({ ...RESTRICTING, ...POLICY_ATTACHMENTS }).filter((id) => !isReplaceable(live(id)))).toEqual([]);
  const fields = [
    ...Object.entries(INLINE_POLICIES),
    ...Object.entries(POLICY_ATTACHMENTS).map(([id, { field }]) => [id, field]),
  ];
  expect(fields.filter(([id, field]) => !fieldFacts(live(id), field))).toEqual([]);
  expect(['iam/RolePolicy', 'iam/Policy'].map((id) => isInlinePolicy(live(id)))).toEqual([true, false]);
});

test.each([
  ['ec2/SecurityGroupRule', {}, {}, undefined],
  ['ec2/RouteTableAssociation', {}, {}, 'surely'],
  ['ec2/TransitGatewayRoute', { blackhole: true }, {}, 'surely'],
  ['ec2/TransitGatewayRoute', { blackhole: false }, { blackhole: true }, 'surely'],
  ['ec2/TransitGatewayRoute', { blackhole: true }, { blackhole: false }, undefined],
  ['ec2/Route', { destinationCidrBlock: '10.0.1.0/24', vpcEndpointId: 'vpce-1' }, {}, 'maybe'],
  ['ec2/Route', { destinationCidrBlock: '10.0.1.0/24' }, { state: 'blackhole' }, 'maybe'],
  ['ec2/Route', { destinationCidrBlock: '0.0.0.0/0', vpcEndpointId: 'vpce-1' }, {}, undefined],
  ['ec2/Route', { destinationCidrBlock: '10.0.1.0/24', gatewayId: 'igw-1' }, { vpcEndpointId: '' }, undefined],
  ['iam/RolePolicy', { policy: documentOf([ALLOW]) }, {}, undefined],
  ['iam/RolePolicy', { policy: documentOf([ALLOW, DENY]) }, {}, 'surely'],
  ['iam/RolePolicy', { policy: documentOf(DENY) }, {}, 'surely'],
  ['iam/RolePolicy', { policy: documentOf([ALLOW]) }, { policy: documentOf([DENY]) }, 'surely'],
  ['iam/RolePolicy', { policy: '{"Statement": [' }, {}, 'maybe'],
  ['iam/RolePolicyAttachment', { policyArn: 'arn:aws:iam::aws:policy/ReadOnlyAccess' }, {}, undefined],
  ['iam/RolePolicyAttachment', { policyArn: 'arn:aws-cn:iam::aws:policy/AWSDenyAll' }, {}, 'surely'],
  ['iam/RolePolicyAttachment', { policyArn: ARN }, {}, 'maybe'],
])('%s with %j, reported as %j, restricts access: %s', (id, forProvider, atProvider, expected) => {
  expect(restrictsAccess(live(id, forProvider, { atProvider }), among([]))).toBe(expected);
});

describe.each([
  ['its ARN', 'iam/RolePolicyAttachment', { policyArn: ARN }],
  ['a reference', 'iam/UserPolicyAttachment', { policyArnRef: { name: 'limits' } }],
  ['its name', 'ssoadmin/CustomerManagedPolicyAttachment', { customerManagedPolicyReference: [{ name: 'limits' }] }],
])('a sibling policy that is attached by %s', (_, id, forProvider) => {
  const policy = (name, statement) =>
    live('iam/Policy', { policy: documentOf([statement]) }, { name, atProvider: { arn: ARN.replace('limits', name) } });

  test('tells whether it denies, and another policy tells nothing', () => {
    const siblings = [
      [policy('limits', DENY)],
      [policy('other', DENY), policy('limits', ALLOW)],
      [policy('other', ALLOW)],
    ];
    expect(siblings.map((some) => restrictsAccess(live(id, forProvider), among(some)))).toEqual([
      'surely',
      undefined,
      'maybe',
    ]);
  });
});

test("a prefix list's entry restricts access only beside a blackhole", () => {
  const beside = (blackhole) =>
    restrictsAccess(
      live('ec2/ManagedPrefixListEntry'),
      among([live('ec2/TransitGatewayPrefixListReference', { blackhole })]),
    );
  expect([beside(true), beside(false)]).toEqual(['maybe', undefined]);
});
