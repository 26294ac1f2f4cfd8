// A lifecycle policy is a resource of its own, so a new one can expire data that has been there for years.
import { describe, expect, test } from 'vitest';
import { compositionWith, healthy, plan, XR } from '../cli/plan/fixtures.ts';
import { mapValues } from '../support/pass.ts';
import { observe, P } from '../support/resources.ts';
import { alarm, bucket, CREATED, namespaced, of, OFF, REPLACING, run, wrapping } from './fixtures.ts';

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

describe('an expiry', () => {
  const MALFORMED =
    'async create failed: failed to create the resource: operation error S3: PutBucketLifecycleConfiguration, https response error StatusCode: 400, api error MalformedXML: The XML you provided was not well-formed';
  const data = bucket('a');
  const lifecycle = (rule = {}, link = { bucket: 'a' }, spec = {}) =>
    of('s3/v1beta2', 'BucketLifecycleConfiguration')(undefined, spec, {
      ...link,
      rule: [{ id: 'old', status: 'Enabled', expiration: { days: 7 }, ...rule }],
    });
  const inUse = () => run({ data }, { data }, READY).resources.data;

  test('that was approved for one prefix is held when it loses the prefix', () => {
    const forTmp = lifecycle({ filter: { prefix: 'tmp/' } });
    const { message } = run(
      { data, policy: lifecycle({ filter: { prefix: 'tmp/' }, expiration: { days: 90 } }) },
      { data, policy: forTmp },
    );
    const [, name, value] = /--overwrite ([^=]+)=([^`]+)`/.exec(message);
    const states = { policy: { annotations: { [name]: value } } };
    expect(run({ data, policy: forTmp }, { data, policy: lifecycle() }).state).toBe('Blocked');
    expect(run({ data, policy: forTmp }, { data, policy: lifecycle() }, { states }).state).toBe('Blocked');
  });

  test.each([
    [
      'a status that AWS refused',
      lifecycle({ status: 'enabled' }),
      {
        error: `create failed: ${MALFORMED}`,
        asyncError: MALFORMED,
        annotations: { ...CREATED, 'crossplane.io/external-create-succeeded': '2026-01-01T00:00:01Z' },
      },
    ],
    [
      'a reference that found nothing',
      lifecycle({}, { bucketRef: { name: 'dtaa' } }),
      { error: 'cannot resolve references: mg.Spec.ForProvider.Bucket: cannot get referenced resource' },
    ],
    [
      'a policy that only observed',
      lifecycle({}, undefined, { managementPolicies: ['Observe'] }),
      { error: 'external resource does not exist' },
    ],
  ])('is held when the author corrects %s', (_, first, failure) => {
    const added = run({ data: inUse() }, { data, policy: first }, READY);
    expect(added.emitted).toHaveProperty('policy');
    const states = { policy: { ready: false, atProvider: {}, ...failure } };
    const failing = run(added.resources, { data, policy: first }, { states });
    const corrected = lifecycle({}, first.spec.forProvider.bucketRef && { bucketRef: { name: 'data' } });
    const out = run(failing.resources, { data, policy: corrected }, { states });
    expect(out.resources.policy?.spec).not.toEqual(corrected.spec);
  });

  test.each([
    ['is not installed', undefined],
    ['comes with the same change', compositionWith({ apiVersion: `${P}v1beta2`, kind: 'Input' })],
  ])('on a bucket in use fails the plan where the step %s', async (_, composition) => {
    const out = await plan(
      { data, policy: lifecycle() },
      { data: healthy(data) },
      { xr: { ...XR, ...READY.xr }, composition },
    );
    expect([out.actions, out.status]).toEqual([['create policy'], 1]);
  });

  test.each([{ bucket: 'a' }, { bucketRef: { name: 'a' } }])(
    'is withheld from a wrapped bucket that it names by %j',
    (link) => {
      const inner = { ...data, metadata: { ...data.metadata, name: 'a' } };
      const request = {
        ...READY,
        states: { data: { atProvider: { manifest: observe(inner, { atProvider: { id: 'a' } }) } } },
      };
      const [wrapped, policy] = [wrapping(inner), wrapping({ ...lifecycle({}, link), metadata: { name: 'policy' } })];
      const { resources } = run({ data: wrapped }, { data: wrapped }, request);
      expect(run(resources, { data: wrapped, policy }, request).emitted).toEqual({ data: 'Object' });
    },
  );

  test('is withheld if an Object wraps it', () => {
    const policy = wrapping({ ...lifecycle(), metadata: { name: 'policy' } });
    expect(run({ data: inUse() }, { data, policy }, READY).emitted).not.toHaveProperty('policy');
  });

  test("of a new bucket is created if it waits for the XR's status, and the bucket counted as ready from the start", () => {
    const published = { status: { bucket: 'a' } };
    const first = run({ data }, { data }, { ...READY, desiredXr: published });
    const xr = { status: { ...READY.xr.status, ...published.status } };
    expect(run(first.resources, { data, policy: lifecycle() }, { xr, desiredXr: published }).codes).toEqual([]);
  });
});

test('an MSK cluster is held if its Configuration is swapped for one that keeps less', () => {
  const keeping = (name, hours) =>
    of('kafka/v1beta1', 'Configuration')(
      undefined,
      { name },
      { name, serverProperties: `log.retention.hours=${hours}` },
    );
  const on = (configurationInfo) => of('kafka/v1beta3', 'Cluster')(undefined, {}, { configurationInfo });
  const states = {
    year: { atProvider: { id: 'year', arn: 'year', latestRevision: 1 } },
    day: { atProvider: { id: 'day', arn: 'day', latestRevision: 1 } },
  };
  const [year, day] = [keeping('year', 8760), keeping('day', 24)];
  const it = on({ arnRef: { name: 'day' } });
  const arnAfter = (desired) => {
    let live = { year, it: on({ arn: 'year', revision: 1 }) };
    for (let passes = 0; passes < 3; passes++) live = run(live, desired, { states }).resources;
    return live.it.spec.forProvider.configurationInfo.arn;
  };
  expect(arnAfter({ year, day, it })).toBe('year');
  expect(arnAfter({ day, it })).toBe('year');
});
