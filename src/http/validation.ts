// Has fastify check a route's address against its schemas, and words what is wrong as a refusal.
import type { FastifySchemaValidationError, RouteShorthandOptions } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { invalid, type Refusal } from '../base/errors.ts';
import type { Route } from './route.ts';

function refuse(errors: FastifySchemaValidationError[], remedy: string): Refusal {
  const issues = errors.flatMap(({ keyword, instancePath, params, message = '' }) => {
    const path = instancePath.split('/').filter(Boolean);
    if (keyword !== 'unrecognized_keys') return { path, message };
    return (params.keys as string[]).map((key) => ({ path: [...path, key], message: 'Unknown here' }));
  });
  return invalid(issues, remedy);
}

/** For a part of the request that a handler checks itself, with a remedy of its own. */
export function checked<Schema extends z.ZodType>(schema: Schema, given: unknown, remedy: string): z.output<Schema> {
  const result = validatorCompiler({ schema, method: '', url: '' })(given);
  const { value, error } = result as { value: z.output<Schema>; error?: FastifySchemaValidationError[] };
  if (error) throw refuse(error, remedy);
  return value;
}

export function validationOf({ params, query }: Route): RouteShorthandOptions {
  const takes = `This route's query takes ${Object.keys(query?.shape ?? {}).join(', ')}.`;
  return {
    schema: { ...(params && { params }), ...(query && { querystring: query }) },
    schemaErrorFormatter: (errors, part) =>
      refuse(errors, part === 'params' ? 'Correct that part of the address.' : takes),
    async preValidation(request) {
      const { '*': path, ...named } = request.params as Record<string, string>;
      request.params = { path, ...named };
      // A form sends its empty fields too.
      request.query = Object.fromEntries(Object.entries(request.query as object).filter(([, value]) => value !== ''));
    },
  };
}
