// What `start` and `run` ask for, and the id under which `run` finds its task again.
import { createHash } from 'node:crypto';
import type { Json } from '../checkpoint/records.ts';
import type { NewTask, TaskView } from '../http/types.ts';
import { type Client, Refused } from './client.ts';
import { misuse } from './failure.ts';
import type { Tasks } from './tasks.ts';

export type NewTaskFlags = Omit<NewTask, 'type' | 'tags'> & { tag?: string[] };

const LONGEST_ID = 80;

export async function create(client: Client, type: string, flags: NewTaskFlags): Promise<TaskView> {
  const { id, input, goal, priority, stallAfter, startAt, deadline, tag: tags } = flags;
  const body = { type, id, input, goal, priority, stallAfter, startAt, deadline, tags };
  try {
    return await client.call('POST', '/tasks', { body });
  } catch (error) {
    if (!(error instanceof Refused) || error.status === 401 || error.status >= 500) throw error;
    throw misuse(error.message, error.remedy.replace('GET /task-types', '`stepledger types`'));
  }
}

const sortKeys = (_key: string, value: Json): Json =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Changing this would make `run` start again every task that is under way. */
function derivedId(type: string, { input = {}, goal }: NewTaskFlags): string {
  const hash = createHash('sha256').update(JSON.stringify([type, input, goal ?? null], sortKeys));
  const name = type.replace(/[^\w.-]/g, '-').replace(/^[^A-Za-z0-9]+/, '') || 'task';
  return `${name.slice(0, 60)}-${hash.digest('hex').slice(0, 8)}`;
}

/**
 * The same type, input and goal lead to one series of tasks, `x`, `x-2`, `x-3`. `run` takes the latest of them,
 * and `run --new` the next. An id that is given means that task alone, or with `--new` the start of such a series.
 */
export async function chooseId(
  tasks: Tasks,
  type: string,
  flags: NewTaskFlags & { new?: boolean },
): Promise<{ id: string; exists: boolean }> {
  const first = flags.id ?? derivedId(type, flags);
  const stem = `${first.slice(0, LONGEST_ID - 7)}-`;
  const ids = (await tasks.list({ prefix: stem.slice(0, -1) })).items.map(({ id }) => id);
  if (flags.id !== undefined && !(flags.new && ids.includes(first))) return { id: first, exists: ids.includes(first) };
  const numberOf = (id: string): number =>
    id === first
      ? 1
      : id.startsWith(stem) && /^[1-9]\d{0,5}$/.test(id.slice(stem.length))
        ? Number(id.slice(stem.length))
        : 0;
  const latest = ids.reduce((most, id) => Math.max(most, numberOf(id)), 0);
  const chosen = flags.new || latest === 0 ? latest + 1 : latest;
  return { id: chosen === 1 ? first : stem + chosen, exists: chosen === latest };
}
