// What time does to a task.

import { messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { copyOf } from '../../checkpoint/json.ts';
import { openWaits, type Wait } from '../../checkpoint/task-state.ts';
import { lookAtCopiedChild } from '../calls/children.ts';
import { PATIENT } from '../calls/guard.ts';
import { onceIsOpen } from '../calls/once.ts';
import { isForCopiedChild, timed, wakeWhenOf } from '../plan/next-timer.ts';
import type { HeldTask } from './held-task.ts';

/** Ends the waits and backoffs whose time has come, earliest first. */
export function fireTimers(task: HeldTask): void {
  const now = task.now();
  const due: (Wait & { until: number })[] = [];
  for (const step of [...task.state.underWay]) {
    if (step.status === 'retrying' && (step.retryAt ?? 0) <= now) {
      const run = task.steps.running.get(step.id);
      if (run) run.hurry();
      else task.record({ t: 'woke', step: step.id });
    }
    for (const wait of openWaits(step)) if (timed(wait) && wait.until <= now) due.push(wait);
  }
  for (const { step, name, on, otherwise } of due.sort((a, b) => a.until - b.until)) {
    const why = on === 'sleep' ? undefined : 'nothing came in time, so it goes on with its default';
    task.record({ t: 'ended', step, name, result: otherwise?.value, why });
  }
}

/** Asks, for each parked step that waits on something which sends no word, whether it should start again. */
export async function poll(task: HeldTask): Promise<void> {
  const { host, state } = task;
  for (const step of [...state.underWay]) {
    if (step.status !== 'parked') continue;
    const wakeWhen = wakeWhenOf(task.agenda, step);
    const once = openWaits(step).filter((wait) => wait.on === 'once');
    const children = openWaits(step).filter((wait) => isForCopiedChild(state, wait));
    if (!wakeWhen && once.length + children.length === 0) continue;
    try {
      for (const { subject = '' } of children) await lookAtCopiedChild(task, subject);
      const waits = openWaits(step).map(({ name }) => name);
      const given = { input: copyOf(state.created.input), home: host.surroundings.home, waits };
      let wake = wakeWhen && (await task.guard(`wakeWhen() of "${step.id}"`, () => wakeWhen(given), PATIENT));
      for (const wait of once) wake ||= !(await onceIsOpen(host, wait.subject ?? ''));
      if (wake && step.status === 'parked') task.record({ t: 'woke', step: step.id });
    } catch (error) {
      const text = `Could not tell whether to wake ${step.id}: ${messageOf(error)}`;
      host.log.warn({ task: task.id }, `${task.id}: ${text}`);
      // It is asked again and again, so the history hears of it once for each wait.
      const key = `wakeWhen:${step.id}:${openWaits(step)[0]?.since}`;
      if (state.told.has(key)) continue;
      task.record({ t: 'remark', step: step.id, text: clip(text, 2000) });
      task.record({ t: 'told', key });
    }
  }
}
