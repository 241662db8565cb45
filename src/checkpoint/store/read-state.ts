// A task's state for reading, in little memory however large its results are.
import { HoldLost } from '../../base/errors.ts';
import { foldIn } from '../fold/fold.ts';
import { fitsIn, LeftOut } from '../json.ts';
import type { Commit, JournalRecord } from '../records.ts';
import type { TaskState } from '../task-state.ts';
import { type StateSnapshot, scanAfter } from './state-snapshot.ts';
import type { Store } from './store.ts';

/** Once this much has been read, a result that is not small is left out unless it is wanted. */
export const RESULTS_KEPT = 8 * 1024 * 1024;
export const SMALL_RESULT = 2048;

function lightened(record: JournalRecord, wanted: (step: string) => boolean): JournalRecord {
  if (!('step' in record && 'result' in record) || wanted(record.step) || fitsIn(record.result ?? null, SMALL_RESULT)) {
    return record;
  }
  return { ...record, result: new LeftOut(record.step, Buffer.byteLength(JSON.stringify(record.result))) as never };
}

/** Like the store's `scan`, with `LeftOut` in place of large results. */
export function scanLightly(
  store: Pick<Store, 'scan'>,
  id: string,
  take: (commit: Commit) => void,
  wanted: (step: string) => boolean = () => false,
): Promise<boolean> {
  let read = 0;
  return store.scan(id, (commit, bytes) => {
    read += bytes;
    const light = read > RESULTS_KEPT && { records: commit.records.map((record) => lightened(record, wanted)) };
    take(light ? { ...commit, ...light } : commit);
  });
}

/** The task's own result is always in place, and so are those of the `wanted` steps. */
export async function readState(
  store: Pick<Store, 'scan'>,
  id: string,
  wanted: ReadonlySet<string> = new Set(),
): Promise<TaskState | undefined> {
  let state: TaskState | undefined;
  const take = (commit: Commit): void => {
    state = foldIn(state, commit);
  };
  if (!(await scanLightly(store, id, take, (step) => wanted.has(step)))) return undefined;
  const result: unknown = state?.result;
  return result instanceof LeftOut ? readState(store, id, new Set([...wanted, result.step])) : state;
}

/** Like `readState`, from the task's snapshot on if it has one that fits its journal. */
export async function readLatest(
  store: Pick<Store, 'scan'>,
  id: string,
  snapshot?: StateSnapshot,
): Promise<TaskState | undefined> {
  const found = snapshot?.read();
  if (!found) return readState(store, id);
  const { state, anchor } = found;
  const since: Pick<Store, 'scan'> = { scan: (_id, take) => scanAfter(store, id, anchor, take) };
  const fits = await scanLightly(since, id, (commit) => foldIn(state, commit)).catch((error) =>
    error instanceof HoldLost ? false : Promise.reject(error),
  );
  return fits && !((state.result as unknown) instanceof LeftOut) ? state : readState(store, id);
}
