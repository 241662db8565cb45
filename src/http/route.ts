// A route, declared once: the server registers it and /openapi.json describes it.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Actor } from '../base/roles.ts';
import type { Needs } from './access.ts';

interface Call<Params, Query> {
  params: Params;
  query: Query;
  /** Parsed JSON. Whoever takes it checks it against the route's `body`. */
  body: unknown;
  caller: Actor;
  /** The request's Content-Type, which its headers no longer have. */
  mediaType: string | undefined;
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
  /** OpenAPI's operationId. */
  name: string;
  summary: string;
  /** What the caller's role must allow. A route that does not say is for admins. */
  needs?: Needs;
  /** Its body is a file's bytes, not JSON. */
  raw?: boolean;
  /** In bytes. By default 1 MiB, or 50 MiB if it is `raw`. */
  bodyLimit?: number;
  params?: Params;
  query?: Query;
  headers?: z.ZodObject;
  body?: z.ZodType;
  answers: Record<number, Answer>;
  handle(call: Call<z.output<Params>, z.output<Query>>): unknown;
}

/** What /openapi.json says of a route. */
export type Operation = Omit<Route, 'handle'>;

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
