import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { RunFunctionResponse } from '@crossplane-org/function-sdk-typescript';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { encodeRequest, methodPath, type RunningFunction, startFunction } from '../support/server.ts';

export const COMPOSITE = { apiVersion: 'example.org/v1', kind: 'XApp', metadata: { name: 'shop' }, spec: {} };

export const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap', data: { colour: 'blue' } };

/** A request for `desired`, by default one resource that no rule has an opinion on. */
export function requestFor(desired: Record<string, object> = { map: CONFIG_MAP }) {
  const resources = Object.fromEntries(Object.entries(desired).map(([key, resource]) => [key, { resource }]));
  return { meta: { tag: 'tag' }, observed: { composite: { resource: COMPOSITE } }, desired: { resources } };
}

export const MIB = 1024 * 1024;

export const largeRequest = (bytes: number) =>
  requestFor({ large: { ...CONFIG_MAP, data: { text: 'x'.repeat(bytes) } } });

/** Stopped when the test ends. */
export async function serve(...args: Parameters<typeof startFunction>): Promise<RunningFunction> {
  const server = await startFunction(...args);
  onTestFinished(() => void server.process.kill('SIGKILL'));
  return server;
}

/** One server for the tests of a file that leave no trace on it. It is filled in before the first of them. */
export function sharedServer(...args: Parameters<typeof startFunction>): RunningFunction {
  const server = {} as RunningFunction;
  beforeAll(async () => void Object.assign(server, await startFunction(...args)));
  afterAll(() => void server.process.kill('SIGKILL'));
  return server;
}

/** Removed when the test ends. */
export function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'converge-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

export async function get(server: RunningFunction, path: string) {
  const response = await fetch(`http://${server.metricsAddress}${path}`);
  return { status: response.status, type: response.headers.get('content-type'), body: await response.text() };
}

/** For `expect.poll` and `vi.waitFor`, on a machine that may be busy. */
export const PATIENTLY = { timeout: 45_000, interval: 25 };

export async function expectMetric(server, name: string, value: number) {
  const series = async () => (await get(server, '/metrics')).body.split('\n').filter((line) => line.includes(name));
  await expect.poll(series, PATIENTLY).toContain(`function_aws_converge_${name} ${value}`);
}

export async function openSession({ address }, tls?) {
  const session = connectHttp2(`${tls ? 'https' : 'http'}://${address}`, {
    ...tls,
    rejectUnauthorized: false,
    maxSessionMemory: 1000,
  });
  session.on('error', () => {});
  onTestFinished(() => session.destroy());
  await once(session, 'connect');
  return session;
}

export const startCall = (session, headers = {}) =>
  session
    .request({ ':method': 'POST', ':path': methodPath(), 'content-type': 'application/grpc', ...headers })
    .on('error', () => {});

/** What gRPC puts before a message: a flag byte and its length. */
export function prefixOf(length: number): Buffer {
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  return prefix;
}

/** Starts a call with a request of `length` bytes, and stalls after `sent` of them. */
export function announce(session, length: number, sent = 40_000) {
  const stream = startCall(session);
  stream.write(Buffer.concat([prefixOf(length), Buffer.alloc(sent)]));
  return Object.assign(stream, { answer: new Promise((answered) => stream.once('response', answered)) });
}

/** Starts a call and holds back its message, so that it stays in flight until `finish`. */
export async function beginCall(server, tls?) {
  const session = await openSession(server, tls);
  const message = encodeRequest(requestFor());
  const header = prefixOf(message.length);
  const stream = startCall(session);
  await new Promise((written) => stream.write(header, written));
  await new Promise((answered) => session.ping(answered));

  const finish = async () => RunFunctionResponse.decode((await buffer(stream.end(message))).subarray(header.length));
  return { goaway: new Promise((sent) => session.once('goaway', sent)), finish };
}

export const refusals = (server) =>
  server.logs.filter(({ msg }) => msg === 'Refused a client').map(({ reason }) => reason);

export async function handshake({ port }, options) {
  const socket = connectTls({ host: '127.0.0.1', port, rejectUnauthorized: false, ALPNProtocols: ['h2'], ...options });
  onTestFinished(() => void socket.destroy());
  await once(socket, 'secureConnect');
  return socket.on('error', () => {}).resume();
}

/** A connection that never says anything. */
export async function stall({ port }) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket.resume();
}
