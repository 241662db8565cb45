// Actions that give a task what it is waiting for.
import type { Request } from '../calls/host.ts';
import { deliverEvents } from '../calls/waits.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody } from '../views/action-table.ts';
import type { Change } from './change.ts';
import { blockOf, notWhile } from './refusals.ts';

export function event(task: HeldTask, { name, value = {} }: ActionBody<'event'>): Change {
  notWhile(task, 'an event', task.state.phase !== 'done' && task.state.control !== 'cancelled');
  const waiter = [...task.state.blocks.values()].find(
    (block) => block.reason === 'event' && (block.events ?? [block.name]).includes(name),
  );
  return {
    step: waiter?.step,
    check: waiter !== undefined,
    apply() {
      task.record({ t: 'event', name, result: value });
      deliverEvents(task);
    },
  };
}

export function resolve(task: HeldTask, body: ActionBody<'resolve'>): Change {
  const { step, name = '', reason, found } = blockOf(task, 'resolve', ['effect-unknown', 'effect-outdated'], body);
  const state = task.state.steps.get(step);
  const outdated = reason === 'effect-outdated';
  return {
    step,
    check: true,
    apply() {
      if (body.happened) {
        const result =
          body.result !== undefined ? body.result : outdated ? (state?.effects?.get(name)?.result ?? null) : null;
        task.record({ t: 'effect', step, name, result, payload: outdated ? (found ?? '') : undefined });
        return;
      }
      task.record({ t: 'unsent', step, name, newKey: outdated || undefined });
      if (state?.status === 'done')
        task.record({ t: 'reopened', step, why: `its effect "${name}" did not happen`, cause: 'output' });
    },
  };
}

/** An effect outlived its attempt and then ended. Unless a person has spoken since, that settles it. */
export function lateOutcome(
  task: HeldTask,
  { step, name, key, sent, result, rejected }: Extract<Request, { kind: 'late' }>,
): void {
  const effect = task.state.steps.get(step)?.effects?.get(name);
  if (effect?.key !== key || effect.status === 'done') return;
  if (sent) task.record({ t: 'effect', step, name, result });
  else if (rejected !== undefined) task.record({ t: 'rejected', step, name, message: rejected });
  // Only an `ask` effect is sure not to have been started again meanwhile.
  else if (
    effect.ask &&
    effect.status === 'intent' &&
    (task.steps.running.get(step)?.unit.settles || !task.steps.running.has(step))
  )
    task.record({ t: 'unsent', step, name });
}
