import { RunFunctionResponse, Severity } from '@crossplane-org/function-sdk-typescript';
import { status } from '@grpc/grpc-js';
import pino from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/server/server.ts';
import { callFunction, dial, encodeRequest, send } from '../support/server.ts';
import { CONFIG_MAP, expectMetric, get, largeRequest, MIB, requestFor, serve, sharedServer } from './fixtures.ts';

const server = sharedServer();
const small = sharedServer(['--insecure', '--max-recv-message-size=1']);

test.each(['v1', 'v1beta1'])('%s is served', async (version) => {
  const response = await callFunction(server.address, requestFor(), { version });
  expect([response.meta.tag, response.desired.resources.map.resource]).toEqual(['tag', CONFIG_MAP]);
});

test("a request over gRPC's usual 4 MiB is served", async () => {
  const request = requestFor();
  const composite = { resource: { ...request.observed.composite.resource, spec: { text: 'x'.repeat(5 * MIB) } } };
  const response = await callFunction(server.address, { ...request, observed: { composite } });
  expect(response.desired.resources.map.resource).toEqual(CONFIG_MAP);
});

test('a response that Crossplane would refuse becomes a fatal result, which is logged and counted', async () => {
  const server = await serve();
  const client = dial(server.address, undefined, { 'grpc.max_receive_message_length': 4 * MIB });
  onTestFinished(() => client.close());
  const { results } = RunFunctionResponse.decode(await send(client, encodeRequest(largeRequest(5 * MIB))));

  expect(results).toMatchObject([{ severity: Severity.SEVERITY_FATAL, message: expect.stringContaining('5.1 MiB') }]);
  await expectMetric(server, 'calls_total{result="Fatal"}', 1);
  await expectMetric(server, 'calls_total{result="Converged"}', 0);
  await server.stop();
  expect(server.logs[1]).toMatchObject({
    level: 'warn',
    msg: expect.stringContaining('too large'),
    composite: { name: 'shop' },
  });
  expect(server.logs[1].bytes).toBeGreaterThan(5 * MIB);
});

test.each([
  ['a truncated request', encodeRequest(requestFor()).subarray(0, -3), 'v1', status.INVALID_ARGUMENT],
  ['bytes that are not a request', Buffer.from([0xff, 0xff, 0xff]), 'v1', status.INVALID_ARGUMENT],
  ['an oversized request', encodeRequest(largeRequest(MIB)), 'v1', status.RESOURCE_EXHAUSTED],
  ['an unknown protocol version', encodeRequest(requestFor()), 'v2', status.UNIMPLEMENTED],
])('%s is refused, and the next call on that connection is served', async (_, bytes, version, code) => {
  const client = dial(small.address);
  onTestFinished(() => client.close());
  const before = await send(client, encodeRequest(requestFor()));

  await expect(send(client, bytes, version)).rejects.toMatchObject({ code });
  expect(await send(client, encodeRequest(requestFor()))).toEqual(before);
});

// In this process, because no request makes the real function throw.
test('a bug fails only its call, and its message, which may quote a secret, goes nowhere', async () => {
  const lines: string[] = [];
  const anyPort = { host: '127.0.0.1', port: 0 };
  function buggy(): never {
    throw new TypeError('cannot parse\n    at hunter2');
  }
  const server = await startServer(
    buggy,
    {
      address: anyPort,
      network: 'tcp',
      metricsAddress: anyPort,
      security: 'insecure',
      maxRequestBytes: MIB,
      maxConnectionAgeMs: 1e5,
    },
    pino({}, { write: (line) => lines.push(line) }),
  );
  onTestFinished(() => server.drain());

  for (let i = 0; i < 2; i++) {
    const failure = { code: status.INTERNAL, details: expect.not.stringContaining('hunter2') };
    await expect(callFunction(server.address, requestFor())).rejects.toMatchObject(failure);
  }
  const { error } = JSON.parse(lines[0]);
  expect([error.type, error.stack[0]]).toEqual(['TypeError', expect.stringContaining('at buggy')]);
  expect(lines.join()).not.toContain('hunter2');
  expect((await get(server, '/metrics')).body).toContain('function_aws_converge_calls_total{result="Error"} 2');
});
