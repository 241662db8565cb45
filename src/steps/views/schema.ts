// What the engine tells about a task.
import { z } from 'zod';
import { doneEntrySchema, ledgerSchema } from '../../checkpoint/ledger/schema.ts';
import { evidenceSchema, jsonSchema, planItemSchema } from '../../checkpoint/records.ts';

const offeredActionSchema = z.object({
  /** A name from the action table, or `delete`. */
  action: z.string(),
  summary: z.string(),
  /** Such as `POST /tasks/a/answer`. */
  route: z.string(),
  /** Ready to paste into a shell. */
  command: z.string(),
  /** The fields that are already known; the action's schema has the rest. */
  body: z.record(z.string(), jsonSchema),
  /** The entry of `blocked` that it ends. */
  block: z.string().optional(),
});

export const taskViewSchema = ledgerSchema.extend({
  input: jsonSchema,
  /** Null until the task is done. */
  result: jsonSchema,
  /** The last three finished steps, oldest first. A result is included if it is small. */
  recent: z.array(doneEntrySchema.extend({ result: jsonSchema.optional() })),
  actions: z.array(offeredActionSchema),
  running: z.array(z.string()),
  plan: z.array(planItemSchema).optional(),
  /** What steps passed to `show`. */
  details: z.record(z.string(), jsonSchema).optional(),
  /** What people answered to an outside worker's blocks. */
  answers: z.array(z.object({ step: z.string(), block: z.string(), value: jsonSchema })).optional(),
  /** The latest 50 questions that are settled. A large answer is left out; `why` is set if nobody gave it. */
  questions: z
    .array(
      z.object({
        step: z.string(),
        name: z.string(),
        what: z.string(),
        answer: jsonSchema.optional(),
        at: z.string(),
        by: z.string().optional(),
        note: z.string().optional(),
        why: z.string().optional(),
      }),
    )
    .optional(),
  /** The daemon that holds it, when several share a store. */
  holder: z.string().optional(),
  /** Only in the reply to `claim`. Act only on `go`; `done` has the result; `unknown` waits for `resolve`. */
  effect: z
    .object({
      name: z.string(),
      key: z.string(),
      status: z.enum(['go', 'done', 'unknown']),
      result: jsonSchema.optional(),
    })
    .optional(),
});

export const stepViewSchema = z.object({
  step: z.string(),
  status: z.enum(['pending', 'running', 'waiting', 'blocked', 'failed', 'done', 'skipped']),
  attempts: z.number(),
  startedAt: z.string().optional(),
  at: z.string().optional(),
  summary: z.string().optional(),
  /** Left out, with `resultBytes` in its place, above 64 KiB. */
  result: jsonSchema.optional(),
  resultBytes: z.number().optional(),
  evidence: z.array(evidenceSchema),
  effects: z.array(
    z.object({
      name: z.string(),
      key: z.string(),
      status: z.enum(['running', 'unknown', 'done', 'unsent']),
      result: jsonSchema.optional(),
    }),
  ),
  error: z.string().optional(),
  /** It failed, and its `each` went on without it. */
  tolerated: z.boolean().optional(),
  /** Why it was last reopened. */
  redone: z.string().optional(),
  stale: z.string().optional(),
});

export const historyEntrySchema = z.object({
  at: z.string(),
  /** The kind of record: `started`, `done`, `failed`, `interrupted`, `parked`, `reopened`, `checked`, `action`… */
  kind: z.string(),
  step: z.string().optional(),
  /** One sentence: what happened, and why. */
  text: z.string(),
  /** On the check that follows a restart of the daemon. */
  restart: z.boolean().optional(),
  action: z.string().optional(),
  by: z.string().optional(),
  note: z.string().optional(),
});

export const typeViewSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  version: z.string().optional(),
  /** A JSON Schema. */
  input: jsonSchema,
  steps: z.array(z.object({ name: z.string(), kind: z.enum(['step', 'each', 'loop', 'outside']) })),
});

export type OfferedAction = z.infer<typeof offeredActionSchema>;
export type TaskView = z.infer<typeof taskViewSchema>;
export type StepView = z.infer<typeof stepViewSchema>;
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export type TypeView = z.infer<typeof typeViewSchema>;

export interface Page {
  limit: number;
  cursor?: string;
}
