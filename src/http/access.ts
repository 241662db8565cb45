// Who is calling, and whether the route is for them. Without a token, all that protects the API is that only this
// machine can reach it; but a browser on this machine reaches it for any site, and Origin and Host give that away.
import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIPv4 } from 'node:net';
import { Refusal } from '../base/errors.ts';
import { type Actor, may, OWNER, type Permission, ROLES, type Users } from '../base/roles.ts';

/** `nothing`: no token. `own-secret`: no token, from any Host and Origin, since the route checks a secret of its own. */
export type Needs = Permission | 'nothing' | 'own-secret';

const isLoopback = (name: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(name.toLowerCase()) || (isIPv4(name) && name.startsWith('127.'));

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);
/** Tokens are looked up by their hash, so the time that takes tells nothing of them. */
const digest = (text: string): string => createHash('sha256').update(text).digest('base64');

/** Returns the owner's token, if any. Throws if the daemon would be open to the network with neither that nor users. */
export function tokenFor(host: string, given: string | undefined, users: Users = {}): string | undefined {
  const token = given?.trim() || undefined;
  if (token && !/^[ -~]+$/.test(token)) {
    throw new Error('STEPLEDGER_TOKEN has characters that a header cannot carry. Make one with: openssl rand -hex 32');
  }
  if (!token && Object.keys(users).length === 0 && !isLoopback(host)) {
    throw new Error(
      `Listening on "${host}" would let other machines run tasks here, so it needs a token. ` +
        'Set STEPLEDGER_TOKEN (for example to the output of: openssl rand -hex 32), add "users" to the config, or use --host 127.0.0.1.',
    );
  }
  return token;
}

export const bearerOf = ({ authorization = '' }: IncomingHttpHeaders): string | undefined =>
  /^bearer +(.*)$/i.exec(authorization)?.[1];

export const allows = (actor: Actor, needs: Needs = 'admin'): boolean =>
  needs === 'nothing' || needs === 'own-secret' || may(actor, needs);

function isOwnOrigin(origin: string, host: string): boolean {
  const from = urlOf(origin);
  if (!from || !/^https?:$/.test(from.protocol)) return false;
  // The scheme is the origin's, since a proxy in front may have ended TLS.
  const to = urlOf(`${from.protocol}//${host}`);
  if (!to || from.port !== to.port) return false;
  return from.hostname === to.hostname || (isLoopback(from.hostname) && isLoopback(to.hostname));
}

function checkSite(headers: IncomingHttpHeaders, guarded: boolean): void {
  const { host = '', origin } = headers;
  if (!guarded && host && !isLoopback(urlOf(`http://${host}`)?.hostname ?? '')) {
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
}

/** The owner's tokens. */
interface OwnerTokens {
  token?: string;
  /** Of the command that this daemon runs inside. It makes no token needed. */
  commandToken?: string;
  /** `token` lapses once there are users. */
  usersOnly?: boolean;
}

export class Access {
  /** Whether a request needs a token. */
  guarded = false;
  #callers = new Map<string, Actor>();
  readonly #watchers = new Set<() => void>();

  constructor(
    private readonly owner: OwnerTokens,
    users?: Users,
  ) {
    this.use(users);
  }

  /** Where the owner's token is also a user's, the user counts: a command hands its token to a daemon that it starts. */
  use(users: Users = {}): void {
    const { token, commandToken, usersOnly } = this.owner;
    const hasUsers = Object.keys(users).length > 0;
    const all: [string | undefined, Actor][] = [
      [usersOnly && hasUsers ? undefined : token, OWNER],
      [commandToken, OWNER],
      ...Object.entries(users).map(([user, { token, role }]): [string | undefined, Actor] => [token, { role, user }]),
    ];
    this.#callers = new Map(all.flatMap(([secret, actor]) => (secret ? [[digest(secret), actor]] : [])));
    this.guarded = token !== undefined || hasUsers;
    for (const watcher of this.#watchers) watcher();
  }

  callerWith(token: string | undefined): Actor | undefined {
    if (!this.guarded) return OWNER;
    return token === undefined ? undefined : this.#callers.get(digest(token));
  }

  /** Throws unless the request may have the route. One that needs no token, and has none, counts as a viewer's. */
  admit(headers: IncomingHttpHeaders, needs: Needs = 'admin'): Actor {
    if (needs !== 'own-secret') checkSite(headers, this.guarded);
    const caller = this.callerWith(bearerOf(headers));
    if (needs === 'nothing' || needs === 'own-secret') return caller ?? { role: 'viewer' };
    if (!caller) {
      throw new Refusal(
        401,
        headers.authorization ? 'The bearer token is wrong' : 'This daemon needs a token',
        'Send "Authorization: Bearer <token>" with your own token, or the daemon\'s STEPLEDGER_TOKEN.',
      );
    }
    if (may(caller, needs)) return caller;
    throw new Refusal(
      403,
      `${caller.user} has the role ${caller.role}, which does not allow this`,
      `It takes the role ${ROLES.filter((role) => may({ role }, needs)).join(' or ')}.`,
    );
  }

  /** Calls back if the request's token comes to be another's or nobody's, or gets another role. Returns how to stop. */
  watch(headers: IncomingHttpHeaders, changed: () => void): () => void {
    const now = (): string | undefined => JSON.stringify(this.callerWith(bearerOf(headers)));
    const before = now();
    const watcher = (): void => void (now() === before || changed());
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }
}
