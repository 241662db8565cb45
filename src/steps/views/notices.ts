// The changes to a task that a person should hear of.
import { command } from '../../checkpoint/ledger/commands.ts';
import { failedStep } from '../../checkpoint/ledger/ledger-of.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import { type Ledger, summaryOf } from '../../checkpoint/ledger/schema.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import { withBinding } from './question.ts';

/** Its `key` is unique within the task. */
type Change = Omit<Notice, 'task'>;

/** `since` tells this stall from the task's others. */
export function stallOf({ id, next, waiting }: Ledger, since: string | number): Change {
  const forWorker = next !== null && waiting.some(({ on }) => on === 'worker');
  const how = forWorker ? command('complete', id, { step: next }) : command('retry', id);
  return { key: `stalled:${since}`, kind: 'stalled', how };
}

/** Those that the task has not yet recorded as told. */
export function changesOf(state: TaskState, ledger: Ledger, now: number): Change[] {
  const { id } = ledger;
  const notices: Change[] = [];
  for (const entry of ledger.blocked) {
    const block = withBinding(state, entry);
    const revisions = state.blocks.get(block.id)?.revisions;
    const key = revisions ? `blocked:${block.id}:${revisions}` : `blocked:${block.id}`;
    notices.push({ key, kind: 'blocked', block, how: block.how, ...(revisions && { revised: true }) });
    const late = ledger.health === 'overdue' && Date.parse(block.until) <= now;
    if (late) notices.push({ key: `overdue:${block.id}`, kind: 'overdue', block, how: block.how });
  }
  if (ledger.health === 'stalled') notices.push(stallOf(ledger, state.healthSince));
  const undone = state.undone && !failedStep(state)?.cleanup;
  if (ledger.phase === 'failed')
    notices.push({ key: `failed:${state.phaseSince}`, kind: 'failed', how: command(undone ? 'status' : 'retry', id) });
  return notices.filter(({ key }) => !state.told.has(key));
}

/** The seed tells this task from an earlier one that had its id. Only a little of it is shown. */
export const noticeOf = ({ created }: TaskState, ledger: Ledger, change: Change): Notice => ({
  ...change,
  key: `${ledger.id}:${created.seed.slice(0, 8)}:${change.key}`,
  task: summaryOf(ledger),
});
