// Large results are kept in files beside the journal, whose record then has `resultFile` in place of `result`.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import type { Commit, JournalRecord, Json } from '../../records.ts';
import type { Disk } from '../disk.ts';
import { writeDurably } from '../durable.ts';

export const RESULTS = 'results';
export const LARGEST_INLINE = 64 * 1024;

export interface ResultFile {
  name: string;
  size: number;
  sha256: string;
}
export type StoredRecord = JournalRecord & { result?: Json; resultFile?: ResultFile };

const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');
const resultPath = (folder: string, name: string): string => join(folder, RESULTS, name);

/** The record as the journal keeps it. Its file, if it needs one, is durable when this returns. */
export async function storeResult(
  disk: Disk,
  folder: string,
  name: string,
  record: StoredRecord,
): Promise<StoredRecord> {
  const { result, ...rest } = record;
  const bytes = Buffer.from(JSON.stringify(result ?? null));
  if (bytes.length <= LARGEST_INLINE) return record;
  await writeDurably(disk, resultPath(folder, name), bytes, { root: folder, tag: 'result' });
  return { ...rest, resultFile: { name, size: bytes.length, sha256: sha256(bytes) } } as StoredRecord;
}

/** The quick check, which reads nothing. */
export function requireResult(disk: Disk, folder: string, file: ResultFile): void {
  if (typeof file.name !== 'string' || !/^\d+-\d+\.json$/.test(file.name)) {
    throw new Damaged(`A record in ${folder} gives no proper name for its result file.`);
  }
  const path = resultPath(folder, file.name);
  const size = disk.stat(path)?.size;
  if (size === undefined) throw new Damaged(`The result file ${path} is missing.`);
  if (size !== file.size) throw new Damaged(`The result file ${path} has ${size} bytes, and should have ${file.size}.`);
}

export async function readResult(disk: Disk, folder: string, file: ResultFile): Promise<Buffer> {
  const path = resultPath(folder, file.name);
  const bytes = await disk.read(path);
  if (sha256(bytes) !== file.sha256) throw new Damaged(`The result file ${path} fails its checksum.`);
  return bytes;
}

/** Gives `take` each commit with its results in place, and its size with them. */
export async function withResults(
  disk: Disk,
  folder: string,
  commits: Iterable<[Commit, number]>,
  take: (commit: Commit, bytes: number) => unknown,
): Promise<void> {
  for (const [commit, length] of commits) {
    let bytes = length;
    const records: StoredRecord[] = [];
    for (const stored of commit.records as StoredRecord[]) {
      if (!stored.resultFile) records.push(stored);
      else {
        const { resultFile, ...record } = stored;
        bytes += resultFile.size;
        records.push({ ...record, result: JSON.parse(String(await readResult(disk, folder, resultFile))) });
      }
    }
    const taking = take({ ...commit, records }, bytes);
    if (taking instanceof Promise) await taking;
  }
}
