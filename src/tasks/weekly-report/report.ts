// The report, as report.json holds it. It names no task and no time of writing, so the same materials give the same bytes.
import type { Days } from './days.ts';
import type { Entry, Language, Section, SortedFile, Source } from './entries/entry.ts';
import type { Problem, Reason } from './sources/files/unreadable.ts';

export type { Section };
export type Counts = Record<Section, number>;

export type Item = Pick<
  Entry,
  'section' | 'text' | 'owner' | 'project' | 'key' | 'url' | 'when' | 'earlier' | 'due' | 'source' | 'also'
> & {
  id: string;
  /** What placed it. */
  why?: string;
  /** From 1, for what a manager most needs to know. */
  rank?: number;
  page?: true;
  /** It is only counted on the first page. */
  chore?: true;
  /** The first day of the earliest report in an unbroken run that had this item open. */
  openSince?: string;
};

/** A line that is too unsure to report. */
export type Check = { id: string; text: string; source: Source; why: string; guess?: Section };

/** `id` is that of the item which it rests on. */
type Highlight = { id: string; section: Section; text: string; source: Source };

export type Trouble = { file: string; reason: Reason; cause: string };

export type ModelTally = {
  added: number;
  condensed: number;
  dropped: number;
  unusable: number;
  moved?: number;
  merged?: number;
};

export type Coverage = {
  files: number;
  read: string[];
  unreadable: Trouble[];
  /** Read, but for a part. */
  partial: Trouble[];
  /** Files with items that have no date. Those items count. */
  undated: string[];
  /** Files that speak only of other days. */
  outside: string[];
  /** Files in which nothing to report was found. */
  empty: string[];
  /** Expected patterns that no file matches. */
  missing: string[];
  /** Files whose dates may be day-first or month-first. */
  ambiguous?: string[];
  itemsOutside: number;
  unclassified: number;
  /** Open tickets that nobody has planned. */
  backlog?: number;
  /** The report.yaml that was used, relative to the home. */
  settings?: string;
  model?: ModelTally & { name: string };
};

export type Since = {
  /** The period of the earlier report. */
  period: Days;
  done: Item[];
  carried: (Item & { weeks: number })[];
  /** These cite the earlier report's materials. */
  unmentioned: Item[];
};

/** Why a report has no item. `covered` are the days that the materials do speak of. */
export type Emptiness = {
  reason: 'no-materials' | 'other-dates' | 'unsure' | 'nothing-found';
  covered?: Days;
  note: string;
};

/** One that an older release composed has no `highlights` and no `check`, and its items no `id`, `why`, `rank` or `page`. */
export type Report = {
  title: string;
  language: Language;
  /** Null for `all`, and when no material has a date. */
  period: Days | null;
  empty?: Emptiness;
  counts: Counts;
  highlights?: Highlight[];
  items: Item[];
  check?: Check[];
  since: Since | null;
  coverage: Coverage;
};

/** What `compose` hands on: the report, with the team's template if it has one. */
export type Composed = Report & { template?: { path: string; text: string } };

/** What reading one source gave: `sorted`, with a `problem` if a part was left out, or the problem alone. */
export type FileResult = { file: string; sorted?: SortedFile; problem?: Problem; model?: ModelTally };
