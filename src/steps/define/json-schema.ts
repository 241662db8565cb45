import { z } from 'zod';
import type { Json } from '../../checkpoint/records.ts';

/** What a schema takes. One from a home's own zod 3 cannot be described, and still judges what it is given. */
export const jsonSchemaOf = (schema: z.ZodType): Record<string, Json> =>
  '_zod' in schema ? (z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Record<string, Json>) : {};
