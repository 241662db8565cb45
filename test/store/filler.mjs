// Run under a file-size limit: publishes a ledger that is too large, and then commits until the journal is.
import { systemClock } from '../../dist/base/clock.js';
import { silentLog } from '../../dist/base/log.js';
import { realDisk } from '../../dist/checkpoint/store/disk.js';
import { lockHome } from '../../dist/checkpoint/store/file/lock.js';
import { openFileStore } from '../../dist/checkpoint/store/file/store.js';
import { addWithSteps, done, snapshot } from './samples.js';

const home = process.argv[2];
const lock = await lockHome(home);
const store = await openFileStore({ home, disk: realDisk, clock: systemClock, log: silentLog, daemonId: 'filler' });
await addWithSteps(store, 'a', [1]);
const hold = await store.hold('a');
await hold.save(undefined, snapshot('a', { goal: 'long '.repeat(10_000) }));
let committed = 2;
try {
  for (; committed < 1000; committed++) await hold.save(done(committed + 1, 'x'.repeat(700)), undefined);
} catch (error) {
  console.log(JSON.stringify({ committed, refusal: error.message }));
}
await store.close();
await lock.release();
