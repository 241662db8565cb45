// If-Match and If-None-Match, with which a writer makes sure that it replaces only what it has read.
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { Refusal } from '../base/errors.ts';

export const preconditionHeaders = z.object({
  'if-match': z.string().optional().describe('The ETag that was read. If it has changed since, the reply is 412'),
  'if-none-match': z.string().optional().describe('`*`: only if there is none yet'),
});

/** A proxy that compresses makes a tag weak, and a shell eats its quotes. It still names the same content. */
const bare = (tag: string): string => tag.trim().replace(/^(W\/)?"|"$/g, '');

export const names = (header: string, etag: string | undefined): boolean =>
  etag !== undefined && (header.trim() === '*' || header.split(',').some((tag) => bare(tag) === bare(etag)));

/** `etag` is undefined if there is no such thing yet. */
export function checkPreconditions(headers: IncomingHttpHeaders, what: string, etag: string | undefined): void {
  const { 'if-match': match, 'if-none-match': noneMatch } = headers;
  if (match !== undefined && !names(match, etag)) {
    const message = `If-Match is stale: ${what} ${etag ? 'has changed since it was read' : 'does not exist'}`;
    throw new Refusal(412, message, 'Read it again, and send your change with the new ETag.');
  }
  if (noneMatch !== undefined && names(noneMatch, etag)) {
    throw new Refusal(412, `${what} exists already`, 'Leave If-None-Match out to replace it.');
  }
}
