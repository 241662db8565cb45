import type { Leftover, SortedFile } from '../entries/entry.ts';
import { LIMITS, type Problem } from './files/unreadable.ts';

/** Newest first, as far as the limits go, and then back in the order of the source. */
function newest<Line extends Leftover>(lines: Line[], most: number): Line[] {
  const day = (line: Line): string => line.when?.to ?? '9999';
  const ordered = lines.toSorted((a, b) => Number(day(a) < day(b)) - Number(day(a) > day(b)));
  const kept = new Set<Line>();
  let room = LIMITS.itemChars;
  for (const line of ordered.slice(0, most)) {
    room -= JSON.stringify(line).length;
    if (room < 0) break;
    kept.add(line);
  }
  return lines.filter((line) => kept.has(line));
}

/** As much of one source as a step may store. Lines that are only counted give way to those that need a look. */
export function withinLimits(all: SortedFile): { sorted: SortedFile; problem?: Problem } {
  const doubted = all.leftovers?.filter(({ doubt }) => doubt) ?? [];
  const items = newest(all.items, LIMITS.items);
  const checks = newest(doubted, LIMITS.leftovers);
  const leftovers = [...checks, ...newest(all.leftovers?.filter(({ doubt }) => !doubt) ?? [], LIMITS.leftovers)];
  const left = all.items.length - items.length + doubted.length - checks.length;
  return {
    sorted: { ...all, items, ...(all.leftovers && { leftovers }) },
    ...(all.untitled && { problem: { reason: 'no-titles' } }),
    ...(left > 0 && { problem: { reason: 'too-many-items', detail: String(left) } }),
  };
}
