// Takes a task into the table from its folder.
import { join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFinished } from '../../task-state.ts';
import { placeholderHead } from '../placeholder-head.ts';
import { START } from './journal.ts';
import { stampAt, sweepLeftovers, writeLedgerFile } from './ledger-file.ts';
import { RESULTS } from './result-files.ts';
import { type Scan, scanFolder, stampOf } from './task-folder.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

function tidy({ disk }: TaskTable, folder: string, { state, head, file }: Scan): void {
  // A write that was cut short leaves the ledger unfinished or behind, so most folders need no look.
  if (state === 'damaged' || (state === 'current' && isFinished(head.summary.phase))) return;
  sweepLeftovers(disk, folder);
  if (disk.stat(join(folder, RESULTS))) sweepLeftovers(disk, join(folder, RESULTS));
  if (state !== 'touched' || file.state !== 'valid' || !file.journal) return;
  // The home was copied. A new stamp saves reading this journal at every start.
  writeLedgerFile(disk, folder, file.snapshot(), stampAt(disk, folder, file.journal));
}

/** Takes a folder's task into the table. One that cannot be read now is due, and so is tried again. */
export function adoptFolder(table: TaskTable, name: string, id: string): StoredTask | undefined {
  const { disk, clock, log } = table;
  const folder = table.state + sep + name;
  let scan: Scan | undefined;
  try {
    scan = scanFolder(disk, folder, id, clock.now());
    if (!scan) return undefined;
    tidy(table, folder, scan);
  } catch (err) {
    if (scan) log.warn({ err, task: id }, `Cannot tidy ${folder}`);
    else log.warn({ err, task: id }, `Cannot read task ${id} now. It will be tried again.`);
  }
  scan ??= { head: placeholderHead(id, [], clock.now()), file: { state: 'missing' }, state: 'behind' };
  const indexed = table.tasks.get(id)?.head;
  const head = indexed && isDeepStrictEqual(indexed, scan.head) ? indexed : scan.head;
  const task: StoredTask = { id, name, head, mark: stampOf(scan.file) ?? START };
  if (scan.state === 'behind') task.repairAt = 0;
  if (scan.fault) table.markDamaged(task, scan.fault);
  else table.index(task);
  return task;
}
