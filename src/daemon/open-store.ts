import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { type Clock, systemClock } from '../base/clock.ts';
import { type Duration, parseDuration } from '../base/duration.ts';
import { messageOf, StoreUnavailable } from '../base/errors.ts';
import { type Log, silentLog } from '../base/log.ts';
import { type Disk, realDisk } from '../checkpoint/store/disk.ts';
import { lockHome } from '../checkpoint/store/file/lock.ts';
import { openFileStore } from '../checkpoint/store/file/store.ts';
import type { Store } from '../checkpoint/store/store.ts';

export interface StoreOptions {
  home: string;
  /** With one, tasks are kept in PostgreSQL, and the home is not locked. */
  databaseUrl?: string;
  lease?: Duration;
  /** Opens the database to copy tasks in or out, and leaves the home alone. */
  visitor?: boolean;
  /** Opens a large folder from its index, for a daemon. */
  quick?: boolean;
  clock?: Clock;
  disk?: Disk;
  log?: Log;
}

export interface OpenedStore {
  store: Store;
  daemonId: string;
  kind: 'folder' | 'postgres';
  /** Fires, with the cause, if a daemon on another machine takes the folder while this one is frozen. */
  lost: AbortSignal;
  /** Tells commands that run in this home where the daemon listens. */
  announce(url: string): Promise<void>;
  /** Closes the store, and then gives up the home. */
  close(): Promise<void>;
}

/** Once `lost` has fired the files are another daemon's, and even closing the store must leave them alone. */
function fenced(disk: Disk, lost: AbortSignal): Disk {
  const writes = (['mkdir', 'open', 'write', 'truncate', 'rename', 'remove', 'replace'] as const).map((name) => [
    name,
    (...given: unknown[]) => {
      if (lost.aborted) throw new StoreUnavailable(messageOf(lost.reason));
      return Reflect.apply(disk[name], disk, given);
    },
  ]);
  return Object.assign(Object.create(disk), Object.fromEntries(writes));
}

export async function openStore(options: StoreOptions): Promise<OpenedStore> {
  const { home, databaseUrl, lease = '15s', visitor, clock = systemClock, disk = realDisk, log = silentLog } = options;
  const machine = hostname().replace(/[^\w.-]/g, '-');
  const daemonId = `${machine.slice(0, 40)}-${process.pid}-${randomBytes(3).toString('hex')}`;
  const loss = new AbortController();
  const lost = loss.signal;
  const shared = { home, daemonId, clock, disk, log };

  if (databaseUrl) {
    const { openPostgresStore } = await import('../checkpoint/store/postgres/store.ts');
    const store = await openPostgresStore({ ...shared, url: databaseUrl, leaseMs: parseDuration(lease), visitor });
    return { store, daemonId, kind: 'postgres', lost, announce: async () => {}, close: () => store.close() };
  }

  const lock = await lockHome(home, { onLost: (why) => loss.abort(why) });
  try {
    const store = await openFileStore({ ...shared, disk: fenced(disk, lost), quick: options.quick });
    return {
      store,
      daemonId,
      kind: 'folder',
      lost,
      announce: async (url) => lock.announce({ url }),
      close: () => store.close().finally(() => lock.release()),
    };
  } catch (error) {
    await lock.release();
    throw error;
  }
}
