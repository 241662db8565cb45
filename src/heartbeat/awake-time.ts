import type { Clock } from '../base/clock.ts';

/** A gap between readings longer than this is taken for a sleeping machine or a stopped process. */
const LONGEST_GAP = 1500;
const JUMP = 2000;

/** Time during which the daemon was really there, so that a laptop's sleep is not mistaken for a stall. */
export class AwakeTime {
  #total = 0;
  #elapsed: number;
  #wall: number;
  #since: number;

  constructor(private readonly clock: Clock) {
    this.#elapsed = clock.elapsed();
    this.#wall = this.#since = clock.now();
  }

  /** Milliseconds awake so far. The scheduler reads it at least every second. */
  read(): number {
    const elapsed = this.clock.elapsed();
    const wall = this.clock.now();
    const gap = elapsed - this.#elapsed;
    const awake = this.clock.overruns && gap > LONGEST_GAP ? 0 : gap;
    if (Math.abs(wall - this.#wall - awake) > JUMP) this.#since = wall;
    this.#total += awake;
    this.#elapsed = elapsed;
    this.#wall = wall;
    return this.#total;
  }

  /** The wall time since which the daemon has run with no sleep and no jump of the clock. */
  since(): number {
    this.read();
    return this.#since;
  }
}
