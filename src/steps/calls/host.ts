// What a task needs from the runner around it, and through that from the daemon.

import type { Clock } from '../../base/clock.ts';
import type { EventBase } from '../../base/link-keys.ts';
import type { Log } from '../../base/log.ts';
import type { Actor } from '../../base/roles.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import type { LogEntry } from '../../checkpoint/logs.ts';
import type { NewTask } from '../../checkpoint/new-task.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { Disk } from '../../checkpoint/store/disk.ts';
import type { Entries, Store } from '../../checkpoint/store/store.ts';
import type { Block, EffectState } from '../../checkpoint/task-state.ts';
import type { PreviousTask, Surroundings } from '../define/context.ts';
import type { HomeFiles } from '../evidence/home-files.ts';
import type { Recorder } from '../plan/recorder.ts';
import type { ActionName } from '../views/action-table.ts';
import type { ChildEnding } from '../views/ending.ts';
import type { Observer } from './observer.ts';

/** Something for a task to do, wherever it is held. It is JSON, because it may travel to another daemon. */
export type Request =
  | { kind: 'action'; action: ActionName; body: Json; id: string; actor?: Actor }
  | { kind: 'remove' }
  | ({ kind: 'child-ended' } & ChildEnding)
  /** The outcome of an effect that ended after its attempt had. */
  | { kind: 'late'; key: string; step: string; name: string; sent: boolean; result: Json; rejected?: string };

/** All that a task does beyond its own journal. Arguments and results are JSON. */
export interface OtherTasks {
  list: Store['list'];
  getEntry: Entries['get'];
  putEntry: Entries['put'];
  /** Makes the task unless it exists. */
  createChild(request: NewTask & { id: string }, origin: { parent: string; deadline?: number }): Promise<void>;
  send(id: string, request: Request): Promise<unknown>;
  endingOf(id: string): Promise<ChildEnding | undefined>;
  /** Undefined if the task is gone or damaged. */
  outcomeOf(id: string): Promise<PreviousTask | undefined>;
  /** Whether `parent` could yet ask for `child`, and so make it anew if it were gone. */
  mayAskFor(parent: string, child: string): Promise<boolean>;
  notify(notice: Notice): Promise<void>;
}

/** A time limit on user code. The daemon keeps it too, since code that spins stops the runner's own timers. */
export interface Deadline {
  task?: string;
  /** Names the code, as in `key() of "pay"`, or for a body its step. */
  what: string;
  ms: number;
  /** `running`: on a callback that has the thread. `waiting`: on one that has let go of it. */
  on: 'body' | 'running' | 'waiting';
}

/** One of a context's calls that is under way. The step cannot park before it ends, nor, if it `binds`, finish. */
export interface Call {
  binds: boolean;
  /** The checkpoint or effect that it was called from. */
  within: Call | undefined;
}

/** Whose asynchronous code is running. */
export interface Scope {
  owner: {
    /** A step's body that has not ended. Nothing else may end the process. */
    readonly isBody: boolean;
    /** Takes an exception or a rejection that the code left unhandled. */
    stray(error: unknown): void;
    /** Takes what a step of the task `id` prints, and returns it masked. */
    readonly printer?: { id: string; print(stream: 'stdout' | 'stderr', text: string): string };
  };
  call?: Call;
}

export interface Host {
  readonly surroundings: Surroundings;
  readonly others: OtherTasks;
  readonly clock: Clock;
  readonly disk: Disk;
  readonly log: Log;
  readonly secrets: Secrets;
  /** Those of the config's users. No command inherits a variable that holds one. */
  readonly tokens: readonly string[];
  readonly eventBase: EventBase;
  /** The task whose log a person is reading on the daemon's own output, which then need not repeat it. */
  readonly followed: string | undefined;
  /** Adds to a task's log. The daemon has it when this returns. */
  output(id: string, entry: LogEntry): void;
  readonly observers: readonly Observer[];
  /** By key. An effect may outlive its attempt. */
  readonly effectsUnderWay: Map<string, Promise<unknown>>;
  readonly scopes: { run<T>(scope: Scope, run: () => T): T; getStore(): Scope | undefined };
  /** The daemon knows of it when this returns. */
  deadline(deadline: Deadline): { letGo(): void; clear(): void };
}

/** An answer that only the step's own schema can judge, while the person who gave it waits for the reply. */
export interface DoubtfulAnswer {
  block: Block;
  issues?: readonly { path: PropertyKey[]; message: string }[];
  judged: boolean;
}

/** A task as its steps' calls use it. */
export interface TaskInUse extends Recorder {
  readonly id: string;
  readonly host: Host;
  readonly files: HomeFiles;
  readonly doubtful?: DoubtfulAnswer[];
  /** Resolves once all that is recorded so far is durable. */
  readonly journal: { commit(): Promise<void> };
  /** Has the ledger rewritten soon. */
  readonly snapshots: { later(): void };
  /** Settles what is finished, starts what can start, and commits. Call it after recording anything. */
  moveOn(): void;
  /** A sign of life that makes no record. */
  progressed(): void;
  /** Keeps the task in this runner until the effect has ended or a person has settled it. */
  stayFor(effect: EffectState, ended: Promise<unknown>): void;
  /** For a command that is being stopped. Until it has gone the task stays in this runner, and no body begins. */
  outlast(gone: Promise<unknown>): void;
}
