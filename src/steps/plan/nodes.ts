// A type's declared steps as a graph for one task, and the steps that an `each` or `outside` turns into.

import { Fatal, messageOf } from '../../base/errors.ts';
import { copyOf, fingerprint, toJson } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { StepDefinition, TaskDefinition } from '../define/definition.ts';
import { instructionsIn, nameOf } from '../define/worker-step.ts';
import type { Recorder } from './recorder.ts';

export const STEP_LIMIT = 1_000_000;
export const TOO_MANY_STEPS = 'A task is limited to a million steps. Hand part of the work to child tasks.';

/** One declared step. */
export interface Node {
  definition: StepDefinition;
  index: number;
  /** Undefined: every earlier node. */
  needs: Node[] | undefined;
  /** Those that name it in `needs`. */
  dependents: Node[];
  /** Left out by `when`. */
  omitted: boolean;
  /** Why it cannot even begin. */
  fault?: string;
  /** Its needs are settled. */
  open: boolean;
  /** It is open, and finished. */
  settled: boolean;
  items?: Unit[];
  itemsById?: Map<string, Unit>;
  /** Items or turns before this one are finished. */
  finishedTo: number;
  /** Items before this one cannot start now. */
  triedTo: number;
  /** The state's `setbacks` when its failed items were last looked at. */
  setbacks?: number;
}

/** One step as the ledger names it: a plain step, an item or a turn. */
export interface Unit {
  id: string;
  node: Node;
  item?: Json;
  /** A hash of the item, unless its key already is the item. */
  hash?: string;
  /** It is named by its place in the list, so another item may come to have its name. */
  byPlace?: boolean;
  turn?: number;
  /** For an outside worker. */
  instructions?: string;
  /** The task is being undone, and the step runs only to learn whether its effects happened. */
  settles?: 'by-body' | 'by-waiting';
}

export const newNode = (definition: StepDefinition, index: number, needs?: Node[]): Node => ({
  definition,
  index,
  needs,
  dependents: [],
  omitted: false,
  open: false,
  settled: false,
  finishedTo: 0,
  triedTo: 0,
});

export function buildNodes(definition: TaskDefinition, { state, guard }: Recorder): Map<string, Node> {
  const nodes = new Map<string, Node>();
  for (const step of definition.steps) {
    const list = step.kind === 'each' && typeof step.over === 'string' ? [step.over] : [];
    const needs = step.needs && [...new Set([...step.needs, ...list])].flatMap((name) => nodes.get(name) ?? []);
    const node = newNode(step, nodes.size, needs);
    try {
      const { when, name } = step;
      node.omitted = when !== undefined && !guard(`when() of "${name}"`, () => when(copyOf(state.created.input)));
    } catch (error) {
      node.fault = `when() threw: ${messageOf(error)}`;
    }
    for (const need of needs ?? []) need.dependents.push(node);
    nodes.set(step.name, node);
  }
  return nodes;
}

export const dependsOn = (node: Node, need: Node): boolean =>
  node.needs ? node.needs.includes(need) : need.index < node.index;

export const turnOf = (node: Node, turn: number): Unit => ({ id: `${node.definition.name}#${turn}`, node, turn });

function workerSteps(names: readonly string[], state: TaskState): string[] {
  let all = [...names];
  for (const { steps, before } of state.added) {
    const at = before === undefined ? -1 : all.indexOf(before);
    all = at < 0 ? all.concat(steps) : all.slice(0, at).concat(steps, all.slice(at));
  }
  return all;
}

function unitsOf(node: Node, { state, guard }: Recorder, resultOf: (name: string) => Json): Unit[] {
  const step = node.definition;
  const { input } = state.created;
  if (step.kind === 'outside') {
    const given = guard(`steps() of "${step.name}"`, () => [...step.steps(copyOf(input))]);
    const texts = new Map([...instructionsIn(given), ...state.added.flatMap(({ instructions = [] }) => instructions)]);
    return workerSteps(given.map(nameOf), state).map((id) => ({ id, node, instructions: texts.get(id) }));
  }
  if (step.kind !== 'each') return [];
  const { over, key } = step;
  // A list that was skipped or left out is null, and has no items.
  const list =
    (typeof over === 'string'
      ? resultOf(over)
      : guard(`over() of "${step.name}"`, () => toJson(over(copyOf(input)), 'The list'))) ?? [];
  if (!Array.isArray(list)) {
    throw new Fatal(`${typeof over === 'string' ? `The result of "${over}"` : 'What over() returns'} must be a list`);
  }
  if (list.length + state.steps.size - (state.groups.get(step.name)?.members.length ?? 0) > STEP_LIMIT) {
    throw new Fatal(`"${step.name}" has ${list.length} items. ${TOO_MANY_STEPS}`);
  }
  const keys = key && guard(`key() of "${step.name}"`, () => list.map((item, index) => key(copyOf(item), index)));
  return list.map((item, index) => {
    const plain = typeof item === 'string' || typeof item === 'number';
    const name = keys ? keys[index] : plain ? item : index;
    if (typeof name !== 'string' && typeof name !== 'number') {
      throw new Fatal(`key() must return text or a number, and gave ${typeof name} for item ${index}`);
    }
    const hash = name === item ? undefined : fingerprint(item);
    return {
      id: `${step.name}[${name}]`,
      node,
      item,
      hash,
      byPlace: hash !== undefined && String(name) === String(index),
    };
  });
}

/** Sets the node's items, or its fault. */
export function expand(node: Node, task: Recorder, resultOf: (name: string) => Json): void {
  try {
    const items = unitsOf(node, task, resultOf);
    const byId = new Map<string, Unit>();
    for (const unit of items) {
      if (byId.has(unit.id))
        throw new Fatal(`Duplicate key: two items would both be "${unit.id}". Give each its own key.`);
      byId.set(unit.id, unit);
    }
    node.items = items;
    node.itemsById = byId;
  } catch (error) {
    node.fault = messageOf(error);
  }
}
