// One XR with its resources, which is what a pass of the step runs on.
import { ENVIRONMENT_KEY } from '../compose/parameters.ts';
import type { Step } from '../engine/pass.ts';
import { PREFIX } from '../model/annotations.ts';
import { Composite } from '../model/composite.ts';
import { Composition, type Requirement } from '../model/composition.ts';
import type { Finding } from '../model/finding.ts';
import { asObject, asText, getIn, omit, type Json, type JsonObject } from '../model/json.ts';
import { Manifest } from '../model/manifest.ts';
import { Resource } from '../model/resource.ts';
import { PlainSource } from '../model/source.ts';

export interface Read {
  readonly file: string;
  readonly manifest: Manifest;
}

/** What the files have under one key. Faulty files may have no key, or several resources on a side. A pass sees the last. */
export interface Slot {
  readonly key: string;
  readonly desired: readonly Read[];
  readonly observed: readonly Read[];
}

export interface Stack {
  readonly xr: Manifest;
  readonly slots: readonly Slot[];
  /** The XR as the earlier steps rendered it. */
  readonly renderedXr?: Manifest;
  readonly input?: JsonObject;
  readonly environment?: JsonObject;
  /** Finds another object of the cluster, as Crossplane would for the step. */
  readonly fetch?: (wanted: Requirement) => readonly Manifest[];
}

/** The XR of a stack that holds one standalone resource. */
export const NO_XR = Manifest.of({});

/** The step that Crossplane would ask the function to run. A pass edits its step, so each pass needs a new one. */
export function stepOf({ xr, slots, renderedXr, input, environment = {}, fetch = () => [] }: Stack): Step {
  const status = omit(asObject(renderedXr?.get('status')), ['conditions']);
  const composite = new Composite(xr, Manifest.of(Object.keys(status).length > 0 ? { status } : {}));
  const resources = slots.map(
    ({ key, desired, observed }) =>
      new Resource(key, { desired: desired.at(-1)?.manifest, observed: observed.at(-1)?.manifest }),
  );
  const context = new PlainSource({ [ENVIRONMENT_KEY]: environment });
  // A dump has no Secrets, so it cannot show that one is missing.
  const composition = new Composition(composite, resources, (_, one) =>
    one.kind === 'Secret' ? undefined : fetch(one),
  );
  return { input, composition, context };
}

/** A resource's manifest before and after the edit that came with one of its findings. */
export function manifestsAround(
  { authored, manifest, log }: Resource,
  finding: Finding,
): Record<'before' | 'after', Manifest> {
  const index = log.findIndex((entry) => entry.finding === finding);
  const before = log.slice(0, index).findLast(({ edit }) => edit?.manifest)?.edit?.manifest ?? authored ?? manifest;
  const edit = log[index]?.edit;
  return { before, after: edit?.request?.manifest ?? edit?.manifest ?? before };
}

/** Users name their Function objects as they like, so the input's group counts too. */
export function isOurStep(step: Json): boolean {
  const [name, apiVersion] = [getIn(step, ['functionRef', 'name']), getIn(step, ['input', 'apiVersion'])].map(asText);
  return name?.includes('converge') === true || apiVersion?.startsWith(PREFIX) === true;
}

type ByKey = ReadonlyMap<string, readonly Read[]>;

export function slotsOf(desired: ByKey, observed: ByKey): Slot[] {
  const keys = new Set([...desired.keys(), ...observed.keys()]);
  return Array.from(keys, (key) => slotOf(key, desired.get(key), observed.get(key)));
}

/** The same slots once each live resource is under the key that it moves to. */
export function afterMoves(slots: readonly Slot[], moves: readonly { from: string; key: string }[]): Slot[] {
  const observed = new Map(slots.map((slot) => [slot.key, slot.observed]));
  for (const { from, key } of moves) observed.set(key, observed.get(from) ?? []).delete(from);
  return slotsOf(new Map(slots.map((slot) => [slot.key, slot.desired])), observed);
}

/** A terminating predecessor still carries its key, and so does the object that a change of kind left behind. */
function slotOf(key: string, desired: readonly Read[] = [], dumped: readonly Read[] = []): Slot {
  const live = prefer(dumped, (one) => !one.isBeingDeleted);
  return { key, desired, observed: prefer(live, (one) => desired.some(({ manifest }) => manifest.isOfSameType(one))) };
}

function prefer(all: readonly Read[], isBetter: (manifest: Manifest) => boolean): readonly Read[] {
  const better = all.filter(({ manifest }) => isBetter(manifest));
  return better.length > 0 ? better : all;
}
