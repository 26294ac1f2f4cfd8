import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PLAN } from '../../../src/offline/plan/findings.ts';
import { setIn } from '../../../src/model/json.ts';
import { runCommand } from '../../support/command.ts';
import { seeded } from '../../support/seeded.ts';
import { managed } from '../../support/resources.ts';
import { file } from '../files/fixtures.ts';
import {
  compositionWith,
  database,
  healthy,
  keyed,
  plan,
  planWith,
  queue,
  region,
  task,
  written,
  XR,
} from './fixtures.ts';

const example = (name) => `examples/plan/${name}.yaml`;

test('the page lists every code', () => {
  const page = readFileSync('docs/plan.md', 'utf8');
  for (const code of Object.keys(PLAN.findings)) expect(page).toContain(`\`${code}\``);
});

describe('an unknown field', () => {
  test.each([
    [database({ vpcSecurityGroupIDs: ['a'] }), /spec\.forProvider\.vpcSecurityGroupIDs.*"vpcSecurityGroupIds"/],
    [database({ restoreToPointInTime: { restoreTim: 'a' } }), /restoreToPointInTime\.restoreTim,.*"restoreTime"/],
    [database({}, { deletionPolcy: 'Orphan' }), /spec\.deletionPolcy.*"deletionPolicy"/],
  ])('fails the gate, with the nearest name (%#)', async (db, message) => {
    const { status, findings } = await plan({ db }, {});
    expect([status, findings.find(({ code }) => code === 'UnknownField').message]).toEqual([
      1,
      expect.stringMatching(message),
    ]);
  });

  test.each([
    managed('s3/v1beta2', 'Bucket', { region, bucketNamespace: 'account-regional' }),
    managed('kinesis/v1beta2', 'Stream', { region, warmThroughputMibPs: 10 }),
    managed('bedrockagentcore/v1beta1', 'PolicyEngine', { region, name: 'main' }),
  ])('is none if provider v2.7 has it: $kind', async (it) => {
    expect(await plan({ it }, {})).toMatchObject({ status: 0, codes: [] });
  });

  test('is none if the live resource has it, from a later release', async () => {
    const q = queue({ fromTheFuture: 1 });
    expect(await plan({ q }, { q: healthy(q) })).toMatchObject({ status: 0, changes: [] });
  });

  test("is none on a new resource if another XR's resource states it, in any item of a list", async () => {
    const table = (...attribute) => managed('dynamodb/v1beta1', 'Table', { region, attribute });
    const [old, novel] = [{ name: 'a' }, { name: 'b', fromTheFuture: 1 }];
    const codesBeside = async (other) => (await plan({ t: table(novel) }, { t: healthy(other, { xr: 'blog' }) })).codes;
    expect(await codesBeside(table(old, novel))).toEqual([]);
    expect(await codesBeside(table(old))).toEqual(['UnknownField']);
  });

  test.each([
    ['v1beta1', { fromTheFuture: 1 }, []],
    ['v1beta1', { fromTheFutur: 1 }, ['UnknownField']],
    ['v2', { fromTheFuture: 1 }, []],
    ['v3', {}, ['UnservedVersion']],
  ])("and an unknown version are judged by the kind's CRD, if the dump has it: %s %j", async (api, fields, codes) => {
    const block = (properties) => ({ type: 'object', properties });
    const openAPIV3Schema = block({ spec: block({ forProvider: block({ fromTheFuture: { type: 'number' } }) }) });
    const versions = ['v1beta1', 'v2'].map((name) => ({ name, served: true, schema: { openAPIV3Schema } }));
    const crd = {
      ...{ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' },
      metadata: { name: 'queues.sqs.aws.upbound.io' },
      spec: { group: 'sqs.aws.upbound.io', names: { kind: 'Queue' }, versions },
    };
    const q = managed(`sqs/${api}`, 'Queue', { region, ...fields });
    const planned = await planWith([written([XR]), '--desired', written(keyed({ q })), '--observed', written([crd])]);
    expect(planned.codes).toEqual(codes);
  });

  test('cannot be detected in an unknown kind, which is a warning', async () => {
    expect(await plan({ q: managed('sqs/v1beta1', 'Qeue', { a: 1 }) }, {})).toMatchObject({
      status: 0,
      codes: ['UnknownKind'],
    });
  });
});

describe('no secret is printed', () => {
  const withText = (containerDefinitions) =>
    managed('ecs/v1beta2', 'TaskDefinition', { region, family: 'web', containerDefinitions });
  const object = (manifest) => ({
    apiVersion: 'kubernetes.crossplane.io/v1alpha2',
    kind: 'Object',
    spec: { forProvider: { manifest } },
  });

  test.each([
    ["a container's environment", (value) => task({ environment: [{ name: 'A', value }] })],
    ['the same in another case', (Value) => task({ Environment: [{ Name: 'A', Value }] })],
    ['a variable that is added or removed', (value) => task({ environment: [{ name: value.slice(0, 3), value }] })],
    ['definitions that do not parse', (value) => withText(`[{"environment": [{"name": "A", "value": "${value}"`)],
    [
      "a log driver's token",
      (value) => task({ logConfiguration: { logDriver: 'splunk', options: { 'splunk-token': value } } }),
    ],
    [
      "a function's variables",
      (name) => managed('lambda/v1beta2', 'Function', { region, environment: { variables: { name } } }),
    ],
    ['definitions that lack toJson', (value) => withText(`[map[environment:[map[name:A value:${value}]]]]`)],
    [
      'definitions that are encoded twice',
      (value) =>
        withText(JSON.stringify(task({ environment: [{ name: 'A', value }] }).spec.forProvider.containerDefinitions)),
    ],
    [
      'a variable that holds a document',
      (name) => task({ environment: [{ name: 'A', value: JSON.stringify([{ name }]) }] }),
    ],
    [
      "the keys of a Secret's document",
      (key) => ({ apiVersion: 'v1', kind: 'Secret', stringData: { users: `{"${key}": 1}` } }),
    ],
    [
      'a header that is named like a secret',
      (value) =>
        managed('cloudfront/v1beta2', 'Distribution', { origin: [{ customHeader: [{ name: 'X-Api-Key', value }] }] }),
    ],
    [
      "Elastic Beanstalk's variables, when one is added too",
      (value) => {
        const names = value.startsWith('new') ? ['A', 'B'] : ['A'];
        const setting = names.map((name) => ({
          namespace: 'aws:elasticbeanstalk:application:environment',
          name,
          value,
        }));
        return managed('elasticbeanstalk/v1beta1', 'ConfigurationTemplate', { region, setting });
      },
    ],
    ["a container's command", (value) => task({ command: ['redis-server', '--requirepass', value] })],
    ['a command that did not change', (value) => task({ image: value.slice(0, 3), command: ['run', 'canary'] })],
    ['an entry point', (value) => task({ EntryPoint: ['sh', '-c', `run ${value}`] })],
    ['a health check', (value) => task({ healthCheck: { command: ['CMD', 'redis-cli', '-a', value, 'ping'] } })],
    ['a Docker label', (value) => task({ dockerLabels: { 'traefik.users': value } })],
    [
      "a log driver's option",
      (Header) => task({ logConfiguration: { logDriver: 'awsfirelens', options: { Header, id: Header } } }),
    ],
    ["a pod's arguments", (value) => object({ spec: { containers: [{ args: ['-p', value] }] } })],
    [
      "a Batch job's command",
      (value) =>
        managed('batch/v1beta1', 'JobDefinition', {
          region,
          containerProperties: JSON.stringify({ command: [value] }),
        }),
    ],
    [
      "a Glue job's arguments",
      (value) => managed('glue/v1beta2', 'Job', { region, defaultArguments: { '--db': value } }),
    ],
    ['a buildspec', (buildspec) => managed('codebuild.m/v1beta1', 'Project', { region, source: { buildspec } })],
    [
      'a header with any name',
      (value) =>
        managed('cloudfront/v1beta2', 'Distribution', { origin: [{ customHeader: [{ name: 'X-Verify', value }] }] }),
    ],
    [
      "a health check's query",
      (value) => managed('elbv2/v1beta2', 'LBTargetGroup', { region, healthCheck: { path: `/health?k=${value}` } }),
    ],
    ...[
      'https://*@example.org',
      'https://u:a/*@example.org',
      'https://example.org/?*',
      'https://hooks.example.org/*',
    ].map((url) => [
      url,
      (value) => managed('sns/v1beta1', 'TopicSubscription', { region, endpoint: url.replace('*', value) }),
    ]),
    ...['DBPass', 'DB_PWD', 'MasterPassword2', 'PasswordOfAdmin', 'EncryptionKey'].map((name) => [
      `a stack's ${name}`,
      (value) => managed('cloudformation/v1beta1', 'Stack', { region, parameters: { [name]: value } }),
    ]),
    ...[
      ['redis.conf', 'requirepass '],
      ['init.sh', 'mysql -uroot -p'],
      ['DB_PASS', ''],
    ].map(([key, text]) => [
      `a ConfigMap's ${key}`,
      (value) => ({ apiVersion: 'v1', kind: 'ConfigMap', data: { [key]: text + value } }),
    ]),
    [
      "a state machine's headers",
      (a) => managed('sfn/v1beta2', 'StateMachine', { region, definition: JSON.stringify({ Headers: { a } }) }),
    ],
    ...['append:header.x-auth', 'integration.request.querystring.code'].map((name) => [
      name,
      (value) => managed('apigatewayv2/v1beta2', 'Integration', { region, requestParameters: { [name]: value } }),
    ]),
    ['user data', (userData) => managed('ec2/v1beta2', 'Instance', { region, userData })],
    ['a misspelt password', (pasword) => database({ pasword })],
    [
      'a URL with a password',
      (value) => managed('sns/v1beta1', 'TopicSubscription', { region, endpoint: `https://u:${value}@example.org` }),
    ],
    ["a Secret's data", (a) => ({ apiVersion: 'v1', kind: 'Secret', data: { a } })],
    ['a Secret within another kind', (a) => object({ kind: 'Secret', stringData: { a } })],
    ["a pod's environment", (value) => object({ spec: { containers: [{ env: [{ name: 'A', value }] }] } })],
    [
      "kubectl's copy of the object",
      (a) => queue({}, { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': `{"a":"${a}"}` } }),
    ],
  ])('from %s', async (_, make) => {
    const before = make('old-canary');
    const { everything, fields } = await plan(
      { one: make('new-canary') },
      { one: before.spec ? healthy(before) : before },
    );
    expect(fields).not.toEqual([]);
    expect(everything).toContain('(hidden)');
    expect(everything).not.toContain('canary');
    const live = { one: before.spec ? healthy(before) : before };
    for (const out of [await plan({ one: before }, {}), await plan({}, live)])
      expect(out.everything).not.toContain('canary');
  });

  test.each([
    ['httpTokens', (httpTokens) => managed('ec2/v1beta2', 'Instance', { region, metadataOptions: { httpTokens } })],
    ["a health check's path", (path) => managed('elbv2/v1beta2', 'LBTargetGroup', { region, healthCheck: { path } })],
    [
      "a Glue job's script",
      (scriptLocation) => managed('glue/v1beta2', 'Job', { region, command: { scriptLocation } }),
    ],
    ...['InstanceType', 'SecretArn', 'CacheBypass'].map((name) => [
      `a stack's ${name}`,
      (value) => managed('cloudformation/v1beta1', 'Stack', { region, parameters: { [name]: value } }),
    ]),
    ["a build's image", (image) => managed('codebuild.m/v1beta1', 'Project', { region, environment: { image } })],
  ])('but %s is', async (_, make) => {
    expect((await plan({ one: make('b') }, { one: healthy(make('a')) })).fields).toMatchObject([
      { from: 'a', to: 'b' },
    ]);
  });

  test("but an image's digest and a log group are", async () => {
    const logging = (group) => ({ logDriver: 'awslogs', options: { 'awslogs-group': group } });
    const next = task({ image: 'example.org:5000/shop:2@sha256:0a', logConfiguration: logging('/ecs/new') });
    const { text } = await plan({ one: next }, { one: healthy(task({ logConfiguration: logging('/ecs/old') })) });
    expect(text).toMatch(/shop:2@sha256:0a.*\/ecs\/new/s);
  });

  test('but a tag and the name of a Secret are', async () => {
    const db = database({ tags: { environment: 'prod' }, passwordSecretRef: { name: 'creds', key: 'pw' } });
    expect((await plan({ db }, { db: healthy(database()) })).fields.map(({ to }) => to)).toEqual([
      'prod',
      'creds',
      'pw',
    ]);
  });
});

describe('names and values stay text', () => {
  const AWKWARD = '\u001b[2J\n```\n# @team <img src=x> [a](b) | ````';
  const awkward = () =>
    plan(
      { [AWKWARD]: queue({ tags: { [AWKWARD]: AWKWARD } }) },
      { [AWKWARD]: healthy(queue(), { xr: AWKWARD }) },
      { xr: { ...XR, metadata: { name: AWKWARD } } },
    );

  test('in the terminal', async () => {
    const { everything, changes } = await awkward();
    expect([everything.includes('\u001b'), changes[0].key]).toEqual([false, AWKWARD]);
  });

  test('in Markdown, inside one fence that they cannot close', async () => {
    const [before, inside, after] = (await awkward()).markdown.split(/^`{5,}(?:diff)?$/m);
    expect([before, after]).toEqual(['### The plan passes\n\nPlan: 1 to update.\n\n', '\n']);
    expect(inside).toContain('@team');
    expect(inside).not.toContain('`````');
  });

  test('and a long plan still fits a comment, with the worst first', async () => {
    const many = Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`a${'-'.repeat(200)}${i}`, queue()]));
    const { markdown } = await plan({ ...many, z: database({ storageEncrypted: true }) }, { z: healthy(database()) });
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/z \(Instance\): refused.*too long for a comment/s);
  });
});

describe('a malformed resource is a finding, and the rest go on', () => {
  test.each([
    ['no kind', { db: { ...database(), kind: undefined } }, healthy(database()), 'has no kind'],
    [
      'text for parameters',
      { db: { ...database(), spec: { forProvider: '<no value>' } } },
      healthy(database()),
      'spec.forProvider is not an object',
    ],
    ['a key twice', { db: [database(), database({ multiAz: true })] }, healthy(database()), 'a second resource'],
    ['two live ones', { db: database() }, ['a', 'b'].map((name) => healthy(database(), { name })), 'a second resource'],
  ])('%s', async (_, desired, db, message) => {
    const findings = [{ code: 'MalformedResource', key: 'db', message: expect.stringContaining(message) }];
    expect(await plan({ ...desired, q: queue() }, { db })).toMatchObject({
      status: 1,
      actions: ['create q'],
      findings,
    });
  });

  test('any value in any place', async () => {
    const pathsIn = (value, path = []) =>
      typeof value === 'object' && value !== null
        ? Object.keys(value).flatMap((name) => {
            const inner = [...path, Array.isArray(value) ? Number(name) : name];
            return [inner, ...pathsIn(value[name], inner)];
          })
        : [];
    const files = {
      desired: keyed({ db: database({ storageEncrypted: true }), task: task({ image: 'shop:2' }) }),
      observed: keyed({ db: healthy(database({ tags: { a: 'b' } })), task: healthy(task()) }),
    };
    const places = fc.constantFrom(...pathsIn(files).filter(({ length }) => length > 2));
    const values = fc.constantFrom(undefined, null, 1, '', 'x', '[', [], [null], [[]], {}, { a: null }, true);
    const others = keyed({ other: queue() });
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(places, values), { minLength: 1, maxLength: 3 }), async (damage) => {
        const { desired, observed } = damage.reduce((all, [path, value]) => setIn(all, path, value), files);
        const dump = written(observed);
        const one = await runCommand([
          'plan',
          written([XR]),
          '--desired',
          written([...desired, ...others]),
          '--observed',
          dump,
        ]);
        expect(one.stdout, one.stderr).toContain('+ other (Queue): create');
        expect((await runCommand(['plan', '--observed', dump])).stdout).toContain('Verdict: ');
      }),
      seeded(40),
    );
  });

  test('but a terminating predecessor is not a second resource', async () => {
    const q = [healthy(queue({ delaySeconds: 1 }), { name: 'a', deleting: true }), healthy(queue(), { name: 'b' })];
    expect(await plan({ q: queue() }, { q })).toMatchObject({ status: 0, changes: [] });
  });
});

test.each([
  ['no --observed', () => [example('xr')], "required option '--observed <path>'"],
  [
    'no --desired',
    () => [
      example('xr'),
      example('composition'),
      '--observed',
      example('observed'),
      '--environment',
      written([{ kind: 'EnvironmentConfig' }]),
    ],
    '--desired is missing',
  ],
  [
    '--desired without an XR',
    () => ['--desired', example('desired'), '--observed', example('observed')],
    'give the XR',
  ],
  ['broken YAML', () => ['--observed', file('a: 1\nb: c: d')], 'input.yaml:2: not valid YAML'],
  ['an empty dump of a fleet', () => ['--observed', file('')], 'input.yaml: empty'],
  [
    'bad input',
    () => [
      example('xr'),
      written([compositionWith({ mode: 'Dry' })]),
      '--desired',
      example('desired'),
      '--observed',
      example('observed'),
    ],
    'input.mode: must be',
  ],
])('%s is exit 2, with the cause', async (_, args, message) => {
  expect(await planWith(args())).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

describe('a failed export', () => {
  const EMPTY_LIST = 'apiVersion: v1\nitems: []\nkind: List\nmetadata:\n  resourceVersion: ""\n';
  const [xr, desired, observed] = ['xr', 'desired', 'observed'].map(example);

  test.each([
    ['nothing', ''],
    ['only separators and comments', '\n# none\n---\n'],
    ['null', 'null\n'],
    ['an empty object', '{}'],
    ['an empty array', '[]'],
    ["kubectl's error", 'error: You must be logged in to the server (Unauthorized)\n'],
    ['an error beside a List', `${EMPTY_LIST}Error from server (Forbidden): a is forbidden\n`],
    ['a refused connection', 'The connection to the server localhost:8080 was refused\n'],
    ["the API server's Status", '{"kind":"Status","apiVersion":"v1","status":"Failure","code":403}'],
    ['one page', '{"kind":"List","apiVersion":"v1","metadata":{"continue":"a"},"items":[]}'],
  ])('that holds %s is exit 2, and is named', async (_, content) => {
    const path = file(content);
    for (const args of [
      ['plan', xr, '--desired', desired, '--observed', path],
      ['plan', xr, '--desired', desired, '--observed', observed, '--observed', path],
      ['plan', xr, '--desired', desired, '--observed', dirname(path)],
      ['plan', xr, '--desired', path, '--observed', observed],
      ['plan', '--observed', observed, '--observed', path],
      ['preview', xr, '--desired', desired, '--observed', path],
      ['explain', observed, path],
      ['upgrade-check', path, path],
    ]) {
      const stderr = expect.stringContaining(dirname(path));
      expect(await runCommand(args), args.join(' ')).toMatchObject({ status: 2, stdout: '', stderr });
    }
  });

  test.each([
    ['rds.yaml', '{}', 2],
    ['rds.yaml', 'Name: shop-db\nKind: Instance\n', 2],
    ['other.yaml', 'kind: Kustomization\n', 0],
    ['.hidden.yaml', '{}', 0],
    ['notes.txt', 'Name: shop-db\n', 0],
  ])('in a folder beside a good dump, %s with %j is exit %i', async (name, content, status) => {
    const folder = dirname(file(EMPTY_LIST));
    writeFileSync(`${folder}/${name}`, content);
    expect((await runCommand(['plan', xr, '--desired', desired, '--observed', folder])).status).toBe(status);
  });

  test('is not what an empty List is', async () => {
    const { status, changes } = await planWith([xr, '--desired', desired, '--observed', file(EMPTY_LIST)]);
    expect([status, new Set(changes.map(({ action }) => action))]).toEqual([0, new Set(['create'])]);
  });
});

describe('over a fleet', () => {
  const fleet = (...objects) => planWith(['--observed', written(objects.flat())]);
  const instance = (more) =>
    managed('rds/v1beta1', 'ClusterInstance', { region, engine: 'aurora-postgresql', ...more });
  const of = (xr, resource, options) => keyed({ one: healthy(resource, { xr, name: xr, ...options }) });

  test('a healthy resource does not change, and one that no XR composes is skipped', async () => {
    const alone = { ...healthy(database(), { atProvider: { id: 'db-2' } }), metadata: { name: 'by-hand' } };
    const out = await fleet(of('a', queue()), of('b', database()), alone);
    expect(out).toMatchObject({ status: 0, changes: [], text: expect.stringContaining('to 2 XRs: no changes') });
    expect(out.stderr).toContain('Skipped 1 managed resource');
  });

  test('each edit stands under its rule, and JSON has all that the text leaves out', async () => {
    const lateInit = { preferredBackupWindow: '01:00-02:00' };
    const { changes, text } = await fleet(...[...'abcdefg'].map((xr) => of(xr, instance(), { lateInit })));
    expect(changes.map(({ composite }) => composite)).toEqual([...'abcdefg'].map((xr) => `XApp ${xr}`));
    expect(text).toMatch(
      /^# aurora-instance: 7 findings in 7 XRs\n.*XApp a: one\n.*~ preferredBackupWindow: "01:00-02:00" -> "".*lists the rest/s,
    );
  });

  test('managedFields tell what the authors wrote from what the provider did', async () => {
    const window = { preferredBackupWindow: '01:00-02:00' };
    const [written, filled] = [
      await fleet(of('a', instance(window))),
      await fleet(of('a', instance(), { lateInit: window })),
    ];
    expect(written.codes).not.toEqual(filled.codes);
  });

  test('a malformed resource is a finding, and the other XRs go on', async () => {
    const [broken] = of('a', queue());
    const out = await fleet({ ...broken, spec: 'x' }, of('b', task()));
    expect(out).toMatchObject({
      status: 1,
      actions: ['update one'],
      codes: expect.arrayContaining(['MalformedResource']),
    });
  });
});
