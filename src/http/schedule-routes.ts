import { z } from 'zod';
import { type Schedules, scheduleNameSchema, scheduleSchema, scheduleViewSchema } from '../schedules/schema.ts';
import { pageQuery, type Route, route } from './route.ts';
import { schedulePageSchema } from './types.ts';

const onlyShown = (field: string): boolean =>
  Object.hasOwn(scheduleViewSchema.shape, field) && !Object.hasOwn(scheduleSchema.shape, field);

/** So that a reply can be changed and sent back. Any other unknown field is still refused. */
function withoutShown(body: unknown): unknown {
  if (body?.constructor !== Object) return body;
  return Object.fromEntries(Object.entries(body).filter(([field]) => !onlyShown(field)));
}

export function scheduleRoutes(schedules: Schedules): Route[] {
  const one = { path: '/schedules/:name', params: z.object({ name: scheduleNameSchema }) };
  const theSchedule = { description: 'The schedule', json: scheduleViewSchema };
  return [
    route({
      method: 'GET',
      path: '/schedules',
      name: 'listSchedules',
      summary: 'List the schedules, by name',
      query: z.strictObject(pageQuery(100, 1000)),
      answers: { 200: { description: 'A page of schedules', json: schedulePageSchema } },
      handle: ({ query }) => schedules.list(query),
    }),
    route({
      ...one,
      method: 'PUT',
      name: 'putSchedule',
      summary: 'Make or replace a schedule',
      body: scheduleSchema,
      answers: { 200: theSchedule, 201: { ...theSchedule, description: 'The new schedule' } },
      async handle({ params, body, reply }) {
        const { created, schedule } = await schedules.put(params.name, withoutShown(body));
        reply.code(created ? 201 : 200);
        return schedule;
      },
    }),
    route({
      ...one,
      method: 'GET',
      name: 'getSchedule',
      summary: 'Read a schedule, with its next slots and latest runs',
      answers: { 200: theSchedule },
      handle: ({ params }) => schedules.get(params.name),
    }),
    route({
      ...one,
      method: 'DELETE',
      name: 'deleteSchedule',
      summary: 'Delete a schedule; its runs stay',
      answers: { 204: { description: 'It is deleted' } },
      async handle({ params, reply }) {
        await schedules.remove(params.name);
        return reply.code(204).send();
      },
    }),
  ];
}
