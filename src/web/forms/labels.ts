// What a form calls its fields, and what it says under them.
import type { Json } from '../api/types.ts';
import { lookUp, type Words } from '../words/en.ts';
import type { Formats } from '../words/formats.ts';
import { nameOf } from './controls.tsx';
import { constantOf, isLines, type Shape, same } from './shape.ts';

function readable(name: string): string {
  const spaced = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_-]+/g, ' ');
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function memberName(shape: Shape, siblings: Shape[], words: Words): string {
  if (shape.title) return shape.title;
  if (shape.kind !== 'object' || siblings.filter(({ kind }) => kind === 'object').length < 2) {
    return words.form.kinds[shape.kind];
  }
  const tag = shape.properties.map((property) => constantOf(property.shape)).find((value) => value !== undefined);
  return tag === undefined ? readable(shape.properties[0]?.name ?? '') : nameOf(tag, words);
}

export const choiceName = (value: Json, scope: string, words: Words): string =>
  lookUp(words.choices, `${scope} ${value}`) ?? nameOf(value, words);

export function captionsOf(name: string, shape: Shape, scope: string, words: Words, formats: Formats) {
  const [label = shape.title ?? readable(name), hint = shape.description] = lookUp(words.form.fields, scope) ?? [];
  const { fallback } = shape;
  const calendar = shape.kind === 'text' && shape.calendar;
  const filled = (shape.kind === 'list' || shape.kind === 'object') && !same(fallback ?? [], []) && !same(fallback, {});
  const notes = [
    shape.kind === 'list' && isLines(shape) && !shape.words && words.form.lines,
    calendar === 'moment' && words.yourZone(formats.zone),
    // A picker has no placeholder.
    calendar &&
      typeof fallback === 'string' &&
      words.form.byDefault(calendar === 'moment' ? formats.moment(fallback) : fallback),
    filled && words.startsAsDefault,
  ];
  return { label, hints: [hint, notes.filter(Boolean).join(' ')].filter(Boolean) };
}
