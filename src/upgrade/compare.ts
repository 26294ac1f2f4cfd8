// What changes between two sets of CRDs, down to their versions. Crossplane leaves behind a CRD that the new release
// lacks, and the API server gives each name in a group to one CRD.
import { groupBy } from '../model/collections.ts';
import { compareText, type JsonObject } from '../model/json.ts';
import { kindKey, type Crd, type Origin, type Version } from './crd.ts';
import { breaking, CODES, warning, type Change, type Finding } from './finding.ts';
import { ownCrds } from './ownership.ts';
import { compareSchemas } from './schema.ts';

/** Orphan alone is not enough: namespaced kinds lack it, and a policy list with Delete overrides it. */
const ORPHAN = 'set `deletionPolicy: Orphan` and `managementPolicies: [Observe]`, or the one of them that the kind has';
const MOVE = 'Before upgrading, move Compositions and manifests to a version that both releases serve.';
const NO_MATCHES = 'Whatever names this apiVersion fails with "no matches for kind"';
const STAYS_UNHEALTHY = 'cannot change, so the new revision stays unhealthy until the old CRD is gone.';

/** The way past an old CRD that must go. Deleting a CRD deletes its objects, and so what they manage. */
const REPLACE_CRD = [
  'Before upgrading, save the objects: `kubectl get $CRD -A -o yaml > $CRD.yaml`. If there are none, go to step 4.',
  'Pause the composites and GitOps applications that create them.',
  `On each object, ${ORPHAN}. Then delete the objects while the old provider still runs. The cloud resources stay.`,
  "Upgrade, and only then run `kubectl delete crd $CRD`: the old revision would put it back. Restart the provider's pod once the new CRD is Established.",
  'Create the objects again, composed ones too, with their saved names and `crossplane.io/external-name`. Unpause.',
];

const replacing = ({ name }: Crd): Partial<Change> => ({ stopsProvider: true, crd: name, steps: REPLACE_CRD });

interface Comparison {
  /** Worst first. */
  findings: Finding[];
  /** FROM's CRDs: those of the provider that is upgraded, and the rest. */
  own: Crd[];
  foreign: Crd[];
}

/** Matches CRDs by group and kind, never by name: a changed name is what it must find. */
export function compareReleases(from: readonly Crd[], to: readonly Crd[], origin: Origin): Comparison {
  const own = new Set(ownCrds(from, to, origin));
  const successors = groupBy(to, kindKey);
  const before = new Map(from.map((crd) => [crd.name, crd]));
  const released = new Set(to.map(({ name }) => name));
  const leftovers = from.filter(({ name, stuckOn }) => !released.has(name) && stuckOn === undefined);
  const neighbours = groupBy([...leftovers, ...to], ({ group }) => group);

  const about = ({ group, kind }: Crd, changes: Iterable<Change>): Finding[] =>
    Array.from(changes, (change) => ({ ...change, group, kind }));
  const findings = [
    ...from.flatMap((crd) => about(crd, stuckToday(crd, own.has(crd)))),
    ...[...groupBy(own, kindKey)].flatMap(([key, crds]) => about(crds[0], compareKind(crds, successors.get(key)))),
    ...to.flatMap((crd) => about(crd, clashes(crd, before.get(crd.name), neighbours.get(crd.group) ?? [], released))),
  ];
  return { findings: findings.sort(worstFirst), own: [...own], foreign: from.filter((crd) => !own.has(crd)) };
}

function* stuckToday({ name, stuckOn }: Crd, isOwn: boolean): Iterable<Change> {
  if (stuckOn === undefined) return;
  const advice =
    "The cluster does not serve it today, and a provider that needs it crash-loops. `kubectl describe crd $CRD` tells why. If an older CRD holds its names, orphan and delete that CRD's objects first, and then that CRD.";
  const what = `has a CRD, ${name}, that is not Established (${stuckOn})`;
  yield (isOwn ? breaking : warning)('NotEstablished', what, advice, { stopsProvider: isOwn, crd: name });
}

function* compareKind(crds: readonly [Crd, ...Crd[]], successors: readonly Crd[] = []): Iterable<Change> {
  // A cluster that has been through a rename has two CRDs of one kind, and serves one.
  const served = crds.filter(({ stuckOn }) => stuckOn === undefined);
  const old = served.find((crd) => successors.some(({ name }) => name === crd.name)) ?? served[0] ?? crds[0];
  const next = successors.find(({ name }) => name === old.name) ?? successors[0];
  if (!next) {
    const advice = `The CRD stays in the cluster, but nothing reconciles its objects, and deleting one hangs on its finalizer. Before upgrading, orphan them: ${ORPHAN}; then delete them, which leaves the cloud resources. Import those into another kind, if one fits.`;
    yield breaking('KindRemoved', 'is removed', advice);
    return;
  }
  if (old.name !== next.name) {
    const conflict = old.listKind === next.listKind ? 'ListKindConflict' : 'KindConflict';
    const advice = `The old CRD stays, and its names clash with those of the new one, which is never Established (${conflict}). RBAC covers only the new plural, so the provider crash-loops with \`$CRD is forbidden: User ... cannot list resource\`, while its revision reports healthy.`;
    yield breaking('PluralChanged', `changes its plural from ${old.plural} to ${next.plural}`, advice, replacing(old));
  }
  if (old.scope && next.scope && old.scope !== next.scope) {
    const advice = `A CRD's scope ${STAYS_UNHEALTHY} Manifests must ${next.scope === 'Cluster' ? 'drop their' : 'gain a'} namespace.`;
    yield breaking('ScopeChanged', `changes its scope from ${old.scope} to ${next.scope}`, advice, replacing(old));
  }
  const [was, is] = [old, next].map((crd) => crd.versions.find(({ storage }) => storage)?.name);
  if (was && is && was !== is) {
    const advice =
      'Objects are stored in the new version as they are written. That blocks a rollback to a release that lacks the version, and a later release can drop the old one only once all are rewritten. Back the objects up first.';
    yield warning('StorageVersionChanged', `is stored in place of ${was}`, advice, { version: is });
  }
  for (const version of old.versions) {
    const successor = next.versions.find(({ name }) => name === version.name);
    const changes = successor ? compareVersion(version, successor) : versionRemoved(old, version);
    for (const change of changes) yield { ...change, version: version.name };
  }
}

function* compareVersion(old: Version, next: Version): Iterable<Change> {
  if (!old.served) return;
  if (!next.served) {
    yield breaking('VersionRemoved', 'is no longer served', `${NO_MATCHES}; stored objects are safe. ${MOVE}`);
    return;
  }
  if (next.deprecated && !old.deprecated) {
    const advice =
      'It still works, and clients get a warning. Move to a newer version before a later release removes it.';
    yield warning('VersionDeprecated', 'is deprecated', advice);
  }
  if (old.schema === next.schema) return;
  yield* compareSchemas(JSON.parse(old.schema) as JsonObject, JSON.parse(next.schema) as JsonObject);
}

function* versionRemoved({ name: crd, storedVersions }: Crd, { name, served, storage }: Version): Iterable<Change> {
  const unknown =
    'If objects were ever stored in it, the API server refuses the new CRD: give a dump of the cluster as FROM to find out.';
  if (storage || storedVersions.includes(name)) {
    const advice = 'The API server refuses the new CRD, so the new revision stays unhealthy and no kind is upgraded.';
    const steps = [
      'Be on a release that still has this version, and stores a newer one.',
      'Move Compositions and manifests to the newer version.',
      'Rewrite every object: `kubectl get $CRD -A -o json | kubectl replace -f -`.',
      `Take ${name} out of storedVersions with \`kubectl edit crd $CRD --subresource=status\`, and upgrade.`,
    ];
    const what = 'is removed while objects are stored in it';
    yield breaking('VersionRemoved', what, advice, { stopsProvider: true, crd, steps });
  } else if (served) {
    yield breaking('VersionRemoved', 'is removed', `${NO_MATCHES}. ${MOVE}${storedVersions[0] ? '' : ` ${unknown}`}`);
  } else if (storedVersions.length === 0) yield warning('VersionRemoved', 'is removed, and was not served', unknown);
}

function* clashes(next: Crd, old: Crd | undefined, neighbours: Crd[], released: Set<string>): Iterable<Change> {
  // The CRD keeps its name, so this is an update, and the API server refuses it.
  if (old && old.kind !== next.kind) {
    const what = `takes over the CRD ${old.name} from the kind ${old.kind}`;
    yield breaking('NameClash', what, `A CRD's kind ${STAYS_UNHEALTHY}`, replacing(old));
  }
  // An established CRD keeps the names that it has, so only its new names can clash.
  const held = old && old.stuckOn === undefined ? sharedNames(next, old) : [];
  if (held.length === sharedNames(next, next).length) return;

  for (const holder of neighbours) {
    const isLeftover = !released.has(holder.name);
    const names = sharedNames(next, holder).filter((name) => !held.includes(name));
    // A leftover of the same kind is a changed plural.
    if (names.length === 0 || holder === next || (isLeftover && holder.kind === next.kind)) continue;
    const what = `wants the name ${names.join(', ')}, which the CRD ${holder.name} holds`;
    const refused =
      'The CRD stays Established, but the name is refused (NamesAccepted=False) and still means the other CRD. Use the full name.';
    const stuck =
      'The new CRD is never Established, so the provider cannot watch its kind and crash-loops, while its revision reports healthy.';
    const skip = 'Both CRDs are in the new release: skip it, and tell its maintainers.';
    if (held.length > 0) yield warning('NameClash', what, refused, { stopsProvider: true });
    else if (isLeftover) yield breaking('NameClash', what, stuck, replacing(holder));
    else yield breaking('NameClash', what, `${stuck} ${skip}`, { stopsProvider: true });
  }
}

/** Resource names share one namespace in a group, and kinds another. */
function sharedNames(a: Crd, b: Crd): string[] {
  const resources = ({ plural, singular, shortNames }: Crd): string[] => [plural, singular, ...shortNames];
  const kinds = ({ kind, listKind }: Crd): string[] => [kind, listKind];
  return [...new Set([kinds, resources].flatMap((names) => names(a).filter((name) => names(b).includes(name))))];
}

function worstFirst(a: Finding, b: Finding): number {
  const place = ({ group, kind, version, path }: Finding): string => [group, kind, version, path?.join('.')].join('\0');
  return (
    compareText(a.severity, b.severity) ||
    CODES.indexOf(a.code) - CODES.indexOf(b.code) ||
    compareText(place(a), place(b))
  );
}
