import type { Block, Row } from '../document.ts';
import { createMarkdown, inlineReader, type ReadInline, readPlain } from './inline.ts';
import { LineReader } from './lines.ts';
import { liveText } from './struck.ts';

const PROSE_FENCE = /^(?:|te?xt|plain(?:text)?|md|markdown)$/i;
const CODE_LINE = /[{};]$|^\s*(?:[$#] |\/\/|[\w.]+ ?= ?\S|[\w.]+\(.*\)$|at \S+ \(|"\w+":)/;
const FRONT_FIELD = /^(?:title|date|author|project):/i;

/** What stands in place of the lines from one on, up to `end`. */
type Region = { end: number; block?: Block; plain?: true };

/** Markdown or plain text as blocks, each with its line. */
export function parseText(text: string, { markdown = false }: { markdown?: boolean } = {}): Block[] {
  const lines = text.replace(/^\ufeff/, '').split(/\r\n|[\r\n]/);
  const blocks: Block[] = [];
  const reader = new LineReader((block) => blocks.push(block));
  const { regions, inline } = markdown ? findRegions(lines) : { regions: new Map<number, Region>(), inline: readPlain };
  let fenced = false;
  for (let at = 0; at < lines.length; at++) {
    const region = regions.get(at);
    const line = lines[at] ?? '';
    if (!region) {
      const fence = line.trimStart().startsWith('```');
      if (fence) fenced = !markdown && !fenced && line.split('```').length === 2;
      // A line that is passed over is read as a gap, or those around it would be joined and miscounted.
      reader.read(fence || (fenced && looksLikeCode(line)) ? '' : line, at + 1, inline);
      continue;
    }
    if (region.block) {
      reader.interrupt();
      blocks.push(region.block);
    } else reader.read('', at + 1, inline);
    if (region.plain) {
      for (let inner = at + 1; inner < region.end; inner++) {
        const fencedLine = lines[inner] ?? '';
        reader.read(/^\s*(?:```|~~~)/.test(fencedLine) ? '' : fencedLine, inner + 1, readPlain);
      }
    }
    at = Math.max(at, region.end - 1);
  }
  return blocks;
}

function looksLikeCode(line: string): boolean {
  return CODE_LINE.test(line.slice(-200).trimEnd()) && !/[\u4e00-\u9fff]{4}/.test(line);
}

/** markdown-it finds headings, tables and fences. Lists are left to LineReader, which forgives loose indentation. */
function findRegions(lines: string[]): { regions: Map<number, Region>; inline: ReadInline } {
  const regions = new Map<number, Region>();
  blankFrontMatter(lines);
  blankComments(lines);
  const parser = createMarkdown();
  const env = {};
  const inline = inlineReader(parser, env);
  const tokens = parser.parse(lines.join('\n'), env);
  let rows: Row[] = [];
  tokens.forEach((token, index) => {
    const [start, end] = token.map ?? [0, 0];
    const content = tokens[index + 1]?.content ?? '';
    if (token.type === 'heading_open') {
      // A rule or an empty bullet below a sentence makes a heading in CommonMark, and not in the writer's mind.
      const accidental =
        !token.markup.startsWith('#') &&
        (end - start > 2 || content.length > 60 || content.startsWith('<<<<<<<') || token.level > 0);
      if (accidental || token.level > 0) return;
      const block = {
        kind: 'heading',
        ...inline(content),
        depth: Number(token.tag[1]),
        line: start + 1,
        quote: content,
      } as const;
      regions.set(start, { end, block });
    } else if (token.type === 'fence') {
      const body = token.content.split('\n').filter((line) => line.trim());
      const prose = PROSE_FENCE.test(token.info.trim()) && body.filter(looksLikeCode).length * 3 <= body.length;
      regions.set(start, { end, ...(prose && { plain: true }) });
    } else if (token.type === 'table_open') {
      rows = [];
      regions.set(start, { end, block: { kind: 'table', rows } });
    } else if (token.type === 'tr_open') rows.push({ cells: [], line: start + 1, quote: lines[start]?.trim() ?? '' });
    else if (token.type === 'th_open' || token.type === 'td_open') rows.at(-1)?.cells.push(liveText(inline(content)));
    else if (token.type === 'html_block') {
      for (let at = start; at < end; at++) {
        const quote = lines[at]?.trim() ?? '';
        const level = /^<h([1-6])[\s>]/i.exec(quote)?.[1];
        if (level)
          regions.set(at, {
            end: at + 1,
            block: { kind: 'heading', ...inline(quote), depth: Number(level), line: at + 1, quote },
          });
      }
      if (/^\s*<table/i.test(token.content))
        regions.set(start, { end, block: { kind: 'table', rows: htmlRows(token.content, start, inline) } });
      else if (/^\s*<(?:script|style)/i.test(token.content)) regions.set(start, { end });
    }
  });
  lines.forEach((line, at) => {
    if (/^ {0,3}\[[^\]]{1,200}\]: +(?:https?:|[./#])\S*\s*$/.test(line) && !regions.has(at))
      regions.set(at, { end: at + 1 });
  });
  return { regions, inline };
}

function htmlRows(html: string, start: number, inline: ReadInline): Row[] {
  const rows: Row[] = [];
  let line = start + 1;
  for (const quote of html.split(/(?=<tr[\s>])/i)) {
    const cells = quote.split(/(?=<t[dh][\s>])/i).slice(1);
    if (cells.length > 0) rows.push({ cells: cells.map((cell) => liveText(inline(cell))), line, quote });
    line += quote.split('\n').length - 1;
  }
  return rows;
}

/** Lines are blanked, never removed, so that those after them keep their numbers. */
function blankFrontMatter(lines: string[]): void {
  if (lines[0]?.trim() !== '---' || !/^[a-z][\w-]*:/.test(lines[1] ?? '')) return;
  const end = lines.findIndex((line, at) => at > 0 && line.trim() === '---');
  for (let at = 0; at <= end; at++) if (!FRONT_FIELD.test(lines[at] ?? '')) lines[at] = '';
}

/** Only comments that open a line: one inside a line is dropped with the rest of its markup. */
function blankComments(lines: string[]): void {
  let opened = -1;
  lines.forEach((line, at) => {
    if (opened < 0 && line.trimStart().startsWith('<!--')) opened = at;
    const close = opened < 0 ? -1 : line.indexOf('-->');
    if (close < 0) return;
    lines.fill('', opened, at);
    lines[at] = line.slice(close + 3);
    opened = -1;
  });
}
