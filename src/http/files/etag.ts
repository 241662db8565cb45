import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { UPLOAD_LIMIT } from '../types.ts';

/** Changes whenever the file does. Undefined if no file is there. */
export function stampOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.size}-${stats.ctimeNs}-${stats.ino}` : undefined;
}

/** The content's SHA-256, since two writes may share a size and a time. A file too large to send back isn't hashed. */
export async function etagOf(file: string): Promise<string | undefined> {
  const stamp = stampOf(file);
  if (!stamp || Number.parseInt(stamp, 10) > UPLOAD_LIMIT) return stamp && `"${stamp}"`;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return `"${hash.digest('hex')}"`;
}
