import type { Report } from '../report.ts';
import { type Bullet, outlineOf, type Part } from './outline.ts';

/** report.md is what chat channels get, so a very long list stays beside it. */
const FURTHER_ITEMS = 300;

/** Escapes only what could become markup, because people also read and edit this file as plain text. */
export const escaped = (text: string): string =>
  text
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replace(/<(?=\S)/g, '&lt;')
    .replace(/[\\`*[\]]|~(?=.*~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/^(?:#(?=#*(?: |$))|[+>-])|(?<=^\d+)[.)](?= |$)|(?<= )#(?=#*$)/g, '\\$&');

/** Undoes `escaped`, for channels that show text as it is. */
export const unescaped = (markdown: string): string =>
  markdown.replace(/\\([\\`*[\]~_#+>.)-])|&(lt|amp);/g, (_all, sign?: string, name?: string) =>
    sign ? sign : name === 'lt' ? '<' : '&',
  );

const bullet = ({ text, cite }: Bullet): string => `- ${escaped(text)}${cite ? ` — ${escaped(cite)}` : ''}`;

function paragraphsOf({ heading, note, groups, more }: Part, level: number): (string | undefined)[] {
  return [
    `${'#'.repeat(level)} ${heading}`,
    note,
    ...groups.flatMap((group) => [
      group.label && `${'#'.repeat(level + 1)} ${escaped(group.label)}`,
      group.bullets.map(bullet).join('\n'),
      group.more,
    ]),
    more,
  ];
}

export function markdownOf(report: Report): string {
  const { words, title, note, counts, page, rest, cut } = outlineOf(report, FURTHER_ITEMS);
  const paragraphs = [
    `# ${escaped(title)}`,
    note && escaped(note),
    counts.map(({ label, count }) => label + words.colon + count).join(' · '),
    ...page.flatMap((part) => paragraphsOf(part, 2)),
    rest.length > 0 && `## ${words.rest}`,
    ...rest.flatMap((part) => paragraphsOf(part, 3)),
    cut && words.restElsewhere,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
