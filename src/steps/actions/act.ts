// Carries out a request on a task that this runner holds.

import { Refusal } from '../../base/errors.ts';
import { type Actor, OWNER } from '../../base/roles.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import { childEnded } from '../calls/children.ts';
import type { Request } from '../calls/host.ts';
import { meetCode } from '../plan/code-change.ts';
import { keepTime, liftDeadline } from '../run/deadline.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody, ActionName } from '../views/action-table.ts';
import { hasActed } from '../views/ending.ts';
import type { TaskView } from '../views/schema.ts';
import { answer } from './answer.ts';
import { complete, redo, skip } from './by-hand.ts';
import type { Change } from './change.ts';
import { cancel, pause, refresh, resume, retry } from './control.ts';
import { confineWorker } from './permit.ts';
import { refuse } from './refusals.ts';
import { event, lateOutcome, resolve } from './unblock.ts';
import { add, block, claim, confirm, heartbeat } from './worker.ts';

/** A handler that must look at files first returns, once it has, a function that judges the task as it is by then. */
type Handler<Name extends ActionName> = (
  task: HeldTask,
  body: ActionBody<Name>,
  actor: Actor,
) => Change | Promise<() => Change>;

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

const REOPENING: ReadonlySet<ActionName> = new Set(['refresh', 'redo', 'add', 'retry', 'complete', 'skip']);

async function act(
  task: HeldTask,
  { action, body, id, actor = OWNER }: Extract<Request, { kind: 'action' }>,
): Promise<Pick<Change, 'verdict'> & { extra?: Partial<TaskView> }> {
  // A request may come twice when the daemon that first took it died before replying.
  if (action !== 'claim' && action !== 'refresh' && task.state.actions.some(({ request }) => request === id)) return {};
  const confine = (): void => void (actor.role === 'worker' && confineWorker(task, action, body as never));
  confine();
  const judged = (HANDLERS[action] as Handler<ActionName>)(task, body as never, actor);
  const judge = judged instanceof Promise ? await judged : undefined;
  if (judge) confine();
  const change = judge ? judge() : (judged as Change);
  const { by, note } = body as ActionBody<'pause'>;
  if (!change.silent)
    task.record({ t: 'action', action, step: change.step, by, note, request: id, override: change.override });
  if (task.life === 'dormant' && REOPENING.has(action)) {
    task.life = 'idle';
    meetCode(task, task.agenda);
  }
  liftDeadline(task, action);
  const extra = change.apply() ?? {};
  task.advance();
  if (change.check) await task.evidence.check();
  return { extra, verdict: change.verdict };
}

async function remove(task: HeldTask): Promise<void> {
  const mustBeFinished = (): void => {
    if (!isFinished(task.state.phase))
      refuse(task, `${task.id} is ${task.state.phase}, and only a finished task can be deleted`);
  };
  mustBeFinished();
  const followUp = async (): Promise<void> => {
    task.snapshots.want();
    await task.journal.commitOrFail();
    for (const { run } of task.followUps.owed) await run();
  };
  const { parent } = task.state.created;
  if (parent !== undefined && hasActed(task.state)) {
    await followUp();
    if (await task.host.others.mayAskFor(parent, task.id)) {
      const message = `${task.id} has had effects, and its parent ${parent} could make it again and repeat them.`;
      throw new Refusal(409, message, `Retry ${parent}, or cancel or delete it first.`);
    }
  }
  // A failed task may still have children at work.
  if (task.state.phase === 'failed' && [...task.state.underWay].some((step) => step.children?.size)) {
    task.record({ t: 'control', to: 'cancelled' });
    // With its phase on record, the task has no cleanup to begin: deleting it undoes nothing.
    task.record({ t: 'phase', phase: 'cancelled' });
  }
  await followUp();
  await task.journal.commitOrFail();
  mustBeFinished();
  await task.remove();
}

export async function handle(task: HeldTask, request: Request): Promise<TaskView | null> {
  if (task.journal.fault) throw task.journal.fault;
  keepTime(task);
  task.snapshots.settle();
  let acted: Awaited<ReturnType<typeof act>> = {};
  switch (request.kind) {
    case 'remove':
      await remove(task);
      return null;
    case 'action':
      acted = await act(task, request);
      break;
    case 'child-ended':
      childEnded(task, request);
      break;
    case 'late':
      lateOutcome(task, request);
  }
  task.moveOn();
  if (task.life === 'asking') await task.askForSlot();
  if (acted.verdict) await acted.verdict();
  task.snapshots.settle();
  task.snapshots.want();
  const view = request.kind === 'action' ? { ...task.view(), ...acted.extra } : null;
  await task.journal.commitOrFail();
  return view;
}
