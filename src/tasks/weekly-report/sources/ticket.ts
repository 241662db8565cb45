// How a row of a tracker or a table becomes an entry, whichever adapter read it.
import { daysBetween } from '../days.ts';
import type { Section, Span } from '../entries/entry.ts';
import type { Ticket } from './document.ts';
import type { Findings, Scope } from './findings.ts';
import { lookUp } from './words/pattern.ts';
import { BACKLOG, DEFECT, PRIORITIES } from './words/priorities.ts';

/** An open ticket that nobody has touched for longer than this is no longer news. */
const STILL_OPEN_DAYS = 28;

/** `exported` is the last day on which any ticket of its source changed. */
export function addTicket(ticket: Ticket, outer: Scope, exported: string, findings: Findings): void {
  const {
    title,
    place,
    quote = title,
    status,
    sprint,
    owner,
    email,
    key,
    url,
    labels,
    repo,
    closes,
    reverts,
    bot,
  } = ticket;
  const taught = findings.statusTaught(status);
  const state = taught ?? ticket.state;
  if (state === 'dropped') return;
  const priority = [ticket.priority ?? '', ...(labels ?? [])].map((word) => lookUp(PRIORITIES, word)).find(Boolean);
  const waiting = !taught && (state === 'next' || state === 'open');
  const unplanned = waiting && !sprint && !ticket.due && outer.role !== 'next';
  const severe = waiting && priority === 2 && labels?.some((label) => DEFECT.test(label));
  const backlog = unplanned && !severe && (BACKLOG.test(status) || (ticket.planned && !owner));
  const section = severe ? 'risks' : state === 'open' ? 'next' : state;

  const written = [...(section === 'done' ? (ticket.finished ?? []) : []), ...ticket.changed].filter(Boolean);
  const dates = datesOf(section, written, ticket.due, outer, exported, findings);
  const unread =
    dates.when || dates.due ? undefined : written.find((cell) => /\d.*\d.*\d.*\d/.test(cell) && !/^0000/.test(cell));
  const doubt = backlog
    ? undefined
    : !section && status
      ? 'status'
      : section && unread
        ? 'date'
        : ticket.unsure
          ? 'verb'
          : undefined;
  const said = doubt === 'date' ? unread : status;
  const basis = ticket.basis ?? 'status';
  const known = {
    owner,
    email,
    key,
    url,
    ...dates,
    basis,
    said: said?.slice(0, 60),
    priority,
    labels,
    repo,
    closes,
    reverts,
    bot,
  };
  findings.add(
    { section, text: title, place, quote, known, doubt, backlog },
    { ...outer, project: ticket.project || outer.project },
  );
}

function datesOf(
  section: Section | undefined,
  written: string[],
  deadline: string | undefined,
  scope: Scope,
  exported: string,
  { dates }: Findings,
): { when?: Span | undefined; due?: string | undefined } {
  let when: Span | undefined;
  for (const cell of written) when ??= dates.inCell(cell, scope.when);
  if (section === 'done') return { when };
  const due = dates.inCell(deadline ?? '', scope.when)?.to;
  if (!when) return { due };
  // An open row's date that lies ahead is its deadline.
  if (!exported && when.from > (scope.when?.to ?? dates.today)) return { due: due ?? when.to };
  const current = section !== 'next' && exported > when.to && daysBetween(when.to, exported) <= STILL_OPEN_DAYS;
  return { when: current && !when.or ? { from: when.from, to: exported } : when, due };
}

/** The last of these days, or '' if none can be read. */
export function lastDay(cells: Iterable<string>, { dates }: Findings, near?: Span): string {
  let last = '';
  for (const cell of cells) {
    const span = dates.inCell(cell, near);
    if (span && !span.or && span.to > last) last = span.to;
  }
  return last;
}
