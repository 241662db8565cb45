// Takes a loop's old turns out of a task's state, and puts them back.
import { StepTable } from './step-table.ts';
import { evidenceOf, openWaits, type StepState, type TaskState, unknownEffects } from './task-state.ts';

/** Turns leave this many at a time, and at least as many later ones stay, for the ledger to show. */
export const BATCH = 100;

/** Nothing about it can change unless a person, or a change to what it needs, reopens it. */
function isQuiet(state: TaskState, step: StepState): boolean {
  const lasting = evidenceOf(step).every((piece) => 'fact' in piece && piece.until === undefined);
  const open = step.blocks?.size || step.children?.size || openWaits(step).length || unknownEffects(step).length;
  return lasting && !open && !step.outcome?.how && !state.stale.has(step.id);
}

function wentOn(step: StepState | undefined): step is StepState {
  return step?.status === 'done' && step.blockers === 0 && !Object.hasOwn(Object(step.outcome?.result), 'done');
}

/** The quiet ones of the batch of turns that follows `upTo`, if it is old enough. */
export function nextBatch(state: TaskState, loop: string, upTo: number): StepState[] | undefined {
  const turn = (after: number): StepState | undefined => state.steps.atHand.get(`${loop}#${upTo + after}`);
  if (state.ending || state.followUps.size > 0 || turn(2 * BATCH)?.status !== 'done') return undefined;
  const batch = Array.from({ length: BATCH }, (_, index) => turn(index + 1));
  return batch.every(wentOn) ? batch.filter((step) => isQuiet(state, step)) : undefined;
}

/** The state without these turns. It shares all that it keeps with the one that is given. */
export function without(state: TaskState, turns: ReadonlySet<StepState>): TaskState {
  const kept = (step: StepState): boolean => !turns.has(step);
  // An array with holes, since a step knows its place in it.
  const finished = new Array<StepState>(state.finished.length);
  for (const step of state.steps.atHand.values()) if (step.place >= 0 && kept(step)) finished[step.place] = step;
  const isOver = (key: string): boolean => {
    const block = /^(?:blocked|overdue):(.*)/.exec(key)?.[1];
    return block !== undefined && !state.blocks.has(block);
  };
  return {
    ...state,
    steps: new StepTable(new Map([...state.steps.atHand].filter(([, step]) => kept(step)))),
    groups: new Map(
      [...state.groups].map(([name, group]) => [name, { ...group, members: group.members.filter(kept) }]),
    ),
    finished,
    told: new Set([...state.told].filter((key) => !isOver(key))),
  };
}

export function putBack(state: TaskState, turns: ReadonlyMap<string, StepState[]>): void {
  const inOrder = (...lists: StepState[][]): StepState[] => lists.flat().sort((a, b) => a.order - b.order);
  for (const [loop, steps] of turns) {
    const group = state.groups.get(loop);
    if (group) group.members = inOrder(group.members, steps);
    for (const step of steps) state.finished[step.place] = step;
  }
  const all = inOrder([...state.steps.atHand.values()], ...turns.values());
  state.steps.atHand = new Map(all.map((step) => [step.id, step]));
  state.steps.aside = undefined;
}

/** How many of the loop's first turns are known, without reading those that are set aside, to have led to a next. */
export function turnsPassed({ steps, groups }: TaskState, loop: string): number {
  let passed = steps.aside?.upTo.get(loop) ?? 0;
  for (const step of (passed > 0 && groups.get(loop)?.members) || []) {
    const turn = Number(step.id.slice(loop.length + 1));
    if (turn <= passed && !wentOn(step)) passed = turn - 1;
  }
  return passed;
}
