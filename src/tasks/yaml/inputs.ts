// A file's `input`, as a schema.

import { z } from 'zod';
import { isRounded } from '../../base/rounded.ts';
import { Mistake, type TaskFile } from './schema.ts';

type Declared = NonNullable<NonNullable<TaskFile['input']>[string]>;

const KINDS = {
  string: z.string(),
  number: z.number(),
  integer: z.int(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.record(z.string(), z.unknown()),
};

/** Unless it is given, that of the default. */
export const typeOf = ({ type, default: usual }: Declared): keyof typeof KINDS =>
  type ?? (Array.isArray(usual) ? 'array' : (typeof (usual ?? '') as keyof typeof KINDS));

function fieldOf(name: string, declared: Declared): z.ZodType {
  const { default: given, description, required } = declared;
  const type = typeOf(declared);
  const described = (schema: z.ZodType): z.ZodType => (description ? schema.describe(description) : schema);
  if (given === undefined || given === null) return described(required ? KINDS[type] : KINDS[type].optional());
  const numeric = (type === 'number' || type === 'integer') && typeof given === 'string' && given.trim();
  if (numeric && /\d/.test(numeric) && isRounded(numeric))
    throw new Mistake(['input', name, 'default'], 'A number cannot hold it. Make its type string');
  const usual = numeric ? Number(given) : type === 'string' && typeof given !== 'object' ? String(given) : given;
  if (!KINDS[type].safeParse(usual).success) throw new Mistake(['input', name, 'default'], `It is not of type ${type}`);
  return described((KINDS[type] as z.ZodType).default(usual));
}

export const inputSchemaOf = ({ input = {} }: TaskFile): z.ZodType<Record<string, unknown>> =>
  z.strictObject(
    Object.fromEntries(Object.entries(input).map(([name, declared]) => [name, fieldOf(name, declared ?? {})])),
  );
