// Tasks as a home's files or a database have them, for when no daemon can be asked.

import { Damaged } from '../base/errors.ts';
import { fold } from '../checkpoint/fold/fold.ts';
import { ledgerOf, pendingSince } from '../checkpoint/ledger/ledger-of.ts';
import { type Ledger, type Summary, summaryOf } from '../checkpoint/ledger/schema.ts';
import { readLog } from '../checkpoint/logs.ts';
import type { Commit } from '../checkpoint/records.ts';
import { openOffline } from '../checkpoint/store/file/offline.ts';
import { damagedHead } from '../checkpoint/store/placeholder-head.ts';
import type { Head, Store } from '../checkpoint/store/store.ts';
import type { HealthReply } from '../http/types.ts';
import { historyOf } from '../steps/views/history.ts';
import { Failure } from './failure.ts';
import type { Place } from './place.ts';
import type { TaskSource } from './task-source.ts';
import { Terminal } from './terminal.ts';

const EVERY_TASK = 2 ** 30;

/**
 * The ledger of a task whose state.json is behind or invalid. Only the type's code knows which steps are still to come,
 * and reading must not run code, so those are the ones that the old state.json or the journal has named.
 */
function rebuilt(commits: Commit[], oldOf: (id: string) => Ledger | undefined): Ledger {
  const state = fold(commits);
  return ledgerOf(state, pendingSince(state, oldOf(state.created.id)));
}

const deleted = (id: string): Failure =>
  new Failure(`The task ${id} has just been deleted.`, '`stepledger list` shows the others.');

type Reader = Pick<Store, 'list' | 'read' | 'logs'> & { mirrored?: boolean };

function storedTasks(source: Reader, stepsOf: (head: Head, commits?: Commit[]) => Ledger | undefined): TaskSource {
  return {
    async list(filter) {
      // In one call, since in a folder each one reads the whole home.
      const { heads, cursor } = await source.list({ ...filter, limit: filter.limit ?? EVERY_TASK });
      return { items: heads.map(({ summary, holder }) => ({ ...summary, holder })), cursor };
    },
    async get(id) {
      const [head] = (await source.list({ id, limit: 1 })).heads;
      if (!head) throw deleted(id);
      const withSteps = (summary: Summary, commits?: Commit[]): Ledger => {
        const { done = [], pending = [] } = stepsOf(head, commits) ?? {};
        return { ...summary, done, pending };
      };
      try {
        const commits = source.mirrored ? undefined : await source.read(id);
        const state = commits && fold(commits);
        return { ...withSteps(head.summary, commits), input: state?.created.input, result: state?.result };
      } catch (error) {
        if (!(error instanceof Damaged)) throw error;
        return withSteps(damagedHead(head, error.message, Date.now()).summary);
      }
    },
    logs: (id, query) => readLog(source.logs, id, query, false),
    async history(id, limit = Number.POSITIVE_INFINITY) {
      const commits = await source.read(id).catch((error) => {
        if (!(error instanceof Damaged)) throw error;
        throw new Failure(error.message, `Restore its files from a backup, or set them aside: stepledger delete ${id}`);
      });
      if (!commits) throw deleted(id);
      return commits.flatMap(historyOf).slice(-limit);
    },
  };
}

function homeSource(home: string): TaskSource {
  const ledgers = new Map<string, Ledger>();
  const files = openOffline(home, {
    rebuild(commits) {
      const ledger = rebuilt(commits, (id) => files.snapshot(id)?.ledger);
      ledgers.set(ledger.id, ledger);
      return { summary: summaryOf(ledger), cue: { runnable: false, wakeAt: 0, code: '' } };
    },
  });
  if (files.mirrored) {
    new Terminal(process.stderr).print(
      "This home's tasks are in PostgreSQL, and none of its daemons answers here. Only copies of the ledgers can be",
      'read, which may be behind: give --database-url to ask the database.',
    );
  }
  return storedTasks(files, ({ summary: { id } }) => ledgers.get(id) ?? files.snapshot(id)?.ledger);
}

interface Stored {
  source: TaskSource;
  /** Set if the database has daemons. They cannot be reached from here, but still run tasks. */
  health?: HealthReply;
  close?: () => Promise<void>;
}

export async function openStored({ home, databaseUrl }: Place): Promise<Stored> {
  if (!databaseUrl) return { source: homeSource(home) };
  const [{ openStore }, { listDaemons }] = await Promise.all([
    import('../daemon/open-store.ts'),
    import('../checkpoint/store/postgres/daemons.ts'),
  ]);
  const daemons = await listDaemons(databaseUrl);
  const { store, close } = await openStore({ home, databaseUrl, visitor: true });
  const source = storedTasks(store, ({ summary }, commits) => {
    const pending = summary.next === null ? [] : [summary.next];
    return commits && rebuilt(commits, () => ({ ...summary, done: [], pending }));
  });
  return { source, close, health: daemons.length > 0 ? { status: 'ok', store: 'postgres', daemons } : undefined };
}
