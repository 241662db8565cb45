// Tasks as a home's files or a database have them, for when no daemon can be asked.

import { Damaged } from '../base/errors.ts';
import { fold } from '../checkpoint/fold/fold.ts';
import { ledgerOf } from '../checkpoint/ledger/ledger-of.ts';
import { type Ledger, type Summary, summaryOf } from '../checkpoint/ledger/schema.ts';
import type { Commit } from '../checkpoint/records.ts';
import { openOffline } from '../checkpoint/store/file/offline.ts';
import { damagedHead } from '../checkpoint/store/placeholder-head.ts';
import type { Head, Store } from '../checkpoint/store/store.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { Failure } from './failure.ts';
import type { Gathered } from './pages.ts';
import type { Filter } from './tasks.ts';

const EVERY_TASK = 2 ** 30;

type Stored = Ledger & Partial<Pick<TaskView, 'input' | 'result'>>;

/**
 * The ledger of a task whose state.json is behind or spoilt. Only the type's code knows which steps are still to come,
 * and reading must not run code, so those are the ones that the old state.json or the journal has named.
 */
function rebuilt(commits: Commit[], oldOf: (id: string) => Ledger | undefined): Ledger {
  const state = fold(commits);
  const old = oldOf(state.created.id);
  const named = new Set([...[...state.underWay].map(({ id }) => id), ...(old?.pending ?? [])]);
  const first = state.phase === 'done' ? [] : [...named].filter((step) => state.steps.get(step)?.status !== 'done');
  const unnamed = old && state.phase !== 'done' ? old.counts.pending - old.pending.length : 0;
  return ledgerOf({ ...state, plan: undefined }, { first, count: first.length + unnamed });
}

export interface StoredTasks {
  list(filter: Filter): Promise<Gathered<Summary & { holder?: string }>>;
  get(id: string): Promise<Stored>;
}

type Source = Pick<Store, 'list'> & Partial<Pick<Store, 'read'>>;

function storedTasks(source: Source, stepsOf: (head: Head, commits?: Commit[]) => Ledger | undefined): StoredTasks {
  return {
    async list(filter) {
      // In one call, since in a folder each one reads the whole home.
      const { heads, cursor } = await source.list({ ...filter, limit: filter.limit ?? EVERY_TASK });
      return { items: heads.map(({ summary, holder }) => ({ ...summary, holder })), cursor };
    },
    async get(id) {
      const [head] = (await source.list({ id, limit: 1 })).heads;
      if (!head) throw new Failure(`The task ${id} has just been deleted.`, '`stepledger list` shows the others.');
      const withSteps = (summary: Summary, commits?: Commit[]): Ledger => {
        const { done = [], pending = [] } = stepsOf(head, commits) ?? {};
        return { ...summary, done, pending };
      };
      try {
        const commits = await source.read?.(id);
        const state = commits && fold(commits);
        return { ...withSteps(head.summary, commits), input: state?.created.input, result: state?.result };
      } catch (error) {
        if (!(error instanceof Damaged)) throw error;
        return withSteps(damagedHead(head, error.message, Date.now()).summary);
      }
    },
  };
}

/** With `mirrored`, the tasks are in a database, and the home has only copies of their ledgers. */
export function readHome(home: string): StoredTasks & { mirrored: boolean } {
  const ledgers = new Map<string, Ledger>();
  const files = openOffline(home, {
    rebuild(commits) {
      const ledger = rebuilt(commits, (id) => files.snapshot(id)?.ledger);
      ledgers.set(ledger.id, ledger);
      return { summary: summaryOf(ledger), cue: { runnable: false, wakeAt: 0, code: '' } };
    },
  });
  const { mirrored, list } = files;
  const stepsOf = ({ summary: { id } }: Head): Ledger | undefined => ledgers.get(id) ?? files.snapshot(id)?.ledger;
  return { mirrored, ...storedTasks(mirrored ? { list } : files, stepsOf) };
}

export const readDatabase = (store: Store): StoredTasks =>
  storedTasks(store, ({ summary }, commits) => {
    const pending = summary.next === null ? [] : [summary.next];
    return commits && rebuilt(commits, () => ({ ...summary, done: [], pending }));
  });
