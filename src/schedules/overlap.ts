// Which of a schedule's runs are still under way, so that another would overlap them.
import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { TaskQuery } from '../checkpoint/store/store.ts';
import { type Policy, type Situation, WAITING_LIMIT } from './catch-up.ts';
import type { Tasks } from './tasks.ts';

/** One query for all phases, or a task that moved from one to another between two would be seen in neither. */
async function* unfinished(tasks: Tasks, query: Pick<TaskQuery, 'schedule' | 'parent'>): AsyncGenerator<Summary> {
  let cursor: string | undefined;
  do {
    const page = await tasks.list({
      ...query,
      phase: ['queued', 'working', 'waiting', 'blocked', 'paused'],
      limit: 200,
      cursor,
    });
    yield* page.tasks;
    cursor = page.cursor ?? undefined;
  } while (cursor);
}

/** Whether it goes on without a person, an event or the end of a sleep. Two tasks may wait for each other's `once`. */
async function isUnderWay(tasks: Tasks, task: Summary, now: number, seen: Set<string>): Promise<boolean> {
  const { id, phase, waiting, blocked } = task;
  if (phase === 'queued' || phase === 'working') return true;
  if ((phase !== 'waiting' && phase !== 'blocked') || seen.has(id)) return false;
  if (blocked.some(({ reason }) => reason === 'code-changed' || reason === 'damaged')) return false;
  seen.add(id);
  let children = 0;
  for (const { step, on, until = '', task: other } of waiting) {
    if (on === 'child') children++;
    else if (on === 'sleep' || on === 'start') {
      if (Date.parse(until) <= now) return true;
    } else if (on === 'once') {
      const [owner] = other === undefined ? [] : (await tasks.list({ id: other, limit: 1 })).tasks;
      if (owner && (await isUnderWay(tasks, owner, now, seen))) return true;
    } else if (!blocked.some((block) => block.step === step)) return true;
  }
  if (children === 0) return false;
  for await (const child of unfinished(tasks, { parent: id })) {
    if (await isUnderWay(tasks, child, now, seen)) return true;
    children--;
  }
  // The others have ended, and it is about to hear of that.
  return children > 0;
}

/** Under `allow`, the queued ones. Otherwise one is enough to know. */
export async function activeRuns(
  tasks: Tasks,
  schedule: string,
  { overlap }: Policy,
  now: number,
): Promise<Situation['active']> {
  if (overlap === 'allow') return (await tasks.list({ schedule, phase: ['queued'], limit: WAITING_LIMIT })).tasks;
  for await (const run of unfinished(tasks, { schedule })) {
    if (await isUnderWay(tasks, run, now, new Set())) return [run];
  }
  return [];
}
