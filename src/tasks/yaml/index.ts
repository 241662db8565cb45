// A task file in YAML, as a type that is built with the public step API.
import { basename } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { idSchema } from '../../checkpoint/records.ts';
import type { TaskType } from '../../steps/define/definition.ts';
import { task } from '../../steps/define/task.ts';
import { listItems, runStep, undoStep } from './bodies.ts';
import { checkTaskFile, needsOf } from './check.ts';
import { inputSchemaOf } from './inputs.ts';
import { faultAt, readTaskFile } from './read.ts';
import { Mistake, type Path, type Step, type TaskFile } from './schema.ts';
import { type Context, expand, inputVariables } from './variables.ts';

/** A chain whose steps are known only at run time. */
type Chain = TaskType &
  Record<'step' | 'each' | 'finally', (name: string, options: object, run: (context: Context) => unknown) => Chain>;

const given = (options: object): object =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** A command keeps its own time, so that it has ended by the time the task says so. */
const basicsOf = ({ run, undo, retries, backoff, timeout, limit, summary }: Step): object => ({
  ...{ backoff, limit, summary },
  retries: retries ?? ((run ?? undo) && 0),
  timeout: run === undefined ? timeout : undefined,
});

function addStep(chain: Chain, file: TaskFile, step: Step): Chain {
  const { name, ifStale, concurrency, tolerate } = step;
  const needs = needsOf(file, step);
  const undo = step.undo && ((context: Parameters<typeof undoStep>[2]) => undoStep(file, step, context));
  const leftOut = step.if &&
    step.summary === undefined && {
      summary: (result: unknown) => (result === null ? `left out by "if: ${step.if}"` : ''),
    };
  const options = { ...basicsOf(step), ...leftOut, needs, ifStale, undo };
  const body = (context: Context): unknown => runStep(file, step, context);
  if (step.each === undefined) return chain.step(name, given(options), body);
  const over = `${name}:items`;
  return chain
    .step(over, given({ needs, retries: 0 }), (context) => listItems(file, step, context))
    .each(name, given({ ...options, over, concurrency, tolerate }), body);
}

function compile(name: string, file: TaskFile): TaskType {
  const { goal, input: _input, steps: _steps, finally: _finals, env: _env, cwd: _cwd, ...options } = file;
  const input = inputSchemaOf(file);
  const [issue] = (file.schedule && input.safeParse(file.schedule.input ?? {}).error?.issues) ?? [];
  if (issue)
    throw new Mistake(['schedule', 'input', ...issue.path], `Its runs need an input that fits: ${issue.message}`);
  const goalOf = goal && { goal: (values: Record<string, unknown>) => expand(goal, inputVariables(file, values)) };
  let chain = task(name, { ...options, ...goalOf, input }) as unknown as Chain;
  const add = (path: Path, longer: () => Chain): void => {
    try {
      chain = longer();
    } catch (error) {
      throw new Mistake(path, messageOf(error));
    }
  };
  for (const [index, step] of file.steps.entries()) add(['steps', index], () => addStep(chain, file, step));
  for (const [index, step] of (file.finally ?? []).entries()) {
    add(['finally', index], () =>
      chain.finally(step.name, given(basicsOf(step)), (context) => runStep(file, step, context)),
    );
  }
  // Reading the definition checks the steps together.
  add(['steps'], () => chain.definition && chain);
  return chain;
}

const wording = ({ path, message }: Mistake): string => {
  const keys = path.slice(path.findLastIndex((key) => typeof key === 'number' && key !== path.at(-1)) + 1);
  return `${keys.filter((key) => typeof key === 'string').join('.')}: ${message}`;
};

/** Undefined, after a warning, if the file declares no task. What it throws has the `line` of the mistake. */
export function typeInYaml(
  path: string,
  source: string,
  warn: (text: string) => void,
): { type: TaskType; scheduleLines: Record<string, number> } | undefined {
  const read = readTaskFile(source);
  if (!read) return void warn(`${path} has no "steps", and is passed over. Start its name with _ if it is not a task.`);
  const name = idSchema.safeParse(basename(path).replace(/\.\w+$/, ''));
  if (name.error) throw faultAt(1, `Its name is that of the type. ${name.error.issues[0]?.message}`);
  try {
    const file = read.parse();
    checkTaskFile(file, (doubt) => warn(`${path}:${read.lineOf(doubt.path)}: ${wording(doubt)}.`));
    const lines = Object.keys(file.schedule ?? {}).map((key) => [key, read.lineOf(['schedule', key])]);
    return { type: compile(name.data, file), scheduleLines: Object.fromEntries(lines) };
  } catch (error) {
    throw error instanceof Mistake ? faultAt(read.lineOf(error.path), wording(error)) : error;
  }
}
