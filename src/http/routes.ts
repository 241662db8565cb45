// Every route. Those that need a large package import it on their first request.

import { z } from 'zod';
import type { Log } from '../base/log.ts';
import type { Schedules } from '../schedules/schema.ts';
import { type Access, allows, bearerOf } from './access.ts';
import { actionRoutes } from './action-routes.ts';
import { bulkRoute } from './bulk.ts';
import { givingCodes } from './codes.ts';
import { fileRoutes } from './file-routes.ts';
import type { Hooks } from './hooks/config.ts';
import { hookRoute } from './hooks/route.ts';
import type { LinkKeys } from './links/keys.ts';
import { linkRoutes } from './links/routes.ts';
import { logRoutes } from './log-routes.ts';
import { pageOperation } from './page.ts';
import { type Route, route } from './route.ts';
import { scheduleRoutes } from './schedule-routes.ts';
import { streamRoutes } from './stream-routes.ts';
import type { Tally } from './tally.ts';
import { taskRoutes } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import { type HealthReply, healthReplySchema, typePageSchema, type Whoami, whoamiSchema } from './types.ts';

export interface Parts {
  engine: Tasks;
  schedules: Schedules;
  tally: Tally;
  health(): HealthReply;
  reload(): Promise<void>;
  home: string;
  access: Access;
  links: LinkKeys;
  hooks(): Hooks;
  log: Log;
  /** Ends streams and waits, which would otherwise keep the server open. */
  closing: AbortSignal;
}

export function allRoutes({
  engine,
  schedules,
  tally,
  health,
  reload,
  home,
  access,
  links,
  hooks,
  log,
  closing,
}: Parts): Route[] {
  const documents = new Map<boolean, Promise<object>>();
  const anyObject = z.looseObject({});
  const routes: Route[] = [
    ...taskRoutes(engine, closing, log),
    ...logRoutes(engine),
    ...actionRoutes(engine),
    bulkRoute(engine, log),
    ...streamRoutes(engine, access, closing),
    ...fileRoutes(engine, home),
    ...linkRoutes(engine, links, access),
    ...scheduleRoutes(schedules),
    hookRoute(engine, hooks, log),
    route({
      method: 'GET',
      path: '/health',
      name: 'getHealth',
      summary: 'Whether the daemon can work; with the token, also its load and the other daemons',
      needs: 'nothing',
      answers: {
        200: { description: 'It can', json: healthReplySchema },
        503: { description: 'Its store is out, or it is stopping', json: healthReplySchema },
      },
      handle({ request, reply }) {
        const now = health();
        reply.code(now.status === 'ok' ? 200 : 503);
        return access.callerWith(bearerOf(request.headers)) ? now : { status: now.status };
      },
    }),
    route({
      method: 'GET',
      path: '/whoami',
      name: 'whoami',
      needs: 'read',
      summary: 'Whose token this is, its role, and the routes that the role may call',
      answers: { 200: { description: 'The caller', json: whoamiSchema } },
      handle: ({ caller }): Whoami => ({
        name: caller.user ?? null,
        role: caller.role,
        may: routes.filter(({ needs }) => allows(caller, needs)).map(({ name }) => name),
      }),
    }),
    route({
      method: 'POST',
      path: '/reload',
      name: 'reload',
      needs: 'admin',
      summary: 'Read the task files and the config again. If anything fails to load, the old code goes on',
      answers: { 200: { description: 'Every type, as it is now', json: typePageSchema } },
      handle: () => reload().then(() => ({ types: engine.types(), cursor: null })),
    }),
    route({
      method: 'GET',
      path: '/metrics',
      name: 'getMetrics',
      needs: 'read',
      summary: 'Metrics for Prometheus',
      answers: { 200: { description: "Prometheus's text format", media: 'text/plain' } },
      async handle({ reply }) {
        const { renderMetrics } = await import('./metrics.ts');
        const { type, text } = await renderMetrics(engine, tally, health());
        return reply.type(type).send(text);
      },
    }),
    route({
      method: 'GET',
      path: '/openapi.json',
      name: 'getOpenApi',
      needs: 'read',
      summary: 'This document',
      answers: { 200: { description: 'OpenAPI 3.1', json: anyObject } },
      async handle({ request }) {
        const { describeApi } = await import('./openapi.ts');
        const document = documents.get(access.guarded) ?? describeApi([pageOperation, ...routes], access.guarded);
        documents.set(access.guarded, document);
        // Some importers fail without an absolute address. Behind a proxy that ends TLS, only its header tells the scheme.
        const scheme = request.headers['x-forwarded-proto'] === 'https' ? 'https' : 'http';
        return { ...(await document), servers: [{ url: `${scheme}://${request.host}` }] };
      },
    }),
    route({
      method: 'POST',
      path: '/mcp',
      name: 'callMcp',
      needs: 'read',
      summary: 'The Model Context Protocol, over Streamable HTTP with no sessions',
      body: anyObject,
      answers: {
        200: { description: 'A JSON-RPC response', json: anyObject },
        202: { description: 'A notification was taken' },
      },
      handle: async ({ request, reply, body }) => (await import('./mcp/over-http.ts')).serveMcp(request, reply, body),
    }),
  ];
  return routes.map((each) => givingCodes(each, engine));
}
