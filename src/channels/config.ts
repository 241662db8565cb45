// The `channels` key of the config. No message here repeats a value, since a URL is itself a secret.
import { z } from 'zod';
import { parseDuration } from '../base/duration.ts';
import { durationSchema } from '../base/duration-schema.ts';
import { headersSchema } from '../base/headers.ts';
import { webhookSecretSchema } from '../base/webhook-signature.ts';

const urlOf = (...schemes: string[]) =>
  z.string().refine(
    (text) => {
      const url = URL.canParse(text) ? new URL(text) : undefined;
      return url !== undefined && url.hostname !== '' && schemes.includes(url.protocol.slice(0, -1));
    },
    `Expected a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
  );

const timeout = durationSchema
  .pipe(z.string().refine((text) => parseDuration(text) > 0 && parseDuration(text) <= 600_000, 'Give 1ms to 10m'))
  .optional()
  .describe('How long one send may take; by default 30s');
const http = { url: urlOf('https', 'http'), timeout };
const secret = z.string().min(1).optional().describe('The signing secret');

const address = z
  .string()
  .regex(/^(?:[^\s<>@]+@[^\s<>@]+|[^\r\n<>]*<[^\s<>@]+@[^\s<>@]+>)$/, 'Expected a@example.com or Name <a@example.com>');
const addresses = z.union(
  [z.string().regex(/^[^\r\n@]+@[^\r\n]+$/, 'Expected one or more mail addresses'), z.array(address).min(1)],
  'Expected a mail address or a list of them',
);

const webhookSchema = z.strictObject({
  kind: z.literal('webhook'),
  ...http,
  secret: webhookSecretSchema.optional(),
  idempotent: z.boolean().optional().describe('The receiver drops a repeat of an Idempotency-Key'),
  headers: headersSchema.optional(),
});

const emailSchema = z.strictObject({
  kind: z.literal('email'),
  url: urlOf('smtp', 'smtps'),
  user: z.string().min(1).optional(),
  password: z.string().min(1).optional(),
  from: address,
  to: addresses,
  cc: addresses.optional(),
  bcc: addresses.optional(),
  replyTo: address.optional(),
  timeout,
});

const channelSchema = z.discriminatedUnion('kind', [
  webhookSchema,
  z.strictObject({ kind: z.literal('slack'), ...http }),
  z.strictObject({ kind: z.literal('feishu'), ...http, secret }),
  z.strictObject({ kind: z.literal('dingtalk'), ...http, secret }),
  z.strictObject({ kind: z.literal('wecom'), ...http }),
  emailSchema,
]);

export const channelsConfigSchema = z.record(z.string().min(1).max(80), channelSchema);

export type ChannelsConfig = z.infer<typeof channelsConfigSchema>;
export type ChannelConfig = z.infer<typeof channelSchema>;
export type ConfigOf<Kind extends ChannelConfig['kind']> = Extract<ChannelConfig, { kind: Kind }>;

export const timeoutOf = (config: ChannelConfig): number => parseDuration(config.timeout ?? '30s');
