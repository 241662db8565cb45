// A task as the store alone tells it. It takes no runner, and none of the task's code.
import type { Pending } from '../checkpoint/ledger/ledger-of.ts';
import { pendingSince } from '../checkpoint/ledger/ledger-of.ts';
import { readLatest } from '../checkpoint/store/read-state.ts';
import type { StateSnapshot } from '../checkpoint/store/state-snapshot.ts';
import type { Head, Store } from '../checkpoint/store/store.ts';
import type { TaskState } from '../checkpoint/task-state.ts';

export interface StoredTask {
  state: TaskState;
  pending: Pending;
  /** `pending` comes from a ledger that is as far as the journal. */
  exact: boolean;
}

export async function storedTask(
  store: Store,
  id: string,
  head: Head | undefined,
  snapshot?: StateSnapshot,
): Promise<StoredTask | undefined> {
  // Only the code knows which steps are to come, and the last ledger has what it said. That is read first, so that
  // it cannot be ahead of the journal.
  const ledger = head?.summary.phase === 'done' ? undefined : (await store.snapshot(id))?.ledger;
  const state = await readLatest(store, id, snapshot);
  if (!state) return undefined;
  if (head?.holder !== undefined && ledger && ledger.updatedAt > state.updatedAt) {
    // A step's `progress()` moves the ledger, but not the journal.
    state.updatedAt = ledger.updatedAt;
    if (ledger.progress !== undefined) state.progress = { step: ledger.next ?? '', note: ledger.progress };
  }
  const exact = state.phase === 'done' || (ledger?.phase === state.phase && ledger.counts.done === state.doneCount);
  return { state, pending: pendingSince(state, ledger), exact };
}
