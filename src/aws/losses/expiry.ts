// The rules by which AWS deletes data on its own. A new set of rules applies to the data that is there already.
import { asList, asObject, asText, getIn, isBlank, textsIn, type Json, type JsonObject } from '../../model/json.ts';
import { count } from '../../model/prose.ts';
import { valueAt } from '../../model/shapes.ts';
import { parseDocument } from '../documents.ts';

interface Condition {
  readonly text: string;
  readonly isPrefix?: boolean;
}

export interface Expiry {
  readonly name: string;
  /** The rule's main limit, as an approval spells it. */
  readonly amount: string;
  /** Completes "deletes ". */
  readonly what: string;
  /** The rule applies to what meets all of these. */
  readonly scope: readonly Condition[];
  /** The higher each is, the less the rule deletes. The first is the main one. A missing one is as low as can be. */
  readonly limits: Readonly<Record<string, number>>;
  /** Where rules have this, only the lowest that matches applies, so one rule can shield data from another. */
  readonly priority?: number;
}

/** Undefined if the value cannot be read, so that nothing is known about it. */
export type ExpiryReader = (value: Json) => Expiry[] | undefined;

/** The rules of `after` that delete something that those of `before` would have kept. */
export function stricterRules(before: readonly Expiry[], after: readonly Expiry[]): Expiry[] {
  const shields = before.filter(({ priority }) => priority !== undefined);
  const stricter = [...after, ...shields].flatMap((sample) => {
    const applied = sample.priority === undefined ? [sample] : rulesFor(sample, after);
    const earlier = rulesFor(sample, before);
    return applied.filter((rule) => deletesAnything(rule) && !earlier.some((old) => keepsAsMuch(rule, old)));
  });
  return after.filter((rule) => stricter.includes(rule));
}

/** What narrows a rule, besides its name and its main limit. */
export function qualifiersOf({ name, scope, limits }: Expiry): string[] {
  const conditions = scope.map(({ text }) => text).filter((text) => !name.startsWith(text));
  const [, ...others] = Object.entries(limits);
  return [...conditions.sort(), ...others.map(([measure, limit]) => `${measure} ${Math.abs(limit)}`)];
}

/** The rules that apply to everything in the scope of `sample`. */
function rulesFor(sample: Expiry, rules: readonly Expiry[]): Expiry[] {
  const isImplied = ({ text, isPrefix }: Condition): boolean =>
    sample.scope.some((one) => (isPrefix ? one.text.startsWith(text) : !one.isPrefix && one.text === text));
  const matching = rules.filter(({ scope }) => scope.every(isImplied));
  const first = Math.min(...matching.map(({ priority = 0 }) => priority));
  return matching.filter(({ priority = 0 }) => priority === first);
}

/** A limit that is no number is refused by the provider or by AWS. */
function deletesAnything({ limits }: Expiry): boolean {
  return Object.values(limits).every(Number.isFinite);
}

function keepsAsMuch(rule: Expiry, old: Expiry): boolean {
  return Object.entries(old.limits).every(([name, limit]) => (rule.limits[name] ?? -Infinity) >= limit);
}

export const olderThan = (things: string, amount: number, unit: string): string =>
  amount > 0 ? `the ${things} that are older than ${count(amount, unit)}` : `all ${things}`;

/** For a pattern in which `*` stands for any text. One with a `*` before its end is only known to imply itself. */
function matching(pattern: string): Condition {
  return /^[^*]*\*$/.test(pattern) ? { text: pattern.slice(0, -1), isPrefix: true } : { text: pattern };
}

type Action = Pick<Expiry, 'amount' | 'what' | 'limits'>;

/** Aborting uploads, removing delete markers and changing the storage class delete no object. */
function bucketRules(actionOf: (rule: Json) => Action | undefined): ExpiryReader {
  return (rules) =>
    asList(rules).flatMap((rule) => {
      // A Bucket's own status reports its rules in an older form, with `enabled` and with plain `days`.
      const isEnabled = getIn(rule, ['status']) === 'Enabled' || getIn(rule, ['enabled']) === true;
      const action = isEnabled ? actionOf(rule) : undefined;
      if (!action) return [];
      const limits = { ...action.limits, ...sizeLimitsOf(rule) };
      return { ...action, limits, name: asText(getIn(rule, ['id'])) ?? '', scope: scopeOf(rule) };
    });
}

/** The status has "" or 0 for whatever a filter does not state. */
function filterOf(rule: Json, field: string): Json | undefined {
  const places = [['filter', 'and', field], ['filter', field], [field]];
  return places.map((path) => valueAt(rule, path)).find((value) => !isBlank(value) && value !== 0 && value !== '0');
}

function scopeOf(rule: Json): Condition[] {
  const key = asText(valueAt(rule, ['filter', 'tag', 'key']));
  const tags: JsonObject = {
    ...asObject(filterOf(rule, 'tags')),
    ...(key && { [key]: valueAt(rule, ['filter', 'tag', 'value']) ?? '' }),
  };
  return [
    ...textsIn(filterOf(rule, 'prefix')).map((prefix) => ({ text: `key ${prefix}`, isPrefix: true })),
    ...Object.entries(tags).map(([name, value]) => ({ text: `tag ${textsIn([name, value ?? '']).join('=')}` })),
  ];
}

function sizeLimitsOf(rule: Json): Expiry['limits'] {
  const [least, most] = [filterOf(rule, 'objectSizeGreaterThan'), filterOf(rule, 'objectSizeLessThan')].map(Number);
  return { ...(least && { leastSize: least }), ...(most && { mostSize: -most }) };
}

export const currentObjects = bucketRules((rule): Action | undefined => {
  const days = Number(valueAt(rule, ['expiration', 'days']));
  if (days > 0) return { amount: String(days), what: olderThan('objects', days, 'day'), limits: { days } };
  const time = Date.parse(asText(valueAt(rule, ['expiration', 'date'])) ?? '');
  if (!(time > 0)) return undefined;
  const [date = ''] = new Date(time).toISOString().split('T');
  return { amount: date, what: `objects of any age from ${date} on`, limits: { time } };
});

export const noncurrentVersions = bucketRules((rule) => {
  const numberIn = (field: string): number => Number(valueAt(rule, ['noncurrentVersionExpiration', field])) || 0;
  const [days, versions] = [numberIn('noncurrentDays') || numberIn('days'), numberIn('newerNoncurrentVersions')];
  const what = olderThan('noncurrent versions', days, 'day');
  return days > 0 ? { amount: String(days), what, limits: { days, versions } } : undefined;
});

/** No document at all has no rules. */
function rulesIn(text: Json, field: string): Json[] | undefined {
  const rules = isBlank(text) ? [] : getIn(parseDocument(text), [field]);
  return Array.isArray(rules) ? rules : undefined;
}

/** See https://docs.aws.amazon.com/AmazonECR/latest/userguide/LifecyclePolicies.html. */
export const images: ExpiryReader = (policy) =>
  rulesIn(policy, 'rules')
    ?.filter((rule) => getIn(rule, ['action', 'type']) === 'expire')
    .map((rule) => {
      const selection = asObject(getIn(rule, ['selection'])) ?? {};
      const [measure, amount] = [asText(selection.countType) ?? '', Number(selection.countNumber)];
      const status = selection.tagStatus === 'any' ? [] : [`status ${asText(selection.tagStatus) ?? ''}`];
      const tags = [...textsIn(selection.tagPatternList), ...textsIn(selection.tagPrefixList).map((tag) => `${tag}*`)];
      const priority = Number(getIn(rule, ['rulePriority'])) || 0;
      const isCount = measure === 'imageCountMoreThan';
      return {
        name: String(priority),
        amount: String(amount),
        what: isCount ? `all but the last ${count(amount, 'image')}` : olderThan('images', amount, 'day'),
        scope: [...status, ...tags.filter((tag) => tag !== '*').map((tag) => `tag ${tag}`)].map(matching),
        limits: { [measure]: amount },
        priority,
      };
    });

/** The most specific pattern applies. See https://docs.aws.amazon.com/opensearch-service/latest/developerguide/serverless-lifecycle.html. */
export const documents: ExpiryReader = (policy) =>
  rulesIn(policy, 'Rules')?.flatMap((rule) => {
    const [amount = '', number, unit] = /^(\d+)([dh])$/.exec(asText(getIn(rule, ['MinIndexRetention'])) ?? '') ?? [];
    const what = olderThan('documents', Number(number), unit === 'd' ? 'day' : 'hour');
    const hours = amount ? Number(number) * (unit === 'd' ? 24 : 1) : Infinity;
    return textsIn(getIn(rule, ['Resource'])).map((name) => {
      const condition = matching(name);
      const priority = condition.isPrefix ? -condition.text.length : -Infinity;
      return { name, amount, what, scope: [condition], limits: { hours }, priority };
    });
  });

const KAFKA_DEFAULTS = 'log.cleanup.policy=delete\nlog.retention.hours=168';

/** Of these, the first that is set applies. */
const KAFKA_AGES = [
  { name: 'log.retention.ms', unit: 'millisecond', milliseconds: 1 },
  { name: 'log.retention.minutes', unit: 'minute', milliseconds: 60_000 },
  { name: 'log.retention.hours', unit: 'hour', milliseconds: 3_600_000 },
];

const PROPERTY = /^[ \t]*([\w.]+)[ \t]*[=:](.*)$/gm;

/** A broker's settings apply to each topic that has none of its own. A negative limit is no limit. */
export const messages: ExpiryReader = (text) => {
  const lines = `${KAFKA_DEFAULTS}\n${asText(text) ?? ''}`.matchAll(PROPERTY);
  const properties = new Map(Array.from(lines, ([, name, value]) => [name, value?.trim()]));
  if (!properties.get('log.cleanup.policy')?.includes('delete')) return [];
  const limitedBy = (name: string, measure: string, scale: number, what: (amount: number) => string): Expiry[] => {
    const amount = Number.parseInt(properties.get(name) ?? '-1', 10);
    const limits = { [measure]: amount * scale };
    return amount >= 0 ? [{ name, amount: String(amount), what: what(amount), scope: [], limits }] : [];
  };
  const ages = KAFKA_AGES.filter(({ name }) => properties.has(name)).slice(0, 1);
  return [
    ...ages.flatMap(({ name, unit, milliseconds }) =>
      limitedBy(name, 'age', milliseconds, (amount) => olderThan('messages', amount, unit)),
    ),
    ...limitedBy('log.retention.bytes', 'size', 1, (amount) => `all but a partition's last ${count(amount, 'byte')}`),
  ];
};
