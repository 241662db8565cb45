// What the API replies. The command line and the page import these as types, and OpenAPI takes the schemas.

import { z } from 'zod';
import { ROLES } from '../base/roles.ts';
import { summarySchema } from '../checkpoint/ledger/schema.ts';
import { logLineSchema } from '../checkpoint/logs.ts';
import { scheduleViewSchema } from '../schedules/schema.ts';
import { historyEntrySchema, stepViewSchema, typeViewSchema } from '../steps/views/schema.ts';

export type { NewTask } from '../checkpoint/new-task.ts';
export type { SchedulePreview, ScheduleView } from '../schedules/schema.ts';
export type { Said } from '../sentences/recognise.ts';
export type { HistoryEntry, OfferedAction, StepView, TaskView, TypeView } from '../steps/views/schema.ts';

const cursor = z.string().nullable().describe('Pass it as `cursor` for the next page; null on the last');

const said = z
  .record(z.string(), z.object({ code: z.string(), values: z.record(z.string(), z.unknown()) }))
  .optional()
  .describe('By field: the code and the values of the sentence there');

/** RFC 9457. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number(),
  detail: z.string().describe('The cause'),
  remedy: z.string().describe('What to do now'),
  errors: z.array(z.object({ field: z.string(), message: z.string(), said })).optional(),
  said,
  actions: z.array(z.string()).optional().describe('The actions that do fit the task now'),
  answered: z
    .object({ by: z.string().optional(), at: z.string(), value: z.unknown().optional() })
    .optional()
    .describe('How the question had been settled'),
  voted: z.boolean().optional().describe('The caller has already said true to this question'),
  changed: z.boolean().optional().describe('The question or its files have changed since `digest` was given'),
  task: z.string().optional().describe('The task that has the id or the Idempotency-Key already'),
});

const taskRowSchema = summarySchema.extend({ holder: z.string().optional() });
export const taskPageSchema = z.object({ tasks: z.array(taskRowSchema), cursor });
export const stepPageSchema = z.object({
  steps: z.array(stepViewSchema),
  total: z.number().describe('How many match, on all pages'),
  cursor,
});
export const historyPageSchema = z.object({ history: z.array(historyEntrySchema), cursor });
export const logPageSchema = z.object({
  lines: z.array(logLineSchema),
  cursor: cursor.describe('Leads to what follows. Null on an empty page, and on the last of a task that has ended'),
});
export const typePageSchema = z.object({ types: z.array(typeViewSchema), cursor });
export const schedulePageSchema = z.object({ schedules: z.array(scheduleViewSchema), cursor });
export const auditSchema = z.object({ stale: z.array(z.object({ step: z.string(), reason: z.string() })) });

export const bulkActionSchema = z.enum(['cancel', 'retry', 'pause', 'resume', 'delete']);
export const bulkReplySchema = z.object({
  matched: z.number(),
  changed: z.number(),
  refused: z.array(z.object({ id: z.string(), status: z.number(), detail: z.string() })),
  ids: z.array(z.string()).optional().describe('In a dry run, the first 100 that match'),
});
export type BulkReply = z.infer<typeof bulkReplySchema>;

export const whoamiSchema = z.object({
  name: z.string().nullable().describe('Null for STEPLEDGER_TOKEN, and where no token is needed'),
  role: z.enum(ROLES),
  may: z.array(z.string()).describe('The operationId of each route that the role may call'),
});
export type Whoami = z.infer<typeof whoamiSchema>;

export const rotatedSchema = z.object({ rotated: z.array(z.string()), resent: z.number() });
export type Rotated = z.infer<typeof rotatedSchema>;

export const UPLOAD_LIMIT = 50 * 1024 * 1024;

/** `path` is below out/<id>/ or materials/, with forward slashes. */
export const fileEntrySchema = z.object({ path: z.string(), size: z.number(), modifiedAt: z.string() });
export const filePageSchema = z.object({ files: z.array(fileEntrySchema), cursor });
/** `file` is relative to the home. */
export const editsSchema = z.object({ edits: z.array(z.object({ file: z.string(), step: z.string() })) });

/** An event of `GET /stream`. With `reset`, any task may have changed: list them again. */
const changesSchema = z.object({
  tasks: z.array(taskRowSchema),
  removed: z.array(z.string()),
  reset: z.boolean(),
});

const daemonSchema = z.object({
  id: z.string(),
  host: z.string(),
  pid: z.number(),
  url: z.string().optional(),
  types: z.array(z.string()),
  codes: z.record(z.string(), z.string()).optional().describe("A hash of each type's version and steps"),
  startedAt: z.string(),
  beatAt: z.string(),
});

export const runnerSchema = z.object({
  pid: z.number(),
  role: z
    .enum(['shared', 'own', 'suspect'])
    .describe('`own`: for a task with `isolate`. `suspect`: for a task whose last runner died'),
  state: z.enum(['starting', 'ready', 'busy', 'retired', 'ending']),
  busySince: z.string().optional(),
  tasks: z.array(z.string()),
});
export type RunnerView = z.infer<typeof runnerSchema>;

/** A caller that lacks the token gets `status` alone. */
export const healthReplySchema = z.object({
  status: z.enum(['ok', 'degraded', 'stopping']),
  fault: z.string().optional().describe('Why the store cannot be written'),
  version: z.string().optional(),
  id: z.string().optional().describe("This daemon's id in `daemons`"),
  pid: z.number().optional(),
  home: z.string().optional(),
  store: z.enum(['folder', 'postgres']).optional(),
  timezone: z.string().optional(),
  only: z.string().optional().describe('Set if this daemon runs one task and leaves the others alone'),
  working: z.number().optional(),
  concurrency: z.number().optional(),
  runners: z.array(runnerSchema).optional(),
  reload: z
    .object({ at: z.string(), error: z.string().optional() })
    .optional()
    .describe('The last reload, and why it failed if it did'),
  beatAt: z.string().optional(),
  daemons: z.array(daemonSchema).optional(),
});

export type Problem = z.infer<typeof problemSchema>;
export type TaskRow = z.infer<typeof taskRowSchema>;
export type TaskPage = z.infer<typeof taskPageSchema>;
export type StepPage = z.infer<typeof stepPageSchema>;
export type HistoryPage = z.infer<typeof historyPageSchema>;
export type TypePage = z.infer<typeof typePageSchema>;
export type SchedulePage = z.infer<typeof schedulePageSchema>;
export type Audit = z.infer<typeof auditSchema>;
export type FileEntry = z.infer<typeof fileEntrySchema>;
export type FilePage = z.infer<typeof filePageSchema>;
export type Edits = z.infer<typeof editsSchema>;
export type LogPage = z.infer<typeof logPageSchema>;
export type Changes = z.infer<typeof changesSchema>;
export type HealthReply = z.infer<typeof healthReplySchema>;
