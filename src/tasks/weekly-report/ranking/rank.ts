import { firstPage } from './first-page.ts';
import { WEIGHTY, type Weighed, weigh } from './weigh.ts';

export type Ranked = Weighed & { rank: number; page?: true; chore?: true };

const HIGHLIGHTS = 3;
/** A shorter report is its own highlights, and has room for its chores. */
const FEW = { forHighlights: 6, forChores: 12 };

/** `favoured` are the ids that a model puts first. They yield to what the team has pinned. */
export function rank(topics: Weighed[], favoured: readonly string[] = []): { ranked: Ranked[]; highlights: Ranked[] } {
  const weights = new Map(
    topics.map((topic) => {
      const place = favoured.indexOf(topic.id);
      return [topic, place < 0 ? weigh(topic) : Math.max(weigh(topic), 60 - place)];
    }),
  );
  const weightOf = (topic: Weighed): number => weights.get(topic) ?? 0;
  const ordered = topics.toSorted((a, b) => weightOf(b) - weightOf(a));
  const chores = ordered.filter((topic) => weightOf(topic) < 0 && topic.section !== 'next');
  const rolled = new Set(topics.length > FEW.forChores && chores.length > 2 ? chores : []);
  const weighty = ordered.filter((topic) => weightOf(topic) >= WEIGHTY);
  const shown = firstPage(
    ordered.filter((topic) => !rolled.has(topic)),
    weighty,
  );
  const placed = new Map(
    ordered.map((topic, at): [Weighed, Ranked] => [
      topic,
      { ...topic, rank: at + 1, ...(shown.has(topic) && { page: true }), ...(rolled.has(topic) && { chore: true }) },
    ]),
  );
  const of = (topic: Weighed): Ranked => placed.get(topic) as Ranked;
  return {
    ranked: topics.map(of),
    highlights: topics.length < FEW.forHighlights ? [] : weighty.slice(0, HIGHLIGHTS).map(of),
  };
}
