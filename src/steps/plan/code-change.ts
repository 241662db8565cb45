// Whether the code that is loaded now can carry a stored task on.

import { fingerprint } from '../../checkpoint/json.ts';
import type { StepState } from '../../checkpoint/task-state.ts';
import { stopsStep } from '../../checkpoint/task-state.ts';
import type { TaskDefinition } from '../define/definition.ts';
import type { Agenda } from './agenda.ts';
import { openBlock } from './blocks.ts';
import { expand, type Node } from './nodes.ts';
import type { Recorder } from './recorder.ts';

export const versionOf = ({ version }: TaskDefinition): string | undefined =>
  version === undefined ? undefined : String(version);

/** Changes whenever waiting tasks of the type need another look. */
export function codeOf(definition: TaskDefinition): string {
  return fingerprint([
    versionOf(definition),
    definition.steps.map(({ kind, name, needs }) => [kind, name, needs]),
  ]).slice(0, 12);
}

/** Steps on record that the code no longer has. A loop's latest turns are at hand, and stand for the others. */
function removedSteps(task: Recorder, agenda: Agenda): StepState[] {
  const unknown = [...task.state.steps.atHand.values()].filter(
    ({ id, status }) => status !== 'dropped' && !agenda.find(id) && !agenda.node(id),
  );
  return unknown.concat(agenda.nodes.flatMap((node) => rekeyed(task, agenda, node)));
}

/** Finished items that an unchanged list no longer yields. Taking them for new items would repeat their effects. */
function rekeyed(task: Recorder, agenda: Agenda, node: Node): StepState[] {
  const { state } = task;
  if (node.definition.kind !== 'each' || node.omitted) return [];
  const { name, over } = node.definition;
  const list = typeof over === 'string' ? state.steps.get(over) : undefined;
  if (typeof over === 'string' && list?.status !== 'done') return [];
  const finished = state.groups
    .get(name)
    ?.members.filter(({ status, place }) => status === 'done' && place > (list?.place ?? -1));
  if (!finished?.length) return [];
  const listed = { ...node };
  if (!listed.items) expand(listed, task, agenda.resultOf);
  return finished.filter(({ id }) => listed.itemsById?.has(id) === false);
}

/** Without such a step the task would go on as if nobody had been asked, or as if nothing had been sent. */
const hasReachedOut = ({ waits, effects, blocks }: StepState): boolean =>
  Boolean(waits?.size || effects?.size || [...(blocks ?? [])].some((block) => !stopsStep(block)));

function objection(task: Recorder, agenda: Agenda | undefined): { step?: string; what: string } | undefined {
  const { state } = task;
  const { type } = state.created;
  if (!agenda)
    return {
      what: `The task type "${type}" is not loaded. Put its file back in tasks/ and reload, or cancel the task.`,
    };
  const version = versionOf(agenda.definition);
  const remedy = 'Put the old code back and reload, or resume with the new.';
  if (version !== state.version) {
    return {
      what: `The task was made by version ${state.version ?? '(none)'} of "${type}", and ${version ?? '(none)'} is loaded. ${remedy}`,
    };
  }
  const lost = removedSteps(task, agenda).find((step) => step.status === 'done' || hasReachedOut(step));
  const which =
    lost?.status === 'done'
      ? `the finished step "${lost.id}"`
      : `the step "${lost?.id}", which has asked, waited or acted`;
  return lost && { step: lost.id, what: `"${type}" no longer has ${which}. ${remedy}` };
}

/** Raises or clears `code-changed`. When the code fits, unfinished steps that it no longer has are dropped. */
export function meetCode(task: Recorder, agenda: Agenda | undefined): void {
  const { state } = task;
  const found = objection(task, agenda);
  const cleanup = agenda?.cleanup !== undefined;
  if (!found && cleanup !== state.hasCleanup) task.record({ t: 'declared', cleanup });
  if (state.halt && state.halt.what !== found?.what) task.record({ t: 'unblocked', id: state.halt.id });
  if (found && !state.halt) {
    const [underWay] = state.underWay;
    openBlock(task, {
      step: found.step ?? underWay?.id ?? state.created.type,
      reason: 'code-changed',
      what: found.what,
    });
  }
  if (!found && agenda) dropRemovedSteps(task, agenda);
}

export function dropRemovedSteps(task: Recorder, agenda: Agenda): void {
  if (removedSteps(task, agenda).length === 0) return;
  task.state.steps.all();
  for (const { id } of removedSteps(task, agenda))
    task.record({ t: 'dropped', step: id, why: 'the code no longer has it' });
}
