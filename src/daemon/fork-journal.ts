// A fork's journal: its own first record, the source's records of the steps that it keeps, and a line under those.
import { iso } from '../base/clock.ts';
import { Refusal } from '../base/errors.ts';
import { apply, fold, foldIn } from '../checkpoint/fold/fold.ts';
import { ledgerOf } from '../checkpoint/ledger/ledger-of.ts';
import type { Commit, JournalRecord } from '../checkpoint/records.ts';
import { readState } from '../checkpoint/store/read-state.ts';
import type { Snapshot, Store } from '../checkpoint/store/store.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import type { ForkPlan } from '../steps/run/fork.ts';
import { hasActed } from '../steps/views/ending.ts';
import { noSuchTask } from './requests.ts';

/** A fork is stored all at once, so it passes through memory all at once. */
const COPY_LIMIT = 128 * 2 ** 20;

/** `source` has just had the record applied. Undefined if it is not for the fork. */
function copyOf(record: JournalRecord, source: TaskState, anew: ReadonlySet<string>): JournalRecord | undefined {
  if (record.t === 'added' || record.t === 'forked') return record;
  if (record.t === 'shown') {
    return [...source.underWay].some(({ id, status }) => status === 'running' && anew.has(id)) ? undefined : record;
  }
  if (!('step' in record) || record.step === undefined || anew.has(record.step)) return undefined;
  if (record.t === 'expired' || record.t === 'stopped' || (record.t === 'blocked' && record.reason === 'code-changed'))
    return undefined;
  if (record.t !== 'ended' || !record.event) return record;
  // Events are not copied, so the body goes with the wait that it ended.
  const { step, name } = record;
  return { t: 'ended', step, name, result: source.steps.get(step)?.waits?.get(name)?.ended?.result };
}

async function copies(store: Store, from: string, plan: ForkPlan): Promise<{ commits: Commit[]; source: TaskState }> {
  const anew = new Set(plan.anew);
  const commits: Commit[] = [];
  let source: TaskState | undefined;
  let bytes = 0;
  await store.scan(from, ({ seq, at, records }) => {
    if (seq > plan.seq) return;
    source ??= foldIn(undefined, { seq, at, records: records.slice(0, 1) });
    const kept: JournalRecord[] = [];
    for (const record of records) {
      // Only the bodies of events are wanted of this state.
      apply(source, 'result' in record && record.t !== 'event' ? { ...record, result: null } : record, at);
      const copy = copyOf(record, source, anew);
      if (copy) kept.push(copy);
    }
    if (kept.length === 0) return;
    commits.push({ seq: commits.length + 2, at, records: kept });
    bytes += Buffer.byteLength(JSON.stringify(kept));
    if (bytes <= COPY_LIMIT) return;
    const message = `The steps of ${from} that would be copied hold more than the limit of 128 MiB`;
    throw new Refusal(409, message, 'Fork it at an earlier step, or start a new task.');
  });
  if (!source || source.created.seed !== plan.created.sources?.[0]?.[1]) throw noSuchTask(from);
  return { commits, source };
}

/** A child that was cancelled before it did anything is better made anew. */
async function childrenToKeep(store: Store, records: JournalRecord[]): Promise<string[]> {
  const ids = new Set(
    records.flatMap((record) => (record.t === 'wait' && record.on === 'child' && record.subject) || []),
  );
  for (const id of ids) {
    const phase = (await store.list({ id, limit: 1 })).heads[0]?.summary.phase;
    const child = phase === 'cancelled' && (await readState(store, id));
    if (child && !hasActed(child)) ids.delete(id);
  }
  return [...ids];
}

function askAgain(records: JournalRecord[], { steps }: TaskState, answered: string[]): JournalRecord[] {
  const asked = new Set(
    records.flatMap((record) => (record.t === 'wait' && record.on === 'question' ? record.step : [])),
  );
  for (const step of answered) asked.delete(step);
  return [...asked]
    .filter((step) => steps.get(step)?.status !== 'dropped')
    .map((step) => ({ t: 'reopened', step, why: 'the fork has a new input', cause: 'evidence' }));
}

export async function forkJournal(
  store: Store,
  { from, step, now }: { from: string; step: string; now: number },
  plan: ForkPlan,
): Promise<{ commit: Commit; later: Commit[]; snapshot: Snapshot }> {
  const { commits, source } = await copies(store, from, plan);
  const copied = commits.flatMap(({ records }) => records);
  const records: JournalRecord[] = [
    ...(plan.newInput ? askAgain(copied, source, plan.answered) : []),
    ...plan.changes,
    { t: 'forked', from, at: step, children: await childrenToKeep(store, copied), blocks: source.blockCount },
  ];
  const commit = { seq: 1, at: iso(now), records: [plan.created] };
  const later = [...commits, { seq: commits.length + 2, at: commit.at, records }];
  const ledger = ledgerOf(fold([commit, ...later]), { first: [step], count: 1 });
  return { commit, later, snapshot: { ledger, cue: plan.cue } };
}
