import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { createMcpServer } from './tools.ts';

/** A server for each request, and no sessions, so that a client goes on unaware after the daemon restarts. */
export async function serveMcp(request: FastifyRequest, reply: FastifyReply, message: unknown): Promise<void> {
  const { authorization } = request.headers;
  const server = createMcpServer(async ({ headers, ...call }) => {
    const answer = await request.server.inject({
      ...call,
      headers: { ...headers, ...(authorization && { authorization }) },
    });
    return { status: answer.statusCode, text: answer.body, headers: answer.headers };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  await server.connect(transport);
  const response = reply.hijack().raw;
  response.once('close', () => void server.close());
  for (const [name, value] of Object.entries(reply.getHeaders())) response.setHeader(name, value as string);
  // As on every route, the body is JSON whatever the request says, and so is the reply. The SDK reads either list.
  const assumed = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  Object.assign(request.raw.headers, assumed);
  request.raw.rawHeaders = Object.entries(request.raw.headers).flatMap(([name, value]) => [name, String(value)]);
  await transport.handleRequest(request.raw, response, message);
}
