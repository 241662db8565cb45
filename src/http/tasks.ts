// The daemon's tasks, as the routes are handed them.

import type { Actor } from '../base/roles.ts';
import type { OpenBlock, Summary } from '../checkpoint/ledger/schema.ts';
import type { LogPage, LogQuery } from '../checkpoint/logs.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import type { TaskQuery } from '../checkpoint/store/store.ts';
import type { ActionName } from '../steps/views/action-table.ts';
import type {
  HistoryEntry,
  Page,
  StepQuery,
  StepView,
  TaskView,
  TypeView,
  WrittenFile,
} from '../steps/views/schema.ts';

/** Methods throw Refusal for what the caller got wrong, and StoreUnavailable when the store is out. */
export interface Tasks {
  types(): TypeView[];
  /** `request` is checked against `newTaskSchema`. `key` is an Idempotency-Key; `by` is for the history. */
  create(
    request: NewTask,
    origin?: { key?: string; by?: string; schedule?: string; slot?: string },
  ): Promise<{ created: boolean; task: TaskView }>;
  /** `request` is checked against `forkSchema`. */
  fork(
    id: string,
    request: unknown,
    origin?: { key?: string; by?: string },
  ): Promise<{ created: boolean; task: TaskView }>;
  /** Refuses what `create` would refuse, and makes nothing. */
  check(request: NewTask): Promise<void>;
  get(id: string): Promise<TaskView>;
  /** Like `get`, once the task is done, failed, cancelled, paused or blocked (or in one of `phases`), or `ms` of real time have passed. */
  wait(id: string, ms: number, signal?: AbortSignal, phases?: readonly TaskView['phase'][]): Promise<TaskView>;
  list(query: TaskQuery): Promise<{ tasks: (Summary & { holder?: string })[]; cursor: string | null }>;
  steps(id: string, query: StepQuery): Promise<{ steps: StepView[]; total: number; cursor: string | null }>;
  written(id: string): Promise<WrittenFile[]>;
  /** Oldest first, or newest first with `reverse`. */
  history(id: string, page: Page & { reverse?: boolean }): Promise<{ history: HistoryEntry[]; cursor: string | null }>;
  logs(id: string, query: LogQuery): Promise<LogPage>;
  /**
   * `body` is checked against the action's schema, and the action against the `actor`, by default the owner.
   * A `request` id that is among the task's last 50 actions is not acted on again.
   */
  act(id: string, action: ActionName, body: unknown, actor?: Actor, request?: string): Promise<TaskView>;
  /** An open question, with its whole text as it stands. */
  question(id: string, block: string): Promise<OpenBlock>;
  /** Deletes a finished or damaged task. */
  remove(id: string): Promise<void>;
  /** Which finished steps no longer hold. It changes nothing. */
  audit(id: string): Promise<{ step: string; reason: string }[]>;
  /** Calls back with a task's id when its ledger changes or it is removed; with none when any may have changed. */
  watch(listener: (id?: string) => void): () => void;
}

/** It needs no runner, and reads no journal. */
export const typeOf = async (engine: Tasks, id: string): Promise<string | undefined> =>
  (await engine.list({ id, limit: 1 })).tasks[0]?.type;
