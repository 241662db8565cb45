// The ledger: what state.json holds, and what the API builds on.
import { z } from 'zod';
import { evidenceSchema, healthSchema, jsonSchema, phaseSchema, reasonSchema } from '../records.ts';

export const doneEntrySchema = z.object({
  step: z.string(),
  at: z.string(),
  summary: z.string().optional(),
  evidence: z.array(evidenceSchema),
  /** How many further pieces of evidence `GET /tasks/:id/steps` has. */
  moreEvidence: z.number().optional(),
  how: z.enum(['hand', 'skipped', 'tolerated']).optional(),
  stale: z.string().optional(),
  undone: z.boolean().optional(),
});

const blockedEntrySchema = z.object({
  id: z.string(),
  step: z.string(),
  reason: reasonSchema,
  /** The question, event, effect or file that it is about. */
  name: z.string().optional(),
  /** Set if any of several events ends it. */
  events: z.array(z.string()).optional(),
  who: z.string(),
  what: z.string(),
  since: z.string(),
  until: z.string(),
  how: z.string(),
  /** The JSON Schema that an answer must fit. */
  schema: jsonSchema.optional(),
  /** The users who may answer, and how many must say true. */
  only: z.array(z.string()).optional(),
  quorum: z.number().optional(),
  /** Those who have said true, and those of `only` who have not. */
  votes: z.array(z.object({ by: z.string(), at: z.string() })).optional(),
  awaited: z.array(z.string()).optional(),
});

/** An entry of `blocked` as the API has it. A question's says what an answer is bound to. */
export const openBlockSchema = blockedEntrySchema.extend({
  /** Of the question and its `files`, as they stand. An answer that has another is refused. */
  digest: z.string().optional(),
  files: z.array(z.string()).optional(),
  /** The file that it shows. From `fileAt` on, `what` is that file's text as it stands. */
  file: z.string().optional(),
  fileAt: z.number().optional(),
  /** `what` is not whole. */
  cut: z.boolean().optional(),
});

/** A step that goes on by itself. */
const waitingEntrySchema = z.object({
  step: z.string(),
  on: z.enum(['start', 'sleep', 'retry', 'child', 'once', 'limit', 'worker', 'runner', 'daemon']),
  what: z.string(),
  until: z.string().optional(),
  /** The task that has the `once`. */
  task: z.string().optional(),
});

export const ledgerSchema = z.object({
  format: z.number(),
  id: z.string(),
  type: z.string(),
  goal: z.string(),
  phase: phaseSchema,
  health: healthSchema,
  done: z.array(doneEntrySchema),
  pending: z.array(z.string()),
  blocked: z.array(blockedEntrySchema),
  waiting: z.array(waitingEntrySchema),
  next: z.string().nullable(),
  /** For a worker: those of the next ten steps that have any. */
  instructions: z.array(z.object({ step: z.string(), instructions: z.string() })).optional(),
  counts: z.object({ done: z.number(), pending: z.number(), tolerated: z.number().optional() }),
  /** The first few items whose failure was tolerated. */
  tolerated: z.array(z.object({ step: z.string(), message: z.string() })).optional(),
  error: z.object({ step: z.string(), message: z.string() }).optional(),
  /** How it is to end once its cleanup is through, and whether the undoing of a step has begun. */
  ending: z.object({ outcome: z.enum(['done', 'failed', 'cancelled']), undone: z.boolean() }).optional(),
  /** The latest `progress()` note of a step that is still under way. */
  progress: z.string().optional(),
  priority: z.number(),
  schedule: z.string().optional(),
  slot: z.string().optional(),
  parent: z.string().optional(),
  forkedFrom: z.string().optional(),
  tags: z.array(z.string()).optional(),
  startAt: z.string().optional(),
  /** When it fails, unless it has ended by then. */
  deadline: z.string().optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
});

/** A row of a list. */
export const summarySchema = ledgerSchema.omit({ done: true, pending: true, instructions: true });

/** What lets a scheduler find the task without reading its journal. */
export const cueSchema = z.object({
  /** It has steps to run, and so wants a slot. */
  runnable: z.boolean(),
  /** When it next needs a look, slot or no slot. */
  wakeAt: z.number().nullable(),
  /** At most `limit` tasks of one lane hold a slot at once. */
  lane: z.object({ name: z.string(), limit: z.number() }).optional(),
  /** A hash of its type's version and step names when it was last looked at. */
  code: z.string(),
});

export type DoneEntry = z.infer<typeof doneEntrySchema>;
export type BlockedEntry = z.infer<typeof blockedEntrySchema>;
export type OpenBlock = z.infer<typeof openBlockSchema>;
export type WaitingEntry = z.infer<typeof waitingEntrySchema>;
export type Ledger = z.infer<typeof ledgerSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type Cue = z.infer<typeof cueSchema>;

export function summaryOf({
  done: _done,
  pending: _pending,
  instructions: _instructions,
  ...summary
}: Ledger): Summary {
  return summary;
}
