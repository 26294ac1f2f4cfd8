import { describe, expect, test } from 'vitest';
import { refusedUpdate, sdkV2 } from '../support/provider-errors.ts';
import { managed, observe, P } from '../support/resources.ts';
import { passOf, passOnOne, PAUSED } from '../support/rule-pass.ts';

const pass = passOf('drift');
const kind = (type, forProvider, spec?) => managed(...type.split(' '), forProvider, spec);
const live = passOnOne(pass);

const J = JSON.stringify;
const EXTERNAL_NAME = 'crossplane.io/external-name';
const KEY = 'arn:aws:kms:eu-west-1:123456789012:key/k-1';
const statement = (Action) => [{ Effect: 'Allow', Action, Resource: '*' }];
const [BARE, VERSIONED] = [J({ Statement: statement('a') }), J({ Version: '2008-10-17', Statement: statement('a') })];
const parameter = (value, applyMethod?) => ({ parameter: [{ name: 'a', value, ...(applyMethod && { applyMethod }) }] });
const SSE = 's3/v1beta2 BucketServerSideEncryptionConfiguration';

describe('fixes', () => {
  test.each([
    ['PolicyVersionAdded', 'sns/v1beta1 Topic', { policy: BARE }, { policy: VERSIONED }],
    ['PolicyVersionAdded', 'ecr.m/v1beta1 RepositoryPolicy', { policy: BARE }, { policy: VERSIONED }],
    [
      'PolicyVersionAdded',
      'iam/v1beta1 Role',
      { inlinePolicy: [{ name: 'a', policy: BARE }] },
      { inlinePolicy: [{ name: 'a', policy: VERSIONED }] },
    ],
    ['NameRespelled', 'route53/v1beta2 Record', { name: 'a.example.' }, { name: 'a.example' }],
    ['NameRespelled', 'docdb/v1beta1 Cluster', { dbSubnetGroupName: 'Shop' }, { dbSubnetGroupName: 'shop' }],
    ['NameRespelled', 'ec2/v1beta1 EBSVolume', { kmsKeyId: 'k-1' }, { kmsKeyId: KEY }],
    [
      'NameRespelled',
      'ec2/v1beta2 Instance',
      { rootBlockDevice: { kmsKeyId: 'k-1' } },
      { rootBlockDevice: { kmsKeyId: KEY } },
    ],
    [
      'NameRespelled',
      'ec2/v1beta1 Instance',
      { rootBlockDevice: [{ kmsKeyId: 'k-1' }] },
      { rootBlockDevice: [{ kmsKeyId: KEY }] },
    ],
    [
      'AwsValueAdded',
      'kafka/v1beta2 Cluster',
      { clientAuthentication: [{ unauthenticated: true }] },
      { clientAuthentication: [{ unauthenticated: true, tls: [{}] }] },
    ],
    ['ApplyMethodAligned', 'rds/v1beta1 ClusterParameterGroup', parameter('1'), parameter('1', 'pending-reboot')],
    [
      'ApplyMethodAligned',
      'neptune/v1beta1 ParameterGroup',
      parameter('1', 'pending-reboot'),
      parameter('1', 'immediate'),
    ],
    [
      'AwsValueAdded',
      SSE,
      { rule: [{ bucketKeyEnabled: true }] },
      { rule: [{ bucketKeyEnabled: true, blockedEncryptionTypes: ['SSE-C'] }] },
    ],
    ['EngineUpgradeFollowed', 'rds/v1beta3 Instance', { engineVersion: '14.7' }, { engineVersion: '14.10' }],
    ['EngineUpgradeFollowed', 'neptune/v1beta2 Cluster', { engineVersion: '1.3.1.0' }, { engineVersion: '1.3.2.1' }],
  ])('%s on %s states what AWS has, and stays', (code, type, stated, atProvider) => {
    const it = kind(type, stated);
    const first = live(it, { atProvider });
    expect([first.state, first.codes, first.forProvider('it')]).toEqual(['Converged', [code], atProvider]);
    const next = pass({ desired: { it }, observed: { it: observe(first.resources.it, { atProvider }) } });
    expect([next.resources, next.codes]).toEqual([first.resources, [code]]);
    for (const state of [{ annotations: PAUSED }, { deleting: true }]) {
      const later = (applied) =>
        pass({ desired: { it }, observed: { it: observe(applied, { atProvider, ...state }) } });
      expect([later(first.resources.it).resources, later(it).resources]).toEqual([first.resources, { it }]);
    }
  });

  test("MSK's tls block, which an object's status always has, is stated only once an empty update is refused", () => {
    const it = kind('kafka/v1beta3 Cluster', { clientAuthentication: { sasl: { iam: true } } });
    const atProvider = { clientAuthentication: { sasl: { iam: true }, tls: {} } };
    expect(live(it, { atProvider }).forProvider('it')).toEqual(it.spec.forProvider);

    const error = 'BadRequestException: The request does not include any updates to the security setting.';
    const first = live(it, { atProvider, error });
    expect(first.forProvider('it')).toEqual(atProvider);
    const next = pass({ desired: { it }, observed: { it: observe(first.resources.it, { atProvider }) } });
    expect([next.state, next.resources]).toEqual(['Converged', first.resources]);
  });

  test.each([
    ['another policy', 'sns/v1beta1 Topic', { policy: J({ Statement: statement('b') }) }, { policy: VERSIONED }],
    [
      'a Version that would make text a variable',
      'sns/v1beta1 Topic',
      { policy: J({ Statement: statement('${a}') }) },
      { policy: J({ Version: '2012-10-17', Statement: statement('${a}') }) },
    ],
    ['another key', 'ec2/v1beta1 EBSVolume', { kmsKeyId: '1' }, { kmsKeyId: KEY }],
    [
      "an alias of this account's for another's",
      'sqs/v1beta1 Queue',
      { kmsMasterKeyId: 'alias/a' },
      { kmsMasterKeyId: 'arn:aws:kms:eu-west-1:210987654321:alias/a' },
    ],
    [
      'a list that the author empties',
      SSE,
      { rule: [{ blockedEncryptionTypes: [] }] },
      { rule: [{ blockedEncryptionTypes: ['SSE-C'] }] },
    ],
    [
      'the removal of TLS authentication',
      'kafka/v1beta3 Cluster',
      { clientAuthentication: { sasl: { iam: true } } },
      { clientAuthentication: { tls: { certificateAuthorityArns: ['a'] } } },
    ],
    [
      'a way back to another engine',
      'elasticache/v1beta2 ReplicationGroup',
      { engine: 'redis', engineVersion: '7.1', authTokenUpdateStrategy: '' },
      { engine: 'valkey', engineVersion: '7.2' },
    ],
    ['a change of case in free text', 'rds/v1beta1 SubnetGroup', { description: 'A' }, { description: 'a' }],
    [
      'a new value of a parameter',
      'rds/v1beta1 ParameterGroup',
      parameter('2', 'immediate'),
      parameter('1', 'pending-reboot'),
    ],
    [
      'an encryption type that is not blocked',
      SSE,
      { rule: [{ bucketKeyEnabled: true }] },
      { rule: [{ blockedEncryptionTypes: ['NONE'] }] },
    ],
    ['an upgrade', 'rds/v1beta3 Instance', { engineVersion: '14.10' }, { engineVersion: '14.7' }],
    ['another major version', 'rds/v1beta3 Instance', { engineVersion: '8.0.32' }, { engineVersion: '8.4.1' }],
    ['a major version alone', 'rds/v1beta3 Instance', { engineVersion: '14' }, { engineVersion: '14.7' }],
  ])('%s is applied as written', (_, type, stated, atProvider) => {
    const it = kind(type, stated);
    expect(live(it, { atProvider }).resources).toEqual({ it });
  });

  test.each([
    ['paused', { annotations: PAUSED }],
    ['without Update', { managementPolicies: ['Observe', 'Create'] }],
  ])('a resource that is %s gets neither a fix nor a warning', (_, spec) => {
    const it = kind('sqs/v1beta1 Queue', { policy: BARE, delaySeconds: 1 }, spec);
    const out = live(it, { atProvider: { policy: VERSIONED, delaySeconds: 2 } });
    expect([out.codes, out.resources]).toEqual([[], { it }]);
  });

  test.each([
    [
      'rds/v1beta3 Instance',
      { engineVersion: '14.7' },
      { engineVersion: '14.10' },
      sdkV2('update', 'InvalidParameterCombination', 'Cannot find upgrade path from 14.10 to 14.7.'),
    ],
    ['ec2/v1beta1 EBSVolume', { kmsKeyId: 'k-1' }, { kmsKeyId: KEY }, refusedUpdate('kms_key_id')],
  ])('the error of a %s is being fixed', (type, stated, atProvider, error) => {
    const out = live(kind(type, stated), { atProvider, error });
    expect([out.state, out.forProvider('it')]).toEqual(['Progressing', atProvider]);
  });

  test('a version that the author lowers is held, and never reported green', () => {
    const atProvider = { engineVersion: '14.10' };
    const desired = { it: kind('rds/v1beta3 Instance', { engineVersion: '14.7' }) };
    const first = pass({
      desired,
      observed: { it: observe(kind('rds/v1beta3 Instance', atProvider), { atProvider }) },
    });
    const next = pass({ desired, observed: { it: observe(first.resources.it, { atProvider }) } });
    const later = (state) => pass({ desired, observed: { it: observe(first.resources.it, state) } });
    const [paused, restored] = [later({ atProvider, annotations: PAUSED }), later({ ready: false })];
    for (const out of [first, next, paused, restored]) {
      expect([out.state, out.codes, out.forProvider('it')]).toEqual(['Blocked', ['EngineDowngradeHeld'], atProvider]);
    }
  });

  test('a database that is gone from AWS may come back at any version', () => {
    const it = kind('rds/v1beta3 Instance', { engineVersion: '14.7' });
    const [engineVersion, error] = ['14.10', sdkV2('create', 'InvalidParameterCombination', 'No such version.')];
    const out = live(it, { lateInit: { engineVersion }, atProvider: { id: 'a', engineVersion }, ready: false, error });
    expect(out.resources).toEqual({ it });
  });

  describe.each([
    ['rds/v1beta2 Instance', {}, 'engineVersion', '14.7', '14.10'],
    ['eks/v1beta2 NodeGroup', {}, 'version', '1.29', '1.30'],
    ['lambda/v1beta2 Function', {}, 'sourceCodeHash', 'a', 'b'],
    ['ec2/v1beta2 LaunchTemplate', { updateDefaultVersion: true }, 'defaultVersion', 1, 2],
  ])('on a %s with %j, an outdated %s', (type, stated, field, old, now) => {
    const it = kind(type, stated);
    const state = (copied) => ({ lateInit: { [field]: copied }, atProvider: { [field]: now } });

    test('that the provider copied is refreshed for one pass', () => {
      const [first, next] = [live(it, state(old)), live(it, state(now))];
      expect([first.codes, first.forProvider('it')]).toEqual([['LateInitRefreshed'], { ...stated, [field]: now }]);
      expect([next.codes, next.resources]).toEqual([[], { it }]);
    });

    test('is not refreshed if the author states it, or while paused', () => {
      expect(live(kind(type, { ...stated, [field]: old }), state(old)).codes).not.toContain('LateInitRefreshed');
      expect(live(it, { ...state(old), annotations: PAUSED }).resources).toEqual({ it });
    });
  });

  test.each([
    ['eks/v1beta2 NodeGroup', 'version', '1.31', '1.30'],
    ['ec2/v1beta2 LaunchTemplate', 'defaultVersion', 1, 2],
  ])('on a %s, a %s of %s that the provider can apply is left to it', (type, field, copied, inAws) => {
    const it = kind(type, {});
    expect(live(it, { lateInit: { [field]: copied }, atProvider: { [field]: inAws } }).resources).toEqual({ it });
  });
});

describe('an ID that the provider never saves', () => {
  const managementPolicies = ['Observe', 'Create', 'Update', 'Delete'];
  const vpc = kind('ec2/v1beta1 VPC', {}, { managementPolicies });
  const saved = { [EXTERNAL_NAME]: 'vpc-1', [`${P}saved-id`]: 'vpc-1' };

  test.each([
    ['is saved', vpc, { atProvider: { id: 'vpc-1' } }, 'vpc-1'],
    ['stays through a restore', vpc, { annotations: saved, ready: false }, 'vpc-1'],
    ['stays while paused', vpc, { annotations: { ...saved, ...PAUSED } }, 'vpc-1'],
    ['stays while it is deleted', vpc, { annotations: saved, deleting: true }, 'vpc-1'],
    ['stays once LateInitialize is allowed', kind('ec2/v1beta1 VPC', {}), { annotations: saved }, 'vpc-1'],
    ['follows a resource that was created again', vpc, { annotations: saved, atProvider: { id: 'vpc-2' } }, 'vpc-2'],
    [
      "gives way to a person's",
      vpc,
      { annotations: { ...saved, [EXTERNAL_NAME]: 'vpc-3' }, atProvider: { id: 'vpc-1' } },
      undefined,
    ],
    ['is left to a provider that may save it', kind('ec2/v1beta1 VPC', {}), { atProvider: { id: 'vpc-1' } }, undefined],
    [
      'is saved for a provider that failed to save it',
      kind('ec2/v1beta1 VPC', {}),
      { atProvider: { id: 'vpc-1' }, annotations: { 'crossplane.io/external-create-succeeded': 'x' } },
      'vpc-1',
    ],
    [
      'is not the name of a kind that users name',
      kind('iam/v1beta1 Role', {}, { managementPolicies }),
      { atProvider: { id: 'a' } },
      undefined,
    ],
  ])('%s', (_, it, state, name) => {
    expect(live(it, state).resources.it.metadata?.annotations[EXTERNAL_NAME]).toBe(name);
  });

  test.each([[{ mode: 'Audit' }], [{ rules: { drift: { enabled: false } } }]])(
    'stays under the input %j, which saves none',
    (input) => {
      const nameUnder = (state) => live(vpc, state, { input }).resources.it.metadata?.annotations[EXTERNAL_NAME];
      expect([nameUnder({ annotations: saved }), nameUnder({ atProvider: { id: 'vpc-1' } })]).toEqual([
        'vpc-1',
        undefined,
      ]);
    },
  );
});

describe('warnings', () => {
  const group = (desiredSize) => ({ scalingConfig: { desiredSize } });

  test.each([
    [
      'Drifted',
      'sqs.m/v1beta1 Queue',
      { delaySeconds: 1 },
      { atProvider: { delaySeconds: 2 } },
      'spec.forProvider.delaySeconds, which the Composition states, differs from AWS',
    ],
    [
      'Drifted',
      'sqs.m/v1beta1 Queue',
      { delaySeconds: 1 },
      { atProvider: { delaySeconds: 2 } },
      'kubectl get events -n shop --field-selector involvedObject.name=shop-queue,',
    ],
    ['Drifted', 'route53/v1beta2 Record', { ttl: 5 }, { atProvider: { ttl: 60 } }, 'spec.forProvider.ttl'],
    [
      'Drifted',
      'rds/v1beta3 Instance',
      { instanceClass: 'b' },
      { atProvider: { instanceClass: 'a' } },
      'maintenance window',
    ],
    [
      'LateInitStale',
      'eks/v1beta2 NodeGroup',
      {},
      { lateInit: { releaseVersion: 'a' }, atProvider: { releaseVersion: 'b' } },
      '"path":"/spec/forProvider/releaseVersion"',
    ],
    [
      'LateInitStale',
      'ec2/v1beta2 LaunchTemplate',
      {},
      { lateInit: { defaultVersion: 1 }, atProvider: { defaultVersion: 2 } },
      'from v1.8.0',
    ],
    [
      'LateInitStale',
      'ec2/v1beta2 Route',
      {},
      { lateInit: { gatewayId: 'igw-1' }, atProvider: { gatewayId: '' } },
      'kubectl patch route.ec2',
    ],
    [
      'AutoscalerFight',
      'ecs/v1beta2 Service',
      {},
      { lateInit: { desiredCount: 1 }, atProvider: { desiredCount: 3 } },
      'state it in spec.initProvider, leave',
    ],
    [
      'AutoscalerFight',
      'eks/v1beta1 NodeGroup',
      { scalingConfig: [{ minSize: 1 }] },
      {
        lateInit: { scalingConfig: [{ minSize: 1, desiredSize: 1 }] },
        atProvider: { scalingConfig: [{ desiredSize: 3 }] },
      },
      'kubectl patch nodegroup.v1beta1.eks.aws.upbound.io/',
    ],
    [
      'LateInitStale',
      'sqs/v1beta1 Queue',
      {},
      { lateInit: { delaySeconds: 1 }, atProvider: { delaySeconds: 2 } },
      'state the value that you want',
    ],
    [
      'AutoscalerFight',
      'eks/v1beta2 NodeGroup',
      group(1),
      { atProvider: group(3) },
      'move the size to spec.initProvider',
    ],
    [
      'AutoscalerFight',
      'autoscaling/v1beta3 AutoscalingGroup',
      {},
      { lateInit: { desiredCapacity: 1 }, atProvider: { desiredCapacity: 3 } },
      'kubectl patch',
    ],
    [
      'FieldOwnsAll',
      'iam/v1beta1 Role',
      { managedPolicyArns: ['a'] },
      { atProvider: { managedPolicyArns: ['a', 'b'] } },
      'either this field or RolePolicyAttachment',
    ],
    [
      'FieldOwnsAll',
      'sns/v1beta1 Topic',
      {},
      { lateInit: { policy: VERSIONED }, atProvider: { policy: J({ Statement: statement('b') }) } },
      'TopicPolicy',
    ],
    [
      'AwsValueUnstated',
      'elbv2/v1beta2 LBTargetGroup',
      { healthCheck: { path: '/' } },
      { atProvider: { healthCheck: { path: '/', interval: 10 } } },
      'healthCheck.interval',
    ],
    [
      'BareTaskFamily',
      'ecs/v1beta2 Service',
      { taskDefinition: 'web' },
      { atProvider: { taskDefinition: 'web:3' } },
      'has no revision',
    ],
    [
      'EmptyListDropped',
      'lambda/v1beta2 Function',
      { layers: [] },
      { lateInit: { layers: undefined } },
      'spec.forProvider.layers',
    ],
    [
      'WarmThroughputUnstated',
      'dynamodb/v1beta2 Table',
      { globalSecondaryIndex: [{ name: 'a' }] },
      { atProvider: { globalSecondaryIndex: [{ name: 'a', warmThroughput: { readUnitsPerSecond: 20_000 } }] } },
      'v2.6.0',
    ],
    [
      'CredentialsUnset',
      'docdb/v1beta1 Cluster',
      { masterUsername: 'a' },
      { ready: false, annotations: { 'crossplane.io/external-create-pending': 'x' } },
      'needs spec.forProvider.masterPasswordSecretRef,',
    ],
  ])('%s on %s', (code, type, forProvider, state, said) => {
    const it = kind(type, forProvider);
    const out = live(it, state);
    expect([out.state, out.codes, out.resources]).toEqual(['Converged', [code], { it }]);
    expect(out.findings.find((one) => one.code === code).message).toContain(said);
  });

  test.each([
    [
      'a field with a hook that is not understood',
      'ec2/v1beta1 SecurityGroupRule',
      { protocol: '6' },
      { atProvider: { protocol: 'tcp' } },
    ],
    [
      'a name that ACM adds',
      'acm/v1beta2 Certificate',
      { subjectAlternativeNames: ['a'] },
      { atProvider: { subjectAlternativeNames: ['a', 'b'] } },
    ],
    [
      'a default inside a block',
      'elbv2/v1beta2 LBTargetGroup',
      { healthCheck: { path: '/' } },
      { atProvider: { healthCheck: { path: '/', enabled: true, interval: 30, timeout: 5 } } },
    ],
    [
      'a table that is billed by request',
      'dynamodb/v1beta2 Table',
      { readCapacity: 5 },
      { atProvider: { readCapacity: 0 } },
    ],
    ['an empty list that stays', 'lambda/v1beta2 Function', { layers: [] }, {}],
    [
      'a resource that is not Ready',
      'sqs/v1beta1 Queue',
      { delaySeconds: 1 },
      { ready: false, atProvider: { delaySeconds: 2 } },
    ],
    [
      'a resource with an error',
      'sqs/v1beta1 Queue',
      { delaySeconds: 1 },
      { asyncError: 'no', atProvider: { delaySeconds: 2 } },
    ],
    [
      'a value that this pass changes',
      'sqs/v1beta1 Queue',
      { delaySeconds: 3 },
      { lateInit: { delaySeconds: 1 }, atProvider: { delaySeconds: 2 } },
    ],
    [
      'a replica, which has no credentials',
      'rds/v1beta3 Instance',
      { replicateSourceDbRef: { name: 'a' } },
      { ready: false, annotations: { 'crossplane.io/external-create-pending': 'x' } },
    ],
  ])('none for %s', (_, type, forProvider, state) => {
    expect(live(kind(type, forProvider), state).codes).toEqual([]);
  });

  test('none for a spec that the provider has not seen yet', () => {
    const it = kind('sqs/v1beta1 Queue', { delaySeconds: 1 });
    const observed = observe(it, { atProvider: { delaySeconds: 2 } });
    observed.metadata.generation = 3;
    observed.status.conditions[1].observedGeneration = 2;
    expect(pass({ desired: { it }, observed: { it: observed } }).codes).toEqual([]);
  });

  test.each([
    ['v1beta2', (block) => block],
    ['v1beta1', (block) => [block]],
  ])('none for a size that only initProvider states (%s)', (version, wrap) => {
    const sized = (sizes) => ({ scalingConfig: wrap(sizes) });
    const it = kind(`eks/${version} NodeGroup`, sized({ minSize: 1 }), { initProvider: sized({ desiredSize: 1 }) });
    expect(live(it, { atProvider: sized({ minSize: 1, desiredSize: 4 }) }).codes).toEqual([]);
  });

  test("a field that another rule sets is not called the provider's", () => {
    const [arn, configuration] = [
      'arn:aws:kafka:a:1:configuration/c/1',
      kind('kafka/v1beta1 Configuration', {}, { name: 'c' }),
    ];
    const link = { arnRef: { name: 'c' } };
    const out = live(
      kind('kafka/v1beta3 Cluster', { configurationInfo: link }),
      {
        lateInit: { configurationInfo: { ...link, arn, revision: 2 } },
        atProvider: { configurationInfo: { arn, revision: 1 } },
      },
      {
        desired: { configuration },
        observed: { configuration: observe(configuration, { atProvider: { arn, latestRevision: 2 } }) },
      },
    );
    expect([out.codes, out.message]).toEqual([['Drifted'], expect.stringContaining('revision, which this step sets,')]);
  });

  test('no value is repeated', () => {
    const environment = (token) => ({ environment: { variables: { TOKEN: token } } });
    const { codes, message } = live(kind('lambda/v1beta2 Function', environment('hunter2')), {
      atProvider: environment('hunter3'),
    });
    expect([codes, message.includes('hunter')]).toEqual([['Drifted'], false]);
  });

  test('two resources that manage one thing', () => {
    const [a, b] = [1, 2].map((expiration) =>
      kind('s3/v1beta1 BucketAccelerateConfiguration', { status: `s${expiration}` }),
    );
    const atProvider = { id: 'files', status: 's2' };
    const out = live(a, { atProvider }, { desired: { b }, observed: { b: observe(b, { name: 'b', atProvider }) } });
    expect([out.codes, out.message]).toEqual([['ManagedTwice'], expect.stringContaining('"b" manages')]);
  });
});

describe('a lowered engine version', () => {
  const desiring = (type, engineVersion) => ({ it: kind(type, { engineVersion }) });
  const from = (type, engineVersion, atProvider) => ({ it: observe(kind(type, { engineVersion }), { atProvider }) });

  test.each([
    ['rds/v1beta3 Instance', '15.4', '15.8', '15.4'],
    ['rds.m/v1beta1 Instance', '15.4', '16.1', '15.4'],
    ['rds/v1beta2 Cluster', '15.6', '15.8', '15.4'],
    ['elasticache.m/v1beta1 Cluster', '7.0', '7.1', '7.0.7'],
  ])(
    'calls off a pending upgrade of a %s, and is not green until AWS agrees',
    (type, stated, pending, engineVersionActual) => {
      const desired = desiring(type, stated);
      const outcomeOf = (inSpec, engineVersion) => {
        const out = pass({ desired, observed: from(type, inSpec, { engineVersion, engineVersionActual }) });
        expect(out.resources).toEqual(desired);
        return [out.state, ...out.codes];
      };
      expect(outcomeOf(pending, pending)).toEqual(['Progressing', 'EngineUpgradeCalledOff']);
      expect(outcomeOf(stated, pending)).toEqual(['Blocked', 'EngineUpgradeStillPending']);
      expect(outcomeOf(stated, stated)).toEqual(['Converged']);
    },
  );

  test.each([
    ['rds.m/v1beta1 Instance', '15.2', { engineVersion: '15.4', engineVersionActual: '15.4' }, '15.4'],
    ['rds.m/v1beta1 Cluster', '14.9', { engineVersion: '15.4' }, '15.4'],
    ['rds/v1beta3 Instance', '15.2', { engineVersion: '15.8', engineVersionActual: '15.4' }, '15.4'],
    ['elasticache.m/v1beta1 Cluster', '7.0', { engineVersion: '7.1', engineVersionActual: '7.1.0' }, '7.1'],
  ])('of a %s to %s is held at the version that runs', (type, stated, atProvider, running) => {
    const desired = desiring(type, stated);
    const first = pass({ desired, observed: from(type, atProvider.engineVersion, atProvider) });
    const observed = { it: observe(first.resources.it, { atProvider }) };
    for (const out of [first, pass({ desired, observed })]) {
      expect([out.state, out.codes[0], out.forProvider('it').engineVersion]).toEqual([
        'Blocked',
        'EngineDowngradeHeld',
        running,
      ]);
    }
    expect(pass({ desired: desiring(type, atProvider.engineVersion), observed }).state).toBe('Converged');
  });

  test.each(['rds/v1beta3 Instance', 'rds.m/v1beta1 Instance'])(
    'of a major version that AWS has left warns on a %s, and blocks once the author changes it',
    (type) => {
      const atProvider = { engineVersion: '16.3', engineVersionActual: '16.3' };
      const [observed, desired] = [from(type, '15.4', atProvider), desiring(type, '15.4')];
      const same = pass({ desired, observed });
      expect([same.state, same.codes, same.resources]).toEqual(['Converged', ['EngineVersionBehind'], desired]);

      const first = pass({ desired: desiring(type, '15.6'), observed });
      const held = { it: observe(first.resources.it, { atProvider }) };
      for (const out of [first, pass({ desired: desiring(type, '15.6'), observed: held })])
        expect([out.state, out.codes]).toEqual(['Blocked', ['EngineDowngradeHeld']]);
      for (const version of ['15.4', '16.3'])
        expect(pass({ desired: desiring(type, version), observed: held }).state).toBe('Converged');
    },
  );

  test.each([
    ['an upgrade that is pending', { engineVersion: '15.4', engineVersionActual: '15.2' }],
    ["AWS's own upgrade, which the provider accepts", { engineVersion: '15.5', engineVersionActual: '15.5' }],
  ])('is not seen in %s', (_, atProvider) => {
    const type = 'rds.m/v1beta1 Instance';
    const desired = desiring(type, '15.4');
    const out = pass({ desired, observed: from(type, '15.4', atProvider) });
    expect([out.state, out.resources]).toEqual(['Converged', desired]);
  });
});

describe("a listener rule's actions", () => {
  const [arn, other] = ['a', 'b'].map(
    (name) => `arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/${name}/1`,
  );
  const rule = (action, version = 'v1beta2') => kind(`elbv2/${version} LBListenerRule`, { action: [action] });
  const [type, stickiness] = ['forward', { duration: 3600 }];
  const [forward, selector] = [{ targetGroup: [{ arn, weight: 1 }] }, { matchControllerRef: true }];
  const after = (it, written, inAws = written) =>
    live(it, { lateInit: { action: [written] }, atProvider: { action: [inAws] } });

  test.each([
    ['its order', { type: 'fixed-response', fixedResponse: { statusCode: '404' } }, { order: 1 }],
    ['an empty block', { type, targetGroupArn: arn }, { order: 1, forward: {} }],
    ['the group as a block', { type, targetGroupArn: arn }, { order: 1, forward: { ...forward, stickiness } }],
    ['the group as an ARN', { type, forward }, { order: 1, targetGroupArn: arn, forward: { ...forward, stickiness } }],
    [
      'a block in a list',
      { type, forward: [forward] },
      { order: 1, forward: [{ ...forward, stickiness: [stickiness] }] },
      'v1beta1',
    ],
    [
      'what a selector gave',
      { type, targetGroupArnSelector: selector },
      { order: 1, targetGroupArn: arn, targetGroupArnRef: { name: 'a' } },
    ],
  ])('keep %s once the provider has written it, and only then', (_, stated, added, version = undefined) => {
    const [it, written] = [rule(stated, version), { ...stated, ...added }];
    const out = after(it, written);
    expect([out.state, out.codes, out.resources.it]).toEqual(['Converged', ['LateInitKept'], rule(written, version)]);
    expect(after(it, stated, written).resources).toEqual({ it });
  });

  test.each([
    ['another group', { type, targetGroupArn: other }, { type, targetGroupArn: arn, forward }],
    [
      'another group in a block',
      { type, forward: { targetGroup: [{ arn: other }] } },
      { type, targetGroupArn: arn, forward },
    ],
    [
      'another reference',
      { type, targetGroupArnRef: { name: 'b' } },
      { type, targetGroupArnRef: { name: 'a' }, targetGroupArn: arn },
    ],
    ['the end of stickiness', { type, forward }, { type, forward: { ...forward, stickiness: { enabled: true } } }],
  ])('let %s through', (_, stated, before) => {
    expect(after(rule(stated), { ...before, order: 1 }).resources.it).toEqual(rule({ ...stated, order: 1 }));
  });

  test('do not keep a block that the author replaces with the ARN', () => {
    const it = rule({ type, targetGroupArn: arn });
    expect(after(it, { type, forward }).resources).toEqual({ it });
  });
});
