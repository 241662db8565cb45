import { useMemo, useState } from 'preact/hooks';
import type { LogPage, TaskView } from '../api/types.ts';
import { type Loaded, theTask, useLoad } from '../api/use-load.ts';
import { useSession } from '../session.ts';

export type Line = LogPage['lines'][number];

export interface Log {
  lines: Line[];
  /** How many lines before these were let go. */
  dropped: number;
}

const PAGE = 10_000;
/** Beyond these, a list is taller than some browsers allow, or takes too much memory. */
const MOST = { lines: 500_000, characters: 100_000_000 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are a terminal's colours and cursor moves
const TERMINAL_CODES = /\x1b\[[\d;?]*[A-Za-z]/g;

function extended({ lines, dropped }: Log, more: Line[]): Log {
  const all = lines.concat(more.map((line) => ({ ...line, text: line.text.replace(TERMINAL_CODES, '') })));
  let characters = 0;
  const last = all.findLastIndex(({ text }, index) => {
    characters += text.length;
    return characters > MOST.characters || all.length - index > MOST.lines;
  });
  return { lines: last < 0 ? all : all.slice(last + 1), dropped: dropped + last + 1 };
}

export const isLogging = ({ running, phase }: TaskView): boolean => running.length > 0 && phase !== 'cancelled';

/** The log from its start, shown page by page as it is read, and then followed. */
export function useLog(task: TaskView, step: string | undefined): Loaded<Log> {
  const { client } = useSession();
  const live = isLogging(task);
  const [, shown] = useState<Log>();
  // The last page of a task that has ended has no cursor. If the task goes on, that page is read again.
  const read = useMemo(
    (): { cursor?: string; beyond: number; log?: Log } => ({ beyond: 0 }),
    [task.id, task.createdAt, step],
  );

  async function readOn(signal: AbortSignal): Promise<void> {
    for (let more = true; more; ) {
      const query = { step, limit: PAGE, cursor: read.cursor };
      const { lines, cursor } = await client.get<LogPage>(`/tasks/${task.id}/logs`, query, signal);
      signal.throwIfAborted();
      if (!read.log || lines.length > read.beyond)
        read.log = extended(read.log ?? { lines: [], dropped: 0 }, lines.slice(read.beyond));
      read.beyond = cursor ? Math.max(0, read.beyond - lines.length) : lines.length;
      read.cursor = cursor ?? read.cursor;
      shown(read.log);
      more = cursor !== null && (!live || lines.length === PAGE);
    }
  }

  const key = JSON.stringify([task.id, task.createdAt, step, live]);
  const { error } = useLoad(key, readOn, { ...theTask(task.id), every: live ? 700 : undefined });
  return { data: read.log, error };
}
