// Reads a release out of a clone of provider-upjet-aws, whatever its working tree holds.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Calls `read` on a temporary folder with the release's files that match git's pathspecs. */
export function withFiles<Result>(
  clone: string,
  ref: string,
  pathspecs: readonly string[],
  read: (folder: string) => Result,
): Result {
  const folder = mkdtempSync(join(tmpdir(), 'provider-'));
  try {
    // With an index of its own, git changes nothing in the clone.
    const env = { ...process.env, GIT_INDEX_FILE: join(folder, 'index') };
    execFileSync('git', ['-C', clone, '--work-tree', folder, 'restore', '--source', ref, '--', ...pathspecs], { env });
    return read(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
