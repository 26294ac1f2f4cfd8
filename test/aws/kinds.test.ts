import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RECORDS_FOLDER } from '../../scripts/facts/records.ts';
import { KINDS_FILE, kindsPage } from '../../scripts/kinds-page.ts';
import { factsOf, fieldFacts } from '../../src/aws/facts/index.ts';
import { readRecords } from '../../src/aws/facts/records.ts';
import * as kinds from '../../src/aws/kinds.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { managed } from '../support/resources.ts';

const idsOf = (list) => [...kinds.byKind(list).keys()];
const typed = (id, scope = '', forProvider = {}, rest = {}) =>
  Manifest.of(managed(`${id.split('/')[0]}${scope}/v1beta1`, id.split('/')[1], forProvider, rest));

test('docs/kinds.md is current (if not: npm run generate:kinds)', async () => {
  expect(readFileSync(KINDS_FILE, 'utf8')).toBe(await kindsPage());
});

test('every listed kind exists', () => {
  const listed = [
    ...[kinds.DATA_KINDS, kinds.REPLACEABLE_KINDS, kinds.PROTECTED_KINDS].flatMap(idsOf),
    ...[kinds.ONE_TIME_SECRET_KINDS, kinds.INCIDENTAL_TARGETS].flatMap(idsOf),
    ...Object.keys(kinds.DATA_BY_SPEC),
  ];
  expect(listed.filter((id) => !factsOf(typed(id)))).toEqual([]);
});

test('every kind has been reviewed, and is in DATA_KINDS, DATA_BY_SPEC or kinds-without-data.txt', () => {
  const recorded = readdirSync(RECORDS_FOLDER).flatMap((file) => {
    const [service] = file.split('.');
    return Object.keys(JSON.parse(readRecords(service))).map((kind) => `${service}/${kind}`);
  });
  const withoutData = readFileSync(`${import.meta.dirname}/kinds-without-data.txt`, 'utf8')
    .split('\n')
    .filter((line) => !line.startsWith('#'))
    .map(kinds.wordsOf)
    .flatMap(([service, ...names]) => names.map((kind) => `${service}/${kind}`));
  const reviewed = [...idsOf(kinds.DATA_KINDS), ...Object.keys(kinds.DATA_BY_SPEC), ...withoutData];
  expect(reviewed.sort()).toEqual(recorded.sort());
});

test('a kind is known by its service, in both API groups, and only in this provider', () => {
  const other = Manifest.of({ apiVersion: 'rds.aws.crossplane.io/v1', kind: 'Cluster' });
  const manifests = [typed('rds/Cluster'), typed('rds/Cluster', '.m'), typed('ecs/Cluster'), other];
  expect(manifests.map(kinds.holdsData)).toEqual([true, true, false, false]);
});

test('a replaceable kind holds no data, has an immutable field, and is the target of no reference', () => {
  const records = readdirSync(RECORDS_FOLDER).map((file) => readRecords(file.split('.')[0]));
  const isUnfit = (id) =>
    kinds.holdsData(typed(id)) ||
    ![...factsOf(typed(id)).fields].some(([name, { immutable }]) => immutable && name !== 'region') ||
    records.some((text) => text.includes(`"refersTo": "${id}"`));
  expect(idsOf(kinds.REPLACEABLE_KINDS).filter(isUnfit)).toEqual([]);
  expect(idsOf(kinds.REPLACEABLE_KINDS).filter((id) => kinds.isReplaceable(typed(id))).length).toBeGreaterThan(24);
});

test.each(idsOf(kinds.PROTECTED_KINDS))('deletion protection of %s is a field that changes in place', (id) => {
  const { field, value } = kinds.deletionProtectionOf(typed(id));
  const { shape, immutable } = fieldFacts(typed(id, '.m'), field);
  expect([shape, immutable]).toEqual([typeof value, undefined]);
});

test.each([
  ['ssm/Parameter', { insecureValue: 'a' }, {}, false],
  ['ssm/Parameter', { valueSecretRef: { name: 'a', key: 'a' } }, {}, false],
  ['ssm/Parameter', {}, { initProvider: { insecureValue: 'a' } }, true],
  ['ssm/Parameter', { insecureValue: 'a' }, { managementPolicies: ['Observe', 'Create', 'Delete'] }, true],
  ['fsx/DataRepositoryAssociation', { deleteDataInFilesystem: true }, {}, true],
  ['fsx/DataRepositoryAssociation', {}, {}, false],
  ['athena/Workgroup', { forceDestroy: true }, {}, true],
  ['athena/Workgroup', { forceDestroy: false }, {}, false],
  ['cloudcontrol/Resource', { typeName: 'AWS::Logs::LogGroup' }, {}, true],
  ['cloudcontrol/Resource', { typeName: 'AWS::ECS::Cluster' }, {}, false],
  ['s3/Object', { content: 'a' }, {}, false],
  ['sesv2/DedicatedIPPool', { scalingMode: 'MANAGED' }, {}, true],
  ['sesv2/DedicatedIPPool', {}, {}, false],
])('%s with %j and %j holds data: %s', (id, forProvider, rest, expected) => {
  const manifest = typed(id, '', forProvider, rest);
  expect([kinds.holdsData(manifest), kinds.isDataKind(manifest)]).toEqual([expected, false]);
});

test('a parameter whose value the provider copied from AWS holds data, also while a hold applies that value', () => {
  const fieldsV1 = { 'f:spec': { 'f:forProvider': { 'f:insecureValue': {} } } };
  const writtenBy = (...managers) =>
    typed('ssm/Parameter', '', { insecureValue: 'a' }).with(
      ['metadata', 'managedFields'],
      managers.map((manager) => ({ manager, fieldsV1 })),
    );
  const composer = 'apiextensions.crossplane.io/composed/1';
  const parameters = [
    writtenBy('provider'),
    writtenBy('provider', composer),
    writtenBy(composer),
    writtenBy('kubectl'),
  ];
  expect(parameters.map(kinds.holdsData)).toEqual([true, true, false, false]);
});

test('only what holds data may come back empty, and a database may not', () => {
  expect(idsOf(kinds.COMING_BACK_KINDS).filter((id) => !kinds.isDataKind(typed(id)))).toEqual([]);
  expect(['sqs/Queue', 'rds/Instance'].map((id) => kinds.mayComeBackEmpty(typed(id)))).toEqual([true, false]);
});

test('an access key has a secret that is given once, and its user has none', () => {
  expect(['iam/AccessKey', 'iam/User'].map((id) => kinds.hasOneTimeSecret(typed(id)))).toEqual([true, false]);
});

test('every kind that can generate a secret is listed, with a reference that it has', () => {
  const generating = readdirSync(RECORDS_FOLDER).flatMap((file) => {
    const [service] = file.split('.');
    return Object.entries(JSON.parse(readRecords(service))).flatMap(([kind, { fields }]) =>
      Object.keys(fields)
        .filter((name) => name.startsWith('autoGenerate'))
        .map((toggle) => [`${service}/${kind}`, toggle]),
    );
  });
  expect(generating).toHaveLength(Object.keys(kinds.GENERATED_SECRETS).length);
  for (const [id, toggle] of generating) {
    const { secretRef } = kinds.GENERATED_SECRETS[id];
    const turned = (isOn) => kinds.generatedSecretOf(typed(id, '', { [toggle]: isOn, [secretRef]: { name: 'a' } }));
    expect([turned(true), turned(false), fieldFacts(typed(id), secretRef).link]).toEqual([
      secretRef,
      undefined,
      'secret',
    ]);
  }
});

test('the kinds of a network and of IAM are referred to, and those that are harmless to create again are not', () => {
  const isReferredTo = (id) => factsOf(typed(id)).isReferredTo === true;
  const network = ['VPC', 'Subnet', 'RouteTable', 'InternetGateway', 'NATGateway', 'SecurityGroup'];
  expect([...network.map((kind) => `ec2/${kind}`), 'iam/Role'].filter((id) => !isReferredTo(id))).toEqual([]);
  expect([kinds.INCIDENTAL_TARGETS, kinds.REPLACEABLE_KINDS].flatMap(idsOf).filter(isReferredTo)).toEqual([]);
});
