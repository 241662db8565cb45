// Tasks in words, for people. Pure: the time is passed in.

import { formatDuration } from '../base/duration.ts';
import { clipMiddle } from '../base/text.ts';
import type { DoneEntry, Ledger, Summary } from '../checkpoint/ledger/schema.ts';
import { tallyText } from '../checkpoint/ledger/votes.ts';
import type { LogLine } from '../checkpoint/logs.ts';
import type { Evidence, Health, Phase } from '../checkpoint/records.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { clipToWidth, table } from './columns.ts';
import { logLine } from './log-reader.ts';
import type { Place } from './place.ts';
import { type Colour, type Line, type Piece, tint } from './terminal.ts';

/** A row as a command shows it. Only a command can see that no daemon is there to run a task. */
export type Row = Omit<Summary, 'health'> & { health: Health | 'orphaned'; holder?: string };
/** A whole task. With no daemon there is only its ledger. */
export type Shown = Row & Pick<Ledger, 'done' | 'pending' | 'instructions'> & Partial<Omit<TaskView, keyof Ledger>>;

const COLOURS: Record<Phase, Colour | undefined> = {
  queued: undefined,
  working: 'cyan',
  waiting: 'cyan',
  blocked: 'yellow',
  paused: 'yellow',
  done: 'green',
  failed: 'red',
  cancelled: 'dim',
};
const DONE_SHOWN = 10;
const PENDING_SHOWN = 8;
const WHAT_LINES = 12;

export function relative(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  if (Math.abs(ms) < 1000) return 'now';
  return ms > 0 ? `in ${formatDuration(ms)}` : `${formatDuration(-ms)} ago`;
}

export const moment = (time: string, now: number): string => `${time.replace(/\.\d+Z$/, 'Z')} (${relative(time, now)})`;

export const standing = ({ phase, health }: Row): Piece =>
  health === 'ok' ? tint(COLOURS[phase], phase) : tint('red', `${phase}, ${health}`);

export const fraction = ({ counts }: Row): string => `${counts.done}/${counts.done + counts.pending}`;

export const command = (place: Place, text: string, indent = '  '): Line => [
  indent,
  tint('cyan', place.pasteable(text)),
];

/** Text of several lines, such as a draft to approve. The bar sets it apart from our own lines. */
function quoted(text: string): Line[] {
  const lines = text.trimEnd().split(/\r?\n/);
  const more = lines.length - WHAT_LINES;
  const shown = (some: string[]): Line[] => some.map((line) => [tint('dim', '  | '), clipMiddle(line, 1000)]);
  if (more <= 0) return shown(lines);
  // An error often gives its cause last.
  const gap = tint('dim', `  | … ${more} more lines; status --json has them all`);
  return [...shown(lines.slice(0, WHAT_LINES - 4)), gap, ...shown(lines.slice(-4))];
}

/** Why the task is not moving, and the command that moves it. Empty if nothing needs a person. */
export function needs(task: Row, place: Place, now: number): Line[] {
  const lines: Line[] = task.blocked.flatMap((entry) => [
    [
      tint('yellow', `${entry.step} is blocked (${entry.reason}, ${entry.id})`),
      `: waits for ${entry.who} until ${moment(entry.until, now)}`,
    ],
    ...[tallyText(entry) ?? []].flat(),
    ...quoted(entry.what),
    command(place, entry.how),
  ]);
  if (task.error && task.phase === 'failed') {
    lines.push(tint('red', `${task.error.step} failed`), ...quoted(task.error.message));
    const undone = task.ending?.undone && task.ending.outcome === 'failed' && task.next === null;
    lines.push(undone ? 'Its steps have been undone' : command(place, `stepledger retry ${task.id}`));
  }
  if (task.tolerated) {
    lines.push(tint('yellow', `Failed items that were tolerated: ${task.counts.tolerated}`));
    lines.push(...quoted(task.tolerated.map(({ step, message }) => `${step}: ${message}`).join('\n')));
    if (!task.ending && !task.error && task.phase !== 'cancelled')
      lines.push(command(place, `stepledger retry ${task.id}`));
  }
  if (task.phase === 'paused') lines.push('Paused by a person', command(place, `stepledger resume ${task.id}`));
  if (task.health === 'stalled') {
    lines.push(tint('red', `Stalled at ${task.next}: the last progress was ${relative(task.updatedAt, now)}`));
    lines.push(command(place, `stepledger history ${task.id} --limit 10`));
  }
  if (task.health === 'orphaned') {
    lines.push(tint('red', 'Orphaned: no daemon is running this task. It goes on with either of'));
    lines.push(command(place, 'stepledger serve'), command(place, `stepledger run ${task.type} --id ${task.id}`));
  }
  return lines;
}

export const waits = (task: Row, now: number): string[] =>
  task.waiting.map(({ step, what, until }) => `${step} waits: ${what}${until ? `, until ${moment(until, now)}` : ''}`);

const ending = ({ ending, next }: Row): string[] =>
  ending && next !== null ? [`It is cleaning up, and then ends as ${ending.outcome}`] : [];

function nameOf(evidence: Evidence): string {
  if ('file' in evidence) return evidence.file;
  if ('folder' in evidence) return `${evidence.folder}/`;
  return 'gone' in evidence ? `no ${evidence.gone}` : `${evidence.fact}=${JSON.stringify(evidence.value)}`;
}

export function remarksOn({ summary, how, stale, undone }: DoneEntry): string {
  const done = how && { hand: 'done by hand', skipped: 'skipped', tolerated: 'failed, tolerated' }[how];
  return [summary, done, undone && 'undone', stale && `stale: ${stale}`].filter(Boolean).join('; ');
}

function doneRow(entry: DoneEntry, now: number): Piece[] {
  const [first] = entry.evidence;
  const more = entry.evidence.length - 1 + (entry.moreEvidence ?? 0);
  const evidence = first ? `${clipToWidth(nameOf(first), 50)}${more ? ` +${more}` : ''}` : '';
  return [
    clipToWidth(entry.step, 50),
    tint('dim', relative(entry.at, now)),
    clipToWidth(remarksOn(entry), 60),
    tint('dim', evidence),
  ];
}

export function describeTask(task: Shown, place: Place, now: number, log: LogLine[] = []): Line[] {
  const recent = task.done.slice(-DONE_SHOWN);
  const pending = task.pending.slice(0, PENDING_SHOWN);
  const later = task.counts.pending - pending.length;
  const facts: [string, string | null | undefined | false][] = [
    ['Goal', clipToWidth(task.goal, 400)],
    ['Steps', `${fraction(task)} done, updated ${relative(task.updatedAt, now)}`],
    ['Running', task.running?.join(', ')],
    ['Progress', task.progress],
    ['Next', task.next],
    ['Pending', pending.join(', ') + (later > 0 ? ` and ${later} more` : '')],
    ['Held by', task.holder],
    ['Schedule', task.schedule],
    ['Parent', task.parent],
    ['Fork of', task.forkedFrom],
    ['Issue', task.issues?.map(({ url }) => url).join(', ')],
    ['Tags', task.tags?.join(', ')],
    ['Deadline', task.deadline && moment(task.deadline, now)],
    ['Result', task.result != null && clipToWidth(JSON.stringify(task.result), 400)],
  ];
  const offered = (task.actions ?? []).filter(
    (action) => !task.blocked.some(({ how }) => how.includes(action.command)),
  );
  const sections: Line[][] = [
    [
      [tint('bold', task.id), `  ${task.type}  `, standing(task)],
      ...table(facts.flatMap(([name, value]) => (value ? [[tint('dim', name), value]] : []))),
    ],
    [...ending(task), ...needs(task, place, now), ...waits(task, now)],
    (task.instructions ?? []).flatMap(({ step, instructions }) =>
      step === task.next ? [`Instructions for ${step}`, ...quoted(instructions)] : [],
    ),
    log.length > 0
      ? ['Last lines', ...log.map((line) => logLine(line)), command(place, `stepledger logs ${task.id}`)]
      : [],
    recent.length > 0
      ? [
          task.counts.done > recent.length ? `Done (the latest ${recent.length} of ${task.counts.done})` : 'Done',
          ...table(
            recent.map((entry) => doneRow(entry, now)),
            '  ',
          ),
        ]
      : [],
    offered.length > 0 ? ['What fits now', ...offered.map((action) => command(place, action.command))] : [],
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

export function describeRows(rows: Row[], now: number): Line[] {
  const held = rows.some((row) => row.holder);
  const titles = ['ID', 'TYPE', 'PHASE', 'STEPS', 'NEXT', 'UPDATED', ...(held ? ['HELD BY'] : []), 'GOAL'];
  return table([
    titles.map((title) => tint('dim', title)),
    ...rows.map((row) => [
      row.id,
      row.type,
      standing(row),
      fraction(row),
      clipToWidth(row.next ?? '-', 30),
      relative(row.updatedAt, now),
      ...(held ? [row.holder ?? '-'] : []),
      clipToWidth(row.goal, 60),
    ]),
  ]);
}

/** A task's name and what it needs, for a list of several. */
export const describeNeeds = (task: Row, place: Place, now: number): Line[] => [
  [tint('bold', task.id), '  ', standing(task), `  ${clipToWidth(task.goal, 80)}`],
  ...needs(task, place, now).map((line): Line => ['  ', ...[line].flat()]),
];
