// What is in use of one limit, as all daemons see it in the store. Nothing here does I/O.
//
// A receiver counts a request at a moment that we cannot see, somewhere within the attempt. So a permit takes up room
// in the rate from its grant until a whole span after its end.
import type { Limit } from '../../steps/calls/limit.ts';

/** How many ended at a time. */
type Ends = [at: number, count: number][];

export type Usage = {
  /** By the run of a daemon: the permits that it has out, and since when its first waiter has waited. */
  daemons: Record<string, { held: number; waitingSince?: number }>;
  /** A time in the future is that of permits whose holder died: what it had sent may still be at the receiver. */
  ends: Ends;
};

/** How long a dead holder's permits stay taken. */
export const LINGER = 3000;
/** Ends are kept to this fraction of the span, so that the entry is small whatever the rate. */
const GRAIN = 50;

const total = (ends: Ends): number => ends.reduce((sum, [, count]) => sum + count, 0);

export function addEnds(usage: Usage, at: number, count: number): void {
  if (count > 0) usage.ends.push([at, count]);
}

/** Forgets what no longer counts, and merges close ends into the later. */
export function prune(usage: Usage, { rate }: Limit, now: number): void {
  const span = rate?.ms ?? 0;
  const merged: Ends = [];
  const grainOf = (at: number): number => (at > now ? -at : Math.floor(at / Math.max(1, span / GRAIN)));
  for (const [stamp, count] of usage.ends.sort(([a], [b]) => a - b)) {
    // A stamp from further ahead is from before the clock was set back.
    const at = Math.min(stamp, now + LINGER);
    if (at + span <= now) continue;
    const last = merged.at(-1);
    if (last && grainOf(last[0]) === grainOf(at)) merged[merged.length - 1] = [at, last[1] + count];
    else merged.push([at, count]);
  }
  usage.ends = merged;
}

/** How many more permits there is room for. With none, `until` is the soonest that time makes room, if it does. */
export function roomIn({ daemons, ends }: Usage, limit: Limit, now: number): { room: number; until?: number } {
  const { concurrency = Number.POSITIVE_INFINITY, rate = { count: Number.POSITIVE_INFINITY, ms: 0 } } = limit;
  const held = Object.values(daemons).reduce((sum, daemon) => sum + daemon.held, 0);
  const roomAt = (time: number): number =>
    Math.min(
      concurrency - total(ends.filter(([at]) => at > time)),
      rate.count - total(ends.filter(([at]) => at + rate.ms > time)),
    ) - held;
  const room = roomAt(now);
  if (room > 0) return { room };
  // The permits that are out have not ended, so they count for at least a span from now.
  if (held >= rate.count) return { room: 0, until: now + rate.ms };
  const times = ends.flatMap(([at]) => [at, at + rate.ms]).sort((a, b) => a - b);
  return { room: 0, until: times.find((time) => time > now && roomAt(time) > 0) };
}
