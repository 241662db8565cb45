// The step git[<name>]: the period's commits and tags.
import type { ItemContext } from '../../../steps/define/context.ts';
import { dayReader, weekAround } from '../days.ts';
import type { Input } from '../input.ts';
import type { FileResult } from '../report.ts';
import { addCommit } from '../sources/adapters/git.ts';
import { Findings } from '../sources/findings.ts';
import { withinLimits } from '../sources/limits.ts';
import { Repository } from './repository.ts';

export type GitResult = FileResult & { path: string; mark: string };

export async function readRepository({
  item: name,
  input,
  repos,
  signal,
  evidence,
}: ItemContext<Input, unknown, string>): Promise<GitResult> {
  const { from, to, week, today, timezone } = input;
  const file = `git:${name}`;
  const path = repos.get(name);
  const repository = new Repository(path, signal);
  const { tip, tags, mark } = await repository.state();
  const findings = new Findings({ file, today, timezone });
  if (!tip) return { file, sorted: findings.sorted(), path, mark };
  evidence.fact('head', tip);

  const dayAt = dayReader(timezone);
  const dayOf = (seconds: string): string => dayAt(Number(seconds) * 1000);
  const lastDay = async (until: string): Promise<string | undefined> =>
    (await repository.lastDates(tip, until)).map(dayOf).find((day) => day <= until);
  // The report's latest week is this repository's or a later one, so no other can be needed.
  const period =
    from && to ? { from, to } : week === 'all' ? undefined : weekAround((await lastDay(weekAround(today).to)) ?? today);
  const belongs = (date: string): boolean => !period || (dayOf(date) >= period.from && dayOf(date) <= period.to);

  const project = (input.git?.length ?? 0) > 1 ? name : undefined;
  const tagged = await repository.onBranch(
    tip,
    tags.filter(({ date }) => date && belongs(date)),
  );
  // A week's tags are one piece of news, the newest first.
  const [newest, ...older] = tagged.sort((a, b) => Number(b.date) - Number(a.date));
  if (newest) {
    const text = [newest, ...older].map((tag) => tag.name).join(', ');
    const known = { basis: 'tag', when: findings.dates.inCell(newest.date) } as const;
    findings.add(
      { section: 'done', text, place: {}, commit: newest.hash.slice(0, 12), quote: newest.name, known },
      { role: 'done', project },
    );
  }
  const repo = await repository.originName();
  for (const commit of await repository.commits(tip, period, belongs)) addCommit(commit, findings, { repo, project });
  // A quiet week can then say when there last was work.
  const last = findings.spans.length === 0 && (await lastDay(period?.to ?? today));
  if (last) findings.spans.push({ from: last, to: last });
  return { file, ...withinLimits(findings.sorted()), path, mark };
}

export async function isCurrent({ path, mark, file }: GitResult): Promise<true | string> {
  const now = await new Repository(path).state().catch(() => undefined);
  return now?.mark === mark || (now ? `${file} has new commits or tags` : `${file} cannot be read`);
}
