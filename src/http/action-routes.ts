import { jsonSchema } from '../checkpoint/records.ts';
import { ACTION_NAMES, ACTIONS } from '../steps/views/action-table.ts';
import { type Route, route } from './route.ts';
import { signedQuery, taskParams, theTask } from './task-routes.ts';
import type { Tasks } from './tasks.ts';

export function actionRoutes(engine: Tasks): Route[] {
  return ACTION_NAMES.map((name) => {
    const { summary, needs } = ACTIONS[name];
    const shared = { method: 'POST', name, summary, needs, answers: { 200: theTask } } as const;
    if (name !== 'event') {
      return route({
        ...shared,
        path: `/tasks/:id/${name}`,
        params: taskParams,
        body: ACTIONS[name].body,
        handle: ({ params, body, caller }) => engine.act(params.id, name, body, caller),
      });
    }
    // The body is the event's own, often another system's webhook, so `by` and `note` go in the query.
    return route({
      ...shared,
      path: '/tasks/:id/events/:name',
      params: taskParams.extend({ name: ACTIONS.event.body.shape.name }),
      query: signedQuery.strip(),
      body: jsonSchema,
      handle: ({ params, query, body, caller }) =>
        engine.act(params.id, name, { ...query, name: params.name, value: body }, caller),
    });
  });
}
