import { asText, compareText, getIn } from '../../model/json.ts';
import { count, printable } from '../../model/prose.ts';
import { unreadable, UsageError } from '../../offline/errors.ts';
import { compareReleases } from '../../upgrade/compare.ts';
import { isCrd, isSameCrd, summarise, type Crd, type Origin } from '../../upgrade/crd.ts';
import { isOfKind, narrow } from '../../upgrade/narrow.ts';
import { showsResources, usesIn, usesInTemplate, type Use } from '../../upgrade/uses.ts';
import { Exit } from '../exit.ts';
import { displayName, isStdin, readDocuments, readSources } from '../files/documents.ts';
import { parseDocuments, type Source } from '../files/parse.ts';
import { note, progressLine, some, type Format } from '../terminal.ts';
import { jsonReport, textReport } from './report.ts';

const TEMPLATE_FILE = /\.(tmpl|gotmpl|tpl|j2|k|cue|jsonnet)$/i;
const TEMPLATE_MARK = /\{\{|\{%/;

export interface Options {
  usedBy?: string[];
  format: Format;
}

export function upgradeCheck(fromPath: string, toPath: string, { usedBy = [], format }: Options): number {
  if ([fromPath, toPath, ...usedBy].filter(isStdin).length > 1) throw new UsageError('stdin (-) can be read only once');
  const uses = usedBy.flatMap(readUses);
  const [from, to] = [readRelease(fromPath), readRelease(toPath)];

  const { findings: all, own, foreign } = compareReleases(from.crds, to.crds, from.origin);
  if (own.length === 0) {
    const cause = `${displayName(fromPath)} has no CRD of the provider in ${displayName(toPath)}`;
    throw new UsageError(printable(`${cause}, so there is nothing to compare`));
  }
  const groups = some([...new Set(foreign.map(({ group }) => group))].sort());
  if (groups) note(`left out ${count(foreign.length, 'CRD')} of other providers or programs: ${groups}`);
  if (usedBy.length > 0 && !uses.some((use) => own.some((crd) => isOfKind(use, crd)))) {
    note("the --used-by files use none of this provider's kinds");
  }

  const findings = usedBy.length > 0 ? narrow(all, uses) : all;
  const totals = { from: own.length, to: to.crds.length, unused: all.length - findings.length };
  console.log(format === 'json' ? jsonReport(findings) : textReport(findings, totals));
  return findings.some(({ severity }) => severity === 'breaking') ? Exit.blocked : Exit.fine;
}

/** Whether the CRDs come from a cluster or a package is told from the objects, so that the file's form does not matter. */
export function readRelease(path: string): { crds: Crd[]; origin: Origin } {
  const show = progressLine();
  const found = new Map<string, { crd: Crd; file: string }>();
  const packages = new Set<string | undefined>();
  try {
    show(`Reading ${displayName(path)}`);
    for (const { file, object } of readDocuments(path)) {
      const name = asText(getIn(object, ['metadata', 'name']));
      if (asText(object.apiVersion)?.startsWith('meta.pkg.crossplane.io/')) packages.add(name);
      if (!isCrd(object)) continue;

      const crd = summarise(object);
      if ('fault' in crd)
        throw unreadable(file, `the CRD ${name ?? 'with no name'} is broken or cut short: ${crd.fault}`);
      const twin = found.get(crd.name);
      if (twin && !isSameCrd(twin.crd, crd)) {
        throw unreadable(file, `${crd.name} is also in ${twin.file}, and differs; give one release`);
      }
      found.set(crd.name, { crd, file });
      show(`Read ${count(found.size, 'CRD')} from ${displayName(path)}`);
    }
  } finally {
    show('');
  }
  const crds = Array.from(found.values(), ({ crd }) => crd).sort((a, b) => compareText(a.name, b.name));
  if (crds.length === 0) throw unreadable(displayName(path), 'no CustomResourceDefinition found');
  return { crds, origin: crds.some(({ isLive }) => isLive) ? 'cluster' : packages.size === 1 ? 'package' : 'files' };
}

function readUses(path: string): Use[] {
  const uses: Use[] = [];
  for (const source of readSources(path, [], TEMPLATE_FILE)) for (const use of usesInSource(source)) uses.push(use);
  // A path with nothing in it would hide every finding.
  if (uses.length === 0) throw unreadable(displayName(path), 'no Composition or resource found for --used-by');
  return uses;
}

function usesInSource(source: Source): Use[] {
  const { file, text } = source;
  if (TEMPLATE_FILE.test(file)) return usesInTemplate(file, text);
  try {
    return [...parseDocuments(source)].flatMap(({ object }) => {
      if (object.kind === 'Composition' && !showsResources(object)) {
        note(`${file}: a Composition shows none of its resources; give its rendered output to --used-by too`);
      }
      return [...usesIn(file, object)];
    });
  } catch (error) {
    if (!(error instanceof UsageError) || !TEMPLATE_MARK.test(text)) throw error;
    const uses = usesInTemplate(file, text);
    if (uses.length > 0)
      note(
        `${file} does not parse, so it is read as a template: findings on the kinds and fields that it names are kept`,
      );
    return uses;
  }
}
