import { describe, expect, test } from 'vitest';
import { task } from '../rules/ecs-task-definition/fixtures.ts';
import { mapValues, pass } from '../support/pass.ts';
import { managed, observe } from '../support/resources.ts';

const region = 'eu-west-1';
const bucket = managed('s3/v1beta2', 'Bucket', { region });
const alarm = managed('cloudwatch/v1beta1', 'MetricAlarm', { region });
const live = (resources) =>
  mapValues(resources, (one, key) =>
    observe(one, { name: key, atProvider: { id: key }, labels: { 'crossplane.io/composite': 'shop' } }),
  );

/** The function runs, `between` changes the desired resources, and the function runs again. */
function twice(desired, between, observed) {
  const first = pass({ desired, observed });
  return pass({ desired: between(first.resources), observed, context: first.response.context });
}

function settle(desired, between, observed) {
  const passes = [twice(desired, between, observed)];
  while (passes.length < 4) passes.push(twice(desired, between, live(passes.at(-1).resources)));
  return passes;
}

const adding = (more) => (resources) => ({ ...resources, ...more });

test('a second run does not turn a change that the first holds back green', () => {
  const first = pass({ desired: { td: task({ containerDefinitions: '[' }) }, context: { other: 'kept' } });
  const second = pass({ desired: first.resources, context: first.response.context });
  expect([second.state, second.codes[0]]).toEqual(['Blocked', 'TaskDefinitionInvalid']);
  expect(second.response.context).toEqual({ ...first.response.context, other: 'kept' });
});

test('the call that brings the required resources repeats nothing from the call that asked for them', () => {
  const rule = managed('ec2/v1beta1', 'SecurityGroupRule', { region });
  const out = pass({ input: { rules: { immutable: { replace: true } } }, desired: { rule } });
  expect([out.codes, Object.keys(out.resources)]).toEqual([['Settling'], ['rule']]);
});

describe('a bucket that a step between two runs composes', () => {
  const between = adding({ uploads: bucket });
  const settled = live(settle({ alarm }, between, {}).at(-1).resources);

  test('never blocks the XR', () => {
    const passes = settle({}, between, live({ uploads: bucket }));
    expect(passes.map(({ state }) => state)).toEqual(passes.map(() => 'Converged'));
  });

  test('is not held when Crossplane 2.4 brings what the last pass required, and then calls again', () => {
    const rule = managed('ec2/v1beta1', 'SecurityGroupRule', { region });
    const input = { rules: { immutable: { replace: true } } };
    const request = { input, desired: { alarm, rule, logs: bucket }, observed: settled };
    const unseeded = pass(request);
    const requiredResources = mapValues(unseeded.response.requirements.resources, () => ({ items: [] }));
    const seeded = pass({ ...request, fetched: { requiredResources } });

    const last = pass({ ...request, context: seeded.response.context });
    expect(Object.keys(last.resources)).toEqual(['alarm', 'logs', 'rule', 'uploads']);
    expect(last.findings).toEqual(unseeded.findings);
  });

  test('withholds no bucket of an earlier step, and keeps nothing that an earlier step has removed', () => {
    const { state, resources } = twice({ logs: bucket }, between, settled);
    expect([state, Object.keys(resources)]).toEqual(['Converged', ['logs', 'uploads']]);
  });

  test('is kept once that step drops it, with or without the second run', () => {
    const passes = settle({ alarm }, adding({}), settled);
    expect(passes.map(({ resources }) => 'uploads' in resources)).not.toContain(false);
    expect(passes.at(-1).codes).toContain('DeletionHeld');

    const alone = pass({ desired: { alarm }, observed: settled });
    expect(pass({ desired: { alarm }, observed: live(alone.resources) }).codes).toContain('DeletionHeld');
  });

  test('does not keep what that step drops beside it', () => {
    const before = live(settle({}, adding({ uploads: bucket, alarm }), {}).at(-1).resources);
    expect(Object.keys(settle({}, between, before).at(-1).resources)).toEqual(['uploads']);
  });
});

test('a step between two runs that only tags a kept bucket does not compose it', () => {
  const tagging = (resources) =>
    mapValues(resources, (one) => ({ ...one, spec: { ...one.spec, forProvider: { region, tags: { team: 'a' } } } }));
  expect(settle({}, tagging, live({ uploads: bucket })).at(-1).state).toBe('Blocked');
});
