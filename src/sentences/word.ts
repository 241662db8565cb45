// Words sentences for a reader, from their codes.
import { ADVICE } from './advice.ts';
import type { Said } from './recognise.ts';
import { SENTENCES } from './zh/index.ts';
import { duration, join } from './zh/typography.ts';

export interface Language {
  /** By group and name. What is missing stays as the daemon words it. */
  sentences: Partial<Record<string, Partial<Record<string, string>>>>;
  /** Puts two parts of a sentence together. */
  join(before: string, after: string): string;
  duration(text: string): string;
  time(iso: string): string;
}

const asItIs = (text: string): string => text;

export const LANGUAGES = {
  en: { sentences: ADVICE, join: (before, after) => before + after, duration: asItIs, time: asItIs },
  zh: { sentences: SENTENCES, join, duration, time: asItIs },
} satisfies Record<string, Language>;

/** A value's name says whether it is one of these. */
const TIMES = ['at', 'since', 'until'];
const DURATIONS = ['duration', 'allowed'];

function shown(language: Language, name: string, value: Said['values'][string] = ''): string {
  if (typeof value === 'object') return sentence(language, value, value.text);
  const text = String(value);
  return TIMES.includes(name) ? language.time(text) : DURATIONS.includes(name) ? language.duration(text) : text;
}

/** Undefined if the language has no wording of its own for that code. */
export function wording(language: Language, { code, values }: Said): string | undefined {
  const [group = '', name = ''] = code.split('.');
  const template = language.sentences[group]?.[name];
  if (typeof template !== 'string') return undefined;
  const parts = template.split(/\{(\w+)\}/);
  return parts.map((part, index) => (index % 2 ? shown(language, part, values[part]) : part)).reduce(language.join);
}

/** Without a wording it stays as it came, apart from the sentences inside it. */
function sentence(language: Language, said: Said, english: string): string {
  const inner = Object.values(said.values).filter((value) => typeof value === 'object');
  return (
    wording(language, said) ??
    inner.reduce((text, value) => text.replace(value.text, () => sentence(language, value, value.text)), english)
  );
}

function rewordField(holder: Record<string, unknown>, field: string, said: Said | null, language: Language): void {
  const text = holder[field];
  // A task's input or result may have a `said` of its own.
  if (typeof text !== 'string' || typeof said?.code !== 'string' || !said.values) return;
  const fileAt = field === 'what' && typeof holder.fileAt === 'number' ? holder.fileAt : undefined;
  const worded = sentence(language, said, text.slice(0, fileAt));
  holder[field] = worded + text.slice(fileAt ?? text.length);
  if (fileAt !== undefined) holder.fileAt = worded.length;
}

/** Puts the reader's wording in place of each sentence of a reply that has a code beside it. */
export function reword<Reply extends object>(reply: Reply, language: Language): Reply {
  const holders = [reply as Record<string, unknown>];
  for (const holder of holders) {
    for (const [key, inner] of Object.entries(holder)) {
      if (!inner || typeof inner !== 'object') continue;
      if (key !== 'said') holders.push(inner as Record<string, unknown>);
      else for (const [field, said] of Object.entries(inner)) rewordField(holder, field, said, language);
    }
  }
  return reply;
}
