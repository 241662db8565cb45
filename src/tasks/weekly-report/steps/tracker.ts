// The step tracker[<name>]: the issues and pull requests that changed in or shortly before the period.
import type { ItemContext } from '../../../steps/define/context.ts';
import { addDays, weekAround } from '../days.ts';
import { latestWeek } from '../entries/period.ts';
import { select } from '../entries/select.ts';
import type { Input } from '../input.ts';
import type { FileResult } from '../report.ts';
import { readGithub } from '../sources/adapters/github.ts';
import { LIMITS } from '../sources/files/unreadable.ts';
import { Findings } from '../sources/findings.ts';
import { withinLimits } from '../sources/limits.ts';
import { addTicket } from '../sources/ticket.ts';

/** An open issue that changed this long before the period is still being worked on. */
const RECENT_DAYS = 7;

export async function readTracker({
  item: name,
  input,
  trackers,
  signal,
  evidence,
  progress,
}: ItemContext<Input, unknown, string>): Promise<FileResult> {
  const { from, to, week, today, timezone } = input;
  const changedSince = async (day: string | undefined): Promise<unknown[]> => {
    const issues: unknown[] = [];
    // A day earlier, since the period begins at midnight in the report's zone.
    const since = day && `${addDays(day, -RECENT_DAYS - 1)}T00:00:00Z`;
    for await (const page of trackers.get(name).issues({ since, signal })) {
      issues.push(...page);
      progress(`${issues.length} issues and pull requests`);
      if (issues.length > LIMITS.items) break;
    }
    return issues;
  };
  let issues = await changedSince(from ?? (week === 'all' ? undefined : addDays(weekAround(today).from, -28)));
  if (issues.length === 0 && week === 'latest') issues = await changedSince(undefined);
  // A tracker can change at any moment, so whenever the task checks its steps, this one asks again.
  evidence.fact('issues', issues.length, { validFor: 0 });

  const file = `tracker:${name}`;
  const findings = new Findings({ file, today, timezone });
  const numberOf = ({ key = '' }): number => Number(key.slice(1));
  for (const ticket of (readGithub(issues) ?? []).sort((a, b) => numberOf(a) - numberOf(b))) {
    const [updated = '', created = ''] = ticket.changed;
    const open = ticket.state !== 'done' && ticket.state !== 'dropped';
    const [first, last] = [created, updated].map((date) => findings.dates.inCell(date)?.to);
    // It was open from its creation, and is news in the period if it changed then, just before, or since.
    const until = last && from && last < from && last >= addDays(from, -RECENT_DAYS) ? from : last;
    const when = open && first && until ? { from: first, to: until } : undefined;
    const state = ticket.state === 'open' ? 'in_progress' : ticket.state;
    // That nobody has taken an issue on makes it the least of the work in progress.
    const priority = ticket.state === 'open' && !ticket.owner ? 'low' : undefined;
    const place = { row: numberOf(ticket) };
    addTicket(
      { ...ticket, state, place, priority, ...(when && { changed: [] }) },
      { role: 'neutral', when },
      '',
      findings,
    );
  }
  // Only the period's entries are kept, so that a change elsewhere leaves the result, and an approval, as it was.
  const all = findings.sorted();
  const period = from && to ? { from, to } : latestWeek([all], today);
  const items = select(all, { period, all: week === 'all' }).entries;
  const { sorted, problem } = withinLimits({ ...all, items, dates: items.length > 0 ? [] : all.dates });
  return {
    file,
    sorted,
    problem: problem ?? (issues.length > LIMITS.items ? { reason: 'too-many-items' } : undefined),
  };
}
