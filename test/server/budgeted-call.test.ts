// The budget on real connections. A call announces a large request and sends only its start, so little memory is used.
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { compressionAlgorithms, status } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN_BYTES, MAX_WAITING } from '../../src/server/budget.ts';
import { callFunction, dial, encodeRequest, send } from '../support/server.ts';
import {
  announce,
  expectMetric,
  largeRequest,
  MIB,
  openSession,
  prefixOf,
  requestFor,
  serve,
  startCall,
} from './fixtures.ts';

async function fullServer() {
  const server = await serve();
  const session = await openSession(server);
  const holders = [announce(session, 32 * MIB), announce(session, 32 * MIB)];
  await expectMetric(server, 'in_flight_bytes', MAIN_BYTES);
  return { server, session, holders };
}

const GZIP = { 'grpc-encoding': 'gzip' };

/** The message with a prefix whose flag says that it is compressed. */
const framed = (compressed: Buffer) => Buffer.concat([prefixOf(compressed.length).fill(1, 0, 1), compressed]);

const statusOf = async (call) => Number((await once(call, 'response'))[0]['grpc-status']);

const bomb = () => gzipSync(Buffer.alloc(33 * MIB));

test('a large call waits for one on another connection, smaller ones do not, and nothing stays reserved', async () => {
  const { server, holders } = await fullServer();
  const answer = callFunction(server.address, largeRequest(3 * MIB));
  await expectMetric(server, 'waiting_calls', 1);
  for (const bytes of [100, 34_000, 400_000]) await callFunction(server.address, largeRequest(bytes));

  for (const holder of holders) holder.destroy();
  expect((await answer).desired.resources.large.resource.data.text).toHaveLength(3 * MIB);
  await expectMetric(server, 'wait_duration_seconds_count', 1);
  await expectMetric(server, 'in_flight_bytes', 0);
});

test('a waiting call is not read, and one that is cancelled leaves the queue', async () => {
  const { server, session } = await fullServer();
  const waiter = announce(session, 4 * MIB, 2 * MIB);
  await expectMetric(server, 'waiting_calls', 1);
  expect(session.socket.bytesWritten).toBeLessThan(MIB);
  waiter.destroy(new Error('Cancelled'));
  await expectMetric(server, 'waiting_calls', 0);
  await expectMetric(server, 'wait_duration_seconds_count', 0);
});

test('a caller may send 256 KiB without waiting for a round trip', async () => {
  const { session } = await fullServer();
  await expect.poll(() => session.remoteSettings.initialWindowSize).toBe(256 * 1024);
  expect(session.state.remoteWindowSize).toBeGreaterThan(MIB);
});

test('a waiting call that has sent all of its request leaves the queue at its deadline', async () => {
  const { server, session } = await fullServer();
  const call = startCall(session, { ...GZIP, 'grpc-timeout': '50m' }).end(framed(gzipSync(Buffer.alloc(4 * MIB))));
  expect(await statusOf(call)).toBe(status.DEADLINE_EXCEEDED);
  await expectMetric(server, 'waiting_calls', 0);
  await expectMetric(server, 'wait_duration_seconds_count', 0);
});

test('a crowd of tiny compressed calls is served, even while large calls fill the main lane', async () => {
  const { server } = await fullServer();
  const client = dial(server.address, undefined, { 'grpc.default_compression_algorithm': compressionAlgorithms.gzip });
  onTestFinished(() => client.close());
  const request = encodeRequest(requestFor());
  await Promise.all(Array.from({ length: MAX_WAITING + 100 }, () => send(client, request)));
  await expectMetric(server, 'calls_total{result="Converged"}', MAX_WAITING + 100);
});

test('a gzip bomb waits for room before it is inflated, and is then refused', async () => {
  const { server, session, holders } = await fullServer();
  const code = statusOf(startCall(session, GZIP).end(framed(bomb())));
  await expectMetric(server, 'waiting_calls', 1);
  holders[0].destroy();
  expect(await code).toBe(status.RESOURCE_EXHAUSTED);
  await expectMetric(server, 'wait_duration_seconds_count', 1);
});

test('a gzip bomb cannot follow a tiny request on the same call', async () => {
  const session = await openSession(await serve());
  const call = startCall(session, GZIP);
  // Only the bomb's start is sent, so the refusal comes before anything could be inflated.
  call.write(Buffer.concat([framed(gzipSync(encodeRequest(requestFor()))), framed(bomb()).subarray(0, 100)]));
  expect(await statusOf(call)).toBe(status.UNIMPLEMENTED);
});

test.each([0, 3])('a call that ends after %i bytes is refused', async (length) => {
  const session = await openSession(await serve());
  expect(await statusOf(startCall(session).end(Buffer.alloc(length)))).toBe(status.UNIMPLEMENTED);
});

test('an oversized request is refused without waiting', async () => {
  const { server, session } = await fullServer();
  const headers = await announce(session, 33 * MIB).answer;
  expect(Number(headers['grpc-status'])).toBe(status.RESOURCE_EXHAUSTED);
  await expectMetric(server, 'wait_duration_seconds_count', 0);
});

test('when the queue is full, the refusal says so', async () => {
  const { server, session } = await fullServer();
  const calls = Array.from({ length: MAX_WAITING + 10 }, () => announce(session, 32 * MIB));
  const refusal = await new Promise((refused) => {
    for (const { answer } of calls)
      answer.then((headers) => /overloaded/.test(headers['grpc-message']) && refused(headers));
  });
  expect(Number(refusal['grpc-status'])).toBe(status.RESOURCE_EXHAUSTED);
  expect(decodeURI(refusal['grpc-message'])).toMatch(/too many calls are already waiting.*add replicas/);
  expect((await callFunction(server.address, requestFor())).meta.tag).toBe('tag');
});
