import { getDocumentProxy } from 'unpdf';
import type { Block, Reading } from '../document.ts';
import { parseText } from '../text/text.ts';
import { type Line, type Piece, readLines, startsWithMarker, tableAt, textOf } from './pdf-lines.ts';
import { Unreadable } from './unreadable.ts';

type TextItem = { str: string; transform: number[]; width: number };

const PAGE_NUMBER = /^(?:page\s*|第\s*)?-?\s*\d+\s*(?:-|页|(?:of|\/)\s*\d+)?$/i;

function pieceOf({ str, transform, width }: TextItem): Piece {
  const [, , skew = 0, scale = 0, x = 0, y = 0] = transform;
  // Fonts give some Chinese characters back as the radicals that look the same.
  const text = str.trim().replace(/[\u2e80-\u2fdf\ufb00-\ufb06]/g, (letter) => letter.normalize('NFKC'));
  return { text, x, y, width, size: Math.hypot(skew, scale) };
}

async function pagesOf(bytes: Buffer): Promise<Line[][]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === 'PasswordException' ? new Unreadable('encrypted') : error;
  });
  try {
    const pages: Line[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const items: object[] = (await page.getTextContent()).items;
      const pieces = items.flatMap((item) => ('str' in item ? [pieceOf(item as TextItem)] : []));
      const written = pieces.filter(({ text }) => text);
      pages.push(readLines(written, page.view[2] ?? 595).filter((line) => !PAGE_NUMBER.test(textOf(line))));
      page.cleanup();
    }
    return pages;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** The sizes above the one that most of the text has, largest first. */
function headingSizes(lines: Line[]): number[] {
  const letters = new Map<number, number>();
  for (const line of lines) {
    letters.set(Math.round(line.size), (letters.get(Math.round(line.size)) ?? 0) + textOf(line).length);
  }
  const [body = 0] = [...letters].sort((a, b) => b[1] - a[1])[0] ?? [];
  return [...letters.keys()].filter((size) => size > body * 1.12).sort((a, b) => b - a);
}

export async function readPdf(bytes: Buffer): Promise<Reading> {
  const pages = await pagesOf(bytes);
  const all = pages.flat();
  if (all.length === 0) throw new Unreadable('scanned');
  const sizes = headingSizes(all);
  const left = all.reduce((least, { x }) => Math.min(least, x), Number.POSITIVE_INFINITY);
  const blocks: Block[] = [];
  /** Where the lists that are open begin, outermost first. */
  let indents: number[] = [];

  const add = (line: Line, page: number): void => {
    const quote = textOf(line);
    const level = sizes.indexOf(Math.round(line.size)) + 1;
    // A browser draws its bullets as shapes, so an indent is all that shows of them.
    const listed = !level && (startsWithMarker(quote) || line.x > left + line.size);
    indents = listed ? [...indents.filter((x) => x < line.x - line.size / 2), line.x] : [];
    const text = quote.replace(/^(?:[\uf000-\uf0ff]|o )\s*/, '- ');
    const [block] = parseText(listed && !startsWithMarker(text) ? `- ${text}` : text, { markdown: false });
    if (!block || block.kind === 'table' || block.kind === 'message') return;
    const { line: _line, ...prose } = block;
    if (level) blocks.push({ ...prose, kind: 'heading', depth: Math.min(level, 6), page, quote });
    else blocks.push({ ...prose, ...(prose.kind === 'item' && { depth: indents.length || 1 }), page, quote });
  };

  for (const [index, lines] of pages.entries()) {
    const page = index + 1;
    for (let at = 0; at < lines.length; ) {
      const table = tableAt(lines, at);
      if (table) blocks.push({ kind: 'table', rows: table.rows.map((cells) => ({ cells, page })) });
      else add(lines[at] as Line, page);
      at = table?.end ?? at + 1;
    }
  }
  const blank = pages.flatMap((lines, index) => (lines.length === 0 ? [index + 1] : []));
  return {
    blocks,
    ...(blank.length > 0 && { partly: { reason: 'scanned-pages', detail: blank.join(', ').slice(0, 160) } }),
  };
}
