// Records that end a task. One with an `undo` or a `finally` goes from its steps to an `ending`, and then to its phase.
import type { Phase, RecordOf } from '../records.ts';
import type { StepState, TaskState } from '../task-state.ts';
import { abandonChildren, removeBlock, setStatus, withdrawBlocks, withdrawOpenWaits } from './step.ts';

function stopAll(state: TaskState): void {
  state.startAt = state.deadline = state.expired = undefined;
  state.limited.clear();
  for (const block of state.blocks.values()) removeBlock(state, block);
  for (const step of state.steps.atHand.values()) {
    withdrawOpenWaits(state, step);
    abandonChildren(state, step);
    if (state.underWay.has(step)) setStatus(state, step, 'open');
  }
}

export function cancel(state: TaskState, { undo }: RecordOf<'control'>): void {
  state.leftAsIs = undo === false;
  state.ending = undefined;
  stopAll(state);
}

export function beginEnding(state: TaskState, { outcome, undo }: RecordOf<'ending'>): void {
  state.ending = { outcome, undo, since: state.count };
  state.limited.clear();
  // Its cleanup runs, waits and can be paused like any other steps.
  if (outcome === 'cancelled') state.control = 'running';
}

export function stopStep(state: TaskState, step: StepState): void {
  withdrawBlocks(state, step);
  withdrawOpenWaits(state, step);
  abandonChildren(state, step);
  const failed = state.ending?.outcome === 'failed' && step.error !== undefined && step.retryAt === undefined;
  setStatus(state, step, failed ? 'failed' : 'open');
}

export function reachPhase(state: TaskState, phase: Phase): void {
  if (phase !== state.ending?.outcome) return;
  if (phase === 'cancelled') {
    state.control = 'cancelled';
    stopAll(state);
  } else if (!state.undone) state.ending = undefined;
}
