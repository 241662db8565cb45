// What a finished step means for those that were built on its earlier outcome.

import { fingerprint } from '../../checkpoint/json.ts';
import type { Evidence, RecordOf } from '../../checkpoint/records.ts';
import { evidenceOf, type Outcome, type StepState } from '../../checkpoint/task-state.ts';
import { openBlock } from './blocks.ts';
import { dependsOn, type Node, type Unit } from './nodes.ts';
import type { Recorder } from './recorder.ts';

/** The declared steps, and their order. */
interface Graph {
  nodes: Node[];
  isLater(one: StepState, other: StepState): boolean;
}

export function timeless(piece: Evidence): unknown {
  if ('file' in piece) return ['file', piece.file, piece.sha256];
  return 'fact' in piece ? ['fact', piece.fact, piece.value] : piece;
}

/** The part of an outcome that dependents rest on: the result and the evidence, times and order aside. */
export function substance({ result, evidence = [] }: Pick<Partial<Outcome>, 'result' | 'evidence'> = {}): unknown {
  return [result, evidence.map((piece) => JSON.stringify(timeless(piece))).sort()];
}

export const isSame = (one: Parameters<typeof substance>[0], other: typeof one): boolean =>
  fingerprint(substance(one)) === fingerprint(substance(other));

/** Every step on record that belongs to the node, or with `atHand`, those that are not set aside. */
export function statesOf({ state }: Recorder, node: Node, atHand = false): StepState[] {
  const { name, kind } = node.definition;
  if (!atHand && state.steps.aside?.upTo.has(name)) state.steps.all();
  const own = state.steps.get(name);
  if (kind === 'outside') return (node.items ?? []).flatMap((unit) => state.steps.get(unit.id) ?? []);
  const members = kind === 'step' ? [] : (state.groups.get(name)?.members ?? []);
  return own ? [own, ...members] : members;
}

/** Reopens a step because what it is given has changed. */
export function outdate(task: Recorder, node: Node, step: StepState, why: string): void {
  if (step.blank || (step.status === 'done' && step.outcome?.how === 'skipped')) return;
  if (step.status === 'done' && step.outcome?.how === 'hand' && node.definition.kind !== 'outside') {
    // What the person did may have reached the outside world, so the step must not do it again unasked.
    const what = `"${step.id}" was done by hand, and since then ${why}.`;
    if (step.blockers === 0) openBlock(task, { step: step.id, reason: 'evidence', what, found: 'needs' });
    return;
  }
  task.record({ t: 'reopened', step: step.id, why, cause: 'needs' });
}

export function outdateDependents(task: Recorder, nodes: Iterable<Node>, changed: Node): void {
  const { name } = changed.definition;
  for (const node of nodes) {
    if (!dependsOn(node, changed)) continue;
    // An item depends on its own value, not on the list: its siblings don't disturb it.
    const isList = node.definition.kind === 'each' && node.definition.over === name;
    for (const step of statesOf(task, node)) {
      if (!isList || step.id === node.definition.name) outdate(task, node, step, `"${name}" has changed`);
    }
  }
}

/** A redone step has put back its own version of a file, so a later step that had replaced that version must too. */
function rewriteLater({ state, record }: Recorder, agenda: Graph, step: StepState): void {
  for (const piece of evidenceOf(step)) {
    if (!('file' in piece) || !piece.origin) continue;
    for (const [id, left] of state.files.get(piece.file)?.left ?? []) {
      const later = state.steps.get(id);
      if (later?.status !== 'done' || !agenda.isLater(later, step) || left === piece.sha256) continue;
      record({ t: 'reopened', step: id, why: `"${step.id}" has written ${piece.file} again`, cause: 'output' });
    }
  }
}

/** Records a step's outcome, and in the same commit reopens what an earlier, different outcome had led to. */
export function finish(
  task: Recorder,
  agenda: Graph,
  unit: Unit,
  done: Omit<RecordOf<'done'>, 't' | 'step' | 'item'>,
): void {
  const { node } = unit;
  const step = task.state.steps.get(unit.id);
  const before = step?.outcome;
  task.record({ t: 'done', step: unit.id, item: unit.hash, ...done });
  if (!step || !before) return;
  rewriteLater(task, agenda, step);
  if (isSame(before, done)) return;
  if (node.definition.kind === 'step') outdateDependents(task, agenda.nodes, node);
  if (unit.turn === undefined) return;
  for (const later of statesOf(task, node)) {
    if (Number(later.id.slice(node.definition.name.length + 1)) > unit.turn) {
      outdate(task, node, later, `"${unit.id}" has changed`);
    }
  }
}
