// What one release of provider-upjet-aws configures for each kind. Its Go is generated or formatted by gofmt, so
// patterns are enough to read it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExternalName, Naming } from '../../src/aws/facts/record.ts';

export interface UpjetKind {
  /** Terraform's resource type. */
  readonly terraform: string;
  readonly naming: Naming;
  /** The rest are paths, spelled as in Go or in Terraform. */
  readonly lateInitIgnored: readonly string[];
  /** What the kind's own diff hook names. */
  readonly diffed: readonly string[];
  readonly madeImmutable: readonly string[];
}

/** The files that `readUpjet` needs, as git's pathspecs. From v2 each has a cluster-scoped twin, which says the same. */
export const UPJET_FILES = [
  ':(glob)apis/**/zz_*_terraformed.go',
  ':(glob)config/**/config.go',
  'config/externalname.go',
  ':!apis/cluster',
  ':!config/cluster',
];

/** By the helper that config/externalname.go gives the kind. Any other helper is `custom`. */
const NAMED_BY: readonly (readonly [ExternalName, readonly string[]])[] = [
  [
    'user',
    [
      'NameAsIdentifier',
      'ParameterAsIdentifier',
      'TemplatedStringAsIdentifier',
      'FormattedIdentifierUserDefinedNameLast',
      'frameworkNameAsIdentifier',
      'eksOIDCIdentityProvider',
      'iamPolicy',
      'kmsAlias',
    ],
  ],
  [
    'derived',
    [
      'FormattedIdentifierFromProvider',
      'TemplatedStringAsIdentifierWithNoName',
      'TemplatedStringAsProviderDefinedIdentifier',
      'vpcEndpointAssociationIdentifier',
    ],
  ],
  [
    'provider',
    ['IdentifierFromProvider', 'identifierFromProviderWithDefaultStub', 'FrameworkResourceWithComputedIdentifier'],
  ],
];

/** By `service/Kind`. Of a kind's API versions, the last one counts. */
export function readUpjet(folder: string): Map<string, UpjetKind> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const externalNames = read('config/externalname.go');
  const configuration = files
    .filter((file) => file.endsWith('/config.go'))
    .map(read)
    .join('\n');

  const kinds = new Map<string, UpjetKind>();
  for (const file of files.filter((one) => one.endsWith('_terraformed.go'))) {
    const source = read(file);
    const [, kind, terraform] =
      /\(mg \*(\w+)\) GetTerraformResourceType\(\) string {\s*return "(\w+)"/.exec(source) ?? [];
    if (!kind || !terraform) throw new Error(`${file} names no Terraform type.`);
    const own = captures(configuration, `AddResourceConfigurator\\("${terraform}"(.*?)\n\t}\\)`).join('\n');
    kinds.set(`${file.split('/').at(-3) ?? ''}/${kind}`, {
      terraform,
      naming: namingOf(terraform, externalNames),
      lateInitIgnored: captures(source, 'WithNameFilter\\("([^"]+)"'),
      diffed: captures(diffHookIn(own, configuration), '"([a-z_][a-z_.0-9#%]*)"'),
      madeImmutable: captures(own, 'Schema\\["(\\w+)"\\]; ok {[^}]*ForceNew = true'),
    });
  }
  return kinds;
}

function namingOf(terraform: string, externalNames: string): Naming {
  const [helper] = captures(externalNames, `\n\\s*"${terraform}":\\s*(?:config\\.)?(\\w+)`);
  if (!helper) throw new Error(`config/externalname.go has no entry for ${terraform}.`);
  return {
    externalName: NAMED_BY.find(([, helpers]) => helpers.includes(helper))?.[0] ?? 'custom',
    externalNameIsId: helper === 'IdentifierFromProvider' ? true : undefined,
  };
}

/** The code of a kind's diff hook, which is written in place or is a function of its own. */
function diffHookIn(configurator: string, configuration: string): string {
  const [name] = captures(configurator, 'r\\.TerraformCustomDiff = (\\w+)(?:\n|$)');
  const code = name
    ? captures(configuration, `\nfunc ${name}\\((.*?)\n}`)
    : captures(configurator, 'r\\.TerraformCustomDiff = (.*?)\n\t\t}');
  return code.join('\n');
}

/** The first group of each match. A dot matches a line's end too. */
function captures(text: string, pattern: string): string[] {
  return [...text.matchAll(new RegExp(pattern, 'gs'))].map(([, group = '']) => group);
}
