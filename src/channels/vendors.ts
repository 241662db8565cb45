// What differs between the chat services: body, signature, limits and error codes.
import { createHmac } from 'node:crypto';

export interface Vendor {
  /** How much text one message holds, in the units of `size`. */
  limit: number;
  size(escaped: string): number;
  /** Makes mentions and markup inert. */
  escape(text: string): string;
  /** Returns the body, and adds to `url` if the signature goes there. `now` is in milliseconds. */
  request(call: { text: string; key: string; url: URL; secret: string | undefined; now: number }): object;
  perMinute?: number;
  perSecond?: number;
  /** For services that report failure in the body. A code that is in neither table is judged by its words. */
  codes?: {
    fields: string[];
    /** Milliseconds to wait, by code. */
    throttled: Record<string, number>;
    remedies: Record<string, string>;
  };
}

/** A zero-width space: the text looks the same, and no longer matches the service's syntax. */
const GAP = '\u200b';
const breakMentions = (text: string): string =>
  text.replace(/@(?=(?:_?all|channel|here|everyone)\b|所有人)/gi, `@${GAP}`);
const breakMarkup = (text: string): string =>
  breakMentions(text)
    .replace(/<(?=[a-z/@!#])/gi, `<${GAP}`)
    .replaceAll('](', `]${GAP}(`);

/** Feishu and DingTalk limit the whole body, so text counts as JSON, and this much is left for the fields around it. */
const ENVELOPE = 400;
const jsonBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;
const hmac = (key: string, data: string): string => createHmac('sha256', key).update(data).digest('base64');

const MINUTE = 60_000;
const CHECK_URL = 'Check its "url": the bot was removed or the token is wrong';

const slack: Vendor = {
  limit: 40_000,
  size: (text) => text.length,
  escape: (text) => breakMentions(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  request: ({ text }) => ({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }),
};

const feishu: Vendor = {
  limit: 20_000 - ENVELOPE,
  size: jsonBytes,
  escape: breakMarkup,
  request({ text, secret, now }) {
    const timestamp = String(Math.floor(now / 1000));
    const signature = secret && { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') };
    return { ...signature, msg_type: 'text', content: { text } };
  },
  perMinute: 100,
  perSecond: 5,
  codes: {
    fields: ['code', 'StatusCode'],
    throttled: { 11232: 10_000, 99991400: 10_000 },
    remedies: {
      19001: CHECK_URL,
      19021: 'Check its "secret" and this machine\'s clock',
      19022: "Add this machine's address to the bot's allow list",
      19024: "Put one of the bot's keywords in the message, or use a signature instead",
    },
  },
};

const dingtalk: Vendor = {
  limit: 20_000 - ENVELOPE,
  size: jsonBytes,
  escape: breakMarkup,
  request({ text, key, url, secret, now }) {
    if (secret) {
      url.searchParams.set('timestamp', String(now));
      url.searchParams.set('sign', hmac(secret, `${now}\n${secret}`));
    }
    return { msgtype: 'text', text: { content: text }, msgUuid: key };
  },
  perMinute: 20,
  codes: {
    fields: ['errcode'],
    // A bot that passes its limit is barred for ten minutes, which six retries at this distance outlast.
    throttled: { '-1': 5000, 130101: 2 * MINUTE, 410100: 2 * MINUTE, 660026: 2 * MINUTE },
    remedies: {
      300001: CHECK_URL,
      300005: CHECK_URL,
      400101: CHECK_URL,
      400102: 'Have the bot enabled again',
      400106: CHECK_URL,
      310000: 'Check its "secret", this machine\'s clock, and the bot\'s keywords and allow list',
    },
  },
};

/** Its `markdown` messages hold 4,096 bytes, and its `text` messages only 2,048. */
const wecom: Vendor = {
  limit: 4096,
  size: (text) => Buffer.byteLength(text),
  escape: breakMarkup,
  request: ({ text }) => ({ msgtype: 'markdown', markdown: { content: text } }),
  perMinute: 20,
  codes: { fields: ['errcode'], throttled: { '-1': 5000, 45009: MINUTE, 45033: 5000 }, remedies: { 93000: CHECK_URL } },
};

export const VENDORS = { slack, feishu, dingtalk, wecom } as const;
