import type { Composed } from '../report.ts';
import { WORDS } from '../words/index.ts';
import { htmlOf } from './html.ts';
import { escaped, markdownOf } from './markdown.ts';
import { ambiguityOf } from './outline.ts';

export async function render({ template, ...report }: Composed): Promise<Record<'md' | 'html' | 'json', string>> {
  const json = `${JSON.stringify(report, null, 2)}\n`;
  if (!template) return { md: markdownOf(report), html: htmlOf(report), json };
  const [{ fillTemplate }, { htmlFrom }] = await Promise.all([import('./template.ts'), import('./message.ts')]);
  // No layout may hide that the week is empty, or that its dates are in doubt.
  const [above, below] = [report.empty?.note, ambiguityOf(report.coverage, WORDS[report.language])].map(
    (note) => note && escaped(note),
  );
  const md = `${[above, fillTemplate(template, report).trim(), below].filter(Boolean).join('\n\n')}\n`;
  return { md, html: htmlFrom(md, report.title, report.language), json };
}
