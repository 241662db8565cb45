// Gets a journal from the store to a runner, with little of it in the daemon's memory at a time.
import type { Commit } from '../../checkpoint/records.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import type { Runner } from './runner.ts';

const PAGE_BYTES = 1 << 20;

/** Sends all but the last commits, and returns those. Undefined if there is no such task. */
export async function feed(
  store: Store,
  id: string,
  runner: Runner,
  ticket: number,
  patience?: number,
): Promise<Commit[] | undefined> {
  let page: Commit[] = [];
  let size = 0;
  try {
    const found = await store.scan(id, (commit, bytes) => {
      page.push(commit);
      size += bytes;
      if (size < PAGE_BYTES) return undefined;
      const full = page;
      [page, size] = [[], 0];
      return runner.ask(runner.calls.feed(ticket, full), patience, ticket);
    });
    return found ? page : undefined;
  } catch (error) {
    runner.calls.drop(ticket, 'It could not be read.');
    throw error;
  }
}
