// The one record that every source gives. It is plain JSON, so a step can store it. Stored ones outlive a release,
// so a field that is added must be optional.

export const SECTIONS = ['done', 'in_progress', 'next', 'risks', 'decisions'] as const;
export type Section = (typeof SECTIONS)[number];

export type Language = 'en' | 'zh';

/** Where something stands in its file. Each number counts from 1. */
export interface Place {
  line?: number;
  row?: number;
  /** The sheet of a workbook that the row is in. */
  sheet?: string;
  page?: number;
}

export interface Source extends Place {
  /** The path below the folder, `git:<name>` or `tracker:<name>`. */
  file: string;
  /** A commit's hash. */
  commit?: string;
  /** A passage that is in the source, letter for letter. */
  quote: string;
}

/** Calendar days, `2026-10-28`, both included. One day has `from` equal to `to`. */
export interface Span {
  from: string;
  to: string;
  /** The source gave no year, so it was taken from `today`; `settleYears` may move it. */
  yearless?: true;
  /** `8/10/24` read the other way round, when nothing settled the order. */
  or?: { from: string; to: string };
}

/** What placed an entry, from the surest to the least sure. */
export type Basis = 'correction' | 'status' | 'commit' | 'tag' | 'marker' | 'heading' | 'model' | 'verb';

/** Why the author should look at a line before it is reported. */
export type Doubt = 'status' | 'date' | 'date-order' | 'verb';

export interface Entry {
  section: Section;
  /** Readable alone: a fragment carries its parent's words. */
  text: string;
  owner?: string;
  project?: string;
  /** An issue key, `PAY-12` or `#481`. */
  key?: string;
  url?: string;
  /** When it was so. It belongs to every period that this overlaps. Absent when undated. */
  when?: Span;
  /** Undated, but its file has a later week or version, so it belongs only in a report of `all`. */
  earlier?: true;
  /** The day a plan is due. This never dates the item. */
  due?: string;
  source: Source;
  /** Other places that speak of the same topic. */
  also?: Source[];

  basis?: Basis;
  /** The status as it was written, or the date that could not be read. */
  said?: string;
  /** Orders one file's entries that have the same date: a weekday's number, or a chat message's line. */
  turn?: number;
  /** It is a lesser part of the entry before it. */
  detail?: true;
  /** A tracker's own: from -1, the lowest, to 2, the highest. */
  priority?: number;
  /** A tracker's labels and type, and a commit's kind. */
  labels?: string[];
  /** The repository that its `#481` belongs to. */
  repo?: string;
  /** Keys of the issues that it settles. */
  closes?: string[];
  /** The commit or pull request that it takes back. */
  reverts?: { commit?: string; title: string };
  /** Its owner's address, by which report.yaml may know them. */
  email?: string;
  /** Its owner is a program. */
  bot?: true;
  /** How many commits it stands for, if several. */
  commits?: number;
}

/** A line that is in no section. With a `doubt` it goes to the author, and a correction or a model can place it. */
export type Leftover = Omit<Entry, 'section'> & { doubt?: Doubt; guess?: Section; backlog?: true };

/** The entries of one source. */
export interface SortedFile {
  file: string;
  items: Entry[];
  /** How many lines and rows say something, but nothing that the rules can place. */
  unclassified: number;
  leftovers?: Leftover[];
  /** A table was left out for want of titles. */
  untitled?: true;
  /** The dates that the file speaks of, oldest first, without due dates. Empty when it is undated. */
  dates: Span[];
  /** How much of each language it holds, for `reportLanguage`. */
  words: Record<Language, number>;
}
