// A PDF holds only pieces of text at positions. This finds the lines and table rows that a reader would see.

export type Piece = { text: string; x: number; y: number; width: number; size: number };
type Cell = { text: string; x: number; right: number };
/** `cells` are parted by gaps too wide for a space; `runs` by any gap, which in a tight table may be a border. */
export type Line = { cells: Cell[]; runs: Cell[]; x: number; y: number; right: number; size: number };

const CJK = /[\u2e80-\u9fff\uff00-\uffef]/;
/** Word draws its bullets from a symbol font's private characters. */
const MARKER = /^(?:[-–*•·◦▪■●○\uf000-\uf0ff]|o(?=\s*$)|\(?\d{1,2}[.)、])/;
const isMarkerAlone = (text: string): boolean => MARKER.exec(text)?.[0] === text.trim();

export const startsWithMarker = (text: string): boolean => MARKER.test(text);
export const textOf = (line: Line): string => line.cells.map(({ text }) => text).join(' ');

const joined = (before: string, after: string): string =>
  CJK.test(before.at(-1) ?? '') || /\w-$/.test(before) || !before ? before + after : `${before} ${after}`;

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const { text, x, y, width, size } of pieces) {
    const line = lines.at(-1);
    const cell = line?.cells.at(-1);
    const right = x + width;
    if (!line || !cell || Math.abs(line.y - y) > size * 0.6) {
      lines.push({ cells: [{ text, x, right }], runs: [{ text, x, right }], x, y, right, size });
      continue;
    }
    const gap = x - cell.right;
    const run = line.runs.at(-1);
    if (run && gap <= size * 0.15) Object.assign(run, { text: run.text + text, right });
    else line.runs.push({ text, x, right });
    if (gap > size * 0.9 && !isMarkerAlone(cell.text)) line.cells.push({ text, x, right });
    else Object.assign(cell, { text: cell.text + (gap > size * 0.15 ? ' ' : '') + text, right });
    Object.assign(line, { right, size: Math.min(line.size, size) });
  }
  return lines;
}

/** True if `next` began a new line only because its first word did not fit on the one before. */
function wraps(line: Line, next: Line, margin: number): boolean {
  const text = textOf(next);
  const drop = line.y - next.y;
  if (line.cells.length > 1 || next.cells.length > 1 || startsWithMarker(text)) return false;
  if (drop <= 0 || drop > line.size * 1.9 || Math.abs(line.size - next.size) > 0.5) return false;
  if (/[.!?。！？:：]$/.test(textOf(line)) && !/^[a-z]/.test(text)) return false;
  const word = CJK.test(text[0] ?? '') ? 2 : text.split(' ', 1).join('').length + 2;
  return line.right + ((next.right - next.x) / text.length) * word > margin;
}

export function readLines(pieces: Piece[], pageWidth: number): Line[] {
  const found = linesOf(pieces);
  // On a page of short lines, the right margin is taken to mirror the left.
  const left = found.reduce((least, { x }) => Math.min(least, x), pageWidth);
  const margin = found.reduce((most, { right }) => Math.max(most, right), pageWidth - Math.max(left, 36) * 1.2);
  const lines: Line[] = [];
  for (const next of found) {
    const line = lines.at(-1);
    const cell = line?.cells[0];
    if (line && cell && wraps(line, next, margin)) {
      cell.text = joined(cell.text, textOf(next));
      Object.assign(line, { y: next.y, right: next.right, runs: [cell] });
    } else lines.push(next);
  }
  return lines;
}

/** The table that begins at `lines[start]`, if one does, and the index of the line after it. */
export function tableAt(lines: Line[], start: number): { rows: string[][]; end: number } | undefined {
  const head = lines[start];
  if (!head || head.cells.length < 2) return undefined;
  const columnOf = (cell: Cell): number => {
    const overlaps = head.cells.map(({ x, right }) => Math.min(right, cell.right) - Math.max(x, cell.x));
    return overlaps.indexOf(Math.max(...overlaps));
  };
  const rows = [head.cells.map(({ text }) => text)];
  let end = start + 1;
  let top = head.y;
  let bottom = head.y;
  for (let line = lines[end]; line; line = lines[++end]) {
    // Cells are drawn one after another, so the lines of a tall cell lead down and the next cell leads up again.
    const sameRow = rows.length > 1 && (line.y > bottom - 1 || (bottom - line.y < line.size * 1.35 && line.y < top));
    const last = rows.at(-1) ?? [];
    const isNewRow = !sameRow || (line.cells.length === head.cells.length && line.y < bottom - 1);
    const nextIsCell = (lines[end + 1]?.y ?? 0) > line.y - line.size * 1.35 && line.right < (head.cells[1]?.x ?? 0);
    if (isNewRow && (bottom - line.y > line.size * 4 || (line.cells.length < 2 && !nextIsCell))) break;
    const row = isNewRow ? head.cells.map(() => '') : last;
    if (isNewRow) rows.push(row);
    let column = 0;
    for (const run of line.runs) {
      const cell = line.cells.find(({ x }) => x === run.x);
      const under = head.cells.findLastIndex(({ x, right }) => run.x < right && run.right > x);
      column = cell ? columnOf(under < 0 ? cell : run) : Math.max(column, under);
      row[column] = joined(row[column] ?? '', run.text);
    }
    if (isNewRow) top = line.y;
    bottom = Math.min(bottom, line.y);
  }
  return rows.length > 1 ? { rows, end } : undefined;
}
