import { hostname } from 'node:os';
import { type Clock, iso } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { DaemonInfo, Store } from '../checkpoint/store/store.ts';

const EVERY = 3000;

export interface Beats {
  /** Resolves once the first beat is stored, or has failed. */
  start(url: string, codes: Record<string, string>): Promise<void>;
  /** Says which code this daemon has, and resolves once the others can see that. */
  announce(codes: Record<string, string>): Promise<void>;
  /** What the latest beat found. */
  latest(): { beatAt?: string; daemons: DaemonInfo[]; fault?: string };
  stop(): Promise<void>;
}

/** Tells the store every few seconds that this daemon lives, which also finds out whether the store does. */
export function createBeats(options: {
  store: Store;
  id: string;
  clock: Clock;
  log: Log;
  onBeat(daemons: DaemonInfo[]): Promise<void>;
}): Beats {
  const { store, id, clock, log, onBeat } = options;
  const self = { id, host: hostname(), pid: process.pid, startedAt: iso(clock.now()), url: '', codes: {} };
  let latest: ReturnType<Beats['latest']> = { daemons: [] };
  let last: Promise<void> = Promise.resolve();
  let cancel = (): void => {};
  let stopped = false;

  async function beat(): Promise<void> {
    if (stopped) return;
    cancel();
    const beatAt = iso(clock.now());
    try {
      const daemons = await store.beat({ ...self, types: Object.keys(self.codes), beatAt });
      await onBeat(daemons);
      if (latest.fault) log.info('the store takes beats again');
      latest = { beatAt, daemons };
    } catch (error) {
      if (!latest.fault) log.warn({ err: error }, 'the store refused a beat');
      latest = { ...latest, fault: messageOf(error) };
    }
    if (!stopped) cancel = clock.after(EVERY, () => void next({}));
  }

  /** One after another, so that an older account cannot land on a newer. */
  function next(change: Partial<typeof self>): Promise<void> {
    Object.assign(self, change);
    last = last.then(beat);
    return last;
  }

  return {
    start: (url, codes) => next({ url, codes }),
    announce: (codes) => next({ codes }),
    latest: () => latest,
    async stop() {
      stopped = true;
      cancel();
      // A beat that landed after the store had closed would bring this daemon back to life.
      await last;
    },
  };
}
