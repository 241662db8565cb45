import { z } from 'zod';
import { LOG_CURSOR } from '../checkpoint/logs.ts';
import { flagSchema, pageQuery, type Route, route } from './route.ts';
import { taskParams } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import { logPageSchema } from './types.ts';

export const logRoutes = (engine: Tasks): Route[] => [
  route({
    method: 'GET',
    path: '/tasks/:id/logs',
    name: 'listLogs',
    needs: 'read',
    summary: 'What its steps and their commands have written, and how they failed, oldest first',
    params: taskParams,
    query: z.strictObject({
      step: z.string().max(2000).optional().describe('Only this step, with its items or turns'),
      ...pageQuery(1000, 10_000),
      cursor: z
        .string()
        .regex(LOG_CURSOR, 'It is not one that this route gave')
        .optional()
        .describe('From the page before'),
      last: flagSchema.optional().describe('`true`: the last `limit` lines, in place of the first'),
    }),
    answers: { 200: { description: 'A page of lines', json: logPageSchema } },
    handle: ({ params, query }) => engine.logs(params.id, query),
  }),
];
