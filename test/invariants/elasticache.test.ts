import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ElastiCache, PROVIDERS } from '../simulator/elasticache.ts';
import {
  editOf,
  event,
  HANDS_OFF,
  histories,
  MODE,
  often,
  RESTORE,
  setups,
  STEP,
  testAnyHistory,
  testInstalling,
} from '../simulator/histories.ts';
import { World } from '../simulator/world.ts';
import { managed, P } from '../support/resources.ts';
import { seeded } from '../support/seeded.ts';

const TLS = {
  unstated: {},
  off: { transitEncryptionEnabled: false },
  on: { transitEncryptionEnabled: true },
  preferred: { transitEncryptionEnabled: true, transitEncryptionMode: 'preferred' },
  required: { transitEncryptionEnabled: true, transitEncryptionMode: 'required' },
  'required alone': { transitEncryptionMode: 'required' },
};
const token = { authTokenSecretRef: { name: 'auth', key: 'token' } };
const groups = { userGroupIds: ['readers'] };
const AUTH = { none: {}, token, groups, both: { ...token, ...groups } };
const PLAIN = { tls: 'unstated', auth: 'none', nodeType: 'small' };

const tlsOf = (fields) => (fields?.transitEncryptionEnabled ? fields.transitEncryptionMode || 'required' : 'off');

class CacheWorld extends World {
  constructor({ release: { api, provider }, ...common }) {
    super({ wants: PLAIN, ...common });
    Object.assign(this, { api, aws: new ElastiCache(this.crossplane, provider) });
  }

  migrateTo(migrateTo) {
    this.rules = { 'elasticache-auth': { migrateTo } };
  }

  render() {
    const { tls, auth, strategy, isImmediate, nodeType } = this.wants;
    const optional = { authTokenUpdateStrategy: strategy, applyImmediately: isImmediate || undefined };
    const forProvider = { nodeType, ...TLS[tls], ...AUTH[auth], ...optional };
    const secret = { writeConnectionSecretToRef: { name: 'cache' } };
    return { desired: { cache: managed(this.api, 'ReplicationGroup', forProvider, secret) } };
  }

  *harms(out) {
    const observed = out.request.observed.cache;
    const emitted = out.resources.cache?.spec?.forProvider;
    if (!emitted || this.mode !== 'Enforce') return;
    const status = observed?.status?.atProvider;
    if (this.#isWeaker(out)) {
      if (!observed) yield 'a group is created weaker than it was written';
      if (status?.userGroupIds && !emitted.userGroupIds) yield 'a hold takes the user groups away';
    }
    const isDeleteOurs = observed?.metadata.annotations[`${P}auth-strategy`] && !emitted.authTokenSecretRef;
    if (isDeleteOurs && emitted.authTokenUpdateStrategy !== 'DELETE') yield 'the strategy DELETE flaps';

    const isLimited = status?.id && this.rules['elasticache-auth']?.migrateTo === 'TlsPreferred';
    const wasRequired = [status, observed?.spec.forProvider].map(tlsOf).includes('required');
    if (isLimited && tlsOf(emitted) === 'required' && !wasRequired) yield 'clients are cut off, past migrateTo';
  }

  *meddling(key, { codes }) {
    if (codes.includes('CacheMigrating')) yield 'a migration goes on';
  }

  *discarded(out) {
    if (this.#isWeaker(out)) yield 'the group is weaker than it was written';
  }

  *unapplied() {
    const { tls, auth, nodeType } = this.wants;
    const { group } = this.aws;
    if (group.nodeType !== nodeType) yield 'AWS has another node type';
    if (group.groups !== (auth === 'groups') || (auth === 'token' && group.token === 'none')) yield `AWS lacks ${auth}`;
    const isTlsRight = tls === 'on' ? group.tls !== 'off' : tls === 'unstated' || tls.startsWith(group.tls);
    if (!isTlsRight) yield `TLS is ${group.tls}, and not ${tls}`;
  }

  /** Most of what an author can write here is refused by AWS. */
  *unfinished() {}

  #isWeaker({ request, resources }) {
    const [written, emitted] = [request.desired, resources].map(({ cache }) => cache.spec.forProvider);
    const hasTls =
      emitted.transitEncryptionEnabled ?? request.observed.cache?.status?.atProvider.transitEncryptionEnabled;
    if (written.transitEncryptionMode && !emitted.transitEncryptionMode && !hasTls) return true;
    return ['authTokenSecretRef', 'userGroupIds', 'transitEncryptionEnabled'].some(
      (one) => written[one] && !emitted[one],
    );
  }
}

const fields = {
  tls: fc.constantFrom(...Object.keys(TLS)),
  auth: fc.constantFrom('none', 'none', 'none', 'token', 'token', 'groups', 'both'),
  strategy: fc.constantFrom(undefined, undefined, 'ROTATE', 'SET', 'DELETE'),
  isImmediate: fc.boolean(),
  nodeType: fc.constantFrom('small', 'large'),
};
const edit = often(4, fc.record({ edit: fc.record(fields, { requiredKeys: [] }) }));
const upgrade = event('inAws', 'upgradeProvider');
const limit = often(2, event('migrateTo', 'None', 'TlsPreferred', 'TlsRequired', 'Auth'));
const release = fc.oneof(
  fc.record({ api: fc.constant('elasticache/v1beta2'), provider: fc.constantFrom(...PROVIDERS) }),
  fc.record({ api: fc.constant('elasticache.m/v1beta1'), provider: fc.constantFrom('v2.0', 'v2.5') }),
);
const usual = fc.constantFrom(PLAIN, { ...PLAIN, auth: 'token' }, { ...PLAIN, auth: 'groups' });
const setup = setups({ release, wants: fc.oneof(usual, fc.record(fields)) });
const CLEAR = { mode: 'Enforce', unpause: true, stalled: 'nothing', areAlarmsFailing: false };

testAnyHistory(CacheWorld, { setup, events: [edit, upgrade, limit, HANDS_OFF, MODE, STEP, RESTORE], runs: 35 });

testInstalling(CacheWorld, { setup, events: [edit, upgrade], harmless: [RESTORE], runs: 10 });

test('a plaintext group comes through every provider upgrade, whenever the step is added', () => {
  const harmless = editOf({ nodeType: fields.nodeType, strategy: fc.constantFrom(undefined, 'ROTATE') });
  const history = histories(often(2, harmless), often(2, upgrade), HANDS_OFF, MODE);
  const property = fc.property(setups({ release }), history, history, (options, before, after) => {
    const world = new CacheWorld(options);
    world.play([{ install: false }, ...before, { install: true }, ...after]);
    expect(world.recover().state).toBe('Converged');
    expect(world.aws.group).toEqual({ tls: 'off', token: 'none', groups: false, nodeType: world.wants.nodeType });
  });
  fc.assert(property, seeded(10));
});

test('a migration reaches its end through any interruption, and never goes back', () => {
  const modern = setups({ release: release.filter(({ provider }) => provider !== 'v0') });
  // Audit would apply the author's end state as it is, past every gate.
  const history = histories(limit, upgrade, HANDS_OFF, RESTORE);
  const property = fc.property(modern, fc.constantFrom('token', 'groups'), history, (options, auth, events) => {
    const world = new CacheWorld(options);
    world.settle();
    world.play([{ edit: { tls: 'on', auth } }, ...events, { ...CLEAR, migrateTo: 'Auth' }]);
    expect(world.settle().state).toBe('Converged');
    const stages = world.aws.changes.map(({ tls, token, groups }) => `${tls} ${groups ? 'groups' : token}`);
    const last = auth === 'token' ? ['required optional', 'required required'] : ['required groups'];
    expect(stages).toEqual(['off none', 'preferred none', 'required none', ...last]);
    expect(world.crossplane.observed.cache.spec.forProvider.applyImmediately).not.toBe(true);
  });
  fc.assert(property, seeded(10));
});

test.each(['TlsPreferred', 'TlsRequired'])('a migration that stops at %s leaves no applyImmediately', (migrateTo) => {
  const world = new CacheWorld({ release: { api: 'elasticache/v1beta2', provider: 'v1' } });
  world.play([{ settle: true, edit: { tls: 'on', auth: 'token' }, migrateTo }]);
  expect(world.settle().codes).toContain('CacheSecurityHeld');
  expect(world.crossplane.observed.cache.spec.forProvider.applyImmediately).not.toBe(true);
});
