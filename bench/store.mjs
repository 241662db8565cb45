// The file store alone: how a large home opens and answers. STORE_TASKS sets its size.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '../dist/base/clock.js';
import { silentLog } from '../dist/base/log.js';
import { realDisk } from '../dist/checkpoint/store/disk.js';
import { openFileStore } from '../dist/checkpoint/store/file/store.js';
import { add, claim, due, time } from '../test/store/samples.js';

async function timed(work, times = 1) {
  const start = performance.now();
  for (let n = 0; n < times; n++) await work();
  return Math.round(((performance.now() - start) / times) * 1000) / 1000;
}

export default async function benchStore() {
  const count = Number(process.env.STORE_TASKS ?? 20_000);
  const home = mkdtempSync(join(tmpdir(), 'stepledger-bench-'));
  const open = (disk) => openFileStore({ home, disk, clock: systemClock, log: silentLog, daemonId: 'bench' });
  try {
    // Filling the home is not measured, so it goes without syncs.
    const filling = await open({ ...realDisk, sync: async () => {}, syncFolder: async () => {} });
    const done = Array.from({ length: 20 }, (_, n) => ({ step: `step-${n}`, at: time(n), evidence: [] }));
    for (let n = 0; n < count; n++) {
      const state = n % 100 ? { phase: 'done' } : { phase: 'waiting', cue: { wakeAt: Date.now() + n } };
      await add(filling, `task-${n}`, { ...state, done, createdAt: time(n) });
    }
    await filling.close();

    let store;
    const opening = await timed(async () => {
      store = await open(realDisk);
      await store.list({ limit: 50 });
    });
    const page = await timed(() => store.list({ phase: ['waiting'], limit: 50 }), 200);
    const look = await timed(() => Promise.all([claim(store), due(store)]), 200);
    await store.close();
    const tasks = `${count.toLocaleString('en')} tasks`;
    return [
      { name: `open a home of ${tasks}`, value: Math.round(opening), unit: 'ms' },
      { name: `a filtered page of ${tasks}`, value: page, unit: 'ms' },
      { name: `look for work among ${tasks}`, value: look, unit: 'ms' },
    ];
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
