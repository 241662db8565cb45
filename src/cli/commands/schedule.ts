import type { Json } from '../../checkpoint/records.ts';
import type { Schedule, ScheduleView } from '../../schedules/schema.ts';
import type { Client } from '../client.ts';
import { clipToWidth, table } from '../columns.ts';
import { withDaemon } from '../connect.ts';
import { moment } from '../describe.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { daemonsOf } from '../tasks.ts';
import { count, type Line, Terminal, tint } from '../terminal.ts';

type SetFlags = PlaceFlags & Omit<Schedule, 'task'> & { type: string; input?: Json; goal?: string };

const pathOf = (name: string): string => `/schedules/${encodeURIComponent(name)}`;

function describeSchedule(schedule: ScheduleView): Line[] {
  const { name, cron, timezone, task, paused, upcoming, waiting, runs, gaps, warning } = schedule;
  const now = Date.now();
  const facts: [string, string[]][] = [
    ['Starts', [`${task.type}${task.input === undefined ? '' : ` ${clipToWidth(JSON.stringify(task.input), 200)}`}`]],
    ['Rules', [`catch-up ${schedule.catchUp}, overlap ${schedule.overlap}, set by the ${schedule.source}`]],
    ['Upcoming', upcoming.map((slot) => moment(slot, now))],
    ['Waiting', waiting.map((slot) => moment(slot, now))],
    ['Runs', runs.map(({ id, phase }) => `${id}  ${phase}`)],
    ['Not run', gaps.map((gap) => `${count(gap.count, 'slot')} ${gap.outcome} from ${gap.slot}: ${gap.reason}`)],
    ['Warning', warning ? [warning] : []],
  ];
  return [
    [tint('bold', name), `  ${cron}  ${timezone}`, tint('yellow', paused ? '  paused' : '')],
    ...table(facts.flatMap(([title, values]) => values.map((value, row) => [tint('dim', row ? '' : title), value]))),
  ];
}

function describeAll({ schedules }: { schedules: ScheduleView[] }): Line[] {
  if (schedules.length === 0) return ['No schedules.'];
  return table([
    ['NAME', 'CRON', 'ZONE', 'TYPE', 'NEXT', 'LAST RUN'].map((title) => tint('dim', title)),
    ...schedules.map(({ name, cron, timezone, task, upcoming: [next], runs: [last], paused }) => [
      name,
      cron,
      timezone,
      task.type,
      next ? moment(next, Date.now()) : paused ? 'paused' : '-',
      last ? `${last.id} ${last.phase}` : '-',
    ]),
  ]);
}

async function present<Reply>(
  flags: PlaceFlags,
  ask: (client: Client) => Promise<Reply>,
  describe: (reply: Reply) => Line[],
): Promise<number> {
  const place = placeOf(flags);
  await withDaemon(place, async ({ client, health }) => {
    const reply = await ask(client);
    if (flags.json) new Terminal().json(reply);
    else new Terminal().print(...describe(reply));
    if (health.only && daemonsOf(health).length === 0) {
      new Terminal(process.stderr).print(`No slot starts until a daemon runs: ${place.pasteable('stepledger serve')}`);
    }
  });
  return EXIT.ok;
}

const put = (client: Client, name: string, body: Schedule, ifMatch?: string): Promise<ScheduleView> =>
  client.call('PUT', pathOf(name), { body, ifMatch });

export const list = (flags: PlaceFlags): Promise<number> =>
  present(
    flags,
    async (client) => ({ schedules: await client.all<ScheduleView>('/schedules', 'schedules') }),
    describeAll,
  );

export const show = (name: string, flags: PlaceFlags): Promise<number> =>
  present(flags, (client) => client.get<ScheduleView>(pathOf(name)), describeSchedule);

export function set(name: string, flags: SetFlags): Promise<number> {
  const { cron, timezone, type, input, goal, catchUp, overlap, paused } = flags;
  const body = { cron, timezone, task: { type, input, goal }, catchUp, overlap, paused };
  return present(flags, (client) => put(client, name, body), describeSchedule);
}

export function setPaused(name: string, paused: boolean, flags: PlaceFlags): Promise<number> {
  const change = async (client: Client): Promise<ScheduleView> => {
    const { cron, timezone, task, catchUp, overlap, etag } = await client.get<ScheduleView>(pathOf(name));
    return put(client, name, { cron, timezone, task, catchUp, overlap, paused }, etag);
  };
  return present(flags, change, describeSchedule);
}

export function remove(name: string, flags: PlaceFlags): Promise<number> {
  const ask = (client: Client) => client.call('DELETE', pathOf(name)).then(() => ({ deleted: name }));
  return present(flags, ask, () => [`Deleted the schedule ${name}. Its runs stay.`]);
}
