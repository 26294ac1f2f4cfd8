// An XR whose author makes every kind of accident. Whether anything is lost is for the mock of AWS to say, so an
// accident that nobody has listed is caught too.
import { isEqual } from '../../../src/model/json.ts';
import { EXTERNAL_NAME } from '../async-provider.ts';
import { allows, isPaused, typeOf } from '../stored-object.ts';
import { World } from '../world.ts';
import { Author } from './author.ts';
import { Aws, nameOf } from './aws.ts';
import { addressOf, itemOf, KINDS } from './items.ts';
import { ALLOW_DELETE, Ledger } from './ledger.ts';

const CREATED = 'crossplane.io/external-create-succeeded';

/** Each round of approvals may uncover the next, as when a key is renamed and its retention lowered. */
const MOST_APPROVALS = 8;

const isReady = ({ status }) => status?.conditions[0].status === 'True';
const creationOf = ({ metadata }) => metadata.annotations[CREATED] ?? 'adopted';

function isRepointed(wanted, live) {
  const annotations = { ...live.metadata.annotations, ...wanted.metadata?.annotations };
  return addressOf({ ...wanted, metadata: { ...live.metadata, annotations } }) !== addressOf(live);
}

export class ObjectWorld extends World {
  aws = new Aws(this.crossplane, (object) => this.author.followId(object));
  /** The message of the first pass that was Blocked. */
  firstBlock;
  /** By resource, the create after which the step last saw it Ready. */
  #seenReady = new WeakMap();
  #findings = [];

  constructor({ items, ...common }) {
    super(common);
    this.author = new Author(items);
    this.ledger = new Ledger(this.author, this.aws);
  }

  get input() {
    return this.author.approvals;
  }

  render() {
    return { desired: this.author.desired };
  }

  reconcile() {
    const seen = this.crossplane.referenced.map((stored) => ({ stored, was: stored.object }));
    const out = super.reconcile();
    this.ledger.notePass(seen, out.hasStopped);
    for (const { stored, was } of seen)
      if (isReady(was) && !out.hasStopped) this.#seenReady.set(stored, creationOf(was));
    if (out.state === 'Blocked') this.firstBlock ??= out.message;
    this.#findings = out.findings;
    return out;
  }

  // Events. One that is about an item gives its position, so that it fits any set of items.

  /** An edit by one of the author's methods, with or without its approval in the same pull request. */
  commit({ edit, position = 0, choice = 0, isApproved = false }) {
    const wish = this.author.at(position);
    this.author[edit](wish, choice, isApproved, this.#liveOf(wish.item)?.object);
  }

  reuseKey(position) {
    const wish = this.author.at(position);
    if (!wish.isComposed && !this.#liveOf(wish.item)) this.author.addUnderFreedKey(wish, this.crossplane.observed);
  }

  /** With kubectl, and perhaps long before anything is to be deleted. */
  allowDelete(position) {
    const stored = this.#liveOf(this.author.at(position).item);
    if (stored) this.ledger.annotate(stored, ALLOW_DELETE, 'true');
  }

  /** Only what the step has seen Ready, since nothing else tells a second create from the first. */
  deleteInConsole(position) {
    const stored = this.#liveOf(this.author.at(position).item);
    if (stored?.object.kind in KINDS && this.#seenReady.get(stored) === creationOf(stored.object))
      this.aws.lose(stored);
  }

  stopCrossplane(writes) {
    this.crossplane.stopsAfter = writes;
  }

  /** Nothing is gated here, so a restore excuses no loss. */
  restore() {
    this.crossplane.restore();
  }

  /** Does what the findings say, by the `input` or with `kubectl`, and says whether there was anything to do. */
  follow(by) {
    const state = () => JSON.stringify([this.author.approvals, this.author.desired, this.crossplane.observed]);
    const before = state();
    for (const finding of this.#findings) if (finding.severity === 'blocked') this.#follow(finding, by);
    return state() !== before;
  }

  recover() {
    for (let round = 0; round < MOST_APPROVALS; round++) {
      this.becomesHealthy();
      this.aws.reportTheUnmanaged();
      this.lag(1);
      if (!this.follow(round % 2 === this.passes % 2 ? 'input' : 'kubectl')) break;
    }
    return super.recover();
  }

  #follow({ key, code, message }, by) {
    const stored = this.crossplane.stored(key);
    const wish = stored && this.author.wishes.get(itemOf(stored.object));
    if (!wish) return;
    const newKey = this.author.keyOf(wish);
    const [, address, name, value] =
      /kubectl annotate (\S+) (?:-n \S+ )?--overwrite ([^=]+)=([^`]+)`/.exec(message) ?? [];
    const [, externalName] = new RegExp(`${EXTERNAL_NAME}: "(.+?)"`).exec(message) ?? [];
    const [, changes] = /allowChange: \[(.+?)\]/.exec(message) ?? [];
    const isRenamed = newKey && newKey !== key && typeOf(this.author.desired[newKey]) === typeOf(stored.object);

    if (/Shift/.test(code) || (externalName && newKey !== key && !wish.key)) this.author.isKeyedByName = true;
    else if (code === 'MoveNotApplied') this.author.dropMove(key);
    else if (code === 'CannotOrphan') this.author.approveRemoval(key, true);
    else if (externalName) this.author.adopt(wish, externalName, stored.object);
    else if (isRenamed && message.includes(`from: ${key},`)) this.author.approveMove(key, newKey);
    else if (by === 'input' && changes) this.author.approveChanges(changes.replaceAll('"', '').split(', '));
    else if (by === 'input' && message.includes(`removed: [{key: ${key},`)) this.author.approveRemoval(key, true);
    else if (address === `${typeOf(stored.object).toLowerCase()}/${stored.object.metadata.name}`)
      this.ledger.annotate(stored, name, value);
    // The provider refuses another region, so the only way on is back.
    else if (code === 'ImmutableChangeHeld') wish.region = stored.object.spec.forProvider.region;
  }

  #liveOf(item) {
    return this.crossplane.referenced.find(({ object, isBeingDeleted }) => !isBeingDeleted && itemOf(object) === item);
  }

  // The questions that the invariants ask.

  /** Whether a deletion loses anything is decided on the objects. */
  mayReplace() {
    return true;
  }

  *discarded({ request: { observed }, resources }) {
    for (const [key, was] of Object.entries(observed)) {
      const stored = this.crossplane.stored(key);
      if (!stored || stored.isBeingDeleted || this.aws.recordOf(stored).emptiness !== 'reported') continue;
      const isLeft = !resources[key] || isRepointed(resources[key], was) || addressOf(stored.object) !== addressOf(was);
      if (!isLeft) yield `the ${was.kind} of ${itemOf(was)} has come back empty`;
    }
  }

  *unapplied({ request: { observed } }) {
    for (const [key, wanted] of Object.entries(this.author.desired)) {
      const live = observed[key];
      if (!live || typeOf(live) !== typeOf(wanted) || itemOf(live) !== itemOf(wanted)) yield `${key} is not as written`;
      else if (isPaused(live)) yield `${key} stays paused`;
      else if (live.kind in KINDS) yield* this.#unappliedIn(key, wanted, live);
    }
  }

  *#unappliedIn(key, wanted, live) {
    const object = this.aws.objects.get(addressOf(live));
    if (object?.item !== itemOf(wanted)) yield `${key} stands for ${object ? nameOf(object) : 'nothing'}`;
    else if (isRepointed(wanted, live)) yield `${key} is in another place`;
    // An Orphan that has no owner may be a person's.
    else if (!this.crossplane.stored(key).deletesInAws && !this.crossplane.hasLostOwners) yield `${key} stays orphaned`;
    else if (allows(wanted, 'Update') && !isEqual({ ...object.settings, ...wanted.spec.forProvider }, object.settings))
      yield `AWS lacks the settings of ${key}`;
  }
}
