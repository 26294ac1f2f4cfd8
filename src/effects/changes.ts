// What a new spec would do to what a live resource stands for, directly or through a provider-kubernetes Object.
import { ERRORS, failuresOf } from '../aws/errors.ts';
import { FINALIZER, hasFinalizer, isLikelyInAws } from '../aws/existence.ts';
import { hasRevisions } from '../aws/ecs/revisions.ts';
import { refusedChanges } from '../aws/immutability.ts';
import { lossesInPlace, type Loss } from '../aws/losses/index.ts';
import { mayWrite, otherProviderConfig, repointings, type Repointing } from '../aws/repointing.ts';
import { asList, asText, getIn, type Path } from '../model/json.ts';
import { asIfComposed, composerShareOf } from '../model/managed-fields.ts';
import { FOR_PROVIDER, type Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import type { Source } from '../model/source.ts';
import { isWrapper, reportedInside, statedInside } from '../model/wrappers.ts';

export interface Changes {
  /** The changed fields that the provider would refuse. */
  readonly refused: readonly Path[];
  /** The changes after which it would stand for another object in AWS. */
  readonly repointings: readonly Repointing[];
  /** The changes that would destroy data in place. */
  readonly losses: readonly Loss[];
}

export const NO_CHANGES: Changes = { refused: [], repointings: [], losses: [] };

const WRAPPED = [...FOR_PROVIDER, 'manifest'];
const FINALIZERS = ['metadata', 'finalizers'];

/** `desired` is `authored` with the rules' edits. `containsData` is asked only about what an Object would leave behind. */
export function changesOf(
  desired: Manifest,
  observed: Manifest | undefined,
  containsData: (live: Manifest) => boolean,
  authored = desired,
): Changes {
  if (!observed?.isOfSameType(desired)) return NO_CHANGES;
  if (!desired.aws) return isWrapper(desired) ? changesInside(desired, observed, containsData) : NO_CHANGES;
  return {
    // Every change of a kind with revisions is a new revision, which its own rule registers.
    refused: hasRevisions(desired) ? [] : refusedChanges(desired, observed),
    repointings: repointings(desired, observed, authored),
    losses: lossesInPlace(desired, observed),
  };
}

/**
 * provider-kubernetes looks for the kind, namespace and name in the manifest, in its provider config's cluster. It
 * applies the manifest to what it finds, creates what it does not, and never deletes what the manifest named before.
 */
function changesInside(desired: Manifest, observed: Manifest, containsData: (live: Manifest) => boolean): Changes {
  const otherCluster = otherProviderConfig(desired, observed);
  const isApplied = allows(observed, 'Update') && !hasOtherManifest(desired, observed) && !isRefusing(observed);
  const live = (isApplied && !otherCluster) || !mayWrite(desired) ? undefined : liveInside(observed);
  const wanted = live && statedInside(desired);
  if (!wanted) return NO_CHANGES;

  const departures = [otherCluster, otherObject(desired, observed, live)].filter((one) => one !== undefined);
  if (departures.length > 0) {
    const isAtStake = (!live.aws || isLikelyInAws(live)) && containsData(observed);
    return { ...NO_CHANGES, repointings: isAtStake ? departures : [] };
  }
  // An empty list of policies only pauses the Object.
  if (!allows(desired, 'Update') && desired.policies.length > 0) return NO_CHANGES;
  const inner = changesOf(wanted, live, containsData);
  return {
    refused: inner.refused.filter((path) => !isPatched(desired, path)).map((path) => [...WRAPPED, ...path]),
    repointings: inner.repointings
      .filter(({ path }) => !isPatched(desired, path))
      .map((change) => ({ ...change, path: [...WRAPPED, ...change.path] })),
    losses: inner.losses.filter(({ field }) => !isPatched(desired, [...FOR_PROVIDER, field])),
  };
}

function isRefusing(object: Manifest): boolean {
  const reported = reportedInside(object);
  return reported?.aws !== undefined && ERRORS.updateRefused(reported);
}

/** A field that the new manifest drops is a change too. Equal manifests are not decoded. */
function hasOtherManifest(desired: Manifest, observed: Manifest): boolean {
  const statedBy = ({ source }: Manifest): Source => source.child('spec').child('forProvider');
  return statedBy(desired).keysUnlike(statedBy(observed), 'count').includes('manifest');
}

/** The wrapped object, from which a field goes once the manifest drops it. Undefined if it was never created. */
function liveInside(object: Manifest): Manifest | undefined {
  const [applied, reported] = [statedInside(object), reportedInside(object)];
  if (!applied) return undefined;
  if (reported) {
    // The copy may be minutes old, so a resource that shows no error may have been created since.
    const isUnderWay = reported.aws && !hasFinalizer(reported) && failuresOf(reported).length === 0;
    return asIfComposed(isUnderWay ? reported.with(FINALIZERS, [FINALIZER]) : reported, applied.toJSON());
  }
  // A restore from backup drops the status. The Object's finalizer then stands for that of the object inside.
  if (!hasFinalizer(object) || !isLikelyInAws(object)) return undefined;
  const restored = applied.with(['metadata', 'name'], applied.name ?? object.name);
  return asIfComposed(restored.with(FINALIZERS, object.get(...FINALIZERS)), applied.toJSON());
}

function otherObject(desired: Manifest, observed: Manifest, live: Manifest): Repointing | undefined {
  const addressIn = (object: Manifest): string => {
    const valueOf = (field: 'name' | 'namespace'): string | undefined => {
      const path = ['metadata', field];
      const stated = object.text(...WRAPPED, ...path);
      const isLeftToOthers = stated === undefined && isWrittenByOthers(observed, [...WRAPPED, ...path]);
      return isLeftToOthers || isPatched(object, path) ? live[field] : stated;
    };
    // A namespace means nothing to a kind that has none. Without a name, the object gets the Object's.
    return addressOf(
      statedInside(object)?.type,
      live.namespace && valueOf('namespace'),
      valueOf('name') ?? observed.name,
    );
  };
  const wanted = addressIn(desired);
  // To go back to the object that the status describes takes back a change that got through.
  const isKnown = wanted === addressIn(observed) || wanted === addressOf(live.type, live.namespace, live.name);
  return isKnown ? undefined : { field: 'manifest', value: wanted, path: WRAPPED };
}

function isWrittenByOthers(observed: Manifest, path: readonly string[]): boolean {
  return observed.get(...path) !== undefined && (composerShareOf(observed, path) ?? 'sole') !== 'sole';
}

function addressOf(...parts: readonly (string | undefined)[]): string {
  return parts.filter(Boolean).join('/');
}

/** Whether one of the Object's references fills this field of its manifest, so that what is stated there is a stand-in. */
function isPatched(object: Manifest, path: Path): boolean {
  return asList(object.get('spec', 'references')).some((reference) => {
    const target = asText(getIn(reference, ['toFieldPath']) ?? getIn(reference, ['patchesFrom', 'fieldPath']));
    const dotted = target?.replace(/\[['"]?(.*?)['"]?\]/g, '.$1');
    return dotted !== undefined && `${path.join('.')}.`.startsWith(`${dotted}.`);
  });
}
