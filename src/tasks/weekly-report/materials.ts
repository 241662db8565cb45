// What is in the folder, as far as that can be told without opening a file.
import { access, constants, readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { within } from '../../base/paths.ts';
import { formatOf, isPassedOver, refusalOf } from './sources/files/formats.ts';
import type { Problem } from './sources/files/unreadable.ts';

export const MATERIALS = 'materials';

/** Relative to the home. */
export const pathOf = (folder: string, file = '.'): string => posix.join(MATERIALS, folder, file);

/** Why a file will not be opened, or else the users.json that it is read with. */
export type Look = { refusal?: Problem; users?: string };

async function refusalAt(home: string, path: string): Promise<Problem | undefined> {
  try {
    const real = within(join(home, MATERIALS), join(home, path));
    if (!real) return { reason: 'outside' };
    const found = await stat(real);
    if (!found.isFile()) return { reason: 'not-a-file' };
    await access(real, constants.R_OK);
    return refusalOf(path, found.size);
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (code === 'EACCES' || code === 'EPERM') return { reason: 'forbidden' };
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(code)) return { reason: 'not-a-file' };
    throw error;
  }
}

export async function lookAt(home: string, path: string): Promise<Look> {
  const refusal = await refusalAt(home, path);
  if (refusal) return { refusal };
  if (formatOf(path) !== 'json') return {};
  // Slack puts each channel's days in a folder beside users.json.
  for (const users of [posix.join(path, '../../users.json'), posix.join(path, '../users.json')]) {
    if (users !== path && !(await refusalAt(home, users))) return { users };
  }
  return {};
}

/** The files below a folder at this moment, recorded nowhere. */
export async function filesNow(root: string, below = ''): Promise<string[]> {
  const entries = await readdir(join(root, below), { withFileTypes: true }).catch(() => []);
  const files: string[] = [];
  for (const entry of entries.filter(({ name }) => !isPassedOver(name))) {
    const path = posix.join(below, entry.name);
    for (const file of entry.isDirectory() ? await filesNow(root, path) : [path]) files.push(file);
  }
  return files;
}
