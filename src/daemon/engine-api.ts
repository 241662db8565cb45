// The engine as the daemon's other parts see it. `openEngine` in engine.ts makes one.
import type { Clock } from '../base/clock.ts';
import type { Log } from '../base/log.ts';
import type { Notice } from '../checkpoint/ledger/notice.ts';
import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import type { DaemonInfo, Store } from '../checkpoint/store/store.ts';
import type { Tasks } from '../http/tasks.ts';
import type { RunnerView } from '../http/types.ts';
import type { TaskView } from '../steps/views/schema.ts';
import type { Code, Pool } from './runners/pool.ts';

export interface EngineOptions {
  store: Store;
  /** It has adopted the code to begin with. */
  pool: Pool;
  clock: Clock;
  disk: Disk;
  log: Log;
  /** The id that the store was opened with. */
  daemonId: string;
  /** How many tasks work at once. By default 64. */
  concurrency?: number;
  /** Run steps only of this task and its descendants, and leave the others as they are. */
  only?: string;
  /** Must store the notice durably. It is called again, with the same key, until it has once returned. */
  onNotice?: (notice: Notice) => Promise<void>;
  /** The task's issues in trackers, for its view. */
  issuesOf?: (task: Summary) => Promise<TaskView['issues']>;
  /** For metrics. It must not throw. */
  observer?: {
    /** A commit became durable, `ms` after it was handed to the store. */
    committed(type: string, commit: Commit, ms: number): void;
    attempted(type: string, outcome: string, seconds: number): void;
    runnerEnded(died: boolean): void;
  };
}

export interface Engine extends Tasks {
  /** Repairs ledgers, and starts running tasks. */
  start(): Promise<void>;
  /** Lets running steps finish for up to `grace` ms (by default 10 s), aborts the rest, and ends the runners. */
  stop(grace?: number): Promise<void>;
  /** With `code`, by that in place of the adopted. */
  check(request: NewTask, code?: Code): Promise<void>;
  /** Describes the code to other daemons. Call it before announcing the code in a beat. */
  register(code: Code): Promise<void>;
  /** Steps under way finish on the old code, and their tasks then move to runners with this. */
  adopt(code: Code, limits: { concurrency?: number; runners?: number }): void;
  /** Takes the list of live daemons from each beat. */
  meet(daemons: DaemonInfo[]): Promise<void>;
  /** Resolves once nothing is running or due, or all that runs is waiting on the clock. */
  idle(): Promise<void>;
  /** For `/health`: how many tasks hold a slot, and why commits are failing, if they are. */
  load(): { working: number; concurrency: number; fault?: string; runners: RunnerView[] };
}
