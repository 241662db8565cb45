// A question's JSON Schema as a plain form, and what the form sends as the answer. It needs no script.
import { invalid, Refusal } from '../../base/errors.ts';
import type { Json } from '../../checkpoint/records.ts';
import { parseBody } from '../body.ts';

type Schema = { [keyword: string]: Json | undefined };

/** What no other kind fits is typed as JSON. */
export type Field = { title?: string; description?: string; fallback?: Json } & (
  | { kind: 'choice' | 'several'; values: Json[] }
  | { kind: 'text'; format?: string }
  | { kind: 'number' | 'lines' | 'json' }
  | { kind: 'group'; members: { name: string; required: boolean; field: Field }[] }
);

const DEEPEST = 5;

const schemaOf = (given: Json | undefined): Schema =>
  typeof given === 'object' && given !== null && !Array.isArray(given) ? given : {};
const textOf = (given: Json | undefined): string | undefined => (typeof given === 'string' ? given : undefined);

function variantsOf(schema: Schema): Schema[] {
  const { anyOf, oneOf, type, ...rest } = schema;
  const some = anyOf ?? oneOf;
  if (Array.isArray(some)) return some.flatMap((one) => variantsOf(schemaOf(one)));
  return Array.isArray(type) ? type.map((one) => ({ ...rest, type: one })) : [schema];
}

/** Undefined unless it has just a few. */
function valuesOf(schema: Schema): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (Array.isArray(schema.enum)) return schema.enum;
  return schema.type === 'boolean' ? [true, false] : schema.type === 'null' ? [null] : undefined;
}

function choicesOf(variants: Schema[]): Json[] | undefined {
  const values = variants.map(valuesOf);
  return values.every((some) => some !== undefined) ? values.flat() : undefined;
}

function fieldOf(given: Schema, depth: number): Field {
  const about = { title: textOf(given.title), description: textOf(given.description), fallback: given.default };
  const variants = variantsOf(given);
  const values = choicesOf(variants);
  if (values) return { ...about, kind: 'choice', values };
  const [schema = {}, ...others] = variants.filter(({ type }) => type !== 'null');
  if (others.length > 0) return { ...about, kind: 'json' };
  // An empty field stands for null where that fits.
  if (variants.length > 1) about.fallback ??= null;
  if (schema.type === 'string') return { ...about, kind: 'text', format: textOf(schema.format) };
  if (schema.type === 'number' || schema.type === 'integer') return { ...about, kind: 'number' };
  if (schema.type === 'array' && !schema.prefixItems) {
    const items = schemaOf(schema.items);
    const choices = choicesOf(variantsOf(items));
    if (choices) return { ...about, kind: 'several', values: choices };
    if (items.type === 'string') return { ...about, kind: 'lines' };
  }
  const properties = Object.entries(schemaOf(schema.properties));
  if (properties.length === 0 || depth >= DEEPEST) return { ...about, kind: 'json' };
  const required = Array.isArray(schema.required) ? schema.required : [];
  const members = properties.map(([name, inner]) => ({
    name,
    required: required.includes(name),
    field: fieldOf(schemaOf(inner), depth + 1),
  }));
  return { ...about, kind: 'group', members };
}

/** The ways to answer: first those of a single press, and then each other variant of the schema. */
export function waysOf(given: Json | undefined): { choices: Json[]; fields: Field[] } {
  const schema = schemaOf(given);
  const isAnything = !['type', 'const', 'enum', 'anyOf', 'oneOf', 'allOf', '$ref'].some((key) => key in schema);
  const variants = isAnything ? [{ type: 'boolean' }, { type: 'string' }] : variantsOf(schema);
  return {
    choices: variants.flatMap((one) => valuesOf(one) ?? []),
    fields: variants.filter((one) => !valuesOf(one)).map((one) => fieldOf(one, 0)),
  };
}

function parsed(text: string, path: string[], message: string): Json {
  try {
    return parseBody(Buffer.from(text)) as Json;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw invalid([{ path, message }], error.remedy, 'value');
  }
}

/** An input is named by its place, such as `0.2`, since a property's name can be anything. Undefined if it is empty. */
function read(field: Field, form: URLSearchParams, place: string, path: string[]): Json | undefined {
  const text = (form.get(place) ?? '').replaceAll('\r\n', '\n');
  switch (field.kind) {
    case 'choice':
      return field.values[Number(text || Number.NaN)];
    case 'several': {
      const picked = field.values.filter((_value, index) => form.getAll(place).includes(String(index)));
      return picked.length > 0 ? picked : undefined;
    }
    case 'text':
      return text || undefined;
    case 'lines':
      return text.trim() ? text.split('\n').filter((line) => line.trim()) : undefined;
    case 'number':
      // A browser lets through .5 and 007, which JSON does not.
      return text.trim()
        ? parsed(
            text
              .trim()
              .replace(/^(-?)0*(?=\d)/, '$1')
              .replace(/^(-?)\./, '$10.'),
            path,
            'Expected a number that can be stored exactly',
          )
        : undefined;
    case 'json':
      return text.trim() ? parsed(text, path, 'Expected JSON') : undefined;
    case 'group': {
      const values = field.members.map(({ name, field: inner }, index) =>
        read(inner, form, `${place}.${index}`, [...path, name]),
      );
      return values.every((value) => value === undefined) ? undefined : groupOf(field, values);
    }
  }
}

function groupOf({ members }: Field & { kind: 'group' }, values: (Json | undefined)[]): Json {
  return Object.fromEntries(
    members.flatMap(({ name, required, field }, index) => {
      const given = values[index];
      const value = given === undefined && (required || isList(field)) ? emptyOf(field, required) : given;
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

const isList = ({ kind }: Field): boolean => kind === 'several' || kind === 'lines';

/** What an empty field gives. A list whose default was cleared must not get that default back. */
function emptyOf(field: Field, required: boolean): Json | undefined {
  if (isList(field)) return required || field.fallback ? [] : undefined;
  if (field.fallback === null) return null;
  return field.kind === 'group' ? groupOf(field, []) : field.kind === 'text' ? '' : undefined;
}

/** The button that was pressed says which way was taken: `c<n>` for a choice, and `f<n>` for a field. */
export function answerIn(form: URLSearchParams, schema: Json | undefined): Json {
  const { choices, fields } = waysOf(schema);
  const [, kind, index = ''] = /^([cf])(\d+)$/.exec(form.get('way') ?? '') ?? [];
  const field = kind === 'f' ? fields[Number(index)] : undefined;
  const given = field ? read(field, form, index, []) : kind === 'c' ? choices[Number(index)] : undefined;
  // An empty text is far more often a slip of the thumb than an answer.
  const value = given === undefined && field && field.kind !== 'text' ? emptyOf(field, true) : given;
  if (value === undefined) throw invalid([{ path: [], message: 'Give the answer' }], 'Fill in the form.', 'value');
  return value;
}
