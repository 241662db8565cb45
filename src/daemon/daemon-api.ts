// What a program that embeds the daemon sees.
import type { Clock } from '../base/clock.ts';
import type { Duration } from '../base/duration.ts';
import type { Log } from '../base/log.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import type { Json } from '../checkpoint/records.ts';
import type { TaskType } from '../steps/define/definition.ts';
import type { ActionBody, ActionName } from '../steps/views/action-table.ts';
import type { TaskView } from '../steps/views/schema.ts';
import type { ConfigInput } from './config.ts';

export interface DaemonOptions {
  /** By default the current folder. */
  home?: string;
  /** By default 7420; 0 picks a free one. */
  port?: number;
  /** By default 127.0.0.1. Any address but loopback needs a token. */
  host?: string;
  /** How long to wait between a task's steps. */
  pace?: Duration;
  /** Types to run beside the built-in ones and the home's. Each replaces any other of its name. */
  tasks?: readonly TaskType[];
  /** Used in place of the home's stepledger.config.json. */
  config?: ConfigInput;
  /** By default STEPLEDGER_TOKEN. */
  token?: string;
  /** Keeps tasks in PostgreSQL. By default STEPLEDGER_DATABASE_URL. */
  databaseUrl?: string;
  /** With a database, how long a silent daemon keeps its tasks. By default 15s. */
  lease?: Duration;
  /** A pino logger, or anything with its four methods. By default one that writes to standard output. */
  log?: Log;
  clock?: Clock;
}

export interface StartOptions {
  /** Starting the same request under the same id again makes no second task, and gives a handle to the first. */
  id?: string;
  goal?: string;
  priority?: number;
  stallAfter?: Duration;
  /** It waits until then. */
  startAt?: Date | string;
  /** How long after its start it fails, if it has not ended. */
  deadline?: Duration;
  tags?: string[];
}

/** The request that a call of `start` stands for. */
export function newTaskOf(type: TaskType | string, input: unknown, given: StartOptions = {}): NewTask {
  const [stallAfter, deadline] = [given.stallAfter, given.deadline].map((ms) =>
    typeof ms === 'number' ? `${ms}ms` : ms,
  );
  return { ...given, type: typeof type === 'string' ? type : type.name, input, stallAfter, deadline } as NewTask;
}

export interface TaskHandle<Result = Json> {
  readonly id: string;
  get(): Promise<TaskView>;
  /** The task, once it is done, failed, cancelled, paused or blocked, or `within` has passed. */
  wait(within?: Duration): Promise<TaskView>;
  /** Waits through blocks and pauses. Throws TaskEnded if the task fails or is cancelled. */
  result(options?: { signal?: AbortSignal }): Promise<Result>;
  act<Name extends ActionName>(action: Name, body?: ActionBody<Name>): Promise<TaskView>;
}

/** The input may be left out only if the type needs none. */
type StartArguments<Given> =
  Record<never, never> extends Given ? [input?: Given, options?: StartOptions] : [input: Given, options?: StartOptions];

export interface Daemon {
  readonly url: string;
  /** An absolute path. */
  readonly home: string;
  /** Resolves once the task is stored. Throws Refusal for a bad request. */
  start<Given, Result>(
    type: TaskType<Given, Result>,
    ...rest: StartArguments<NoInfer<Given>>
  ): Promise<TaskHandle<Result>>;
  start(type: string, input?: unknown, options?: StartOptions): Promise<TaskHandle>;
  /** A handle to a task that exists already. */
  task<Result = Json>(id: string): TaskHandle<Result>;
  /** Lets running steps finish for up to `grace` (by default 10s), then gives up the port and the home. */
  stop(grace?: Duration): Promise<void>;
}

/** A task whose result was awaited has failed or been cancelled. */
export class TaskEnded extends Error {
  override readonly name = 'TaskEnded';

  constructor(readonly task: TaskView) {
    const { id, phase, error } = task;
    super(
      phase === 'failed'
        ? `Task ${id} failed at step ${error?.step}: ${error?.message}. Once that is put right: stepledger retry ${id}`
        : `Task ${id} was cancelled. See by whom and why: stepledger history ${id}`,
    );
  }
}
