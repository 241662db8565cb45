// The changes to a step that several kinds of record share.
import type { RecordOf } from '../records.ts';
import {
  type Block,
  type EffectState,
  type FileHistory,
  groupOf,
  type StepState,
  type StepStatus,
  stopsStep,
  type TaskState,
  UNDO,
  type Wait,
} from '../task-state.ts';

type Reopening = Omit<RecordOf<'reopened'>, 't' | 'step'>;

export function stepOf(state: TaskState, id: string): StepState {
  const known = state.steps.get(id);
  if (known) return known;
  const step: StepState = {
    id,
    order: state.count,
    status: 'open',
    outcome: undefined,
    place: -1,
    cleanup: state.ending !== undefined,
    ran: false,
    began: 0,
    acted: 0,
    attempts: 0,
    failures: 0,
    crashes: 0,
    rounds: 0,
    woken: false,
    blank: false,
    retried: false,
    blockers: 0,
  };
  state.steps.atHand.set(id, step);
  if (step.cleanup && id.startsWith(UNDO)) state.undone = true;
  const name = groupOf(id);
  if (name !== undefined) {
    const group = state.groups.get(name);
    if (group) group.members.push(step);
    else state.groups.set(name, { members: [step], done: 0 });
  }
  return step;
}

export function setTolerated(state: TaskState, step: StepState, tolerated: boolean): void {
  const group = state.groups.get(groupOf(step.id) ?? '');
  if (!group || state.tolerated.has(step) === tolerated) return;
  group.tolerated = (group.tolerated ?? 0) + (tolerated ? 1 : -1);
  state.tolerated[tolerated ? 'add' : 'delete'](step);
}

export function setStatus(state: TaskState, step: StepState, status: StepStatus): void {
  if (state.tolerated.size > 0) setTolerated(state, step, false);
  if (state.limited.size > 0) state.limited.delete(step.id);
  if (status === 'failed') state.setbacks++;
  const change = Number(status === 'done') - Number(step.status === 'done');
  if (change) {
    state.doneCount += change;
    const group = state.groups.get(groupOf(step.id) ?? '');
    if (group) group.done += change;
  }
  step.status = status;
  if (status === 'open') state.revivals++;
  if (status === 'open' || status === 'done' || status === 'dropped') state.underWay.delete(step);
  else state.underWay.add(step);
  if (status !== 'running' && state.progress?.step === step.id) state.progress = undefined;
}

export function wake(state: TaskState, step: StepState): void {
  if (step.status !== 'parked') return;
  step.woken = true;
  setStatus(state, step, 'open');
}

export function addBlock(state: TaskState, block: Block): void {
  state.blocks.set(block.id, block);
  state.blockCount++;
  if (block.reason === 'code-changed') {
    state.halt = block;
    return;
  }
  const step = stepOf(state, block.step);
  step.blocks ??= new Set();
  step.blocks.add(block);
  if (!stopsStep(block)) return;
  step.blockers++;
  if (step.status === 'done') state.revision++;
}

export function removeBlock(state: TaskState, block: Block): void {
  state.blocks.delete(block.id);
  if (state.halt === block) state.halt = undefined;
  const step = state.steps.get(block.step);
  if (!step?.blocks?.delete(block) || !stopsStep(block)) return;
  step.blockers--;
  state.revivals++;
  if (step.status === 'failed') state.setbacks++;
  wake(state, step);
}

/** Only a person ends an `effect-unknown`, whatever becomes of its step. */
export function withdrawBlocks(state: TaskState, step: StepState): void {
  for (const block of step.blocks ?? []) if (block.reason !== 'effect-unknown') removeBlock(state, block);
}

export function withdrawWait(state: TaskState, step: StepState, name: string): void {
  step.waits?.delete(name);
  for (const block of step.blocks ?? []) if (block.name === name && !stopsStep(block)) removeBlock(state, block);
}

export function withdrawOpenWaits(state: TaskState, step: StepState, except?: ReadonlySet<string>): void {
  for (const wait of step.waits?.values() ?? []) {
    if (!wait.ended && !except?.has(wait.name)) withdrawWait(state, step, wait.name);
  }
}

export function abandonChild(state: TaskState, child: string): void {
  if (!state.copiedChildren?.has(child)) state.followUps.set(`cancel:${child}`, { kind: 'cancel', child });
}

/** A child that has failed is left as it is, so that a person can still retry it. */
export function abandonChildren(state: TaskState, step: StepState): void {
  for (const [name, child] of step.children ?? []) if (!step.waits?.get(name)?.ended) abandonChild(state, child);
  step.children = undefined;
}

export function renewChild(step: StepState, name: string): void {
  step.childGenerations = new Map(step.childGenerations).set(name, (step.childGenerations?.get(name) ?? 0) + 1);
}

/** Time that has passed stays passed, and an event that has come stays come, unless it may have approved other text. */
function survives({ on, ended }: Wait, { cause, effects }: Reopening, finished: boolean): boolean {
  // A child's result is bound to its input already, and the child may have been deleted since.
  if (on === 'child') return !effects && (!ended?.failed || ended.acted === true);
  if (cause === 'output') return true;
  if (cause === 'evidence') return on === 'sleep' || on === 'event';
  return cause === 'needs' && on === 'sleep' && finished;
}

export function effectOf(step: StepState, name: string): EffectState {
  step.effects ??= new Map();
  let effect = step.effects.get(name);
  if (!effect) {
    effect = {
      step: step.id,
      name,
      key: '',
      generation: 0,
      status: 'unsent',
      ask: false,
      result: null,
      doubted: false,
    };
    step.effects.set(name, effect);
  }
  return effect;
}

export function settleEffect(state: TaskState, step: StepState, effect: EffectState, status: 'done' | 'unsent'): void {
  effect.status = status;
  effect.rejected = effect.shown = undefined;
  if (status === 'done') Object.assign(step, { acted: state.count, putOff: undefined });
  for (const block of step.blocks ?? []) {
    if (block.name === effect.name && block.reason.startsWith('effect-')) removeBlock(state, block);
  }
  if (effect.once !== undefined) state.followUps.set(`once:${state.count}:${effect.key}`, { kind: 'once', effect });
}

export function fileOf(state: TaskState, path: string): FileHistory {
  let file = state.files.get(path);
  if (!file) {
    file = { left: new Map() };
    state.files.set(path, file);
  }
  return file;
}

export function reopen(state: TaskState, step: StepState, record: Reopening): void {
  const { cause } = record;
  const group = step.effects || step.hadChild ? state.groups.get(groupOf(step.id) ?? '') : undefined;
  if (group) group.shifted = true;
  if (cause === 'person') step.rounds = 0;
  else if (cause === 'needs' && step.status !== 'done') {
    const ended = [...(step.waits?.values() ?? [])].some((wait) => wait.ended);
    if (ended || step.failures > 0) step.rounds++;
  }
  withdrawBlocks(state, step);
  for (const wait of step.waits?.values() ?? []) {
    if (wait.ended && survives(wait, record, step.status === 'done')) continue;
    if (wait.on === 'child' && (record.effects || wait.ended?.cancelled)) renewChild(step, wait.name);
    withdrawWait(state, step, wait.name);
  }
  if (cause !== 'output') {
    step.checkpoints = undefined;
    step.keptEdits = undefined;
  }
  for (const effect of step.effects?.values() ?? []) {
    if (cause === 'needs') effect.doubted = true;
    if (cause !== 'output') effect.rejected = undefined;
    if (!record.effects) continue;
    effect.generation++;
    settleEffect(state, step, effect, 'unsent');
  }
  Object.assign(step, { attempts: 0, failures: 0, crashes: 0, woken: false, blank: cause === 'needs' });
  Object.assign(step, {
    error: undefined,
    putOff: undefined,
    retryAt: undefined,
    accepted: undefined,
    redone: record.why,
  });
  state.stale.delete(step.id);
  state.revision++;
  setStatus(state, step, 'open');
}
