import type { Clock } from '../base/clock.ts';
import { type Duration, parseDuration } from '../base/duration.ts';

export interface FakeClock extends Clock {
  /** Lets time pass, and fires the timers that are then due, earliest first. It waits for nothing that they start. */
  advance(duration: Duration): void;
  /** Moves the wall alone, either way, as a laptop's sleep or a corrected clock does. */
  jump(ms: number): void;
}

/** A clock that moves only when told to. `createDaemon` takes it as `clock`. */
export function fakeClock(start: string | number | Date = '2026-01-05T09:00:00Z'): FakeClock {
  let wall = new Date(start).getTime();
  if (Number.isNaN(wall)) throw new RangeError(`${String(start)} is not a time. Write it like 2026-01-05T09:00:00Z.`);
  let elapsed = 0;
  const timers = new Set<{ at: number; run: () => void }>();
  return {
    now: () => wall,
    elapsed: () => elapsed,
    after(ms, run) {
      const timer = { at: elapsed + ms, run };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    jump(ms) {
      wall += ms;
    },
    advance(duration) {
      const ms = parseDuration(duration);
      wall += ms;
      elapsed += ms;
      for (const timer of [...timers].sort((a, b) => a.at - b.at)) {
        if (timer.at <= elapsed && timers.delete(timer)) timer.run();
      }
    },
  };
}
