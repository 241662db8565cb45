// A task type, as its author declares it and as the engine reads it.
import type { z } from 'zod';
import type { Duration } from '../../base/duration.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { StepContext, Surroundings, UndoContext } from './context.ts';
import type { WorkerStep } from './worker-step.ts';

export interface PrepareContext extends Surroundings {
  /** For a scheduled run, its schedule's. */
  timezone: string;
  /** The time of creation, in milliseconds. */
  now: number;
  slot: string | undefined;
  /** The goal that the request gave, if any. */
  goal: string | undefined;
}

/** A schedule that is named after its type. The options are those of any schedule. */
export interface TypeSchedule {
  cron: string;
  timezone?: string;
  catchUp?: 'latest' | 'none' | 'all';
  overlap?: 'skip' | 'queue' | 'allow';
  paused?: boolean;
  input?: Record<string, unknown>;
}

export interface TypeOptions<Parsed, Input> {
  schedule?: TypeSchedule;
  /** One line for `GET /task-types`. */
  description?: string;
  goal?: string | ((input: NoInfer<Input>) => string);
  /** Checks and pins the input when the task is made. What it throws refuses the request. */
  prepare?: (input: Parsed, context: PrepareContext) => Input | Promise<Input>;
  version?: string | number;
  stallAfter?: Duration;
  /** The folders that evidence given to `complete` may be in, links resolved. By default the whole home. */
  evidenceIn?: readonly string[];
  /** How many tasks of this type work at once; with `concurrencyKey`, for each key, and then 1 by default. */
  concurrency?: number;
  /** Gives each task a runner process of its own while it works. */
  isolate?: boolean;
  concurrencyKey?: (input: NoInfer<Input>) => string;
  /** When its steps are undone. By default `['cancel']`. */
  undoOn?: readonly ('cancel' | 'failure')[];
}

export interface StepOptions<Input, Result, Undoing = UndoContext<Input, Record<string, unknown>, Result>> {
  retries?: number;
  backoff?: Duration;
  timeout?: Duration;
  /** Names one of the config's `limits`. Each attempt waits for room in it. */
  limit?: string;
  /** True if the finished step still holds, else the reason why not. */
  verify?: (step: { result: Result; input: Input; home: string }) => boolean | string | Promise<boolean | string>;
  ifStale?: 'redo' | 'ask' | 'keep';
  /** Its answers allow nothing beyond what it has itself done, so a fork with a new input need not ask them again. */
  keepAnswers?: boolean;
  /** Takes the step back, as the step `undo:<step>`, with this step's `retries`, `backoff`, `timeout` and `limit`. */
  undo?: (context: Undoing) => unknown;
  summary?: string | ((result: Result) => string);
  /** Leaves the step out of tasks whose input it refuses. Its result is then null. */
  when?: (input: Input) => boolean;
  /** Asked while the step is parked, every second at first and every minute at most. True starts it again.
   * `waits` names its open waits. */
  wakeWhen?: (step: { input: Input; home: string; waits: string[] }) => boolean | Promise<boolean>;
}

type Declared = StepOptions<Json, Json> & { name: string; needs?: readonly string[] };
type Body = (context: StepContext) => unknown;

export type StepDefinition =
  | (Declared & { kind: 'step'; run: Body })
  | (Declared & {
      kind: 'each';
      run: Body;
      over: string | ((input: Json) => readonly unknown[]);
      key?: (item: Json, index: number) => string | number;
      concurrency?: number;
      tolerate?: number | `${number}%`;
    })
  | (Declared & { kind: 'loop'; run: Body; start?: unknown; max?: number })
  | (Declared & { kind: 'outside'; steps: (input: Json) => readonly WorkerStep[] });

export interface TaskDefinition extends TypeOptions<unknown, Json> {
  name: string;
  input: z.ZodType;
  steps: readonly StepDefinition[];
  /** What `finally` declared. */
  finals?: readonly StepDefinition[];
}

/** A finished chain. `Given` is the input that a caller passes, and `Result` the task's result. */
export interface TaskType<Given = unknown, Result = unknown> {
  readonly name: string;
  readonly definition: TaskDefinition;
  /** Never set: it only carries the types. */
  readonly types?: { given: Given; result: Result };
}

export function isTaskType(value: unknown): value is TaskType {
  return Array.isArray((value as TaskType | undefined)?.definition?.steps);
}
