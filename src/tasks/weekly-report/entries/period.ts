import { invalid } from '../../../base/errors.ts';
import { addDays, type Days, daysBetween, weekAround, weekName, weekNamed } from '../days.ts';
import type { Entry, SortedFile } from './entry.ts';

type Period = Partial<Days> & { week?: string };

const refusal = (field: string, message: string, remedy: string): Error =>
  invalid([{ path: [field], message }], remedy, 'input');

/** Turns every period but `latest` and `all`, which only the materials can settle, into days. */
export function pinPeriod({ week, from, to }: Period, today: string): Period {
  if (from || to) {
    if (week) throw refusal('week', 'cannot be given together with from and to', 'Give week, or from and to.');
    if (!from || !to) throw refusal(from ? 'to' : 'from', 'is missing', 'Give both from and to, or week alone.');
    if (from > to) throw refusal('from', `${from} is after ${to}`, 'Give the earlier day as from.');
    return { from, to };
  }
  if (!week || week === 'latest' || week === 'all') return { week: week ?? 'latest' };
  const name = week === 'this' ? weekName(today) : week === 'last' ? weekName(addDays(today, -7)) : week;
  const days = weekNamed(name);
  if (!days)
    throw refusal('week', `${name.slice(0, 4)} has no week ${name.slice(6)}`, 'Name an ISO week of that year.');
  return { week: name, ...days };
}

/** Another team's week, such as Friday to Thursday. It belongs to the week that holds most of it, not to two. */
const isWeekLong = ({ from, to }: Days): boolean => [5, 6, 7].includes(daysBetween(from, to));
const decidingDay = (span: Days): string => (isWeekLong(span) ? addDays(span.from, 3) : span.to);

/** The latest week with something to report. One still to come, or an ambiguous date's, is taken only if there is no other. */
export function latestWeek(files: SortedFile[], today: string): Days | undefined {
  const dated = files.flatMap(({ items }) =>
    items.flatMap(({ when, source }) => (when && !when.or ? [source.row ? when.to : decidingDay(when)] : [])),
  );
  const days = [...new Set(dated.length > 0 ? dated : files.flatMap(({ dates }) => dates.map(decidingDay)))].sort();
  const last = weekAround(today).to;
  const day = days.findLast((candidate) => candidate <= last) ?? days.at(-1);
  return day ? weekAround(day) : undefined;
}

export const overlaps = (span: Days, period: Days): boolean => span.from <= period.to && span.to >= period.from;

/** Undated items count in every period. */
export function isInPeriod({ when, source }: Pick<Entry, 'when' | 'source'>, period: Days | undefined): boolean {
  if (!when || !period) return true;
  // A tracker's span is the life of an issue, and a week's length is then a coincidence.
  if (source.row || !isWeekLong(when) || daysBetween(period.from, period.to) < 6) return overlaps(when, period);
  const day = decidingDay(when);
  return overlaps({ from: day, to: day }, period);
}
