import type { JournalRecord } from '../../checkpoint/records.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';

/** Calls what a user wrote, other than a step's body, within a time limit. `what` names it, as in `key() of "pay"`. */
export type Guard = <T>(what: string, run: () => T, limit?: number) => T;

/** A task's state, and the one way to change it. */
export interface Recorder {
  readonly state: TaskState;
  record(record: JournalRecord): void;
  now(): number;
  guard: Guard;
}
