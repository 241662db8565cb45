// When a task's mere progress is worth an edit. GitHub allows a token about 500 writes an hour, and questions come first.

/** A task that is still changing is left until it has rested for a moment, or for this long at most. */
const REST = 2000;
const LONGEST = 30_000;
/** For all tasks together: this many at once, and then one each `EACH`. */
const BURST = 30;
const EACH = 15_000;

/** Since when a task's issue has been behind, and when the task last changed. */
export interface Lag {
  first: number;
  last: number;
}

export class Pace {
  #busyUntil = Number.NEGATIVE_INFINITY;

  /** If it says yes, the edit is counted. */
  allows({ first, last }: Lag, now: number): boolean {
    if ((now - last < REST && now - first < LONGEST) || this.#busyUntil - now > (BURST - 1) * EACH) return false;
    this.#busyUntil = Math.max(this.#busyUntil, now) + EACH;
    return true;
  }
}
