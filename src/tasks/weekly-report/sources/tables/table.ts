import { adapt } from '../adapters/index.ts';
import { sortWeeks } from '../adapters/weeks.ts';
import { headingDate } from '../dates/roles.ts';
import type { Row, Table } from '../document.ts';
import type { Findings, Scope } from '../findings.ts';
import { bare, labelOf } from '../prose/label.ts';
import { statusOf } from '../prose/status.ts';
import { lastDay } from '../ticket.ts';
import { FIELDS } from '../words/columns.ts';
import { lookUp } from '../words/pattern.ts';
import { cellsOf, findHeader, type Header, sectionRole } from './header.ts';
import { type Sheet, type SortCell, sortRow } from './row.ts';

const filled = ({ cells }: Row): string[] => cells.map((cell) => cell.trim()).filter(Boolean);

export function sortTable(table: Table, outer: Scope, findings: Findings, sortCell: SortCell): void {
  const rows = table.rows.filter((row) => filled(row).length > 0);
  const adapted = adapt(rows, findings);
  if (!adapted && sortWeeks(rows, outer, findings, sortCell)) return;
  const form = !adapted && isForm(rows, findings);
  const header = adapted?.header ?? findHeader(rows, findings.headingTaught);
  const titles = [
    table.name ?? '',
    ...rows.slice(0, form ? 1 : Math.max(0, header.at)).map((row) => filled(row).join(' ')),
  ];
  const when = titles
    .map((title) => headingDate(title.slice(0, 200), findings.dates, outer.when)?.span)
    .findLast(Boolean);
  let scope: Scope = { ...outer, when: when ?? outer.when, role: sectionRole(table.name ?? '') ?? outer.role };
  if (when) findings.spans.push(when);
  if (form) {
    sortForm(rows, scope, findings, sortCell);
    return;
  }

  const body = rows.slice(header.at + 1);
  if (!adapted && isFigures(body, header)) return;
  const { fields, sections } = header;
  // A project's name can stand for its row, but not for a ticket.
  const nameless = !body.some((row) => cellsOf(row, header)('title')) || (header.borrowed && fields.key);
  if (fields.status && sections.length === 0 && body.length > 0 && header.at >= 0 && nameless && !table.rows[0]?.line) {
    findings.untitled = true;
    return;
  }
  const exported = lastDay(
    body.map((row) => cellsOf(row, header)('updated')),
    findings,
    scope.when,
  );
  const sheet: Sheet = { header, adapter: adapted?.adapter, findings, sortCell, exported };
  const repeated = rows[header.at]?.cells.join();
  for (const row of body) {
    const [only, second] = filled(row);
    const divider =
      only && !second && row.cells[0]?.trim() ? (findings.headingTaught(only) ?? sectionRole(only)) : undefined;
    if (divider) scope = { ...scope, role: divider };
    else if (scope.role !== 'noise' && row.cells.join() !== repeated) sortRow(row, scope, sheet);
  }
}

/** Measurements, with a name and numbers in each row, are no work even below "This week". */
function isFigures(body: readonly Row[], { at, fields }: Header): boolean {
  if (fields.status || fields.progress || fields.ticked || fields.key || fields.owner || fields.due || fields.date)
    return false;
  // A header of unknown names is still among the rows.
  const rows = body.slice(at < 0 ? 1 : 0, 20);
  return (
    rows.length > 0 &&
    rows.every((row) => {
      const values = filled(row).slice(1);
      return values.length >= 2 && values.every((value) => /^[-+$¥]?\d[\d,.]{0,15} ?[%a-z]{0,2}$/i.test(value));
    })
  );
}

/** A form has its headings down the first column: "This week | …", "Next week | …". */
function isForm(rows: readonly Row[], { headingTaught }: Findings): boolean {
  const roles = rows.slice(0, 40).flatMap((row) => {
    const [name = '', value = '', ...more] = filled(row);
    return value && more.length === 0 && !labelOf(value) && !statusOf(value)
      ? (headingTaught(name) ?? sectionRole(name) ?? [])
      : [];
  });
  return (
    new Set(roles).size >= 2 &&
    !rows.slice(0, 3).some((row) => filled(row).some((cell) => lookUp(FIELDS, bare(cell)) === 'status'))
  );
}

function sortForm(rows: readonly Row[], outer: Scope, { headingTaught }: Findings, sortCell: SortCell): void {
  let scope = outer;
  for (const row of rows) {
    const [name = '', ...values] = filled(row);
    const role = headingTaught(name) ?? sectionRole(name);
    const field = lookUp(FIELDS, bare(name));
    if (role) for (const value of values) sortCell(value, { ...scope, role, place: row });
    else if (field === 'author' || field === 'owner') scope = { ...scope, owner: values[0] };
    else if (field === 'project') scope = { ...scope, project: values[0] };
  }
}
