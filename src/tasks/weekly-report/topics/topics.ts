// One topic for each thing, in the state that it had at the period's end.
import { createHash } from 'node:crypto';
import type { Entry, Leftover, Section } from '../entries/entry.ts';
import { groupEntries, lateness } from './group.ts';
import { identify } from './identity.ts';
import { withoutReverted } from './reverts.ts';

export type Topic = Entry & {
  /** The same from week to week, for as long as its key, its link or its words are. */
  id: string;
  /** How many people, or else files, speak of it. */
  voices: number;
};

const FURTHER: Record<Section, number> = { next: 0, in_progress: 1, done: 2, risks: 0, decisions: 0 };

function latestOf(group: Entry[]): Entry {
  // A commit on a ticket does not finish the ticket, and the ticket's title says better what it is.
  const tracked = group.some(({ basis }) => basis === 'status');
  const stated = group.filter(({ source }) => !source.commit);
  // Of a ticket's commits the first is the work, and the rest mend it.
  if (stated.length === 0) return group.at(-1) as Entry;
  // An issue's title names the fault, and that of the pull request which closed it says what was done.
  const fix = stated.find(({ closes, section }) => closes && section === 'done');
  if (fix && stated.every(({ section }) => section === 'done')) return fix;
  return (tracked ? stated : group).reduce((best, entry) =>
    (lateness(entry, best) || FURTHER[entry.section] - FURTHER[best.section]) > 0 ? entry : best,
  );
}

function settle(group: Entry[]): Omit<Topic, 'id'>[] {
  const latest = latestOf(group);
  // "Worked on X" and, in the same note, "next week: X" are two statements, and the plan is needed next week.
  const plan = group.find(
    (entry) =>
      entry.section === 'next' &&
      latest.section !== 'next' &&
      entry.source.file === latest.source.file &&
      lateness(entry, latest) === 0,
  );
  // A later plan doesn't undo finished work: it is more of the same.
  const finished = latest.section === 'next' ? group.findLast(({ section }) => section === 'done') : undefined;
  const apart = plan ?? finished;
  const others = group.filter((entry) => entry !== latest && entry !== apart);
  const merged = { ...latest };
  for (const field of ['owner', 'project', 'key', 'url', 'priority', 'labels'] as const) {
    const value = merged[field] ?? others.find((entry) => entry[field])?.[field];
    if (value) Object.assign(merged, { [field]: value });
  }
  // A commit and its pull request are one voice, as are one person's notes of several days.
  const speakers = [latest, ...others]
    .filter(({ source }) => !source.commit)
    .map(({ owner, source }) => owner ?? merged.owner ?? source.file);
  const also = others.map(({ source }) => source);
  return [
    { ...merged, ...(also.length > 0 && { also }), voices: Math.max(1, new Set(speakers).size) },
    ...(apart ? [{ ...apart, voices: 1 }] : []),
  ];
}

/** Gives each line an id that no line before it has. */
export function identifier(): (line: Leftover & { section?: Section }) => string {
  const taken = new Map<string, number>();
  return (line) => {
    const kind = line.section === 'risks' || line.section === 'decisions' ? line.section : '';
    const name = [identify(line), kind, line.key || line.url ? line.repo : line.owner].join('\n');
    const id = `i${createHash('sha256').update(name).digest('hex').slice(0, 9)}`;
    const count = (taken.get(id) ?? 0) + 1;
    taken.set(id, count);
    return count > 1 ? `${id}-${count}` : id;
  };
}

export function topicsOf(entries: readonly Entry[], leftovers: readonly Leftover[] = [], idOf = identifier()): Topic[] {
  return groupEntries(withoutReverted(entries), leftovers)
    .flatMap(settle)
    .map((topic) => ({ ...topic, id: idOf(topic) }));
}
