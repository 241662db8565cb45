import { parse } from 'csv-parse/sync';
import type { Block } from '../document.ts';
import { Unreadable } from './unreadable.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

/** The right delimiter splits most rows into the same number of cells; one that is only punctuation does not. */
function evenness(sample: string, delimiter: string): number {
  const rows: string[][] = parse(sample, { ...LENIENT, delimiter, to: 50, skip_records_with_error: true });
  const widths = new Map<number, number>();
  for (const { length } of rows) if (length > 1) widths.set(length, (widths.get(length) ?? 0) + 1);
  return Math.max(0, ...[...widths].map(([width, times]) => times + 1 - 1 / width));
}

function delimiterOf(text: string): string {
  const fits = DELIMITERS.map((delimiter) => evenness(text.slice(0, 64 * 1024), delimiter));
  return DELIMITERS[fits.indexOf(Math.max(...fits))] ?? ',';
}

/** Rows are numbered as a spreadsheet shows them: empty ones count, and a cell of several lines is in one row. */
export function readCsv(text: string): Block[] {
  const declared = /^"?sep=(.)"?[,;\t]*\n/i.exec(text);
  const body = text.slice(declared?.[0].length ?? 0);
  const options = { ...LENIENT, delimiter: declared?.[1] ?? delimiterOf(body) };
  // `a, "b, c"` has its quotes after a space. Trimming would eat the tabs between empty cells.
  const ltrim = options.delimiter !== '\t' && body.includes(`${options.delimiter} "`);
  let records: string[][];
  try {
    records = parse(body, { ...options, ltrim });
  } catch (error) {
    const { code, records: before } = error as { code?: string; records?: number };
    if (code !== 'CSV_QUOTE_NOT_CLOSED') throw error;
    throw new Unreadable('corrupt', `a quotation mark in row ${(before ?? 0) + 1} is never closed`);
  }
  return [{ kind: 'table', rows: records.map((cells, index) => ({ row: index + 1, cells })) }];
}

/** What Excel saves as "Text" or "Unicode Text": most lines have the same number of tabs, between words. */
export function isTabbedTable(text: string): boolean {
  const sample = text.slice(0, 64 * 1024);
  const lines = sample.split('\n').filter((line) => line.trim());
  const tabbed = lines.filter((line) => /^[^\t]*[\p{L}"][^\t]*\t+[^\t]/u.test(line)).length;
  return tabbed > lines.length * 0.6 && evenness(sample, '\t') >= Math.max(2, Math.min(lines.length, 50) * 0.6);
}
