// The ways in which a field's change does harm. The tables say which field has which.
import { asList, asText, compareText, getIn, isBlank, type Json } from '../../model/json.ts';
import { listOf } from '../../model/prose.ts';
import { valueAt } from '../../model/shapes.ts';
import { droppedData } from './cloudformation.ts';
import * as expiry from './expiry.ts';

export interface Loss {
  /** The top-level field of `forProvider`. */
  readonly field: string;
  /** The new value, as it is written in an approval. */
  readonly value: string;
  /** A clause that says what the change does. */
  readonly what: string;
}

/** Null stands for a field that is unset and has no default. */
export interface Change {
  /** What AWS has, and what the live spec enforces. A loss is one only if it is a loss from each. */
  readonly from: readonly Json[];
  readonly to: Json;
  readonly isStated: boolean;
}

export interface Harm {
  /** What the docs say of the change. */
  readonly when: string;
  readonly of: (change: Change) => Omit<Loss, 'field'> | undefined;
}

const isOn = (value: Json): boolean => value === true || /^(true|active|enabled|retain)$/i.test(asText(value) ?? '');

/** `forever` is the number that means no limit. Unset counts as 0, and text that is no number is never lower. */
function isLower(from: readonly (Json | undefined)[], to: Json | undefined, forever?: number): boolean {
  const amountOf = (value: Json | undefined): number => (Number(value) === forever ? Infinity : Number(value));
  return from.every((value) => amountOf(to) < amountOf(value));
}

/** A key's waiting period is 30 days unless it is stated. */
const withDefaultWindow = (days: Json): number => Number(days) || 30;

export const WEAKER = {
  'Turned off': ({ from, to }: Change): boolean => from.every(isOn) && !isOn(to),
  'Turned on': ({ from, to }: Change): boolean => !from.some(isOn) && isOn(to),
  Removed: ({ from, to }: Change): boolean => !from.some(isBlank) && isBlank(to),
  Lowered: ({ from, to }: Change): boolean => isLower(from, to),
  'Lowered from its value or from 30': ({ from, to }: Change): boolean =>
    isLower(from.map(withDefaultWindow), withDefaultWindow(to)),
};

export function shorter(things: string, unit: string, forever?: number): Harm {
  return {
    when: forever === undefined ? 'Lowered' : `Lowered, where ${forever} is for ever`,
    of: ({ from, to }) =>
      isLower(from, to, forever)
        ? { value: String(Number(to)), what: `deletes ${expiry.olderThan(things, Number(to), unit)}` }
        : undefined,
  };
}

export function once(when: keyof typeof WEAKER, what: string): Harm {
  return { when, of: (change) => (WEAKER[when](change) ? { value: asWord(change.to), what } : undefined) };
}

/** The value names each rule that deletes more. It has the limit and the scope, so it approves no wider rule. */
export function expiresMore(read: expiry.ExpiryReader): Harm {
  return {
    when: 'A rule expires data that was kept: it is new, sooner or wider',
    of: ({ from, to }) => {
      const after = read(to) ?? [];
      const stricter = from.map(read).map((before) => (before ? expiry.stricterRules(before, after) : []));
      const rules = after.filter((rule) => stricter.every((some) => some.includes(rule)));
      const words = rules
        .map((rule) => [rule.name, rule.amount, ...expiry.qualifiersOf(rule)].map(asWord).join(':'))
        .sort(compareText);
      const what = `deletes ${listOf([...new Set(rules.map((rule) => rule.what))])}`;
      return rules.length > 0 ? { value: words.join('+'), what } : undefined;
    },
  };
}

/** An approval is a list that commas separate, and is pasted into YAML and into a shell. */
const asWord = (value: Json): string => (asText(value) ?? JSON.stringify(value)).replace(/[^\w.-]/g, '_');

function itemsBy(nameField: string, list: Json): Map<string, Json> {
  return new Map(asList(list).map((item) => [asText(getIn(item, [nameField])) ?? '', item]));
}

/** The value names the items that stay. */
export function itemRemoved(nameField: string, thing: string): Harm {
  return {
    when: 'An item is removed',
    of: ({ from, to }) => {
      const [after, before] = [itemsBy(nameField, to), from.map((list) => itemsBy(nameField, list))];
      const isGone = (name: string): boolean => name !== '' && !after.has(name) && before.every((one) => one.has(name));
      const gone = [...(before[0]?.keys() ?? [])].filter(isGone);
      const value = [...after.keys()].map(asWord).sort(compareText).join('+') || 'none';
      return gone.length > 0 ? { value, what: `deletes ${thing} ${listOf(gone)}` } : undefined;
    },
  };
}

/** For a number in each item of a list, where 0 or nothing means that the item deletes nothing. */
export function itemLowered(
  nameField: string,
  field: string,
  describe: (amount: number) => string,
  onlyWith?: string,
): Harm {
  const amountIn = (item: Json | undefined): number =>
    onlyWith && getIn(item, [onlyWith]) !== true ? 0 : Number(valueAt(item, field.split('.')) ?? 0);
  return {
    when: `An item's \`${field}\` is lowered${onlyWith ? `, with \`${onlyWith}\`` : ''}`,
    of: ({ from, to }) => {
      const before = from.map((list) => itemsBy(nameField, list));
      const lowered = [...itemsBy(nameField, to)]
        .map(([name, item]) => ({ name, amount: amountIn(item) }))
        .filter(({ name, amount }) => amount > 0 && before.every((items) => amount < amountIn(items.get(name))));
      const words = lowered.map(({ name, amount }) => `${asWord(name)}:${amount}`).sort(compareText);
      const what = `deletes ${describe(Math.min(...lowered.map(({ amount }) => amount)))}`;
      return lowered.length > 0 ? { value: words.join('+'), what } : undefined;
    },
  };
}

/** The value names what is deleted. */
export const STACK_LOSES_DATA: Harm = {
  when: 'A resource of a stateful type leaves the template, and is not retained',
  of: ({ from, to }) => {
    const [first = [], ...others] = from.map((template) => droppedData(template, to));
    const ids = first
      .filter((id) => others.every((some) => some.includes(id)))
      .map(asWord)
      .sort(compareText);
    return ids.length > 0 ? { value: ids.join('+'), what: `deletes the stack's ${listOf(ids)}` } : undefined;
  },
};
