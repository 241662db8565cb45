import { parseDuration } from '../base/duration.ts';
import type { Phase } from '../checkpoint/records.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { TaskEnded, type TaskHandle } from './daemon-api.ts';
import type { Engine } from './engine-api.ts';

const ENDED: Phase[] = ['done', 'failed', 'cancelled'];
const AT_REST: Phase[] = [...ENDED, 'paused', 'blocked'];
const FOR_EVER = Number.POSITIVE_INFINITY;

/** `closing` fires once the daemon has drained, while the store can still be read. */
export function taskHandle<Result>(engine: Engine, id: string, closing: AbortSignal): TaskHandle<Result> {
  const stopped = (): Error => new Error(`The daemon has stopped. Task ${id} is kept, and goes on at the next start.`);
  const whileOpen = <T>(run: () => Promise<T>): Promise<T> => (closing.aborted ? Promise.reject(stopped()) : run());

  async function reach(phases: Phase[], ms: number, giveUp?: AbortSignal): Promise<TaskView> {
    const over = new AbortController();
    for (const signal of [closing, giveUp]) {
      if (signal?.aborted) over.abort();
      signal?.addEventListener('abort', () => over.abort(), { signal: over.signal });
    }
    try {
      const task = await engine.wait(id, ms, over.signal, phases);
      if (closing.aborted && !phases.includes(task.phase)) throw stopped();
      return task;
    } catch (error) {
      throw closing.aborted ? stopped() : error;
    } finally {
      over.abort();
    }
  }

  return {
    id,
    get: () => whileOpen(() => engine.get(id)),
    act: (action, body) => whileOpen(() => engine.act(id, action, body ?? {})),
    wait: async (within) => whileOpen(() => reach(AT_REST, within === undefined ? FOR_EVER : parseDuration(within))),
    async result({ signal } = {}) {
      const task = await whileOpen(() => reach(ENDED, FOR_EVER, signal));
      if (task.phase === 'done') return task.result as Result;
      throw ENDED.includes(task.phase) ? new TaskEnded(task) : signal?.reason;
    },
  };
}
