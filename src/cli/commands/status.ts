import { lastLinesQuery } from '../../checkpoint/logs.ts';
import { taskPath } from '../client.ts';
import { table } from '../columns.ts';
import { describeNeeds, describeRows, describeTask, relative } from '../describe.ts';
import { EXIT, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { type Place, placeOf } from '../place.ts';
import { resolveId, type Tasks, withTask, withTasks } from '../tasks.ts';
import { type Line, Terminal, tint } from '../terminal.ts';
import { findTrouble } from './check.ts';

const NEEDS_SHOWN = 10;
const LATEST_SHOWN = 10;
const WORKING_SHOWN = 200;

async function overview(tasks: Tasks, place: Place, asJson: boolean): Promise<void> {
  const { health } = tasks;
  const { daemons = [], runners = [], reload } = health ?? {};
  const trouble = await findTrouble(tasks);
  const working = (await tasks.list({ phase: ['working'], limit: WORKING_SHOWN })).items;
  const latest = (await tasks.list({ limit: LATEST_SHOWN })).items;
  const home = health?.home ?? place.home;
  const terminal = new Terminal();
  if (asJson)
    return terminal.json({
      home,
      daemons,
      runners,
      reload,
      faults: trouble.faults,
      attention: trouble.tasks,
      working,
      latest,
    });

  const now = Date.now();
  const section = (title: string, lines: Line[]): void => {
    if (lines.length > 0) terminal.print('', tint('bold', title), ...lines);
  };
  terminal.print(`Home: ${home}${health?.store === 'postgres' ? ', with its tasks in PostgreSQL' : ''}`);
  terminal.print(...trouble.faults.map((fault) => tint('red', fault)));
  if (daemons.length === 0 && !tasks.unanswered) {
    terminal.print(`No daemon is running. Start one with: ${place.pasteable('stepledger serve')}`);
  }
  const rows = daemons.map(({ id, pid, host, url, startedAt, beatAt }) => [
    id,
    `pid ${pid} on ${host}`,
    url ?? '',
    `started ${relative(startedAt, now)}`,
    `beat ${relative(beatAt, now)}`,
    id === health?.id && health.only ? `runs only ${health.only}` : '',
  ]);
  section('Daemons', table(rows, '  '));
  const runnerRows = runners.map(({ pid, role, state, busySince, tasks }) => [
    `pid ${pid}`,
    role,
    busySince ? tint('red', `busy since ${relative(busySince, now)}`) : state,
    tasks.length > 3 ? `${tasks.length} tasks` : tasks.join(', '),
  ]);
  section('Runners', table(runnerRows, '  '));
  section('The last reload failed', reload?.error?.split('\n').map((line) => `  ${line}`) ?? []);
  const more = trouble.tasks.length - NEEDS_SHOWN;
  section(`Needs a person (${trouble.tasks.length})`, [
    ...trouble.tasks.slice(0, NEEDS_SHOWN).flatMap((task) => describeNeeds(task, place, now)),
    ...(more > 0 ? [`and ${more} more: ${place.pasteable('stepledger check')}`] : []),
  ]);
  section('Working', working.length > 0 ? describeRows(working, now) : []);
  section('Latest', latest.length > 0 ? describeRows(latest, now) : ['No tasks yet.']);
}

export async function status(given: string | undefined, flags: PlaceFlags & { brief?: boolean }): Promise<number> {
  const place = placeOf(flags);
  const terminal = new Terminal();
  if (flags.brief) {
    if (given === undefined) throw misuse('--brief is about one task.', 'Give its id: stepledger status ID --brief');
    const accept = 'text/markdown';
    terminal.prose(await withTask(place, given, ({ client }, id) => client.text('GET', taskPath(id), { accept })));
    return EXIT.ok;
  }
  await withTasks(place, async (tasks) => {
    if (given === undefined) return overview(tasks, place, Boolean(flags.json));
    const task = await tasks.get(await resolveId(tasks, given, place));
    if (tasks.unanswered) new Terminal(process.stderr).print(tasks.unanswered.message, tasks.unanswered.remedy);
    if (flags.json) return terminal.json(task);
    const query = lastLinesQuery(task);
    terminal.print(...describeTask(task, place, Date.now(), query && (await tasks.logs(task.id, query)).lines));
  });
  return EXIT.ok;
}
