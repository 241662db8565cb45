// This daemon's share of one limit: who waits, who holds, and the one write that keeps the store in step with both.
import type { Clock } from '../../base/clock.ts';
import type { Entries } from '../../checkpoint/store/store.ts';
import type { Limit, PermitReply } from '../../steps/calls/limit.ts';
import { addEnds, LINGER, prune, roomIn, type Usage } from './usage.ts';

export interface Waiter {
  since: number;
  /** It may keep a place in the queue. */
  patient: boolean;
  /** Called after each look, until it is granted or has left. */
  answer(reply: PermitReply): void;
}

export interface Sharing {
  entries: Entries;
  space: string;
  clock: Clock;
  /** This run of the daemon. */
  self: string;
  /** Those of these runs that are over. */
  dead(runs: string[]): Promise<string[]>;
}

export class LimitQueue {
  readonly waiting = new Set<Waiter>();
  readonly #holders = new Set<Waiter>();
  /** When permits ended that the store has yet to hear of. */
  #ends: number[] = [];

  constructor(
    private readonly name: string,
    private readonly sharing: Sharing,
  ) {}

  leave(waiter: Waiter, how: 'used' | 'unused' | 'died'): void {
    this.waiting.delete(waiter);
    if (this.#holders.delete(waiter) && how !== 'unused')
      this.#ends.push(this.sharing.clock.now() + (how === 'died' ? LINGER : 0));
  }

  /** Grants what there is room for, once that is stored. Returns when time alone makes more room. One call at a time. */
  async settle(limit: Limit): Promise<number | undefined> {
    const { entries, space, clock, self, dead } = this.sharing;
    for (;;) {
      const entry = await entries.get(space, this.name);
      const usage = (entry?.value ?? { daemons: {}, ends: [] }) as Usage;
      const before = JSON.stringify(usage);
      const gone = await dead(Object.keys(usage.daemons).filter((run) => run !== self));
      const now = clock.now();
      for (const run of gone) {
        addEnds(usage, now + LINGER, usage.daemons[run]?.held ?? 0);
        delete usage.daemons[run];
      }
      const ended = this.#ends.length;
      for (const at of this.#ends) addEnds(usage, at, 1);
      prune(usage, limit, now);
      const waiting = [...this.waiting];
      const granted = this.#grant(usage, waiting, limit, now);
      const changed = JSON.stringify(usage) !== before;
      if (changed && !(await entries.put(space, this.name, usage, entry?.version ?? 0))) continue;

      this.#ends.splice(0, ended);
      const { until } = roomIn(usage, limit, now);
      for (const [place, waiter] of waiting.entries()) {
        // One that left meanwhile has asked for another look, which gives its permit back.
        if (!this.waiting.has(waiter)) continue;
        const kind = place < granted ? 'granted' : waiter.patient ? 'queued' : 'later';
        if (kind !== 'queued') this.waiting.delete(waiter);
        if (kind === 'granted') this.#holders.add(waiter);
        waiter.answer(kind === 'granted' ? { kind } : { kind, until });
      }
      return until;
    }
  }

  /** Writes this daemon's share into `usage`, and returns how many of the waiters that covers. */
  #grant(usage: Usage, waiting: Waiter[], limit: Limit, now: number): number {
    const { self } = this.sharing;
    const held = this.#holders.size;
    usage.daemons[self] = { held };
    const { room } = roomIn(usage, limit, now);
    // Room is left for each daemon that has waited longer, or the one that frees a permit would always keep it.
    const rivals = Object.values(usage.daemons).flatMap(({ waitingSince }) => waitingSince ?? []);
    const refused = waiting.findIndex(({ since }, place) => place + rivals.filter((at) => at < since).length >= room);
    const granted = refused < 0 ? waiting.length : refused;
    const waitingSince = waiting.slice(granted).find(({ patient }) => patient)?.since;
    if (waitingSince !== undefined) usage.daemons[self] = { held: held + granted, waitingSince };
    else if (held + granted > 0) usage.daemons[self] = { held: held + granted };
    else delete usage.daemons[self];
    return granted;
  }
}
