// Gathers the entries that are about one thing: by key or link, by the same words, or by one owner's other words later on.
import type { Entry, Leftover } from '../entries/entry.ts';
import { COMMON, conflict, referencesOf, termsOf } from './identity.ts';
import { finishes, lifts, sharesSubject, subjectOf } from './wording.ts';

/** Above zero if `a` is later than `b`; zero if that cannot be told. */
export function lateness(a: Leftover, b: Leftover): number {
  const [first, second] = [a.when?.to, b.when?.to];
  if (first && second && first !== second) return first > second ? 1 : -1;
  return a.source.file === b.source.file && a.turn !== undefined && b.turn !== undefined ? a.turn - b.turn : 0;
}

const firstNames = ({ owner }: Leftover): string[] =>
  owner
    ?.toLowerCase()
    .split(', ')
    .map((name) => name.split(' ')[0] ?? '') ?? [];
const differ = (a: Leftover, b: Leftover): boolean =>
  Boolean(a.owner && b.owner) && !firstNames(a).some((name) => firstNames(b).includes(name));

function belongs(entry: Entry, other: Entry, byWords: boolean): boolean {
  if (conflict(entry, other)) return false;
  const sameFile = entry.source.file === other.source.file;
  if (byWords) return !differ(entry, other) && !(sameFile && entry.project !== other.project);
  // Several lines of one note about one ticket each say something. Commits fold.
  return !sameFile || entry.when?.to !== other.when?.to || Boolean(entry.source.commit || entry.closes || other.closes);
}

function byName(entries: readonly Entry[]): Entry[][] {
  const groups: Entry[][] = [];
  const index = new Map<string, Entry[][]>();
  for (const entry of entries) {
    // A risk or a decision about a ticket is news beside the ticket's own state.
    const kind = entry.section === 'risks' || entry.section === 'decisions' ? entry.section : 'work';
    const names = [
      ...referencesOf(entry),
      ...(entry.closes ?? []).map((key) => `key:${key}`),
      `text:${termsOf(entry).join(' ') || entry.text}`,
    ].map((name) => `${kind} ${name}`);
    const found = names.flatMap((name) =>
      (index.get(name) ?? []).filter(
        (group) =>
          group.slice(0, 3).some((other) => belongs(entry, other, name.startsWith(`${kind} text:`))) &&
          !group.slice(0, 3).some((other) => name.includes(' text:') && conflict(entry, other)),
      ),
    )[0];
    const group = found ?? [];
    if (!found) groups.push(group);
    group.push(entry);
    for (const name of names) {
      const list = index.get(name) ?? [];
      if (list.length < COMMON && !list.includes(group)) index.set(name, [...list, group]);
    }
  }
  return groups;
}

type Line = Leftover & Partial<Entry>;
type Known = { line: Line; group: Entry[] | undefined; words: Set<string>; subject?: string[] };

/** Whether a later line takes the place of one that was still open. */
function overtakes(later: Known, open: Known): boolean {
  const [a, b] = [later.line, open.line];
  if (later.group === open.group || lateness(a, b) <= 0 || conflict(a, b)) return false;
  const risk = b.section === 'risks';
  // A tracker has the last word on its own ticket.
  if (b.basis === 'status' && b.key && a.key !== b.key) return false;
  if (risk && b.key && a.key === b.key) return a.section === 'done' && (a.basis === 'status' || lifts(a));
  const follows = risk
    ? (a.section === 'risks' && !differ(a, b)) || (a.section !== 'risks' && a.section !== 'next' && lifts(a))
    : !differ(a, b) && (a.section === 'done' ? finishes(a, b) : a.section === 'in_progress' || a.section === b.section);
  if (!follows) return false;
  open.subject ??= subjectOf(b);
  later.subject ??= subjectOf(a);
  // Whoever reports the end of their own work, or of a wait, often names it more briefly.
  const brief = (risk || Boolean(a.owner && b.owner)) && sharesSubject(later.subject, open.words);
  return brief || sharesSubject(open.subject, later.words);
}

/** `leftovers` are lines in no section, such as "The keys arrived". They can only end a risk. */
export function groupEntries(entries: readonly Entry[], leftovers: readonly Leftover[]): Entry[][] {
  const groups = byName(entries);
  const known = (line: Line, group?: Entry[]): Known => ({ line, group, words: new Set(termsOf(line)) });
  const isOpen = ({ section }: Line): boolean => section !== 'done' && section !== 'decisions';
  if (!entries.some(isOpen)) return groups;
  const lasts = groups.map((group) =>
    known(
      group.reduce((best, entry) =>
        lateness(entry, best) > 0 || (lateness(entry, best) === 0 && entry.section === 'done') ? entry : best,
      ),
      group,
    ),
  );
  const index = new Map<string, Known[]>();
  for (const each of [...lasts, ...leftovers.filter(lifts).map((line) => known(line))]) {
    for (const term of [each.line.key ?? '', ...each.words].filter(Boolean)) {
      if (!index.get(term)?.push(each)) index.set(term, [each]);
    }
  }
  const into = new Map<Entry[] | undefined, Known>();
  for (const open of lasts.filter(({ line }) => isOpen(line))) {
    const near = [open.line.key ?? '', ...open.words].flatMap((term) => {
      const list = index.get(term) ?? [];
      return list.length > COMMON ? [] : list;
    });
    const [latest] = [...new Set(near)]
      .filter((later) => overtakes(later, open))
      .sort((a, b) => lateness(b.line, a.line));
    if (latest) into.set(open.group, latest);
  }
  for (const [group = [], first] of into) {
    let last = first;
    for (let steps = 0; steps < into.size && into.has(last.group); steps++) last = into.get(last.group) as Known;
    // What lifted a risk is news, even if no rule could place it.
    if (!last.group) {
      last.group = [{ ...last.line, section: 'done', basis: 'verb' }];
      groups.push(last.group);
    }
    if (last.group !== group) last.group.push(...group.splice(0));
  }
  return groups.filter((group) => group.length > 0);
}
