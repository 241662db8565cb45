// The `hooks` key of the config. No message here repeats a value, since one of them is a secret.
import { z } from 'zod';
import { webhookSecretSchema } from '../../base/webhook-signature.ts';
import { newTaskSchema } from '../../checkpoint/new-task.ts';
import { jsonSchema } from '../../checkpoint/records.ts';

const plain = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const hookSchema = z
  .strictObject({
    verify: z.enum(['github', 'standard', 'bearer']),
    secret: webhookSecretSchema,
    match: z
      .record(
        z.string().min(1),
        z.union(
          [plain, z.array(plain).min(1)],
          'Expected a value or a list of values. For a field inside another, use a dotted path',
        ),
      )
      .optional(),
    task: newTaskSchema
      .omit({ id: true, startAt: true })
      .extend({ input: z.record(z.string(), jsonSchema).optional() }),
  })
  .refine(({ verify, secret }) => verify !== 'bearer' || /^[\x21-\x7e]+$/.test(secret), {
    path: ['secret'],
    error: 'A bearer secret is one word of ASCII',
  });

export const hooksConfigSchema = z.record(
  // The ids of its tasks begin with it.
  z.string().regex(/^[A-Za-z0-9][\w-]{0,59}$/, 'A name is up to 60 letters, digits, hyphens and underscores'),
  hookSchema,
);

export type Hook = z.output<typeof hookSchema>;
export type Hooks = Record<string, Hook>;

/** A sender may never deliver again, so a hook that could start nothing is refused before it is served. */
export function checkHooks(hooks: Hooks = {}, types: string[]): void {
  for (const [name, { task }] of Object.entries(hooks)) {
    if (types.includes(task.type)) continue;
    throw new Error(
      `The config's hook "${name}" names the task type "${task.type}", which does not exist. Use one of: ${types.join(', ')}.`,
    );
  }
}
