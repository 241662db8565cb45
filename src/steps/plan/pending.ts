// The known unfinished steps, in order.

import type { Pending } from '../../checkpoint/ledger/ledger-of.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { Agenda } from './agenda.ts';
import { type Node, turnOf } from './nodes.ts';

const INSTRUCTIONS_SHOWN = 10;

const unfinished = (state: TaskState, id: string): boolean => state.steps.get(id)?.status !== 'done';

/** For a node that has no list of items at hand. */
function namesOf(state: TaskState, node: Node): string[] {
  const { name, kind } = node.definition;
  if (!unfinished(state, name)) return [];
  if (kind === 'step' || node.fault !== undefined) return [name];
  if (kind === 'loop' && node.open) return [turnOf(node, node.finishedTo + 1).id].filter((id) => unfinished(state, id));
  const members = state.groups.get(name)?.members ?? [];
  const reopened = members.filter(({ status }) => status !== 'done' && status !== 'dropped').map(({ id }) => id);
  if (reopened.length > 0) return kind === 'loop' ? reopened.slice(0, 1) : reopened;
  return state.closed.has(name) ? [] : [name];
}

/** Up to `limit` of the node's unfinished steps, and how many it has. */
function pendingIn(state: TaskState, node: Node, limit: number): Pending {
  const { items, definition } = node;
  if (node.settled || node.omitted) return { first: [], count: 0 };
  if (!items || (definition.kind === 'each' && !unfinished(state, definition.name))) {
    const names = namesOf(state, node);
    return { first: names.slice(0, limit), count: names.length };
  }
  // An open `each` knows how many of its items are done, so only the first few need a look.
  const counted = definition.kind === 'each' && node.open;
  const found: string[] = [];
  for (let at = node.finishedTo; at < items.length && !(counted && found.length >= limit); at++) {
    const id = items[at]?.id ?? '';
    if (unfinished(state, id)) found.push(id);
  }
  const total = counted ? items.length - (state.groups.get(definition.name)?.done ?? 0) : 0;
  return { first: found.slice(0, limit), count: Math.max(total, found.length) };
}

/** Counts the plain steps by subtraction, so that the cost does not grow with their number. */
function countPending(state: TaskState, agenda: Agenda): number {
  let plainDone = state.doneCount;
  for (const { name } of agenda.definition.finals ?? []) plainDone -= Number(!unfinished(state, name));
  let count = 0;
  for (const node of agenda.composites) {
    const { name, kind } = node.definition;
    count += pendingIn(state, node, 0).count;
    if (kind === 'outside') plainDone -= node.items?.filter(({ id }) => !unfinished(state, id)).length ?? 0;
    else plainDone -= (state.groups.get(name)?.done ?? 0) + Number(!unfinished(state, name));
  }
  return count + agenda.nodes.length - agenda.composites.length - plainDone;
}

/** With no agenda, as when the type is missing, only the steps on record are known. */
export function pendingOf(state: TaskState, agenda: Agenda | undefined, limit: number): Pending {
  if (state.phase === 'done') return { first: [], count: 0 };
  if (!agenda) {
    const known = [...state.steps.atHand.values()].filter(({ status }) => status !== 'done' && status !== 'dropped');
    return { first: known.slice(0, limit).map(({ id }) => id), count: known.length };
  }
  if (state.ending && agenda.cleanup) return agenda.cleanup.pending(limit);
  const first: string[] = [];
  for (let at = agenda.settledTo, node = agenda.nodes[at]; node && first.length < limit; node = agenda.nodes[++at]) {
    for (const id of pendingIn(state, node, limit - first.length).first) first.push(id);
  }
  const count = first.length < limit ? first.length : Math.max(limit, countPending(state, agenda));
  const instructions = first.slice(0, INSTRUCTIONS_SHOWN).flatMap((step) => {
    const instructions = agenda.outside?.itemsById?.get(step)?.instructions;
    return instructions ? { step, instructions } : [];
  });
  return { first, count, worker: workerStep(state, agenda), instructions };
}

/** The step that an outside worker is expected to be on, if the task awaits one. */
export function workerStep(state: TaskState, { outside }: Agenda): string | undefined {
  if (state.ending || !outside?.open || outside.settled) return undefined;
  return outside.items?.find(({ id }) => unfinished(state, id))?.id;
}
