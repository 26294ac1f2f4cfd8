import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { RunFunctionResponse } from '@crossplane-org/function-sdk-typescript';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dial, encodeRequest, send, startFunction } from '../support/server.ts';

const field = (number, ...parts) =>
  new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(Buffer.concat(parts)).finish();
const entry = (number, key, value) => field(number, field(1, Buffer.from(key)), field(2, value));
const object = (fields) => field(5, ...Object.entries(fields).map(([name, value]) => entry(1, name, value)));
const text = (value) => field(3, Buffer.from(value));

/** Just under the 32 MiB that the server accepts. */
const flood = (unit) => Buffer.alloc(unit.length * Math.floor(30_000_000 / unit.length), unit);

function distinctResources() {
  const placeholder = '0000000';
  const unit = field(2, field(1, Buffer.from(placeholder)));
  const bytes = flood(unit);
  for (let end = unit.length, key = 1_000_000; end <= bytes.length; end += unit.length) {
    bytes.write(String(key++), end - placeholder.length);
  }
  return bytes;
}

function bucketWith(forProvider) {
  const fields = { apiVersion: text('s3.aws.upbound.io/v1beta1'), kind: text('Bucket'), spec: object({ forProvider }) };
  const struct = Object.entries(fields).map(([name, value]) => entry(1, name, value));
  return field(3, entry(2, 'bucket', field(1, ...struct)));
}

let server, client;
beforeAll(async () => {
  server = await startFunction(['--insecure'], { NODE_OPTIONS: '--max-old-space-size=256' });
  client = dial(server.address);
});
afterAll(() => (client.close(), server.stop()));

test.each([
  [
    'millions of empty objects',
    () => bucketWith(object({ list: field(6, flood(field(1, object({})))) })),
    /values would have to be read/,
  ],
  ['millions of fields', () => field(3, entry(2, 'map', field(1, flood(field(1))))), /values would have to be read/],
  ['millions of resources', () => field(3, distinctResources()), /more than 10000 composed resources/],
  ['millions of copies of one resource', () => field(3, flood(field(2))), /values would have to be read/],
  ['millions of messages', () => flood(field(3)), /values would have to be read/],
])('with a capped heap, %s are refused and the next call is served', async (_, request, reason) => {
  const refusal = await send(client, request()).then(
    (bytes) => RunFunctionResponse.decode(bytes).results[0].message,
    (error) => error.details,
  );
  expect(refusal).toMatch(reason);
  expect(RunFunctionResponse.decode(await send(client, encodeRequest({ meta: { tag: 'next' } }))).meta.tag).toBe(
    'next',
  );
});
