// Finds a sentence's code and values, by reading it against the catalogue.
//
// The code is not carried from where the sentence is made, because most sentences reach a reply through a journal, as a
// plain string: an error's message, a question, a summary. Reading them here costs a step nothing, and serves old journals.
//
// In a template, `{name}` is any text, which stays as it is. `{name:kind}` must have that shape, or be a sentence
// of that group. With `{name:kind?}`, it may also be somebody else's text. A full stop at the end is optional.
import { CATALOGUE, type Group } from './catalogue/index.ts';

export interface Said {
  code: string;
  /** A value that is itself a sentence of ours comes with its English `text`. */
  values: Record<string, string | number | (Said & { text: string })>;
}

/** The groups that may stand in for a group. */
const ALSO: { [In in Group]?: Group[] } = {
  task: ['agent'],
  why: ['task'],
  block: ['task', 'store'],
  failure: ['task', 'outside', 'store', 'load', 'report-failure'],
  invalid: ['zod', 'report-input', 'failure'],
  refusal: ['invalid', 'block'],
  gap: ['refusal'],
  mistake: ['invalid'],
};

/** What these types say is so plain ("3 files") that in any other task it is the author's. It stands in for `task`. */
const OF_TYPE = new Map<string | undefined, Group>([
  ['weekly-report', 'weekly-report'],
  ['checklist', 'checklist'],
  ['agent', 'agent-step'],
]);

const SHAPES = new Map([
  ['number', /^\d+$/],
  ['word', /^\S+$/],
  ['path', /^\S+$|[./]/],
  // These keep a user's "price has changed" or "Query timed out after 5s" from passing for ours.
  ['file', /[./]/],
  ['program', /^[^\sA-Z]\S*$|^\S*[\\/]\S*$/],
  ['member', /^$|^[.[]/],
]);

/** So that a long text with many separators cannot hold the daemon up. Past these, the rest stays as it is. */
const MOST_CHARACTERS = 400_000;
const PER_READING = 1000;
const MOST_PLACES = 16;

/** `after` is the wording between it and the next. */
type Slot = { name: string; kind?: string; open: boolean; after: string };
type Template = { code: string; head: string; slots: Slot[] };
/** `ours` counts the characters that templates account for. Of several readings, that with the most wins. */
type Reading = Said & { ours: number };

const SLOT = /\{(\w+)(?::([\w-]+)(\?)?)?\}/;
const withoutStop = (text: string): string => (text.endsWith('.') ? text.slice(0, -1) : text);

function compile(code: string, template: string): Template {
  const [head = '', ...rest] = template.split(SLOT);
  const slots: Slot[] = [];
  for (let at = 0; at < rest.length; at += 4) {
    const [name = '', kind, open, after = ''] = rest.slice(at, at + 4);
    slots.push({ name, kind, open: open !== undefined, after });
  }
  return { code, head, slots };
}

const TEMPLATES = new Map(
  Object.entries(CATALOGUE).map(([group, sentences]) => [
    group,
    Object.entries<string | string[]>(sentences).flatMap(([name, forms]) =>
      [forms].flat().map((form) => compile(`${group}.${name}`, form)),
    ),
  ]),
);

class Reader {
  readonly #readings = new Map<string, Reading | undefined>();
  #read = 0;

  constructor(private readonly own: Group | undefined) {}

  read(text: string, group: Group): Reading | undefined {
    if (this.#read > MOST_CHARACTERS) return undefined;
    const key = `${group} ${text}`;
    if (this.#readings.has(key)) return this.#readings.get(key);
    this.#read += text.length + PER_READING;
    const groups = new Set([group]);
    let best: Reading | undefined;
    for (const each of groups) {
      for (const other of ALSO[each] ?? []) groups.add(other);
      if (each === 'task' && this.own) groups.add(this.own);
      for (const template of TEMPLATES.get(each) ?? []) {
        const reading = this.#match(text, template);
        if (reading && reading.ours > (best?.ours ?? 0)) best = reading;
      }
    }
    this.#readings.set(key, best);
    return best;
  }

  #match(text: string, { code, head, slots }: Template): Reading | undefined {
    if (slots.length === 0)
      return withoutStop(text) === withoutStop(head) ? { code, values: {}, ours: text.length } : undefined;
    if (!text.startsWith(head)) return undefined;
    const tail = slots.at(-1)?.after ?? '';
    const body = tail ? withoutStop(text) : text;
    if (!body.endsWith(withoutStop(tail))) return undefined;
    const filled = this.#fill(body.slice(head.length, body.length - withoutStop(tail).length), slots);
    return filled && { code, values: filled.values, ours: filled.ours + head.length + tail.length };
  }

  /** Each slot takes the least that lets the others fit. */
  #fill(text: string, [slot, ...others]: Slot[]): Omit<Reading, 'code'> | undefined {
    if (!slot) return undefined;
    if (others.length === 0) return this.#value(text, slot);
    let at = text.indexOf(slot.after);
    for (let tried = 0; at >= 0 && tried < MOST_PLACES; tried++, at = text.indexOf(slot.after, at + 1)) {
      const first = this.#value(text.slice(0, at), slot);
      const rest = first && this.#fill(text.slice(at + slot.after.length), others);
      if (rest)
        return { values: { ...first.values, ...rest.values }, ours: first.ours + slot.after.length + rest.ours };
      // More text in a slot that takes anything leaves the others only less to match.
      if (first && !slot.kind && others.every(({ kind }) => !kind)) break;
    }
    return undefined;
  }

  #value(text: string, { name, kind, open }: Slot): Omit<Reading, 'code'> | undefined {
    const plain = { values: { [name]: kind === 'number' ? Number(text) : text }, ours: 0 };
    if (!kind) return plain;
    const shape = SHAPES.get(kind);
    if (shape) return shape.test(text) ? plain : undefined;
    const inner = this.read(text, kind as Group);
    if (inner) return { values: { [name]: { code: inner.code, values: inner.values, text } }, ours: inner.ours };
    return open ? plain : undefined;
  }
}

/** Undefined for a text that is not ours. `type` is that of the task which it is about. */
export function recognise(text: string, group: Group, type?: string): Said | undefined {
  const reading = new Reader(OF_TYPE.get(type)).read(text, group);
  return reading && { code: reading.code, values: reading.values };
}
