// A step cannot be undone before it is known what it did. Only its body has the means to look an effect up or to send
// it again, so the body runs once more, as far as its unknown effects and no further.
import { setTimeout as delay } from 'node:timers/promises';
import { type StepState, unknownEffects } from '../../checkpoint/task-state.ts';
import type { Attempt } from '../calls/attempt.ts';
import { blockUnknown } from '../plan/blocks.ts';
import type { Recorder } from '../plan/recorder.ts';

/** An effect that was under way at the cancel mostly ends by itself, and then nobody need be asked. */
const PATIENCE = 2000;
const LOOK_EVERY = 20;
/** From an effect's end until the task hears of it. */
const ROUND_TRIP = 200;

/** Waits a little for effects under way. True if the body must then run. */
export async function needsBody(attempt: Attempt): Promise<boolean> {
  const { task, step, unit } = attempt;
  const underWay = (): boolean => unknownEffects(step).some(({ key }) => task.host.effectsUnderWay.has(key));
  let until = ROUND_TRIP;
  for (let waited = 0; waited < until && unknownEffects(step).length > 0 && !attempt.over; waited += LOOK_EVERY) {
    if (underWay()) until = Math.min(PATIENCE, waited + ROUND_TRIP);
    await delay(LOOK_EVERY);
  }
  return unit.settles === 'by-body' && unknownEffects(step).some(({ ask }) => !ask);
}

/** However the attempt ended, what it has not settled is for a person to settle. */
export function endSettling(task: Recorder, step: StepState): void {
  task.record({ t: 'stopped', step: step.id });
  for (const effect of unknownEffects(step)) blockUnknown(task, step, effect, 'the task came to its end');
}
