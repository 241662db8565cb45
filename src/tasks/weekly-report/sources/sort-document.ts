// From a document to dated, sorted entries. Everything here is a pure function of its arguments.
import type { SortedFile, Span } from '../entries/entry.ts';
import { addCommit } from './adapters/git.ts';
import type { DateReader } from './dates/reader.ts';
import { headingDate } from './dates/roles.ts';
import type { Document } from './document.ts';
import { Findings, type Scope, type SortOptions } from './findings.ts';
import { bare, labelOf } from './prose/label.ts';
import { authorIn, namesIn } from './prose/people.ts';
import { addTicket, lastDay } from './ticket.ts';
import { sortBlocks } from './walk.ts';
import { LIST_NAME } from './words/headings.ts';

/** The entries of one file. Each is dated by its own words, else its section, else its document, else the file's name. */
export function sortDocument(document: Document, options: SortOptions): SortedFile {
  const { blocks, tickets = [], commits = [] } = document;
  const findings = new Findings(options, textsOf(document));
  const path = options.file.replace(/\.[a-z]\w{0,7}$/i, '');
  const name = path.slice(path.lastIndexOf('/') + 1);
  const when = dateOfPath(path, name, findings.dates);
  // A file called todo.txt or decisions.md is its own heading. One called consensus.md is about something.
  const words = bare(name).replace(/[-_]/g, ' ');
  const named = LIST_NAME.test(words) ? labelOf(words)?.role : undefined;
  const role = named === 'done' || named === 'next' || named === 'risks' || named === 'decisions' ? named : 'neutral';
  const scope: Scope = { role, when, owner: authorIn(name) ?? folderOwner(path) };
  sortBlocks(blocks, scope, findings);
  const exported = lastDay(
    tickets.map(({ changed }) => changed[0] ?? ''),
    findings,
  );
  for (const ticket of tickets) addTicket(ticket, scope, exported, findings);
  for (const commit of commits) addCommit(commit, findings, { when });
  if (findings.spans.length === 0 && when) findings.spans.push(when);
  return findings.sorted();
}

/** A folder for each person is common. Only a Chinese full name is plain enough not to be a project's. */
function folderOwner(path: string): string | undefined {
  const folder = path.split('/').at(-2) ?? '';
  return /^\p{Script=Han}{3}$/u.test(folder) ? namesIn(folder) : undefined;
}

function dateOfPath(path: string, name: string, dates: DateReader): Span | undefined {
  return headingDate(name, dates)?.span ?? dates.find(path).findLast(({ doubtful }) => !doubtful)?.span;
}

function* textsOf({ blocks }: Document): Generator<string> {
  for (const block of blocks) {
    if (block.kind === 'table') for (const { cells } of block.rows) yield* cells;
    else yield block.kind === 'message' ? (block.date ?? '') : block.text;
  }
}
