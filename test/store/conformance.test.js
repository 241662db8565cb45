import { systemClock } from '../../src/base/clock.ts';
import { silentLog } from '../../src/base/log.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { storeConformance } from './conformance.js';

storeConformance('file store', (options) =>
  openFileStore({ ...options, disk: realDisk, clock: systemClock, log: silentLog }),
);
