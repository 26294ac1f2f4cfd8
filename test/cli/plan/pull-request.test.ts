// `plan` for a pull request, with a mock of Crossplane's CLI. test/cluster/plan.test.ts has the real one.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump as yaml } from 'js-yaml';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { merge } from '../../../src/model/json.ts';
import { entry, xrWith } from '../../blueprints/fixtures.ts';
import { runCommand } from '../../support/command.ts';
import { managed, P } from '../../support/resources.ts';
import { file } from '../files/fixtures.ts';
import { database, healthy, keyed, queue, region, written } from './fixtures.ts';

const NAME = 'crossplane.io/external-name';
const EXTENSIONS = 'apiextensions.crossplane.io/v1';
const FUNCTION = {
  apiVersion: 'pkg.crossplane.io/v1',
  kind: 'Function',
  metadata: { name: 'script' },
  spec: { package: 'script:1' },
};

const xr = (name, spec = {}, kind = 'XApp') => ({
  apiVersion: 'example.org/v1',
  kind,
  metadata: { name, uid: name },
  spec,
});
const claim = (name, spec = {}, metadata = {}) => ({
  apiVersion: 'example.org/v1',
  kind: 'App',
  metadata: { name, namespace: 'shop', ...metadata },
  spec,
});
const claimed = (name, spec) => xr(`${name}-x7k2p`, { ...spec, claimRef: { kind: 'App', name, namespace: 'shop' } });
const xrd = (size) => ({
  apiVersion: EXTENSIONS,
  kind: 'CompositeResourceDefinition',
  metadata: { name: 'xapps.example.org' },
  spec: {
    group: 'example.org',
    names: { kind: 'XApp' },
    claimNames: { kind: 'App' },
    versions: [
      {
        name: 'v1',
        served: true,
        schema: {
          openAPIV3Schema: {
            properties: { spec: { type: 'object', properties: { size: { type: 'integer', ...size } } } },
          },
        },
      },
    ],
  },
});

/** `script` is JavaScript, or the resources themselves. With `input: null`, the Composition lacks the step. */
function composition(script, { input = {}, kind = 'XApp', name = kind } = {}) {
  const body = typeof script === 'string' ? script : `return ${JSON.stringify(script)}`;
  const ours = { step: 'converge', functionRef: { name: 'function-aws-converge' }, input };
  const pipeline = [
    { step: 'script', functionRef: { name: 'script' }, input: { script: body } },
    ...(input ? [ours] : []),
  ];
  return {
    apiVersion: EXTENSIONS,
    kind: 'Composition',
    metadata: { name },
    spec: { compositeTypeRef: { apiVersion: 'example.org/v1', kind }, pipeline },
  };
}

/** A script that composes a queue, where `delay` is JavaScript. */
const delaying = (delay) =>
  `const q = ${JSON.stringify(queue())}; q.spec.forProvider.delaySeconds = ${delay}; return { q }`;

/** An XR with its resources, as a dump has them. */
function composing(owner, resources) {
  const { kind, metadata } = owner;
  const live = keyed(resources).map((one, n) => {
    const name = one.metadata.name ?? `${metadata.name}-${n}`;
    const object = one.spec.forProvider
      ? healthy(one, { name, atProvider: { id: name, arn: name } })
      : merge(one, { metadata: { name } });
    return merge(object, {
      metadata: { ownerReferences: [{ apiVersion: owner.apiVersion, kind, name: metadata.name, controller: true }] },
    });
  });
  return [owner, ...live];
}

/** Puts the mock on PATH, and with `docker` a program of that name which only records its calls. */
function install({ docker = false, flags = '' } = {}) {
  const folder = dirname(file(''));
  symlinkSync(join(import.meta.dirname, 'mock-crossplane.js'), join(folder, 'crossplane'));
  symlinkSync(process.execPath, join(folder, 'node'));
  if (docker) writeFileSync(join(folder, 'docker'), `#!/bin/sh\necho "$@" >> ${folder}/docker.log\n`, { mode: 0o755 });
  vi.stubEnv('PATH', folder).stubEnv('CALLS', join(folder, 'calls')).stubEnv('FLAGS', flags);
  const lines = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').trim().split('\n') : [];
  return { renders: () => lines('calls').map((line) => JSON.parse(line)), docker: () => lines('docker.log') };
}

afterEach(() => vi.unstubAllEnvs());

async function plan(files, dump, { base, args = [], format = 'json', ...programs } = {}) {
  const calls = install(programs);
  const paths = [written([FUNCTION, ...files]), ...(base ? ['--base', written([FUNCTION, ...base])] : [])];
  const out = await runCommand([
    'plan',
    ...paths,
    '--observed',
    written([FUNCTION, ...dump]),
    `--format=${format}`,
    ...args,
  ]);
  if (out.status === 2 || format !== 'json') return { ...out, ...calls };
  const { changes, findings } = JSON.parse(out.stdout);
  return {
    ...out,
    ...calls,
    changes,
    actions: changes.map(({ composite, action, key }) =>
      [composite?.split(' ')[1], action, key].filter(Boolean).join(' '),
    ),
    values: changes.flatMap(({ fields }) => fields.map(({ from, to }) => [from, to])),
    codes: findings.filter(({ severity }) => severity !== 'repair').map(({ code }) => code),
    said: findings.map(({ composite, message }) => `${composite}: ${message}`).join('\n'),
  };
}

describe('a changed Composition', () => {
  const [before, after] = [composition(delaying(1)), composition(delaying(2))];
  const dumpOf = (...xrs) => [before, ...xrs.flatMap((one) => composing(one, { q: queue({ delaySeconds: 1 }) }))];

  test('is rendered once for each XR, and once more for them all', async () => {
    const out = await plan([after], dumpOf(xr('a'), xr('b'), xr('c')));
    expect([out.status, out.actions, out.renders().length]).toEqual([0, ['a update q', 'b update q', 'c update q'], 4]);
  });

  test('is printed once for XRs with the same changes', async () => {
    const { stdout } = await plan([after], dumpOf(xr('a'), xr('b')), { format: 'text' });
    expect(stdout).toMatch(
      /^@@ 2 XRs with the same changes @@\n# XApp a, XApp b\n\n~ q \(Queue\): update\n {4}~ delaySeconds: 1 -> 2\n\nPlan: 2 to update/,
    );
  });

  test('is not rendered if it is what the cluster has', async () => {
    const out = await plan([before, xr('a')], dumpOf(xr('a')), { base: [before, xr('a')] });
    expect([out.status, out.actions, out.renders(), out.stderr]).toEqual([0, [], [], '']);
  });

  test.each([
    ['by hand', { compositionUpdatePolicy: 'Manual' }],
    ['by a selector', { compositionRevisionSelector: { matchLabels: { channel: 'stable' } } }],
  ])('does not reach an XR that is pinned %s, whose own change gets its revision', async (_, pin) => {
    const pinned = xr('a', { ...pin, compositionRevisionRef: { name: 'old' } });
    const revision = { ...composition(delaying('xr.spec.size ?? 1'), { name: 'old' }), kind: 'CompositionRevision' };
    expect((await plan([after], dumpOf(pinned))).actions).toEqual([]);
    expect((await plan([after, xr('a', { size: 7 })], [revision, ...dumpOf(pinned)])).values).toEqual([[1, 7]]);
    expect((await plan([after, xr('a', { size: 7 })], dumpOf(pinned))).said).toContain('Dump `compositionrevisions`');
  });

  test('reaches a nested XR whose parent does not change', async () => {
    const [inner, parent] = [xr('inner'), xr('outer', {}, 'XOuter')];
    const [, nested] = composing(parent, { inner });
    expect((await plan([after], [parent, ...dumpOf(nested)])).actions).toEqual(['inner update q']);
  });

  test('fails with --fail-on', async () => {
    expect((await plan([after], dumpOf(xr('a')), { args: ['--fail-on', 'delete,update'] })).status).toBe(1);
    expect(await plan([after], dumpOf(xr('a')), { args: ['--fail-on', 'destroy'] })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--fail-on takes'),
    });
  });
});

describe('an XR or a claim from Git', () => {
  const sized = composition(delaying('xr.spec.size'));
  const dumpOf = (owner, ...more) => [
    sized,
    xrd({ default: 5 }),
    ...more,
    ...composing(owner, { q: queue({ delaySeconds: owner.spec.size }) }),
  ];
  const lastApplied = (spec) => ({
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }) },
  });

  test.each([
    ['an XR that changes', [xr('a', { size: 9 })], dumpOf(xr('a', { size: 1 })), undefined, [[1, 9]]],
    ['an XR that leaves a default out', [xr('a')], dumpOf(xr('a', { size: 5 })), [xr('a')], []],
    ['an XR that leaves out what someone else set', [xr('a')], dumpOf(xr('a', { size: 1 })), [xr('a')], []],
    ['an XR that drops a value', [xr('a')], dumpOf(xr('a', { size: 1 })), [xr('a', { size: 1 })], [[1, 5]]],
    ['a claim that changes', [claim('a', { size: 9 })], dumpOf(claimed('a', { size: 1 })), undefined, [[1, 9]]],
    [
      'a claim that stays',
      [claim('a', { size: 1 })],
      dumpOf(claimed('a', { size: 1 }), claim('a', { size: 1, resourceRef: {} })),
      undefined,
      [],
    ],
    [
      'a claim that drops what kubectl applied',
      [claim('a')],
      dumpOf(claimed('a', { size: 1 }), claim('a', { size: 1 }, lastApplied({ size: 1 }))),
      undefined,
      [[1, 5]],
    ],
    [
      'a claim whose namespace is set elsewhere',
      [claim('a', { size: 9 }, { namespace: undefined })],
      dumpOf(claimed('a', { size: 1 })),
      undefined,
      [[1, 9]],
    ],
    [
      'a new default',
      [xrd({ default: 7 })],
      [sized, xrd({}), ...composing(xr('a'), { q: queue() })],
      undefined,
      [[null, 7]],
    ],
  ])('is merged over the live one: %s', async (_, files, dump, base, values) => {
    expect(await plan(files, dump, { base })).toMatchObject({ status: 0, values });
  });

  test('that is new creates everything, unless the change leaves its file alone', async () => {
    expect((await plan([claim('new')], [sized, xrd({})])).actions).toEqual(['new-xxxxx create q']);
    expect((await plan([claim('example')], [sized, xrd({})], { base: [claim('example')] })).actions).toEqual([]);
  });

  test.each([
    [{ size: 'large' }, 'spec.size must be of type integer'],
    [{ sise: 1 }, 'its XRD has no spec.sise. Did you mean "size"?'],
  ])('with %j does not fit its XRD', async (spec, words) => {
    expect(await plan([claim('a', spec)], dumpOf(claimed('a', { size: 1 })))).toMatchObject({
      status: 1,
      said: expect.stringContaining(words),
    });
  });

  test('is refused if two files disagree on it', async () => {
    const out = await plan([xr('a', { size: 2 }), xr('a', { size: 3 })], dumpOf(xr('a', { size: 1 })));
    expect([out.status, out.stderr]).toEqual([2, expect.stringContaining('XApp a is also in')]);
  });
});

describe('what is removed from Git', () => {
  const allowed = { annotations: { [`${P}allow-delete`]: 'true' } };
  const [outer, inner] = composing(claimed('a'), { inner: xr('inner', {}, 'XData') });
  const dump = [outer, ...composing(inner, { db: database() })];
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };

  test.each([
    ['a claim', claim('a'), 1],
    ['a claim whose deletion Git had allowed', claim('a', {}, allowed), 0],
    ['its namespace', namespace, 1],
    ['its XRD', xrd({}), 1],
  ])('deletes all that is inside: %s', async (_, was, status) => {
    expect(await plan([], dump, { base: [was] })).toMatchObject({
      status,
      actions: ['a-x7k2p delete inner', 'inner delete db'],
    });
  });

  test('is seen in a dump of only the managed resources', async () => {
    const labels = { 'crossplane.io/claim-name': 'a', 'crossplane.io/claim-namespace': 'shop' };
    const [, db] = composing(claimed('a'), { db: database({}, { labels }) });
    expect((await plan([], [db], { base: [claim('a')] })).actions).toEqual(['a-x7k2p delete db']);
  });
});

describe('a repository as teams keep it', () => {
  const sized = composition(`return xr.spec.size ? { db: ${JSON.stringify(database())} } : {}`);
  const [mine, emptied] = [claim('a', { size: 1 }), claim('a', { size: 0 })];
  const dump = [sized, xrd({}), ...composing(claimed('a', { size: 1 }), { db: database() })];
  const example = claim('a', { size: 2 }, { namespace: undefined });
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  const annotated = (annotations) => claim('a', { size: 1 }, { annotations });
  const fieldless = xrd({});
  fieldless.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties = {};

  test.each([
    ['a Composition has a namespace', [merge(composition({}), { metadata: { namespace: 'kustomize' } })], [sized]],
    ['an example has the name of a removed claim', [example], [example, mine]],
    ['an example has the name of a changed claim', [example, emptied], [example, mine]],
    ['a claim is edited while its Namespace goes', [claim('a', { size: 2 })], [mine, namespace]],
    ['an XRD loses a field', [fieldless], [xrd({})]],
  ])('fails a loss where %s', async (_, files, base) => {
    expect(await plan(files, dump, { base })).toMatchObject({ status: 1, actions: ['a-x7k2p delete db'] });
  });

  test.each([
    ['a claim gains its namespace', [mine], [claim('a', { size: 1 }, { namespace: undefined })]],
    ['an untouched file differs from the cluster', [emptied, composition({})], [emptied, composition({})]],
    [
      'Argo CD is told to keep a removed claim',
      [sized],
      [sized, annotated({ 'argocd.argoproj.io/sync-options': 'Prune=false' })],
    ],
    ['a label does not reach the XR', [claim('a', { size: 1 }, { labels: { 'app.kubernetes.io/name': 'a' } })], [mine]],
    [
      'a Function has a copy for rendering',
      [sized, merge(FUNCTION, { metadata: { annotations: { a: 'b' } } })],
      [sized],
    ],
  ])('plans and renders nothing where %s', async (_, files, base) => {
    const out = await plan(files, dump, { base });
    expect([out.status, out.actions, out.renders()]).toEqual([0, [], []]);
  });

  test("passes a removed XRD whose claims' deletion Git had allowed", async () => {
    const base = [xrd({}), annotated({ [`${P}allow-delete`]: 'true' })];
    expect(await plan([], dump, { base })).toMatchObject({ status: 0, actions: ['a-x7k2p delete db'] });
  });

  test('refuses a patch beside its claim, though the dump has no claims', async () => {
    expect((await plan([mine, emptied], dump, { base: [mine] })).stderr).toContain('with any patches applied');
  });

  test('refuses an empty base', async () => {
    const out = await runCommand(['plan', written([mine]), '--base', file(''), '--observed', written(dump)]);
    expect([out.status, out.stderr]).toEqual([2, expect.stringContaining('--base holds no Kubernetes object')]);
  });

  test('says what it cannot judge', async () => {
    const foreign = {
      apiVersion: 'sql.example.org/v1',
      kind: 'Database',
      metadata: { name: 'x' },
      spec: { forProvider: {} },
    };
    expect((await plan([], dump, { base: [claim('b'), foreign] })).stderr).toMatch(/b is removed, but the dump/);
    expect((await plan([sized], dump, { base: [sized, foreign] })).stderr).toContain('belongs to another provider');
  });

  test('follows a changed selector to the newest revision that matches', async () => {
    const channel = (name) => ({ compositionRevisionSelector: { matchLabels: { channel: name } } });
    const revision = (name, of) =>
      merge(of, {
        kind: 'CompositionRevision',
        metadata: { name, labels: { channel: name, 'crossplane.io/composition-name': 'XApp' } },
      });
    const chosen = { size: 1, compositionRef: { name: 'XApp' }, compositionRevisionRef: { name: 'stable' } };
    const live = composing(xr('b', { ...chosen, ...channel('stable') }), { db: database() });
    const revisions = [revision('stable', sized), revision('beta', composition({}))];
    expect((await plan([xr('b', channel('beta'))], [sized, ...revisions, ...live])).actions).toEqual(['b delete db']);
  });
});

describe('a change inside a nested XR', () => {
  const inner = composition(`return { db: ${JSON.stringify(database()).replace('false', 'xr.spec.isEncrypted')} }`, {
    kind: 'XData',
  });
  const data = (isEncrypted) => ({ ...xr('inner', { isEncrypted }, 'XData') });
  const wrapped = (manifest) => ({
    apiVersion: 'kubernetes.crossplane.io/v1alpha2',
    kind: 'Object',
    spec: { forProvider: { manifest } },
  });

  test('is followed, and fails where it is refused', async () => {
    const [outer, nested] = composing(xr('a'), { data: data(false) });
    const out = await plan(
      [composition({ data: data(true) })],
      [inner, composition({ data: data(false) }), outer, ...composing(nested, { db: database() })],
    );
    expect([out.status, out.actions]).toEqual([1, ['a update data', 'inner refused db']]);
  });

  test('is followed through an Object', async () => {
    const dump = [
      inner,
      ...composing(xr('a'), { data: wrapped(data(false)) }),
      ...composing(data(false), { db: database() }),
    ];
    expect((await plan([composition({ data: wrapped(data(true)) })], dump)).actions).toContain('inner refused db');
  });

  test("fails in an Object if it destroys data, unless the step's input approves it", async () => {
    const kept = (days) => ({
      ...merge(database(), { spec: { forProvider: { backupRetentionPeriod: days } } }),
      metadata: { name: 'db' },
    });
    const [outer, object] = composing(xr('a'), { data: wrapped(kept(35)) });
    const dump = [outer, merge(object, { status: { atProvider: { manifest: healthy(kept(35)) } } }), healthy(kept(35))];
    const statusWith = async (input) => (await plan([composition({ data: wrapped(kept(1)) }, { input })], dump)).status;
    expect([await statusWith({}), await statusWith({ allowChange: ['backupRetentionPeriod'] })]).toEqual([1, 0]);
  });

  test('that is new is planned too, but not for ever', async () => {
    const endless = composition({ again: { apiVersion: 'example.org/v1', kind: 'XApp', spec: {} } });
    expect(await plan([endless, xr('a')], [])).toMatchObject({
      status: 1,
      said: expect.stringContaining('nested more than 10 deep'),
    });
  });
});

describe('a render that differs from the cluster for reasons of its own', () => {
  const tagged = (tag, delay) =>
    `const q = ${JSON.stringify(queue())}; Object.assign(q.spec.forProvider, { delaySeconds: ${delay}, tags: { tag: ${tag} } }); return { q }`;
  const live = composing(xr('a'), { q: queue({ delaySeconds: 1, tags: { tag: 'live' } }) });

  test.each([
    ['a random value', 'String(Math.random())', 'String(Math.random())', [[1, 2]]],
    [
      'a random value that becomes a constant',
      'String(Math.random())',
      "'new'",
      [
        [1, 2],
        ['live', 'new'],
      ],
    ],
    ['a connection detail', "''", "''", [[1, 2]]],
    [
      'a connection detail that the change replaces',
      "''",
      "'new'",
      [
        [1, 2],
        ['live', 'new'],
      ],
    ],
  ])('shows only the change, with %s', async (_, before, after, values) => {
    expect((await plan([composition(tagged(after, 2))], [composition(tagged(before, 1)), ...live])).values).toEqual(
      values,
    );
  });

  test('is not taken for a refused change, a deletion or a new resource', async () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', stringData: { a: 'b' } };
    const rendering = (delaySeconds) =>
      composition({ db: database({ dbName: '<no value>' }), q: queue({ delaySeconds }), secret });
    const dump = [
      rendering(1),
      ...composing(xr('a'), { db: database({ dbName: 'shop' }), q: queue({ delaySeconds: 1 }), gated: queue() }),
    ];
    expect(await plan([rendering(2)], dump)).toMatchObject({
      status: 0,
      actions: ['a update q'],
      codes: expect.arrayContaining(['NotRendered']),
    });
  });

  test('is not what a held change is, which an approval lets through', async () => {
    const blocked = { ...xr('a'), status: { conditions: [{ type: 'Converged', status: 'False', reason: 'Blocked' }] } };
    const [before, after] = [{}, { removed: [{ key: 'db', destroy: true }] }].map((input) =>
      composition({}, { input }),
    );
    expect(await plan([after], [before, ...composing(blocked, { db: database() })])).toMatchObject({
      status: 0,
      actions: ['a delete db'],
    });
  });
});

describe('renamed keys', () => {
  const subnet = managed('ec2/v1beta1', 'Subnet', { region, cidrBlock: '10.0.0.0/24', vpcId: 'vpc-a' });
  const gated = (key) =>
    `return { ${key}: ${JSON.stringify(subnet)}, ...(observed.${key} && { q: ${JSON.stringify(queue())} }) }`;
  const dump = [composition(gated('old')), ...composing(xr('a'), { old: subnet, q: queue() })];

  test('fail, and pass with the printed line, for which the render sees the new key', async () => {
    expect(await plan([composition(gated('added'))], dump)).toMatchObject({
      status: 1,
      said: expect.stringContaining('{from: old, to: added}'),
    });
    const out = await plan([composition(gated('added'), { input: { moved: [{ from: 'old', to: 'added' }] } })], dump);
    expect([out.status, out.changes]).toMatchObject([0, [{ action: 'move', from: 'old', key: 'added' }]]);
  });

  test('are rendered as they are if moved does not apply', async () => {
    expect(
      (await plan([composition(gated('old'), { input: { moved: [{ from: 'old', to: 'added' }] } })], dump)).actions,
    ).toEqual([]);
  });

  test('are seen to shift, although the CLI prints the live names', async () => {
    const topics = (...names) =>
      Object.fromEntries(names.map((name, n) => [`t-${n}`, managed('sns/v1beta1', 'Topic', { region }, { name })]));
    const out = await plan(
      [composition(topics('b'))],
      [composition(topics('a', 'b')), ...composing(xr('x'), topics('a', 'b'))],
    );
    expect([out.status, out.codes]).toEqual([1, ['ShiftHeld', 'ShiftHeld']]);
  });
});

test('a changed EnvironmentConfig reaches the XRs that read it, blueprints too', async () => {
  const environment = (data) => ({
    apiVersion: 'apiextensions.crossplane.io/v1beta1',
    kind: 'EnvironmentConfig',
    metadata: { name: 'e' },
    data,
  });
  const reading = composition(`/* EnvironmentConfig */ ${delaying('required[0].data.delay')}`);
  const dump = [reading, environment({ delay: 1 }), ...composing(xr('a'), { q: queue({ delaySeconds: 1 }) })];
  expect((await plan([environment({ delay: 2 })], dump)).values).toEqual([[1, 2]]);

  const input = { compose: [entry('db', { environment: 'db' })] };
  const files = [
    composition('/* EnvironmentConfig */ return {}', { input }),
    environment({ db: { instances: 2 } }),
    { ...xr('b'), spec: xrWith('db').spec },
  ];
  expect((await plan(files, [])).actions).toContain('b create db-instance-2');
});

describe('a resource that no XR composes', () => {
  const logs = (retentionInDays, annotations) =>
    managed('cloudwatchlogs/v1beta1', 'Group', { region, retentionInDays }, { name: 'audit', annotations });
  const alone = (resource) => {
    const live = healthy(resource);
    return { ...live, metadata: { ...live.metadata, ownerReferences: undefined, managedFields: undefined } };
  };
  const orders = (more, spec) => database({ instanceClass: 'db.t3.micro', ...more }, { name: 'orders', ...spec });
  const named = { annotations: { [NAME]: 'db-1' } };

  test.each([
    ['loses data in place', [logs(1)], undefined, 1, 'update audit'],
    [
      'loses it with an approval',
      [logs(1, { [`${P}allow-change`]: 'retentionInDays=1' })],
      undefined,
      0,
      'update audit',
    ],
    ['is removed', [], [logs(30)], 1, 'delete audit'],
    ['is removed with an approval from before', [], [logs(30, { [`${P}allow-delete`]: 'true' })], 0, 'delete audit'],
    ['drops a field', [logs()], [logs(30)], 0, 'update audit'],
    ['is new, and names an object', [logs(30), orders({}, named)], undefined, 0, 'import orders'],
  ])('%s', async (_, files, base, status, action) => {
    expect(await plan(files, [alone(logs(30))], { base })).toMatchObject({ status, actions: [action] });
  });

  test('points at another object only with an approval', async () => {
    const moved = (annotations) => plan([orders({ region: 'us-east-1' }, { annotations })], [alone(orders())]);
    expect([(await moved()).actions, (await moved({ [`${P}allow-change`]: 'region=us-east-1' })).status]).toEqual([
      ['refused orders'],
      0,
    ]);
  });

  test('is judged against AWS once the provider starts to enforce it', async () => {
    const observing = orders({ instanceClass: 'db.t3.micro' }, { managementPolicies: ['Observe'] });
    const live = merge(alone(observing), {
      status: { atProvider: { instanceClass: 'db.r6g.large', deletionProtection: true } },
    });
    const { values } = await plan([orders({ instanceClass: 'db.t3.micro' }, { managementPolicies: ['*'] })], [live]);
    expect(values).toEqual(
      expect.arrayContaining([
        ['db.r6g.large', 'db.t3.micro'],
        [true, null],
      ]),
    );
  });

  test.each([
    [['*'], ['WrittenTwice']],
    [['Observe'], []],
  ])('with the policies %j, beside an XR that has the same database', async (managementPolicies, codes) => {
    const out = await plan(
      [orders({}, { ...named, managementPolicies })],
      composing(xr('legacy'), { db: database({}, named) }),
    );
    expect(out.codes).toEqual(codes);
  });
});

describe('an XR that cannot be followed fails the plan, with its name and the cause', () => {
  const live = composing(xr('a'), { q: queue() });
  const legacy = (resources) => ({
    ...composition({}),
    spec: { ...composition({}).spec, pipeline: undefined, resources },
  });
  const referring = xr('a', { resourceRefs: [{ apiVersion: database().apiVersion, kind: 'Instance', name: 'db' }] });

  test.each([
    ['a template fails', [composition('throw new Error("no such key: size")')], live, 'no such key: size'],
    [
      'its error quotes a secret',
      [composition('throw new Error("bad value password=hunter2")')],
      live,
      'bad value (hidden)',
    ],
    ['its Composition is not a pipeline', [legacy([{ name: 'q' }])], live, 'is not a pipeline'],
    [
      'a Function is unknown',
      [JSON.parse(JSON.stringify(composition({})).replace('{"name":"script"}', '{"name":"other"}'))],
      live,
      'the Function other',
    ],
    ['it has no Composition', [xr('a', { size: 1 })], live, 'a Composition for it'],
    ['several Compositions fit', [composition({}), composition({}, { name: 'other' }), xr('b')], [], 'at random'],
    ['the dump lacks the XR', [composition({})], live.slice(1), 'but not the XR'],
    ['the dump lacks its resources', [composition({})], [referring], 'lacks 1 resource of it: Instance db'],
  ])('where %s', async (_, files, dump, cause) => {
    const { status, said } = await plan(files, dump);
    expect([status, said]).toEqual([1, expect.stringMatching(/^XApp [ab]: This XR cannot be planned/)]);
    expect(said).toContain(cause);
  });

  test('but not where a Composition that is not a pipeline stays as it is', async () => {
    expect((await plan([legacy([{ name: 'q' }])], [legacy([{ name: 'q', patches: [] }]), ...live])).status).toBe(0);
  });

  test('and a missing CLI is an error', async () => {
    vi.stubEnv('PATH', dirname(file('')));
    const out = await runCommand(['plan', written([FUNCTION, composition({})]), '--observed', written(live)]);
    expect([out.status, out.stderr]).toEqual([2, expect.stringMatching(/XApp a: .*no `crossplane` on PATH/)]);
  });
});

test('paths with nothing to plan are an error', async () => {
  const out = await runCommand(['plan', file('name: not Kubernetes'), '--observed', written([])]);
  expect([out.status, out.stderr]).toEqual([2, expect.stringContaining('nothing that can be planned')]);
});

test('a dump and a base that lie under a path are not read as its files', async () => {
  const folder = dirname(written([queue({}, { name: 'kept' })]));
  const gone = queue({}, { name: 'gone' });
  mkdirSync(join(folder, 'base'));
  writeFileSync(join(folder, 'base', 'gone.json'), JSON.stringify(gone));
  writeFileSync(join(folder, 'dump.json'), JSON.stringify({ ...healthy(gone), metadata: gone.metadata }));
  const { stdout } = await runCommand(['plan', '.', '--base', 'base', '--observed', 'dump.json'], { cwd: folder });
  expect(stdout).toContain('Plan: 1 to create, 1 to delete.');
});

test("a function's container is started once, in a network of its own where the CLI needs one, and then removed", async () => {
  const dump = ['a', 'b'].flatMap((name) => composing(xr(name), { q: queue() }));
  const out = await plan([composition(delaying(2))], dump, { docker: true, flags: '--crossplane-docker-network' });
  const [{ args, functions }, second] = out.renders();
  const [container, network] = [
    functions[0].metadata.annotations['render.crossplane.io/runtime-docker-name'],
    args[args.indexOf('--crossplane-docker-network') + 1],
  ];
  expect(second.functions).toEqual(functions);
  expect(out.docker()).toEqual([
    'version',
    `network create ${network}`,
    `rm --force ${container}`,
    `network rm ${network}`,
  ]);
  expect(existsSync(dirname(args[1]))).toBe(false);
});

test('a comment that is cut short starts with every reason why the plan fails', async () => {
  const many = Array.from({ length: 900 }, (_, n) => database({ allocatedStorge: n }, { name: `db-${n}` }));
  const last = merge(database({}, { name: 'zz' }), { spec: { forProvider: { storageEncrypted: true } } });
  const live = { ...healthy(database()), metadata: { name: 'zz' } };
  const { stdout } = await plan([...many, last], [live], { format: 'markdown' });
  expect([stdout.length < 65_536, stdout.slice(0, 1500)]).toEqual([
    true,
    expect.stringMatching(/UnknownField.*refused change: zz/s),
  ]);
});

describe('a file of the base that does not parse', () => {
  const sized = composition(`return xr.spec.size ? { db: ${JSON.stringify(database())} } : {}`);
  const [a, b] = [claim('a', { size: 1 }), claim('b', { size: 1 })];
  const lastApplied = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(a) };
  const live = ['a', 'b'].flatMap((name) => composing(claimed(name, { size: 1 }), { db: database() }));
  const dump = [sized, xrd({}), claim('a', { size: 1 }, { annotations: lastApplied }), b, ...live];
  const broken = (...objects) => `${objects.map((one) => yaml(one)).join('---\n')}  oops: [\n`;
  const mending = (text, files) => plan([xrd({}), ...files], dump, { args: ['--base', file(text, 'broken.yaml')] });

  test.each([
    ['a claim', broken(a), [a]],
    [
      'a Composition with a template',
      broken(merge(sized, { spec: { pipeline: [{ input: { t: '{{ .a }}' } }] } })),
      [sized],
    ],
  ])('lets the change pass that mends %s, and says so', async (_, text, files) => {
    expect(await mending(text, files)).toMatchObject({
      status: 0,
      codes: [],
      stderr: expect.stringMatching(/left out:\s+\S+broken.yaml:\d+: /),
    });
  });

  test('still shows a field that the change removes', async () => {
    expect(await mending(broken(a), [claim('a')])).toMatchObject({ status: 1, actions: ['a-x7k2p delete db'] });
  });

  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  test.each([
    ['a claim that the paths lack', broken(a, b), [a], /^XApp b-x7k2p: .*may have held it. The paths lack it[^\n]*$/],
    ['a claim with no record of what was applied', broken(b), [b], /^XApp b-x7k2p: .*may remove a field[^\n]*$/],
    ['a Namespace', broken(namespace), [], /XApp a-x7k2p: .*its Namespace/],
    ['a Composition', broken(sized), [], /Composition XApp: .*may delete it/],
    ['a name that a template computes', 'kind: App\nmetadata:\n  name: {{ .name }}\n', [a], /XApp b-x7k2p/],
    ['anything, being no text', Buffer.from(yaml(b), 'utf16le'), [a], /XApp b-x7k2p/],
  ])('fails the plan if it may have held %s', async (_, text, files, said) => {
    expect(await mending(text, files)).toMatchObject({ status: 1, actions: [], said: expect.stringMatching(said) });
  });

  test('fails the plan if it may have held a standalone resource, or an XRD that the dump lacks', async () => {
    const alone = database({}, { name: 'orders' });
    const args = ['--base', file(broken(alone, xrd({})))];
    const { said } = await plan([sized], [sized, alone, ...live], { args });
    expect(said).toMatch(/XApp a-x7k2p: .*its XRD.*Instance orders: .*may delete it/s);
  });

  test.each(['apiVersion: v1\nitems:\n- kind: App\n', 'error: accumulating resources\n'])(
    'is still an error if a failed command left it: %j',
    async (text) => {
      expect((await mending(text, [a])).status).toBe(2);
    },
  );
});

test('a kind that no XRD of its group defines is not skipped in silence', async () => {
  const { stderr } = await plan([xrd({}), { ...claim('a'), kind: 'APP' }], []);
  expect(stderr).toContain('APP shop/a is not planned');
});
