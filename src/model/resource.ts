import { ALLOW_DELETE, DELETE_VOID, GUARDED_LABEL, MOVING_TO } from './annotations.ts';
import type { Field, Finding } from './finding.ts';
import { withoutForeignFields } from './foreign-fields.ts';
import { getIn, type Json } from './json.ts';
import { removableFields } from './managed-fields.ts';
import { Manifest } from './manifest.ts';
import { allows, isPaused, POLICIES } from './policies.ts';

/** What the response does with a key. Crossplane deletes an observed resource that the response leaves out. */
export type Fate =
  /** Emitted as the author wrote it, with the rules' edits. */
  | 'desired'
  /** Emitted as it was observed. */
  | 'kept'
  /** Left out because nobody asked for it. */
  | 'undesired'
  /** Left out until it can be created. It was never observed. */
  | 'withheld'
  /** Left out on purpose, to delete it. */
  | 'dropped';

const RISKIEST_FIRST = ['retire', 'keep', 'move'] as const;

/** What is asked for a key, in place of applying its spec. Only the resolver turns that into a fate. */
export interface Request {
  /**
   * `keep` emits `manifest`. `retire` does so until the live resource is like it, and then lets that be deleted. `move`
   * is asked for two keys, and emits one object under both.
   */
  readonly to: (typeof RISKIEST_FIRST)[number];
  /** Undefined if nothing is observed, so that there is nothing to emit. */
  readonly manifest: Manifest | undefined;
  /** The live object that `manifest` is a copy of, if that is under another key. */
  readonly original?: Manifest;
}

/** What a finding does to its resource. What it leaves unset stays as it is. */
export interface Edit {
  /** The patched spec. */
  readonly manifest?: Manifest;
  readonly request?: Request;
  /** Something that the author asked for is not being applied, so the resource and the XR are not ready. */
  readonly holds?: true;
  /** The resource and the XR are not ready, but only while a finding that the input does not ignore blocks the resource. */
  readonly isUnreadyWhileBlocked?: true;
  readonly ready?: boolean;
  /** What to remember of the hold, which then goes on even if the mode becomes Audit. */
  readonly keptAs?: string;
  /** A person has approved that the provider creates the object in AWS anew. */
  readonly mayRecreate?: true;
  /** The resource is kept only until the guard would let it be deleted. */
  readonly opensGuard?: true;
}

export interface LogEntry {
  finding: Finding;
  edit?: Edit;
}

export interface ResourceState {
  readonly desired?: Manifest;
  readonly observed?: Manifest;
  /** Reads an observed connection detail. */
  readonly connectionDetail?: (name: string) => Uint8Array | undefined;
}

/** The blueprint entry and part that a resource was composed from. */
export interface Origin {
  readonly entry: string;
  readonly part: string;
  /** The fields of the identity that the entry sets for all its parts, and has found approved or unchanged. */
  readonly approves?: readonly string[];
  /** The path in the XR of the parameter that sets a field, if one does. */
  readonly parameterBehind?: (field: Field) => string | undefined;
}

/** One key of the composition: what the author wants there, what is there, and what the pass makes of the two. */
export class Resource {
  readonly observed: Manifest | undefined;
  readonly connectionDetail: (name: string) => Uint8Array | undefined;
  /** Undefined leaves the readiness that earlier steps set. */
  ready: boolean | undefined;
  /** What the input's `removed` says of the key: to delete what it stands for, or to leave that in AWS. */
  removal: 'destroy' | 'orphan' | undefined;
  /** The keys that the input's `moved` leads to from this one, in order. */
  movedTo: readonly string[] = [];
  /** The live object that `authored` is a copy of, if an earlier run of the function has kept it. */
  keptCopyOf: Manifest | undefined;
  /** The step's bookkeeping, which needs no finding. A mark that is undefined is left out. */
  marks: Readonly<Record<string, string | undefined>> | undefined;

  #authored: Manifest | undefined;
  #edited: Edit = {};
  #fate: Fate | undefined;
  #origin: Origin | undefined;
  readonly #log: LogEntry[] = [];

  constructor(
    readonly key: string,
    { desired, observed, connectionDetail = () => undefined }: ResourceState,
  ) {
    this.observed = observed;
    this.connectionDetail = connectionDetail;
    this.#authored = desired;
  }

  /** As an earlier step or a blueprint wrote it. */
  get authored(): Manifest | undefined {
    return this.#authored;
  }

  get origin(): Origin | undefined {
    return this.#origin;
  }

  /** What has been reported and edited so far in this pass, in order. */
  get log(): readonly Readonly<LogEntry>[] {
    return this.#log;
  }

  /** The spec with every patch so far, or the observed object if nothing composes it. Once decided, what is emitted. */
  get manifest(): Manifest {
    return this.#edited.manifest ?? this.#authored ?? this.observed ?? Manifest.of({});
  }

  /** `manifest` with the marks. */
  get marked(): Manifest {
    if (!this.marks) return this.manifest;
    return Object.entries(this.marks).reduce(
      (all, [name, value]) => all.with(['metadata', name === GUARDED_LABEL ? 'labels' : 'annotations', name], value),
      this.manifest,
    );
  }

  /** What the response has. A copy of a live object leaves other people's fields to them. */
  get emitted(): Manifest {
    const { marked, request } = this;
    const original = request?.original ?? this.keptCopyOf ?? (request && this.observed);
    return original?.isOfSameType(marked) ? withoutForeignFields(marked, original) : marked;
  }

  get request(): Request | undefined {
    return this.#edited.request;
  }

  /** Whether the resource is composed, and nothing has asked to keep or to retire it. */
  get isApplied(): boolean {
    return this.#authored !== undefined && !this.request;
  }

  /** Whether a rule may edit it. An object that an earlier run is moving has to stay the same under both of its keys. */
  get isEditable(): boolean {
    return this.isApplied && !(this.keptCopyOf && this.#authored?.annotation(MOVING_TO));
  }

  /** Whether nothing composes the key, and nothing has asked for it. */
  get isUnclaimed(): boolean {
    return !this.#authored && !this.request;
  }

  /**
   * Whether the observed resource is there to keep, and nobody has approved its deletion. Applying one that is being
   * deleted could create it again, empty, just after it has gone.
   */
  get mayBeKept(): boolean {
    const { observed } = this;
    if (!observed || observed.isBeingDeleted || this.removal) return false;
    return observed.annotation(ALLOW_DELETE) !== 'true' || observed.annotation(DELETE_VOID) !== undefined;
  }

  /** Undefined until the resolver has decided. */
  get fate(): Fate | undefined {
    return this.#fate;
  }

  get isEmitted(): boolean {
    return this.#fate === 'desired' || this.#fate === 'kept';
  }

  /** Whether something that the author asked for is being held back. */
  get isHeld(): boolean {
    return this.#edited.holds === true;
  }

  get isUnreadyWhileBlocked(): boolean {
    return this.#edited.isUnreadyWhileBlocked === true;
  }

  get keptAs(): string | undefined {
    return this.#edited.keptAs;
  }

  get mayRecreate(): boolean {
    return this.#edited.mayRecreate === true;
  }

  get opensGuard(): boolean {
    return this.#edited.opensGuard === true;
  }

  /** The finding that accounts for the provider's error. To explain an error outranks fixing it. */
  get errorHandling(): Finding | undefined {
    const that = (error: Finding['error']): LogEntry | undefined =>
      this.#log.find((one) => one.finding.error === error);
    return (that('explained') ?? that('fixed'))?.finding;
  }

  get isPaused(): boolean {
    return isPaused(this.#authored) || isPaused(this.observed);
  }

  /** No replacement, recreation or migration may start on such a resource. Repairs that keep it valid go on. */
  get isHandsOff(): boolean {
    const { observed } = this;
    const manifest = this.#authored ?? this.manifest;
    if (this.isPaused || forbidsChange(manifest)) return true;
    // Policies that a person set stay, unless the Composition states its own.
    const removable = observed && forbidsChange(observed) && !manifest.get(...POLICIES) && removableFields(observed);
    return Boolean(removable && !getIn(removable, POLICIES));
  }

  /** A parameter of what is emitted: from `forProvider`, else from `initProvider`. */
  get(field: string): Json | undefined {
    return this.manifest.parameter(field);
  }

  /** Makes this step the key's author. */
  compose(manifest: Manifest | undefined, origin: Origin | undefined): void {
    this.#authored = manifest;
    this.#origin = origin;
    this.#edited = { ...this.#edited, manifest: undefined };
  }

  /** Only the log calls this. Of two requests the first stands, unless the second risks less. */
  record(entry: LogEntry): void {
    this.#log.push(entry);
    if (!entry.edit) return;
    const { manifest = this.#edited.manifest, request, ready = this.ready, ...flags } = entry.edit;
    const rankOf = (one: Request | undefined): number => (one ? RISKIEST_FIRST.indexOf(one.to) : -1);
    const isSafer = rankOf(request) > rankOf(this.request);
    this.#edited = { ...this.#edited, ...flags, manifest, request: isSafer ? request : this.request };
    this.ready = ready;
  }

  /** Only the resolver calls this. */
  decide(fate: Fate, emitted: Manifest | undefined): void {
    this.#fate = fate;
    if (emitted) this.#edited = { ...this.#edited, manifest: emitted };
  }

  /** Takes back every edit and the decision. The findings stay. */
  reset(): void {
    this.#edited = {};
    this.#fate = this.ready = this.marks = undefined;
  }
}

function forbidsChange(manifest: Manifest): boolean {
  return !allows(manifest, 'Create') || !allows(manifest, 'Update');
}

export type ObservedResource = Resource & { readonly observed: Manifest };

export function isObserved(resource: Resource): resource is ObservedResource {
  return resource.observed !== undefined;
}

/** A resource that is terminating can still report Ready. */
export function isAvailable({ observed }: Resource): boolean {
  return observed?.isReady === true && !observed.isBeingDeleted;
}
