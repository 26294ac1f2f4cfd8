import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { kindBehaviour } from '../../scripts/facts/behaviour.ts';
import { recordFiles } from '../../scripts/facts/records.ts';
import { readUpjet } from '../../scripts/facts/upjet.ts';

const mapOf = (object) => new Map(Object.entries(object));
const UPJET = { terraform: 'aws_thing', naming: {}, lateInitIgnored: [], diffed: [], madeImmutable: [] };

function version(name, fields) {
  const isNamespaced = name.startsWith('m.');
  const inStatus = new Set(Object.keys(fields));
  return { name, plural: 'things', isNamespaced, isStored: true, fields: mapOf(fields), required: new Map(), inStatus };
}

function behaviourOf(paths, fields, { newer = [], engine = 'sdk', replacedKeys = [] } = {}) {
  const versions = [version('v1beta1', Object.fromEntries(paths.map((path) => [path, {}])))];
  const schema = { engine, fields: mapOf(fields), replacedKeys };
  return Object.fromEntries(kindBehaviour(versions, UPJET, schema, (path) => newer.includes(path)).fields);
}

describe("a release's behaviour", () => {
  test('has what the schema and the code say, under the names of the CRD', () => {
    const fields = {
      kms_key_id: { immutable: 'always', hooks: ['verify.SuppressEquivalentARN'] },
      log_options: { collection: 'list', fields: mapOf({ log_type: { default: 'all' } }) },
    };
    const paths = ['kmsKeyId', 'logOptions', 'logOptions.logType', 'upjetsOwn'];
    expect(behaviourOf(paths, fields, { replacedKeys: ['log_options.0.log_type'] })).toEqual({
      kmsKeyId: { immutable: 'always', hook: 'arn' },
      logOptions: { collection: 'list' },
      'logOptions.logType': { immutable: 'sometimes', default: 'all' },
    });
  });

  test.each([
    ['sdk', 'sometimes'],
    ['framework', undefined],
  ])('on the %s, a field beside an immutable one in a set is immutable: %s', (engine, expected) => {
    const fields = { disk: { collection: 'set', fields: mapOf({ name: { immutable: 'always' }, size: {} }) } };
    expect(behaviourOf(['disk', 'disk.name', 'disk.size'], fields, { engine })['disk.size'].immutable).toBe(expected);
  });

  test('is sure of nothing in a field that is newer than the schema', () => {
    expect(behaviourOf(['novel', 'upjetsOwn'], {}, { newer: ['novel'] })).toEqual({ novel: { hook: 'other' } });
  });
});

test("a record has what holds for every release that may run the field's API group", () => {
  const release = (names, size) => ({
    id: 'ec2/Thing',
    versions: names.map((name) => version(name, { size: { shape: 'number' } })),
    behaviour: { terraform: 'aws_thing', naming: {}, fields: mapOf({ size }) },
  });
  const both = ['v1beta1', 'm.v1beta1'];
  const files = recordFiles([
    release(['v1beta1'], { default: 1, computed: true }),
    release(both, { immutable: 'always', default: 2 }),
    release(both, { immutable: 'always', default: 2, hook: 'case' }),
  ]);
  expect(JSON.parse(files.get('ec2.generated.json')).Thing.fields.size).toEqual({
    ...{ shape: 'number', immutable: 'always', hook: 'case', default: 2 },
    clusterScoped: { immutable: 'sometimes', hook: 'case', computed: true },
  });
});

describe("the provider's configuration", () => {
  function read(externalName) {
    const folder = mkdtempSync(join(tmpdir(), 'upjet-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const files = {
      'apis/namespaced/ec2/v1beta1/zz_thing_terraformed.go':
        'func (mg *Thing) GetTerraformResourceType() string {\n\treturn "aws_thing"\n}\nWithNameFilter("Disk.Size")',
      'config/externalname.go': `{\n\t${externalName},\n}`,
      'config/namespaced/ec2/config.go':
        'AddResourceConfigurator("aws_thing", func() {\n\t\tr.TerraformCustomDiff = hide\n\t})\n' +
        'func hide(diff) {\n\tdelete(diff, "disk.#")\n}\n',
    };
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), text);
    }
    return readUpjet(folder);
  }

  test("gives a kind's type, naming and hooks", () => {
    expect(read('"aws_thing": config.NameAsIdentifier').get('ec2/Thing')).toEqual({
      ...UPJET,
      naming: { externalName: 'user' },
      lateInitIgnored: ['Disk.Size'],
      diffed: ['disk.#'],
    });
  });

  test('is refused if it does not say how a kind is named', () => {
    expect(() => read('"aws_other": config.NameAsIdentifier')).toThrow('no entry for aws_thing');
  });
});
