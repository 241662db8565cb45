import { pause, systemClock } from '../../base/clock.ts';
import type { LogLine } from '../../checkpoint/logs.ts';
import { Unreachable } from '../client.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { LOG_POLL, LogReader, logLine } from '../log-reader.ts';
import { hasEnded } from '../outcome.ts';
import { placeOf } from '../place.ts';
import { resolveId, type Tasks, withTasks } from '../tasks.ts';
import { Terminal } from '../terminal.ts';

type LogFlags = PlaceFlags & { step?: string; follow?: boolean; limit?: number };

/** With no daemon, how often one is looked for. */
const OFFLINE_POLL = 1000;

export async function logs(given: string, flags: LogFlags): Promise<number> {
  const place = placeOf(flags);
  const terminal = new Terminal();
  const all: LogLine[] = [];
  const reader = new LogReader((lines) => {
    if (!flags.json) terminal.print(...lines.map((line) => logLine(line, `${line.at} `)));
    else if (flags.follow) for (const line of lines) terminal.json(line, 0);
    else all.push(...lines);
    return terminal.drained();
  }, flags.step);
  let id: string | undefined;

  /** False if there is more to come, and it takes another daemon to read it. */
  async function readFrom(tasks: Tasks): Promise<boolean> {
    const first = id === undefined;
    id ??= await resolveId(tasks, given, place);
    const read = tasks.logs.bind(tasks, id);
    if (first && flags.limit) await reader.skipToLast(read, flags.limit);
    for (;;) {
      // Asked first, so that the lines that came with its end are read.
      const [task] = flags.follow ? (await tasks.list({ prefix: id })).items.filter((row) => row.id === id) : [];
      await reader.catchUp(read);
      if (!task || hasEnded(task)) return true;
      if (!tasks.found) return false;
      await pause(systemClock, LOG_POLL);
    }
  }

  const unlessGone = (error: unknown): false => {
    if (!(flags.follow && id && error instanceof Unreachable)) throw error;
    return false;
  };
  while (!(await withTasks(place, readFrom).catch(unlessGone))) await pause(systemClock, OFFLINE_POLL);
  if (flags.json && !flags.follow) terminal.json({ lines: all });
  return EXIT.ok;
}
