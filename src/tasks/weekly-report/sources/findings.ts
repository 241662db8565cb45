import { clip } from '../../../base/text.ts';
import type { Doubt, Entry, Leftover, Place, Section, SortedFile, Span } from '../entries/entry.ts';
import { countWords } from '../entries/language.ts';
import { spaced } from '../entries/phrases.ts';
import { inOrder } from '../entries/years.ts';
import type { Taught } from '../team/settings.ts';
import { DateReader } from './dates/reader.ts';
import { isDeadline, itemDate } from './dates/roles.ts';
import type { Row } from './document.ts';
import { bare } from './prose/label.ts';
import { ownerIn } from './prose/people.ts';
import { quoteInRow } from './quote.ts';
import { referencesIn } from './references.ts';
import type { Role } from './words/headings.ts';
import type { Status } from './words/statuses.ts';

export interface SortOptions {
  /** The path below the folder; it is cited, and may give a date or an owner. */
  file: string;
  /** A pinned day, `2026-10-31`. It supplies the year of a date that has none. */
  today: string;
  /** Decides on which day an instant falls. By default UTC. */
  timezone?: string;
  taught?: Taught;
}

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
  /** Its role is only that of the document's title. */
  titled?: boolean | undefined;
  /** It stands in an agenda. */
  agenda?: boolean | undefined;
  /** It is an entry of a changelog. */
  changes?: boolean | undefined;
  turn?: number | undefined;
  /** It was typed into a channel. */
  chat?: boolean | undefined;
  /** It is part of a cell or a message, and cites that. */
  place?: Place | Row | undefined;
}

export interface Finding {
  section: Section | undefined;
  text: string;
  place: Place | Row;
  quote: string;
  links?: string[] | undefined;
  commit?: string;
  /** These overrule what its words and its scope say. */
  known?: Partial<Entry>;
  /** With either of these, `section` is no more than a guess. */
  doubt?: Doubt | undefined;
  backlog?: boolean | undefined;
}

const LONGEST_TEXT = 600;

/** A heading or a status may be nothing but a symbol. */
const headingKey = (text: string): string => spaced(bare(text)).trim() || text.trim();
const statusKey = (text: string): string => spaced(text).trim() || text.trim();

const isRow = (place: Place): place is Row => 'cells' in place;

/** Gathers one file's items, and completes each with its owner, references and dates. */
export class Findings {
  readonly spans: Span[] = [];
  readonly file: string;
  readonly dates: DateReader;
  /** It has a table of statuses in which nothing says what each row is. */
  untitled = false;
  readonly #items: Entry[] = [];
  readonly #leftovers: Leftover[] = [];
  readonly #headings: Map<string, Section | 'noise'>;
  readonly #statuses: Map<string, Section | 'noise'>;

  /** `texts` are all that the file says, which may settle how its dates are read. */
  constructor(options: SortOptions, texts: Iterable<string> = []) {
    const { headings = {}, statuses = {}, dates } = options.taught ?? {};
    this.file = options.file;
    this.dates = new DateReader({ ...options, order: dates }, texts);
    this.#headings = new Map(Object.entries(headings).map(([words, role]) => [headingKey(words), role]));
    this.#statuses = new Map(Object.entries(statuses).map(([words, state]) => [statusKey(words), state]));
  }

  /** What report.yaml says that this heading means. */
  readonly headingTaught = (text: string): Section | 'noise' | undefined =>
    this.#headings.size > 0 && text.length <= 200 ? this.#headings.get(headingKey(text)) : undefined;

  readonly statusTaught = (text: string): Status | undefined => {
    const state = this.#statuses.size > 0 && text.length <= 200 ? this.#statuses.get(statusKey(text)) : undefined;
    return state === 'noise' ? 'dropped' : state;
  };

  sorted(): SortedFile {
    const [items, leftovers] = [this.#items, this.#leftovers];
    return {
      file: this.file,
      items,
      unclassified: leftovers.filter(({ doubt, backlog }) => !doubt && !backlog).length,
      ...(leftovers.length > 0 && { leftovers }),
      ...(this.untitled && { untitled: true }),
      dates: inOrder(this.spans),
      words: countWords((items.length > 0 ? items : leftovers).map(({ text }) => text)),
    };
  }

  add({ section, text: whole, place, quote, links, commit, known = {}, doubt, backlog }: Finding, scope: Scope): void {
    const text = clip(whole, LONGEST_TEXT)
      .replace(/\s+/g, ' ')
      .replace(/(?:[,，;；:： ]| [-–—]){1,4}$/, '')
      .trim();
    const cited = scope.place ?? place;
    const source = isRow(cited) ? quoteInRow(cited, quote) : { quote, lineOffset: 0 };
    if (!/[\p{L}\p{N}]/u.test(text) || !source.quote) return;
    // A commit's or a ticket's title is no sentence, and whoever it mentions is not its owner.
    const named = commit || known.repo ? undefined : ownerIn(text);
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
      ...known,
      text,
      owner: known.owner || (named?.weak ? (scope.owner ?? named.name) : (named?.name ?? scope.owner)),
      project: scope.project,
      key: known.key ?? references.key,
      url: known.url || references.url,
      when,
      earlier: own ? undefined : scope.earlier,
      due: known.due ?? due?.span.to,
      turn: scope.turn,
      labels: known.labels?.length ? known.labels.slice(0, 10) : undefined,
      source: withoutGaps({ file: this.file, line, sheet, row, page, commit, quote: source.quote }),
    }) as Leftover;
    if (backlog) this.#leftovers.push({ ...rest, backlog });
    else if (doubt) this.#leftovers.push({ ...rest, doubt, ...(section && { guess: section }) });
    else if (section) this.#items.push({ section, ...rest });
    else this.#leftovers.push(rest);
    if (when && (section || doubt) && !backlog) this.spans.push(when);
  }
}

/** A stored item and a fresh one must be equal, and JSON has no undefined. */
function withoutGaps(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''));
}
