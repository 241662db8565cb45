import { setMaxListeners } from 'node:events';
import { systemClock } from '../base/clock.ts';
import { type Duration, parseDuration } from '../base/duration.ts';
import { messageOf } from '../base/errors.ts';
import { packageVersion } from '../base/version.ts';
import { createChannels } from '../channels/index.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import { type Disk, realDisk } from '../checkpoint/store/disk.ts';
import { createBeats } from '../heartbeat/daemon-beats.ts';
import { takePort } from '../http/port.ts';
import { createTally } from '../http/tally.ts';
import type { HealthReply } from '../http/types.ts';
import { createModels } from '../model/index.ts';
import { loadTypes } from '../runner/load-types.ts';
import { routeStrayErrors } from '../runner/stray-errors.ts';
import { traceObserver } from '../runner/traces.ts';
import type { TaskType } from '../steps/define/definition.ts';
import { placesOf } from '../trackers/index.ts';
import { loadConfig } from './config.ts';
import type { Daemon, DaemonOptions, StartOptions } from './daemon-api.ts';
import { openEngine } from './engine.ts';
import type { Engine } from './engine-api.ts';
import { createLog } from './log.ts';
import { openStore } from './open-store.ts';
import { createServices } from './services.ts';
import { settingsOf } from './settings.ts';
import { taskHandle } from './task-handle.ts';

/** No task has this id. */
const NO_TASK = '-';

/** Beyond the public options, what the commands and the tests need. */
export interface InnerOptions extends DaemonOptions {
  disk?: Disk;
  /** Run only this task and its descendants, and no schedules or retention. With `-`, run nothing at all. */
  only?: string;
}

export interface InnerDaemon extends Daemon {
  readonly engine: Engine;
  /** Fires, with the cause, if another daemon takes the home. This one then stops by itself. */
  readonly lost: AbortSignal;
}

/** Runs every one, the last first, and then throws the first error if there was any. */
async function unwind(undo: (() => unknown)[]): Promise<void> {
  const errors: unknown[] = [];
  for (const step of undo.toReversed()) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

/** All that can be refused is refused before the engine starts, and a failed start leaves nothing held. */
export async function createDaemon(options: InnerOptions = {}): Promise<InnerDaemon> {
  const { home, host, port, pace, lease, token, databaseUrl } = settingsOf(options);
  const { clock = systemClock, disk = realDisk, log = createLog(), only } = options;
  const config = loadConfig(home, options.config);
  const types = await loadTypes(home, options.tasks);
  const { timezone, concurrency } = config;
  const channels = createChannels(config.channels, clock);
  const surroundings = { home, timezone, channels, models: createModels(config.models), ...placesOf(home, config) };

  const opened = await openStore({ home, databaseUrl, lease, clock, disk, log });
  const { store, daemonId: id } = opened;
  const undo: (() => unknown)[] = [opened.close];
  let stopping: Promise<void> | undefined;
  let grace: number | undefined;
  try {
    const services = createServices({ config, store, channels, clock, log, timezone });
    const tally = createTally();
    const observers = [tally.observer, traceObserver()];
    const { onNotice, schedules } = services;
    const engine = openEngine({
      ...surroundings,
      store,
      types,
      clock,
      disk,
      log,
      concurrency,
      pace,
      only,
      onNotice,
      observers,
    });
    const beats = createBeats({ store, id, types: types.map(({ name }) => name), clock, log });

    const about = { version: packageVersion(), id, pid: process.pid, home, store: opened.kind, timezone, only };
    const health = (): HealthReply => {
      const [load, beat] = [engine.load(), beats.latest()];
      const fault = load.fault ?? beat.fault;
      return { status: stopping ? 'stopping' : fault ? 'degraded' : 'ok', ...about, ...load, ...beat, fault };
    };
    const closer = new AbortController();
    const closing = closer.signal;
    setMaxListeners(0, closing);
    const server = await takePort(host, port);
    const { url } = server;

    // The server closes after the engine has drained, so that people can watch it drain.
    undo.push(
      beats.stop,
      routeStrayErrors((error) => engine.blame(error)),
      server.close,
      () => closer.abort(),
    );
    await opened.announce(url);
    await beats.start(url);

    // So do the services, so that a task which blocks or fails during the drain is still told of.
    undo.push(
      () => services.stop(),
      () => engine.stop(grace),
    );
    // Before the engine, since it may still refuse the config: a schedule is checked against its task type.
    await services.start(engine, { foreground: only !== undefined, passive: only === NO_TASK });
    await engine.start();
    const [{ allRoutes }, { createHandler }] = await Promise.all([
      import('../http/routes.ts'),
      import('../http/server.ts'),
    ]);
    const routes = allRoutes({ engine, schedules, tally, health, home, token, log, closing });
    server.serve(await createHandler({ routes, token, log }));
    log.info({ home }, `listening on ${url}`);

    const task = <Result>(taskId: string) => taskHandle<Result>(engine, taskId, closing);
    async function start(type: TaskType | string, input?: unknown, { stallAfter, ...rest }: StartOptions = {}) {
      if (stopping) throw new Error('The daemon has been stopped. Make another with createDaemon.');
      const name = typeof type === 'string' ? type : type.name;
      if (name !== type && !types.some((known) => known.name === name)) {
        throw new Error(`This daemon doesn't have the task type "${name}". Pass it in createDaemon({ tasks: […] }).`);
      }
      const stall = typeof stallAfter === 'number' ? `${stallAfter}ms` : stallAfter;
      const { task: made } = await engine.create({ ...rest, type: name, input, stallAfter: stall } as NewTask);
      return task<never>(made.id);
    }
    async function stop(within?: Duration): Promise<void> {
      if (!stopping) {
        grace = within === undefined ? undefined : parseDuration(within);
        stopping = unwind(undo).then(() => log.info('stopped'));
      }
      return stopping;
    }
    const { lost } = opened;
    lost.throwIfAborted();
    lost.addEventListener('abort', () => {
      log.error(`stopping, since the home is no longer this daemon's: ${messageOf(lost.reason)}`);
      stop(0).catch(() => {});
    });
    return { url, home, engine, lost, start, task, stop };
  } catch (error) {
    grace = 0;
    await unwind(undo).catch((err) => log.warn({ err }, 'could not clean up after a failed start'));
    throw error;
  }
}
