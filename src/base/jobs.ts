import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from './errors.ts';
import type { Log } from './log.ts';

/** Background work by name: one job of a name at a time, and none holds up another. */
export class Jobs {
  readonly #running = new Map<string, Promise<void>>();
  readonly #next = new Map<string, () => Promise<void>>();
  readonly #faults = new Map<string, string>();
  #closed = false;

  constructor(private readonly log: Log) {}

  /** It starts in the next turn of the event loop. If it is under way it runs once more afterwards, since it may have looked before the change it is told of. */
  run(name: string, work: () => Promise<void>): void {
    if (this.#closed) return;
    this.#next.set(name, work);
    if (this.#running.has(name)) return;
    this.#running.set(
      name,
      nextTurn().then(() => this.#drain(name)),
    );
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  /** Starts no more. */
  close(): void {
    this.#closed = true;
    this.#next.clear();
  }

  get closed(): boolean {
    return this.#closed;
  }

  async #drain(name: string): Promise<void> {
    for (let work = this.#next.get(name); work; work = this.#next.get(name)) {
      this.#next.delete(name);
      try {
        await work();
        this.#faults.delete(name);
      } catch (error) {
        // An outage fails the job at every tick; one line says as much.
        const fault = messageOf(error);
        if (!this.#closed && this.#faults.get(name) !== fault) {
          this.log.warn({ err: error }, `${name} failed, and will be tried again`);
        }
        this.#faults.set(name, fault);
        this.#next.delete(name);
      }
      if (this.#next.has(name)) await nextTurn();
    }
    this.#running.delete(name);
  }
}
