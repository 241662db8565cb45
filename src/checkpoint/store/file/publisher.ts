// Publishes a task's snapshot to the table at once, and to state.json as soon as there is time and room.

import { systemClock } from '../../../base/clock.ts';
import { LedgerRate } from '../../ledger/rate.ts';
import { summaryOf } from '../../ledger/schema.ts';
import { LedgerWriter } from '../ledger-writer.ts';
import type { Head, Snapshot } from '../store.ts';
import type { Mark } from './journal.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

const RETRY_WRITE = 1000;
/** How long the ledger of a task at work may wait in a busy daemon. A short task has ended by then, and saves a write. */
const HOLD_BACK = 500;

export const headOf = ({ ledger, cue }: Snapshot): Head => ({ summary: summaryOf(ledger), cue });

interface Unwritten {
  snapshot: Snapshot;
  mark: Mark;
  check: boolean;
  cancel(): void;
}

export class Publisher {
  readonly #writer: LedgerWriter;
  readonly #rate = new LedgerRate();
  readonly #unwritten = new Map<StoredTask, Unwritten>();

  constructor(private readonly table: TaskTable) {
    this.#writer = new LedgerWriter(table);
  }

  /** `check` first keeps a state.json that a person has edited. */
  publish(task: StoredTask, snapshot: Snapshot, check: boolean): void {
    const { ledger, cue } = snapshot;
    const mayWait = !this.#rate.spend() && cue.runnable && ledger.phase === 'working' && ledger.health === 'ok';
    const earlier = this.#unwritten.get(task);
    const cancel = earlier?.cancel ?? (mayWait ? systemClock.after(HOLD_BACK, () => this.flush(task)) : () => {});
    this.#unwritten.set(task, { snapshot, mark: task.mark, check: check || mayWait || Boolean(earlier), cancel });
    if (!mayWait) this.flush(task);
    task.head = headOf(snapshot);
    task.repairAt = undefined;
    this.table.announce(task);
  }

  /** Writes what is owed to the task's state.json. */
  flush(task: StoredTask): void {
    const { table } = this;
    const owed = this.#unwritten.get(task);
    if (!owed) return;
    owed.cancel();
    this.#unwritten.delete(task);
    if (!table.has(task) || task.damage) this.#writer.behind.delete(task.id);
    else if (!this.#writer.write(table.folderOf(task), owed.snapshot, owed.check, owed.mark))
      this.#unwritten.set(task, { ...owed, cancel: table.clock.after(RETRY_WRITE, () => this.flush(task)) });
  }

  close(): void {
    for (const task of [...this.#unwritten.keys()]) this.flush(task);
    for (const { cancel } of this.#unwritten.values()) cancel();
  }
}
