// Everything that the report says in its own words.
import type { Days } from '../days.ts';
import type { Basis, Doubt, Section } from '../entries/entry.ts';
import type { ModelTally } from '../report.ts';
import type { Reason } from '../sources/files/unreadable.ts';

export interface Words {
  tag: string;
  title(period: Days | undefined): string;
  days(period: Days): string;
  sections: Record<Section, string>;
  highlights: string;
  /** What opens a highlight that is not finished work. */
  leads: Record<Exclude<Section, 'done'>, string>;
  none: string;
  chores(count: number): string;
  automated(count: number): string;
  tagged(tag: string): string;
  /** `said` is a status as it was written. `rules` is for what an older release read. */
  why: Record<Basis | 'rules', (said: string) => string>;
  doubts: Record<Doubt, (said: string) => string>;
  or: string;
  guess(section: string): string;
  checkThese: string;
  unsure(count: number): string;
  ambiguous(files: string): string;
  backlog(count: number): string;
  empty: {
    noMaterials(folder: string): string;
    otherDates(covered: string, week: string, folder: string): string;
    unsure(count: number): string;
    nothingFound(folder: string): string;
  };
  more(count: number): string;
  colon: string;
  comma: string;
  aside(text: string): string;
  due(day: string): string;
  row(row: number): string;
  page(page: number): string;
  other: string;
  since: Record<'heading' | 'done' | 'carried' | 'unmentioned' | 'nothing', string>;
  comparedWith(days: string): string;
  weeks(count: number): string;
  coverage: Record<'heading' | 'missing' | 'unreadable' | 'partial' | 'undated' | 'outside' | 'empty', string>;
  /** With `places`, some are repositories or trackers. */
  read(read: number, files: number, places: boolean): string;
  leftOut(outside: number, unclassified: number): string;
  model(tally: ModelTally & { name: string }): string;
  rest: string;
  restElsewhere: string;
  causes: Record<Reason, string>;
}

export const VERSION = /\d\.\d|^v\d/i;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
export const partsOf = (day: string): [number, number, number] =>
  day.split('-').map(Number) as [number, number, number];
