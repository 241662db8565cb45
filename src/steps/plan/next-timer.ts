// No step keeps a timer: the task has one time at which it next needs a look.
import { openWaits, type StepState, type TaskState, type Wait } from '../../checkpoint/task-state.ts';
import type { Agenda } from './agenda.ts';

export const timed = (wait: Wait): wait is Wait & { until: number } =>
  wait.until !== undefined && (wait.on === 'sleep' || wait.otherwise !== undefined);

export const isForCopiedChild = ({ copiedChildren }: TaskState, { on, subject = '' }: Wait): boolean =>
  on === 'child' && copiedChildren?.has(subject) === true;

export const wakeWhenOf = (agenda: Agenda | undefined, step: StepState) =>
  agenda?.find(step.id)?.node.definition.wakeWhen;

export function nextTimer(state: TaskState, agenda: Agenda | undefined, now: number): number | null {
  let next = Number.POSITIVE_INFINITY;
  for (const step of state.underWay) {
    if (step.status === 'retrying') next = Math.min(next, step.retryAt ?? now);
    const polled = step.status === 'parked' && wakeWhenOf(agenda, step) !== undefined;
    for (const wait of openWaits(step)) {
      if (timed(wait)) next = Math.min(next, wait.until);
      // The longer it has waited, the less a little more matters.
      const interval = Math.min(60_000, Math.max(1000, (now - Date.parse(wait.since)) / 20));
      if (polled || wait.on === 'once' || isForCopiedChild(state, wait))
        next = Math.min(next, now + Math.round(interval));
    }
  }
  return Number.isFinite(next) ? next : null;
}
