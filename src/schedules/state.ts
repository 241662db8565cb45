// A schedule as it is stored: one entry, changed only by compare-and-set. Add optional fields, and change none.
import { fingerprint } from '../checkpoint/json.ts';
import type { Json } from '../checkpoint/records.ts';
import type { Entries } from '../checkpoint/store/store.ts';
import { type Gap, joinGap, type Policy } from './catch-up.ts';
import { type Slots, slotsOf } from './cron.ts';
import type { Schedule } from './schema.ts';

export const SCHEDULES = 'schedules';
const GAPS_KEPT = 50;
const STARTS_KEPT = 100;

export interface ScheduleState {
  schedule: Schedule;
  /** The config's text for it when it was last taken from there; absent if it came through the API. */
  configured?: string;
  /** Every slot up to here has been decided. */
  cursor: number;
  /** Slots that are to run. One leaves only once its run exists, so a crash in between loses none. */
  waiting: number[];
  /** The latest slots that ran. */
  started: number[];
  gaps: Gap[];
  counts: Record<'started' | Gap['outcome'], number>;
}

export function withDefaults(schedule: Schedule, timezone: string): Required<Schedule> & Policy {
  return {
    cron: schedule.cron,
    timezone: schedule.timezone ?? timezone,
    task: schedule.task,
    catchUp: schedule.catchUp ?? 'latest',
    overlap: schedule.overlap ?? 'skip',
    paused: schedule.paused ?? false,
  };
}

/** Of what can be set, so that a run coming and going changes nothing. */
export const etagOf = (schedule: Schedule, timezone: string): string =>
  `"${fingerprint(Object.values(withDefaults(schedule, timezone)))}"`;

export const slotsFor = (schedule: Pick<Schedule, 'cron' | 'timezone'>, timezone: string): Slots =>
  slotsOf(schedule.cron, schedule.timezone ?? timezone);

/** A new pattern or the end of a pause counts from now: what would have been its slots were never due. */
export function redefined(state: ScheduleState | undefined, schedule: Schedule, now: number): ScheduleState {
  if (!state) {
    const counts = { started: 0, skipped: 0, missed: 0, failed: 0 };
    return { schedule, cursor: now, waiting: [], started: [], gaps: [], counts };
  }
  const before = state.schedule;
  const sameSlots = before.cron === schedule.cron && before.timezone === schedule.timezone && !before.paused;
  return { ...state, schedule, cursor: sameSlots ? state.cursor : Math.max(state.cursor, now) };
}

export function withGap(state: ScheduleState, gap: Gap, slots: Slots): ScheduleState {
  return {
    ...state,
    gaps: joinGap(state.gaps, gap, slots).slice(-GAPS_KEPT),
    counts: { ...state.counts, [gap.outcome]: state.counts[gap.outcome] + gap.count },
  };
}

export function withStart(state: ScheduleState, slot: number): ScheduleState {
  return {
    ...state,
    started: [...state.started, slot].slice(-STARTS_KEPT),
    counts: { ...state.counts, started: state.counts.started + 1 },
  };
}

export async function readSchedules(entries: Entries): Promise<Map<string, ScheduleState>> {
  const all = await entries.list(SCHEDULES);
  return new Map(all.map(({ key, value }) => [key, value as unknown as ScheduleState]));
}

export async function readSchedule(entries: Entries, name: string): Promise<ScheduleState | undefined> {
  return (await entries.get(SCHEDULES, name))?.value as ScheduleState | undefined;
}

/**
 * Stores what `change` makes of the schedule: the same object for no change, undefined to delete it. If another
 * writer came first, `change` is called again with what that one left.
 */
export async function updateSchedule<After extends ScheduleState | undefined>(
  entries: Entries,
  name: string,
  change: (state: ScheduleState | undefined) => After | Promise<After>,
): Promise<{ before: ScheduleState | undefined; after: After }> {
  for (;;) {
    const entry = await entries.get(SCHEDULES, name);
    const before = entry?.value as ScheduleState | undefined;
    const after = await change(before);
    if (after === before) return { before, after };
    const value = after && (JSON.parse(JSON.stringify(after)) as Json);
    if (await entries.put(SCHEDULES, name, value, entry?.version ?? 0)) return { before, after };
  }
}
