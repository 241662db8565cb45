import { z } from 'zod';
import { parseDuration } from '../base/duration.ts';
import { durationSchema } from '../base/duration-schema.ts';
import { headersSchema } from '../base/headers.ts';

const OUR_FIELDS = ['messages', 'input', 'contents', 'tools', 'stream'];
const perMillion = z.number().nonnegative();

const modelSchema = z.strictObject({
  kind: z.enum(['openai-compatible', 'anthropic', 'openai', 'google']),
  url: z
    .url({ protocol: /^https?$/, error: 'Give the base address of the API, such as http://127.0.0.1:8080/v1' })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'Put the secret in apiKey, not in the address'),
  model: z.string().min(1),
  // fetch quotes a header that it refuses, which would put the key in an error.
  apiKey: z
    .string()
    .trim()
    .regex(/^[ -~]*$/, 'An API key is one line of ASCII')
    .optional(),
  headers: headersSchema.optional(),
  body: z
    .record(z.string(), z.json())
    .refine((body) => !OUR_FIELDS.some((field) => field in body), `It cannot set ${OUR_FIELDS.join(', ')}`)
    .optional(),
  contextTokens: z.int().positive(),
  maxOutputTokens: z.int().positive().optional(),
  fallback: z.string().optional(),
  price: z.strictObject({ input: perMillion, output: perMillion, cachedInput: perMillion.optional() }).optional(),
  idleTimeout: durationSchema
    .pipe(z.string().refine((text) => parseDuration(text) > 0 && parseDuration(text) <= 300_000, 'Use 1ms to 5m'))
    .optional(),
});

/** The config's `models`. The first is the default. */
export const modelsConfigSchema = z.record(z.string(), modelSchema).superRefine((models, context) => {
  const names = Object.keys(models);
  for (const [name, { fallback }] of Object.entries(models)) {
    // JavaScript moves such keys to the front, which would change the default.
    if (/^\d*$/.test(name)) context.addIssue({ code: 'custom', path: [name], message: 'Put a letter in the name' });
    if (fallback !== undefined && (fallback === name || !names.includes(fallback))) {
      const message = `Name another configured model; there are: ${names.join(', ')}`;
      context.addIssue({ code: 'custom', path: [name, 'fallback'], message });
    }
  }
});

export type ModelConfig = z.infer<typeof modelSchema>;
export type ModelsConfig = z.infer<typeof modelsConfigSchema>;
