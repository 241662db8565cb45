// The team's corrections have the last word on every line.
import type { Leftover } from '../entries/entry.ts';
import type { Weighed } from '../ranking/weigh.ts';
import type { Topic } from '../topics/topics.ts';
import type { Change } from './corrections.ts';

export type Unplaced = Leftover & { id: string };

/** A line that no rule placed becomes a topic once a correction gives it a section, or pins its guess. */
export function correct(
  topics: Topic[],
  unplaced: Unplaced[],
  changeOf: (line: Unplaced) => Change | undefined,
): { topics: Weighed[]; unplaced: Unplaced[] } {
  const kept: Weighed[] = [];
  const left: Unplaced[] = [];
  for (const line of [...topics, ...unplaced] as (Unplaced & Partial<Topic>)[]) {
    const { drop, pin, text = line.text, section: chosen } = changeOf(line) ?? {};
    if (drop) continue;
    const section = chosen ?? line.section ?? (pin ? line.guess : undefined);
    if (!section) left.push({ ...line, text });
    else {
      const corrected = chosen ?? !line.section;
      const bot = line.bot && !chosen && !pin ? line.bot : undefined;
      kept.push({ voices: 1, ...line, section, text, pin, bot, ...(corrected && { basis: 'correction' }) });
    }
  }
  return { topics: kept, unplaced: left };
}
