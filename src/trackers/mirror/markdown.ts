// A task's text as Markdown that stays text: it mentions nobody, refers to no issue, hides nothing and commands no bot.
import { clip } from '../../base/text.ts';

/** Trackers find mentions and references after they have undone escapes. A space of no width is what stops them. */
const NO_WIDTH = '\u200b';

const plain = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, ' ')
    .replace(/(?<![A-Za-z0-9])@|[#!](?=\d)/g, `$&${NO_WIDTH}`);

const oneLine = (text: string): string => plain(text).replace(/\s+/g, ' ').trim();

const escaped = (text: string): string =>
  text
    .replace(/[\\`*[\]~|]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|&(?=#?\w+;)|\$(?=.*\$)/g, '\\$&')
    .replaceAll('<', '&lt;');

/** Titles are not Markdown. Gitea takes 255 characters. */
export const titleOf = (text: string): string => clip(oneLine(text), 250);

/** For the middle of a line. Escapes count towards `length`. */
export const inline = (text: string, length = 200): string => clip(escaped(oneLine(clip(text, length))), length);

/** No line of it begins with a slash, which is where bots look for commands. */
export const quoted = (text: string, length: number): string =>
  clip(escaped(plain(clip(text.trim(), length))).replace(/^/gm, '> '), length);

/** Words to be copied, such as a command. */
export function code(text: string): string {
  const words = clip(oneLine(text), 1000);
  const fence = '`'.repeat(Math.max(0, ...(words.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${words} ${fence}` : `\`${words}\``;
}
