// The tools of MCP servers, named <server>__<tool>.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { parseDuration } from '../../../base/duration.ts';
import { Fatal, messageOf } from '../../../base/errors.ts';
import type { McpRequest, McpTool } from '../../../steps/define/mcp-port.ts';
import { remarkOnce } from '../model-call.ts';
import type { Context, State, Turn } from '../state.ts';
import { act, look, type Tool } from '../tool.ts';
import { withVersions } from '../versions.ts';

/** Vendors take only these characters, and 64 of them. The hash keeps apart names that would become one. */
function nameOf(server: string, tool: string): string {
  const whole = `${server}__${tool}`;
  if (/^[\w-]{1,64}$/.test(whole)) return whole;
  return `${whole.replace(/[^\w-]/g, '_').slice(0, 57)}_${createHash('sha256').update(whole).digest('hex').slice(0, 6)}`;
}

const requestOf = ({ id, signal, input }: Context): McpRequest => ({
  task: id,
  signal,
  timeout: parseDuration(input.commandTimeout),
});

function toolOf(server: string, { name, description, input: schema, readOnly }: McpTool, approval: boolean): Tool {
  return {
    ...{ name: nameOf(server, name), description, schema, readOnly, approval, data: true },
    // The server judges them by its own schema.
    input: z.looseObject({}),
    run(input, call) {
      const { context, workspace } = call.turn;
      const invoke = () => context.mcp.get(server).call(name, input as Record<string, unknown>, requestOf(context));
      return readOnly
        ? look(call, invoke)
        : act(call, () => withVersions(workspace, invoke), { payload: [name, input] });
    },
  };
}

/**
 * A server's tools are listed once, so that requests keep their prefix. One that cannot list them is a trouble that the
 * model is told of, and is asked again at the next turn. `listed` is set if this turn has learnt of more.
 */
export async function mcpTools(turn: Turn): Promise<{ tools: Tool[]; troubles: string[]; listed?: State['mcp'] }> {
  const { context } = turn;
  const { mcp: servers = [], approve, tools: wanted } = context.input;
  const known = context.state.mcpAt ? context.earlier(context.state.mcpAt).mcp : undefined;
  const lists = new Map(Object.entries(known ?? {}));
  const before = lists.size;
  const troubles: string[] = [];
  for (const server of servers.filter((name) => !lists.has(name))) {
    const list = () => context.mcp.get(server).tools(requestOf(context));
    const found = await context.checkpoint(`mcp-${server}`, () =>
      list().catch((error) => {
        context.signal.throwIfAborted();
        return context.models.redact(messageOf(error));
      }),
    );
    if (typeof found !== 'string') lists.set(server, found);
    else troubles.push(found);
    if (typeof found === 'string' && context.turn === 1) await remarkOnce(turn, `mcp-${server}-failed`, found);
  }

  const tools = servers.flatMap((server) => {
    const all = lists.get(server)?.map((each) => toolOf(server, each, approve.includes(server)));
    const named = (names: string[] = []) => names.filter((name) => name.startsWith(`${server}__`));
    // A slip in `approve` must not let a call run unasked.
    const unknown =
      all && named([...approve, ...(wanted ?? [])]).find((name) => !all.some((each) => each.name === name));
    if (unknown)
      throw new Fatal(
        `There is no tool "${unknown}". Start again with one of ${all.map(({ name }) => name).join(', ')}.`,
      );
    return (all ?? []).filter(({ name }) => !named(wanted).length || wanted?.includes(name));
  });
  return { tools, troubles, ...(lists.size > before && { listed: Object.fromEntries(lists) }) };
}
