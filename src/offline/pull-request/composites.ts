// The XRs of a dump, and how a claim or a file leads to one.
import { groupBy } from '../../model/collections.ts';
import { Manifest } from '../../model/manifest.ts';
import { claimOf, hasKey, idOf, isOutermostXrOf, type Cluster } from '../cluster.ts';
import { definedType, XRD, type Definitions } from './definitions.ts';

export class Composites {
  /** Those in the dump, and those that only its resources name. */
  readonly #all: readonly Manifest[];
  /** Those that no other XR composes. */
  readonly outermost: readonly Manifest[];
  readonly #undumped = new Set<Manifest>();
  readonly #types: ReadonlySet<string>;
  readonly #byName: ReadonlyMap<string, readonly Manifest[]>;
  readonly #byClaim: ReadonlyMap<string | undefined, readonly Manifest[]>;

  constructor(
    private readonly cluster: Cluster,
    private readonly definitions: readonly Definitions[],
  ) {
    const composed = cluster.members.filter((one) => hasKey(one) && one.owner?.kind);
    // An owner reference has no namespace, and a cluster-scoped XR may compose in any.
    for (const [{ manifest, owner }] of groupBy(composed, ({ owner }) => owner && idOf(owner)).values()) {
      if (owner && cluster.named(owner.typeAndName).length === 0) this.#undumped.add(withClaimOf(manifest, owner));
    }
    const chosen = cluster.objects.filter(
      (one) => !one.get('spec', 'resourceRef') && (one.get('spec', 'compositionRef') ?? one.get('spec', 'crossplane')),
    );
    this.#types = new Set([...composed.flatMap(({ owner }) => owner ?? []), ...chosen].map(({ type }) => type));

    const dumped = cluster.members.filter(({ manifest }) => this.isXr(manifest) && !manifest.isBeingDeleted);
    this.#all = [...dumped.map(({ manifest }) => manifest), ...this.#undumped];
    const nested = new Set(dumped.filter((one) => hasKey(one) && one.owner?.kind).map(({ manifest }) => manifest));
    this.outermost = this.#all.filter((xr) => !nested.has(xr));
    this.#byName = groupBy(this.#all, ({ type, name }) => `${type}/${name ?? ''}`);
    this.#byClaim = groupBy(this.#all, (xr) => xr.text('spec', 'claimRef', 'name'));
  }

  isXr(object: Manifest): boolean {
    return this.#types.has(object.type) || this.definitions.some((one) => one.definesXr(object));
  }

  isDumped(xr: Manifest): boolean {
    return !this.#undumped.has(xr);
  }

  /** The live XR that a file's XR or claim stands for. Without a namespace in the file, there may be several. */
  statedAs(object: Manifest): Manifest[] {
    if (!this.isXr(object)) return this.#claimedBy(object);
    const { type, name, namespace } = object;
    const named = this.#byName.get(`${type}/${name ?? ''}`) ?? [];
    return named.filter((xr) => !namespace || (xr.namespace ?? namespace) === namespace);
  }

  /** What a file's object is in the cluster: for a claim, its XR. */
  liveOf(object: Manifest): Manifest[] {
    const xrs = this.statedAs(object);
    return xrs.length > 0 ? xrs : this.cluster.named(object.typeAndName);
  }

  nestedIn(xr: Manifest): Manifest[] {
    return this.cluster
      .composedBy(xr)
      .flatMap(({ manifest }) => (this.isXr(manifest) && !manifest.isBeingDeleted ? manifest : []));
  }

  /** Deleting an XRD deletes all its XRs, and deleting a namespace deletes its XRs and claims. */
  deletedWith(object: Manifest): readonly Manifest[] {
    if (object.type === XRD) return this.#all.filter(({ type }) => type === definedType(object));
    const isInside = (xr: Manifest): boolean =>
      (xr.namespace ?? xr.text('spec', 'claimRef', 'namespace')) === object.name;
    return object.type === 'Namespace' ? this.outermost.filter(isInside) : [];
  }

  #claimedBy({ group, kind, name, namespace }: Manifest): Manifest[] {
    return (this.#byClaim.get(name ?? '') ?? []).filter((xr) => {
      const claimKind = xr.text('spec', 'claimRef', 'kind');
      // By convention a claim's kind is its XR's, less a prefix.
      const isOfKind =
        xr.group === group && xr.kind !== kind && (claimKind ? claimKind === kind : xr.kind.endsWith(kind));
      return isOfKind && (!namespace || xr.text('spec', 'claimRef', 'namespace') === namespace);
    });
  }
}

/** Crossplane labels every resource with the claim of the outermost XR. */
function withClaimOf(resource: Manifest, owner: Manifest): Manifest {
  const claim = isOutermostXrOf(resource, owner) && claimOf(resource);
  return claim ? owner.with(['spec', 'claimRef'], { ...claim }) : owner;
}
