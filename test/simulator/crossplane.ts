// A mock of Crossplane's composite reconciler. It runs the real function, and no provider.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { isEqual } from '../../src/model/json.ts';
import { mapValues } from '../support/pass.ts';
import { P } from '../support/resources.ts';
import { StoredObject, typeOf } from './stored-object.ts';
import { Wire } from './wire.ts';

const MOST_CALLS = 5;

export const KEY = 'crossplane.io/composition-resource-name';
const COMPOSER = 'apiextensions.crossplane.io/composed/5f0c2a1e';
const BEFORE_FIRST_APPLY = 'before-first-apply';

const idOf = (object, name) => `${typeOf(object)}/${name}`;

/** A generated name depends only on the XR and the key, so a key that comes back can meet its terminating object. */
const generatedName = ({ uid }, key) =>
  `shop-${createHash('sha256').update(`${uid}${key}`).digest('hex').slice(0, 12)}`;

/** Crossplane clears the owners of an object that it has never applied. A pass later, only what it applied has one. */
function upgradeManagers(stored) {
  if (stored.isManagedBy(COMPOSER)) stored.disown(BEFORE_FIRST_APPLY);
  else stored.handTo(BEFORE_FIRST_APPLY);
}

export class Crossplane {
  /** Every object in the API server, terminating ones too, by kind and name. */
  objects = new Map();
  xr = { metadata: { name: 'shop' }, spec: {}, status: {} };
  /** Observed connection details, by key and then by name. */
  connection = {};
  /** The step's input. */
  input = undefined;
  /** False takes our step out of the pipeline. */
  hasStep = true;
  /** Whether the API server takes a resource. */
  accepts = () => true;
  /** How many of its writes the next reconcile makes before it stops: each deletion, the references, each apply. */
  stopsAfter = Infinity;
  /** How many reconciles have applied two keys to one object. Until that ends, the next one may turn out otherwise. */
  races = 0;
  /** Whether a restore has dropped the owners of the fields. */
  hasLostOwners = false;

  #wire = new Wire();
  #copy;
  /** The XR's resource references. They hold no key, which only an object's annotation tells. */
  #references = new Set();
  #created = 0;
  #random;
  #uid = '5f0c2a1e-7b3d-4c8a-9e21-0d6f4b7a8c93';

  /** With `copiesRequests: false` a pass is much cheaper, and nothing that a request holds may be edited in place. */
  constructor({ copiesRequests = true, seed = 1 } = {}) {
    this.#random = seed;
    this.#copy = (request) => (copiesRequests ? JSON.parse(JSON.stringify(request)) : request);
  }

  /** The object under a key, if the XR still refers to one. */
  stored(key) {
    return this.referenced.findLast(({ object }) => object.metadata.annotations[KEY] === key);
  }

  get referenced() {
    return [...this.#references].flatMap((id) => this.objects.get(id) ?? []);
  }

  get observed() {
    return Object.fromEntries(this.referenced.map(({ object }) => [object.metadata.annotations[KEY], object]));
  }

  /**
   * One reconcile. `author({ observed, xr })` stands for the earlier steps, and returns `{ desired, status }`.
   * Returns what test/support/pass.ts does, with the `request` the keys that were `deleted`, and whether
   * the reconcile `hasStopped` early.
   */
  reconcile(author) {
    const { observed, xr, input, connection } = this;
    const { desired = {}, status } = author({ observed, xr });
    const request = {
      input: input && { apiVersion: `${P}v1beta2`, kind: 'Input', ...input },
      xr: { apiVersion: 'example.org/v1', kind: 'XShop', ...xr, metadata: { uid: this.#uid, ...xr.metadata } },
      observed,
      connection,
      desired,
      desiredXr: status && { status },
    };
    const out = this.hasStep ? this.call(this.#copy(request)) : { resources: desired, xrStatus: status };
    assert.notEqual(out.state, 'Fatal', out.message);

    let writesLeft = this.stopsAfter;
    const mayWrite = () => writesLeft-- > 0;
    this.stopsAfter = Infinity;

    // Crossplane deletes before it applies anything, and forgets the key while the object is still terminating.
    const deleted = Object.keys(observed).filter((key) => !Object.hasOwn(out.resources, key) && mayWrite());
    for (const key of deleted) this.delete(this.stored(key));

    for (const stored of this.referenced) upgradeManagers(stored);

    const nameOf = (key) =>
      observed[key]?.metadata.name ?? out.resources[key].metadata?.name ?? generatedName(request.xr.metadata, key);
    const applies = Object.entries(out.resources).map(([key, resource]) => ({ key, resource, name: nameOf(key) }));
    const ids = new Set(applies.map(({ resource, name }) => idOf(resource, name)));
    if (mayWrite()) this.#references = ids;
    // The order is that of a Go map. It shows where two keys have one name, since the last sets the object's key.
    const isRace = ids.size < applies.length;
    if (isRace) this.races++;
    const isOrderShown = isRace || writesLeft < applies.length;
    for (const one of isOrderShown ? this.#shuffled(applies) : applies) if (mayWrite()) this.#apply(one);

    if (mayWrite()) this.#setStatus(out);
    return {
      ...out,
      request: this.#copy(request),
      deleted,
      hasStopped: writesLeft < 0,
      get response() {
        return out.decode?.();
      },
    };
  }

  /** Calls the function, and again with the objects that it requires, until it requires the same twice. */
  call(request) {
    let last = {};
    for (let calls = 0; calls < MOST_CALLS; calls++) {
      const required = request.required ?? mapValues(last, (selector) => this.#select(selector));
      const out = this.#wire.call({ ...request, required });
      const selectors = { ...out.requirements?.extraResources, ...out.requirements?.resources };
      if (request.required || isEqual(selectors, last)) return { ...out, required };
      last = selectors;
    }
    return assert.fail("the function's requirements do not stabilize");
  }

  delete(stored) {
    stored.wasOrphaned ??= stored.object.spec && !stored.deletesInAws;
    stored.isBeingDeleted = true;
    if (!stored.hasFinalizer) this.finalize(stored);
  }

  /** What a provider does last with a deleted object. */
  finalize(stored) {
    for (const [id, candidate] of this.objects) if (candidate === stored) this.objects.delete(id);
  }

  /**
   * A restore from backup keeps specs and annotations, drops every status, and gives every object a new UID. Only some
   * tools restore who owns each field.
   */
  restore(keepsOwners = this.#shuffled([true, false])[0]) {
    this.hasLostOwners ||= !keepsOwners;
    this.xr = { ...this.xr, status: {} };
    this.#uid = `${++this.#created}`.padStart(8, '0') + this.#uid.slice(8);
    for (const stored of this.objects.values()) {
      if (stored.isBeingDeleted) continue;
      Object.assign(stored, { uid: `uid-${++this.#created}`, status: undefined, memory: {} });
      if (!keepsOwners) stored.handTo('kubectl-create');
    }
  }

  /** Applies an object as `manager`, and creates it if need be. */
  store(manager, object) {
    const id = idOf(object, object.metadata.name);
    if (!this.objects.has(id)) this.objects.set(id, new StoredObject(`uid-${++this.#created}`));
    this.objects.get(id).apply(manager, object);
    return this.objects.get(id);
  }

  #select({ apiVersion, kind, matchName, matchLabels, namespace }) {
    const labels = Object.entries(matchLabels?.labels ?? {});
    const matches = ({ metadata }) =>
      matchName
        ? metadata.name === matchName && (metadata.namespace ?? namespace) === namespace
        : labels.every(([name, value]) => metadata.labels?.[name] === value);
    const all = [...this.objects.values()].map(({ object }) => object);
    return all.filter((object) => object.apiVersion === apiVersion && object.kind === kind && matches(object));
  }

  #apply({ key, resource, name }) {
    if (!this.accepts(resource)) return;
    const annotations = { ...resource.metadata?.annotations, [KEY]: key };
    this.store(COMPOSER, { ...resource, metadata: { ...resource.metadata, name, annotations } });
  }

  /** By the Park-Miller generator, so that a history always plays the same way. */
  #shuffled(items) {
    const ranked = items.map((item) => ({ item, rank: (this.#random = (this.#random * 48271) % 2147483647) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }

  #setStatus({ xrStatus, state, message }) {
    // A custom condition outlives its step.
    const converged = { type: 'Converged', status: state === 'Converged' ? 'True' : 'False', reason: state, message };
    const status = { ...xrStatus, conditions: state ? [converged] : (this.xr.status?.conditions ?? []) };
    if (!isEqual(status, this.xr.status)) this.xr = { ...this.xr, status };
  }
}
