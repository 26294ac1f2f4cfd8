// Random setups and events for an ObjectWorld.
import fc from 'fast-check';
import { wordsOf } from '../../../src/aws/kinds.ts';
import { event, HANDS_OFF, histories, often, RESTORE } from '../histories.ts';

const { boolean, constantFrom, nat, oneof, record } = fc;
const rarely = constantFrom(false, false, false, true);

/** A few items that can get in each other's way, so that a history's edits meet on them. */
const STACKS = [
  ['orders'],
  ['invoices'],
  ['orders', 'users'],
  ['audit', 'access', 'debug'],
  ['east', 'west', 'ssh'],
  ['orders', 'east', 'alarm'],
  ['invoices', 'audit', 'debug', 'ssh'],
];

const itemNamed = (item, position) =>
  record({
    item: fc.constant(item),
    choice: constantFrom(0, 0, 0, 1, 2, 3, 3),
    isLater: position > 0 ? constantFrom(false, false, true) : fc.constant(false),
    isNamed: rarely,
    hasExternalName: boolean(),
    isNeverUpdated: rarely,
    isNamespaced: rarely,
  });

export const SETUP = record({
  items: oneof(...STACKS.map((names) => fc.tuple(...names.map(itemNamed)))),
  pace: constantFrom('steady', 'instant', 'slow'),
  seed: fc.integer({ min: 1, max: 1000 }),
});

const POSITION = nat(11);

/** One of these edits, as `commit` in world.ts takes it. */
export const commitOf = (edits, isApproved) =>
  record({ commit: record({ edit: constantFrom(...edits), position: POSITION, choice: nat(59), isApproved }) });

export const STOP = event('stopCrossplane', 0, 1, 1, 2, 3);

const EDITS = `
  rename rename rename reorder remove remove add add changeKind changeGroup changeAccount changeRegion
  changeExternalName stateExternalName changeRetention changeRetention changeTeam approveEarly dropApprovals`;

const anyEdit = commitOf(wordsOf(EDITS), rarely);

export const ANY_HISTORY = histories(
  often(14, anyEdit),
  // Crossplane stops in the very reconcile that first sees the edit.
  often(
    3,
    fc.tuple(STOP, anyEdit).map(([stop, edit]) => ({ ...stop, ...edit })),
  ),
  often(2, STOP),
  often(2, record({ allowDelete: POSITION })),
  often(2, record({ deleteInConsole: POSITION })),
  // A move from start to end, after which another item takes the old key. Chance alone seldom makes that.
  often(1, fc.constant({ commit: { edit: 'rename', isApproved: true }, rounds: 6, reuseKey: 1 })),
  often(3, event('follow', 'input', 'kubectl')),
  often(1, event('recover', true)),
  HANDS_OFF.filter(({ handsOff }) => handsOff !== 'observed'),
  RESTORE,
);

/** Edits that come with their approval, and can be approved. The provider refuses another region all the same. */
export const APPROVED_EDIT = commitOf(
  wordsOf('rename remove add changeKind changeGroup changeAccount changeExternalName changeRetention'),
  fc.constant(true),
);

export const ORDINARY_HISTORY = histories(
  often(14, commitOf(['editHarmlessly'], fc.constant(false))),
  often(2, STOP),
  RESTORE,
);
