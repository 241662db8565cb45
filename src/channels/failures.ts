// The ways a send can fail, worded alike for every kind, and with the channel's secrets taken out.
import { asThrottle, NotSent, RetryAfter } from '../base/errors.ts';
import type { ChannelConfig } from './config.ts';

/** The receiver reported a fault of its own. It may have acted first, so for an effect the outcome is unknown. */
export class ReceiverFault extends Error {
  override readonly name = 'ReceiverFault';
}

export interface Failures {
  /** It did not arrive, and trying again will not help. */
  refused(why: string, remedy?: string): NotSent;
  /** It did not arrive, and may next time. */
  unsent(why: string): NotSent;
  throttled(why: string, ms: number): RetryAfter;
  faulted(why: string): ReceiverFault;
  unknown(why: string): Error;
  /** What a receiver said, made fit for an error: receivers often echo the URL or a header. */
  quote(text: string): string;
}

/** Parts of the vendors' paths that are the same for everyone, and that their error texts use as words. */
const PUBLIC_SEGMENTS = ['services', 'open-apis', 'hook', 'robot', 'send', 'cgi-bin', 'webhook'];
const SHORTEST_SECRET = 4;
const LONGEST_QUOTE = 200;

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function secretsOf(config: ChannelConfig): string[] {
  const url = new URL(config.url);
  const user = ('user' in config && config.user) || percentDecoded(url.username);
  const password = ('password' in config && config.password) || percentDecoded(url.password);
  const secret = ('secret' in config && config.secret) || '';
  const headers = Object.values(('headers' in config && config.headers) || {});
  const logins = password || user ? [password, `${user}:${password}`, `\0${user}\0${password}`] : [];
  const plain = [
    ...(config.kind === 'email' ? [] : [url.href, url.hostname, user]),
    ...url.pathname.split('/').filter((segment) => !PUBLIC_SEGMENTS.includes(segment)),
    ...url.search.split(/[?&]/).map((pair) => pair.slice(pair.indexOf('=') + 1)),
    ...headers.flatMap((value) => [value, value.slice(value.indexOf(' ') + 1)]),
    ...logins.map((login) => Buffer.from(login).toString('base64')),
    password,
    secret.replace(/^whsec_/, ''),
  ].flatMap((text) => [text, percentDecoded(text)]);
  const spellings = plain.flatMap((text) => [text, encodeURIComponent(text), text.replaceAll('/', '\\/')]);
  return [...new Set(spellings)].filter((text) => text.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
}

/** None of these errors has a `cause`, which would carry the address into logs. */
export function failuresOf(name: string, config: ChannelConfig): Failures {
  const secrets = secretsOf(config);
  const channel = `Channel "${name}" (${config.kind})`;
  return {
    refused: (why, remedy = 'Check its entry under "channels" in the config') =>
      new NotSent(`${channel} refused the message: ${why}. ${remedy}, then retry.`, { retry: false }),
    unsent: (why) => new NotSent(`${channel} did not get the message: ${why}.`),
    throttled: (why, ms) => asThrottle(new RetryAfter(ms, `${channel} takes no more messages for now: ${why}.`)),
    faulted: (why) => new ReceiverFault(`${channel} may or may not have the message: ${why}.`),
    unknown: (why) => new Error(`${channel} may or may not have the message: ${why}.`),
    quote(text) {
      // Hide first and cut afterwards, or half a secret would be left at the cut.
      const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
      const line = hidden.replace(/\bsign=[^&\s"]+/g, 'sign=***').replace(/[\s\p{Cc}]+/gu, ' ');
      return line.trim().slice(0, LONGEST_QUOTE);
    },
  };
}
