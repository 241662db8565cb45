// The secret part of an answer link or an event URL. Its shape is its own, so that it can be masked wherever it turns up.
import { createHmac } from 'node:crypto';

/** Also one whose end was clipped off, since the little that is missing could be guessed. */
export const LINK_KEY = /zsl[0-9a-f]{8,32}/g;
/** What may be the start of one, at the end of a text. */
export const LINK_KEY_BEGUN = /z(s(l[0-9a-f]{0,31})?)?$/;
export const LINK_KEY_LENGTH = 35;

/** `seed` is the task's own random secret. `salt` is the store's, which changes when an admin rotates it. */
export const linkKey = (seed: string, salt: string, about: string[]): string =>
  `zsl${createHmac('sha256', seed)
    .update(JSON.stringify(['link', salt, ...about]))
    .digest('hex')
    .slice(0, 32)}`;

/** What a runner needs to make event URLs. */
export type EventBase = { url: string; salt: string };

export const eventKey = (seed: string, salt: string, name: string): string => linkKey(seed, salt, ['event', name]);

export const eventUrl = ({ url, salt }: EventBase, { id, seed }: { id: string; seed: string }, name: string): string =>
  `${url}/events/${id}/${encodeURIComponent(name)}/${eventKey(seed, salt, name)}`;
