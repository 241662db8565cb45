import { onTestFinished } from 'vitest';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { fakeClock } from '../support/fake-clock.js';

/** A file store on the home, with a clock that the test moves, and the warnings and errors that it logged. */
export async function openStore(home, disk = realDisk) {
  const clock = fakeClock();
  const logged = [];
  const keep = (fields, message) => logged.push(message ?? fields);
  const log = { debug() {}, info() {}, warn: keep, error: keep };
  const store = await openFileStore({ home: home.dir, disk, clock, log, daemonId: 'test' });
  onTestFinished(() => store.close());
  return { store, clock, logged };
}

export const systemError = (code) => Object.assign(new Error(`${code}: made by the test`), { code });

/** The real disk, with `calls` recorded. While `instead[method]` is set, it runs in the method's place. */
export function watchedDisk() {
  const disk = { calls: [], instead: {} };
  for (const method of Object.keys(realDisk)) {
    disk[method] = (...args) => {
      disk.calls.push({ method, args });
      return (disk.instead[method] ?? realDisk[method])(...args);
    };
  }
  disk.fail = (method, code = 'EIO') => {
    disk.instead[method] = () => {
      throw systemError(code);
    };
  };
  disk.mend = () => {
    disk.instead = {};
  };
  return disk;
}
