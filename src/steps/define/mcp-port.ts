// What steps know of MCP servers. src/mcp/ implements it.
import type { Json } from '../../checkpoint/records.ts';

/** `input` is a JSON Schema. `readOnly` is the config's word, not the server's. */
export type McpTool = { name: string; description: string; input: Json; readOnly: boolean };

export interface McpRequest {
  /** Each task has a connection of its own, opened when it is needed, so that one's trouble is no other's. */
  task: string;
  signal: AbortSignal;
  /** Milliseconds to wait for the answer. A server that takes longer is stopped. */
  timeout: number;
}

/** Its calls throw if the server cannot be reached, dies or hangs. The next one connects anew. */
export interface McpServer {
  readonly name: string;
  tools(request: McpRequest): Promise<McpTool[]>;
  call(tool: string, input: Record<string, unknown>, request: McpRequest): Promise<{ text: string; error: boolean }>;
  /** Ends the task's connection, as ten idle minutes also do. */
  close(task: string): void;
}
