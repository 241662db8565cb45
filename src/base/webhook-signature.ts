// Standard Webhooks' signatures, for channels that send them and hooks that check them.
import { createHmac } from 'node:crypto';
import { z } from 'zod';

export const webhookSecretSchema = z
  .string()
  .regex(/^(?:whsec_[A-Za-z0-9+/]{2,}={0,2}|(?!whsec_).+)$/, 'Give a secret; after whsec_ it must be base64');

/**
 * Standard Webhooks' verifiers decode a secret from base64 even without `whsec_`, and others take it as it is written.
 * So one that could be either is signed both ways, and a receiver accepts any signature that fits.
 */
export function signWebhook(secret: string, id: string, seconds: string, body: string | Buffer): string {
  const bare = secret.replace(/^whsec_/, '');
  const keys = [bare === secret && secret, /^[A-Za-z0-9+/]+={0,2}$/.test(bare) && Buffer.from(bare, 'base64')];
  return keys
    .flatMap((key) =>
      key ? `v1,${createHmac('sha256', key).update(`${id}.${seconds}.`).update(body).digest('base64')}` : [],
    )
    .join(' ');
}
