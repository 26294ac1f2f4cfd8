import { expect, test } from 'vitest';
import { Budget, EXPRESS_BYTES, MAIN_BYTES, MAX_WAITING, STALL_SECONDS } from '../../src/server/budget.ts';

const HALF = MAIN_BYTES / 2;
/** Too large for the express lane. */
const LARGE = EXPRESS_BYTES;
const SMALL = 34_000;
const MIDDLING = 300_000;

/** A budget with one call for each size, in that order. */
function budgetWith(...sizes: number[]) {
  const budget = new Budget();
  const add = (bytes, sentBytes?) => {
    const call = {
      state: 'new',
      wait: () => (call.state = 'waiting'),
      proceed: () => (call.state = 'running'),
      drop: (reason) => (call.state = reason),
    };
    budget.reserve(call, bytes, sentBytes);
    return call;
  };
  const calls = sizes.map((bytes) => add(bytes));
  const pass = (seconds, each = () => {}) => {
    for (let i = 0; i < seconds; i++) {
      each();
      budget.tick();
    }
  };
  return { budget, calls, add, pass, states: () => calls.map(({ state }) => state) };
}

test('large calls that do not fit wait, and start in the order of their arrival', () => {
  const { budget, calls, states } = budgetWith(HALF, LARGE, HALF, LARGE);
  expect(states()).toEqual(['running', 'running', 'waiting', 'waiting']);
  expect([budget.bytes, budget.waiting]).toEqual([HALF + LARGE, 2]);
  budget.release(calls[1]);
  expect(states().slice(2)).toEqual(['running', 'waiting']);
});

test('a request of any size leaves room for another', () => {
  expect(budgetWith(2 * MAIN_BYTES, 2 * MAIN_BYTES, LARGE).states()).toEqual(['running', 'running', 'waiting']);
});

test.each([1_000_000, 2_000_000, 3_500_000, 32_000_000])('smaller calls pass a queue of calls of %i bytes', (size) => {
  const { add } = budgetWith(...Array(400).fill(size));
  expect([add(MIDDLING).state, add(SMALL).state]).toEqual(['running', 'running']);
});

test('a crowd of smaller calls is served, smallest first, while no large call ends', () => {
  const { budget, add } = budgetWith(...Array(100).fill(HALF));
  const crowd = Array.from({ length: 100 }, () => add(MIDDLING));
  const small = Array.from({ length: 50 }, () => add(SMALL));
  const waiting = crowd.filter(({ state }) => state === 'waiting');
  for (const call of crowd.slice(0, 5)) budget.release(call);
  expect([small.at(-1).state, waiting[0].state]).toEqual(['running', 'waiting']);

  for (const call of [...small, ...crowd.slice(5)]) {
    expect(call.state).toBe('running');
    expect(budget.bytes).toBeLessThanOrEqual(MAIN_BYTES + EXPRESS_BYTES);
    budget.release(call);
  }
});

test('a large call waits only for those before it, however many smaller ones come after', () => {
  const { budget, calls, add } = budgetWith(HALF, HALF, HALF);
  for (let i = 0; i < 400; i++) add(SMALL);
  budget.release(calls[0]);
  expect(calls[2].state).toBe('running');
});

test('a response counts until its call ends', () => {
  const { budget, calls, add } = budgetWith(SMALL, HALF);
  budget.noteResponse(calls[0], HALF);
  const next = add(LARGE);
  expect(next.state).toBe('waiting');
  budget.release(calls[0]);
  expect([next.state, budget.bytes]).toEqual(['running', HALF + LARGE]);
});

test('a call that gives up waiting lets those behind it in', () => {
  const { budget, calls } = budgetWith(HALF, LARGE, HALF, LARGE);
  budget.release(calls[2]);
  expect([calls[3].state, budget.waiting]).toEqual(['running', 0]);
});

test('one call more than the queue holds is refused at once, unless it need not wait', () => {
  const { budget, add } = budgetWith(HALF, HALF, ...Array(MAX_WAITING).fill(LARGE));
  expect([add(LARGE).state, add(MIDDLING).state, budget.waiting]).toEqual(['QueueFull', 'running', MAX_WAITING]);
});

test('the queue holds more calls if they have sent little, but not any number', () => {
  const { budget, add } = budgetWith(HALF, HALF);
  for (let i = 0; i < 10 * MAX_WAITING; i++) add(HALF, 1);
  expect(budget.waiting).toBe(8 * MAX_WAITING);
});

test('a stalled call is dropped for a waiting one, but a slow call is not', () => {
  const { budget, calls, pass, states } = budgetWith(HALF, HALF, HALF);
  const send = () => (budget.noteProgress(calls[0], 1), budget.noteProgress(calls[1], 20_000));
  pass(STALL_SECONDS - 1, send);
  expect(states()).toEqual(['running', 'running', 'waiting']);
  pass(1, send);
  expect(states()).toEqual(['Stalled', 'running', 'running']);
});

test('a stalled call is left alone while nothing waits, or while the queue moves', () => {
  const { budget, calls, add, pass } = budgetWith(HALF, HALF);
  pass(10 * STALL_SECONDS);
  calls.push(add(HALF));
  pass(10 * STALL_SECONDS, () => {
    calls.push(add(HALF));
    budget.release(calls.at(-3));
  });
  expect(calls[0].state).toBe('running');
});

test('small calls that pass by do not hide that the queue stands still', () => {
  const { budget, add, pass, states } = budgetWith(HALF, HALF, HALF);
  pass(STALL_SECONDS, () => budget.release(add(SMALL)));
  expect(states()).toEqual(['Stalled', 'Stalled', 'running']);
});

test('a call behind many stalled ones waits only for the first of them to be found out', () => {
  const { calls, pass } = budgetWith(...Array(100).fill(HALF), HALF);
  pass(STALL_SECONDS);
  expect(calls.at(-1).state).toBe('running');
});
