// Writes that are still there after a power cut.
import { randomBytes } from 'node:crypto';
import { dirname, join } from 'node:path';
import { codeOf } from '../../base/errors.ts';
import type { Disk } from './disk.ts';

/** The start of a temporary file's name. Listings pass over these. */
export const TEMPORARY = '.stepledger-tmp-';

export function writeAll(disk: Disk, fd: number, bytes: Uint8Array, position?: number): void {
  for (let written = 0; written < bytes.length; ) {
    const rest = written ? bytes.subarray(written) : bytes;
    const taken = position === undefined ? disk.write(fd, rest) : disk.writeAt(fd, rest, position + written);
    if (taken === 0) throw Object.assign(new Error('ENOSPC: the disk took no more bytes'), { code: 'ENOSPC' });
    written += taken;
  }
}

/** Makes the folder and those above it. The caller syncs what must last. */
export function makeFolders(disk: Disk, path: string): void {
  if (disk.stat(path)?.kind === 'folder') return;
  makeFolders(disk, dirname(path));
  try {
    disk.mkdir(path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST' || disk.stat(path)?.kind !== 'folder') throw error;
  }
}

/**
 * Replaces a file atomically and durably. Every folder from the file's up to `root` is synced, made now or not: one
 * that exists may have been made by a process that died before syncing it. A write to the same path with the same
 * `tag` clears what a killed one left.
 */
export async function writeDurably(
  disk: Disk,
  path: string,
  bytes: Uint8Array,
  options: { root: string; tag?: string; mode?: number; beforeRename?: () => void | Promise<void> },
): Promise<void> {
  const folder = dirname(path);
  const temporary = join(folder, TEMPORARY + (options.tag ?? randomBytes(8).toString('hex')));
  makeFolders(disk, folder);
  if (options.tag) disk.remove(temporary);
  const fd = disk.open(temporary, 'wx', options.mode);
  try {
    try {
      writeAll(disk, fd, bytes);
      await disk.sync(fd);
    } finally {
      disk.close(fd);
    }
    await options.beforeRename?.();
    disk.rename(temporary, path);
  } catch (error) {
    disk.remove(temporary);
    throw error;
  }
  const folders = [folder];
  for (let at = folder; at.startsWith(options.root) && at.length > options.root.length; at = dirname(at)) {
    folders.push(dirname(at));
  }
  await Promise.all(folders.map((each) => disk.syncFolder(each)));
}

/** Lets callers share syncs of one folder. Each gets a sync that began after its call: an earlier one proves nothing. */
export function sharedFolderSync(disk: Disk, folder: string): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (!next) {
      next = running.then(() => {
        next = undefined;
        return disk.syncFolder(folder);
      });
      running = next.catch(() => {});
    }
    return next;
  };
}
