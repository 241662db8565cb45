// What a worker may do to a task. Its role reaches its own steps, and nothing that is a person's to settle.
import { Refusal } from '../../base/errors.ts';
import { groupOf, UNDO } from '../../checkpoint/task-state.ts';
import { nameOf, type WorkerStep } from '../define/worker-step.ts';
import type { Agenda } from '../plan/agenda.ts';
import { workerStep } from '../plan/pending.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionName } from '../views/action-table.ts';
import { agendaOf } from './refusals.ts';

function forbid(message: string): never {
  throw new Refusal(403, message, 'Leave that to a person, and wait until the task has moved on.');
}

/** A worker names its steps, in the input or by `add`. Under another step's name, its result would be that step's. */
function isDeclared({ definition, outside }: Agenda, step: string): boolean {
  const own = step.startsWith(UNDO) ? step.slice(UNDO.length) : step;
  const name = groupOf(own) ?? own;
  return [...definition.steps, ...(definition.finals ?? [])].some(
    (other) => other.name === name && other !== outside?.definition,
  );
}

export function confineWorker(
  task: HeldTask,
  action: ActionName,
  body: { step?: string; before?: string; steps?: WorkerStep[]; name?: string },
): void {
  if (action === 'refresh') return;
  const agenda = agendaOf(task);
  const { outside } = agenda;
  if (!outside) forbid(`${task.id} has no steps for a worker`);
  const id = body.step ?? body.before ?? workerStep(task.state, agenda);
  for (const name of [...(body.steps ?? []).map(nameOf), ...(id === undefined ? [] : [id])]) {
    if (isDeclared(agenda, name)) forbid(`"${name}" is not a step for a worker`);
  }
  if (id === undefined || (action !== 'complete' && action !== 'claim' && action !== 'confirm')) return;
  const step = task.state.steps.get(id);
  const known = outside.itemsById?.has(id);
  if (known && !outside.open && step?.status !== 'done' && action !== 'confirm')
    forbid(`The task has not come to "${id}" yet`);
  for (const block of action === 'claim' ? [] : (step?.blocks ?? [])) {
    if (action === 'complete' || (block.name === body.name && block.reason !== 'question'))
      forbid(`"${id}" waits for a person (${block.reason}, ${block.id}), and a worker cannot settle that`);
  }
}
