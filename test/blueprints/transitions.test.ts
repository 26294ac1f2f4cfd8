// Changes to a running stack that must neither cut its tasks off nor leave access behind.
import { describe, expect, test } from 'vitest';
import { EXTERNAL_NAME } from '../../src/model/annotations.ts';
import { pass } from '../support/pass.ts';
import { observe, P } from '../support/resources.ts';
import { compose, INGRESS, SCOPES } from './fixtures.ts';
import { App, settled } from './stack.ts';

describe.each(['legacy', 'namespaced'])('with deletionPolicy: Orphan, a %s XR', (scope) => {
  const GIVING = ['api-db-access', 'api-task-policy', 'api-listener-rule', 'api-target-group', 'api-ingress-rule'];
  function orphaning() {
    const defaults = {
      deletionPolicy: 'Orphan',
      ingress: { listenerArn: INGRESS.listenerArn, securityGroupId: 'sg-lb' },
    };
    const app = new App({ scope: SCOPES[scope], uses: ['db'], defaults });
    app.update({ api: { ingress: { host: INGRESS.host } }, cache: null, events: null });
    app.input.compose[0].uses = [];
    return app;
  }
  const withoutRoute = (app) => app.update({ cache: null, events: null });

  test('revokes in AWS what it no longer grants, and leaves the rest orphaned', () => {
    const app = orphaning();
    const egress = Object.keys(app.observed).find((key) => key.includes('load-balancer-egress'));
    const parts = [...GIVING, egress].map((key) => app.stored(key));
    expect(parts.filter(({ deletesInAws }) => deletesInAws)).toEqual([]);
    expect(withoutRoute(app).state).toBe('Converged');
    expect(parts.filter(({ isBeingDeleted, deletesInAws }) => !isBeingDeleted || !deletesInAws)).toEqual([]);
    expect(Object.keys(app.observed).filter((key) => key.startsWith('api-') && app.stored(key).deletesInAws)).toEqual(
      [],
    );
  });

  test('deletes in AWS the autoscaler and the copy of a token that it no longer has', () => {
    const app = new App({ scope: SCOPES[scope], uses: ['cache'], defaults: { deletionPolicy: 'Orphan' } });
    app.update({ api: { autoscaling: { max: 4 } }, db: null, events: null });
    const parts = ['api-scaling', 'api-scaling-cpu', 'api-cache-token'].map((key) => app.stored(key));
    expect(parts.filter(({ deletesInAws }) => deletesInAws)).toEqual([]);
    app.input.compose[0].uses = [];
    expect(app.update({ db: null, events: null }).state).toBe('Converged');
    expect(parts.filter(({ isBeingDeleted, deletesInAws }) => !isBeingDeleted || !deletesInAws)).toEqual([]);
  });

  test('leaves in AWS what `removed` says to, and what another key has taken over', () => {
    const app = orphaning();
    const [rule, policy] = ['api-db-access', 'api-task-policy'].map((key) => app.stored(key));
    app.input.removed = [{ key: 'api-db-access', destroy: false }];
    const { apiVersion, kind, metadata, spec } = policy.object;
    const annotations = { [EXTERNAL_NAME]: metadata.annotations[EXTERNAL_NAME] };
    app.desired = { mine: { apiVersion, kind, metadata: { annotations }, spec: { forProvider: spec.forProvider } } };
    app.input.compose[0].uses = ['db'];
    app.settle();
    app.input.compose[0].uses = [];
    withoutRoute(app);
    expect([rule, policy].map(({ isBeingDeleted, deletesInAws }) => [isBeingDeleted, deletesInAws])).toEqual([
      [true, false],
      [true, false],
    ]);
  });
});

describe('a stack that changes all of its security groups at once', () => {
  const named = (id) => ({ securityGroupIds: [id] });
  const [NAMED, COMPOSED] = [{ api: named('sg-a'), db: named('sg-b'), cache: named('sg-c') }, {}];
  const groupsOf = ({ observed }) => [
    observed['db-cluster'].spec.forProvider.vpcSecurityGroupIds,
    observed['cache-group'].spec.forProvider.securityGroupIds,
  ];
  const both = [
    ['db-security-group', 'sg-b'],
    ['cache-security-group', 'sg-c'],
  ];

  test.each([
    ['to vpcId', NAMED, COMPOSED, both.map(([own]) => [own])],
    ['from vpcId', COMPOSED, NAMED, both.map(([, other]) => [other])],
  ])('%s keeps the old ones until the deployment has ended', (_, first, second, last) => {
    const app = new App({ uses: ['db', 'cache'] });
    app.update({ ...first, events: null });
    app.stalled = ['api-service'];
    const out = app.update({ ...second, events: null });
    expect([out.state, groupsOf(app)]).toEqual(['Progressing', both]);
    expect(out.message).toContain('the tasks of "api"');
    expect(app.observed['api-db-access'].spec.forProvider.referencedSecurityGroupId).toBe('api-security-group');

    app.stalled = [];
    expect([app.settle().state, groupsOf(app)]).toEqual(['Converged', last]);
  });

  test('does not wait for a service that stays in its own group', () => {
    const app = new App({ uses: ['db'] });
    app.update({ events: null });
    expect([app.update({ db: named('sg-b'), events: null }).state, groupsOf(app)[0]]).toEqual(['Converged', ['sg-b']]);
  });
});

describe("a switch of a cache's token", () => {
  const mine = (key) => ({ cache: { tokenSecretRef: { name: 'mine', key } }, db: null, events: null });
  const strategyOf = (app) => app.observed['cache-group'].spec.forProvider.authTokenUpdateStrategy;
  const copied = ({ observed }) =>
    Object.values(observed).flatMap(({ spec }) => spec?.forProvider.secretStringSecretRef?.key ?? []);
  function running() {
    const app = new App({ uses: ['cache'] });
    app.update({ db: null, events: null });
    return app;
  }

  test('reaches AWS, then the tasks, and then ends the old token, each time', () => {
    const app = running();
    expect([strategyOf(app), app.variables.CACHE_TOKEN_VERSION]).toEqual([undefined, undefined]);
    for (const [key, before, version] of [
      ['second', undefined, '2'],
      ['third', '2', '3'],
    ]) {
      app.stalled = ['cache-group'];
      expect([app.update(mine(key)).state, strategyOf(app)]).toEqual(['Progressing', 'ROTATE']);
      expect([copied(app).includes(key), app.variables.CACHE_TOKEN_VERSION]).toEqual([false, before]);

      app.stalled = ['api-service'];
      expect([app.settle().message, strategyOf(app)]).toEqual([expect.stringContaining('tasks of "api"'), 'ROTATE']);
      expect([copied(app), app.variables.CACHE_TOKEN_VERSION]).toEqual([[key], version]);

      app.stalled = [];
      expect([app.settle().state, strategyOf(app)]).toEqual(['Converged', 'SET']);
    }
  });

  test('is not taken for done because the strategy was ROTATE all along, as on provider v1', () => {
    const stack = settled('cache');
    const { atProvider } = stack.observed['cache-group'].status;
    stack
      .stored('cache-group')
      .report({ atProvider: { ...atProvider, authTokenUpdateStrategy: 'ROTATE' }, ready: true });
    stack.stalled = ['cache-group'];
    stack.apply(mine('second').cache);
    expect(strategyOf(stack)).toBe('ROTATE');
  });

  test('leaves both tokens valid for as long as the strategy is overridden', () => {
    const app = running();
    app.input.compose[2].overrides = { group: { spec: { forProvider: { authTokenUpdateStrategy: 'ROTATE' } } } };
    expect([app.update(mine('second')).state, strategyOf(app)]).toEqual(['Converged', 'ROTATE']);
    delete app.input.compose[2].overrides;
    expect([app.settle().state, strategyOf(app)]).toEqual(['Converged', 'SET']);
  });

  test('does not require the token of a cache that has run without one', () => {
    const { request } = settled('cache', mine('typo').cache).passes.at(-1);
    request.xr.spec.cache.tokenSecretRef.key = 'right';
    const { resources } = pass({ ...request, connection: { 'cache-group': { port: '6379' } } });
    expect(resources['cache-group'].metadata.annotations).not.toHaveProperty([`${P}token-version`]);
  });
});

test("a cache's final snapshot keeps its name, which no earlier cache of the XR has had", () => {
  const at = (generation, observed) =>
    compose('cache', {}, { scope: { metadata: { name: 'shop', generation } }, observed }).resources['cache-group'];
  const nameOf = ({ spec }) => spec.forProvider.finalSnapshotIdentifier;
  expect(nameOf(at(3))).toMatch(/^shop-cache-[0-9a-f]{12}-final-5f0c2a1e-3$/);
  expect(nameOf(at(9, { 'cache-group': observe(at(3)) }))).toBe(nameOf(at(3)));
  expect(nameOf(at(9))).not.toBe(nameOf(at(3)));
});

test.each([
  [{ deletionPolicy: 'Orphan' }, true],
  [{ deletionPolicy: 'Orphan', tokenSecretRef: { name: 'mine', key: 'k' } }, false],
  [{}, false],
])('a cache with %j warns that it would outlive its token: %s', (parameters, warns) => {
  expect(compose('cache', parameters).codes.includes('TokenNotOrphaned')).toBe(warns);
});
