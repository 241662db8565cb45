// What a step is given.
import type { z } from 'zod';
import type { Configured } from '../../base/configured.ts';
import type { Duration } from '../../base/duration.ts';
import type { Log } from '../../base/log.ts';
import type { Json, PlanItem } from '../../checkpoint/records.ts';
import type { Channels, Message } from './channel-port.ts';
import type { McpServer } from './mcp-port.ts';
import type { Models } from './model-port.ts';
import type { Tracker } from './tracker-port.ts';

/** A value as it comes back from the journal: a Date is its ISO text, and `undefined` is null. */
export type Stored<T> = unknown extends T
  ? T
  : [T] extends [Json]
    ? T
    : T extends Date
      ? string
      : // biome-ignore lint/suspicious/noConfusingVoidType: a step that returns nothing has this type
        T extends undefined | void
        ? null
        : T extends object
          ? { [Key in keyof T]: T extends readonly unknown[] ? Stored<T[Key]> : Field<T[Key]> }
          : T;

/** A field that is `undefined` is left out, so it reads as `undefined` still. */
type Field<T> = unknown extends T ? T : T extends undefined ? undefined : Stored<T>;

export interface EvidenceCalls {
  /** Records the file's hash and returns it. Throws if the file is missing. */
  file(path: string): Promise<{ file: string; sha256: string }>;
  /** Records and returns the sorted paths of the files below the folder. */
  folder(path: string): Promise<string[]>;
  /** Records that the step removed the file. Throws if it is still there. */
  gone(path: string): Promise<void>;
  /** Records a dated conclusion, and returns the value. */
  fact<T>(name: string, value: T, options?: { validFor?: Duration }): Stored<T>;
}

export interface EffectOptions<T> {
  /** What to do when it cannot be known whether the effect happened. By default, `ask`. */
  ifUnknown?: 'ask' | 'resend' | ((call: { key: string }) => Promise<{ result: T } | null> | { result: T } | null);
  /** What is being sent. If a later run of the step gives another, the task blocks as `effect-outdated`. */
  payload?: unknown;
  /** What a person sees if its outcome is unknown: by default the payload. Up to 4,000 characters are stored, masked. */
  shown?: string;
  /** A name under which the effect happens once across all tasks. */
  once?: string;
}

export interface WaitOptions<Otherwise> {
  /** By default `owner`. */
  who?: string;
  what?: string;
  /** By default one day. Past it, the task is `overdue`, unless `otherwise` is given. */
  within?: Duration;
  otherwise?: Otherwise;
}

export interface AskOptions<Otherwise> extends WaitOptions<Otherwise> {
  /** The names of the users who may answer. */
  only?: readonly string[];
  /** How many different users must say true. Any false settles it. */
  quorum?: number;
  /** A file in out/ or materials/, shown after `what` as it stands. Unless the answer is false, an edit asks again. */
  file?: string;
  /** Stands for `file` in the ledger, which is read without the files. It follows `what` directly. */
  excerpt?: string;
}

export interface ExecOptions {
  /** Relative to the home, which is the default. */
  cwd?: string;
  /** The whole environment, but for PATH, which is kept unless it is set here. By default the daemon's, less its own STEPLEDGER_ secrets. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  timeout?: Duration;
  /** Bytes kept of each stream; by default 16 MiB. A process that prints more is ended. */
  maxOutput?: number;
  /** In place of `maxOutput`: keeps the last this many bytes of each stream, with secrets masked, however much comes. */
  tail?: number;
  /** Keeps its output out of the task's log. */
  quiet?: boolean;
  /** By default, anything but exit code 0 throws. With false, it is returned. */
  check?: boolean;
}

export type ExecResult = {
  /** Null if a signal ended it. */
  code: number | null;
  /** That signal, such as SIGKILL. */
  signal?: string;
  stdout: string;
  stderr: string;
  /** Set if it was ended for passing a limit. */
  limit?: 'timeout' | 'maxOutput';
};

export type PreviousTask = { id: string; createdAt: string; input: Json; result: Json };

/** What the daemon is configured with. */
export interface Surroundings {
  /** The absolute path of the home. */
  home: string;
  timezone: string;
  models: Models;
  channels: Channels;
  trackers: Configured<Tracker>;
  /** The absolute path of each configured git repository. */
  repos: Configured<string>;
  mcp: Configured<McpServer>;
  /** Whether the daemon's API refuses a request that has no token. */
  needsToken: boolean;
}

export interface StepContext<Input = unknown, Results = Record<string, unknown>> extends Surroundings {
  /** The task's id. */
  id: string;
  /** This step's name, such as `read[a.md]`. */
  step: string;
  goal: string;
  input: Input;
  /** The results of the steps that this one needs. */
  results: Results;
  createdAt: string;
  /** The slot of a scheduled run. */
  slot: string | undefined;
  /** The id of the task that this one is a fork of. */
  forkedFrom: string | undefined;
  /** From 1. Waking from a wait goes on with the same attempt number. */
  attempt: number;
  signal: AbortSignal;
  log: Log;
  /** Finished steps whose evidence no longer holds and that were kept (`ifStale: 'keep'`). */
  stale: { step: string; reason: string }[];
  /** How many times the task has been picked up after a restart of the daemon. */
  restarts: number;
  /** The daemon's clock, in milliseconds. */
  now(): number;

  evidence: EvidenceCalls;
  readFile(path: string): Promise<Buffer>;
  /** With `editable`, a person's later edit is accepted rather than blocking the task. It is still never overwritten. */
  writeFile(path: string, data: string | Uint8Array, options?: { editable?: boolean }): Promise<void>;
  /** Runs again only if evidence that the step had recorded by the end of it has changed. */
  checkpoint<T>(name: string, run: () => T | Promise<T>): Promise<Stored<T>>;
  effect<T>(
    name: string,
    run: (call: { key: string; signal: AbortSignal }) => T | Promise<T>,
    options?: EffectOptions<T>,
  ): Promise<Stored<T>>;
  /** Sends to a configured channel, as one effect for each part. */
  send(name: string, channel: string, message: Message | string): Promise<{ parts: number }>;
  exec(command: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult>;

  ask<Answer = Json, Otherwise = never>(
    name: string,
    options?: AskOptions<Otherwise> & { answer?: z.ZodType<Answer> },
  ): Promise<Answer | Otherwise>;
  waitFor<Body = Json, Otherwise = never>(event: string, options?: WaitOptions<Otherwise>): Promise<Body | Otherwise>;
  /** The first of these events to come. The others stay queued. */
  waitFor<const Name extends string, Body = Json, Otherwise = never>(
    events: readonly Name[],
    options?: WaitOptions<Otherwise>,
  ): Promise<{ event: Name; body: Body } | Otherwise>;
  /** The bodies of the events of this name that have come and that no `waitFor` took, oldest first. It takes none. */
  events(name: string): Json[];
  /** A secret URL, the same after restarts. A POST to it, with no token, is that event for this task. */
  eventUrl(name: string): string;
  sleep(name: string, duration: Duration): Promise<void>;
  /** Throws ChildFailed if the child fails or is cancelled. `retry` on the parent retries the child. */
  child<Result = Json>(
    name: string,
    type: string | { name: string },
    input?: unknown,
    options?: { goal?: string },
  ): Promise<Result>;

  progress(note?: string): void;
  /** Adds a line to the history. Like `plan` and `show`, it is stored with the step's next commit. */
  remark(text: string): void;
  /** Replaces the task's plan. Its unfinished items show in the ledger's `pending`. */
  plan(items: PlanItem[]): void;
  /** Shows a small value under `details` in `GET /tasks/:id`. */
  show(name: string, value: unknown): void;
  /** The latest done task of this type, made before this one, that `match` accepts. It looks at up to 100. */
  previous(match?: (task: PreviousTask) => boolean): Promise<PreviousTask | null>;
}

export interface ItemContext<Input, Results, Item> extends StepContext<Input, Results> {
  item: Item;
}

export interface TurnContext<Input, Results, State> extends StepContext<Input, Results> {
  state: State;
  /** From 1. */
  turn: number;
  /** The state that an earlier turn passed on. */
  earlier(turn: number): State;
}

export interface UndoContext<Input = unknown, Results = Record<string, unknown>, Result = unknown>
  extends StepContext<Input, Results> {
  /** The step's result, or null if it never finished. */
  result: Result | null;
  /** What the step's finished effects returned, by name. */
  effects: Record<string, Json>;
}

/** A result is null if its step has not finished. */
export interface FinallyContext<Input = unknown, Results = Record<string, unknown>>
  extends StepContext<Input, { [Name in keyof Results]: Results[Name] | null }> {
  outcome: 'done' | 'failed' | 'cancelled';
}
