const PER_SECOND = 100;
const BURST = 100;

/** How long a merged rewrite of state.json may lag. */
export const MERGE_MS = 200;

/** Counts a runner's steps, or a store's ledgers, to tell when rewrites of state.json should merge. It is about I/O, so it uses real time. */
export class LedgerRate {
  #credit = BURST;
  #at = performance.now();

  /** Counts one. True while they come slowly enough for each to have a rewrite of its own. */
  spend(): boolean {
    const now = performance.now();
    this.#credit = Math.max(-1, Math.min(BURST, this.#credit + ((now - this.#at) * PER_SECOND) / 1000) - 1);
    this.#at = now;
    return this.#credit >= 0;
  }
}
