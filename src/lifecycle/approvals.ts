// What people approve: in the input for every XR of a Composition, or in an annotation for one resource.
import * as z from 'zod';
import { PLACE_AND_NAME } from '../aws/repointing.ts';
import { ALLOW_CHANGE, ALLOW_DELETE, ALLOW_RECREATE } from '../model/annotations.ts';
import { kubectlAnnotate } from '../model/commands.ts';
import type { Composition } from '../model/composition.ts';
import { asList, textsIn, withoutNulls, type JsonObject } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Resource } from '../model/resource.ts';
import { statedInside } from '../model/wrappers.ts';

/** A change that needs approval, as `allowChange` spells it. */
export interface Change {
  readonly field: string;
  readonly value: string;
}

const key = z.string().min(1, 'must be a key');

const move = z.strictObject({
  from: key.describe('The key that the resource had.'),
  to: key.describe('The key that it has now.'),
});

const removal = z.strictObject({
  key: key.describe('A key that is no longer composed.'),
  destroy: z.boolean().describe('Whether to delete what the resource stands for. With false, that stays in AWS.'),
});

const changeSchema = z
  .string()
  .regex(
    /^[a-z][A-Za-z0-9]*(=\S(.*\S)?)?$/,
    'must be FIELD=VALUE or FIELD, where FIELD is providerConfigRef, region, externalName or a field directly under forProvider',
  )
  .refine((entry) => !PLACE_AND_NAME.includes(entry), 'must state the value that it approves, as FIELD=VALUE');

/** The input's fields. */
export const APPROVALS = {
  moved: z
    .array(move)
    .superRefine(checkMoves)
    .default([])
    .describe('Renamed keys. Each resource moves to its new key, and nothing changes in AWS.'),
  removed: z
    .array(removal)
    .superRefine((all, context) => {
      refuseRepeats(all, 'key', context);
    })
    .default([])
    .describe('Keys whose resources may go, although they would be kept.'),
  allowChange: z
    .array(changeSchema)
    .default([])
    .describe(
      'Changes that may point a resource at another object, or destroy data: FIELD=VALUE, or FIELD for any value.',
    ),
};

type Move = z.output<typeof move>;

function refuseRepeats<Field extends string>(
  entries: readonly Record<Field, string>[],
  field: Field,
  context: z.RefinementCtx,
): void {
  const first = new Map<string, number>();
  for (const [index, entry] of entries.entries()) {
    const earlier = first.get(entry[field]);
    if (earlier === undefined) first.set(entry[field], index);
    else context.addIssue({ code: 'custom', path: [index, field], message: `repeats that of entry ${earlier}` });
  }
}

function checkMoves(moves: readonly Move[], context: z.RefinementCtx): void {
  refuseRepeats(moves, 'from', context);
  refuseRepeats(moves, 'to', context);
  const next = new Map(moves.map(({ from, to }) => [from, to]));
  for (const [index, { from, to }] of moves.entries()) {
    if (!chainFrom(from, next).includes(from)) continue;
    const message = from === to ? 'must differ from "from"' : 'leads back to "from". Keep only the latest move';
    context.addIssue({ code: 'custom', path: [index, 'to'], message });
  }
}

/** An XR that skips a revision of its Composition skips the key that the resource had in it. */
function chainFrom(start: string, next: ReadonlyMap<string, string>): string[] {
  const chain = new Set<string>();
  for (let to = next.get(start); to !== undefined && !chain.has(to); to = next.get(to)) chain.add(to);
  return [...chain];
}

/** Blueprints need these before the input is checked, so what `inputSchema` refuses is skipped here. */
export class Approvals {
  readonly #moved: ReadonlyMap<string, string>;
  readonly #removed: readonly z.output<typeof removal>[];
  readonly #changes: readonly string[];

  constructor(input: JsonObject | undefined) {
    const validIn = <Entry>(field: keyof typeof APPROVALS, schema: z.ZodType<Entry>): Entry[] =>
      asList(input?.[field]).flatMap((entry) => schema.safeParse(withoutNulls(entry)).data ?? []);
    this.#moved = new Map(validIn('moved', move).map(({ from, to }) => [from, to]));
    this.#removed = validIn('removed', removal);
    this.#changes = textsIn(input?.allowChange);
  }

  movedFrom(key: string): string[] {
    return chainFrom(key, this.#moved);
  }

  /** Tells each resource what `moved` and `removed` say of its key. */
  applyTo(composition: Composition): void {
    for (const from of this.#moved.keys()) {
      const resource = composition.get(from);
      if (resource) resource.movedTo = this.movedFrom(from);
    }
    for (const { key, destroy } of this.#removed) {
      const resource = composition.get(key);
      if (resource) resource.removal = destroy ? 'destroy' : 'orphan';
    }
  }

  /** A field of the identity needs its value, and any other may be approved by its name alone. */
  allow(change: Change, of: 'identity' | 'setting', { authored, observed }: Annotated): boolean {
    const entries = [...this.#changes, ...[authored, observed, statedInside(authored)].flatMap(annotatedChanges)];
    return entries.includes(entryOf(change)) || (of === 'setting' && entries.includes(change.field));
  }
}

type Annotated = Pick<Resource, 'authored' | 'observed'>;

const entryOf = ({ field, value }: Change): string => `${field}=${value}`;

/** A comma that no field follows is part of a value, as in an ID that is made of two ARNs. */
const BETWEEN_ENTRIES = /,(?=\s*(?:[a-z][\w.]*\s*(?:[=,]|$)|$))/;

function annotatedChanges(manifest: Manifest | undefined): string[] {
  const entries = manifest?.annotation(ALLOW_CHANGE)?.split(BETWEEN_ENTRIES) ?? [];
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

/** Each as the annotation and what is wrong with it. */
export function faultsInApprovals(observed: Manifest | undefined): [string, string][] {
  const faults = annotatedChanges(observed).flatMap((entry, index): [string, string][] => {
    const fault = changeSchema.safeParse(entry).error?.issues[0]?.message;
    return fault ? [[ALLOW_CHANGE, `entry ${index + 1} ${fault}`]] : [];
  });
  const deadline = observed?.annotation(ALLOW_RECREATE);
  if (deadline && deadlineOf(observed) === undefined)
    faults.push([ALLOW_RECREATE, 'it must be a time, such as 2026-06-01T12:00:00Z']);
  return faults;
}

const deadlineSchema = z.iso.datetime({ offset: true });

/** Up to when `allow-recreate` approves a create, in milliseconds. */
export function deadlineOf(manifest: Manifest | undefined): number | undefined {
  const deadline = deadlineSchema.safeParse(manifest?.annotation(ALLOW_RECREATE)).data;
  return deadline === undefined ? undefined : Date.parse(deadline);
}

// What findings print. Each line for the input is YAML in flow style, so that it survives in a condition's message.

const PLAIN_YAML = /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w./=-]*$/i;

const scalar = (text: string): string => (PLAIN_YAML.test(text) ? text : JSON.stringify(text));

export function movedEntry({ from, to }: Move): string {
  return `{from: ${scalar(from)}, to: ${scalar(to)}}`;
}

export function removedLine({ key }: Resource, destroy: boolean): string {
  return `\`removed: [{key: ${scalar(key)}, destroy: ${String(destroy)}}]\``;
}

/** Completes "To delete it, ". */
export function approvingDeletion(resource: Resource): string {
  const command = kubectlAnnotate(resource.observed ?? resource.manifest, ALLOW_DELETE, 'true');
  return `add ${removedLine(resource, true)} to the step's input, or run: \`${command}\``;
}

/** Completes "To approve it, ". The command overwrites the annotation, so it repeats what that has. */
export function approvingChanges(changes: readonly Change[], observed: Manifest): string {
  const entries = [...new Set(changes.map(entryOf))];
  const annotated = new Set([...annotatedChanges(observed), ...entries]);
  const command = kubectlAnnotate(observed, ALLOW_CHANGE, [...annotated].join(','));
  return `add \`allowChange: [${entries.map(scalar).join(', ')}]\` to the step's input, or run: \`${command}\``;
}
