// A step's dealings with other tasks.

import { randomUUID } from 'node:crypto';
import { ChildFailed, Fatal, Refusal, unlessRefused } from '../../base/errors.ts';
import { fingerprint, toJson } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import { isFinished, openWaits, type Wait } from '../../checkpoint/task-state.ts';
import type { PreviousTask } from '../define/context.ts';
import type { Recorder } from '../plan/recorder.ts';
import type { ChildEnding } from '../views/ending.ts';
import type { Attempt } from './attempt.ts';
import type { TaskInUse } from './host.ts';
import { recogniseChild } from './moved-items.ts';
import { beginWait, knownWait, outcomeOf } from './waits.ts';

const NOT_REPLACED =
  '. It may have had effects, so a retry makes no other: to have them again, redo the step with its effects';
const PREVIOUS_LOOKED_AT = 100;

export function childEnded(
  task: Recorder,
  { child: id, result, failure, cancelled, acted, details }: ChildEnding,
): void {
  for (const step of task.state.steps.atHand.values()) {
    if (!step.children) continue;
    for (const { name, subject } of openWaits(step)) {
      if (subject !== id) continue;
      const ending =
        failure === undefined
          ? { result }
          : {
              result: `The child task ${id} ${failure}${acted ? NOT_REPLACED : ''}`,
              failed: true,
              cancelled,
              acted,
              details,
            };
      task.record({ t: 'ended', step: step.id, name, ...ending });
    }
  }
}

/** A fork is told nothing by its source's children, so it looks. One that is gone is not made again. */
export async function lookAtCopiedChild(task: TaskInUse, child: string): Promise<void> {
  const { others } = task.host;
  const phase = (await others.list({ id: child, limit: 1 })).heads[0]?.summary.phase;
  const gone = { child, result: null, failure: 'has been deleted', cancelled: true, acted: true };
  const ending = phase === undefined ? gone : isFinished(phase) && (await others.endingOf(child));
  if (ending) childEnded(task, ending);
}

/** Makes the child if it is not there, and learns how it ended if it has. */
async function meet(
  attempt: Attempt,
  wait: Wait,
  request: { id: string; type: string; input: Json; goal?: string },
): Promise<void> {
  const { task, step } = attempt;
  const { host } = task;
  const { id } = request;
  // The wait is committed first, so that the child's word always finds it and a cancel always finds the child.
  await task.journal.commit();
  attempt.mustBeAlive();
  const { created, ending: cleanup, copiedChildren } = task.state;
  const deadline = cleanup ? undefined : task.state.deadline;
  const copied = copiedChildren?.has(id);
  try {
    if (!copied)
      await host.others.createChild({ ...request, priority: created.priority }, { parent: task.id, deadline });
  } catch (error) {
    if (!(error instanceof Refusal) || error.status >= 500) throw error;
    throw new Fatal(`The child "${wait.name}" was refused: ${error.message}. ${error.remedy}`);
  }
  const tell = (action: 'cancel' | 'retry'): Promise<unknown> =>
    host.others.send(id, { kind: 'action', action, body: { by: `task ${task.id}` }, id: randomUUID() });
  // A cancel that came while the child was being made found nothing to cancel.
  if (!copied && (task.state.control === 'cancelled' || (task.state.ending && !step.children))) await tell('cancel');
  const phase = (await host.others.list({ id, limit: 1 })).heads[0]?.summary.phase;
  // A child that has been undone refuses, and has then failed again.
  if (phase === 'failed' && step.retried) {
    if (await tell('retry').then(() => true, unlessRefused)) return;
  }
  if (copied) await lookAtCopiedChild(task, id);
  else if (phase && isFinished(phase)) {
    const ending = await host.others.endingOf(id);
    attempt.mustBeAlive();
    if (ending) childEnded(task, ending);
  }
}

export function child(
  attempt: Attempt,
  name: string,
  kind: string | { name: string },
  given: unknown,
  goal?: string,
): Promise<Json> {
  return attempt.call(false, async () => {
    const { task, step } = attempt;
    attempt.claimName(name);
    if (attempt.unit.settles && !step.waits?.get(name)?.ended) return attempt.park(name, () => true);
    const type = typeof kind === 'string' ? kind : kind?.name;
    const input = given === undefined ? {} : toJson(given, `The input of child "${name}"`);
    // The same request from the same call is the same child, so redoing the step does not repeat the child's effects.
    const { created, copiedChildren } = task.state;
    const idFor = (by: string, generation: number): string => {
      const under = ([parent, seed]: [string, string]): string =>
        `${parent.slice(0, 60)}.${fingerprint([seed, by, name, generation, type, input, goal]).slice(0, 12)}`;
      return created.sources?.map(under).find((id) => copiedChildren?.has(id)) ?? under([task.id, created.seed]);
    };
    const earlier = recogniseChild(attempt, name, idFor);
    const id = earlier?.id ?? idFor(step.id, step.childGenerations?.get(name) ?? 0);
    const wait = knownWait(attempt, name, 'child', id) ?? beginWait(attempt, { name, on: 'child', subject: id });
    if (!wait.ended && earlier?.ended) task.record({ t: 'ended', step: step.id, name, ...earlier.ended });
    if (!wait.ended && !wait.parked) await meet(attempt, wait, { id, type, input, goal });
    const result = await outcomeOf(attempt, wait);
    if (wait.ended?.failed) throw new ChildFailed(String(result), id, structuredClone(wait.ended.details ?? {}));
    return result;
  });
}

export function previous(
  attempt: Attempt,
  match: (task: PreviousTask) => boolean = () => true,
): Promise<PreviousTask | null> {
  return attempt.call(false, async () => {
    const { host, state, id: self } = attempt.task;
    let cursor: string | undefined;
    let looked = 0;
    do {
      const page = await host.others.list({
        type: state.created.type,
        phase: ['done'],
        limit: PREVIOUS_LOOKED_AT,
        cursor,
      });
      for (const { id, createdAt } of page.heads.map((head) => head.summary)) {
        if (id === self || createdAt > state.createdAt) continue;
        if (++looked > PREVIOUS_LOOKED_AT) return null;
        const found = await host.others.outcomeOf(id);
        if (found && match(found)) return found;
      }
      cursor = page.cursor ?? undefined;
    } while (cursor);
    return null;
  });
}
