// A task's phase follows from its state; nothing sets it directly.
import { failedStep } from '../../checkpoint/ledger/ledger-of.ts';
import type { Phase, RecordOf } from '../../checkpoint/records.ts';
import { stopsStep, type TaskState } from '../../checkpoint/task-state.ts';
import type { Agenda } from './agenda.ts';
import { workerStep } from './pending.ts';

export interface Activity {
  /** A step's body is running. */
  running: boolean;
  /** A step could start, given a slot. */
  startable: boolean;
  hasSlot: boolean;
  /** A step waits for room in a shared limit. */
  limited: boolean;
}

/** A question behind a step that has failed its redo: no answer could move the task. */
function onlyMootBlocks(state: TaskState, agenda: Agenda): boolean {
  return [...state.blocks.values()].every((block) => !stopsStep(block) && agenda.find(block.step)?.node.open === false);
}

export function phaseOf(state: TaskState, agenda: Agenda | undefined, activity: Activity): Phase {
  if (state.control === 'cancelled') return 'cancelled';
  const cleanedUp = state.ending && !activity.running && !state.halt && agenda?.cleanup?.outcome;
  if (cleanedUp) return cleanedUp;
  if (!state.ending && state.expired) return 'failed';
  if (!state.ending && agenda?.complete && state.blocks.size === 0) return 'done';
  if (state.control === 'paused') return 'paused';
  if (state.halt) return 'blocked';
  // A runner that has the code will work out the rest.
  if (!agenda) return state.blocks.size > 0 ? 'blocked' : 'queued';
  if (state.startAt !== undefined) return 'waiting';
  if (activity.running) return 'working';
  if (activity.startable) return activity.hasSlot ? 'working' : 'queued';
  if (activity.limited) return 'waiting';
  for (const { status, blockers } of state.underWay) if (status === 'retrying' && blockers === 0) return 'waiting';
  if (state.ending) return state.blocks.size > 0 ? 'blocked' : 'waiting';
  if (state.blocks.size > 0) return failedStep(state) && onlyMootBlocks(state, agenda) ? 'failed' : 'blocked';
  if (workerStep(state, agenda) !== undefined) return 'working';
  for (const { id, status } of state.underWay) if (status !== 'failed' && agenda.find(id)?.node.open) return 'waiting';
  return failedStep(state) ? 'failed' : 'waiting';
}

/** `done` carries the task's result, so that it can be read without the type's code. */
export function phaseRecord(phase: Phase, agenda: Agenda | undefined): RecordOf<'phase'> {
  const last = phase === 'done' ? agenda?.nodes.findLast((node) => !node.omitted)?.definition : undefined;
  if (!last || !agenda) return { t: 'phase', phase };
  return last.kind === 'step'
    ? { t: 'phase', phase, from: last.name }
    : { t: 'phase', phase, result: agenda.resultOf(last.name) };
}
