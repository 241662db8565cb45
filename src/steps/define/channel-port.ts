// What steps know of channels. src/channels/ implements it.
import type { Json } from '../../checkpoint/records.ts';

export interface Message {
  /** A mail's subject, or a chat message's first line. */
  title?: string;
  /** Plain text or light Markdown. Mentions and markup in it arrive as text. Long text is split between lines. */
  text: string;
  /** For mail only: the same content as a page. */
  html?: string;
  /** For webhooks only: fields for a program to read. */
  data?: Json;
}

export interface Delivery {
  /** The same for every try of one part. */
  key: string;
  signal: AbortSignal;
  /** Called once the receiver is reached and before anything is sent. If it throws, nothing is. */
  beforeSend?: () => Promise<void>;
}

export interface Channel {
  readonly name: string;
  readonly kind: string;
  /** `resend` only if the receiver honours keys. */
  readonly ifUnknown: 'ask' | 'resend';
  /** Parts that each fit the receiver's limit. The same message always gives the same parts. */
  split(message: Message): Message[];
  /** Sends one part, once. Throws NotSent or RetryAfter only if it certainly did not arrive. */
  deliver(part: Message, delivery: Delivery): Promise<void>;
}

export interface Channels {
  readonly names: readonly string[];
  /** Throws Fatal, naming those that are configured. */
  get(name: string): Channel;
}
