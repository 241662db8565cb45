// The first look at a task that has just been read from the store, and each later look that its timers ask for.
import { blockUnfinishedEffects } from '../plan/blocks.ts';
import { meetCode } from '../plan/code-change.ts';
import type { HeldTask } from './held-task.ts';
import { fireTimers, poll } from './timers.ts';

/** `ours`: this very daemon let go of the task unfinished, because its store failed, so nothing crashed. */
export function pickUp(task: HeldTask, ours: boolean): void {
  const { state, agenda, host } = task;
  const ranBefore = !task.dormant && Date.parse(state.ranAt ?? '') < host.startedAt;
  task.restarted = ranBefore || (state.phase === 'working' && !ours && !agenda?.outside);
  for (const step of [...state.underWay]) {
    if (step.status !== 'running') continue;
    const why = ours ? 'its records could not be stored' : 'the daemon died';
    task.record({ t: 'interrupted', step: step.id, why, crash: ours ? undefined : true });
    blockUnfinishedEffects(task, step, why);
    task.restarted = !ours;
  }
  // Among several daemons, another may have the type.
  if (task.dormant || (!agenda && host.store.relay)) return;
  meetCode(task, agenda);
  task.advance();
  if (state.control === 'running' && !state.halt) fireTimers(task);
}

/** Does what has come due, and publishes the ledger anew. */
export async function attend(task: HeldTask): Promise<void> {
  if (task.mayStart()) {
    fireTimers(task);
    await poll(task);
  }
  task.publisher.wanted = true;
}
