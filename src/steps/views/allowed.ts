// A task as one caller sees it: with only the actions that they may take, and no secret URL unless they are an admin.
import { type Actor, may } from '../../base/roles.ts';
import { hideLinkKeys } from '../../base/secrets.ts';
import { mayAnswer } from '../../checkpoint/ledger/votes.ts';
import { ACTIONS, type ActionName } from './action-table.ts';
import type { OfferedAction, TaskView } from './schema.ts';

export const mayAct = (actor: Actor, action: string): boolean =>
  may(actor, ACTIONS[action as ActionName]?.needs ?? 'admin');

function isFor(actor: Actor, { blocked, waiting }: TaskView, { action, body, block }: OfferedAction): boolean {
  if (!mayAct(actor, action)) return false;
  const question = action === 'answer' && blocked.find(({ id }) => id === block);
  if (question) return mayAnswer(question, actor.user);
  if (action !== 'complete' || actor.role !== 'worker') return true;
  const isOwn = waiting.some(({ on, step }) => on === 'worker' && step === body.step);
  return isOwn && !blocked.some(({ step }) => step === body.step);
}

export function seenBy(actor: Actor, view: TaskView): TaskView {
  const seen = { ...view, actions: view.actions.filter((offered) => isFor(actor, view, offered)) };
  return actor.role === 'admin' ? seen : JSON.parse(hideLinkKeys(JSON.stringify(seen)));
}
