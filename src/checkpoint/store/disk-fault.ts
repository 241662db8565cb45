import { codeOf, OUT_OF_FILES, StoreUnavailable } from '../../base/errors.ts';

const MAKE_ROOM = 'The disk is full: make room on it.';
const PERMIT = 'Give this user the right to read and write it, or choose another home with --home.';
const REMEDIES: Record<string, string> = {
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EFBIG: 'A file has reached the size limit: raise it (ulimit -f).',
  EROFS: 'The file system is read-only: make it writable, or choose another home with --home.',
  EACCES: `It is read-only or closed to this user. ${PERMIT}`,
  EPERM: `It is read-only or closed to this user. ${PERMIT}`,
  EMFILE: OUT_OF_FILES,
  ENFILE: OUT_OF_FILES,
  EEXIST: 'A file is where a folder must be: move it away.',
  ENOTDIR: 'A file is where a folder must be: move it away.',
};

/** A system's error as a StoreUnavailable with its remedy. Any other error stays as it is. */
export function diskFault(error: unknown, doing: string): unknown {
  const code = codeOf(error);
  if (typeof code !== 'string' || !/^E[A-Z]+$/.test(code)) return error;
  const remedy = REMEDIES[code] ?? 'Check the disk and the folder; `stepledger doctor` helps.';
  return new StoreUnavailable(`Cannot ${doing} (${(error as Error).message}). ${remedy}`, { cause: error });
}
