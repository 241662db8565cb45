// Watching tasks, and the one way to wait for one.
import { StoreUnavailable } from '../base/errors.ts';
import type { Phase } from '../checkpoint/records.ts';
import type { TaskView } from '../steps/views/schema.ts';
import type { Reads } from './reads.ts';

const AT_REST: readonly Phase[] = ['done', 'failed', 'cancelled', 'paused', 'blocked'];
/** A change may go unannounced, as when the store was out. */
const LOOK_EVERY = 1000;

export class Waits {
  /** By task id; the empty key is for those who watch all. */
  readonly #watchers = new Map<string, Set<(id?: string) => void>>();

  constructor(private readonly reads: Reads) {}

  changed(id?: string): void {
    const sets = id === undefined ? [...this.#watchers.values()] : [this.#watchers.get(''), this.#watchers.get(id)];
    for (const listeners of sets) for (const listener of listeners ?? []) listener(id);
  }

  watch(listener: (id?: string) => void, id = ''): () => void {
    const listeners = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#watchers.delete(id);
    };
  }

  async wait(id: string, ms: number, signal?: AbortSignal, phases = AT_REST): Promise<TaskView> {
    const deadline = performance.now() + ms;
    let wake = (): void => {};
    const rouse = (): void => wake();
    const unwatch = this.watch(rouse, id);
    signal?.addEventListener('abort', rouse);
    let timer: NodeJS.Timeout | undefined;
    try {
      for (;;) {
        const roused = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const left = deadline - performance.now();
        if (left <= 0 || signal?.aborted) return await this.reads.get(id);
        const view = await this.#reached(id, phases).catch((error) => {
          if (!(error instanceof StoreUnavailable)) throw error;
        });
        if (view) return view;
        clearTimeout(timer);
        timer = setTimeout(rouse, Math.min(left, LOOK_EVERY));
        await roused;
      }
    } finally {
      clearTimeout(timer);
      unwatch();
      signal?.removeEventListener('abort', rouse);
    }
  }

  /** The head comes first, since reading the whole task after each of a thousand steps would slow it down. */
  async #reached(id: string, phases: readonly Phase[]): Promise<TaskView | undefined> {
    const phase = (await this.reads.head(id))?.summary.phase;
    const view = phase === undefined || phases.includes(phase) ? await this.reads.get(id) : undefined;
    return view && phases.includes(view.phase) ? view : undefined;
  }
}
