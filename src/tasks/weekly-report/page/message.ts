import MarkdownIt from 'markdown-it';
import type { Message } from '../../../steps/define/channel-port.ts';
import type { Report } from '../report.ts';
import { WORDS } from '../words/index.ts';
import { pageOf } from './html.ts';
import { unescaped } from './markdown.ts';

/** Some mail servers refuse more. The text then goes alone. */
const MAIL_HTML_CHARS = 2_000_000;

export const htmlFrom = (markdown: string, title: string, language: Report['language']): string =>
  pageOf(title, WORDS[language].tag, new MarkdownIt({ breaks: true }).disable('image').render(markdown));

/** What a channel gets. `markdown` is report.md as it stands, and `written` what the task rendered. */
export function messageOf(report: Report, markdown: string, written: { md: string; html: string }): Message {
  const heading = /^\s*# +(.+)\n*/.exec(markdown);
  const title = heading?.[1] ? unescaped(heading[1]).trim() : report.title;
  const text = markdown.slice(heading?.[0].length ?? 0).replace(/^(#+ .*\n)\n/gm, '$1');
  // report.html knows nothing of a person's edit, so a mail must not carry it then.
  const html = markdown === written.md ? written.html : htmlFrom(markdown, title, report.language);
  return { title, text: unescaped(text).trim(), ...(html.length <= MAIL_HTML_CHARS && { html }) };
}
