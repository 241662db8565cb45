// `Store` on PostgreSQL, for any number of daemons.

import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../../base/clock.ts';
import { StoreUnavailable } from '../../../base/errors.ts';
import type { Log } from '../../../base/log.ts';
import { type Commit, idSchema } from '../../records.ts';
import { sealedLine } from '../checksum.ts';
import type { Disk } from '../disk.ts';
import type { Snapshot, Store, StoreEvent } from '../store.ts';
import { readBy } from '../store.ts';
import { batchWrites } from './batch.ts';
import { published } from './columns.ts';
import { liveDaemons } from './daemons.ts';
import { type Database, openDatabase } from './database.ts';
import { openEntries } from './entries.ts';
import { openHolds } from './holds.ts';
import { hasAddress, removeAddress, writeAddress } from './home-marker.ts';
import { takeLease } from './lease.ts';
import { LedgerMirror } from './ledger-mirror.ts';
import { createLister, dueTasks } from './list.ts';
import { openLogs } from './logs.ts';
import { migrate } from './migrate.ts';
import { createScanner, storedSnapshot } from './read.ts';
import { openRelay } from './relay.ts';
import { createSignals, type Signal } from './signals.ts';
import { takeHome } from './take-home.ts';

export interface PostgresStoreOptions {
  url: string;
  home: string;
  leaseMs: number;
  /** New at each start. */
  daemonId: string;
  disk: Disk;
  /** Dates damage. Leases go by the database's clock, and polling by real time. */
  clock: Clock;
  log: Log;
  /** For copying tasks in or out: the home is neither checked nor written. */
  visitor?: boolean;
}

/** The lease and LISTEN have one more each. */
const CONNECTIONS = 6;
const POLL_MS = 1000;
const SHORTEST_LEASE_MS = 1000;

export async function openPostgresStore(options: PostgresStoreOptions): Promise<Store> {
  if (!(options.leaseMs >= SHORTEST_LEASE_MS)) {
    throw new RangeError(`A lease of ${options.leaseMs}ms would run out between renewals. Give --lease 1s or more.`);
  }
  const database = openDatabase(options.url, CONNECTIONS);
  try {
    await migrate(database, options.log);
    return await assemble(database, { ...options, home: resolve(options.home) });
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function assemble(database: Database, options: PostgresStoreOptions): Promise<Store> {
  const { url, home, leaseMs, daemonId, disk, clock, log, visitor } = options;
  const listeners = new Set<(event: StoreEvent) => void>();
  const stopping = new AbortController();
  const mirror = visitor ? undefined : new LedgerMirror(database, join(home, 'state'), options);
  const signals = createSignals(url, database, daemonId, hear);
  const relay = openRelay(database, daemonId, (to) =>
    to === daemonId ? relay.look() : signals.send({ kind: 'relay', to }),
  );
  const submit = batchWrites(database, daemonId);
  let stateName: string | undefined;

  function emit(event: StoreEvent): void {
    for (const listener of listeners) listener(event);
  }

  function tellAll(signal: Signal & StoreEvent): void {
    emit(signal);
    signals.send(signal.kind === 'task' ? { ...signal, state: stateName } : signal);
  }

  const changed = (id: string): void => tellAll({ kind: 'task', id });

  function hear(signal: Signal): void {
    if (signal.kind === 'relay') {
      if (signal.to === daemonId) relay.look();
    } else if (signal.kind === 'task') {
      if (signal.state !== stateName) inHome(() => mirror?.has(signal.id) && mirror.recheck(signal.id));
      emit({ kind: 'task', id: signal.id });
    } else emit(signal);
  }

  /** Files that only people and commands read are not worth failing for. */
  function inHome(change: () => unknown): void {
    try {
      if (!visitor) change();
    } catch (err) {
      log.debug({ err }, `Cannot update ${home}/state`);
    }
  }

  function publish(snapshot: Snapshot, first: boolean): void {
    mirror?.write(snapshot, first);
    changed(snapshot.ledger.id);
  }

  const holds = openHolds(database, submit, daemonId, {
    published: publish,
    released(id, cleanly) {
      if (!cleanly) mirror?.recheck(id);
      signals.send({ kind: 'task', id, state: stateName });
    },
    removed(id) {
      mirror?.remove(id);
      changed(id);
    },
    lost(id) {
      mirror?.recheck(id);
      emit({ kind: 'lost', id });
    },
  });

  const lease = await takeLease(database, { url, daemonId, leaseMs, home: visitor ? undefined : home }, log, {
    lapsed() {
      log.warn('The lease of this daemon ran out, and its tasks went to others. It has a new lease now.');
      holds.reconcile().catch(() => {});
    },
    freed(daemons, tasks) {
      log.warn({ daemons }, `The lease of ${daemons.join(', ')} ran out, which frees ${tasks.length} task(s).`);
      for (const id of daemons) inHome(() => removeAddress(disk, home, id));
      for (const id of tasks) mirror?.recheck(id);
      tellAll({ kind: 'poll' });
    },
  });

  /** Repeats a chore until the store closes. The database's absence is reported by the calls that fail for it. */
  async function repeat(chore: () => unknown): Promise<void> {
    while (!stopping.signal.aborted) {
      try {
        await chore();
      } catch (err) {
        log[err instanceof StoreUnavailable ? 'debug' : 'warn']({ err }, 'Upkeep of the database store failed');
      }
      await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  async function close(): Promise<void> {
    if (stopping.signal.aborted) return;
    stopping.abort();
    listeners.clear();
    await lease.stop();
    inHome(() => removeAddress(disk, home, daemonId));
    signals.send({ kind: 'poll' });
    await signals.close();
    await database.close();
  }

  try {
    if (!visitor) stateName = await takeHome(home, { database, disk, log });
    await signals.listen();
  } catch (error) {
    await close();
    throw error;
  }
  void repeat(() => mirror?.repair(stopping.signal));
  void repeat(() => {
    relay.look();
    emit({ kind: 'poll' });
    return holds.reconcile();
  });

  function requireWelcome(): void {
    const refusal = lease.refusal();
    if (refusal) throw new StoreUnavailable(refusal);
  }

  const scan = createScanner(database, clock, changed);
  return {
    entries: openEntries(database, (space) => tellAll({ kind: 'entry', space })),
    logs: openLogs(database),
    relay,
    async create(commit, snapshot, later: Commit[] = []) {
      const id = idSchema.parse(snapshot.ledger.id);
      const journal = { body: sealedLine(commit), later: later.map(sealedLine) };
      if ((await submit({ kind: 'create', id, ...journal, ...published(snapshot) })) !== 'ok') return false;
      mirror?.writeFirst(snapshot);
      changed(id);
      return true;
    },
    scan,
    folderOf: (id) => (mirror && idSchema.safeParse(id).success ? join(home, 'state', id) : undefined),
    read: readBy(scan),
    snapshot: (id) => storedSnapshot(database, id),
    list: createLister(database),
    due: (want) => dueTasks(database, want),
    async hold(id) {
      requireWelcome();
      return holds.hold(id);
    },
    async claim(want) {
      requireWelcome();
      return holds.claim(want);
    },
    async beat(self) {
      requireWelcome();
      const text = 'update stepledger.daemons set info = $2 where id = $1';
      await database.query({ text, values: [daemonId, JSON.stringify({ ...self, id: daemonId })] });
      const due = self.url && !stopping.signal.aborted;
      inHome(() => due && !hasAddress(disk, home, daemonId) && writeAddress(disk, home, { ...self, id: daemonId }));
      return liveDaemons(database);
    },
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close,
  };
}
