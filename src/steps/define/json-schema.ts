import { z } from 'zod';
import type { Json } from '../../checkpoint/records.ts';

/** JSON has no dates, so zod would say nothing of one, and a form could not offer a calendar. */
const override: z.core.ToJSONSchemaParams['override'] = ({ zodSchema, jsonSchema }) => {
  if (zodSchema._zod.def.type === 'date') jsonSchema.format = 'date-time';
};

/** What a schema takes. One from a home's own zod 3 cannot be described, and still judges what it is given. */
export const jsonSchemaOf = (schema: z.ZodType): Record<string, Json> =>
  '_zod' in schema
    ? (z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override }) as Record<string, Json>)
    : {};
