import { RunFunctionResponse, Severity } from '@crossplane-org/function-sdk-typescript';
import { expect, test } from 'vitest';
import { runFunction } from '../../src/wire/run-function.ts';
import { bucket, configMap, run, subnet } from '../lifecycle/fixtures.ts';
import { encodeRequest } from '../support/pass.ts';
import { P } from '../support/resources.ts';

/** grpc-go refuses a message that is longer than this. */
const LIMIT = 4_194_304;

function call(request) {
  const { response, outcome } = runFunction(encodeRequest(request));
  return { ...RunFunctionResponse.decode(response), bytes: response.length, state: outcome.state };
}

const filler = (length: number) => configMap({ name: 'filler' }, { text: 'x'.repeat(length) });

/** A call whose response would have `excess` bytes more than the limit, if nothing were done about it. */
function overBy(excess: number, desired = {}) {
  const withFiller = (length) => call({ desired: { ...desired, filler: filler(length) } });
  const probe = 3_000_000;
  return withFiller(probe + LIMIT + excess - withFiller(probe).bytes);
}

const WARNED = { bucket: bucket(undefined, { annotations: { [`${P}no-such.option`]: 'true' } }) };

test('a response of exactly the limit is whole', () => {
  const { bytes, results } = overBy(0, WARNED);
  expect([bytes, results.map(({ reason }) => reason)]).toEqual([LIMIT, expect.arrayContaining(['BadAnnotation'])]);
});

test('a response that is too large only with its results goes without them, and its condition has the findings', () => {
  const { bytes, state, results, desired, conditions } = overBy(1, WARNED);
  expect([state, results, Object.keys(desired.resources)]).toEqual(['Converged', [], ['bucket', 'filler']]);
  expect(conditions[0].message).toContain('BadAnnotation');
  expect(bytes).toBeLessThan(LIMIT);
});

test('one byte too many of desired state is fatal', () => {
  const { state, meta, results, conditions, desired } = overBy(1);
  const message =
    'The response is too large: with 1 resource it would take 4.1 MiB, and Crossplane accepts at most 4 MiB. ' +
    'Nothing is applied or deleted. Compose fewer or smaller resources in one XR.';
  expect([state, meta.tag, desired]).toEqual(['Fatal', 'a-tag', undefined]);
  expect(results).toMatchObject([{ severity: Severity.SEVERITY_FATAL, message }]);
  expect(conditions).toMatchObject([{ type: 'Converged', reason: 'Blocked', message }]);
});

test('a move that doubles the response is named as the cause', () => {
  const large = subnet(1, {}, { tags: { text: 'x'.repeat(2_200_000) } });
  const { state, message } = run({ old: large }, { new: large }, { input: { moved: [{ from: 'old', to: 'new' }] } });
  expect(state).toBe('Fatal');
  expect(message).toMatch(/with 2 resources .* keeps 1 key that no step composes any more\. Rename or remove fewer/);
});

test.each([
  ['desired state', { desired: { filler: filler(LIMIT) } }],
  ['context', { context: { text: 'x'.repeat(LIMIT) } }],
])('a fatal result with another cause still arrives if the %s is too large to send back', (_, request) => {
  const { bytes, results } = call({ ...request, input: { mode: 'Unknown' } });
  expect(results).toMatchObject([{ severity: Severity.SEVERITY_FATAL, message: expect.stringContaining('Invalid') }]);
  expect(bytes).toBeLessThan(LIMIT);
});
