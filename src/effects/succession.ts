// Two managed resources can stand for one object in AWS, as after a rename.
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { isInAws } from '../aws/existence.ts';
import { typeOf } from '../aws/facts/index.ts';
import {
  asLive,
  namesInAws,
  providerConfigOf,
  refersToOtherParent,
  samenessOf,
  type Named,
  type Sameness,
} from '../aws/identity.ts';
import { holdsData } from '../aws/kinds.ts';
import { EXTERNAL_NAME, MOVING_TO } from '../model/annotations.ts';
import { cached, groupBy, groupByEach } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import { isUnrendered, keysIn, sortedJson } from '../model/json.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { statedInside } from '../model/wrappers.ts';
import { mayContainData } from './data.ts';

export interface Succession {
  /** The other keys that stand for the same object in AWS. */
  readonly successors: readonly Resource[];
  /** A key with the same name in AWS, which still has another object, or an unresolved reference to its parent. */
  readonly possibleSuccessor?: Resource;
}

/** Whether the author wants a resource here that the cluster does not have yet. */
export function isNew({ authored, observed }: Resource): boolean {
  return authored !== undefined && !authored.isOfSameType(observed);
}

export function isNamesake(observed: Manifest, { type, name, namespace }: Manifest): boolean {
  return type === observed.type && name === observed.name && (!namespace || namespace === observed.namespace);
}

/** `outlivesKey` tells the resources that stay although nothing composes them. */
export function successionsOf(
  leaving: readonly ObservedResource[],
  resources: readonly Resource[],
  outlivesKey: (resource: ObservedResource) => boolean,
): (old: ObservedResource) => Succession {
  // A key stands for what its author names, and for what it has now if that stays: a new name may be held back.
  const claims = (leaving.length > 0 ? resources : []).flatMap((resource) => {
    const { authored, observed, request } = resource;
    const stays =
      isObserved(resource) &&
      (request ? request.to !== 'retire' : authored ? !isNew(resource) : outlivesKey(resource) && resource.mayBeKept);
    const wanted = authored && {
      manifest: withoutCopiedName(authored, observed),
      observed: isNew(resource) ? undefined : observed,
    };
    const live = stays ? asLive(resource.observed) : undefined;
    return [wanted, live].flatMap((claim) => (claim ? { ...claim, resource } : []));
  });
  const byName = groupByEach(claims, namesInAws);
  const named = new Map(
    leaving.map((old) => {
      const names = namesInAws(asLive(old.observed));
      const rivals = names.flatMap((name) => byName.get(name) ?? []).filter((one) => one.manifest !== old.observed);
      const those = (sameness: Sameness): Resource[] => [
        ...new Set(rivals.filter((claim) => samenessTo(old.observed, claim) === sameness).map((one) => one.resource)),
      ];
      const isFree = (one: Resource): boolean =>
        one === old || !isObserved(one) || mayStandFor(one, old.observed, names);
      const same = those('same');
      const possibleSuccessor = same.find((one) => !isFree(one)) ?? those('unresolved')[0];
      return [old, { successors: same.filter(isFree), possibleSuccessor }];
    }),
  );

  // A bucket's access block is named after the bucket and moves with it, but a new one has no name until it exists.
  const movingData = leaving.filter((old) => holdsData(old.observed) && named.get(old)?.successors.length);
  const movingNames = new Set(movingData.flatMap(({ observed }) => observed.annotation(EXTERNAL_NAME) ?? []));
  const unnamed = (movingNames.size > 0 ? resources : []).filter((one) => {
    const { authored: manifest, observed } = one;
    return manifest && (isNew(one) || !isInAws(observed)) && !namesInAws({ manifest }).length;
  });
  const withSameParent = finderByParent(unnamed);
  return (old) => {
    const { observed } = old;
    const { successors = [], possibleSuccessor } = named.get(old) ?? {};
    const isAttached = !holdsData(observed) && movingNames.has(observed.annotation(EXTERNAL_NAME) ?? '');
    return { successors: [...successors, ...(isAttached ? withSameParent(observed) : [])], possibleSuccessor };
  };
}

/** function-patch-and-transform copies the observed name, and Crossplane would not generate that one again. */
function withoutCopiedName(authored: Manifest, observed: Manifest | undefined): Manifest {
  const isCopied = observed?.text('metadata', 'generateName') !== undefined && authored.name === observed.name;
  return isCopied && !authored.isOfSameType(observed) ? authored.with(['metadata', 'name'], undefined) : authored;
}

/** For an old resource that is named after its parent. A blank may be a parent that its template cannot see yet. */
function finderByParent(added: readonly Resource[]): (old: Manifest) => Resource[] {
  const indexes = new Map<string, Map<string | undefined, Resource[]>>();
  return (old) => {
    const fields = keysIn(old.get(...FOR_PROVIDER))
      .filter((field) => old.forProvider(field) === old.annotation(EXTERNAL_NAME))
      .flatMap((field) => [field, `${field}Ref`, `${field}Selector`]);
    const statedBy = (manifest: Manifest): string[] =>
      fields.flatMap((field) => {
        const value = manifest.parameter(field);
        return isUnrendered(value) ? [] : sortedJson({ [field]: value });
      });
    // Comparing every old resource with every new one would be quadratic.
    const index = cached(indexes, [typeOf(old), ...fields].join(), () =>
      groupBy(
        added.filter(({ manifest }) => typeOf(manifest) === typeOf(old)),
        ({ manifest }) => statedBy(manifest)[0],
      ),
    );
    const stated = statedBy(old);
    const candidates = stated.flatMap((first) => index.get(first) ?? []);
    const agreeing = candidates.filter(({ manifest }) => statedBy(manifest).every((one) => stated.includes(one)));
    return [...agreeing, ...(index.get(undefined) ?? [])];
  };
}

/** The new key under which each resource can go on as the same Kubernetes object. No key gets two. */
export function heirsOf(
  leaving: readonly ObservedResource[],
  composition: Composition,
  successionOf: (old: ObservedResource) => Succession,
): Map<ObservedResource, Resource> {
  const byName = groupBy(leaving.length > 0 ? composition.resources : [], ({ authored }) => authored?.name);
  const byKey = (keys: readonly string[]): Resource[] => keys.flatMap((key) => composition.get(key) ?? []);
  const named = (old: ObservedResource): Resource[] =>
    (byName.get(old.observed.name ?? '') ?? []).filter(
      ({ authored }) => authored && isNamesake(old.observed, authored),
    );
  const adopting = (old: ObservedResource): readonly Resource[] => {
    const { successors } = successionOf(old);
    return successors.length === 1 ? successors : [];
  };
  const byWrapped = groupBy(leaving.length > 0 ? composition.resources : [], ({ authored }) => wrappedDataOf(authored));
  const wrapping = (old: ObservedResource): Resource[] => {
    const wrapped = wrappedDataOf(old.observed);
    return wrapped ? (byWrapped.get(wrapped) ?? []) : [];
  };
  // The strongest claim comes first. A TaskDefinition's own rule deals with its name.
  const claims = [
    (old: ObservedResource) => byKey([old.observed.annotation(MOVING_TO) ?? []].flat()),
    (old: ObservedResource) => byKey(old.movedTo),
    (old: ObservedResource) => (hasRevisions(old.observed) ? [] : named(old)),
    adopting,
    wrapping,
  ];

  const heirs = new Map<ObservedResource, Resource>();
  const taken = new Set<Resource>();
  for (const claimantsOf of claims) {
    for (const old of leaving.filter((one) => !heirs.has(one) && !one.observed.isBeingDeleted)) {
      const heir = claimantsOf(old).find((one) => !taken.has(one) && canInherit(one, old.observed));
      if (!heir) continue;
      heirs.set(old, heir);
      taken.add(heir);
    }
  }
  return heirs;
}

/** The same for two Objects that name one resource with data. To delete either of them would delete that. */
function wrappedDataOf(object: Manifest | undefined): string | undefined {
  const wrapped = statedInside(object);
  if (!object || !wrapped?.name || !mayContainData(wrapped)) return undefined;
  return JSON.stringify([providerConfigOf(object), wrapped.type, wrapped.namespace, wrapped.name]);
}

function canInherit({ authored, observed }: Resource, old: Manifest): boolean {
  return old.isOfSameType(authored) && (!observed || isNamesake(old, observed));
}

/** False while the key has a resource that stands for something else, since the change to that may be held. */
function mayStandFor({ observed }: ObservedResource, old: Manifest, names: readonly string[]): boolean {
  return typeOf(observed) === typeOf(old) && namesInAws(asLive(observed)).some((name) => names.includes(name));
}

function samenessTo(old: Manifest, claim: Named): Sameness {
  const sameness = samenessOf(asLive(old), claim);
  // A namesake cannot be created beside the old resource, so its reference would never be resolved.
  if (sameness !== 'unresolved' || !isNamesake(old, claim.manifest)) return sameness;
  return holdsData(old) || !refersToOtherParent(old, claim.manifest) ? 'same' : 'different';
}
