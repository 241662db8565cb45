import type { Entry } from '../entries/entry.ts';
import { wordsOf } from '../sources/words/pattern.ts';

type Known = Pick<Entry, 'text' | 'key' | 'url' | 'owner' | 'project' | 'repo' | 'closes'> & {
  source?: Entry['source'];
};

/** Words that say how far a thing has come, or nothing at all, and not which thing it is. */
const ASIDE = wordsOf(
  `an?(?=_) the to of for on in at by with and i(?=_) we my our it is are was were be been has have had will now still also this next last week today tomorrow yesterday
   (?:mon|tues|wednes|thurs|fri)day plan(?:s|ning)? going need needs work(?:ing|ed)? finish(?:ed|ing)? complet(?:e|ed|ing) done start(?:ed|ing)? continu(?:e|ed|ing)
   ship(?:ped|ping)? almost progress`,
  '已经? 正在 完成 继续 开始 计划 预计 下周 本周 进行中? 将 了 的',
  'gi',
);
const IRREGULAR: Readonly<Record<string, string>> = {
  wrote: 'writ',
  written: 'writ',
  built: 'build',
  sent: 'send',
  made: 'mak',
  ran: 'run',
  met: 'meet',
  held: 'hold',
};
/** A word in more items than this finds no match by itself, which keeps matching linear. */
export const COMMON = 50;

export function termsOf({ text, owner }: Known): string[] {
  const names = new Set(owner?.toLowerCase().split(/[, ]+/));
  let plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/https?:\S+/g, ' ');
  for (const name of names) if (/\p{Script=Han}/u.test(name)) plain = plain.replace(name, '');
  const words =
    plain
      .replace(ASIDE, (word) => (/^[a-z]/.test(word) ? ' ' : ''))
      .match(/\p{Script=Han}+|\d+(?:\.\d+)*%?|[^\P{L}\p{Script=Han}]+/gu) ?? [];
  const terms = words.flatMap((word) => {
    if (names.has(word) || word.endsWith('%')) return [];
    if (/\p{Script=Han}/u.test(word))
      return word.length < 2 ? [word] : Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2));
    return Object.hasOwn(IRREGULAR, word)
      ? (IRREGULAR[word] as string)
      : word.replace(/(?<=\p{L}{3})(?:ing|ed|es|e|s)$/u, '').replace(/([a-z])\1$/, '$1');
  });
  return [...new Set(terms)].sort();
}

/** `#12` is one issue only within its repository, so its link says more. */
export function referencesOf({ key, url }: Known): string[] {
  const link = url
    ?.replace(/^https?:\/\/(?:www\.)?/, '')
    .replace(/[?#].*/, '')
    .replace(/\/$/, '')
    .toLowerCase();
  const references = [key && `key:${key}`, link && `url:${link}`].filter((each) => typeof each === 'string');
  return key?.startsWith('#') ? references.reverse() : references;
}

/** What an item is about, the same from week to week: its issue key or link, else its words without their tense. */
export function identify(item: Known): string {
  return referencesOf(item)[0] ?? `text:${termsOf(item).join(' ') || item.text}`;
}

/** Two items with different keys, links or numbers are different things, however alike their words. */
export function conflict(a: Known, b: Known): boolean {
  if (a.key?.startsWith('#') && b.key?.startsWith('#')) {
    const twoLogs = a.source?.commit && b.source?.commit && a.source.file !== b.source.file;
    if (a.repo && b.repo ? a.repo.toLowerCase() !== b.repo.toLowerCase() : twoLogs) return true;
  }
  if (a.closes?.includes(b.key ?? '') || b.closes?.includes(a.key ?? '')) return false;
  if (a.key && b.key && a.key !== b.key) return true;
  return Boolean(a.url && b.url && (!a.key || a.key.startsWith('#')) && identify(a) !== identify(b));
}

/** A search among `earlier` for the item that another one continues: by key or link, then by wording. */
export function findSame<Earlier extends Known>(earlier: readonly Earlier[]): (item: Known) => Earlier | undefined {
  const entries = earlier.map((item) => ({ item, terms: termsOf(item) }));
  const index = new Map<string, typeof entries>();
  for (const entry of entries) {
    for (const term of [...referencesOf(entry.item), `text:${entry.terms.join(' ')}`, ...entry.terms]) {
      const list = index.get(term) ?? [];
      if (list.length <= COMMON) index.set(term, [...list, entry]);
    }
  }
  return (item) => {
    const referenced = referencesOf(item)
      .flatMap((reference) => index.get(reference) ?? [])
      .find((entry) => !conflict(entry.item, item));
    if (referenced) return referenced.item;
    const terms = new Set(termsOf(item));
    const lists = [`text:${[...terms].join(' ')}`, ...terms].map((term, at) =>
      at > 0 && (index.get(term)?.length ?? 0) > COMMON ? [] : (index.get(term) ?? []),
    );
    let best: { item: Earlier; score: number } | undefined;
    for (const entry of new Set(lists.flat())) {
      const shared = entry.terms.filter((term) => terms.has(term)).length;
      const numbered = (own: Iterable<string>, other: string[]): boolean =>
        [...own].some((term) => /^\d/.test(term) && !other.includes(term));
      if (conflict(entry.item, item) || (numbered(terms, entry.terms) && numbered(entry.terms, [...terms]))) continue;
      const contained = shared >= 2 && shared === Math.min(terms.size, entry.terms.length);
      const overlap = shared / (terms.size + entry.terms.length - shared);
      const score = overlap + (entry.item.owner === item.owner ? 0.01 : 0);
      if (overlap >= (contained ? 0.4 : 0.65) && score > (best?.score ?? 0)) best = { item: entry.item, score };
    }
    return best?.item;
  };
}
