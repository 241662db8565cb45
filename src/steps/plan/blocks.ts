// Opening the entries of `blocked`.
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import type { RecordOf } from '../../checkpoint/records.ts';
import { blockOn, type EffectState, type StepState } from '../../checkpoint/task-state.ts';
import type { Recorder } from './recorder.ts';

export const DEFAULT_WITHIN = 86_400_000;
const CRASHES_ALLOWED = 5;
const ROUNDS_ALLOWED = 3;

type NewBlock = Omit<RecordOf<'blocked'>, 't' | 'id' | 'who' | 'until'> & { who?: string; until?: number };

export const nextBlockId = (task: Recorder): string => `b${task.state.blockCount + 1}`;

export function openBlock(task: Recorder, block: NewBlock): string {
  const id = nextBlockId(task);
  const until = block.until ?? task.now() + DEFAULT_WITHIN;
  task.record({ t: 'blocked', ...block, id, who: block.who?.trim() || 'owner', until });
  return id;
}

export function blockUnknown(task: Recorder, step: StepState, effect: EffectState, why: string): string {
  const what = `Did the effect "${effect.name}" (key ${effect.key}) happen? It was started, and then ${why}.`;
  const open = blockOn(step, effect.name);
  return open?.id ?? openBlock(task, { step: step.id, reason: 'effect-unknown', name: effect.name, what });
}

/** For a step whose attempt is over: each effect that it left under way, and that must not be guessed at, blocks. */
export function blockUnfinishedEffects(task: Recorder, step: StepState, why: string): void {
  for (const effect of step.effects?.values() ?? []) {
    if (effect.status === 'intent' && effect.ask) blockUnknown(task, step, effect, why);
  }
}

/** Blocks a step that keeps killing its process or going round in circles. True if it did. */
export function blockPoison(task: Recorder, step: StepState): boolean {
  if (step.crashes >= CRASHES_ALLOWED) {
    const what = `"${step.id}" was cut short ${step.crashes} times running, the last time because ${step.lastCrash}. Mend the step, then retry.`;
    openBlock(task, { step: step.id, reason: 'crash-loop', what });
  } else if (step.rounds >= ROUNDS_ALLOWED) {
    const what = `"${step.id}" had to start over ${step.rounds} times running because ${step.redone}. Evidence before it goes stale sooner than it can finish: let that last longer, then retry.`;
    openBlock(task, { step: step.id, reason: 'no-progress', what });
  }
  return step.blockers > 0;
}

/** The name on a `crash-loop` that no step's body is to blame for. */
export const OUTSIDE_STEPS = 'runner';

/** Whether the task's code must not be run at all, since it ends any runner that picks the task up. */
export const isHeldBack = ({ blocked }: Pick<Summary, 'blocked'>): boolean =>
  blocked.some(({ reason, name }) => reason === 'crash-loop' && name === OUTSIDE_STEPS);
