// What the engine tells about a task.
import { z } from 'zod';
import { doneEntrySchema, ledgerSchema, openBlockSchema } from '../../checkpoint/ledger/schema.ts';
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
  blocked: z.array(openBlockSchema),
  input: jsonSchema,
  /** Null until the task is done. */
  result: jsonSchema,
  /** The last three finished steps, oldest first. A result is included if it is small. */
  recent: z.array(doneEntrySchema.extend({ result: jsonSchema.optional() })),
  actions: z.array(offeredActionSchema),
  running: z.array(z.string()),
  /** The first 100 steps that have failed, if there are others than the one in `error`. */
  failures: z.array(z.object({ step: z.string(), message: z.string() })).optional(),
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
        block: z.string().optional(),
        what: z.string(),
        answer: jsonSchema.optional(),
        at: z.string(),
        by: z.string().optional(),
        /** Those who said true, of a quorum. */
        votes: z.array(z.string()).optional(),
        note: z.string().optional(),
        why: z.string().optional(),
      }),
    )
    .optional(),
  /** One for each tracker that mirrors it. */
  issues: z.array(z.object({ tracker: z.string(), id: z.string(), url: z.string() })).optional(),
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

export const stepStatusSchema = z.enum(['pending', 'running', 'waiting', 'blocked', 'failed', 'done', 'skipped']);

export const stepViewSchema = z.object({
  step: z.string(),
  status: stepStatusSchema,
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
      /** When it was begun. */
      at: z.string().optional(),
      /** What it sends, for as long as its outcome is not known. */
      shown: z.string().optional(),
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
  /** The action finished a step in place of an answer to its question. */
  override: z.boolean().optional(),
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
  /** The steps that a cancel takes back, if there are any. */
  undoes: z.array(z.string()).optional(),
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

export interface StepQuery extends Page {
  step?: string;
  status?: StepView['status'][];
  /** Words that are all in the step's name, summary or error. */
  search?: string;
}

/** A file that a step wrote, with the hashes of what the task itself may have left there. */
export interface WrittenFile {
  file: string;
  step: string;
  own: string[];
}
