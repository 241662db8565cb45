// The handover brief: what someone who never saw the task needs in order to act, most urgent first.
import { stripVTControlCharacters } from 'node:util';
import { clipMiddle } from '../base/text.ts';
import type { BlockedEntry, DoneEntry } from '../checkpoint/ledger/schema.ts';
import { tallyText } from '../checkpoint/ledger/votes.ts';
import type { LogLine } from '../checkpoint/logs.ts';
import type { Evidence, Json } from '../checkpoint/records.ts';
import type { OfferedAction, TaskView } from '../steps/views/schema.ts';

const SHOWN = { done: 10, pending: 10, blocked: 10, evidence: 3, actions: 16, plan: 20 };

/** One line, with no control characters: a task's text must not start a heading, or steer a terminal. */
function line(text: string, most: number): string {
  return clipMiddle(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), most);
}

/** Escapes only what would become markup, since a brief is as often read raw as rendered. */
const plain = (text: string, most = 300): string =>
  line(text, most).replace(/[\\`*<~]|&(?=#?\w+;)|\](?=[(:])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&');

const ticksFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function code(text: string, most = 200): string {
  const flat = line(text, most);
  const ticks = ticksFor(flat, 1);
  return ticks.length > 1 ? `${ticks} ${flat} ${ticks}` : `\`${flat}\``;
}

const json = (value: Json | undefined, most = 300): string => code(JSON.stringify(value ?? null), most);

function fenced(language: string, lines: string[]): string {
  const text = lines.join('\n');
  const fence = ticksFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

const more = (count: number, what = 'more'): string[] => (count > 0 ? [`and ${count} ${what}`] : []);
const bullets = (items: (string | false | undefined)[]): string =>
  items.flatMap((item) => (item ? [`- ${item}`] : [])).join('\n');
const section = (title: string, ...parts: string[]): string[] =>
  parts.some(Boolean) ? [`## ${title}`, ...parts.filter(Boolean)] : [];

function evidenceText(evidence: Evidence): string {
  if ('file' in evidence) return `${code(evidence.file)} (sha256 ${evidence.sha256.slice(0, 8)})`;
  if ('folder' in evidence) return `${code(evidence.folder)} (${evidence.count} files)`;
  if ('gone' in evidence) return `${code(evidence.gone)} is gone`;
  const until = evidence.until ? ` until ${evidence.until}` : '';
  return `${plain(evidence.fact, 80)} = ${json(evidence.value, 80)}${until}`;
}

function doneText({ step, at, summary, evidence, moreEvidence = 0, how, undone, stale }: DoneEntry): string {
  const shown = evidence.slice(0, SHOWN.evidence);
  const proof = [...shown.map(evidenceText), ...more(evidence.length - shown.length + moreEvidence)];
  return [
    `${code(step)}, ${how === 'skipped' ? 'skipped ' : how === 'tolerated' ? 'failed, and was tolerated ' : ''}${at}${summary ? `: ${plain(summary)}` : ''}`,
    undone && '**Undone since.**',
    proof.length > 0 && `Evidence: ${proof.join(', ')}`,
    stale && `**No longer holds:** ${plain(stale)}`,
  ]
    .filter(Boolean)
    .join('. ');
}

function blockText(entry: BlockedEntry): string {
  const { id, step, reason, who, what, since, until, how, schema } = entry;
  const tally = tallyText(entry);
  const { $schema: _dialect, ...shape } = (schema ?? {}) as Record<string, Json>;
  const facts = bullets([
    `What: ${plain(what, 1000)}`,
    `Who: ${plain(who)}`,
    tally && plain(tally, 1000),
    `Until: ${until} (since ${since})`,
    Object.keys(shape).length > 0 && `The answer must fit ${json(shape, 600)}`,
  ]);
  return `### ${id}: ${reason}, at ${code(step)}\n\n${facts}\n\n${fenced('sh', [how])}`;
}

function questionText({
  step,
  what,
  answer,
  by,
  votes,
  note,
  why,
  at,
}: NonNullable<TaskView['questions']>[number]): string {
  const given = answer === undefined ? 'a long one' : json(answer);
  const source = why ? plain(why) : by ? `by ${plain((answer === true && votes?.join(', ')) || by)}` : 'unsigned';
  return `At ${code(step)}: ${plain(what)} Answer: ${given}, ${source}, ${at}${note ? `. Note: ${plain(note)}` : ''}`;
}

const logText = (lines: LogLine[]): string =>
  fenced(
    'text',
    lines.map(({ text }) => clipMiddle(stripVTControlCharacters(text).replace(/\p{Cc}/gu, ' '), 300)),
  );

function standing(task: TaskView): string {
  const { phase, health, counts, next, running, progress, error } = task;
  const others = (task.failures ?? []).map(({ step }) => step).filter((step) => step !== error?.step);
  const flag = { ok: '', stalled: ', **stalled** (no progress for too long)', overdue: ', **overdue**' }[health];
  return bullets([
    `Goal: ${plain(task.goal, 1000)}`,
    `Phase: **${phase}**${flag}; ${counts.done} done, ${counts.pending} pending; last progress ${task.updatedAt}`,
    error && `Failed at ${code(error.step)}: ${plain(error.message, 1000)}`,
    others.length > 0 && `Also failed: ${listOf(others, others.length)}`,
    `Next: ${next === null ? 'nothing' : code(next)}`,
    running.length > 0 && `Running: ${listOf(running, running.length)}`,
    progress && `Latest note: ${plain(progress)}`,
    JSON.stringify(task.input ?? {}) !== '{}' && `Input: ${json(task.input)}`,
    phase === 'done' && `Result: ${json(task.result, 600)}`,
    task.parent && `Parent: ${code(task.parent)}`,
    task.forkedFrom && `Forked from: ${code(task.forkedFrom)}`,
    task.issues && `Issue: ${task.issues.map(({ url }) => code(url)).join(', ')}`,
    task.deadline && `Deadline: ${task.deadline}`,
    task.tags && `Tags: ${task.tags.map((tag) => code(tag)).join(', ')}`,
    task.schedule && `Schedule: ${code(task.schedule)}`,
  ]);
}

function listOf(steps: string[], total: number): string {
  const shown = steps.slice(0, SHOWN.pending);
  return [...shown.map((step) => code(step)), ...more(total - shown.length)].join(', ');
}

function commands({ id, actions }: TaskView): string {
  // Summaries can hold a step's name, and some shells run what follows a # that was pasted; so they stay outside.
  const offered = actions
    .slice(0, SHOWN.actions)
    .map(({ summary, command }: OfferedAction) =>
      /[\r\n]/.test(command)
        ? `${plain(summary)}:\n\n${fenced('sh', [command])}\n`
        : `${plain(summary)}: ${ticksFor(command, 1)}${command}${command.endsWith('`') ? ' ' : ''}${ticksFor(command, 1)}`,
    );
  return bullets([...offered, `See who did what, and why: \`stepledger history ${id}\``]);
}

/** The next step's are whole, and keep their lines. */
function instructionsOf({ instructions: all = [], next }: TaskView): string[] {
  const own = all.find(({ step }) => step === next);
  const text = own && stripVTControlCharacters(own.instructions).replace(/[^\P{Cc}\n\t]/gu, '');
  const later = all.filter((each) => each !== own);
  return [
    ...(own && text ? [`For ${code(own.step)}, which is next:`, fenced('text', [text])] : []),
    bullets(later.map(({ step, instructions }) => `Later, ${code(step)}: ${plain(instructions)}`)),
  ];
}

export function briefOf(task: TaskView, lines: LogLine[] = []): string {
  const { blocked, waiting, counts, plan = [], questions = [] } = task;
  const done = task.done.slice(-SHOWN.done);
  const parts = [
    `# Task ${task.id} (${task.type})`,
    standing(task),
    ...section('Blocked', ...blocked.slice(0, SHOWN.blocked).map(blockText), ...more(blocked.length - SHOWN.blocked)),
    ...section('Instructions', ...instructionsOf(task)),
    ...section(
      'Waiting',
      bullets([
        ...waiting
          .slice(0, SHOWN.pending)
          .map(({ step, what, until }) => `${code(step)}: ${plain(what)}${until ? `, until ${until}` : ''}`),
        ...more(waiting.length - SHOWN.pending),
      ]),
    ),
    ...section(
      'Last lines',
      ...(lines.length > 0 ? [logText(lines), `All of them: \`stepledger logs ${task.id}\``] : []),
    ),
    ...section('Answers', bullets(questions.map(questionText))),
    ...section(
      'Plan',
      bullets([
        ...plan.slice(0, SHOWN.plan).map(({ status, content }) => `${status}: ${plain(content)}`),
        ...more(plan.length - SHOWN.plan),
      ]),
    ),
    ...section('Done', bullets([...done.map(doneText), ...more(counts.done - done.length, 'before these')])),
    ...section('Pending', listOf(task.pending, counts.pending)),
    ...section('Commands', commands(task)),
  ];
  return `${parts.join('\n\n')}\n`;
}
