import { clip } from '../../../base/text.ts';
import type { DateReader } from './dates/reader.ts';
import { isDeadline, itemDate } from './dates/roles.ts';
import type { Item, Place, Row, Section, Span } from './document.ts';
import { ownerIn } from './people.ts';
import { quoteInRow } from './quote.ts';
import { referencesIn } from './references.ts';
import type { Role } from './words/headings.ts';

/** What a line takes from everything above it. */
export interface Scope {
  role: Role;
  owner?: string | undefined;
  project?: string | undefined;
  /** The words of the parent that its children are fragments of. */
  topic?: string | undefined;
  when?: Span | undefined;
  earlier?: true | undefined;
  /** It only describes an item above, unless its own words say more. */
  detail?: boolean | undefined;
  /** It hangs from an item. */
  inItem?: boolean | undefined;
  /** It stands in the minutes of a meeting. */
  minutes?: boolean | undefined;
  /** It stands in an agenda. */
  agenda?: boolean | undefined;
  /** It is an entry of a changelog. */
  changes?: boolean | undefined;
  /** It is part of a cell or a message, and cites that. */
  place?: Place | Row | undefined;
}

export interface Finding {
  section: Section | undefined;
  text: string;
  place: Place | Row;
  quote: string;
  links?: string[] | undefined;
  /** These overrule what its words and its scope say. */
  known?: { [Key in 'owner' | 'key' | 'url' | 'when' | 'due']?: Item[Key] | undefined };
}

const LONGEST_TEXT = 600;

const isRow = (place: Place): place is Row => 'cells' in place;

/** Gathers one file's items, and completes each with its owner, references and dates. */
export class Findings {
  readonly items: Item[] = [];
  readonly leftovers: Omit<Item, 'section'>[] = [];
  readonly spans: Span[] = [];
  readonly file: string;
  readonly dates: DateReader;

  constructor(file: string, dates: DateReader) {
    this.file = file;
    this.dates = dates;
  }

  add({ section, text: whole, place, quote, links, known = {} }: Finding, scope: Scope): Item | undefined {
    const text = clip(whole, LONGEST_TEXT)
      .replace(/\s+/g, ' ')
      .replace(/(?:[,，;；:： ]| [-–—]){1,4}$/, '')
      .trim();
    const cited = scope.place ?? place;
    const source = isRow(cited) ? quoteInRow(cited, quote) : { quote, lineOffset: 0 };
    if (!/[\p{L}\p{N}]/u.test(text) || !source.quote) return undefined;
    const named = ownerIn(text);
    const references = referencesIn(text, links);
    const ahead = section === 'next' || section === 'in_progress';
    const stated = itemDate(text, section === 'done', this.dates, scope.when);
    // In a plan, a date that opens the line and has passed is when it was written. Any other is a target.
    const logged =
      section !== 'next' || (!scope.when && /^\W{0,2}\d/.test(text) && (stated?.to ?? '') <= this.dates.today);
    const own = known.when ?? (logged ? stated : undefined);
    // A date after that of the notes themselves is a target, not the day of the work.
    const latest =
      scope.when && (section !== 'done' || scope.when.to > this.dates.today) ? scope.when.to : this.dates.today;
    const when = known.when ?? (own && own.from <= latest ? own : scope.when);
    const due = ahead
      ? this.dates
          .find(text, scope.when)
          .find((date) => isDeadline(text, date) || (section === 'next' && !date.doubtful && !own))
      : undefined;
    const { sheet, row, page } = cited;
    const line = cited.line && cited.line + source.lineOffset;
    const rest = withoutGaps({
      text,
      owner: known.owner ?? (named?.weak ? (scope.owner ?? named.name) : (named?.name ?? scope.owner)),
      project: scope.project,
      key: known.key ?? references.key,
      url: known.url ?? references.url,
      when,
      earlier: own ? undefined : scope.earlier,
      due: known.due ?? due?.span.to,
      source: withoutGaps({ file: this.file, line, sheet, row, page, quote: source.quote }),
    }) as Omit<Item, 'section'>;
    if (!section) {
      this.leftovers.push(rest);
      return undefined;
    }
    const item = { section, ...rest };
    this.items.push(item);
    if (when) this.spans.push(when);
    return item;
  }
}

/** A stored item and a fresh one must be equal, and JSON has no undefined. */
function withoutGaps(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''));
}
