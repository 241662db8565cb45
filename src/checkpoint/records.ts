// What a journal holds. These shapes are stored: add optional fields and new kinds, and change none.
import { z } from 'zod';

export const FORMAT = 2;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Unchecked, because it always comes from JSON.parse, and z.json() leaves a dangling $ref in OpenAPI. */
export const jsonSchema = z.unknown() as z.ZodType<Json, Json>;

export const idSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$/,
    'Use 1 to 80 letters, digits, dots, dashes or underscores, starting with a letter or digit',
  );

export const phaseSchema = z.enum(['queued', 'working', 'waiting', 'blocked', 'paused', 'done', 'failed', 'cancelled']);
export const healthSchema = z.enum(['ok', 'stalled', 'overdue']);
export const reasonSchema = z.enum([
  'question',
  'event',
  'effect-unknown',
  'effect-outdated',
  'evidence',
  'code-changed',
  'crash-loop',
  'no-progress',
  'damaged',
]);
export type Phase = z.infer<typeof phaseSchema>;
export type Health = z.infer<typeof healthSchema>;
export type Reason = z.infer<typeof reasonSchema>;

export const evidenceSchema = z.union([
  z.object({
    file: z.string(),
    sha256: z.string(),
    /** Size, mtime, ctime and inode when it was hashed. While they match, it is not hashed again. */
    stat: z.string().optional(),
    /** `written` by writeFile; `editable` likewise, with a person's edits welcome. */
    origin: z.enum(['written', 'editable']).optional(),
    /** The step read the file before it wrote it, so it cannot write it again from nothing. */
    amends: z.boolean().optional(),
  }),
  z.object({ folder: z.string(), count: z.number(), files: z.array(z.string()).optional() }),
  z.object({ gone: z.string() }),
  z.object({ fact: z.string(), value: jsonSchema, at: z.string(), until: z.string().optional() }),
]);
export type Evidence = z.infer<typeof evidenceSchema>;

export const planItemSchema = z.object({
  content: z.string(),
  status: z.enum(['pending', 'in_progress', 'completed']),
});
export type PlanItem = z.infer<typeof planItemSchema>;

const text = z.string();
const maybeText = text.optional();
const flag = z.boolean().optional();
const evidence = z.array(evidenceSchema).optional();
/** The paths and hashes of what a step had read by then; with `readOn`, since the last of its records that has any. */
const reads = { read: z.array(z.tuple([text, text])).optional(), readOn: flag };
/** Of a wait for the first of several events. */
const events = z.array(text).optional();
const step = { step: text };
const named = { step: text, name: text };
const kind = <Kind extends string, Shape extends z.ZodRawShape>(t: Kind, shape: Shape) =>
  z.object({ t: z.literal(t), ...shape });

/** Times inside records are milliseconds since 1970. A value that may be large is always called `result`. */
export const recordSchema = z.discriminatedUnion('t', [
  kind('created', {
    format: z.number(),
    id: text,
    type: text,
    version: maybeText,
    goal: text,
    input: jsonSchema,
    /** The random value that effect keys derive from. */
    seed: text,
    /** A hash of the request, to tell a repeat of it from a conflict. */
    request: text,
    requestKey: maybeText,
    /** The user who started it. */
    by: maybeText,
    priority: z.number(),
    stallAfter: z.number().optional(),
    concurrencyKey: maybeText,
    schedule: maybeText,
    slot: maybeText,
    parent: maybeText,
    tags: z.array(text).optional(),
    startAt: z.number().optional(),
    deadline: z.number().optional(),
    /** The id and seed of the task that it was forked from, then of the one that that was forked from, and so on. */
    sources: z.array(z.tuple([text, text])).optional(),
  }),
  /** The records up to here are copies. `children` and `blocks` are those that the source had had. */
  kind('forked', { from: text, at: text, children: z.array(text), blocks: z.number() }),
  /** Its `startAt` has come. */
  kind('begun', {}),
  /** It passed its deadline, and was at `step`. */
  kind('expired', { step: text, message: text }),
  /** A person has asked it to go on past its deadline. */
  kind('lifted', {}),
  kind('phase', { phase: phaseSchema, from: maybeText, result: jsonSchema.optional() }),
  kind('health', { health: healthSchema }),
  /** `override`: it finished a step in place of an answer to its question. */
  kind('action', { action: text, step: maybeText, by: maybeText, note: maybeText, request: maybeText, override: flag }),
  kind('control', { to: z.enum(['paused', 'running', 'cancelled']), undo: flag }),
  /** Precedes the first record of this format in a task that was made in an older one, so that older releases stop. */
  kind('format', { format: z.number() }),
  /** Whether the code has an `undo` or a `finally`, for a cancel that comes when the code cannot be run. */
  kind('declared', { cleanup: z.boolean() }),
  /** From here on, only what undoes steps and what `finally` declares is run. */
  kind('ending', { outcome: z.enum(['done', 'failed', 'cancelled']), undo: z.boolean() }),
  kind('adopted', { version: maybeText }),
  kind('checked', { steps: z.number(), restart: flag }),
  kind('told', { key: text }),
  kind('event', { name: text, result: jsonSchema }),
  kind('added', { steps: z.array(text), before: maybeText, instructions: z.array(z.tuple([text, text])).optional() }),

  /** The step waits for room in a shared limit, or with no `limit`, no longer does. It has none before `until`. */
  kind('limited', { ...step, limit: maybeText, until: z.number().optional() }),
  kind('started', { ...step, item: maybeText }),
  kind('done', {
    ...step,
    result: jsonSchema,
    evidence,
    summary: maybeText,
    item: maybeText,
    how: z.enum(['hand', 'skipped', 'tolerated']).optional(),
    /** Events that ended a wait but lost a race, so that the step never saw them. They go back in the queue. */
    unread: z.array(text).optional(),
  }),
  /** An `uncounted` failure uses up no retry. */
  kind('failed', { ...step, message: text, retryAt: z.number().optional(), uncounted: flag }),
  /** An `uncounted` interruption was another task's doing, and the step goes on with the same attempt. */
  kind('interrupted', { ...step, why: text, crash: flag, uncounted: flag }),
  kind('parked', { ...step, open: z.array(text) }),
  kind('woke', step),
  kind('retried', step),
  /** An unfinished step of a task that is being undone waits for nothing more. */
  kind('stopped', step),
  kind('reopened', {
    ...step,
    why: text,
    /** `needs`: what it was given changed. `evidence`, `person`: from scratch. `output`: it keeps what it recorded. */
    cause: z.enum(['needs', 'evidence', 'person', 'output']),
    effects: flag,
  }),
  kind('dropped', { ...step, why: text }),
  /** An `each` or a `loop` is complete, and `print` is a hash of what it yields. */
  kind('closed', { ...step, print: text }),
  /** Stale evidence that stays as it is, or, with no `why`, that holds again. */
  kind('stale', { ...step, why: maybeText }),
  kind('accepted', { ...step, evidence: z.array(evidenceSchema), why: text, item: maybeText }),

  kind('checkpoint', { ...named, result: jsonSchema, evidence }),
  /** `payload` is a hash; with none, `read` stands in for it. `shown` tells a person what is being sent. */
  kind('intent', {
    ...named,
    key: text,
    payload: maybeText,
    shown: maybeText,
    ...reads,
    ask: flag,
    once: maybeText,
  }),
  /**
   * `payload` is given when a person keeps an outdated effect: from then on it stands for that payload.
   * `from` names the step and the item for which it was sent, when that item has moved in its list.
   */
  kind('effect', {
    ...named,
    result: jsonSchema,
    evidence,
    payload: maybeText,
    from: z.tuple([text, text]).optional(),
  }),
  kind('unsent', { ...named, newKey: flag }),
  kind('rejected', { ...named, message: text }),
  /** Committed before the rename, so after a crash the file holds either `sha256` or `over`. */
  kind('writing', { ...step, file: text, sha256: text, over: maybeText }),
  /** The step changed the file by its own means, or, with no hash, removed it. */
  kind('touched', { ...step, file: text, sha256: maybeText, byHand: flag }),
  /** A person's verdict on their edit of a written file. */
  kind('edit', { ...step, file: text, sha256: text, keep: z.boolean() }),
  kind('wait', {
    ...named,
    on: z.enum(['question', 'event', 'sleep', 'child', 'once']),
    /** What the wait is bound to: a hash of the question, the child's id, the `once` name. */
    subject: maybeText,
    /** The task that has the `once`. */
    owner: maybeText,
    events,
    ...reads,
    until: z.number().optional(),
    otherwise: z.object({ value: jsonSchema }).optional(),
  }),
  kind('ended', {
    ...named,
    result: jsonSchema.optional(),
    event: flag,
    failed: flag,
    cancelled: flag,
    /** The cancelled child may have had effects, so it is replaced only if a person asks for those again. */
    acted: flag,
    /** What a child that did not finish had shown. */
    details: z.record(z.string(), jsonSchema).optional(),
    why: maybeText,
    /** The hash of the file that the question showed, when it was answered. */
    shown: maybeText,
  }),
  kind('blocked', {
    ...step,
    id: text,
    reason: reasonSchema,
    /** The wait, effect or file that it is about. */
    name: maybeText,
    events,
    who: text,
    what: text,
    until: z.number(),
    schema: jsonSchema.optional(),
    /** What an answer must surely fit. `schema` is for people and forms, and may be stricter than the step's own. */
    accepts: jsonSchema.optional(),
    /** The hash of the new payload, or of the edited file. */
    found: maybeText,
    only: z.array(text).optional(),
    quorum: z.number().optional(),
    /** What an answer is bound to, and one hash of those files when it was asked. */
    files: z.array(text).optional(),
    seen: maybeText,
    /** The file that the question shows, and where in `what` an excerpt of it begins. */
    file: maybeText,
    fileAt: z.number().optional(),
  }),
  /** A user said true to a question that has a quorum. */
  kind('voted', { ...step, id: text, by: text }),
  /** The question's files have changed, so its votes are void. */
  kind('revised', { ...step, id: text, seen: text }),
  kind('unblocked', { id: text }),

  kind('progress', { ...step, note: maybeText }),
  kind('remark', { ...step, text }),
  kind('plan', { ...step, items: z.array(planItemSchema) }),
  kind('shown', { name: text, result: jsonSchema }),
]);
export type JournalRecord = z.infer<typeof recordSchema>;
export type RecordOf<Kind extends JournalRecord['t']> = Extract<JournalRecord, { t: Kind }>;

/** Records that are stored together or not at all. `seq` counts from 1, with no gaps. */
export const commitSchema = z.object({ seq: z.number(), at: text, records: z.array(recordSchema) });
export type Commit = z.infer<typeof commitSchema>;
