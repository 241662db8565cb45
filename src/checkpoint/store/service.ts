// What the background services share.
import type { Clock } from '../../base/clock.ts';
import type { Jobs } from '../../base/jobs.ts';
import type { Log } from '../../base/log.ts';
import type { Store } from './store.ts';

export interface ServiceContext {
  store: Store;
  clock: Clock;
  log: Log;
  jobs: Jobs;
}

export interface Service {
  /** Called each second. It looks only at memory, and starts a job if something is due. */
  tick(): void;
  /** Entries of this space have changed; with none, those of any may have. */
  changed?(space?: string): void;
}

/** Whether other daemons may be working on the same entries. */
export const isShared = (store: Store): boolean => store.relay !== undefined;
