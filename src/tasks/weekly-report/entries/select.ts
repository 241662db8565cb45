// Which entries belong to the period, and which of those are too unsure to state.
import type { Days } from '../days.ts';
import type { Entry, Leftover, SortedFile } from './entry.ts';
import { isInPeriod, overlaps } from './period.ts';

/** With `all`, every entry counts. Otherwise there is no period only if nothing has a date. */
export type Scope = { period: Days | undefined; all: boolean };

export interface Selection {
  sorted: SortedFile;
  entries: Entry[];
  leftovers: Leftover[];
  /** How many of its entries are of other days. */
  others: number;
  /** It speaks only of other days. */
  outside: boolean;
  /** The order of day and month decides whether something in it belongs to the period. */
  ambiguous: boolean;
}

/** An undated line under "Week 3", in a file that goes on to "Week 4", is old work too. */
function belongs(line: Leftover, { period, all }: Scope): boolean | 'perhaps' {
  if (all || line.earlier) return all;
  const usual = isInPeriod(line, period);
  return !line.when?.or || usual === isInPeriod({ ...line, when: line.when.or }, period) ? usual : 'perhaps';
}

export function select(sorted: SortedFile, scope: Scope): Selection {
  const entries: Entry[] = [];
  const leftovers = (sorted.leftovers ?? []).filter((line) => belongs(line, scope) === true);
  let others = 0;
  for (const entry of sorted.items) {
    const verdict = belongs(entry, scope);
    if (verdict === 'perhaps') {
      const { section, ...line } = entry;
      leftovers.push({ ...line, doubt: 'date-order', guess: section });
    } else if (verdict) entries.push(entry);
    else others++;
  }
  const { period } = scope;
  const { items, dates } = sorted;
  const outside =
    items.length > 0
      ? others === items.length && !leftovers.some(({ doubt }) => doubt)
      : period !== undefined && dates.length > 0 && !dates.some((span) => overlaps(span, period));
  const ambiguous = leftovers.some(({ doubt }) => doubt === 'date-order') || entries.some(({ when }) => when?.or);
  return { sorted, entries, leftovers, others, outside, ambiguous };
}
