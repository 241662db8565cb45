// The listening socket. It is taken before any step runs, and fastify is loaded only after steps have resumed.
import { once } from 'node:events';
import { createServer, type RequestListener, STATUS_CODES } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { codeOf, messageOf, Refusal } from '../base/errors.ts';
import { PROBLEM_TYPE, problemOf } from './problem.ts';

export interface Port {
  /** Where this machine reaches it. */
  url: string;
  /** Requests wait until this is called. */
  serve(handler: RequestListener): void;
  /** Lets replies that are under way finish, but doesn't wait for a client that has stopped reading or sending. */
  close(): Promise<void>;
}

const PORT_REMEDIES: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop the program that has it, or choose another with --port (0 picks a free one).',
  EACCES: 'this user may not use the port. Choose one above 1023 with --port.',
  EADDRNOTAVAIL: 'this machine has no such address. Give --host one of its own, such as 127.0.0.1.',
};

/** For requests that Node cannot parse, which never reach a route. */
function refuseOnSocket(error: Error, socket: Socket): void {
  // As in Node's own handler: nothing may be written into the middle of a reply.
  const replying = (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent;
  if (!socket.writable || replying) return void socket.destroy();
  const known: Record<string, Refusal> = {
    HPE_HEADER_OVERFLOW: new Refusal(431, 'The address and headers are over the limit of 16 KiB', 'Shorten them.'),
    ERR_HTTP_REQUEST_TIMEOUT: new Refusal(408, 'The request did not arrive within a minute', 'Send it again.'),
  };
  const refusal =
    known[codeOf(error) ?? ''] ??
    new Refusal(400, `The request is not valid HTTP: ${error.message}`, 'Use http://, and percent-encode the address.');
  const body = JSON.stringify(problemOf(refusal));
  const head = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\nconnection: close\r\ncontent-type: ${PROBLEM_TYPE}`;
  socket.end(`${head}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, () => socket.destroy());
}

const shown = (name: string): string => (name.includes(':') ? `[${name}]` : name);

export async function takePort(host: string, port: number): Promise<Port> {
  const early: Parameters<RequestListener>[] = [];
  let handle: RequestListener = (...call) => early.push(call);
  const server = createServer({ requestTimeout: 60_000, keepAliveTimeout: 72_000 }, (request, response) =>
    handle(request, response),
  );
  server.on('clientError', (error, socket) => refuseOnSocket(error, socket as Socket));
  try {
    const name = host.toLowerCase() === 'localhost' ? '127.0.0.1' : host.replace(/^\[(.*)\]$/, '$1');
    await once(server.listen({ host: name, port, backlog: 2048 }), 'listening');
  } catch (error) {
    const why = PORT_REMEDIES[codeOf(error) ?? ''] ?? `${messageOf(error)}. Check --host and --port.`;
    throw new Error(`Cannot listen on ${shown(host)}:${port}: ${why}`);
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : shown(bound.address)}:${bound.port}`,
    serve(handler) {
      handle = handler;
      for (const call of early.splice(0)) handler(...call);
    },
    async close() {
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const deadline = setTimeout(() => server.closeAllConnections(), early.length > 0 ? 0 : 1000);
      await new Promise((closed) => server.close(closed));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
