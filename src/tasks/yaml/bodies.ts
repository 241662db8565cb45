// What each kind of step does.
import { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { conditionOf, sourceOf } from './check.ts';
import { type Command, RESULT_BYTES, runCommand } from './command.ts';
import { filesMatching, makeFolders, recordFiles } from './files.ts';
import type { Step, TaskFile } from './schema.ts';
import { type Context, expand, resultText, textOf, type Variables, variableOf, variablesOf } from './variables.ts';

const FALSE = /^(|false|no|0|\[\])$/i;
const ANSWERS = { boolean: z.boolean(), string: z.string(), number: z.number() };

function valueNamed(file: TaskFile, step: Step, name: string, { input, results }: Context): unknown {
  const source = sourceOf(file, step, name);
  return source && ('step' in source ? resultText(results[name]) : input[name]);
}

function isWanted(file: TaskFile, step: Step, context: Context): boolean {
  if (step.if === undefined) return true;
  const { name, wanted } = conditionOf(step.if);
  return FALSE.test(textOf(valueNamed(file, step, name, context))) !== wanted;
}

const commandOf = (file: TaskFile, step: Step, script: Pick<Command, 'run' | 'repeatable'>): Command => ({
  ...script,
  timeout: step.timeout,
  cwd: step.cwd ?? file.cwd,
  env: { ...file.env, ...step.env },
});

/** For texts and paths. The daemon's own variables stay out, since a question or a message is stored and shown. */
function withEnv(file: TaskFile, step: Step, variables: Variables): Variables {
  const all = { ...variables };
  for (const [name, value] of Object.entries({ ...file.env, ...step.env })) all[name] = expand(value, all);
  return all;
}

export async function runStep(file: TaskFile, step: Step, context: Context): Promise<unknown> {
  if (!isWanted(file, step, context)) return null;
  const { run, ask, send, sleep, repeatable, reads = [], makes = [] } = step;
  const variables = variablesOf(file, context);
  const all = withEnv(file, step, variables);
  await recordFiles(context, reads, all, (path) => `It reads ${path}, which is missing`);
  if (ask !== undefined) {
    const { answer = 'boolean', who, within, otherwise, only, quorum } = step;
    const shown = step.file && expand(step.file, all);
    const schema: z.ZodType = Array.isArray(answer) ? z.enum(answer) : ANSWERS[answer];
    return context.ask('ask', {
      what: expand(ask, all),
      answer: schema,
      who,
      within,
      otherwise,
      only,
      quorum,
      file: shown,
    });
  }
  if (send) {
    await context.send('send', send.channel, {
      text: expand(send.text, all),
      ...(send.title && { title: expand(send.title, all) }),
    });
    return true;
  }
  if (run === undefined) return context.sleep('sleep', sleep ?? 0).then(() => true);
  makeFolders(context, makes, all);
  const result = await runCommand(context, commandOf(file, step, { run, repeatable }), variables);
  const remedy = repeatable
    ? ''
    : '. It is not repeatable: put the file there and retry, or redo the step with --effects';
  await recordFiles(context, makes, all, (path) => `The command has run, and ${path} is missing${remedy}`);
  return result;
}

export async function undoStep(
  file: TaskFile,
  step: Step,
  context: Context & { result: unknown; effects: Record<string, unknown> },
): Promise<unknown> {
  const result = context.result ?? context.effects.run;
  // A step that `if` left out has ended with null, and has done nothing.
  if (!step.undo || (result === undefined && Object.keys(context.effects).length === 0)) return null;
  const own = { RESULT: textOf(result), [variableOf('RESULT', step.name)]: textOf(result) };
  return runCommand(context, commandOf(file, step, step.undo), { ...variablesOf(file, context), ...own });
}

/** Made once, and with no evidence, so that a command may move or delete the files that it is given. */
export async function listItems(file: TaskFile, step: Step, context: Context): Promise<unknown[]> {
  const { each = [] } = step;
  if (!isWanted(file, step, context)) return [];
  const variables = withEnv(file, step, variablesOf(file, context));
  if (typeof each === 'string' && !sourceOf(file, step, each)) return filesMatching(context.home, each, variables);
  const list =
    typeof each === 'string'
      ? (valueNamed(file, step, each, context) ?? [])
      : each.map((item) => expand(item, variables));
  // A result that was cut has lost its first lines. Trimming leaves it a little short of the limit.
  const results = typeof each === 'string' && typeof list === 'string' ? [context.results[each]].flat() : [];
  if (results.some((result) => Buffer.byteLength(textOf(result)) > RESULT_BYTES - 1024)) {
    throw new Fatal(`"${each}" printed over 63 KiB, too much for a list. Have it write files, and give each a glob`);
  }
  const items = Array.isArray(list)
    ? list
    : String(list)
        .split(/\r?\n/)
        .filter((line) => line.trim());
  const seen = new Set<unknown>();
  const twice = items.find((item) => seen.size === seen.add(item).size);
  if (twice !== undefined)
    throw new Fatal(`The list has "${clip(textOf(twice), 200)}" twice. Each item must be there once`);
  return items;
}
