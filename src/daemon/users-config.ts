// The `users` and `publicUrl` keys of the config.
import { z } from 'zod';
import { ROLES } from '../base/roles.ts';

const userSchema = z
  .strictObject({
    token: z
      .string()
      .trim()
      .regex(/^[ -~]+$/, 'Expected one line of ASCII. Make a token with: openssl rand -hex 32')
      .optional(),
    role: z.enum(ROLES, `Expected one of ${ROLES.join(', ')}`),
    login: z.string().trim().min(1).max(200).optional(),
  })
  .refine(({ token, login }) => token ?? login, 'Give the user a "token", a "login" in a tracker, or both');

const name = z
  .string()
  .regex(/^(?!\s)[^\p{Cc},]{1,200}(?<!\s)$/u, 'A name has up to 200 characters, no comma, and no space at either end');

export const usersConfigSchema = z.record(name, userSchema).superRefine((users, context) => {
  for (const field of ['token', 'login'] as const) {
    const owners = new Map<string, string>();
    for (const [user, { [field]: given }] of Object.entries(users)) {
      const value = field === 'login' ? given?.toLowerCase() : given;
      if (value === undefined) continue;
      const message = `${owners.get(value)} has the same ${field}. Give each user their own`;
      if (owners.has(value)) context.addIssue({ code: 'custom', path: [user, field], message });
      else owners.set(value, user);
    }
  }
});

export const publicUrlSchema = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^\s@?#/]+(\/[^\s?#]*)?$/i.test(text) && URL.canParse(text),
    'Expected the address at which people reach this daemon, such as https://tasks.example.com, with no password or query',
  )
  .transform((text) => new URL(text).href.replace(/\/+$/, ''));
