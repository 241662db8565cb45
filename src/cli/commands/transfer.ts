import { createReadStream, createWriteStream, existsSync, renameSync } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { codeOf, messageOf } from '../../base/errors.ts';
import { despiteScanners } from '../../base/windows.ts';
import { realDisk } from '../../checkpoint/store/disk.ts';
import { findOwner } from '../../checkpoint/store/file/lock.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import { exportTo, importStore, type TransferReport } from '../../checkpoint/store/transfer.ts';
import { openStore } from '../../daemon/open-store.ts';
import { EXIT, Failure, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { type Place, placeOf } from '../place.ts';
import { count, Terminal, tint } from '../terminal.ts';

async function withStore<Result>(
  { home, databaseUrl }: Place,
  use: (store: Store) => Promise<Result>,
): Promise<Result> {
  const owner = databaseUrl ? undefined : await findOwner(home);
  if (owner) {
    throw new Failure(
      `Process ${owner.pid} on ${owner.host} holds ${home}, and a folder has one owner at a time.`,
      `Stop that daemon (kill ${owner.pid}), and run this again. Its tasks go on when it is next started.`,
    );
  }
  const opened = await openStore({ home, databaseUrl, visitor: true });
  return use(opened.store).finally(() => opened.close());
}

/** An earlier backup at `path` is replaced only by a whole one that is on the disk. */
async function exportToFile(store: Store, path: string): Promise<TransferReport> {
  const temporary = `${path}.${process.pid}.part`;
  const out = createWriteStream(temporary, { mode: 0o600, flush: true });
  try {
    const write = exportTo(store, out).finally(() => out.end());
    const [report] = await Promise.all([write, finished(out)]);
    despiteScanners(() => renameSync(temporary, path));
    await realDisk.syncFolder(dirname(path));
    return report;
  } catch (error) {
    out.destroy();
    await rm(temporary, { force: true });
    if (!codeOf(error)) throw error;
    throw new Failure(`Cannot write ${path}: ${messageOf(error)}.`, 'Name a file in a folder that you can write to.');
  }
}

function tell(terminal: Terminal, verb: string, report: TransferReport, { json }: PlaceFlags): number {
  const { tasks, entries, present, damaged } = report;
  if (json) terminal.json(report);
  else {
    const skipped = present > 0 ? `; ${present} already there` : '';
    terminal.print(
      `${verb} ${count(tasks, 'task')} and ${count(entries, 'other record')}${skipped}. materials/ and out/ are not part of it.`,
      ...damaged.map(({ id, message }) => tint('red', `Left out ${id}, which is damaged: ${message}`)),
    );
  }
  return damaged.length > 0 ? EXIT.failed : EXIT.ok;
}

export async function exportTasks(file: string | undefined, flags: PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const toStdout = file === undefined || file === '-';
  if (toStdout && process.stdout.isTTY) throw misuse('An export is not for a terminal.', 'Name a file, or pipe it.');
  // An empty backup of the wrong folder would look like a good one.
  if (!place.databaseUrl && !existsSync(join(place.home, 'state'))) {
    throw misuse(`${place.home} has no state/ folder to export.`, 'Name the home with --home, or give --database-url.');
  }
  const report = await withStore(place, (store) =>
    toStdout ? exportTo(store, process.stdout) : exportToFile(store, resolve(file)),
  );
  return tell(new Terminal(toStdout ? process.stderr : process.stdout), 'Exported', report, flags);
}

export async function importTasks(file: string | undefined, flags: PlaceFlags): Promise<number> {
  const place = placeOf(flags, { mayBeNew: true });
  const path = file === '-' ? undefined : file;
  if (!path && process.stdin.isTTY) throw misuse('There is nothing to import.', 'Name a file, or pipe one in.');
  const found = path ? await stat(path).catch(() => undefined) : undefined;
  if (path && (!found || found.isDirectory())) {
    throw misuse(`There is no file ${resolve(path)}.`, 'Name one that `stepledger export` wrote.');
  }
  const importFrom = async (source: string): Promise<number> => {
    const report = await withStore(place, (store) => importStore(store, () => createReadStream(source)));
    return tell(new Terminal(), 'Imported', report, flags);
  };
  if (path && found?.isFile()) return importFrom(path);

  // An import reads its input twice, to check all of it before it writes any, and a pipe can be read only once.
  const spool = await mkdtemp(join(tmpdir(), 'stepledger-import-'));
  try {
    await pipeline(path ? createReadStream(path) : process.stdin, createWriteStream(join(spool, 'input')));
    return await importFrom(join(spool, 'input'));
  } finally {
    await rm(spool, { recursive: true, force: true });
  }
}
