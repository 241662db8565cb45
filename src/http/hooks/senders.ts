// How each kind of sender proves itself, and says which delivery this is.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../base/errors.ts';
import { signWebhook } from '../../base/webhook-signature.ts';
import { bearerOf } from '../access.ts';
import { parseBody } from '../body.ts';
import type { Hook } from './config.ts';

/** How far a timestamp may be from our clock, either way, as Standard Webhooks' own libraries allow. */
const TOLERANCE_SECONDS = 300;

export interface Delivery {
  payload: unknown;
  /** The same for each repeat, and covered by the proof. With none, every delivery is a new one. */
  identity?: string | Buffer;
  /** The sender's name for it, if that is another. */
  alias?: string;
  ping?: boolean;
}

/** Throws Refusal. Nothing in the body is looked at before it is proved. */
type Sender = (secret: string, headers: IncomingHttpHeaders, bytes: Buffer) => Delivery;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const same = (given: string, expected: string): boolean => timingSafeEqual(digest(given), digest(expected));

const first = (headers: IncomingHttpHeaders, ...names: string[]): string =>
  String(names.map((name) => headers[name]).find(Boolean) ?? '');

const unsigned = (header: string): Refusal =>
  new Refusal(401, `The header ${header} is missing`, "Give the sender this hook's secret.");
const forged = (): Refusal =>
  new Refusal(
    401,
    'The signature does not fit the body',
    'Give the sender and the hook the same secret. A proxy in between must leave the body as it is.',
  );

const github: Sender = (secret, headers, bytes) => {
  const given = first(headers, 'x-hub-signature-256');
  if (!given) throw unsigned('X-Hub-Signature-256');
  if (!same(given, `sha256=${createHmac('sha256', secret).update(bytes).digest('hex')}`)) throw forged();
  // Headers are not signed, so the body itself says what it is.
  const isForm = bytes.toString('latin1', 0, 8) === 'payload=';
  const json = isForm ? Buffer.from(new URLSearchParams(bytes.toString()).get('payload') ?? '') : bytes;
  const payload = parseBody(json);
  const ping =
    first(headers, 'x-github-event') === 'ping' || ('zen' in Object(payload) && 'hook_id' in Object(payload));
  return { payload, identity: json, alias: first(headers, 'x-github-delivery'), ping };
};

const standard: Sender = (secret, headers, bytes) => {
  const field = (name: string): string => {
    const value = first(headers, `webhook-${name}`, `svix-${name}`);
    if (!value) throw unsigned(`webhook-${name}`);
    return value;
  };
  const [id, seconds, given] = [field('id'), field('timestamp'), field('signature').split(' ')];
  const expected = signWebhook(secret, id, seconds, bytes).split(' ');
  if (!given.some((one) => expected.some((other) => same(one, other)))) throw forged();
  if (!(Math.abs(Date.now() / 1000 - Number(seconds)) <= TOLERANCE_SECONDS)) {
    throw new Refusal(
      401,
      "The timestamp is more than five minutes from this daemon's clock",
      'Sign each try anew, with the time in seconds, and check both clocks.',
    );
  }
  return { payload: parseBody(bytes), identity: id };
};

const bearer: Sender = (secret, headers, bytes) => {
  if (!same(bearerOf(headers) ?? '', secret)) {
    throw new Refusal(
      401,
      headers.authorization ? 'The bearer token is wrong' : 'The header Authorization is missing',
      'Send "Authorization: Bearer <secret>" with this hook\'s secret.',
    );
  }
  const identity = first(headers, 'idempotency-key', 'webhook-id', 'x-github-delivery') || undefined;
  return { payload: parseBody(bytes), identity };
};

export const SENDERS: Record<Hook['verify'], Sender> = { github, standard, bearer };
