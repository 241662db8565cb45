// Which of the slots that have come are to run, and why the others are not.
import type { Slots } from './cron.ts';

/** The most slots that `catchUp: 'all'` makes up for. */
export const CATCH_UP_LIMIT = 100;
/** The most slots that wait under `overlap: 'queue'`, and the most runs that stand queued under `allow`. */
export const WAITING_LIMIT = 10;
/** Counting stops here: a year of one-second slots would take minutes. */
const COUNT_LIMIT = 1000;
/** How late a slot is still on time. One that a newer slot has overtaken gets less. */
const GRACE = { newest: 60_000, overtaken: 5000 };

export interface Policy {
  catchUp: 'latest' | 'none' | 'all';
  overlap: 'skip' | 'queue' | 'allow';
}

/** Slots in a row that started no run, all for one reason. */
export type Gap = {
  outcome: 'skipped' | 'missed' | 'failed';
  slot: number;
  through: number;
  count: number;
  /** There were more than `count`. */
  more?: boolean;
  reason: string;
};

export interface Situation {
  now: number;
  /** Every slot up to here has been decided. */
  cursor: number;
  /** When this daemon began to watch. */
  since: number;
  /** How many slots are waiting to start. */
  waiting: number;
  /** The schedule's runs that are under way. */
  active: { id: string; phase: string }[];
}

/** Whether the first waiting slot may start its run. */
export function mayStart({ overlap }: Policy, active: Situation['active']): boolean {
  if (overlap !== 'allow') return active.length === 0;
  return active.filter(({ phase }) => phase === 'queued').length < WAITING_LIMIT;
}

/** Why a slot cannot join those that wait, if it cannot. */
function obstacle(policy: Policy, { waiting, active }: Situation, late: boolean): string | undefined {
  const all = policy.catchUp === 'all';
  const limit = all ? CATCH_UP_LIMIT : WAITING_LIMIT;
  if (waiting >= limit) return `${limit} slots were already waiting`;
  if (policy.overlap === 'queue' || (all && late)) return undefined;
  if (policy.overlap === 'allow') return mayStart(policy, active) ? undefined : `${WAITING_LIMIT} runs were queued`;
  const [run] = active;
  if (run)
    return `${run.id} was still ${['queued', 'working'].includes(run.phase) ? 'queued or working' : 'under way'}`;
  return waiting > 0 && !all ? 'An earlier slot was about to start' : undefined;
}

const MISSED = {
  none: 'No daemon was awake, and catchUp is none',
  latest: 'No daemon was awake, and catchUp is latest',
  all: `No daemon was awake, and only the latest ${CATCH_UP_LIMIT} slots are caught up`,
};

/** Decides every slot after the cursor, up to now. */
export function planSlots(
  slots: Slots,
  policy: Policy,
  situation: Situation,
): { cursor: number; start: number[]; gaps: Gap[] } {
  const { now, cursor, since } = situation;
  const due: number[] = [];
  let next = slots.after(cursor);
  for (; next !== null && next <= now && due.length < COUNT_LIMIT; next = slots.after(next)) due.push(next);
  const more = next !== null && next <= now;
  const recent = more ? slots.last(CATCH_UP_LIMIT + 1, now) : due;
  const newest = recent.at(-1) ?? cursor;

  const onTime = (slot: number): boolean =>
    slot >= since && now - slot <= (slot === newest ? GRACE.newest : GRACE.overtaken);
  const caughtUp = { none: 0, latest: 1, all: CATCH_UP_LIMIT }[policy.catchUp];
  const wanted = recent.filter((slot, index) => onTime(slot) || recent.length - index <= caughtUp);

  const gaps: Gap[] = [];
  const missed = (list: number[]): number[] => list.filter((slot) => slot < (wanted[0] ?? Number.POSITIVE_INFINITY));
  const counted = missed(due);
  const [slot, through] = [counted[0], missed(recent).at(-1)];
  if (slot !== undefined && through !== undefined) {
    const uncounted = through !== counted.at(-1) && { more: true };
    gaps.push({
      outcome: 'missed',
      slot,
      through,
      count: counted.length,
      ...uncounted,
      reason: MISSED[policy.catchUp],
    });
  }

  const start: number[] = [];
  for (const slot of wanted) {
    const reason = obstacle(policy, { ...situation, waiting: situation.waiting + start.length }, !onTime(slot));
    if (reason) gaps.push({ outcome: 'skipped', slot, through: slot, count: 1, reason });
    else start.push(slot);
  }
  return { cursor: newest, start, gaps };
}

/** Adds a gap, or lengthens the last if this one continues it: a day of skipped minutes is one line. */
export function joinGap(gaps: readonly Gap[], gap: Gap, slots: Slots): Gap[] {
  const last = gaps.at(-1);
  if (last?.reason !== gap.reason || slots.after(last.through) !== gap.slot) return [...gaps, gap];
  return [...gaps.slice(0, -1), { ...last, ...gap, slot: last.slot, count: last.count + gap.count }];
}
