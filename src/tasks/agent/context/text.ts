// Shortening text without a model.
import { stripVTControlCharacters } from 'node:util';
import { estimateTokens } from '../../../steps/define/model-port.ts';

/** The head and the tail, `most` characters in all, for output whose end says as much as its start. */
export function abridge(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Math.ceil(most * 0.6);
  const tail = Math.floor(most) - head;
  return `${text.slice(0, head)}\n[… ${text.length - head - tail} characters left out …]\n${text.slice(text.length - tail)}`;
}

/** How many of this text's characters make up so many tokens. */
const charsFor = (text: string, tokens: number): number =>
  Math.floor((tokens * text.length) / Math.max(1, estimateTokens(text)));

export const abridgeTokens = (text: string, tokens: number): string => abridge(text, charsFor(text, tokens));

/** Drops what a terminal would not show, and folds runs of one line. */
export function dropNoise(text: string): string {
  const runs: { line: string; count: number }[] = [];
  for (const raw of stripVTControlCharacters(text).split('\n')) {
    const trimmed = raw.trimEnd();
    const line = trimmed.slice(trimmed.lastIndexOf('\r') + 1);
    const last = runs.at(-1);
    if (last?.line === line) last.count++;
    else runs.push({ line, count: 1 });
  }
  return runs
    .flatMap(({ line, count }) => {
      if (!line) return [''];
      return count > 3 ? [line, `[the line above, ${count} times in all]`] : Array<string>(count).fill(line);
    })
    .join('\n');
}

const OUR_TAGS = /<(?=\/?(?:data|snapshot|digest|reminder|user)>)/gi;

/** Encloses text that someone else wrote, so that it can neither end its tag nor pose as one of ours. */
export const enclose = (tag: 'data' | 'snapshot' | 'digest' | 'user', text: string): string =>
  `<${tag}>\n${text.replace(OUR_TAGS, '&lt;')}\n</${tag}>`;

/** Words, and pairs of characters in scripts that have no spaces. */
function termsOf(text: string): Set<string> {
  const found = text.toLowerCase().matchAll(/(?=(\p{Script=Han}{2}))|[^\P{L}\p{Script=Han}]{4,}/gu);
  return new Set(Array.from(found, ([word, pair]) => pair ?? word));
}

/** The sentences with a number in them that share the most words with `focus`; among equals, the first. */
export function numberedSentences(text: string, focus: string, most: number): string[] {
  const wanted = termsOf(focus);
  return text
    .replace(/^\d+\t/gm, '')
    .split(/\n|(?<=[.!?]) |(?<=[。！？])/)
    .filter((sentence) => /\d/.test(sentence))
    .map((sentence) => ({ sentence, score: [...termsOf(sentence)].filter((term) => wanted.has(term)).length }))
    .sort((a, b) => b.score - a.score)
    .slice(0, most)
    .map(({ sentence }) => sentence.trim());
}
