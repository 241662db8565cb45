// Carries out a request on a task that this daemon holds.
import { isFinished } from '../../checkpoint/task-state.ts';
import { childEnded } from '../calls/children.ts';
import type { Request } from '../calls/host.ts';
import { meetCode } from '../plan/code-change.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody, ActionName } from '../views/action-table.ts';
import type { TaskView } from '../views/schema.ts';
import { viewOf } from '../views/task-view.ts';
import { complete, redo, skip } from './by-hand.ts';
import { cancel, pause, refresh, resume, retry } from './control.ts';
import { refuse } from './refusals.ts';
import { answer, event, lateOutcome, resolve } from './unblock.ts';
import { add, block, claim, confirm, heartbeat } from './worker.ts';

/** An action that has been found to fit. Nothing is awaited between that finding and `apply`, so of two rivals one wins. */
export interface Change {
  step?: string;
  /** The task is revalidated before it goes on, and before the reply. */
  check?: boolean;
  /** It gets no line of its own in the history. */
  silent?: boolean;
  // biome-ignore lint/suspicious/noConfusingVoidType: most changes add nothing to the reply
  apply(): Pick<TaskView, 'effect'> | void;
}

/** A handler that must look at files first returns, once it has, a function that judges the task as it is by then. */
type Handler<Name extends ActionName> = (task: HeldTask, body: ActionBody<Name>) => Change | Promise<() => Change>;

const HANDLERS: { [Name in ActionName]: Handler<Name> } = {
  pause,
  resume,
  cancel,
  retry,
  refresh,
  answer,
  event,
  resolve,
  complete,
  skip,
  redo,
  heartbeat,
  add,
  block,
  claim,
  confirm,
};

const REOPENING: ReadonlySet<ActionName> = new Set(['refresh', 'redo', 'add']);

async function act(
  task: HeldTask,
  { action, body, id }: Extract<Request, { kind: 'action' }>,
): Promise<Partial<TaskView>> {
  // A request may come twice when the daemon that first took it died before replying.
  if (action !== 'claim' && action !== 'refresh' && task.state.actions.some(({ request }) => request === id)) return {};
  const judged = (HANDLERS[action] as Handler<ActionName>)(task, body as never);
  const change = judged instanceof Promise ? (await judged)() : judged;
  const { by, note } = body as ActionBody<'pause'>;
  if (!change.silent) task.record({ t: 'action', action, step: change.step, by, note, request: id });
  if (task.dormant && REOPENING.has(action)) {
    task.dormant = false;
    meetCode(task, task.agenda);
  }
  const extra = change.apply() ?? {};
  task.advance();
  if (change.check) await task.check();
  return extra;
}

async function remove(task: HeldTask): Promise<void> {
  const mustBeFinished = (): void => {
    if (!isFinished(task.state.phase))
      refuse(task, `${task.id} is ${task.state.phase}, and only a finished task can be deleted`);
  };
  mustBeFinished();
  // A failed task may still have children at work, and a parent to tell.
  if (task.state.phase === 'failed' && [...task.state.underWay].some((step) => step.children?.size))
    cancel(task).apply();
  task.publisher.wanted = true;
  await task.journal.commitOrFail();
  for (const errand of task.publisher.errands) await errand.run();
  await task.journal.commitOrFail();
  mustBeFinished();
  await task.remove();
}

export async function handle(task: HeldTask, request: Request): Promise<TaskView | null> {
  if (task.journal.fault) throw task.journal.fault;
  task.publisher.settle();
  let extra: Partial<TaskView> = {};
  switch (request.kind) {
    case 'remove':
      await remove(task);
      return null;
    case 'action':
      extra = await act(task, request);
      break;
    case 'child-ended':
      childEnded(task, request);
      break;
    case 'late':
      lateOutcome(task, request);
  }
  task.moveOn();
  task.publisher.settle();
  task.publisher.wanted = true;
  const view = request.kind === 'action' ? { ...viewOf(task.state, task.agenda), ...extra } : null;
  await task.journal.commitOrFail();
  return view;
}
