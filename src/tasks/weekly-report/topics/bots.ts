import type { Words } from '../words/index.ts';
import type { Topic } from './topics.ts';

/** All that programs did in a section, as one topic. */
export function withBotsRolledUp(topics: Topic[], words: Words): Topic[] {
  const rolled = (['done', 'in_progress'] as const).flatMap((section): Topic[] => {
    const [first, ...others] = topics.filter((topic) => topic.bot && topic.section === section);
    if (!first) return [];
    const owners = [...new Set([first, ...others].map(({ owner }) => owner ?? ''))].sort();
    const also = others.map(({ source }) => source);
    const text = words.automated(others.length + 1) + words.aside(owners.join(words.comma));
    return [
      {
        section,
        text,
        source: first.source,
        ...(also.length > 0 && { also }),
        basis: first.basis,
        said: first.said,
        bot: true,
        id: `bots-${section}`,
        voices: 1,
      },
    ];
  });
  return [...topics.filter(({ bot, section }) => !bot || (section !== 'done' && section !== 'in_progress')), ...rolled];
}
