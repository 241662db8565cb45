import type { BulkReply } from '../../http/types.ts';
import { withDaemon } from '../connect.ts';
import { EXIT, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { count, Terminal } from '../terminal.ts';
import { userName } from './act.ts';

const FILTERS = ['phase', 'health', 'type', 'schedule', 'parent', 'prefix', 'tag', 'search', 'attention'] as const;

type BulkFlags = PlaceFlags & { [Name in (typeof FILTERS)[number]]?: unknown } & {
  dryRun?: boolean;
  by?: string;
  note?: string;
};

export async function bulk(action: string, flags: BulkFlags): Promise<number> {
  const given = FILTERS.filter((name) => flags[name] !== undefined);
  if (given.length === 0)
    throw misuse('With no filter it would be every task.', `Give one of: --${FILTERS.join(', --')}.`);
  const { dryRun, by = userName(), note } = flags;
  const body = { filter: Object.fromEntries(given.map((name) => [name, flags[name]])), dryRun, by, note };
  const reply = await withDaemon(placeOf(flags), ({ client }) =>
    client.call<BulkReply>('POST', `/bulk/${encodeURIComponent(action)}`, { body, patience: 0 }),
  );
  const { matched, changed, refused, ids = [] } = reply;
  const terminal = new Terminal();
  if (flags.json) terminal.json(reply);
  else if (dryRun) terminal.print(...ids, `${count(matched, 'task')} matched. Nothing was changed.`);
  else {
    const summary = `${count(matched, 'task')} matched: ${changed} changed, ${refused.length} refused.`;
    for (const { id, detail } of refused) terminal.print(`${id}: ${detail}`);
    terminal.print(summary);
  }
  return refused.length > 0 ? EXIT.failed : EXIT.ok;
}
