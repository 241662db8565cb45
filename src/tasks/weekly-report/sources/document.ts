// What a file's reader yields.

import type { Entry, Place } from '../entries/entry.ts';
import type { Problem } from './files/unreadable.ts';
import type { Status } from './words/statuses.ts';

/** A heading, a list item or a paragraph. */
export interface Prose extends Place {
  kind: 'heading' | 'item' | 'paragraph';
  /** The words, without markup or bullet. */
  text: string;
  /** A heading's level (1 to 6); otherwise the number of lists around it (1 for a top bullet, 0 outside lists). */
  depth: number;
  /** The same passage exactly as the source has it, when that differs from `text`. It may have several lines. */
  quote?: string;
  /** Its number in a numbered list. */
  ordinal?: number;
  /** The whole line is bold, as headings often are. */
  bold?: boolean;
  /** The state of its checkbox, if it has one. */
  checked?: boolean;
  /** The whole line is struck through. */
  struck?: boolean;
  /** The targets of its links. */
  links?: string[];
}

export interface Row extends Place {
  /** A cell may hold several lines. Give a spreadsheet's date cells as ISO text. */
  cells: string[];
  /** The row exactly as the source has it, when markup was taken out of its cells. */
  quote?: string;
}

/** Every row as it stands: sorting finds the header, and passes over titles and empty rows. */
export interface Table {
  kind: 'table';
  /** The sheet's name. */
  name?: string;
  rows: Row[];
}

/** A mail or a chat message. Sorting drops quoted replies, signatures and join messages. */
export interface Message extends Place {
  kind: 'message';
  author?: string;
  /** The day it was sent, `2026-10-28`; a time after it is ignored. */
  date?: string;
  subject?: string;
  /** The body. Its items cite the message's own place. */
  text: string;
  markdown?: boolean;
  /** It was typed into a channel, among small talk. */
  chat?: boolean;
}

export type Block = Prose | Table | Message;

/** One row of a tracker or a table. */
export interface Ticket
  extends Partial<
    Pick<
      Entry,
      'owner' | 'email' | 'project' | 'key' | 'url' | 'labels' | 'repo' | 'closes' | 'reverts' | 'bot' | 'basis'
    >
  > {
  title: string;
  place: Place | Row;
  /** Where the title is not the source's own words. */
  quote?: string;
  /** As it is written. */
  status: string;
  /** What the adapter takes that for. Undefined if it does not know. */
  state: Status | undefined;
  /** `state` is no more than a guess. */
  unsure?: boolean;
  priority?: string;
  /** Its sprint, cycle or milestone. */
  sprint?: string;
  /** Its source says who has each ticket and when it is planned, so it means something that this one has neither. */
  planned?: boolean;
  /** Dates as they are written, the best first. */
  finished?: string[];
  changed: string[];
  due?: string;
}

export interface Commit {
  hash: string;
  author: string;
  email: string;
  /** When it reached the branch, in any form that a cell may have. */
  date: string;
  subject: string;
  body: string;
  merge: boolean;
  /** In a printed log. */
  line?: number;
  /** How many commits a merge brought in. */
  commits?: number;
}

export interface Document {
  blocks: Block[];
  tickets?: Ticket[];
  commits?: Commit[];
}

export interface Reading extends Document {
  /** Set if a part of the file was left out. */
  partly?: Problem;
}
