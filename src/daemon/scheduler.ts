// Fills free slots, and gives each task a look when its time comes. One timer serves every task.
import type { Clock } from '../base/clock.ts';
import { messageOf, StoreUnavailable } from '../base/errors.ts';
import type { Jobs } from '../base/jobs.ts';
import type { Log } from '../base/log.ts';
import type { Head, Store, TaskQuery } from '../checkpoint/store/store.ts';
import type { AwakeTime } from '../heartbeat/awake-time.ts';
import type { Family } from './family.ts';
import type { Holding } from './held/holding.ts';
import type { Holdings } from './held/holdings.ts';
import type { Placement } from './held/placement.ts';
import type { Visits } from './held/visits.ts';
import type { Watchdog } from './held/watchdog.ts';
import type { Routing } from './routing.ts';
import type { Pool } from './runners/pool.ts';

/** No longer timer is trusted: the wall clock may jump, and the machine may sleep. */
const TICK = 1000;
const BUSY_TICK = 250;
const AT_ONCE = 32;

interface Parts {
  store: Store;
  clock: Clock;
  log: Log;
  jobs: Jobs;
  awake: AwakeTime;
  pool: Pool;
  holdings: Holdings;
  placement: Placement;
  visits: Visits;
  watchdog: Watchdog;
  routing: Routing | undefined;
  family: Family | undefined;
}

export class Scheduler {
  state: 'new' | 'running' | 'stopped' = 'new';
  #cancelTick: (() => void) | undefined;
  #faultRetry: NodeJS.Timeout | undefined;
  #complaint = '';
  #setBack: unknown;
  /** Tasks that are having a look, and whether the daemon held each before. */
  readonly #looking = new Map<string, boolean>();
  /** When each held task that wants a slot last asked. */
  readonly #askedAt = new WeakMap<Holding, number>();

  constructor(private readonly parts: Parts) {}

  get idle(): boolean {
    return this.#looking.size === 0;
  }

  async start(): Promise<void> {
    this.state = 'running';
    await this.#guarded(() => this.#look());
    this.codeChanged();
    // A daemon that was away may have missed a change to the evidence of a worker's task.
    this.#sweep('workers', { phase: ['working'] }, true);
  }

  stop(): void {
    this.state = 'stopped';
    this.#cancelTick?.();
    clearTimeout(this.#faultRetry);
  }

  kick(): void {
    if (!this.parts.family) this.#soon('Claiming tasks', () => this.#claim());
    this.#soon('Looking at tasks', () => this.#look());
  }

  /** Tasks that wait would not be picked up, but the new code may not fit them, or may fit them again. */
  codeChanged(): void {
    this.kick();
    this.#sweep('code', { codeOtherThan: this.parts.pool.code.hashes });
  }

  /** Gives one task a look now. One that cannot be read or stored has been logged, and is tried again later. */
  async visit(id: string, check = false): Promise<void> {
    await this.parts.visits.visit(id, { kind: 'look', check }).catch(() => {});
  }

  #soon(name: string, job: () => Promise<void>): void {
    if (this.state === 'running') this.parts.jobs.run(name, () => this.#guarded(job));
  }

  async #guarded(job: () => Promise<void>): Promise<void> {
    try {
      if (this.state === 'running') await job();
    } catch (error) {
      const complaint = messageOf(error);
      const fields = error instanceof StoreUnavailable ? {} : { err: error };
      if (complaint !== this.#complaint)
        this.parts.log.error(fields, `Tasks cannot be scheduled for now: ${complaint}`);
      this.#complaint = complaint;
      this.#retrySoon();
    }
  }

  /** Faults of the store pass in real time, whatever the clock. */
  #retrySoon(): void {
    if (this.state !== 'running') return;
    this.#faultRetry ??= setTimeout(() => {
      this.#faultRetry = undefined;
      this.kick();
    }, BUSY_TICK);
  }

  #wanted(): { types: string[]; codesLeft: string[] | undefined } {
    const { orphanTypes = [], codesLeft } = this.parts.routing?.wanted ?? {};
    return { types: [...this.parts.pool.code.types.keys(), ...orphanTypes], codesLeft };
  }

  async #claim(): Promise<void> {
    const { holdings, placement, store } = this.parts;
    const limit = holdings.free;
    holdings.backlog ||= limit <= 0;
    if (limit <= 0) return;
    let taken = 0;
    holdings.working += limit;
    try {
      const holds = await store.claim({ ...this.#wanted(), limit, except: holdings.avoided() });
      taken = holds.length;
      holdings.backlog = taken === limit;
      for (const hold of holds) void holdings.adopt(hold).then((holding) => holding && placement.resume(holding, null));
    } finally {
      holdings.working -= limit - taken;
    }
  }

  /** When a held task next needs a look. One in a runner that is frozen would not get it. */
  #dueAt(holding: Holding, now: number): number | null {
    const { place, fault, head, slot } = holding;
    if (place.kind !== 'placed' || fault || place.stay.runner.frozen) return null;
    if (this.parts.watchdog.isOutdated(holding)) return now;
    if (slot || !head.cue.runnable || !place.stay.started) return head.cue.wakeAt;
    // It stays in its runner for an effect, and so no claim will find it.
    if (Math.abs(now - (this.#askedAt.get(holding) ?? 0)) < TICK) return head.cue.wakeAt;
    this.#askedAt.set(holding, now);
    return now;
  }

  async #look(): Promise<void> {
    const { clock, awake, holdings, watchdog, family, store } = this.parts;
    const { setBack } = awake.now;
    // A worker's task would otherwise be looked at when the clock shows its old time.
    if (setBack !== this.#setBack) this.#sweep('clock', { phase: ['working'] });
    this.#setBack = setBack;
    const now = clock.now();
    let next = now + Math.min(holdings.all.size > 0 ? BUSY_TICK : TICK, watchdog.look());
    for (const holding of holdings.all.values()) {
      const at = this.#dueAt(holding, now) ?? Number.POSITIVE_INFINITY;
      if (at > now) next = Math.min(next, at);
      else this.#lookAt(holding.id, true);
    }
    this.#tickIn(next - now);
    const avoided = holdings.avoided();
    if (avoided.length > 0) this.#retrySoon();
    const want = { ...this.#wanted(), now, limit: AT_ONCE, except: [...avoided, ...this.#looking.keys()] };
    const taking = [...this.#looking.values()].filter((held) => !held).length;
    const due = taking > AT_ONCE ? undefined : await (family?.due(want, holdings.free > 0) ?? store.due(want));
    for (const id of due?.ids ?? []) this.#lookAt(id, false);
    if (due?.next && due.next < next) this.#tickIn(due.next - clock.now());
    this.#complaint = '';
  }

  #tickIn(ms: number): void {
    this.#cancelTick?.();
    if (this.state !== 'running') return;
    this.#cancelTick = this.parts.clock.after(ms, () => this.#soon('Looking at tasks', () => this.#look()));
  }

  #lookAt(id: string, held: boolean): void {
    if (this.#looking.has(id) || this.state !== 'running') return;
    this.#looking.set(id, held);
    void this.visit(id).finally(() => {
      this.#looking.delete(id);
      this.#soon('Looking at tasks', () => this.#look());
    });
  }

  #sweep(name: string, query: Omit<TaskQuery, 'limit'>, check = false): void {
    const { store, pool, family } = this.parts;
    // A claim finds the runnable ones of this daemon's types. Of another's types, only those need a daemon now.
    const needsLook = ({ summary, cue }: Head): boolean =>
      !store.relay || pool.code.types.has(summary.type) ? !cue.runnable : cue.runnable;
    if (family) return;
    this.#soon(`Sweeping for ${name}`, async () => {
      let cursor: string | undefined;
      do {
        const page = await store.list({ ...query, limit: AT_ONCE, cursor });
        await Promise.all(page.heads.filter(needsLook).map(({ summary }) => this.visit(summary.id, check)));
        cursor = page.cursor ?? undefined;
      } while (cursor && this.state === 'running');
    });
  }
}
