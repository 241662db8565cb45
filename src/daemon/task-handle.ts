import { pause, systemClock } from '../base/clock.ts';
import { parseDuration } from '../base/duration.ts';
import { StoreUnavailable } from '../base/errors.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { TaskEnded, type TaskHandle } from './daemon-api.ts';
import type { Engine } from './engine-api.ts';

const AT_REST = ['done', 'failed', 'cancelled', 'paused', 'blocked'];
const ENDED = ['done', 'failed', 'cancelled'];
const RETRY = 1000;
const GATHER = 20;

/** `closing` fires once the daemon has drained, while the store can still be read. */
export function taskHandle<Result>(engine: Engine, id: string, closing: AbortSignal): TaskHandle<Result> {
  const stopped = (): Error => new Error(`The daemon has stopped. Task ${id} is kept, and goes on at the next start.`);
  const whileOpen = <T>(run: () => Promise<T>): Promise<T> => (closing.aborted ? Promise.reject(stopped()) : run());

  /** Resolves when the task is in one of `phases`, or as it is once `giveUp` fires. */
  async function reach(phases: string[], giveUp?: AbortSignal): Promise<TaskView> {
    let changed = false;
    let wake = (): void => {};
    const poke = (): void => {
      changed = true;
      wake();
    };
    const unwatch = engine.watch((which = id) => which === id && poke());
    for (const signal of [closing, giveUp]) signal?.addEventListener('abort', poke);
    try {
      for (;;) {
        changed = false;
        const last = closing.aborted;
        const task = await engine.get(id).catch((error) => {
          if (last) throw stopped();
          if (!(error instanceof StoreUnavailable) || giveUp?.aborted) throw error;
          setTimeout(poke, RETRY).unref();
        });
        if (task && (phases.includes(task.phase) || giveUp?.aborted)) return task;
        if (last) throw stopped();
        // Reading the task after each of a thousand steps a second would slow it down.
        await pause(systemClock, GATHER, closing);
        await new Promise<void>((resolve) => {
          wake = resolve;
          if (changed) resolve();
        });
      }
    } finally {
      unwatch();
      for (const signal of [closing, giveUp]) signal?.removeEventListener('abort', poke);
    }
  }

  return {
    id,
    get: () => whileOpen(() => engine.get(id)),
    act: (action, body) => whileOpen(() => engine.act(id, action, body ?? {})),
    async wait(within) {
      const timeUp = new AbortController();
      const cancel = within === undefined ? undefined : systemClock.after(parseDuration(within), () => timeUp.abort());
      return whileOpen(() => reach(AT_REST, timeUp.signal)).finally(cancel);
    },
    async result({ signal } = {}) {
      const task = await whileOpen(() => reach(ENDED, signal));
      if (task.phase === 'done') return task.result as Result;
      throw ENDED.includes(task.phase) ? new TaskEnded(task) : signal?.reason;
    },
  };
}
