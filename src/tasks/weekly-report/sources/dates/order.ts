// Whether a file writes the day or the month first.
import { dayOf } from '../../days.ts';
import { findWritten, type Written } from './forms.ts';
import { weekdayIn } from './weekdays.ts';

export interface Survey {
  /** Undefined if nothing in the file settles it. */
  dayFirst: boolean | undefined;
  /** Its first date that leaves nothing open. */
  anchor: string | undefined;
  /** The year of its first date that leaves only the order open. */
  year: number | undefined;
}

const DAY_FIRST = /\b(?:dd?[-/.]mm?|tt\.mm)[-/.][yj]{2}|\bdd\/mm\b(?<![-/.]dd\/mm)/i;
const MONTH_FIRST = /\bmm?[-/.]dd?[-/.]yy|\bmm\/dd\b(?<![-/.]mm\/dd)/i;

/** The two ways to read `3/11/2026`, whichever way findWritten took it. */
function readings(
  { year = 0, month, day, start, end }: Written,
  text: string,
): [dayFirst?: string, monthFirst?: string] {
  const [first, second] = text.slice(start, end).includes('.') ? [day, month] : [month, day];
  return [dayOf(year, second, first), dayOf(year, first, second)];
}

/** A day past 12 settles it, as do a heading such as dd/mm/yyyy, a weekday beside a date, and the same day spelt out. */
export function survey(texts: Iterable<string>): Survey {
  const certain = new Set<string>();
  const open: ReturnType<typeof readings>[] = [];
  const votes = { dayFirst: 0, monthFirst: 0 };
  const vote = (dayFirst: boolean, monthFirst: boolean): void => {
    votes.dayFirst += Number(dayFirst && !monthFirst);
    votes.monthFirst += Number(monthFirst && !dayFirst);
  };
  let year: number | undefined;
  for (const text of texts) {
    if (text.length <= 100) vote(DAY_FIRST.test(text), MONTH_FIRST.test(text));
    for (const date of findWritten(text)) {
      // `25/10` alone on a line settles the order too.
      if (date.doubtful && (!date.swappable || text.length > date.end - date.start + 12)) continue;
      if (date.swappable && date.day <= 12) {
        const both = readings(date, text);
        const weekday = weekdayIn(text.slice(Math.max(0, date.start - 12), date.end + 13));
        const [a, b] = both.map((day) => day !== undefined && (new Date(day).getUTCDay() + 6) % 7 === weekday);
        vote(Boolean(a), Boolean(b));
        open.push(both);
        year ??= date.year;
        continue;
      }
      if (date.swappable) votes[Number.parseInt(text.slice(date.start), 10) > 12 ? 'dayFirst' : 'monthFirst']++;
      const day = date.year && dayOf(date.year, date.month, date.day);
      if (day) certain.add(day);
    }
  }
  if (votes.dayFirst + votes.monthFirst === 0)
    for (const [a = '', b = ''] of open) vote(certain.has(a), certain.has(b));
  // A file that has both orders is settled by neither.
  const dayFirst = votes.dayFirst > 0 === votes.monthFirst > 0 ? undefined : votes.dayFirst > 0;
  return { dayFirst, anchor: certain.values().next().value, year };
}
