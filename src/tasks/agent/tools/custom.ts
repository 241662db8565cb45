// Tools that users add.
import { z } from 'zod';
import type { StepContext } from '../../../steps/define/context.ts';
import { act, type Call, look, record, type Tool } from '../tool.ts';
import { withVersions } from '../versions.ts';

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

const asResult = (value: unknown) => ({ text: (typeof value === 'string' ? value : JSON.stringify(value)) || 'Done.' });

function check({ name, description, input, run }: AgentTool): void {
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

export function adopt(custom: AgentTool): Tool {
  check(custom);
  const { name, description, readOnly, approval, ifUnknown } = custom;
  const invoke = async (input: unknown, { turn }: Call, key: string) => {
    const { id, home, signal, log, exec, progress } = turn.context;
    const locate: ToolContext['locate'] = async (path, purpose) => (await turn.workspace.locate(path, purpose)).real;
    const context = { id, home, signal, log, exec, progress, key, locate, workspace: turn.workspace.root };
    return asResult(await custom.run(input, context));
  };

  return {
    ...{ name, description, readOnly, approval, input: custom.input, data: true },
    run(input, call) {
      const { context, workspace } = call.turn;
      if (readOnly) return look(call, () => invoke(input, call, `${context.id}/${context.step}/${call.name}`));
      return act(call, (key) => withVersions(workspace, () => invoke(input, call, key)), {
        payload: name,
        ifUnknown:
          typeof ifUnknown === 'function'
            ? async (unknown) => {
                const found = await ifUnknown(unknown);
                return found && { result: await record(call, async () => asResult(found.result)) };
              }
            : ifUnknown,
      });
    },
  };
}
