// Writes state.json, for both stores. It can be made again from the journal, so failing to write it stops nothing.
import type { Log } from '../../base/log.ts';
import type { Disk } from './disk.ts';
import { diskFault } from './disk-fault.ts';
import { makeFolders } from './durable.ts';
import type { Mark } from './file/journal.ts';
import { keepEditedLedger, stampAt, writeLedgerFile } from './file/ledger-file.ts';
import type { Snapshot } from './store.ts';

export class LedgerWriter {
  /** The tasks whose last write failed. When to try again is up to the store. */
  readonly behind = new Set<string>();

  constructor(private readonly parts: { disk: Disk; log: Log }) {}

  /**
   * False if it failed. `check` first keeps a state.json that a person has edited. `mark` is where the journal in the
   * folder ends; a task with no journal there may have no folder yet, and `check` makes it.
   */
  write(folder: string, snapshot: Snapshot, check: boolean, mark?: Mark): boolean {
    const { disk, log } = this.parts;
    const { id } = snapshot.ledger;
    try {
      if (check || this.behind.has(id)) {
        if (!mark) makeFolders(disk, folder);
        keepEditedLedger(disk, log, folder, id);
      }
      writeLedgerFile(disk, folder, snapshot, mark && stampAt(disk, folder, mark));
      this.behind.delete(id);
      return true;
    } catch (error) {
      if (!this.behind.has(id)) {
        const err = diskFault(error, `write state.json of task ${id}`);
        log.warn({ err, task: id }, `state.json of task ${id} is behind, and will be written again`);
      }
      this.behind.add(id);
      return false;
    }
  }
}
