// Dates that stand apart from their section's heading: a `Date:` field, a sign-off, the heading before.

import { addDays } from '../../days.ts';
import type { Span } from '../../entries/entry.ts';
import type { DateReader } from '../dates/reader.ts';
import { headingDate } from '../dates/roles.ts';
import { FIELDS } from '../words/columns.ts';
import { lookUp } from '../words/pattern.ts';
import { bare, splitPrefix } from './label.ts';
import type { Node } from './outline.ts';

const SIGNED = /写于|记于|written on|posted on|last updated|^title:|^会议(?:主题|名称)/i;
const LATER_MEETING = /next|upcoming|下次/i;
const WEEK_NUMBER = /\b(?:week|wk|sprint) ?#?(\d{1,3})\b|第 ?(\d{1,3}|[一二三四五六七八九十]{1,3}) ?周/i;
const VERSION = /^\[?(?:v|version )?\d+\.\d+\.\d+|^(?:v|version )\d+\.\d+/i;

const textOf = ({ block }: Node): string => ('depth' in block ? block.text : '');

/** The date of a line that does nothing but date what is around it. */
export function stampOf(node: Node, dates: DateReader, near?: Span): Span | undefined {
  const text = textOf(node);
  if (node.block.kind === 'table') {
    const [name, value] =
      node.block.rows.slice(0, 8).find(({ cells }) => cells.length === 2 && isDateField(cells[0] ?? ''))?.cells ?? [];
    return name ? dates.find(value ?? '', near)[0]?.span : undefined;
  }
  if (text.length > 120) return undefined;
  if (node.head === 'label' || node.head === 'topic' || node.head === 'person') {
    const [below] = node.children;
    return below && isDateField(text) ? dates.find(textOf(below), near)[0]?.span : undefined;
  }
  if (node.children.length > 0 || !/\d/.test(text)) return undefined;
  const field = splitPrefix(text);
  if (field && isDateField(field.name)) return dates.find(/week/i.test(field.name) ? text : field.value, near)[0]?.span;
  const date = headingDate(text, dates, near);
  return date && (date.alone || (SIGNED.test(text) && text.length < 60)) ? date.span : undefined;
}

function isDateField(name: string): boolean {
  return name.length < 40 && lookUp(FIELDS, bare(name)) === 'date';
}

/** Gives each section its date, and returns the one that stands for them all, if there is just one. */
export function dateSections(
  nodes: Node[],
  dates: DateReader,
  near?: Span,
  dated = false,
): { stamp?: Span; several: boolean } {
  const found = nodes.map((node) => {
    if (node.label?.role === 'next' || (node.head && LATER_MEETING.test(textOf(node)))) return { several: false };
    const own = stampOf(node, dates, near);
    if (own) return { stamp: own, several: false, line: true };
    const inner = dateSections(node.children, dates, node.when ?? near, Boolean(node.when));
    if (node.when && inner.stamp && (node.when.yearless || node.when.or)) node.when = inner.stamp;
    return node.when ? { several: true } : inner;
  });
  const stamps = found.flatMap(({ stamp }) => stamp ?? []);
  const several = found.some((each) => each.several) || stamps.some(({ from }) => from !== stamps[0]?.from);
  // One date stands for its neighbours too, unless it is one week's among others, or starts a new day below a dated title.
  const source = found.findIndex(({ stamp }) => stamp);
  const own =
    weekNumber(nodes[source]) !== undefined && nodes.filter((node) => weekNumber(node) !== undefined).length > 1;
  const late = dated && nodes.slice(0, Math.max(0, source)).some(({ label }) => label && label.role !== 'noise');
  if (stamps[0] && !several && !own && !late) return { stamp: stamps[0], several };

  let running: Span | undefined;
  nodes.forEach((node, at) => {
    const { stamp, line } = found[at] as { stamp?: Span; line?: boolean };
    const when = node.when ?? stamp;
    // A dated line, or a dated heading with nothing below it, dates what follows.
    if (when)
      running =
        line || node.label?.role === 'noise' || node.children.length === 0 || node.head === 'date' ? when : undefined;
    if (when ?? running) node.when = when ?? (running as Span);
  });
  dateSeries(nodes);
  return { several: several || stamps.length > 0 };
}

/** "Week 10" without a date follows from "Week 9"; with no date at all, only the last week or version is news. */
function dateSeries(nodes: Node[]): void {
  const weeks = nodes.flatMap((node) => {
    const number = weekNumber(node);
    return number === undefined ? [] : [{ node, number }];
  });
  const last = weeks.reduce((most, { number }) => Math.max(most, number), 0);
  let known = weeks.find(({ node }) => node.when);
  for (const week of weeks) {
    const from = known?.node.when;
    if (from && known && known !== week && (!week.node.when || week.node.when === from)) {
      const days = 7 * (week.number - known.number);
      week.node.when = {
        from: addDays(from.from, days),
        to: addDays(from.to, days),
        ...(from.yearless && { yearless: true }),
      };
    } else if (week.node.when) known = week;
    else if (week.number < last) week.node.earlier = true;
  }
  const versions = nodes.filter((node) => node.head && VERSION.test(textOf(node)));
  for (const node of versions.slice(1)) if (!node.when) node.earlier = true;
}

function weekNumber(node: Node | undefined): number | undefined {
  const match =
    node?.head && node.label?.role !== 'next' && node.label?.role !== 'goals'
      ? WEEK_NUMBER.exec(textOf(node).slice(0, 200))
      : null;
  const text = match?.[1] ?? match?.[2];
  if (text === undefined) return undefined;
  if (/^\d/.test(text)) return Number(text);
  const digit = (letter = ''): number => (letter ? '一二三四五六七八九'.indexOf(letter) + 1 : 0);
  const [tens, ones] = text.split('十');
  return ones === undefined ? digit(tens) : (digit(tens) || 1) * 10 + digit(ones);
}
