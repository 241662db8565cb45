// Saving, showing and removing schedules, from the API and from the config.
import { isDeepStrictEqual } from 'node:util';
import { iso } from '../base/clock.ts';
import { invalid, Refusal } from '../base/errors.ts';
import { isShared, type ServiceContext } from '../checkpoint/store/service.ts';
import type { SchedulesConfig } from './config.ts';
import { misreadings } from './cron.ts';
import {
  type Precondition,
  type Schedule,
  type SchedulePreview,
  type Schedules,
  type ScheduleView,
  scheduleNameSchema,
  scheduleSchema,
  withoutShown,
} from './schema.ts';
import {
  etagOf,
  readSchedule,
  readSchedules,
  redefined,
  type ScheduleState,
  slotsFor,
  updateSchedule,
  withDefaults,
} from './state.ts';
import type { Tasks } from './tasks.ts';

export interface ScheduleContext extends ServiceContext {
  engine(): Tasks;
  /** The config's schedules. */
  configured: ReadonlyMap<string, SchedulesConfig[string]>;
  timezone: string;
}

const UPCOMING = 5;
const RUNS_SHOWN = 20;

/** Daemons that share a store may differ in config and types. Each leaves alone what it could not run. */
export function whyNotHere(context: ScheduleContext, name: string, state: ScheduleState): string | undefined {
  if (state.configured !== undefined && !context.configured.has(name)) {
    return "It is not in this daemon's config, and runs only on daemons that have it in theirs.";
  }
  const { type } = state.schedule.task;
  const lacksType = (): boolean =>
    !context
      .engine()
      .types()
      .some((known) => known.name === type);
  return isShared(context.store) && lacksType() ? `It runs only on daemons that have the type "${type}".` : undefined;
}

const unknown = (name: string): Refusal =>
  new Refusal(
    404,
    `There is no schedule "${name}"`,
    'GET /schedules or `stepledger schedule list` shows those there are.',
  );

const ownedByConfig = (name: string): Refusal =>
  new Refusal(
    409,
    `Schedule "${name}" comes from stepledger.config.json or from a task file`,
    'Change it there and run `stepledger reload`. Only "paused" can be changed here.',
  );

export class ScheduleBook implements Schedules {
  constructor(
    private readonly context: ScheduleContext,
    private readonly onChange: () => void,
  ) {}

  async put(
    name: string,
    body: unknown,
    precondition?: Precondition,
  ): Promise<{ created: boolean; schedule: ScheduleView }> {
    const { store, clock, configured, timezone } = this.context;
    const named = scheduleNameSchema.safeParse(name);
    if (!named.success) throw invalid(named.error.issues, 'Choose another name.', 'name');
    const parsed = scheduleSchema.safeParse(withoutShown(body));
    if (!parsed.success) throw invalid(parsed.error.issues, 'Send { cron, task: { type, input } }.');
    // A reply that is changed and sent back must not pin the zone that it only showed.
    const shownOnly = Object(body).timezoneFrom === 'daemon' && parsed.data.timezone === timezone;
    const given = shownOnly ? { ...parsed.data, timezone: undefined } : parsed.data;

    const apartFromPause = (schedule: Schedule): Schedule => withDefaults({ ...schedule, paused: true }, timezone);
    const { before, after } = await updateSchedule(store.entries, name, async (state) => {
      precondition?.(state && etagOf(state.schedule, timezone));
      const same = state !== undefined && isDeepStrictEqual(apartFromPause(state.schedule), apartFromPause(given));
      if (!same && configured.has(name)) throw ownedByConfig(name);
      // A schedule whose task has gone bad can still be paused.
      if (!(same && given.paused)) await this.#check(given, state);
      // Clients pause by sending back what they read. That must not pin the defaults that the reply filled in.
      if (same && (configured.has(name) || !state.schedule.paused !== !given.paused)) {
        return redefined(state, { ...state.schedule, paused: given.paused }, clock.now());
      }
      return { ...redefined(state, given, clock.now()), configured: undefined };
    });
    this.onChange();
    return { created: before === undefined, schedule: await this.#view(name, after) };
  }

  async get(name: string): Promise<ScheduleView> {
    return this.#view(name, await this.#stored(name));
  }

  preview(timing: Parameters<Schedules['preview']>[0]): SchedulePreview {
    const { clock, timezone } = this.context;
    const upcoming = slotsFor(timing, timezone).next(UPCOMING, clock.now()).map(iso);
    return { timezone: timing.timezone ?? timezone, upcoming, warning: misreadings(timing)[0]?.message };
  }

  async run(name: string, { key }: { key?: string } = {}): ReturnType<Schedules['run']> {
    const { task, timezone } = (await this.#stored(name)).schedule;
    return this.context.engine().create(task, { schedule: name, slot: iso(this.context.clock.now()), timezone, key });
  }

  async list({ limit = Number.POSITIVE_INFINITY, cursor = '' }: { limit?: number; cursor?: string } = {}): Promise<{
    schedules: ScheduleView[];
    cursor: string | null;
  }> {
    const all = await readSchedules(this.context.store.entries);
    const rest = [...all].filter(([name]) => name > cursor).sort(([a], [b]) => (a < b ? -1 : 1));
    const schedules: ScheduleView[] = [];
    for (const [name, state] of rest.slice(0, limit)) schedules.push(await this.#view(name, state));
    return { schedules, cursor: rest.length > limit ? (schedules.at(-1)?.name ?? null) : null };
  }

  async remove(name: string, precondition?: Precondition): Promise<void> {
    if (this.context.configured.has(name)) throw ownedByConfig(name);
    if (!scheduleNameSchema.safeParse(name).success) throw unknown(name);
    const { before } = await updateSchedule(this.context.store.entries, name, (state) => {
      if (state) precondition?.(etagOf(state.schedule, this.context.timezone));
      return undefined;
    });
    if (!before) throw unknown(name);
    this.onChange();
  }

  /** Brings the store in line with the config. A schedule that is as it was keeps its place, and its pause. */
  async adoptConfig(): Promise<void> {
    const { store, clock, configured, log } = this.context;
    for (const [name, schedule] of configured) {
      const text = JSON.stringify(schedule);
      await updateSchedule(store.entries, name, async (state) => {
        if (state?.configured === text) return state;
        await this.#checkConfigured(name, schedule, state);
        return { ...redefined(state, schedule, clock.now()), configured: text };
      });
    }
    for (const [name, state] of await readSchedules(store.entries)) {
      const fault = misreadings(state.schedule)[0]?.message;
      // In a shared store, one that this config lacks may be in another daemon's.
      if (state.configured !== undefined && !configured.has(name) && !isShared(store)) {
        await updateSchedule(store.entries, name, () => undefined);
      } else if (fault) log.warn({ schedule: name }, `Schedule "${name}" runs as before, but ${fault}`);
    }
  }

  /** Throws, before anything is changed, what `adoptConfig` would with this config and this check of tasks. */
  async checkConfig(configured: ScheduleContext['configured'], tasks: Pick<Tasks, 'check'>): Promise<void> {
    for (const [name, schedule] of configured) {
      const state = await readSchedule(this.context.store.entries, name);
      if (state?.configured !== JSON.stringify(schedule)) await this.#checkConfigured(name, schedule, state, tasks);
    }
  }

  async #stored(name: string): Promise<ScheduleState> {
    const state = scheduleNameSchema.safeParse(name).success && (await readSchedule(this.context.store.entries, name));
    if (!state) throw unknown(name);
    return state;
  }

  async #checkConfigured(
    name: string,
    schedule: Schedule,
    stored: ScheduleState | undefined,
    tasks?: Pick<Tasks, 'check'>,
  ): Promise<void> {
    await this.#check(schedule, stored, tasks).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Error(`The config's schedules.${name} cannot run: ${error.message}\n${error.remedy}`);
    });
  }

  async #check(
    schedule: Schedule,
    stored: ScheduleState | undefined,
    tasks: Pick<Tasks, 'check'> = this.context.engine(),
  ): Promise<void> {
    const faults = misreadings(schedule, stored?.schedule);
    if (faults.length > 0) throw invalid(faults, 'Correct the pattern or the zone.');
    try {
      await tasks.check(schedule.task);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status >= 500) throw error;
      const errors = error.details.errors?.map(({ field, message }) => ({ field: `task.${field}`, message }));
      throw new Refusal(400, error.message, error.remedy, { errors });
    }
  }

  async #view(name: string, state: ScheduleState): Promise<ScheduleView> {
    const { clock, timezone } = this.context;
    const { schedule, cursor } = state;
    const { tasks } = await this.context.engine().list({ schedule: name, limit: RUNS_SHOWN });
    const upcoming = schedule.paused ? [] : slotsFor(schedule, timezone).next(UPCOMING, Math.max(cursor, clock.now()));
    const warning = whyNotHere(this.context, name, state) ?? misreadings(schedule)[0]?.message;
    return {
      name,
      ...withDefaults(schedule, timezone),
      timezoneFrom: schedule.timezone === undefined ? 'daemon' : 'schedule',
      etag: etagOf(schedule, timezone),
      source: state.configured === undefined ? 'api' : 'config',
      upcoming: upcoming.map(iso),
      waiting: state.waiting.map(iso),
      runs: tasks.map(({ id, slot, createdAt, phase, health }) => ({ id, slot: slot ?? createdAt, phase, health })),
      gaps: state.gaps.toReversed().map((gap) => ({ ...gap, slot: iso(gap.slot), through: iso(gap.through) })),
      counts: state.counts,
      ...(warning && { warning }),
    };
  }
}
