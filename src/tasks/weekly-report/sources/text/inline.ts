import MarkdownIt from 'markdown-it';
import type { Prose } from '../document.ts';
import { unstruck } from './struck.ts';

type Inline = Pick<Prose, 'text' | 'bold' | 'struck' | 'links'>;
export type ReadInline = (source: string) => Inline;

/** Longer lines are pasted data, and keep their markup: no parser's worst case is worth meeting for them. */
const LONGEST = 5000;
const MARKUP = /[*_~`[<\\&]/;
/** Anything else in angle brackets, `Vec<u8>` or `<name>`, is the writer's text. */
const HTML_TAG =
  /^<(?:!--|\/?(?:a|b|i|u|s|p|em|strong|span|div|font|center|img|br|hr|sub|sup|del|ins|mark|code|kbd|small|details|summary|ul|ol|li|h[1-6]|table|thead|tbody|tr|td|th|blockquote)[\s/>])/i;

const STRUCK = /~~[^~]{1,1000}~~/g;

export function createMarkdown(): MarkdownIt {
  // People indent prose freely, so indentation never means code.
  return new MarkdownIt({ html: true }).disable(['code', 'inline']);
}

export function inlineReader(markdown: MarkdownIt, env: object): ReadInline {
  return (source) => {
    if (source.length > LONGEST || !MARKUP.test(source)) return { text: source };
    const tokens: ReturnType<MarkdownIt['parse']> = [];
    markdown.inline.parse(source, markdown, env, tokens);
    const links: string[] = [];
    const inside = { strong: 0, s: 0 };
    let whole = true;
    let text = '';
    let live = '';
    for (const token of tokens) {
      const before = text.length;
      const strike = token.type === 'html_inline' ? /^<(\/?)(?:s|del|strike)>/i.exec(token.content) : null;
      if (strike) inside.s += strike[1] ? -1 : 1;
      else if (token.tag === 'strong' || token.tag === 's') inside[token.tag] += token.nesting;
      else if (token.type === 'link_open') links.push(token.attrGet('href') ?? '');
      else if (token.type === 'html_inline' && HTML_TAG.test(token.content))
        text += /^<(?:br|li|p[\s>])/i.test(token.content) ? '\n' : '';
      else if (token.type !== 'image') {
        text += token.type.endsWith('break') ? '\n' : token.content;
        if (/[\p{L}\p{N}]/u.test(token.content)) whole &&= inside.strong > 0;
      }
      if (inside.s <= 0) live += text.slice(before);
    }
    // CommonMark leaves `**标题：**正文` unparsed, since a letter follows the closing stars.
    const bold = whole || /^\*\*[^*]+\*\*$/.test(text);
    const targets = links.filter((link) => /^https?:/.test(link));
    return {
      // Nor does it parse `~~旧方案。~~新方案`.
      ...unstruck(text.replace(/\*\*|~~/g, ''), live.replace(STRUCK, '').replaceAll('**', '')),
      ...(bold && { bold }),
      ...(targets.length > 0 && { links: targets }),
    };
  };
}

/** Plain text keeps its characters, but chat's `*bold*` and pasted `**bold**` still mark a heading. */
export const readPlain: ReadInline = (source) => {
  const bold = /^\*{1,2}([^*]{1,80})\*{1,2}([:：]?)$/.exec(source);
  if (bold) return { text: `${bold[1]}${bold[2]}`.trim(), bold: true };
  const text = source.replace(/^\*{1,2}([^*]{1,40})\*{1,2}/, '$1');
  const live = text.replace(STRUCK, '');
  return live === text ? { text } : unstruck(text.replaceAll('~~', ''), live);
};
