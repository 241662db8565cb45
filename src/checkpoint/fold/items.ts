// What was done for the items of an `each`. An item with no key is named by its place, and places change.
import type { RecordOf } from '../records.ts';
import { type EffectState, type Group, groupOf, type StepState, type TaskState } from '../task-state.ts';

export const groupFor = (state: TaskState, step: StepState): Group | undefined =>
  state.groups.get(groupOf(step.id) ?? '');

/** Every effect of this name that has happened, or may have, for some item. */
export function sentForItems({ members, displaced = [] }: Group, name: string): EffectState[] {
  const all = [...members.flatMap(({ effects }) => effects?.get(name) ?? []), ...displaced];
  return all.filter((effect) => effect.name === name && effect.item !== undefined && effect.status !== 'unsent');
}

/** From now on the effect is for the step's present item. That it happened for another is remembered. */
export function passToItem(state: TaskState, step: StepState, effect: EffectState): void {
  const group = groupFor(state, step);
  if (group && effect.status === 'done' && effect.item !== undefined && effect.item !== step.item) {
    group.displaced ??= [];
    group.displaced.push({ ...effect });
  }
  effect.item = step.item;
}

/** Moves an effect to the step that now has its item. Returns it as it was, if another step still had it. */
export function takeOver(
  state: TaskState,
  step: StepState,
  effect: EffectState,
  [from, item]: [string, string],
): EffectState | undefined {
  const group = groupFor(state, step);
  const source = group && sentForItems(group, effect.name).find((sent) => sent.step === from && sent.item === item);
  if (!source) return undefined;
  passToItem(state, step, effect);
  const { key, payload, evidence, copied } = source;
  Object.assign(effect, {
    key,
    payload,
    evidence,
    copied,
    reads: undefined,
    doubted: false,
    generation: effect.generation + 1,
  });
  const at = group.displaced?.indexOf(source) ?? -1;
  if (at >= 0) group.displaced?.splice(at, 1);
  return at < 0 ? source : undefined;
}

export function noteChild(state: TaskState, step: StepState, { name, subject: id = '' }: RecordOf<'wait'>): void {
  const group = groupFor(state, step);
  if (!group || step.item === undefined) return;
  const heldBy: [string, number] = [step.id, step.childGenerations?.get(name) ?? 0];
  group.children ??= new Map();
  group.children.set(id, { id, name, madeBy: heldBy, ...group.children.get(id), item: step.item, heldBy });
}
