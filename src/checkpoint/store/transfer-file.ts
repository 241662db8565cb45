// An export: JSON lines, each with a checksum. The last has a hash of all before it, so no line can go missing.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { cueSchema, summarySchema } from '../ledger/schema.ts';
import { type Commit, commitSchema, FORMAT, idSchema, type Json, jsonSchema } from '../records.ts';
import { lineSeal, sealedLine } from './checksum.ts';
import type { Head } from './store.ts';

/** The file cannot be imported, and the message says why. */
export class TransferRefused extends Error {
  override readonly name = 'TransferRefused';
}

export type TaskItem = { head: Head; commits: Commit[] };
export type EntryItem = { space: string; key: string; value: Json };
export type Item = TaskItem | EntryItem;

const OPENING = '{"stepledger":"export","format":';

const lineSchema = z.union([
  z.object({ commit: commitSchema }),
  z.object({ task: summarySchema.extend({ id: idSchema }), cue: cueSchema, commits: z.int().min(1) }),
  z.object({ space: z.string(), key: z.string(), value: jsonSchema }),
  z.object({ sha256: z.string() }),
]);

export async function* encode(items: AsyncIterable<Item>): AsyncGenerator<string> {
  const hash = createHash('sha256');
  const line = (value: object): string => {
    const text = sealedLine(value);
    hash.update(text);
    return text;
  };
  yield line({ stepledger: 'export', format: FORMAT });
  for await (const item of items) {
    if ('space' in item) yield line(item);
    else {
      yield line({ task: item.head.summary, cue: item.head.cue, commits: item.commits.length });
      for (const commit of item.commits) yield line({ commit });
    }
  }
  yield sealedLine({ sha256: hash.digest('hex') });
}

const notAnExport = (): TransferRefused => new TransferRefused('This is not a file that `stepledger export` wrote.');
const corrupt = (fault: string): TransferRefused =>
  new TransferRefused(`The export is damaged: ${fault}. Use another copy, or export again.`);

/** Whole lines. Some other file is refused by its first bytes, and not gathered in search of a line's end. */
async function* linesOf(chunks: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let start = '';
  for await (const chunk of chunks) {
    let rest = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    start += rest.toString('latin1', 0, OPENING.length - start.length);
    if (!OPENING.startsWith(start)) throw notAnExport();
    for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
      yield Buffer.concat([...parts, rest.subarray(0, end + 1)]);
      parts = [];
      rest = rest.subarray(end + 1);
    }
    parts.push(rest);
  }
  if (start !== OPENING) throw notAnExport();
}

function refuseNewer(header: Buffer): void {
  const format = Number.parseInt(header.toString('latin1', OPENING.length), 10);
  if (!(format > FORMAT)) return;
  throw new TransferRefused(`The export has format ${format}, and this stepledger reads up to ${FORMAT}. Upgrade it.`);
}

/** Yields whole items, and last the file's hash. Until that has come, the file may yet prove damaged. */
export async function* decode(chunks: AsyncIterable<Buffer | string>): AsyncGenerator<Item | { sha256: string }> {
  const hash = createHash('sha256');
  let task: (TaskItem & { count: number }) | undefined;
  let sha256: string | undefined;
  let number = 0;
  for await (const bytes of linesOf(chunks)) {
    if (++number === 1) refuseNewer(bytes);
    if (sha256) throw corrupt(`line ${number} follows its end`);
    if (!lineSeal.holds(bytes)) throw corrupt(`line ${number} fails its checksum`);
    // The schema only checks: parsing with it would drop the fields that a later version has added.
    const line = JSON.parse(bytes.toString()) as z.infer<typeof lineSchema>;
    if (number > 1 && !lineSchema.safeParse(line).success) {
      throw new TransferRefused(`Line ${number} of the export holds something of a newer kind. Upgrade stepledger.`);
    }
    if ('commit' in line ? line.commit.seq !== (task?.commits.length ?? Number.NaN) + 1 : task) {
      throw corrupt(`a line before line ${number} is missing or out of place`);
    }
    if ('sha256' in line) {
      sha256 = hash.digest('hex');
      if (sha256 !== line.sha256) throw corrupt('lines were removed, added or moved');
      continue;
    }
    hash.update(bytes);
    if ('task' in line) task = { head: { summary: line.task, cue: line.cue }, commits: [], count: line.commits };
    if ('space' in line) yield { space: line.space, key: line.key, value: line.value };
    if ('commit' in line && task && task.commits.push(line.commit) === task.count) {
      yield task;
      task = undefined;
    }
  }
  if (!sha256) throw corrupt(`it is cut off after line ${number}`);
  yield { sha256 };
}
