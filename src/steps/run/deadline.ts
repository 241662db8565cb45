// A task's own two times: when it may start, and when it must have ended.
import { iso } from '../../base/clock.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import type { ActionName } from '../views/action-table.ts';
import type { Task } from './life.ts';

type Timed = Task & { steps: { abort(id: string, why: string): void } };

/** The actions by which a person asks a failed task to go on. */
const GOING_ON: ReadonlySet<ActionName> = new Set(['retry', 'skip', 'complete', 'redo']);

function expire(task: Timed, deadline: number): void {
  const { state } = task;
  const message = `The task passed its deadline, ${iso(deadline)}`;
  const cutShort = [...state.underWay].filter(({ status }) => status !== 'failed');
  const step = cutShort[0]?.id ?? task.pending(1).first[0] ?? state.finished.at(-1)?.id ?? state.created.type;
  task.record({ t: 'expired', step, message });
  for (const { id } of cutShort) {
    task.steps.abort(id, 'the task passed its deadline');
    task.record({ t: 'failed', step: id, message });
  }
}

/** Records whichever has come. The deadline holds through pauses and blocks, and cuts no cleanup short. */
export function keepTime(task: Timed): void {
  const { startAt, deadline, phase, ending } = task.state;
  if (startAt !== undefined && startAt <= task.now()) task.record({ t: 'begun' });
  if (deadline !== undefined && deadline <= task.now() && !isFinished(phase) && !ending) expire(task, deadline);
}

/** Otherwise a task that is past its deadline would fail again at once. */
export function liftDeadline(task: Task, action: ActionName): void {
  const { expired, deadline = Number.POSITIVE_INFINITY } = task.state;
  if (task.state.ending) return;
  if (GOING_ON.has(action) && (expired || deadline <= task.now())) task.record({ t: 'lifted' });
}

/** While a body runs, the daemon must know the deadline too: the body may keep this thread. Returns what ends that. */
export function watchDeadline(task: Task, step: string): () => void {
  const { host, state } = task;
  let stop = (): void => {};
  const arm = (): void => {
    if (state.deadline === undefined || state.ending) return;
    const ms = Math.max(0, state.deadline - task.now());
    const kept = host.deadline({ task: task.id, what: step, ms, on: 'body' });
    const cancel = host.clock.after(ms, () => {
      kept.clear();
      task.moveOn();
      // The wall clock may have been set back.
      if (task.life !== 'closed') arm();
    });
    stop = () => {
      cancel();
      kept.clear();
    };
  };
  arm();
  return () => stop();
}
