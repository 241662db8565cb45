// Which actions fit a task now, each ready to paste.

import { command, type WayOut, waysOut } from '../../checkpoint/ledger/commands.ts';
import { shownBlocks } from '../../checkpoint/ledger/ledger-of.ts';
import type { Ledger } from '../../checkpoint/ledger/schema.ts';
import type { Json } from '../../checkpoint/records.ts';
import { isFinished, type TaskState } from '../../checkpoint/task-state.ts';
import { ACTIONS, type ActionName } from './action-table.ts';
import { isYesOrNo, yieldsItsAnswer } from './question.ts';
import type { OfferedAction } from './schema.ts';

const overridesOf = (step: string): WayOut[] => [
  { action: 'complete', summary: 'Override the question with a yes', body: { step, result: true } },
  { action: 'complete', summary: 'Override the question with a no', body: { step, result: false } },
  { action: 'skip', summary: 'Go on without an answer, which counts as no', body: { step } },
];

export function offer(id: string, { action, summary, body, sample }: WayOut, block?: string): OfferedAction {
  const route =
    action === 'delete'
      ? `DELETE /tasks/${id}`
      : `POST /tasks/${id}/${action === 'event' ? `events/${encodeURIComponent(String(body.name).toWellFormed())}` : action}`;
  return { action, summary, route, command: command(action, id, { ...body, ...sample }), body, block };
}

/** Those that move the task on come first. */
export function offeredActions(state: TaskState, ledger: Ledger, next: string | undefined): OfferedAction[] {
  const { id, phase, health, error } = ledger;
  const offers = shownBlocks(state).flatMap((block) => waysOut(block).map((way) => offer(id, way, block.id)));
  const add = (action: ActionName, body: Record<string, Json> = {}, sample?: Record<string, Json>): void => {
    const made = offer(id, { action, summary: ACTIONS[action].summary, body, sample });
    if (!offers.some((other) => other.command === made.command)) offers.push(made);
  };
  const worker = ledger.waiting.some(({ on }) => on === 'worker');
  const backingOff = ledger.waiting.some(({ on }) => on === 'retry');
  if (phase === 'paused') add('resume');
  // Once the task is ending, only its cleanup can be acted on.
  const fits = (step: string): boolean => (state.steps.get(step)?.cleanup ?? !!state.ending) === !!state.ending;
  const failed = error && fits(error.step) ? error.step : undefined;
  if (
    failed !== undefined ||
    (ledger.tolerated && !state.ending && phase !== 'cancelled') ||
    backingOff ||
    (health === 'stalled' && !worker)
  )
    add('retry');
  if (phase !== 'cancelled' && !state.halt) {
    const step = failed ?? ledger.blocked[0]?.step ?? next;
    const unknown = ledger.blocked.some((block) => block.step === step && block.reason === 'effect-unknown');
    if (step !== undefined && !unknown && fits(step) && state.steps.get(step)?.status !== 'done') {
      const blocks = [...(state.steps.get(step)?.blocks ?? [])];
      // With no result it would count as a no, so the person is made to choose.
      if (blocks.some((block) => yieldsItsAnswer(state, block) && isYesOrNo(block))) {
        for (const way of overridesOf(step)) offers.push(offer(id, way));
      } else {
        add('complete', { step });
        add('skip', { step });
      }
    }
    if (worker) {
      add('heartbeat');
      add('block', {}, { what: '…' });
    }
    const last = ledger.done.findLast((entry) => !state.ending && fits(entry.step));
    if (last) add('redo', { step: last.step });
    if (!state.ending) add('refresh');
  }
  if (!isFinished(phase) && phase !== 'paused') add('pause');
  if (phase !== 'done' && phase !== 'cancelled' && state.ending?.outcome !== 'cancelled') add('cancel');
  if (phase !== 'cancelled' && state.ending?.outcome === 'cancelled' && !state.leftAsIs) add('cancel', { undo: false });
  if (isFinished(phase))
    offers.push(offer(id, { action: 'delete', summary: 'Delete the task; its files in out/ stay', body: {} }));
  return offers;
}

/** For a task that the daemon has found stalled before its runner could record that. */
export const withRetry = ({ id, actions }: { id: string; actions: OfferedAction[] }): OfferedAction[] => [
  offer(id, { action: 'retry', summary: ACTIONS.retry.summary, body: {} }),
  ...actions.filter(({ action }) => action !== 'retry'),
];
