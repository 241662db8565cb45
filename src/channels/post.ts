// One HTTP POST, and what its status says about whether the message arrived.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Delivery } from '../steps/define/channel-port.ts';
import { type Failures, percentDecoded } from './failures.ts';

export interface Post {
  url: URL;
  headers?: Record<string, string>;
  body: string;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

const LONGEST_REPLY = 65_536;
const LONGEST_DELAY = 86_400_000;

/** Once the status has come it stands, even if the rest of the reply is cut off or never ends. */
function read(response: IncomingMessage): Promise<Reply> {
  return new Promise((resolve) => {
    let text = '';
    response.setEncoding('utf8');
    response.on('data', (chunk: string) => {
      text += chunk;
      if (text.length > LONGEST_REPLY) response.destroy();
    });
    response.on('error', () => {});
    response.on('close', () => resolve({ status: response.statusCode ?? 0, headers: response.headers, text }));
  });
}

/**
 * Follows no redirect, and opens a connection of its own. That is what makes "not sent" certain: `fetch` cannot
 * tell a failure before the first byte from one after it, and a pooled socket may have died unnoticed.
 */
export async function post(outgoing: Post, delivery: Delivery, timeout: number, fail: Failures): Promise<Reply> {
  const url = new URL(outgoing.url);
  const secure = url.protocol === 'https:';
  const auth = url.username ? `${percentDecoded(url.username)}:${percentDecoded(url.password)}` : undefined;
  url.username = url.password = '';
  const { request } = await (secure ? import('node:https') : import('node:http'));
  const deadline = AbortSignal.timeout(timeout);

  return new Promise((resolve, reject) => {
    let stage: 'connecting' | 'sending' | 'answered' = 'connecting';
    const call = request(url, {
      method: 'POST',
      agent: false,
      auth,
      signal: delivery.signal,
      headers: {
        'user-agent': 'stepledger',
        ...outgoing.headers,
        'content-type': 'application/json; charset=utf-8',
        'content-length': Buffer.byteLength(outgoing.body),
      },
    });
    const send = (): void => {
      if (call.destroyed) return;
      stage = 'sending';
      call.end(outgoing.body);
    };
    const withdraw = (error: unknown): void => {
      reject(error);
      call.destroy();
    };
    deadline.addEventListener('abort', () => call.destroy());
    call.on('socket', (socket) => {
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        Promise.resolve(delivery.beforeSend?.()).then(send, withdraw);
      });
    });
    call.on('response', (response) => {
      stage = 'answered';
      resolve(read(response));
    });
    call.on('error', (error: NodeJS.ErrnoException) => {
      const why = deadline.aborted ? `timed out after ${timeout}ms` : (error.code ?? error.name);
      if (stage === 'connecting') reject(fail.unsent(`no connection (${why})`));
      if (stage === 'sending') reject(fail.unknown(`no reply (${why})`));
    });
  });
}

/** Retry-After holds seconds or a date. */
function retryDelay({ headers }: Reply): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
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
    throw delay === undefined ? fail.unsent(why) : fail.throttled(why, delay);
  }
  if (MOVED.includes(status)) throw fail.refused(`HTTP ${status}, a redirect`, 'Set its "url" to the final address');
  if (SEE_ELSEWHERE.includes(status)) throw fail.unknown(`HTTP ${status}, a redirect, which is never followed`);
  throw status < 500 || status === 501 ? fail.refused(why) : fail.faulted(why);
}
