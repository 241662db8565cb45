// The signs of life of a task whose steps are at work. Times are milliseconds that the daemon was awake.
export class StepBeats {
  /** `stalled`: found so, and nobody has been told yet. */
  state: 'moving' | 'stalled' | 'told' = 'moving';
  /** How many saves have reported progress. */
  moves = 0;
  #stallAfter: number | undefined;

  constructor(private movedAt: number) {}

  moved(now: number): void {
    this.movedAt = now;
    this.state = 'moving';
  }

  saved({ moved, stallAfter }: { moved: boolean; stallAfter?: number }, now: number): void {
    this.moves += Number(moved);
    if (moved || stallAfter === undefined || this.#stallAfter === undefined) this.moved(now);
    this.#stallAfter = stallAfter;
  }

  /** Raises the flag if it is due. Returns how long until it will be. */
  judge(now: number): number {
    if (this.state !== 'moving' || this.#stallAfter === undefined) return Number.POSITIVE_INFINITY;
    const left = this.movedAt + this.#stallAfter - now;
    if (left <= 0) this.state = 'stalled';
    return left > 0 ? left : Number.POSITIVE_INFINITY;
  }
}
