import type { Language } from '../entries/entry.ts';
import type { Problem } from '../sources/files/unreadable.ts';
import { en } from './en.ts';
import type { Words } from './words.ts';
import { zh } from './zh.ts';

export { plural, type Words } from './words.ts';

export const WORDS: Readonly<Record<Language, Words>> = { en, zh };

export const causeOf = ({ reason, detail }: Problem, words: Words): string =>
  words.causes[reason] + (detail ? words.aside(detail) : '');
