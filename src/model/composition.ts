import { cached } from './collections.ts';
import type { Composite } from './composite.ts';
import { compareText } from './json.ts';
import type { Kind } from './kinds.ts';
import type { Manifest } from './manifest.ts';
import { Resource } from './resource.ts';

/** Objects in the cluster that the function asks Crossplane for, by name or by labels. */
export interface Requirement {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly namespace?: string;
}

/** While a resource is replaced, earlier steps see nothing under its key, and may stop rendering what depends on it. */
export interface Gap {
  /** The rule that reports on it. */
  readonly rule: string;
  /** The key that earlier steps read. It may be neither desired nor observed. */
  readonly resource: Resource;
  /** Whether the new resource is Ready, so that only the XR's status may still lag. */
  readonly isReady: boolean;
  readonly hasFailed: boolean;
  /** Whether the new resource carries a count of passes. `ifMissed` leaves that to whether anything depends on it. */
  readonly counted: 'always' | 'ifMissed' | 'never';
  /** Whether the new resource may get the name of a terminating one, which would obey its deletion policy. */
  readonly mayReuseName?: boolean;
  /** Whether the new resource cannot be created while this removed one stays. */
  readonly collidesWith?: (removed: Manifest) => boolean;
  /** What to do if the gap does not end by itself. */
  readonly wayOut?: string;
}

/** One XR and everything that is desired or observed for it. */
export class Composition {
  /** By name. Crossplane calls again with what they match, and uses only the last response. */
  readonly requirements = new Map<string, Requirement>();
  /** Rules open them, and the resolver keeps what they hide. */
  gaps: Gap[] = [];
  readonly #byKey: Map<string, Resource>;
  readonly #indexes = new Map<unknown, unknown>();
  #sorted: readonly Resource[] | undefined;

  constructor(
    readonly composite: Composite,
    resources: readonly Resource[],
    private readonly fetched: (name: string, requirement: Requirement) => readonly Manifest[] | undefined = () => [],
  ) {
    this.#byKey = new Map(resources.map((resource) => [resource.key, resource]));
  }

  /** Sorted by key, because Crossplane sends its maps in a different order on every call. */
  get resources(): readonly Resource[] {
    return (this.#sorted ??= [...this.#byKey.values()].sort((a, b) => compareText(a.key, b.key)));
  }

  get(key: string): Resource | undefined {
    return this.#byKey.get(key);
  }

  /** The resource under a key, which is added, undesired, if there is none. */
  ensure(key: string): Resource {
    const existing = this.#byKey.get(key);
    if (existing) return existing;
    const added = new Resource(key, {});
    this.add([added]);
    return added;
  }

  add(resources: readonly Resource[]): void {
    for (const resource of resources) this.#byKey.set(resource.key, resource);
    if (resources.length > 0) this.#sorted = undefined;
  }

  remove(resources: readonly Resource[]): void {
    for (const { key } of resources) this.#byKey.delete(key);
    if (resources.length > 0) this.#sorted = undefined;
  }

  /** Moves a blueprint's part to another key. */
  rekey(from: Resource, to: Resource, manifest: Manifest): void {
    const { origin } = from;
    from.compose(undefined, undefined);
    to.compose(manifest, origin);
  }

  /** Takes back all that the rules and the resolver have done. */
  reset(): void {
    this.gaps = [];
    this.composite.desired = this.composite.authored;
    for (const resource of this.resources) resource.reset();
  }

  /** Undefined until Crossplane has fetched them, or if it cannot. */
  require(name: string, requirement: Requirement): readonly Manifest[] | undefined {
    // Crossplane 1 ignores the namespace, and to get a namespaced object without one fails the pipeline.
    if (requirement.name && requirement.namespace && this.composite.crossplaneVersion === 1) return undefined;
    this.requirements.set(name, requirement);
    return this.fetched(name, requirement);
  }

  /** Objects of a composed resource's kind, in the namespace that Crossplane gives that. */
  requireLike(name: string, like: Manifest, labels: Requirement['labels']): readonly Manifest[] | undefined {
    const { apiVersion, kind, aws } = like;
    const namespace = aws?.namespaced ? (this.composite.observed.namespace ?? like.namespace) : undefined;
    return this.require(name, { apiVersion, kind, labels, namespace });
  }

  get awaitsRequirements(): boolean {
    return [...this.requirements].some((one) => !this.fetched(...one));
  }

  /** An index over the composition, built once a pass. */
  indexed<Index>(build: (composition: Composition) => Index): Index {
    return cached(this.#indexes, build, () => build(this)) as Index;
  }

  /** What the author desires of these kinds, whether or not a rule has held it back. */
  authored(...kinds: readonly Kind[]): Resource[] {
    return this.resources.filter(({ authored }) => authored?.isAnyOf(kinds));
  }
}
