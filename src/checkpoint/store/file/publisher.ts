// Publishes a task's snapshot to the table and to state.json, and tries a write that failed again.

import { summaryOf } from '../../ledger/schema.ts';
import { LedgerWriter } from '../ledger-writer.ts';
import type { Head, Snapshot } from '../store.ts';
import type { Mark } from './journal.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

const RETRY_WRITE = 1000;

export const headOf = ({ ledger, cue }: Snapshot): Head => ({ summary: summaryOf(ledger), cue });

export class Publisher {
  readonly #writer: LedgerWriter;
  readonly #unwritten = new Map<StoredTask, { snapshot: Snapshot; mark: Mark }>();
  #cancel: (() => void) | undefined;

  constructor(private readonly table: TaskTable) {
    this.#writer = new LedgerWriter(table);
  }

  /** `check` first keeps a state.json that a person has edited. */
  publish(task: StoredTask, snapshot: Snapshot, check: boolean): void {
    this.#write(task, snapshot, task.mark, check);
    task.head = headOf(snapshot);
    task.repairAt = undefined;
    this.table.announce(task);
  }

  #retry(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    for (const [task, { snapshot, mark }] of [...this.#unwritten]) {
      if (this.table.has(task) && !task.damage) this.#write(task, snapshot, mark, true);
      else {
        this.#unwritten.delete(task);
        this.#writer.behind.delete(task.id);
      }
    }
  }

  close(): void {
    this.#retry();
    this.#cancel?.();
  }

  #write(task: StoredTask, snapshot: Snapshot, mark: Mark, check: boolean): void {
    if (this.#writer.write(this.table.folderOf(task), snapshot, check, mark)) {
      this.#unwritten.delete(task);
    } else {
      this.#unwritten.set(task, { snapshot, mark });
      this.#cancel ??= this.table.clock.after(RETRY_WRITE, () => this.#retry());
    }
  }
}
