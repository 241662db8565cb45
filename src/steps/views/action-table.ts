// Every action on a task, defined once. HTTP, the command line, MCP and the page present this table.
import { z } from 'zod';
import { durationSchema } from '../../base/duration-schema.ts';
import type { Permission } from '../../base/roles.ts';
import { jsonSchema } from '../../checkpoint/records.ts';
import { workerStepSchema } from '../define/worker-step.ts';

const signed = {
  by: z
    .string()
    .max(200)
    .optional()
    .describe('Who is acting, for the history. A user’s own name is taken in its place'),
  note: z.string().max(2000).optional().describe('Why, for the history'),
};
const step = z.string().min(1).describe("The step's name, as the ledger shows it");
const target = {
  step: step.optional(),
  block: z.string().min(1).optional().describe('The id of an entry in `blocked`; needed when a step has several'),
};
const result = jsonSchema.optional().describe('The result to record, as JSON');
const digest = z
  .string()
  .max(200)
  .optional()
  .describe("The question's digest when it was read. If the question or its files have changed since, this is refused");
const effectName = z.string().min(1).max(200).describe("The effect's name within its step");
const evidence = z
  .array(
    z.union(
      [
        z.strictObject({ file: z.string().min(1), sha256: z.string().optional() }),
        z.strictObject({ folder: z.string().min(1) }),
        z.strictObject({ gone: z.string().min(1) }),
        z.strictObject({ fact: z.string().min(1), value: jsonSchema.optional(), validFor: durationSchema.optional() }),
      ],
      'Expected { file }, { folder }, { gone } or { fact, value, validFor }',
    ),
  )
  .max(10_000)
  .optional()
  .describe('What shows that it is done: { file }, { folder }, { gone } or { fact, value, validFor }');

/** `example` is the command's arguments after the task's id; `needs`, what the caller's role must allow. */
const action = <Shape extends z.ZodRawShape>(
  summary: string,
  shape: Shape,
  example = '',
  needs: Permission = 'admin',
) => ({
  summary,
  body: z.strictObject({ ...shape, ...signed }),
  example,
  needs,
});

/**
 * Each is `POST /tasks/:id/<name>` and `stepledger <name> <id> --<field> <value>`. The one exception is `event`,
 * whose route is `POST /tasks/:id/events/:name`, with the value as its whole body.
 */
export const ACTIONS = {
  pause: action('Let running steps finish, and start no more', {}),
  resume: action('Go on after a pause, or with code that has changed', {}),
  cancel: action('Stop the task and its children for good', {
    undo: z.boolean().optional().describe('False leaves what the steps have done as it is'),
  }),
  retry: action('Try failed, crashing or circling steps again', { step: step.optional() }),
  refresh: action('Check the evidence, and redo what no longer holds', {}, '', 'work'),
  answer: action(
    'Answer a question',
    {
      ...target,
      value: jsonSchema.refine((value) => value !== undefined, 'Give the answer').describe('The answer, as JSON'),
      digest,
    },
    '--block b1 --value true',
    'answer',
  ),
  event: action(
    'Send an event to the task',
    {
      name: z.string().min(1).max(200).describe("The event's name"),
      value: jsonSchema.optional().describe('Its body, as JSON'),
    },
    `--name paid --value '{"amount":40}'`,
  ),
  resolve: action(
    'Say whether an effect happened',
    { ...target, happened: z.boolean().describe('True keeps the effect as done; false runs it'), result },
    '--block b1 --happened true',
  ),
  complete: action(
    'Record a step as done by hand, or accept its evidence as it is',
    { step, result, evidence, summary: z.string().max(200).optional().describe('One line for the ledger'), digest },
    `--step build --evidence '[{"file":"out/app.zip"}]'`,
    'work',
  ),
  skip: action('Go on without a step', { step, result }, '--step publish'),
  redo: action(
    'Do a step again',
    { step, effects: z.boolean().optional().describe('Run its effects again too, under new keys') },
    '--step write',
  ),
  heartbeat: action('Say that the worker is still at it', { step: step.optional() }, '--note "half way"', 'work'),
  add: action(
    "Add steps to a worker's list",
    {
      steps: z.array(workerStepSchema).min(1).max(10_000).describe('Each a name, or { name, instructions }'),
      before: step.optional().describe('The step that they go before; by default they go last'),
    },
    `--steps '["sign","upload"]'`,
    'work',
  ),
  block: action(
    'Report that the worker needs a person; `answer` ends it',
    {
      step: step.optional(),
      who: z.string().trim().min(1).max(200).optional().describe('Who is needed'),
      what: z.string().trim().min(1).describe('What is needed'),
      until: z
        .union([z.iso.datetime({ offset: true }), durationSchema])
        .optional()
        .describe('A time, or a duration from now'),
    },
    '--who ops --what "Needs the signing key" --until 2d',
    'work',
  ),
  claim: action(
    'Commit the intent of an effect and get its key, before acting',
    {
      step: step.optional(),
      name: effectName,
      ifUnknown: z.enum(['ask', 'resend']).optional().describe('What a second claim of an unconfirmed effect does'),
    },
    '--name announce',
    'work',
  ),
  confirm: action(
    'Record that a claimed effect happened',
    {
      step: step.optional(),
      name: effectName,
      key: z.string().optional().describe('The key that `claim` gave'),
      result,
    },
    '--name announce',
    'work',
  ),
} as const;

export type ActionName = keyof typeof ACTIONS;
export type ActionBody<Name extends ActionName> = z.infer<(typeof ACTIONS)[Name]['body']>;
export const ACTION_NAMES = Object.keys(ACTIONS) as ActionName[];
