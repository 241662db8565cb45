import { hostname } from 'node:os';
import { type Clock, iso } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { DaemonInfo, Store } from '../checkpoint/store/store.ts';

const EVERY = 3000;

export interface Beats {
  /** Resolves once the first beat is stored, or has failed. */
  start(url: string): Promise<void>;
  /** What the latest beat found. */
  latest(): { beatAt?: string; daemons: DaemonInfo[]; fault?: string };
  stop(): Promise<void>;
}

/** Tells the store every few seconds that this daemon lives, which also finds out whether the store does. */
export function createBeats(options: { store: Store; id: string; types: string[]; clock: Clock; log: Log }): Beats {
  const { store, id, types, clock, log } = options;
  const self = { id, host: hostname(), pid: process.pid, types, startedAt: iso(clock.now()) };
  let latest: ReturnType<Beats['latest']> = { daemons: [] };
  let underWay: Promise<void> | undefined;
  let cancel = (): void => {};
  let stopped = false;

  async function beat(url: string): Promise<void> {
    const beatAt = iso(clock.now());
    try {
      const daemons = await store.beat({ ...self, url, beatAt });
      if (latest.fault) log.info('the store takes beats again');
      latest = { beatAt, daemons };
    } catch (error) {
      if (!latest.fault) log.warn({ err: error }, 'the store refused a beat');
      latest = { ...latest, fault: messageOf(error) };
    }
    if (!stopped) cancel = clock.after(EVERY, () => void start(url));
  }

  function start(url: string): Promise<void> {
    underWay = beat(url);
    return underWay;
  }

  return {
    start,
    latest: () => latest,
    async stop() {
      stopped = true;
      cancel();
      // A beat that landed after the store had closed would bring this daemon back to life.
      await underWay;
    },
  };
}
