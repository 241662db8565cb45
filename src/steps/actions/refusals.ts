// Finding what an action is about, and turning it down with a list of what does fit.

import { Refusal } from '../../base/errors.ts';
import type { Reason } from '../../checkpoint/records.ts';
import type { Block } from '../../checkpoint/task-state.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { Unit } from '../plan/nodes.ts';
import { pendingOf } from '../plan/pending.ts';
import type { HeldTask } from '../run/held-task.ts';

export function fittingActions(task: HeldTask): { actions: string[]; remedy: string } {
  const { actions } = task.view();
  const names = [...new Set(actions.map(({ action }) => action))];
  return { actions: names, remedy: `What fits now: ${names.join(', ')}. For example: ${actions[0]?.command}` };
}

export function refuse(task: HeldTask, problem: string, status = 409): never {
  const { actions, remedy } = fittingActions(task);
  const last = task.state.actions.at(-1);
  // When two people act at once, this tells the second what the first did.
  const lately = last ? ` The last action was ${last.action}${last.by ? ` by ${last.by}` : ''}, at ${last.at}.` : '';
  throw new Refusal(status, `${problem}.${status === 409 ? lately : ''}`, remedy, { actions });
}

export function notWhile(task: HeldTask, action: string, fits: boolean): void {
  if (!fits) refuse(task, `${task.id} is ${task.state.phase}, so ${action} does not fit`);
}

export function agendaOf(task: HeldTask): Agenda {
  const { agenda, state } = task;
  if (state.halt) refuse(task, state.halt.what.replace(/\.$/, ''));
  const why = task.terms.withoutCode?.crashLoop ?? `This daemon cannot run the code of "${state.created.type}" now.`;
  return agenda ?? refuse(task, why.replace(/\.$/, ''));
}

export function unitOf(task: HeldTask, step: string): Unit {
  const agenda = agendaOf(task);
  const unit = agenda.find(step);
  const cleanup = unit !== undefined && agenda.nodes[unit.node.index] !== unit.node;
  if (unit && cleanup && !task.state.ending) refuse(task, `"${step}" runs only as the task ends`);
  if (unit && !cleanup && task.state.ending)
    refuse(
      task,
      `${task.id} ${task.state.undone ? 'has begun to undo its steps' : 'is ending'}, so "${step}" stays as it is`,
    );
  if (unit) return unit;
  const known = [...[...task.state.steps.atHand.keys()].slice(-10), ...pendingOf(task.state, agenda, 10).first];
  const message = `${task.id} has no step ${JSON.stringify(step)}`;
  const remedy = `Its steps include: ${[...new Set(known)].join(', ')}. GET /tasks/${task.id}/steps lists all.`;
  throw new Refusal(400, `step: ${message}`, remedy, { errors: [{ field: 'step', message }] });
}

export function blockOf(
  task: HeldTask,
  action: string,
  reasons: Reason[],
  { step, block }: { step?: string; block?: string },
): Block {
  const { blocks, blockCount } = task.state;
  if (block !== undefined) {
    const found = blocks.get(block);
    const once = /^b[1-9]\d*$/.test(block) && Number(block.slice(1)) <= blockCount;
    if (!found)
      refuse(
        task,
        once ? `Block ${block} is outdated: it has ended or been withdrawn` : `${task.id} has no block ${block}`,
      );
    if (step !== undefined && found.step !== step)
      refuse(task, `Block ${block} belongs to "${found.step}", not to "${step}"`);
    if (!reasons.includes(found.reason))
      refuse(task, `Block ${block} is of the kind ${found.reason}, which ${action} does not end`);
    return found;
  }
  const [first, ...others] = [...blocks.values()].filter(
    (open) => reasons.includes(open.reason) && (step ?? open.step) === open.step,
  );
  if (!first)
    refuse(
      task,
      `${step === undefined ? task.id : `The step ${JSON.stringify(step)}`} has nothing open to ${action}; the task is ${task.state.phase}`,
    );
  if (others.length > 0) {
    const ids = [first, ...others].slice(0, 10).map(({ id }) => id);
    refuse(task, `block: several are open (${ids.join(', ')}), so say which one`, 400);
  }
  return first;
}
