import type { Health, Phase } from '../../checkpoint/records.ts';
import { describeRows } from '../describe.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf, shellWord } from '../place.ts';
import { withTasks } from '../tasks.ts';
import { Terminal } from '../terminal.ts';

interface ListFlags extends PlaceFlags {
  phase?: string;
  health?: string;
  type?: string;
  schedule?: string;
  parent?: string;
  prefix?: string;
  attention?: boolean;
  tag?: string[];
  search?: string;
  limit: number;
  cursor?: string;
}

export async function list(flags: ListFlags): Promise<number> {
  const { type, schedule, parent, prefix, attention, tag, search, limit, cursor: from } = flags;
  const phase = flags.phase?.split(',') as Phase[] | undefined;
  const health = flags.health?.split(',') as Health[] | undefined;
  const { items, cursor } = await withTasks(placeOf(flags), (tasks) =>
    tasks.list({ phase, health, type, schedule, parent, prefix, attention, tag, search, limit, cursor: from }),
  );
  const terminal = new Terminal();
  if (flags.json) terminal.json({ tasks: items, cursor });
  else if (items.length === 0) terminal.print('No tasks.');
  else {
    terminal.print(...describeRows(items, Date.now()));
    if (cursor) terminal.print(`There are more: raise --limit, or add --cursor ${shellWord(cursor)}`);
  }
  return EXIT.ok;
}
