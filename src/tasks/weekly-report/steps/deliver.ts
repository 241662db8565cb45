// The steps approve and deliver.
import { z } from 'zod';
import { clip } from '../../../base/text.ts';
import type { ItemContext } from '../../../steps/define/context.ts';
import type { Pool } from '../apart/pool.ts';
import type { Input } from '../input.ts';
import type { Composed } from '../report.ts';
import { WORDS } from '../words/index.ts';
import { type AfterCompose, CHECKS_SHOWN, outPath, rendered } from './compose.ts';

export type Delivery = { sent: boolean; parts: number };

const DRAFT_CHARS = 6000;

async function checksOf({ check = [], language }: Composed): Promise<string> {
  if (check.length === 0) return '';
  const words = WORDS[language];
  const { citeOf, oneLine } = await import('../page/outline.ts');
  const lines = check.slice(0, CHECKS_SHOWN).map(({ text, source, why, guess }) => {
    const asides = [why, ...(guess ? [words.guess(words.sections[guess])] : [])];
    return oneLine(`- ${clip(text, 160)} — ${citeOf(source, words)}${words.aside(asides.join(words.comma))}`);
  });
  const more = check.length > CHECKS_SHOWN ? [words.more(check.length - CHECKS_SHOWN)] : [];
  return `${[words.checkThese, ...lines, ...more].join('\n')}\n\n`;
}

export async function approveReport(pool: Pool, context: AfterCompose): Promise<boolean> {
  const { id, input, results, ask } = context;
  const path = outPath(id, 'md');
  // The excerpt is of the draft as written, or each edit would make another question. People are shown the file.
  const { md } = await rendered(context, pool);
  const draft = md.length > DRAFT_CHARS ? `${md.slice(0, md.lastIndexOf('\n', DRAFT_CHARS))}\n…` : md;
  const question =
    input.deliver.length > 0 ? `Send this report to ${input.deliver.join(', ')}?` : 'Approve this report?';
  return ask('approve', {
    ...input.approve,
    what: `${question} Answer true or false. To change it, edit ${path} first.\n\n${await checksOf(results.compose)}`,
    file: path,
    excerpt: draft,
    answer: z.boolean(),
  });
}

export async function deliverReport(
  pool: Pool,
  context: ItemContext<Input, { compose: Composed; approve: boolean }, string>,
): Promise<Delivery> {
  const { id, input, item: channel, results, readFile, send, ask } = context;
  const empty = results.compose?.empty;
  const what = `The report is empty. Send it to ${channel} all the same? Answer true or false, or add materials and refresh the task.\n\n${empty?.note}`;
  const wanted = input.approve
    ? results.approve === true
    : !empty || (await ask('empty', { what, answer: z.boolean() }));
  if (!wanted) return { sent: false, parts: 0 };
  const [{ decode }, { messageOf }] = await Promise.all([
    import('../sources/files/decode.ts'),
    import('../page/message.ts'),
  ]);
  const markdown = decode(await readFile(outPath(id, 'md')));
  const { parts } = await send('report', channel, messageOf(results.compose, markdown, await rendered(context, pool)));
  return { sent: true, parts };
}
