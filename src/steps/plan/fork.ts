// Which steps of a task its fork runs anew, and which of the copied ones a new input unsettles.
import { invalid } from '../../base/errors.ts';
import type { JournalRecord } from '../../checkpoint/records.ts';
import { wasUndone } from '../../checkpoint/task-state.ts';
import type { Agenda } from './agenda.ts';
import { statesOf } from './invalidate.ts';
import { dependsOn, type Unit } from './nodes.ts';
import type { Recorder } from './recorder.ts';

type Change = JournalRecord & { step: string };

/** Items are independent of each other. Turns, and a worker's steps, each rest on the one before. */
function fromUnit(source: Recorder, { id, node, turn }: Unit): string[] {
  const { kind, name } = node.definition;
  if (kind === 'outside') {
    const ids = (node.items ?? []).map((item) => item.id);
    return ids.slice(ids.indexOf(id));
  }
  const all = statesOf(source, node).map((step) => step.id);
  if (turn !== undefined) return all.filter((other) => Number(other.slice(name.length + 1)) >= turn);
  return id === name ? all : [id];
}

/** `step` and all that depends on it, with the name of each `each` and `loop` that then has to close again. */
export function stepsAnew(source: Recorder, agenda: Agenda, step: string): Set<string> {
  const unit = agenda.find(step);
  if (!unit || !agenda.nodes.includes(unit.node)) {
    const { id } = source.state.created;
    const message = `${id} has no step ${JSON.stringify(step)} to fork from`;
    throw invalid([{ path: ['step'], message }], `GET /tasks/${id}/steps, or \`stepledger status ${id}\`, lists them.`);
  }
  const anew = new Set([unit.node.definition.name, ...fromUnit(source, unit)]);
  const changed = [unit.node];
  for (const node of agenda.nodes.slice(unit.node.index + 1)) {
    if (!changed.some((need) => dependsOn(node, need))) continue;
    changed.push(node);
    anew.add(node.definition.name);
    for (const { id } of statesOf(source, node)) anew.add(id);
  }
  for (const { id, cleanup } of source.state.steps.values()) if (cleanup) anew.add(id);
  return anew;
}

/** They run again with new keys. Their old outcomes stay on record, to tell whether what was built on them still holds. */
export function undoneSteps({ state }: Recorder): Change[] {
  return [...state.steps.values()].flatMap(({ id: step, status, effects }): Change[] => {
    if (!wasUndone(state, step)) return [];
    const why = `${state.created.id} has undone it`;
    const done = [...(effects?.values() ?? [])].filter((effect) => effect.status === 'done');
    // Those that the source had itself copied were not its to undo, and stand.
    const own = done.filter(({ copied }) => !copied);
    const all = own.length === done.length;
    return [
      ...(all ? [] : own.map(({ name }): Change => ({ t: 'unsent', step, name, newKey: true }))),
      { t: 'reopened', step, why, cause: 'person', effects: all || undefined },
      ...(status === 'dropped' ? [{ t: 'dropped', step, why } as const] : []),
    ];
  });
}

/** For the lists that come from the input: `before` has the source's, and `after` the fork's. */
export function listChanges(source: Recorder, before: Agenda, after: Agenda): Change[] {
  return before.nodes.flatMap((node) => {
    const now = after.node(node.definition.name);
    if (!node.items || !now || now.fault !== undefined) return [];
    return statesOf(source, node).flatMap(({ id: step, item, status }): Change[] => {
      if (status === 'dropped' || !node.itemsById?.has(step)) return [];
      const unit = now.itemsById?.get(step);
      if (!unit) return [{ t: 'dropped', step, why: 'the new input does not list it' }];
      return unit.hash === item ? [] : [{ t: 'reopened', step, why: 'its item has changed', cause: 'needs' }];
    });
  });
}
