import { clip } from '../../../base/text.ts';
import type { Row } from './document.ts';

const LONGEST = 1000;
const PROBE = 10;

/** A quote is in its source letter for letter, so it goes without the ellipsis. */
const opening = (line: string): string => (line.length > LONGEST ? clip(line, LONGEST).slice(0, -1) : line);

/**
 * Cuts the quotes for a line's pieces out of its source, in order. Each is a slice of one source line, so it is in
 * the file whatever its line endings, and whatever markup was taken out of the piece.
 */
export class Quoter {
  private readonly source: string;
  private at = 0;
  private lineOffset = 0;

  constructor(source: string) {
    this.source = source;
  }

  /** The first line, for an item that is all of its source. */
  whole(): { quote: string; lineOffset: number } {
    return {
      quote: opening(
        this.source
          .slice(0, LONGEST + 1)
          .split(/[\r\n]/)
          .find((line) => line.trim()) ?? '',
      ).trim(),
      lineOffset: 0,
    };
  }

  /** `fromStart` keeps what opens the line, such as the owner's name. */
  cut(piece: string, fromStart = false): { quote: string; lineOffset: number } {
    const window = this.source.slice(this.at, this.at + 4 * LONGEST);
    const exact = window.indexOf(piece);
    const found = exact >= 0 ? exact : probe(piece, (length) => window.indexOf(piece.slice(0, length)));
    if (found < 0) return this.whole();
    const start = fromStart && this.at === 0 && found < 40 && !window.slice(0, found).includes('\n') ? 0 : found;
    const [line = ''] = window.slice(start).split(/[\r\n]/, 1);
    const tail = probe(piece, (length) => {
      const index = line.indexOf(piece.slice(-length), Math.max(0, found - start + piece.length - length));
      return index < 0 ? -1 : index + Math.min(length, piece.length);
    });
    const quote = opening(tail < 0 ? line : line.slice(0, tail));
    this.lineOffset += window.slice(0, start).split('\n').length - 1;
    this.at += start + quote.length;
    return quote.trim() ? { quote: quote.trim(), lineOffset: this.lineOffset } : this.whole();
  }
}

/** A cell's words as its file has them: with their markup, and without the quotation marks that CSV doubles. */
export function quoteInRow(row: Row, words: string): { quote: string; lineOffset: number } {
  if (row.quote) return new Quoter(row.quote).cut(words);
  const longest = words.split(/["\r\n]/).reduce((best, part) => (part.length > best.length ? part : best), '');
  return new Quoter(longest).whole();
}

function probe(piece: string, find: (length: number) => number): number {
  const long = find(PROBE);
  return long >= 0 || piece.length < 4 ? long : find(4);
}
