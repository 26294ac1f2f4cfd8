// A part that names an object in AWS changes nothing there that nobody stated.
import { describe, expect, test } from 'vitest';
import { EXTERNAL_NAME } from '../../src/model/annotations.ts';
import { merge } from '../../src/model/json.ts';
import { pass } from '../support/pass.ts';
import { managed, observe, P } from '../support/resources.ts';
import { compose, entry, SCOPES } from './fixtures.ts';
import { App, settled } from './stack.ts';

const named = (name, spec) => ({ metadata: { annotations: { [EXTERNAL_NAME]: name } }, ...(spec && { spec }) });
const onlyObserves = ({ spec }) => String(spec.managementPolicies) === 'Observe';
const heldFields = ({ findings }) =>
  findings.find(({ code }) => code === 'AdoptionHeld')?.fields.map((path) => path.join('.'));

const MANAGED_PASSWORD = { masterUserSecret: [{ secretArn: 'arn:aws:secretsmanager:::secret:rds' }] };

/** The pass after the provider has reported the object as the part's spec, but for `inAws`. */
function afterLook(
  inAws,
  { name = 'db', part = 'cluster', parameters, forProvider, defaults, scope, ...options } = {},
) {
  const overrides = { [part]: named('orders', forProvider && { forProvider }) };
  const fields = { overrides, defaults: { ...entry(name).defaults, ...defaults } };
  const key = `${name}-${part}`;
  const first = compose(name, parameters, { fields, scope }).resources[key];
  const observed = {
    [key]: observe(first, { atProvider: { ...first.spec.forProvider, id: 'orders', ...inAws }, ...options }),
  };
  const out = compose(name, parameters, { fields, scope, observed });
  return { ...out, first, emitted: out.resources[key] };
}

describe.each(['legacy', 'namespaced'])('in a %s XR, an adopted cluster', (name) => {
  const scope = SCOPES[name];
  const PROTECTED = { deletionProtection: true, backupRetentionPeriod: 35 };

  test('is only observed, with no password, and gets no instance, while the defaults would change it', () => {
    const out = afterLook(PROTECTED, { scope, parameters: { deletionPolicy: 'Orphan' } });
    expect([out.state, out.xrReady, [out.first, out.emitted].map(onlyObserves)]).toEqual([
      'Blocked',
      false,
      [true, true],
    ]);
    expect(heldFields(out)).toEqual(['backupRetentionPeriod', 'deletionProtection', 'manageMasterUserPassword']);
    expect(out.message).toContain('backupRetentionPeriod (35 in AWS, set to 7)');
    expect(out.message).toContain('spec.db.backupRetentionDays and spec.db.deletionProtection');
    expect(out.first.spec.forProvider).not.toHaveProperty('manageMasterUserPassword');
    expect(out.resources).not.toHaveProperty('db-instance-1');
  });

  test('is taken over once each difference is stated', () => {
    const parameters = {
      deletionProtection: true,
      backupRetentionDays: 35,
      passwordSecretRef: { name: 'a', key: 'b' },
    };
    const { emitted, codes } = afterLook(PROTECTED, { scope, parameters });
    expect([emitted.spec.managementPolicies, emitted.metadata.annotations[`${P}adopting`]]).toEqual([
      undefined,
      undefined,
    ]);
    expect(codes).not.toContain('AdoptionHeld');
  });
});

test.each([
  ['nothing differs', {}, {}, undefined],
  [
    'the XR asks for the change',
    { deletionProtection: true },
    { parameters: { deletionProtection: false } },
    undefined,
  ],
  ['an override asks for it', { deletionProtection: true }, { forProvider: { deletionProtection: false } }, undefined],
  [
    "only the entry's defaults ask",
    { deletionProtection: true },
    { defaults: { deletionProtection: false } },
    ['deletionProtection'],
  ],
  [
    'an unstated field would be reset',
    { enabledCloudwatchLogsExports: ['postgresql'] },
    {},
    ['enabledCloudwatchLogsExports'],
  ],
  ['a default would be turned on again', { deleteAutomatedBackups: false }, {}, ['deleteAutomatedBackups']],
  ['AWS has what the provider leaves alone', { port: 5433, engineMode: 'provisioned' }, {}, undefined],
  ['only settings of the provider differ', { applyImmediately: false, skipFinalSnapshot: true }, {}, undefined],
  [
    'a tag would go',
    { tags: { owner: 'a', 'crossplane-name': 'b' } },
    { parameters: { tags: { team: 'c' } } },
    ['tags.owner'],
  ],
  [
    'it would join other subnets',
    { dbSubnetGroupName: 'old' },
    { lateInit: { dbSubnetGroupName: 'new' } },
    ['dbSubnetGroupName'],
  ],
  [
    'a default inside a stated object differs',
    { serverlessv2ScalingConfiguration: { minCapacity: 4, maxCapacity: 16 } },
    { parameters: { instanceClass: undefined, serverless: { maxCapacity: 8 } } },
    ['serverlessv2ScalingConfiguration.minCapacity'],
  ],
])('if %s, the held fields are as listed', (_, inAws, options, fields) => {
  const out = afterLook({ ...MANAGED_PASSWORD, ...inAws }, options);
  expect([heldFields(out), onlyObserves(out.emitted)]).toEqual([fields, fields !== undefined]);
});

test('a stated change that destroys data still needs its approval', () => {
  const out = afterLook({ ...MANAGED_PASSWORD, backupRetentionPeriod: 35 }, { parameters: { backupRetentionDays: 7 } });
  expect([out.codes.includes('DestructiveChangeHeld'), onlyObserves(out.emitted)]).toEqual([true, true]);
});

test('an adopted cache gets no generated token', () => {
  const out = afterLook({}, { name: 'cache', part: 'group' });
  expect([heldFields(out), out.first.spec.forProvider.authTokenSecretRef]).toEqual([
    ['autoGenerateAuthToken'],
    undefined,
  ]);
  const parameters = { tokenSecretRef: { name: 'a', key: 'b' } };
  expect(onlyObserves(afterLook({}, { name: 'cache', part: 'group', parameters }).emitted)).toBe(false);
});

test.each([
  ['observe failed: external resource does not exist', false, 'Progressing'],
  ['observe failed: api error AccessDenied: not authorized to perform: rds:DescribeDBClusters', true, 'Blocked'],
  [
    'cannot resolve references: mg.Spec.ForProvider.DBSubnetGroupName: no resources matched selector',
    true,
    expect.any(String),
  ],
])('after "%s", a part still only observes: %s', (error, isObserving, state) => {
  const out = afterLook({ id: undefined }, { error, ready: false });
  expect([onlyObserves(out.emitted), out.state]).toEqual([isObserving, state]);
});

describe('a resource that exists already', () => {
  const adopt = (spec, name = 'orders') => ({ overrides: { cluster: named(name, spec) } });
  const atProvider = { id: 'orders', deletionProtection: true };
  const next = (resource, fields, input) =>
    compose(
      'db',
      {},
      {
        fields,
        observed: { 'db-cluster': resource },
        ...(input && { input: { ...input, compose: [entry('db', fields)] } }),
      },
    );

  test("is checked when its author's own observing ends", () => {
    const first = compose('db', {}, { fields: adopt({ managementPolicies: ['Observe'] }) }).resources['db-cluster'];
    expect(heldFields(next(observe(first, { atProvider }), adopt()))).toContain('deletionProtection');
  });

  test('is checked when it was composed by a template', () => {
    const cluster = merge(
      managed('rds/v1beta2', 'Cluster', { region: 'eu-west-1', engine: 'aurora-postgresql' }),
      named('orders'),
    );
    expect(heldFields(next(observe(cluster, { atProvider }), adopt()))).toContain('deletionProtection');
  });

  test('is not checked if it was adopted before, or has the name that is now stated', () => {
    const { request, resources } = settled('db').passes.at(-1);
    const live = request.observed['db-cluster'];
    const out = pass({
      ...request,
      input: { compose: [entry('db', adopt(undefined, live.metadata.annotations[EXTERNAL_NAME]))] },
    });
    expect([out.state, out.resources]).toEqual(['Converged', resources]);
  });

  test('is held when it names another object, and observes that one once this is approved', () => {
    const live = settled('db').observed['db-cluster'];
    const nameOf = ({ resources }) => resources['db-cluster'].metadata.annotations[EXTERNAL_NAME];
    expect(nameOf(next(live, adopt()))).not.toBe('orders');
    const approved = next(live, adopt(), { allowChange: ['externalName=orders'] });
    expect([nameOf(approved), onlyObserves(approved.resources['db-cluster'])]).toEqual(['orders', true]);
  });

  test('is not judged by a status that is older than its spec', () => {
    const live = observe(afterLook({}).first, { atProvider: MANAGED_PASSWORD });
    live.metadata.generation = 2;
    live.status.conditions[1].observedGeneration = 1;
    expect(next(live, adopt()).codes).toContain('AdoptionObserving');
  });
});

test('a service waits until the database that it uses is taken over', () => {
  const app = new App({ uses: ['db'] });
  const adopt = (spec) => {
    app.input.compose[1].overrides = { cluster: named('orders', spec) };
    return app.update({ cache: null, events: null });
  };
  expect([adopt().state, app.observed['api-service'], app.observed['api-db-access']]).toEqual([
    'Blocked',
    undefined,
    undefined,
  ]);
  expect(adopt({ forProvider: { manageMasterUserPassword: true } }).state).toBe('Converged');
  expect(app.variables).toHaveProperty('DB_SECRET_ARN');
});

test('an adopted Kafka cluster is compared with what its selectors resolve to', () => {
  const brokerNodeGroupInfo = { instanceType: 'kafka.m7g.large', securityGroups: ['sg-a'] };
  const overrides = { cluster: named('arn:aws:kafka:eu-west-1:111122223333:cluster/orders/1') };
  const fields = {
    overrides,
    defaults: { region: 'eu-west-1', securityGroupIds: ['sg-a'], subnetIdSelector: { matchLabels: { a: 'b' } } },
  };
  const { request } = settled('events', {}, { fields: { defaults: fields.defaults } }).passes.at(-1);
  const live = merge(request.observed['events-cluster'], {
    metadata: { annotations: { ...overrides.cluster.metadata.annotations, [`${P}adopting`]: 'observing' } },
    spec: { forProvider: { brokerNodeGroupInfo: { clientSubnets: ['subnet-a', 'subnet-b'] } } },
    status: {
      atProvider: { brokerNodeGroupInfo: { ...brokerNodeGroupInfo, clientSubnets: ['subnet-x', 'subnet-y'] } },
    },
  });
  const observed = { ...request.observed, 'events-cluster': live };
  expect(heldFields(compose('events', {}, { fields, observed }))).toContain('brokerNodeGroupInfo.clientSubnets');
});
