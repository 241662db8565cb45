// Actions on the task as a whole.
import { groupOf, isFinished, openWaits } from '../../checkpoint/task-state.ts';
import { revise } from '../evidence/question-files.ts';
import { dropRemovedSteps, versionOf } from '../plan/code-change.ts';
import type { HeldTask } from '../run/held-task.ts';
import { fireTimers } from '../run/timers.ts';
import type { ActionBody } from '../views/action-table.ts';
import type { Change } from './change.ts';
import { agendaOf, notWhile, refuse } from './refusals.ts';

export function pause(task: HeldTask): Change {
  notWhile(task, 'pause', !isFinished(task.state.phase) && task.state.control === 'running');
  return { apply: () => task.record({ t: 'control', to: 'paused' }) };
}

export function resume(task: HeldTask): Change {
  const { state, agenda } = task;
  const paused = state.control === 'paused' && state.phase !== 'done';
  notWhile(task, 'resume', paused || state.halt !== undefined);
  if (!paused && !agenda) agendaOf(task);
  return {
    check: true,
    apply() {
      if (paused) task.record({ t: 'control', to: 'running' });
      // Lifting a pause is not consent to other code, so a task that has both takes two resumes.
      else if (state.halt && agenda) {
        task.record({ t: 'adopted', version: versionOf(agenda.definition) });
        task.record({ t: 'unblocked', id: state.halt.id });
        dropRemovedSteps(task, agenda);
      }
      fireTimers(task);
    },
  };
}

export function cancel(task: HeldTask, { undo }: ActionBody<'cancel'>): Change {
  const { state } = task;
  const { ending } = state;
  notWhile(task, 'cancel', state.phase !== 'done' && state.control !== 'cancelled');
  if (ending?.outcome === 'cancelled' && (undo !== false || (state.leftAsIs && task.agenda && !state.halt)))
    refuse(
      task,
      `${task.id} is already being cancelled${state.leftAsIs ? '' : '; with undo: false, cancel stops the undoing'}`,
    );
  return {
    apply() {
      // Cleanup that is under way goes on: to cut it short would leave its effects unknown.
      if (ending && undo !== false) return task.record({ t: 'ending', outcome: 'cancelled', undo: true });
      for (const id of [...task.steps.running.keys()]) task.steps.abort(id, 'the task was cancelled', false);
      for (const step of task.state.steps.atHand.values()) {
        for (const { name, status, key } of step.effects?.values() ?? []) {
          if (status === 'intent')
            task.record({
              t: 'remark',
              step: step.id,
              text: `Whether the effect "${name}" (key ${key}) happened is not known`,
            });
        }
      }
      task.record({ t: 'control', to: 'cancelled', undo: undo === false ? false : undefined });
    },
  };
}

export function retry(task: HeldTask, { step: only }: ActionBody<'retry'>): Change {
  const { state } = task;
  notWhile(task, 'retry', (task.life !== 'dormant' || state.tolerated.size > 0) && state.control !== 'cancelled');
  const stuck = [...state.underWay].filter(
    ({ status, cleanup }) =>
      (status === 'failed' && (cleanup || !state.ending)) ||
      status === 'retrying' ||
      (status === 'running' && state.health === 'stalled'),
  );
  const poisoned = [...state.blocks.values()].filter(
    ({ reason }) => reason === 'crash-loop' || reason === 'no-progress',
  );
  const ids = [...new Set([...task.hung, ...stuck.map(({ id }) => id), ...poisoned.map(({ step }) => step)])].filter(
    (id) => (only ?? id) === id,
  );
  // Their new results would have later steps redone, so they are left alone when it is a later step that is stuck.
  const groups = new Set(ids.map(groupOf));
  const all = ids.length === 0 && !state.expired;
  for (const { id } of state.ending ? [] : state.tolerated)
    if (only === undefined ? all || groups.has(groupOf(id)) : only === id || only === groupOf(id)) ids.push(id);
  if (ids.length === 0 && state.undone && state.phase === 'failed' && only === undefined)
    refuse(task, `${task.id} has been undone, so it cannot be retried; fork it, or start another`);
  if (ids.length === 0 && !(state.expired && !state.ending && (only ?? state.expired.step) === state.expired.step))
    refuse(
      task,
      `${only === undefined ? task.id : JSON.stringify(only)} has nothing to retry; the task is ${state.phase}`,
    );
  return {
    check: true,
    apply() {
      for (const step of ids) {
        task.steps.abort(step, 'a person asked for a retry');
        task.record({ t: 'retried', step });
      }
    },
  };
}

export function refresh(task: HeldTask): Change {
  notWhile(task, 'refresh', task.state.control !== 'cancelled' && !task.state.ending);
  if (task.state.halt || task.terms.withoutCode) agendaOf(task);
  return {
    check: true,
    apply() {
      for (const block of task.state.blocks.values()) revise(task, block);
      for (const step of [...task.state.underWay]) {
        if (openWaits(step).some(({ on }) => on === 'once')) task.record({ t: 'woke', step: step.id });
      }
    },
  };
}
