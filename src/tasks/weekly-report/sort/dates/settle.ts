import { addDays, daysBetween, nearest } from '../../days.ts';
import type { SortedFile, Span } from '../document.ts';

const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);

/** Lets the files beside one settle its `8/10/24` and its missing years: those in its own folder first, then all. */
export function settleDates(files: readonly SortedFile[]): SortedFile[] {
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
    // One file has one order, so its ambiguous dates are turned round together or not at all.
    const gap = (span: Span): number => Math.abs(daysBetween(anchor, withYear(span, anchor).from));
    const gain = sorted.dates.reduce(
      (sum, span) => (span.or ? sum + gap(span) - gap({ ...span, ...span.or }) : sum),
      0,
    );
    const settle = (span: Span): Span => withYear(gain > 0 ? { ...span, ...span.or } : span, anchor);
    return {
      ...sorted,
      dates: inOrder(sorted.dates.map(settle)),
      items: sorted.items.map((item) => (item.when ? { ...item, when: settle(item.when) } : item)),
    };
  });
}

function withYear({ from, to, yearless }: Span, anchor: string): Span {
  // Looking back from the anchor, so that a guessed year doesn't become the latest week by months.
  const moved = yearless && nearest(Number(from.slice(5, 7)), Number(from.slice(8)), addDays(anchor, -150));
  return moved ? { from: moved, to: addDays(moved, daysBetween(from, to)) } : { from, to };
}

/** Oldest first, each once. */
export function inOrder(spans: readonly Span[]): Span[] {
  const distinct = new Map(spans.map((span) => [`${span.to} ${span.from}`, span]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, span]) => span);
}
