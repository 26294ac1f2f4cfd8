import { describe, expect, test } from 'vitest';
import { factsOf, fieldFacts, unknownFields } from '../../src/aws/facts/index.ts';
import { OVERRIDES } from '../../src/aws/facts/overrides.ts';
import { readRecords } from '../../src/aws/facts/records.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { managed } from '../support/resources.ts';

const of = (api, kind, forProvider = {}, extra?) => Manifest.of(managed(api, kind, forProvider, extra));

describe('a field', () => {
  test.each([
    ['kafka/v1beta2', 'objects'],
    ['kafka/v1beta3', 'object'],
    ['kafka.m/v1beta1', 'object'],
    ['kafka/v9', undefined],
  ])('has the shape of its version, and the same behaviour in each: %s', (api, shape) => {
    const cluster = of(api, 'Cluster');
    expect(fieldFacts(cluster, 'brokerNodeGroupInfo').shape).toBe(shape);
    expect(fieldFacts(cluster, ['brokerNodeGroupInfo', 0, 'clientSubnets'])).toMatchObject({
      immutable: 'always',
      collection: 'set',
      refersTo: 'ec2/Subnet',
    });
  });

  test('is immutable only if all releases that have its API group say so', () => {
    expect(fieldFacts(of('elb.m/v1beta1', 'LBSSLNegotiationPolicy'), 'attribute.name').immutable).toBe('always');
    expect(fieldFacts(of('elb/v1beta1', 'LBSSLNegotiationPolicy'), 'attribute.name').immutable).toBe('sometimes');
    // v2.6 refuses every change of this field, and v2.7 only some.
    expect(fieldFacts(of('ec2.m/v1beta1', 'VPCEndpoint'), 'privateDnsEnabled').immutable).toBe('sometimes');
  });

  test('is named as users spell it', () => {
    const database = of('rds/v1beta3', 'Instance');
    expect(fieldFacts(database, 'password')).toBeUndefined();
    expect(fieldFacts(database, 'passwordSecretRef')).toMatchObject({ link: 'secret', notInStatus: true });
    expect(fieldFacts(database, 'vpcSecurityGroupIdRefs')).toMatchObject({ fills: 'vpcSecurityGroupIds' });
  });
});

test('unknown fields are found at any depth, but not among the keys of a map', () => {
  const forProvider = {
    tags: { anything: 'goes' },
    brokerNodeGroupInfo: [{ instancetype: 'a', clientSubnetsSelector: { matchLabel: {}, matchLabels: { a: 'b' } } }],
  };
  const found = unknownFields(of('kafka/v1beta2', 'Cluster', forProvider, { initProvider: { constructor: 1 } }));
  expect(found.map(({ path }) => path.slice(1).join('.'))).toEqual([
    'forProvider.brokerNodeGroupInfo.0.instancetype',
    'forProvider.brokerNodeGroupInfo.0.clientSubnetsSelector.matchLabel',
    'initProvider.constructor',
  ]);
  expect(found[0].known).toContain('instanceType');
});

test.each([
  ['novel/v1beta1', 'Cluster'],
  ['constructor/v1beta1', 'name'],
  ['kafka/v1beta1', 'constructor'],
])('nothing is known of %s %s, so none of its fields is unknown', (api, kind) => {
  expect([factsOf(of(api, kind)), unknownFields(of(api, kind, { a: 1 }))]).toEqual([undefined, []]);
});

test('an override corrects a field that its record has', () => {
  const lacking = Object.entries(OVERRIDES).flatMap(([service, kinds]) =>
    Object.entries(kinds).flatMap(([kind, { fields }]) =>
      Object.keys(fields).filter((path) => !JSON.parse(readRecords(service))[kind].fields[path]),
    ),
  );
  expect(lacking).toEqual([]);
  expect(JSON.parse(readRecords('elbv2')).LBListenerRule.fields.action.hook).toBe('other');
  expect(fieldFacts(of('elbv2/v1beta2', 'LBListenerRule'), 'action').hook).toBeUndefined();
});
