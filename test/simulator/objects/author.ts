// The author of a Composition. Each edit takes the wish for one item, a number that chooses among the values, whether
// the same pull request approves the edit, and the item's live resource if there is one.
import { EXTERNAL_NAME } from '../async-provider.ts';
import { KEY } from '../crossplane.ts';
import { ITEMS, KINDS, manifestOf, NESTED, placeOf, REGION } from './items.ts';

const pick = (values, choice) => values[choice % values.length];

const other = (values, current, choice) =>
  pick(
    values.filter((one) => one !== current),
    choice,
  ) ?? current;

export class Author {
  /** By item, in the order of the list for those that are listed. */
  wishes = new Map();
  /** Whether the list's keys follow the names, and not the positions. */
  isKeyedByName = false;
  /** The step's input. */
  approvals = { moved: [], removed: [], allowChange: [] };
  #items;
  #rendered;
  #wrappedNames = 0;
  /** Keys that have gone from one item to another, and that the first may not take back. */
  #takenOver = new Set();

  /** Each of `items` has the name of an `item`, and says how it is first written. */
  constructor(items) {
    this.#items = items.map(({ item }) => item);
    for (const { item, choice, isLater, isNamed, hasExternalName, isNeverUpdated, isNamespaced } of items) {
      const { kinds, keys = [], retentions = [], isListed } = ITEMS[item];
      const kind = pick(kinds, choice);
      this.wishes.set(item, {
        item,
        kind,
        key: keys[0],
        isComposed: !isLater,
        team: 'shop',
        retention: pick(retentions, isListed ? this.wishes.size : 0),
        name: isNamed || isListed ? item : undefined,
        externalName: hasExternalName && kind === 'Bucket' ? `acme-${item}` : undefined,
        isNeverUpdated,
        isNamespaced,
      });
    }
  }

  at(position) {
    return this.wishes.get(pick(this.#items, position));
  }

  keyOf(wish) {
    if (!wish.isComposed) return undefined;
    return wish.key ?? `logs-${this.isKeyedByName ? wish.item : this.#listed.indexOf(wish)}`;
  }

  /** The same object for as long as the wishes stay the same, which saves encoding it again. */
  get desired() {
    const composed = [...this.wishes.values()].filter(({ isComposed }) => isComposed);
    const text = JSON.stringify([composed, this.isKeyedByName]);
    if (text !== this.#rendered?.text) {
      this.#rendered = { text, desired: Object.fromEntries(composed.map((one) => [this.keyOf(one), manifestOf(one)])) };
    }
    return this.#rendered.desired;
  }

  get #listed() {
    return [...this.wishes.values()].filter(({ key, isComposed }) => !key && isComposed);
  }

  // Edits.

  rename(wish, choice, isApproved, live) {
    if (!wish.key) this.isKeyedByName = !this.isKeyedByName;
    else
      wish.key = other(
        ITEMS[wish.item].keys.filter((key) => key === wish.key || !this.#takenOver.has(key)),
        wish.key,
        choice,
      );
    const from = live?.metadata.annotations[KEY];
    if (isApproved && wish.key && from && from !== wish.key) this.approveMove(from, wish.key);
  }

  /** Moves a listed item to the end of the list. */
  reorder(wish) {
    this.wishes.delete(wish.item);
    this.wishes.set(wish.item, wish);
  }

  remove(wish, choice, isApproved, live) {
    // The items after it would shift, which nothing approves.
    if (isApproved && !wish.key && !this.isKeyedByName && this.#listed.at(-1) !== wish) return;
    wish.isComposed = false;
    if (isApproved && live)
      this.approveRemoval(live.metadata.annotations[KEY], live.kind in NESTED || choice % 2 === 0);
  }

  /** An item in the middle of the list shifts those after it, which nothing approves. */
  add(wish, _, isApproved) {
    if (isApproved && !wish.isComposed) this.reorder(wish);
    wish.isComposed = true;
  }

  /** Adds an item that has no resource under another item's first key, if that key is free in the cluster too. */
  addUnderFreedKey(wish, observed) {
    const isFree = ({ item, key }) =>
      item !== wish.item && key && key !== ITEMS[item].keys[0] && !observed[ITEMS[item].keys[0]];
    const [key] = ITEMS[[...this.wishes.values()].find(isFree)?.item]?.keys ?? [];
    if (!key || !wish.key || this.#takenOver.has(key)) return;
    this.#takenOver.add(key);
    this.dropApprovals();
    Object.assign(wish, { key, isComposed: true });
  }

  changeKind(wish, choice, isApproved, live) {
    const kind = other(ITEMS[wish.item].kinds, wish.kind, choice);
    if (kind === wish.kind) return;
    Object.assign(wish, { kind, externalName: undefined });
    if (isApproved && live) this.approveRemoval(live.metadata.annotations[KEY], true);
  }

  changeGroup(wish, _, isApproved, live) {
    wish.isNamespaced = !wish.isNamespaced;
    if (isApproved) this.stateExternalName(wish, _, isApproved, live);
  }

  changeAccount(wish, choice, isApproved) {
    wish.account = pick(['staging', undefined, 'default'], choice);
    if (isApproved) this.approveChanges([`providerConfigRef=${wish.account ?? 'default'}`]);
  }

  changeRegion(wish, choice, isApproved) {
    wish.region = pick(['us-east-1', REGION], choice);
    if (isApproved) this.approveChanges([`region=${wish.region}`]);
  }

  /** An ID that AWS assigns can only be dropped: with a wrong one, the provider would create objects without end. */
  changeExternalName(wish, choice, isApproved) {
    if (wish.kind === 'Object') return this.#renameWrapped(wish, isApproved);
    const names = KINDS[wish.kind]?.named ? [undefined, `acme-${wish.item}`, `amce-${wish.item}`] : [undefined];
    wish.externalName = pick(names, choice);
    if (isApproved) this.approveChanges([`externalName=${wish.externalName ?? 'none'}`]);
  }

  /** Always to a new name: whoever names a resource that they left behind has to find out what is in it. */
  #renameWrapped(wish, isApproved) {
    wish.wrappedName = `wrapped-${wish.item}-${++this.#wrappedNames}`;
    if (isApproved) this.approveChanges([`manifest=Instance.rds.aws.upbound.io/${wish.wrappedName}`]);
  }

  /** States the external name that the resource has already. */
  stateExternalName(wish, _, __, live) {
    if (live?.kind === wish.kind) wish.externalName = live.metadata.annotations[EXTERNAL_NAME] ?? wish.externalName;
  }

  changeRetention(wish, choice, isApproved) {
    const { retentions } = ITEMS[wish.item];
    const field = KINDS[wish.kind === 'Object' ? 'Instance' : wish.kind]?.retention;
    if (!field) return;
    wish.retention = pick(retentions, choice);
    if (isApproved) this.approveChanges([choice % 3 === 0 ? field : `${field}=${wish.retention ?? 'none'}`]);
  }

  /** One of the edits that lose nothing, and so need no approval. */
  editHarmlessly(wish, choice, _, live) {
    const edits = [this.changeTeam, () => this.add(wish, choice, true), this.stateExternalName];
    if (wish.retention !== undefined) edits.push(() => (wish.retention = ITEMS[wish.item].retentions[0]));
    if (ITEMS[wish.item].isDisposable) edits.push(this.rename, this.remove, this.changeKind);
    else if (wish.kind === 'Subnet') edits.push(this.remove);
    else if (wish.name) edits.push(this.rename);
    if (!wish.key && this.isKeyedByName) edits.push(this.reorder);
    pick(edits, choice).call(this, wish, choice >> 1, false, live);
  }

  changeTeam(wish, choice) {
    wish.team = pick(['payments', 'search', 'shop'], choice);
  }

  /** A `removed` entry for a key that may still be composed. */
  approveEarly(wish, choice) {
    if (wish.isComposed) this.approveRemoval(this.keyOf(wish), choice % 2 === 0);
  }

  dropApprovals() {
    this.approvals = { moved: [], removed: [], allowChange: [] };
  }

  // Approvals. Each takes the place of the entries that would contradict it.

  approveMove(from, to) {
    const { moved, removed } = this.approvals;
    const isUnrelated = (one) => ![one.from, one.to, one.key].some((key) => key === from || key === to);
    const others = { moved: moved.filter(isUnrelated), removed: removed.filter(isUnrelated) };
    this.approvals = { ...this.approvals, ...others, moved: [...others.moved, { from, to }] };
  }

  approveRemoval(key, destroy) {
    this.dropMove(key);
    const removed = [...this.approvals.removed.filter((one) => one.key !== key), { key, destroy }];
    this.approvals = { ...this.approvals, removed };
  }

  dropMove(key) {
    this.approvals = { ...this.approvals, moved: this.approvals.moved.filter(({ from }) => from !== key) };
  }

  approveChanges(entries) {
    this.approvals = { ...this.approvals, allowChange: [...new Set([...this.approvals.allowChange, ...entries])] };
  }

  /** Names the object that a resource of the other API group stands for. */
  adopt(wish, externalName, live) {
    const { providerConfigRef: account, region } = placeOf(live);
    Object.assign(wish, { externalName, account, region });
  }

  /** An author who states an assigned ID keeps it current. */
  followId({ item, kind, id }) {
    const wish = this.wishes.get(item);
    if (wish.kind === kind && wish.externalName && !KINDS[kind].named) wish.externalName = id;
  }
}
