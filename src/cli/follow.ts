import { setTimeout as delay } from 'node:timers/promises';
import type { TaskView } from '../http/types.ts';
import { Refused, taskPath, Unreachable } from './client.ts';
import { type Found, findDaemon } from './find-daemon.ts';
import type { Place } from './place.ts';

const RECONNECT_MS = 250;
/** How long a daemon that has gone is given to come back, by a command that could do without it. */
export const RESTART_PATIENCE = 10_000;

const isOutage = (error: unknown): boolean =>
  error instanceof Unreachable || (error instanceof Refused && error.status === 503);

/** Gives `see` the task now and at each change. Returns the task at which `see` said stop; undefined if the daemon went. */
export async function follow(
  { client }: Found,
  id: string,
  signal: AbortSignal,
  see: (task: TaskView) => boolean | Promise<boolean>,
): Promise<TaskView | undefined> {
  try {
    for await (const task of client.events<TaskView>(taskPath(id, '/stream'), signal)) {
      if (await see(task)) return task;
    }
  } catch (error) {
    if (!isOutage(error)) throw error;
  }
  return undefined;
}

/** Looks for the place's daemon until one answers. Undefined if `signal` fires or `patience` runs out first. */
export async function awaitDaemon(
  place: Place,
  signal: AbortSignal,
  patience = Number.POSITIVE_INFINITY,
): Promise<Found | undefined> {
  // Not AbortSignal.any with a timeout: Node 20 collects such a timeout as garbage, and it never fires.
  const deadline = performance.now() + patience;
  while (!signal.aborted && performance.now() < deadline) {
    await delay(RECONNECT_MS);
    // Whatever keeps a daemon from being found now (a restart, a database that is down) may pass.
    const found = await findDaemon(place).catch(() => undefined);
    if (found && found.health.status !== 'stopping') return found;
  }
  return undefined;
}
