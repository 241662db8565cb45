// A task's log: what is stored of it, and the reading of it by lines. It is no part of the journal, and is not synced.

import { z } from 'zod';
import type { Summary } from './ledger/schema.ts';
import { groupOf } from './task-state.ts';

export const logLineSchema = z.object({
  at: z.string(),
  step: z.string(),
  attempt: z.number(),
  stream: z.enum(['log', 'stdout', 'stderr']),
  text: z.string(),
});
export type LogLine = z.infer<typeof logLineSchema>;

/** Lines that came together. Its `text` has a line feed between them. */
export type LogBlock = LogLine;

/** A piece of what an attempt wrote past the head of its log. `key` stands for the attempt, and `slice` counts up. */
export interface TailSlice {
  key: string;
  slice: number;
}

/** What a runner tells the daemon: a block to add, or with `cut`, one to put in place of the slices before `tail`. */
export interface LogEntry {
  block: LogBlock;
  tail?: TailSlice;
  cut?: boolean;
}

/** A log is a row of numbered parts, each of blocks as lines of JSON. A part only ever grows at its end, or is cut. */
export interface Logs {
  /** Text of a slice never shares a part with other text. */
  append(id: string, text: string, tail?: TailSlice): Promise<void>;
  /** Removes the slices before this one, and leaves `note` in the place of the first. */
  cut(id: string, before: TailSlice, note: string): Promise<void>;
  /** From that number on; with `last`, from the last to the first. */
  parts(id: string, from: number | 'last'): AsyncIterable<{ part: number; text: string }>;
}

export const PART_BYTES = 256 * 1024;
/** A page ends early past this many characters. */
const PAGE_TEXT = 4 * 2 ** 20;

export interface LogQuery {
  /** Also its items and turns. */
  step?: string;
  limit: number;
  cursor?: string;
  /** The last `limit` lines, in place of the first. */
  last?: boolean;
}

export interface LogPage {
  lines: LogLine[];
  cursor: string | null;
}

export const LOG_CURSOR = /^\d{1,15}\.\d{1,9}$/;

function linesOf(text: string): LogLine[] {
  return text.split('\n').flatMap((json) => {
    try {
      const block: LogBlock = JSON.parse(json);
      return block.text.split('\n').map((line) => ({ ...block, text: line }));
    } catch {
      // A crash tore it, or it is being written.
      return [];
    }
  });
}

/** The cursor leads to what follows the page. It is null if the page is empty, or is the last of a task that has `ended`. */
export async function readLog(
  logs: Pick<Logs, 'parts'>,
  id: string,
  { step, limit, cursor = '0.0', last }: LogQuery,
  ended: boolean,
): Promise<LogPage> {
  const [from = 0, skip = 0] = cursor.split('.').map(Number);
  const lines: LogLine[] = [];
  let next: string | null = null;
  let size = 0;
  let more = false;
  for await (const { part, text } of logs.parts(id, last ? 'last' : from)) {
    const all = [...linesOf(text).entries()].slice(part === from && !last ? skip : 0);
    for (const [index, line] of last ? all.reverse() : all) {
      if (step !== undefined && line.step !== step && groupOf(line.step) !== step) continue;
      more = lines.length >= limit || size > PAGE_TEXT;
      if (more) break;
      size += line.text.length;
      if (lines.push(line) === 1 || !last) next = `${part}.${index + 1}`;
    }
    if (more) break;
  }
  return { lines: last ? lines.reverse() : lines, cursor: ended && (last || !more) ? null : next };
}

/** The lines that show why a task has failed, stalled or cannot tell what happened. Undefined for any other task. */
export function lastLinesQuery(
  task: Pick<Summary, 'error' | 'blocked' | 'waiting'> & { health: string },
): LogQuery | undefined {
  const step =
    task.error?.step ??
    task.blocked.find(({ reason }) => reason === 'effect-unknown' || reason === 'crash-loop')?.step ??
    task.waiting.find(({ on }) => on === 'retry')?.step;
  return step !== undefined || task.health === 'stalled' ? { step, limit: 20, last: true } : undefined;
}
