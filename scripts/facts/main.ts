// Usage: npm run generate:facts -- CLONE
//
// Writes src/aws/facts/records for the releases in releases.ts, from two public sources:
//   - the CRDs and the configuration in CLONE, a git clone of provider-upjet-aws (Apache-2.0, by its authors);
//   - the schema of terraform-provider-aws (MPL-2.0, by HashiCorp), which is installed from conda-forge.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { condaProgram, locate } from '../../test/tools/install.ts';
import { blocksOf, kindBehaviour } from './behaviour.ts';
import { withFiles } from './checkout.ts';
import { readCrds } from './crds.ts';
import { Plugin } from './plugin.ts';
import { recordFiles, RECORDS_FOLDER, type ReleasedKind } from './records.ts';
import { RELEASES, type Release } from './releases.ts';
import { SchemaReader } from './schema.ts';
import { readUpjet, UPJET_FILES } from './upjet.ts';

const CRDS = 'package/crds';
const DELVE = condaProgram('DELVE', 'dlv', 'delve', '1.26.0');

async function withTerraform<Result>(version: string, use: (reader: SchemaReader) => Promise<Result>): Promise<Result> {
  const name = 'terraform-provider-aws';
  const program = await locate({
    ...condaProgram(`TERRAFORM_PROVIDER_AWS_${version.replaceAll('.', '_')}`, name, name, version),
    path: `env/plugins/registry.terraform.io/hashicorp/aws/${version}/linux_amd64/${name}_v${version}`,
  });
  const folder = mkdtempSync(join(tmpdir(), 'terraform-'));
  let plugin: Plugin | undefined;
  try {
    plugin = await Plugin.start(await locate(DELVE), program, folder);
    return await use(new SchemaReader(plugin));
  } finally {
    plugin?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function readRelease(
  clone: string,
  { ref, terraform }: Release,
  earlier: readonly ReleasedKind[],
): Promise<ReleasedKind[]> {
  console.error(`Reading ${ref}.`);
  const crds = withFiles(clone, ref, [CRDS], (folder) => readCrds(join(folder, CRDS)));
  if (!terraform) return [...crds].map(([id, versions]) => ({ id, versions }));

  const upjetKinds = withFiles(clone, ref, UPJET_FILES, readUpjet);
  const makefile = withFiles(clone, ref, ['Makefile'], (folder) => readFileSync(join(folder, 'Makefile'), 'utf8'));
  const own = /TERRAFORM_PROVIDER_VERSION :?= (\S+)/.exec(makefile)?.[1];
  const isExact = own === terraform;
  if (!isExact) console.error(`Its Terraform provider is ${own ?? 'unknown'}, and ${terraform} is read instead.`);

  return withTerraform(terraform, async (reader) => {
    const kinds: ReleasedKind[] = [];
    for (const [id, versions] of crds) {
      const upjet = upjetKinds.get(id);
      const schema = upjet && (await reader.read(upjet.terraform, blocksOf(versions)));
      if (upjet && !schema) console.error(`${terraform} has no ${upjet.terraform}.`);
      const older = earlier.flatMap((kind) => (kind.id === id ? kind.versions : []));
      const mayBeNewer = (path: string): boolean => !isExact && !older.some(({ fields }) => fields.has(path));
      kinds.push({ id, versions, behaviour: upjet && kindBehaviour(versions, upjet, schema, mayBeNewer) });
    }
    return kinds;
  });
}

const [clone] = process.argv.slice(2);
if (!clone) {
  console.error('Name a git clone of provider-upjet-aws. See "Add a fact" in docs/contributing.md.');
  process.exit(2);
}
const kinds: ReleasedKind[] = [];
for (const release of RELEASES) kinds.push(...(await readRelease(clone, release, kinds)));
const files = recordFiles(kinds);
rmSync(RECORDS_FOLDER, { recursive: true, force: true });
mkdirSync(RECORDS_FOLDER);
for (const [name, text] of files) writeFileSync(join(RECORDS_FOLDER, name), text);
