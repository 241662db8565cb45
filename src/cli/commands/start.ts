import type { Fork } from '../../checkpoint/new-task.ts';
import type { TaskView } from '../../http/types.ts';
import { taskPath } from '../client.ts';
import { withDaemon } from '../connect.ts';
import { needs, type Shown, waits } from '../describe.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { create, type NewTaskFlags } from '../new-task.ts';
import { type Place, placeOf } from '../place.ts';
import { flagged, withTask } from '../tasks.ts';
import { Terminal } from '../terminal.ts';

function announce(task: Shown, place: Place, { json }: PlaceFlags): number {
  // The id stands alone on stdout, for `id=$(stepledger start …)`.
  if (json) new Terminal().json(task);
  else new Terminal().print(task.id);
  new Terminal(process.stderr).print(...needs(task, place, Date.now()), ...waits(task, Date.now()));
  return EXIT.ok;
}

export async function start(type: string, flags: NewTaskFlags & PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const task = await withDaemon(place, async ({ client, health }) =>
    flagged(await create(client, type, flags), health),
  );
  return announce(task, place, flags);
}

export async function runSchedule(name: string, flags: PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const task = await withDaemon(place, async ({ client, health }) =>
    flagged(await client.call<TaskView>('POST', `/schedules/${encodeURIComponent(name)}/run`), health),
  );
  return announce(task, place, flags);
}

export async function fork(source: string, flags: Fork & PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const { step, input, goal, id } = flags;
  const task = await withTask(place, source, async ({ client, health }, from) =>
    flagged(await client.call<TaskView>('POST', taskPath(from, '/fork'), { body: { step, input, goal, id } }), health),
  );
  return announce(task, place, flags);
}
