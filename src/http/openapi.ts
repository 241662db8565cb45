import fastifySwagger from '@fastify/swagger';
import fastify, { type FastifySchema } from 'fastify';
import { createJsonSchemaTransform, createJsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { packageVersion } from '../base/package.ts';
import { taskViewSchema } from '../steps/views/schema.ts';
import type { Answer, Operation } from './route.ts';
import { problemSchema } from './types.ts';

interface Document {
  components: { schemas: Record<string, object> };
  paths: Record<string, Record<string, { operationId: string; requestBody: { required: boolean; content: object } }>>;
}

function responseOf({ description, json, media }: Answer): object {
  if (!json && !media) return z.null().describe(description);
  const content = {
    ...(json && { 'application/json': { schema: json } }),
    ...(media && { [media]: { schema: z.any() } }),
  };
  return { description, content };
}

function schemaOf({ name, summary, needs, raw, params, query, headers, body, answers }: Operation): FastifySchema {
  const response = {
    ...Object.fromEntries(Object.entries(answers).map(([status, answer]) => [status, responseOf(answer)])),
    default: {
      description: 'A problem, with its cause and remedy',
      content: { 'application/problem+json': { schema: problemSchema } },
    },
  };
  const bytes = raw && !body && z.string().meta({ format: 'binary' });
  const parts = Object.entries({ params, querystring: query, headers, body: bytes || body }).filter(
    ([, schema]) => schema,
  );
  const open = needs === 'nothing' || needs === 'own-secret';
  const access = { security: open ? [] : undefined, 'x-needs': needs };
  return { operationId: name, summary, ...access, response, ...Object.fromEntries(parts) };
}

const zodOptions = () => ({
  // Not zod's global registry, which also has the ids that task files give their own schemas.
  schemaRegistry: z
    .registry<{ id?: string }>()
    .add(taskViewSchema, { id: 'Task' })
    .add(problemSchema, { id: 'Problem' }),
  zodToJsonConfig: {
    override({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: z.core.JSONSchema.BaseSchema }) {
      Object.assign(jsonSchema, z.globalRegistry.get(zodSchema));
      // A reply stays open, so that a later version may add fields.
      if (zodSchema instanceof z.ZodObject && !zodSchema.def.catchall) delete jsonSchema.additionalProperties;
    },
  },
});

/** The plugin must see routes as they are added. It gets a server of its own, so that a start need not load it. */
export async function describeApi(operations: readonly Operation[], needsToken: boolean): Promise<object> {
  const unused = () => () => () => '';
  const app = fastify({
    schemaController: { compilersFactory: { buildValidator: unused as never, buildSerializer: unused } },
  });
  await app.register(fastifySwagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'stepledger', version: packageVersion() },
      security: needsToken ? [{ token: [] }] : [],
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    },
    convertConstToEnum: false,
    transform: createJsonSchemaTransform(zodOptions()),
    transformObject: createJsonSchemaTransformObject(zodOptions()),
  });
  for (const operation of operations) {
    const url = operation.path.replace(/\*$/, ':path');
    app.route({ method: operation.method, url, schema: schemaOf(operation), handler() {} });
  }
  await app.ready();

  const document = app.swagger() as unknown as Document;
  // Each named schema also comes in a form for requests, which no route takes.
  for (const name of ['TaskInput', 'ProblemInput']) delete document.components.schemas[name];
  // The plugin says that every body is required, but here an empty one is `{}`.
  for (const { operationId, requestBody } of Object.values(document.paths).flatMap((path) => Object.values(path))) {
    const { body, raw } = operations.find(({ name }) => name === operationId) ?? {};
    if (body?.safeParse({}).success) requestBody.required = false;
    if (raw && !body) requestBody.content = { 'application/octet-stream': Object.values(requestBody.content)[0] };
  }
  return document;
}
