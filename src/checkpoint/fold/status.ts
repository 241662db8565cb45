// Records that move a step from one status to another.

import type { RecordOf } from '../records.ts';
import type { StepState, TaskState } from '../task-state.ts';
import { noteOverride } from './answers.ts';
import { putBack } from './events.ts';
import {
  abandonChildren,
  fileOf,
  removeBlock,
  renewChild,
  reopen,
  setStatus,
  setTolerated,
  wake,
  withdrawBlocks,
  withdrawOpenWaits,
  withdrawWait,
} from './step.ts';

type Ending = 'done' | 'failed' | 'interrupted' | 'parked' | 'dropped';
type StatusRecord = RecordOf<Ending | 'started' | 'woke' | 'retried' | 'reopened' | 'stale' | 'accepted'>;

export function applyToStatus(state: TaskState, step: StepState, record: StatusRecord, at: string): void {
  switch (record.t) {
    case 'started':
      if (!step.woken) step.attempts++;
      state.ranAt = at;
      step.began = state.count;
      step.woken = false;
      step.blank = false;
      step.item = record.item;
      if (step.crashes === 0) step.startedAt = at;
      setStatus(state, step, 'running');
      break;
    case 'done': {
      const { result, evidence = [], summary, how } = record;
      if (step.status === 'done') state.revision++;
      step.outcome = { result, evidence, at, summary, how };
      step.place = state.finished.push(step) - 1;
      if (how) step.began = state.count;
      else {
        step.ran = true;
        step.acted = state.count;
      }
      step.item = record.item;
      step.crashes = step.rounds = 0;
      step.blank = step.retried = false;
      if (step.error !== undefined && how !== 'tolerated') step.error = step.putOff = undefined;
      if (step.accepted) step.accepted = undefined;
      state.stale.delete(step.id);
      setStatus(state, step, 'done');
      if (how === 'tolerated') setTolerated(state, step, true);
      else if (how) noteOverride(state, step, record, at);
      withdrawBlocks(state, step);
      withdrawOpenWaits(state, step);
      if (step.children) abandonChildren(state, step);
      for (const name of record.unread ?? []) {
        putBack(state, name, step.waits?.get(name));
        withdrawWait(state, step, name);
      }
      for (const piece of evidence) {
        // The rename has happened, so what it replaced is no longer the task's to overwrite.
        const own = 'origin' in piece && piece.origin ? state.files.get(piece.file)?.own : undefined;
        if (own && 'sha256' in piece && own[0] === piece.sha256) own.length = 1;
      }
      break;
    }
    case 'failed':
      Object.assign(step, { error: record.message, retryAt: record.retryAt, crashes: 0, retried: false });
      if (!record.uncounted) step.failures++;
      else step.putOff = { since: step.putOff?.since ?? Date.parse(at), times: (step.putOff?.times ?? 0) + 1 };
      setStatus(state, step, record.retryAt === undefined ? 'failed' : 'retrying');
      if (record.retryAt === undefined) withdrawOpenWaits(state, step);
      break;
    case 'interrupted':
      if (record.crash) Object.assign(step, { crashes: step.crashes + 1, lastCrash: record.why });
      if (record.uncounted) step.woken = true;
      setStatus(state, step, 'open');
      break;
    case 'parked':
      withdrawOpenWaits(state, step, new Set(record.open));
      for (const wait of step.waits?.values() ?? []) wait.parked = true;
      step.crashes = 0;
      step.retried = false;
      setStatus(state, step, 'parked');
      break;
    case 'woke':
      if (step.status === 'retrying') setStatus(state, step, 'open');
      else wake(state, step);
      break;
    case 'retried':
      Object.assign(step, { failures: 0, crashes: 0, rounds: 0, error: undefined, putOff: undefined, retried: true });
      for (const effect of step.effects?.values() ?? []) effect.rejected = undefined;
      for (const { name, ended } of step.waits?.values() ?? []) {
        if (ended?.acted) continue;
        if (ended?.cancelled) renewChild(step, name);
        if (ended?.failed) withdrawWait(state, step, name);
      }
      for (const block of step.blocks ?? []) {
        if (block.reason === 'crash-loop' || block.reason === 'no-progress') removeBlock(state, block);
      }
      state.revision++;
      setStatus(state, step, 'open');
      break;
    case 'reopened':
      reopen(state, step, record);
      break;
    case 'dropped':
      // Its effects stay on record, so that they do not repeat if the step comes back.
      reopen(state, step, { why: record.why, cause: 'evidence' });
      abandonChildren(state, step);
      setStatus(state, step, 'dropped');
      break;
    case 'stale':
      if (record.why === undefined) state.stale.delete(step.id);
      else state.stale.set(step.id, record.why);
      break;
    case 'accepted':
      step.accepted = { evidence: record.evidence, why: record.why };
      step.item = record.item ?? step.item;
      state.stale.delete(step.id);
      withdrawBlocks(state, step);
      for (const piece of record.evidence) {
        if ('file' in piece && piece.origin) fileOf(state, piece.file).left.set(step.id, piece.sha256);
      }
      break;
  }
}
