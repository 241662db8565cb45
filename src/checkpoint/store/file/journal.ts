// journal.jsonl: one line for each commit.
import { join } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import { type Commit, FORMAT, recordSchema } from '../../records.ts';
import { type Lines, readLines, sealedLine } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { LARGEST_INLINE, type ResultFile, requireResult, type StoredRecord, storeResult } from './result-files.ts';

export const JOURNAL = 'journal.jsonl';
/** A longer journal is parsed twice, to check it and to use it, so that it is never in the heap as a whole. */
const LONGEST_KEPT = 4 * 1024 * 1024;
/** A journal of this many bytes is read whole. */
const SHORT = 64 * 1024;
const KINDS: ReadonlySet<unknown> = new Set(recordSchema.options.map((option) => option.shape.t.value));

export const isKnownKind = (kind: unknown): boolean => KINDS.has(kind);

/** A place in a journal, at the end of a commit. */
export interface Mark {
  seq: number;
  size: number;
  /** How many result files the commits so far have. */
  files: number;
  /** The commit let an effect begin, so to forget it could repeat that effect. */
  intent?: boolean;
}
export const START: Mark = { seq: 0, size: 0, files: 0 };

export interface Journal {
  /** With the length of each one's line. Large results are still in their files. */
  commits: Iterable<[Commit, number]>;
  /** The first that was read. */
  first: Commit;
  last: Commit;
  end: Mark;
  lastLine: Buffer;
  resultFiles: ResultFile[];
  /** A torn record follows `end`. */
  torn: boolean;
}

interface Part {
  /** What lies beyond the known end is a write in flight. */
  stop?: boolean;
  /** The first commit that is wanted. Those before it may be left unread. */
  from?: number;
}

function markAt(commit: Commit, size: number, files: number): Mark {
  const mark: Mark = { seq: commit.seq, size, files };
  if (commit.records.some((record) => record.t === 'intent')) mark.intent = true;
  return mark;
}

export const newerFormat = (path: string, format: number): Damaged =>
  new Damaged(`${path} has format ${format}, and this stepledger reads up to format ${FORMAT}. Upgrade stepledger.`);

/** The commit's line, and where the journal will end. Large results are durable in their files by then. */
export async function encodeCommit(
  disk: Disk,
  folder: string,
  commit: Commit,
  after: Mark,
): Promise<{ line: Buffer; end: Mark }> {
  const { seq, at } = commit;
  if (seq !== after.seq + 1) throw new Error(`Commit ${seq} cannot follow commit ${after.seq} in ${folder}.`);
  let line = Buffer.from(sealedLine({ seq, at, records: commit.records }));
  let { files } = after;
  if (line.length > LARGEST_INLINE) {
    const records: StoredRecord[] = [];
    for (const record of commit.records) {
      records.push(await storeResult(disk, folder, `${seq}-${records.length}.json`, record));
    }
    files += records.filter((record) => record.resultFile).length;
    line = Buffer.from(sealedLine({ seq, at, records }));
  }
  return { line, end: markAt(commit, after.size + line.length, files) };
}

/** A newer format may have another checksum, so this looks at the bare text. */
function refuseNewer(path: string, bytes: Buffer): void {
  const format = Number(/^[^\n]*?"format":(\d+)/.exec(bytes.toString('latin1', 0, 200))?.[1]);
  if (format > FORMAT) throw newerFormat(path, format);
}

function requireWhole(path: string, lines: Lines, known: Mark): void {
  const count = lines.values.length;
  const lacking = lines.size < known.size;
  if (lines.rest === 'more' || (lines.rest === 'bad' && (lacking || count === 0))) {
    throw new Damaged(`Line ${count + 1} of ${path} fails its checksum.`);
  }
  if (count === 0) throw new Damaged(`${path} holds no whole record.`);
  // A disk that reports syncs it has not done can tear even a record that was committed.
  const onlyTorn = lines.rest === 'cut' && known.seq === count + 1 && !known.intent;
  if (lacking && !onlyTorn) {
    throw new Damaged(`${path} ends after commit ${count}, but ${known.seq} commits were stored in it.`);
  }
}

function asCommit(path: string, value: unknown, seq: number): Commit {
  const line = value as Partial<Commit>;
  if (line.seq !== seq || typeof line.at !== 'string' || !Array.isArray(line.records)) {
    throw new Damaged(`Line ${seq} of ${path} is not commit ${seq}: lines were removed, added or moved.`);
  }
  for (const record of line.records) {
    if (record?.t === 'format' && record.format > FORMAT) throw newerFormat(path, record.format);
    if (isKnownKind(record?.t)) continue;
    const kind = JSON.stringify(record?.t);
    throw new Damaged(`Line ${seq} of ${path} has a record of a newer kind, ${kind}. Upgrade stepledger.`);
  }
  return { seq, at: line.at, records: line.records };
}

/** `bytes` is what follows the first `before.seq` commits, which take up `before.size`. */
function parse(
  disk: Disk,
  folder: string,
  bytes: Buffer,
  before: Omit<Mark, 'files'>,
  known: Mark,
  from: number,
): Journal {
  const path = join(folder, JOURNAL);
  const resultFiles: ResultFile[] = [];
  let files = before.seq > 0 ? known.files : 0;
  const lines = readLines(bytes, (value, line, index) => {
    const commit = asCommit(path, value, before.seq + index + 1);
    for (const { resultFile } of commit.records as StoredRecord[]) {
      if (resultFile) resultFiles.push(resultFile);
      if (resultFile && (before.seq === 0 || commit.seq > known.seq)) files++;
    }
    return { line, commit: bytes.length <= LONGEST_KEPT ? commit : undefined };
  });
  requireWhole(path, lines, { ...known, seq: known.seq - before.seq, size: known.size - before.size });
  const commitAt = (index: number): [Commit, number] => {
    const { line, commit } = lines.values[index] as (typeof lines.values)[number];
    return [commit ?? asCommit(path, JSON.parse(line.toString()), before.seq + index + 1), line.length];
  };
  const [[first], [last]] = [commitAt(0), commitAt(lines.values.length - 1)];
  for (const file of resultFiles) requireResult(disk, folder, file);
  return {
    commits: {
      *[Symbol.iterator]() {
        for (const index of lines.values.keys()) if (before.seq + index + 1 >= from) yield commitAt(index);
      },
    },
    first,
    last,
    end: markAt(last, before.size + lines.size, files),
    lastLine: bytes.subarray(lines.last, lines.size),
    resultFiles,
    torn: lines.size < bytes.length,
  };
}

/** Undefined if that is most of the journal, or if anything is amiss: a reading of the whole then says what. */
function readEnd(disk: Disk, folder: string, known: Mark, { stop, from = 1 }: Part): Journal | undefined {
  const seq = Math.min(from, known.seq);
  for (let back = SHORT; seq > 1 && back < known.size; back *= 4) {
    const bytes = readIfThere(disk, join(folder, JOURNAL), known.size - back);
    const at = bytes?.indexOf(`\n{"seq":${seq},`) ?? -1;
    if (!bytes || at < 0) continue;
    try {
      const before = { seq: seq - 1, size: known.size - back + at + 1 };
      return parse(disk, folder, bytes.subarray(at + 1, stop ? back : undefined), before, known, from);
    } catch (error) {
      if (error instanceof Damaged) break;
      throw error;
    }
  }
  return undefined;
}

/** Reads and checks a task's journal, and changes nothing. It is `known` to have reached that far. Throws Damaged. */
export function readJournal(disk: Disk, folder: string, id: string, known: Mark, part: Part = {}): Journal {
  const end = readEnd(disk, folder, known, part);
  if (end) return end;
  const path = join(folder, JOURNAL);
  const bytes = readIfThere(disk, path);
  if (!bytes) throw new Damaged(`The journal ${path} is missing.`);
  refuseNewer(path, bytes);
  const journal = parse(disk, folder, part.stop ? bytes.subarray(0, known.size) : bytes, START, known, part.from ?? 1);
  const created = journal.first.records[0];
  if (created?.t !== 'created') throw new Damaged(`${path} does not begin with the making of a task.`);
  if (created.format > FORMAT) throw newerFormat(path, created.format);
  if (created.id !== id) throw new Damaged(`${path} belongs to task ${created.id}: its folder was renamed or copied.`);
  return journal;
}
