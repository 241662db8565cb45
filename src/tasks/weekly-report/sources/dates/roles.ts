// Which of the dates in a line says when it was written, or when its work was done.

import type { Span } from '../../entries/entry.ts';
import { CHANGELOG_TITLE, TITLE } from '../words/headings.ts';
import type { DateReader, Found } from './reader.ts';
import { WEEKDAY } from './weekdays.ts';

const CLOCK =
  /T?\d\d?[:：]\d\d(?::\d\d)?|\b\d\d? ?[ap]m\b|\b(?:[ap]m|utc|gmt|[pecm][sd]?t|cest|at|week of|week ending)\b|[上下]午|晚上?|^\W*(?:从|from\b)/gi;
const DEADLINE =
  /(?:\b(?:by|due|until|before|deadline|eta|target(?:ing)?|for)(?: date| on)?|截止(?:日期|时间)?[至到]?|预计|⏰)[:： ]{0,2}(?:[a-z]+day,? )?$/i;
const VERSION = /(?:\bv|version|release|sprint|版本|议程|agenda) ?$/i;

/** The letters left when a date, its weekday and its time are taken out. */
function beside(text: string, { start, end }: Found): string {
  return `${text.slice(0, start)} ${text.slice(end, end + 200)}`
    .replace(WEEKDAY, '')
    .replace(CLOCK, '')
    .replace(/[^\p{L}]/gu, '');
}

export function isDeadline(text: string, date: Found): boolean {
  return (
    DEADLINE.test(text.slice(Math.max(0, date.start - 30), date.start)) ||
    /^ ?(?:之?前|截止)/.test(text.slice(date.end, date.end + 4))
  );
}

/** The date of a heading, a title or a file's name, and whether the line is that date alone. */
export function headingDate(text: string, dates: DateReader, near?: Span): (Found & { alone: boolean }) | undefined {
  for (const date of dates.find(text, near).sort((a, b) => Number(a.doubtful) - Number(b.doubtful))) {
    const alone = beside(text, date) === '';
    const before = text.slice(0, date.start);
    if (isDeadline(text, date) && !alone && !/for $/i.test(before)) continue;
    // "The outage of 3 September and its causes" is about that day, and was not written on it.
    const inside = /\b(?:of|on|from|since|the) $/i.test(before) && !TITLE.test(text);
    if (inside && near) continue;
    if (date.doubtful) {
      const titled =
        (TITLE.test(text.replaceAll('_', ' ')) || text.search(WEEKDAY) >= 0) && !CHANGELOG_TITLE.test(text);
      const numbering = date.start === 0 && /^\d\.\d\b/.test(text) && text.search(WEEKDAY) < 0;
      const range = date.span.from !== date.span.to;
      if (VERSION.test(before) || !(alone || range || (titled && !numbering))) continue;
    }
    return { ...date, alone };
  }
  return undefined;
}

/** The date that an item gives itself: one that opens it, stands alone in brackets, or follows "on" in finished work. */
export function itemDate(text: string, finished: boolean, dates: DateReader, near?: Span): Span | undefined {
  return dates.find(text, near).find((date) => {
    const before = text.slice(0, date.start).replace(WEEKDAY, '');
    const after = text.slice(date.end, date.end + 12);
    if (isDeadline(text, date)) return false;
    const opens = !/[\p{L}\p{N}]/u.test(before);
    if (date.doubtful) {
      const slashed = text.slice(date.start, date.end).includes('/');
      return opens
        ? /^[\]】)）]|^ ?[:：]/.test(after) || (slashed && /^ [-–—]/.test(after))
        : slashed && finished && /\bon $/i.test(before);
    }
    if (opens || (/[(（[【] ?$/.test(before) && /^ ?[)）\]】]/.test(after))) return true;
    return (
      finished &&
      /(?:\b(?:on|done|completed|finished|merged|released|shipped|closed|resolved|fixed)[,: ]{1,3}|[于在✅] ?| [-–—] )$/i.test(
        before,
      )
    );
  })?.span;
}
