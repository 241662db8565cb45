// A head as the columns of stepledger.tasks. `head` is the truth; the rest are copies to search and sort by.

import { summaryOf } from '../../ledger/schema.ts';
import { needsAttention } from '../head-index.ts';
import type { Head, Snapshot } from '../store.ts';
import type { Write } from './batch.ts';
import { digest, escaped, searchable } from './text.ts';

export function columnsOf({ summary, cue }: Head): object {
  return {
    type: escaped(summary.type),
    schedule: summary.schedule && escaped(summary.schedule),
    parent: summary.parent && escaped(summary.parent),
    priority: summary.priority,
    created_at: summary.createdAt,
    updated_at: summary.updatedAt,
    phase: summary.phase,
    health: summary.health,
    attention: needsAttention(summary),
    goal: searchable(summary.goal),
    runnable: cue.runnable,
    due_at: cue.wakeAt,
    lane: cue.lane && digest(cue.lane.name),
    lane_limit: cue.lane?.limit,
    code: escaped(cue.code),
    // Tags come first, where a list looks for them.
    head: JSON.stringify({ summary: summary.tags ? Object.assign({ tags: [] }, summary) : summary, cue }),
  };
}

/** What a write carries to publish a snapshot. */
export function published({ ledger, cue }: Snapshot): Pick<Write, 'columns' | 'snapshot'> {
  return { columns: columnsOf({ summary: summaryOf(ledger), cue }), snapshot: JSON.stringify({ ledger, cue }) };
}
