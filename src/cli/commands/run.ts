import { pause, systemClock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Audit, TaskView } from '../../http/types.ts';
import { taskPath } from '../client.ts';
import { type Connection, connect } from '../connect.ts';
import { command, describeNeeds, fraction, type Shown } from '../describe.ts';
import { EXIT, Failure, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { awaitDaemon, RESTART_PATIENCE } from '../follow.ts';
import { bareLines, LOG_POLL, LogReader } from '../log-reader.ts';
import { chooseId, create, type NewTaskFlags } from '../new-task.ts';
import { exitCodeFor, outcomeOf } from '../outcome.ts';
import { type Place, placeOf } from '../place.ts';
import { Progress } from '../progress.ts';
import { exitCodeOf, fired, interruption } from '../signals.ts';
import { isServed, tasksOf, withTasks } from '../tasks.ts';
import { count, Terminal, tint } from '../terminal.ts';
import { type Rest, untilRest } from '../until-rest.ts';

type RunFlags = NewTaskFlags & PlaceFlags & { new?: boolean; pace?: string };

/** One use of the command. `before` is the task as it was found, if it was. */
interface Run {
  id: string;
  type: string;
  before: Shown | undefined;
  flags: RunFlags;
  place: Place;
  terminal: Terminal;
  signal: AbortSignal;
  log: LogReader;
}

const STALE_SHOWN = 10;

type LogFields = { err?: unknown; task?: string; phase?: string; health?: string };

/** The daemon's log, less its own comings and goings, and less the task's phase, which the progress lines give. */
function logTo(terminal: Terminal, id: string): Log {
  const writer = (colour: 'dim' | 'yellow' | 'red') => (given: object | string, message?: string) => {
    const { err, task, phase, health }: LogFields = typeof given === 'string' ? {} : given;
    const text = message ?? (typeof given === 'string' ? given : '');
    if ((colour === 'dim' && task === undefined) || (task === id && (phase || health === 'stalled'))) return;
    const cause = err ? String((err as Error).message ?? messageOf(err)) : '';
    terminal.print(tint(colour, text.includes(cause) ? text : `${text}: ${cause}`));
  };
  return { debug: () => {}, info: writer('dim'), warn: writer('yellow'), error: writer('red') };
}

/** A daemon that will run the task. Undefined if interrupted while waiting for one. */
async function daemonFor({ id, flags, place, terminal, signal }: Run): Promise<Connection | undefined> {
  for (let told = false; !signal.aborted; told = true) {
    const connection = await connect(place, {
      only: id,
      pace: flags.pace,
      log: logTo(terminal, id),
      keepStdio: flags.json,
    });
    if (isServed({ id }, connection.health)) return connection;
    if (!told)
      terminal.print(`Another \`stepledger run\` has this home, for ${connection.health.only}. Waiting for it.`);
    await pause(systemClock, 250, signal);
  }
  return undefined;
}

async function begin({ id, type, before, flags, terminal }: Run, { client, own }: Connection): Promise<void> {
  // Asking again is how an input that differs from the one that the id already has gets refused.
  const restated = flags.id !== undefined && (flags.input !== undefined || flags.goal !== undefined);
  if (!before || restated) {
    const task = await create(client, type, { ...flags, id });
    if (!before) terminal.print([tint('bold', id), `: ${task.goal}`]);
  }
  if (!own && flags.pace)
    terminal.print(tint('yellow', `--pace has no effect: the daemon at ${client.url} runs this.`));
}

async function conclude(run: Run, { client }: Connection, { task, below }: Rest): Promise<number> {
  const { id, type, before, place, terminal } = run;
  const already = before?.phase === 'done';
  const { stale } = already ? await client.get<Audit>(taskPath(id, '/audit')) : { stale: [] };
  if (run.flags.json) new Terminal().json(stale.length > 0 ? { ...task, stale } : task);
  if (stale.length > 0) {
    terminal.print(
      tint('yellow', `${id} is done, but the evidence of ${count(stale.length, 'step')} has changed since:`),
      ...stale.slice(0, STALE_SHOWN).map(({ step, reason }) => `  ${step}: ${reason}`),
      'To redo what changed, refresh it and run this command again:',
      command(place, `stepledger refresh ${id}`),
      'To start another task instead, add --new.',
    );
    return EXIT.needsPerson;
  }
  for (const child of below) terminal.print(...describeNeeds(child, place, Date.now()));
  terminal.print(...outcomeOf(task, place, { already }));
  if (already || task.phase === 'cancelled') terminal.print('To start another task, add --new.');
  else if (task.phase !== 'done')
    terminal.print('After that, this goes on:', command(place, `stepledger run ${type} --id ${id}`));
  return exitCodeFor(task);
}

function interrupted({ id, type, place, terminal, signal }: Run, goesOn: boolean): number {
  terminal.print(
    goesOn ? `${id} goes on in the daemon. To follow it again:` : 'Stopped. Finished steps are kept. To go on:',
    command(place, `stepledger run ${type} --id ${id}`),
  );
  return exitCodeOf(signal);
}

/** Follows the task on one daemon. Undefined if that daemon went first. */
async function stay(run: Run, connection: Connection, progress: Progress): Promise<number | undefined> {
  const { own } = connection;
  const { id, signal, terminal } = run;
  const left = new AbortController();
  // The stream stays open through the drain, so that a step which ends during it is shown.
  void fired(signal).then(async () => {
    if (own) terminal.print('Stopping: running steps get up to 10s to finish. Ctrl+C again stops at once.');
    await own?.stop().catch(() => {});
    left.abort();
  });
  // What a step printed comes before the news of its end. If a read fails the daemon is going, and the stream says so.
  const read = (own?.engine ?? tasksOf(connection)).logs.bind(undefined, id);
  let shown = Promise.resolve();
  let unshown: TaskView | undefined;
  let due = false;
  const show = (task?: TaskView): void => {
    unshown = task ?? unshown;
    if (due) return;
    due = true;
    shown = shown.then(async () => {
      const latest = unshown;
      [due, unshown] = [false, undefined];
      await run.log.catchUp(read).catch(() => {});
      if (latest) progress.show(latest);
    });
  };
  const poll = setInterval(show, LOG_POLL);
  const rest = await untilRest(connection, id, left.signal, show).finally(async () => {
    clearInterval(poll);
    await shown;
    progress.end();
  });
  if (signal.aborted) return interrupted(run, !own);
  return rest && conclude(run, connection, rest);
}

async function awaitRestart({ id, type, place, terminal, signal }: Run): Promise<void> {
  terminal.print(tint('yellow', 'The daemon is gone. Waiting for it to come back.'));
  // Taking the home now would lock out a daemon that is being restarted.
  if ((await awaitDaemon(place, signal, RESTART_PATIENCE)) || signal.aborted) return;
  throw new Failure(
    `The daemon that ran ${id} has not come back. Finished steps are kept.`,
    `Start it again, or go on without it: ${place.pasteable(`stepledger run ${type} --id ${id}`)}`,
  );
}

export async function run(type: string, flags: RunFlags): Promise<number> {
  const place = placeOf(flags);
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout);
  const log = new LogReader((lines) => {
    terminal.print(...bareLines(lines));
    return terminal.drained();
  });
  const { id, before } = await withTasks(place, async (tasks) => {
    const { id, exists } = await chooseId(tasks, type, flags);
    if (exists) await log.skipToLast(tasks.logs.bind(tasks, id), 0);
    return { id, before: exists ? await tasks.get(id) : undefined };
  });
  if (before && before.type !== type && !before.blocked.some(({ reason }) => reason === 'damaged')) {
    throw misuse(`The task ${id} is of type ${before.type}, not ${type}.`, 'Name that type, or choose another --id.');
  }
  const run: Run = { id, type, before, flags, place, terminal, log, signal: interruption() };
  const progress = new Progress(terminal, place, before);
  if (before && before.phase !== 'done')
    terminal.print([tint('bold', id), `: ${before.goal} (${fraction(before)} done)`]);

  for (let first = true; ; first = false) {
    const connection = await daemonFor(run);
    if (!connection) return interrupted(run, false);
    try {
      if (first) await begin(run, connection);
      const exitCode = await stay(run, connection, progress);
      if (exitCode !== undefined) return exitCode;
    } finally {
      await connection.own?.stop();
    }
    connection.own?.lost.throwIfAborted();
    if (!connection.health.only) await awaitRestart(run);
  }
}
