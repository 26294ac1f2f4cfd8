// Measures the function beside its peers, over gRPC. Usage: npm run bench [-- latency scaling commands memory burst start-up]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunFunctionResponse } from '@crossplane-org/function-sdk-typescript';
import { MAX_WAITING } from '../../../src/server/budget.ts';
import { createAuthority, issue, writeCertificates } from '../../../test/support/certificates.ts';
import { NODE_FLAGS } from '../../xpkg/images.ts';
import { median } from '../median.ts';
import {
  buildPeers,
  converge,
  CONVERGE,
  ECHO,
  NO_OP,
  patchAndTransform,
  Running,
  UNBUNDLED_NO_OP,
  type Contender,
} from './contenders.ts';
import { interleaved, row } from './measure.ts';
import { mixed } from './resources.ts';
import { commands, scaling } from './scaling.ts';
import { asPatchAndTransform, encode, settled, worldOf } from './workload.ts';

const SIZES = [10, 100, 1000];
const CALLERS = 10;
const BURST_CALLERS = 100;
const SOAK_CALLS = 20_000;
const STARTS = 15;

const request = (count: number): Buffer => encode(settled(worldOf(mixed, count)));

async function latency(): Promise<void> {
  const composer = await patchAndTransform();
  const contenders = [CONVERGE, NO_OP, composer, ECHO];
  const servers = await Promise.all(contenders.map((one) => Running.start(one)));

  row('Median ms a call', ...servers.map(({ name }) => name));
  for (const size of SIZES) {
    const world = settled(worldOf(mixed, size));
    const [bytes, toCompose] = [encode(world), encode(asPatchAndTransform(world))];
    const jobs = servers.map((server) => () => server.call(server.name === composer.name ? toCompose : bytes));
    // A function that fails early would look fast. The echo's answer is no response.
    for (const job of jobs.slice(0, -1)) {
      const { desired, results } = RunFunctionResponse.decode((await job()) ?? Buffer.of());
      if (Object.keys(desired?.resources ?? {}).length < size) throw new Error(JSON.stringify(results));
    }
    const times = await interleaved(jobs, Math.max(45, Math.min(1500, 60_000 / size)));
    row(`${size} resources, ${Math.round(bytes.length / 1024)} KiB`, ...times);
  }
  await Promise.all(servers.map((server) => server.stop()));
}

async function memory(): Promise<void> {
  const server = await Running.start(CONVERGE);
  await sleep(2000);
  row('MiB resident when idle', server.mib.now);

  const bytes = request(100);
  const readings: number[] = [];
  let calls = 0;
  const caller = async (): Promise<void> => {
    while (calls < SOAK_CALLS) {
      if (++calls % 500 === 0) readings.push(server.mib.now);
      await server.call(bytes);
    }
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  const fifth = readings.length / 5;
  row(`Peak, with ${CALLERS} callers`, server.mib.peak);
  row(`Second fifth of ${SOAK_CALLS} calls`, median(readings.slice(fifth, 2 * fifth)));
  row('Last fifth', median(readings.slice(-fifth)));
  await server.stop();
}

interface Burst {
  readonly callers: number;
  readonly connections: number;
  readonly isTls: boolean;
  readonly hasFlags: boolean;
}

/** What a restart of Crossplane does. A call that fails ends the benchmark. */
async function burst(): Promise<void> {
  const bytes = request(1000);
  const authority = createAuthority();
  const folder = writeCertificates(mkdtempSync(join(tmpdir(), 'bench-')), issue(authority, 'server'), authority);
  const client = issue(authority, 'client');
  const send = async ({ callers, connections, isTls, hasFlags }: Burst): Promise<void> => {
    const contender = converge(hasFlags ? NODE_FLAGS : [], isTls ? folder : undefined);
    const server = await Running.start(contender, connections, isTls ? client : undefined);
    const start = performance.now();
    await Promise.all(Array.from({ length: callers }, () => server.call(bytes)));
    const setting = `${callers} calls, ${connections} conn., ${isTls ? 'mTLS' : 'no TLS'}, ${hasFlags ? '' : 'no '}flags`;
    row(setting, server.mib.peak, (performance.now() - start) / 1000);
    await server.stop();
  };

  row(`Calls of ${(bytes.length / 2 ** 20).toFixed(1)} MiB at once`, 'peak MiB', 'seconds');
  for (const hasFlags of [true, false]) {
    for (const isTls of [true, false]) {
      for (const connections of [1, BURST_CALLERS])
        await send({ callers: BURST_CALLERS, connections, isTls, hasFlags });
    }
  }
  await send({ callers: MAX_WAITING, connections: 1, isTls: true, hasFlags: true });
  rmSync(folder, { recursive: true });
}

async function startUp(): Promise<void> {
  const bytes = request(10);
  const started: Running[] = [];
  const untilFirstAnswer = (contender: Contender) => async (): Promise<void> => {
    const server = await Running.start(contender);
    started.push(server);
    await server.call(bytes);
  };
  const contenders = [CONVERGE, NO_OP, UNBUNDLED_NO_OP];
  row('', ...contenders.map(({ name }) => name));
  row('Median ms to the first answer', ...(await interleaved(contenders.map(untilFirstAnswer), STARTS)));
  await Promise.all(started.map((server) => server.stop()));
}

const PARTS = new Map(Object.entries({ latency, scaling, commands, memory, burst, 'start-up': startUp }));

await buildPeers();
process.setMaxListeners(3 * STARTS + 10);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model ?? 'an unknown CPU'}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : PARTS.keys()) {
  const part = PARTS.get(name);
  if (!part) throw new Error(`No part is named ${name}. Use ${[...PARTS.keys()].join(', ')}.`);
  console.log(`\n${name}`);
  await part();
}
