import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';
import { Refusal } from '../base/errors.ts';
import type { Actor } from '../base/roles.ts';
import { hideLinkKeys } from '../base/secrets.ts';
import { seenBy } from '../steps/views/allowed.ts';
import type { Access } from './access.ts';
import { eventOf, Feed, type Frame } from './feed.ts';
import { type Route, route } from './route.ts';
import { taskParams } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import type { Changes } from './types.ts';

const PING = 15_000;
/** Past this many changed tasks, listing again is cheaper for the reader than an event that has them all. */
const MOST_CHANGES = 100;
/** The key of the feed of all tasks. No id is empty. */
const ALL = '';

const hidden = (event: Buffer): Buffer => Buffer.from(hideLinkKeys(event.toString()));

export function streamRoutes(engine: Tasks, access: Access, closing: AbortSignal): Route[] {
  /** By task, and then by whom it is for. */
  const feeds = new Map<string, Map<string, Feed>>();
  const feedsOf = (keys: Iterable<string> = feeds.keys()): Feed[] =>
    [...keys].flatMap((key) => [...(feeds.get(key)?.values() ?? [])]);
  const reset = eventOf({ tasks: [], removed: [], reset: true } satisfies Changes);
  const changed = new Set<string>();
  let unknown = false;

  const unwatch = engine.watch((id) => {
    if (feeds.has(ALL)) {
      if (id === undefined || changed.size >= MOST_CHANGES) unknown = true;
      else changed.add(id);
    }
    for (const feed of feedsOf(id === undefined ? undefined : [id, ALL])) feed.touch();
  });
  const pings = setInterval(() => {
    for (const feed of feedsOf()) feed.ping();
  }, PING).unref();
  closing.addEventListener('abort', () => {
    unwatch();
    clearInterval(pings);
    for (const feed of feedsOf()) feed.end();
  });

  async function readChanges(): Promise<Frame> {
    const ids = unknown ? undefined : [...changed];
    changed.clear();
    unknown = false;
    if (!ids) return { bytes: reset, catchUp: reset };
    const changes: Changes = { tasks: [], removed: [], reset: false };
    try {
      for (const id of ids) {
        const [task] = (await engine.list({ id, limit: 1 })).tasks;
        if (task) changes.tasks.push(task);
        else changes.removed.push(id);
      }
    } catch (error) {
      unknown = true;
      throw error;
    }
    return { bytes: hidden(eventOf(changes)), catchUp: reset };
  }

  async function readTask(id: string, caller: Actor): Promise<Frame> {
    try {
      return { bytes: eventOf(seenBy(caller, await engine.get(id))) };
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return { bytes: eventOf({ id }, 'removed'), last: true };
      throw error;
    }
  }

  function feedFor(key: string, caller: Actor): Feed {
    const whom = key === ALL ? '' : JSON.stringify(caller);
    const others = feeds.get(key) ?? new Map<string, Feed>();
    const forget = (): void => void (others.delete(whom) && others.size === 0 && feeds.delete(key));
    const feed = others.get(whom) ?? new Feed(key === ALL ? readChanges : () => readTask(key, caller), forget);
    feeds.set(key, others.set(whom, feed));
    return feed;
  }

  function join(key: string, reply: FastifyReply, first: Buffer): Feed | undefined {
    const { headers } = reply.request;
    const caller = access.admit(headers, 'read');
    const response: ServerResponse = reply.hijack().raw;
    response.writeHead(200, {
      ...(reply.getHeaders() as OutgoingHttpHeaders),
      'content-type': 'text/event-stream; charset=utf-8',
      // nginx would hold events back.
      'x-accel-buffering': 'no',
    });
    if (closing.aborted || response.destroyed || reply.request.method === 'HEAD') return void response.end();
    const feed = feedFor(key, caller);
    const unwatch = access.watch(headers, () => feed.remove(response));
    response.once('close', unwatch);
    feed.add(response, first);
    return feed;
  }

  const events = (description: string) => ({ 200: { description, media: 'text/event-stream' } });
  return [
    route({
      method: 'GET',
      path: '/stream',
      name: 'streamTasks',
      needs: 'read',
      summary: 'Follow all tasks',
      answers: events('Each event is { tasks, removed, reset }. With `reset`, as in the first, list the tasks again'),
      handle: ({ reply }) => void join(ALL, reply, reset),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/stream',
      name: 'streamTask',
      needs: 'read',
      summary: 'Follow one task',
      params: taskParams,
      answers: events('The task, at once and after each change. An event named `removed` ends the stream'),
      async handle({ params: { id }, caller, reply }) {
        // The task may have changed between this read and joining, hence the touch.
        join(id, reply, eventOf(seenBy(caller, await engine.get(id))))?.touch();
      },
    }),
  ];
}
