// The whole run as JSON lines, for people: a header, then one line for each turn. It is derived from the journal.
import { constants, open } from 'node:fs/promises';
import { join } from 'node:path';
import { plainMessagesOf } from './context/messages.ts';
import { TRAJECTORY } from './places.ts';
import type { State, Turn } from './state.ts';

type Entry = Pick<State, 'system' | 'round' | 'made' | 'spent'>;

function linesOf({ context }: Turn, turn: number, { system, round, made, spent }: Entry): string {
  const header = system === undefined ? [] : [{ task: context.id, goal: context.goal, system }];
  const entry = {
    turn,
    at: round?.at,
    model: round?.model,
    messages: round && plainMessagesOf(round),
    compressed: made,
    spent,
  };
  return [...header, entry].map((line) => `${context.models.redact(JSON.stringify(line))}\n`).join('');
}

/** Writes at the place where the last finished turn ended, so that a turn which starts again replaces its line. */
export async function writeTrajectory(turn: Turn, entry: Entry): Promise<number> {
  const { state, earlier, signal, turn: number } = turn.context;
  signal.throwIfAborted();
  // Not for appending: Windows refuses to truncate such a file.
  const file = await open(join(turn.workspace.root, TRAJECTORY), constants.O_RDWR | constants.O_CREAT);
  try {
    const lost = (await file.stat()).size < state.trajectoryBytes;
    let size = lost ? 0 : state.trajectoryBytes;
    await file.truncate(size);
    for (let past = lost ? 1 : number; past <= number; past++) {
      const bytes = Buffer.from(linesOf(turn, past, past < number ? earlier(past) : entry));
      for (let done = 0; done < bytes.length; ) {
        done += (await file.write(bytes, done, bytes.length - done, size + done)).bytesWritten;
      }
      size += bytes.length;
    }
    return size;
  } finally {
    await file.close();
  }
}
