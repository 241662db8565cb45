import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import type { TaskQuery } from '../checkpoint/store/store.ts';

/** What schedules and retention need of the daemon's tasks. */
export interface Tasks {
  types(): { name: string }[];
  check(request: NewTask): Promise<void>;
  create(
    request: NewTask,
    origin: { schedule: string; slot: string; timezone?: string; key?: string },
  ): Promise<{ created: boolean; task: Summary }>;
  list(query: TaskQuery): Promise<{ tasks: Summary[]; cursor: string | null }>;
  remove(id: string): Promise<void>;
}
