import { withDaemon } from '../connect.ts';
import { needs } from '../describe.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { create, type NewTaskFlags } from '../new-task.ts';
import { placeOf } from '../place.ts';
import { flagged } from '../tasks.ts';
import { Terminal } from '../terminal.ts';

export async function start(type: string, flags: NewTaskFlags & PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const task = await withDaemon(place, async ({ client, health }) =>
    flagged(await create(client, type, flags), health),
  );
  // The id stands alone on stdout, for `id=$(stepledger start …)`.
  if (flags.json) new Terminal().json(task);
  else new Terminal().print(task.id);
  new Terminal(process.stderr).print(...needs(task, place, Date.now()));
  return EXIT.ok;
}
