import { expect } from 'vitest';
import type { JsonObject } from '../../src/model/json.ts';
import { until } from '../tools/processes.ts';
import type { App } from './support/app.ts';
import { redis } from './support/authors.ts';
import { converges, isBlocked, isStuck, settles } from './support/outcomes.ts';
import { converge, patchAndTransform } from './support/steps.ts';
import { BOTH_FORMS, scenario } from './support/scenario.ts';

const GROUP = 'elasticache/ReplicationGroup';
const TOKEN_ERROR = 'The AUTH token modification is only supported when encryption-in-transit is enabled';
const STRATEGY_ERROR = '"auth_token" must be specified';

async function createOn(app: App, release: string, forProvider?: JsonObject) {
  const author = patchAndTransform({ cache: redis(app, forProvider) });
  await app.provider.restart(release);
  await app.compose(author);
  await app.create();
  await settles(app);
  return author;
}

scenario(
  'a plaintext group that an upgrade to v1 left unsynced syncs, and stays so through v2',
  ['claim'],
  async (app) => {
    const author = await createOn(app, 'v0.47');
    await app.provider.restart('v1.23');
    await isStuck(app, 'cache', TOKEN_ERROR);
    const before = structuredClone(app.aws.only(GROUP));

    await app.compose(author, converge());
    await converges(app);
    for (const release of ['v2.0', 'v2.6']) {
      await app.provider.restart(release);
      await converges(app);
    }

    expect(app.aws.only(GROUP)).toEqual(before);
  },
);

scenario('a plaintext group with a late-initialized ROTATE survives the upgrade to v2.5', ['claim'], async (app) => {
  const author = await createOn(app, 'v1.23');
  await app.provider.restart('v2.6');
  await isStuck(app, 'cache', STRATEGY_ERROR);

  await app.compose(author, converge());
  await converges(app);

  expect(app.aws.only(GROUP)).toMatchObject({ transitEncryptionEnabled: false, accepts: [''] });
});

scenario('a plaintext group whose author wrote ROTATE survives the upgrade to v2.5', ['namespaced'], async (app) => {
  const author = await createOn(app, 'v2.0', { authTokenUpdateStrategy: 'ROTATE' });
  await app.provider.restart('v2.6');
  await isStuck(app, 'cache', STRATEGY_ERROR);

  await app.compose(author, converge());
  await converges(app);

  expect(app.aws.only(GROUP)).toMatchObject({ transitEncryptionEnabled: false, accepts: [''] });
});

scenario("a new group waits for its token's Secret", BOTH_FORMS, async (app) => {
  const authTokenSecretRef = { name: 'token', key: 'token', ...(!app.isNamespaced && { namespace: app.name }) };
  await app.compose(patchAndTransform({ cache: redis(app, { authTokenSecretRef }) }), converge());
  await app.create();
  await until('the group is withheld', () => JSON.stringify(app.xrHistory).includes('until its token is there'));
  expect(app.resource('cache')).toBeUndefined();

  const metadata = { name: 'token', namespace: app.name };
  await app.kube.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token: 'a-long-enough-token' } });
  await converges(app);
  expect(app.aws.only(GROUP)).toMatchObject({ accepts: ['a-long-enough-token'] });
  expect(JSON.stringify(app.xrHistory)).not.toContain('a-long-enough-token');
});

scenario('a plaintext group gets TLS and a token, one accepted step at a time', BOTH_FORMS, async (app) => {
  await createOn(app, 'v2.6');
  const secret = (name: string) => ({ name, ...(!app.isNamespaced && { namespace: app.name }) });
  const metadata = { name: 'token', namespace: app.name };
  await app.kube.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token: 'a-long-enough-token' } });
  const secured = { transitEncryptionEnabled: true, authTokenSecretRef: { ...secret('token'), key: 'token' } };
  const author = patchAndTransform({
    cache: redis(app, secured, { spec: { writeConnectionSecretToRef: secret('cache') } }),
  });
  await app.compose(author);
  await isStuck(app, 'cache', 'set the mode to preferred first');

  await app.compose(author, converge());
  await isBlocked(app, 'migrateTo');
  await app.compose(author, converge({ rules: { 'elasticache-auth': { migrateTo: 'Auth' } } }));
  await converges(app);

  expect(app.aws.only(GROUP)).toMatchObject({ transitEncryptionMode: 'required', accepts: ['a-long-enough-token'] });
  expect(JSON.stringify(app.xrHistory)).not.toContain('a-long-enough-token');
});
