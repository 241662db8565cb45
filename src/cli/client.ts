// Talks to a daemon. It uses node:http, because fetch refuses some ports and cuts off a quiet stream.
import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import type { EventSourceMessage } from 'eventsource-parser';
import { messageOf, type Refusal } from '../base/errors.ts';
import { EXIT, Failure } from './failure.ts';
import { gather } from './pages.ts';

/** The daemon answered, and turned the request down. */
export class Refused extends Failure {
  override readonly name = 'Refused';

  constructor(
    readonly status: number,
    message: string,
    remedy: string,
    readonly details: Refusal['details'] = {},
  ) {
    super(message, remedy, status === 400 || status === 422 ? EXIT.usage : EXIT.failed);
  }
}

/** No whole answer came. */
export class Unreachable extends Failure {
  override readonly name = 'Unreachable';
}

interface Asking {
  /** Bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  ifMatch?: string;
  accept?: string;
  signal?: AbortSignal;
  /** Milliseconds of silence to put up with; 0 for any. */
  patience?: number;
  /** A status, besides those of success, whose body is the reply. */
  alsoFine?: number;
}

export const taskPath = (id: string, rest = ''): string => `/tasks/${encodeURIComponent(id)}${rest}`;

type Query = Record<string, string | string[] | number | boolean | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]))}`;
}

/** An event's value is its whole body, so its other fields go in the address. */
export function actionRequest(id: string, action: string, fields: object): { path: string; body: unknown } {
  if (action !== 'event') return { path: taskPath(id, `/${action}`), body: fields };
  const { name = '', value = {}, by, note } = fields as { name?: string; value?: unknown; by?: string; note?: string };
  return { path: withQuery(taskPath(id, `/events/${encodeURIComponent(name)}`), { by, note }), body: value };
}

function refusal(status: number, text: string, url: string): Refused {
  if (status === 401) {
    return new Refused(
      status,
      `The daemon at ${url} wants its token.`,
      'Set STEPLEDGER_TOKEN to your own token, or as the daemon has it.',
    );
  }
  try {
    const { detail, title, remedy = '', errors, actions } = JSON.parse(text);
    const message: string = detail ?? title;
    return new Refused(status, message.trim(), message.includes(remedy) ? '' : remedy, { errors, actions });
  } catch {
    return new Refused(status, `${url} answered ${status}, and not as stepledger does.`, 'Check the address.');
  }
}

export class Client {
  constructor(
    readonly url: string,
    private readonly token: string | undefined,
  ) {}

  get<Reply>(path: string, asking?: Asking): Promise<Reply> {
    return this.call('GET', path, asking);
  }

  async call<Reply>(method: string, path: string, asking?: Asking): Promise<Reply> {
    const text = await this.text(method, path, asking);
    try {
      return text ? JSON.parse(text) : (undefined as Reply);
    } catch {
      throw refusal(200, '', this.url);
    }
  }

  async text(method: string, path: string, asking: Asking = {}): Promise<string> {
    const response = await this.#send(method, path, asking);
    return readText(response).catch((error) => Promise.reject(this.#unreachable(method, error)));
  }

  /** The reply's bytes, as they come. */
  async *bytes(path: string): AsyncGenerator<Buffer> {
    const response = await this.#send('GET', path, { accept: '*/*' });
    try {
      yield* response;
    } catch (error) {
      throw this.#unreachable('GET', error);
    }
  }

  /** Every item of a paged list, up to `limit`. */
  async all<Item>(path: string, field: string, query: Query = {}, limit = Number.POSITIVE_INFINITY): Promise<Item[]> {
    const { items } = await gather<Item>(limit, undefined, async (page) => {
      const reply = await this.get<Record<string, unknown>>(withQuery(path, { ...query, ...page }));
      return { items: reply[field] as Item[], cursor: reply.cursor as string | null };
    });
    return items;
  }

  /** The data of each unnamed server-sent event, until the stream ends or a named one comes. */
  async *events<Data>(path: string, signal: AbortSignal): AsyncGenerator<Data> {
    const { createParser } = await import('eventsource-parser');
    const input = await this.#send('GET', path, { accept: 'text/event-stream', signal, patience: 0 });
    const events: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    try {
      for await (const text of input.setEncoding('utf8')) {
        parser.feed(text);
        for (const { event, data } of events.splice(0)) {
          if (event) return;
          yield JSON.parse(data);
        }
      }
    } catch (error) {
      throw this.#unreachable('GET', error);
    } finally {
      input.destroy();
    }
  }

  async #send(method: string, path: string, asking: Asking): Promise<IncomingMessage> {
    const { body, accept = 'application/json', signal, patience = method === 'GET' ? 30_000 : 600_000 } = asking;
    const { request } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const raw = body instanceof Uint8Array;
    const headers = {
      accept,
      ...(body !== undefined && { 'content-type': raw ? 'application/octet-stream' : 'application/json' }),
      ...(asking.ifMatch !== undefined && { 'if-match': asking.ifMatch }),
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sending = request(this.url + path, { method, headers, signal, agent: false, timeout: patience }, resolve);
      sending.on('timeout', () => sending.destroy(new Error(`it was silent for ${patience / 1000}s`)));
      sending.on('error', (error) => reject(this.#unreachable(method, error)));
      sending.end(body === undefined || raw ? body : JSON.stringify(body));
    });
    const status = response.statusCode ?? 0;
    if (status < 300 || status === asking.alsoFine) return response;
    throw refusal(status, await readText(response).catch(() => ''), this.url);
  }

  #unreachable(method: string, error: unknown): Unreachable {
    const mayHaveActed = method !== 'GET' && (error as NodeJS.ErrnoException).code !== 'ECONNREFUSED';
    return new Unreachable(
      `No answer from a daemon at ${this.url}: ${messageOf(error)}.`,
      mayHaveActed
        ? 'It may have acted before it went quiet. Look with `stepledger status` before you try again.'
        : 'Check the address, or start one with `stepledger serve`. `stepledger doctor` says who holds a home.',
    );
  }
}
