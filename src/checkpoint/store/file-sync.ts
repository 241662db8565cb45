import fs from 'node:fs';

/** A device that answers within this many milliseconds may be waited for on the main thread. */
const QUICK = 1;
/** One sync in this many goes through the thread pool regardless, which gives the event loop a turn. */
const STREAK = 16;

/**
 * fdatasync. The trip through the thread pool costs half as much again as a quick device's sync, so while one file
 * is the only one being synced, over and over, the call is made in place. Several files sync side by side in the pool.
 */
export function fileSync(): (fd: number) => Promise<void> {
  let last = -1;
  let streak = 0;
  let inPool = 0;
  let quick = false;
  return (fd) =>
    new Promise((resolve, reject) => {
      streak = fd === last ? streak + 1 : 0;
      last = fd;
      const began = performance.now();
      const end = (error: Error | null): void => {
        quick = performance.now() - began < QUICK;
        if (error) reject(error);
        else resolve();
      };
      if (quick && inPool === 0 && streak > 2 && streak % STREAK !== 0) {
        fs.fdatasyncSync(fd);
        return end(null);
      }
      fs.fdatasync(fd, (error) => {
        inPool--;
        end(error);
      });
      inPool++;
    });
}
