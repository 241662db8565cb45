// The built-in type `agent`: a turn is a step, a model call a checkpoint, and a tool with a side effect an effect.
// Every runner loads this file at its start, so what a turn needs is loaded by the first turn.
import { posix } from 'node:path';
import type { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import type { PrepareContext, TaskType } from '../../steps/define/definition.ts';
import { task } from '../../steps/define/task.ts';
import { type Input, inputSchema } from './input.ts';
import { checkOpenings, checkOptions, probeSandbox, type SandboxOptions, type SandboxProbe } from './sandbox.ts';
import { type Conclusion, START, type State } from './state.ts';
import { type AgentTool, BUILT_IN_NAMES, checkTool } from './tool-definition.ts';

export { type AgentTool, type ToolContext, tool } from './tool-definition.ts';

export interface AgentOptions {
  /** The type's name. By default `agent`, which replaces the built-in type. */
  name?: string;
  /** Offered beside the built-in tools. */
  tools?: readonly AgentTool[];
  /** A section of the system message. */
  instructions?: string;
  /** What to open in the sandbox. False does without it, so that each command waits for a person. */
  sandbox?: boolean | SandboxOptions;
}

function prepare(input: Input, context: PrepareContext, tools: readonly string[], sandbox: SandboxOptions): Input {
  const { models, repos, mcp, goal } = context;
  const servers = [...new Set(input.mcp)].map((name) => mcp.get(name).name);
  if (input.repo !== undefined) repos.get(input.repo);
  checkOpenings(sandbox, context);
  const model = models.get(input.model);
  if (!goal) throw new Fatal('An agent needs a goal. Give "goal" beside "type", or --goal on the command line.');
  const names = [...tools, ...servers];
  const unknown = [...(input.tools ?? []), ...input.approve].find(
    (name) => !names.includes(name) && !servers.some((server) => name.startsWith(`${server}__`)),
  );
  if (unknown !== undefined)
    throw new Fatal(
      `There is no tool ${JSON.stringify(unknown)}. Use ${[...names, ...servers.map((server) => `${server}__<tool>`)].join(', ')}.`,
    );
  const outside = input.verify?.files?.find((path) =>
    /^(\/|(\.\.|materials|\.agent)(\/|$))/.test(posix.normalize(path)),
  );
  if (outside) throw new Fatal(`verify.files: the agent cannot write ${outside}. Give paths within its workspace.`);
  if (input.budget?.cost && !model.priced) {
    throw new Fatal(`budget.cost needs a price. Add "price" to the model "${model.name}" in stepledger.config.json.`);
  }
  return { ...input, model: model.name, ...(input.mcp && { mcp: servers }) };
}

function describeTurn({ again, done }: { again?: State; done?: unknown }): string {
  if (!again?.round) return (done as Conclusion | undefined)?.summary ?? '';
  const { calls, results } = again.round;
  const describe = ({ name, input }: (typeof calls)[number], index: number): string => {
    const { path, pattern, command } = Object(input);
    const subject = String(path ?? pattern ?? command ?? '').slice(0, 40);
    return [name, subject, results[index]?.error && '(failed)'].filter(Boolean).join(' ');
  };
  return calls.map(describe).join(', ') || 'no tool used';
}

/** Makes an agent type. */
export function agent(options: AgentOptions = {}): TaskType<z.input<typeof inputSchema>, Conclusion> {
  const { name: type = 'agent', tools = [], instructions } = options;
  const sandbox = typeof options.sandbox === 'object' ? options.sandbox : {};
  checkOptions(sandbox);
  tools.forEach(checkTool);
  const names = [...BUILT_IN_NAMES, ...tools.map(({ name }) => name)];
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw new TypeError(`Two tools are named "${twice}". Rename yours.`);

  let probe: Promise<SandboxProbe> | undefined;
  const sandboxed = async (): Promise<boolean> => {
    if (options.sandbox !== false) probe ??= probeSandbox();
    return (await probe)?.available ?? false;
  };

  return task(type, {
    description: 'A configured model plans, uses tools and finishes a goal',
    input: inputSchema,
    evidenceIn: ['materials', 'out'],
    prepare: (input, context) => prepare(input, context, names, sandbox),
  }).loop<'turn', State, Conclusion>(
    'turn',
    // Redoing an old turn would rewrite the conversation, so the model is told what changed instead.
    {
      start: START,
      max: 1_000_000,
      ifStale: 'keep',
      keepAnswers: true,
      summary: (result) => describeTurn(result).replace(/\s+/g, ' ').slice(0, 160),
    },
    async (context) => (await import('./turn.ts')).runTurn(context, { type, tools, instructions, sandbox, sandboxed }),
  );
}

export default agent();
