import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { parseDuration } from '../base/duration.ts';
import { durationSchema } from '../base/duration-schema.ts';
import type { Log } from '../base/log.ts';
import { openBlockSchema } from '../checkpoint/ledger/schema.ts';
import { lastLinesQuery } from '../checkpoint/logs.ts';
import { forkSchema, type NewTask, newTaskSchema, tagSchema } from '../checkpoint/new-task.ts';
import { healthSchema, idSchema, phaseSchema } from '../checkpoint/records.ts';
import { seenBy } from '../steps/views/allowed.ts';
import { stepStatusSchema, type TaskView, taskViewSchema } from '../steps/views/schema.ts';
import { briefOf } from './brief.ts';
import { flagSchema, pageQuery, type Route, route } from './route.ts';
import type { Tasks } from './tasks.ts';
import { auditSchema, historyPageSchema, stepPageSchema, taskPageSchema, typePageSchema } from './types.ts';
import { checked } from './validation.ts';

export const taskParams = z.object({ id: idSchema.describe("The task's id") });
export const theTask = { description: 'The task', json: taskViewSchema };
export const signedQuery = z.strictObject({
  by: z.string().max(200).optional().describe('Who is acting'),
  note: z.string().max(2000).optional().describe('Why'),
});

const LONGEST_WAIT = parseDuration('1d');

/** Takes `a,b` and a repeated parameter alike. */
const several = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((given) => String(given).split(','), z.array(item)).optional();
const term = (meaning: string) => z.string().max(200).optional().describe(meaning);

const listQuery = z.strictObject({
  phase: several(phaseSchema),
  health: several(healthSchema),
  type: term("A task type's name"),
  schedule: term('Runs of this schedule'),
  parent: term('Children of this task'),
  prefix: term('Ids that start with this'),
  tag: several(tagSchema).describe('Tasks that have all of these tags'),
  search: term('Words that are all in the id or the goal, in any order and letter case'),
  attention: flagSchema.optional().describe('`true`: only what needs a person, longest first'),
  ...pageQuery(50, 1000),
});

const keyHeader = z.object({
  'idempotency-key': z.string().min(1).max(255).optional().describe('The same key again makes no second task'),
});

/** What the routes that make a task have in common. */
export const making = {
  method: 'POST',
  headers: keyHeader,
  answers: { 201: theTask, 200: { ...theTask, description: 'The task that the same request made before' } },
} as const;

export const keyOf = ({ headers }: FastifyRequest): { key?: string } => ({
  key: checked(keyHeader, headers, 'Use a key of 1 to 255 characters.')['idempotency-key'],
});

export function made<Task extends { id: string }>(
  reply: FastifyReply,
  { created, task }: { created: boolean; task: Task },
): Task {
  reply.code(created ? 201 : 200).header('location', `/tasks/${task.id}`);
  return task;
}

/** Only for a caller that names it: a wildcard gets JSON. */
function prefersMarkdown(request: FastifyRequest): boolean {
  const named = [request.accepts().types()].flat().map((type) => String(type).toLowerCase());
  return named.find((type) => type === 'text/markdown' || type === 'application/json') === 'text/markdown';
}

/** `closing` ends the waits, each of which then replies with its task as it is. */
export function taskRoutes(engine: Tasks, closing: AbortSignal, log: Log): Route[] {
  async function waitFor(id: string, duration: string, reply: FastifyReply): Promise<TaskView> {
    if (closing.aborted) return engine.get(id);
    const over = new AbortController();
    // With no reason, each would make an error and its stack.
    const end = (): void => over.abort('over');
    reply.raw.once('close', end);
    closing.addEventListener('abort', end, { signal: over.signal });
    try {
      return await engine.wait(id, Math.min(parseDuration(duration), LONGEST_WAIT), over.signal);
    } finally {
      end();
    }
  }

  return [
    route({
      ...making,
      path: '/tasks',
      name: 'createTask',
      needs: 'start',
      summary: 'Start a task',
      body: newTaskSchema,
      handle: async ({ body, caller, request, reply }) =>
        made(reply, await engine.create(body as NewTask, { ...keyOf(request), by: caller.user })),
    }),
    route({
      ...making,
      path: '/tasks/:id/fork',
      name: 'forkTask',
      needs: 'admin',
      summary: 'Start a new task from a step of one that has ended',
      params: taskParams,
      body: forkSchema,
      handle: async ({ params, body, caller, request, reply }) =>
        made(reply, await engine.fork(params.id, body, { ...keyOf(request), by: caller.user })),
    }),
    route({
      method: 'GET',
      path: '/tasks',
      name: 'listTasks',
      needs: 'read',
      summary: 'List tasks, newest first',
      query: listQuery,
      answers: { 200: { description: 'A page of tasks', json: taskPageSchema } },
      handle: ({ query }) => engine.list({ ...query, attention: query.attention || undefined }),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id',
      name: 'getTask',
      needs: 'read',
      summary: 'Read a task; with `Accept: text/markdown`, its handover brief',
      params: taskParams,
      query: z.strictObject({
        wait: durationSchema
          .optional()
          .describe('Reply once it is done, failed, cancelled, paused or blocked, or after this long, such as 30s'),
      }),
      answers: { 200: { ...theTask, media: 'text/markdown' } },
      async handle({ params: { id }, query: { wait }, caller, request, reply }) {
        const task = await (wait ? waitFor(id, wait, reply) : engine.get(id));
        reply.header('vary', 'accept');
        if (!prefersMarkdown(request)) return task;
        reply.type('text/markdown; charset=utf-8');
        const query = lastLinesQuery(task);
        return briefOf(seenBy(caller, task), query && (await engine.logs(id, query)).lines);
      },
    }),
    route({
      method: 'DELETE',
      path: '/tasks/:id',
      name: 'deleteTask',
      needs: 'admin',
      summary: 'Delete a finished or damaged task; out/<id>/ stays',
      params: taskParams,
      query: signedQuery,
      answers: { 204: { description: 'It is deleted' } },
      async handle({ params: { id }, query, body, caller, reply }) {
        const signed = checked(signedQuery, body, 'Send no body, or one with by and note.');
        await engine.remove(id);
        // The task's history has gone with it, so the log is the only place left.
        log.info({ task: id, ...query, ...signed, ...(caller.user && { by: caller.user }) }, 'deleted on request');
        return reply.code(204).send();
      },
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/steps',
      name: 'listSteps',
      needs: 'read',
      summary: 'List every step, with its result, evidence and effects',
      params: taskParams,
      query: z.strictObject({
        step: z.string().max(2000).optional().describe('Only this step'),
        status: several(stepStatusSchema),
        search: term("Words that are all in the step's name, summary or error, in any order and letter case"),
        ...pageQuery(1000, 10_000),
      }),
      answers: { 200: { description: 'A page of steps', json: stepPageSchema } },
      handle: ({ params, query }) => engine.steps(params.id, query),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/history',
      name: 'listHistory',
      needs: 'read',
      summary: 'Who did what, when and why, oldest first',
      params: taskParams,
      query: z.strictObject({
        ...pageQuery(1000, 10_000),
        reverse: flagSchema.optional().describe('`true`: newest first'),
      }),
      answers: { 200: { description: 'A page of the history', json: historyPageSchema } },
      handle: ({ params, query }) => engine.history(params.id, query),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/questions/:block',
      name: 'getQuestion',
      needs: 'read',
      summary: 'Read an open question whole, as it stands, with the digest of that text',
      params: taskParams.extend({ block: z.string().max(20).describe('The id of an entry in `blocked`') }),
      answers: { 200: { description: 'The question', json: openBlockSchema } },
      handle: ({ params }) => engine.question(params.id, params.block),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/audit',
      name: 'auditTask',
      needs: 'read',
      summary: 'Say which finished steps no longer hold, and change nothing',
      params: taskParams,
      answers: { 200: { description: 'The steps whose evidence is stale', json: auditSchema } },
      handle: async ({ params }) => ({ stale: await engine.audit(params.id) }),
    }),
    route({
      method: 'GET',
      path: '/task-types',
      name: 'listTypes',
      needs: 'read',
      summary: 'List the task types, with the JSON Schema of their input',
      answers: { 200: { description: 'Every type', json: typePageSchema } },
      handle: () => ({ types: engine.types(), cursor: null }),
    }),
  ];
}
