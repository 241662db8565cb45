import type { Prose } from '../document.ts';
import type { ReadInline } from './inline.ts';

/** Bullets as people type them, far beyond CommonMark's. A numbered one takes other kinds below it as its children. */
const BULLETS: readonly (readonly [style: string, numbered: boolean, pattern: RegExp])[] = [
  ['dash', false, /^(?:[-*+–—](?:\s+|$)|-(?=[\p{L}[])|[•·●▪■◆►‣\uf0b7]\s*)/u],
  ['li', false, /^<li>\s*/i],
  ['ring', false, /^[◦○▫]\s*/],
  ['一、', true, /^[一二三四五六七八九十]{1,3}[、.．]\s*/],
  ['(一)', true, /^[(（][一二三四五六七八九十]{1,3}[)）]\s*/],
  ['1.1.', true, /^\d{1,2}\.\d{1,2}\.\s+/],
  ['1.', true, /^\d{1,3}(?:[.．](?!\d)|、)\s*/],
  ['1)', true, /^[(（]?\d{1,2}[)）]\s*/],
  ['①', true, /^[①-⑳]\s*/],
  ['a.', true, /^[a-h][.)]\s+/],
  ['box', false, /^(?=\[[ xX✓√]?\]\s)/],
];
const CHECKBOX = /^\\?\[([ xX✓√]?)\\?\](?!\()\s*/;
const RULE = /^([-=_*~─])(?: ?\1){2,200}$/;
const CONFLICT = /^(?:<{7}|>{7}) /;
const OPENS_ANEW = /^(?:[^:：，,。]{1,24}[:：](?!\/\/)|\*\*|@|\p{Extended_Pictographic})/u;

const DANGLING = / (?:the|an?|our|of|to|and|or|in|on|for|with|by)$/;
const LINK = /\]\(\S{1,500}\)/;

const isUnclosed = (line: string): boolean =>
  /\[[^\]]*$|\]\([^)]*$/.test(line.slice(-200)) || line.split('~~').length % 2 === 0;

interface Level {
  indent: number;
  style: string;
  numbered: boolean;
}

/** Turns lines into prose, one at a time. Lists nest by their indentation, however little or much that is. */
export class LineReader {
  private levels: Level[] = [];
  private open: { block: Prose; last: string; indent: number } | undefined;
  private readonly emit: (block: Prose) => void;

  constructor(emit: (block: Prose) => void) {
    this.emit = emit;
  }

  /** A heading or a table came between. */
  interrupt(): void {
    this.levels = [];
    this.open = undefined;
  }

  read(raw: string, line: number, inline: ReadInline): void {
    const unquoted = raw.replace(/^(?:\s{0,8}> ?){1,8}/, '');
    const trimmed = unquoted.trim();
    if (!trimmed || RULE.test(trimmed) || CONFLICT.test(raw)) {
      // Plain text underlines a heading to about its length.
      const above = this.open?.block;
      if (
        trimmed &&
        above?.kind === 'paragraph' &&
        above.depth === 0 &&
        Math.abs(above.text.length - trimmed.length) <= 2
      ) {
        Object.assign(above, { kind: 'heading', depth: trimmed.startsWith('=') ? 1 : 2 });
      }
      this.open = undefined;
      return;
    }
    const margin = unquoted.slice(0, unquoted.length - unquoted.trimStart().length);
    const indent = margin.replaceAll('\t', '    ').replaceAll('\u3000', '  ').length;
    const heading = /^(#{1,6})(?:\s+|(?=\p{Script=Han}))/u.exec(trimmed);
    const bullet = BULLETS.find(([, , pattern]) => pattern.test(trimmed));
    const body = heading ? trimmed.slice(heading[0].length) : bullet ? trimmed.replace(bullet[2], '') : trimmed;
    const box = CHECKBOX.exec(body);
    const quote = box ? body.slice(box[0].length) : body;
    const words = inline(quote);

    if (this.open && !heading && !bullet && wraps(this.open.last, trimmed, indent > this.open.indent)) {
      const { block } = this.open;
      const gap = /[\u3000-\u9fff\uff00-\uffef]$/.test(this.open.last.slice(-1)) ? '' : ' ';
      block.quote = `${block.quote ?? block.text}\n${quote}`;
      // A link or a struck-out passage may open on one line and close on the next.
      if (isUnclosed(this.open.last)) Object.assign(block, inline(block.quote.replaceAll('\n', gap)));
      else block.text += words.struck ? '' : gap + words.text;
      if (words.links) block.links ??= words.links;
      this.open.last = trimmed;
      return;
    }
    if (heading) this.levels = [];
    else if (bullet) this.enter({ indent, style: bullet[0], numbered: bullet[1] });
    else while ((this.levels.at(-1)?.indent ?? -1) >= indent) this.levels.pop();

    const block: Prose = {
      kind: heading ? 'heading' : bullet ? 'item' : 'paragraph',
      ...words,
      depth: heading?.[1]?.length ?? this.levels.length,
      line,
      ...(quote !== words.text && { quote }),
      ...(bullet?.[0] === '1.' && { ordinal: Number.parseInt(trimmed, 10) }),
      ...(box && { checked: Boolean(box[1]?.trim()) }),
    };
    this.open = heading || !words.text ? undefined : { block, last: trimmed, indent };
    if (words.text) this.emit(block);
  }

  private enter(level: Level): void {
    const { levels } = this;
    while ((levels.at(-1)?.indent ?? -1) > level.indent + 1) levels.pop();
    const beside = (other: Level): boolean => Math.abs(other.indent - level.indent) <= 1;
    const same = levels.findIndex((other) => beside(other) && other.style === level.style);
    const top = levels.at(-1);
    if (same >= 0) levels.length = same;
    else if (top && beside(top) && !top.numbered && level.style !== 'ring') levels.pop();
    if (levels.length < 20) levels.push(level);
  }
}

/** Whether a line goes on from the one above, which an editor wrapped, or says something new. */
function wraps(above: string, line: string, indented: boolean): boolean {
  if (isUnclosed(above) && /\]\(|~~|^[^\s(]*\)/.test(line)) return true;
  if (OPENS_ANEW.test(line)) return false;
  // A long link is put on a line of its own, however short that leaves the lines around it.
  if (
    line.startsWith('[') &&
    LINK.test(line) &&
    /\S \S+ [a-z]+$/.test(above) &&
    (DANGLING.test(above) || above.length >= 40)
  )
    return true;
  if (
    above.endsWith(')') &&
    LINK.test(above) &&
    /^(?:[,.;]|(?:for|to|in|on|with|and|as|by|from|at|so|which|that|is|was|has|will) )/.test(line)
  )
    return true;
  if (/[.!?:。！？：；;)）]/.test(above.slice(-1)))
    return indented && above.length >= 60 && !/[:?]/.test(above.slice(-1));
  const width = above.length + (above.match(/[\u3000-\u9fff]/g)?.length ?? 0);
  if (/[,，、]/.test(above.slice(-1))) return width > 30;
  if (/^[a-z]/.test(line)) return width >= 60 || (indented && width >= 40);
  // A line that has ended one sentence and begun another is a paragraph's.
  if (/^[\u4e00-\u9fff]/.test(line)) return width >= (above.includes('。') && line.includes('。') ? 50 : 76);
  return width >= 60 && (indented || DANGLING.test(above.slice(-6)));
}
