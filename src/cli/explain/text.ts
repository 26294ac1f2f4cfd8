import { SEVERITIES } from '../../model/finding.ts';
import { parseAwsApi } from '../../model/kinds.ts';
import { count, firstOf, printable } from '../../model/prose.ts';
import type { Named } from '../../offline/cluster.ts';
import type { Diagnosis, Fixability, Report } from '../../offline/explain/diagnose.ts';
import { some, wrap } from '../terminal.ts';
import { formatFix } from './fix.ts';

const VERDICTS: Record<Exclude<Fixability, 'no'>, string> = {
  yes: 'Adding the function would fix this',
  'opt-in': 'Adding the function would fix this, once you allow it',
  partly: 'Adding the function would fix part of this',
};

const MOST_WAITING = 8;

const UNKNOWN_AUTHORS =
  'This dump does not show which fields the provider filled in, so all count as stated. Add --show-managed-fields to kubectl.';

export function formatReport(report: Report, showsAuthors: boolean): string {
  const causes = report.findings.filter(({ symptom }) => !symptom);
  const isUnsure = !showsAuthors && causes.some(({ fields = [] }) => fields.length > 0);
  const caveats = [...(isUnsure ? [wrap(UNKNOWN_AUTHORS)] : []), ...caveatOf(report)];
  return [...causes.map(formatDiagnosis), ...caveats, wrap(summaryOf(report, causes))].join('\n\n');
}

function formatDiagnosis(diagnosis: Diagnosis): string {
  const { severity, code, kind, apiVersion, composite, claim, message, errors = [], waiting = [] } = diagnosis;
  const type = [kind, ...apiVersion.split('/').slice(0, -1)].join('.');
  const owners = [composite && `of ${composite}`, claim && `claim ${pathOf(claim)}`].filter(Boolean).join(', ');
  const waiters = waiting.map((one) => `${one.kind} ${pathOf(one)}`);
  return [
    printable(`${severity.toUpperCase()} ${type} ${pathOf(diagnosis)}${owners && ` (${owners})`} [${code}]`),
    wrap(message, '  '),
    ...errors.map((error) => wrap(error.replace(/\s+/g, ' '), '  > ')),
    ...(waiters.length > 0 ? [wrap(some(waiters, MOST_WAITING), '  Waiting on this: ')] : []),
    ...cureOf(diagnosis),
  ].join('\n');
}

function pathOf({ name, namespace }: Named): string {
  return namespace ? `${namespace}/${name}` : name;
}

function standsAlone({ apiVersion, composite }: Diagnosis): boolean {
  return composite === undefined && parseAwsApi(apiVersion) !== undefined;
}

function cureOf(diagnosis: Diagnosis): string[] {
  const { severity, mended, withFunction, fix } = diagnosis;
  // The immutable rule only holds the change, and its report repeats the finding.
  const reports = withFunction.filter(({ rule }) => mended !== 'no' || rule !== 'immutable');
  const lines = reports.map(({ message, code }) => wrap(`${message} [${code}]`, '    '));
  const under = (heading: string): string[] => (lines.length > 0 ? [`  ${heading}`, ...lines] : []);

  if (mended === 'no') return under('The function would report:');
  if (!standsAlone(diagnosis)) {
    return [wrap(`${VERDICTS[mended]}.${lines.length > 0 ? ' It would report:' : ''}`, '  '), ...lines];
  }
  // An opt-in is an annotation for the function, which never sees this resource.
  if (mended === 'opt-in') return [wrap(`${VERDICTS[mended]}, if a composite composed the resource.`, '  ')];
  const byHand = fix ? formatFix(fix) : [];
  if (mended === 'partly') return [...byHand, ...under('That may not be enough:')];
  // A loop has no error, so only the rule's report says what differs.
  return severity === 'warning' ? [...under('In an XR, the function would report:'), ...byHand] : byHand;
}

function caveatOf({ unreconciled }: Report): string[] {
  if (unreconciled === 0) return [];
  const advice = 'If this is a dump and they are not new, their provider is not running (`kubectl get providers`).';
  return [wrap(`There is no status on ${count(unreconciled, 'managed resource')}. ${advice}`)];
}

function summaryOf(report: Report, causes: readonly Diagnosis[]): string {
  const { resources, composites = 0, others = 0, unreconciled, pending = 0 } = report;
  const counted = Object.entries({ 'managed resource': resources, composite: composites, 'other object': others });
  const present = counted.filter(([, number]) => number > 0);
  if (present.length === 0) return 'The input holds no managed resource of provider-upjet-aws.';
  const read = firstOf(present, ([noun, number]) => count(number, noun));
  if (causes.length === 0) {
    if (pending > unreconciled)
      return `${read}: none reports an error, with ${pending} not yet Ready or not yet deleted.`;
    return `${read}: ${unreconciled > 0 ? 'none reports an error' : 'nothing is stuck'}.`;
  }

  const counts = SEVERITIES.map((severity) => [causes.filter((one) => one.severity === severity).length, severity])
    .filter(([number]) => number !== 0)
    .map((words) => words.join(' '));
  const fixable = causes.filter((one) => one.mended !== 'no' && !standsAlone(one)).length;
  return `${read}: ${counts.join(', ')}.${fixable > 0 ? ` Adding the function would help with ${fixable}.` : ''}`;
}
