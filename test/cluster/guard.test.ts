// Every scenario runs with the guard installed. These are the ones that meet it.
import { expect, inject, test } from 'vitest';
import { guardObjects } from '../../src/guard/policies.ts';
import { getIn, merge, type JsonObject } from '../../src/model/json.ts';
import { Cluster } from '../../src/offline/cluster.ts';
import { diagnose } from '../../src/offline/explain/diagnose.ts';
import { until } from '../tools/processes.ts';
import { define, namespace } from './control-plane/crossplane.ts';
import { conditionOf, identityOf, Kube, type KubeObject, type Type } from './control-plane/kube.ts';
import { readCrd } from './provider/crds.ts';
import type { App } from './support/app.ts';
import { aurora } from './support/authors.ts';
import { annotateAsPrinted, isRefused, P, untilGone } from './support/guard.ts';
import { converges, isBlocked, isStuck, settles } from './support/outcomes.ts';
import { BOTH_FORMS, scenario } from './support/scenario.ts';
import { converge, patchAndTransform } from './support/steps.ts';

const BAD_INPUT = converge({ rules: { nonsense: {} } });

const group = (app: App) => app.managed('ec2/SecurityGroup', {});
const bucket = (app: App, rest?: JsonObject) => app.managed('s3/Bucket', {}, rest);
const stack = (app: App) => patchAndTransform({ bucket: bucket(app), group: group(app) });

async function start(app: App, ...steps: JsonObject[]): Promise<void> {
  await app.compose(...steps);
  await app.create();
  await until('the app is Ready', () => conditionOf(app.front, 'Ready')?.status === 'True');
}

const holdsData = (app: App, status: string) =>
  until(`HoldsAwsData is ${status}`, () => conditionOf(app.front, 'HoldsAwsData')?.status === status);

/** Deletes an app that has never had the condition. */
async function goesAtOnce(app: App): Promise<void> {
  await app.kube.delete(app.identity);
  await until('nothing is left of the app', () => !app.front && app.provider.resources.length === 0);
}

/** As the provider keeps one beside each namespaced resource. */
function recordUsage(app: App, { apiVersion, kind, metadata: { name, uid } }: KubeObject): Promise<KubeObject> {
  return app.kube.apply({
    ...{ apiVersion: 'aws.m.upbound.io/v1beta1', kind: 'ProviderConfigUsage' },
    metadata: { name: uid!, namespace: app.name },
    providerConfigRef: { kind: 'ClusterProviderConfig', name: 'default' },
    resourceRef: { apiVersion, kind, name },
  });
}

test('the API server stores the guard just as it is printed', async () => {
  const kube = new Kube(inject('controlPlane'));
  for (const object of guardObjects({ warnsOnly: false })) {
    expect((await kube.get(object as KubeObject))?.spec).toEqual(object.spec);
  }
});

scenario('an app with a database is deleted only once that is allowed, and then wholly', BOTH_FORMS, async (app) => {
  const { cluster, writer } = aurora(app);
  await start(app, patchAndTransform({ cluster, writer }), converge());

  const refusal = await isRefused(app, app.identity);
  expect(refusal).toContain('cluster (Cluster)');
  for (const object of [app.xr!, app.resource('cluster')!]) await isRefused(app, object);
  await converges(app);
  expect(app.deleted).toEqual([]);

  await annotateAsPrinted(app, refusal, app.identity);
  await app.remove(app.isNamespaced ? 'Foreground' : 'Background');
  expect(app.aws.all()).toEqual([]);
});

scenario("a parent's deletion is refused for its nested XR, and its permission reaches it", BOTH_FORMS, async (app) => {
  const store = await app.nest(stack(app), converge());
  await start(app, patchAndTransform({ store, group: group(app) }), converge());

  for (const object of [app.identity, store]) await isRefused(app, object);
  await converges(app);
  expect(app.deleted).toEqual([]);

  await app.remove(app.isNamespaced ? 'Background' : 'Foreground');
  await untilGone(app, store);
  expect(app.aws.all()).toEqual([]);
});

scenario('a permission that is taken back closes the guard again', ['namespaced'], async (app) => {
  await start(app, stack(app), converge());
  await app.allowDeletion([app.identity]);
  await holdsData(app, 'False');

  // Crossplane may write the old condition again from its cache, so the refusal must not wait for the new one.
  await app.kube.patch(app.identity, { metadata: { annotations: { [`${P}allow-delete`]: null } } });
  expect(await app.kube.refusalToDelete(app.identity)).toContain(`${P}allow-delete=true`);
  await isRefused(app, app.resource('bucket')!);
  await holdsData(app, 'True');
});

scenario('a standalone table is neither deleted nor created again until that is allowed', BOTH_FORMS, async (app) => {
  await app.kube.apply(namespace(app.name));
  await app.provider.start(app.isNamespaced, app.name);
  const metadata = { name: app.name, ...(app.isNamespaced && { namespace: app.name }) };
  const table = await app.kube.apply(app.managed('dynamodb/Table', {}, { metadata }) as KubeObject);
  const live = () => app.provider.resources[0];
  await until('the table is Ready', () => conditionOf(live(), 'Ready')?.status === 'True');

  // The provider's record of a create is in whole seconds.
  const created = Date.parse(live()!.metadata.annotations!['crossplane.io/external-create-pending']!);
  await until('a second has passed', () => Date.now() > created + 1000);
  app.aws.of('dynamodb/Table').clear();
  await until('the provider is refused', () => conditionOf(live(), 'Synced')?.status === 'False');
  const [finding] = explain(app.provider.resources);
  expect([finding?.code, app.aws.all()]).toEqual(['RecreationRefused', []]);
  await annotateAsPrinted(app, finding!.message, table);
  await until('the table is back', () => app.aws.all().length === 1 && conditionOf(live(), 'Ready')?.status === 'True');

  await annotateAsPrinted(app, await isRefused(app, table), table);
  await app.kube.delete(table, { propagationPolicy: 'Foreground' });
  await untilGone(app, table);
  expect(app.aws.all()).toEqual([]);
});

function explain(objects: KubeObject[]) {
  return diagnose(new Cluster(objects.map((object) => ({ file: 'dump', object }))), { now: Date.now() }).findings;
}

scenario('a namespace with data is deleted only once that is allowed, and then wholly', ['namespaced'], async (app) => {
  await start(app, stack(app), converge());
  await recordUsage(app, app.resource('bucket')!);

  const refusal = await isRefused(app, namespace(app.name));
  await converges(app);
  expect(app.deleted).toEqual([]);

  await annotateAsPrinted(app, refusal, namespace(app.name));
  await app.kube.delete(namespace(app.name));
  await untilGone(app, namespace(app.name));
  expect(app.aws.all()).toEqual([]);
});

scenario("a claim's namespace waits with the claim's stack whole, and says for what", ['claim'], async (app) => {
  await start(app, stack(app), converge());
  await holdsData(app, 'True');

  await app.kube.delete(namespace(app.name));
  const refusal = await until('the namespace says why it stays', async () => {
    const failure = conditionOf(await app.kube.get(namespace(app.name)), 'NamespaceDeletionContentFailure');
    return failure?.status === 'True' && failure.message;
  });
  expect(app.deleted).toEqual([]);

  await annotateAsPrinted(app, refusal, app.identity);
  await untilGone(app, namespace(app.name));
  await until('AWS has nothing', () => app.aws.all().length === 0);
});

scenario('an XRD goes only in the background, where it waits for its guarded XR', BOTH_FORMS, async (app) => {
  const { kube, types } = app;
  const [group, plural] = [`${app.name}.example.org`, `${types.xr.kind.toLowerCase()}s`];
  const apiVersion = `apiextensions.crossplane.io/${app.isNamespaced ? 'v2' : 'v1'}`;
  const named = (group: string) => ({
    ...{ apiVersion, kind: 'CompositeResourceDefinition' },
    metadata: { name: `${plural}.${group}` },
  });
  const shared = await kube.get(named(types.xr.apiVersion.split('/')[0]!));
  const xrd = { ...named(group), spec: { ...shared!.spec, group } };
  const crd = { ...named(group), apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
  await define(kube, xrd);
  const own = ({ kind }: Type) => ({ apiVersion: `${group}/v1`, kind });
  app.types = { front: own(types.front), xr: own(types.xr) };
  await start(app, stack(app), converge());
  await holdsData(app, 'True');

  expect(await kube.refusalToDelete(crd, { propagationPolicy: 'Background' })).toContain('kubectl delete xrd/');
  expect(await kube.refusalToDelete(xrd, { propagationPolicy: 'Foreground' })).toContain('in the background');
  await kube.delete(xrd, { propagationPolicy: 'Background' });
  await until('Crossplane has tried to end the XRs', async () => {
    const events = await kube.list({ apiVersion: 'v1', kind: 'Event' }, 'default');
    const ending = events.filter(({ reason }) => reason === 'TerminateComposite');
    return ending.some((event) => getIn(event, ['involvedObject', 'name']) === xrd.metadata.name);
  });
  await isRefused(app, app.identity);
  expect(app.deleted).toEqual([]);

  await app.allowDeletion([app.identity]);
  // Crossplane deletes a claim or a cluster-scoped XR itself, and only waits for a namespaced XR.
  if (app.isNamespaced) await until('the XR may go', async () => !(await kube.refusalToDelete(app.identity)));
  await untilGone(app, crd);
  // Crossplane ends claims and XRs independently, so a claim may outlast its XR's CRD, and the XRD then waits for it.
  if (app.isNamespaced) await untilGone(app, xrd);
});

scenario('a provider and its CRD are deleted only once that is allowed', ['namespaced'], async (app) => {
  const { kube, name } = app;
  // Both are paused, so no package is ever pulled.
  const [apiVersion, annotations] = ['pkg.crossplane.io/v1', { 'crossplane.io/paused': 'true' }];
  const image = `registry.invalid/${name}:v0`;
  const provider = await kube.apply({
    apiVersion,
    kind: 'Provider',
    metadata: { name, annotations },
    spec: { package: image, packagePullPolicy: 'Never' },
  });
  const ownerReferences = [{ apiVersion, kind: 'Provider', name, uid: provider.metadata.uid! }];
  const revision = await kube.apply({
    ...{ apiVersion, kind: 'ProviderRevision' },
    metadata: { name, annotations, ownerReferences, labels: { 'pkg.crossplane.io/package': name } },
    spec: { desiredState: 'Active', image, packagePullPolicy: 'Never', revision: 1 },
  });
  const crd = merge(readCrd('backup.aws.m.upbound.io', 'vaults'), { metadata: { ownerReferences } }) as KubeObject;
  await define(kube, crd);
  // The largest provider has this many, and a policy that ran out of its budget would let the deletion through.
  const names = [...Array.from({ length: 2100 }, (_, index) => `kind${index}s.ec2.aws.upbound.io`), crd.metadata.name];
  const objectRefs = names.map((one) => ({ apiVersion: crd.apiVersion, kind: crd.kind, name: one }));
  await kube.patch(revision, { status: { objectRefs } }, '/status');

  await isRefused(app, crd);
  await annotateAsPrinted(app, await isRefused(app, provider), provider);
  await kube.delete(provider, { propagationPolicy: 'Foreground' });
  for (const object of [provider, revision, crd]) await untilGone(app, object);
});

scenario('force keeps a resource whose approval is void, until that is renewed', ['namespaced'], async (app) => {
  await start(app, stack(app), converge());
  await app.allowDeletion([app.resource('bucket')!]);
  await until('the approval is void', () => app.resource('bucket')?.metadata.annotations?.[`${P}allow-delete-void`]);
  expect(await app.kube.refusalToDelete(app.resource('bucket')!, { dryRun: 'All' })).toBeUndefined();

  await app.kube.patch(app.identity, { metadata: { annotations: { [`${P}allow-delete`]: 'force' } } });
  await app.kube.delete(app.identity);
  await until('only the bucket is left', () => !app.front && app.provider.resources.length === 1);
  expect(app.deleted).toEqual(['group']);
  const survivor = explain(app.provider.resources).find(({ code }) => code === 'Survivor');
  expect(survivor?.message).toContain(`${P}allow-delete-void-`);

  await app.annotate('bucket', { [`${P}allow-delete-void`]: null });
  await until('AWS has nothing', () => app.aws.all().length === 0);
});

scenario('an app with no data is deleted even while its pipeline fails', ['claim'], async (app) => {
  const author = patchAndTransform({ group: group(app), kept: bucket(app, { spec: { deletionPolicy: 'Orphan' } }) });
  await start(app, author, converge());
  await app.compose(author, BAD_INPUT);
  await until('the claim knows of the failure', () => conditionOf(app.front, 'Converged')?.reason !== 'Converged');

  await goesAtOnce(app);
  expect(app.aws.all()).toEqual([app.aws.only('s3/Bucket')]);
});

scenario('an app without the step is left alone', ['claim'], async (app) => {
  await start(app, stack(app));
  await goesAtOnce(app);
  expect(app.aws.all()).toEqual([]);
});

for (const [title, letGo] of Object.entries<(app: App) => Promise<unknown>>({
  'goes back to Audit': (app) => app.compose(stack(app), converge({ mode: 'Audit' })),
  'gets the label': (app) => app.kube.patch(app.identity, { metadata: { labels: { [`${P}guard`]: 'false' } } }),
})) {
  scenario(`an app that ${title} is left alone`, ['claim'], async (app) => {
    await start(app, stack(app), converge());
    await holdsData(app, 'True');
    await letGo(app);
    await holdsData(app, 'False');

    await app.deleteOnceLetGo();
    expect(app.aws.all()).toEqual([]);
  });
}

scenario('a claim that is forced before its XR knows of it says how to go on', ['claim'], async (app) => {
  await start(app, stack(app), converge());
  const pause = (value: string | null, more = {}) =>
    app.kube.patch(app.identity, { metadata: { annotations: { 'crossplane.io/paused': value, ...more } } });
  await pause('true', { [`${P}allow-delete`]: 'force' });
  await app.kube.delete(app.identity);
  await pause(null);

  const refusal = await until('the claim is refused', () =>
    /.*`/.exec(conditionOf(app.front, 'Synced')?.message ?? ''),
  );
  expect(app.deleted).toEqual([]);
  await annotateAsPrinted(app, refusal[0], app.xr!);
  await until('nothing is left of the app', () => !app.front && app.aws.all().length === 0);
});

scenario('force deletes a failing app but for its data, which a new app adopts', ['namespaced'], async (app) => {
  const author = patchAndTransform({ bucket: bucket(app, { metadata: { name: app.name } }), group: group(app) });
  await start(app, author, converge());
  await app.compose(author, BAD_INPUT);
  await holdsData(app, 'Unknown');

  await annotateAsPrinted(app, await isRefused(app, app.identity), app.identity);
  await app.kube.delete(app.identity, { propagationPolicy: 'Foreground' });
  await until('only the bucket is left', () => app.provider.resources.length === 1);
  const survivor = app.resource('bucket')!;
  const { message } = explain([app.xr!, survivor]).find(({ code }) => code === 'Survivor')!;
  expect(message).toContain('{"op":"remove","path":"/metadata/ownerReferences"}');

  await app.kube.patch(survivor, { metadata: { ownerReferences: null } });
  await untilGone(app, app.identity);
  await isRefused(app, survivor);

  await app.compose(author, converge());
  await app.kube.apply({ ...app.identity, spec: { crossplane: { compositionRef: { name: app.name } } } });
  await until('the bucket has an owner again', () => app.resource('bucket')?.metadata.ownerReferences);
  await converges(app);
  expect(app.aws.writes.filter((write) => write.includes('Bucket'))).toEqual(['create s3/Bucket']);
});

scenario("a survivor that is orphaned by explain's command no longer needs the guard", ['claim'], async (app) => {
  await start(app, stack(app), converge());
  await app.kube.patch(app.identity, { metadata: { annotations: { [`${P}allow-delete`]: 'force' } } });
  await until('the XR is forced too', () => app.xr?.metadata.annotations?.[`${P}allow-delete`]);
  await app.kube.delete(app.identity);
  await until('only the bucket is left', () => !app.front && app.provider.resources.length === 1);

  const [survivor] = explain(app.provider.resources);
  await app.kube.patch(app.resource('bucket')!, JSON.parse(/--type=merge -p '(.*?)'`/.exec(survivor!.message)![1]!));
  await until('Kubernetes has collected it', () => app.provider.resources.length === 0);
  expect(app.aws.all()).toEqual([app.aws.only('s3/Bucket')]);
});

scenario('removing the step from a Blocked app loses no data', BOTH_FORMS, async (app) => {
  app.mayBeRefused = true;
  await start(app, stack(app), converge());
  const typo = patchAndTransform({ group: group(app) });
  await app.compose(typo, converge());
  await isBlocked(app, 'DeletionHeld');

  await app.compose(typo);
  await until('Crossplane is refused', () => conditionOf(app.xr, 'Synced')?.message?.includes('converge-data'));
  await isRefused(app, app.identity);
  const [finding] = explain([app.xr!]);
  expect([finding?.code, app.deleted]).toEqual(['DeletionRefusedByGuard', []]);

  if (app.isNamespaced) {
    await app.compose(stack(app));
    await settles(app);
    expect(app.deleted).toEqual([]);
  } else {
    await annotateAsPrinted(app, finding!.message, app.resource('bucket')!);
    await app.reconcile();
    await until('the bucket is gone', () => app.aws.all('s3/Bucket').length === 0);
  }
});

scenario('what Git lets go is deleted with no refusal: data, and a nested XR', BOTH_FORMS, async (app) => {
  const store = await app.nest(stack(app), converge());
  const unprotected = { metadata: { annotations: { [`${P}protect.enabled`]: 'false' } } };
  const logs = app.managed('cloudwatchlogs/Group', {}, unprotected);
  await start(app, patchAndTransform({ store, logs, files: bucket(app), own: group(app) }), converge());

  const reasons: (string | undefined)[] = [];
  const stop = await app.kube.watch(store, { fieldSelector: `metadata.name=${store.metadata.name}` }, (_, xr) =>
    reasons.push(conditionOf(xr, 'HoldsAwsData')?.reason),
  );

  const removed = ['store', 'files'].map((key) => ({ key, destroy: true }));
  await app.compose(patchAndTransform({ own: group(app) }), converge({ removed }));
  await until('only one group is left', () => app.provider.resources.length === 1);
  await untilGone(app, store);
  await converges(app);
  stop();
  expect(app.aws.all()).toEqual([app.aws.only('ec2/SecurityGroup')]);
  // Crossplane may write the nested XR's old condition again from its cache, and only that excuses a refusal.
  app.mayBeRefused = /DeletionAllowed.*(HoldsData|Opening)/.test(reasons.join());
});

scenario('a Usage does not stop a deletion that is allowed', ['namespaced'], async (app) => {
  const named = (one: JsonObject) => merge(one, { metadata: { name: app.name } });
  const end = ({ apiVersion, kind }: JsonObject) => ({ apiVersion, kind, resourceRef: { name: app.name } });
  const spec = { of: end(bucket(app)), by: end(group(app)), replayDeletion: true };
  const usage = { ...identityOf(app.identity), apiVersion: 'protection.crossplane.io/v1beta1', kind: 'Usage', spec };
  await start(app, patchAndTransform({ bucket: named(bucket(app)), group: named(group(app)), usage }), converge());
  await isRefused(app, app.identity);

  await app.remove('Foreground');
  await untilGone(app, usage);
  expect(app.aws.all()).toEqual([]);
});

scenario('a lost Aurora cluster needs one approval, which a lost log group does not', ['claim'], async (app) => {
  const logs = app.managed('cloudwatchlogs/Group', {});
  await start(app, patchAndTransform({ cluster: aurora(app).cluster, logs }), converge());
  for (const kind of ['rds/Cluster', 'cloudwatchlogs/Group']) app.aws.of(kind).clear();
  await isStuck(app, 'cluster', 'converge-recreate');
  expect(app.aws.all()).toEqual([app.aws.only('cloudwatchlogs/Group')]);

  const cluster = app.resource('cluster')!;
  await annotateAsPrinted(app, conditionOf(cluster, 'Synced')!.message!, cluster);
  await until('there is a new cluster', () => app.aws.all('rds/Cluster').length === 1);
  await converges(app);
});
