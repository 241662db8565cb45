// From a comment to an action.
import { Refusal } from '../../base/errors.ts';
import { inexact } from '../../base/exact-json.ts';
import { clip } from '../../base/text.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { ActionName } from '../../steps/views/action-table.ts';
import type { TaskView } from '../../steps/views/schema.ts';
import type { Command, Decision, Mirrored } from './stored.ts';

/** Only at the very start, so that a quoted command is none, and neither is anything that a daemon writes. */
const COMMAND = /^\s*\/([a-z]+)(?![^\s])[ \t]*(.*)([\s\S]*)$/i;

/** These end one block, of one of these kinds. `skip` is no command, since it would get round a question. */
const ENDS: Partial<Record<ActionName, string[]>> = {
  answer: ['question'],
  resolve: ['effect-unknown', 'effect-outdated'],
  complete: ['evidence'],
  redo: ['evidence'],
};
const OTHERS: ActionName[] = ['event', 'retry', 'pause', 'resume', 'refresh', 'cancel'];
const NAMES = [...Object.keys(ENDS), ...OTHERS];

export const isCommand = (body: string): boolean => COMMAND.test(body);
export const endsBlock = (action: string): boolean => Object.hasOwn(ENDS, action);

function refuse(problem: string, remedy = ''): never {
  throw new Refusal(400, problem, remedy);
}

function json(text: string): Json | undefined {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  const refusal = inexact(text, 'value');
  if (refusal) throw refusal;
  return value;
}

/** The rest of the command's line, with the lines below as a note. JSON may run on over them, and text may begin there. */
function valueIn(line: string, below: string, isText: boolean): { value?: Json; note?: string } {
  const runsOn = !line || line.startsWith('```') || (!isText && /^[[{]/.test(line) && json(line) === undefined);
  const [written, note] = runsOn ? [`${line}\n${below}`.trim(), ''] : [line, below];
  const text = /^```\w*\n([\s\S]*)\n```$/.exec(written)?.[1] ?? written;
  if (!text) return {};
  const value = isText && !text.startsWith('"') ? undefined : json(text);
  if (value === undefined && !isText && /^[[{]/.test(text)) refuse('The value starts like JSON but does not parse');
  return { value: value === undefined ? text : value, note };
}

/** A person can only mean what they could see: a block whose comment is above theirs. */
function meant(action: ActionName, named: string | undefined, id: number, told: Mirrored['told'], task: TaskView) {
  const above = told.filter(({ comment, reason }) => comment < id && ENDS[action]?.includes(reason));
  const need = above.findLast(({ key }) => key === (named ?? key));
  if (!need) refuse(`No comment above this one asks for /${action}${named ? ` ${named}` : ''}`);
  const open = task.blocked.filter((block) => above.some(({ key }) => key === block.id));
  if (!named && open.some((block) => block.id !== need.key)) {
    const choices = open.slice(0, 10).map((block) => `"/${action} ${block.id} …" for the step ${block.step}`);
    refuse('It is not clear which of the comments above this is meant for', `Write ${choices.join(', or ')}.`);
  }
  return { need, block: open.find((block) => block.id === need.key) };
}

/** Throws Refusal. */
export function decide({ id, body, edited }: Command, told: Mirrored['told'], task: TaskView): Decision {
  if (edited) refuse('The comment has been edited, and anyone who can edit it could have', 'Write a new one.');
  const [, word = '', first = '', rest = ''] = COMMAND.exec(body.replace(/\r\n?/g, '\n')) ?? [];
  const action = word.toLowerCase() as ActionName;
  if (!NAMES.includes(action))
    refuse(`There is no command /${word}`, `The commands are ${NAMES.map((name) => `/${name}`).join(', ')}.`);
  const decision = ({ note, ...fields }: { note?: string } & Record<string, Json | undefined>): Decision => ({
    action,
    body: { ...fields, note: clip(note?.trim() ?? '', 2000) || undefined },
  });

  if (action === 'event') {
    const [, quoted, name = quoted, line = ''] = /^(?:"(.+?)"|(\S+))\s*(.*)$/.exec(first.trim()) ?? [];
    if (!name) refuse('It names no event', 'Write /event, its name, and any value.');
    return decision({ name, ...valueIn(line, rest, false) });
  }
  if (!endsBlock(action)) return decision({ note: first + rest });

  const [, named, line = ''] = /^(?:(b\d+)(?:\s+|$))?(.*)$/.exec(first.trim()) ?? [];
  const { need, block } = meant(action, named, id, told, task);
  const [, truth, why = ''] = /^(true|false)[.,:!]?(?:\s+(.*))?$/i.exec(line) ?? [];
  const verdict = truth !== undefined && { value: truth.toLowerCase() === 'true', note: why + rest };
  if (action === 'answer') {
    const { type } = Object(block?.schema);
    const given = (type === 'boolean' && verdict) || valueIn(line, rest, type === 'string');
    if (given.value === undefined) refuse('It gives no answer', 'Put the answer after /answer.');
    return decision({ block: need.key, digest: need.version, ...given });
  }
  if (action === 'resolve') {
    if (!verdict) refuse('It does not say whether the effect happened', 'Write /resolve true, or /resolve false.');
    return decision({ block: need.key, happened: verdict.value, note: verdict.note });
  }
  if (!block) refuse(`Block ${need.key} is outdated: it has ended or been withdrawn`);
  return decision({ step: block.step, note: line + rest });
}
