// A task as `GET /tasks/:id` shows it.

import { doneEntry, ledgerOf, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import type { Json } from '../../checkpoint/records.ts';
import { latestDone, type TaskState } from '../../checkpoint/task-state.ts';
import type { Agenda } from '../plan/agenda.ts';
import { pendingOf } from '../plan/pending.ts';
import { offer, offeredActions } from './offered.ts';
import type { TaskView } from './schema.ts';

const RECENT_RESULT_BYTES = 2048;

/** Stops as soon as it knows, so that a huge result costs nothing to turn down. */
export function fitsIn(value: Json, bytes: number): boolean {
  const queue: Json[] = [value];
  let left = bytes;
  for (const next of queue) {
    left -= typeof next === 'string' ? next.length + 3 : 4;
    if (left < 0 || (Array.isArray(next) && next.length > left)) return false;
    if (next !== null && typeof next === 'object')
      queue.push(...(Array.isArray(next) ? next : Object.entries(next).flat()));
  }
  return true;
}

function answersOf(state: TaskState, agenda: Agenda | undefined): TaskView['answers'] {
  return agenda?.outside?.items?.flatMap(({ id }) =>
    [...(state.steps.get(id)?.waits?.values() ?? [])].flatMap(({ name, ended }) =>
      ended ? [{ step: id, block: name, value: ended.result }] : [],
    ),
  );
}

export function viewOf(state: TaskState, agenda: Agenda | undefined): TaskView {
  const pending = pendingOf(state, agenda, SHOWN);
  const ledger = ledgerOf(state, pending);
  const running: string[] = [];
  for (const { id, status } of state.underWay) if (status === 'running' && running.length < SHOWN) running.push(id);
  return {
    ...ledger,
    input: state.created.input,
    result: state.result,
    recent: latestDone(state, 3).map((step) => ({
      ...doneEntry(state, step),
      result: fitsIn(step.outcome.result, RECENT_RESULT_BYTES) ? step.outcome.result : undefined,
    })),
    actions: offeredActions(state, ledger, pending.first[0]),
    running,
    plan: state.plan,
    details: state.details.size > 0 ? Object.fromEntries(state.details) : undefined,
    answers: answersOf(state, agenda),
  };
}

/** All that is known of a task whose journal cannot be trusted. */
export function damagedView(summary: Summary): TaskView {
  const actions = [
    offer(summary.id, { action: 'delete', summary: 'Set its files aside', body: {} }, summary.blocked[0]?.id),
  ];
  return { ...summary, done: [], pending: [], input: null, result: null, recent: [], actions, running: [] };
}
