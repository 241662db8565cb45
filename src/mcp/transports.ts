// The two ways to reach an MCP server. Neither keeps this process alive while no request is under way.
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../base/errors.ts';
import { launch, type Program } from '../base/launch.ts';
import { dispatcherFor } from '../base/proxy.ts';
import type { McpConfig } from './config.ts';

const STDERR_KEPT = 4000;

/** The SDK's own would leave a server running after kill -9, where it could still act on a call that is in doubt. */
export class ProgramTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** How the program ended, with the last that it printed. */
  fate: string | undefined;
  #program: Program | undefined;

  constructor(
    private readonly home: string,
    private readonly config: McpConfig,
  ) {}

  async start(): Promise<void> {
    const { command = '', args = [], env } = this.config;
    this.#program = await launch(command, args, {
      cwd: this.home,
      env: { ...getDefaultEnvironment(), ...env },
      stdin: 'pipe',
    });
    const { child, output, stop, unref } = this.#program;
    const [stdout, stderr] = output;
    const lines = new ReadBuffer();
    let said = '';
    const end = (how: string): void => {
      if (this.fate) return;
      this.fate = `${how}${said.trim() && `: ${said.trim()}`}`;
      void stop(0);
      this.onclose?.();
    };
    child.on('error', (error) => end(`could not be started (${error.message})`));
    const closed = Promise.all(output.map((pipe) => new Promise((resolve) => pipe?.on('close', resolve))));
    child.on('exit', (code, signal) => {
      void stop(0);
      void closed.then(() => end(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
    stderr?.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-STDERR_KEPT);
    });
    stdout?.on('data', (chunk: Buffer) => {
      try {
        lines.append(chunk);
      } catch (error) {
        return end(`sent too much (${messageOf(error)})`);
      }
      for (;;) {
        try {
          const message = lines.readMessage();
          if (!message) return;
          this.onmessage?.(message);
        } catch {
          // Many servers also print banners and logs here.
        }
      }
    });
    for (const pipe of [child.stdin, ...output]) pipe?.on('error', () => {});
    unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#program?.child.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    await this.#program?.stop(0);
  }
}

export async function httpTransport(url: string, headers: McpConfig['headers']): Promise<Transport> {
  const [{ fetch }, dispatcher] = await Promise.all([import('undici'), dispatcherFor(url)]);
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    async fetch(address, init) {
      const sent = new Headers(init?.headers);
      // The standing stream carries only what a server says unasked, which nothing here listens to.
      if (init?.method === 'GET' && !sent.has('last-event-id')) return new Response(null, { status: 405 });
      // Following a redirect would hand the headers to an address that nobody configured.
      const options = { ...(init as object), headers: [...sent], redirect: 'manual' as const, dispatcher };
      return (await fetch(address, options)) as unknown as Response;
    },
  });
}
