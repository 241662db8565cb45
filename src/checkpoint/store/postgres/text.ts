// PostgreSQL's text holds neither NUL nor half an emoji. A task's strings may hold both.
import { createHash } from 'node:crypto';

/** For comparing: different strings stay different, and ordinary ones stay as they are. */
export const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** For searching, where an escape's letters would match by accident. */
export const searchable = (text: string): string => text.toLowerCase().replace(/[\0\p{Surrogate}]/gu, '\uFFFD');

/** For indexing a string of any length: an index entry holds only about 2,700 bytes. */
export const digest = (text: string): string => createHash('sha256').update(escaped(text)).digest('base64url');
