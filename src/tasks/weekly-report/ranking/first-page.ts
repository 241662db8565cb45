// Chooses what goes on the first page.
import type { Entry, Section } from '../entries/entry.ts';

const PAGE_ITEMS = 25;
/** A page that is only a little over is better than a second list of three items. */
const SLACK = 3;
/** The most that weight alone puts on the page, so that every section keeps some room. */
const WEIGHTY_ITEMS = 15;
const RISKS = 6;

/** Deals `room` out in turns, so that a long list cannot crowd out a short one. */
function deal<Thing>(hands: Thing[][], room: number): Thing[] {
  const dealt: Thing[] = [];
  for (let turn = 0; dealt.length < room && hands.some((hand) => turn < hand.length); turn++) {
    for (const hand of hands) if (turn < hand.length && dealt.length < room) dealt.push(hand[turn] as Thing);
  }
  return dealt;
}

export function groupBy<Thing>(things: Thing[], keyOf: (thing: Thing) => string): Map<string, Thing[]> {
  const groups = new Map<string, Thing[]>();
  for (const thing of things) {
    const key = keyOf(thing);
    if (!groups.get(key)?.push(thing)) groups.set(key, [thing]);
  }
  return groups;
}

/** `ordered` has the most important first, and `weighty` are those of them that a manager must not miss. */
export function firstPage<Line extends Entry>(ordered: Line[], weighty: Line[] = []): Set<Line> {
  if (ordered.length <= PAGE_ITEMS + SLACK) return new Set(ordered);
  const pinned = weighty.filter((line) => 'pin' in line && line.pin).length;
  const shown = new Set(weighty.slice(0, Math.max(pinned, WEIGHTY_ITEMS)));
  // Each person and project gets a turn.
  const of = (name: Section): Line[] => {
    const waiting = ordered.filter((line) => line.section === name && !shown.has(line));
    return deal(
      [...groupBy(waiting, ({ project, owner, source }) => owner ?? project ?? source.file).values()],
      PAGE_ITEMS,
    );
  };
  // Risks are served before the other sections take turns.
  const risks = of('risks');
  const served = [...shown].filter(({ section }) => section === 'risks').length;
  const first = risks.splice(0, Math.max(0, RISKS - served));
  const others = [of('done'), of('in_progress'), of('next'), of('decisions'), risks];
  return new Set([...shown, ...first, ...deal(others, PAGE_ITEMS - shown.size - first.length)]);
}
