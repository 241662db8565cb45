// Turns the HTML of a Word file, a mail or a saved page into blocks. `line` counts paragraphs and table rows.

import { DomUtils, parseDocument } from 'htmlparser2';
import type { Block, Prose, Row } from '../document.ts';
import { liveText, unstruck } from '../text/struck.ts';
import { parseText } from '../text/text.ts';

type Node = ReturnType<typeof parseDocument>['children'][number];
type Element = Extract<Node, { attribs: unknown }>;
type Style = { heading?: number; depth: number; bold?: boolean; struck?: boolean };
type Run = Style & { text: string };

const UNSEEN = /^(?:head|script|style|template|svg|xml)$/;
const BREAKS = /^(?:p|div|br|hr|li|ul|ol|h[1-6]|table|tr|td|th|blockquote|pre|section|article|dt|dd)$/;

const isElement = (node: Node): node is Element => 'attribs' in node;
const childrenNamed = (parent: Element, name: RegExp): Element[] =>
  parent.children.filter(isElement).filter((child) => name.test(child.name));
const span = (value: string | undefined): number => Math.min(Math.max(Math.trunc(Number(value)) || 1, 1), 200);

function styleOf({ name, attribs }: Element, around: Style): Style {
  const struck = /^(?:s|del|strike)$/.test(name) || attribs.style?.includes('line-through');
  const outer = struck ? { ...around, struck } : around;
  if (/^h[1-6]$/.test(name)) return { ...outer, heading: Number(name[1]) };
  if (name === 'ul' || name === 'ol') return { ...outer, depth: outer.depth + 1 };
  return name === 'b' || name === 'strong' ? { ...outer, bold: true } : outer;
}

function proseOf(runs: Run[], links: string[], line: number): Prose | undefined {
  const seen = runs.filter(({ text }) => text.trim());
  const [first] = seen;
  if (!first) return undefined;
  const joined = (some: Run[]): string =>
    some
      .map((run) => run.text)
      .join('')
      .replace(/\s+/g, ' ');
  const { text, struck } = unstruck(joined(runs), joined(runs.filter((run) => !run.struck)));
  if (first.heading) return { kind: 'heading', depth: first.heading, text, line, ...(struck && { struck }) };
  // People type bullets and checkboxes by hand, in Word as anywhere.
  const [typed] = parseText(first.depth > 0 ? `- ${text}` : text, { markdown: false });
  if (!typed || typed.kind === 'table' || typed.kind === 'message') return undefined;
  return {
    ...typed,
    line,
    quote: joined(runs).trim(),
    ...(first.depth > 0 && { depth: first.depth }),
    ...(seen.every((run) => run.bold) && { bold: true }),
    ...(struck && { struck }),
    ...(links.length > 0 && { links }),
  };
}

/** The rows of a table of data. One that only lays out a page gives none. */
function rowsOf(table: Element): Omit<Row, 'line'>[] {
  const rows = [table, ...childrenNamed(table, /^t(?:head|body|foot)$/)].flatMap((part) => childrenNamed(part, /^tr$/));
  const grid = rows.map((row) => childrenNamed(row, /^t[dh]$/));
  if (grid.every((cells) => cells.length < 2) || DomUtils.existsOne(({ name }) => name === 'table', table.children)) {
    return [];
  }
  const texts: string[][] = grid.map(() => []);
  for (const [index, cells] of grid.entries()) {
    let column = 0;
    for (const cell of cells) {
      while (texts[index]?.[column] !== undefined) column++;
      const lines = blocksOf(cell.children).map((block) => ('text' in block ? liveText(block) : ''));
      // A cell merged downwards, often the owner's, holds for each row that it covers.
      for (const covered of texts.slice(index, index + span(cell.attribs.rowspan))) covered[column] = lines.join('\n');
      column += span(cell.attribs.colspan);
    }
  }
  return texts.map((cells) => ({ cells: Array.from(cells, (cell) => cell ?? '') }));
}

function blocksOf(nodes: Node[], isLeftOut: (element: Element) => boolean = () => false): Block[] {
  const blocks: Block[] = [];
  let line = 0;
  let runs: Run[] = [];
  let links: string[] = [];
  const endLine = (): void => {
    const prose = proseOf(runs, links, line + 1);
    if (prose) blocks.push(prose);
    if (prose) line++;
    runs = [];
    links = [];
  };
  const visit = (node: Node, style: Style, keepLines: boolean): void => {
    if (DomUtils.isText(node)) {
      for (const [index, text] of (keepLines ? node.data.split('\n') : [node.data]).entries()) {
        if (index > 0) endLine();
        runs.push({ ...style, text });
      }
    }
    if (!isElement(node) || UNSEEN.test(node.name) || isLeftOut(node)) return;
    const { name, attribs } = node;
    if (BREAKS.test(name)) endLine();
    if (name === 'a' && /^https?:/i.test(attribs.href ?? '')) links.push(attribs.href as string);
    if (attribs.type === 'checkbox') runs.push({ ...style, text: 'checked' in attribs ? '[x] ' : '[ ] ' });
    const rows = name === 'table' ? rowsOf(node) : [];
    if (rows.length > 0) blocks.push({ kind: 'table', rows: rows.map((row) => ({ ...row, line: ++line })) });
    else for (const child of node.children) visit(child, styleOf(node, style), keepLines || name === 'pre');
    if (BREAKS.test(name)) endLine();
  };
  for (const node of nodes) visit(node, { depth: 0 }, false);
  endLine();
  return blocks;
}

export const readHtml = (html: string): Block[] => blocksOf(parseDocument(html).children);

const isQuotedOrSignature = ({ name, attribs }: Element): boolean =>
  name === 'blockquote' || /\b(?:gmail_signature|moz-signature|yahoo_quoted)\b/.test(attribs.class ?? '');

function markdownOf(block: Block): string {
  if (block.kind === 'message') return block.text;
  if (block.kind === 'table') {
    const width = Math.max(...block.rows.map(({ cells }) => cells.length));
    const [head, ...rest] = block.rows.map(({ cells }) => {
      const padded = Array.from({ length: width }, (_, column) => cells[column] ?? '');
      return `| ${padded.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', '<br>')).join(' | ')} |`;
    });
    return ['', head, `|${' --- |'.repeat(width)}`, ...rest, ''].join('\n');
  }
  if (block.kind === 'heading') return `\n${'#'.repeat(block.depth)} ${block.text}`;
  const mark = block.struck ? '~~' : block.bold ? '**' : '';
  const box = block.checked === undefined ? '' : `[${block.checked ? 'x' : ' '}] `;
  const bullet = block.kind === 'item' ? `${'  '.repeat(Math.max(block.depth - 1, 0))}- ${box}` : '\n';
  return `${bullet}${mark}${block.text}${mark}`;
}

/** The body of an HTML mail as Markdown, without the replies that it quotes. */
export const mailBodyOf = (html: string): string =>
  blocksOf(parseDocument(html).children, isQuotedOrSignature).map(markdownOf).join('\n');
