import type { Block } from '../document.ts';
import { labelOf, splitPrefix } from './label.ts';

/**
 * People explain a numbered point in unindented paragraphs, and then go on counting. Moves whatever stands between
 * "1." and "2." below the first, unless a heading comes between.
 */
export function nestUnderNumbers(blocks: readonly Block[]): Block[] {
  const nested = [...blocks];
  let last: { at: number; ordinal: number; loose: boolean } | undefined;
  const nest = (from: number, to: number): boolean => {
    let broken = false;
    for (let at = from; at < to; at++) {
      const block = blocks[at];
      if (!block || !('depth' in block)) continue;
      broken ||= block.depth === 0;
      if (broken) nested[at] = { ...block, depth: block.depth + 1 };
    }
    return broken;
  };
  blocks.forEach((block, at) => {
    const ordinal = block.kind === 'item' && block.depth === 1 ? block.ordinal : undefined;
    if (ordinal === undefined && !endsList(block)) return;
    // The last point has no number after it, so it follows the habit of those before.
    const goesOn = last && (ordinal === undefined ? last.loose : ordinal === last.ordinal + 1);
    const loose = Boolean(last && goesOn && (nest(last.at + 1, at) || last.loose));
    last = ordinal === undefined ? undefined : { at, ordinal, loose };
  });
  if (last?.loose) nest(last.at + 1, blocks.length);
  return nested;
}

function endsList(block: Block): boolean {
  if (block.kind !== 'paragraph') return block.kind === 'heading' || block.kind === 'message';
  if (block.depth > 0) return false;
  const role = labelOf(splitPrefix(block.text)?.name ?? block.text, true)?.role;
  return (
    Boolean(block.bold) ||
    (role !== undefined && role !== 'neutral' && role !== 'noise') ||
    /^.{0,12}\d[-/.年月]\d/.test(block.text)
  );
}
