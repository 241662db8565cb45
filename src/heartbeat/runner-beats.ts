// A runner's beats, as it sends them and as its daemon hears them.
import { stat } from 'node:fs';

const EVERY = 250;
/** A runner that has not beaten for this long is busy. */
const SILENT_AFTER = 2000;
const HOT = 0.9;

/** Each beat passes through the thread pool and the event loop, so it stops if either is full. */
export function beatThroughPool(send: (load: number) => void): void {
  let before = performance.eventLoopUtilization();
  const beat = (): void =>
    stat(process.execPath, () => {
      send(performance.eventLoopUtilization(before).utilization);
      before = performance.eventLoopUtilization();
      setTimeout(beat, EVERY);
    });
  beat();
}

/** Its time moves only by `pass`, so that a daemon which was itself held up finds no fault with its runners. */
export class RunnerBeats {
  time = 0;
  /** When it last said anything. Its event loop was running then, even if its pool was full. */
  heardAt = 0;
  #beatAt = 0;
  #hotBeats = 0;

  pass(ms: number): void {
    this.time += ms;
  }

  heard(): void {
    this.heardAt = this.time;
  }

  beat(load: number): void {
    this.#beatAt = this.time;
    this.#hotBeats = load > HOT ? this.#hotBeats + 1 : 0;
  }

  /** How long it has not beaten, once that is too long. */
  get silence(): number | undefined {
    return this.time - this.#beatAt >= SILENT_AFTER ? this.time - this.#beatAt : undefined;
  }

  /** It has had no rest for a second. */
  get hot(): boolean {
    return this.#hotBeats >= 4;
  }
}
