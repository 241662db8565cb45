// What a task owes to the world beyond its journal. Each is safe to do twice, and is done until `told` is committed.
import { messageOf, unlessRefused } from '../../base/errors.ts';
import type { Ledger } from '../../checkpoint/ledger/schema.ts';
import type { FollowUp } from '../../checkpoint/task-state.ts';
import { publishOnce } from '../calls/once.ts';
import { endingOf } from '../views/ending.ts';
import { changesOf, noticeOf } from '../views/notices.ts';
import type { Task } from './life.ts';

async function perform({ host, state }: Task, key: string, followUp: FollowUp): Promise<unknown> {
  const { id, parent = '', seed } = state.created;
  const { send } = host.others;
  if (followUp.kind === 'once') return publishOnce(host, followUp.effect);
  if (followUp.kind === 'cancel') {
    const body = {
      by: `task ${id}`,
      note: 'Its parent no longer waits for it',
      ...(state.leftAsIs && { undo: false }),
    };
    return send(followUp.child, { kind: 'action', action: 'cancel', body, id: `${seed}:${key}` }).catch(unlessRefused);
  }
  const ending = endingOf(state);
  return ending && send(parent, { kind: 'child-ended', ...ending }).catch(unlessRefused);
}

export class FollowUps {
  /** As of the latest snapshot. They may be run only once that is durable. */
  owed: { key: string; run(): Promise<unknown> }[] = [];
  running = false;

  constructor(private readonly task: Task) {}

  list(ledger: Ledger): void {
    const { task } = this;
    const { state, host } = task;
    this.owed = [...state.followUps].map(([key, followUp]) => ({ key, run: () => perform(task, key, followUp) }));
    for (const change of host.notifies ? changesOf(state, ledger, task.now()) : []) {
      const notice = noticeOf(state, ledger, change);
      this.owed.push({ key: change.key, run: () => host.others.notify(notice) });
    }
  }

  /** False if any failed. */
  async run(): Promise<boolean> {
    const { task } = this;
    this.running = true;
    let failed = false;
    for (const { key, run } of this.owed) {
      try {
        await run();
        if (task.life !== 'closed') task.record({ t: 'told', key });
      } catch (error) {
        failed = true;
        task.host.log.warn({ task: task.id }, `${task.id}: ${key} will be tried again: ${messageOf(error)}`);
      }
    }
    // Snapshots taken meanwhile list these same ones. What is still owed comes back with the next.
    this.owed = [];
    this.running = false;
    return !failed;
  }
}
