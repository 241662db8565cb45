// What a task's folder holds, found by reading alone.
import { join, sep } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import { type Commit, commitSchema, idSchema } from '../../records.ts';
import { checksumOf, readLines } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { placeholderHead } from '../placeholder-head.ts';
import type { Head } from '../store.ts';
import { JOURNAL, type Journal, type Mark, newerFormat, readJournal, START } from './journal.ts';
import { LEDGER, type LedgerFile, readLedgerFile } from './ledger-file.ts';
import { RESULTS } from './result-files.ts';

/** The folder of a task whose id the disk cannot tell from another's, as happens where letter case is ignored. */
export const otherFolderName = (id: string): string => `${id}~${checksumOf(id)}`;

/** The id of the task that a folder of this name would hold. */
export function idOfFolder(name: string): string | undefined {
  const id = name.replace(/~[0-9a-f]{8}$/, '');
  return idSchema.safeParse(id).success ? id : undefined;
}

/** The folder that holds this task. It is slow only when what is there by that name does not say that it is the task. */
export function findFolder(disk: Disk, state: string, id: string): string | undefined {
  if (idOfFolder(id) !== id) return undefined;
  const [plain, other] = [id, otherFolderName(id)].map((name) => disk.stat(join(state, name)));
  if (!plain && !other) return undefined;
  const file = plain?.kind === 'folder' && !other ? readLedgerFile(disk, join(state, id)) : undefined;
  if (file?.state === 'valid' && file.head.summary.id === id) return id;
  // Only a listing shows the letter case that a name was stored in.
  const names = disk.list(state).map((entry) => entry.name);
  return [otherFolderName(id), id].find((name) => names.includes(name));
}

export const stampOf = (file: LedgerFile): Mark | undefined => (file.state === 'valid' ? file.journal : undefined);

/** Reads the journal, and holds it to what state.json, or failing that the caller, knows of it. Throws Damaged. */
export function readAgainst(
  disk: Disk,
  folder: string,
  id: string,
  file: LedgerFile,
  known: Mark = START,
  from?: number,
): Journal {
  if (file.state === 'newer') throw newerFormat(join(folder, LEDGER), file.format);
  return readJournal(disk, folder, id, stampOf(file) ?? known, { from });
}

export interface Scan {
  head: Head;
  file: LedgerFile;
  /** `touched`: the ledger is right, but the journal had to be read to see that. `behind`: it must be written again. */
  state: 'current' | 'touched' | 'behind' | 'damaged';
  fault?: string;
}

function firstCommit(disk: Disk, folder: string): Commit[] {
  const bytes = readIfThere(disk, join(folder, JOURNAL));
  const found = bytes && commitSchema.safeParse(readLines(bytes.subarray(0, bytes.indexOf('\n') + 1)).values[0]).data;
  return found ? [found] : [];
}

function hasResults(disk: Disk, folder: string, count: number): boolean {
  if (count === 0) return true;
  const results = join(folder, RESULTS);
  return disk.stat(results)?.kind === 'folder' && disk.list(results).length >= count;
}

/** A task's head, from state.json alone if the journal is as that last saw it. Undefined if the folder holds no task. */
export function scanFolder(disk: Disk, folder: string, id: string, now: number): Scan | undefined {
  const file = readLedgerFile(disk, folder);
  // This runs for every task at start, where `join` would cost as much as the call.
  const stat = disk.stat(folder + sep + JOURNAL);
  if (!stat && file.state === 'missing') return undefined;
  const own = file.state === 'valid' && file.head.summary.id === id ? file : undefined;
  const stamp = own?.journal;
  const sameSize = own && stamp && stamp.size === stat?.size;
  if (sameSize && stamp.mtime === stat.mtimeMs && hasResults(disk, folder, stamp.files)) {
    return { head: own.head, file, state: 'current' };
  }
  try {
    // A journal that has grown was being written when its daemon died, and only what is new needs a look now.
    const from = stamp && stat && stat.size > stamp.size ? stamp.seq : 1;
    const { first, last, end } = readAgainst(disk, folder, id, file, START, from);
    const state = sameSize && end.size === stamp.size ? 'touched' : 'behind';
    return { head: own?.head ?? placeholderHead(id, [first, last], now), file, state };
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    return {
      head: own?.head ?? placeholderHead(id, firstCommit(disk, folder), now),
      file,
      state: 'damaged',
      fault: error.message,
    };
  }
}

/** Changes whenever a file of the task does. */
export function fingerprintOf(disk: Disk, path: string): string {
  const stat = disk.stat(path);
  if (stat?.kind !== 'folder') return `${stat?.size} ${stat?.ctimeMs}`;
  return checksumOf(String(disk.list(path).map(({ name }) => name + fingerprintOf(disk, join(path, name)))));
}
