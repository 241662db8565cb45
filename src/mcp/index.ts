import { type Configured, configured } from '../base/configured.ts';
import type { McpServer } from '../steps/define/mcp-port.ts';
import type { McpConfig } from './config.ts';
import type { Connection } from './connection.ts';

function openServer(home: string, name: string, config: McpConfig): McpServer {
  const connections = new Map<string, Connection>();
  const connectionOf = async (task: string): Promise<Connection> => {
    // The SDK is heavy, and most tasks use no MCP server.
    const { Connection } = await import('./connection.ts');
    const connection = connections.get(task) ?? new Connection(home, name, config, () => connections.delete(task));
    connections.set(task, connection);
    return connection;
  };
  return {
    name,
    tools: async (request) => (await connectionOf(request.task)).tools(request),
    call: async (tool, input, request) => (await connectionOf(request.task)).call(tool, input, request),
    close: (task) => connections.get(task)?.close(),
  };
}

export function createMcpServers(home: string, config: Record<string, McpConfig> = {}): Configured<McpServer> {
  const servers = Object.entries(config).map(([name, entry]) => [name, openServer(home, name, entry)] as const);
  return configured('mcp', 'MCP server', Object.fromEntries(servers), (_name, server) => server);
}
