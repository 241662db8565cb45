import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { Unreadable } from './unreadable.ts';

/** Those of jschardet's names that iconv-lite knows too, for what Windows saves in the West and in East Asia. */
const ENCODINGS = 'ascii utf-8 utf-16 utf-16-le utf-16-be windows-1252 gb18030 big5hkscs cp932 cp949'.split(' ');

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is taken out
const CONTROLS = /[\0-\x08\x0e-\x1a\x1c-\x1f\ufeff]/g;

/** With `\n` for every line end, and without what pasting from a terminal or joining files leaves behind. */
export const tidy = (text: string): string =>
  (text.includes('\x1b') ? stripVTControlCharacters(text) : text).replace(/\r+\n|\r/g, '\n').replace(CONTROLS, '');

/** The file's text, whatever it was saved as. */
export function decode(bytes: Buffer): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length + 1 });
  if (!encoding) throw new Unreadable('binary');
  return tidy(iconv.decode(bytes, encoding));
}
