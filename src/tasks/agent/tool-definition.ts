// A tool as users declare it.
import { z } from 'zod';
import type { StepContext } from '../../steps/define/context.ts';

/** Known without loading the tools. turn.ts has one for each. */
export const BUILT_IN_NAMES = [
  ...['todo_write', 'read_file', 'write_file', 'edit_file', 'glob', 'grep'],
  ...['shell', 'run_code', 'note', 'ask_user', 'delegate', 'finish'],
];

export interface ToolContext extends Pick<StepContext, 'id' | 'home' | 'signal' | 'log' | 'exec' | 'progress'> {
  /** The same whenever this call is tried again, and different for every other call. */
  key: string;
  /** The absolute path of the task's workspace. */
  workspace: string;
  /** The absolute path for one that the model gave. Throws if the built-in tools would refuse it. */
  locate(path: string, purpose?: 'read' | 'write'): Promise<string>;
}

export interface AgentTool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes nothing: it runs beside other reads, and again after a crash. Any other tool is an effect. */
  readOnly?: boolean;
  /** Each call waits for a person. */
  approval?: boolean;
  /** As for `effect`: what to do if the daemon died during a call. By default, `ask`. */
  ifUnknown?:
    | 'ask'
    | 'resend'
    | ((call: { key: string }) => Promise<{ result: unknown } | null> | { result: unknown } | null);
  /** The model gets what it returns, as text or JSON, or the message of what it throws. */
  run(input: Input, context: ToolContext): unknown;
}

/** Declares a tool, with `run`'s argument typed by the schema. */
export const tool = <Input>(definition: AgentTool<Input>): AgentTool<Input> => definition;

export function checkTool({ name, description, input, run }: AgentTool): void {
  const refuse = (what: string): never => {
    throw new TypeError(`The tool ${JSON.stringify(name)} needs ${what}.`);
  };
  if (!/^[\w-]{1,64}$/.test(name ?? '')) refuse('a name of 1 to 64 letters, digits, dashes or underscores');
  if (!description) refuse('a description, which is all that tells the model when to use it');
  if (typeof run !== 'function') refuse('a run function');
  const schema =
    input instanceof z.ZodType ? z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) : undefined;
  if (schema?.type !== 'object') refuse('a z.object(…) as its input');
}
