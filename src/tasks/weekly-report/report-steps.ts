// The steps that come after reading: compose, write, approve and deliver.
import { posix } from 'node:path';
import { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import type { ItemContext, StepContext } from '../../steps/define/context.ts';
import { type JobInput, type JobName, type JobResult, runJob } from './apart/jobs.ts';
import type { Pool } from './apart/pool.ts';
import { candidatesFor } from './earlier.ts';
import type { Input } from './input.ts';
import { Unreadable } from './read/unreadable.ts';
import type { Counts, FileResult, Report } from './report.ts';

export type Result = { report: string; counts: Counts };
export type Delivery = { sent: boolean; parts: number };
type Read = { files: string[]; read: (FileResult | null)[] };
type Composed = { compose: Report };

/** Up to here the daemon does the work itself, in a fraction of a second. */
const FEW_ITEMS = 2000;
const DRAFT_CHARS = 6000;

const outPath = (id: string, ending: string): string => posix.join('out', id, `report.${ending}`);

async function work<Name extends JobName>(
  pool: Pool,
  name: Name,
  input: JobInput<Name>,
  items: number,
  signal: AbortSignal,
): Promise<JobResult<Name>> {
  try {
    return await (items <= FEW_ITEMS ? runJob(name, input) : pool.run(name, input, signal));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new Fatal(
      `${items} items are too many for one report. Take old exports out of the folder, or name a smaller one.`,
    );
  }
}

function rendered({ results, signal }: StepContext<Input, Composed>, pool: Pool): Promise<JobResult<'render'>> {
  if (!results.compose?.items)
    throw new Fatal('There is no report, because compose was skipped. Run "redo" on compose.');
  return work(pool, 'render', results.compose, results.compose.items.length, signal);
}

export async function composeReport(pool: Pool, context: StepContext<Input, Read>): Promise<Report> {
  const { files, read } = context.results;
  // A step that a person skipped or completed has whatever result they gave, so its file is named from the list.
  const results = files.map((file, index): FileResult => {
    const result = read[index];
    return result?.file === file ? result : { file, problem: { reason: 'skipped' } };
  });
  const items = results.reduce((sum, { sorted }) => sum + (sorted?.items.length ?? 0), 0);
  const job = { input: context.input, results, candidates: await candidatesFor(context) };
  return work(pool, 'compose', job, items, context.signal);
}

export const resultOf = ({ id, results }: StepContext<Input, Composed>): Result => ({
  report: outPath(id, 'md'),
  counts: results.compose.counts,
});

export async function writeReport(pool: Pool, context: StepContext<Input, Composed>): Promise<Result> {
  const { id, input, writeFile } = context;
  const { md, html, json } = await rendered(context, pool);
  await writeFile(outPath(id, 'md'), md, { editable: input.approve !== false });
  await writeFile(outPath(id, 'json'), json);
  await writeFile(outPath(id, 'html'), html);
  return resultOf(context);
}

export async function approveReport(pool: Pool, context: StepContext<Input, Composed>): Promise<boolean> {
  const { id, input, ask, evidence } = context;
  const path = outPath(id, 'md');
  // The question shows the draft as written, not as edited: an answer is bound to its question, and would not outlive an edit.
  const { md } = await rendered(context, pool);
  const draft = md.length > DRAFT_CHARS ? `${md.slice(0, md.lastIndexOf('\n', DRAFT_CHARS))}\n…` : md;
  const question =
    input.deliver.length > 0 ? `Send this report to ${input.deliver.join(', ')}?` : 'Approve this report?';
  const approved = await ask('approve', {
    ...input.approve,
    what: `${question} Answer true or false. To change it, edit ${path} first.\n\n${draft}`,
    answer: z.boolean(),
  });
  // The yes covers the file as it is now. A later edit makes this step stale, and it asks again.
  if (approved) await evidence.file(path);
  return approved;
}

export async function deliverReport(
  pool: Pool,
  context: ItemContext<Input, Composed & { approve: boolean }, string>,
): Promise<Delivery> {
  const { id, input, item: channel, results, readFile, send } = context;
  if (input.approve && results.approve !== true) return { sent: false, parts: 0 };
  const { decode } = await import('./read/decode.ts');
  const markdown = decode(await readFile(outPath(id, 'md')));
  const { messageOf } = await import('./render/message.ts');
  const { parts } = await send('report', channel, messageOf(results.compose, markdown, await rendered(context, pool)));
  return { sent: true, parts };
}
