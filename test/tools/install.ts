import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { promisify } from 'node:util';

export interface Tool {
  /** The environment variable that names a copy to use instead. */
  variable: string;
  /** Its folder in the cache. It holds the version, so that a new pin is a new install. */
  folder: string;
  /** Where it is in that folder. */
  path: string;
  install(folder: string): Promise<void>;
}

const PREREQUISITES = {
  go: 'Go 1.26 or later (https://go.dev/doc/install)',
  micromamba: 'micromamba (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html)',
};

async function run(program: keyof typeof PREREQUISITES, args: string[], cwd: string, env = {}): Promise<string> {
  try {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
    throw new Error(`${program} is not on PATH. Install ${PREREQUISITES[program]}.`, { cause });
  }
}

interface GoModule {
  module: string;
  version: string;
  toolchain?: string;
}

interface GoBuild extends GoModule {
  /** The main package's folder in the module. */
  main: string;
  /** Other modules to pin, each as `name@version`. */
  requires?: string[];
}

/** A Go program, built in a module of its own: `go install` refuses one whose go.mod has a `replace`. */
export function goProgram(variable: string, name: string, build: GoBuild): Tool {
  const { module, version, main, requires = [], toolchain } = build;
  return {
    variable,
    folder: `${name}-${version}`,
    path: name,
    async install(folder) {
      const go = (...args: string[]) => run('go', args, folder, toolchain && { GOTOOLCHAIN: toolchain });
      await go('mod', 'init', 'tool');
      await go('mod', 'edit', ...[`${module}@${version}`, ...requires].map((pin) => `-require=${pin}`));
      await go('build', '-mod=mod', '-o', name, posix.join(module, main));
    },
  };
}

/** A folder of a Go module's source. */
export function goFiles(variable: string, name: string, source: GoModule, path: string): Tool {
  const { module, version, toolchain } = source;
  return {
    variable,
    folder: `${name}-${version}`,
    path,
    async install(folder) {
      const download = ['mod', 'download', '-json', `${module}@${version}`];
      const { Dir } = JSON.parse(await run('go', download, folder, toolchain && { GOTOOLCHAIN: toolchain }));
      // Go's copy is read-only, and a folder that is made here first keeps its own mode.
      await mkdir(join(folder, path), { recursive: true });
      await cp(join(Dir, path), join(folder, path), { recursive: true });
    },
  };
}

export function condaProgram(variable: string, name: string, pkg: string, version: string): Tool {
  return {
    variable,
    folder: `${pkg}-${version}`,
    path: join('env', 'bin', name),
    async install(folder) {
      const channel = ['--override-channels', '--channel', 'conda-forge'];
      await run(
        'micromamba',
        ['create', '-y', '--prefix', join(folder, 'env'), ...channel, `${pkg}=${version}`],
        folder,
      );
    },
  };
}

/** The path in `variable`, if it is set. */
export function fromVariable(variable: string): string | undefined {
  const path = process.env[variable];
  if (!path) return undefined;
  if (!existsSync(path)) throw new Error(`${variable} names ${path}, which does not exist.`);
  return resolve(path);
}

/** The tool's path, after installing it if this is its first use. */
export async function locate(tool: Tool): Promise<string> {
  const override = fromVariable(tool.variable);
  if (override) return override;

  const userCache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const cache = resolve(process.env.TOOLS_CACHE || join(userCache, 'function-aws-converge'));
  const folder = join(cache, tool.folder);
  if (!existsSync(folder)) await install(tool, cache, folder);
  return join(folder, tool.path);
}

/** Installs beside `folder` and renames, so that neither an interrupted install nor two at once leave half of one. */
async function install(tool: Tool, cache: string, folder: string): Promise<void> {
  process.stderr.write(`Installing ${tool.folder} into ${cache}. This happens once, and can take minutes.\n`);
  await mkdir(cache, { recursive: true });
  const staging = await mkdtemp(`${folder}.partial-`);
  try {
    await tool.install(staging);
    await rename(staging, folder);
  } catch (cause) {
    if (existsSync(folder)) return;
    const advice = `To use a copy that you have, set ${tool.variable} to its path.`;
    throw new Error(`Cannot install ${tool.folder}: ${(cause as Error).message}\n${advice}`, { cause });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
