// A JSON Schema, reduced to the few shapes that a form can ask for. The daemon does the checking.
import type { Json, JsonObject } from '../api/types.ts';

export interface Property {
  name: string;
  required: boolean;
  shape: Shape;
}

export type Shape = {
  title?: string;
  description?: string;
  fallback?: Json;
} /** A `moment` has a zone, and a `local` date and time has none. */ & (
  | { kind: 'text'; calendar?: 'date' | 'time' | 'local' | 'moment'; pattern?: string; long?: boolean }
  | { kind: 'number'; integer: boolean; min?: number; max?: number }
  /** Fixed values, and shapes to fill in: booleans, enums, constants and unions. */
  | { kind: 'choice'; values: Json[]; others: Shape[] }
  | { kind: 'object'; properties: Property[] }
  /** With `words`, no item has a space or a comma, so those part them. */
  | { kind: 'list'; item: Shape; words?: boolean }
  /** Whatever else there is (records, tuples, recursion) is typed as JSON. */
  | { kind: 'json' }
);

export type ShapeOf<Kind extends Shape['kind']> = Extract<Shape, { kind: Kind }>;

export const isObject = (value: Json | undefined): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const same = (a: Json | undefined, b: Json | undefined): boolean => JSON.stringify(a) === JSON.stringify(b);
export const own = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;

const text = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
/** zod gives every integer the bounds of a safe one, which say nothing. */
const bound = (value: Json | undefined): number | undefined =>
  typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
const choice = (values: Json[], others: Shape[] = []): Shape => ({ kind: 'choice', values, others });

function unionOf(shapes: Shape[]): Shape {
  const values = shapes.flatMap((shape) => (shape.kind === 'choice' ? shape.values : []));
  const all = shapes.flatMap((shape) => (shape.kind === 'choice' ? shape.others : [shape]));
  // Two kinds of text, such as a time or a duration, are one box to a person.
  const texts = all.filter(({ kind }) => kind === 'text');
  const others = texts.length > 1 ? [{ kind: 'text' } as const, ...all.filter((shape) => !texts.includes(shape))] : all;
  return values.length === 0 && others.length === 1 && others[0] ? others[0] : choice(values, others);
}

/** zod names no format for a time with no zone, so those are known by their patterns. */
function calendarOf({ format, pattern }: JsonObject): ShapeOf<'text'>['calendar'] {
  const TIME = '(?:[01]\\d|2[0-3]):[0-5]\\d';
  if (format === 'date') return 'date';
  if (format === 'date-time') return 'moment';
  if (format !== undefined) return undefined;
  if (text(pattern)?.startsWith(`^${TIME}(?::`)) return 'time';
  return text(pattern)?.includes(`)))T(?:${TIME}`) ? 'local' : undefined;
}

function bareShape(schema: JsonObject, inner: (schema: Json | undefined) => Shape): Shape {
  const { type, properties, required, anyOf, oneOf } = schema;
  const variants = anyOf ?? oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
  if (schema.const !== undefined) return choice([schema.const]);
  if (Array.isArray(schema.enum)) return choice(schema.enum);
  if (Array.isArray(variants)) return unionOf(variants.map(inner));
  if (type === 'boolean') return choice([true, false]);
  if (type === 'null') return choice([null]);
  if (type === 'string' || schema.format === 'date-time') {
    const long = Number(schema.maxLength) > 2000;
    return { kind: 'text', calendar: calendarOf(schema), pattern: text(schema.pattern), long };
  }
  if (type === 'number' || type === 'integer') {
    return { kind: 'number', integer: type === 'integer', min: bound(schema.minimum), max: bound(schema.maximum) };
  }
  if (type === 'array' && !schema.prefixItems) return { kind: 'list', item: inner(schema.items) };
  if (type === 'object' && isObject(properties) && !isObject(schema.additionalProperties)) {
    const needed = Array.isArray(required) ? required : [];
    return {
      kind: 'object',
      properties: Object.entries(properties).map(([name, field]) => ({
        name,
        required: needed.includes(name),
        shape: inner(field),
      })),
    };
  }
  return type || schema.allOf ? { kind: 'json' } : choice([], [{ kind: 'text', long: true }, { kind: 'json' }]);
}

export function shapeOf(given: Json | undefined, root = given, following: readonly string[] = []): Shape {
  const schema = isObject(given) ? given : {};
  const { $ref: reference, ...beside } = schema;
  if (typeof reference === 'string') {
    const target = reference.split('/').slice(1).reduce<Json | undefined>(own, root);
    if (following.includes(reference) || !isObject(target)) return { kind: 'json' };
    return shapeOf({ ...target, ...beside }, root, [...following, reference]);
  }
  const shape = bareShape(schema, (inner) => shapeOf(inner, root, following));
  return { ...shape, title: text(schema.title), description: text(schema.description), fallback: schema.default };
}

export const propertiesOf = (shape: Shape): Property[] => (shape.kind === 'object' ? shape.properties : []);

/** The one value that a shape allows, such as the tag of a union's member. */
export const constantOf = (shape: Shape): Json | undefined =>
  shape.kind === 'choice' && shape.values.length === 1 && shape.others.length === 0 ? shape.values[0] : undefined;

/** What a required field holds before anything is typed. */
export function blankOf(shape: Shape): Json | undefined {
  if (shape.kind === 'list') return [];
  if (shape.kind === 'choice')
    return shape.values.length === 0 && shape.others[0] ? blankOf(shape.others[0]) : constantOf(shape);
  if (shape.kind !== 'object') return undefined;
  const blanks = shape.properties.map(({ name, required, shape: inner }) => [
    name,
    required ? blankOf(inner) : undefined,
  ]);
  return Object.fromEntries(blanks.filter(([, blank]) => blank !== undefined));
}

/** Text with one item to a line, in place of rows. */
export const isLines = (shape: Shape): boolean =>
  shape.kind === 'list' && shape.item.kind === 'text' && !shape.item.long && !shape.item.calendar;

const UNREAD = '\0unread';

/** Stands for text that is no value yet, such as half of some JSON, so that a draft keeps it. A form never sends one. */
export const unread = (kind: 'number' | 'json', typed: string): Json => ({ [UNREAD]: kind, typed });
export const unreadText = (value: Json | undefined): string | undefined =>
  own(value, UNREAD) === undefined ? undefined : text(own(value, 'typed'));

/** Whether the shape's control can show this value. One that was saved under another schema may be of any kind. */
export function suits(shape: Shape, value: Json): boolean {
  if (shape.kind === 'choice') {
    return shape.values.some((fixed) => same(fixed, value)) || shape.others.some((other) => suits(other, value));
  }
  if (unreadText(value) !== undefined) return own(value, UNREAD) === shape.kind;
  switch (shape.kind) {
    case 'text':
      return typeof value === 'string' && (!shape.calendar || /^\d+[-:]\d/.test(value));
    case 'number':
      return typeof value === 'number';
    case 'list':
      return Array.isArray(value) && (!isLines(shape) || value.every((item) => typeof item === 'string'));
    case 'object':
      return isObject(value);
    case 'json':
      return true;
  }
}

/** Which member of a union a value belongs to, though it may be half filled in, or have fields from an older schema. */
export function memberFor(members: Shape[], value: Json): number {
  const distances = members.map((member) => {
    if (!suits(member, value)) return Number.POSITIVE_INFINITY;
    if (member.kind !== 'object') return 0;
    const strays = Object.entries(value as JsonObject).map(([name, field]): number => {
      const inner = member.properties.find((property) => property.name === name)?.shape;
      return inner && suits(inner, field) ? 0 : inner && constantOf(inner) !== undefined ? 1000 : 1;
    });
    const missing = member.properties.some(({ name, required }) => required && own(value, name) === undefined);
    return strays.reduce((sum, one) => sum + one, missing ? 0.5 : 0);
  });
  return distances.indexOf(Math.min(...distances));
}
