// Makes a home one that a database serves. A task must never be runnable from both a journal and the database, or
// its effects would be sent from each.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../../base/log.ts';
import type { Commit } from '../../records.ts';
import { readLines } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { makeFolders, writeDurably } from '../durable.ts';
import { DATABASE_MARKER } from '../file/database-home.ts';
import { ENTRIES_FILE } from '../file/entries.ts';
import { JOURNAL } from '../file/journal.ts';
import { findOwner, lockHome } from '../file/lock.ts';
import { idOfFolder } from '../file/task-folder.ts';
import type { Database } from './database.ts';

interface Parts {
  database: Database;
  disk: Disk;
  log: Log;
}

const LOCK_TRIES = 50;

/** Whether the database has this journal's last commit. */
async function isImported(database: Database, id: string, journal: Buffer): Promise<boolean> {
  const last = readLines(journal).values.at(-1) as Commit | undefined;
  if (!last) return false;
  const text = 'select from stepledger.commits where task = $1 and seq = $2 and strpos(left(body, 100), $3) > 0';
  return (await database.query({ text, values: [id, last.seq, JSON.stringify(last.at)] })).length > 0;
}

async function setJournalsAside(state: string, { database, disk, log }: Parts): Promise<void> {
  const imported: string[] = [];
  const others: string[] = [];
  const all = disk.list(state).map(({ name }) => name);
  for (const name of all) {
    const id = idOfFolder(name);
    const journal = id && disk.stat(join(state, name, JOURNAL)) && readIfThere(disk, join(state, name, JOURNAL));
    if (id && journal) ((await isImported(database, id, journal)) ? imported : others).push(name);
  }
  if (others.length > 0) {
    const named = others.slice(0, 5).join(', ') + (others.length > 5 ? ` and ${others.length - 5} more` : '');
    throw new Error(
      `${state} has tasks that ${database.name} lacks, or has older copies of: ${named}. Bring them along with ` +
        '`stepledger export FILE` and `stepledger import FILE --database-url URL`, or move that folder away.',
    );
  }
  const names = [...imported, ...all.filter((name) => ENTRIES_FILE.test(name))];
  if (names.length === 0) return;
  const aside = join(state, `.before-database-${Date.now()}`);
  makeFolders(disk, aside);
  for (const name of names) disk.rename(join(state, name), join(aside, name));
  log.info(`Tasks and schedules now come from the database. The folder's own are kept in ${aside}.`);
}

/** Returns a name for this state/ folder that is the same on every machine that mounts it, and differs in a copy. */
export async function takeHome(home: string, parts: Parts): Promise<string> {
  const { disk, database } = parts;
  const state = join(home, 'state');
  const marker = join(state, DATABASE_MARKER);
  for (let tries = 1; ; tries++) {
    const marked = disk.stat(marker);
    if (marked) return `${marked.ino}-${marked.ctimeMs}`;
    // The lock keeps a folder daemon out until the marker does. Another database daemon has it only for a moment.
    const lock = await lockHome(home).catch(async (error) => {
      if (tries === LOCK_TRIES || (await findOwner(home))?.url) throw error;
      await sleep(100);
    });
    if (!lock) continue;
    try {
      if (disk.stat(marker)) continue;
      await setJournalsAside(state, parts);
      await writeDurably(disk, marker, Buffer.from(`${JSON.stringify({ database: database.name })}\n`), { root: home });
    } finally {
      await lock.release();
    }
  }
}
