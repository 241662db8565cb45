import { addDays, daysBetween, nearest } from '../days.ts';
import type { SortedFile, Span } from './entry.ts';

const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);

/** Lets the files beside one supply its missing years: those in its own folder first, then all. */
export function settleYears(files: readonly SortedFile[]): SortedFile[] {
  const latest = new Map<string | undefined, string>();
  for (const { file, dates } of files) {
    for (const { to, or, yearless } of dates) {
      if (or || yearless) continue;
      for (const scope of [folderOf(file), undefined]) if (to > (latest.get(scope) ?? '')) latest.set(scope, to);
    }
  }
  return files.map((sorted) => {
    const anchor = latest.get(folderOf(sorted.file)) ?? latest.get(undefined);
    if (!anchor) return sorted;
    const settle = <Line extends { when?: Span }>(line: Line): Line =>
      line.when?.yearless ? { ...line, when: withYear(line.when, anchor) } : line;
    return {
      ...sorted,
      dates: inOrder(sorted.dates.map((span) => (span.yearless ? withYear(span, anchor) : span))),
      items: sorted.items.map(settle),
      leftovers: sorted.leftovers?.map(settle),
    };
  });
}

function withYear({ from, to, or }: Span, anchor: string): Span {
  // Looking back from the anchor, so that a guessed year doesn't become the latest week by months.
  const moved = nearest(Number(from.slice(5, 7)), Number(from.slice(8)), addDays(anchor, -150)) ?? from;
  return { from: moved, to: addDays(moved, daysBetween(from, to)), ...(or && { or: withYear(or, anchor) }) };
}

/** Oldest first, each once. */
export function inOrder(spans: readonly Span[]): Span[] {
  const distinct = new Map(spans.map((span) => [`${span.to} ${span.from}`, span]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, span]) => span);
}
