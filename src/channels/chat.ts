// A chat service's incoming webhook. None promises to drop a repeat, so an unknown outcome waits for a person.
import { type Clock, pause, systemClock } from '../base/clock.ts';
import type { Channel } from '../steps/define/channel-port.ts';
import { type ConfigOf, timeoutOf } from './config.ts';
import { type Failures, failuresOf } from './failures.ts';
import { checkStatus, post, type Reply } from './post.ts';
import { RateWindow } from './rate-window.ts';
import { chatText, splitMessage } from './split.ts';
import { VENDORS, type Vendor } from './vendors.ts';

/** Vendors add codes, and Feishu's 9499 is a throttle or a lasting refusal by its words alone. */
const TOO_FAST = /too many (requests?|messages)|too (fast|frequent)|freq(uency)? (out of )?limit|rate limit|频繁|限流/i;

function fieldsOf(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

function checkReply(reply: Reply, codes: Vendor['codes'], fail: Failures): void {
  const body = fieldsOf(reply.text);
  const code = codes?.fields.map((field) => String(body[field])).find((value) => /^-?\d+$/.test(value));
  // Feishu sends some of its codes with HTTP 400, and the code says more.
  if (code === undefined || code === '0' || reply.status >= 429) checkStatus(reply, fail);
  if (!codes || code === '0') return;
  // A proxy's or a login page's 200 proves nothing.
  if (code === undefined) throw fail.unknown(`its reply has no "${codes.fields[0]}": ${fail.quote(reply.text)}`);
  const said = String(body.errmsg ?? body.msg ?? '');
  const why = `code ${code} ${fail.quote(said)}`.trim();
  const delay = codes.throttled[code] ?? (TOO_FAST.test(said) ? 60_000 : undefined);
  throw delay === undefined ? fail.refused(why, codes.remedies[code]) : fail.throttled(why, delay);
}

export function chatChannel(name: string, config: ConfigOf<keyof typeof VENDORS>, clock: Clock): Channel {
  const vendor = VENDORS[config.kind];
  const fail = failuresOf(name, config);
  const secret = 'secret' in config ? config.secret : undefined;
  // The trip through UTF-8 replaces half a surrogate pair, which strict JSON parsers refuse.
  const render = (text: string): string => vendor.escape(Buffer.from(text).toString());
  const minute = new RateWindow(vendor.perMinute ?? Number.POSITIVE_INFINITY, 60_000, () => clock.elapsed());
  const second = new RateWindow(vendor.perSecond ?? Number.POSITIVE_INFINITY, 1000, systemClock.elapsed);
  return {
    name,
    kind: config.kind,
    ifUnknown: 'ask',
    split: (message) => splitMessage(message, vendor.limit, (text) => vendor.size(render(text))),
    async deliver(part, delivery) {
      while (second.wait() > 0 && !delivery.signal.aborted) await pause(systemClock, second.wait(), delivery.signal);
      // A long wait is left to the caller: a crash while waiting here would make the outcome unknown.
      // Waiting for the whole window lets each retry send a full minute's parts.
      if (minute.wait() > 0) throw fail.throttled(`its limit is ${vendor.perMinute} a minute`, minute.drained());

      const url = new URL(config.url);
      const text = render(chatText(part));
      const body = JSON.stringify(vendor.request({ text, key: delivery.key, url, secret, now: Date.now() }));
      const taken = [minute.take(), second.take()];
      let reached = false;
      const beforeSend = async (): Promise<void> => {
        await delivery.beforeSend?.();
        reached = true;
      };
      try {
        checkReply(await post({ url, body }, { ...delivery, beforeSend }, timeoutOf(config), fail), vendor.codes, fail);
      } finally {
        for (const end of taken) end(reached);
      }
    },
  };
}
