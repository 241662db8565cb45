// The turn from a task's steps to its cleanup. It follows from the phase that the task has come to, whatever led there.
import type { Phase } from '../../checkpoint/records.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import { meetCode } from '../plan/code-change.ts';
import type { Task } from './life.ts';

/** True if the task must clean up before it takes this phase. */
export function beginEnding(task: Task, phase: Phase): boolean {
  const { state, agenda, terms } = task;
  if (!isFinished(phase) || phase === state.phase || state.ending) return false;
  if (!agenda?.cleanup && !state.hasCleanup) return false;
  const outcome = phase as 'done' | 'failed' | 'cancelled';
  if (outcome === 'cancelled' && !terms.withoutCode) meetCode(task, agenda);
  const broken = state.halt !== undefined || terms.withoutCode?.crashLoop !== undefined;
  // Only the task's code knows what there is to do, so the task waits for that, unless a person says to leave it.
  const unknown = broken && state.leftAsIs ? undefined : { undo: !state.leftAsIs };
  const plan = broken || !agenda ? unknown : agenda.cleanup?.plan(outcome);
  if (!plan) {
    if (state.halt) task.record({ t: 'unblocked', id: state.halt.id });
    return false;
  }
  task.record({ t: 'ending', outcome, ...plan });
  for (const { id, status, cleanup, outcome: done, ran } of plan.undo ? state.steps.values() : []) {
    if (cleanup) continue;
    if (status !== 'done' && status !== 'dropped' && outcome === 'failed') task.record({ t: 'stopped', step: id });
    if (done?.how === 'hand' && !ran && agenda?.find(id)?.node.definition.undo)
      task.record({ t: 'remark', step: id, text: 'What was done by hand is not undone' });
  }
  task.advance();
  return true;
}
