// Runs `crossplane render`, several at a time, and keeps each function's container for as long as the plan takes.
import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { cached } from '../../model/collections.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { titleOf } from '../../offline/cluster.ts';
import { unreadable, Unplannable } from '../../offline/errors.ts';
import type { Renderer, Rendering } from '../../offline/pull-request/render.ts';
import { parseDocuments } from '../files/parse.ts';
import { beforeAnySecret } from '../values.ts';

const RUNTIME = 'render.crossplane.io/runtime';

/** The first render may have to pull images. */
const TIMEOUT = '--timeout=5m';
const LONGEST_CAUSE = 1000;

interface Container {
  readonly name: string;
  /** Settles once the first render has created it. Two that create it at once would collide. */
  created?: Promise<unknown>;
}

export class CrossplaneCli {
  readonly #limit = pLimit(availableParallelism());
  /** By the Function's name and package. */
  readonly #containers = new Map<string, Container>();
  /** By what they hold, so that what many XRs share is written once. */
  readonly #files = new Map<object, string>();
  #folder: string | undefined;
  #help: Promise<string> | undefined;
  #hasDocker: boolean | undefined;
  #network: string | undefined;
  #written = 0;

  /** `engine` is the Crossplane program that a CLI from v2.3 on runs in place of a container. */
  constructor(private readonly engine: string | undefined) {}

  readonly render: Renderer = async (rendering) => {
    const help = await (this.#help ??= run(['render', '--help']).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return '';
      throw unreadable(
        titleOf(rendering.xr),
        'its Composition has to be rendered, and there is no `crossplane` on PATH. Install the Crossplane CLI, v1.20 or later',
      );
    }));
    const containers = rendering.pipeline.functions.flatMap((one) => this.#containerOf(one) ?? []);
    const earlier = containers.flatMap(({ created }) => created ?? []);
    const output = Promise.allSettled(earlier).then(() =>
      this.#limit(() => this.#run(rendering, help, containers.length > 0)),
    );
    for (const container of containers) container.created ??= output;
    return Array.from(
      parseDocuments({ file: `the render of ${titleOf(rendering.xr)}`, text: await output }),
      ({ object }) => object,
    );
  };

  /** Synchronous, so that it can also run when a signal ends the program. */
  readonly close = (): void => {
    this.#limit.clearQueue();
    const names = Array.from(this.#containers.values(), ({ name }) => name);
    if (names.length > 0) docker('rm', '--force', ...names);
    if (this.#network) docker('network', 'rm', this.#network);
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  };

  /** Only its owner can read it, since a dump may hold secrets. */
  get #workFolder(): string {
    return (this.#folder ??= mkdtempSync(join(tmpdir(), 'converge-plan-')));
  }

  async #run(
    { xr, xrd, composition, pipeline, observed, needsContext }: Rendering,
    help: string,
    hasContainers: boolean,
  ): Promise<string> {
    const { functions, required, credentials } = pipeline;
    const shared = (flag: string, all: readonly Manifest[]): string[] =>
      all.length > 0 ? [flag, cached(this.#files, all, () => this.#write(all.map((one) => one.toJSON())))] : [];
    const own = [this.#write([xr.toJSON()]), this.#write([composition]), this.#write(observed)] as const;
    const args = [
      ...[
        'render',
        own[0],
        own[1],
        cached(this.#files, functions, () => this.#write(functions.map((one) => this.#runnable(one)))),
      ],
      ...(observed.length > 0 ? ['--observed-resources', own[2]] : []),
      ...shared('--extra-resources', required),
      ...shared('--function-credentials', credentials),
      ...(needsContext ? ['--include-context'] : []),
      // Without the XRD, Crossplane 2 takes a legacy XR for a modern one.
      ...(xrd && help.includes('--xrd') ? ['--xrd', cached(this.#files, xrd, () => this.#write([xrd.toJSON()]))] : []),
      ...this.#engineFlags(help, hasContainers),
      TIMEOUT,
    ];
    try {
      const output = await run(args);
      if (output.trim() === '') throw new Error('it printed nothing');
      return output;
    } catch (error) {
      const { stderr, message } = error as { stderr?: string; message: string };
      const cause = (stderr?.trim() ? stderr : message).replaceAll(this.#workFolder, '').replace(/\s+/g, ' ').trim();
      throw new Unplannable(`\`crossplane render\` failed: ${beforeAnySecret(cause.slice(0, LONGEST_CAUSE))}`);
    } finally {
      for (const file of own) rmSync(file, { force: true });
    }
  }

  #engineFlags(help: string, hasContainers: boolean): string[] {
    if (this.engine && help.includes('--crossplane-binary')) return ['--crossplane-binary', this.engine];
    if (!hasContainers || !help.includes('--crossplane-docker-network')) return [];
    // Left to itself, the CLI makes a network for each render, which a container from an earlier one is not in.
    const name = basename(this.#workFolder);
    if (!this.#network && docker('network', 'create', name)) this.#network = name;
    return this.#network ? ['--crossplane-docker-network', this.#network] : [];
  }

  /** Undefined if the Function says how it is run, or if there is no `docker` with which to remove a container. */
  #containerOf(fn: Manifest): Container | undefined {
    const isOurs = (fn.annotation(RUNTIME) ?? 'Docker') === 'Docker' && !fn.annotation(`${RUNTIME}-docker-name`);
    if (!isOurs || !(this.#hasDocker ??= docker('version'))) return undefined;
    const id = `${fn.name ?? ''} ${fn.text('spec', 'package') ?? ''}`;
    // The CLI before v2 finds a container by a part of its name, so no name may be a part of another.
    return cached(this.#containers, id, () => ({
      name: `${basename(this.#workFolder)}-${this.#containers.size}-function`,
    }));
  }

  #runnable(fn: Manifest): JsonObject {
    const container = this.#containerOf(fn);
    const kept = container && { [`${RUNTIME}-docker-name`]: container.name, [`${RUNTIME}-docker-cleanup`]: 'Orphan' };
    const metadata = { name: fn.name, annotations: { ...fn.annotations, ...kept } };
    return { apiVersion: fn.apiVersion, kind: fn.kind, metadata, spec: { package: fn.get('spec', 'package') } };
  }

  /** The CLI reads YAML, of which JSON is a subset. */
  #write(objects: readonly JsonObject[]): string {
    const file = join(this.#workFolder, `${++this.#written}.yaml`);
    writeFileSync(file, objects.map((one) => `${JSON.stringify(one)}\n`).join('---\n'));
    return file;
  }
}

async function run(args: readonly string[]): Promise<string> {
  return (await promisify(execFile)('crossplane', args, { maxBuffer: Infinity })).stdout;
}

function docker(...args: string[]): boolean {
  return spawnSync('docker', args, { stdio: 'ignore' }).status === 0;
}
