import type { Cue } from '../../checkpoint/ledger/schema.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { TaskDefinition } from '../define/definition.ts';

/** The tasks with which this one shares its type's `concurrency`. */
export function laneOf(state: TaskState, definition: TaskDefinition | undefined): Cue['lane'] {
  const limit = definition?.concurrency ?? (definition?.concurrencyKey && 1);
  const { type, concurrencyKey } = state.created;
  return limit ? { name: JSON.stringify([type, concurrencyKey ?? null]), limit } : undefined;
}
