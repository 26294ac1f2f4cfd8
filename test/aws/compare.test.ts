import { describe, expect, test } from 'vitest';
import { differences, differencesFromAws, differencesOnTakeover } from '../../src/aws/compare.ts';
import { formatPath } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { managed, observe } from '../support/resources.ts';

const shown = (found) => found.map(({ path, isCertain }) => formatPath(path) + (isCertain ? '' : '?'));
const kindOf = (type, forProvider = {}) => managed(`${type.split('/')[0]}.m/v1beta1`, type.split('/')[1], forProvider);
const fromAws = (type, forProvider, atProvider) =>
  shown(differencesFromAws(Manifest.of(observe(kindOf(type, forProvider), { atProvider }))));

const J = JSON.stringify;
const policy = (statement) => J({ Version: '2012-10-17', Statement: statement });
const ROLE = 'arn:aws:iam::123456789012:role/app';

describe('with AWS', () => {
  test.each([
    ['a value', 'sqs/Queue', { delaySeconds: 1 }, { delaySeconds: 2 }, ['delaySeconds']],
    ['a number and its text', 'ecs/TaskDefinition', { cpu: 256 }, { cpu: '256' }, []],
    ['a field that AWS does not report', 'sqs/Queue', { delaySeconds: 1 }, {}, []],
    ['a field that is not stated', 'sqs/Queue', { delaySeconds: null }, { delaySeconds: 2 }, []],
    ['a blank computed field', 'rds/ClusterInstance', { engineVersion: '' }, { engineVersion: '15.5' }, []],
    ['a key that a map lacks', 'sqs/Queue', { tags: { a: '1', b: '2' } }, { tags: { b: '2', c: '3' } }, ['tags.a']],
    [
      'the order of a set',
      'ecs/Service',
      { networkConfiguration: { subnets: ['a', 'b', 'a'] } },
      { networkConfiguration: { subnets: ['b', 'a'] } },
      [],
    ],
    ['the order of a list', 'lambda/Function', { layers: ['a', 'b'] }, { layers: ['b', 'a'] }, ['layers']],
    [
      'a list for a block',
      'eks/NodeGroup',
      { scalingConfig: [{ minSize: 1 }] },
      { scalingConfig: { minSize: 2 } },
      ['scalingConfig[0].minSize'],
    ],
    [
      'a block for a list',
      'eks/NodeGroup',
      { scalingConfig: { minSize: 1 } },
      { scalingConfig: [{ minSize: 2 }] },
      ['scalingConfig.minSize'],
    ],
    ['a block of zeros', 'lambda/Function', { vpcConfig: [{ subnetIds: [] }] }, { vpcConfig: [] }, []],
    [
      'a block too many',
      'eks/NodeGroup',
      { taint: [{ key: 'a' }] },
      { taint: [{ key: 'a' }, { key: 'b' }] },
      ['taint'],
    ],
    [
      'one field in a shuffled set of blocks',
      'eks/NodeGroup',
      {
        taint: [
          { key: 'a', value: '1' },
          { key: 'b', value: '2' },
        ],
      },
      {
        taint: [
          { key: 'b', value: '3' },
          { key: 'a', value: '1', effect: 'NO_SCHEDULE' },
        ],
      },
      ['taint[1].value'],
    ],
    [
      'a block that matches two',
      'eks/NodeGroup',
      { taint: [{ key: 'a' }, { key: 'a', value: '1' }] },
      {
        taint: [
          { key: 'a', value: '1' },
          { key: 'a', value: '2' },
        ],
      },
      [],
    ],
    ['case, where the provider ignores it', 'kinesis/Stream', { encryptionType: 'kms' }, { encryptionType: 'KMS' }, []],
    ['case elsewhere', 'iam/Role', { description: 'a' }, { description: 'A' }, ['description']],
    ['an ARN that the provider takes for its name', 'glue/Crawler', { role: ROLE }, { role: 'app' }, []],
    ['an ARN for a name elsewhere', 'lambda/Function', { role: 'app' }, { role: ROLE }, ['role']],
    ['a completed version', 'docdb/Cluster', { engineVersion: '5' }, { engineVersion: '5.0.0' }, ['engineVersion?']],
    ['a hook that is not understood', 'ec2/SecurityGroupRule', { protocol: '6' }, { protocol: 'tcp' }, ['protocol?']],
    [
      'a policy in another form',
      'iam/Role',
      {
        assumeRolePolicy: policy({ Sid: '', Action: ['b', 'a'], Resource: ['*'], Principal: { AWS: '123456789012' } }),
      },
      {
        assumeRolePolicy: policy([
          { Action: ['a', 'b'], Resource: '*', Principal: { AWS: 'arn:aws:iam::123456789012:root' } },
        ]),
      },
      [],
    ],
    [
      'a policy without its condition',
      'iam/Policy',
      { policy: policy({ Action: 'a' }) },
      { policy: policy({ Action: 'a', Condition: { Bool: { a: true } } }) },
      ['policy'],
    ],
    [
      'a document that AWS completed',
      'sqs/Queue',
      { redrivePolicy: J({ a: '1' }) },
      { redrivePolicy: J({ a: 1, b: 2 }) },
      ['redrivePolicy?'],
    ],
    [
      'a document with another value',
      'sqs/Queue',
      { redrivePolicy: J({ a: [{ b: 1 }] }) },
      { redrivePolicy: J({ a: [{ b: 2 }] }) },
      ['redrivePolicy'],
    ],
    [
      'containers with their defaults',
      'ecs/TaskDefinition',
      { containerDefinitions: J([{ name: 'a', image: 'a' }]) },
      { containerDefinitions: J([{ name: 'a', image: 'a', cpu: 0, essential: true, environment: [] }]) },
      [],
    ],
    [
      'text nested without end',
      'iam/Policy',
      { policy: `${'['.repeat(1e5)}${']'.repeat(1e5)}` },
      { policy: '[]' },
      ['policy?'],
    ],
    ['a kind with no facts', 'nothing/Known', { ids: ['a', 'b'], size: 1 }, { ids: ['b', 'a'], size: 2 }, ['size']],
  ])('%s', (_, type, forProvider, atProvider, paths) => {
    expect(fromAws(type, forProvider, atProvider)).toEqual(paths);
  });
});

test('between two specs, a new field and a reference count, and a zero does not', () => {
  const stated = { cidrBlock: 'a', vpcIdRef: { name: 'b' }, mapPublicIpOnLaunch: false };
  expect(differences(Manifest.of(kindOf('ec2/Subnet')), stated, { vpcIdRef: { name: 'a' } })).toMatchObject([
    { path: ['cidrBlock'], stated: 'a', actual: undefined },
    { path: ['vpcIdRef', 'name'], stated: 'b', actual: 'a' },
  ]);
});

describe('a takeover', () => {
  const resets = (type, forProvider, atProvider, initProvider) => {
    const wanted = kindOf(type, forProvider);
    const manifest = Manifest.of({ ...wanted, spec: { ...wanted.spec, initProvider } });
    return shown(differencesOnTakeover(manifest, Manifest.of(observe(wanted, { atProvider }))));
  };

  test.each([
    ['resets what the spec lacks', {}, { deletionProtection: true }, ['deletionProtection']],
    ['turns on what is on by default', {}, { autoMinorVersionUpgrade: false }, ['autoMinorVersionUpgrade']],
    ['leaves a default alone', {}, { autoMinorVersionUpgrade: true, deletionProtection: false }, []],
    ['leaves what AWS computes, and the region', {}, { vpcSecurityGroupIds: ['sg-1'], region: 'eu-west-1' }, []],
  ])('%s', (_, forProvider, atProvider, expected) => {
    expect(resets('rds/Instance', forProvider, atProvider)).toEqual(expected);
  });

  test.each([
    ['nothing', {}, undefined, ['securityGroupIds']],
    ['references', { securityGroupIdRefs: [{ name: 'a' }] }, undefined, []],
    ['a selector', { securityGroupIdSelector: { matchControllerRef: true } }, undefined, []],
    ['initProvider', {}, { securityGroupIds: ['sg-2'] }, []],
    ['a reference in initProvider', {}, { securityGroupIdRefs: [{ name: 'a' }] }, []],
  ])('of a field that %s fills', (_, forProvider, initProvider, expected) => {
    expect(resets('memorydb/Cluster', forProvider, { securityGroupIds: ['sg-1'] }, initProvider)).toEqual(expected);
  });
});
