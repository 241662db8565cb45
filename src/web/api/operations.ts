// What /openapi.json says that a route takes. The page has no list of fields of its own.
import type { Json } from './types.ts';

interface Operation {
  parameters?: { name: string; in: string; description?: string; schema: object }[];
  requestBody?: { content: { 'application/json': { schema: Json } } };
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
}

export interface Takes {
  body?: Json;
  /** The parameters in the path and in the query, each as the schema of an object. */
  path: Json;
  query: Json;
}

function fits(template: string, path: string): boolean {
  const [wanted, given] = [template.split('/'), path.split('/')];
  return wanted.length === given.length && wanted.every((part, at) => part.startsWith('{') || part === given[at]);
}

/** `route` is such as `POST /tasks/a/answer`. */
export function takesOf({ paths }: OpenApi, route: string): Takes {
  const [method = '', path = ''] = route.split(' ');
  const operation = Object.entries(paths).find(([template]) => fits(template, path))?.[1][method.toLowerCase()];
  const parameters = (place: string): Json => {
    const found = operation?.parameters?.filter((parameter) => parameter.in === place) ?? [];
    const properties = found.map(({ name, schema, description }) => [name, { ...schema, description }]);
    return { type: 'object', properties: Object.fromEntries(properties) };
  };
  return {
    body: operation?.requestBody?.content['application/json'].schema,
    path: parameters('path'),
    query: parameters('query'),
  };
}

/** For an Idempotency-Key. (randomUUID needs HTTPS.) */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
