// Carries tasks and entries from one store to another through a file, one task in memory at a time.

import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { Damaged } from '../../base/errors.ts';
import { fold } from '../fold/fold.ts';
import { ledgerOf } from '../ledger/ledger-of.ts';
import type { Commit } from '../records.ts';
import type { Snapshot, Store } from './store.ts';
import { CODES, LIMITS } from './store.ts';
import { decode, type EntryItem, encode, type Item, type TaskItem, TransferRefused } from './transfer-file.ts';

export interface TransferReport {
  tasks: number;
  /** Schedules, `once` records and unsent notifications. */
  entries: number;
  /** Tasks and entries that an import passed over, because the store has them already. */
  present: number;
  /** Tasks that an export left out. */
  damaged: { id: string; message: string }[];
}

/** Has an entry, named by the file's hash, for each import that has begun and not ended. */
const IMPORTS = 'imports';
const PAGE = 200;
const AT_A_TIME = 16;
const CLASHES_NAMED = 20;

const emptyReport = (): TransferReport => ({ tasks: 0, entries: 0, present: 0, damaged: [] });

/**
 * Newest first, so that an import makes a child before the parent that would otherwise start it again. Entries come
 * last, so that from a store in use, no task is newer than the `once` records that guard its effects.
 */
async function* itemsOf(store: Store, report: TransferReport): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await store.list({ limit: PAGE, cursor });
    for (const head of page.heads) {
      const { id } = head.summary;
      const commits = await store.read(id).catch((error) => {
        if (!(error instanceof Damaged)) throw error;
        report.damaged.push({ id, message: error.message });
      });
      if (!commits) continue;
      report.tasks++;
      yield { head, commits };
    }
    cursor = page.cursor ?? undefined;
  } while (cursor);
  for (const space of (await store.entries.spaces())
    .filter((name) => ![IMPORTS, CODES, LIMITS].includes(name))
    .sort()) {
    for (const { key, value } of await store.entries.list(space)) {
      report.entries++;
      yield { space, key, value };
    }
  }
}

/** Writes all that the store has. It does not end `out`. */
export async function exportTo(store: Store, out: NodeJS.WritableStream): Promise<TransferReport> {
  const report = emptyReport();
  await pipeline(encode(itemsOf(store, report)), out, { end: false });
  return report;
}

/** A stored task is the exported one if its journal starts with the exported journal: it may have gone on since. */
async function clashOf(store: Store, { head, commits }: TaskItem): Promise<string | undefined> {
  const { id } = head.summary;
  try {
    const stored = await store.read(id);
    if (!stored || isDeepStrictEqual(stored.slice(0, commits.length), commits)) return undefined;
    return isDeepStrictEqual(stored, commits.slice(0, stored.length)) ? `task ${id} (an older copy)` : `task ${id}`;
  } catch (error) {
    if (error instanceof Damaged) return `task ${id} (a damaged copy)`;
    throw error;
  }
}

function refusal(clashes: string[], outcome: string): TransferRefused {
  const more = clashes.length > CLASHES_NAMED ? ` and ${clashes.length - CLASHES_NAMED} more` : '';
  return new TransferRefused(
    `The store already has something else under these names: ${clashes.slice(0, CLASHES_NAMED).join(', ')}${more}. ` +
      `${outcome} Delete them there, or import into an empty home or database.`,
  );
}

/** Reads the whole file and writes nothing. Throws unless all of it can be imported. */
async function inspect(store: Store, chunks: AsyncIterable<Buffer | string>) {
  const clashes: string[] = [];
  const entries: EntryItem[] = [];
  let sha256 = '';
  for await (const item of decode(chunks)) {
    if ('sha256' in item) sha256 = item.sha256;
    else if ('space' in item) entries.push(item);
    else clashes.push(...[await clashOf(store, item)].filter((clash) => clash !== undefined));
  }
  // After an interrupted import of this file, an entry that differs is one that a daemon has moved on.
  const begun = await store.entries.get(IMPORTS, sha256);
  for (const { space, key, value } of begun ? [] : entries) {
    const stored = await store.entries.get(space, key);
    if (stored && !isDeepStrictEqual(stored.value, value)) clashes.push(`${JSON.stringify(key)} in ${space}`);
  }
  if (clashes.length > 0) throw refusal(clashes, 'Nothing was imported.');
  return { entries, sha256 };
}

/** What is pending depends on the task's code, so a task that is not simply done is due, and a daemon fills that in. */
function snapshotOf({ head: { summary, cue }, commits }: TaskItem): Snapshot {
  const state = fold(commits);
  const { format, id, type, goal, phase, health, ...rest } = summary;
  const { done } = ledgerOf(state, { first: [], count: 0 });
  const pending = summary.next === null ? [] : [summary.next];
  const settled = phase === 'done' && state.phase === 'done' && state.updatedAt === summary.updatedAt;
  return {
    ledger: { format, id, type, goal, phase, health, done, pending, ...rest },
    cue: settled ? cue : { ...cue, wakeAt: 0 },
  };
}

/**
 * `open` is called twice: to check the file, and to copy it. A task is stored whole or not at all, since a daemon
 * would resume part of a journal and repeat the effects in the rest. After an interruption, run it again.
 */
export async function importStore(store: Store, open: () => AsyncIterable<Buffer | string>): Promise<TransferReport> {
  const { entries, sha256 } = await inspect(store, open());
  const report = emptyReport();
  await store.entries.put(IMPORTS, sha256, true, 0);
  // First, so that no task can run without the `once` records.
  for (const { space, key, value } of entries) {
    report[(await store.entries.put(space, key, value, 0)) ? 'entries' : 'present']++;
  }

  async function add(task: TaskItem): Promise<void> {
    const [first, ...later] = task.commits;
    const made = await store.create(first as Commit, snapshotOf(task), later);
    const clash = made ? undefined : await clashOf(store, task);
    if (clash) throw refusal([clash], 'It was made during the import, which has stopped part way.');
    report[made ? 'tasks' : 'present']++;
  }

  // Several at a time share their syncs. A parent waits for the group that holds its child.
  const group: TaskItem[] = [];
  for await (const item of decode(open())) {
    const id = 'head' in item ? item.head.summary.id : undefined;
    if (!id || group.length === AT_A_TIME || group.some(({ head }) => head.summary.parent === id)) {
      await Promise.all(group.splice(0).map(add));
    }
    if ('head' in item) group.push(item);
  }
  await store.entries.put(IMPORTS, sha256, undefined, 1);
  return report;
}
