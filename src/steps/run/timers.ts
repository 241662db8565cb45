// What time does to a task. No step keeps a timer: the task has one time at which it next needs a look.

import { messageOf } from '../../base/errors.ts';
import { copyOf } from '../../checkpoint/json.ts';
import { openWaits, type StepState, type TaskState, type Wait } from '../../checkpoint/task-state.ts';
import { onceIsOpen } from '../calls/once.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { HeldTask } from './held-task.ts';

const timed = (wait: Wait): wait is Wait & { until: number } =>
  wait.until !== undefined && (wait.on === 'sleep' || wait.otherwise !== undefined);

/** Ends the waits and backoffs whose time has come, earliest first. */
export function fireTimers(task: HeldTask): void {
  const now = task.now();
  const due: (Wait & { until: number })[] = [];
  for (const step of [...task.state.underWay]) {
    if (step.status === 'retrying' && (step.retryAt ?? 0) <= now) {
      const runner = task.running.get(step.id);
      if (runner) runner.hurry();
      else task.record({ t: 'woke', step: step.id });
    }
    for (const wait of openWaits(step)) if (timed(wait) && wait.until <= now) due.push(wait);
  }
  for (const { step, name, on, otherwise } of due.sort((a, b) => a.until - b.until)) {
    const why = on === 'sleep' ? undefined : 'nothing came in time, so it goes on with its default';
    task.record({ t: 'ended', step, name, result: otherwise?.value, why });
  }
}

const wakeWhenOf = (agenda: Agenda | undefined, step: StepState) => agenda?.find(step.id)?.node.definition.wakeWhen;

/** Asks, for each parked step that waits on something which sends no word, whether it should start again. */
export async function poll(task: HeldTask): Promise<void> {
  const { host, state } = task;
  for (const step of [...state.underWay]) {
    if (step.status !== 'parked') continue;
    const wakeWhen = wakeWhenOf(task.agenda, step);
    const once = openWaits(step).filter((wait) => wait.on === 'once');
    if (!wakeWhen && once.length === 0) continue;
    try {
      const waits = openWaits(step).map(({ name }) => name);
      let wake = await wakeWhen?.({ input: copyOf(state.created.input), home: host.surroundings.home, waits });
      for (const wait of once) wake ||= !(await onceIsOpen(host, wait.subject ?? ''));
      if (wake && step.status === 'parked') task.record({ t: 'woke', step: step.id });
    } catch (error) {
      host.log.warn({ task: task.id }, `${task.id}: could not tell whether to wake ${step.id}: ${messageOf(error)}`);
    }
  }
}

export function nextTimer(state: TaskState, agenda: Agenda | undefined, now: number): number | null {
  let next = Number.POSITIVE_INFINITY;
  for (const step of state.underWay) {
    if (step.status === 'retrying') next = Math.min(next, step.retryAt ?? now);
    const polled = step.status === 'parked' && wakeWhenOf(agenda, step) !== undefined;
    for (const wait of openWaits(step)) {
      if (timed(wait)) next = Math.min(next, wait.until);
      // The longer it has waited, the less a little more matters.
      const interval = Math.min(60_000, Math.max(1000, (now - Date.parse(wait.since)) / 20));
      if (polled || wait.on === 'once') next = Math.min(next, now + Math.round(interval));
    }
  }
  return Number.isFinite(next) ? next : null;
}
