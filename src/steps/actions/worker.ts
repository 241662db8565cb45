// The calls of an outside worker.
import { parseDuration } from '../../base/duration.ts';
import { clip } from '../../base/text.ts';
import { stepOf } from '../../checkpoint/fold/step.ts';
import { blockOn } from '../../checkpoint/task-state.ts';
import { effectKey } from '../calls/effect.ts';
import { instructionsIn, nameOf } from '../define/worker-step.ts';
import { filesAbout, seenIn } from '../evidence/question-files.ts';
import { blockUnknown, nextBlockId, openBlock } from '../plan/blocks.ts';
import { type Node, STEP_LIMIT, TOO_MANY_STEPS } from '../plan/nodes.ts';
import { workerStep } from '../plan/pending.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody } from '../views/action-table.ts';
import type { Change } from './change.ts';
import { agendaOf, notWhile, refuse, unitOf } from './refusals.ts';

function listOf(task: HeldTask, action: string): Node {
  notWhile(task, action, task.state.control !== 'cancelled' && !task.state.ending);
  const node = agendaOf(task).outside;
  return (
    node ??
    refuse(task, `${action} is for outside workers, and a "${task.state.created.type}" task has no steps for one`)
  );
}

/** The step that the worker names, or else the one it is expected to be on. */
function stepFor(task: HeldTask, action: string, named: string | undefined): string {
  const node = listOf(task, action);
  if (named !== undefined && unitOf(task, named).node !== node) refuse(task, `"${named}" is not a step for a worker`);
  const step = named ?? workerStep(task.state, agendaOf(task));
  notWhile(task, action, step !== undefined);
  return step as string;
}

function unfinishedStep(task: HeldTask, action: string, named: string | undefined): string {
  const step = stepFor(task, action, named);
  if (task.state.steps.get(step)?.status === 'done') refuse(task, `"${step}" is already done`);
  return step;
}

export function heartbeat(task: HeldTask, body: ActionBody<'heartbeat'>): Change {
  const step = unfinishedStep(task, 'heartbeat', body.step);
  return {
    step,
    silent: true,
    apply: () => task.record({ t: 'progress', step, note: body.note && clip(body.note, 300) }),
  };
}

export function add(task: HeldTask, { steps: given, before }: ActionBody<'add'>): Change {
  const steps = given.map(nameOf);
  const texts = instructionsIn(given);
  const node = listOf(task, 'add');
  if (before !== undefined) stepFor(task, 'add', before);
  const seen = new Set<string>();
  for (const name of steps) {
    if (seen.has(name) || agendaOf(task).find(name))
      refuse(task, `${task.id} already has a step ${JSON.stringify(name)}`);
    seen.add(name);
  }
  if ((node.items?.length ?? 0) + steps.length > STEP_LIMIT) refuse(task, TOO_MANY_STEPS, 400);
  return {
    apply: () => task.record({ t: 'added', steps, before, instructions: texts.length > 0 ? texts : undefined }),
  };
}

export function block(task: HeldTask, { who, what, until, ...body }: ActionBody<'block'>): Change {
  const step = unfinishedStep(task, 'block', body.step);
  const isTime = until !== undefined && /^\d{4}-/.test(until);
  const at = until === undefined ? undefined : isTime ? Date.parse(until) : task.now() + parseDuration(until);
  const repeated = [...(task.state.steps.get(step)?.blocks ?? [])].some((open) => open.what === what);
  return {
    step,
    apply() {
      if (repeated) return;
      const name = nextBlockId(task);
      task.record({ t: 'wait', step, name, on: 'question' });
      const files = filesAbout(task, agendaOf(task), listOf(task, 'block'));
      openBlock(task, { step, reason: 'question', name, who, what, until: at, files, seen: seenIn(task.files, files) });
    },
  };
}

export function claim(task: HeldTask, { name, ifUnknown, ...body }: ActionBody<'claim'>): Change {
  const id = stepFor(task, 'claim', body.step);
  const known = task.state.steps.get(id)?.effects?.get(name);
  if (known?.status === 'done') {
    return {
      step: id,
      silent: true,
      apply: () => ({ effect: { name, key: known.key, status: 'done', result: known.result } }),
    };
  }
  unfinishedStep(task, 'claim', id);
  notWhile(task, 'claim', task.state.control === 'running');
  return {
    step: id,
    apply() {
      const step = stepOf(task.state, id);
      const key = effectKey(task.state, step, name);
      if (known?.status === 'intent' && (ifUnknown !== 'resend' || blockOn(step, name))) {
        blockUnknown(task, step, known, 'it was claimed again without having been confirmed');
        return { effect: { name, key, status: 'unknown' } };
      }
      task.record({ t: 'intent', step: id, name, key });
      return { effect: { name, key, status: 'go' } };
    },
  };
}

export function confirm(task: HeldTask, { name, key, result = null, ...body }: ActionBody<'confirm'>): Change {
  const step = stepFor(task, 'confirm', body.step);
  const known = task.state.steps.get(step)?.effects?.get(name);
  if (!known || known.status === 'unsent') refuse(task, `The effect "${name}" of "${step}" has not been claimed`);
  if (key !== undefined && key !== known.key) refuse(task, `key: the effect "${name}" was claimed under ${known.key}`);
  // A worker that lost the reply confirms again, and the first result stands.
  const repeated = known.status === 'done';
  return {
    step,
    silent: repeated,
    apply: () => (repeated ? undefined : task.record({ t: 'effect', step, name, result })),
  };
}
