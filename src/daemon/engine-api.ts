// The engine as the daemon's other parts see it. `openEngine` in engine.ts makes one.

import type { Clock } from '../base/clock.ts';
import type { Log } from '../base/log.ts';
import type { Notice } from '../checkpoint/ledger/notice.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { Tasks } from '../http/tasks.ts';
import type { Observer } from '../steps/calls/observer.ts';
import type { Surroundings } from '../steps/define/context.ts';
import type { TaskType } from '../steps/define/definition.ts';

export interface EngineOptions extends Surroundings {
  store: Store;
  types: readonly TaskType[];
  clock: Clock;
  disk: Disk;
  log: Log;
  /** How many tasks work at once. By default 64. */
  concurrency?: number;
  /** Milliseconds to wait between a task's steps. */
  pace?: number;
  /** Run steps only of this task and its descendants, and leave the others as they are. */
  only?: string;
  /** Must store the notice durably. It is called again, with the same key, until it has once returned. */
  onNotice?: (notice: Notice) => Promise<void>;
  observers?: readonly Observer[];
}

export interface Engine extends Tasks {
  /** Repairs ledgers, and starts running tasks. */
  start(): Promise<void>;
  /** Lets running steps finish for up to `grace` ms (by default 10 s) and aborts the rest. The store stays open. */
  stop(grace?: number): Promise<void>;
  /** Call from `unhandledRejection` and `uncaughtException`. True if a step caused it; that attempt then fails. */
  blame(error: unknown): boolean;
  /** Resolves once nothing is running or due, or all that runs is waiting on the clock. For tests with a fake clock. */
  idle(): Promise<void>;
  /** For `/health`: how many tasks hold a slot, and why commits are failing, if they are. */
  load(): { working: number; concurrency: number; fault?: string };
}
