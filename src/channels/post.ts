// One HTTP POST, and what its status says about whether the message arrived.
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { asThrottle, codeOf, messageOf, NotSent } from '../base/errors.ts';
import { dispatcherFor } from '../base/proxy.ts';
import type { Delivery } from '../steps/define/channel-port.ts';
import { type Failures, percentDecoded } from './failures.ts';

export interface Post {
  url: URL;
  headers?: Record<string, string>;
  body: string;
}

export interface Reply {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  text: string;
}

const LONGEST_REPLY = 65_536;
const LONGEST_DELAY = 86_400_000;

/** Once the status has come it stands, even if the rest of the reply is cut off or never ends. */
async function read({ statusCode: status, headers, body }: Dispatcher.ResponseData): Promise<Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LONGEST_REPLY) break;
    }
  } catch {
    // What came is enough.
  }
  return { status, headers, text: Buffer.concat(chunks).toString() };
}

/**
 * Follows no redirect, and opens a connection of its own. That is what makes "not sent" certain: `fetch` cannot
 * tell a failure before the first byte from one after it, and a pooled socket may have died unnoticed.
 */
export async function post(outgoing: Post, delivery: Delivery, timeout: number, fail: Failures): Promise<Reply> {
  const { origin, pathname, search, username, password } = outgoing.url;
  const headers = new Headers({ 'user-agent': 'stepledger' });
  const login = Buffer.from(`${percentDecoded(username)}:${percentDecoded(password)}`);
  if (username) headers.set('authorization', `Basic ${login.toString('base64')}`);
  for (const [name, value] of Object.entries(outgoing.headers ?? {})) headers.set(name, value);
  headers.set('content-type', 'application/json; charset=utf-8');
  headers.set('content-length', String(Buffer.byteLength(outgoing.body)));

  const dispatcher = await dispatcherFor(origin).catch((error) => {
    throw new NotSent(messageOf(error), { retry: false });
  });
  const deadline = AbortSignal.timeout(timeout);
  let over = delivery.signal.aborted;
  const hangUp = (): void => {
    over = true;
    void dispatcher.destroy();
  };
  let sending = false;
  let withdrawn: unknown;
  // undici asks for the body once it is connected, through any tunnel, and writes not even the headers before it.
  async function* body() {
    await delivery.beforeSend?.().catch((error) => {
      withdrawn = error;
      throw error;
    });
    if (over) throw new Error('Too late to send');
    sending = true;
    yield Buffer.from(outgoing.body);
  }
  for (const signal of [deadline, delivery.signal]) signal.addEventListener('abort', hangUp);
  try {
    const request = { origin, path: pathname + search, method: 'POST', headers: Object.fromEntries(headers) };
    return await read(await dispatcher.request({ ...request, body: body() as unknown as Readable }));
  } catch (error) {
    if (withdrawn) throw withdrawn;
    const message = messageOf(error);
    if (/^Proxy.*\(407\)/.test(message))
      throw fail.refused('the proxy wants a login', 'Put it in HTTP_PROXY or HTTPS_PROXY');
    const cause = message.startsWith('Proxy') ? fail.quote(message) : (codeOf(error) ?? (error as Error).name);
    const why = deadline.aborted ? `timed out after ${timeout}ms` : cause;
    throw sending ? fail.unknown(`no reply (${why})`) : fail.unsent(`no connection (${why})`);
  } finally {
    delivery.signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

/** Retry-After holds seconds or a date. */
function retryDelay({ headers }: Reply): number | undefined {
  const value = String(headers['retry-after'] ?? '').trim();
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), LONGEST_DELAY);
}

const TRY_AGAIN = [408, 425, 429, 503];
const MOVED = [301, 307, 308];
/** A form handler answers so after it has acted. */
const SEE_ELSEWHERE = [302, 303];

/** Throws for any status but 2xx. */
export function checkStatus(reply: Reply, fail: Failures): void {
  const { status } = reply;
  if (status >= 200 && status < 300) return;
  const why = `HTTP ${status} ${fail.quote(reply.text)}`.trim();
  if (TRY_AGAIN.includes(status)) {
    const delay = retryDelay(reply);
    if (delay !== undefined) throw fail.throttled(why, delay);
    throw status === 429 ? asThrottle(fail.unsent(why)) : fail.unsent(why);
  }
  if (MOVED.includes(status)) throw fail.refused(`HTTP ${status}, a redirect`, 'Set its "url" to the final address');
  if (SEE_ELSEWHERE.includes(status)) throw fail.unknown(`HTTP ${status}, a redirect, which is never followed`);
  throw status < 500 || status === 501 ? fail.refused(why) : fail.faulted(why);
}
