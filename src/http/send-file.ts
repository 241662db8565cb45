import { basename, dirname } from 'node:path';
import type { FastifyReply } from 'fastify';
import { Refusal } from '../base/errors.ts';

/** Sends a file, with its media type, ranges and conditional requests. `extra` may depend on the media type. */
export async function sendFile(
  reply: FastifyReply,
  file: string,
  extra: (type: string) => Record<string, string>,
): Promise<FastifyReply> {
  const { default: send } = await import('@fastify/send');
  const { type, statusCode, headers, stream } = await send(
    reply.request.raw,
    `/${encodeURIComponent(basename(file))}`,
    {
      root: dirname(file),
      dotfiles: 'allow',
      index: false,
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
