// When a task that is not moving gets flagged.
import type { Health } from '../checkpoint/records.ts';
import type { TaskState } from '../checkpoint/task-state.ts';

/**
 * The task's health, and when it next changes if nothing happens. `quiet` is how long a working task has gone
 * without progress while the daemon was awake.
 */
export function judge(
  state: TaskState,
  time: { now: number; quiet: number; stallAfter: number },
): { health: Health; changesAt: number | null } {
  const { now, quiet, stallAfter } = time;
  if (state.phase === 'working') {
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
