import { z } from 'zod';
import { parseDuration } from '../../base/duration.ts';
import { durationSchema } from '../../base/duration-schema.ts';

const RATE = 'Expected a count and a duration, such as 100/1m';

const rateSchema = z.string(RATE).transform((text, context) => {
  const [, count, span = ''] = /^([1-9]\d{0,8})\s*\/\s*(\S+)$/.exec(text.trim()) ?? [];
  const duration = /^\d/.test(span) ? span : `1${span}`;
  const ms = durationSchema.safeParse(duration).success ? parseDuration(duration) : 0;
  if (ms > 0) return { count: Number(count), ms };
  context.addIssue(RATE);
  return z.NEVER;
});

export const limitsConfigSchema = (count: z.ZodType<number, number | string>) =>
  z.record(
    z.string().min(1).max(200),
    z
      .strictObject({ concurrency: count.optional(), rate: rateSchema.optional() })
      .refine(({ concurrency, rate }) => concurrency || rate, 'Give it a concurrency, a rate, or both'),
  );
