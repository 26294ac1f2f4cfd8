// One object in a simulated API server, with the field ownership of server-side apply.
import { cached } from '../../src/model/collections.ts';
import { getIn, isEqual, isObject, setIn } from '../../src/model/json.ts';

const idOf = (path) => `${path.join('\0')}\0`;

/** Every leaf of an object, by the ID of its path. A list is one leaf. */
export function leavesOf(value, path = [], id = '', leaves = new Map()) {
  const keys = isObject(value) ? Object.keys(value) : [];
  if (keys.length === 0) return leaves.set(id, { path, value });
  for (const key of keys) if (value[key] !== undefined) leavesOf(value[key], [...path, key], `${id}${key}\0`, leaves);
  return leaves;
}

/** `managedFields` never lists an object's type or name. */
const UNLISTED = /^(apiVersion|kind|metadata\.name(space)?)$/;

const copy = (value) => (typeof value === 'object' ? JSON.parse(JSON.stringify(value)) : value);

export const allows = ({ spec }, action) =>
  (spec?.managementPolicies ?? ['*']).some((policy) => policy === '*' || policy === action);

export const typeOf = ({ apiVersion, kind }) => `${kind}.${apiVersion.split('/')[0]}`;

export const isPaused = ({ metadata }) => metadata?.annotations?.['crossplane.io/paused'] === 'true';

export function deletesInAws({ spec: { deletionPolicy, managementPolicies = ['*'] } }) {
  return managementPolicies.includes('*') ? deletionPolicy !== 'Orphan' : managementPolicies.includes('Delete');
}

export class StoredObject {
  /** Set by a provider that has seen the object. Until it is cleared, a deleted object lingers. */
  hasFinalizer = false;
  isBeingDeleted = false;
  /** Whether it would have left AWS alone when it was deleted. An apply can still change that. */
  wasOrphaned = undefined;
  status = undefined;
  /** What a provider remembers about the object, in memory only. */
  memory = {};

  #body = {};
  /** The path and the managers of each leaf. */
  #owners = new Map();
  /** `#owners` as `managedFields`, until an owner changes. */
  #managedFields;
  /** The last apply, while nothing has been written since. */
  #applied;
  /** The last read, and what it was made from. */
  #read = {};

  constructor(uid) {
    this.uid = uid;
  }

  /** A forced apply: takes the fields that it changes, shares those that it repeats, gives up those that it omits. */
  apply(manager, object) {
    if (this.#applied?.manager === manager && isEqual(this.#applied.object, object)) return;
    const leaves = leavesOf(object);
    this.#managedFields = undefined;
    for (const [id, { path, managers }] of this.#owners) {
      if (leaves.has(id) || !managers.delete(manager) || managers.size > 0) continue;
      this.#owners.delete(id);
      this.#remove(path);
    }
    for (const [id, { path, value }] of leaves) {
      if (value === null) throw new Error(`the API server refuses null at ${path.join('.')}`);
      const current = getIn(this.#body, path);
      if (isObject(value) && isObject(current)) continue;
      if (!isEqual(current, value)) this.update(manager, path, value);
      else if (!this.#owners.get(id)?.managers.add(manager)) this.#own(manager, id, path);
    }
    this.#applied = { manager, object };
  }

  /** A plain update, as late initialization and kubectl make. `undefined` removes the field. */
  update(manager, path, value) {
    const current = getIn(this.#body, path);
    if (isEqual(current, value)) return;
    const prefix = idOf(path);
    if (current !== undefined) for (const id of this.#owners.keys()) if (id.startsWith(prefix)) this.#owners.delete(id);
    this.#body = setIn(this.#body, path, copy(value));
    this.#applied = this.#managedFields = undefined;
    if (value !== undefined) for (const [id, leaf] of leavesOf(value, path, prefix)) this.#own(manager, id, leaf.path);
  }

  /** Gives every field to this manager alone. */
  handTo(manager) {
    for (const owner of this.#owners.values()) owner.managers = new Set([manager]);
    this.#applied = this.#managedFields = undefined;
  }

  /** Ends the manager's ownership, and leaves its fields as they are. */
  disown(manager) {
    if (!this.isManagedBy(manager)) return;
    for (const { managers } of this.#owners.values()) managers.delete(manager);
    this.#applied = this.#managedFields = undefined;
  }

  isManagedBy(manager) {
    return this.object.metadata.managedFields.some((entry) => entry.manager === manager);
  }

  annotate(manager, name, value) {
    this.update(manager, ['metadata', 'annotations', name], value);
  }

  /** Fills a field of `forProvider` that is unset, as the provider does from what it sees in AWS. Says if it did. */
  lateInitialize(field, value) {
    const { forProvider, initProvider } = this.object.spec;
    const isDue = value && (forProvider?.[field] ?? initProvider?.[field]) === undefined;
    if (!isDue || !allows(this.object, 'LateInitialize')) return false;
    this.update('provider', ['spec', 'forProvider', field], value);
    return true;
  }

  /** As a client reads it, with the CRD's defaults. It is the same object until something changes, so don't edit it. */
  get object() {
    const { status, uid, isBeingDeleted, hasFinalizer } = this;
    const [body, last] = [this.#body, this.#read];
    const marks = `${uid} ${isBeingDeleted} ${hasFinalizer}`;
    const managedFields = (this.#managedFields ??= this.#listManagers());
    const isSame = last.body === body && last.status === status && last.marks === marks;
    if (isSame && last.object.metadata.managedFields === managedFields) return last.object;
    const spec = body.spec === last.body?.spec ? last.object?.spec : withDefaults(body);
    const generation = (last.object?.metadata.generation ?? 0) + Number(!isEqual(spec, last.object?.spec));
    const metadata = { ...body.metadata, uid, generation, managedFields };
    if (hasFinalizer) metadata.finalizers = ['finalizer.managedresource.crossplane.io'];
    if (isBeingDeleted) metadata.deletionTimestamp = '2026-01-01T00:00:00Z';
    const object = { ...body, metadata, ...(spec && { spec }), ...(status && { status }) };
    this.#read = { body, status, marks, object };
    return object;
  }

  get isPaused() {
    return isPaused(this.#body);
  }

  get deletesInAws() {
    return deletesInAws(this.object);
  }

  /** Publishes a provider's view. Without `atProvider` the old one stays, as it does after a failure. */
  report({ atProvider = this.status?.atProvider ?? {}, ready, error }) {
    const synced = error ? { status: 'False', reason: 'ReconcileError', message: error } : { status: 'True' };
    const conditions = [
      { type: 'Ready', status: ready ? 'True' : 'False' },
      { type: 'Synced', observedGeneration: this.object.metadata.generation, ...synced },
    ];
    if (!isEqual(this.status, { atProvider, conditions })) this.status = { atProvider: copy(atProvider), conditions };
  }

  #listManagers() {
    const sets = new Map();
    for (const { path, managers } of this.#owners.values()) {
      if (UNLISTED.test(path.join('.'))) continue;
      for (const manager of managers) {
        let set = cached(sets, manager, () => ({}));
        for (const name of path) set = set[`f:${name}`] ??= {};
      }
    }
    const listed = [...sets].map(([manager, fieldsV1]) => ({ manager, fieldsV1 }));
    // The wire keeps the bytes of an object that it has seen, so an equal list stays the same one.
    const last = this.#read.object?.metadata.managedFields;
    return isEqual(listed, last) ? last : listed;
  }

  #own(manager, id, path) {
    this.#owners.set(id, { path, managers: new Set([manager]) });
  }

  #remove(path) {
    this.#body = setIn(this.#body, path, undefined);
    const parent = path.slice(0, -1);
    if (parent.length > 0 && isEqual(getIn(this.#body, parent), {})) this.#remove(parent);
  }
}

function withDefaults({ apiVersion, spec }) {
  if (!apiVersion.includes('.upbound.io/')) return spec;
  const deletion = !apiVersion.includes('.m.') && { deletionPolicy: 'Delete' };
  return { managementPolicies: ['*'], ...deletion, forProvider: {}, ...spec };
}
