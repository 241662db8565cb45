// The `trackers` and `repos` keys of the config. No message here repeats a value, since one of them is a token.
import { z } from 'zod';
import { durationSchema } from '../base/duration-schema.ts';

const name = z.string().regex(/^[\w.-]{1,64}$/, 'A name is up to 64 letters, digits, dots, hyphens and underscores');

const mirrorSchema = z.strictObject({
  /** Only tasks of these types. */
  types: z.array(z.string().min(1), "Expected a list of task types' names").optional(),
  when: z.enum(['always', 'attention']).optional(),
  /** The logins whose comments act on tasks. */
  from: z.array(z.string().regex(/^[^@\s]\S*$/, 'Expected a login, with no @'), 'Expected a list of logins').optional(),
  every: durationSchema.optional(),
});

const trackerSchema = z
  .strictObject({
    kind: z.enum(['github', 'gitea']),
    url: z
      .url({ protocol: /^https?$/, error: "Expected the API's base, such as https://git.example.com/api/v1" })
      .optional(),
    repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'Expected owner/name'),
    token: z
      .string()
      .regex(/^[\x21-\x7e]+$/, 'A token is one word of ASCII')
      .optional(),
    mirror: mirrorSchema.optional(),
  })
  .refine(({ kind, url }) => url || kind === 'github', {
    path: ['url'],
    error: "Gitea needs its API's base, such as https://git.example.com/api/v1",
  })
  .refine(({ mirror, token }) => token || !mirror, {
    path: ['token'],
    error: 'A mirror needs a token that may write issues',
  });

export const trackersConfigSchema = z.record(name, trackerSchema);
export const reposConfigSchema = z.record(name, z.string('Expected the path of a git repository').min(1));

export type TrackerConfig = z.output<typeof trackerSchema>;
export type MirrorConfig = z.output<typeof mirrorSchema>;
