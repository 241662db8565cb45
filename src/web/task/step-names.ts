import type { Words } from '../words/en.ts';

const NAMED = 6;

/** The name that a step is declared by: `read` for `read[a.md]`, and `turn` for `turn#5`. */
export const groupOf = (step: string): string => step.replace(/(?<=.)[[#].*/s, '');

/** The first few names, and how many more there are. */
export const someOf = (names: string[], words: Words, all = names.length): string =>
  [...names.slice(0, NAMED), ...(all > NAMED ? [words.more(all - NAMED)] : [])].join(
    words.locale === 'zh' ? '、' : ', ',
  );
