// A question's zod schema lives only while its step runs, and an answer comes later. So the step stores what an answer
// must surely fit. That may let through what the real schema then refuses, but never refuses what it would accept.
import { z } from 'zod';
import type { Json } from '../../checkpoint/records.ts';

type Shape = { [keyword: string]: Json };
interface Check {
  check?: string;
  format?: string;
  pattern?: RegExp;
  minimum?: number;
  maximum?: number;
  length?: number;
}

const DEEPEST = 8;
/** Formats that zod checks by their pattern and nothing else. */
const BY_PATTERN = ['regex', 'email', 'uuid', 'guid', 'datetime', 'date', 'time', 'duration', 'ipv4', 'e164', 'ulid'];

const isAnything = (shape: Shape): boolean => Object.keys(shape).length === 0;

/** Those that see the value as it was given: `trim()` and its like change it for all after them. */
function checksOf({ _zod: { def } }: z.core.$ZodType): { checks: Check[]; changes: boolean } {
  const all = [def, ...(def.checks ?? []).map((check) => check._zod.def)] as Check[];
  const change = all.findIndex(({ check }) => check === 'overwrite');
  return { checks: change < 0 ? all : all.slice(0, change), changes: change >= 0 };
}

function lengthOf(checks: Check[], least: string, most: string): Shape {
  const shape: Shape = {};
  for (const { check = '', minimum, maximum, length } of checks) {
    if (!check.includes('length')) continue;
    const bounds = { [least]: minimum ?? length, [most]: maximum ?? length };
    for (const [name, bound] of Object.entries(bounds)) if (bound !== undefined) shape[name] = bound;
  }
  return shape;
}

function textOf(checks: Check[]): Shape {
  // JSON Schema has no place for a pattern's flags.
  const { pattern } = checks.find(({ format = '', pattern }) => BY_PATTERN.includes(format) && !pattern?.flags) ?? {};
  const url = checks.some(({ format }) => format === 'url');
  const form: Shape = url ? { format: 'uri' } : pattern ? { pattern: pattern.source } : {};
  return { type: 'string', ...(url ? {} : lengthOf(checks, 'minLength', 'maxLength')), ...form };
}

function objectOf({ shape, catchall }: z.core.$ZodObjectDef, inner: (schema: z.core.$ZodType) => Shape): Shape {
  const fields = Object.entries(shape).map(([name, field]) => ({ name, field, fits: inner(field) }));
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(({ name, fits }) => [name, fits])),
    required: fields.filter(({ field, fits }) => !field._zod.optin && !isAnything(fits)).map(({ name }) => name),
    ...(catchall?._zod.def.type === 'never' && { additionalProperties: false }),
  };
}

/** A JSON Schema. What it does not know how to say exactly, it leaves open. */
export function surelyFits(schema: z.core.$ZodType, above: z.core.$ZodType[] = []): Shape {
  // A home's own zod 3 has none.
  if (!schema._zod) return {};
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (('coerce' in def && def.coerce) || above.length > DEEPEST || above.includes(schema)) return {};
  const inner = (part: z.core.$ZodType): Shape => surelyFits(part, [...above, schema]);
  const anyOf = (shapes: Shape[]): Shape => (shapes.some(isAnything) ? {} : { anyOf: shapes });
  const { checks, changes } = checksOf(schema);
  switch (def.type) {
    case 'optional':
    case 'nonoptional':
    case 'default':
    case 'prefault':
    case 'readonly':
      return inner(def.innerType);
    case 'nullable':
      return anyOf([inner(def.innerType), { type: 'null' }]);
    case 'union':
      return anyOf(def.options.map(inner));
    case 'pipe':
      return inner(def.in);
    case 'object':
      return objectOf(def, inner);
    case 'record':
      return { type: 'object', additionalProperties: def.mode === 'loose' ? {} : inner(def.valueType) };
    case 'array':
      return { type: 'array', items: inner(def.element), ...lengthOf(checks, 'minItems', 'maxItems') };
    case 'tuple':
      return { type: 'array' };
    case 'string':
      return textOf(checks);
    case 'number':
    case 'boolean':
    case 'null':
    case 'enum':
    case 'literal': {
      if (changes) return {};
      const { $schema: _dialect, ...exact } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
      // Metadata may give it an id, and with that a reference that would lead nowhere here.
      return exact.$ref ? {} : (exact as Shape);
    }
    default:
      return {};
  }
}
