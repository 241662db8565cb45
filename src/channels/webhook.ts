// Any HTTP receiver, signed as Standard Webhooks specifies.
import { signWebhook } from '../base/webhook-signature.ts';
import type { Channel } from '../steps/define/channel-port.ts';
import { type ConfigOf, timeoutOf } from './config.ts';
import { failuresOf } from './failures.ts';
import { checkStatus, post } from './post.ts';

export function webhookChannel(name: string, config: ConfigOf<'webhook'>): Channel {
  const fail = failuresOf(name, config);
  return {
    name,
    kind: config.kind,
    ifUnknown: config.idempotent ? 'resend' : 'ask',
    split: (message) => [message],
    async deliver({ title, text, data }, delivery) {
      // No time goes in the body: receivers that honour keys refuse a repeat whose body differs.
      const body = JSON.stringify({ title, text, data });
      const seconds = String(Math.floor(Date.now() / 1000));
      const headers = {
        ...config.headers,
        'idempotency-key': delivery.key,
        'webhook-id': delivery.key,
        'webhook-timestamp': seconds,
        ...(config.secret && { 'webhook-signature': signWebhook(config.secret, delivery.key, seconds, body) }),
      };
      const reply = await post({ url: new URL(config.url), headers, body }, delivery, timeoutOf(config), fail);
      if (config.idempotent && reply.status === 409) throw fail.faulted('HTTP 409, an earlier try may be under way');
      checkStatus(reply, fail);
    },
  };
}
