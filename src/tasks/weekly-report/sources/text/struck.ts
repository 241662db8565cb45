import type { Prose } from '../document.ts';

const FINISHED = /^\P{L}*(?:resolved|fixed|done|completed?|已?完成|已解决)\P{L}*$|^\P{L}*[✅✔✓]\P{L}*$/iu;
/** What is left of a line whose point was struck out: its label or owner, an aside, a word on why. */
const REMAINS =
  /^(?:[^:：]{1,30}[:：])?\P{L}*(?:[(（].*[)）]|@\S+|(?:cancell?ed|dropped|no longer|not needed|won't|postponed|(?:resolved|fixed|done) (?:by|in|with)|已?取消|不做).{0,200})?\P{L}*$/iu;

/** A line without its struck-out words. `all` is the whole line, and `live` what is not struck. */
export function unstruck(all: string, live: string): Pick<Prose, 'text' | 'struck'> {
  if (live === all) return { text: all.trim() };
  const rest = live.replace(/ {2,}/g, ' ').trim();
  if (FINISHED.test(rest)) return { text: `${all.replace(rest, '').trim()} (done)`, struck: true };
  return REMAINS.test(rest)
    ? { text: all.trim(), struck: true }
    : { text: rest.replace(/^(?:->|=>|[→,;，；–—-]) ?/, '') };
}

/** In a table, a cell that is struck out is empty, and "~~Blocked~~ Done" is its new status. */
export const liveText = ({ text, struck }: Pick<Prose, 'text' | 'struck'>): string =>
  struck ? (text.endsWith(' (done)') ? text.replace(/^\S+(?: \S+)? \(done\)$/, 'Done') : '') : text;
