import { type Days, daysBetween } from '../days.ts';
import type { Item } from '../report.ts';
import { findSame } from './identity.ts';
import type { Topic } from './topics.ts';

export type Earlier = { period: Days; items: Item[] };

const isOpen = ({ section }: Item): boolean => section === 'next' || section === 'in_progress';

/** What became of the earlier report's plans and unfinished work. Topics that are still open get their `openSince`. */
export function compare<Given extends Topic>(earlier: Earlier, current: Given[], period: Days) {
  const open = earlier.items.filter((item) => (isOpen(item) || item.openSince) && !item.id?.startsWith('bots-'));
  const find = findSame(open);
  const done: Given[] = [];
  const carried: (Given & { openSince: string; weeks: number })[] = [];
  const mentioned = new Set<Item>();
  const topics = current.map((topic): Given => {
    const before = find(topic);
    if (!before) return topic;
    mentioned.add(before);
    if (topic.section === 'done') done.push(topic);
    if (topic.section === 'done' || topic.section === 'decisions') return topic;
    const openSince = before.openSince ?? earlier.period.from;
    const kept = { ...topic, openSince, weeks: Math.max(1, Math.round(daysBetween(openSince, period.from) / 7)) };
    carried.push(kept);
    return kept;
  });
  carried.sort((a, b) => b.weeks - a.weeks);
  return { topics, done, carried, unmentioned: open.filter((item) => !mentioned.has(item)) };
}
