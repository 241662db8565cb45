// Heads for tasks whose own snapshot is missing or cannot be trusted.
import { iso } from '../../base/clock.ts';
import type { Summary } from '../ledger/schema.ts';
import { type Commit, FORMAT } from '../records.ts';
import type { Head } from './store.ts';

const DAY = 86_400_000;

/** What the first and last commits tell without knowing what records mean. With none, only the id is known. */
export function placeholderHead(id: string, commits: readonly Commit[], now: number): Head {
  const first = commits[0]?.records[0];
  const created = first?.t === 'created' ? first : undefined;
  const summary: Summary = {
    format: FORMAT,
    id,
    type: created?.type ?? 'unknown',
    goal: created?.goal ?? `Task ${id}`,
    phase: 'queued',
    health: 'ok',
    blocked: [],
    waiting: [],
    next: null,
    counts: { done: 0, pending: 0 },
    priority: created?.priority ?? 0,
    createdAt: commits[0]?.at ?? iso(now),
    updatedAt: commits.at(-1)?.at ?? iso(now),
  };
  for (const field of ['schedule', 'slot', 'parent'] as const) {
    if (created?.[field] !== undefined) summary[field] = created[field];
  }
  return { summary, cue: { runnable: false, wakeAt: 0, code: '' } };
}

/** The task as lists show it while its records are damaged: blocked, and neither due nor runnable. */
export function damagedHead({ summary, cue }: Head, fault: string, now: number): Head {
  const { error: _error, progress: _progress, ...rest } = summary;
  const block = {
    id: 'damaged',
    step: summary.next ?? '(task)',
    reason: 'damaged' as const,
    who: 'owner',
    what: fault,
    since: iso(now),
    until: iso(now + DAY),
    how: `Restore the task's files from a backup, or set them aside: stepledger delete ${summary.id}`,
  };
  return {
    summary: { ...rest, phase: 'blocked', health: 'ok', blocked: [block], waiting: [] },
    cue: { runnable: false, wakeAt: null, code: cue.code },
  };
}
