import { setTimeout as pause } from 'node:timers/promises';
import { systemClock } from '../../dist/base/clock.js';
import { silentLog } from '../../dist/base/log.js';
import { realDisk } from '../../dist/checkpoint/store/disk.js';
import { openFileStore } from '../../dist/checkpoint/store/file/store.js';
import { spawnDaemon, timed, withDaemon } from './daemon.mjs';
import { median } from './median.mjs';

/** Fills the home with copies of two real tasks: one that waits for an answer, and one that is finished. */
export async function crowd(home, tasks) {
  const ids = await withDaemon(home, async (daemon) => {
    const made = [
      await daemon.run({ type: 'waits' }, 'blocked'),
      await daemon.run({ type: 'turns', input: { steps: 2 } }),
    ];
    await daemon.kill('SIGTERM');
    return made.map(({ id }) => id);
  });
  const disk = { ...realDisk, sync: async () => {}, syncFolder: async () => {} };
  const store = await openFileStore({ home, disk, clock: systemClock, log: silentLog, daemonId: 'bench' });
  const texts = await Promise.all(
    ids.map(async (id) => JSON.stringify([await store.snapshot(id), await store.read(id)])),
  );
  const first = Date.now() - tasks;
  for (let index = 2; index < tasks; index++) {
    const [snapshot, [commit, ...later]] = JSON.parse(texts[index % 2].replaceAll(ids[index % 2], `task-${index}`));
    commit.at = snapshot.ledger.createdAt = new Date(first + index).toISOString();
    await store.create(commit, snapshot, later);
  }
  await store.close();
}

/** Seconds from the spawn to a page of tasks. The daemon is then ended by the signal, once it has done a little work. */
export async function startTime(home, signal) {
  const daemon = spawnDaemon(home);
  try {
    const seconds = await timed(() => daemon.get('/tasks?limit=50'));
    await daemon.run({ type: 'turns', input: { steps: 2 } });
    return seconds;
  } finally {
    await daemon.kill(signal);
  }
}

/** Starts a daemon on the home, and measures it at rest. */
export async function atRest(home) {
  const daemon = spawnDaemon(home);
  try {
    const anyPage = await timed(() => daemon.get('/tasks?search=nothing'));
    await daemon.runnersStopped();
    const before = daemon.cpuSeconds();
    await pause(10_000);
    const [cpu, memory] = [(daemon.cpuSeconds() - before) * 10, daemon.megabytes()];
    const pages = [];
    for (const query of ['', 'phase=blocked', 'phase=done', 'type=waits', 'health=overdue']) {
      const times = [];
      for (let round = 0; round < 5; round++) times.push(await timed(() => daemon.get(`/tasks?limit=100&${query}`)));
      pages.push(median(times));
    }
    return { anyPage, page: Math.max(...pages) * 1000, cpu, memory };
  } finally {
    await daemon.kill();
  }
}
