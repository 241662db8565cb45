import type { ComposeJob } from '../compose.ts';
import type { Composed } from '../report.ts';
import type { FileJob } from '../sources/sort-file.ts';

/** The work whose cost grows with the materials. Each job gives the same result in the daemon and apart from it. */
const JOBS = {
  read: async (job: FileJob) => (await import('../sources/sort-file.ts')).sortFile(job),
  compose: async (job: ComposeJob) => (await import('../compose.ts')).compose(job),
  render: async (report: Composed) => (await import('../page/index.ts')).render(report),
  docx: async ({ md, title }: { md: string; title: string }) => (await import('../page/docx.ts')).docxOf(md, title),
} as const;

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
export type Reply = { result?: unknown; error?: string; rss: number };

export const runJob = <Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobResult<Name>> =>
  (JOBS[name] as (input: unknown) => Promise<unknown>)(input) as Promise<JobResult<Name>>;
