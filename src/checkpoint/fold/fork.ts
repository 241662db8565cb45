// The end of what a fork has copied. What happened stays; what the source was still waiting for, or owed, does not.
import type { RecordOf } from '../records.ts';
import type { StepState, TaskState } from '../task-state.ts';
import { removeBlock, setStatus, withdrawOpenWaits, withdrawWait } from './step.ts';

function beginAgain(state: TaskState, step: StepState): void {
  withdrawOpenWaits(state, step);
  for (const { name, ended } of step.waits?.values() ?? []) {
    if (ended?.failed && !ended.acted) withdrawWait(state, step, name);
  }
  for (const effect of step.effects?.values() ?? []) effect.rejected = undefined;
  Object.assign(step, { attempts: 0, failures: 0, crashes: 0, rounds: 0, woken: false, retried: true });
  Object.assign(step, { error: undefined, putOff: undefined, retryAt: undefined });
  setStatus(state, step, 'open');
}

export function applyFork(state: TaskState, { children, blocks }: RecordOf<'forked'>): void {
  for (const block of state.blocks.values()) removeBlock(state, block);
  for (const step of state.steps.values()) {
    step.children = undefined;
    step.ran = false;
    for (const effect of step.effects?.values() ?? []) effect.copied = effect.status === 'done';
    if (step.status !== 'done' && step.status !== 'dropped') beginAgain(state, step);
  }
  for (const { displaced = [] } of state.groups.values()) for (const effect of displaced) effect.copied = true;
  state.copiedChildren = new Set(children);
  state.blockCount = blocks;
  state.ranAt = undefined;
  state.followUps.clear();
  state.events.clear();
  state.arrivals = [];
  state.limited.clear();
}
