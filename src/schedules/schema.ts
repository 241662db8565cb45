// A schedule as it is saved and as it is shown.
import { z } from 'zod';
import { newTaskSchema } from '../checkpoint/new-task.ts';
import { healthSchema, jsonSchema, phaseSchema } from '../checkpoint/records.ts';
import { CATCH_UP_LIMIT } from './catch-up.ts';
import { isTimezone, patternFault } from './cron.ts';

/** A run's id adds 17 characters, and an id holds 80. */
export const scheduleNameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$/,
    'Use 1 to 63 letters, digits, dots, dashes or underscores, starting with a letter or digit',
  );

const catchUp = z.enum(['latest', 'none', 'all']);
const overlap = z.enum(['skip', 'queue', 'allow']);

export const scheduleSchema = z.strictObject({
  cron: z
    .string()
    .trim()
    .max(500, { abort: true })
    .superRefine((pattern, context) => {
      const message = patternFault(pattern);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .describe('Five fields, or six with seconds first'),
  timezone: z
    .string()
    .refine(isTimezone, 'Not a time zone. Give an IANA name, such as Europe/Berlin or UTC')
    .optional()
    .describe("An IANA name; by default the daemon's"),
  task: newTaskSchema.omit({ id: true, startAt: true }).describe('What each slot starts'),
  catchUp: catchUp
    .optional()
    .describe(`Which slots run after downtime: the latest (default), none, or all (at most ${CATCH_UP_LIMIT})`),
  overlap: overlap.optional().describe('What a slot does while a run is under way; by default skip'),
  paused: z.boolean().optional().describe('While true, slots start nothing'),
});

export const scheduleViewSchema = z.object({
  name: z.string(),
  cron: z.string(),
  timezone: z.string(),
  /** With `daemon`, it names no zone of its own, and follows the config's. */
  timezoneFrom: z.enum(['schedule', 'daemon']),
  task: z.object({ ...scheduleSchema.shape.task.shape, input: jsonSchema.optional() }),
  catchUp,
  overlap,
  paused: z.boolean(),
  source: z.enum(['config', 'api']),
  /** For If-Match. */
  etag: z.string(),
  /** The next five slots; none while it is paused. */
  upcoming: z.array(z.string()),
  /** Slots that have come, and wait for an earlier run to end. */
  waiting: z.array(z.string()),
  /** The latest runs, newest first. */
  runs: z.array(z.object({ id: z.string(), slot: z.string(), phase: phaseSchema, health: healthSchema })),
  /** Slots that started no run, newest first. One entry covers `count` slots in a row, or with `more`, over `count`. */
  gaps: z.array(
    z.object({
      outcome: z.enum(['skipped', 'missed', 'failed']),
      slot: z.string(),
      through: z.string(),
      count: z.number(),
      more: z.boolean().optional(),
      reason: z.string(),
    }),
  ),
  /** Slots by outcome, since the schedule was made. */
  counts: z.object({ started: z.number(), skipped: z.number(), missed: z.number(), failed: z.number() }),
  /** Why the daemon that answers does not run it, or why its pattern or zone may not mean what was meant. */
  warning: z.string().optional(),
});

const onlyShown = (field: string): boolean =>
  Object.hasOwn(scheduleViewSchema.shape, field) && !Object.hasOwn(scheduleSchema.shape, field);

/** So that a reply can be changed and sent back. Any other unknown field is still refused. */
export function withoutShown(body: unknown): unknown {
  if (body?.constructor !== Object) return body;
  return Object.fromEntries(Object.entries(body).filter(([field]) => !onlyShown(field)));
}

export const timingSchema = scheduleSchema.pick({ cron: true, timezone: true });
export const previewSchema = scheduleViewSchema.pick({ timezone: true, upcoming: true, warning: true });

export type SchedulePreview = z.infer<typeof previewSchema>;
export type Schedule = z.infer<typeof scheduleSchema>;
export type ScheduleView = z.infer<typeof scheduleViewSchema>;

/** Sees the ETag of the schedule just as the change will find it, if there is one. It throws to refuse the change. */
export type Precondition = (etag: string | undefined) => void;

/** Methods throw Refusal for what the caller got wrong. */
export interface Schedules {
  /** `body` is checked against `scheduleSchema`, and its task against the type. */
  put(name: string, body: unknown, precondition?: Precondition): Promise<{ created: boolean; schedule: ScheduleView }>;
  get(name: string): Promise<ScheduleView>;
  /** When such a schedule would run. Nothing is saved. */
  preview(timing: z.infer<typeof timingSchema>): SchedulePreview;
  /** By name. */
  list(page?: { limit?: number; cursor?: string }): Promise<{ schedules: ScheduleView[]; cursor: string | null }>;
  /** Its runs stay. */
  remove(name: string, precondition?: Precondition): Promise<void>;
  /** Starts a run whose slot is now. `key` is an Idempotency-Key. */
  run(name: string, origin?: { key?: string }): Promise<{ created: boolean; task: { id: string } }>;
}
