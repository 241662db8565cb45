import { findWritten } from '../dates/forms.ts';
import { WEEKDAY } from '../dates/weekdays.ts';
import type { Prose } from '../document.ts';
import type { Findings } from '../findings.ts';
import { DETAIL, FIELDS, type Field } from '../words/columns.ts';
import type { Role } from '../words/headings.ts';
import { lookUp } from '../words/pattern.ts';
import type { Status } from '../words/statuses.ts';
import { isOrder, SUPPOSING } from '../words/verbs.ts';
import { cueOf, speaks, wordCount } from './clauses.ts';
import { bare, labelOf, splitPrefix } from './label.ts';
import { namesIn } from './people.ts';
import { statusOf, takeMarker } from './status.ts';

/** A line taken apart: "[x] Ana: Done: the importer" is a status, an owner, a role and a body. */
export interface Line {
  body: string;
  status?: Status | undefined;
  bySymbol?: boolean | undefined;
  role?: Role;
  owner?: string;
  /** "Payments: ", which stays in the item's text but is not judged. */
  lead: string;
  /** It is a `Name: value` about the item or the document around it. */
  field?: Field | 'about';
}

type Team = Pick<Findings, 'headingTaught' | 'statusTaught'>;

const FIELD_LINES: readonly (Field | undefined)[] = [
  'status',
  'progress',
  'owner',
  'author',
  'project',
  'due',
  'url',
  'date',
];

export function readLine(
  text: string,
  { checked, struck, quote }: Pick<Prose, 'checked' | 'struck' | 'quote'> = {},
  team?: Team,
): Line {
  const line: Line = { body: text.trim().replace(/^#(action|agreed) /, '$1: '), lead: '' };
  // "**Done** Read the paper": only its bold sets the status apart.
  const stressed = /^\*\*([\p{L} ]{2,16})\*\* (?=\p{Lu})/u.exec(quote ?? '')?.[1];
  const opener = stressed && line.body.startsWith(stressed) ? statusOf(stressed) : undefined;
  if (stressed && opener && opener !== 'open')
    Object.assign(line, { status: opener, body: line.body.slice(stressed.length).trim() });
  for (let turn = 0; turn < 3 && takePrefix(line, team); turn++);
  const marked = line.field ? { text: line.body } : takeMarker(line.body, team?.statusTaught);
  // A symbol before the prefix belongs to the whole line.
  const opening =
    line.body === text.trim() ? undefined : takeMarker(text.slice(0, 12).replace(/[\p{L}\p{N}].*/su, 'x')).status;
  line.body = marked.text;
  line.status ??= marked.status ?? opening;
  line.bySymbol = marked.bySymbol ?? (marked.status ? false : Boolean(opening));
  // Word's ticked boxes are checkboxes, and never mere bullets.
  if (checked || /^[☑☒]/.test(text))
    Object.assign(line, { status: line.status === 'dropped' ? 'dropped' : 'done', bySymbol: false });
  // People strike out what they have finished as well as what they have given up, and then say so.
  else if (struck && line.status !== 'done') line.status = 'dropped';
  else if (checked === false && (!line.status || line.status === 'done')) line.status = 'open';
  return line;
}

function takePrefix(line: Line, team: Team | undefined): boolean {
  const prefix = splitPrefix(line.body);
  if (!prefix?.value) return false;
  const { name, value, mark } = prefix;
  const [heading, status] = [team?.headingTaught(name), team?.statusTaught(name)];
  if (heading || status) {
    Object.assign(line, heading ? { role: heading } : { status }, { body: value });
    return true;
  }
  const words = bare(name);
  const field = mark === 'colon' && !line.lead ? lookUp(FIELDS, words) : undefined;
  const role =
    labelOf(name)?.role ??
    (/^(?:A[IPR]s?|TBD)$/.test(words) &&
    mark !== 'dash' &&
    (/^[@[]|^\w+(?: \w+)? (?:to|will) /.test(value) || isOrder(value))
      ? 'next'
      : undefined);
  const owner = namesIn(name);
  const tag = mark === 'bracket' ? takeMarker(`[${name}] x`).status : undefined;
  // "Product: shipped the importer" and "Status: the API is done" are news, not fields.
  const holdsNews =
    field === 'status' || field === 'progress' ? !statusOf(value) : field !== 'date' && speaks(value, 'neutral');
  if (FIELD_LINES.includes(field) && !holdsNews) line.field = field as Field;
  else if (mark === 'colon' && DETAIL.test(words)) line.field = 'about';
  else if (tag) line.status = tag;
  else if (role && (mark !== 'dash' || role !== 'noise')) {
    if (role !== 'neutral') line.role = role;
    const assignee = namesIn(/\((.+)\)$/.exec(name)?.[1]?.replace(/^(?=[a-z]+$)/, '@') ?? '');
    if (assignee) line.owner = assignee;
    // In "Fixed: the crash" and "Blocked on: legal" the label is also the sentence's verb.
    if (
      /^(?:fixed|added|changed|removed|deprecated|merged|released|deployed|(?:waiting|blocked) (?:on|for|by))$/i.test(
        words,
      )
    )
      line.lead += `${name}: `;
  } else if (owner && !takeMarker(`x: ${value}`).text.match(/^x$/)) line.owner = owner;
  else {
    const dated = findWritten(name).length > 0 || name.search(WEEKDAY) === 0;
    const topic =
      wordCount(name) <= 4 && !cueOf(name) && !SUPPOSING.test(name) && !takeMarker(`x: ${value.slice(0, 60)}`).status;
    if (!(dated && wordCount(name) <= 4) && !(topic && mark !== 'dash')) return false;
    line.lead += line.body.slice(0, line.body.length - value.length).replace(/^[^\p{L}\p{N}[【(（"“#@]+/u, '');
  }
  line.body = value;
  return !line.field;
}
