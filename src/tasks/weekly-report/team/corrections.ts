import type { Leftover } from '../entries/entry.ts';
import { holds, spaced } from '../entries/phrases.ts';
import type { Correction } from './settings.ts';

export type Change = Omit<Correction, 'match'>;

const KEY = /^(?:[a-z][a-z\d]*-|#)\d+$/i;

/** What the corrections that match a line, by its id, its key or a phrase, come to. A later one overrules an earlier. */
export function corrector(
  corrections: readonly Correction[] = [],
): (line: Leftover & { id?: string }) => Change | undefined {
  const rules = corrections.map(({ match, ...change }) => ({ match, phrase: spaced(match), change }));
  return ({ id, key, closes = [], text, source, also = [] }) => {
    if (rules.length === 0) return undefined;
    // A line may hold several items, each with a quote of its own, and the text may have been reworded.
    const said = [text, source.quote, ...also.map(({ quote }) => quote)].map(spaced).join('|');
    const found = rules.filter(({ match, phrase }) => {
      if (match === id || [key, ...closes].some((each) => each?.toLowerCase() === match.toLowerCase())) return true;
      // "#12" would be found in "12 servers", and another ticket may merely mention this one.
      return !(KEY.test(match) && (key || match.startsWith('#'))) && holds(said, phrase);
    });
    return found.length > 0 ? Object.assign({}, ...found.map(({ change }) => change)) : undefined;
  };
}
