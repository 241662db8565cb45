import type { TableAdapter } from '../adapters/adapter.ts';
import type { Row, Ticket } from '../document.ts';
import type { Findings, Scope } from '../findings.ts';
import { sortLine, speaks, wordCount } from '../prose/clauses.ts';
import { isBlank } from '../prose/noise.ts';
import { looseStatusOf, statusOf, takeMarker } from '../prose/status.ts';
import { addTicket } from '../ticket.ts';
import type { Role } from '../words/headings.ts';
import { type Status, YES } from '../words/statuses.ts';
import { type Cell, cellsOf, type Header } from './header.ts';

/** Sorts the text of a cell as notes of their own. */
export type SortCell = (text: string, scope: Scope) => void;

export interface Sheet {
  header: Header;
  adapter: TableAdapter | undefined;
  /** The last day on which any row changed, which is about when it was exported. */
  exported: string;
  findings: Findings;
  sortCell: SortCell;
}

/** The row as any table has it. */
function ticketOf(row: Row, cell: Cell, header: Header): Ticket {
  const { fields } = header;
  const person = cell(fields.owner ? 'owner' : 'author')
    .slice(0, 100)
    .replace(/(?<!\w)@/g, '');
  const url = /^https?:\S+$/.test(cell('url')) ? cell('url') : undefined;
  return {
    title: cell('title'),
    place: row,
    status: cell('status') || cell('progress'),
    state: statusOfRow(cell, header),
    owner: isBlank(person) || /^(?:unassigned|未指派|未分配)$/i.test(person) ? undefined : person,
    project: cell('project', 'team').slice(0, 100),
    key: /^(?:[A-Z][A-Z\d]*-|#)\d+$/.exec(url ? cell('key').replace(/^(?=\d)/, '#') : cell('key'))?.[0],
    url,
    priority: cell('priority'),
    labels: fields.labels?.flatMap(
      (at) =>
        row.cells[at]
          ?.slice(0, 200)
          .split(/ ?[,;] ?/)
          .filter(Boolean) ?? [],
    ),
    sprint: cell('sprint'),
    planned: Boolean(fields.owner && fields.sprint),
    finished: [cell('finished'), cell('date')],
    changed: [cell('updated'), cell('date'), cell('created')],
    due: cell('due'),
  };
}

export function sortRow(row: Row, outer: Scope, { header, adapter, exported, findings, sortCell }: Sheet): void {
  const { fields, sections } = header;
  const cell = cellsOf(row, header);
  const ticket = ticketOf(row, cell, header);
  if (adapter) {
    if (!isBlank(ticket.title)) addTicket({ ...ticket, ...adapter.read(cell, ticket) }, outer, exported, findings);
    return;
  }
  const status = findings.statusTaught(ticket.status) ?? ticket.state;
  if (status === 'dropped') return;
  const scope: Scope = {
    ...outer,
    owner: ticket.owner ?? outer.owner,
    project: ticket.project || outer.project,
    place: outer.place ?? row,
  };
  const inCell: Scope = { ...scope, when: findings.dates.inCell(cell('date', 'updated'), outer.when) ?? scope.when };

  // "Risk | Owner | Status" and "Action | Owner | Due" list one kind of thing, one to a row.
  const lead = !fields.title && (status || (sections.length === 1 && fields.due)) ? sections[0] : undefined;
  for (const { column, role } of sections) {
    if (column !== lead?.column)
      sortCell(row.cells[column] ?? '', { ...inCell, role, topic: cell('title') || undefined });
  }
  const title = lead ? (row.cells[lead.column]?.trim() ?? '') : cell('title');
  // In minutes kept as a table, the title is the topic and the news is in the notes beside it.
  const minutes = !lead && !status && !fields.status && !fields.key && !fields.due && scope.role === 'neutral';
  if (minutes && cell('note') && !notedStatus(cell) && !takeMarker(title).status && !speaks(title, 'neutral')) {
    sortCell(cell('note'), { ...inCell, topic: title.slice(0, 120) });
    return;
  }
  if (isBlank(title) || (!lead && !status && sections.length > 0 && scope.role === 'neutral')) return;
  if (!lead && !status && !cell('status') && !fields.key && !fields.due && !fields.note) {
    sortCell(title, inCell);
    return;
  }

  const marked = takeMarker(title);
  // Owners and deadlines, with no status, are a list of things to do.
  const assigned = scope.role === 'neutral' && fields.owner && fields.due && !fields.status;
  const role = lead?.role ?? (assigned ? 'goals' : scope.role);
  const state = stateOf(status ?? marked.status, role, marked.text, cell);
  const text = cell('subject') ? `${cell('subject')}: ${marked.text}` : marked.text;
  const basis = status ? 'status' : marked.status ? 'marker' : role === 'neutral' ? 'verb' : 'heading';
  // A task that was due before the notes were written, and has no status, may be long done.
  const due =
    state === 'next' && role === 'goals' && !status ? findings.dates.inCell(cell('due'), scope.when)?.to : undefined;
  const unsure = due !== undefined && scope.when !== undefined && due <= scope.when.to;
  addTicket({ ...ticket, title: text, quote: title, state, basis, unsure }, scope, exported, findings);
}

function notedStatus(cell: Cell): Status | undefined {
  return statusOf(cell('note').split(/[.,。，]/, 1)[0] ?? '');
}

function statusOfRow(cell: Cell, { fields }: Header): Status | undefined {
  if (statusOf(cell('resolution')) === 'dropped') return 'dropped';
  const stated = looseStatusOf(cell('status'));
  // Asana leaves a finished task in whichever column it was.
  if (
    /\d/.test(cell('finished')) &&
    fields.created &&
    !fields.resolution &&
    !fields.category &&
    (!stated || stated === 'open')
  )
    return 'done';
  if (stated && stated !== 'open') return stated;
  const progress = cell('progress').replace(/^(\d+),(?=\d\d?\b)/, '$1.');
  // A spreadsheet stores 60% as 0.6.
  const percent = /^(?:0?\.\d+|1(?:\.0+)?)$/.test(progress) ? `${Math.round(Number(progress) * 100)}` : progress;
  const share = statusOf(/^\d+$/.test(percent) ? `${percent}%` : percent);
  if (fields.ticked)
    return YES.test(cell('ticked')) || statusOf(cell('ticked')) === 'done' ? 'done' : (share ?? 'open');
  return share ?? stated ?? (fields.finished && fields.created && !fields.status ? 'open' : undefined);
}

/** A status that is a sentence is read as one. One that is a word which nobody knows is left to the author. */
function stateOf(status: Status | undefined, role: Role, title: string, cell: Cell): Status | undefined {
  if (status === 'dropped') return status;
  if (role === 'decisions' && (status === 'done' || !status)) return role;
  if (role === 'risks' && status !== 'done') return role;
  if (status === 'open') return role === 'in_progress' ? role : status;
  // Under "Next week", 100% is a target.
  if (status) return role === 'next' && !cell('status', 'ticked') && cell('progress') ? role : status;
  if (cell('status'))
    return wordCount(cell('status')) > 3
      ? sortLine(cell('status'), role === 'next' ? 'goals' : 'neutral')[0]?.section
      : undefined;
  const noted = notedStatus(cell);
  if (noted) return stateOf(noted, role, title, cell);
  return sortLine(title, role)[0]?.section ?? sortLine(cell('note'), 'neutral')[0]?.section;
}
