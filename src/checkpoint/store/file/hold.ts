// The writing of one task's files.
import { join } from 'node:path';
import { HoldLost } from '../../../base/errors.ts';
import type { Commit } from '../../records.ts';
import { diskFault } from '../disk-fault.ts';
import type { Hold, Snapshot } from '../store.ts';
import { AppendFile } from './append-file.ts';
import { removeFolder } from './create.ts';
import { encodeCommit, JOURNAL } from './journal.ts';
import { LEDGER, readLedgerFile } from './ledger-file.ts';
import type { Publisher } from './publisher.ts';
import { readTask } from './read.ts';
import { stampOf } from './task-folder.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

/** After a quiet spell this long, a person may have touched the files, so they are looked at before a write. */
const QUIET = 100;

export class FileHold implements Hold {
  readonly id: string;
  readonly #folder: string;
  readonly #path: string;
  #journal: AppendFile | undefined;
  #savedAt = Number.NEGATIVE_INFINITY;
  #checkLedger = true;
  #busy: Promise<unknown> | undefined;
  #ending: Promise<void> | undefined;

  constructor(
    private readonly table: TaskTable,
    private readonly publisher: Publisher,
    private readonly task: StoredTask,
    private readonly onEnd: () => void,
  ) {
    this.id = task.id;
    this.#folder = table.folderOf(task);
    this.#path = join(this.#folder, JOURNAL);
    task.held = true;
    table.index(task);
  }

  save(commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void> {
    return this.#run('save', async () => {
      const { table, task } = this;
      const now = table.clock.elapsed();
      const quiet = now - this.#savedAt >= QUIET;
      const journal = this.#journal && !quiet && !task.damage ? this.#journal : await this.#prepare();
      this.#savedAt = now;
      if (commit) {
        const { line, end } = await encodeCommit(table.disk, this.#folder, commit, task.mark);
        await journal.append(line);
        task.mark = end;
        task.repairAt = 0;
      }
      if (!snapshot) return;
      this.publisher.publish(task, snapshot, this.#checkLedger);
      this.#checkLedger = false;
    });
  }

  async remove(): Promise<void> {
    await this.#run('delete', async () => {
      this.#closeJournal();
      // Readers wait, or they would take a folder on its way out for damage.
      const removing = removeFolder(this.table, this.task).then(() => this.table.forget(this.task));
      const over = (): void => {
        this.task.settling = undefined;
      };
      this.task.settling = removing.then(over, over);
      await removing;
    });
    await this.release();
  }

  release(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #run(doing: string, work: () => Promise<void>): Promise<void> {
    if (this.#ending) throw new HoldLost(`Task ${this.id} is no longer held.`);
    const busy = work();
    this.#busy = busy;
    try {
      await busy;
    } catch (error) {
      throw diskFault(error, `${doing} task ${this.id}`);
    } finally {
      this.#busy = undefined;
    }
  }

  /** Makes sure that the file on disk ends where the table says, and opens it anew in case it was replaced. */
  async #prepare(): Promise<AppendFile> {
    const { table, task } = this;
    const { disk } = table;
    const sizeNow = (): number | undefined => disk.stat(this.#path)?.size;
    const dirty = this.#journal?.dirty ?? Boolean(task.fenced);
    this.#journal?.close();
    this.#checkLedger = true;
    if (task.damage || task.settling || sizeNow() !== task.mark.size) await readTask(table, task);
    const torn = sizeNow() !== task.mark.size;
    // Once a torn record is gone, a state.json that counted it would make the journal look cut short.
    if (torn && (stampOf(readLedgerFile(disk, this.#folder))?.size ?? 0) > task.mark.size) {
      disk.remove(join(this.#folder, LEDGER));
      await disk.syncFolder(this.#folder);
    }
    const journal = new AppendFile(disk, this.#path, task.mark.size, dirty || torn);
    this.#journal = journal;
    task.fenced = true;
    if (journal.dirty) await journal.trim();
    if (torn && !dirty) table.log.info({ task: this.id }, `A torn last record was cut off ${this.#path}`);
    return journal;
  }

  /** The fence stays up while a failed write may be in the file, and the next to write cuts that off. */
  #closeJournal(): void {
    if (!this.#journal) return;
    this.#journal.close();
    this.task.fenced = this.#journal.dirty;
    this.#journal = undefined;
  }

  async #end(): Promise<void> {
    const { table, task } = this;
    if (this.#busy) await this.#busy.catch(() => {});
    if (this.#journal?.dirty && !task.damage) {
      await this.#journal.trim().catch((err) => table.log.warn({ err }, `Cannot cut a failed write off ${this.#path}`));
    }
    this.#closeJournal();
    this.publisher.flush(task);
    task.held = false;
    this.onEnd();
    if (table.has(task)) table.index(task);
  }
}
