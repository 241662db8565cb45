import { existsSync } from 'node:fs';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { Refusal } from '../base/errors.ts';
import type { Operation } from './route.ts';

/** Inline styles are allowed because a report shown in a frame inherits this policy. Inline scripts are not. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "font-src 'self'; connect-src 'self'; frame-src 'self' blob:; base-uri 'none'; form-action 'none'; " +
  "frame-ancestors 'none'";

export const pageOperation: Operation = {
  method: 'GET',
  path: '/',
  name: 'getPage',
  summary: 'The page',
  needs: 'nothing',
  answers: { 200: { description: 'The page', media: 'text/html' } },
};

/** A plugin with one route for each file of the built page, so that nothing else is ever served without the token. */
export async function servePage(app: FastifyInstance, { folder }: { folder: string }): Promise<void> {
  app.addHook('onRoute', (route) => {
    route.config = Object.assign({ needs: 'nothing' }, route.config);
  });
  if (!existsSync(folder)) {
    app.get('/', () => Promise.reject(new Refusal(404, 'The page has not been built', 'Run: npm run build')));
    return;
  }
  await app.register(fastifyStatic, {
    root: folder,
    wildcard: false,
    setHeaders: (reply) => reply.headers({ 'content-security-policy': POLICY, 'cache-control': 'no-cache' }),
  });
}
