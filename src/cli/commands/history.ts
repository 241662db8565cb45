import type { HistoryEntry } from '../../http/types.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { resolveId, withTasks } from '../tasks.ts';
import { type Line, Terminal, tint } from '../terminal.ts';

function lineOf({ at, kind, step, text, by, note }: HistoryEntry): Line {
  const unsaid = (fact: string | undefined): fact is string => fact !== undefined && !text.includes(fact);
  return [
    tint('dim', `${at}  ${kind.padEnd(11)} `),
    unsaid(step) ? `${step}: ${text}` : text,
    unsaid(by) ? ` (by ${by})` : '',
    unsaid(note) ? ` "${note}"` : '',
  ];
}

export async function history(given: string, flags: PlaceFlags & { limit?: number }): Promise<number> {
  const place = placeOf(flags);
  const entries = await withTasks(place, async (tasks) =>
    tasks.history(await resolveId(tasks, given, place), flags.limit),
  );
  const terminal = new Terminal();
  if (flags.json) terminal.json({ history: entries });
  else for (const entry of entries) terminal.print(lineOf(entry));
  return EXIT.ok;
}
