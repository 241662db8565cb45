import type { Clock } from '../base/clock.ts';

/** A gap between readings longer than this, in which the process did no work, is a sleeping machine or a stopped process. */
const LONGEST_GAP = 1500;
const JUMP = 2000;

export interface Awake {
  /** The wall time since which the daemon has run with no sleep and no jump of the clock ahead. */
  since: number;
  /** How the clock was last set back, and what it showed then. */
  setBack?: { at: number; by: number };
}

/** Time during which the daemon was really there, so that a laptop's sleep is not mistaken for a stall. */
export class AwakeTime {
  #total = 0;
  #elapsed: number;
  #wall: number;
  #cpu = process.cpuUsage().user;
  #awake: Awake;

  constructor(private readonly clock: Clock) {
    this.#elapsed = clock.elapsed();
    this.#wall = clock.now();
    this.#awake = { since: this.#wall };
  }

  /** Milliseconds awake so far. The scheduler reads it at least every second. */
  read(): number {
    const elapsed = this.clock.elapsed();
    const wall = this.clock.now();
    const gap = elapsed - this.#elapsed;
    const awake = this.clock.overruns && gap > LONGEST_GAP && !this.#worked(gap) ? 0 : gap;
    const jump = wall - this.#wall - awake;
    if (jump > JUMP) this.#awake = { since: wall };
    if (jump < -JUMP) this.#awake = { since: this.#awake.since + jump, setBack: { at: wall, by: -jump } };
    if (Math.floor(elapsed / 500) !== Math.floor(this.#elapsed / 500)) this.#cpu = process.cpuUsage().user;
    this.#total += awake;
    this.#elapsed = elapsed;
    this.#wall = wall;
    return this.#total;
  }

  get now(): Awake {
    this.read();
    return this.#awake;
  }

  /** Under `createDaemon`, a step may have kept the thread. */
  #worked(gap: number): boolean {
    return (process.cpuUsage().user - this.#cpu) / 1000 > gap / 2;
  }
}
