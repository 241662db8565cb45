// Deletes finished tasks once they are old enough. What they delivered to out/ stays.
import { iso } from '../base/clock.ts';
import { parseDuration } from '../base/duration.ts';
import { Refusal } from '../base/errors.ts';
import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { Service, ServiceContext } from '../checkpoint/store/service.ts';
import type { RetentionConfig } from './config.ts';
import { readSchedule } from './state.ts';
import type { Tasks } from './tasks.ts';

const FINISHED = ['done', 'failed', 'cancelled'] as const;
type Finished = (typeof FINISHED)[number];
const LONGEST_PAUSE = 60_000;
const PAGE = 200;

export class Retention implements Service {
  readonly #ages: { phase: Finished; ms: number }[];
  readonly #every: number;
  #sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly context: ServiceContext,
    private readonly engine: Tasks,
    config: RetentionConfig,
  ) {
    this.#ages = FINISHED.flatMap((phase) => {
      const age = typeof config === 'string' ? config : config[phase];
      return age === undefined ? [] : { phase, ms: parseDuration(age) };
    });
    this.#every = Math.min(LONGEST_PAUSE, ...this.#ages.map(({ ms }) => ms / 4));
  }

  tick(): void {
    const now = this.context.clock.now();
    if (Math.abs(now - this.#sweptAt) < this.#every) return;
    this.#sweptAt = now;
    this.context.jobs.run('Retention', async () => {
      let total = 0;
      // Deleting a parent frees its children for the next round.
      for (let removed = await this.#sweep(); removed > 0; removed = await this.#sweep()) total += removed;
      if (total > 0) this.context.log.info({ count: total }, `Retention deleted ${total} finished task(s)`);
    });
  }

  async #sweep(): Promise<number> {
    let removed = 0;
    for (const { phase, ms } of this.#ages) {
      const query = { phase: [phase], updatedBefore: iso(this.context.clock.now() - ms) };
      const parents = new Set<string>();
      let cursor: string | undefined;
      do {
        const page = await this.engine.list({ ...query, limit: PAGE, cursor });
        for (const task of page.tasks) {
          if (this.context.jobs.closed) return 0;
          if (await this.#needed(task, parents)) continue;
          // A person may have retried it since the page was read.
          const { tasks } = await this.engine.list({ ...query, id: task.id, limit: 1 });
          if (tasks.length > 0 && (await this.#remove(task.id))) removed += 1;
        }
        cursor = page.cursor ?? undefined;
      } while (cursor);
    }
    return removed;
  }

  /** Whether something would create the task again, effects and all, if it were gone. */
  async #needed({ parent, schedule, slot }: Summary, parents: Set<string>): Promise<boolean> {
    // Even a finished parent can be retried or redone, so a child lasts as long as its parent.
    if (parent && (parents.has(parent) || (await this.engine.list({ id: parent, limit: 1 })).tasks.length > 0)) {
      parents.add(parent);
      return true;
    }
    if (!schedule || !slot) return false;
    const state = await readSchedule(this.context.store.entries, schedule);
    return state?.waiting.includes(Date.parse(slot)) ?? false;
  }

  async #remove(id: string): Promise<boolean> {
    try {
      await this.engine.remove(id);
      return true;
    } catch (error) {
      // Another daemon was quicker, or the task is no longer finished.
      if (error instanceof Refusal) return false;
      throw error;
    }
  }
}
