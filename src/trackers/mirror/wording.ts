// What issues and comments say. Every word from a task goes through markdown.ts.
import { type WayOut, waysOut } from '../../checkpoint/ledger/commands.ts';
import type { BlockedEntry, DoneEntry } from '../../checkpoint/ledger/schema.ts';
import { tallyText } from '../../checkpoint/ledger/votes.ts';
import type { TaskView } from '../../steps/views/schema.ts';
import type { Page } from '../vendor.ts';
import { endsBlock } from './commands.ts';
import { code, inline, quoted, titleOf } from './markdown.ts';
import type { Command, Need } from './stored.ts';

/** With the lengths below, these keep a body under GitHub's 65,536 characters. */
const SHOWN = { done: 50, pending: 50, blocked: 10, waiting: 10, people: 30 };
const QUESTION_LENGTH = 40_000;

const STATES: Partial<Record<TaskView['phase'], Page['state']>> = { done: 'done', cancelled: 'dropped' };
const HOW = { hand: 'by hand', skipped: 'skipped', tolerated: 'failed, and tolerated' };

type Part = string | false | undefined;
const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');
const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
const time = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;
const names = (all: string[]): string => inline(all.slice(0, SHOWN.people).join(', '), 400);
const sentence = (text: string): string => inline(text, 1000).replace(/(?<=[^.?!])$/, '.');

function doneLine({ step, summary, how, undone, stale }: DoneEntry): string {
  const notes = [how && HOW[how], undone && 'undone', stale && 'stale'].filter(Boolean).join(', ');
  return `- [x] ${inline(step)}${summary ? `: ${inline(summary)}` : ''}${notes && ` (${notes})`}`;
}

const votesOf = (block: BlockedEntry): string => (block.quorum ? `${inline(tallyText(block) ?? '', 400)}.` : '');

const blockedLine = (block: BlockedEntry): string =>
  `- ${inline(block.step)} waits for **${inline(block.who)}** until ${time(block.until)}: ${inline(block.what, 300)} ${votesOf(block)}`.trim();

export function pageOf(task: TaskView, mark: string): Page {
  const { id, type, goal, phase, health, counts, error, progress } = task;
  const [done, pending] = [task.done.slice(-SHOWN.done), task.pending.slice(0, SHOWN.pending)];
  const title = titleOf(goal) || id;
  const list = <Item>(heading: string, all: Item[], most: number, line: (item: Item) => string): Part =>
    all.length > 0 && lines(`### ${heading}`, ...all.slice(0, most).map(line), all.length > most && '- and more');
  const body = paragraphs(
    `Task ${code(id)} (${inline(type)}) is **${phase}**${health === 'ok' ? '' : ` and **${health}**`}: ${counts.done} done, ${counts.pending} pending.`,
    (goal.includes('\n') || title.endsWith('…')) && quoted(goal, 4000),
    error && lines(`### The step ${inline(error.step)} failed`, quoted(error.message, 2000)),
    list('Needs a person', task.blocked, SHOWN.blocked, blockedLine),
    list(
      'Waiting',
      task.waiting,
      SHOWN.waiting,
      ({ step, what, until }) => `- ${inline(step)}: ${inline(what)}${until ? `, until ${time(until)}` : ''}`,
    ),
    progress && `Progress: ${inline(progress)}`,
    lines(
      '### Steps',
      counts.done > done.length && `- [x] ${counts.done - done.length} earlier steps`,
      ...done.map(doneLine),
      ...pending.map((step) => `- [ ] ${inline(step)}`),
      counts.pending > pending.length && `- [ ] ${counts.pending - pending.length} more steps`,
    ),
    '_stepledger keeps this up to date. Editing it, ticking a box or closing the issue does nothing to the task._',
    mark,
  );
  return { title, body, state: STATES[phase] ?? 'open' };
}

export const deletedPage = ({ title, body }: Page): Page => ({
  title,
  body: paragraphs('**The task has been deleted.** This is how it last stood here.', body),
  state: 'dropped',
});

function replyLines({ action, summary, body, sample }: WayOut, block: BlockedEntry, named: boolean): string[] {
  const line = (words: unknown[], meaning: string): string =>
    `- ${code([`/${action}`, ...(named && endsBlock(action) ? [block.id] : []), ...words].join(' '))}: ${inline(meaning)}`;
  if (action === 'answer' && sample?.value === true) return [line([true], 'Yes'), line([false], 'No')];
  if (action === 'answer') {
    const { enum: choices, type } = Object(block.schema);
    if (Array.isArray(choices)) return choices.slice(0, 20).map((choice) => line([JSON.stringify(choice)], summary));
    if (!block.schema) return [line([true], 'Or false, or any other JSON or text')];
    if (type === 'string') return [line(['…'], 'With your answer in place of the dots')];
    return [line([JSON.stringify(sample?.value)], 'With your own values, as JSON')];
  }
  if (action === 'event') return [line([/\s/.test(String(body.name)) ? `"${body.name}"` : body.name], summary)];
  return action === 'delete' ? [] : [line(action === 'resolve' ? [body.happened] : [], summary)];
}

/** `from`: the logins that may reply. They are named with no @, which would call each of them to every question. */
export function needComment(need: Need, task: TaskView, from: string[]): string {
  const block = task.blocked.find(({ id }) => id === need.key);
  const ways = (replies: string[], command: string): string =>
    from.length > 0 && replies.length > 0
      ? lines(`To move it on, reply with one of these. Replies count from ${names(from)}.`, ...replies)
      : `To move it on: ${code(command)}`;
  if (!block) {
    const { error, next, actions } = task;
    const offers = actions.filter(({ action, body }) => ['retry', 'cancel'].includes(action) && !('undo' in body));
    return paragraphs(
      need.key === 'failed'
        ? paragraphs(
            `**The task has failed** at the step ${inline(error?.step ?? '')}:`,
            quoted(error?.message ?? '', 4000),
          )
        : `**The task is stalled**: no progress since ${time(task.updatedAt)}${next ? `, at the step ${inline(next)}` : ''}.`,
      ways(
        offers.map(({ action, summary }) => `- ${code(`/${action}`)}: ${summary}`),
        actions[0]?.command ?? `stepledger status ${task.id}`,
      ),
    );
  }
  const what = quoted(block.what, QUESTION_LENGTH);
  const named = task.blocked.some((other) => other !== block && other.reason === block.reason);
  const { only, quorum, files = [] } = block;
  return paragraphs(
    `The step ${inline(block.step)} waits for **${inline(block.who)}** until ${time(block.until)}:`,
    what,
    (block.cut || what.length >= QUESTION_LENGTH - 1) && `That is only its start. The task's page has all of it.`,
    files.length > 0 && `An answer holds only while these files stay as they are: ${names(files)}.`,
    only && `Only these may answer: ${names(only)}.`,
    quorum !== undefined && quorum > 1 && `${quorum} different people must say yes, and one no settles it.`,
    ways(
      waysOut(block).flatMap((way) => replyLines(way, block, named)),
      block.how,
    ),
  );
}

export function doneReply({ login, decision }: Command, task: TaskView): string {
  const open = task.blocked.find(({ id }) => id === decision?.body.block);
  const what = `${code(`/${decision?.action}`)} from ${inline(login)}`;
  return open ? `Counted ${what}. ${votesOf(open)}` : `Carried out ${what}.`;
}

/** The engine's remedies speak of commands and routes, so only those of a comment's own mistakes are passed on. */
export const refusedReply = ({ login, decision }: Command, message: string, remedy: string): string =>
  `The command from ${inline(login)} changed nothing. ${sentence(message)} ${decision ? '' : inline(remedy, 2000)}`.trim();
