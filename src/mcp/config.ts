// The `mcp` key of the config.
import { z } from 'zod';
import { headersSchema } from '../base/headers.ts';

const serverSchema = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string()).optional(),
    url: z
      .url({ protocol: /^https?$/, error: 'Expected an address such as http://127.0.0.1:3000/mcp' })
      .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'Put the secret in headers, not in the address')
      .optional(),
    headers: headersSchema.optional(),
    readOnly: z.array(z.string()).optional(),
  })
  .refine(
    ({ command, args, env, url, headers }) => (command ? !url && !headers : url && !args && !env),
    'Give either command, with args and env, or url, with headers',
  );

/** A name becomes the start of its tools' names, up to two underscores. */
export const mcpConfigSchema = z.record(
  z
    .string()
    .regex(
      /^(?!.*__)[A-Za-z](?:[\w-]{0,30}[A-Za-z\d])?$/,
      'Use up to 32 letters, digits, dashes or single underscores, starting with a letter',
    ),
  serverSchema,
);

export type McpConfig = z.infer<typeof serverSchema>;
