// Task files may be plain JavaScript, so what the types forbid is refused here too, when the file loads.
import { z } from 'zod';
import { durationSchema } from '../../base/duration-schema.ts';
import { idSchema } from '../../checkpoint/records.ts';
import { UNDO } from '../../checkpoint/task-state.ts';
import type { StepDefinition, TaskDefinition } from './definition.ts';

const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
const duration = z.union([durationSchema, z.number().min(0)], 'Expected a duration, such as 30s or 2h');
const positive = z.int().min(1);

const isAllowance = (value: unknown): boolean =>
  typeof value === 'string'
    ? /^\d+(\.\d+)?%$/.test(value) && Number.parseFloat(value) <= 100
    : typeof value === 'number' && value >= 0 && Math.floor(value) === value;

const shared = z.strictObject({
  needs: z.array(z.string()),
  retries: z.union([z.int().min(0), z.literal(Number.POSITIVE_INFINITY)]),
  backoff: duration,
  timeout: duration,
  limit: z.string().min(1),
  verify: callable,
  ifStale: z.enum(['redo', 'ask', 'keep']),
  keepAnswers: z.boolean(),
  summary: z.union([z.string(), callable]),
  when: callable,
  wakeWhen: callable,
  undo: callable,
});
const optional = shared.partial();

const OPTIONS = {
  step: optional,
  each: optional.extend({
    over: z.union([z.string(), callable], "Expected an earlier step's name, or a function of the input"),
    key: callable.optional(),
    tolerate: z.custom(isAllowance, "Expected a number of items, or a share such as '5%'").optional(),
    concurrency: z.union([positive, z.literal(Number.POSITIVE_INFINITY)]).optional(),
  }),
  loop: optional.extend({
    start: z.unknown().optional(),
    max: z.union([positive, z.literal(Number.POSITIVE_INFINITY)]).optional(),
  }),
  outside: optional.omit({ undo: true }).extend({ steps: callable }),
  finally: optional.pick({ retries: true, backoff: true, timeout: true, limit: true, summary: true }),
};

const typeSchema = z.strictObject({
  name: idSchema,
  input: z.custom((value) => typeof (value as z.ZodType)?.safeParseAsync === 'function', 'Expected a zod schema'),
  steps: z.unknown(),
  finals: z.unknown().optional(),
  undoOn: z.array(z.enum(['cancel', 'failure'])).optional(),
  description: z.string().optional(),
  schedule: z.looseObject({ cron: z.string() }).optional(),
  goal: z.union([z.string(), callable]).optional(),
  prepare: callable.optional(),
  version: z.union([z.string(), z.number()]).optional(),
  stallAfter: duration.optional(),
  evidenceIn: z.array(z.string().min(1)).min(1).optional(),
  concurrency: positive.optional(),
  concurrencyKey: callable.optional(),
  isolate: z.boolean().optional(),
});

function demand(schema: z.ZodType, value: unknown, where: string): void {
  const issue = schema.safeParse(value).error?.issues[0];
  if (issue) throw new TypeError(`${where}: ${issue.path.length ? `${issue.path.join('.')}: ` : ''}${issue.message}`);
}

export function checkStep(
  type: string,
  kind: keyof typeof OPTIONS,
  name: string,
  options: unknown,
  run: unknown,
): StepDefinition {
  const where = `Step ${JSON.stringify(name)} of task type "${type}"`;
  if (typeof name !== 'string' || !/^[^[\]#]{1,200}$/.test(name)) {
    throw new TypeError(`${where}: a name is 1 to 200 characters, without [, ] or #, which mark items and turns`);
  }
  if (kind !== 'outside' && typeof run !== 'function') throw new TypeError(`${where}: its body must be a function`);
  demand(OPTIONS[kind], options, where);
  return { ...(options as object), kind: kind === 'finally' ? 'step' : kind, name, run } as StepDefinition;
}

export function checkType(definition: TaskDefinition): TaskDefinition {
  const where = `Task type ${JSON.stringify(definition.name)}`;
  demand(typeSchema, definition, where);
  const earlier = new Set<string>();
  const all = [...definition.steps, ...(definition.finals ?? [])];
  const cleansUp = definition.finals !== undefined || all.some(({ undo }) => undo);
  for (const step of all) {
    if (cleansUp && step.name.startsWith(UNDO))
      throw new TypeError(`${where}: "${UNDO}" marks the undoing of a step. Rename "${step.name}".`);
    if (earlier.has(step.name)) throw new TypeError(`${where} has two steps named "${step.name}". Rename one.`);
    const list = step.kind === 'each' && typeof step.over === 'string' ? [step.over] : [];
    const unknown = [...(step.needs ?? []), ...list].find((need) => !earlier.has(need));
    if (unknown !== undefined) {
      const known = [...earlier].slice(-20).join(', ') || 'none';
      throw new TypeError(
        `${where}: step "${step.name}" needs "${unknown}", which is no earlier step (those are: ${known})`,
      );
    }
    earlier.add(step.name);
  }
  if (definition.steps.filter((step) => step.kind === 'outside').length > 1) {
    throw new TypeError(`${where} calls outside() twice. Put all of the worker's steps in one list.`);
  }
  return definition;
}
