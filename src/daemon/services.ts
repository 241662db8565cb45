// What a daemon does beside running tasks: schedules, notices, retention and the ledger in trackers.

import { type Clock, pause, systemClock } from '../base/clock.ts';
import { Refusal } from '../base/errors.ts';
import { Jobs } from '../base/jobs.ts';
import type { Log } from '../base/log.ts';
import type { Secrets } from '../base/secrets.ts';
import { Outbox } from '../channels/notices/outbox.ts';
import { audienceOf, failedSlotMessage, noticeMessage } from '../channels/notices/wording.ts';
import type { Notice } from '../checkpoint/ledger/notice.ts';
import type { Service } from '../checkpoint/store/service.ts';
import type { Store } from '../checkpoint/store/store.ts';
import { ScheduleBook, type ScheduleContext } from '../schedules/book.ts';
import { Retention } from '../schedules/retention.ts';
import type { Schedules } from '../schedules/schema.ts';
import { RunStarter } from '../schedules/starter.ts';
import type { Channels } from '../steps/define/channel-port.ts';
import type { Mirrors } from '../trackers/mirror/index.ts';
import type { Config } from './config.ts';
import type { Engine } from './engine-api.ts';
import type { Code } from './runners/pool.ts';

export interface ServicesOptions {
  config: Pick<Config, 'schedules' | 'notify' | 'retention' | 'trackers' | 'users'>;
  store: Store;
  channels: Channels;
  clock: Clock;
  log: Log;
  /** For schedules that name none. */
  timezone: string;
  daemonId: string;
  secrets(): Secrets;
}

export interface Services {
  /** For the engine. It may be called before `start` and after `stop`. */
  onNotice(notice: Notice): Promise<void>;
  /**
   * Throws if a schedule of the config cannot run. `foreground` is for a daemon that exists to run one task: it sends
   * notices, and starts and deletes nothing. `passive` is for one that serves a single command: `schedules` answers,
   * and notices stay in the outbox for the next daemon.
   */
  start(engine: Engine, options?: { foreground?: boolean; passive?: boolean }): Promise<void>;
  /** Throws if the config's schedules or notices could not run on this code. The result puts the config to use. */
  prepare(
    config: ServicesOptions['config'],
    channels: Channels,
    timezone: string,
    code: Code,
  ): Promise<() => Promise<void>>;
  /** Call before the store is closed. */
  stop(): Promise<void>;
  /** Resolves once nothing is under way. For tests with a fake clock. */
  idle(): Promise<void>;
  readonly schedules: Schedules;
  issuesOf: Mirrors['issuesOf'];
}

const TICK = 1000;
/** Real milliseconds for each stage of stopping. */
const STOP_GRACE = 1000;

/** Throws if `notify` names a channel that is not configured. */
export function createServices(options: ServicesOptions): Services {
  const { config, store, channels, clock, log, timezone, daemonId, secrets } = options;
  const jobs = new Jobs(log);
  let engine: Engine | undefined;
  const context: ScheduleContext = {
    ...{ store, clock, log, jobs, timezone },
    configured: new Map(Object.entries(config.schedules ?? {})),
    engine() {
      if (!engine) throw new Refusal(503, 'The daemon is still starting', 'Try again in a moment.');
      return engine;
    },
  };
  let audience = audienceOf(config.notify, channels);
  const outbox = new Outbox(context, channels);
  const starter = new RunStarter(context, async (name, type, gap) => {
    log.error({ schedule: name }, `Schedule "${name}" could not start its run: ${gap.reason}`);
    await outbox.post(`schedule ${name} ${gap.slot}`, audience('failed', type), failedSlotMessage(name, gap));
  });
  const schedules = new ScheduleBook(context, () => starter.changed());
  let services: Service[] = [outbox];
  let background = false;
  let mirrors: Mirrors | undefined;
  let { users } = config;
  const watches: (() => void)[] = [];
  let cancelTick = (): void => {};

  // One long timer would sleep through a laptop's sleep or a change of the clock. Slots fall on whole seconds.
  const tick = (): void => {
    cancelTick = clock.after(TICK - (clock.now() % TICK), tick);
    for (const service of services) service.tick();
    if (background) mirrors?.tick();
  };

  /** Any daemon links to issues, and notes when a mirror began. Only one in the background talks to the tracker. */
  async function mirror({ trackers = {}, ...next }: ServicesOptions['config']): Promise<void> {
    users = next.users;
    if (!mirrors && engine && Object.values(trackers).some((tracker) => tracker.mirror)) {
      const { Mirrors } = await import('../trackers/mirror/index.ts');
      mirrors = new Mirrors({ store, clock, log, jobs, daemonId, secrets, tasks: engine, users: () => users });
    }
    await mirrors?.use(trackers);
  }

  async function adopt({ retention }: ServicesOptions['config']): Promise<void> {
    if (!background || !engine) return;
    await schedules.adoptConfig();
    starter.reconfigured();
    services = [outbox, starter, ...(retention === undefined ? [] : [new Retention(context, engine, retention)])];
  }

  const idleOrLate = async (): Promise<void> => {
    const idle = new AbortController();
    void jobs.idle().then(() => idle.abort());
    await pause(systemClock, STOP_GRACE, idle.signal);
  };

  return {
    schedules,
    idle: () => jobs.idle(),
    issuesOf: async (task) => mirrors?.issuesOf(task),
    onNotice: (notice) => outbox.post(notice.key, audience(notice.kind, notice.task.type), noticeMessage(notice)),

    async start(given, { foreground = false, passive = false } = {}) {
      engine = given;
      await mirror(config);
      if (passive) return;
      background = !foreground;
      await adopt(config);
      if (jobs.closed) return;
      watches.push(
        store.watch((event) => {
          if (event.kind === 'task') starter.taskChanged(event.id);
          if (event.kind === 'task') mirrors?.taskChanged(event.id);
          if (event.kind !== 'entry' && event.kind !== 'poll') return;
          for (const service of services) service.changed?.(event.kind === 'entry' ? event.space : undefined);
        }),
      );
      tick();
    },

    async prepare(next, nextChannels, nextTimezone, code) {
      const nextAudience = audienceOf(next.notify, nextChannels);
      const configured = new Map(Object.entries(next.schedules ?? {}));
      if (background) await schedules.checkConfig(configured, { check: async (task) => engine?.check(task, code) });
      return async () => {
        audience = nextAudience;
        outbox.use(nextChannels);
        Object.assign(context, { configured, timezone: nextTimezone });
        await adopt(next);
        await mirror(next);
      };
    },

    async stop() {
      cancelTick();
      for (const unwatch of watches.splice(0)) unwatch();
      // A notice that was just posted still goes out. Then none is begun, and only then is one in flight cut off.
      await idleOrLate();
      jobs.close();
      await idleOrLate();
      outbox.abort();
      mirrors?.abort();
      await idleOrLate();
    },
  };
}
