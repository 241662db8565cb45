// When a list without keys changes, an item may come round again under another step's name. What was done for it
// must be recognised there, and where that cannot be sure, a person is asked.
import { groupFor, sentForItems } from '../../checkpoint/fold/items.ts';
import type { EffectState, Group, ItemChild } from '../../checkpoint/task-state.ts';
import type { Attempt } from './attempt.ts';

export type Recognised =
  /** It was sent for this item, under another name. */
  | { kind: 'same'; effect: EffectState }
  /** It was sent for an item that has left the list, and this may be that one, changed. */
  | { kind: 'maybe'; effect: EffectState }
  /** What this step sent was for an item that has only moved. */
  | { kind: 'new' };

function shiftedGroup({ task, unit, step }: Attempt): Group | undefined {
  const group = unit.byPlace ? groupFor(task.state, step) : undefined;
  return group?.shifted ? group : undefined;
}

const hasMoved = ({ unit }: Attempt, step: string, item: string | undefined): boolean =>
  unit.node.itemsById?.get(step)?.hash !== item;

/** Undefined if the step's own record of the effect has the last word. */
export function recogniseEffect(attempt: Attempt, name: string, payload: string | undefined): Recognised | undefined {
  const { unit, step } = attempt;
  const group = shiftedGroup(attempt);
  const own = step.effects?.get(name);
  if (!group || own?.item === unit.hash || own?.status === 'intent') return undefined;
  const displaced = new Set(group.displaced);
  const free = sentForItems(group, name).filter(
    (sent) => displaced.has(sent) || hasMoved(attempt, sent.step, sent.item),
  );
  const listed = new Set(unit.node.items?.map(({ hash }) => hash));
  const gone = free.filter(({ item }) => !listed.has(item));
  const same =
    free.find(({ item }) => item === unit.hash) ??
    gone.find((sent) => payload !== undefined && sent.payload === payload);
  if (same) return same === own ? undefined : { kind: 'same', effect: same };
  if (own && gone.includes(own)) return undefined;
  if (gone[0]) return { kind: 'maybe', effect: gone[0] };
  return own?.status === 'done' ? { kind: 'new' } : undefined;
}

/** The child that was asked for in just this way for this item, whichever step had the item then. */
export function recogniseChild(
  attempt: Attempt,
  name: string,
  idFor: (step: string, generation: number) => string,
): ItemChild | undefined {
  const { unit, step } = attempt;
  const generation = step.childGenerations?.get(name) ?? 0;
  const same = [...(shiftedGroup(attempt)?.children?.values() ?? [])].filter(
    (child) => child.name === name && child.item === unit.hash && child.id === idFor(...child.madeBy),
  );
  const own = same.filter(({ heldBy }) => heldBy[0] === step.id);
  // A later generation means that a person has asked for a new one.
  if (own.length > 0) return own.find(({ heldBy }) => heldBy[1] === generation);
  return same.find(({ heldBy, item }) => hasMoved(attempt, heldBy[0], item));
}
