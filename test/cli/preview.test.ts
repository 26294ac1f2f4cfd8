import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { dump, loadAll } from 'js-yaml';
import { afterAll, describe, expect, test } from 'vitest';
import { changesOf } from '../../src/cli/preview/diff.ts';
import { runCommand } from '../support/command.ts';
import { MAIN } from '../support/server.ts';

const scratch = mkdtempSync(join(tmpdir(), 'preview-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const ecs = (name) => `examples/ecs-task-definition/${name}.yaml`;
const textOf = (name) => readFileSync(ecs(name), 'utf8');
const STEP = [ecs('xr'), ecs('composition')];

function file(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

const preview = (args, input?) => runCommand(['preview', ...args], { input });

test('prints the XR and then its resources, as render does, and the findings on stderr', async () => {
  const { status, stdout, stderr } = await preview([...STEP, '--desired', ecs('desired')]);
  const [xr, service, task] = loadAll(stdout);
  expect([status, xr.kind, xr.status.conditions[0].reason]).toEqual([0, 'XWebService', 'Progressing']);
  expect(task.metadata).toMatchObject({
    name: 'web-d13f3cbda8',
    annotations: { 'crossplane.io/composition-resource-name': 'task' },
  });
  expect(service.spec.forProvider.taskDefinitionRef).toEqual({ name: task.metadata.name });
  expect(stderr).toContain('[TaskDefinitionRegistering]');
});

test('--diff shows each change beside its reason', async () => {
  const { stdout } = await preview([
    ...STEP,
    '--desired',
    ecs('desired'),
    '--observed',
    ecs('observed-registered'),
    '--diff',
  ]);
  expect(stdout.split('\n\n')[0]).toMatchInlineSnapshot(`
    "service (Service): changed
      + metadata.annotations.converge.fn.crossplane.io/task-definition: "task"
      + spec.forProvider.taskDefinition: "arn:aws:ecs:eu-west-1:111122223333:task-definition/web:2"
      - spec.forProvider.taskDefinitionRef.name: "web"
      progressing: Moving to web:2. [ConsumerMoving]
      repair: taskDefinition follows the current revision of task. [ConsumerWired]"
  `);
});

test('--diff says what would be deleted', async () => {
  const { stdout, stderr } = await preview([...STEP, '--observed', ecs('observed'), '--diff']);
  expect(stdout).toContain('service (Service): DELETED');
  expect(stderr).toContain('not patch-and-transform');
});

test('exits 1 when the XR would be Blocked', async () => {
  const broken = textOf('desired').replace('"shop:1.4"}]', '');
  expect(await preview([ecs('xr'), '--desired', '-'], broken)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not valid JSON'),
  });
});

describe('gives the same result', () => {
  const clean = async () =>
    (await preview([...STEP, '--desired', ecs('desired'), '--observed', ecs('observed')])).stdout;

  test('from one file that holds the XR, its XRD, its Composition and its functions', async () => {
    const all = file('all.yaml', ['xrd', 'functions', 'composition', 'xr'].map(textOf).join('---\n'));
    expect((await preview([all, all, '--desired', ecs('desired'), '--observed', ecs('observed')])).stdout).toBe(
      await clean(),
    );
  });

  test('from resources in several files, each with its own flag', async () => {
    const flags = ['desired', 'observed'].flatMap((name) =>
      loadAll(textOf(name)).flatMap((one, i) => [`--${name}`, file(`${name}-${i}.yaml`, dump(one))]),
    );
    expect((await preview([...STEP, ...flags])).stdout).toBe(await clean());
  });

  test("from a dump of the whole cluster, with another XR's resources and unrelated kinds", async () => {
    const own = loadAll(textOf('observed'));
    const ownerReferences = [{ kind: 'XWebService', name: 'blog', controller: true }];
    const foreign = own.map((one) => ({ ...one, metadata: { ...one.metadata, ownerReferences } }));
    const bucket = { apiVersion: 's3.aws.upbound.io/v1beta1', kind: 'Bucket', metadata: { name: 'by-hand' } };
    const items = [...foreign, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'task' } }, bucket, ...own];
    const out = await preview(
      [...STEP, '--desired', ecs('desired'), '--observed', '-'],
      JSON.stringify({ kind: 'List', items }),
    );
    expect(out.stdout).toBe(await clean());
    expect(out.stderr).not.toContain('Skipped');
  });
});

test("takes the desired XR's status from rendered output", async () => {
  const xr = {
    apiVersion: 'example.org/v1alpha1',
    kind: 'XWebService',
    metadata: { name: 'shop' },
    status: { url: 'x' },
  };
  expect(loadAll((await preview([ecs('xr'), '--desired', '-'], dump(xr))).stdout)[0].status.url).toBe('x');
});

test("takes an XR in the group of Crossplane's own examples, and names what it skips", async () => {
  const xr = file('tutorial.yaml', textOf('xr').replace('example.org', 'example.crossplane.io'));
  const desired = `${textOf('desired')}---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`;
  expect(await preview([xr, '--desired', '-'], desired)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('ConfigMap'),
  });
});

test('an XR alone composes nothing, and the note says what to add', async () => {
  expect((await preview([ecs('xr')])).stderr).toContain('Nothing is composed. Pass rendered resources as --desired');
});

test('a reader that leaves early causes no stack trace', async () => {
  const child = spawn(process.execPath, [MAIN, 'preview', ...STEP, '--desired', ecs('desired')]);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([status, stderr.includes('EPIPE')]).toEqual([0, false]);
});

test.each(['--observed', '--desired'])('an empty %s, as a failed command leaves it, is exit 2', async (flag) => {
  expect(await preview([ecs('xr'), flag, '-'], '')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('stdin: empty'),
  });
});

test("--diff hides a container's command", () => {
  const containerDefinitions = JSON.stringify([
    { name: 'app', image: 'a', command: ['canary'], healthCheck: { command: ['canary'] } },
  ]);
  const diff = (fields) =>
    changesOf({ spec: { forProvider: fields } }, { spec: { forProvider: { containerDefinitions } } }).join('\n');
  for (const before of [{}, { containerDefinitions: containerDefinitions.replaceAll('canary', 'canary-2') }]) {
    expect(diff(before)).toContain('(hidden)');
    expect(diff(before)).not.toContain('canary');
  }
});

test('a key stays text in the terminal', async () => {
  const hostile = textOf('desired').replace('resource-name: task', 'resource-name: "task\\e[2J"');
  for (const flags of [[], ['--diff']]) {
    const { stdout, stderr } = await preview([ecs('xr'), '--desired', '-', ...flags], hostile);
    expect(stdout + stderr).toContain('task\\u001b[2J');
    expect(stdout + stderr).not.toContain('\u001b');
  }
});

describe('what cannot be used is exit 2, with the place and no stack trace', () => {
  const withInput = textOf('composition').replace('kind: Input\n', '$&        mode: Dry\n');
  test.each([
    ['a missing file', () => ['nowhere.yaml'], /nowhere\.yaml/],
    ['broken YAML', () => [file('broken.yaml', 'kind: X\nspec: [\n')], /broken\.yaml:\d/],
    ['the arguments swapped', () => STEP.toReversed(), /xr\.yaml: there is no Composition/],
    ['no XR', () => [ecs('xrd')], /xrd\.yaml: there is no composite resource/],
    ['an XR of another kind', () => ['examples/aurora/xr.yaml', ecs('composition')], /there is no XWebService/],
    [
      'no step of ours',
      () => [ecs('xr'), file('other.yaml', textOf('composition').replaceAll('converge', 'other'))],
      /no step/,
    ],
    ['bad input', () => [ecs('xr'), file('input.yaml', withInput)], /input\.mode: must be Enforce or Audit/],
    [
      'one key twice',
      () => [
        ecs('xr'),
        '--desired',
        file('twice.yaml', `${textOf('desired')}---\n${textOf('desired').replace('web', 'api')}`),
      ],
      /twice\.yaml: .* second resource with the key "\w+"/,
    ],
  ])('%s', async (_, args, message) => {
    const { status, stdout, stderr } = await preview(args());
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

test.each([
  ['one field', '{"a":1,"b":3}', ['  - spec.policy.b: 2', '  + spec.policy.b: 3']],
  [
    'only its form',
    '{"b":2,"a":1}',
    [expect.stringContaining('- spec.policy: '), expect.stringContaining('+ spec.policy: ')],
  ],
])('the diff of a document shows a change of %s', (_, policy, lines) => {
  expect(changesOf({ spec: { policy: '{"a":1,"b":2}' } }, { spec: { policy } })).toEqual(lines);
});
