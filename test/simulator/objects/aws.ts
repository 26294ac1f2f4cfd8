// A mock of the provider and of AWS that knows each object, and reports every loss that no person approved. It reads no
// key and no finding. It also stands in for the controllers of nested XRs and of provider-kubernetes.
import { cached } from '../../../src/model/collections.ts';
import { isEqual } from '../../../src/model/json.ts';
import { AsyncProvider, EXTERNAL_NAME } from '../async-provider.ts';
import { addressOf, daysKeptBy, itemOf, ITEMS, KINDS, manifestOf, NESTED, placeOf } from './items.ts';

const DAY = 86_400_000;

export class Aws extends AsyncProvider {
  /**
   * By address. Each has its `item`, `kind` and `settings`, the resource that last was its `owner`, and the `days` of
   * history in it. One `isReleased` once a person has approved that nothing manages it.
   */
  objects = new Map();
  losses = [];
  #records = new WeakMap();
  #creates = 0;

  /** `onCreate` hears of each new object. */
  constructor(
    crossplane,
    readonly onCreate,
  ) {
    super(crossplane);
  }

  /**
   * What is known of a resource in Kubernetes, which outlasts a restore:
   * - `mayGo`: `destroy` or `orphan`, if that was approved when Crossplane deleted it;
   * - `isApprovedCopy`: whether it was composed while `removed` approved the end of the original;
   * - `mayKeepOnly`: the fewest days of history that were approved, until AWS has them;
   * - `departures`: how often it was pointed elsewhere with approval;
   * - `wasLost`: whether its object was ever deleted in the console;
   * - `emptiness`: `due` once its object was deleted in the console, and `reported` once the provider shows the copy;
   * - `isAbandoned`: whether its Object has gone on to another resource, with approval;
   * - `onApply`: for an Object, the approvals that count once it applies its manifest;
   * - `item`: the item that its key was last given to;
   * - `child`: what it composes or wraps.
   */
  recordOf(stored) {
    return cached(this.#records, stored, () => ({ departures: 0, onApply: [] }));
  }

  kindOf() {
    return this;
  }

  now() {
    return new Date(Date.UTC(2026, 0) + ++this.#creates * DAY).toISOString().replace('.000', '');
  }

  step(stored) {
    if (stored.object.kind in KINDS) super.step(stored);
    else if (!stored.isPaused) this.#stepParent(stored);
    if (stored.isBeingDeleted && this.recordOf(stored).mayGo) this.release(stored);
  }

  /** The resource, and what it composes or wraps at any depth. */
  familyOf(stored) {
    return stored ? [stored, ...this.familyOf(this.recordOf(stored).child)] : [];
  }

  letGo(stored, mayGo) {
    for (const one of this.familyOf(stored)) this.recordOf(one).mayGo = mayGo;
  }

  release(stored) {
    const family = this.familyOf(stored);
    for (const object of this.objects.values()) if (family.includes(object.owner)) object.isReleased = true;
  }

  /** A person has approved that the resource stays in the cluster with nothing that refers to it. */
  abandon(stored) {
    this.recordOf(stored).isAbandoned = true;
    this.release(stored);
  }

  reassign(stored, item) {
    this.recordOf(stored).item = item;
    for (const object of this.objects.values()) if (object.owner === stored) object.item = item;
  }

  /** From now on the successor answers for the old resource's object, or for its loss. */
  handOver(old, successor) {
    const { wasLost, emptiness, mayKeepOnly } = this.recordOf(old);
    this.recordOf(successor).mayKeepOnly ??= mayKeepOnly;
    // A copy that the old resource has shown was the step's to report then.
    Object.assign(this.recordOf(successor), { wasLost }, emptiness === 'due' && { emptiness });
    for (const object of this.objects.values()) if (object.owner === old) object.owner = successor;
  }

  /** Deletes the resource's object behind the provider's back. */
  lose(stored) {
    const [address, record] = [addressOf(stored.object), this.recordOf(stored)];
    const object = this.objects.get(address);
    if (object?.owner !== stored || object.isReleased) return;
    this.objects.delete(address);
    Object.assign(record, { wasLost: true, emptiness: KINDS[object.kind].data === 'vital' ? 'due' : undefined });
  }

  /** Only for an XR at rest, since a move between API groups leaves an object unmanaged for a moment. */
  reportTheUnmanaged() {
    const managed = this.crossplane.referenced.flatMap((stored) => this.familyOf(stored)).map(({ object }) => object);
    const addresses = managed.filter(({ kind }) => kind in KINDS).map(addressOf);
    for (const [address, object] of this.objects) {
      const isAccountedFor = object.isReleased || object.isUnused || addresses.includes(address);
      if (!isAccountedFor) this.losses.push(`the ${nameOf(object)} is no longer managed`);
    }
  }

  observe(stored) {
    const { kind, spec } = stored.object;
    const { providerConfigRef, region, externalName: id } = placeOf(stored.object);
    if (id) stored.annotate('provider', EXTERNAL_NAME, id);
    const [object, record] = [this.objects.get(addressOf(stored.object)), this.recordOf(stored)];
    if (!object) return undefined;

    const days = daysKeptBy(kind, spec.forProvider);
    record.mayKeepOnly ??= this.recordOf(object.owner).mayKeepOnly;
    // Whoever adopts an object that nothing manages answers for the spec.
    if (object.isReleased) [object.item, record.mayKeepOnly] = [itemOf(stored.object), days];
    // History builds up only under a retention that has lasted.
    if (days === daysKeptBy(kind, object.settings)) [object.days, record.mayKeepOnly] = [days, undefined];
    if (record.emptiness === 'due') record.emptiness = 'reported';
    Object.assign(object, { owner: stored, isReleased: Boolean(record.mayGo ?? record.isAbandoned), isUnused: false });
    if (kind === 'Instance') stored.lateInitialize('port', 5432);
    const account = { default: '111122223333' }[providerConfigRef] ?? '444455556666';
    const zeros = kind === 'Group' && { retentionInDays: 0 };
    return { ...zeros, ...object.settings, id, arn: `arn:aws:any:${region}:${account}:${id}` };
  }

  plan(stored, exists) {
    const [resource, record] = [stored.object, { ...this.recordOf(stored) }];
    if (!exists) return () => this.#create(stored, resource, record);
    const object = this.objects.get(addressOf(resource));
    return isEqual(object.settings, resource.spec.forProvider)
      ? undefined
      : () => this.#update(object, resource, record);
  }

  destroy(stored) {
    const address = addressOf(stored.object);
    const object = this.objects.get(address);
    if (!object) return;
    const isApproved = this.recordOf(stored).mayGo === 'destroy' && object.item === itemOf(stored.object);
    // A key that comes back onto its terminating orphan deletes it, and then creates it again.
    const comesBack = stored.wasOrphaned && ITEMS[object.item].isDisposable;
    if (!isApproved && !comesBack) this.losses.push(`the ${nameOf(object)} is deleted`);
    this.objects.delete(address);
    this.changes.push(`delete ${address}`);
  }

  /** `resource` and `record` are as they were when the create began. */
  #create(stored, resource, { departures, wasLost }) {
    const { kind, spec } = resource;
    const item = this.recordOf(stored).item ?? itemOf(resource);
    const id = KINDS[kind].named ? placeOf(resource).externalName : `${item}-${this.changes.length}`;
    const address = addressOf({ ...resource, metadata: { annotations: { [EXTERNAL_NAME]: id } } });
    if (this.objects.has(address)) return;
    const { mayGo, isApprovedCopy, isAbandoned } = this.recordOf(stored);
    for (const [other, object] of this.objects) {
      // A subnet has no data, so only another one in the same place is its twin.
      const isInPlace = other.replace(/\S+$/, id) === address;
      const mayHaveTwin = object.item === item && (KINDS[object.kind].data || (kind === 'Subnet' && isInPlace));
      const isLeaving = object.isReleased || object.isUnused || this.recordOf(object.owner).mayGo;
      if (mayHaveTwin && !isLeaving && !mayGo && !isApprovedCopy && !isAbandoned)
        this.losses.push(`the ${nameOf(object)} gets an empty twin`);
    }
    this.objects.set(address, {
      item,
      kind,
      id,
      settings: spec.forProvider,
      days: 0,
      owner: stored,
      isReleased: isAbandoned || departures < this.recordOf(stored).departures,
      // Until the provider reports the new object, the status still describes the one that the resource has left.
      isUnused: departures > 0 || wasLost,
    });
    if (!KINDS[kind].named) stored.annotate('provider', EXTERNAL_NAME, id);
    this.changes.push(`create ${address}`);
    this.onCreate(this.objects.get(address));
  }

  #update(object, resource, { mayKeepOnly = Infinity }) {
    const settings = resource.spec.forProvider;
    const days = daysKeptBy(object.kind, settings);
    if (itemOf(resource) !== object.item)
      this.losses.push(`the ${nameOf(object)} gets the spec of ${itemOf(resource)}`);
    if (days < object.days && days < mayKeepOnly) this.losses.push(`the ${nameOf(object)} loses its history`);
    Object.assign(object, { settings, days: Math.min(days, object.days) });
    this.changes.push(`update ${addressOf(resource)}`);
  }

  /** A nested XR or an Object has one child, and is gone only once that is. */
  #stepParent(stored) {
    const [record, { kind, metadata, spec }] = [this.recordOf(stored), stored.object];
    if (stored.isBeingDeleted) {
      const isChildThere = [...this.crossplane.objects.values()].includes(record.child);
      this.letGo(stored, record.mayGo);
      return isChildThere && stored.deletesInAws
        ? this.crossplane.delete(record.child)
        : this.crossplane.finalize(stored);
    }
    const child =
      spec.forProvider?.manifest ?? manifestOf({ ...spec, kind: NESTED[kind], name: `${metadata.name}-${kind}` });
    stored.hasFinalizer = true;
    if (kind in NESTED) {
      const reference = { apiVersion: child.apiVersion, kind: child.kind, name: child.metadata.name };
      stored.update('crossplane', ['spec', 'resourceRefs'], [reference]);
    }
    for (const approve of record.onApply.splice(0)) approve();
    record.child = this.crossplane.store(metadata.name, child);
    this.recordOf(record.child).isApprovedCopy ||= record.isApprovedCopy;
    if (!record.child.isBeingDeleted) this.letGo(record.child, record.mayGo);
    const atProvider = kind === 'Object' ? { manifest: record.child.object } : undefined;
    stored.report({ atProvider, ready: record.child.status?.conditions[0].status === 'True' });
  }
}

export function nameOf({ item, kind, owner }) {
  const { name } = owner.object.metadata;
  const within = name.startsWith('wrapped-') ? ' in an Object' : /-X\w+$/.test(name) ? ' in a nested XR' : '';
  return `${kind} of ${item}${within}`;
}
