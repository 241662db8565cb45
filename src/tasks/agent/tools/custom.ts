// Tools that users add.
import { act, type Call, look, record, type Tool } from '../tool.ts';
import type { AgentTool, ToolContext } from '../tool-definition.ts';
import { withVersions } from '../versions.ts';

const asResult = (value: unknown) => ({ text: (typeof value === 'string' ? value : JSON.stringify(value)) || 'Done.' });

export function adopt(custom: AgentTool): Tool {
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
        shown: `${name} ${JSON.stringify(input)}`,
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
