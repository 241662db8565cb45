// The steps compose and write.

import { posix } from 'node:path';
import { Fatal } from '../../../base/errors.ts';
import { clip } from '../../../base/text.ts';
import type { StepContext } from '../../../steps/define/context.ts';
import { type JobInput, type JobName, type JobResult, runJob } from '../apart/jobs.ts';
import type { Pool } from '../apart/pool.ts';
import type { Input } from '../input.ts';
import type { Composed, Counts, FileResult } from '../report.ts';
import { Unreadable } from '../sources/files/unreadable.ts';
import { type SettingsFiles, settingsPath, templateOf } from '../team/settings-files.ts';
import { plural } from '../words/index.ts';
import { candidatesFor } from './earlier.ts';

export type Result = { report: string; counts: Counts };
export type AfterCompose = StepContext<Input, { compose: Composed }>;
type Results = (FileResult | null)[] | null;
type Read = { files: string[]; read: Results; git: Results; tracker: Results };

/** Up to here the step does the work itself, in a fraction of a second. */
const FEW_ITEMS = 2000;
export const CHECKS_SHOWN = 15;

export const outPath = (id: string, ending: string): string => posix.join('out', id, `report.${ending}`);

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

export function rendered({ results, signal }: AfterCompose, pool: Pool): Promise<JobResult<'render'>> {
  if (!results.compose?.items)
    throw new Fatal('There is no report, because compose was skipped. Run "redo" on compose.');
  return work(pool, 'render', results.compose, results.compose.items.length, signal);
}

/** A step that a person skipped or completed has whatever result they gave, so its source is named from the list. */
const resultsFor = (names: string[], results: Results): FileResult[] =>
  names.map((file, index) => {
    const result = results?.[index];
    return result?.file === file ? result : { file, problem: { reason: 'skipped' } };
  });

export async function composeReport(
  pool: Pool,
  team: SettingsFiles,
  context: StepContext<Input, Read>,
): Promise<Composed> {
  const { input, home, readFile, signal, show } = context;
  const { files, read, git, tracker } = context.results;
  const results = [
    ...resultsFor(files, read),
    ...resultsFor(input.trackers?.map((name) => `tracker:${name}`) ?? [], tracker),
    ...resultsFor(input.git?.map((name) => `git:${name}`) ?? [], git),
  ];
  const items = results.reduce((sum, { sorted }) => sum + (sorted?.items.length ?? 0), 0);
  const settings = await team.of(home, input.folder, readFile);
  const template = await templateOf(home, input.folder, settings, readFile);
  const job = { input, results, settings, candidates: await candidatesFor(context) };
  const draft = await work(pool, 'compose', job, items, signal);
  const edits = input.model ? await (await import('../with-model/edit.ts')).editsFor(context, draft) : undefined;
  const report = edits ? await work(pool, 'compose', { ...job, edits }, items, signal) : draft;
  const composed = {
    ...report,
    coverage: { ...report.coverage, settings: settingsPath(home, input.folder) },
    template,
  };
  // A mistake in the template must fail this step, since only this one reads the template again on a retry.
  if (template) (await import('../page/template.ts')).fillTemplate(template, composed);
  // Also when there is none, since what was shown before a correction would otherwise stay.
  const { check = [] } = report;
  const lines = check.slice(0, CHECKS_SHOWN).map(({ text, why }) => `${clip(text, 120)} (${why})`);
  show('check', [`${plural(check.length, 'line')} to check`, ...lines].join('\n'));
  return composed;
}

/** A report.yaml that was not there left no hash. */
export const hasSameSettings = ({
  result,
  input,
  home,
}: {
  result: Composed;
  input: Input;
  home: string;
}): true | string =>
  !result?.coverage || result.coverage.settings === settingsPath(home, input.folder) || 'report.yaml was added';

export const resultOf = ({ id, results }: AfterCompose): Result => ({
  report: outPath(id, 'md'),
  counts: results.compose.counts,
});

export async function writeReport(pool: Pool, context: AfterCompose): Promise<Result> {
  const { id, input, results, writeFile, signal } = context;
  const { md, html, json } = await rendered(context, pool);
  await writeFile(outPath(id, 'md'), md, { editable: input.approve !== false });
  await writeFile(outPath(id, 'json'), json);
  await writeFile(outPath(id, 'html'), html);
  if (input.formats?.includes('docx')) {
    const { title, items } = results.compose;
    await writeFile(outPath(id, 'docx'), await work(pool, 'docx', { md, title }, items.length, signal));
  }
  return resultOf(context);
}
