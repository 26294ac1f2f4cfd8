import { describe, expect, test } from 'vitest';
import { explain } from '../../src/rules/explain.ts';
import { RULES } from '../../src/rules/index.ts';
import { pass } from '../support/pass.ts';
import {
  PARAMETERS,
  PROVIDER_ERRORS,
  refusedUpdate,
  REQUEST_ID,
  sdkV1,
  sdkV2,
  SECRET,
} from '../support/provider-errors.ts';
import { managed, observe, P } from '../support/resources.ts';
import { passOnOne } from '../support/rule-pass.ts';

const instance = managed('ec2/v1beta2', 'Instance', PARAMETERS);
const ONLY_EXPLAIN = Object.fromEntries(RULES.map(({ name }) => [name, { enabled: name === 'explain' }]));
const DENIED = sdkV2('update', 'AccessDenied', 'No.');
const THROTTLED = sdkV2('observe', 'Throttling', 'Rate exceeded');

const explained = passOnOne(pass);

describe('known errors', () => {
  test.each(PROVIDER_ERRORS)('$code: $name', ({ code, error, names, type }) => {
    const resource = managed(...type, PARAMETERS);
    const out = explained(resource, { error, ready: false }, { input: { rules: ONLY_EXPLAIN } });
    expect(out.codes).toEqual([code]);
    expect(out.state).toBe(
      ['Throttled', 'ResourceBusy', 'WaitingForReference'].includes(code) ? 'Progressing' : 'Blocked',
    );
    expect(out.message).toContain(names);
    expect(out.message).toContain('`kubectl ');
    expect(out.message).not.toMatch(new RegExp(`${SECRET}|${REQUEST_ID}`));
    expect(out.resources).toEqual({ it: resource });
  });

  test('every cause has a case', () => {
    const causes = Object.keys(explain.findings).slice(0, Object.keys(explain.findings).indexOf('ErrorBeingMended'));
    expect(new Set(PROVIDER_ERRORS.map(({ code }) => code))).toEqual(new Set(causes));
  });

  test("MSK's 403 for a plain name is not reported as a permissions error", () => {
    const codesFor = (name) => {
      const cluster = managed('kafka/v1beta3', 'Cluster', {});
      const annotations = { 'crossplane.io/external-name': name, [`${P}msk-identity.enabled`]: 'false' };
      return explained(cluster, { error: sdkV2('observe', 'AccessDeniedException', ''), annotations }).codes;
    };
    expect(codesFor('events')).toContain('BadExternalName');
    expect(codesFor('arn:aws:kafka:eu-west-1:123456789012:cluster/events/1')).toContain('AccessDenied');
  });

  test('a duplicate in an update is no reason to adopt another resource', () => {
    const { codes, message } = explained(instance, { error: sdkV2('update', 'CNAMEAlreadyExists', 'It is taken.') });
    expect(codes).toEqual(['AlreadyExists']);
    expect(message).not.toContain('external-name');
  });

  test.each([
    [false, true],
    [true, false],
  ])("S3's 403 on a bucket whose Ready is %s may mean a name that is taken: %s", (ready, isHinted) => {
    const out = explained(managed('s3/v1beta2', 'Bucket', {}), { ready, error: sdkV2('observe', 'Forbidden', '') });
    expect(out.message.includes('another account has this name')).toBe(isHinted);
  });

  test('a command names the namespace, and quotes what a shell would obey', () => {
    const out = explained(managed('sqs.m/v1beta1', 'Queue', {}), { error: 'odd', name: 'a;b' });
    expect(out.message).toContain("`kubectl describe 'queue.sqs.aws.m.upbound.io/a;b' -n shop`");
  });
});

test.each([
  [
    'its value',
    { engine: 'postgres', engineVersion: '15.3' },
    'InvalidInput',
    'Cannot move postgres from 15.7 to 15.3.',
    ['engineVersion'],
  ],
  ['a plain word in quotes', { role: 'app', path: 'the' }, 'NoSuchEntity', "Cannot find the role 'app'", ['role']],
  ['a number', { priority: 10, weight: 1 }, 'PriorityInUse', 'Priority 10 is held by 1 rule', ['priority']],
  ['an item of its list', { subnetIds: ['s-1', 's-2'] }, 'InvalidSubnet', 'Bad: [s-2]', ['subnetIds']],
  ['a value in its block', { rule: [{ arn: 'a:1' }, { arn: 'a:2' }] }, 'InvalidInput', 'Bad: a:2', ['rule[1].arn']],
  ['the code', { dbSubnetGroupName: 'a', name: 'b' }, 'DBSubnetGroupNotFoundFault', 'None.', ['dbSubnetGroupName']],
  ['the end of the code', { assumeRolePolicy: '{}' }, 'MalformedPolicyDocument', 'Syntax.', ['assumeRolePolicy']],
  ['no part of a longer value', { region: 'eu-west-1' }, 'InvalidInput', 'Bad zone eu-west-1z', []],
  ['no tag or reference', { tags: { a: 'x-1' }, vpcIdRef: { name: 'x-1' } }, 'InvalidInput', 'Bad: x-1', []],
  ['no status code', { size: 400 }, 'InvalidParameterValue', 'No.', []],
])('the field that AWS refuses is found by %s', (_, forProvider, code, said, fields) => {
  for (const dialect of [sdkV1, sdkV2]) {
    const { message } = explained(managed('sqs/v1beta1', 'Queue', forProvider), {
      error: dialect('create', code, said),
    });
    expect(message.match(/(?<=spec\.forProvider\.)\S+/g) ?? []).toEqual(fields);
  }
});

test.each([
  [
    'what a refused update changes, if the provider copied it',
    'eks/v1beta2 Addon',
    {},
    {
      lateInit: { addonVersion: 'a' },
      atProvider: { addonVersion: 'b' },
      error: sdkV2('update', 'InvalidParameterException', 'No.'),
    },
    'The provider itself copied spec.forProvider.addonVersion into the spec: run `kubectl patch',
  ],
  [
    'no removal that would lift a protection',
    'rds/v1beta3 Instance',
    {},
    {
      lateInit: { deletionProtection: true },
      atProvider: { deletionProtection: true },
      error: sdkV2('update', 'InvalidParameterCombination', 'Not with DeletionProtection.'),
    },
    'state the value that you want, since removing the field would reset it',
  ],
  [
    'the copied side of a conflict whose other side the kind lacks',
    'sqs/v1beta1 Queue',
    {},
    { lateInit: { namePrefix: 'a' }, error: 'observe failed: "name_prefix": conflicts with no_such_field' },
    'The provider itself copied spec.forProvider.namePrefix',
  ],
  [
    'adoption where a range is taken',
    'ec2/v1beta1 Subnet',
    { cidrBlock: '10.0.1.0/24' },
    { ready: false, error: sdkV2('create', 'InvalidSubnet.Conflict', "The CIDR '10.0.1.0/24' is taken") },
    /adopt it: .* such as spec\.forProvider\.cidrBlock/,
  ],
  [
    'the kind that a reference looks for',
    'ec2/v1beta1 Subnet',
    { vpcIdSelector: { matchLabels: { a: 'b' } } },
    { ready: false, error: 'cannot resolve references: mg.Spec.ForProvider.VPCID: no resources matched selector' },
    'No VPC matches spec.forProvider.vpcIdSelector',
  ],
  [
    'the annotation that an import lacks',
    'ec2/v1beta1 VPC',
    {},
    { ready: false, error: 'observe failed: external resource does not exist' },
    'It has no crossplane.io/external-name annotation',
  ],
  [
    'an immutable block that AWS has added to',
    's3control/v1beta1 MultiRegionAccessPoint',
    { details: [{ region: [{ bucket: 'a' }] }] },
    {
      atProvider: { accountId: '', details: [{ region: [{ bucket: 'a', bucketAccountId: '1' }] }] },
      error: refusedUpdate('details'),
    },
    'see spec.forProvider.details.',
  ],
])('the advice names %s', (_, type, forProvider, state, said) => {
  expect(explained(managed(...type.split(' '), forProvider), state).message).toMatch(said);
});

describe('conditions', () => {
  test.each([
    ['a healthy resource', {}, []],
    ['one that is only not Ready yet', { ready: false }, []],
    ['a failed async operation, while Ready and Synced', { asyncError: DENIED }, ['AccessDenied']],
    ['the same error in both conditions', { error: DENIED, asyncError: DENIED }, ['AccessDenied']],
    ['throttling on top of a lasting error', { error: THROTTLED, asyncError: DENIED }, ['AccessDenied']],
    ['throttling on top of an unknown error', { error: THROTTLED, asyncError: 'odd' }, ['ProviderError']],
    ['an unknown error on top of a known one', { error: 'odd', asyncError: DENIED }, ['AccessDenied']],
  ])('%s', (_, state, codes) => {
    expect(explained(instance, state).codes).toEqual(codes);
  });

  test('Synced=False with no message is still Blocked', () => {
    const observed = { ...observe(instance), status: { conditions: [{ type: 'Synced', status: 'False' }] } };
    expect(pass({ desired: { it: instance }, observed: { it: observed } }).codes).toEqual(['ProviderError']);
  });

  test('a resource that is no longer desired, or is not an AWS managed resource, is ignored', () => {
    const config = { apiVersion: 'aws.upbound.io/v1beta1', kind: 'ProviderConfig', spec: {} };
    const observed = { gone: observe(instance, { error: DENIED }), config: observe(config, { error: DENIED }) };
    expect(pass({ input: { rules: ONLY_EXPLAIN }, desired: { config }, observed }).codes).toEqual([]);
  });

  test('a resource that another rule keeps as observed is explained too', () => {
    const out = pass({
      desired: { it: managed('ec2/v1beta2', 'Instance', { cpuOptions: [{}, {}] }) },
      observed: { it: observe(instance, { error: DENIED }) },
    });
    expect(out.codes).toEqual(['AccessDenied', 'TooManyBlocks']);
  });

  test.each([
    ['on the observed resource', instance, { annotations: { 'crossplane.io/paused': 'true' } }],
    ['by empty policies', managed('sqs/v1beta1', 'Queue', {}, { managementPolicies: [] }), {}],
  ])('a pause %s is a note, whatever its old error', (_, resource, state) => {
    const out = explained(resource, { ...state, asyncError: DENIED });
    expect([out.state, out.codes]).toEqual(['Converged', ['Paused']]);
  });
});

describe('immutable fields', () => {
  const refused = (forProvider, atProvider, field = 'name', request = { input: { rules: ONLY_EXPLAIN } }) =>
    explained(managed('ec2/v1beta1', 'Instance', forProvider), { atProvider, error: refusedUpdate(field) }, request);

  test('come from the comparison, whichever of them the provider names', () => {
    const [one, other] = ['ami', 'subnet_id'].map(
      (field) =>
        refused({ ami: 'b', subnetId: 'b', keyName: 'a' }, { ami: 'a', subnetId: 'a', keyName: 'a' }, field).message,
    );
    expect(one).toContain('see spec.forProvider.ami and spec.forProvider.subnetId.');
    expect(other).toBe(one);
  });

  test('are named inside a block', () => {
    const out = refused(
      { rootBlockDevice: [{ encrypted: true }] },
      { rootBlockDevice: [{ encrypted: false, iops: 3 }] },
    );
    expect(out.message).toContain('spec.forProvider.rootBlockDevice[0].encrypted.');
  });

  test.each([
    ['tags', { tags: { a: 'b' } }, { tags: { a: 'c' } }],
    ['the order of a list', { ids: ['a', 'b'] }, { ids: ['b', 'a'] }],
    [
      'defaults in a list of blocks',
      { rule: [{ a: 1 }, { a: 2 }] },
      {
        rule: [
          { a: 2, b: 1 },
          { a: 1, b: 1 },
        ],
      },
    ],
    ["JSON's formatting", { policy: '{ "a": 1, "b": [2] }' }, { policy: '{"b":[2],"a":1}' }],
    ['a completed version', { engineVersion: '14' }, { engineVersion: '14.9' }],
    ['an ARN for a name', { cluster: 'main' }, { cluster: 'arn:aws:ecs:eu-west-1:1:cluster/main' }],
    ['a field that AWS does not report', { region: 'eu-west-1' }, {}],
  ])('are not suspected for %s', (_, forProvider, atProvider) => {
    const out = refused({ ...forProvider, ami: 'b' }, { ...atProvider, ami: 'a' });
    expect(out.message).toContain('see spec.forProvider.ami.');
  });

  test('with no difference to see, are those that AWS does not report, whichever the provider names', () => {
    const [one, other] = ['ami', 'subnet_id'].map(
      (field) => refused({ ami: 'a', subnetId: 'a', keyName: 'a', monitoring: true }, { keyName: 'a' }, field).message,
    );
    expect(one).toContain('see spec.forProvider.ami and spec.forProvider.subnetId.');
    expect(other).toBe(one);
  });

  test('leave out a mutable field of the same edit, and take in one that was removed', () => {
    const role = managed('ec2/v1beta1', 'VPCEndpoint', { autoAccept: true });
    const atProvider = { autoAccept: false, serviceName: 'a', vpcEndpointType: 'Gateway' };
    expect(explained(role, { atProvider, error: refusedUpdate('service_name') }).message).toContain(
      'see spec.forProvider.serviceName.',
    );
  });
});

describe('references', () => {
  const NOT_FOUND = 'cannot get referenced resource: VPC.ec2.aws.upbound.io "main" not found';
  const NO_MATCH = 'no resources matched selector';
  const vpc = managed('ec2/v1beta1', 'VPC', {}, { name: 'main', labels: { role: 'main' } });
  const queue = managed('sqs/v1beta1', 'Queue', {}, { name: 'main' });
  const own = { vpcIdSelector: { matchControllerRef: true } };

  test.each([
    ['names a sibling', { vpcIdRef: { name: 'main' } }, NOT_FOUND, vpc, 'WaitingForReference'],
    ['names a sibling of another kind', { vpcIdRef: { name: 'main' } }, NOT_FOUND, queue, 'ReferenceNotFound'],
    ['selects a sibling', { vpcIdSelector: { matchLabels: { role: 'main' } } }, NO_MATCH, vpc, 'WaitingForReference'],
    ['has a typo in a label', { vpcIdSelector: { matchLabels: { role: 'mian' } } }, NO_MATCH, vpc, 'ReferenceNotFound'],
    ["selects the composite's own VPC", own, NO_MATCH, vpc, 'WaitingForReference'],
    ['selects a VPC that the composite lacks', own, NO_MATCH, queue, 'ReferenceNotFound'],
  ])('one that %s', (_, forProvider, said, sibling, code) => {
    const error = `cannot resolve references: mg.Spec.ForProvider.VPCID: ${said}`;
    const siblings = { desired: { sibling }, observed: { sibling: observe(sibling) } };
    const out = explained(managed('ec2/v1beta1', 'Subnet', forProvider), { error }, siblings);
    expect(out.codes).toEqual([code]);
    expect(out.message).toContain(`spec.forProvider.${Object.keys(forProvider)[0]}`);
  });

  test('two resources that lack the same target do not wait for each other', () => {
    const subnet = managed('ec2/v1beta1', 'Subnet', own);
    const stuck = observe(subnet, {
      ready: false,
      error: `cannot resolve references: mg.Spec.ForProvider.VPCID: ${NO_MATCH}`,
    });
    const out = pass({ desired: { a: subnet, b: subnet }, observed: { a: stuck, b: stuck } });
    expect(out.codes).toEqual(['ReferenceNotFound', 'ReferenceNotFound']);
  });
});

describe('silent faults', () => {
  const NO_LATE_INIT = ['Observe', 'Create', 'Update', 'Delete'];
  const named = { 'crossplane.io/external-name': 'vpc-1' };

  test.each([
    [
      'an assigned ID without LateInitialize',
      'ec2/v1beta1',
      'VPC',
      { managementPolicies: NO_LATE_INIT },
      ['IdNeverSaved'],
    ],
    ['the same, namespaced', 'ec2.m/v1beta1', 'VPC', { managementPolicies: NO_LATE_INIT }, ['IdNeverSaved']],
    ['an ID that the author gives', 'ec2/v1beta1', 'VPC', { managementPolicies: NO_LATE_INIT, annotations: named }, []],
    ['a kind that is known by its name', 'iam/v1beta1', 'Role', { managementPolicies: NO_LATE_INIT }, []],
    ['a resource that is never created', 'ec2/v1beta1', 'VPC', { managementPolicies: ['Observe'] }, []],
    [
      'Orphan with an explicit Delete',
      'iam/v1beta1',
      'Role',
      { deletionPolicy: 'Orphan', managementPolicies: NO_LATE_INIT },
      ['OrphanOverridden'],
    ],
    ['Orphan on a namespaced kind', 'iam.m/v1beta1', 'Role', { deletionPolicy: 'Orphan' }, ['OrphanOverridden']],
    ['Orphan with "*"', 'iam/v1beta1', 'Role', { deletionPolicy: 'Orphan', managementPolicies: ['*'] }, []],
    [
      'a set without Observe',
      'iam/v1beta1',
      'Role',
      { managementPolicies: ['Create', 'Update'] },
      ['UnsupportedPolicies'],
    ],
    ['"*" among others', 'iam/v1beta1', 'Role', { managementPolicies: ['*', 'Observe'] }, ['UnsupportedPolicies']],
    [
      'Update and Delete without Create',
      'iam/v1beta1',
      'Role',
      { managementPolicies: ['Observe', 'Update', 'Delete'] },
      ['UnsupportedPolicies'],
    ],
    [
      'a supported set in any order',
      'iam/v1beta1',
      'Role',
      { managementPolicies: ['Update', 'Observe', 'Update'] },
      [],
    ],
  ])('%s', (_, api, kind, spec, codes) => {
    const resource = managed(api, kind, {}, spec);
    const out = pass({ desired: { it: resource } });
    expect([out.state, out.codes, out.resources]).toEqual(['Converged', codes, { it: resource }]);
  });
});

describe('options', () => {
  const input = { rules: { explain: { holdReady: true } } };
  const annotated = (option, value) => ({ error: DENIED, annotations: { [`${P}explain.${option}`]: value } });

  test.each([
    ['readiness is left alone by default', { error: DENIED }, undefined, undefined],
    ['holdReady holds it while Blocked', { error: DENIED }, input, false],
    ['holdReady does not hold it while Progressing', { error: THROTTLED }, input, undefined],
    ['holdReady works as an annotation', annotated('holdReady', 'true'), undefined, false],
    ['Audit holds nothing', { error: DENIED }, { ...input, mode: 'Audit' }, undefined],
  ])('%s', (_, state, input, ready) => {
    const out = explained(instance, state, { input });
    expect([out.xrReady, out.ready.it, out.resources]).toEqual([ready, ready, { it: instance }]);
  });

  test('an annotation turns the rule off for one resource', () => {
    expect(explained(instance, annotated('enabled', 'false')).state).toBe('Converged');
  });
});

test('a value that is quoted where a field would be is not printed as one', () => {
  const out = explained(instance, { error: 'create failed: "hunter2" is an invalid password' });
  expect([out.codes, out.message.includes('hunter2')]).toEqual([['ProviderError'], false]);
});

test.each([
  [sdkV2('update', 'BadRequestException', 'The cluster is in the UPDATING state.'), 'ResourceBusy'],
  [sdkV2('update', 'InvalidStateException', 'The resource is being modified.'), 'ResourceBusy'],
  ['referenced field was empty (referenced resource may not yet be ready)', 'WaitingForReference'],
])('%s passes by itself', (error, code) => {
  expect(explained(instance, { error }).codes).toEqual([code]);
});

test('an error that a rule is fixing does not hide one that stops the provider', () => {
  const out = explained(managed('rds/v1beta1', 'ClusterInstance', {}), {
    asyncError: 'The requested DB Instance will be a member of a DB Cluster. Set backup window for the DB Cluster.',
    error: 'connect failed: ProviderConfig.aws.upbound.io "prod" not found',
  });
  expect([out.state, out.codes]).toEqual(['Blocked', ['ProviderConfigMissing']]);
});

describe('advice that fits', () => {
  const EXTERNAL_NAME = 'crossplane.io/external-name';
  const named = (name) => ({ annotations: { [EXTERNAL_NAME]: name } });
  const TAKEN = sdkV2('create', 'AlreadyExistsException', 'It already exists.');
  const MISSING = 'observe failed: external resource does not exist';

  test.each([
    [
      'a duplicate that is named already',
      'sqs/v1beta1 Queue',
      {},
      { ...named('a'), error: TAKEN },
      'does not find it by',
      'annotate',
    ],
    [
      'a duplicate of itself',
      'sqs/v1beta1 Queue',
      {},
      { ...named('a'), atProvider: { id: 'a' }, error: TAKEN },
      'lost track',
      'another name',
    ],
    [
      'a duplicate of itself with no name',
      'ec2/v1beta1 VPC',
      {},
      { atProvider: { id: 'a' }, error: TAKEN },
      'external-name=a`',
      'another name',
    ],
    ['a fault that a release fixed', 'kms/v1beta1 Alias', {}, { error: TAKEN }, 'Before v0.37.0', 'v2.'],
    ['no old fault on a namespaced kind', 'kms.m/v1beta1 Alias', {}, { error: TAKEN }, 'adopt it', 'Before v'],
    [
      'an import by ARN',
      'ecs.m/v1beta1 TaskDefinition',
      {},
      { ...named('arn:aws:ecs:x'), error: MISSING },
      'Before v2.6.0',
      'annotate',
    ],
    ...['Ingress', 'Egress'].map((direction) => [
      `an ${direction} rule on provider v2.5.0`,
      `ec2.m/v1beta1 SecurityGroup${direction}Rule`,
      {},
      { error: 'observe failed: read resource request failed: Missing Resource Identity After Read: The Terraform' },
      'in v2.5.0. The spec is valid: upgrade the provider to v2.6.0',
      'Before v',
    ]),
    [
      'a kind with no region',
      'iam.m/v1beta1 Group',
      {},
      { error: 'connect failed: [{0 invalid AWS Region:   []}]' },
      'Before v2.1.0',
      'forProvider.region',
    ],
    [
      'a sensitive field',
      'rds/v1beta3 Instance',
      {},
      { error: 'apply failed: "password": required field is not set' },
      'passwordSecretRef.',
      'password.',
    ],
    [
      'a reference into the wrong API group',
      'ec2.m/v1beta1 Subnet',
      { vpcIdRef: { name: 'a' } },
      {
        error:
          'cannot resolve references: mg.Spec.ForProvider.VPCID: cannot get referenced resource: VPC.ec2.aws.upbound.io "a" not found',
      },
      'cluster-scoped kinds',
      'Create the target',
    ],
    [
      'a value that a reference gave',
      'rds/v1beta3 Instance',
      { kmsKeyIdRef: { name: 'a' } },
      { lateInit: { kmsKeyId: 'k-1' }, error: 'refresh failed: "kms_key_id" (k-1) is an invalid ARN' },
      'A reference filled in spec.forProvider.kmsKeyId',
      'Correct',
    ],
    [
      'a block that the provider wrote',
      'fsx/v1beta2 WindowsFileSystem',
      {},
      {
        lateInit: { diskIopsConfiguration: { iops: 96, mode: 'A' } },
        error: sdkV2('update', 'BadRequest', 'Bad DiskIopsConfiguration: no IOPS here.'),
      },
      '"path":"/spec/forProvider/diskIopsConfiguration"}]',
      'correct',
    ],
    [
      'the changed one of two quoted values',
      'opensearch/v1beta2 Domain',
      { engineVersion: 'OS_2.9', ipAddressType: 'ipv4-x' },
      {
        atProvider: { engineVersion: 'OS_2.9', ipAddressType: 'ipv4' },
        error: sdkV2('update', 'ValidationException', 'OS_2.9 lacks ipv4-x'),
      },
      'refuses spec.forProvider.ipAddressType (',
      'engineVersion',
    ],
    [
      'a database',
      'rds/v1beta3 Instance',
      {},
      { error: refusedUpdate('db_name') },
      'start without the data',
      'then remove',
    ],
    [
      'a rule',
      'ec2/v1beta1 SecurityGroupRule',
      {},
      { error: refusedUpdate('to_port') },
      'once it is gone',
      'remove this one last',
    ],
  ])('%s', (_, type, forProvider, state, said, unsaid) => {
    const { message } = explained(
      managed(...type.split(' '), forProvider),
      { ready: false, ...state },
      { input: { rules: ONLY_EXPLAIN } },
    );
    expect(message).toContain(said);
    expect(message).not.toContain(unsaid);
  });
});

describe('a fix that is already in the spec', () => {
  const REFUSED = sdkV2(
    'create',
    'InvalidParameterCombination',
    'It will be a member of a DB Cluster. Set backup window for the DB Cluster.',
  );
  const reader = managed('rds/v1beta1', 'ClusterInstance', {});
  const codeAt = (state, observedGeneration?) => {
    const observed = observe(reader, {
      ready: false,
      lateInit: { preferredBackupWindow: '', engineVersion: '' },
      ...state,
    });
    observed.metadata.generation = 3;
    Object.assign(observed.status.conditions[1], { observedGeneration });
    return pass({ desired: { reader }, observed: { reader: observed } }).codes[0];
  };

  test('awaits a retry while an operation may be running, or the provider has not seen it', () => {
    expect([codeAt({ asyncError: REFUSED }), codeAt({ error: REFUSED }, 2)]).toEqual([
      'FixAwaitsRetry',
      'FixAwaitsRetry',
    ]);
  });

  test('has not worked once the provider fails on it', () => {
    expect(codeAt({ error: REFUSED }, 3)).toBe('SettingBelongsToCluster');
  });
});
