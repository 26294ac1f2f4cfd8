// These wait for the server's real deadline for a stalled call.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { status } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import {
  announce,
  expectMetric,
  largeRequest,
  MIB,
  openSession,
  prefixOf,
  serve,
  startCall,
} from '../server/fixtures.ts';
import { callFunction, encodeRequest } from '../support/server.ts';

test('callers that stop sending are dropped for one that waits, and are told why', async () => {
  const server = await serve();
  const session = await openSession(server);
  const stalled = Array.from({ length: 50 }, () => announce(session, 32 * MIB));
  await expectMetric(server, 'waiting_calls', 48);

  expect((await callFunction(server.address, largeRequest(3 * MIB))).meta.tag).toBe('tag');
  const headers = await Promise.race(stalled.map(({ answer }) => answer));
  expect(Number(headers['grpc-status'])).toBe(status.UNAVAILABLE);
  expect(decodeURI(headers['grpc-message'])).toContain('stalled for 5 seconds while other calls were waiting');
  await expectMetric(server, 'dropped_calls_total{reason="Stalled"}', 2);
});

test.each([
  ['its response', () => {}],
  ['its socket', (fromServer) => fromServer.unpipe().pause()],
])('a caller that stops reading %s is dropped for one that waits', async (_, stop) => {
  const server = await serve();
  const { port, fromServer } = await relayTo(server);
  const session = await openSession({ address: `127.0.0.1:${port}` });
  const request = encodeRequest(largeRequest(3.9 * MIB));
  const calls = [1, 2].map(() => startCall(session).end(Buffer.concat([prefixOf(request.length), request])));
  await Promise.all(calls.map((call) => once(call, 'response')));
  stop(await fromServer);

  expect((await callFunction(server.address, largeRequest(3 * MIB))).meta.tag).toBe('tag');
  expect(server.logs).toContainEqual(expect.objectContaining({ msg: 'Dropped a call', reason: 'Stalled' }));
});

/** Passes one connection on, so that a test can stop reading below HTTP/2. */
async function relayTo(server) {
  const relay = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  const fromServer = once(relay, 'connection').then(([client]) => {
    const upstream = connect(server.port, '127.0.0.1');
    pipeline(client, upstream, client, () => {});
    return upstream;
  });
  return { port: relay.address().port, fromServer };
}
