// Gets a journal from the store to a runner, with little of it in the daemon's memory at a time.
import type { Commit } from '../../checkpoint/records.ts';
import { type StateSnapshot, scanAfter } from '../../checkpoint/store/state-snapshot.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import type { Runner } from './runner.ts';

const PAGE_BYTES = 1 << 20;

/**
 * Sends all but the last commits, and returns those. Undefined if there is no such task. With a `snapshot` that fits
 * the journal, the runner starts from that.
 */
export async function feed(
  store: Store,
  id: string,
  runner: Runner,
  ticket: number,
  patience?: number,
  snapshot?: StateSnapshot,
): Promise<Commit[] | undefined> {
  let page: Commit[] = [];
  let size = 0;
  const take = (commit: Commit, bytes: number): unknown => {
    page.push(commit);
    size += bytes;
    if (size < PAGE_BYTES) return undefined;
    const full = page;
    [page, size] = [[], 0];
    return runner.ask(runner.calls.feed(ticket, full), patience, ticket);
  };
  try {
    if (snapshot?.exists()) {
      const anchor = await runner.ask(runner.calls.restore(ticket, snapshot.taskFolder), patience, ticket);
      if (anchor && (await scanAfter(store, id, anchor, take))) return page;
      runner.calls.drop(ticket, 'Its snapshot is of no use.');
      snapshot.remove();
    }
    return (await store.scan(id, take)) ? page : undefined;
  } catch (error) {
    runner.calls.drop(ticket, 'It could not be read.');
    throw error;
  }
}
