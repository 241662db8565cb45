// Every version of a workspace file, as plain copies: .agent/versions/<name>/<number>-<hash>[-outside].<ext>.
import { createHash } from 'node:crypto';
import { constants, createReadStream, renameSync } from 'node:fs';
import { copyFile, lstat, mkdir, open, readdir } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { despiteScanners } from '../../base/windows.ts';
import { RECORDS } from './places.ts';
import { LARGEST_FILE, type Workspace } from './workspace.ts';

const VERSION = /^(\d{4,})-([0-9a-f]{12})(-outside)?/;

const rename = (from: string, to: string): void => despiteScanners(() => renameSync(from, to));

async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex').slice(0, 12);
}

async function latestIn(folder: string) {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .flatMap((entry) => {
      const [, number, hash, outside] = (entry.isFile() && VERSION.exec(entry.name)) || [];
      return hash ? { name: entry.name, number: Number(number), hash, outside: Boolean(outside) } : [];
    })
    .sort((a, b) => a.number - b.number)
    .at(-1);
}

/**
 * Keeps the file as it is now, unless that version is the latest kept. With `known`, the agent has just written or
 * read it. Returns whether someone else changed it since the agent last did either.
 */
export async function keepVersion({ root }: Workspace, name: string, known: boolean): Promise<boolean> {
  const path = join(root, name);
  const file = await lstat(path).catch(() => undefined);
  if (!file?.isFile() || file.size > LARGEST_FILE) return false;
  const folder = join(root, RECORDS, 'versions', name);
  const latest = await latestIn(folder);
  const copy = latest && (await lstat(join(folder, latest.name)));
  const untouched = latest && copy?.size === file.size && file.ctimeMs < copy.mtimeMs;
  const hash = untouched ? latest.hash : await hashOf(path);

  if (latest?.hash === hash) {
    if (latest.outside && known) rename(join(folder, latest.name), join(folder, latest.name.replace('-outside', '')));
    return latest.outside && !known;
  }
  const outside = Boolean(latest) && !known;
  const number = String((latest?.number ?? 0) + 1).padStart(4, '0');
  // The copy gets its name only when it is whole and on disk, because the original is about to be overwritten.
  const partial = join(folder, '.partial');
  await mkdir(folder, { recursive: true });
  await copyFile(path, partial, constants.COPYFILE_FICLONE);
  const handle = await open(partial);
  await handle.sync().finally(() => handle.close());
  rename(partial, join(folder, `${number}-${hash}${outside ? '-outside' : ''}${extname(name).slice(0, 16)}`));
  return outside;
}

async function stamps(workspace: Workspace): Promise<Map<string, string>> {
  const stamp = async (name: string): Promise<[string, string]> => {
    const file = await lstat(join(workspace.root, name)).catch(() => undefined);
    return [name, `${file?.ino} ${file?.size} ${file?.ctimeMs}`];
  };
  return new Map(await Promise.all((await workspace.list()).map(stamp)));
}

/** Runs something that may change any file, keeping the versions before and after. `changed` includes removals. */
export async function withVersions<T extends object>(
  workspace: Workspace,
  run: () => Promise<T>,
): Promise<T & { changed: string[] }> {
  const before = await stamps(workspace);
  const unsaved = await workspace.repository?.unsaved();
  for (const name of before.keys()) {
    if (!unsaved || unsaved.has(name) || name === workspace.notes) await keepVersion(workspace, name, false);
  }
  const result = await run();
  const after = await stamps(workspace);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => before.get(name) !== after.get(name),
  );
  // A file that cannot be copied must not turn a command that ran into one that seems to have failed.
  for (const name of changed) await keepVersion(workspace, name, true).catch(() => {});
  return { ...result, changed };
}
