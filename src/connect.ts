// A daemon elsewhere, with the `start`, `task` and handles of one in this process.
import { setTimeout as delay } from 'node:timers/promises';
import { parseDuration } from './base/duration.ts';
import { messageOf, Refusal } from './base/errors.ts';
import { toJson } from './checkpoint/json.ts';
import { isFinished } from './checkpoint/task-state.ts';
import { actionRequest, Client, Refused, taskPath, Unreachable } from './cli/client.ts';
import { type Daemon, newTaskOf, type StartOptions, TaskEnded, type TaskHandle } from './daemon/daemon-api.ts';
import type { TaskType } from './steps/define/definition.ts';
import type { TaskView } from './steps/views/schema.ts';

export type Connection = Pick<Daemon, 'url' | 'start' | 'task'>;

/** Shorter than the silence that the client, and most proxies, put up with. */
const LONG_POLL = 20_000;
/** The daemon holds no request open for a task that is blocked or paused, or while it is down. */
const ASK_AGAIN = 500;

const atRest = ({ phase }: TaskView): boolean => isFinished(phase) || phase === 'blocked' || phase === 'paused';

/** Nothing is sent until the first call. `token` is by default STEPLEDGER_TOKEN. */
export function connect(
  url: string | URL,
  { token = process.env.STEPLEDGER_TOKEN }: { token?: string } = {},
): Connection {
  const address = URL.canParse(String(url)) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)
    throw new TypeError('connect needs an address such as http://127.0.0.1:7420. A token goes in { token }.');
  const client = new Client(address.origin + address.pathname.replace(/\/+$/, ''), token);
  /** A daemon has answered here, so silence is an outage and not a wrong address. */
  let met = false;

  async function call(method: string, path: string, given?: unknown, signal?: AbortSignal): Promise<TaskView> {
    let body: unknown;
    try {
      body = given === undefined ? undefined : toJson(given, 'body');
    } catch (error) {
      throw new Refusal(400, messageOf(error), 'Pass only what JSON can hold.');
    }
    try {
      const task = await client.call<TaskView>(method, path, { body, signal });
      met = true;
      return task;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof Refused)) throw error;
      const remedy = error.status === 401 ? 'Give connect the token that the daemon has, as { token }.' : error.remedy;
      throw new Refusal(error.status, error.message, remedy, error.details);
    }
  }

  async function reach(
    id: string,
    fits: (task: TaskView) => boolean,
    ms: number,
    signal?: AbortSignal,
  ): Promise<TaskView> {
    const end = performance.now() + ms;
    for (;;) {
      const asked = performance.now();
      const wait = Math.ceil(Math.max(0, Math.min(LONG_POLL, end - asked)));
      try {
        const task = await call('GET', taskPath(id, `?wait=${wait}ms`), undefined, signal);
        if (fits(task) || performance.now() >= end) return task;
      } catch (error) {
        const passing = error instanceof Unreachable || (error instanceof Refusal && error.status > 501);
        if (!met || !passing || performance.now() >= end) throw error;
      }
      await delay(Math.max(0, Math.min(asked + ASK_AGAIN, end) - performance.now()));
    }
  }

  const task = <Result>(id: string): TaskHandle<Result> => ({
    id,
    get: () => call('GET', taskPath(id)),
    act(action, fields) {
      const { path, body } = actionRequest(id, action, fields ?? {});
      return call('POST', path, body);
    },
    wait: async (within) => reach(id, atRest, within === undefined ? Number.POSITIVE_INFINITY : parseDuration(within)),
    async result({ signal } = {}) {
      const ended = await reach(id, ({ phase }) => isFinished(phase), Number.POSITIVE_INFINITY, signal);
      if (ended.phase !== 'done') throw new TaskEnded(ended);
      return ended.result as Result;
    },
  });

  const start = async (type: TaskType | string, input?: unknown, options?: StartOptions) =>
    task<never>((await call('POST', '/tasks', newTaskOf(type, input, options))).id);
  return { url: client.url, start, task };
}
