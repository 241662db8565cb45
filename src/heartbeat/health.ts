// When a task that is not moving gets flagged.

import type { Health } from '../checkpoint/records.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import type { Awake } from './awake-time.ts';

/** How long an outside worker has been silent while the daemon was there. Its task is not in memory, so only the wall can tell. */
function silenceOf(state: TaskState, now: number, stallAfter: number, { since, setBack }: Awake): number {
  const stamped = Date.parse(state.updatedAt);
  const updatedAt = setBack && (stamped > now || stamped < setBack.at) ? stamped - setBack.by : stamped;
  const stillStalled = state.health === 'stalled' && now - updatedAt >= stallAfter;
  // A stamp from the future is from before a clock was set back while no daemon watched.
  return now - Math.max(updatedAt > now ? 0 : updatedAt, stillStalled ? 0 : since);
}

/** The health of a task that has no step at work, and when it next changes if nothing happens. */
export function judge(
  state: TaskState,
  { now, stallAfter, awake }: { now: number; stallAfter: number; awake: Awake },
): { health: Health; changesAt: number | null } {
  if (state.phase === 'working') {
    const quiet = silenceOf(state, now, stallAfter, awake);
    return quiet >= stallAfter
      ? { health: 'stalled', changesAt: null }
      : { health: 'ok', changesAt: now + Math.ceil(stallAfter - quiet) };
  }
  let health: Health = 'ok';
  let changesAt: number | null = null;
  for (const { until } of state.phase === 'blocked' || state.phase === 'waiting' ? state.blocks.values() : []) {
    if (until <= now) health = 'overdue';
    else if (changesAt === null || until < changesAt) changesAt = until;
  }
  return { health, changesAt };
}
