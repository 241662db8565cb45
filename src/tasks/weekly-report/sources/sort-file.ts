import type { Leftover } from '../entries/entry.ts';
import type { FileResult } from '../report.ts';
import type { Block } from './document.ts';
import { formatOf } from './files/formats.ts';
import { readDocument } from './files/index.ts';
import { Unreadable } from './files/unreadable.ts';
import type { SortOptions } from './findings.ts';
import { withinLimits } from './limits.ts';
import { sortDocument } from './sort-document.ts';

export type FileJob = SortOptions & {
  bytes: Buffer;
  users?: Buffer;
  /** Also return the prose, for a model. */
  forModel?: boolean;
};

/** A message's items cite the message as a whole. Where the file has their words as they are, the very line can be given. */
function citeLines(items: Leftover[], text: string, from: number): void {
  const lines = text.split('\n');
  for (const { source } of items) {
    const start = Math.max(from, (source.line ?? 1) - 1);
    const at = lines.slice(start, start + 500).findIndex((line) => line.includes(source.quote));
    if (at >= 0) source.line = start + at + 1;
  }
}

/** From a file's bytes to its sorted entries. */
export async function sortFile(job: FileJob): Promise<FileResult & { blocks?: Block[] }> {
  const { file, bytes, users, timezone } = job;
  try {
    const { partly, ...document } = await readDocument(file, bytes, { timezone, users });
    const { sorted, problem = partly } = withinLimits(sortDocument(document, job));
    if (document.blocks[0]?.kind === 'message') {
      const text = bytes.toString();
      const body = formatOf(file) === 'eml' ? text.slice(0, text.search(/\n\r?\n/) + 1).split('\n').length : 0;
      citeLines([...sorted.items, ...(sorted.leftovers ?? [])], text, body);
    }
    return {
      file,
      sorted,
      ...(problem && { problem }),
      ...(job.forModel && { blocks: document.blocks.filter(({ kind }) => kind !== 'table') }),
    };
  } catch (error) {
    if (error instanceof Unreadable) return { file, problem: error.problem };
    // The stack or a string passed what JavaScript allows, which only the file's shape can cause.
    if (error instanceof RangeError) return { file, problem: { reason: 'out-of-memory' } };
    throw error;
  }
}
