// A finding blames the innermost cause, and its cure fits the kind and the state of the resource.
import { describe, expect, test } from 'vitest';
import { pass } from '../support/pass.ts';
import { refusedUpdate, sdkV2 } from '../support/provider-errors.ts';
import { managed, observe } from '../support/resources.ts';

function explained(type, forProvider, state, spec = {}) {
  const it = managed(...type.split(' '), forProvider, spec);
  return pass({ desired: { it }, observed: { it: observe(it, state) } });
}

const denied = (action) =>
  sdkV2('update', 'UnauthorizedOperation', `User: a is not authorized to perform: ${action} on resource: b`);
const exists = (said) => ({ ready: false, error: sdkV2('create', 'ResourceInUseException', said) });
const ID = '0123456789abcdef0';

test.each([
  [
    'a denied removal of a foreign tag',
    ['ec2/v1beta1 VPC', { tags: { a: 'b' } }],
    { atProvider: { tags: { a: 'b', owner: 'c', 'aws:stack': 'd' } }, error: denied('ec2:DeleteTags') },
    'what only AWS has in spec.forProvider.tags.owner, and',
    'allow the call',
  ],
  [
    'the same when AWS hides the action',
    ['ec2/v1beta1 VPC', {}],
    { error: sdkV2('update', 'UnauthorizedOperation', 'No.').replace('PutThing', 'DeleteTags') },
    'what only AWS has in spec.forProvider.tags,',
    'allow the call',
  ],
  [
    'a denied removal from a list',
    ['iam/v1beta1 Role', { managedPolicyArns: ['a'] }],
    { atProvider: { managedPolicyArns: ['a', 'b'] }, error: denied('iam:DetachRolePolicy') },
    'what only AWS has in spec.forProvider.managedPolicyArns',
    'allow the call',
  ],
  [
    'a denied call that removes nothing',
    ['ec2/v1beta1 VPC', { tags: { a: 'b' } }],
    { atProvider: { tags: { owner: 'c' } }, error: denied('ec2:CreateTags') },
    'allow the call',
    'only AWS has',
  ],
  [
    "a denial of the service's own role",
    ['lambda/v1beta2 Function', {}],
    { error: sdkV2('create', 'InvalidParameterValueException', 'It is not authorized to perform: kms:Decrypt') },
    'the spec gives to the service',
    'allow the call',
  ],
  [
    'a refused update that mentions a field which matches AWS',
    ['rds/v1beta3 Instance', { storageType: 'gp2', iops: 3000 }],
    {
      atProvider: { storageType: 'gp2', iops: 100 },
      error: sdkV2('update', 'InvalidParameterCombination', 'Not for this storage type.'),
    },
    'it: The update changes spec.forProvider.iops. AWS refuses the request',
    'storageType',
  ],
  [
    'a field that only the status has',
    ['rds/v1beta3 Instance', {}],
    {
      atProvider: { storageType: 'gp2' },
      error: sdkV2('update', 'InvalidParameterCombination', 'Not for this storage type.'),
    },
    'does not state spec.forProvider.storageType',
    'refuses spec',
  ],
  [
    'a field that AWS asks for',
    ['rds/v1beta3 Instance', {}],
    { error: sdkV2('update', 'InvalidParameterCombination', 'The AllowMajorVersionUpgrade flag must be present.') },
    'does not state spec.forProvider.allowMajorVersionUpgrade',
    /upgrade the provider|refuses spec/,
  ],
  [
    "another cluster's webhook inside an error of AWS",
    ['eks/v1beta1 Addon', {}],
    { error: sdkV2('update', 'InvalidRequestException', 'admission webhook "a" denied the request') },
    'AWS refuses',
    'Kubernetes',
  ],
  [
    'a resource that is terminating',
    ['ec2/v1beta1 VPC', {}],
    { deleting: true, error: sdkV2('observe', 'UnauthorizedOperation', 'No.') },
    'This resource is being deleted.',
    'gone',
  ],
  [
    'a database that is gone',
    ['rds/v1beta3 Instance', {}],
    { ready: false, atProvider: { id: 'a' }, error: sdkV2('create', 'InvalidParameterValue', 'No.') },
    'is gone from AWS, and once this error clears, the provider creates it again without its data',
    'Go back',
  ],
  [
    'a new cluster that states its storage',
    ['rds/v1beta2 Cluster', { engine: 'aurora-mysql', allocatedStorage: 1 }],
    { ready: false, error: sdkV2('create', 'AccessDenied', 'No.') },
    'AWS denies',
    'gone from AWS',
  ],
  [
    'a refusal for an object that is gone and may not be created',
    ['ec2/v1beta1 VPC', { cidrBlock: 'a' }, { managementPolicies: ['Observe', 'Update', 'LateInitialize'] }],
    { atProvider: { id: 'a', cidrBlock: 'a' }, error: refusedUpdate('cidr_block').replace(/from "\w+"/, 'from ""') },
    'is gone from AWS',
    /Go back|Revert/,
  ],
  [
    'a refusal of a field that the status does not show',
    ['ec2/v1beta2 Instance', { ami: 'a' }],
    { error: refusedUpdate('ami') },
    'Revert the change',
    'what AWS has',
  ],
  [
    'a refusal of a value in a Secret',
    ['secretsmanager/v1beta1 SecretVersion', { secretBinarySecretRef: { name: 'a', namespace: 'b', key: 'c' } }],
    { atProvider: { id: 'a' }, error: refusedUpdate('secret_binary') },
    /the value in the Secret of spec\.forProvider\.secretBinarySecretRef cannot .* its earlier value/,
    'what AWS has',
  ],
  [
    'a duplicate whose ID the error gives',
    ['ec2/v1beta1 RouteTableAssociation', { subnetId: `subnet-${ID}` }],
    exists(`rtbassoc-${ID} already exists for subnet-${ID}`),
    `external-name=rtbassoc-${ID}\``,
    'where ID is',
  ],
  [
    'a duplicate whose error gives only the ID of something else',
    ['ec2/v1beta1 SecurityGroup', {}],
    exists(`The group already exists for vpc-${ID}`),
    'where ID is the ID that AWS gave it, which starts with "sg-"',
    ID,
  ],
  [
    'a duplicate whose error could quote a Secret',
    ['mq/v1beta1 Broker', { user: [{ passwordSecretRef: { name: 'a', key: 'b' } }] }],
    exists(`It already exists: b-${ID}`),
    "the id of Terraform's aws_mq_broker",
    ID,
  ],
  [
    'a demand for a field that the spec has',
    ['ec2/v1beta1 VPC', { region: 'a' }],
    { error: 'observe failed: The argument "region" is required, but no definition was found.' },
    'The spec has that',
    'Set what is missing',
  ],
  ['a duplicate that has a name', ['iam/v1beta1 Role', {}], exists('It already exists'), 'its plain name', 'gave it'],
])('%s', (_, [type, forProvider, spec], state, said, unsaid) => {
  const { message } = explained(type, forProvider, state, spec);
  expect(message).toMatch(said);
  expect(message).not.toMatch(unsaid);
});

test('a replacement names what refers to the resource, by its ID or its ARN, and nothing that only shares a name', () => {
  const group = (name) => managed('ec2/v1beta1', 'SecurityGroup', { name });
  const others = {
    db: managed('rds/v1beta3', 'Instance', { vpcSecurityGroupIds: ['sg-1'] }),
    share: managed('ram/v1beta1', 'ResourceAssociation', { resourceArn: 'arn:aws:ec2:a:1:security-group/sg-1' }),
    queue: managed('sqs/v1beta1', 'Queue', { name: 'sg-1' }),
  };
  const atProvider = { id: 'sg-1', arn: 'arn:aws:ec2:a:1:security-group/sg-1', name: 'old' };
  const observed = {
    group: observe(group('new'), { atProvider, error: refusedUpdate('name') }),
    ...Object.fromEntries(Object.entries(others).map(([key, one]) => [key, observe(one)])),
  };
  for (const enabled of [true, false]) {
    const input = { rules: { immutable: { enabled } } };
    const { message } = pass({ input, desired: { group: group('new'), ...others }, observed });
    expect(message).toContain('at the new one: "db" and "share".');
  }
});

describe('a resource that the provider reports as paused', () => {
  const queue = managed('sqs/v1beta1', 'Queue', {});
  const codesWith = (annotations) => {
    const it = observe(queue, { annotations });
    it.status.conditions[1] = { type: 'Synced', status: 'False', reason: 'ReconcilePaused' };
    const { state, codes } = pass({ desired: { it: queue }, observed: { it } });
    return [state, ...codes];
  };

  test('is not green once nothing pauses it', () => expect(codesWith({})).toEqual(['Progressing', 'PauseLingers']));

  test('is only noted while it is paused', () =>
    expect(codesWith({ 'crossplane.io/paused': 'true' })).toEqual(['Converged', 'Paused']));
});
