// Words the daemon's sentences from their codes. The client does it to every reply, so a view just shows the field.
import type { Said } from '../api/types.ts';
import { lookUp, type Words } from './en.ts';
import { formatsFor } from './formats.ts';

/** Values with these names are shown as the page shows any other time or duration. */
const TIMES = ['at', 'since', 'until'];
const DURATIONS = ['duration', 'allowed'];

function shown(words: Words, name: string, value: Said['values'][string] = ''): string {
  if (typeof value === 'object') return sentence(words, value, value.text);
  const text = String(value);
  if (TIMES.includes(name)) return formatsFor(words).exact(text);
  if (!DURATIONS.includes(name) || !/^[\d.dhms]+$/.test(text)) return text;
  return text.replace(/ms|[dhms]/g, (unit) => words.units[unit as keyof Words['units']]);
}

/** Undefined if the language has no wording of its own for that code. */
export function phrase(words: Words, code: string, values: Said['values'] = {}): string | undefined {
  const [group = '', name = ''] = code.split('.');
  const tables: Partial<Record<string, Partial<Record<string, string>>>> = words.sentences;
  return lookUp(lookUp(tables, group) ?? {}, name)
    ?.split(/\{(\w+)\}/)
    .map((part, index) => (index % 2 ? shown(words, part, values[part]) : part))
    .reduce(words.join);
}

/** Without a wording it stays as it came, apart from the sentences inside it. */
function sentence(words: Words, { code, values }: Said, english: string): string {
  return (
    phrase(words, code, values) ??
    Object.values(values).reduce<string>(
      (text, inner) => (typeof inner === 'object' ? text.replace(inner.text, () => shown(words, '', inner)) : text),
      english,
    )
  );
}

/** A task's input or result may have a `said` of its own. */
const isSaid = (said: Partial<Said> | null): said is Said => typeof said?.code === 'string' && !!said.values;

function reword(holder: Record<string, unknown>, field: string, said: Said, words: Words): void {
  const text = String(holder[field]);
  const fileAt = field === 'what' && typeof holder.fileAt === 'number' ? holder.fileAt : undefined;
  const worded = sentence(words, said, text.slice(0, fileAt));
  holder[field] = worded + text.slice(fileAt ?? text.length);
  if (fileAt !== undefined) holder.fileAt = worded.length;
}

/** Parses a reply, and puts the reader's wording in place of each sentence that has a code beside it. */
export function parseWorded(json: string, words: Words) {
  const reply = JSON.parse(json);
  const holders = json.includes('"said":') ? [reply] : [];
  for (const holder of holders) {
    for (const inner of Object.values(holder)) if (inner && typeof inner === 'object') holders.push(inner);
    for (const [field, said] of Object.entries<Said>(typeof holder.said === 'object' ? (holder.said ?? {}) : {}))
      if (isSaid(said) && typeof holder[field] === 'string') reword(holder, field, said, words);
  }
  return reply;
}
