import { setMaxListeners } from 'node:events';
import { systemClock } from '../base/clock.ts';
import { type Duration, parseDuration } from '../base/duration.ts';
import { messageOf, Refusal } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { packageVersion } from '../base/package.ts';
import { Secrets } from '../base/secrets.ts';
import { createChannels } from '../channels/index.ts';
import type { Notice } from '../checkpoint/ledger/notice.ts';
import { type Disk, realDisk } from '../checkpoint/store/disk.ts';
import { createBeats } from '../heartbeat/daemon-beats.ts';
import { Access, tokenFor } from '../http/access.ts';
import { checkHooks } from '../http/hooks/config.ts';
import { takePort } from '../http/port.ts';
import { createTally } from '../http/tally.ts';
import type { HealthReply } from '../http/types.ts';
import type { Launcher } from '../runner/messages.ts';
import type { TaskType } from '../steps/define/definition.ts';
import type { Config } from './config.ts';
import { loadConfig } from './config.ts';
import { type Daemon, type DaemonOptions, newTaskOf, type StartOptions } from './daemon-api.ts';
import { openEngine } from './engine.ts';
import type { Engine } from './engine-api.ts';
import { EnvFile, secretsOf, tokensOf } from './environment.ts';
import { Links } from './links.ts';
import { openStore } from './open-store.ts';
import { Reloads } from './reload.ts';
import { type Code, Pool } from './runners/pool.ts';
import { createServices } from './services.ts';
import { settingsOf } from './settings.ts';
import { taskHandle } from './task-handle.ts';
import { withTypeSchedules } from './type-schedules.ts';
import { SavedFiles } from './watch.ts';

/** No task has this id. */
const NO_TASK = '-';

/** Beyond the public options, what the commands and the tests need. */
export interface InnerOptions extends DaemonOptions {
  disk?: Disk;
  /** Run only this task and its descendants, and no schedules or retention. With `-`, run nothing at all. */
  only?: string;
  /** Reload whenever a task file or the config is saved. */
  watch?: boolean;
  /** An admin's token for the command that this daemon runs inside, which has the home's files anyway. */
  commandToken?: string;
  /** Once there are users, `token` counts only if it is one of theirs. */
  usersOnly?: boolean;
}

export interface InnerDaemon extends Daemon {
  readonly engine: Engine;
  /** Fires, with the cause, if another daemon takes the home. This one then stops by itself. */
  readonly lost: AbortSignal;
  reload(): Promise<void>;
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

/** A lease is renewed this long before it is needed, at most. A frozen daemon's runners must be gone by its end. */
const patienceFor = (lease: number): number => Math.round(lease - Math.min(500, lease / 4) - 150);

/** All that can be refused is refused before the engine starts, and a failed start leaves nothing held. */
export async function startDaemon(options: InnerOptions & { log: Log }, launcher: Launcher): Promise<InnerDaemon> {
  const { home, host, port, pace, lease, token, databaseUrl } = settingsOf(options);
  const { clock = systemClock, disk = realDisk, log, only } = options;
  const startedAt = clock.now();
  const files = options.watch ? new SavedFiles(home) : undefined;
  const envFile = new EnvFile(home);
  function readConfig(): Config {
    envFile.load();
    const config = loadConfig(home, options.config);
    tokenFor(host, token, config.users);
    return config;
  }

  const pool = new Pool(
    launcher,
    clock,
    (level, fields, message) => log[level](fields, message),
    databaseUrl ? patienceFor(lease) : undefined,
  );
  const eventBase = { url: '', salt: '' };
  const loadCode = async (config: Config): Promise<Code> => {
    const { timezone, limits, models, channels, trackers, repos, mcp } = config;
    const needsToken = token !== undefined || Object.keys(config.users ?? {}).length > 0;
    const code = await pool.load({
      home,
      config: { timezone, limits, models, channels, trackers, repos, mcp, needsToken },
      pace,
      startedAt,
      shared: Boolean(databaseUrl),
      notifies: true,
      env: envFile.variables,
      secrets: secretsOf(config, { token, databaseUrl }),
      tokens: tokensOf(config),
      eventBase,
      followed: only,
    });
    checkHooks(config.hooks, [...code.types.keys()]);
    return code;
  };
  const undo: (() => unknown)[] = [() => envFile.unload(), () => pool.close()];
  let stopping: Promise<void> | undefined;
  let grace: number | undefined;
  try {
    const config = readConfig();
    const channels = createChannels(config.channels, clock);
    const loading = loadCode(config);
    // A runner's process loads while the store opens. A task file's fault is the one to report, if both fail.
    loading.catch(() => {});
    if (launcher.inline) await loading;
    const opened = await openStore({ home, databaseUrl, lease, clock, disk, log, quick: true }).catch((error) =>
      loading.then(() => Promise.reject(error)),
    );
    undo.push(opened.close);
    const { store, daemonId: id } = opened;
    const server = await takePort(host, port);
    const { url } = server;
    // The server closes after the engine has drained, so that people can watch it drain.
    undo.push(server.close);
    pool.adopt(await loading, config.runners);
    const { timezone } = config;
    const secrets = (): Secrets => new Secrets(pool.code.settings.secrets);
    const services = createServices({
      config: withTypeSchedules(config, pool.code),
      store,
      channels,
      clock,
      log,
      timezone,
      daemonId: id,
      secrets,
    });

    const tally = createTally();
    const { schedules, issuesOf } = services;
    // Its error and its question were masked when they were recorded.
    async function onNotice(notice: Notice): Promise<void> {
      const link = await links.linkFor(notice);
      // A change to a question's files is news only to those who have a link or a vote to lose.
      if (notice.revised && !link && !notice.block?.quorum) return;
      const goal = secrets().mask(notice.task.goal);
      await services.onNotice({ ...notice, link, task: { ...notice.task, goal } });
    }
    const links: Links = new Links({ store, pool, log, url, eventBase, engine: () => engine, notify: onNotice });
    undo.push(await links.start(config.publicUrl));
    const { observer } = tally;
    const { concurrency } = config;
    const engine = openEngine({
      store,
      pool,
      clock,
      disk,
      log,
      daemonId: id,
      concurrency,
      only,
      onNotice,
      observer,
      issuesOf,
    });
    const beats = createBeats({ store, id, clock, log, onBeat: engine.meet });
    const { commandToken, usersOnly } = options;
    const access = new Access({ token, commandToken, usersOnly }, config.users);
    let current = config;
    const adopt = (next: Config): void => {
      current = next;
      access.use(next.users);
      links.use(next.publicUrl);
    };
    const reloads = new Reloads({ engine, pool, services, beats, clock, log, readConfig, loadCode, adopt });
    async function reload(): Promise<void> {
      if (stopping) throw new Refusal(503, 'The daemon is stopping', 'Its next start reads the files anew.');
      await reloads.reload();
    }

    const about = { version: packageVersion(), id, pid: process.pid, home, store: opened.kind, only };
    const health = (): HealthReply => {
      const [load, beat] = [engine.load(), beats.latest()];
      const fault = load.fault ?? beat.fault;
      return {
        status: stopping ? 'stopping' : fault ? 'degraded' : 'ok',
        ...about,
        timezone: pool.code.settings.config.timezone,
        ...load,
        reload: reloads.latest,
        ...beat,
        fault,
      };
    };
    const closer = new AbortController();
    const closing = closer.signal;
    setMaxListeners(0, closing);
    undo.push(beats.stop, () => closer.abort());
    await opened.announce(url);
    await engine.register(pool.code);
    await beats.start(url, pool.code.hashes);

    // The services stop after the engine too, so that a task which blocks or fails during the drain is still told of.
    undo.push(
      () => services.stop(),
      () => engine.stop(grace),
    );
    // Before the engine, since it may still refuse the config: a schedule is checked against its task type.
    await services.start(engine, { foreground: only !== undefined, passive: only === NO_TASK });
    await engine.start();
    tally.begin();
    const [{ allRoutes }, { createHandler }] = await Promise.all([
      import('../http/routes.ts'),
      import('../http/server.ts'),
    ]);
    const hooks = () => current.hooks ?? {};
    const routes = allRoutes({ engine, schedules, tally, health, reload, home, access, links, hooks, log, closing });
    server.serve(await createHandler({ routes, access, log }));
    if (files)
      undo.push(
        files.watch(
          () => pool.files,
          () => void reload().catch(() => {}),
        ),
      );
    log.info({ home }, `listening on ${url}`);

    const task = <Result>(taskId: string) => taskHandle<Result>(engine, taskId, closing);
    async function start(type: TaskType | string, input?: unknown, given: StartOptions = {}) {
      if (stopping) throw new Error('The daemon has been stopped. Make another with createDaemon.');
      const name = typeof type === 'string' ? type : type.name;
      if (name !== type && !pool.code.types.has(name)) {
        throw new Error(`This daemon doesn't have the task type "${name}". Pass it in createDaemon({ tasks: […] }).`);
      }
      const { task: made } = await engine.create(newTaskOf(type, input, given));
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
    return { url, home, engine, lost, reload, start, task, stop };
  } catch (error) {
    grace = 0;
    await unwind(undo).catch((err) => log.warn({ err }, 'could not clean up after a failed start'));
    throw error;
  }
}
