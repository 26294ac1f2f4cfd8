const KIB = 1024;
const MIB = 1024 * KIB;

/** A call takes several times its size in memory. The calls run one at a time, so more room would not speed them up. */
export const MAIN_BYTES = 16 * MIB;
export const EXPRESS_BYTES = 4 * MIB;
/** The most that one call counts for, so that any request fits and no one caller can hold everything. */
const MAX_SHARE = MAIN_BYTES / 2;
/** The least that one call counts for, because its stream takes memory too. */
const MIN_SHARE = 32 * KIB;
/** What a call can send while it is not read. With HTTP/2's 64 KiB, a typical request takes ten round trips. */
export const WINDOW_BYTES = 256 * KIB;
/** How many calls may wait if each has filled its window. Smaller ones take less of the queue. */
export const MAX_WAITING = 500;
export const STALL_SECONDS = 5;
/** Less than this does not count as progress, or a trickle of bytes could hold memory forever. */
const PROGRESS_BYTES = 64 * KIB;

export const DROP_REASONS = ['QueueFull', 'Stalled'] as const;
export type DropReason = (typeof DROP_REASONS)[number];

/** What the budget can do to a call. */
export interface Caller {
  wait(): void;
  proceed(): void;
  drop(reason: DropReason): void;
}

interface Waiter {
  caller: Caller;
  bytes: number;
  /** What it holds while it waits. */
  buffered: number;
  since: number;
}

type Lane = 'main' | 'express';

interface Holding {
  lane: Lane;
  bytes: number;
  /** The bytes received and the seconds gone by since the call last made progress. */
  received: number;
  seconds: number;
}

/**
 * Bounds the bytes of the calls in flight, across connections. The main lane takes the oldest waiting call, so none
 * starves. The express lane takes the smallest, so a queue of large calls does not hold up the others.
 */
export class Budget {
  private readonly holdings = new Map<Caller, Holding>();
  private queue: Waiter[] = [];
  private secondsAtStandstill = 0;

  get waiting(): number {
    return this.queue.length;
  }

  get bytes(): number {
    return this.usedIn('main') + this.usedIn('express');
  }

  /** `sentBytes` differs for a compressed request, which stays compressed while it waits. */
  reserve(caller: Caller, bytes: number, sentBytes = bytes): void {
    const buffered = Math.min(shareOf(sentBytes), WINDOW_BYTES);
    this.queue.push({ caller, bytes: shareOf(bytes), buffered, since: performance.now() });
    this.admit();
    if (this.holdings.has(caller)) return;

    const queuedBytes = this.queue.reduce((sum, waiter) => sum + waiter.buffered, 0);
    if (queuedBytes <= MAX_WAITING * WINDOW_BYTES) caller.wait();
    else this.queue.pop()?.caller.drop('QueueFull');
  }

  noteProgress(caller: Caller, bytes: number): void {
    const holding = this.holdings.get(caller);
    if (!holding) return;
    holding.received += bytes;
    if (holding.received >= PROGRESS_BYTES) this.hold(caller, holding.lane, holding.bytes);
  }

  /** The response exists by now, so it is counted even if it does not fit. */
  noteResponse(caller: Caller, bytes: number): void {
    const holding = this.holdings.get(caller);
    if (holding) this.hold(caller, holding.lane, shareOf(holding.bytes + bytes));
  }

  release(caller: Caller): void {
    if (!this.holdings.delete(caller)) this.queue = this.queue.filter((waiter) => waiter.caller !== caller);
    this.admit();
  }

  /**
   * To be called once a second. Counting these, and not reading a clock, means that a caller is not blamed for the time
   * in which this process was too busy to serve it. A slow caller is dropped only if the main lane stands still.
   */
  tick(): void {
    for (const holding of this.holdings.values()) holding.seconds++;
    this.secondsAtStandstill = this.waiting > 0 ? this.secondsAtStandstill + 1 : 0;
    if (this.secondsAtStandstill < STALL_SECONDS) return;

    const stalled = [...this.holdings].filter(([, { seconds }]) => seconds >= STALL_SECONDS);
    if (stalled.length === 0) return;
    for (const [caller] of stalled) {
      this.holdings.delete(caller);
      caller.drop('Stalled');
    }
    // Calls that arrived with the stalled ones may have stalled too, and each would take as long to find out.
    this.queue.sort((a, b) => b.since - a.since);
    this.admit();
  }

  private admit(): void {
    while (this.queue[0] && this.queue[0].bytes <= MAIN_BYTES - this.usedIn('main')) {
      this.secondsAtStandstill = 0;
      this.start(this.queue[0], 'main');
    }
    while (this.waiting > 0) {
      const smallest = this.queue.reduce((least, waiter) => (waiter.bytes < least.bytes ? waiter : least));
      // A call leaves as much of this lane as it takes, so that there is room for a smaller one.
      if (2 * smallest.bytes > EXPRESS_BYTES - this.usedIn('express')) return;
      this.start(smallest, 'express');
    }
  }

  private start(waiter: Waiter, lane: Lane): void {
    this.queue.splice(this.queue.indexOf(waiter), 1);
    this.hold(waiter.caller, lane, waiter.bytes);
    waiter.caller.proceed();
  }

  private hold(caller: Caller, lane: Lane, bytes: number): void {
    this.holdings.set(caller, { lane, bytes, received: 0, seconds: 0 });
  }

  private usedIn(lane: Lane): number {
    let bytes = 0;
    for (const holding of this.holdings.values()) if (holding.lane === lane) bytes += holding.bytes;
    return bytes;
  }
}

function shareOf(bytes: number): number {
  return Math.min(Math.max(bytes, MIN_SHARE), MAX_SHARE);
}
