// Finds the report that "since last week" compares with.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { PreviousTask, StepContext } from '../../../steps/define/context.ts';
import { type Days, weekAround } from '../days.ts';
import { SECTIONS } from '../entries/entry.ts';
import type { Input } from '../input.ts';
import type { Item } from '../report.ts';
import type { Earlier } from '../topics/since.ts';

/** A done task that may have the earlier report. `period` is known unless it depended on the materials. */
export type Candidate = { path: string; today: string; period?: Days };

const DATE_IN_NAME = /\d{4}[-_./ ]?w?\d{1,2}(?:[-_./]?\d{1,2})?|(?<![a-z])w(?:eek)?[-_ ]?\d{1,2}|第\s?\d+\s?周/gi;

/** A team that keeps a folder for each week is still one series of reports. */
const seriesOf = (folder: string): string => folder.replace(DATE_IN_NAME, '#');

const daysSchema = z.object({ from: z.iso.date(), to: z.iso.date() });
const names = z.array(z.string()).optional();
const inputSchema = z.object({
  folder: z.string(),
  git: names,
  trackers: names,
  week: z.string().optional(),
  today: z.iso.date(),
});
const reportSchema = z.object({
  period: daysSchema.nullable(),
  empty: z.unknown().optional(),
  items: z.array(
    z.looseObject({
      section: z.enum(SECTIONS),
      text: z.string(),
      id: z.string().optional(),
      owner: z.string().optional(),
      openSince: z.iso.date().optional(),
      source: z.looseObject({ file: z.string(), quote: z.string() }),
    }),
  ),
});

type Places = Pick<Input, 'git' | 'trackers'>;

/** Reports on different repositories are different series, even from one folder. */
function isOtherWork(a: Places, b: Places): boolean {
  const [mine = [], theirs = []] = [a, b].map(({ git = [], trackers = [] }) => [...git, ...trackers]);
  return mine.length > 0 && theirs.length > 0 && !mine.some((name) => theirs.includes(name));
}

/** Newest first. Which one fits depends on their periods, so all are noted and none is accepted. */
export async function candidatesFor({ input, home, previous }: StepContext<Input, unknown>): Promise<Candidate[]> {
  if (input.week === 'all') return [];
  const candidates: Candidate[] = [];
  await previous((task: PreviousTask) => {
    const theirs = inputSchema.safeParse(task.input).data;
    if (
      theirs &&
      theirs.week !== 'all' &&
      seriesOf(theirs.folder) === seriesOf(input.folder) &&
      !isOtherWork(theirs, input)
    ) {
      const period = daysSchema.safeParse(task.input).data;
      candidates.push({ path: join(home, 'out', task.id, 'report.json'), today: theirs.today, period });
    }
    return false;
  });
  return candidates;
}

async function load({ path, today }: Candidate): Promise<Earlier | undefined> {
  try {
    const { period, items, empty } = reportSchema.parse(JSON.parse(await readFile(path, 'utf8')));
    // The plans from before an empty week still stand.
    if (empty) return undefined;
    return { period: period ?? weekAround(today), items: items as Item[] };
  } catch (error) {
    // People tidy out/ and edit what is in it. A fault of the disk is another matter, and is retried.
    const { code } = error as NodeJS.ErrnoException;
    if (code && !['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES'].includes(code)) throw error;
    return undefined;
  }
}

/** The report of the latest period before this one. A second report on the same week is never compared with the first. */
export async function earlierReport(candidates: Candidate[], period: Days): Promise<Earlier | undefined> {
  let best: Earlier | undefined;
  const isBetter = ({ from, to }: Days): boolean =>
    from < period.from && to <= period.from && to > (best?.period.to ?? '');
  for (const candidate of candidates) {
    if (candidate.period && !isBetter(candidate.period)) continue;
    const found = await load(candidate);
    if (found && isBetter(found.period)) best = found;
  }
  return best;
}
