// Other systems start tasks here, with a secret of their own and no token.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Json } from '../../checkpoint/records.ts';
import { type Route, route } from '../route.ts';
import { made } from '../task-routes.ts';
import type { Tasks } from '../tasks.ts';
import type { Hook, Hooks } from './config.ts';
import { type Delivery, SENDERS } from './senders.ts';

/** GitHub sends nothing larger. */
const HOOK_LIMIT = 25 * 1024 * 1024;

const started = z.object({ id: z.string().describe("The task's id") });

const isRecord = (value: unknown): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const valueAt = (payload: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce((value, key) => (value && Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined), payload);

const mismatchOf = ({ match = {} }: Hook, payload: unknown): string | undefined =>
  Object.keys(match).find((path) => ![match[path]].flat().includes(valueAt(payload, path) as string));

/** A sender cannot leave out the fields that a type with a strict input, as any in YAML, would refuse. */
function inputOf({ task }: Hook, payload: unknown, schema: unknown): Json {
  if (!isRecord(payload)) return payload as Json;
  const { properties = {}, additionalProperties } = Object(schema);
  const taken = Object.entries(payload).filter(
    ([key]) => additionalProperties !== false || Object.hasOwn(properties, key),
  );
  return { ...Object.fromEntries(taken), ...task.input };
}

const hashOf = (name: string, what: string | Buffer): string =>
  createHash('sha256').update(`${name}\n`).update(what).digest('hex').slice(0, 16);

export function hookRoute(engine: Tasks, hooks: () => Hooks, log: Log): Route {
  /** The id comes from the delivery, and the store makes one task of an id however many daemons ask at once. */
  async function start(name: string, hook: Hook, { payload, identity, alias }: Delivery) {
    const schema = engine.types().find((type) => type.name === hook.task.type)?.input;
    const id = identity === undefined ? undefined : `${name}-${hashOf(name, identity)}`;
    const origin = { by: `hook ${name}`, key: alias ? `hook ${hashOf(name, alias)}` : undefined };
    try {
      const { created, task } = await engine.create(
        { ...hook.task, id, input: inputOf(hook, payload, schema) },
        origin,
      );
      return { created, task: { id: task.id } };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // It is a repeat even if the hook's `task` has been changed since, or the sender's body has.
      if (error.details.task) return { created: false, task: { id: error.details.task } };
      log.warn({ hook: name }, `A delivery to the hook "${name}" started nothing: ${error.message}`);
      throw error;
    }
  }

  return route({
    method: 'POST',
    path: '/hooks/:name',
    name: 'deliverHook',
    summary: "Start a task from another system's webhook, which the hook's own secret proves",
    needs: 'own-secret',
    raw: true,
    bodyLimit: HOOK_LIMIT,
    params: z.object({ name: z.string().describe("The hook's name in the config") }),
    answers: {
      201: { description: 'It has started a task', json: started },
      200: { description: 'This delivery started the task before', json: started },
      202: {
        description: 'It is a ping, or does not match, and starts nothing',
        json: z.object({ ignored: z.string() }),
      },
    },
    async handle({ params: { name }, body, request, reply }) {
      const hook = Object.hasOwn(hooks(), name) ? hooks()[name] : undefined;
      if (!hook)
        throw new Refusal(404, 'There is no such hook', 'Add it under "hooks" in stepledger.config.json, and reload.');
      const bytes = Buffer.isBuffer(body) ? body : Buffer.alloc(0);
      const delivery = SENDERS[hook.verify](hook.secret, request.headers, bytes);
      if (delivery.ping) return reply.code(202).send({ ignored: 'It is a ping' });
      const mismatch = mismatchOf(hook, delivery.payload);
      if (mismatch) return reply.code(202).send({ ignored: `Its "${mismatch}" does not match` });
      return made(reply, await start(name, hook, delivery));
    },
  });
}
