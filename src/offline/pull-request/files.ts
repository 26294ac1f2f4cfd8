// What a pull request's files say of each object, before and after.
import { groupBy, groupByEach } from '../../model/collections.ts';
import { isEqual, keysIn, merge, type JsonObject } from '../../model/json.ts';
import { Manifest } from '../../model/manifest.ts';
import { idOf, titleOf, type Cluster } from '../cluster.ts';
import { unreadable, UsageError } from '../errors.ts';
import { DEFINING, FUNCTION } from './definitions.ts';

export interface Files {
  /** As they will be after the merge. */
  readonly paths: Cluster;
  readonly base: Base | undefined;
}

export interface Base {
  /** The objects in the files that parse. */
  readonly cluster: Cluster;
  readonly broken: readonly BrokenFile[];
}

export interface BrokenFile {
  readonly file: string;
  readonly text: string;
  /** The file, the line and the cause. */
  readonly fault: string;
}

/** An object that is applied or removed, by a file or by the XR that composes it. */
export interface Edit {
  readonly file: string;
  readonly wanted?: Manifest;
  readonly was?: Manifest;
  /** For a composed object, which has no old file: what its Composition last applied. */
  readonly wasApplied?: JsonObject;
  /** The change leaves its file alone, so it plans nothing, even if it is an example or differs from the cluster. */
  readonly isUnchanged?: boolean;
  /** If set, this decides whether the deletion is approved, and not the object's own annotation. */
  readonly isApproved?: boolean;
}

/** With one of these annotations, a deployment tool leaves an object in the cluster when its file goes. */
const NEVER_PRUNED = [
  ['argocd.argoproj.io/sync-options', /\bPrune=false\b/],
  ['kustomize.toolkit.fluxcd.io/prune', /^disabled$/],
  ['helm.sh/resource-policy', /^keep$/],
] as const;

/** An edit for each copy of an object in the paths, and one for each object that only the base has. */
export function editsIn({ paths, base }: Files): Edit[] {
  const [after, before] = [objectsIn(paths), base ? objectsIn(base.cluster) : []];
  if (base?.broken.length === 0 && before.length === 0)
    throw new UsageError('--base holds no Kubernetes object. For a first change, leave it out');
  const old = groupBy(before, ({ manifest }) => idOf(manifest));
  const stated = after.map(({ file, manifest }): Edit => {
    const copies = old.get(idOf(manifest)) ?? [];
    const isUnchanged = copies.some((one) => isEqual(one.manifest.toJSON(), manifest.toJSON()));
    return { file, wanted: manifest, was: copies[0]?.manifest, isUnchanged };
  });
  for (const { manifest } of after) old.delete(idOf(manifest));
  const removed = Array.from(old.values(), ([{ file, manifest }]) => ({ file, was: manifest }));
  const isPruned = ({ was }: Edit): boolean =>
    !NEVER_PRUNED.some(([name, sign]) => sign.test(was?.annotation(name) ?? ''));
  return [...stated, ...removed.filter(isPruned)];
}

/** Kustomize and Helm give a namespace even to the definitions, and the API server ignores it. */
function objectsIn({ members }: Cluster): { file: string; manifest: Manifest }[] {
  return members
    .filter(({ manifest }) => manifest.kind && manifest.name)
    .map(({ file, manifest }) => ({
      file,
      manifest: DEFINING.includes(manifest.type) ? manifest.with(['metadata', 'namespace'], undefined) : manifest,
    }));
}

/** The objects on each side of the change. Of two copies, the later counts. */
export function sidesOf(edits: readonly Edit[], cluster: Cluster): Record<'before' | 'after', Manifest[]> {
  const removed = new Set(edits.flatMap(({ wanted, was }) => (!wanted && was ? idOf(was) : [])));
  const unchanged = edits.flatMap(({ wanted, isUnchanged }) => (wanted && isUnchanged ? wanted : []));
  const applied = edits.flatMap(({ wanted, isUnchanged }) => {
    const [live] = wanted ? cluster.named(wanted.typeAndName) : [];
    if (!wanted || (isUnchanged && wanted.type !== FUNCTION)) return [];
    if (!live) return wanted;
    // A Function's file says how to run it here. A function that reads any other object sees its live status.
    if (isUnchanged) return wanted.with(['spec', 'package'], live.get('spec', 'package'));
    return DEFINING.includes(wanted.type) || live.get('data')
      ? wanted
      : Manifest.of(merge(live.toJSON(), wanted.toJSON()));
  });
  const leastAnnotatedFirst = applied.sort((a, b) => keysIn(a.annotations).length - keysIn(b.annotations).length);
  return {
    before: [...unchanged, ...edits.flatMap(({ was }) => was ?? []), ...cluster.objects],
    after: [...unchanged, ...cluster.objects.filter((one) => !removed.has(idOf(one))), ...leastAnnotatedFirst],
  };
}

/** The edits that change something, with one at most for a live object. `liveOf` finds what a file stands for. */
export function changesAmong(
  edits: readonly Edit[],
  cluster: Cluster,
  liveOf: (object: Manifest) => Manifest[],
): Edit[] {
  const namesOf = (edit: Edit): string[] =>
    [edit.wanted ?? edit.was ?? []]
      .flat()
      .flatMap((one) => (DEFINING.includes(one.type) ? one : liveOf(one)))
      .map(idOf);
  const superseded = new Set<Edit>();
  for (const rivals of groupByEach(edits, namesOf).values()) {
    // Beside a file that gives the namespace, an untouched one without any is an example.
    const isExact = rivals.some(({ wanted, was }) => (wanted ?? was)?.namespace);
    const stated = rivals.filter(({ wanted, isUnchanged }) => wanted && !(isExact && isUnchanged && !wanted.namespace));
    refuseCopies(stated);
    // A file that gains or loses its namespace still stands for the same live object.
    if (stated.length > 0) for (const edit of rivals.filter(({ wanted }) => !wanted)) superseded.add(edit);
  }
  const changes = edits.filter((edit) => !edit.isUnchanged && !superseded.has(edit));

  // Kubernetes deletes what is in a namespace with it.
  const removed = changes.filter(({ wanted }) => !wanted);
  const namespaces = new Map(removed.flatMap(({ file, was }) => (was?.type === 'Namespace' ? [[was.name, file]] : [])));
  const contents = cluster.members.flatMap(({ manifest, owner }): Edit[] => {
    const file = owner ? undefined : namespaces.get(manifest.namespace);
    return file && manifest.aws ? [{ file, was: manifest, isApproved: false }] : [];
  });
  return [...changes.filter(({ wanted }) => wanted), ...contents, ...removed];
}

function refuseCopies(stated: readonly Edit[]): void {
  const changed = stated.find(({ isUnchanged }) => !isUnchanged);
  const object = changed?.wanted;
  const isRival = ({ wanted }: Edit): boolean =>
    wanted !== object &&
    (object?.type !== FUNCTION || !isEqual(wanted?.get('spec', 'package'), object.get('spec', 'package')));
  const other = stated.find(isRival);
  if (object && other)
    throw unreadable(
      other.file,
      `${titleOf(object)} is also in ${changed.file}, and differs. Give only the paths of one cluster, with any patches applied`,
    );
}
