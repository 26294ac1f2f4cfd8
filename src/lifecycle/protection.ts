// Which removals are kept, and which new keys must wait for them, given the options and the approvals.
import { hasLastingFailure } from '../aws/errors.ts';
import { holdsData } from '../aws/kinds.ts';
import { mayContainData } from '../effects/data.ts';
import { entryOf, type Application, type Effects, type Removal } from '../effects/assess.ts';
import { hasOwnName, kindOf } from '../effects/renames.ts';
import { isNew } from '../effects/succession.ts';
import { ENTRY_LABEL, KEPT } from '../model/annotations.ts';
import { groupBy } from '../model/collections.ts';
import type { Gap } from '../model/composition.ts';
import { asText } from '../model/json.ts';
import type { Log } from '../model/log.ts';
import { isManagedResource, isOrphaned } from '../model/policies.ts';
import { listOf } from '../model/prose.ts';
import type { Resource } from '../model/resource.ts';
import { movedEntry, type Approvals, type Change } from './approvals.ts';
import { gapOf, hasChangingStatus, keepVanishedInGap, MOST_READY_PASSES, replacementUnderWay } from './gap.ts';
import { losesCredential, hasToHandOver, involvesPart, isPart } from './move.ts';
import type { PARTS, ProtectContext } from './protect.ts';
import { isUnacknowledgedCopy } from './recreation.ts';
import { asObserved, hasVanished, holdBack, keep, lasting } from './requests.ts';

/** Why a removal is kept for its own sake. */
type Reason =
  'shift' | 'unorphanable' | 'credential' | 'handedChange' | 'emptyCopy' | 'regrouping' | 'unmoved' | 'data' | 'rename';

const keysOf = (all: readonly (Removal | Application)[]): string => listOf(all.map(({ resource }) => resource.key));

/** An orphaned resource counts too, because a bucket's access block is not orphaned with the bucket. */
const isAtStake = ({ resource, isManaged }: Removal): boolean => isManaged && resource.mayBeKept;

/** No approval hurries a hand-over, since the successor would be withheld for as long as anything is kept. */
const isHandingOver = ({ resource: { observed }, isManaged, successors }: Removal): boolean =>
  isManaged && successors.length > 0 && !observed.isBeingDeleted;

const isGuardedPart = ({ resource, isPartOfData }: Removal): boolean => isPartOfData && resource.mayBeKept;

const isRegrouped = ({ resource: { observed }, successors, rename }: Removal): boolean =>
  (successors[0] ?? rename?.to)?.authored?.isOfSameType(observed) === false;

const handsOverEmptyCopy = (one: Removal): boolean =>
  one.successors.length > 0 && (one.successors.some(isNew) || isRegrouped(one)) && isUnacknowledgedCopy(one.resource);

export class Protection {
  readonly kept = new Map<Removal, Reason>();
  /** What vanished together with a resource that stays. */
  readonly companions: ReadonlySet<Removal>;
  /** New keys that may be copies of what is kept, each with the keys of its kind that are kept. */
  readonly twins = new Map<Resource, string>();
  readonly #removalOf: ReadonlyMap<Resource, Removal>;
  readonly #twinsByKind = new Map<string, { readonly keys: string; readonly only: Resource | undefined }>();
  readonly #addedKinds: ReadonlySet<string>;
  readonly #isAnyMoving: boolean;
  readonly #entriesWithParts: ReadonlySet<string>;
  readonly #replacement: Gap | undefined;
  /** As a list in words. */
  readonly #stayingKeys: string;
  readonly #companionKeys: readonly string[];

  /** Moves and shifts have been asked for already. */
  constructor(
    { removals, applications }: Effects,
    shifted: ReadonlySet<Resource>,
    private readonly approvals: Approvals,
    private readonly context: ProtectContext,
    private readonly parts: Log<typeof PARTS.findings>,
  ) {
    this.#replacement = replacementUnderWay(context.composition);
    this.#removalOf = new Map(removals.map((one) => [one.resource, one]));
    const open = removals.filter(({ resource: { request } }) => !request || request.to === 'keep');
    const guarded = open.filter(isGuardedPart).map(({ resource }) => resource.observed);
    this.#entriesWithParts = new Set(guarded.filter(({ aws }) => aws).map(entryOf));

    const added = applications
      .map(({ resource }) => resource)
      .filter(({ observed, request }) => !observed && request?.to !== 'move');
    this.#addedKinds = new Set(added.map(({ manifest }) => kindOf(manifest)));
    this.#isAnyMoving = removals.some(({ resource }) => resource.request?.to === 'move');

    for (const one of open.filter(({ resource }) => !resource.observed.isBeingDeleted)) {
      const reason = shifted.has(one.resource) ? 'shift' : this.#reasonToKeep(one);
      if (reason) this.kept.set(one, reason);
    }
    const kept = [...this.kept.keys()];
    const enabled = open.filter((one) => this.isEnabled(one));
    // For the pass in which a resource is orphaned to hand its data over, what belongs to it must stay too.
    const orphaning = enabled.filter(
      (one) => one.holdsData && one.successors.length > 0 && !isOrphaned(one.resource.observed),
    );
    const staying = kept.length > 0 ? kept : orphaning;
    // A Usage that stayed would stop what it protects from ever being deleted.
    const companions = (staying.length > 0 ? enabled : [])
      .filter(
        (one) =>
          (isAtStake(one) || isHandingOver(one)) &&
          !this.kept.has(one) &&
          !one.resource.observed.kind.endsWith('Usage'),
      )
      .filter((one) => one.successors.length === 0 || kept.length > 0);
    this.companions = new Set(companions);
    this.#stayingKeys = keysOf(staying);
    // A blueprint's other parts need approvals of their own, and rules keep what they have asked to.
    this.#companionKeys = companions
      .filter((one) => !one.resource.request && !this.isKeptAsPart(one))
      .map(({ resource }) => resource.key);
    if (kept.length > 0)
      this.#findTwins([...kept, ...companions.filter(({ resource }) => !resource.request)], applications);
  }

  isEnabled({ resource }: Removal | Application): boolean {
    return this.context.optionsOf(resource).enabled;
  }

  #reasonToKeep(one: Removal): Reason | undefined {
    const { resource } = one;
    if (resource.removal === 'orphan') {
      if (!isManagedResource(resource.observed)) return 'unorphanable';
      if (!this.isEnabled(one)) return undefined;
      // To leave the object in AWS approves neither what a successor then does to it, nor an empty copy.
      if (this.#unapprovedIn(one).some((change) => 'what' in change)) return 'handedChange';
      return handsOverEmptyCopy(one) ? 'emptyCopy' : undefined;
    }
    const isUnmoved = resource.movedTo.length > 0 && isAtStake(one) && !hasToHandOver(one) && !isRegrouped(one);
    if (isUnmoved) return 'unmoved';
    if (!this.isEnabled(one) || !one.isManaged) return undefined;
    if (losesCredential(one, this.context.composition.composite.observed)) return 'credential';
    if (this.#unapprovedIn(one).length > 0) return 'handedChange';
    if (handsOverEmptyCopy(one)) return 'emptyCopy';
    if (isRegrouped(one)) {
      // No approval deletes what AWS has on the way to the other group. Another provider's names are not known here.
      return !hasToHandOver(one) && (resource.observed.aws ?? resource.mayBeKept) ? 'regrouping' : undefined;
    }
    if (!resource.mayBeKept) return undefined;
    if (hasToHandOver(one)) return one.holdsData && (isGuardedPart(one) || !involvesPart(one)) ? 'data' : undefined;
    if (one.holdsData || this.#guardsData(one)) return 'data';
    return this.#isRenamed(one) ? 'rename' : undefined;
  }

  #isRenamed({ resource: { observed, authored }, rename, isReferredTo }: Removal): boolean {
    // Two entries of one blueprint look alike whether or not one is the other.
    if (rename && isReferredTo && !isPart(observed)) return true;
    // A change that moves some keys has probably renamed this one too, and left it out of `moved`.
    const isAmongMoves = this.#isAnyMoving ? (rename ?? isReferredTo) : observed.annotation(KEPT) === 'rename';
    return Boolean(isAmongMoves) && observed.aws !== undefined && !authored && this.#addedKinds.has(kindOf(observed));
  }

  #unapprovedIn({ resource: { observed }, successors, handedChanges }: Removal): Change[] {
    const annotated = { observed, authored: successors[0]?.authored };
    return [
      ...handedChanges.repointings.filter((change) => !this.approvals.allow(change, 'identity', annotated)),
      ...handedChanges.losses.filter((change) => !this.approvals.allow(change, 'setting', annotated)),
    ];
  }

  #guardsData({ resource, ward }: Removal): boolean {
    if (!ward || ward.relief) return false;
    // A cluster in another XR may have instances there. One that left this XR as an orphan did so during this hold.
    if (!ward.data) return ward.role === 'access block' || resource.observed.annotation(KEPT) !== undefined;
    const removal = this.#removalOf.get(ward.data);
    if (!removal || ward.data.request?.to === 'move' || removal.successors.length > 0) return true;
    return ward.data.removal === 'orphan' || isOrphaned(ward.data.observed);
  }

  #findTwins(staying: readonly Removal[], applications: readonly Application[]): void {
    // A successor adopts the data of a resource that goes, so it is not an empty copy.
    const mayBeTwin = ({ resource, predecessors }: Application): boolean =>
      !resource.observed &&
      resource.request?.to !== 'move' &&
      predecessors.every((old) => this.kept.has(old) || this.companions.has(old));
    const candidates = applications.filter(mayBeTwin).map(({ resource }) => resource);
    // Data may be going into a nested XR or an Object, or coming out of one.
    const data = staying.filter((one) => one.holdsData);
    const [dataKeys, isAnyNested] = [keysOf(data), data.some(({ resource }) => !resource.observed.aws)];
    for (const resource of data.length > 0 ? candidates : []) {
      const { manifest } = resource;
      if (manifest.aws ? isAnyNested && holdsData(manifest) : mayContainData(manifest))
        this.twins.set(resource, dataKeys);
    }

    const added = groupBy(candidates, ({ manifest }) => kindOf(manifest));
    for (const [kind, olds] of groupBy(staying, ({ resource }) => kindOf(resource.observed))) {
      const [twins, oldKeys] = [added.get(kind) ?? [], keysOf(olds)];
      // A key that states another name is meant to be another object.
      const unnamed = twins.filter(({ manifest }) => !hasOwnName(manifest));
      const only = unnamed.length === 1 && olds.length === 1 ? unnamed[0] : undefined;
      this.#twinsByKind.set(kind, { keys: listOf(unnamed.map(({ key }) => key)), only });
      for (const resource of twins) this.twins.set(resource, oldKeys);
      // Earlier steps read the new key, and see nothing there for as long as it is withheld.
      const renamed = olds.find(({ rename }) => rename && this.twins.has(rename.to))?.rename?.to ?? only;
      if (renamed) this.context.composition.gaps.push(gapOf('protect', renamed, 'never'));
    }
  }

  /** Clients still use what is kept, so an entry's connection Secret goes with its last part. */
  isKeptAsPart(one: Removal): boolean {
    return isGuardedPart(one) && this.#entriesWithParts.has(entryOf(one.resource.observed));
  }

  keepPart(old: Removal): void {
    const { resource } = old;
    const entry = asText(resource.observed.labels[ENTRY_LABEL]) ?? '';
    const companions = this.kept.has(old) ? this.#companionKeys : [];
    if (resource.observed.aws)
      this.parts.edit(resource, lasting(holdBack(resource)), 'PartVanished', entry, old, companions);
    else this.parts.edit(resource, { ...keep(asObserved(resource)), ready: true }, 'ConnectionSecretKept');
  }

  keep(old: Removal): void {
    const { context } = this;
    const { resource, rename } = old;
    const reason = this.kept.get(old);
    const edit = lasting(holdBack(resource), reason === 'rename' ? reason : undefined);
    const { keys = '', only } = this.#twinsByKind.get(kindOf(resource.observed)) ?? {};
    const twins = old.successors.length > 0 ? '' : keys;
    const details = { old, companions: this.#companionKeys, twins, likely: rename?.isCertain ? rename.to : only };
    // What vanishes during a replacement is expected back, and so is the key that it is to move to.
    const gap =
      reason === 'unmoved' || (reason === 'data' && !resource.authored && !rename) ? this.#replacement : undefined;

    if (gap) keepVanishedInGap(context, resource, gap, edit);
    else if (reason === 'unorphanable') context.edit(resource, edit, 'CannotOrphan', resource.observed);
    else if (reason === 'credential') context.edit(resource, edit, 'MoveLosesCredential', old);
    else if (reason === 'handedChange')
      context.edit(resource, edit, 'MoveNeedsApproval', this.#unapprovedIn(old), resource.observed);
    else if (reason === 'emptyCopy') context.edit(resource, edit, 'MoveOfEmptyCopy');
    else if (reason === 'regrouping') context.edit(resource, edit, 'ApiGroupChangeHeld', details);
    else if (reason === 'unmoved') context.edit(resource, edit, 'MoveNotApplied', resource);
    else context.edit(resource, edit, reason === 'rename' ? 'RenameHeld' : 'DeletionHeld', details);
  }

  keepCompanion({ resource }: Removal): void {
    const edit = resource.authored ? holdBack(resource) : keep(asObserved(resource));
    this.context.edit(resource, lasting(edit), 'KeptWithData', this.#stayingKeys);
  }

  /** The resource that has to be Ready before this one may go. */
  awaitedBy(old: Removal): Resource | undefined {
    return this.isEnabled(old) && old.resource.mayBeKept ? (old.ward?.relief ?? old.unreadySibling) : undefined;
  }

  keepFor(old: Removal, sibling: Resource): void {
    const hasFailed = sibling.observed !== undefined && hasLastingFailure(sibling.observed, 'unresolved');
    const code = hasFailed ? 'KeptForFailedSibling' : 'KeptForSibling';
    this.context.edit(old.resource, lasting(holdBack(old.resource)), code, old, sibling);
  }

  /** The passes for which a resource has been kept since the cause of its hold ended. Undefined if it may go. */
  passesKept(old: Removal): number | undefined {
    const { resource } = old;
    const mark = resource.observed.annotation(KEPT);
    if (mark === undefined || !hasVanished(resource) || !this.isEnabled(old)) return undefined;
    const passes = Number.parseInt(mark, 10) || 0;
    return passes < MOST_READY_PASSES && this.context.composition.indexed(hasChangingStatus) ? passes : undefined;
  }

  /** A single rename of data or of what others refer to has its line in its own finding. */
  suggestMoves(): void {
    const pairs = [...this.kept.keys(), ...this.companions].filter(
      (old) => !isRegrouped(old) && !old.resource.authored,
    );
    const entries = pairs.flatMap(({ resource, rename }) =>
      rename?.isCertain ? movedEntry({ from: resource.key, to: rename.to.key }) : [],
    );
    if (entries.length > 1 && this.kept.size > 0) this.context.report(undefined, 'MovesSuggested', entries.sort());
  }
}
