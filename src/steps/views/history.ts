// The journal in sentences: who did what, when and why.
import { iso } from '../../base/clock.ts';
import { clip, clipMiddle } from '../../base/text.ts';
import { fitsIn } from '../../checkpoint/json.ts';
import type { Commit, JournalRecord, Json } from '../../checkpoint/records.ts';
import type { HistoryEntry } from './schema.ts';

const brief = (value: Json | undefined): string =>
  value !== undefined && fitsIn(value, 4000) ? `: ${clip(JSON.stringify(value), 200)}` : '';
const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' } as const;

/** Undefined for bookkeeping that tells a person nothing. */
function sentence(record: JournalRecord): string | undefined {
  switch (record.t) {
    case 'created':
      if (record.by) return `${record.by} started it, as ${record.type}: ${clip(record.goal, 200)}`;
      return `Made as ${record.type}${record.schedule ? ` by the schedule ${record.schedule}` : record.parent ? ` by task ${record.parent}` : ''}: ${clip(record.goal, 200)}`;
    case 'forked':
      return `Forked from ${record.from} at "${record.at}". The entries before this are copied from there`;
    case 'begun':
      return 'Its start time has come';
    case 'expired':
      return record.message;
    case 'lifted':
      return 'It goes on with no deadline';
    case 'phase':
      return `The task is ${record.phase}`;
    case 'health':
      return record.health === 'ok' ? 'The flag is cleared: the task is ok' : `Flagged ${record.health}`;
    case 'action':
      if (record.override)
        return `${record.by ?? 'Someone'} asked to ${record.action}, as an override of its question${record.note ? `: ${record.note}` : ''}`;
      return `${record.by ?? 'Someone'} asked to ${record.action === 'event' ? 'deliver an event' : record.action}${record.note ? `: ${record.note}` : ''}`;
    case 'adopted':
      return `Going on with the code as it is now${record.version === undefined ? '' : ` (version ${record.version})`}`;
    case 'checked':
      return `${record.restart ? 'Resumed after a restart: checked' : 'Checked'} the evidence of ${record.steps} finished ${record.steps === 1 ? 'step' : 'steps'}`;
    case 'event':
      return `The event "${record.name}" came${brief(record.result)}`;
    case 'added':
      return `Steps added: ${clip(record.steps.join(', '), 300)}`;
    case 'started':
      return 'Started';
    case 'limited':
      return record.limit && `Waits for room in the shared limit "${record.limit}"`;
    case 'done':
      if (record.how === 'tolerated') return 'Its failure is tolerated, and it yields null';
      return `${record.how === 'skipped' ? 'Skipped' : record.how ? 'Done by hand' : 'Done'}${record.summary ? `: ${record.summary}` : ''}`;
    case 'failed':
      return `Failed: ${record.message}${record.retryAt === undefined ? '' : `. It will be tried again at ${iso(record.retryAt)}`}${record.uncounted ? ', and this uses up no retry' : ''}`;
    case 'interrupted':
      return `Interrupted, because ${record.why}`;
    case 'parked':
      return `Waiting for ${clip(record.open.join(', '), 300)}`;
    case 'woke':
      return 'Woke';
    case 'retried':
      return 'To be tried again';
    case 'reopened':
      return `To be redone${record.effects ? ', with its effects' : ''}, because ${record.why}`;
    case 'dropped':
      return `Dropped, because ${record.why}`;
    case 'stale':
      return record.why === undefined ? 'Its evidence holds again' : `Kept, though stale: ${record.why}`;
    case 'accepted':
      return `Accepted as it is: ${record.why}`;
    case 'checkpoint':
      return `Checkpoint "${record.name}" kept`;
    case 'intent':
      return `Effect "${record.name}" begun, with key ${record.key}`;
    case 'effect':
      return `Effect "${record.name}" ${record.payload === undefined ? 'happened' : 'is kept as it was sent'}`;
    case 'unsent':
      return `Effect "${record.name}" ${record.newKey ? 'is to run again, under a new key' : 'did not go through'}`;
    case 'rejected':
      return `Effect "${record.name}" was rejected: ${record.message}`;
    case 'ending':
      return `The task is to end as ${record.outcome}${record.undo ? ', once its steps are undone' : ''}`;
    case 'writing':
      return `Writing ${record.file}`;
    case 'edit':
      return `The edit of ${record.file} ${record.keep ? 'is kept' : 'may be written over'}`;
    case 'wait':
      if (record.on === 'child') return `Waits for the child task ${record.subject}`;
      return record.on === 'sleep' ? `Sleeps until ${iso(record.until ?? 0)}` : undefined;
    case 'ended':
      return `The wait "${record.name}" ended${record.why ? `, since ${record.why}` : ''}${brief(record.result)}`;
    case 'blocked':
      return `Blocked (${record.reason}, ${record.id}), waiting for ${record.who} until ${iso(record.until)}: ${clipMiddle(record.what, 500)}`;
    case 'voted':
      return `${record.by} said true to ${record.id}`;
    case 'revised':
      return `The files that ${record.id} is about have changed, so its earlier votes and links are void`;
    case 'unblocked':
      return `Block ${record.id} has ended`;
    case 'progress':
      return record.note;
    case 'remark':
      return record.text;
    case 'plan':
      return `Plan: ${record.items.map(({ status, content }) => `${MARKS[status]} ${clip(content, 200)}`).join('; ') || 'empty'}`;
    case 'format':
    case 'declared':
    case 'stopped':
    case 'control':
    case 'told':
    case 'closed':
    case 'touched':
    case 'shown':
      return undefined;
  }
}

export function historyOf({ at, records }: Commit): HistoryEntry[] {
  return records.flatMap((record) => {
    const text = sentence(record);
    if (text === undefined) return [];
    const entry: HistoryEntry = { at, kind: record.t, step: 'step' in record ? record.step : undefined, text };
    if (record.t === 'action' && record.override) entry.override = true;
    if (record.t === 'created') entry.by = record.by;
    if (record.t === 'checked') entry.restart = record.restart;
    return record.t === 'action' ? { ...entry, action: record.action, by: record.by, note: record.note } : entry;
  });
}
