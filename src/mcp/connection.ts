// One task's connection to one MCP server.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { type CallToolResult, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { formatDuration } from '../base/duration.ts';
import { messageOf } from '../base/errors.ts';
import { redactor, secretsIn } from '../base/headers.ts';
import { packageVersion } from '../base/package.ts';
import type { McpRequest, McpTool } from '../steps/define/mcp-port.ts';
import type { McpConfig } from './config.ts';
import { httpTransport, ProgramTransport } from './transports.ts';

const IDLE = 600_000;
/** However short the limit on a call, a program needs time to start. */
const LEAST_START = 15_000;
const LONGEST_TIMER = 2 ** 31 - 1;
const MOST_TOOLS = 1000;
/** Other variables hold paths and the like, and hiding those would garble what the tools return. */
const SECRET_NAME = /key|token|secret|pass|auth|credential|(url|uri|dsn)$/i;

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return part.uri;
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
    return `[${part.type === 'resource' ? part.resource.uri : part.mimeType}, which cannot be shown as text]`;
  });
  return parts.join('\n') || (structuredContent ? JSON.stringify(structuredContent) : 'Done.');
}

export class Connection {
  readonly #client = new Client({ name: 'stepledger', version: packageVersion() });
  readonly #program: ProgramTransport | undefined;
  readonly #redact: (text: string) => string;
  #ready: Promise<void> | undefined;
  #idle: NodeJS.Timeout | undefined;
  #busy = 0;
  #closed = false;

  constructor(
    home: string,
    private readonly name: string,
    private readonly config: McpConfig,
    private readonly onClose: () => void,
  ) {
    const { url, headers, env = {} } = config;
    this.#program = url ? undefined : new ProgramTransport(home, config);
    this.#redact = redactor([
      ...secretsIn(headers),
      ...(url ? new URL(url).searchParams.values() : []),
      ...Object.entries(env).flatMap(([variable, value]) => (SECRET_NAME.test(variable) ? value : [])),
    ]);
    this.#client.onclose = () => this.close();
    // The SDK would go on waiting for a reply whose stream has broken.
    this.#client.onerror = ({ message }) => message.startsWith('SSE stream disconnected') && this.close();
  }

  tools(request: McpRequest): Promise<McpTool[]> {
    return this.#ask(request, '', async (options) => {
      const all: McpTool[] = [];
      for (let cursor: string | undefined, pages = 0; pages === 0 || cursor; pages++) {
        const page = await this.#client.listTools({ cursor }, options);
        for (const { name, description, title, inputSchema } of page.tools) {
          const { $schema: _dialect, ...input } = JSON.parse(JSON.stringify({ properties: {}, ...inputSchema }));
          const readOnly = this.config.readOnly?.includes(name) ?? false;
          all.push({ name, description: this.#redact(description ?? title ?? name), input, readOnly });
        }
        if (Math.max(all.length, pages) > MOST_TOOLS) throw new Error(`it lists over ${MOST_TOOLS} tools`);
        cursor = page.nextCursor;
      }
      return all;
    });
  }

  call(name: string, input: Record<string, unknown>, request: McpRequest): Promise<{ text: string; error: boolean }> {
    const doubt = this.config.readOnly?.includes(name)
      ? ''
      : '\nThe call may have been carried out. Look before you repeat it.';
    return this.#ask(request, doubt, async (options) => {
      const result = (await this.#client.callTool({ name, arguments: input }, undefined, options)) as CallToolResult;
      return { text: this.#redact(textOf(result)), error: result.isError ?? false };
    });
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#idle);
    this.onClose();
    this.#client.close().catch(() => {});
  }

  async #connect(options: { signal: AbortSignal; timeout: number }): Promise<void> {
    const { url = '', headers } = this.config;
    await this.#client.connect(this.#program ?? (await httpTransport(url, headers)), options);
  }

  /** `doubt` ends the error of a request that was sent and never answered. */
  async #ask<T>(
    request: McpRequest,
    doubt: string,
    send: (options: { signal: AbortSignal; timeout: number }) => Promise<T>,
  ): Promise<T> {
    const limit = Math.min(request.timeout, LONGEST_TIMER);
    // The SDK never stops listening to a signal, and would cancel requests that ended long before.
    const own = new AbortController();
    const abort = (): void => own.abort(request.signal.reason);
    request.signal.throwIfAborted();
    request.signal.addEventListener('abort', abort);
    clearTimeout(this.#idle);
    this.#busy++;
    let timeout = Math.max(limit, LEAST_START);
    let sent = false;
    try {
      this.#ready ??= this.#connect({ signal: own.signal, timeout });
      await this.#ready;
      [timeout, sent] = [limit, true];
      return await send({ signal: own.signal, timeout });
    } catch (error) {
      const code = error instanceof McpError ? error.code : undefined;
      const answered = sent && code !== undefined && code !== ErrorCode.RequestTimeout && !this.#closed;
      const why =
        code === ErrorCode.RequestTimeout
          ? `gave no answer in ${formatDuration(timeout)}`
          : (this.#program?.fate ?? `failed: ${messageOf(error)}`);
      if (!answered) this.close();
      request.signal.throwIfAborted();
      throw new Error(this.#redact(`The MCP server "${this.name}" ${why}${sent && !answered ? doubt : ''}`));
    } finally {
      request.signal.removeEventListener('abort', abort);
      if (--this.#busy === 0 && !this.#closed) this.#idle = setTimeout(() => this.close(), IDLE).unref();
    }
  }
}
