// A dump as a cluster: its managed resources, XRs and claims, and which XR composes what.
import { asAuthored } from '../aws/authorship.ts';
import { COMPOSITION_KEY } from '../model/annotations.ts';
import { groupBy } from '../model/collections.ts';
import type { Requirement } from '../model/composition.ts';
import {
  asList,
  asObject,
  asSet,
  asText,
  compareText,
  getIn,
  isObject,
  sortedJson,
  type Json,
  type JsonObject,
} from '../model/json.ts';
import { Manifest } from '../model/manifest.ts';
import { listOf } from '../model/prose.ts';
import { unreadable } from './errors.ts';
import { NO_XR, type Read, type Slot, type Stack } from './stack.ts';

export interface Document {
  readonly file: string;
  readonly object: JsonObject;
}

export interface Named {
  readonly name: string;
  readonly namespace?: string;
}

export interface Member extends Read {
  /** The type, name and UID of the XR that composes the object. It has no kind if only a label names it. */
  readonly owner: Manifest | undefined;
}

export class Cluster {
  /** Each object once, in an order that does not depend on the files. */
  readonly members: readonly Member[];
  #byName: ReadonlyMap<string | undefined, readonly Manifest[]> | undefined;
  #byKind: ReadonlyMap<string, readonly Manifest[]> | undefined;
  #byRoot: ReadonlyMap<string | undefined, readonly Member[]> | undefined;
  #byOwner: ReadonlyMap<string | undefined, readonly Member[]> | undefined;

  constructor(documents: readonly Document[]) {
    const all = documents.map(({ file, object }) => {
      const manifest = Manifest.of(object);
      return { file, manifest, owner: ownerOf(manifest) };
    });
    const byIdentity = [...groupBy(all, ({ manifest }) => identityOf(manifest))].sort(([a], [b]) => compareText(a, b));
    this.members = byIdentity.flatMap(([, copies]) => (copies.length > 1 ? latest(copies) : copies));
  }

  get objects(): Manifest[] {
    return this.members.map(({ manifest }) => manifest);
  }

  /** The AWS resources of each XR, and each standalone one by itself, with what their authors wrote as desired. */
  stacks(): Stack[] {
    const managed = this.members.filter(({ manifest }) => manifest.aws);
    const byXr = groupBy(managed, (member) => (member.owner ? identityOf(member.owner) : member));
    return Array.from(byXr.values(), (members) => ({ xr: members[0].owner ?? NO_XR, slots: asDumped(members) }));
  }

  find(xr: Manifest): Manifest | undefined {
    return this.objects.find((one) => standsFor(one, xr));
  }

  ofKind(kind: string): readonly Manifest[] {
    this.#byKind ??= groupBy(this.objects, (one) => one.kind);
    return this.#byKind.get(kind) ?? [];
  }

  /** Without a namespace, those of every namespace. */
  named({ apiVersion, kind, name, namespace }: Requirement): Manifest[] {
    this.#byName ??= groupBy(this.objects, (one) => one.name);
    const wanted = Manifest.of({ apiVersion, kind, metadata: { name, namespace } });
    return name ? (this.#byName.get(name) ?? []).filter((one) => standsFor(one, wanted)) : [];
  }

  /** Whether an owner reference names the XR. */
  hasResourcesOf(xr: Manifest): boolean {
    return this.members.some(({ owner }) => standsFor(owner, xr));
  }

  /** Sorts the objects into those that may be the XR's and another XR's. Files for `crossplane render` have no owner references, so labels count too. */
  resourcesOf(xr: Manifest): { own: Member[]; foreign: Member[] } {
    const others = this.members.filter(({ manifest }) => !standsFor(manifest, xr));
    const possible = others.filter(({ manifest, owner }) =>
      owner?.kind ? standsFor(owner, xr) : !isInOtherNamespace(manifest, xr),
    );
    const root = labelOf(xr, 'composite') ?? xr.name;
    const rootOf = ({ owner }: Member): string | undefined => (owner && !owner.kind ? owner.name : root);
    // A file with one XR's resources is meant for this XR, which may be nested or have another name in the cluster.
    const isMixed = new Set(possible.filter(hasKey).map(rootOf)).size > 1;
    const own = new Set(possible.filter((one) => !isMixed || rootOf(one) === root));
    return { own: [...own], foreign: others.filter((one) => !own.has(one)) };
  }

  /** A claim's XR has a generated name, which no repository knows. Given the claim, or an XR named like it, finds that XR. */
  compositeClaimedBy(stated: Manifest): Manifest | undefined {
    if (this.hasResourcesOf(stated)) return undefined;
    const { name = stated.name, namespace = stated.namespace } = claimOf(stated) ?? {};
    const boundKind = stated.text('spec', 'resourceRef', 'kind') ?? stated.kind;
    const claimed = this.members.filter(({ manifest, owner }) => {
      // By convention a claim's kind is its XR's, less a prefix.
      if (labelOf(manifest, 'claim-name') !== name || !owner?.kind.endsWith(boundKind)) return false;
      const isInNamespace = namespace === undefined || labelOf(manifest, 'claim-namespace') === namespace;
      return isInGroup(owner, stated) && isOutermostXrOf(manifest, owner) && isInNamespace;
    });
    const [first] = claimed;
    if (!first) return undefined;
    const names = new Set(claimed.map(({ owner }) => owner?.name ?? ''));
    if (names.size > 1) {
      const cause = `${listOf(names)} each have a claim named ${name ?? ''}. Give the XR one of those names`;
      throw unreadable(first.file, cause);
    }
    return stated
      .with(['kind'], first.owner?.kind)
      .with(['metadata', 'name'], first.owner?.name)
      .with(['metadata', 'namespace'], undefined);
  }

  /** What an XR composes, and what its nested XRs compose in turn. Kubernetes deletes these together with the XR. */
  within(xr: Manifest): Manifest[] {
    const found = new Set([xr]);
    for (const parent of found) for (const { manifest } of this.composedBy(parent)) found.add(manifest);
    return [...found].slice(1);
  }

  composedBy(xr: Manifest): Member[] {
    this.#byOwner ??= groupBy(this.members, ({ owner }) => owner?.name);
    return (this.#byOwner.get(xr.name) ?? []).filter(({ owner }) => standsFor(owner, xr));
  }

  /** Whether the dump has the resources of one of the XR's nested XRs, but not that nested XR. */
  lacksNestedXrOf(xr: Manifest): boolean {
    this.#byRoot ??= groupBy(this.members, ({ manifest }) => labelOf(manifest, 'composite'));
    const nested = (this.#byRoot.get(xr.name) ?? []).filter(
      ({ manifest, owner }) => owner?.name !== xr.name && !isInOtherNamespace(manifest, xr),
    );
    const reached = new Set(this.within(xr));
    return nested.some(({ manifest }) => !reached.has(manifest));
  }
}

/** Only `managedFields` shows who wrote a field, and kubectl leaves those out by default. */
export function hidesAuthors(manifest: Manifest): boolean {
  return !manifest.get('metadata', 'managedFields');
}

export function hasKey({ manifest }: Read): boolean {
  return manifest.annotation(COMPOSITION_KEY) !== undefined;
}

export const idOf = ({ type, namespace, name }: Manifest): string => [type, namespace, name].join('/');

export const uidOf = (manifest: Manifest | undefined): string | undefined => manifest?.text('metadata', 'uid');

export function titleOf({ kind, namespace, name = '' }: Manifest): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`.trim();
}

/** The UID tells apart the dumps of two clusters. A rendered resource has no UID, and may have only its key. */
function identityOf(manifest: Manifest): string {
  const { group, kind, namespace, name } = manifest;
  const instance = uidOf(manifest) ?? manifest.annotation(COMPOSITION_KEY);
  return [group, kind, namespace, name, instance].join('/');
}

/** Dumps overlap, so of two states of one object the later counts. If neither is known to be later, both stay. */
function latest(copies: readonly Member[]): Member[] {
  const versionOf = ({ manifest }: Read): number => Number(manifest.get('metadata', 'resourceVersion')) || 0;
  const distinct = asSet(copies, ({ manifest }) => sortedJson(manifest)).sort((a, b) => versionOf(b) - versionOf(a));
  return distinct.every(versionOf) ? distinct.slice(0, 1) : distinct;
}

/** Every object gets a slot, so that none goes unchecked. A terminating predecessor leaves its key to its successor. */
function asDumped(members: readonly Member[]): Slot[] {
  const slots = new Map<string, Slot>();
  const liveFirst = members.toSorted((a, b) => Number(a.manifest.isBeingDeleted) - Number(b.manifest.isBeingDeleted));
  // Two states of one object share a slot, since they must not be taken for siblings.
  for (const observed of groupBy(liveFirst, (one) => (one.manifest.name ? identityOf(one.manifest) : one)).values()) {
    const [{ manifest }] = observed;
    const choices = [manifest.annotation(COMPOSITION_KEY) ?? manifest.name, identityOf(manifest)];
    const key = choices.find((one) => one && !slots.has(one)) ?? `#${slots.size}`;
    const desired = observed.map((one) => ({ file: one.file, manifest: asAuthored(one.manifest) }));
    slots.set(key, { key, desired, observed });
  }
  return [...slots.values()];
}

/** Crossplane labels what it composes with the name of the outermost XR, and with that XR's claim. */
export function labelOf(
  manifest: Manifest,
  name: 'composite' | 'claim-name' | 'claim-namespace' | 'composition-name',
): string | undefined {
  return manifest.label(`crossplane.io/${name}`);
}

/** The claim of an XR, or of the outermost XR that composes a resource. */
export function claimOf(manifest: Manifest): Named | undefined {
  const name = manifest.text('spec', 'claimRef', 'name') ?? labelOf(manifest, 'claim-name');
  const namespace = manifest.text('spec', 'claimRef', 'namespace') ?? labelOf(manifest, 'claim-namespace');
  return name === undefined ? undefined : { name, namespace };
}

export function isOutermostXrOf(resource: Manifest, xr: Manifest): boolean {
  return xr.name === (labelOf(resource, 'composite') ?? xr.name);
}

export function matches({ labels }: Manifest, selector: Json | undefined): boolean {
  const wanted = Object.entries(asObject(getIn(selector, ['matchLabels'])) ?? {});
  return wanted.every(([name, value]) => getIn(labels, [name]) === value);
}

/** The label names the outermost of nested XRs, so the controller's owner reference comes first. */
function ownerOf(manifest: Manifest): Manifest | undefined {
  const references = asList(manifest.get('metadata', 'ownerReferences')).filter(isObject);
  const { apiVersion, kind, name, uid } = references.find(({ controller }) => controller === true) ?? {};
  const named = asText(name) ?? labelOf(manifest, 'composite');
  if (named === undefined) return undefined;
  return Manifest.of({ apiVersion, kind, metadata: { name: named, namespace: manifest.namespace, uid } });
}

/** Whether an object or an owner is the XR. What it leaves unstated, such as a rendered XR's name, counts as equal. */
function standsFor(one: Manifest | undefined, xr: Manifest): boolean {
  if (one?.kind !== xr.kind) return false;
  return isInGroup(one, xr) && (one.name ?? xr.name) === xr.name && !isInOtherNamespace(one, xr);
}

function isInGroup(one: Manifest, xr: Manifest): boolean {
  return !one.apiVersion || one.group === xr.group;
}

function isInOtherNamespace({ namespace }: Manifest, xr: Manifest): boolean {
  return namespace !== undefined && (xr.namespace ?? namespace) !== namespace;
}
