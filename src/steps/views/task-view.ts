// A task as `GET /tasks/:id` shows it.

import { clip, clipMiddle } from '../../base/text.ts';
import { fitsIn } from '../../checkpoint/json.ts';
import { doneEntry, ledgerOf, type Pending, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import { latestDone, type TaskState } from '../../checkpoint/task-state.ts';
import { offer, offeredActions } from './offered.ts';
import { withBinding } from './question.ts';
import type { TaskView } from './schema.ts';

const RECENT_RESULT_BYTES = 2048;

/** A worker's question, unlike a step's, is bound to no text. */
function answersOf(state: TaskState): TaskView['answers'] {
  return [...state.steps.atHand.values()].flatMap(({ id, waits }) =>
    [...(waits?.values() ?? [])].flatMap(({ name, on, subject, ended }) =>
      ended && on === 'question' && subject === undefined ? [{ step: id, block: name, value: ended.result }] : [],
    ),
  );
}

function failuresOf(state: TaskState, { error }: Summary): TaskView['failures'] {
  const failed = [...state.underWay].filter(({ status }) => status === 'failed').slice(0, SHOWN);
  if (failed.every(({ id }) => id === error?.step)) return undefined;
  return failed.map(({ id, error = '' }) => ({ step: id, message: clipMiddle(error, 1000) }));
}

/** `outside`: the task has steps for an outside worker. */
export function viewOf(state: TaskState, pending: Pending, outside: boolean): TaskView {
  const ledger = ledgerOf(state, pending);
  const running: string[] = [];
  for (const { id, status } of state.underWay) if (status === 'running' && running.length < SHOWN) running.push(id);
  return {
    ...ledger,
    blocked: ledger.blocked.map((entry) => withBinding(state, entry)),
    input: state.created.input,
    result: state.result,
    recent: latestDone(state, 3).map((step) => ({
      ...doneEntry(state, step),
      result: fitsIn(step.outcome.result, RECENT_RESULT_BYTES) ? step.outcome.result : undefined,
    })),
    actions: offeredActions(state, ledger, pending.first[0]),
    running,
    failures: failuresOf(state, ledger),
    plan: state.plan,
    details: state.details.size > 0 ? Object.fromEntries(state.details) : undefined,
    answers: outside ? answersOf(state) : undefined,
    questions: state.answered?.map(({ what, result = null, ...rest }) => ({
      ...rest,
      what: clip(what, 1000),
      answer: fitsIn(result, RECENT_RESULT_BYTES) ? result : undefined,
    })),
  };
}

/** All that is known of a task whose journal cannot be trusted. */
export function damagedView(summary: Summary): TaskView {
  const actions = [
    offer(summary.id, { action: 'delete', summary: 'Set its files aside', body: {} }, summary.blocked[0]?.id),
  ];
  return { ...summary, done: [], pending: [], input: null, result: null, recent: [], actions, running: [] };
}
