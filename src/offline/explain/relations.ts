// How the objects of a dump hang together: what is part of what, and what cannot go on without what.
import { failuresOf } from '../../aws/errors.ts';
import { failedLinks, targetKind } from '../../aws/errors/references.ts';
import { referencesOf } from '../../effects/data.ts';
import { cached, groupBy } from '../../model/collections.ts';
import { asObject, isObject, type Json } from '../../model/json.ts';
import { FOR_PROVIDER, Manifest } from '../../model/manifest.ts';
import { isManagedResource } from '../../model/policies.ts';
import { claimOf, labelOf, matches, uidOf, type Cluster, type Named } from '../cluster.ts';
import { isCompositeOrClaim } from './composites.ts';
import { isPackage, packageProblem, serves } from './packages.ts';

export class Relations {
  readonly #parts = new Map<Manifest, Set<Manifest>>();
  readonly #missing = new Map<Manifest, Manifest[]>();
  readonly #wholes = new Map<Manifest, Manifest>();
  readonly #owners = new Map<Manifest, Manifest>();
  readonly #byKind: ReadonlyMap<string, readonly Manifest[]>;
  readonly #packages: readonly Manifest[];

  constructor(private readonly cluster: Cluster) {
    this.#byKind = groupBy(cluster.objects, ({ kind }) => kind);
    this.#packages = cluster.objects.filter((one) => isPackage(one) && packageProblem(one));
    for (const { manifest, owner } of cluster.members) {
      // The outermost XR carries the label that names itself.
      const isOutermost = !owner?.kind && owner?.name === manifest.name && isCompositeOrClaim(manifest);
      if (owner && !isOutermost) this.#owners.set(manifest, owner);
      const whole = owner && this.#find(owner);
      if (whole) this.#join(whole, manifest);
      for (const listed of listedParts(manifest)) {
        const part = this.#find(listed);
        if (part) this.#join(manifest, part);
        else cached(this.#missing, manifest, () => []).push(listed);
      }
    }
  }

  /** A claim's XR, an XR's resources, or a package's revisions. */
  partsOf(object: Manifest): Manifest[] {
    return [...(this.#parts.get(object) ?? [])];
  }

  partsAwaitedBy(object: Manifest): Manifest[] {
    return this.partsOf(object).filter((part) => object.isBeingDeleted || isPending(part));
  }

  /** The parts that the object lists and the dump lacks. */
  missingPartsOf(object: Manifest): readonly Manifest[] {
    return this.#missing.get(object) ?? [];
  }

  /** The XR that composes the object, whether or not the dump has it. */
  ownerOf(object: Manifest): Manifest | undefined {
    return this.#owners.get(object);
  }

  claimOf(object: Manifest): Named | undefined {
    return this.#lineage(object).map(claimOf).find(Boolean);
  }

  /** The object's name and those of all that it is part of. Labels tell of those that the dump lacks. */
  namesOf(object: Manifest): Named[] {
    return this.#lineage(object).flatMap((one) => {
      const names = [one.name, this.ownerOf(one)?.name, labelOf(one, 'composite')];
      const named = names.flatMap((name) => (name === undefined ? [] : { name, namespace: one.namespace }));
      return [named, claimOf(one) ?? []].flat();
    });
  }

  /** What the reference or selector that fails on a managed resource points at. */
  targetsOf(object: Manifest): Manifest[] {
    const unresolved = object.aws ? failuresOf(object) : [];
    return unresolved.flatMap((failure) => {
      const links = failedLinks(failure).flatMap((path) => [object.get(...FOR_PROVIDER, ...path)].flat());
      if (links.length === 0) return [];
      // Where the kind is not known, only the resource's own XR is searched.
      const kind = targetKind(failure);
      const candidates = kind ? (this.#byKind.get(kind) ?? []) : this.partsOf(this.#wholes.get(object) ?? object);
      return candidates.filter((one) => one !== object && links.some((link) => this.#pointsAt(link, object, one)));
    });
  }

  /** The unhealthy packages that the object needs. */
  packagesOf(object: Manifest): Manifest[] {
    return this.#packages.filter((one) => serves(one, object));
  }

  #pointsAt(link: Json | undefined, from: Manifest, target: Manifest): boolean {
    const { name, namespace = from.namespace, matchControllerRef } = asObject(link) ?? {};
    if (!isObject(link) || !target.aws || target.namespace !== namespace) return false;
    if (name !== undefined) return name === target.name;
    if (matchControllerRef === true && this.ownerOf(from)?.name !== this.ownerOf(target)?.name) return false;
    return matches(target, link);
  }

  #lineage(object: Manifest): Manifest[] {
    const lineage = new Set([object]);
    for (const one of lineage) lineage.add(this.#wholes.get(one) ?? one);
    return [...lineage];
  }

  #join(whole: Manifest, part: Manifest): void {
    cached(this.#parts, whole, () => new Set()).add(part);
    this.#wholes.set(part, whole);
  }

  #find(wanted: Manifest): Manifest | undefined {
    const uid = uidOf(wanted);
    return this.cluster.named(wanted.typeAndName).find((one) => uid === undefined || (uidOf(one) ?? uid) === uid);
  }
}

/** Whether the object is not yet Ready, or not yet gone. A kind such as ConfigMap has no readiness. */
export function isPending(object: Manifest): boolean {
  const hasReadiness = isManagedResource(object) || isCompositeOrClaim(object) || object.condition('Ready');
  return object.isBeingDeleted || (Boolean(hasReadiness) && !object.isReady);
}

/** A claim's XR, or what an XR composes. */
function listedParts(object: Manifest): Manifest[] {
  if (!isCompositeOrClaim(object)) return [];
  const { apiVersion, kind, name } = asObject(object.get('spec', 'resourceRef')) ?? {};
  return name ? [Manifest.of({ apiVersion, kind, metadata: { name } })] : referencesOf(object);
}
