import { z } from 'zod';
import { packageVersion } from '../base/version.ts';
import { taskViewSchema } from '../steps/views/schema.ts';
import type { Answer, Route } from './route.ts';
import { problemSchema } from './types.ts';

/** Those that many routes share. */
const NAMED = { Task: taskViewSchema, Problem: problemSchema };

/** OpenAPI 3.1 takes JSON Schema as it is. As input, an object stays open, so a later version may add fields. */
function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

function contentOf(schema: z.ZodType): { schema: object } {
  const name = Object.entries(NAMED).find(([, named]) => named === schema)?.[0];
  return { schema: name ? { $ref: `#/components/schemas/${name}` } : jsonSchemaOf(schema) };
}

function parametersOf(place: 'path' | 'query' | 'header', object?: z.ZodObject): object[] {
  const { properties = {}, required = [] } = object ? jsonSchemaOf(object) : {};
  return Object.entries(properties).map(([name, property]) => {
    const { description, ...schema } = property as { description?: string };
    return { name, in: place, required: required.includes(name), description, schema };
  });
}

function responseOf({ description, json, media }: Answer): object {
  const content = { ...(json && { 'application/json': contentOf(json) }), ...(media && { [media]: {} }) };
  return json || media ? { description, content } : { description };
}

function operationOf({ name, summary, open, params, query, headers, body, answers }: Route): object {
  return {
    operationId: name,
    summary,
    security: open ? [] : undefined,
    parameters: [...parametersOf('path', params), ...parametersOf('query', query), ...parametersOf('header', headers)],
    // An empty body is `{}`.
    requestBody: body && { required: !body.safeParse({}).success, content: { 'application/json': contentOf(body) } },
    responses: {
      ...Object.fromEntries(Object.entries(answers).map(([status, answer]) => [status, responseOf(answer)])),
      default: {
        description: 'A problem, with its cause and remedy',
        content: { 'application/problem+json': contentOf(problemSchema) },
      },
    },
  };
}

export function describeApi(routes: readonly Route[], needsToken: boolean): object {
  const paths: Record<string, object> = {};
  for (const route of routes.filter(({ name }) => name)) {
    const path = route.path.replace(/\*$/, ':path').replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'stepledger', version: packageVersion() },
    security: needsToken ? [{ token: [] }] : [],
    paths,
    components: {
      schemas: Object.fromEntries(Object.entries(NAMED).map(([name, schema]) => [name, jsonSchemaOf(schema)])),
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
