import { groupBy, type Group as GroupOf } from '../../model/collections.ts';
import { count } from '../../model/prose.ts';
import { kindKey } from '../../upgrade/crd.ts';
import { formatFieldPath, type FieldPath, type Finding } from '../../upgrade/finding.ts';
import { printableJson, some, wrap } from '../terminal.ts';

type Group = GroupOf<Finding>;

/** Past this many kinds, a change is told once for all, and they are counted. */
const FEW_KINDS = 4;
/** A kind that is removed, or stops the provider, is worth its name, up to this many. */
const MANY_KINDS = 40;

interface Totals {
  from: number;
  to: number;
  /** Findings that --used-by left out. */
  unused: number;
}

export function jsonReport(all: readonly Finding[]): string {
  const findings = all.map((finding) => {
    const { code, severity, group, kind, version, what, advice, crd, steps = [], usedBy } = finding;
    const path = finding.path?.length ? formatFieldPath(finding.path) : undefined;
    const sentences = [
      `${[kindKey(finding), version, path, what].filter(Boolean).join(' ')}.`,
      withCrd(advice, crd),
      ...steps.map((step, i) => `(${i + 1}) ${withCrd(step, crd)}`),
      ...(usedBy?.length ? [`Used by ${some(usedBy)}.`] : []),
    ];
    return { code, severity, group, kind, version, path, message: sentences.join(' '), usedBy };
  });
  return printableJson({ findings });
}

const withCrd = (text: string, crd = '$CRD'): string => text.replaceAll('$CRD', () => crd);

/** Findings with one outcome and one way out make a section. They come worst first, and so do the sections. */
export function textReport(all: readonly Finding[], totals: Totals): string {
  const findings = withoutTwins(all);
  const sections = groupBy(findings, ({ severity, code, advice, steps }) =>
    JSON.stringify([severity, code, advice, steps]),
  );
  return [...Array.from(sections.values(), section), verdict(findings, totals)].join('\n\n');
}

/** The same finding on `initProvider` is neither listed nor counted. */
function withoutTwins(findings: readonly Finding[]): Finding[] {
  const identity = ({ group, kind, version, what, usedBy }: Finding, path: FieldPath = []): string =>
    JSON.stringify([group, kind, version, what, usedBy, path]);
  const known = new Set(findings.map((finding) => identity(finding, finding.path)));
  return findings.filter(
    (finding) =>
      finding.path?.[1] !== 'initProvider' || !known.has(identity(finding, finding.path.with(1, 'forProvider'))),
  );
}

function section(findings: Group): string {
  const [{ severity, code }] = findings;
  const changes = [...groupBy(findings, describe).values()];
  const repeated = changes
    .filter((change) => kindsOf(change).length > (change[0].stopsProvider ? MANY_KINDS : FEW_KINDS))
    .sort((a, b) => b.length - a.length);
  const told = new Set(repeated.flat());
  const others = findings.filter((finding) => !told.has(finding));
  return [
    `${severity.toUpperCase()} ${code}${findings.length > 1 ? ` (${findings.length.toLocaleString('en')})` : ''}`,
    ...repeated.flatMap(repeatedChange),
    ...[...groupBy(others, kindKey).values()].flatMap(changesOfKind),
    ...wayOut(findings),
  ].join('\n');
}

function wayOut(findings: Group): string[] {
  const [{ advice, steps = [] }] = findings;
  const crds = [...new Set(findings.flatMap(({ crd }) => crd ?? []))];
  const only = crds.length === 1 ? crds[0] : undefined;
  return [
    wrap(withCrd(advice, only), '  '),
    ...steps.map((step, i) => wrap(withCrd(step, only), `  ${i + 1}. `)),
    ...(crds.length > 1 ? [wrap(`$CRD is each of ${some(crds, MANY_KINDS)}.`, '  ')] : []),
  ];
}

function describe({ version, path, what }: Finding): string {
  return [path?.length ? formatFieldPath(path) : version, what].filter(Boolean).join(' ');
}

function kindsOf(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(kindKey))];
}

function repeatedChange(findings: Group): string[] {
  const kinds = kindsOf(findings);
  const byGroup = findings[0].code === 'KindRemoved' ? groupBy(findings, ({ group }) => group) : undefined;
  const entries = byGroup
    ? Array.from(
        byGroup,
        ([group, members]) =>
          `${group}: ${some(
            members.map(({ kind }) => kind),
            MANY_KINDS,
          )}`,
      )
    : [`${describe(findings[0])}, in ${count(kinds.length, 'kind')}: ${some(kinds, 3)}`];
  return [...entries.map((entry) => wrap(entry, '  - ')), ...filesOf(findings)];
}

/** One entry for the fields of a kind that change in the same way, whatever their version. */
function changesOfKind(findings: Group): string[] {
  return [...groupBy(findings, ({ what, usedBy }) => JSON.stringify([what, usedBy])).values()].flatMap((alike) => {
    const [first] = alike;
    const versions = [...new Set(alike.flatMap(({ version }) => version ?? []))].join(', ');
    const subject = `${kindKey(first)} ${versions}`.trim();
    const fields = [...new Set(alike.flatMap(({ path }) => (path?.length ? formatFieldPath(path) : [])))];
    const text =
      fields.length === 0
        ? `${subject} ${first.what}`
        : `${subject}: ${fields.join(', ')} ${fields.length === 1 ? first.what : `(each ${first.what})`}`;
    return [wrap(text, '  - '), ...filesOf(alike)];
  });
}

function filesOf(findings: Group): string[] {
  const files = [...new Set(findings.flatMap(({ usedBy = [] }) => usedBy))];
  return files.length === 0 ? [] : [wrap(some(files, 10), '    used by ')];
}

function verdict(findings: readonly Finding[], { from, to, unused }: Totals): string {
  const breaking = findings.filter(({ severity }) => severity === 'breaking');
  const warnings = count(findings.length - breaking.length, 'warning');
  const facts = [
    `Compared ${count(from, 'CRD')} with ${to.toLocaleString('en')}.`,
    ...(unused > 0 ? [`Left out ${count(unused, 'finding')} on what your files do not use.`] : []),
    ...(findings.length > 20 ? ['`--format json` lists every finding.'] : []),
  ];
  const outcome =
    breaking.length > 0
      ? `do not upgrade yet. ${count(breaking.length, 'breaking change')} in ${count(kindsOf(breaking).length, 'kind')}, ${warnings}.`
      : `no breaking change, ${warnings}.`;
  return `${wrap(facts.join(' '))}\n${wrap(outcome, 'Verdict: ')}`;
}
