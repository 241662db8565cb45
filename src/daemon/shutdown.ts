// Stops the work of a daemon, whatever its steps are doing.
import { until } from '../base/clock.ts';
import { formatDuration } from '../base/duration.ts';
import type { Log } from '../base/log.ts';
import type { Holdings } from './held/holdings.ts';
import type { Placement } from './held/placement.ts';
import type { Pool } from './runners/pool.ts';
import type { Runner } from './runners/runner.ts';

/** How long runners have to acknowledge the abort, and then how long the last commits may take. */
const LAST_COMMITS = 2000;

export async function drain(
  { pool, holdings, placement, log }: { pool: Pool; holdings: Holdings; placement: Placement; log: Log },
  grace: number,
): Promise<void> {
  const inUse = (): Runner[] => [...pool.runners.keys()].filter(({ tasks }) => tasks.size > 0);
  const emptied = (ms: number): Promise<void> => until(() => holdings.empty, ms);
  pool.drain();
  placement.resumeWaiting();
  for (const runner of inUse()) runner.calls.abortSteps('backing off');
  const steps = [...holdings.all.values()].reduce((sum, { running }) => sum + running.size, 0);
  if (steps > 0 && grace > 0) log.info(`Stopping: waiting up to ${formatDuration(grace)} for running steps (${steps})`);
  await emptied(grace);
  for (const runner of inUse()) runner.calls.abortSteps('all');
  await emptied(LAST_COMMITS);
  // Their tasks are then opened with no code, to record that this was no crash.
  if (!pool.launcher.inline) for (const runner of inUse()) runner.kill({ why: 'the daemon was stopped' });
  await emptied(LAST_COMMITS);
}
