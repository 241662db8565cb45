// What a task owes to the world beyond its journal. Each followUp is safe to do twice, and is done until `told` is committed.

import { Refusal } from '../../base/errors.ts';
import { command } from '../../checkpoint/ledger/commands.ts';
import { failedStep } from '../../checkpoint/ledger/ledger-of.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import { type Ledger, summaryOf } from '../../checkpoint/ledger/schema.ts';
import { type FollowUp, isFinished, type TaskState } from '../../checkpoint/task-state.ts';
import type { ChildEnding, Host } from '../calls/host.ts';
import { publishOnce } from '../calls/once.ts';

export interface Errand {
  key: string;
  run(): Promise<unknown>;
}

export function endingOf(state: TaskState): ChildEnding | undefined {
  const child = state.created.id;
  if (!isFinished(state.phase)) return undefined;
  if (state.phase === 'done') return { child, result: state.result };
  const failed = state.phase === 'failed' ? failedStep(state) : undefined;
  const details = Object.fromEntries(state.details);
  if (!failed) return { child, result: null, details, failure: 'was cancelled', cancelled: true };
  return { child, result: null, details, failure: `failed at "${failed.id}": ${failed.error}` };
}

/** The other task may be finished, deleted or damaged, and then there is nothing to tell it. */
export function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal) || error.status >= 500) throw error;
}

async function perform(host: Host, state: TaskState, key: string, followUp: FollowUp): Promise<unknown> {
  const { id, parent = '', seed } = state.created;
  if (followUp.kind === 'once') return publishOnce(host, followUp.effect);
  if (followUp.kind === 'cancel') {
    const body = { by: `task ${id}`, note: 'Its parent no longer waits for it' };
    return host
      .send(followUp.child, { kind: 'action', action: 'cancel', body, id: `${seed}:${key}` })
      .catch(unlessRefused);
  }
  const ending = endingOf(state);
  return ending && host.send(parent, { kind: 'child-ended', ...ending }).catch(unlessRefused);
}

function noticesOf(state: TaskState, ledger: Ledger, now: number): Omit<Notice, 'task'>[] {
  const { id, next } = ledger;
  const notices: Omit<Notice, 'task'>[] = [];
  for (const block of ledger.blocked) {
    notices.push({ key: `blocked:${block.id}`, kind: 'blocked', block, how: block.how });
    const late = ledger.health === 'overdue' && Date.parse(block.until) <= now;
    if (late) notices.push({ key: `overdue:${block.id}`, kind: 'overdue', block, how: block.how });
  }
  if (ledger.health === 'stalled') {
    const forWorker = next !== null && ledger.waiting.some(({ on }) => on === 'worker');
    const how = forWorker ? command('complete', id, { step: next }) : command('retry', id);
    notices.push({ key: `stalled:${state.healthSince}`, kind: 'stalled', how });
  }
  if (ledger.phase === 'failed')
    notices.push({ key: `failed:${state.phaseSince}`, kind: 'failed', how: command('retry', id) });
  return notices.filter(({ key }) => !state.told.has(key));
}

/** For the state as this ledger shows it. They may be run only once that state is durable. */
export function errandsOf(host: Host, state: TaskState, ledger: Ledger): Errand[] {
  const errands = [...state.followUps].map(
    ([key, followUp]): Errand => ({ key, run: () => perform(host, state, key, followUp) }),
  );
  const { onNotice } = host;
  if (!onNotice) return errands;
  for (const notice of noticesOf(state, ledger, host.clock.now())) {
    // The seed tells this task from an earlier one that had its id. Only a little of it is shown.
    const key = `${ledger.id}:${state.created.seed.slice(0, 8)}:${notice.key}`;
    errands.push({ key: notice.key, run: () => onNotice({ ...notice, key, task: summaryOf(ledger) }) });
  }
  return errands;
}
