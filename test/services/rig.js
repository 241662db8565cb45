// The services on a real engine and file store, with a fake clock.
import { onTestFinished } from 'vitest';
import { Fatal } from '../../src/base/errors.ts';
import { silentLog } from '../../src/base/log.ts';
import { Secrets } from '../../src/base/secrets.ts';
import { createChannels } from '../../src/channels/index.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { createServices } from '../../src/daemon/services.ts';
import { createModels } from '../../src/model/index.ts';
import { task } from '../../src/steps/define/task.ts';
import { openInlineEngine } from '../../src/testing/inline-engine.ts';
import { fakeClock } from '../support/fake-clock.js';
import { makeHome } from '../support/home.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** `ran` has the slot of each run of `tick`. */
export function makeRig(start = '2026-10-31T09:00:30Z') {
  const home = makeHome();
  const clock = fakeClock(start);
  const ran = [];
  const logged = [];
  let gate = Promise.resolve();
  const tick = task('tick').step('run', async ({ slot }) => {
    ran.push(slot);
    await gate;
  });
  const allTypes = [
    tick,
    task('asks', { goal: 'Get a yes' }).step('approve', ({ ask }) => ask('ok', { who: 'editor', what: 'Ship it?' })),
    task('fails').step('break', () => Promise.reject(new Fatal('Out of paper'))),
    task('parent')
      .step('spawn', ({ child }) => child('one', tick))
      .step('approve', ({ ask }) => ask('ok')),
  ];
  const keep = (...args) => logged.push(args.at(-1));
  const log = { ...silentLog, warn: keep, error: keep };

  /** Holds every run of `tick` at work until the function that it returns is called. */
  function wedge() {
    let release;
    gate = new Promise((resolve) => {
      release = resolve;
    });
    return release;
  }

  /** `wrap` may replace the store and the engine that the services see. */
  async function boot(config = {}, { types = allTypes, wrap = (parts) => parts, timezone = 'UTC', copies = 1 } = {}) {
    const store = await openFileStore({ home: home.dir, disk: realDisk, clock, log, daemonId: 'test' });
    const channels = createChannels(config.channels, clock);
    const all = [];
    const onNotice = (notice) => Promise.all(all.map((services) => services.onNotice(notice)));
    const surroundings = { home: home.dir, timezone, channels, models: createModels({}) };
    const engine = await openInlineEngine({ ...surroundings, store, types, clock, disk: realDisk, log, onNotice });
    let stopping;
    const stop = () => {
      stopping ??= Promise.all(all.map((services) => services.stop()))
        .then(() => engine.stop(0))
        .then(() => store.close());
      return stopping;
    };
    onTestFinished(stop);
    const seen = wrap({ store, engine });
    for (let n = 0; n < copies; n++)
      all.push(
        createServices({ config, store: seen.store, channels, clock, log, timezone, secrets: () => new Secrets() }),
      );
    for (const services of all) await services.start(seen.engine);
    await engine.start();

    const idle = () => Promise.all(all.map((services) => services.idle()));
    const active = async () => (await engine.list({ phase: ['queued', 'working'], limit: 1 })).tasks.length;
    /** Until nothing more happens by itself. Not for use while a run is wedged. */
    const settle = async () => {
      do {
        await engine.idle();
        await idle();
      } while (await active());
      await engine.idle();
      await idle();
    };
    const pass = async (ms, times = 1, wait = settle) => {
      for (let n = 0; n < times; n++) {
        clock.advance(ms);
        await wait();
      }
    };
    const ids = async () => (await engine.list({ limit: 500 })).tasks.map(({ id }) => id).sort();
    await idle();
    return { store, engine, services: all[0], schedules: all[0].schedules, stop, idle, settle, pass, ids };
  }
  return { home, clock, ran, logged, wedge, boot, types: allTypes };
}

/** A view of `target` with some members replaced. */
export const replacing = (target, members) =>
  new Proxy(target, {
    get: (_, name) => members[name] ?? (typeof target[name] === 'function' ? target[name].bind(target) : target[name]),
  });

/** For `wrap`: the services take the store to be one that several daemons use. */
export const shared = ({ store, engine }) => ({ engine, store: replacing(store, { relay: {} }) });
