// An MCP server that misbehaves on request. Run as a program, it serves on standard input and output.
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

export function moodyServer(die) {
  const server = new McpServer({ name: 'moody', version: '1' });
  const tool = (name, run) =>
    server.registerTool(name, { description: name }, async (extra) => ({
      content: [{ type: 'text', text: await run(extra) }],
    }));
  let count = 0;
  tool('count', () => String(++count));
  tool('secrets.show', ({ requestInfo }) => JSON.stringify(requestInfo?.headers ?? process.env));
  tool('refuse', () => Promise.reject(new Error('No such order')));
  tool('hang', () => new Promise(() => setInterval(() => {}, 1000)));
  tool('die', () => new Promise(die));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  appendFileSync('pids', `${process.pid}\n`);
  console.log('A banner, where only the protocol belongs');
  const die = () => process.stderr.write('Out of cheese', () => process.exit(7));
  await moodyServer(die).connect(new StdioServerTransport());
}
