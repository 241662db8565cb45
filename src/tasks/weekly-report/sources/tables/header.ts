import { findWritten } from '../dates/forms.ts';
import type { Row } from '../document.ts';
import type { Findings } from '../findings.ts';
import { bare, labelOf } from '../prose/label.ts';
import { namesIn } from '../prose/people.ts';
import { statusOf } from '../prose/status.ts';
import { DETAIL, FIELDS, type Field, PRIORITY } from '../words/columns.ts';
import { LAST_PERIOD, type Role, THIS_PERIOD } from '../words/headings.ts';
import { lookUp } from '../words/pattern.ts';
import { NO, YES } from '../words/statuses.ts';

/** `ticked` holds yes or no, and `subject` a short name beside a title that had to be guessed. The last four are an adapter's. */
export type Column = Field | 'ticked' | 'subject' | 'priority' | 'category' | 'moved' | 'cancelled' | 'archived';

/** The first filled cell among these columns. */
export type Cell = (...columns: Column[]) => string;

export interface Header {
  /** Its index among the rows, or -1 if the table has none. */
  at: number;
  /** The columns of each field. Exports repeat headers, so there may be several. */
  fields: Partial<Record<Column, number[]>>;
  /** Its titles are a column that names a project or a team. */
  borrowed?: boolean;
  /** Columns that are headings, as in "Name | Done | Next | Blockers". */
  sections: { column: number; role: Role }[];
}

interface Unnamed {
  column: number;
  values: string[];
}

type Taught = Findings['headingTaught'];

export const SEARCHED_ROWS = 20;
const SAMPLED_ROWS = 50;

export function nameOf(cell: string): string {
  if (/^% ?\w{0,9}$/.test(cell.trim())) return '%';
  return cell.length > 60 ? '' : bare(cell.replaceAll('_', ' ')) || cell.trim();
}

/** The role of a cell or a sheet's name that is the heading of a section. */
export function sectionRole(text: string, loose = false): Role | undefined {
  const role = labelOf(text, loose)?.role;
  return role === 'neutral' || role === 'noise' || role === 'issues' ? undefined : role;
}

/** How many of a row's cells are the names of columns, and what share of them. */
function scoreOf({ cells }: Row, taught: Taught): { score: number; share: number } {
  const names = [...new Set(cells.map(nameOf))].filter(Boolean);
  // A row of data has a known word too, its status, so that counts for little.
  const known = names.map((name) =>
    statusOf(name) ? 0.5 : lookUp(FIELDS, name) || DETAIL.test(name) || labelOf(name) || taught(name) ? 1 : 0,
  );
  const score = names.length > 1 ? known.reduce((sum: number, each) => sum + each, 0) : 0;
  return { score, share: score / names.length };
}

/** The first of the top rows with known names, unless it is a title such as "Project, Depot, Status, On track". */
function headerRow(rows: readonly Row[], taught: Taught): number {
  const scores = rows.slice(0, SEARCHED_ROWS).map((row) => scoreOf(row, taught));
  let at = scores.findIndex(({ score }) => score >= 2);
  if (at < 0) return scores.findIndex(({ score }, row) => score >= 1 && (row === 0 || scores[0]?.score === 0));
  for (const [row, { score, share }] of [...scores.entries()].slice(at + 1, at + 5)) {
    const best = scores[at] as (typeof scores)[number];
    const named = rows[row]?.cells.some((cell) => lookUp(FIELDS, nameOf(cell)) === 'title');
    if (score > best.score ? named || score >= 3 : score >= 2 && named && share > best.share) at = row;
  }
  return at;
}

/** What the names of the columns leave open, their values settle. `at` is given if an adapter has found the row. */
export function findHeader(rows: readonly Row[], taught: Taught, at = headerRow(rows, taught)): Header {
  const sample = rows.slice(at + 1, at + 1 + SAMPLED_ROWS);
  const width = sample.reduce((most, { cells }) => Math.max(most, cells.length), rows[at]?.cells.length ?? 0);
  const header: Header = { at, fields: {}, sections: [] };
  const unnamed: Unnamed[] = [];
  for (let column = 0; column < width; column++) {
    const values = sample.map(({ cells }) => cells[column]?.slice(0, 200).trim() ?? '').filter(Boolean);
    const name = nameOf(rows[at]?.cells[column] ?? '');
    if (PRIORITY.test(name)) assign(header, 'priority', column);
    if (DETAIL.test(name) || PRIORITY.test(name)) continue;
    // "Issue" heads titles in one table and their numbers in another.
    const numbers =
      lookUp(FIELDS, name) === 'title' && mostly(values, (value) => /^(?:#|[A-Z]+-)?\d+$|^-*$/.test(value));
    const { field, role } = numbers
      ? { field: 'key' as const }
      : taught(name)
        ? { role: taught(name) }
        : readColumn(name, values);
    if (role) header.sections.push({ column, role });
    else if (field) assign(header, field, column);
    else if (values.length > 0) unnamed.push({ column, values });
  }
  // Beside a column of finished work, "Issues" are troubles and not tickets.
  const issues = unnamed.findIndex(({ column }) => labelOf(rows[at]?.cells[column] ?? '')?.role === 'issues');
  if (
    issues >= 0 &&
    header.sections.length > 0 &&
    !mostly(unnamed[issues]?.values ?? [], (value) => /^(?:#|\w+-|https?:)\S*\d/.test(value))
  )
    header.sections.push({ column: unnamed.splice(issues, 1)[0]?.column ?? 0, role: 'risks' });
  settleSections(header, rows[at]?.cells ?? []);
  guessColumns(header, unnamed);
  return header;
}

/** Beside "Last week", and with no "Next week", a column for this week holds plans. */
function settleSections({ sections }: Header, names: readonly string[]): void {
  const named = (pattern: RegExp) => sections.find(({ column }) => pattern.test(bare(names[column] ?? '')));
  const present = named(THIS_PERIOD);
  if (present?.role === 'worked' && named(LAST_PERIOD) && !sections.some(({ role }) => role === 'next'))
    present.role = 'today';
}

/** "Done" may head finished work, the days on which it was finished, or ticks. */
function readColumn(name: string, values: string[]): { field?: Column | undefined; role?: Role } {
  const field = lookUp(FIELDS, name);
  const role = sectionRole(name, !field) ?? (field ? undefined : sectionRole(name.split(/[:/]/, 1)[0] ?? ''));
  const answers = mostly(values, (value) => YES.test(value) || NO.test(value) || /^[✓✔✅√]/.test(value));
  if (answers && (role === 'done' || (field === 'status' && !mostly(values, statusOf)))) return { field: 'ticked' };
  const worded = values.some(
    (value) => /\p{L}/u.test(value) && !statusOf(value) && (findWritten(value)[0]?.start ?? 9) > 5,
  );
  const dated = mostly(values, (value) => findWritten(value).length > 0 && value.length < 60 && /:\d\d/.test(value));
  return role && worded && !dated && !answers && (!field || field === 'finished' || field === 'progress')
    ? { role }
    : { field };
}

function assign({ fields }: Header, field: Column, column: number): void {
  fields[field] ??= [];
  fields[field].push(column);
}

function guessColumns(header: Header, unnamed: Unnamed[]): void {
  const { fields, sections, at } = header;
  const take = (field: Column, test: (value: string) => unknown): void => {
    const index = fields[field] ? -1 : unnamed.findLastIndex(({ values }) => mostly(values, test));
    if (index >= 0) assign(header, field, unnamed.splice(index, 1)[0]?.column ?? 0);
  };
  const retitle = (...candidates: Column[]): void => {
    const from = fields.title ? undefined : candidates.find((field) => fields[field]);
    if (!from) return;
    fields.title = fields[from] ?? [];
    header.borrowed = from === 'project' || from === 'team';
    delete fields[from];
  };
  if (!fields.ticked) take('status', (value) => !value.includes('%') && statusOf(value));
  if (at < 0) take('date', (value) => /^\d{4}-\d\d-\d\d/.test(value));
  if (fields.title || sections.length > 0) return;
  if (at < 0 && unnamed.length > 1) take('owner', namesIn);
  // "Name" is the task in Asana and Notion, and the person beside a column of tasks.
  if (fields.owner) retitle('author');
  retitle('detail');
  const worded = unnamed.filter(({ values }) =>
    mostly(values, (value) => /\p{L}/u.test(value) && !/^\w{0,9}[-\d]{3}/.test(value)),
  );
  const [longest] = worded.toSorted((a, b) => b.values.join('').length - a.values.join('').length);
  if (!fields.status && !longest) retitle('note');
  if (!fields.title && longest && !(fields.author && longest.values.every((value) => value.length < 10))) {
    assign(header, 'title', longest.column);
    if (worded[0] && worded[0] !== longest) assign(header, 'subject', worded[0].column);
  }
  retitle('author', 'project', 'team', 'note', 'key');
}

export function cellsOf({ cells }: Row, { fields }: Header): Cell {
  return (...columns) =>
    columns
      .flatMap((name) => fields[name] ?? [])
      .map((at) => cells[at]?.trim())
      .find(Boolean) ?? '';
}

function mostly(values: readonly string[], test: (value: string) => unknown): boolean {
  return values.length > 0 && values.filter((value) => test(value)).length * 2 > values.length;
}
