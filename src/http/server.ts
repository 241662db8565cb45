import type { RequestListener } from 'node:http';
import { fileURLToPath } from 'node:url';
import fastifyAccepts from '@fastify/accepts';
import fastify, { type FastifyRequest } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { Refusal } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Actor } from '../base/roles.ts';
import { hideLinkKeys } from '../base/secrets.ts';
import { ACTION_NAMES } from '../steps/views/action-table.ts';
import { mayAct, seenBy } from '../steps/views/allowed.ts';
import { taskViewSchema } from '../steps/views/schema.ts';
import { type Access, bearerOf } from './access.ts';
import { BODY_LIMIT, parseBody } from './body.ts';
import { servePage } from './page.ts';
import { refusalOf, sendProblem } from './problem.ts';
import type { Route } from './route.ts';
import { UPLOAD_LIMIT } from './types.ts';
import { validationOf } from './validation.ts';

interface ServerOptions {
  routes: readonly Route[];
  access: Access;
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

const declaredFor = ({ routeOptions }: FastifyRequest) => routeOptions.config as Pick<Route, 'needs' | 'raw'>;

/** A reply offers only what its caller may do, and so does a refusal. */
async function replyFor(caller: Actor, { answers }: Route, handle: () => unknown): Promise<unknown> {
  try {
    const reply = await handle();
    const isTask = (answers[200] ?? answers[201])?.json === taskViewSchema && typeof reply === 'object';
    return isTask ? seenBy(caller, reply as never) : reply;
  } catch (error) {
    if (error instanceof Refusal && error.details.actions)
      error.details.actions = error.details.actions.filter((action) => mayAct(caller, action));
    throw error;
  }
}

function noSuchRoute(method: string, path: string): Refusal {
  const actions = ACTION_NAMES.map((name) => (name === 'event' ? 'events/<name>' : name)).join(', ');
  const remedy =
    method === 'POST' && path.startsWith('/tasks/')
      ? `The actions are ${actions}.`
      : 'GET /openapi.json lists the routes.';
  return new Refusal(404, `There is no route ${method} ${path.slice(0, 200)}`, remedy);
}

export async function createHandler({ routes, access, log, page = PAGE }: ServerOptions): Promise<RequestListener> {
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
    declaredFor(request).raw ? bytes : parseBody(bytes),
  );
  const mediaTypes = new WeakMap<FastifyRequest, string | undefined>();
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    access.admit(request.headers, request.is404 ? 'read' : declaredFor(request).needs);
    mediaTypes.set(request, request.headers['content-type']);
    // fastify would refuse a content type that it cannot parse.
    delete request.raw.headers['content-type'];
  });
  // A step may have put an event URL in its result, and whoever has the URL can send the event.
  app.addHook('onSend', async (request, _reply, payload) =>
    typeof payload === 'string' && access.callerWith(bearerOf(request.headers))?.role !== 'admin'
      ? hideLinkKeys(payload)
      : payload,
  );
  app.setErrorHandler((error, request, reply) =>
    sendProblem(reply, refusalOf(error, log, request.routeOptions.bodyLimit)),
  );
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
      bodyLimit: route.bodyLimit ?? (route.raw ? UPLOAD_LIMIT : BODY_LIMIT),
      config: { needs: route.needs, raw: route.raw } as object,
      handler: async (request, reply) => {
        const { params, query, body = {} } = request as unknown as { params: never; query: never; body: unknown };
        // Again, since a reload may have taken the token away while the body came.
        const caller = access.admit(request.headers, route.needs);
        const call = { params, query, body, caller, mediaType: mediaTypes.get(request), request, reply };
        const answer = await replyFor(caller, route, () => route.handle(call));
        // Or while the request waited for its task.
        if (route.method === 'GET' && !reply.sent) access.admit(request.headers, route.needs);
        return answer;
      },
    });
  }
  await app.ready();
  return app.routing;
}
