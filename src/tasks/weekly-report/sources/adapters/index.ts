import type { Row } from '../document.ts';
import type { Findings } from '../findings.ts';
import { type Column, findHeader, type Header, nameOf, SEARCHED_ROWS } from '../tables/header.ts';
import type { TableAdapter } from './adapter.ts';
import { jira } from './jira.ts';
import { linear } from './linear.ts';
import { risks } from './risks.ts';
import { zentao } from './zentao.ts';

const ADAPTERS = [zentao, jira, linear, risks];

/** The adapter that knows one of the top rows as its header, and the columns as it names them. */
export function adapt(
  rows: readonly Row[],
  { headingTaught }: Findings,
): { header: Header; adapter: TableAdapter } | undefined {
  for (const [at, { cells }] of rows.slice(0, SEARCHED_ROWS).entries()) {
    // Most rows are data, and finding a cell's name costs more than seeing that it has none.
    const names = cells.map((cell) => (cell.length > 60 || /^[^(（]*\d/.test(cell) ? '' : nameOf(cell)));
    // A sentence in a row of data may hold the same words.
    const adapter = ADAPTERS.find(({ fits }) =>
      fits((pattern) => names.some((name) => name.length <= 25 && pattern.test(name))),
    );
    if (!adapter) continue;
    const header = findHeader(rows, headingTaught, at);
    for (const [column, pattern] of Object.entries(adapter.columns)) {
      const found = [...names.keys()].filter((index) => pattern.test(names[index] ?? ''));
      if (found.length > 0) header.fields[column as Column] = found;
      if (found.length > 0 && column === 'title') header.borrowed = false;
    }
    if (header.fields.title) return { header: { ...header, sections: [] }, adapter };
  }
  return undefined;
}
