// Fills free slots, and gives each task a look when its time comes. One timer serves every task.
import { messageOf, StoreUnavailable } from '../base/errors.ts';
import type { Host } from '../steps/calls/host.ts';
import type { HeldTask } from '../steps/run/held-task.ts';
import { attend } from '../steps/run/pick-up.ts';
import type { Family } from './family.ts';
import type { Holdings } from './holdings.ts';

/** No longer timer is trusted: the wall clock may jump, and the machine may sleep. */
const TICK = 1000;
const BUSY_TICK = 250;
const AT_ONCE = 32;

/** Runs a job soon, never twice at once, and once more if it was asked for meanwhile. */
class Chore {
  #state: 'idle' | 'due' | 'running' | 'again' = 'idle';

  constructor(private readonly job: () => Promise<void>) {}

  get idle(): boolean {
    return this.#state === 'idle';
  }

  ask(): void {
    if (this.#state === 'running') this.#state = 'again';
    if (this.#state !== 'idle') return;
    this.#state = 'due';
    setImmediate(async () => {
      this.#state = 'running';
      await this.job();
      const again = (this.#state as string) === 'again';
      this.#state = 'idle';
      if (again) this.ask();
    });
  }
}

export class Scheduler {
  #started = false;
  #cancelTick: (() => void) | undefined;
  #faultRetry: NodeJS.Timeout | undefined;
  #complaint = '';
  readonly #attending = new Set<string>();
  readonly #claims = new Chore(() => this.#guarded(() => this.#claim()));
  readonly #looks = new Chore(() => this.#guarded(() => this.#look()));

  constructor(
    private readonly host: Host,
    private readonly holdings: Holdings,
    private readonly codes: Record<string, string>,
    private readonly family: Family | undefined,
  ) {}

  get running(): boolean {
    return this.#started && !this.host.stopping.aborted;
  }

  get idle(): boolean {
    return this.#claims.idle && this.#looks.idle && this.#attending.size === 0;
  }

  async start(): Promise<void> {
    this.#started = true;
    await this.#guarded(() => this.#look());
    this.kick();
    if (!this.family) this.#attendTo('', () => this.#guarded(() => this.#sweep()));
  }

  stop(): void {
    this.#cancelTick?.();
    clearTimeout(this.#faultRetry);
  }

  kick(): void {
    if (!this.running) return;
    if (!this.family) this.#claims.ask();
    this.#looks.ask();
  }

  /** Gives one task a look now. */
  async visit(id: string, look: (task: HeldTask) => Promise<void> = attend): Promise<void> {
    // A task that cannot be read or stored has been logged, and is tried again later.
    await this.holdings
      .visit(id, (task) =>
        look(task)
          .then(() => task.moveOn())
          .then(() => task.journal.commitOrFail()),
      )
      .catch(() => {});
  }

  async #guarded(job: () => Promise<void>): Promise<void> {
    try {
      if (this.running) await job();
    } catch (error) {
      const complaint = messageOf(error);
      const fields = error instanceof StoreUnavailable ? {} : { err: error };
      if (complaint !== this.#complaint) this.host.log.error(fields, `Tasks cannot be scheduled for now: ${complaint}`);
      this.#complaint = complaint;
      this.#retrySoon();
    }
  }

  /** Faults of the store pass in real time, whatever the clock. */
  #retrySoon(): void {
    if (!this.running) return;
    this.#faultRetry ??= setTimeout(() => {
      this.#faultRetry = undefined;
      this.kick();
    }, BUSY_TICK);
  }

  async #claim(): Promise<void> {
    const { holdings } = this;
    const limit = holdings.free;
    holdings.backlog ||= limit <= 0;
    if (limit <= 0) return;
    let taken = 0;
    holdings.working += limit;
    try {
      const holds = await this.host.store.claim({ types: Object.keys(this.codes), limit, except: holdings.avoided() });
      taken = holds.length;
      holdings.backlog = taken === limit;
      for (const hold of holds) void holdings.adopt(hold);
    } finally {
      holdings.working -= limit - taken;
    }
  }

  async #look(): Promise<void> {
    const { host, holdings } = this;
    host.awake.read();
    const now = host.clock.now();
    let next = now + (holdings.live.size > 0 ? BUSY_TICK : TICK);
    for (const task of holdings.live.values()) {
      const at = task.publisher.wakeAt ?? Number.POSITIVE_INFINITY;
      if (at > now) next = Math.min(next, at);
      else if (!task.journal.fault) this.#attendTo(task.id, () => this.visit(task.id));
    }
    this.#tickIn(next - now);
    const avoided = holdings.avoided();
    if (avoided.length > 0) this.#retrySoon();
    const want = { now, types: Object.keys(this.codes), limit: AT_ONCE, except: [...avoided, ...this.#attending] };
    const due =
      this.#attending.size > AT_ONCE
        ? undefined
        : await (this.family?.due(want, holdings.free > 0) ?? host.store.due(want));
    for (const id of due?.ids ?? []) this.#attendTo(id, () => this.visit(id));
    if (due?.next && due.next < next) this.#tickIn(due.next - host.clock.now());
    this.#complaint = '';
  }

  #tickIn(ms: number): void {
    this.#cancelTick?.();
    if (this.running) this.#cancelTick = this.host.clock.after(ms, () => this.#looks.ask());
  }

  #attendTo(id: string, job: () => Promise<void>): void {
    if (this.#attending.has(id)) return;
    this.#attending.add(id);
    void job().finally(() => {
      this.#attending.delete(id);
      this.#looks.ask();
    });
  }

  /** After a start: tasks that wait, and so would not be picked up, but whose code or evidence may have changed. */
  async #sweep(): Promise<void> {
    const { store } = this.host;
    const recheck = (task: HeldTask): Promise<void> => task.check().then(() => attend(task));
    for (const query of [{ codeOtherThan: this.codes }, { phase: ['working' as const] }]) {
      let cursor: string | undefined;
      do {
        const page = await store.list({ ...query, limit: AT_ONCE, cursor });
        const heads = page.heads.filter(
          ({ summary, cue }) => !cue.runnable && (!store.relay || Object.hasOwn(this.codes, summary.type)),
        );
        await Promise.all(heads.map(({ summary }) => this.visit(summary.id, query.phase ? recheck : attend)));
        cursor = page.cursor ?? undefined;
      } while (cursor && this.running);
    }
  }
}
