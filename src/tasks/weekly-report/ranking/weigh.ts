// How much a manager needs to know of a topic.
import type { Section } from '../entries/entry.ts';
import { lookUp } from '../sources/words/pattern.ts';
import type { Topic } from '../topics/topics.ts';
import { CHORE, CHORE_KIND, KINDS, OPENINGS, SCAFFOLDING, SIGNALS, SMALL_WAIT } from './signals.ts';

export type Weighed = Topic & { pin?: boolean; weeks?: number };

/** From here on a topic is served before the sections take turns, and may be a highlight. */
export const WEIGHTY = 3;
const PINNED = 100;

const BY_SECTION: Record<Section, number> = { decisions: 3, risks: 2, done: 0, in_progress: 0, next: 0 };
const BY_PRIORITY: Record<number, number> = { 2: 7, 1: 3, [-1]: -2 };

/** Below zero is a chore. */
export function weigh({
  text,
  section,
  basis,
  labels = [],
  priority = 0,
  voices,
  weeks = 0,
  commits = 1,
  bot,
  pin,
  detail,
  source,
}: Weighed): number {
  if (pin) return PINNED;
  if (bot) return -1;
  if (basis === 'tag') return 9;
  const [, kind, scope] = /^(\w+)(?:\(([^)]*)\))?!?:/.exec(text) ?? [];
  const kinds = [...(kind ? [kind] : []), ...labels];
  const own = Math.max(
    (source.commit && lookUp(OPENINGS, text)) || 0,
    ...kinds.map((word) => lookUp(KINDS, word) ?? 0),
  );
  const words = SIGNALS.reduce((sum, [weight, pattern]) => (pattern.test(text) ? sum + weight : sum), 0);
  const trouble = section === 'risks' || section === 'decisions';
  if (!trouble && priority <= 0 && own < 5) {
    // What its author calls a chore is one, whatever it mentions.
    if ([...kinds, scope ?? ''].some((word) => CHORE_KIND.test(word)) && (own < 3 || scope)) return -1;
    if (source.commit && own < 3 && SCAFFOLDING.test(text)) return -1;
    if (CHORE.test(text) && own < 3 && (words < 5 || source.commit)) return -1;
  }
  // A release that is only planned is less news than one that happened. A commit's subject speaks of code.
  const share = section === 'next' || section === 'in_progress' || source.commit ? 0.5 : 1;
  const weight =
    // A decision that only a verb shows is often a remark in a discussion.
    (section === 'decisions' && basis === 'verb' ? 2 : BY_SECTION[section]) +
    (detail ? 0 : 0.5) +
    own +
    words * share +
    (BY_PRIORITY[priority] ?? 0) +
    Math.min(voices - 1, 3) * 1.5 +
    Math.min(weeks, 3) +
    Math.min(Math.log2(commits), 4) * 0.75 -
    Number(SMALL_WAIT.test(text));
  return trouble ? Math.max(weight, 0) : weight;
}
