// Records to state. A running task and a restarted one go through this same function, so they cannot disagree.

import { Damaged } from '../../base/errors.ts';
import type { Commit, JournalRecord, RecordOf } from '../records.ts';
import { StepTable } from '../step-table.ts';
import { isFinished, type TaskState } from '../task-state.ts';
import { applyToCalls } from './calls.ts';
import { beginEnding, cancel, reachPhase, stopStep } from './ending.ts';
import { queueEvent } from './events.ts';
import { applyFork } from './fork.ts';
import { applyToStatus } from './status.ts';
import { addBlock, removeBlock, stepOf } from './step.ts';

/** Bookkeeping and flags are not progress, so they leave `updatedAt` alone. */
const STILL: ReadonlySet<JournalRecord['t']> = new Set([
  'health',
  'told',
  'checked',
  'stale',
  'action',
  'format',
  'declared',
]);
const ACTIONS_KEPT = 50;

function newState(created: RecordOf<'created'>, at: string): TaskState {
  return {
    created,
    createdAt: at,
    updatedAt: at,
    seq: 1,
    count: 0,
    phase: 'queued',
    health: 'ok',
    phaseSince: 0,
    healthSince: 0,
    control: 'running',
    startAt: created.startAt,
    deadline: created.deadline,
    format: created.format,
    hasCleanup: false,
    leftAsIs: false,
    undone: false,
    version: created.version,
    result: null,
    restarts: 0,
    steps: new StepTable(),
    finished: [],
    doneCount: 0,
    underWay: new Set(),
    groups: new Map(),
    closed: new Map(),
    revision: 0,
    revivals: 0,
    blocks: new Map(),
    blockCount: 0,
    events: new Map(),
    arrivals: [],
    tolerated: new Set(),
    setbacks: 0,
    limited: new Map(),
    files: new Map(),
    stale: new Map(),
    added: [],
    followUps: new Map(),
    told: new Set(),
    actions: [],
    details: new Map(),
  };
}

/** Applies the next commit. With no state yet, it must be the first. */
export function foldIn(before: TaskState | undefined, commit: Commit | undefined): TaskState {
  const created = commit?.records[0];
  const state = before ?? (commit && created?.t === 'created' ? newState(created, commit.at) : undefined);
  if (!state || !commit) throw new Damaged('The journal does not begin with the making of a task');
  for (const record of commit.records) if (record.t !== 'created') apply(state, record, commit.at);
  state.seq = commit.seq;
  return state;
}

export const fold = ([first, ...later]: readonly Commit[]): TaskState => later.reduce(foldIn, foldIn(undefined, first));

export function apply(state: TaskState, record: JournalRecord, at: string): void {
  state.count++;
  if (!STILL.has(record.t)) state.updatedAt = at;
  switch (record.t) {
    case 'created':
      break;
    case 'forked':
      applyFork(state, record);
      break;
    case 'begun':
      state.startAt = undefined;
      break;
    case 'expired':
      state.expired = { step: record.step, message: record.message };
      state.startAt = state.deadline = undefined;
      state.control = 'running';
      break;
    case 'lifted':
      state.deadline = state.expired = undefined;
      break;
    case 'phase':
      if (record.phase === 'done' || record.phase === 'cancelled') state.startAt = state.deadline = undefined;
      state.phase = record.phase;
      state.phaseSince = state.count;
      reachPhase(state, record.phase);
      if (record.phase === 'done') state.control = 'running';
      state.result =
        (record.from === undefined ? record.result : state.steps.get(record.from)?.outcome?.result) ?? null;
      if (state.created.parent && isFinished(record.phase))
        state.followUps.set(`parent:${state.count}`, { kind: 'parent' });
      break;
    case 'health':
      state.health = record.health;
      state.healthSince = state.count;
      break;
    case 'action':
      if (state.actions.push({ ...record, at }) > ACTIONS_KEPT) state.actions.shift();
      break;
    case 'control':
      state.control = record.to;
      if (record.to === 'cancelled') cancel(state, record);
      break;
    case 'format':
      state.format = record.format;
      break;
    case 'declared':
      state.hasCleanup = record.cleanup;
      break;
    case 'ending':
      beginEnding(state, record);
      break;
    case 'limited':
      if (record.limit === undefined) state.limited.delete(record.step);
      else state.limited.set(record.step, { ...record, since: state.limited.get(record.step)?.since ?? at });
      break;
    case 'stopped':
      stopStep(state, stepOf(state, record.step));
      break;
    case 'adopted':
      state.version = record.version;
      break;
    case 'checked':
      if (record.restart) state.restarts++;
      state.ranAt = at;
      break;
    case 'told':
      if (!state.followUps.delete(record.key)) state.told.add(record.key);
      break;
    case 'event':
      queueEvent(state, record.name, record.result);
      break;
    case 'added':
      state.added.push(record);
      state.revision++;
      break;
    case 'closed':
      state.closed.set(record.step, record.print);
      break;
    case 'blocked':
      addBlock(state, { ...record, since: at });
      break;
    case 'unblocked': {
      const block = state.blocks.get(record.id);
      if (block) removeBlock(state, block);
      break;
    }
    case 'voted': {
      const block = state.blocks.get(record.id);
      if (block) block.votes = [...(block.votes ?? []), { by: record.by, at }];
      break;
    }
    case 'revised': {
      const block = state.blocks.get(record.id);
      if (block) Object.assign(block, { seen: record.seen, votes: [], revisions: (block.revisions ?? 0) + 1 });
      break;
    }
    case 'progress':
      state.progress = record.note === undefined ? undefined : { step: record.step, note: record.note };
      break;
    case 'remark':
      break;
    case 'plan':
      state.plan = record.items;
      break;
    case 'shown':
      state.details.set(record.name, record.result);
      break;
    case 'started':
    case 'done':
    case 'failed':
    case 'interrupted':
    case 'parked':
    case 'woke':
    case 'retried':
    case 'reopened':
    case 'dropped':
    case 'stale':
    case 'accepted':
      applyToStatus(state, stepOf(state, record.step), record, at);
      break;
    default:
      applyToCalls(state, stepOf(state, record.step), record, at);
  }
}
