// State to ledger: short enough to read in thirty seconds, whatever the task holds.

import { iso } from '../../base/clock.ts';
import { clip, clipMiddle } from '../../base/text.ts';
import type { Evidence } from '../records.ts';
import {
  type Block,
  evidenceOf,
  latestDone,
  type Outcome,
  openWaits,
  type StepState,
  type TaskState,
  UNDO,
  wasUndone,
} from '../task-state.ts';
import { howToEnd } from './commands.ts';
import type { BlockedEntry, DoneEntry, Ledger, WaitingEntry } from './schema.ts';
import { tallyOf } from './votes.ts';

export const SHOWN = 100;
const EVIDENCE_SHOWN = 10;
const TOLERATED_SHOWN = 10;
export const WHAT_SHOWN = 20_000;

export interface Pending {
  /** The first few, in order. */
  first: string[];
  count: number;
  /** The step that an outside worker is expected to be on. */
  worker?: string;
  instructions?: Ledger['instructions'];
}

/** Without what only the engine needs. */
export function plainEvidence(piece: Evidence): Evidence {
  if ('file' in piece) return { file: piece.file, sha256: piece.sha256 };
  if ('folder' in piece) return { folder: piece.folder, count: piece.count };
  if ('gone' in piece) return piece;
  const text = JSON.stringify(piece.value);
  return text.length > 200 ? { ...piece, value: clip(text, 200) } : piece;
}

export function doneEntry(state: TaskState, step: StepState & { outcome: Outcome }): DoneEntry {
  const { at, summary, how } = step.outcome;
  const evidence = evidenceOf(step);
  const entry: DoneEntry = {
    step: step.id,
    at,
    summary,
    evidence: evidence.slice(0, EVIDENCE_SHOWN).map(plainEvidence),
  };
  if (evidence.length > EVIDENCE_SHOWN) entry.moreEvidence = evidence.length - EVIDENCE_SHOWN;
  if (how) entry.how = how;
  if (wasUndone(state, step.id) && state.steps.get(UNDO + step.id)?.status === 'done') entry.undone = true;
  if (state.stale.has(step.id)) entry.stale = state.stale.get(step.id);
  return entry;
}

export function blockedEntry(id: string, block: Block): BlockedEntry {
  const { step, reason, name, events, who, since, schema } = block;
  const what = clip(block.what, WHAT_SHOWN);
  return {
    id: block.id,
    step,
    reason,
    name,
    events,
    who,
    what,
    since,
    until: iso(block.until),
    how: howToEnd(id, block),
    schema,
    ...tallyOf(block),
  };
}

export function shownBlocks(state: TaskState): Block[] {
  const blocks: Block[] = [];
  for (const block of state.blocks.values()) if (blocks.push(block) === SHOWN) break;
  return blocks;
}

function waitingOf(state: TaskState, { first, worker }: Pending): WaitingEntry[] {
  const waiting: WaitingEntry[] = [];
  if (state.startAt !== undefined)
    waiting.push({
      step: first[0] ?? state.created.type,
      on: 'start',
      what: 'Its start time',
      until: iso(state.startAt),
    });
  if (worker !== undefined && state.phase === 'working')
    waiting.push({ step: worker, on: 'worker', what: 'An outside worker, to report it complete' });
  for (const step of state.underWay) {
    if (waiting.length >= SHOWN) break;
    if (step.status === 'retrying') {
      const what = `Attempt ${step.attempts} failed: ${clipMiddle(step.error ?? '', 300)}`;
      waiting.push({ step: step.id, on: 'retry', what, until: iso(step.retryAt ?? 0) });
    }
    for (const { on, name, subject, owner, until } of step.status === 'parked' ? openWaits(step) : []) {
      if (on === 'sleep') waiting.push({ step: step.id, on, what: `Sleeping (${name})`, until: iso(until ?? 0) });
      if (on === 'child') waiting.push({ step: step.id, on, what: `Task ${subject}` });
      if (on === 'once')
        waiting.push({
          step: step.id,
          on,
          task: owner,
          what: `Task ${owner}, to finish the effect "${subject}". See: stepledger status ${owner}`,
        });
    }
  }
  for (const { step, limit, until } of state.phase === 'waiting' || state.phase === 'working'
    ? state.limited.values()
    : [])
    waiting.push({ step, on: 'limit', what: `Room in the shared limit "${limit}"`, until: isoIf(until) });
  return waiting.slice(0, SHOWN);
}

function toleratedOf({ tolerated }: TaskState): Ledger['tolerated'] {
  const shown: Ledger['tolerated'] = [];
  for (const { id, outcome } of tolerated)
    if (shown.push({ step: id, message: outcome?.summary ?? '' }) === TOLERATED_SHOWN) break;
  return shown.length > 0 ? shown : undefined;
}

/** Of several, the first that `retry` is about: the cleanup's while the task is ending, and otherwise another. */
export function failedStep(state: TaskState): StepState | undefined {
  let other: StepState | undefined;
  for (const step of state.underWay) {
    if (step.status !== 'failed') continue;
    if (step.cleanup === (state.ending !== undefined)) return step;
    other ??= step;
  }
  return other;
}

/** Why the task has failed, or will once nothing else can move. */
export function errorOf(state: TaskState): Ledger['error'] {
  const failed = failedStep(state);
  if (state.expired && !(state.ending && failed?.cleanup)) return state.expired;
  return failed && { step: failed.id, message: failed.error ?? '' };
}

const isoIf = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : iso(ms));

export function ledgerOf(state: TaskState, steps: Pending): Ledger {
  const { id, type, goal, priority, schedule, slot, parent, tags, startAt } = state.created;
  const planned = state.phase === 'done' ? [] : (state.plan ?? []).filter((item) => item.status !== 'completed');
  const pending = [...steps.first, ...planned.map((item) => clip(item.content, 300))].slice(0, SHOWN);
  return {
    format: state.format,
    id,
    type,
    goal,
    phase: state.phase,
    health: state.health,
    done: latestDone(state, SHOWN).map((step) => doneEntry(state, step)),
    pending,
    blocked: shownBlocks(state).map((block) => blockedEntry(id, block)),
    waiting: waitingOf(state, steps),
    next: pending[0] ?? null,
    instructions: steps.instructions?.length ? steps.instructions : undefined,
    counts: {
      done: state.doneCount,
      pending: steps.count + planned.length,
      tolerated: state.tolerated.size || undefined,
    },
    tolerated: toleratedOf(state),
    error: errorOf(state),
    ending: state.ending && { outcome: state.ending.outcome, undone: state.undone },
    progress: state.progress?.note,
    priority,
    schedule,
    slot,
    parent,
    forkedFrom: state.created.sources?.[0]?.[0],
    tags,
    startAt: isoIf(startAt),
    deadline: isoIf(state.deadline),
    createdAt: state.createdAt,
    updatedAt: state.updatedAt,
  };
}

/** What an earlier ledger had as pending, less what has been done since. */
export function pendingSince(state: TaskState, earlier: Ledger | undefined): Pending {
  if (state.phase === 'done') return { first: [], count: 0 };
  const open = [...state.underWay].map(({ id }) => id);
  if (!earlier) return { first: open.slice(0, SHOWN), count: open.length };
  const steps = earlier.counts.pending - (state.plan?.filter(({ status }) => status !== 'completed').length ?? 0);
  const listed = earlier.pending.slice(0, Math.max(0, steps));
  const since = state.doneCount - earlier.counts.done;
  const named = since === 0 ? listed : [...new Set([...open, ...listed])].slice(0, SHOWN);
  const first = named.filter((id) => state.steps.get(id)?.status !== 'done');
  const worker = earlier.waiting.find(({ on }) => on === 'worker')?.step;
  const instructions = earlier.instructions?.filter(({ step }) => first.includes(step));
  return { first, count: Math.max(first.length, steps - since), worker, instructions };
}
