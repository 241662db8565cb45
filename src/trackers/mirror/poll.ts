// Fetches the new comments of all issues in one listing, and stores those that are commands.
import { iso } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import type { Vendor } from '../vendor.ts';
import { isCommand } from './commands.ts';
import type { Kept, MirrorState } from './stored.ts';
import type { TaskIssue } from './task-issue.ts';

interface Parts {
  vendor: Vendor;
  from: string[];
  /** How late a comment may turn up in the listing. */
  overlap: number;
  log: Log;
}

/** Yields each task that has got a command. `since` moves on only once all are stored, so a crash loses none. */
export async function* poll(
  { vendor, from, overlap, log }: Parts,
  state: Kept<MirrorState>,
  issues: Iterable<TaskIssue>,
): AsyncIterable<string> {
  const byIssue = new Map<string, TaskIssue['kept']>();
  let earliest = Number.POSITIVE_INFINITY;
  for (const each of issues) {
    // People may be writing on an issue that was made just before a crash.
    if (!each.kept.value.issue) await each.settle();
    const { issue } = each.kept.value;
    if (!issue) continue;
    byIssue.set(issue.id, each.kept);
    earliest = Math.min(earliest, Date.parse(issue.createdAt));
  }
  if (byIssue.size === 0) return;
  const { comments, since } = await vendor.comments(state.value.since ?? iso(earliest), overlap);
  for (const { issue, ...comment } of comments) {
    const kept = byIssue.get(issue);
    if (!kept || comment.id <= kept.value.seen || !isCommand(comment.body)) continue;
    const allowed = from.some((login) => login.toLowerCase() === comment.login.toLowerCase());
    // A stranger's is marked as seen too, or adding them to `from` would carry out what they wrote before.
    await kept.save({ seen: comment.id, commands: [...kept.value.commands, ...(allowed ? [comment] : [])] });
    if (allowed) yield kept.key;
    else log.info({ task: kept.key }, `A command by ${comment.login}, who is not in "from", was ignored`);
  }
  if (since !== state.value.since) await state.save({ since });
}
