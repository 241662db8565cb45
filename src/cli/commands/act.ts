import { userInfo } from 'node:os';
import type { Json } from '../../checkpoint/records.ts';
import type { TaskView } from '../../http/types.ts';
import type { ActionName } from '../../steps/views/action-table.ts';
import { bodyOf } from '../action-flags.ts';
import { actionRequest, type Client, taskPath, withQuery } from '../client.ts';
import { fraction, needs, standing, waits } from '../describe.ts';
import { EXIT, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { flagged, withTask } from '../tasks.ts';
import { Terminal } from '../terminal.ts';

export function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no name.
    return process.env.USER;
  }
}

function send(client: Client, id: string, action: ActionName, fields: Record<string, Json | undefined>) {
  const { path, body } = actionRequest(id, action, fields);
  return client.call<TaskView>('POST', path, { body });
}

export const act = (action: ActionName, given: string, flags: PlaceFlags): Promise<number> =>
  perform(action, given, bodyOf(action, { ...flags }), flags);

export async function say(given: string, text: string, flags: PlaceFlags): Promise<number> {
  if (!text.trim()) throw misuse('The message is empty', 'Give the text after the id, in quotes.');
  return perform('event', given, { name: 'message', value: { text } }, flags);
}

async function perform(
  action: ActionName,
  given: string,
  fields: Record<string, Json>,
  flags: PlaceFlags,
): Promise<number> {
  const place = placeOf(flags);
  const body = { by: userName(), ...fields };
  const task = await withTask(place, given, async ({ client, health }, id) =>
    flagged(await send(client, id, action, body), health),
  );
  const terminal = new Terminal();
  const now = Date.now();
  if (flags.json) terminal.json(task);
  else {
    const next = task.next && task.phase !== 'cancelled' ? `, next ${task.next}` : '';
    terminal.print([`Recorded ${action}. ${task.id}: `, standing(task), `, ${fraction(task)} done${next}`]);
    const { step, summary } = task.done.findLast((entry) => entry.how && entry.step === fields.step) ?? {};
    if (summary) terminal.print(`${step}: ${summary}`);
    if (task.effect) terminal.print(`Effect ${task.effect.name}: ${task.effect.status}, key ${task.effect.key}`);
    terminal.print(...needs(task, place, now), ...waits(task, now));
  }
  // So that `stepledger claim … && send` does not send what has been sent, or may have been.
  return task.effect && task.effect.status !== 'go' ? EXIT.needsPerson : EXIT.ok;
}

export async function remove(given: string, flags: PlaceFlags): Promise<number> {
  const id = await withTask(placeOf(flags), given, async ({ client }, id) => {
    await client.call('DELETE', withQuery(taskPath(id), { by: userName() }));
    return id;
  });
  if (flags.json) new Terminal().json({ deleted: id });
  else new Terminal().print(`Deleted ${id}. What it wrote to out/ stays.`);
  return EXIT.ok;
}
