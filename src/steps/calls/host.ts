// What a task needs from the daemon around it.
import type { Clock } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import type { NewTask } from '../../checkpoint/new-task.ts';
import type { Health, JournalRecord, Json } from '../../checkpoint/records.ts';
import type { Disk } from '../../checkpoint/store/disk.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { Surroundings } from '../define/context.ts';
import type { TaskDefinition } from '../define/definition.ts';
import type { LedgerRate } from '../run/ledger-rate.ts';
import type { ActionName } from '../views/action-table.ts';
import type { Scope } from './attempt.ts';
import type { Observer } from './observer.ts';

/** How a child ended. */
export type ChildEnding = {
  child: string;
  result: Json;
  failure?: string;
  cancelled?: boolean;
  details?: Record<string, Json>;
};

/** Something for a task to do, wherever it is held. It is JSON, because it may travel to another daemon. */
export type Request =
  | { kind: 'action'; action: ActionName; body: Json; id: string }
  | { kind: 'remove' }
  | ({ kind: 'child-ended' } & ChildEnding)
  /** The outcome of an effect that ended after its attempt had. */
  | { kind: 'late'; key: string; step: string; name: string; sent: boolean; result: Json };

export interface Host {
  readonly surroundings: Surroundings;
  readonly store: Store;
  readonly clock: Clock;
  readonly disk: Disk;
  readonly log: Log;
  readonly pace: number;
  readonly startedAt: number;
  readonly observers: readonly Observer[];
  readonly onNotice?: (notice: Notice) => Promise<void>;
  readonly ledgerRate: LedgerRate;
  /** By key. An effect may outlive its attempt, and its task's stay in memory. */
  readonly effectsInFlight: Map<string, Promise<unknown>>;
  /** Tells which attempt a piece of asynchronous code belongs to. */
  readonly scopes: { run<T>(scope: Scope, run: () => T): T; getStore(): Scope | undefined };
  readonly awake: { read(): number; since(): number };
  readonly stopping: AbortSignal;
  judge(
    state: TaskState,
    time: { now: number; quiet: number; stallAfter: number },
  ): { health: Health; changesAt: number | null };
  definitionOf(type: string): TaskDefinition | undefined;
  /** Resolves once no other step that is suspected of killing the daemon runs. Call the result when this one ends. */
  isolate(): Promise<() => void>;
  /** Makes the task unless it exists. */
  createChild(request: NewTask & { id: string }, parent: string): Promise<void>;
  send(id: string, request: Request): Promise<unknown>;
}

/** A task's state, and the one way to change it. */
export interface Recorder {
  readonly state: TaskState;
  record(record: JournalRecord): void;
}
