// Finding and listing the files below a folder, and never beyond it.
import { readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { within } from '../../base/paths.ts';
import { TEMPORARY } from '../../checkpoint/store/durable.ts';
import type { FileEntry, FilePage } from '../types.ts';

/** The real path and facts of `path`, if it exists and leads to `root` or below. */
export async function findBelow(root: string, path: string) {
  const stats = await stat(join(root, path)).catch(() => undefined);
  const real = stats && within(root, join(root, path));
  return stats && real ? { real, stats } : undefined;
}

/** In the order of their paths, from after `cursor`. Links to folders are not followed, since they can form a ring. */
async function* filesBelow(root: string, folder: string, cursor: string): AsyncGenerator<FileEntry> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const paths = entries
    .filter(({ name }) => !name.startsWith(TEMPORARY))
    .map((entry) => posix.join(folder, entry.name) + (entry.isDirectory() ? '/' : ''))
    .sort();
  for (const path of paths) {
    if (path.endsWith('/')) {
      if (path > cursor || cursor.startsWith(path)) yield* filesBelow(root, path, cursor);
    } else if (path > cursor) {
      const stats = (await findBelow(root, path))?.stats;
      if (stats?.isFile()) yield { path, size: stats.size, modifiedAt: stats.mtime.toISOString() };
    }
  }
}

export async function listFiles(
  root: string,
  folder: string,
  page: { limit: number; cursor?: string },
): Promise<FilePage> {
  const files: FileEntry[] = [];
  for await (const file of filesBelow(root, folder, page.cursor ?? '')) {
    if (files.length === page.limit) return { files, cursor: files.at(-1)?.path ?? null };
    files.push(file);
  }
  return { files, cursor: null };
}
