// Text measured in terminal cells. It is apart from terminal.ts, so that a daemon never loads Unicode's tables.
import stringWidth from 'string-width';
import { type Line, oneLine, type Piece, textOf } from './terminal.ts';

/** One line of at most `width` cells, the last of them an ellipsis if any were cut. */
export function clipToWidth(text: string, width: number): string {
  let kept = '';
  let used = 0;
  const line = oneLine(text);
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    used += stringWidth(segment);
    if (used > width) return `${kept}…`;
    if (used < width) kept += segment;
  }
  return line;
}

/** Lines up the cells of each row in columns. */
export function table(rows: Piece[][], indent = ''): Line[] {
  const widths: number[] = [];
  const measure = (cell: Piece): number => stringWidth(oneLine(textOf(cell)));
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, measure(cell));
  }
  return rows.map((row) => {
    const last = row.findLastIndex((cell) => textOf(cell) !== '');
    const pad = (cell: Piece, column: number): string =>
      column < last ? ' '.repeat((widths[column] ?? 0) - measure(cell) + 2) : '';
    return [indent, ...row.flatMap((cell, column) => [cell, pad(cell, column)])];
  });
}
