// Steps a second, through HTTP and with every step synced, beside the bare loop. Medians of interleaved rounds.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { inParallel, spawnDaemon, timed, withDaemon, withHome } from './rig/daemon.mjs';
import { median } from './rig/median.mjs';
import { atLeast, atMost, row } from './rig/rows.mjs';
import { TYPES } from './rig/types.mjs';

const ROUNDS = 5;
const BARE = fileURLToPath(new URL('./rig/bare-loop.mjs', import.meta.url));

/** The loops get as many threads as they have files open, so that they are not held back where the daemon is not. */
const bare = (home, files, appends, width) =>
  Number(
    execFileSync(process.execPath, [BARE, home, files, appends, width], {
      env: { UV_THREADPOOL_SIZE: String(Math.max(4, width)) },
    }),
  );

async function rates(home, daemon) {
  const steps = async (tasks, each, width) =>
    (tasks * each) /
    (await timed(() => inParallel(tasks, width, () => daemon.run({ type: 'turns', input: { steps: each } }))));
  const trials = {
    loop: () => bare(home, 1, 1000, 1),
    one: () => steps(1, 1000, 1),
    long: () => steps(1, 10_000, 1),
    loops: () => bare(home, 200, 20, 50),
    many: () => steps(200, 20, 50),
  };
  await trials.one();
  await trials.many();
  const samples = Object.fromEntries(Object.keys(trials).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, trial] of Object.entries(trials)) samples[name].push(await trial());
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

async function resumeTime(home) {
  rmSync(join(home, 'hung'), { force: true });
  const { id } = await withDaemon(home, async (daemon) => {
    const task = await daemon.post('/tasks', { type: 'resumes' });
    while (!existsSync(join(home, 'hung'))) await pause(10);
    return task;
  });
  const spawned = Date.now();
  const daemon = spawnDaemon(home);
  const { result } = await daemon.get(`/tasks/${id}?wait=1m`).finally(() => daemon.kill());
  return result - spawned;
}

export default async () => {
  const { loop, one, long, loops, many } = await withHome(TYPES, (home) =>
    withDaemon(home, (daemon) => rates(home, daemon)),
  );
  const resumes = [];
  const idle = await withHome(TYPES, async (home) => {
    for (let round = 0; round < ROUNDS; round++) resumes.push(await resumeTime(home));
    return withDaemon(home, async (daemon) => ({
      withRunner: await pause(3000).then(daemon.megabytes),
      alone: await daemon.runnersStopped().then(daemon.megabytes),
    }));
  });
  return [
    row('Bare append-and-fdatasync loop', loop, '/s'),
    row('One task of 1,000 steps', one, 'steps/s'),
    atLeast('  against the bare loop', one / loop, 'x', 0.6),
    row('One task of 10,000 steps', long, 'steps/s'),
    atLeast('  against the bare loop', long / loop, 'x', 0.6),
    atMost("  a step's cost, against 1,000 steps", one / long, 'x', 1.1),
    row('Fifty bare loops', loops, '/s'),
    row('200 tasks of 20 steps, 50 at a time', many, 'steps/s'),
    atLeast('  against fifty bare loops', many / loops, 'x', 0.45),
    atMost('Spawn to first resumed step', median(resumes), 'ms', 1000),
    row('Idle memory, with a runner', idle.withRunner, 'MB'),
    atMost('  once that has stopped', idle.alone, 'MB', 100),
  ];
};
