// The built-in type `agent`: a turn is a step, a model call a checkpoint, and a tool with a side effect an effect.
import { posix } from 'node:path';
import type { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import type { PrepareContext, TaskType } from '../../steps/define/definition.ts';
import { task } from '../../steps/define/task.ts';
import { type Input, inputSchema } from './input.ts';
import { probeSandbox, type SandboxProbe } from './sandbox.ts';
import { type Conclusion, START, type State } from './state.ts';
import type { Tool } from './tool.ts';
import { runCodeTool, shellTool } from './tools/commands.ts';
import { type AgentTool, adopt } from './tools/custom.ts';
import { globTool, grepTool, readFileTool } from './tools/read.ts';
import { askUserTool, delegateTool, finishTool, todoWriteTool } from './tools/steer.ts';
import { editFileTool, noteTool, writeFileTool } from './tools/write.ts';
import { runTurn } from './turn.ts';

export { type AgentTool, type ToolContext, tool } from './tools/custom.ts';

export interface AgentOptions {
  /** The type's name. By default `agent`, which replaces the built-in type. */
  name?: string;
  /** Offered beside the built-in tools. */
  tools?: readonly AgentTool[];
  /** A section of the system message. */
  instructions?: string;
  /** False does without bubblewrap, so that each command waits for a person and can then reach the network. */
  sandbox?: boolean;
}

const BUILT_IN = [
  ...[todoWriteTool, readFileTool, writeFileTool, editFileTool, globTool, grepTool],
  ...[shellTool, runCodeTool, noteTool, askUserTool, delegateTool, finishTool],
];

function prepare(input: Input, { models, goal }: PrepareContext, tools: readonly Tool[]): Input {
  const model = models.get(input.model);
  if (!goal) throw new Fatal('An agent needs a goal. Give "goal" beside "type", or --goal on the command line.');
  const names = tools.map(({ name }) => name);
  const unknown = [...(input.tools ?? []), ...input.approve].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Fatal(`There is no tool ${JSON.stringify(unknown)}. Use ${names.join(', ')}.`);
  const outside = input.verify?.files?.find((path) =>
    /^(\/|(\.\.|materials|\.agent)(\/|$))/.test(posix.normalize(path)),
  );
  if (outside) throw new Fatal(`verify.files: the agent cannot write ${outside}. Give paths within its workspace.`);
  if (input.budget?.cost && !model.priced) {
    throw new Fatal(`budget.cost needs a price. Add "price" to the model "${model.name}" in stepledger.config.json.`);
  }
  return { ...input, model: model.name };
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
  const { name: type = 'agent', instructions, sandbox = true } = options;
  const tools = [...BUILT_IN, ...(options.tools ?? []).map(adopt)];
  const twice = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (twice) throw new TypeError(`Two tools are named "${twice.name}". Rename yours.`);

  let probe: Promise<SandboxProbe> | undefined;
  const sandboxed = async (): Promise<boolean> => {
    if (sandbox) probe ??= probeSandbox();
    return (await probe)?.available ?? false;
  };

  return task(type, {
    description: 'A configured model plans, uses tools and finishes a goal',
    input: inputSchema,
    evidenceIn: ['materials', 'out'],
    prepare: (input, context) => prepare(input, context, tools),
  }).loop<'turn', State, Conclusion>(
    'turn',
    // Redoing an old turn would rewrite the conversation, so the model is told what changed instead.
    {
      start: START,
      max: 1_000_000,
      ifStale: 'keep',
      summary: (result) => describeTurn(result).replace(/\s+/g, ' ').slice(0, 160),
    },
    (context) => runTurn(context, { type, tools, instructions, sandboxed }),
  );
}

export default agent();
