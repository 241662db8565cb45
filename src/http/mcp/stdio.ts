import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageOf } from '../../base/errors.ts';
import { exactInput } from './exact-input.ts';
import { createMcpServer } from './tools.ts';

export interface StdioOptions {
  /** The daemon's URL. It is asked at each call, since the daemon may have started or moved since the last. */
  locate(): Promise<string>;
  token?: string;
}

/** Serves MCP on this process's standard input and output, and resolves when the input has ended. */
export async function serveMcpOnStdio({ locate, token }: StdioOptions): Promise<void> {
  const underWay = new Set<Promise<unknown>>();

  const callDaemon: Parameters<typeof createMcpServer>[0] = async ({ url, headers, ...init }, signal) => {
    const daemon = (await locate()).replace(/\/+$/, '');
    try {
      const authorised = { ...headers, ...(token && { authorization: `Bearer ${token}` }) };
      const response = await fetch(daemon + url, { ...init, headers: authorised, signal, redirect: 'manual' });
      return { status: response.status, text: await response.text(), headers: Object.fromEntries(response.headers) };
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? 'the request could not be sent');
      throw new Error(
        `The daemon did not reply (${cause}). Start it with \`stepledger serve\`, ` +
          'and read the task before repeating this call, which may have been recorded.',
      );
    }
  };

  const server = createMcpServer((request, signal) => {
    const call = callDaemon(request, signal).finally(() => underWay.delete(call));
    underWay.add(call);
    return call;
  });
  const input = exactInput(process.stdin, (message) => transport.send(message));
  const transport: StdioServerTransport = new StdioServerTransport(input);
  const ended = once(input, 'end');
  await server.connect(transport);
  await ended;
  // A script may pipe in its calls and close the input at once; they still get their replies.
  await nextTurn();
  await Promise.allSettled(underWay);
  await nextTurn();
  await server.close();
}
