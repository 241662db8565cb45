// Whether daemons share their folders. A newcomer leaves a file with a new name in each, and an earlier daemon looks
// for it. A lasting marker would not do: a copy of the home would carry it along.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TEMPORARY } from '../durable.ts';

export const SHARED_FOLDERS = ['materials', 'out'];

const PROBE = `${TEMPORARY}probe-`;
const probeOf = (daemonId: string): string => PROBE + encodeURIComponent(daemonId);

/** Returns the folders that took one. A read-only folder cannot be checked. */
export function leaveProbes(home: string, daemonId: string): string[] {
  return SHARED_FOLDERS.filter((folder) => {
    try {
      mkdirSync(join(home, folder), { recursive: true });
      writeFileSync(join(home, folder, probeOf(daemonId)), '');
      return true;
    } catch {
      return false;
    }
  });
}

export function removeProbes(home: string, daemonId: string): void {
  for (const folder of SHARED_FOLDERS) {
    try {
      rmSync(join(home, folder, probeOf(daemonId)), { force: true });
    } catch {
      // It is empty, and listings pass over it.
    }
  }
}

/** Of those folders, the ones where the daemon's probe is not. It lists them, as NFS remembers a failed look-up. */
export function missingProbes(home: string, daemonId: string, folders: string[]): string[] {
  return SHARED_FOLDERS.filter((folder) => folders.includes(folder)).filter((folder) => {
    try {
      return !readdirSync(join(home, folder)).includes(probeOf(daemonId));
    } catch {
      return true;
    }
  });
}
