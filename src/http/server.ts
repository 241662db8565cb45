import type { RequestListener } from 'node:http';
import { fileURLToPath } from 'node:url';
import fastifyAccepts from '@fastify/accepts';
import fastify, { type FastifyRequest } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { Refusal } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { ACTION_NAMES } from '../steps/views/action-table.ts';
import { checkAccess } from './access.ts';
import { BODY_LIMIT, parseBody } from './body.ts';
import { servePage } from './page.ts';
import { refusalOf, sendProblem } from './problem.ts';
import type { Route } from './route.ts';
import { UPLOAD_LIMIT } from './types.ts';
import { validationOf } from './validation.ts';

interface ServerOptions {
  routes: readonly Route[];
  token: string | undefined;
  log: Log;
  /** The folder of the built page. */
  page?: string;
}

const PAGE = fileURLToPath(new URL('../../dist/web', import.meta.url));

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

const isRaw = ({ routeOptions }: FastifyRequest): boolean => routeOptions.bodyLimit === UPLOAD_LIMIT;

function noSuchRoute(method: string, path: string): Refusal {
  const actions = ACTION_NAMES.map((name) => (name === 'event' ? 'events/<name>' : name)).join(', ');
  const remedy =
    method === 'POST' && path.startsWith('/tasks/')
      ? `The actions are ${actions}.`
      : 'GET /openapi.json lists the routes.';
  return new Refusal(404, `There is no route ${method} ${path.slice(0, 200)}`, remedy);
}

export async function createHandler({ routes, token, log, page = PAGE }: ServerOptions): Promise<RequestListener> {
  const app = fastify({
    bodyLimit: BODY_LIMIT,
    // A long id is refused by its schema, which says what an id looks like.
    routerOptions: { maxParamLength: 16_384, ignoreTrailingSlash: true },
    // With no compilers of its own, fastify would load Ajv at every start.
    schemaController: {
      compilersFactory: {
        buildValidator: () => validatorCompiler as never,
        buildSerializer: () => () => JSON.stringify,
      },
    },
    frameworkErrors: (error, _request, reply) => sendProblem(reply, refusalOf(error, log)),
  });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (request: FastifyRequest, bytes: Buffer) =>
    isRaw(request) ? bytes : parseBody(bytes),
  );
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    checkAccess(request.headers, token, (request.routeOptions.config as { open?: boolean }).open === true);
    // fastify would refuse a content type that it cannot parse.
    delete request.raw.headers['content-type'];
  });
  app.setErrorHandler((error, request, reply) => sendProblem(reply, refusalOf(error, log, isRaw(request))));
  app.setNotFoundHandler(({ method, url }, reply) => {
    const path = url.split('?')[0] ?? url;
    const allowed = ['GET', 'POST', 'PUT', 'DELETE'].filter((other) => app.findRoute({ method: other, url: path }));
    if (allowed.length === 0) throw noSuchRoute(method, path);
    reply.header('allow', allowed.join(', '));
    throw new Refusal(405, `${path.slice(0, 200)} does not take ${method}`, `Use ${allowed.join(' or ')}.`);
  });

  app.register(fastifyAccepts);
  app.register(servePage, { folder: page });
  for (const route of routes) {
    app.route({
      ...validationOf(route),
      method: route.method,
      url: route.path,
      bodyLimit: route.raw ? UPLOAD_LIMIT : BODY_LIMIT,
      config: { open: route.open } as object,
      handler: async (request, reply) => {
        const { params, query, body = {} } = request as unknown as { params: never; query: never; body: unknown };
        return route.handle({ params, query, body, request, reply });
      },
    });
  }
  await app.ready();
  return app.routing;
}
