import { unzipSync } from 'fflate';
import { DomUtils, parseDocument } from 'htmlparser2';
import readWorkbook from 'read-excel-file/node';
import type { Block, Row } from '../document.ts';
import { tidy } from './decode.ts';
import { checkOfficeFile } from './office.ts';

/** What the library leaves out. A merge is a range such as `B3:B7`. */
type Layout = { hidden: boolean; merges: string[] };

function layoutsOf(bytes: Buffer): Map<string | undefined, Layout> {
  const part = (path: string): Buffer => {
    const data = unzipSync(bytes, { filter: ({ name }) => name === path })[path] ?? new Uint8Array();
    return Buffer.from(data.buffer, data.byteOffset, data.length);
  };
  const elements = (xml: string, tag: string): Record<string, string | undefined>[] =>
    DomUtils.findAll(
      ({ name }) => name.replace(/^\w+:/, '') === tag,
      parseDocument(xml, { xmlMode: true }).children,
    ).map(({ attribs }) => attribs);
  const links = elements(part('xl/_rels/workbook.xml.rels').toString(), 'Relationship');
  return new Map(
    elements(part('xl/workbook.xml').toString(), 'sheet').map(({ name, state = 'visible', 'r:id': id }) => {
      const target = links.find(({ Id }) => Id === id)?.Target ?? '';
      const sheet = part(target.startsWith('/') ? target.slice(1) : `xl/${target}`);
      const afterCells = sheet.subarray(Math.max(0, sheet.lastIndexOf('sheetData'))).toString();
      const merges = elements(afterCells, 'mergeCell').map(({ ref }) => ref ?? '');
      return [name, { hidden: state !== 'visible', merges }];
    }),
  );
}

/** A cell merged downwards, often the owner's or the week's, holds for each row that it covers. */
function fillDown(rows: Row[], range: string): void {
  const [, letters = '', first, lastLetters, last] = /^([A-Z]+)(\d+):([A-Z]+)(\d+)$/.exec(range) ?? [];
  if (letters !== lastLetters) return;
  const column = [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) - 1;
  const value = rows[Number(first) - 1]?.cells[column];
  if (!value) return;
  for (const { cells } of rows.slice(Number(first), Number(last))) if (cells.some(Boolean)) cells[column] = value;
}

function textOf(cell: unknown): string {
  // A spreadsheet's dates have no zone; the library gives them as UTC.
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString().slice(0, 10);
  return tidy(String(cell ?? ''));
}

/** Hidden sheets are left out: their owner does not mean them to be seen. */
export async function readXlsx(bytes: Buffer): Promise<Block[]> {
  checkOfficeFile(bytes);
  const sheets = await readWorkbook(bytes);
  const layouts = layoutsOf(bytes);
  return sheets
    .filter(({ sheet }) => !layouts.get(sheet)?.hidden)
    .map(({ sheet, data }) => {
      const rows = data.map((cells, index) => ({ sheet, row: index + 1, cells: cells.map(textOf) }));
      for (const range of layouts.get(sheet)?.merges ?? []) fillDown(rows, range);
      return { kind: 'table', name: sheet, rows };
    });
}
