// A sheet with a row for each person or project, and a column for each week or day.
import { addDays, daysBetween, weekNamed, yearOf } from '../../days.ts';
import type { Span } from '../../entries/entry.ts';
import type { DateReader } from '../dates/reader.ts';
import { headingDate } from '../dates/roles.ts';
import type { Row } from '../document.ts';
import type { Findings, Scope } from '../findings.ts';
import { bare } from '../prose/label.ts';
import { namesIn } from '../prose/people.ts';
import { statusOf } from '../prose/status.ts';
import { addTicket } from '../ticket.ts';
import { FIELDS } from '../words/columns.ts';
import { lookUp } from '../words/pattern.ts';

type Week = Pick<Scope, 'when' | 'earlier'> & { column: number };

const NUMBERED = /^(?:(?:week|wk|w|cw|kw) ?(\d\d?)|第 ?(\d\d?) ?周)$/i;

function weeksIn({ cells }: Row, dates: DateReader, near: Span | undefined): Week[] {
  const dated = cells.flatMap((cell, column) => {
    const when = cell.length <= 50 ? headingDate(cell, dates, near)?.span : undefined;
    return when ? [{ column, when }] : [];
  });
  // Days that lie a week apart each stand for their working week.
  const weekly = dated
    .slice(1)
    .every(({ when }, at) => Math.abs(daysBetween(dated[at]?.when.from ?? '', when.from)) === 7);
  const widen = (when: Span): Span =>
    weekly && when.from === when.to && new Date(when.to).getUTCDay() === 1
      ? { ...when, to: addDays(when.to, 4) }
      : when;
  if (dated.length > 1) return dated.map(({ column, when }) => ({ column, when: widen(when) }));

  const numbered = cells.flatMap((cell, column) => {
    const [, english, chinese] = NUMBERED.exec(cell.trim()) ?? [];
    return english || chinese ? [{ column, number: Number(english ?? chinese) }] : [];
  });
  // Weeks that are counted from 1 are a project's own, and no calendar's.
  if (numbered[0]?.number === 1) return numbered.map(({ column }) => ({ column, earlier: true }));
  const anchor = near?.to ?? dates.today;
  return numbered.map(({ column, number }) => {
    const named = [0, 1].map((back) => weekNamed(`${yearOf(anchor) - back}-W${String(number).padStart(2, '0')}`));
    return { column, when: named.find((days) => days && daysBetween(anchor, days.from) < 120) };
  });
}

/** False if the rows are not such a sheet. */
export function sortWeeks(
  rows: readonly Row[],
  outer: Scope,
  findings: Findings,
  sortCell: (text: string, scope: Scope) => void,
): boolean {
  const at = rows.slice(0, 5).findIndex((row) => weeksIn(row, findings.dates, outer.when).length > 1);
  const head = rows[at];
  if (!head) return false;
  const weeks = weeksIn(head, findings.dates, outer.when);
  const body = rows.slice(at + 1);
  const isFilled = ({ column }: Week): boolean => body.some(({ cells }) => cells[column]?.trim());
  // In a list of tasks, the first row's dates have more dates below them.
  const below = body
    .slice(0, 20)
    .flatMap(({ cells }) => weeks.map(({ column }) => cells[column]?.trim() ?? '').filter(Boolean));
  const worded = below.filter(
    (cell) => statusOf(cell) || (/\p{L}/u.test(cell) && !(cell.length <= 50 && findings.dates.find(cell)[0])),
  );
  if (worded.length * 2 <= below.length) return false;
  delete weeks.findLast(isFilled)?.earlier;

  const others = [...head.cells.keys()].filter((column) => !weeks.some((week) => week.column === column));
  const fieldOf = (column: number) => lookUp(FIELDS, bare(head.cells[column] ?? ''));
  for (const row of body) {
    const named = others
      .map((column) => ({ field: fieldOf(column), value: row.cells[column]?.trim() ?? '' }))
      .filter(({ value }) => value);
    const person = named.find(
      ({ field, value }) => field === 'owner' || field === 'author' || (!field && namesIn(value)),
    );
    const subject = named
      .find((each) => each !== person && each.field !== 'key' && /\p{L}/u.test(each.value))
      ?.value.slice(0, 120);
    for (const { column, when, earlier } of weeks) {
      const cell = row.cells[column]?.trim() ?? '';
      const scope: Scope = {
        ...outer,
        when: when ?? outer.when,
        earlier,
        owner: person?.value,
        place: outer.place ?? row,
      };
      const state = statusOf(cell);
      if (state && subject)
        addTicket({ title: subject, place: row, status: cell, state, changed: [] }, scope, '', findings);
      else if (!state)
        sortCell(cell, {
          ...scope,
          project: subject,
          role: when && when.from > findings.dates.today ? 'next' : 'worked',
        });
    }
  }
  return true;
}
