import { describe, expect, test } from 'vitest';
import { passWithSubnets } from '../blueprints/fixtures.ts';
import { pass as passOfAllRules } from '../support/pass.ts';
import { managed, observe, P } from '../support/resources.ts';
import { passOf, PAUSED } from '../support/rule-pass.ts';

const pass = passOf('elasticache-auth');
const [V1, V2, NAMESPACED] = ['elasticache/v1beta1', 'elasticache/v1beta2', 'elasticache.m/v1beta1'];

const token = { authTokenSecretRef: { name: 'auth', key: 'token' } };
const groups = { userGroupIds: ['readers'] };
const off = { transitEncryptionEnabled: false };
const on = { transitEncryptionEnabled: true };
const preferred = { ...on, transitEncryptionMode: 'preferred' };
const required = { ...on, transitEncryptionMode: 'required' };
const now = { applyImmediately: true };
const strategy = (authTokenUpdateStrategy) => ({ authTokenUpdateStrategy });

const EMPTY_TOKEN = 'The AUTH token modification is only supported when\nencryption-in-transit is enabled.';
const DEMANDED = 'cannot compute the instance diff: "auth_token_update_strategy": "auth_token" must be specified';

/** One pass on one group. `aws` is its status and `spec` its observed spec; with neither it is new. */
function run(api, wants, { aws, spec, migrateTo, shown, rest, ...observation } = {}) {
  const group = (forProvider, more) =>
    managed(api, 'ReplicationGroup', forProvider, { writeConnectionSecretToRef: { name: 'cache' }, ...more });
  const atProvider = aws && { id: 'cache', engineVersionActual: '7.1.0', ...aws };
  const out = pass({
    desired: { cache: group(wants, rest) },
    observed: (aws ?? spec) && { cache: observe(group(spec ?? {}), { atProvider, ready: !!aws, ...observation }) },
    connection: { cache: { 'attribute.auth_token': shown ? 'hunter2' : '' } },
    options: migrateTo && { migrateTo },
  });
  return { ...out, spec: out.resources.cache?.spec.forProvider };
}

describe("a new group and its token's Secret", () => {
  const reference = { name: 'auth', namespace: 'shop', key: 'token' };
  const secret = (data) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'auth', namespace: 'shop' }, data });
  const group = (more, spec) => managed(V2, 'ReplicationGroup', { authTokenSecretRef: reference, ...more }, spec);
  const inCluster = (more) => ({
    metadata: { namespace: 'shop', creationTimestamp: '2026-01-01T00:00:00Z' },
    status: { conditions: [{ type: 'Synced', status: 'True', observedGeneration: 1 }] },
    ...more,
  });
  const create = (request) => passOfAllRules({ xr: inCluster(), desired: { cache: group() }, ...request });
  const secretsIn = (selectors = {}) =>
    Object.values(selectors).flatMap(({ kind, matchName }) => (kind === 'Secret' ? matchName : []));
  const observing = { managementPolicies: ['Observe'] };

  test.each([
    ['the Secret', []],
    ['the key', [secret({ other: btoa('hunter2') })]],
    ['a value', [secret({ token: '' })]],
  ])('is withheld for lack of %s', (_, cluster) => {
    for (const cache of [group(), managed(NAMESPACED, 'ReplicationGroup', token)]) {
      const out = create({ cluster, desired: { cache } });
      expect([out.resources, out.codes, out.xrReady]).toEqual([{}, ['AwaitingAuthToken'], false]);
    }
  });

  test('stays observe-only if it found nothing to adopt', () => {
    const cache = observe(group({}, observing), { ready: false, error: 'external resource does not exist' });
    expect(create({ observed: { cache } }).resources.cache.spec.managementPolicies).toEqual(['Observe']);
  });

  test('is created once the token is there, which the response does not repeat', () => {
    const out = create({ cluster: [secret({ token: btoa('hunter2') })] });
    expect(Object.keys(out.resources)).toEqual(['cache']);
    expect(JSON.stringify(out.response)).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
  });

  test('is withheld, and nothing is asked, until the XR shows which Crossplane runs it', () => {
    const out = create({ xr: inCluster({ status: {} }), cluster: [secret({ token: btoa('a') })] });
    expect([out.resources, secretsIn(out.response.requirements?.resources)]).toEqual([{}, []]);
  });

  test.each([
    ['the provider generates the token', { desired: { cache: group({ autoGenerateAuthToken: true }) } }],
    ['the group is only observed', { desired: { cache: group({}, observing) } }],
    ['the group is live', { observed: { cache: observe(group()) } }],
    ['the name is not valid', { desired: { cache: group({ authTokenSecretRef: { ...reference, name: 'a/b' } }) } }],
    ['the XR is only rendered', { xr: {} }],
    ['this is Crossplane 1', { xr: inCluster({ status: { conditions: [{ type: 'Synced', status: 'True' }] } }) }],
  ])('is not asked for if %s', (_, request) => {
    const out = create(request);
    expect([Object.keys(out.resources), secretsIn(out.response.requirements?.resources)]).toEqual([['cache'], []]);
  });
});

describe('with no token', () => {
  test.each([
    ['v1beta2 gets a blank', V2, {}, ''],
    ['the namespaced kind gets none', NAMESPACED, {}, undefined],
    ['v1beta1 gets none, since it may lack the field', V1, {}, undefined],
    ['v1beta1 gets a blank once it shows the field', V1, strategy(''), ''],
    ...[V1, V2, NAMESPACED].map((api) => [`${api} mirrors the status`, api, strategy('ROTATE'), 'ROTATE']),
  ])('%s', (_, api, status, expected) => {
    for (const wants of [{}, strategy('SET')]) {
      const out = run(api, wants, { aws: { ...off, ...status } });
      expect([out.state, out.spec]).toEqual(['Converged', strategy(expected)]);
    }
  });

  test('a stuck group is fixed', () => {
    const out = run(V2, {}, { aws: off, asyncError: EMPTY_TOKEN });
    expect([out.state, out.spec]).toEqual(['Progressing', strategy('')]);
  });

  test('a stuck v1beta1 group is told to move', () => {
    const out = run(V1, {}, { aws: off, error: EMPTY_TOKEN });
    expect([out.findings.map(({ code }) => code), out.spec]).toEqual([['CacheApiTooOld'], {}]);
  });

  test('DELETE answers a demand for a token, outlasts the error, and gives way to a token', () => {
    const aws = { ...required, ...strategy('ROTATE') };
    const { spec, resources } = run(V2, {}, { aws, error: DEMANDED });
    const { annotations } = resources.cache.metadata;
    expect([spec, annotations]).toEqual([strategy('DELETE'), { [`${P}auth-strategy`]: 'DELETE' }]);
    expect(run(V2, {}, { aws, spec, annotations }).resources).toEqual(resources);
    const later = run(V2, { ...on, ...token }, { aws, spec, annotations });
    expect([later.spec, later.resources.cache.metadata]).toEqual([
      { ...on, ...token, ...strategy('ROTATE') },
      undefined,
    ]);
  });

  test('a Secret reference with no name does not count as a token', () => {
    const blank = { authTokenSecretRef: { name: '', key: '' } };
    expect(run(V2, blank).spec).toEqual({ ...blank, ...strategy('') });
  });
});

describe.each([V1, V2, NAMESPACED])('a new group on %s', (api) => {
  test('gets TLS for its token, from initProvider too', () => {
    expect(run(api, token).spec).toEqual({ ...token, ...on });
    expect(run(api, {}, { rest: { initProvider: token } }).spec).toEqual(on);
  });

  test.each(['required', 'preferred'])('gets TLS for the mode %s, from initProvider too', (transitEncryptionMode) => {
    expect(run(api, { transitEncryptionMode }).spec).toMatchObject({ ...on, transitEncryptionMode });
    expect(run(api, {}, { rest: { initProvider: { transitEncryptionMode } } }).spec).toMatchObject(on);
  });

  test('loses the mode preferred if TLS is turned off', () => {
    expect(run(api, { ...preferred, ...off }).spec).not.toHaveProperty('transitEncryptionMode');
  });

  test('gets no TLS flag as a global secondary', () => {
    const secondary = { ...token, globalReplicationGroupId: 'global' };
    expect(run(api, secondary).spec).toEqual(secondary);
  });

  test.each([
    ['a token with TLS off', { ...token, ...off }],
    ['a token in preferred mode', { ...token, ...preferred }],
    ['the mode required with TLS off', { ...required, ...off }],
    ['a token and user groups', { ...token, ...groups }],
    ['a generated token with no Secret', { ...on, autoGenerateAuthToken: true }],
  ])('is withheld, or kept as observed, with %s', (_, wants) => {
    const out = run(api, wants);
    expect([out.codes, out.xrReady, out.resources]).toEqual([['CacheSecurityInvalid'], false, {}]);
    expect(run(api, wants, { spec: { port: 1 } }).spec).toEqual({ port: 1 });
  });
});

describe('a live group', () => {
  test.each([
    ['plaintext to preferred', off, {}, { ...preferred, ...now }],
    ['preferred to required', preferred, {}, { ...required, ...now }],
    ['preferred to plaintext', preferred, {}, { ...off, ...now }],
    ['preferred, with the mode unstated', preferred, {}, on],
    ['a first token', required, {}, { ...on, ...token, ...strategy('ROTATE') }],
    ['user groups', required, {}, { ...on, ...groups }],
    ['user groups for a token', required, token, { ...on, ...groups, ...strategy('DELETE') }],
    [
      'the same, under way',
      required,
      { ...groups, ...strategy('DELETE') },
      { ...on, ...groups, ...strategy('DELETE') },
    ],
  ])('passes untouched: %s', (_, aws, spec, wants) => {
    const out = run(NAMESPACED, wants, { aws, spec });
    expect([out.findings, out.spec]).toEqual([[], wants]);
  });

  test.each([
    ['plaintext to required', off, {}, on, off],
    ['the mode required alone on plaintext', off, {}, { transitEncryptionMode: 'required' }, off],
    ['the mode preferred alone on plaintext', off, {}, { transitEncryptionMode: 'preferred' }, off],
    ['the mode required with TLS off', off, {}, { ...required, ...off }, off],
    ['a token on plaintext', off, { ...on, ...token }, { ...token, autoGenerateAuthToken: true }, off],
    ['a token in preferred mode', preferred, {}, { ...on, ...token }, preferred],
    ['user groups on plaintext', off, {}, groups, off],
    ['a first token with SET', required, {}, { ...token, ...strategy('SET') }, required],
    ['required to plaintext', required, {}, off, required],
    ['less TLS under a token', required, token, { ...token, ...preferred }, { ...token, ...required }],
    ['user groups beside a token', required, token, { ...token, ...groups }, { ...token, ...required }],
    [
      'a refused token for user groups',
      { ...required, ...groups },
      groups,
      { ...token, ...strategy('SET') },
      { ...required, ...groups },
    ],
    ['TLS on an old engine', { ...off, engineVersionActual: '7.0.4' }, {}, preferred, off],
    ['more, while a step is under way', off, { ...preferred, ...now }, token, { ...preferred, ...now }],
  ])('is held, and the rest applies: %s', (_, aws, spec, wants, held) => {
    const out = run(NAMESPACED, { ...wants, port: 1 }, { aws, spec });
    expect([out.codes[0], out.xrReady, out.spec]).toEqual(['CacheSecurityHeld', false, { ...held, port: 1 }]);
  });

  test('keeps a token that the author removes', () => {
    const spec = { ...on, ...token, ...strategy('SET') };
    const out = run(V2, on, { aws: required, spec });
    expect([out.codes, out.xrReady, out.spec]).toEqual([['AuthTokenKept'], false, spec]);
  });

  test('removes a token that AWS never accepted', () => {
    expect(run(NAMESPACED, {}, { aws: off, spec: token }).spec).toEqual({});
  });

  test('is not held over initProvider, which the provider no longer reads', () => {
    expect(run(NAMESPACED, {}, { aws: required, rest: { initProvider: off } }).findings).toEqual([]);
    expect(run(NAMESPACED, {}, { aws: off, rest: { initProvider: required } }).findings).toEqual([]);
  });

  test('is warned of what will not work', () => {
    expect(run(NAMESPACED, preferred, { aws: off }).codes).toEqual(['TlsChangeNotImmediate']);
    const generate = { autoGenerateAuthToken: true, ...required, ...groups };
    expect(run(NAMESPACED, generate, { aws: { ...required, ...groups } }).codes).toEqual(['AuthTokenNotGenerated']);
  });

  test('is Blocked if it is open because its token has no Secret to be generated into', () => {
    const out = run(NAMESPACED, { autoGenerateAuthToken: true }, { aws: required });
    expect([out.state, out.codes]).toEqual(['Blocked', ['AuthTokenMissing']]);
  });
});

describe('a migration', () => {
  const secured = { ...on, ...token };
  const step = (state, wants = secured, api = NAMESPACED) => run(api, wants, { migrateTo: 'Auth', ...state });
  const rotating = { ...required, ...token, ...strategy('ROTATE'), ...now };
  const setting = { ...rotating, ...strategy('SET') };

  test.each([
    ['turns TLS on', { aws: off }, { ...preferred, ...now }],
    ['waits for the status, not the spec', { aws: off, spec: preferred }, { ...preferred, ...now }],
    ['requires TLS', { aws: preferred }, { ...required, ...now }],
    ['adds the token', { aws: required }, rotating],
    ['waits for the connection Secret', { aws: { ...required, ...strategy('ROTATE') }, spec: rotating }, rotating],
    ['requires the token', { aws: required, spec: rotating, shown: true }, setting],
  ])('%s', (_, state, expected) => {
    const out = step(state);
    expect([out.state, out.xrReady, out.spec]).toEqual(['Progressing', false, expected]);
  });

  test('ends on SET, and takes applyImmediately back', () => {
    const out = step({ aws: { ...required, ...strategy('SET'), ...now }, spec: setting, shown: true });
    expect([out.state, out.spec]).toEqual(['Converged', { ...secured, ...strategy('SET'), applyImmediately: false }]);
  });

  test('takes applyImmediately back where it stops, but not from a step that is under way', () => {
    const state = { aws: { ...preferred, ...now }, migrateTo: 'TlsPreferred' };
    expect(step({ ...state, spec: { ...preferred, ...now } }).spec).toEqual({ ...preferred, applyImmediately: false });
    expect(step({ ...state, spec: { ...required, ...now } }).spec).toEqual({ ...required, ...now });
  });

  test('takes no step after a restore from backup, until there is a status', () => {
    const out = step({ spec: preferred, migrateTo: 'TlsPreferred' }, required);
    expect([out.state, out.spec]).toEqual(['Blocked', preferred]);
    expect(step({ spec: off }).spec).toEqual(off);
    expect(step({ spec: secured }).findings).toEqual([]);
  });

  test('is offered with its command, but only where it can start', () => {
    expect(run(NAMESPACED, secured, { aws: off }).message).toContain('elasticache-auth.migrateTo=TlsPreferred`');
    expect(run(NAMESPACED, secured, { aws: { ...off, engineVersionActual: '6.2.6' } }).message).not.toContain(
      'kubectl',
    );
  });

  test('detaches no user groups while it changes TLS', () => {
    const out = step({ aws: { ...preferred, ...groups } }, { ...required, ...groups });
    expect(out.spec).toEqual({ ...required, ...groups, ...now });
  });

  test('attaches user groups in place of a token', () => {
    expect(step({ aws: preferred }, groups).spec).toEqual({ ...required, ...now });
    expect(step({ aws: required }, groups).spec).toEqual({ ...required, ...groups, ...now });
    expect(step({ aws: { ...required, ...groups } }, groups).state).toBe('Converged');
  });

  test('goes no further than the author asks', () => {
    expect(step({ aws: off }, {}).spec).toEqual({});
    expect(step({ aws: preferred }, preferred).findings).toEqual([]);
  });

  test.each([
    ['at TlsPreferred', { aws: preferred, migrateTo: 'TlsPreferred' }, required, preferred, 'migrateTo: TlsRequired'],
    ['at TlsRequired', { aws: required, migrateTo: 'TlsRequired' }, secured, required, 'migrateTo: Auth'],
    ['on an old engine', { aws: { ...off, engineVersionActual: '6.2.6' } }, secured, off, '7.0.5'],
    ['when paused', { aws: off, annotations: PAUSED }, secured, off, 'paused'],
    ['when paused in a step', { aws: preferred, spec: required, annotations: PAUSED }, secured, required, 'paused'],
    [
      'with no connection Secret',
      { aws: off, rest: { writeConnectionSecretToRef: undefined } },
      secured,
      off,
      'Secret',
    ],
  ])('stops %s', (_, state, wants, held, advice) => {
    const out = step(state, wants);
    expect([out.state, out.spec]).toEqual(['Blocked', held]);
    expect(out.message).toContain(advice);
  });

  test('starts on v1beta1 only if the object shows that it has the fields', () => {
    expect(step({ aws: off }, secured, V1).message).toContain('v1beta2');
    expect(step({ aws: { ...off, transitEncryptionMode: '' } }, secured, V1).spec).toEqual({ ...preferred, ...now });
  });
});

test.each([
  '"auth_token_update_strategy": all of `auth_token,auth_token_update_strategy` must be specified',
  '\\"auth_token_update_strategy\\": \\"auth_token\\" or \\"auth_token_wo\\" must be specified',
])('a token is demanded in other words: %s', (error) => {
  expect(run(NAMESPACED, {}, { aws: strategy('ROTATE'), error }).spec).toEqual(strategy('DELETE'));
});

test('a stuck v1beta1 group that shows only the mode is not said to be fixed', () => {
  const out = run(V1, {}, { aws: { ...off, transitEncryptionMode: '' }, error: EMPTY_TOKEN });
  expect([out.state, out.codes]).toEqual(['Blocked', ['CacheApiTooOld']]);
});

test('the error of a held group has one explanation', () => {
  const cache = managed(V2, 'ReplicationGroup', token);
  const observed = { cache: observe(cache, { atProvider: { id: 'cache', ...off }, error: EMPTY_TOKEN }) };
  expect(passOfAllRules({ desired: { cache }, observed }).codes).toEqual(['CacheSecurityHeld', 'AuthStrategySet']);
});

test('no migration starts on an old engine that only the spec shows', () => {
  const aws = { ...off, engineVersionActual: undefined };
  const out = run(V2, on, { aws, spec: { engineVersion: '6.2' }, migrateTo: 'TlsRequired' });
  expect([out.state, out.spec.transitEncryptionEnabled]).toEqual(['Blocked', false]);
});

describe('a group that names a token', () => {
  const STATE = `${P}auth-token`;
  const [without, withIt] = [{ port: '6379' }, { port: '6379', 'attribute.auth_token': 'hunter2' }];

  /** Returns the XR's state, and what the group remembers. */
  function outcome(details, { spec = token, aws, remembered, rest, options } = {}) {
    const group = (forProvider) =>
      managed(
        V2,
        'ReplicationGroup',
        { ...required, ...forProvider },
        { writeConnectionSecretToRef: { name: 'c' }, ...rest },
      );
    const annotations = remembered && { [STATE]: remembered };
    const observed = { cache: observe(group(spec), { atProvider: { id: 'cache', ...required, ...aws }, annotations }) };
    const out = pass({ desired: { cache: group(token) }, observed, connection: { cache: details }, options });
    if (out.state === 'Blocked') expect(out.xrReady).toBe(false);
    return [out.state, out.resources.cache.metadata?.annotations?.[STATE]];
  }

  const missed = { remembered: 'missed' };
  const set = { spec: { ...token, ...strategy('SET') }, aws: strategy('SET') };
  test.each([
    ['and has it', withIt, {}, ['Converged', undefined]],
    ['and has no connection details', {}, {}, ['Converged', undefined]],
    ['and came up without it', without, {}, ['Blocked', 'missed']],
    ['and came up without it, under SET', without, set, ['Blocked', 'missed']],
    ['and got it late', withIt, missed, ['Blocked', 'missed']],
    ['and got it late, in a plan', {}, missed, ['Converged', 'missed']],
    [
      'and is being made to require it',
      withIt,
      { ...missed, options: { migrateTo: 'Auth' } },
      ['Progressing', 'missed'],
    ],
    ['and requires it at last', withIt, { ...missed, ...set }, ['Converged', undefined]],
    ['for the first time', without, { spec: {} }, ['Progressing', 'adding']],
    ['that is on its way', without, { remembered: 'adding' }, ['Progressing', 'adding']],
    ['whose strategy is on its way', without, { spec: { ...token, ...strategy('ROTATE') } }, ['Progressing', 'adding']],
    ['that has arrived', withIt, { remembered: 'adding' }, ['Converged', undefined]],
    ['in a migration', without, { spec: {}, options: { migrateTo: 'Auth' } }, ['Progressing', 'adding']],
    ['and is only observed', without, { rest: { managementPolicies: ['Observe'] } }, ['Converged', undefined]],
  ])('%s', (_, details, situation, expected) => {
    expect(outcome(details, situation)).toEqual(expected);
  });
});

test("a held change on a blueprint's cache names the XR's parameter", () => {
  const cache = { region: 'eu-west-1', nodeType: 'cache.t4g.small', subnetIds: ['subnet-0a1b2c3d'] };
  const request = (transitEncryption) => ({
    input: { compose: [{ name: 'cache', blueprint: 'RedisCache', from: 'spec.cache' }] },
    xr: { spec: { cache: { ...cache, securityGroupIds: ['sg-0a1b2c3d'], transitEncryption } } },
  });
  const group = passWithSubnets(request(false)).resources['cache-group'];
  const observed = { 'cache-group': observe(group, { atProvider: group.spec.forProvider }) };
  expect(passOfAllRules({ ...request(true), observed }).message).toContain(
    'On the XR, that is spec.cache.transitEncryption.',
  );
});
