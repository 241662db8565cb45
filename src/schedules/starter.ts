// Turns slots into runs, in two moves. A compare-and-set decides a slot, so it is decided once however many daemons
// look. Then its run is created under the slot's id, which any daemon can repeat after a crash.
import { iso } from '../base/clock.ts';
import { messageOf, Refusal, StoreUnavailable } from '../base/errors.ts';
import { isShared, type Service } from '../checkpoint/store/service.ts';
import { type ScheduleContext, whyNotHere } from './book.ts';
import { type Gap, mayStart, planSlots, type Situation } from './catch-up.ts';
import { runId } from './cron.ts';
import { activeRuns } from './overlap.ts';
import type { Schedule } from './schema.ts';
import {
  readSchedule,
  readSchedules,
  SCHEDULES,
  type ScheduleState,
  slotsFor,
  updateSchedule,
  withDefaults,
  withGap,
  withStart,
} from './state.ts';

/** A cursor this far ahead was set by a wrong clock. Waiting for it could silence the schedule for years. */
const WRONG_CLOCK = 3_600_000;
/** How long a daemon that has just started leaves a slot to those that were running, before calling it missed. */
const HEAD_START = 2000;

interface Watched {
  /** What `next` was computed from. */
  basis: string;
  next: number | null;
  state: ScheduleState;
}

export class RunStarter implements Service {
  #watched = new Map<string, Watched>();
  #stale = true;
  #since: number;

  constructor(
    private readonly context: ScheduleContext,
    private readonly onFailure: (name: string, type: string, gap: Gap) => Promise<void>,
  ) {
    this.#since = context.clock.now();
  }

  tick(): void {
    // Else, after the clock is set back, every slot would seem to be from before this daemon started.
    this.#since = Math.min(this.#since, this.context.clock.now());
    if (this.#stale) this.context.jobs.run('Reading the schedules', () => this.#reload());
    else this.#startDue();
  }

  changed(space = SCHEDULES): void {
    if (space === SCHEDULES) this.#stale = true;
  }

  /** The time zone may have changed, and with it every next slot. */
  reconfigured(): void {
    this.#watched.clear();
    this.#stale = true;
  }

  /** A run that ends lets the next waiting slot start, without waiting for the tick. */
  taskChanged(id: string): void {
    const name = id.slice(0, id.lastIndexOf('-'));
    if (this.#watched.get(name)?.state.waiting.length) this.#advanceSoon(name);
  }

  async #reload(): Promise<void> {
    this.#stale = false;
    const all = await readSchedules(this.context.store.entries).catch((error) => {
      this.#stale = true;
      throw error;
    });
    for (const name of this.#watched.keys()) if (!all.has(name)) this.#watched.delete(name);
    for (const [name, state] of all) this.#watch(name, state);
    this.#startDue();
  }

  #runsHere(name: string, state: ScheduleState | undefined): state is ScheduleState {
    return state !== undefined && !state.schedule.paused && !whyNotHere(this.context, name, state);
  }

  #watch(name: string, state: ScheduleState | undefined): void {
    const known = this.#watched.get(name);
    this.#watched.delete(name);
    if (!this.#runsHere(name, state)) return;
    const { schedule, cursor } = state;
    const basis = `${schedule.cron}|${schedule.timezone}|${cursor}`;
    const next = known?.basis === basis ? known.next : slotsFor(schedule, this.context.timezone).after(cursor);
    this.#watched.set(name, { basis, next, state });
  }

  #startDue(): void {
    const now = this.context.clock.now();
    for (const [name, { next, state }] of this.#watched) {
      const due = next !== null && next <= now;
      if (due || state.waiting.length > 0 || state.cursor > now + WRONG_CLOCK) this.#advanceSoon(name);
    }
  }

  #advanceSoon(name: string): void {
    const { jobs, store } = this.context;
    jobs.run(`Schedule "${name}"`, async () => {
      // What waits goes first. Else a slot left by a crash, whose run is long done, would count as overlapping.
      await this.#startWaiting(name, await readSchedule(store.entries, name));
      const decided = await this.#decide(name);
      if (decided) await this.#startWaiting(name, decided);
    });
  }

  #active(name: string, schedule: Schedule): Promise<Situation['active']> {
    const { clock, timezone } = this.context;
    return activeRuns(this.context.engine(), name, withDefaults(schedule, timezone), clock.now());
  }

  /** Returns the new state, if there is one. */
  async #decide(name: string): Promise<ScheduleState | undefined> {
    const { store, clock, log, timezone } = this.context;
    let gaps: Gap[] = [];
    const { before, after } = await updateSchedule(store.entries, name, async (state) => {
      gaps = [];
      if (!this.#runsHere(name, state)) return state;
      const now = clock.now();
      if (state.cursor > now + WRONG_CLOCK) return { ...state, cursor: now };
      const slots = slotsFor(state.schedule, timezone);
      const next = slots.after(state.cursor);
      if (next === null || next > now) return state;
      if (isShared(store) && next < this.#since && now - next < HEAD_START) return state;

      const active = await this.#active(name, state.schedule);
      const situation = { now, cursor: state.cursor, since: this.#since, waiting: state.waiting.length, active };
      const plan = planSlots(slots, withDefaults(state.schedule, timezone), situation);
      gaps = plan.gaps;
      // After the clock was set back, a slot may come a second time.
      const fresh = plan.start.filter((slot) => !state.started.includes(slot) && !state.waiting.includes(slot));
      const moved = { ...state, cursor: plan.cursor, waiting: [...state.waiting, ...fresh] };
      return gaps.reduce<ScheduleState>((so, gap) => withGap(so, gap, slots), moved);
    });
    for (const { outcome, slot, count, reason } of gaps) {
      log.info({ schedule: name, slot: iso(slot), count }, `Schedule "${name}" ${outcome} a slot. ${reason}.`);
    }
    this.#watch(name, after);
    return after === before ? undefined : after;
  }

  async #startWaiting(name: string, from: ScheduleState | undefined): Promise<void> {
    const { store, jobs, timezone } = this.context;
    for (let state = from; this.#runsHere(name, state) && !jobs.closed; ) {
      const [slot] = state.waiting;
      if (slot === undefined) return;
      const outcome = await this.#start(name, state, slot);
      if (outcome === 'later') return;
      // Told first: the notice's key makes a repeat harmless, and a crash cannot then lose it.
      if (outcome !== 'started' && !this.#continues(state, outcome))
        await this.onFailure(name, state.schedule.task.type, outcome);
      ({ after: state } = await updateSchedule(store.entries, name, (latest) => {
        if (!latest?.waiting.includes(slot)) return latest;
        const rest = { ...latest, waiting: latest.waiting.filter((other) => other !== slot) };
        return outcome === 'started'
          ? withStart(rest, slot)
          : withGap(rest, outcome, slotsFor(rest.schedule, timezone));
      }));
      this.#watch(name, state);
    }
  }

  /** Whether the schedule has failed in this way since it last ran. */
  #continues({ gaps, started }: ScheduleState, { reason }: Gap): boolean {
    return gaps.some((gap) => gap.reason === reason && gap.through > (started.at(-1) ?? 0));
  }

  async #start(name: string, { schedule }: ScheduleState, slot: number): Promise<'started' | 'later' | Gap> {
    const engine = this.context.engine();
    const id = runId(name, slot);
    const exists = async (): Promise<boolean> => (await engine.list({ id, schedule: name, limit: 1 })).tasks.length > 0;
    if (await exists()) return 'started';
    if (!mayStart(withDefaults(schedule, this.context.timezone), await this.#active(name, schedule))) return 'later';
    try {
      await engine.create({ ...schedule.task, id }, { schedule: name, slot: iso(slot), timezone: schedule.timezone });
      return 'started';
    } catch (error) {
      const passing = error instanceof StoreUnavailable || (error instanceof Refusal && error.status >= 500);
      if (passing || this.context.jobs.closed) throw error;
      if (await exists()) return 'started';
      return { outcome: 'failed', slot, through: slot, count: 1, reason: messageOf(error).slice(0, 500) };
    }
  }
}
