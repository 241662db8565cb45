// A look at a home that needs no daemon and changes no file.

import { join, resolve } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import type { Commit } from '../../records.ts';
import { type Disk, realDisk } from '../disk.ts';
import { diskFault } from '../disk-fault.ts';
import { HeadIndex } from '../head-index.ts';
import { damagedHead, placeholderHead } from '../placeholder-head.ts';
import type { Head, Snapshot, Store } from '../store.ts';
import { DATABASE_MARKER, refuseDatabaseHome } from './database-home.ts';
import { ENTRIES_FILE, readEntriesFile } from './entries.ts';
import { readLedgerFile } from './ledger-file.ts';
import { openFileLogs } from './logs.ts';
import { withResults } from './result-files.ts';
import { findFolder, idOfFolder, readAgainst, scanFolder, stampOf } from './task-folder.ts';

interface Finding {
  /** A `problem` needs a person; a `notice` is mended by the next start. */
  level: 'problem' | 'notice';
  task?: string;
  what: string;
  how: string;
}

export interface OfflineHome extends Pick<Store, 'list' | 'read' | 'logs'> {
  /** The home's tasks are in PostgreSQL: `list` and `snapshot` work, `read` throws and `examine` finds nothing. */
  readonly mirrored: boolean;
  /** What state.json holds, if it is valid. After a kill it may be behind the journal, which `read` gives. */
  snapshot(id: string): Snapshot | undefined;
  /** Reads every journal, result file and entry. */
  examine(): Promise<{ tasks: number; findings: Finding[] }>;
}

export interface OfflineOptions {
  disk?: Disk;
  now?: number;
  /** Makes the head of a task whose state.json is behind or unusable. Without it, lists show the old one or a placeholder. */
  rebuild?: (commits: Commit[]) => Head;
}

const NEXT_START = 'Nothing to do: the next `stepledger serve` mends it.';

export function openOffline(
  home: string,
  { disk = realDisk, now = Date.now(), rebuild }: OfflineOptions = {},
): OfflineHome {
  const state = resolve(home, 'state');
  // Its journals are in the database, so state.json is all there is to go by.
  const mirrored = disk.stat(join(state, DATABASE_MARKER)) !== undefined;
  const listing = () => (disk.stat(state) ? disk.list(state) : []);
  const folders = () =>
    listing().flatMap(({ name, kind }) => {
      const id = kind === 'file' ? undefined : idOfFolder(name);
      return id ? [{ id, folder: join(state, name) }] : [];
    });
  const folderOf = (id: string): string | undefined => {
    const name = findFolder(disk, state, id);
    return name && join(state, name);
  };

  async function load(folder: string, id: string) {
    const file = readLedgerFile(disk, folder);
    const journal = readAgainst(disk, folder, id, file);
    const commits: Commit[] = [];
    await withResults(disk, folder, journal.commits, (commit) => commits.push(commit));
    return { file, journal, commits };
  }

  async function headIn(folder: string, id: string): Promise<Head | undefined> {
    let head = placeholderHead(id, [], now);
    try {
      if (mirrored) {
        const file = readLedgerFile(disk, folder);
        return file.state === 'valid' ? file.head : undefined;
      }
      const scan = scanFolder(disk, folder, id, now);
      if (!scan) return undefined;
      head = scan.head;
      if (scan.fault) throw new Damaged(scan.fault);
      return scan.state === 'behind' && rebuild ? rebuild((await load(folder, id)).commits) : head;
    } catch (error) {
      return damagedHead(head, (diskFault(error, `read task ${id}`) as Error).message, now);
    }
  }

  async function examineTask(folder: string, task: string): Promise<Finding[]> {
    const notice = (what: string, how = NEXT_START): Finding => ({ level: 'notice', task, what, how });
    try {
      const { file, journal } = await load(folder, task);
      const found = journal.torn ? [notice(`The last record of task ${task} is torn, and will be dropped.`)] : [];
      if (file.state === 'invalid') {
        const how =
          'The next start keeps it beside a repaired one. Change a task with commands such as `stepledger redo`.';
        found.push(notice(`state.json of task ${task} was edited by hand or is unreadable.`, how));
      } else if (stampOf(file)?.size !== journal.end.size) {
        found.push(notice(`state.json of task ${task} is missing or behind its journal.`));
      }
      return found;
    } catch (error) {
      const how = `Restore ${folder} from a backup, or set it aside: stepledger delete ${task}`;
      return [{ level: 'problem', task, what: (error as Error).message, how }];
    }
  }

  function examineEntries(path: string): Finding[] {
    try {
      readEntriesFile(disk, path);
      return [];
    } catch (error) {
      return [{ level: 'problem', what: (error as Error).message, how: `Restore ${path} from a backup.` }];
    }
  }

  const holdsTask = (folder: string): boolean =>
    ['journal.jsonl', 'state.json'].some((name) => disk.stat(join(folder, name)));

  return {
    mirrored,
    logs: openFileLogs(disk, folderOf),
    async list(query) {
      const index = new HeadIndex();
      for (const { id, folder } of folders()) {
        const wanted = (query.id ?? id) === id && id.startsWith(query.prefix ?? '');
        const head = wanted && (await headIn(folder, id));
        if (head) index.set(head);
      }
      return index.list(query);
    },
    async read(id) {
      try {
        refuseDatabaseHome(disk, state);
        const folder = folderOf(id);
        return folder && holdsTask(folder) ? (await load(folder, id)).commits : undefined;
      } catch (error) {
        throw diskFault(error, `read task ${id}`);
      }
    },
    snapshot(id) {
      const folder = folderOf(id);
      const file = folder ? readLedgerFile(disk, folder) : undefined;
      return file?.state === 'valid' ? file.snapshot() : undefined;
    },
    async examine() {
      if (mirrored) return { tasks: 0, findings: [] };
      const tasks = folders().filter(({ folder }) => holdsTask(folder));
      const findings: Finding[] = [];
      for (const { id, folder } of tasks) findings.push(...(await examineTask(folder, id)));
      for (const { name } of listing())
        if (ENTRIES_FILE.test(name)) findings.push(...examineEntries(join(state, name)));
      return { tasks: tasks.length, findings };
    },
  };
}
