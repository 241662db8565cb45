// A task's folder comes and goes by one rename, so there is never half a task.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { iso } from '../../../base/clock.ts';
import type { Commit } from '../../records.ts';
import type { Disk } from '../disk.ts';
import { writeAll } from '../durable.ts';
import type { Snapshot } from '../store.ts';
import { AppendFile } from './append-file.ts';
import { encodeCommit, JOURNAL, type Mark, START } from './journal.ts';
import { LEDGER, ledgerText, stampAt } from './ledger-file.ts';
import { otherFolderName } from './task-folder.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

function discard({ disk, log }: TaskTable, path: string): void {
  try {
    disk.remove(path);
  } catch (err) {
    log.warn({ err }, `Cannot remove ${path}. The next start will.`);
  }
}

/** Undone if it cannot be made to last, so that the caller's next try does the whole of it again. */
async function renameDurably(table: TaskTable, from: string, to: string): Promise<void> {
  table.disk.rename(from, to);
  try {
    await table.syncState();
  } catch (error) {
    table.disk.rename(to, from);
    throw error;
  }
}

async function writeFirstLines(disk: Disk, folder: string, lines: Buffer): Promise<void> {
  const journal = new AppendFile(disk, join(folder, JOURNAL), 0, false);
  // `append` has made the file by the time it first waits, so the two syncs can run side by side.
  const syncs = await Promise.allSettled([journal.append(lines), disk.syncFolder(folder)]);
  journal.close();
  for (const sync of syncs) if (sync.status === 'rejected') throw sync.reason;
}

/** Nobody sees the folder yet, so a plain write will do, at a third of the cost of an atomic one. */
function writeFirstLedger(disk: Disk, folder: string, text: string): void {
  const fd = disk.open(join(folder, LEDGER), 'wx');
  try {
    writeAll(disk, fd, Buffer.from(text));
  } finally {
    disk.close(fd);
  }
}

function freeName({ disk, state }: TaskTable, id: string): string {
  const path = join(state, id);
  const there = disk.stat(path);
  if (!there) return id;
  if (there.kind !== 'folder' || disk.list(path).length > 0) return otherFolderName(id);
  disk.remove(path);
  return id;
}

export async function createFolder(
  table: TaskTable,
  id: string,
  commits: Commit[],
  snapshot: Snapshot,
): Promise<{ name: string; mark: Mark }> {
  const { disk, state } = table;
  const temporary = join(state, table.temporary + randomUUID());
  table.indexFile.opening(id);
  try {
    disk.mkdir(temporary);
    const lines: Buffer[] = [];
    let mark = START;
    for (const commit of commits) {
      const { line, end } = await encodeCommit(disk, temporary, commit, mark);
      lines.push(line);
      mark = end;
    }
    await writeFirstLines(disk, temporary, Buffer.concat(lines));
    writeFirstLedger(disk, temporary, ledgerText(snapshot, stampAt(disk, temporary, mark)));
    const name = freeName(table, id);
    await renameDurably(table, temporary, join(state, name));
    return { name, mark };
  } catch (error) {
    discard(table, temporary);
    throw error;
  }
}

export async function removeFolder(table: TaskTable, task: StoredTask): Promise<void> {
  const { disk, state, clock, log } = table;
  const folder = table.folderOf(task);
  if (!disk.stat(folder)) return;
  const aside = task.damage && `.damaged-${task.id}-${iso(clock.now()).replace(/[-:]|\.\d+/g, '')}-`;
  const to = join(state, aside ? aside + randomUUID().slice(0, 4) : table.temporary + randomUUID());
  await renameDurably(table, folder, to);
  if (aside) log.warn({ task: task.id }, `The damaged files of task ${task.id} are set aside in ${to}`);
  else discard(table, to);
}
