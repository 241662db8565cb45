// Where Windows's files behave otherwise.
import { codeOf } from './errors.ts';

const LOCKED = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES = [5, 10, 25, 50, 100, 200, 400];

/** A virus scanner or an indexer holds a new file open for a moment, and meanwhile nothing can be renamed over it. */
export function despiteScanners(rename: () => void): void {
  for (const pause of process.platform === 'win32' ? PAUSES : []) {
    try {
      rename();
      return;
    } catch (error) {
      if (!LOCKED.includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  rename();
}

/** Whether this machine cannot give a file that name: Windows keeps devices' names, and drops a final dot. */
export const isReservedName = (name: string): boolean =>
  process.platform === 'win32' && /^(con|prn|aux|nul|(com|lpt)\d)(\.|$)|\.$/i.test(name);
