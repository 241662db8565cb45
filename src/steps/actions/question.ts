// Whether an answer may be given: by this person, to this text, and still.
import { Refusal } from '../../base/errors.ts';
import type { Actor } from '../../base/roles.ts';
import { clip } from '../../base/text.ts';
import { fitsIn } from '../../checkpoint/json.ts';
import { command } from '../../checkpoint/ledger/commands.ts';
import { mayAnswer } from '../../checkpoint/ledger/votes.ts';
import type { Block } from '../../checkpoint/task-state.ts';
import { seenIn } from '../evidence/question-files.ts';
import type { HeldTask } from '../run/held-task.ts';
import { digestOf, filesOf, identityOf } from '../views/question.ts';
import { fittingActions } from './refusals.ts';

/** When two people answer at once, the second hears what the first said. */
export function mustBeUnanswered(task: HeldTask, { step, block }: { step?: string; block?: string }): void {
  const { blocks, answered = [] } = task.state;
  const isMeant = (id: string | undefined, at: string): boolean => (block ?? id) === id && (step ?? at) === at;
  if ([...blocks.values()].some((open) => open.reason === 'question' && isMeant(open.id, open.step))) return;
  const settled = answered.findLast((each) => isMeant(each.block, each.step));
  if (!settled) return;
  const { by, at, result = null, why, votes } = settled;
  const value = fitsIn(result, 2048) ? result : undefined;
  const said = clip(JSON.stringify(value ?? (result === null ? null : '…')), 200);
  const who = (result === true && votes?.join(', ')) || by || 'someone';
  const message = why
    ? `Block ${settled.block} is outdated: it ended at ${at}, since ${why}`
    : `Block ${settled.block} is outdated: it was answered ${said} by ${who} at ${at}`;
  const { actions, remedy } = fittingActions(task);
  throw new Refusal(409, message, remedy, { actions, answered: { by, at, value } });
}

export function mustBeAsked(task: HeldTask, block: Block, { user }: Actor): void {
  if (mayAnswer(block, user)) return;
  const { id, only, step } = block;
  const message = only ? `Only ${only.join(', ')} may answer ${id}` : `Only the config's users may answer ${id}`;
  const override = command('complete', task.id, { step, result: true });
  throw new Refusal(403, message, `Answer with the token of one of them. An admin can override it: ${override}`);
}

/** `digest` must be that of one of the questions, with its files as they stand. */
export function mustBeAsSeen({ files, state }: HeldTask, questions: Block[], digest: string): void {
  const now = (block: Block): string => digestOf(identityOf(state), block.id, seenIn(files, filesOf(state, block)));
  if (questions.some((block) => now(block) === digest)) return;
  const message = 'The question, or a file that it is about, has changed since it was read';
  throw new Refusal(409, message, 'Read it again, and answer what it says now.', { changed: true });
}
