// Items of an `each` that fail, and count as finished all the same.
import { clip } from '../../base/text.ts';
import type { RecordOf } from '../../checkpoint/records.ts';
import type { Node, Unit } from './nodes.ts';
import type { Recorder } from './recorder.ts';

type Done = Omit<RecordOf<'done'>, 't' | 'step' | 'item'>;

const allowance = (tolerate: number | `${number}%`, items: number): number =>
  typeof tolerate === 'number' ? tolerate : Math.floor((Number.parseFloat(tolerate) * items) / 100 + 1e-9);

/** An item with an effect that a person must settle is not let off before they have. */
export function tolerateFailures({ state }: Recorder, node: Node, finish: (unit: Unit, done: Done) => void): void {
  const { definition, items = [] } = node;
  if (definition.kind !== 'each' || !definition.tolerate || node.setbacks === state.setbacks || state.expired) return;
  node.setbacks = state.setbacks;
  let room = allowance(definition.tolerate, items.length) - (state.groups.get(definition.name)?.tolerated ?? 0);
  for (const { id, status, blockers, error } of room > 0 ? [...state.underWay] : []) {
    const unit = status === 'failed' && blockers === 0 ? node.itemsById?.get(id) : undefined;
    if (unit && room-- > 0) finish(unit, { result: null, how: 'tolerated', summary: clip(error ?? '', 200) });
  }
}
