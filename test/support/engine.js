// The engine in this process, on a real folder.
import { onTestFinished } from 'vitest';
import { systemClock } from '../../src/base/clock.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { openInlineEngine } from '../../src/testing/inline-engine.ts';
import { makeHome } from './home.js';

const none = {
  names: [],
  get: (name) => {
    throw new Error(`${name} is not configured`);
  },
};

/** Options are the engine's, and `home` or `files`. `restart(types)` stops it and starts another on the same home. */
export async function startEngine(types, { files, home = makeHome(files), ...options } = {}) {
  const { clock = systemClock, disk = realDisk } = options;
  const logs = [];
  const write = (first, message) => logs.push(message ?? first);
  const log = { debug() {}, info: write, warn: write, error: write };
  const store = await openFileStore({ home: home.dir, disk, clock, log, daemonId: 'test' });
  const all = { timezone: 'UTC', models: none, channels: none, ...options };
  const engine = await openInlineEngine({ ...all, types: [types].flat(), home: home.dir, store, clock, disk, log });
  let stopped;
  const stop = () => (stopped ??= engine.stop(0).then(() => store.close()));
  onTestFinished(stop);
  await engine.start();
  const settled = (id = 't') => engine.wait(id, 30_000);
  return {
    engine,
    store,
    home,
    logs,
    stop,
    settled,
    /** Makes a task of the first type, by default with the id `t`, and waits until it is at rest. */
    async run(input, request) {
      const { task } = await engine.create({ type: [types].flat()[0].name, id: 't', input, ...request });
      return settled(task.id);
    },
    /** Acts on the task `t`, and waits until it is at rest again. */
    async act(action, body, id = 't') {
      await engine.act(id, action, body);
      return settled(id);
    },
    /** Lets a fake clock run on, and the engine do what comes due. Returns the task `t`. */
    async pass(ms, id = 't') {
      await engine.idle();
      clock.advance(ms);
      await engine.idle();
      return engine.get(id);
    },
    history: async (id = 't') => (await engine.history(id, { limit: 10_000 })).history,
    async restart(next = types) {
      await stop();
      return startEngine(next, { ...options, home });
    },
  };
}
