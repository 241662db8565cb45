import type { IncomingMessage } from 'node:http';
import { basename, dirname } from 'node:path';
import type { FastifyReply } from 'fastify';
import { Refusal } from '../base/errors.ts';
import { checkPreconditions, names } from './preconditions.ts';

/** Sends a file, with its media type, ranges and conditional requests. `extra` may depend on the media type. */
export async function sendFile(
  reply: FastifyReply,
  file: string,
  etag: string,
  extra: (type: string) => Record<string, string>,
): Promise<FastifyReply> {
  const { default: send } = await import('@fastify/send');
  const { 'if-match': match, 'if-none-match': noneMatch, ...asked } = reply.request.headers;
  // The library knows only its own tags, of size and time, so the conditions on ours are settled here.
  checkPreconditions({ 'if-match': match }, basename(file), etag);
  reply.header('etag', etag);
  if (noneMatch !== undefined && names(noneMatch, etag)) return reply.code(304).send();
  if (noneMatch !== undefined) delete asked['if-modified-since'];
  if (asked['if-range'] === etag) delete asked['if-range'];
  const { type, statusCode, headers, stream } = await send(
    { method: reply.request.method, headers: asked } as IncomingMessage,
    `/${encodeURIComponent(basename(file))}`,
    {
      root: dirname(file),
      dotfiles: 'allow',
      index: false,
      etag: false,
      cacheControl: false,
    },
  );
  if (type !== 'file') {
    if (headers['Content-Range']) reply.header('content-range', headers['Content-Range']);
    const status = type === 'error' ? statusCode : 404;
    throw new Refusal(
      status,
      `${basename(file)} cannot be sent as asked`,
      'Ask for the whole file, or list the folder.',
    );
  }
  return reply
    .code(statusCode)
    .headers({ ...headers, ...extra(headers['Content-Type'] ?? '') })
    .send(stream);
}
