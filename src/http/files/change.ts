// Writing and deleting one file below a folder.
import { statSync, unlinkSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { codeOf, Refusal } from '../../base/errors.ts';
import { within } from '../../base/paths.ts';
import { isReservedName } from '../../base/windows.ts';
import { realDisk } from '../../checkpoint/store/disk.ts';
import { TEMPORARY, writeDurably } from '../../checkpoint/store/durable.ts';
import { checkPreconditions } from '../preconditions.ts';
import { etagOf, stampOf } from './etag.ts';

const isName = (name: string): boolean =>
  !/^\.{0,2}$|[\\\p{Cc}]/u.test(name) &&
  Buffer.byteLength(name) <= 255 &&
  !name.startsWith(TEMPORARY) &&
  !isReservedName(name);

export const filePathSchema = z
  .string()
  .max(1000)
  .refine(
    (path) => path.split('/').every(isName),
    'Give names of up to 255 bytes with slashes between, and no "..", backslash or control code',
  )
  .describe('Such as notes/monday.md');

export interface Target {
  root: string;
  path: string;
  /** The path as messages show it. */
  shown: string;
  headers: IncomingHttpHeaders;
}

function locate({ root, path, shown }: Target): string {
  const file = within(root, path);
  if (!file || !within(root, dirname(path))) {
    throw new Refusal(400, `${shown} leads outside its folder, through a link`, 'Choose another path.');
  }
  if (!statSync(file, { throwIfNoEntry: false })?.isDirectory()) return file;
  throw new Refusal(409, `${shown} is a folder`, 'Name a file in it.');
}

/** The caller must act before it next waits: only then can no other request come between the check and the act. */
async function mustBeAsRead(file: string, target: Target): Promise<void> {
  const { headers, shown } = target;
  if (headers['if-match'] === undefined && headers['if-none-match'] === undefined) return;
  const stamp = stampOf(file);
  const etag = await etagOf(file).catch((error) => (codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error)));
  if (stampOf(file) !== stamp) return mustBeAsRead(file, target);
  checkPreconditions(headers, shown, etag);
}

const FAULTS: [codes: string[], status: number, cause: string, remedy: string][] = [
  [['ENOTDIR', 'EEXIST', 'EISDIR'], 409, 'a file stands where it needs a folder', 'Choose another path.'],
  [['ENAMETOOLONG'], 400, 'its path is too long', 'Choose a shorter one.'],
  [['ENOSPC', 'EDQUOT'], 503, 'the disk is full', 'Free some space, and send it again.'],
  [['EACCES', 'EPERM', 'EROFS'], 403, 'the daemon may not write there', "Change the folder's permissions."],
];

function explain(error: unknown, { shown }: Target): unknown {
  const [, status, cause, remedy = ''] = FAULTS.find(([codes]) => codes.includes(codeOf(error) ?? '')) ?? [];
  return status ? new Refusal(status, `${shown} was not changed, because ${cause}`, remedy) : error;
}

/** True if the file is new. One that it replaces keeps its mode. */
export async function putFile(target: Target, bytes: Uint8Array): Promise<boolean> {
  try {
    const file = locate(target);
    // Also before, so that a refused request makes no folders.
    await mustBeAsRead(file, target);
    const before = realDisk.stat(file);
    await writeDurably(realDisk, file, bytes, {
      root: dirname(dirname(target.root)),
      mode: before?.mode,
      beforeRename: () => mustBeAsRead(file, target),
    });
    return !before;
  } catch (error) {
    throw explain(error, target);
  }
}

/** A link is deleted itself, not the file that it leads to. */
export async function deleteFile(target: Target): Promise<void> {
  const { root, path } = target;
  try {
    await mustBeAsRead(locate(target), target);
    unlinkSync(join(root, path));
    await realDisk.syncFolder(dirname(join(root, path)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new Refusal(404, `There is no file ${target.shown}`, 'List the folder.');
    throw explain(error, target);
  }
}
