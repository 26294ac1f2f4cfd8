// The one reader of users' files. Whatever cannot be read is a UsageError with the file, the line and the cause.
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { compareText } from '../../model/json.ts';
import type { Document } from '../../offline/cluster.ts';
import { unreadable } from '../../offline/errors.ts';
import { parseDocuments, SPLIT_IT, type Source } from './parse.ts';
import { inflate, isTar, readPackage, untar, type Image } from './xpkg.ts';

/** Just under the longest string that Node can hold. */
export const MAX_FILE_BYTES = 500 * 2 ** 20;
const CHUNK_BYTES = 2 ** 24;
const INDENTED_JSON = /^\{\r?\n +"/;
const MANIFEST = /\.(ya?ml|json|jsonl|ndjson)$/i;

export const isStdin = (path: string): boolean => path === '-' || path === '/dev/stdin';
export const displayName = (path: string): string => (isStdin(path) ? 'stdin' : path);

/** Every object in a file, a folder, a pipe, a package or stdin (`-`), of any kind or none, with Lists opened. */
export function* readDocuments(path: string, except: readonly string[] = []): Iterable<Document> {
  for (const source of readSources(path, except)) yield* parseDocuments(source);
}

/** The text of each file at a path, read when it is asked for. Of a folder, `except` leaves paths out and `also` matches more names. */
export function* readSources(path: string, except: readonly string[] = [], also?: RegExp): Iterable<Source> {
  if (isStdin(path) || !attempt(path, () => statSync(path).isDirectory())) yield readFile(path);
  else if (existsSync(join(path, 'oci-layout'))) {
    yield packageIn(path, (name) => (existsSync(join(path, name)) ? readBytes(join(path, name)) : undefined));
  } else {
    const seen = new Set([path, ...except].filter((one) => existsSync(one)).map((one) => realpathSync.native(one)));
    for (const file of listManifests(path, also, seen)) yield readFile(file);
  }
}

function readFile(path: string): Source {
  const file = displayName(path);
  const bytes = inflate(readBytes(path), file);
  return isTar(bytes) ? packageIn(file, untar(bytes, file)) : sourceOf(file, bytes);
}

function packageIn(file: string, read: Image['read']): Source {
  return sourceOf(`${file}/package.yaml`, readPackage({ file, read }));
}

function sourceOf(file: string, bytes: Buffer): Source {
  return { file, text: decode(bytes) };
}

/** The files under a folder: sorted, and each once however many links lead to it. */
function* listManifests(folder: string, also: RegExp | undefined, seen: Set<string>): Iterable<string> {
  for (const name of attempt(folder, () => readdirSync(folder)).sort(compareText)) {
    const path = join(folder, name);
    const isManifest = MANIFEST.test(name) || also?.test(name) === true;
    if (name.startsWith('.') || name === 'node_modules' || (!isManifest && !existsSync(path))) continue;

    const [real, stats] = attempt(path, () => [realpathSync.native(path), statSync(path)] as const);
    if (seen.has(real) || !(stats.isDirectory() || (stats.isFile() && isManifest))) continue;
    seen.add(real);
    yield* stats.isDirectory() ? listManifests(path, also, seen) : [path];
  }
}

/** Unlike `readFileSync`, this stops reading a pipe at the limit. */
function readBytes(path: string): Buffer {
  const file = displayName(path);
  const descriptor = isStdin(path) ? 0 : attempt(file, () => openSync(path, 'r'));
  try {
    const stats = fstatSync(descriptor);
    // A pipe has no size, and memory that is never written to costs nothing.
    const bytes = Buffer.allocUnsafeSlow(
      stats.isFile() ? Math.min(stats.size, MAX_FILE_BYTES + 1) : MAX_FILE_BYTES + 1,
    );
    let [length, unindented] = [0, 0];
    do {
      const count = attempt(file, () => readWhenReady(descriptor, bytes.subarray(length, length + CHUNK_BYTES)));
      if (count === 0) return bytes.subarray(0, length);
      length += count;
      const canShrink = INDENTED_JSON.test(bytes.toString('latin1', 0, Math.min(length, 16)));
      if (!canShrink && stats.size > MAX_FILE_BYTES) break;
      if (canShrink && length > MAX_FILE_BYTES) length = unindented = unindent(bytes, unindented);
    } while (length <= MAX_FILE_BYTES);
    throw unreadable(file, `larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB; ${SPLIT_IT}`);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** A pipe that another program made non-blocking fails a read while it is empty, and Node has no call that waits. */
function readWhenReady(descriptor: number, into: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, into);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/**
 * More than half of kubectl's JSON is indentation. This removes it in place, from `start` on, and returns the new length.
 * Each line keeps one space, so that only the first object's end starts a line. What follows that may be YAML, and stays.
 */
function unindent(bytes: Buffer, start: number): number {
  const closing = bytes.indexOf('\n}');
  const end = closing < 0 ? bytes.length : closing;
  let length = Math.min(start, end);
  for (let from = length; from < end; from += CHUNK_BYTES) {
    const text = bytes.toString('latin1', from, Math.min(from + CHUNK_BYTES, end));
    length += bytes.write(text.replaceAll(/\n +/g, '\n '), length, 'latin1');
  }
  return length + bytes.copy(bytes, length, end);
}

function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw unreadable(
      path,
      getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? 'cannot be read',
    );
  }
}
