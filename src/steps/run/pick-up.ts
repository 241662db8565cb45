// The first look at a task that has just been read from the store, and each later look that its timers ask for.
import { blockUnfinishedEffects, OUTSIDE_STEPS, openBlock } from '../plan/blocks.ts';
import { meetCode } from '../plan/code-change.ts';
import { keepTime } from './deadline.ts';
import { recordFailure, timeoutError } from './failure.ts';
import type { HeldTask } from './held-task.ts';
import { endSettling } from './settle.ts';
import { fireTimers, poll } from './timers.ts';

function recordInterruption(task: HeldTask): void {
  const { state, agenda, terms } = task;
  const { why, blame, timedOut, stalled } = terms.after ?? { why: 'the daemon died', blame: 'crash' };
  if (stalled) task.standing.stalled();
  for (const step of [...state.underWay]) {
    if (step.status !== 'running') continue;
    if (!terms.after || blame) task.evidence.state = 'restarted';
    if (stalled) task.hung.add(step.id);
    const definition = timedOut?.step === step.id ? agenda?.find(step.id)?.node.definition : undefined;
    if (definition && state.ending && !step.cleanup) endSettling(task, step);
    else if (definition && timedOut) recordFailure(task, definition, step, timeoutError(timedOut.ms));
    else {
      const counted = { crash: blame === 'crash' || undefined, uncounted: blame === 'uncounted' || undefined };
      task.record({ t: 'interrupted', step: step.id, why, ...counted });
      blockUnfinishedEffects(task, step, why);
    }
  }
  // Whatever had stalled is no longer running.
  task.standing.moved();
}

export function pickUp(task: HeldTask): void {
  const { state, agenda, host, terms } = task;
  const dormant = task.life === 'dormant';
  const ranBefore = !dormant && Date.parse(state.ranAt ?? '') < host.startedAt;
  if (ranBefore || (state.phase === 'working' && !terms.after && !agenda?.outside)) task.evidence.state = 'restarted';
  // First, since a step that was cut short by the deadline has neither crashed nor timed out.
  keepTime(task);
  recordInterruption(task);
  if (dormant) return;
  if (terms.withoutCode) {
    const { crashLoop } = terms.withoutCode;
    if (!crashLoop || [...state.blocks.values()].some(({ name }) => name === OUTSIDE_STEPS)) return;
    const [planned] = task.pending(1).first;
    const what = `${crashLoop} Mend the task's code, reload, and retry.`;
    openBlock(task, { step: planned ?? `(${state.created.type})`, reason: 'crash-loop', name: OUTSIDE_STEPS, what });
    return;
  }
  meetCode(task, agenda);
  task.advance();
  if (state.control === 'running' && !state.halt) fireTimers(task);
}

/** Does what has come due, and publishes the ledger anew. It doesn't wait for `wakeWhen`, which may never answer. */
export function look(task: HeldTask): void {
  task.snapshots.want();
  keepTime(task);
  if (!task.mayStart() || !task.agenda) return;
  fireTimers(task);
  // One that waits for a slot must be let go, so that it can be given one in its turn.
  if (task.polling || (task.life !== 'working' && task.steps.startable)) return;
  task.polling = true;
  void task.use(() =>
    poll(task).finally(() => {
      task.polling = false;
    }),
  );
}
