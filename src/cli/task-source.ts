// Where commands read tasks. A daemon is one source; stored-tasks.ts makes one of a home's files or a database.

import type { Ledger, Summary } from '../checkpoint/ledger/schema.ts';
import type { LogPage, LogQuery } from '../checkpoint/logs.ts';
import type { TaskQuery } from '../checkpoint/store/store.ts';
import type { HistoryEntry, TaskPage, TaskView } from '../http/types.ts';
import { type Client, taskPath, withQuery } from './client.ts';
import { type Gathered, gather } from './pages.ts';

export type Filter = Partial<Omit<TaskQuery, 'id' | 'updatedBefore' | 'codeOtherThan'>>;

export interface TaskSource {
  /** Every match, unless `limit` says otherwise. */
  list(filter: Filter): Promise<Gathered<Summary & { holder?: string }>>;
  get(id: string): Promise<Ledger & Partial<TaskView>>;
  /** The latest `limit` entries, oldest first. */
  history(id: string, limit?: number): Promise<HistoryEntry[]>;
  logs(id: string, query: LogQuery): Promise<LogPage>;
}

export const daemonSource = (client: Client): TaskSource => ({
  list: ({ limit = Number.POSITIVE_INFINITY, cursor, ...filter }) =>
    gather(limit, cursor, async (page) => {
      const reply = await client.get<TaskPage>(withQuery('/tasks', { ...filter, ...page }));
      return { items: reply.tasks, cursor: reply.cursor };
    }),
  get: (id) => client.get<TaskView>(taskPath(id)),
  logs: (id, query) => client.get(withQuery(taskPath(id, '/logs'), { ...query })),
  history: async (id, limit) =>
    (await client.all<HistoryEntry>(taskPath(id, '/history'), 'history', { reverse: true }, limit)).reverse(),
});
