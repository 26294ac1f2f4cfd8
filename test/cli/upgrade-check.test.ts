import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { progressLine } from '../../src/cli/terminal.ts';
import { CODES } from '../../src/upgrade/finding.ts';
import { runCommand } from '../support/command.ts';
import { crd, GROUP, live, object, string, version } from '../upgrade/fixtures.ts';
import { dockerImage, folder, layer, tar } from './files/fixtures.ts';

const stream = (...objects) => objects.map((object) => dump(object, { skipInvalid: true })).join('---\n');
const OLD = stream(crd({ fields: { size: string } }));
const FILES = { 'old.yaml': OLD, 'new.yaml': stream(crd()) };
const fleet = { apiVersion: `${GROUP}/v1`, kind: 'Fleet', spec: { forProvider: { size: 'big' } } };

async function check(args, files = {}, input?) {
  const result = await runCommand(['upgrade-check', ...args.split(' ')], {
    cwd: folder({ ...FILES, ...files }),
    input,
  });
  return { ...result, prose: result.stdout.replace(/\s+/g, ' ') };
}

test('a release against itself is clean, and says so', async () => {
  expect(await check('old.yaml old.yaml')).toMatchObject({
    status: 0,
    stderr: '',
    stdout: 'Compared 1 CRD with 1.\nVerdict: no breaking change, 0 warnings.\n',
  });
});

test('JSON has the public fields, for a dump on stdin against a package', async () => {
  const other = live(crd({ group: 'other.io' }));
  const input = stream({ kind: 'List', items: [live(crd({ fields: { size: string } })), other] });
  const xpkg = tar(dockerImage([layer({ 'package.yaml': stream(crd()) })]));
  const { status, stdout, stderr } = await check('- p.xpkg --format json', { 'p.xpkg': xpkg }, input);
  expect(status).toBe(1);
  expect(stderr).toBe('note: left out 1 CRD of other providers or programs: other.io\n');
  expect(JSON.parse(stdout)).toEqual({
    findings: [
      {
        code: 'FieldRemoved',
        severity: 'breaking',
        group: GROUP,
        kind: 'Fleet',
        version: 'v1',
        path: 'spec.forProvider.size',
        message: expect.stringMatching(/spec\.forProvider\.size is removed\. .* before upgrading\.$/),
      },
    ],
  });
});

test.each(['text', 'json'])(
  'a changed plural tells the clash, the RBAC error and the steps in order, as %s',
  async (format) => {
    const { prose } = await check(`a.yaml new.yaml --format ${format}`, {
      'a.yaml': stream(crd({ names: { plural: 'fleet' } })),
    });
    const name = `fleet.${GROUP}`;
    const told = [
      'ListKindConflict',
      `${name} is forbidden`,
      `kubectl get ${name}`,
      'Orphan',
      `kubectl delete crd ${name}`,
    ];
    expect(prose).toMatch(new RegExp(told.join('.*')));
  },
);

test('a report lists a repeated change once, the worst first, and ends on a verdict', async () => {
  const kinds = Array.from({ length: 30 }, (_, i) => `Kind${i}`);
  const from = stream(...kinds.map((kind) => crd({ kind, fields: { a: string, b: string } })), crd({ kind: 'Zed' }));
  const to = stream(...kinds.map((kind) => crd({ kind, fields: { b: { ...string, default: 'x' } } })));
  const { stdout } = await check('a.yaml b.yaml', { 'a.yaml': from, 'b.yaml': to });
  expect(stdout.match(/^[A-Z]{2}.*/gm)).toEqual([
    'BREAKING KindRemoved',
    'BREAKING FieldRemoved (30)',
    'WARNING DefaultChanged (30)',
  ]);
  expect(stdout).toContain('spec.forProvider.a is removed, in 30 kinds');
  expect(stdout.split('\n').length).toBeLessThan(30);
  expect(stdout).toMatch(/Verdict: do not upgrade yet. 31 breaking changes in 31 kinds, 30 warnings.\n$/);
});

test('the text neither lists nor counts the same field in initProvider', async () => {
  const withSpec = (forProvider, initProvider) => {
    const spec = object({ forProvider: object(forProvider), initProvider: object(initProvider) });
    return stream(crd({ versions: [version('v1', { storage: true }, object({ spec }))] }));
  };
  const files = { 'a.yaml': withSpec({ a: string }, { a: string, b: string }), 'b.yaml': withSpec({}, {}) };
  const { prose } = await check('a.yaml b.yaml', files);
  expect(prose).toContain('v1: spec.forProvider.a, spec.initProvider.b (each is removed)');
  expect(prose).toMatch(/FieldRemoved \(2\).* 2 breaking changes in 1 kind/);
  expect(JSON.parse((await check('a.yaml b.yaml --format json', files)).stdout).findings).toHaveLength(3);
});

test('in a dump, a sibling provider is not removed', async () => {
  const input = stream({ kind: 'List', items: [live(crd()), live(crd({ group: 'net.cloud.example.io' }))] });
  expect(await check('- new.yaml', {}, input)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('left out 1 CRD'),
  });
});

test('warnings alone pass', async () => {
  const { status, stdout } = await check('old.yaml b.yaml', {
    'b.yaml': stream(crd({ fields: { size: { ...string, default: 'x' } } })),
  });
  expect([status, stdout.split('\n').at(-2)]).toEqual([0, 'Verdict: no breaking change, 1 warning.']);
});

test('--used-by names the files that are hit, templates too', async () => {
  const template = `{{ range .x }}\napiVersion: ${GROUP}/v1\nkind: Fleet\nsize: {{ . }}\n{{ end }}`;
  const files = {
    'a/hit.yaml': stream(fleet),
    'a/safe.yaml': stream({ ...fleet, spec: {} }),
    'a/t.gotmpl': template,
    'chart.yaml': template,
  };
  const { status, prose, stderr } = await check('old.yaml new.yaml --used-by a --used-by chart.yaml', files);
  expect(status).toBe(1);
  expect(prose).toContain('used by a/hit.yaml, a/t.gotmpl, chart.yaml ');
  expect(stderr).toContain('chart.yaml does not parse');
});

test('--used-by passes what hits nothing, and says what it could not see', async () => {
  const composition = {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    spec: { pipeline: [{ step: 'own' }] },
  };
  const { status, stdout, stderr } = await check('old.yaml new.yaml --used-by c.yaml', {
    'c.yaml': stream(composition),
  });
  expect(status).toBe(0);
  expect(stdout).toContain('Left out 1 finding');
  expect(stderr).toMatch(/c.yaml: a Composition shows none.*use none of this provider's kinds/s);
});

test.each(['text', 'json'])('a key with escapes stays text in %s', async (format) => {
  const { stdout } = await check(`a.yaml new.yaml --format ${format}`, {
    'a.yaml': stream(crd({ fields: { '\x1b[2J\x9b': string } })),
  });
  expect(stdout).toContain('\\u001b[2J\\u009b');
});

test.each([
  ['x.yaml new.yaml', '', 'x.yaml: no CustomResourceDefinition found'],
  ['old.yaml x.yaml', stream(fleet), 'x.yaml: no CustomResourceDefinition found'],
  ['old.yaml missing', '', 'missing: no such file or directory'],
  ['old.yaml x.yaml', `${OLD}---\na: b: c`, `x.yaml:${OLD.split('\n').length + 1}: not valid YAML`],
  [
    'old.yaml x.yaml',
    OLD.slice(0, OLD.indexOf('  versions')),
    `x.yaml: the CRD fleets.${GROUP} is broken or cut short: spec.versions`,
  ],
  ['old.yaml x.yaml', stream(crd({ names: { plural: 'a; rm b' } })), 'spec.names.plural: not a valid name'],
  ['. new.yaml', '', `old.yaml: fleets.${GROUP} is also in new.yaml, and differs`],
  ['x.yaml new.yaml', stream(live(crd({ group: 'other.io' }))), 'x.yaml has no CRD of the provider in new.yaml'],
  ['old.yaml new.yaml --used-by x.yaml', '# empty', 'x.yaml: no Composition or resource found'],
  ['old.yaml new.yaml --used-by x.yaml', 'a: b: c', 'x.yaml:1: not valid YAML'],
  ['- /dev/stdin', '', 'stdin (-) can be read only once'],
  ['- -', '', 'stdin (-) can be read only once'],
  ['old.yaml new.yaml --format xml', '', 'Allowed choices are text, json'],
])('`%s` on bad input gives no verdict (%#)', async (args, content, message) => {
  const result = await check(args, { 'x.yaml': content });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test.each([
  [true, '\r\x1b[KReading a\r\x1b[K'],
  [false, ''],
])('progress fits its line and clears it, if stderr is a terminal (%s)', (isTTY, expected) => {
  let written = '';
  const show = progressLine({ isTTY, columns: 10, write: (text) => (written += text) });
  show('Reading a long path');
  show('');
  expect(written).toBe(expected);
});

test('the page lists every code, in the order of the report', () => {
  const page = readFileSync(new URL('../../docs/upgrade-check.md', import.meta.url), 'utf8');
  expect(page.match(/(?<=^- `)[A-Z]\w+(?=`: )/gm)).toEqual(CODES);
});
