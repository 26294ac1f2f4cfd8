// A plan as text, as JSON, or as a pull-request comment.
import type { FieldChange } from '../../aws/changes.ts';
import { holdsData } from '../../aws/kinds.ts';
import { shortened } from '../../engine/verdict.ts';
import { groupBy } from '../../model/collections.ts';
import { SEVERITIES, type Finding } from '../../model/finding.ts';
import { compareText, formatPath, sortedJson, type Json } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { count, firstOf, printable } from '../../model/prose.ts';
import { ACTIONS, type Action, type Change, type Plan } from '../../offline/plan/changes.ts';
import { objectionsTo, type Report } from '../../offline/plan/plan.ts';
import { findingLine, printableJson, wrap, type Format } from '../terminal.ts';
import { detailsOf, redacted } from '../values.ts';

/** A `diff` block colours a line by its first character. */
const SIGNS: Record<Action, string> = {
  refused: '!',
  delete: '-',
  replace: '!',
  update: '~',
  move: '~',
  import: '+',
  create: '+',
};

const STEP: Record<Change['step'], string | undefined> = {
  applies: undefined,
  edits: 'The step edits it first.',
  holds: 'The step holds this change.',
  withholds: 'The step withholds it for now.',
  keeps: 'The step keeps it. Without the step, nothing protects it.',
  orphans: 'The step orphans it first.',
  replaces: 'The step replaces it. Without the step, the provider refuses the change.',
};

const LONGEST_VALUE = 400;
const EXAMPLES_PER_CODE = 5;
/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;

export function formatPlans(report: Report, format: Format | 'markdown', failOn: readonly Action[]): string {
  if (format === 'json') return printableJson(asJson(report));
  const { plans, of } = report;
  const sections = of === 'a fleet' ? byRule(plans) : byComposite(report, failOn);
  const verdict = verdictOn(plans, failOn);
  if (format === 'text') return [...sections, `${summaryOf(report)}\nVerdict: ${verdict}`].join('\n\n');

  const title = {
    'a fleet': 'Adding the step',
    'one XR': `Plan for ${plans[0]?.composite ?? ''}`,
    'a pull request': '',
  }[of];
  const notes = report.notes.map((text) => wrap(text, '# '));
  const whole = [...(title ? [`@@ ${printable(title)} @@`] : []), ...sections, ...notes].join('\n\n');
  const body = whole.length > LONGEST_COMMENT ? cutShort([...reasonsToFail(plans, failOn), whole].join('\n\n')) : whole;
  // Whatever came from a file stays inside the fence, where nothing is markup, a link or a mention.
  const fence = '`'.repeat((body.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  const heading = `### The plan ${verdict.slice(0, -1)}\n\n${summaryOf(report)}`;
  return body ? `${heading}\n\n${fence}diff\n${body}\n${fence}` : heading;
}

function verdictOn(plans: readonly Plan[], failOn: readonly Action[]): string {
  const nouns = plans.flatMap((plan) => objectionsTo(plan, failOn)).map(({ noun }) => noun);
  const counts = Array.from(groupBy(nouns.sort().reverse(), String), ([noun, { length }]) => count(length, noun));
  return counts.length > 0 ? `fails, with ${new Intl.ListFormat('en-GB').format(counts)}.` : 'passes.';
}

function cutShort(body: string): string {
  const end = body.lastIndexOf('\n', LONGEST_COMMENT);
  return `${body.slice(0, Math.max(end, 0))}\n\n# The rest is too long for a comment. Use --format text.`;
}

/** For a comment that is cut short: each reason once, with where it is found and its first finding. */
function reasonsToFail(plans: readonly Plan[], failOn: readonly Action[]): string[] {
  const all = plans.flatMap((plan) =>
    objectionsTo(plan, failOn).map((one) => ({ ...one, place: [plan.composite, one.key].filter(Boolean).join(': ') })),
  );
  const byReason = groupBy(all, ({ noun, finding }) => finding?.code ?? noun);
  return Array.from(byReason, ([reason, alike]) => {
    const [{ finding }] = alike;
    const title = wrap(shortened(`${reason}: ${firstOf(alike, ({ place }) => place)}`, LONGEST_VALUE), '! ');
    return finding ? `${title}\n${findingLine({ ...finding, message: shortened(finding.message) }, '    ')}` : title;
  });
}

/** Repairs and notes on unchanged resources are left out, since the change did not cause them. */
const isWorthShowing = ({ severity }: Finding): boolean => severity !== 'repair' && severity !== 'note';

/** XRs with the same changes are printed once, and those that fail come first. */
function byComposite({ plans, of }: Report, failOn: readonly Action[]): string[] {
  if (of === 'one XR') return plans.flatMap((plan) => byResource(plan, failOn));
  const shown = plans.filter(({ changes, findings }) => changes.length > 0 || findings.some(isWorthShowing));
  // Messages about a resource differ only in names, so their codes are compared. Those about a whole XR must be equal.
  const outlineOf = ({ composite, changes, findings }: Plan): string =>
    sortedJson([
      composite === '',
      changes.map(({ manifest, ...change }) => [manifest.type, change]),
      findings.filter(isWorthShowing).map(({ key, code, message }) => [key || message, code]),
    ]);
  const groups = Array.from(groupBy(shown, outlineOf).values(), (alike) => ({
    alike,
    fails: objectionsTo(alike[0], failOn).length > 0,
  }));
  groups.sort((a, b) => Number(b.fails) - Number(a.fails));
  return groups.flatMap(({ alike }, index) => {
    const [first] = alike;
    if (!first.composite) {
      const title = groups[index - 1]?.alike[0].composite === '' ? [] : ['@@ Resources that no XR composes @@'];
      return [...title, ...alike.flatMap((plan) => byResource(plan, failOn))];
    }
    const names = wrap(alike.map(({ composite }) => composite).join(', '), '# ');
    const whose = first.findings.some(isWorthShowing)
      ? '\n# The findings are those of the first. `--format json` has them all.'
      : '';
    const title =
      alike.length > 1
        ? `@@ ${count(alike.length, 'XR')} with the same changes @@\n${names}${whose}`
        : `@@ ${printable(first.composite)} @@`;
    return [title, ...byResource(first, failOn)];
  });
}

function asJson({ plans }: Report): object {
  const where = ({ composite }: Plan): object => ({ composite: composite || null });
  const changes = plans.flatMap((plan) =>
    plan.changes.map(({ key, manifest, action, fields, ...change }) => ({
      ...where(plan),
      key,
      apiVersion: manifest.apiVersion,
      kind: manifest.kind,
      action,
      from: change.from,
      holdsData: change.holdsData ?? holdsData(manifest),
      fields: fields.map((field) => ({
        path: formatPath(field.path),
        from: redacted(manifest, field.path, field.from) ?? null,
        to: redacted(manifest, field.path, field.to) ?? null,
        immutable: isImmutable(field, action),
      })),
    })),
  );
  const findings = plans.flatMap((plan) =>
    plan.findings.map(({ rule, code, severity, key, message }) => ({
      ...where(plan),
      rule,
      code,
      severity,
      key,
      message,
    })),
  );
  return { changes, findings };
}

function isImmutable({ isRefused }: FieldChange, action: Action): boolean {
  return isRefused === 'surely' || (isRefused === 'maybe' && action === 'replace');
}

function summaryOf({ plans, of }: Report): string {
  const byAction = groupBy(
    plans.flatMap(({ changes }) => changes),
    ({ action }) => action,
  );
  const counts = ACTIONS.toReversed().flatMap((action) => {
    const number = byAction.get(action)?.length.toLocaleString('en');
    return number ? `${number} ${action === 'refused' ? action : `to ${action}`}` : [];
  });
  return `${of === 'a fleet' ? `Adding the step to ${count(plans.length, 'XR')}` : 'Plan'}: ${counts.join(', ') || 'no changes'}.`;
}

/** What fails the plan first, and then the worst change first. */
function byResource(plan: Plan, failOn: readonly Action[]): string[] {
  const byKey = groupBy(plan.findings, ({ key }) => key);
  const objected = new Set(objectionsTo(plan, failOn).map(({ key }) => key));
  const section = (
    key: string,
    lines: readonly string[],
    own: readonly Finding[],
  ): { text: string; fails: boolean } => ({
    text: [...lines, ...own.map((finding) => findingLine(finding, '    '))].join('\n'),
    fails: objected.has(key),
  });
  const take = (key: string): Finding[] => {
    const own = byKey.get(key) ?? [];
    byKey.delete(key);
    return own;
  };
  const rank = ({ action, deletesData }: Change): number => (deletesData ? -1 : ACTIONS.indexOf(action));
  const whole = take('').filter(isWorthShowing);
  const changed = plan.changes
    .toSorted((a, b) => rank(a) - rank(b))
    .map((change) => {
      const { key, manifest, action, step } = change;
      const title = printable(`${SIGNS[action]} ${key} (${manifest.kind}): ${action}${remarkOn(change)}`);
      return section(key, [title, ...fieldLines(change), ...(STEP[step] ? [`    ${STEP[step]}`] : [])], take(key));
    });
  const others = [...byKey].flatMap(([key, all]) =>
    all.some(isWorthShowing) ? section(key, [`# ${printable(key)}`], all.filter(isWorthShowing)) : [],
  );
  const all = [...(whole.length > 0 ? [section('', ['# The XR as a whole'], whole)] : []), ...changed, ...others];
  return all.sort((a, b) => Number(b.fails) - Number(a.fails)).map(({ text }) => text);
}

function remarkOn({ deletesData, isApproved, from, ...change }: Change): string {
  if (from !== undefined) return ` from ${from}, which changes nothing in AWS`;
  if (deletesData) return `, WITH ITS DATA${isApproved ? ', which Git approves' : ''}`;
  return change.holdsData ? ', which deletes no data in AWS' : '';
}

/** A section for each rule, with a few examples of each of its findings. */
function byRule(plans: readonly Plan[]): string[] {
  const all = plans.flatMap((plan) => plan.findings.map((finding) => ({ ...finding, finding, plan })));
  all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || compareText(a.code, b.code));
  const example = ({ plan, finding, key, message }: (typeof all)[number]): string[] => {
    const change = plan.changes.find((one) => one.key === key);
    const fields = change ? fieldLines({ ...change, fields: change.fieldsBy?.(finding) ?? [] }) : [];
    const title = `    ${plan.composite}: ${key}${change?.action === 'replace' ? ' (replaced)' : ''}`;
    return [printable(title), wrap(message, '      '), ...fields.map((line) => `  ${line}`)];
  };
  return Array.from(
    groupBy(all, ({ rule }) => rule),
    ([rule, findings]) => {
      const codes = Array.from(
        groupBy(findings, ({ code }) => code),
        ([code, alike]) => [
          `  ${alike[0].severity} ${code} (${alike.length.toLocaleString('en')})`,
          ...alike.slice(0, EXAMPLES_PER_CODE).flatMap(example),
          ...(alike.length > EXAMPLES_PER_CODE ? ['    `--format json` lists the rest.'] : []),
        ],
      );
      const xrs = new Set(findings.map(({ plan }) => plan)).size;
      return [`# ${rule}: ${count(findings.length, 'finding')} in ${count(xrs, 'XR')}`, ...codes.flat()].join('\n');
    },
  );
}

function fieldLines({ manifest, action, fields }: Change): string[] {
  return fields
    .flatMap((field) => detailsOf(manifest, field))
    .map((field) => {
      const { path, from, to } = field;
      const name = formatPath(path).replace(/^spec\.forProvider\./, '');
      const values = [from, to].flatMap((value) => (value === undefined ? [] : show(manifest, field, value)));
      const sign = from === undefined ? '+' : to === undefined ? '-' : '~';
      return printable(
        `    ${sign} ${name}: ${values.join(' -> ')}${isImmutable(field, action) ? ' (immutable)' : ''}`,
      );
    });
}

function show(manifest: Manifest, { path }: FieldChange, value: Json): string {
  const text = JSON.stringify(redacted(manifest, path, value));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}
