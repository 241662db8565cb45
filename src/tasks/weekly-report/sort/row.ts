import { daysBetween } from '../days.ts';
import { sortLine, speaks } from './clauses.ts';
import type { Row, Section, Span } from './document.ts';
import type { Findings, Scope } from './findings.ts';
import type { Column, Header } from './header.ts';
import { isBlank } from './noise.ts';
import { statusOf, takeMarker } from './status.ts';
import type { Role } from './words/headings.ts';
import { lookUp } from './words/pattern.ts';
import { STATUS_WORDS, type Status, YES } from './words/statuses.ts';

/** Sorts the text of a cell as notes of their own. */
export type SortCell = (text: string, scope: Scope) => void;

export interface Sheet {
  header: Header;
  /** The last day on which any row changed, which is about when it was exported. */
  exported: string;
  findings: Findings;
  sortCell: SortCell;
}

/** The first filled cell among these columns. */
type Cell = (...columns: Column[]) => string;
type DateIn = (...columns: Column[]) => Span | undefined;

/** An open ticket that nobody has touched for longer than this is no longer news. */
const STILL_OPEN_DAYS = 28;

export function cellsOf({ cells }: Row, { fields }: Header): Cell {
  return (...columns) =>
    columns
      .flatMap((name) => fields[name] ?? [])
      .map((at) => cells[at]?.trim())
      .find(Boolean) ?? '';
}

export function sortRow(row: Row, outer: Scope, sheet: Sheet): void {
  const { header, findings, sortCell } = sheet;
  const { fields, sections } = header;
  const cell = cellsOf(row, header);
  const dateIn: DateIn = (...columns) =>
    columns.map((name) => findings.dates.inCell(cell(name), outer.when)).find(Boolean);
  const status = statusOfRow(cell, header);
  if (status === 'dropped') return;
  const person = cell(fields.owner ? 'owner' : 'author')
    .slice(0, 100)
    .replace(/(?<!\w)@/g, '');
  const owner = isBlank(person) || /^unassigned$/i.test(person) ? undefined : person;
  const project = cell('project', 'team').slice(0, 100) || outer.project;
  const scope: Scope = { ...outer, owner: owner ?? outer.owner, project, place: outer.place ?? row };
  const inCell: Scope = { ...scope, when: dateIn('date', 'updated') ?? scope.when };

  // "Risk | Owner | Status" and "Action | Owner | Due" list one kind of thing, one to a row.
  const lead = !fields.title && (status || (sections.length === 1 && fields.due)) ? sections[0] : undefined;
  for (const { column, role } of sections) {
    if (column !== lead?.column)
      sortCell(row.cells[column] ?? '', { ...inCell, role, topic: cell('title') || undefined });
  }
  const title = lead ? (row.cells[lead.column]?.trim() ?? '') : cell('title');
  // In minutes kept as a table, the title is the topic and the news is in the notes beside it.
  const minutes = !lead && !status && !fields.status && !fields.key && !fields.due && scope.role === 'neutral';
  if (minutes && cell('note') && !notedStatus(cell) && !takeMarker(title).status && !speaks(title, 'neutral')) {
    sortCell(cell('note'), { ...inCell, topic: title.slice(0, 120) });
    return;
  }
  if (isBlank(title) || (!lead && !status && sections.length > 0 && scope.role === 'neutral')) return;
  if (!lead && !status && !cell('status') && !fields.key && !fields.due && !fields.note) {
    sortCell(title, inCell);
    return;
  }

  const marked = takeMarker(title);
  // Owners and deadlines, with no status, are a list of things to do.
  const assigned = scope.role === 'neutral' && fields.owner && fields.due && !fields.status;
  const section = sectionOf(
    status ?? marked.status,
    lead?.role ?? (assigned ? 'goals' : scope.role),
    marked.text,
    cell,
  );
  const url = /^https?:\S+$/.test(cell('url')) ? cell('url') : undefined;
  const key = /^(?:[A-Z][A-Z\d]*-|#)\d+$/.exec(url ? cell('key').replace(/^(?=\d)/, '#') : cell('key'))?.[0];
  const text = cell('subject') ? `${cell('subject')}: ${marked.text}` : marked.text;
  const known = { owner, key, url, ...datesOf(section, dateIn, scope, sheet) };
  findings.add({ section, text, place: row, quote: title, known }, scope);
}

function notedStatus(cell: Cell): Status | undefined {
  return statusOf(cell('note').split(/[.,。，]/, 1)[0] ?? '');
}

function statusOfRow(cell: Cell, { fields }: Header): Status | undefined {
  if (statusOf(cell('resolution')) === 'dropped' || (/\d/.test(cell('cancelled')) && !cell('status'))) return 'dropped';
  const stated =
    statusOf(cell('status')) ??
    statusOf(cell('category')) ??
    (cell('status').length <= 30 ? lookUp(STATUS_WORDS, cell('status')) : undefined);
  const finished = /\d/.test(cell('finished'));
  // Asana leaves a finished task in whichever column it was.
  if (finished && fields.created && !fields.resolution && !fields.category && (!stated || stated === 'open'))
    return 'done';
  if (stated && stated !== 'open') return stated;
  const progress = cell('progress');
  // A spreadsheet stores 60% as 0.6.
  const percent = /^(?:0?\.\d+|1)$/.test(progress) ? `${Math.round(Number(progress) * 100)}` : progress;
  const share = statusOf(/^\d+$/.test(percent) ? `${percent}%` : percent);
  if (fields.ticked)
    return YES.test(cell('ticked')) || statusOf(cell('ticked')) === 'done' ? 'done' : (share ?? 'open');
  return share ?? stated ?? (fields.finished && fields.created && !fields.status ? 'open' : undefined);
}

function sectionOf(status: Status | undefined, role: Role, title: string, cell: Cell): Section | undefined {
  if (status === 'dropped') return undefined;
  if (role === 'decisions' && (status === 'done' || !status)) return role;
  if (role === 'risks' && status !== 'done') return role;
  if (status === 'open') return role === 'in_progress' ? role : 'next';
  // Under "Next week", 100% is a target.
  if (status) return role === 'next' && !cell('status', 'ticked') && cell('progress') ? role : status;
  if (cell('status')) return sortLine(cell('status'), role === 'next' ? 'goals' : 'neutral')[0]?.section;
  const noted = notedStatus(cell);
  if (noted) return sectionOf(noted, role, title, cell);
  return sortLine(title, role)[0]?.section ?? sortLine(cell('note'), 'neutral')[0]?.section;
}

function datesOf(
  section: Section | undefined,
  dateIn: DateIn,
  scope: Scope,
  { exported, findings }: Sheet,
): { when?: Span | undefined; due?: string | undefined } {
  const due = dateIn('due')?.to;
  if (section === 'done') return { when: dateIn('finished', 'changed', 'date', 'updated', 'created') };
  const when = dateIn('updated', 'date', 'changed', 'created');
  if (!when) return { due };
  // An open row's date that lies ahead is its deadline.
  if (!exported && when.from > (scope.when?.to ?? findings.dates.today)) return { due: due ?? when.to };
  const current = section !== 'next' && exported > when.to && daysBetween(when.to, exported) <= STILL_OPEN_DAYS;
  return { when: current && !when.or ? { from: when.from, to: exported } : when, due };
}
