// The words of a bot's message, which Slack keeps in `blocks` and `attachments` when `text` is empty or a mere summary.
import { z } from 'zod';
import { authorIn } from '../prose/people.ts';

const text = z.string().catch('');
const listOf = <Schema extends z.ZodType>(schema: Schema) => z.array(schema).catch([]);

type Element = Record<string, unknown>;
const elementsIn = (value: unknown): Element[] =>
  Array.isArray(value) ? value.filter((each) => each && typeof each === 'object') : [];

function wordsOf(element: Element): string {
  const inner = elementsIn(element.elements).map(wordsOf);
  const own = typeof element.text === 'string' ? element.text : elementsIn([element.text]).map(wordsOf).join('');
  const style = elementsIn([element.style])[0];
  switch (element.type) {
    case 'actions':
    case 'context':
      return '';
    case 'header':
      return `# ${own}`;
    case 'rich_text_list':
      return inner.map((line) => `${'  '.repeat(Math.min(Number(element.indent) || 0, 8))}• ${line}`).join('\n');
    case 'rich_text_section':
      return inner.join('');
    case 'user':
      return `<@${element.user_id}>`;
    case 'emoji':
      return `:${element.name}:`;
    case 'link':
      return `<${element.url}${own && `|${own}`}>`;
    case 'text':
      return style?.strike ? '' : style?.bold ? own.replace(/\S(?:.*\S)?/g, '*$&*') : own;
    default:
      return [own, ...elementsIn(element.fields).map(wordsOf), ...inner].filter(Boolean).join('\n');
  }
}

const attachmentSchema = z.object({
  author_name: text,
  pretext: text,
  title: text,
  text,
  fields: listOf(z.object({ title: text, value: text })),
  blocks: z.unknown().optional(),
});

/** A stand-up bot posts for a person, whom it names in a header or above an attachment. */
export function botWordsOf(blocks: unknown, attachments: unknown): { text: string; author?: string | undefined }[] {
  const joined = (value: unknown): string => elementsIn(value).map(wordsOf).filter(Boolean).join('\n\n');
  const main = joined(blocks);
  let author = authorIn(main.split('\n', 1)[0]?.replace(/^# |\*/g, '') ?? '');
  const parts = [{ text: main, author }];
  for (const attachment of listOf(attachmentSchema).parse(attachments)) {
    author = attachment.author_name || author;
    const titled = [{ title: attachment.title, value: attachment.text }, ...attachment.fields].map(
      ({ title, value }) => (title && value ? `## ${title}\n${value}` : title || value),
    );
    parts.push({
      text: [attachment.pretext, ...titled, joined(attachment.blocks)].filter(Boolean).join('\n\n'),
      author,
    });
  }
  return parts.filter((part) => part.text.trim());
}
