// A route, declared once: the server registers it and /openapi.json describes it.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { invalid } from '../base/errors.ts';

export interface Call<Params, Query> {
  params: Params;
  query: Query;
  /** Parsed JSON. Whoever takes it checks it against the route's `body`. */
  body: unknown;
  request: FastifyRequest;
  reply: FastifyReply;
}

export interface Answer {
  description: string;
  json?: z.ZodType;
  /** The media type of a body that is not JSON. */
  media?: string;
}

export interface Route<Params extends z.ZodObject = z.ZodObject, Query extends z.ZodObject = z.ZodObject> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** A final `*` takes the rest of the path, as the parameter `path`. */
  path: string;
  /** OpenAPI's operationId. A route without one is left out of the document. */
  name?: string;
  summary: string;
  /** Served without the token. */
  open?: boolean;
  params?: Params;
  query?: Query;
  headers?: z.ZodObject;
  body?: z.ZodType;
  answers: Record<number, Answer>;
  handle(call: Call<z.output<Params>, z.output<Query>>): unknown;
}

/** Infers the handler's types from the schemas. */
export const route = <Params extends z.ZodObject, Query extends z.ZodObject>(declared: Route<Params, Query>): Route =>
  declared as unknown as Route;

export const flagSchema = z.stringbool({ error: 'Expected true or false' });

export const pageQuery = (usual: number, most: number) => ({
  limit: z.coerce
    .number(`Expected a number from 1 to ${most}`)
    .int()
    .min(1)
    .max(most)
    .default(usual)
    .describe('The most to return'),
  cursor: z.string().max(2000).optional().describe('From the page before'),
});

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, remedy: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const issues = error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({ path: [...issue.path, key], message: 'Unknown here' }))
      : [issue],
  );
  throw invalid(issues, remedy);
}

export function callOf({ params, query }: Route, request: FastifyRequest, reply: FastifyReply) {
  const { '*': path, ...named } = request.params as Record<string, string>;
  // A form sends its empty fields too.
  const given = Object.fromEntries(Object.entries(request.query as object).filter(([, value]) => value !== ''));
  return {
    params: params ? checked(params, { path, ...named }, 'Correct that part of the address.') : {},
    query: query ? checked(query, given, `This route's query takes ${Object.keys(query.shape).join(', ')}.`) : {},
    body: request.body === undefined ? {} : request.body,
    request,
    reply,
  };
}
