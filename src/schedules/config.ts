// The `schedules` and `retention` keys of the config.
import { z } from 'zod';
import { durationSchema } from '../base/duration-schema.ts';
import { scheduleNameSchema, scheduleSchema } from './schema.ts';

export const schedulesConfigSchema = z.record(scheduleNameSchema, scheduleSchema, {
  error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined),
});

export const retentionConfigSchema = z.union(
  [
    durationSchema,
    z.strictObject({
      done: durationSchema.optional(),
      failed: durationSchema.optional(),
      cancelled: durationSchema.optional(),
    }),
  ],
  'Expected a duration such as "30d", or one for each of "done", "failed" and "cancelled"',
);

export type SchedulesConfig = z.infer<typeof schedulesConfigSchema>;
export type RetentionConfig = z.infer<typeof retentionConfigSchema>;
