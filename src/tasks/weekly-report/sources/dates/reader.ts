import { addDays, dayOf, dayReader, daysBetween, nearest, yearOf } from '../../days.ts';
import type { Span } from '../../entries/entry.ts';
import { findWritten, type Written } from './forms.ts';
import { survey } from './order.ts';

export interface Found {
  span: Span;
  start: number;
  end: number;
  doubtful: boolean;
}

const RANGE =
  /^(?: ?\(?(?:[A-Z][a-z]{2,8}|周.|星期.)\)?)? ?(?:[-–—~～_→]{1,2}|->|to|through|until|至|到) ?(?:[A-Z][a-z]{2,8},? )?$/;
const WEEK_FROM = /(?:week[-_ ](?:of|starting|beginning|commencing)|w\/c)[-_:, ]{0,3}(?:[a-z]+day,? )?$/i;
const WEEK_TO = /(?:week[-_ ]end(?:ing|ed)|w\/e)[-_:, ]{0,3}(?:[a-z]+day,? )?$/i;
/** A time with its zone. Without seconds or a name for the zone, `10:00-11:00` would be one. */
const ZONED =
  /^(?:T|,? )(\d\d?):(\d\d)(?:(?::\d\d(?:[.,]\d+)?)? ?(?:Z|UTC|GMT)(?![a-z])(?: ?([+-])(\d\d?):?(\d\d)?)?|:\d\d(?:[.,]\d+)? ?([+-])(\d\d):?(\d\d)?(?![\d:]))/;
/** A yearless date this close to today is this year's, whatever the files beside it say. */
const RECENT_DAYS = 60;

type Options = { file: string; today: string; timezone?: string; order?: 'day-first' | 'month-first' };

/** Reads the dates of one file, whose name and other dates settle missing years and the order of `8/10/24`. */
export class DateReader {
  readonly today: string;
  private readonly anchor: string | undefined;
  private readonly pathYear: number | undefined;
  private readonly dayFirst: boolean | undefined;
  private readonly dayAt: (ms: number) => string;

  constructor({ file, today, timezone = 'UTC', order }: Options, texts: Iterable<string>) {
    const { dayFirst, anchor, year } = survey([file, ...texts]);
    this.today = today;
    this.dayAt = dayReader(timezone);
    this.dayFirst = dayFirst ?? (order && order === 'day-first');
    this.anchor = anchor;
    this.pathYear = Number(/(?<!\d)20\d\d(?!\d)/.exec(file)?.[0]) || year;
  }

  /** The dates and ranges in a text. `near` is the date of the section that it stands in. */
  find(text: string, near?: Span): Found[] {
    const written = findWritten(text);
    const found: Found[] = [];
    for (let at = 0; at < written.length; at++) {
      const first = written[at] as Written;
      const second = written[at + 1];
      const range = second && RANGE.test(text.slice(first.end, second.start)) && this.range(first, second, near, text);
      const span = range || this.inZone(this.span(first, near, text), text.slice(first.end, first.end + 40));
      if (!span) continue;
      const before = text.slice(Math.max(0, first.start - 40), first.start);
      if (span.from === span.to && WEEK_FROM.test(before)) span.to = addDays(span.from, 4);
      else if (span.from === span.to && WEEK_TO.test(before)) span.from = addDays(span.to, -4);
      if (range) at++;
      found.push({
        span,
        start: first.start,
        end: range ? second.end : first.end,
        doubtful: Boolean(first.doubtful) && !(range && !second.doubtful),
      });
    }
    return found;
  }

  /** The date in a column of dates, where a bare number is a spreadsheet's count of days or a Unix time. */
  inCell(text: string, near?: Span): Span | undefined {
    const serial = /^[3-6]\d{4}(?:\.\d+)?$/.test(text) ? addDays('1899-12-30', Math.floor(Number(text))) : undefined;
    const unix = /^1\d{9}(?:\d{3}|\.\d+)?$/.test(text) ? this.dayAt(Number(text.slice(0, 10)) * 1000) : undefined;
    const day = serial ?? unix;
    return day ? { from: day, to: day } : this.find(text, near)[0]?.span;
  }

  /** An instant belongs to the day that it is in the report's zone. */
  private inZone(span: Span | undefined, after: string): Span | undefined {
    const [, hours, minutes, ...offset] = ZONED.exec(after) ?? [];
    if (!span || span.or || !hours) return span;
    const [sign, ahead = 0, more = 0] = offset.filter(Boolean);
    const minute = Number(hours) * 60 + Number(minutes) - (sign === '-' ? -1 : 1) * (Number(ahead) * 60 + Number(more));
    const day = this.dayAt(Date.parse(span.from) + minute * 60_000);
    return { ...span, from: day, to: day };
  }

  private range(first: Written, second: Written, near: Span | undefined, text: string): Span | undefined {
    const last = second.year && !first.year ? this.span(second, near, text) : undefined;
    const from = this.span(first, last ?? near, text);
    const to = last ?? (from && this.span(second, from, text));
    if (!from || !to) return undefined;
    // Of the ways to read two ambiguous dates, a report's period is the shortest that runs forward.
    const [best] = [from, from.or]
      .flatMap((a) => [to, to.or].flatMap((b) => (a && b && a.from <= b.to ? [{ from: a.from, to: b.to }] : [])))
      .sort((a, b) => daysBetween(a.from, a.to) - daysBetween(b.from, b.to));
    return best && daysBetween(best.from, best.to) <= 366
      ? { ...best, ...(from.yearless && { yearless: true }) }
      : undefined;
  }

  private span(date: Written, near: Span | undefined, text: string): Span | undefined {
    // Chinese never puts the day first.
    const chinese = !date.year && /\p{Script=Han}/u.test(text);
    const open = Boolean(date.swappable) && date.day <= 12 && date.day !== date.month && !chinese;
    // findWritten reads `3.4.2026` day first, as those who write dots do, and the others month first.
    const dotted = text.slice(date.start, date.end).includes('.');
    const swap = open && this.dayFirst !== undefined && this.dayFirst !== dotted;
    const usual = this.place(swap ? { ...date, month: date.day, day: date.month } : date, near);
    if (!usual || !open || this.dayFirst !== undefined) return usual;
    const other = this.place({ ...date, month: date.day, day: date.month }, near);
    if (!other) return usual;
    const soon = addDays(this.today, 31);
    const [likely, unlikely] = usual.from > soon && other.from <= soon ? [other, usual] : [usual, other];
    return { ...likely, or: { from: unlikely.from, to: unlikely.to } };
  }

  private place({ year, month, day, length = 0 }: Written, near: Span | undefined): Span | undefined {
    const anchor = near?.from ?? this.anchor;
    let from: string | undefined;
    let yearless = false;
    if (year) from = dayOf(year, month, day);
    else if (anchor) {
      from = nearest(month, day, anchor);
      yearless = Boolean(near?.yearless);
    } else if (this.pathYear) from = dayOf(this.pathYear, month, day);
    else {
      const limit = addDays(this.today, 14);
      from = [0, 1, 2, 3, 4]
        .map((back) => dayOf(yearOf(limit) - back, month, day))
        .find((each) => each && each <= limit);
      yearless = from !== undefined && daysBetween(from, this.today) > RECENT_DAYS;
    }
    return from ? { from, to: addDays(from, length), ...(yearless && { yearless }) } : undefined;
  }
}
