// The programs that are compared, each in a process of its own on loopback.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@grpc/grpc-js';
import { build, type BuildOptions } from 'esbuild';
import type { Identity } from '../../../test/support/certificates.ts';
import { dial } from '../../../test/support/server.ts';
import { locate, TOOLS } from '../../../test/tools/index.ts';
import { NODE_FLAGS } from '../../xpkg/images.ts';

const HOST = '127.0.0.1';
const METHOD = '/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction';
/** Crossplane's, for a whole reconcile. */
const DEADLINE_MS = 120_000;
const PEERS = 'node_modules/.cache/bench';

export interface Contender {
  readonly name: string;
  readonly command: (address: string) => string[];
}

/** With `certificates`, a folder of them, it serves over mTLS. */
export function converge(nodeFlags: readonly string[], certificates?: string): Contender {
  const flags = [certificates ? `--tls-certs-dir=${certificates}` : '--insecure', `--metrics-address=${HOST}:0`];
  return {
    name: 'function-aws-converge',
    command: (address) => [process.execPath, ...nodeFlags, 'dist/main.js', `--address=${address}`, ...flags],
  };
}

export const CONVERGE = converge(NODE_FLAGS);
export const NO_OP: Contender = {
  name: 'SDK no-op',
  command: (address) => [process.execPath, `${PEERS}/sdk-no-op.cjs`, address],
};
export const UNBUNDLED_NO_OP: Contender = {
  name: 'SDK no-op, unbundled',
  command: (address) => [process.execPath, `${PEERS}/sdk-no-op.mjs`, address],
};
export const ECHO: Contender = { name: 'echo', command: (address) => [process.execPath, `${PEERS}/echo.cjs`, address] };

export async function patchAndTransform(): Promise<Contender> {
  const program = await locate(TOOLS.patchAndTransform);
  return {
    name: 'patch-and-transform',
    command: (address) => [program, '--insecure', `--address=${address}`, '--max-recv-message-size=32'],
  };
}

/** Each twice: bundled, as ours is, and only compiled, as the SDK's own instructions have it. */
export async function buildPeers(): Promise<void> {
  const options = {
    entryPoints: ['scripts/bench/function/peers/*.ts'],
    outdir: PEERS,
    platform: 'node',
    logLevel: 'error',
  } satisfies BuildOptions;
  await build({ ...options, outExtension: { '.js': '.cjs' }, bundle: true });
  await build({ ...options, outExtension: { '.js': '.mjs' }, format: 'esm' });
}

export class Running {
  private calls = 0;

  private constructor(
    readonly name: string,
    private readonly child: ChildProcess,
    private readonly clients: readonly Client[],
  ) {}

  static async start({ name, command }: Contender, connections = 1, identity?: Identity): Promise<Running> {
    const port = await freePort();
    const [program = '', ...args] = command(`${HOST}:${port}`);
    const child = spawn(program, args, { stdio: 'ignore' });
    const end = (): boolean => child.kill();
    process.once('exit', end);
    child.once('exit', () => process.off('exit', end));
    const deadline = Date.now() + DEADLINE_MS;
    while (!(await accepts(port))) {
      await sleep(2);
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`${name} did not start`);
    }
    const clients = Array.from({ length: connections }, () => dial(`${HOST}:${port}`, identity));
    return new Running(name, child, clients);
  }

  /** The client moves bytes only, so that the time is the server's. Calls take the connections in turn. */
  call(request: Buffer): Promise<Buffer | undefined> {
    const same = (bytes: Buffer): Buffer => bytes;
    const client = this.clients[this.calls++ % this.clients.length];
    return new Promise((resolve, reject) => {
      client?.makeUnaryRequest(
        METHOD,
        same,
        same,
        request,
        { deadline: Date.now() + DEADLINE_MS },
        (error, response) => {
          if (error) reject(error);
          else resolve(response);
        },
      );
    });
  }

  /** Resident memory, now and at its peak. Linux only. */
  get mib(): { now: number; peak: number } {
    const status = readFileSync(`/proc/${this.child.pid ?? 0}/status`, 'utf8');
    const read = (field: string): number => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
    return { now: read('VmRSS'), peak: read('VmHWM') };
  }

  async stop(): Promise<void> {
    for (const client of this.clients) client.close();
    this.child.kill();
    await once(this.child, 'exit');
  }
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, HOST);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, HOST);
  const isUp = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isUp;
}
