const MiB = 1024 * 1024;

export const LIMITS = {
  fileBytes: 50 * MiB,
  unpackedBytes: 200 * MiB,
  /** What the reading process may hold in all, and the part of that which is JavaScript heap. */
  memoryBytes: 640 * MiB,
  heapBytes: 448 * MiB,
  readMs: 60_000,
  /** What one file may add to a report. */
  items: 20_000,
  leftovers: 2000,
  itemChars: 12 * MiB,
} as const;

/** Why a file, or a part of it, was not read. words/ says each in the report's language. */
export type Reason =
  | 'unsupported'
  | 'old-office'
  | 'unknown-json'
  | 'encrypted'
  | 'scanned'
  | 'corrupt'
  | 'binary'
  | 'too-large'
  | 'unpacks-too-large'
  | 'out-of-memory'
  | 'too-slow'
  | 'outside'
  | 'not-a-file'
  | 'forbidden'
  | 'skipped'
  | 'attachments'
  | 'scanned-pages'
  | 'no-titles'
  | 'too-many-items';

export type Problem = { reason: Reason; detail?: string };

/** The file is at fault, so trying again would not help. The report names it and goes on. */
export class Unreadable extends Error {
  override readonly name = 'Unreadable';
  readonly problem: Problem;

  constructor(reason: Reason, detail?: string) {
    super(detail ? `${reason}: ${detail}` : reason);
    this.problem = { reason, ...(detail && { detail: detail.slice(0, 160) }) };
  }
}
