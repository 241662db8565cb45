// Publishes snapshots. state.json can be made again from the journal, so failing to write it stops nothing.

import { summaryOf } from '../../ledger/schema.ts';
import { diskFault } from '../disk-fault.ts';
import type { Head, Snapshot } from '../store.ts';
import type { Mark } from './journal.ts';
import { keepSpoiltLedger, stampAt, writeLedgerFile } from './ledger-file.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

const RETRY_WRITE = 1000;

export const headOf = ({ ledger, cue }: Snapshot): Head => ({ summary: summaryOf(ledger), cue });

export class LedgerWriter {
  readonly #owed = new Map<StoredTask, { snapshot: Snapshot; mark: Mark }>();
  #cancel: (() => void) | undefined;

  constructor(private readonly table: TaskTable) {}

  /** `look` first keeps a state.json that a person has edited. */
  publish(task: StoredTask, snapshot: Snapshot, look: boolean): void {
    this.#write(task, snapshot, task.mark, look || this.#owed.has(task));
    task.head = headOf(snapshot);
    task.repairAt = undefined;
    this.table.announce(task);
  }

  /** Tries once more to write all that is owed. */
  flush(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    for (const [task, { snapshot, mark }] of [...this.#owed]) {
      if (this.table.has(task) && !task.damage) this.#write(task, snapshot, mark, true);
      else this.#owed.delete(task);
    }
  }

  close(): void {
    this.flush();
    this.#cancel?.();
  }

  #write(task: StoredTask, snapshot: Snapshot, mark: Mark, look: boolean): void {
    const { disk, log, clock } = this.table;
    const folder = this.table.folderOf(task);
    try {
      if (look) keepSpoiltLedger(disk, log, folder, task.id);
      writeLedgerFile(disk, folder, snapshot, stampAt(disk, folder, mark));
      this.#owed.delete(task);
    } catch (error) {
      if (!this.#owed.has(task)) {
        const err = diskFault(error, `write state.json of task ${task.id}`);
        log.warn({ err, task: task.id }, `state.json of task ${task.id} is behind, and will be written again`);
      }
      this.#owed.set(task, { snapshot, mark });
      this.#cancel ??= clock.after(RETRY_WRITE, () => this.flush());
    }
  }
}
