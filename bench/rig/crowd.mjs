import { setTimeout as pause } from 'node:timers/promises';
import { inParallel, spawnDaemon, timed, withDaemon } from './daemon.mjs';
import { median } from './median.mjs';

/** Adds tasks through a real daemon: half wait for an answer, and half are finished. */
export function crowd(home, tasks) {
  const make = (daemon, index) =>
    index % 2 ? daemon.run({ type: 'waits' }, 'blocked') : daemon.run({ type: 'turns', input: { steps: 2 } });
  return withDaemon(home, async (daemon) => {
    await inParallel(tasks, 50, (index) => make(daemon, index));
    await daemon.kill('SIGTERM');
  });
}

/** Starts a daemon on the home, and measures it at rest. */
export async function atRest(home) {
  const starts = [];
  for (let round = 0; round < 3; round++) {
    const started = spawnDaemon(home);
    starts.push(await timed(() => started.get('/tasks?limit=1')).finally(() => started.kill()));
  }
  const start = median(starts);
  const daemon = spawnDaemon(home);
  try {
    const pages = [];
    for (const query of ['', 'phase=blocked', 'phase=done', 'type=waits', 'health=overdue']) {
      const times = [];
      for (let round = 0; round < 5; round++) times.push(await timed(() => daemon.get(`/tasks?limit=100&${query}`)));
      pages.push(median(times));
    }
    await daemon.runnersStopped();
    const before = daemon.cpuSeconds();
    await pause(10_000);
    return {
      start,
      page: Math.max(...pages) * 1000,
      cpu: (daemon.cpuSeconds() - before) * 10,
      memory: daemon.megabytes(),
    };
  } finally {
    await daemon.kill();
  }
}
