// A task while a runner holds it: its states, the terms on which it came, and what its parts know of it.
import type { Pending } from '../../checkpoint/ledger/ledger-of.ts';
import type { LedgerRate } from '../../checkpoint/ledger/rate.ts';
import type { Cue, Ledger } from '../../checkpoint/ledger/schema.ts';
import type { Commit, Health } from '../../checkpoint/records.ts';
import type { Snapshot } from '../../checkpoint/store/store.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { Host, TaskInUse } from '../calls/host.ts';
import type { Permits } from '../calls/limit.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { Activity } from '../plan/phase.ts';
import type { JournalWriter } from './journal-writer.ts';

/**
 * dormant ──reopened──▶ idle ──has a step to start──▶ asking ──given a slot──▶ working
 *                        ▲ ◀──────── no slot is free ────┘                        │
 *                        └────────── only an effect is still under way ───────────┘
 * Any of them becomes closed once nothing is happening to the task.
 */
export type Life =
  /** Done or cancelled. It is left exactly as it is, whatever the code has become, until a person reopens it. */
  | 'dormant'
  | 'idle'
  | 'asking'
  | 'working'
  /** Given back to the daemon. It must not be used. */
  | 'closed';

/** What ended the task's last stay in a runner. With none, steps that were running died with a daemon. */
export interface Interruption {
  why: string;
  /** `crash`: it was alone in a runner that died. `uncounted`: the cause was another task's. */
  blame?: 'crash' | 'uncounted';
  timedOut?: { step: string; ms: number };
  stalled?: boolean;
}

/** The wall time since which the daemon has been there with no break, and how the clock was last set back. */
interface Awake {
  since: number;
  setBack?: { at: number; by: number };
}

export interface Terms {
  slot: boolean;
  /** The task's folder, if a snapshot may be kept there. */
  folder?: string;
  after?: Interruption;
  awake: Awake;
  /** The task's code must not run. `crashLoop` says why, if a person must mend it first. */
  withoutCode?: { ledger?: Ledger; cue: Cue; crashLoop?: string };
}

/** A commit, a snapshot or both, with what the daemon needs to tell a stall. */
export interface Save {
  commit?: Commit;
  snapshot?: Snapshot;
  /** It made progress since the last save. */
  moved: boolean;
  /** Set while its steps are at work. */
  stallAfter?: number;
}

/** The daemon, which alone writes the task. */
export interface Holder extends Permits {
  save(save: Save): Promise<void>;
  remove(): Promise<void>;
  /** Progress that no save may follow for a while. */
  progressed(): void;
  askForSlot(): Promise<boolean>;
  giveUpSlot(): void;
  /** The task wants nothing more of this runner; with an error, because it could not commit. */
  rest(error?: unknown): void;
}

export interface RunHost extends Host {
  readonly pace: number;
  /** When the daemon started. */
  readonly startedAt: number;
  readonly notifies: boolean;
  readonly longestResult: number;
  readonly ledgerRate: LedgerRate;
  /** The runner is on its way out, and starts no more steps. */
  readonly retired: boolean;
  /** The health of a task that has no step at work. */
  judge(
    state: TaskState,
    time: { now: number; stallAfter: number; awake: Awake },
  ): { health: Health; changesAt: number | null };
  /** Resolves once no other step that is suspected of killing the daemon runs. Call the result when this one ends. */
  takeTurn(): Promise<() => void>;
  /** Asks for this runner to be replaced, which closes every file that was leaked in it. */
  outOfFiles(): void;
}

export interface Task extends TaskInUse {
  readonly host: RunHost;
  readonly terms: Terms;
  readonly agenda: Agenda | undefined;
  readonly journal: JournalWriter;
  readonly life: Life;
  /** Settles once the commands that are being stopped have gone. */
  readonly stopping: Promise<unknown> | undefined;
  readonly evidence: { readonly checking: boolean };
  readonly limits: { readonly nextTry: number | null; has(state: 'queued'): boolean };
  /** Keeps the task in memory while `run` uses it, and then lets it go on. */
  use<T>(run: () => Promise<T> | T): Promise<T>;
  advance(): void;
  mayStart(): boolean;
  activity(): Activity;
  pending(limit: number): Pending;
}
