import { describe, expect, test } from 'vitest';
import { formatFieldPath } from '../../src/upgrade/finding.ts';
import { narrow } from '../../src/upgrade/narrow.ts';
import { showsResources, usesIn, usesInTemplate } from '../../src/upgrade/uses.ts';
import { compare, crd, GROUP, list, object, parameter, string, version } from './fixtures.ts';

const findings = compare(
  crd({ fields: { gone: string, rule: list(object({ id: string })) }, status: { arn: string } }),
  crd({ fields: { name: string, rule: list(object()) }, rules: [parameter('name')] }),
);
const ALL = ['name', 'gone', 'rule[*].id', 'arn'];

const fieldsHit = (uses) => narrow(findings, [...uses]).map(({ path }) => formatFieldPath(path.slice(2)));
const hit = (document) => fieldsHit(usesIn('f.yaml', document));
const resource = (forProvider = { name: 'n' }, spec = {}) => ({
  apiVersion: `${GROUP}/v1`,
  kind: 'Fleet',
  spec: { forProvider, ...spec },
});
const composition = (spec) => ({ apiVersion: 'apiextensions.crossplane.io/v1', kind: 'Composition', spec });
const pipeline = (input) => composition({ pipeline: [{ step: 's', input }] });

test.each([
  ['nothing that changes', resource(), []],
  ['a removed field', resource({ name: 'n', gone: '' }), ['gone']],
  ['a removed field in one item', resource({ name: 'n', rule: [{}, { id: 'a' }] }), ['rule[*].id']],
  ['a list without the removed field', resource({ name: 'n', rule: [{}] }), []],
  ['no required field', resource({}), ['name']],
  ['the required field in initProvider', resource({}, { initProvider: { name: 'n' } }), []],
  ['no required field, only observing', resource({}, { managementPolicies: ['Observe'] }), []],
  ['no required field, with policies from a template', resource({}, { managementPolicies: '${policies}' }), ['name']],
  ['a status that merely shows a removed field', { ...resource(), status: { atProvider: { arn: 'a' } } }, []],
  ['another version', { ...resource({ gone: 'x' }), apiVersion: `${GROUP}/v2` }, []],
  ['another group', { ...resource({ gone: 'x' }), apiVersion: 'other.io/v1' }, []],
  ['only a reference', { spec: { of: { apiVersion: `${GROUP}/v1`, kind: 'Fleet' } } }, []],
  ['a manifest inside it', { spec: { forProvider: { manifest: resource({ name: 'n', gone: 'x' }) } } }, ['gone']],
])('a resource with %s', (_, document, expected) => {
  expect(hit(document)).toEqual(expected);
});

describe.each([
  ['resources mode', composition],
  ['a pipeline', pipeline],
])('patch-and-transform in %s', (_, wrap) => {
  const patchSets = [{ name: 'set', patches: [{ fromFieldPath: 'spec.a', toFieldPath: 'spec.forProvider.gone' }] }];
  const arn = 'status.atProvider.arn';

  test.each([
    [{}, []],
    [{ patches: [{ fromFieldPath: 'spec.forProvider.gone', toFieldPath: 'spec.forProvider.other' }] }, []],
    [{ patches: [{ fromFieldPath: 'spec.forProvider.gone' }] }, ['gone']],
    [{ patches: [{ toFieldPath: 'spec.forProvider[rule][2].id' }] }, ['rule[*].id']],
    [{ patches: [{ toFieldPath: 'spec.forProvider.rule' }] }, ['rule[*].id']],
    [{ patches: [{ toFieldPath: 'spec.forProvider' }] }, ['name', 'gone', 'rule[*].id']],
    [{ patches: [{ type: 'PatchSet', patchSetName: 'set' }] }, ['gone']],
    [
      { patches: [{ type: 'ToCompositeFieldPath', fromFieldPath: arn, toFieldPath: 'spec.forProvider.gone' }] },
      ['arn'],
    ],
    [{ patches: [{ type: 'CombineToComposite', combine: { variables: [{ fromFieldPath: arn }] } }] }, ['arn']],
    [{ connectionDetails: [{ fromFieldPath: arn }] }, ['arn']],
    [{ readinessChecks: [{ fieldPath: arn }] }, ['arn']],
    [{ base: resource({}) }, ['name']],
    [{ base: resource({}), patches: [{ toFieldPath: 'spec.forProvider.name' }] }, []],
  ])('%j', (entry, expected) => {
    expect(hit(wrap({ patchSets, resources: [{ base: resource(), ...entry }] }))).toEqual(expected);
  });
});

test.each([
  [`{{ if .x }}\napiVersion: ${GROUP}/v2\nkind: Fleet\n{{ end }}`, ALL],
  [`{apiVersion = "${GROUP}/v1", kind = "Fleet"}`, ALL],
  [`{"kind": "Fleet", "apiVersion": "${GROUP}/" + v}`, ALL],
  ['apiVersion: {{ $api }}\nkind: Fleet', ALL],
  ['apiVersion: db.{{ $domain }}/v1\nkind: Fleet', ALL],
  ['apiVersion: db.cloud{{ $m }}.example.io/v1\nkind: Fleet', ALL],
  [`apiVersion: ${GROUP}/v1\nkind: {{ $kind }}`, ALL],
  [`apiVersion: ${GROUP}/v1\nkind: Fl{{ $rest }}`, ALL],
  [`apiVersion: ${GROUP}/v1\nkind: Ship\n---\napiVersion: other.io/v1\nkind: Fleet`, []],
  ['apiVersion: v1\nkind: {{ $kind }}', []],
  ['apiVersion: {{ $xr.apiVersion }}\nkind: {{ $xr.kind }}\nstatus:\n  id: {{ $xr.spec.id }}', []],
  ['apiVersion: {{ $api }}\nkind: {{ $kind }}\nspec:\n  status: Enabled', ALL],
  [`def compose(self):\n  self.add('${GROUP}/v1', 'Fleet')`, ALL],
  ["def compose(self):\n  self.add('other.io/v1', 'Fleet')", []],
])('the template %j', (kinds, expected) => {
  const template = `# gone rule id atProvider arn\n${kinds}`;
  expect(fieldsHit(usesInTemplate('f', template))).toEqual(expected);
  expect(hit(pipeline({ inline: { template } }))).toEqual(expected);
});

test.each([
  ['', []],
  ['gone: {{ .a }}', ['gone']],
  ['Gone = a', ['gone']],
  ['foregone: a\ngoneAway: b', []],
  ['id: a', []],
  ['rule:\n- id: a', ['rule[*].id']],
  ['roleArn: a\narn: b', []],
  ['---\n{{ $a := .status.atProvider.arn }}', ['arn']],
  ['a = status.at_provider.arn', ['arn']],
])('a template with %j is hit only by the fields that it names, and by one that it must name', (fields, expected) => {
  const template = `apiVersion: ${GROUP}/v1\nkind: Fleet\n${fields}`;
  expect(fieldsHit(usesInTemplate('f', template))).toEqual(['name', ...expected]);
});

test('a resource whose kind is computed is hit by its own fields', () => {
  expect(hit({ ...resource({ gone: 'a' }), kind: '${kind}' })).toEqual(['name', 'gone']);
});

test.each([
  ['a base', composition({ resources: [{ base: resource() }] }), true],
  ['an inline template', pipeline({ source: `apiVersion: ${GROUP}/v1\nkind: Fleet` }), true],
  ['code in a registry', pipeline({ apiVersion: 'krm.kcl.dev/v1alpha1', kind: 'KCLInput', source: 'oci://x' }), false],
])('a Composition with %s shows its resources or not', (_, document, expected) => {
  expect(showsResources(document)).toBe(expected);
});

test('what stops the provider stays, used or not; the rest goes with its kind', () => {
  const from = ['Fleet', 'Ship', 'Dock', 'Crew'].map((kind) => crd({ kind }));
  const to = [
    crd({ names: { plural: 'fleet' } }),
    crd({ kind: 'Dock', scope: 'Namespaced' }),
    crd({ kind: 'Crew', versions: [version('v1', { deprecated: true }), version('v2', { storage: true })] }),
  ];
  const uses = ['Ship', 'Crew'].flatMap((kind) => [...usesIn(`${kind}.yaml`, { apiVersion: `${GROUP}/v2`, kind })]);
  expect(narrow(compare(from, to), uses).map(({ code, usedBy }) => [code, ...usedBy])).toEqual([
    ['PluralChanged'],
    ['ScopeChanged'],
    ['KindRemoved', 'Ship.yaml'],
    ['StorageVersionChanged', 'Crew.yaml'],
  ]);
  expect(narrow(compare(from, to), []).map(({ code }) => code)).toEqual(['PluralChanged', 'ScopeChanged']);
});
