// Reads a task for a running store, and keeps the table in step with what the files turn out to hold.

import { join } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import { diskFault } from '../disk-fault.ts';
import type { Store } from '../store.ts';
import { reaffirm } from './append-file.ts';
import { JOURNAL, type Journal, readJournal } from './journal.ts';
import { readLedgerFile } from './ledger-file.ts';
import { readResult, withResults } from './result-files.ts';
import { fingerprintOf, readAgainst, stampOf } from './task-folder.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

const RETRY_READ = 1000;

/** The journal, and whether state.json still tells of it. All of it is durable when this returns. */
async function readDurable(
  table: TaskTable,
  task: StoredTask,
  from: number,
): Promise<{ journal: Journal; current: boolean }> {
  const { disk, log } = table;
  const folder = table.folderOf(task);
  while (task.settling) await task.settling;
  if (task.fenced)
    return { journal: readJournal(disk, folder, task.id, task.mark, { stop: true, from }), current: true };

  const file = readLedgerFile(disk, folder);
  const journal = readAgainst(disk, folder, task.id, file, task.mark, from);
  const { end, lastLine } = journal;
  const stamp = stampOf(file);
  if (end.size === task.mark.size && !task.damage) return { journal, current: stamp?.size === end.size };

  // Results come first, so that a damaged task's files stay untouched.
  const settle = async (): Promise<void> => {
    for (const result of journal.resultFiles) await readResult(disk, folder, result);
    await reaffirm(disk, join(folder, JOURNAL), lastLine, end.size - lastLine.length);
    task.mark = end;
  };
  task.settling = settle().finally(() => {
    task.settling = undefined;
  });
  await task.settling;
  if (stamp && stamp.size > end.size) {
    log.warn({ task: task.id }, `The last record of task ${task.id} is torn, though it was synced. It is dropped.`);
  }
  return { journal, current: false };
}

/** False if the task was removed meanwhile. Throws Damaged or StoreUnavailable. */
export async function readTask(
  table: TaskTable,
  task: StoredTask,
  take: Parameters<Store['scan']>[1] = () => {},
  from = 1,
): Promise<boolean> {
  try {
    // Only a reading of the whole can show that damage has been mended.
    const { journal, current } = await readDurable(table, task, task.damage ? 1 : from);
    const wanted: typeof take = (commit, bytes) => commit.seq >= from && take(commit, bytes);
    await withResults(table.disk, table.folderOf(task), journal.commits, wanted);
    if (!table.has(task)) return false;
    if (task.damage || (!current && task.repairAt !== 0)) {
      if (task.damage) table.log.info({ task: task.id }, `The files of task ${task.id} are sound again`);
      task.damage = undefined;
      task.repairAt = 0;
      table.announce(task);
    }
    return true;
  } catch (error) {
    if (!table.has(task)) return false;
    if (error instanceof Damaged) table.markDamaged(task, error.message);
    else if (task.repairAt !== undefined) {
      // Left due at once, a task that cannot be read would keep the scheduler spinning.
      task.repairAt = table.clock.now() + RETRY_READ;
      table.index(task);
    }
    throw diskFault(error, `read task ${task.id}`);
  }
}

/** Reads each damaged task whose files have changed, so that restoring them is all that a person need do. */
export async function recheckDamaged(table: TaskTable): Promise<void> {
  for (const task of [...table.damaged]) {
    let fingerprint: string | undefined;
    try {
      fingerprint = fingerprintOf(table.disk, table.folderOf(task));
      if (fingerprint !== task.damage?.fingerprint) await readTask(table, task);
    } catch (error) {
      if (error instanceof Damaged && task.damage) task.damage.fingerprint = fingerprint;
    }
  }
}
