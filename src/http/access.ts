// Who may use the API. Without a token, all that protects it is that only this machine can reach it; but a browser on
// this machine reaches it for any site, and Origin and Host are what give such a request away.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIPv4 } from 'node:net';
import { Refusal } from '../base/errors.ts';

const isLoopback = (name: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(name.toLowerCase()) || (isIPv4(name) && name.startsWith('127.'));

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Returns the token to demand, if any. Throws if the daemon would be open to the network without one. */
export function tokenFor(host: string, given: string | undefined): string | undefined {
  const token = given?.trim() || undefined;
  if (token && !/^[ -~]+$/.test(token)) {
    throw new Error('STEPLEDGER_TOKEN has characters that a header cannot carry. Make one with: openssl rand -hex 32');
  }
  if (!token && !isLoopback(host)) {
    throw new Error(
      `Listening on "${host}" would let other machines run tasks here, so it needs a token. ` +
        'Set STEPLEDGER_TOKEN (for example to the output of: openssl rand -hex 32), or use --host 127.0.0.1.',
    );
  }
  return token;
}

export function carriesToken({ authorization = '' }: IncomingHttpHeaders, token: string | undefined): boolean {
  if (token === undefined) return true;
  const given = /^bearer +(.*)$/i.exec(authorization)?.[1];
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}

function isOwnOrigin(origin: string, host: string): boolean {
  const from = urlOf(origin);
  if (!from || !/^https?:$/.test(from.protocol)) return false;
  // The scheme is the origin's, since a proxy in front may have ended TLS.
  const to = urlOf(`${from.protocol}//${host}`);
  if (!to || from.port !== to.port) return false;
  return from.hostname === to.hostname || (isLoopback(from.hostname) && isLoopback(to.hostname));
}

export function checkAccess(headers: IncomingHttpHeaders, token: string | undefined, open: boolean): void {
  const { host = '', origin } = headers;
  if (token === undefined && host && !isLoopback(urlOf(`http://${host}`)?.hostname ?? '')) {
    throw new Refusal(
      403,
      `The Host header names ${host.slice(0, 200)}, and without a token this daemon answers only to loopback names`,
      'Use 127.0.0.1 or localhost, or start the daemon with STEPLEDGER_TOKEN set.',
    );
  }
  if (origin !== undefined && !isOwnOrigin(origin, host)) {
    throw new Refusal(
      403,
      `The Origin header names another site, ${origin.slice(0, 200)}`,
      "Use the daemon's own page, or call from a program. A proxy in front must pass the Host header on.",
    );
  }
  if (!open && !carriesToken(headers, token)) {
    throw new Refusal(
      401,
      headers.authorization ? 'The bearer token is wrong' : 'This daemon needs a token',
      'Send "Authorization: Bearer <token>" with the value of the daemon\'s STEPLEDGER_TOKEN.',
    );
  }
}
