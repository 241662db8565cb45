// `Store` on a folder. It counts on being the only writer: take the home's lock first.

import { dirname, join, resolve } from 'node:path';
import type { Clock } from '../../../base/clock.ts';
import { StoreUnavailable } from '../../../base/errors.ts';
import type { Log } from '../../../base/log.ts';
import { type Commit, idSchema } from '../../records.ts';
import type { Disk } from '../disk.ts';
import { diskFault } from '../disk-fault.ts';
import { makeFolders } from '../durable.ts';
import type { Hold, Snapshot, Store } from '../store.ts';
import { readBy } from '../store.ts';
import { createFolder } from './create.ts';
import { refuseDatabaseHome } from './database-home.ts';
import { openFileEntries } from './entries.ts';
import { FileHold } from './hold.ts';
import { BEAT } from './index-file.ts';
import { readLedgerFile } from './ledger-file.ts';
import { Loading } from './loading.ts';
import { openFileLogs } from './logs.ts';
import { headOf, Publisher } from './publisher.ts';
import { readTask, recheckDamaged } from './read.ts';
import { type StoredTask, TaskTable } from './task-table.ts';

export interface FileStoreOptions {
  home: string;
  disk: Disk;
  clock: Clock;
  log: Log;
  daemonId: string;
  /** Opens from the index, if there is one. Lists may then miss, for some seconds, what was changed by hand. */
  quick?: boolean;
}

export async function openFileStore({
  home,
  disk,
  clock,
  log,
  daemonId,
  quick = false,
}: FileStoreOptions): Promise<Store> {
  const state = resolve(home, 'state');
  const table = new TaskTable(state, disk, clock, log, daemonId);
  const creating = new Map<string, Promise<unknown>>();
  const loading = new Loading(table, (id) => creating.has(id));
  try {
    refuseDatabaseHome(disk, state);
    makeFolders(disk, state);
    // A process may have died between making a name here and syncing it.
    await Promise.all([disk.syncFolder(dirname(state)), disk.syncFolder(state)]);
    await loading.start(quick);
  } catch (error) {
    throw diskFault(error, `open ${state}`);
  }
  const publisher = new Publisher(table);
  const entries = openFileEntries(disk, state, (space) => table.emit({ kind: 'entry', space }));
  const holds = new Map<string, Hold>();
  let closed = false;

  function requireOpen(): void {
    if (closed) throw new StoreUnavailable(`The store in ${state} is closed.`);
  }

  function find(id: string): StoredTask | undefined {
    requireOpen();
    try {
      return loading.find(id);
    } catch (error) {
      throw diskFault(error, `look for task ${id}`);
    }
  }

  function hold(task: StoredTask, lane?: string): Hold {
    const taken = new FileHold(table, publisher, task, () => {
      if (holds.get(task.id) === taken) holds.delete(task.id);
      if (lane !== undefined) table.queue.leave(lane);
    });
    holds.set(task.id, taken);
    return taken;
  }

  async function make(id: string, commits: Commit[], snapshot: Snapshot): Promise<void> {
    try {
      const folder = await createFolder(table, id, commits, snapshot);
      table.announce({ id, ...folder, head: headOf(snapshot) });
    } catch (error) {
      throw diskFault(error, `create task ${id}`);
    } finally {
      creating.delete(id);
    }
  }

  const scan: Store['scan'] = async (id, take, from) => {
    const task = find(id);
    return task !== undefined && readTask(table, task, take, from);
  };

  function folderOf(id: string): string | undefined {
    const task = find(id);
    return task && table.folderOf(task);
  }

  return {
    entries,
    folderOf,
    logs: openFileLogs(disk, folderOf),
    async create(commit, snapshot, later: Commit[] = []) {
      const id = idSchema.parse(snapshot.ledger.id);
      while (creating.has(id)) await creating.get(id)?.catch(() => {});
      if (find(id)) return false;
      const making = make(id, [commit, ...later], snapshot);
      creating.set(id, making);
      await making;
      return true;
    },
    scan,
    read: readBy(scan),
    async snapshot(id) {
      const task = find(id);
      if (task) publisher.flush(task);
      try {
        const file = task && readLedgerFile(disk, table.folderOf(task));
        return file?.state === 'valid' && file.head.summary.id === id ? file.snapshot() : undefined;
      } catch (error) {
        throw diskFault(error, `read task ${id}`);
      }
    },
    async list(query) {
      const { heads, cursor } = await loading.list(query);
      return {
        heads: heads.map((head) => (holds.has(head.summary.id) ? { ...head, holder: daemonId } : head)),
        cursor,
      };
    },
    async hold(id) {
      const task = find(id);
      if (!task) return 'missing';
      return task.held ? 'held' : hold(task);
    },
    async claim({ limit, except }) {
      requireOpen();
      return table.queue.take(limit, except).map(({ id, lane }) => hold(table.tasks.get(id) as StoredTask, lane?.name));
    },
    due: async ({ now, limit, except }) => table.queue.due(now, limit, except),
    async beat(self) {
      requireOpen();
      const alive = { ...self, id: daemonId };
      try {
        disk.replace(join(state, BEAT), `${JSON.stringify(alive)}\n`);
      } catch (err) {
        log.debug({ err }, 'Cannot write the beat');
      }
      await recheckDamaged(table);
      return [alive];
    },
    watch(listener) {
      table.listeners.add(listener);
      return () => table.listeners.delete(listener);
    },
    async close() {
      closed = true;
      await Promise.allSettled([...creating.values(), ...[...holds.values()].map((held) => held.release())]);
      await Promise.all([entries.close(), loading.stop()]);
      publisher.close();
      await table.indexFile.close();
      table.listeners.clear();
    },
  };
}
