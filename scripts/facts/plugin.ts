// Runs terraform-provider-aws under Delve. Its protocol does not tell which fields force a replacement, nor which have a
// hook. So the provider is asked to validate a resource, and is stopped where it has that resource's schema in hand.
import { spawn, type ChildProcess } from 'node:child_process';
import { copyFile, open } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, credentials, type MethodDefinition } from '@grpc/grpc-js';
import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';
import { Delve } from './delve.ts';

export const SDK = 'github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema';
const FRAMEWORK = 'github.com/hashicorp/terraform-plugin-framework/internal/fwserver';

/** A resource is built on one of these. */
export type Engine = 'sdk' | 'framework';

const BREAKPOINTS: Readonly<Record<Engine, string>> = {
  sdk: `${SDK}.(*Resource).CoreConfigSchema`,
  framework: `${FRAMEWORK}.(*Server).ValidateResourceConfig`,
};

/** The SDK reads only MessagePack, so it gives up once it has the schema, and runs no validator that could panic. */
const CONFIG = { json: Buffer.from('{}') };

/** Terraform's plugins refuse to start without these. */
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5',
};

/** The provider gets no network, and the kernel ends it together with Delve. */
const NAMESPACES = ['--map-root-user', '--net', '--pid', '--mount-proc', '--fork', '--kill-child'];

/** Delve takes only the last three versions of Go unless told otherwise, and the provider logs a lot. */
const DELVE_FLAGS = ['--headless', '--check-go-version=false', '--redirect=stderr:/dev/null'];

interface Response {
  readonly diagnostics?: readonly { readonly summary: string }[];
}

const SERVICE = loadSync(join(import.meta.dirname, 'plugin.proto'))['tfplugin5.Provider'] as ServiceDefinition;
const VALIDATE = SERVICE.ValidateResourceTypeConfig as MethodDefinition<object, Response>;

export class Plugin {
  readonly delve: Delve;
  readonly #process: ChildProcess;
  readonly #client: Client;
  #nextStop: Promise<string | undefined>;

  private constructor(process: ChildProcess, delve: Delve, client: Client, nextStop: Promise<string | undefined>) {
    [this.#process, this.delve, this.#client, this.#nextStop] = [process, delve, client, nextStop];
  }

  /** `folder` is an empty one, for the sockets and a copy of the program. */
  static async start(dlv: string, program: string, folder: string): Promise<Plugin> {
    const [socket, copy] = [join(folder, 'delve'), join(folder, 'provider')];
    await copyWithSectionTable(program, copy);
    const child = spawn('unshare', [...NAMESPACES, dlv, 'exec', ...DELVE_FLAGS, `--listen=unix:${socket}`, copy], {
      env: { ...HANDSHAKE, PATH: process.env.PATH, HOME: folder, TMPDIR: folder, TF_LOG_SDK: 'off' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    process.once('exit', () => child.kill('SIGKILL'));
    const lines: AsyncIterator<string, undefined> = createInterface(child.stdout)[Symbol.asyncIterator]();
    if ((await lines.next()).done) throw new Error('Delve did not start. It needs Linux with user namespaces.');

    const delve = await Delve.connect(socket);
    // The provider checks its own schemas as it starts, and would meet the breakpoints.
    await delve.resumeTo('github.com/hashicorp/go-plugin.Serve');
    for (const [name, place] of Object.entries(BREAKPOINTS)) await delve.breakAt(name, place);
    const nextStop = delve.resume();
    const greeting = await Promise.race([lines.next(), nextStop.then(() => undefined)]);
    const address = greeting?.value?.split('|')[3];
    if (!address) throw new Error(`${program} did not start.`);
    const plugin = new Plugin(child, delve, new Client(`unix:${address}`, credentials.createInsecure()), nextStop);
    await plugin.#warmUp();
    return plugin;
  }

  /** Calls `read` while the provider is stopped in the validation of a resource type. Undefined if it has no such type. */
  async inspect<Result>(type: string, read: (engine: Engine) => Promise<Result>): Promise<Result | undefined> {
    const answer = this.#validate(type);
    const first = await Promise.race([this.#nextStop, answer]);
    if (typeof first === 'object' && first.diagnostics?.[0]?.summary === 'Resource Not Implemented') return undefined;
    if (first !== 'sdk' && first !== 'framework')
      throw new Error(`${type} met no breakpoint: ${JSON.stringify(first)}`);
    const result = await read(first);
    this.#nextStop = this.delve.resume();
    const last = await Promise.race([this.#nextStop, answer]);
    if (typeof last !== 'object') throw new Error(`The provider did not finish validating ${type}.`);
    return result;
  }

  stop(): void {
    // The provider is running, and Delve's end is the only answer that this request gets.
    this.#nextStop.catch(() => undefined);
    this.#client.close();
    this.#process.kill('SIGKILL');
  }

  /** On its first request the provider lists its types, and meets the breakpoints with other resources in hand. */
  async #warmUp(): Promise<void> {
    const answer = this.#validate('none');
    while (typeof (await Promise.race([this.#nextStop, answer])) === 'string') this.#nextStop = this.delve.resume();
  }

  #validate(type: string): Promise<Response> {
    const { path, requestSerialize, responseDeserialize } = VALIDATE;
    const request = { type, config: CONFIG };
    return new Promise((resolve, reject) => {
      this.#client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, response) => {
        if (error) reject(error);
        else resolve(response ?? {});
      });
    });
  }
}

/** Offsets and sizes in a 64-bit ELF file. */
const ELF = { header: 64, tableOffset: 0x28, sectionCount: 0x3c, section: 64 };

/**
 * conda-forge's packaging overwrites the first entry of the program's section table, which must be empty, and Delve
 * refuses such a file. The copy has a sound table at its end.
 */
async function copyWithSectionTable(program: string, copy: string): Promise<void> {
  await copyFile(program, copy);
  const file = await open(copy, 'r+');
  const { buffer: header } = await file.read(Buffer.alloc(ELF.header), { position: 0 });
  const position = Number(header.readBigUInt64LE(ELF.tableOffset));
  const table = Buffer.alloc(header.readUInt16LE(ELF.sectionCount) * ELF.section);
  await file.read(table, { position });
  const { size } = await file.stat();
  header.writeBigUInt64LE(BigInt(size), ELF.tableOffset);
  await file.write(table.fill(0, 0, ELF.section), 0, table.length, size);
  await file.write(header, 0, header.length, 0);
  await file.close();
}
