import { EXTERNAL_CREATE_PREFIX, PAUSED, PREFIX } from './annotations.ts';
import { Condition } from './condition.ts';
import {
  asNumber,
  asObject,
  asText,
  mapFields,
  omit,
  pick,
  put,
  setIn,
  textsIn,
  type Json,
  type JsonObject,
  type Path,
} from './json.ts';
import { parseAwsApi, type AwsApi, type Kind } from './kinds.ts';
import { pathThroughBlocks } from './shapes.ts';
import { NOTHING, PlainSource, type Source } from './source.ts';

export const FOR_PROVIDER = ['spec', 'forProvider'];
export const INIT_PROVIDER = ['spec', 'initProvider'];
const AUTHORED_METADATA = ['name', 'generateName', 'namespace', 'labels', 'annotations'];

/** The methods of a manifest that read a field. */
export type Section = 'parameter' | 'forProvider' | 'initProvider' | 'atProvider';

/**
 * One Kubernetes object. It never changes: the `with` methods return another, or this one if nothing differs.
 * A `field` is a dotted path such as `ecsTarget.taskDefinitionArn`, whose blocks may be lists or objects.
 */
export class Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  /** Undefined unless this is one of the AWS provider's managed resources. */
  readonly aws: AwsApi | undefined;
  // Every rule asks every resource the same few things, so the way to each is taken once.
  #type: string | undefined;
  #isBeingDeleted: boolean | undefined;
  #isPaused: boolean | undefined;
  #reportedOtherwise: readonly string[] | undefined;
  #metadata: Source | undefined;
  #spec: Source | undefined;
  #forProvider: Source | undefined;
  #initProvider: Source | undefined;
  #atProvider: Source | undefined;
  #annotations: Source | undefined;
  #labels: Source | undefined;
  #managedFields: readonly Source[] | undefined;
  #policies: readonly string[] | undefined;
  #optionAnnotations: readonly string[] | undefined;
  #conditions: readonly Condition[] | undefined;
  #unapplied: { readonly to: Manifest; readonly parameters: JsonObject } | undefined;

  constructor(
    readonly source: Source,
    /** Stands in for the source's, so that a new label or annotation leaves the rest undecoded. */
    readonly editedMetadata?: JsonObject,
  ) {
    this.apiVersion = asText(source.field('apiVersion')) ?? '';
    this.kind = asText(source.field('kind')) ?? '';
    this.aws = parseAwsApi(this.apiVersion);
  }

  static of(object: JsonObject): Manifest {
    return new Manifest(new PlainSource(object));
  }

  is({ service, kind }: Kind): boolean {
    return this.kind === kind && this.aws?.service === service;
  }

  isAnyOf(kinds: readonly Kind[]): boolean {
    for (const kind of kinds) if (this.is(kind)) return true;
    return false;
  }

  get group(): string {
    return this.apiVersion.slice(0, Math.max(this.apiVersion.indexOf('/'), 0));
  }

  /** `Kind.group`, which is the same in every version. */
  get type(): string {
    return (this.#type ??= this.group ? `${this.kind}.${this.group}` : this.kind);
  }

  isOfSameType(other: Manifest | undefined): boolean {
    return this.kind === other?.kind && (this.apiVersion === other.apiVersion || this.group === other.group);
  }

  get(...path: Path): Json | undefined {
    const { source, editedMetadata: metadata } = this;
    if (metadata && path.length === 0) return { ...asObject(source.read(path)), metadata };
    if (path.length > 1 && path[0] === 'spec') return this.spec.read(path, 1);
    if (path.length > 1 && path[0] === 'metadata') return this.metadata.read(path, 1);
    return metadata && path[0] === 'metadata' ? metadata : source.read(path);
  }

  /** `forProvider`, less what the live object has already. On a healthy resource that leaves little. */
  unappliedTo(live: Manifest | undefined): JsonObject {
    if (!live) return asObject(this.stated.read([])) ?? {};
    if (this.#unapplied?.to !== live) {
      const parameters: JsonObject = {};
      for (const name of this.stated.keysUnlike(live.stated, 'ignore'))
        put(parameters, name, this.stated.field(name) ?? null);
      this.#unapplied = { to: live, parameters };
    }
    return this.#unapplied.parameters;
  }

  /** The top-level parameters that `atProvider` has, but not just as the spec does. */
  get reportedOtherwise(): readonly string[] {
    const { stated, reported } = this;
    return (this.#reportedOtherwise ??= stated
      .keysUnlike(reported, 'count')
      .filter((name) => reported.field(name) !== undefined));
  }

  text(...path: Path): string | undefined {
    return asText(this.get(...path));
  }

  toJSON(): JsonObject {
    return asObject(this.get()) ?? {};
  }

  /** Undefined unless this is a Secret. */
  get decodedData(): JsonObject | undefined {
    const decode = (value: Json): Json => (typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value);
    return this.kind === 'Secret' ? mapFields(asObject(this.get('data')), decode) : undefined;
  }

  /** Every string outside `metadata` and `status`, with a Secret's data decoded. */
  get texts(): string[] {
    return [...textsIn(omit(this.toJSON(), ['metadata', 'status'])), ...textsIn(this.decodedData)];
  }

  /** An observed object as it can be applied again. Every top-level field stays, since a Secret has no `spec`. */
  asDesired(): Manifest {
    const metadata = pick(asObject(this.get('metadata')), AUTHORED_METADATA);
    const createRecords = this.annotationsUnder(EXTERNAL_CREATE_PREFIX);
    if (createRecords.length > 0) metadata.annotations = omit(this.annotations, createRecords);
    return Manifest.of({ ...omit(this.toJSON(), ['status']), metadata });
  }

  get name(): string | undefined {
    return asText(this.metadata.field('name'));
  }

  get namespace(): string | undefined {
    return asText(this.metadata.field('namespace'));
  }

  /** What finds the object in a cluster. */
  get typeAndName(): { apiVersion: string; kind: string; name?: string; namespace?: string } {
    const { apiVersion, kind, name, namespace } = this;
    return { apiVersion, kind, name, namespace };
  }

  get generation(): number | undefined {
    return asNumber(this.metadata.field('generation'));
  }

  /** Whether Synced is about an earlier spec. The provider can leave its generation out for good, so that counts as current. */
  get isSyncedStale(): boolean {
    return (this.condition('Synced')?.observedGeneration ?? Infinity) < (this.generation ?? 0);
  }

  get labels(): JsonObject {
    return asObject(this.metadata.field('labels')) ?? {};
  }

  label(name: string): string | undefined {
    return asText((this.#labels ??= this.metadata.child('labels')).field(name));
  }

  get annotations(): JsonObject {
    return asObject(this.metadata.field('annotations')) ?? {};
  }

  annotationsUnder(prefix: string): readonly string[] {
    return this.annotated.keys(prefix);
  }

  annotation(name: string): string | undefined {
    return asText(this.annotated.field(name));
  }

  /** The annotations that set a rule's option. The function's own marks have no dot after the prefix. */
  get optionAnnotations(): readonly string[] {
    return (this.#optionAnnotations ??= this.annotationsUnder(PREFIX).filter((name) =>
      name.includes('.', PREFIX.length),
    ));
  }

  /** Whether such a manager wrote a field that is in no list. Undefined if the object has no `managedFields`. */
  isWrittenBy(isManager: (name: string) => boolean, path: readonly string[]): boolean | undefined {
    const entries = (this.#managedFields ??= this.metadata.items('managedFields'));
    if (entries.length === 0) return undefined;
    // Every field in `fieldsV1` is an object, so none has to be decoded.
    const hasField = (entry: Source): boolean =>
      path.reduce((set, name) => set.child(`f:${name}`), entry.child('fieldsV1')) !== NOTHING;
    return entries.some((entry) => isManager(asText(entry.field('manager')) ?? '') && hasField(entry));
  }

  get isPaused(): boolean {
    return (this.#isPaused ??= this.annotation(PAUSED) === 'true');
  }

  get isBeingDeleted(): boolean {
    return (this.#isBeingDeleted ??= asText(this.metadata.field('deletionTimestamp')) !== undefined);
  }

  condition(type: string): Condition | undefined {
    this.#conditions ??= this.source.child('status').items('conditions').map(toCondition);
    for (const condition of this.#conditions) if (condition.type === type) return condition;
    return undefined;
  }

  /** The management policies as listed. The API server defaults them to `['*']`. */
  get policies(): readonly string[] {
    if (this.#policies) return this.#policies;
    // The first API version of a provider-kubernetes Object joins them in one word, such as ObserveCreateUpdate.
    const joined = this.aws ? undefined : asText(this.spec.field('managementPolicy'));
    const listed = joined?.startsWith('Observe') ? joined.split(/(?=[A-Z])/) : this.spec.field('managementPolicies');
    return (this.#policies = Array.isArray(listed) ? listed.filter((policy) => typeof policy === 'string') : ['*']);
  }

  get deletionPolicy(): string | undefined {
    return asText(this.spec.field('deletionPolicy'));
  }

  get isReady(): boolean {
    return this.condition('Ready')?.status === 'True';
  }

  forProvider(field: string): Json | undefined {
    return fieldOf(this.stated, field);
  }

  initProvider(field: string): Json | undefined {
    return fieldOf((this.#initProvider ??= this.spec.child('initProvider')), field);
  }

  atProvider(field: string): Json | undefined {
    return fieldOf(this.reported, field);
  }

  /** What the provider would create the resource with: `forProvider`, else `initProvider`. */
  parameter(field: string): Json | undefined {
    return this.forProvider(field) ?? this.initProvider(field);
  }

  with(path: Path, value: Json | undefined): Manifest {
    if (this.get(...path) === value) return this;
    const metadata = path[0] === 'metadata' && asObject(setIn(this.get('metadata'), path, value, 1));
    if (!metadata) return Manifest.of(asObject(setIn(this.toJSON(), path, value)) ?? {});
    const edited = new Manifest(this.source, metadata);
    edited.#unapplied = this.#unapplied;
    return edited;
  }

  withAnnotation(name: string, value: string | undefined): Manifest {
    return this.with(['metadata', 'annotations', name], value);
  }

  /** Sets the field in `forProvider`, which outranks `initProvider`. Its blocks keep the shape they have. */
  withParameter(field: string, value: Json): Manifest {
    return this.withFieldOf(FOR_PROVIDER, field, value);
  }

  /** Sets each field in `forProvider`, or removes it from both sections if it is undefined. */
  withParameters(fields: JsonObject): Manifest {
    return Object.entries(fields).reduce<Manifest>(
      (edited, [field, value]) =>
        value === undefined ? edited.withoutParameter(field) : edited.withParameter(field, value),
      this,
    );
  }

  /** Removes the fields from both `forProvider` and `initProvider`. */
  withoutParameter(...fields: readonly string[]): Manifest {
    return fields.reduce<Manifest>(
      (rest, field) => rest.withFieldOf(FOR_PROVIDER, field, undefined).withFieldOf(INIT_PROVIDER, field, undefined),
      this,
    );
  }

  private withFieldOf(section: Path, field: string, value: Json | undefined): Manifest {
    const path = pathThroughBlocks((at) => this.source.read(at), section, field);
    return this.with(path, value);
  }

  private get metadata(): Source {
    return (this.#metadata ??= this.editedMetadata
      ? new PlainSource(this.editedMetadata)
      : this.source.child('metadata'));
  }

  private get annotated(): Source {
    return (this.#annotations ??= this.metadata.child('annotations'));
  }

  private get spec(): Source {
    return (this.#spec ??= this.source.child('spec'));
  }

  private get stated(): Source {
    return (this.#forProvider ??= this.spec.child('forProvider'));
  }

  private get reported(): Source {
    return (this.#atProvider ??= this.source.child('status').child('atProvider'));
  }
}

const toCondition = (source: Source): Condition => new Condition(source);

function fieldOf(section: Source, field: string): Json | undefined {
  return (field.includes('.') ? nestedFieldOf(section, field) : section.field(field)) ?? undefined;
}

function nestedFieldOf(section: Source, field: string): Json | undefined {
  return section.read(pathThroughBlocks((path) => section.read(path), [], field));
}
