// What the file store keeps in memory about its tasks, and the indexes that follow from it.
import { randomUUID } from 'node:crypto';
import { sep } from 'node:path';
import type { Clock } from '../../../base/clock.ts';
import type { Log } from '../../../base/log.ts';
import type { Disk } from '../disk.ts';
import { sharedFolderSync, TEMPORARY } from '../durable.ts';
import { HeadIndex } from '../head-index.ts';
import { damagedHead } from '../placeholder-head.ts';
import type { Head, StoreEvent } from '../store.ts';
import { IndexFile } from './index-file.ts';
import type { Mark } from './journal.ts';
import { WorkQueue } from './work-queue.ts';

export interface StoredTask {
  readonly id: string;
  /** Its folder's name. */
  readonly name: string;
  /** The latest head that could be trusted. */
  head: Head;
  /** How far the journal is known to be durable. */
  mark: Mark;
  /** Bytes beyond `mark` are this process's own unfinished or failed write, and no part of the journal. */
  fenced?: boolean;
  held?: boolean;
  /** Its head is from the index, and nothing else is known of it. It is replaced once its folder has been read. */
  fromIndex?: true;
  /** The snapshot must be published again, from this time on. */
  repairAt?: number;
  damage?: { fault: string; since: number; fingerprint?: string };
  /** What a dead process left is being made durable. */
  settling?: Promise<void>;
}

export class TaskTable {
  readonly tasks = new Map<string, StoredTask>();
  readonly damaged = new Set<StoredTask>();
  readonly heads = new HeadIndex();
  readonly queue = new WorkQueue();
  readonly listeners = new Set<(event: StoreEvent) => void>();
  readonly indexFile: IndexFile;
  /** Starts the names of this store's own temporary folders. */
  readonly temporary = `${TEMPORARY}${randomUUID().slice(0, 8)}-`;
  readonly syncState: () => Promise<void>;

  constructor(
    readonly state: string,
    readonly disk: Disk,
    readonly clock: Clock,
    readonly log: Log,
    daemonId: string,
  ) {
    this.indexFile = new IndexFile(disk, log, state, daemonId);
    this.syncState = sharedFolderSync(disk, state);
  }

  folderOf(task: StoredTask): string {
    return this.state + sep + task.name;
  }

  has(task: StoredTask): boolean {
    return this.tasks.get(task.id) === task;
  }

  /** Call after any change to a task. */
  index(task: StoredTask): void {
    const { id, damage } = task;
    const head = damage ? damagedHead(task.head, damage.fault, damage.since) : task.head;
    this.tasks.set(id, task);
    if (this.heads.get(id) !== head) this.heads.set(head);
    if (damage) this.damaged.add(task);
    else this.damaged.delete(task);
    if (task.held || damage) this.queue.delete(id);
    else {
      const { runnable, lane, wakeAt } = head.cue;
      const { priority, createdAt } = head.summary;
      this.queue.set({ id, priority, createdAt, runnable, lane, wakeAt: task.repairAt ?? wakeAt });
    }
    // The next start reads these tasks' folders before anything runs, so they keep their turn.
    if (task.held || damage || head.cue.runnable || task.repairAt !== undefined) this.indexFile.opening(id);
    else this.indexFile.resting(id, head);
    this.indexFile.tidy();
  }

  /** `index`, for a change that watchers must hear of. */
  announce(task: StoredTask): void {
    this.index(task);
    this.emit({ kind: 'task', id: task.id });
  }

  forget(task: StoredTask): void {
    this.tasks.delete(task.id);
    this.damaged.delete(task);
    this.heads.delete(task.id);
    this.queue.delete(task.id);
    this.indexFile.resting(task.id);
    this.emit({ kind: 'task', id: task.id });
  }

  markDamaged(task: StoredTask, fault: string): void {
    if (task.damage?.fault === fault) return;
    task.damage = { fault, since: task.damage?.since ?? this.clock.now() };
    this.log.error(
      { task: task.id },
      `Task ${task.id} is damaged, and its files are left as they are. ${fault} See stepledger status ${task.id}.`,
    );
    this.announce(task);
  }

  /** A watcher's fault must not make a commit that is stored look failed. */
  emit(event: StoreEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (err) {
        this.log.error({ err }, 'A watcher of the store threw');
      }
    }
  }
}
