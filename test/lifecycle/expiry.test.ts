// A lifecycle policy is a resource of its own, so a new one can expire data that has been there for years.
import { describe, expect, test } from 'vitest';
import { mapValues } from '../support/pass.ts';
import { P } from '../support/resources.ts';
import { alarm, bucket, namespaced, of, OFF, REPLACING, run } from './fixtures.ts';

const MARK = `${P}no-expiry`;
const READY = { xr: { status: { conditions: [{ type: 'Ready', status: 'True' }] } } };
const markOn = (out) => out.resources.data.metadata.annotations?.[MARK];

describe.each([
  ['lists', (one) => ({ ...one, apiVersion: 's3.aws.upbound.io/v1beta1' }), (block) => [block]],
  ['objects', (one) => one, (block) => block],
  ['the namespaced group', namespaced, (block) => block],
])('a new lifecycle configuration, with %s,', (_, inApi, shaped) => {
  const lifecycle = (days, link = { bucket: 'a' }, spec = {}) =>
    inApi(
      of('s3/v1beta2', 'BucketLifecycleConfiguration')(undefined, spec, {
        ...link,
        rule: [{ id: 'old', status: 'Enabled', expiration: shaped({ days }) }],
      }),
    );
  const data = inApi(bucket('a', { labels: { use: 'logs' } }));
  const inUse = run({ data }, { data }, READY).resources.data;
  const request = { xr: { metadata: { namespace: data.apiVersion.includes('.m.') ? 'shop' : undefined } } };
  const adding = (policy, more, live = inUse) => run({ data: live }, { data, policy }, { ...request, ...more });

  test.each([
    { bucket: 'a' },
    { bucketRef: { name: 'data' } },
    { bucketSelector: { matchControllerRef: true, matchLabels: { use: 'logs' } } },
  ])('is withheld from a bucket in use that it names by %j', (link) => {
    const out = adding(lifecycle(30, link));
    expect([out.state, out.emitted]).toEqual(['Blocked', { data: 'Bucket' }]);
    expect(out.message).toContain('policy deletes the objects that are older than 30 days');
  });

  test('stays withheld once the XR is not Ready, and in Audit', () => {
    const held = adding(lifecycle(30)).resources.data;
    for (const input of [undefined, { mode: 'Audit' }])
      expect(adding(lifecycle(30), { input }, held).emitted).toEqual({ data: 'Bucket' });
  });

  test('is created by each approval that the finding prints, and then the mark goes', () => {
    const { message, resources } = adding(lifecycle(30));
    const [, entry] = /allowChange: \["(.+?)"\]/.exec(message);
    const [, name, value] = /annotate bucket\S+\/data .*--overwrite ([^=]+)=([^`]+)`/.exec(message);
    const approvals = [{ input: { allowChange: [entry] } }, { states: { data: { annotations: { [name]: value } } } }];
    for (const approval of approvals) {
      expect(adding(lifecycle(30), approval, resources.data).emitted).toHaveProperty('policy');
      expect(adding(lifecycle(7), approval, resources.data).state).toBe('Blocked');
    }
    const both = { data, policy: lifecycle(30) };
    const after = run({ ...both, data: resources.data }, both, READY);
    expect([after.state, markOn(after)]).toEqual(['Converged', undefined]);
  });

  const reported = {
    id: 'a',
    lifecycleRule: [{ id: 'console', enabled: true, prefix: '', expiration: [{ days: 30 }] }],
  };
  test.each([
    ['its bucket is new too', () => run({}, { data, policy: lifecycle(30) }, READY)],
    ['its template waited for the bucket', () => adding(lifecycle(30), READY, run({ data }, { data }).resources.data)],
    ['it is for another bucket', () => adding(lifecycle(30, { bucket: 'b' }))],
    ['it expires nothing', () => adding(lifecycle(undefined))],
    ['it only observes', () => adding(lifecycle(30, undefined, { managementPolicies: ['Observe'] }))],
    ['AWS has the rule already', () => adding(lifecycle(30), { states: { data: { atProvider: reported } } })],
    ['protect is off', () => adding(lifecycle(30), { input: OFF })],
  ])('is created if %s', (_, play) => {
    const out = play();
    expect([out.state === 'Blocked', 'policy' in out.resources]).toEqual([false, true]);
  });

  test('is created again after someone has deleted it', () => {
    const first = adding(lifecycle(30), READY, data);
    expect([markOn(first), 'policy' in first.resources]).toEqual([undefined, true]);
  });

  test('is compared with the one whose key it takes over from', () => {
    const renamed = (days) => Object.keys(run({ data, old: lifecycle(30) }, { data, new: lifecycle(days) }).emitted);
    expect([30, 90, 7].map((days) => renamed(days).sort())).toEqual([
      ['data', 'new'],
      ['data', 'new'],
      ['data', 'old'],
    ]);
  });
});

test('a bucket is not taken to be in use while its XR still grows', () => {
  const data = bucket('a');
  expect(markOn(run({ data }, { data, alarm: alarm('a') }, READY))).toBeUndefined();
});

describe("a repository's policy", () => {
  const data = of('ecr/v1beta2', 'Repository')('a');
  const keeping = (countNumber, more) => {
    const selection = { tagStatus: 'any', countType: 'imageCountMoreThan', countNumber };
    const policy = JSON.stringify({ rules: [{ rulePriority: 1, selection, action: { type: 'expire' } }] });
    return of('ecr/v1beta1', 'LifecyclePolicy')(undefined, {}, { repository: 'a', policy, ...more });
  };

  test('is withheld from a repository in use, but not from its namesake in another region', () => {
    const inUse = run({ data }, { data }, READY).resources;
    const states = [{}, { region: 'us-east-1' }].map((more) => run(inUse, { data, policy: keeping(10, more) }).state);
    expect(states).toEqual(['Blocked', 'Converged']);
  });

  test('is replaced by one that keeps fewer images only with an approval', () => {
    const codesFor = (count, allowChange) =>
      run({ policy: keeping(100) }, { policy: keeping(count) }, { input: { ...REPLACING, allowChange } }).codes;
    expect([codesFor(10), codesFor(10, ['policy=1:10']), codesFor(200)]).toEqual([
      ['DestructiveChangeHeld'],
      ['Replacing'],
      ['Replacing'],
    ]);
  });
});

describe('an MSK cluster that goes to another Configuration', () => {
  const keeping = (hours) =>
    of('kafka/v1beta1', 'Configuration')(undefined, {}, { serverProperties: `log.retention.hours=${hours}` });
  const on = (arn) => of('kafka/v1beta3', 'Cluster')(undefined, {}, arn && { configurationInfo: { arn, revision: 1 } });
  const all = { day: keeping(24), month: keeping(720), year: keeping(8760) };
  const states = mapValues(all, (_, arn) => ({ atProvider: { arn, latestRevision: 1 } }));
  const switching = (from, to, allowChange) =>
    run({ ...all, it: on(from) }, { ...all, it: on(to) }, { states, input: { allowChange } });

  test.each([
    ['year', 'month', 720],
    [undefined, 'day', 24],
  ])('is held between %s and %s, until that is approved', (from, to, hours) => {
    const entry = `configurationInfo=log.retention.hours:${hours}`;
    expect(switching(from, to).message).toContain(`allowChange: ["${entry}"]`);
    expect(switching(from, to, [entry]).resources.it.spec).toEqual(on(to).spec);
  });

  test.each([
    ['day', 'day'],
    ['month', 'year'],
    [undefined, 'month'],
    ['elsewhere', 'day'],
  ])('goes from %s to %s', (from, to) => {
    expect(switching(from, to).resources.it.spec).toEqual(on(to).spec);
  });
});
