// What people have approved, worked out from the input and the annotations alone. It tells the mock of AWS after each
// pass which losses are no accident.
import { isEqual } from '../../../src/model/json.ts';
import { P } from '../../support/resources.ts';
import { EXTERNAL_NAME } from '../async-provider.ts';
import { KEY } from '../crossplane.ts';
import { typeOf } from '../stored-object.ts';
import { addressOf, itemOf, ITEMS, KINDS, NESTED, placeOf } from './items.ts';

export const ALLOW_DELETE = `${P}allow-delete`;

const keyOf = ({ metadata }) => metadata.annotations[KEY];

export class Ledger {
  /** The resources on which a person's allow-delete counts. */
  #allowedToGo = new WeakSet();

  constructor(
    readonly author,
    readonly aws,
  ) {}

  /** As a person does it, with kubectl. */
  annotate(stored, name, value) {
    stored.annotate('kubectl', name, value);
    if (name === ALLOW_DELETE) this.#allowedToGo.add(stored);
    if (name === `${P}allow-recreate`) this.aws.recordOf(stored).emptiness = undefined;
  }

  /** `seen` has each `stored` resource with what it `was` before the pass. One that stopped early has recorded nothing. */
  notePass(seen, hasStopped) {
    const live = seen.filter(({ was }) => itemOf(was) && !was.metadata.deletionTimestamp);
    const items = live.map(({ was }) => itemOf(was));
    for (const { stored, was } of live) {
      if (stored.isBeingDeleted) this.#noteDeletion(stored, was);
      const now = stored.isBeingDeleted ? this.#successorOf(was) : stored.object;
      if (was.kind in KINDS) this.#noteChanges(stored, was, now, this.#entriesFor(was));
      if (was.kind === 'Object') this.#noteChangesInside(stored, was);
      const successor = this.#liveSuccessorOf(was);
      if (successor && stored.isBeingDeleted && !hasStopped) this.aws.handOver(stored, successor);
      if (successor && !seen.some((one) => one.stored === successor))
        this.#noteChanges(successor, was, this.#successorOf(was), this.#entriesFor(was));
      // A key that states a name which no resource has is like any other edit, so its object becomes the new item's.
      if (!items.includes(itemOf(stored.object))) this.aws.reassign(stored, itemOf(stored.object));

      const isComposed = this.#isComposed(was);
      if (!isComposed && (this.#removalOf(was) || this.#allowedToGo.has(stored)))
        this.#allowCopies(stored, itemOf(was));
      // A nested XR that loses its key before it has composed anything has no data of which a copy could be the twin.
      if (!isComposed && was.kind in NESTED && !was.spec.resourceRefs) this.#allowCopies(undefined, itemOf(was));
      if (isComposed && !hasStopped) this.#allowedToGo.delete(stored);
    }
  }

  #noteDeletion(stored, was) {
    const end = this.#approvedEnd(stored, was);
    this.aws.letGo(stored, end);
    // A successor may be deleted before the provider has seen it, and so before it owns its object.
    const object = was.kind in KINDS && this.aws.objects.get(addressOf(was));
    if (end && object?.item === itemOf(was)) object.isReleased = true;
  }

  #liveSuccessorOf(was) {
    const isSuccessor = ({ object }) => object.kind === was.kind && typeOf(object) !== typeOf(was);
    return this.aws.crossplane.referenced.find(
      (one) => was.kind in KINDS && isSuccessor(one) && addressOf(one.object) === addressOf(was),
    );
  }

  /** An approved deletion may take some passes, and a copy that is composed meanwhile is no accident. */
  #allowCopies(removed, item) {
    const copies = this.aws.crossplane.referenced.filter((one) => one !== removed && itemOf(one.object) === item);
    for (const copy of copies) this.aws.recordOf(copy).isApprovedCopy = true;
  }

  #isComposed(live) {
    const wanted = this.author.desired[keyOf(live)];
    return wanted !== undefined && typeOf(wanted) === typeOf(live) && itemOf(wanted) === itemOf(live);
  }

  #wantedFor(live) {
    return Object.values(this.author.desired).find((one) => itemOf(one) === itemOf(live));
  }

  #removalOf(live) {
    return this.author.approvals.removed.find(({ key }) => key === keyOf(live));
  }

  /** `destroy`, `orphan`, or nothing if the resource may not go. */
  #approvedEnd(stored, live) {
    const [wanted, removal] = [this.#wantedFor(live), this.#removalOf(live)];
    if (removal?.destroy === false) return 'orphan';
    if (ITEMS[itemOf(live)].isDisposable) return 'destroy';
    if (wanted && namesTheSame(wanted, live)) return undefined;
    if (removal || this.#allowedToGo.has(stored)) return 'destroy';
    return live.kind === 'Subnet' && !(wanted && isRenameOf(wanted, live)) ? 'destroy' : undefined;
  }

  #noteChangesInside(stored, was) {
    const { child, onApply } = this.aws.recordOf(stored);
    const [before, now] = [was, stored.object].map(({ spec }) => spec.forProvider.manifest);
    if (!child || isEqual(before, now)) return;
    const entries = this.#entriesFor(was);
    const withId = (one) => ({ ...one, metadata: child.object.metadata });
    if (entries.includes(`manifest=${typeOf(now)}/${now.metadata.name}`) && now.metadata.name !== before.metadata.name)
      onApply.push(() => this.aws.abandon(child));
    else onApply.push(() => this.#noteChanges(child, withId(before), withId(now), entries));
  }

  #entriesFor({ metadata }) {
    return [...this.author.approvals.allowChange, ...(metadata.annotations[`${P}allow-change`]?.split(',') ?? [])];
  }

  #noteChanges(stored, was, now, entries) {
    if (!now) return;
    const record = this.aws.recordOf(stored);

    const [from, to] = [placeOf(was), placeOf(now)];
    const stated = { ...to, externalName: now.metadata.annotations?.[EXTERNAL_NAME] ?? 'none' };
    const isApproved = (field) => [to, stated].some((place) => entries.includes(`${field}=${place[field]}`));
    const moved = Object.keys(to).filter((field) => from[field] !== to[field]);
    if (moved.length > 0 && moved.every(isApproved)) {
      this.aws.release(stored);
      Object.assign(record, { departures: record.departures + 1, emptiness: undefined });
    }

    const field = KINDS[now.kind].retention;
    const days = now.spec.forProvider[field];
    if (days !== undefined && (entries.includes(field) || entries.includes(`${field}=${days}`))) {
      record.mayKeepOnly = Math.min(days, record.mayKeepOnly ?? Infinity);
    }
  }

  /** What the author wants of the resource's item in the other API group, under the names that the resource has. */
  #successorOf(live) {
    const wanted = this.#wantedFor(live);
    const isRegrouped = wanted?.kind === live.kind && typeOf(wanted) !== typeOf(live);
    return isRegrouped ? { ...wanted, metadata: live.metadata } : undefined;
  }
}

/** No approval deletes an object that the author still names, in Kubernetes or in AWS. */
function namesTheSame(wanted, live) {
  if (typeOf(wanted) === typeOf(live) && wanted.metadata?.name === live.metadata.name) return true;
  const isNamedInAws = wanted.kind === live.kind && live.kind in KINDS && placeOf(wanted).externalName;
  return isNamedInAws && addressOf(wanted) === addressOf(live);
}

function isRenameOf(wanted, live) {
  return Object.entries(placeOf(wanted)).every(
    ([field, value]) => value === undefined || value === placeOf(live)[field],
  );
}
