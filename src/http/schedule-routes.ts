import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import {
  previewSchema,
  type Schedules,
  type ScheduleView,
  scheduleNameSchema,
  scheduleSchema,
  scheduleViewSchema,
  timingSchema,
} from '../schedules/schema.ts';
import { checkPreconditions, preconditionHeaders } from './preconditions.ts';
import { pageQuery, type Route, route } from './route.ts';
import { keyOf, made, making } from './task-routes.ts';
import { schedulePageSchema } from './types.ts';
import { checked } from './validation.ts';

function tagged(reply: FastifyReply, schedule: ScheduleView): ScheduleView {
  reply.header('etag', schedule.etag);
  return schedule;
}

const unchanged =
  ({ headers }: FastifyRequest, name: string) =>
  (etag: string | undefined) =>
    checkPreconditions(headers, `the schedule "${name}"`, etag);

export function scheduleRoutes(schedules: Schedules): Route[] {
  const one = { path: '/schedules/:name', params: z.object({ name: scheduleNameSchema }) };
  const theSchedule = { description: 'The schedule', json: scheduleViewSchema };
  return [
    route({
      method: 'GET',
      path: '/schedules',
      name: 'listSchedules',
      needs: 'read',
      summary: 'List the schedules, by name',
      query: z.strictObject(pageQuery(100, 1000)),
      answers: { 200: { description: 'A page of schedules', json: schedulePageSchema } },
      handle: ({ query }) => schedules.list(query),
    }),
    route({
      method: 'GET',
      path: '/schedule-preview',
      name: 'previewSchedule',
      needs: 'read',
      summary: 'The next five slots of a cron pattern. Nothing is saved',
      query: timingSchema,
      answers: { 200: { description: 'When it would run', json: previewSchema } },
      handle: ({ query }) => schedules.preview(query),
    }),
    route({
      ...one,
      method: 'PUT',
      name: 'putSchedule',
      needs: 'admin',
      summary: 'Make or replace a schedule',
      headers: preconditionHeaders,
      body: scheduleSchema,
      answers: { 200: theSchedule, 201: { ...theSchedule, description: 'The new schedule' } },
      async handle({ params: { name }, body, request, reply }) {
        const { created, schedule } = await schedules.put(name, body, unchanged(request, name));
        reply.code(created ? 201 : 200);
        return tagged(reply, schedule);
      },
    }),
    route({
      ...one,
      ...making,
      path: '/schedules/:name/run',
      name: 'runSchedule',
      needs: 'admin',
      summary: 'Start a run now, even if the schedule is paused or a run is under way',
      async handle({ params, body, request, reply }) {
        checked(z.strictObject({}), body, "Send no body: the run is of the schedule's own task.");
        return made(reply, await schedules.run(params.name, keyOf(request)));
      },
    }),
    route({
      ...one,
      method: 'GET',
      name: 'getSchedule',
      needs: 'read',
      summary: 'Read a schedule, with its next slots and latest runs',
      answers: { 200: theSchedule },
      handle: async ({ params, reply }) => tagged(reply, await schedules.get(params.name)),
    }),
    route({
      ...one,
      method: 'DELETE',
      name: 'deleteSchedule',
      needs: 'admin',
      summary: 'Delete a schedule; its runs stay',
      headers: preconditionHeaders,
      answers: { 204: { description: 'It is deleted' } },
      async handle({ params: { name }, request, reply }) {
        await schedules.remove(name, unchanged(request, name));
        return reply.code(204).send();
      },
    }),
  ];
}
