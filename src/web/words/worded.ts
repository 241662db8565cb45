// The daemon's sentences in the reader's language. The client words every reply, so a view just shows the field.
import { type Language, reword, wording } from '../../sentences/word.ts';
import type { Said } from '../api/types.ts';
import type { Words } from './en.ts';
import { formatsFor } from './formats.ts';

function languageOf(words: Words): Language {
  let exact: Language['time'] | undefined;
  return {
    ...words.sentences,
    time(iso) {
      exact ??= formatsFor(words).exact;
      return exact(iso);
    },
  };
}

export const phrase = (words: Words, code: string, values: Said['values'] = {}): string | undefined =>
  wording(languageOf(words), { code, values });

export const parseWorded = (json: string, words: Words) =>
  json.includes('"said":') ? reword(JSON.parse(json), languageOf(words)) : JSON.parse(json);
