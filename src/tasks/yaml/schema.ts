// What a task file in YAML may say. Editors get it as a JSON Schema.
import { z } from 'zod';
import { durationSchema } from '../../base/duration-schema.ts';

const text = z.union([z.string(), z.number(), z.boolean()], 'Expected text').transform(String);
const filled = text.pipe(z.string().regex(/\S/, 'It is empty'));
const count = (least: number) =>
  z
    .union([z.int(), z.string().regex(/^\d+$/, 'Expected a whole number').transform(Number)], 'Expected a whole number')
    .pipe(z.int().min(least));
const flag = z.boolean('Expected true or false');
const duration = z.string('Expected a duration with its unit, such as 30s or 2h').pipe(durationSchema);
const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.union([z.array(item), item.transform((one) => [one])], 'Expected one, or a list');

/** Its unknown keys are refused with the names of the known ones. */
const mapping = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      `${issue.code === 'unrecognized_keys' ? 'No such key. The keys here are' : 'Expected keys, out of'} ${Object.keys(shape).join(', ')}`,
  });

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and underscores');
const surroundings = {
  env: z.record(variableName, text).optional().describe('More variables. A value may use others, as in ./bin:$PATH'),
  cwd: filled.optional().describe('The folder of commands, from the home'),
};
const repeatable = flag.optional().describe('Running it twice does no harm, so it needs no person after a crash');

const sendSchema = mapping({
  channel: filled.describe('A name under "channels" in the config'),
  text: filled,
  title: filled.optional(),
});

const common = {
  name: filled.describe('Later steps get its result as $RESULT_<NAME>'),
  run: filled.optional().describe('A script for sh -e. Its result is the last 64 KiB of its output'),
  send: sendSchema.optional().describe('A message to send'),
  repeatable,
  retries: count(0).optional().describe('How often a failure is tried again. For run, 0 unless given'),
  backoff: duration.optional().describe('The wait before the first retry. It doubles'),
  timeout: duration.optional().describe('How long one attempt may take'),
  limit: filled.optional().describe('A name under "limits" in the config'),
  summary: text.optional().describe('What the ledger says of the finished step'),
  ...surroundings,
};

const stepSchema = mapping({
  ...common,
  ask: filled.optional().describe('A question for a person'),
  sleep: duration.optional().describe('How long to wait'),
  if: filled.optional().describe('An earlier step or an input, or "not" and one. The step runs only if that is true'),
  needs: oneOrMore(filled).optional().describe('The steps that come first. By default all earlier ones'),
  each: z
    .union([z.array(text), filled], 'Expected a name, a glob or a list')
    .optional()
    .describe("Once for each $ITEM: an earlier step's lines, a list input, the files of a glob, or a list"),
  concurrency: count(1).optional().describe('How many items run at once'),
  tolerate: z
    .union([count(0), z.string().regex(/^\d+(\.\d+)?%$/)], 'Expected a number of items, or a share such as 5%')
    .optional()
    .describe('How many items may fail, or a share such as 5%'),
  reads: oneOrMore(filled).optional().describe('Files, folders or globs that it depends on, from the home'),
  makes: oneOrMore(filled).optional().describe('Files, folders or globs that it leaves, from the home'),
  ifStale: z.enum(['redo', 'ask', 'keep']).optional().describe('What to do when those files have changed'),
  undo: z
    .union(
      [filled.transform((run) => ({ run, repeatable: false })), mapping({ run: filled, repeatable })],
      'Expected a script',
    )
    .optional()
    .describe('A script that takes the step back. It gets $RESULT'),
  answer: z
    .union(
      [z.enum(['boolean', 'string', 'number']), z.array(text).min(1)],
      'Expected boolean, string, number or a list of choices',
    )
    .optional()
    .describe('What kind of answer fits. By default boolean'),
  who: filled.optional().describe('Who is asked'),
  only: oneOrMore(filled).optional().describe('The users who may answer'),
  quorum: count(1).optional().describe('How many different users must say true'),
  file: filled.optional().describe('A file in out/ or materials/ to show after the question. An edit asks again'),
  within: duration.optional().describe('When the answer is overdue'),
  otherwise: z.union([z.string(), z.number(), z.boolean()]).optional().describe('The answer if none comes in time'),
});

const finalSchema = mapping(common);

const inputSchema = mapping({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array', 'object']).optional(),
  default: z.unknown().optional(),
  description: text.optional(),
  required: flag.optional(),
});

const scheduleSchema = mapping({
  cron: filled.describe('Five fields, or six with seconds first'),
  timezone: filled.optional().describe("An IANA name; by default the daemon's"),
  catchUp: z.enum(['latest', 'none', 'all']).optional().describe('Which slots run after downtime'),
  overlap: z.enum(['skip', 'queue', 'allow']).optional().describe('What a slot does while the last run works'),
  paused: flag.optional(),
  input: z.record(z.string(), z.unknown()).optional(),
});

export const taskFileSchema = mapping({
  goal: filled.optional().describe('What a task is for. It may use $INPUT_<NAME>'),
  description: text.optional(),
  input: z
    .record(z.string().regex(/^[A-Za-z][\w-]*$/, 'Use letters, digits, dashes and underscores'), inputSchema.nullable())
    .optional()
    .describe('What a task takes. Commands get each as $INPUT_<NAME>'),
  schedule: z
    .union(
      [filled.transform((cron): z.output<typeof scheduleSchema> => ({ cron })), scheduleSchema],
      'Expected a cron pattern',
    )
    .optional()
    .describe('When tasks start by themselves'),
  steps: z.array(stepSchema, 'Expected a list, with a dash before each step').min(1, 'There is no step'),
  finally: z
    .union(
      [filled.transform((run): z.output<typeof finalSchema>[] => [{ name: 'finally', run }]), z.array(finalSchema)],
      'Expected a script, or a list of steps',
    )
    .optional()
    .describe('Runs when the task ends in any way, with $STEPLEDGER_OUTCOME'),
  undoOn: oneOrMore(z.enum(['cancel', 'failure']))
    .optional()
    .describe('When steps are undone. By default on cancel'),
  version: text.optional().describe('Raise it to hold tasks that were begun on an older file'),
  stallAfter: duration.optional().describe('How long with no output or finished step counts as stalled'),
  concurrency: count(1).optional().describe('How many tasks of this type work at once'),
  isolate: flag.optional().describe('Gives each task a runner of its own'),
  evidenceIn: oneOrMore(filled).optional().describe('The folders that evidence given by hand may be in'),
  ...surroundings,
}).meta({ title: 'A stepledger task' });

export type TaskFile = z.output<typeof taskFileSchema>;
export type Step = z.output<typeof stepSchema>;

/** Where in the file something is. */
export type Path = PropertyKey[];

export class Mistake extends Error {
  constructor(
    readonly path: Path,
    message: string,
  ) {
    super(message);
  }
}

export const jsonSchemaOfTaskFiles = (): object => z.toJSONSchema(taskFileSchema, { io: 'input', target: 'draft-7' });
