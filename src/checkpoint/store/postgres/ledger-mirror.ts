// state.json, for people to read. The database has the truth, and a file that may differ from it is compared again.
import { join } from 'node:path';
import type { Log } from '../../../base/log.ts';
import { idSchema } from '../../records.ts';
import type { Disk } from '../disk.ts';
import { readLedgerFile, sweepLeftovers } from '../file/ledger-file.ts';
import { LedgerWriter } from '../ledger-writer.ts';
import type { Snapshot } from '../store.ts';
import type { Database } from './database.ts';

const PAGE = 200;
const SNAPSHOTS = `
  select id, snapshot, holder from stepledger.tasks join stepledger.ledgers on task = id where id = any ($1)`;
const ALL = `
  select id, phase in ('done', 'failed', 'cancelled') as final from stepledger.tasks where id > $1 order by id limit 5000`;
const LATEST = 'select id from stepledger.tasks order by updated_at desc limit 1000';

export class LedgerMirror {
  readonly #toCheck = new Set<string>();
  readonly #writer: LedgerWriter;
  #scanned = false;

  constructor(
    private readonly database: Database,
    private readonly state: string,
    private readonly parts: { disk: Disk; log: Log; daemonId: string },
  ) {
    this.#writer = new LedgerWriter(parts);
  }

  /** `check` first makes the folder, and keeps a state.json that a person has edited. It never throws. */
  write(snapshot: Snapshot, check: boolean): void {
    const { id } = snapshot.ledger;
    if (this.#writer.write(join(this.state, id), snapshot, check)) this.#toCheck.delete(id);
    else this.#toCheck.add(id);
  }

  /** Its maker does not hold a new task, so another daemon may have taken it and written a later ledger already. */
  writeFirst(snapshot: Snapshot): void {
    this.write(snapshot, true);
    this.#toCheck.add(snapshot.ledger.id);
  }

  remove(id: string): void {
    try {
      this.parts.disk.remove(join(this.state, id));
    } catch (err) {
      this.parts.log.warn({ err, task: id }, `Cannot remove state/${id}`);
    }
  }

  /** The task's file may be behind: its writer died, was overtaken, or wrote to another machine's state/. */
  recheck(id: string): void {
    if (idSchema.safeParse(id).success) this.#toCheck.add(id);
  }

  has(id: string): boolean {
    return this.parts.disk.stat(join(this.state, id)) !== undefined;
  }

  /** A file that this rewrites is checked again at the next call, as a newer one may have been written meanwhile. */
  async repair(stopping: AbortSignal): Promise<void> {
    if (!this.#scanned) await this.#scan();
    const ids = [...this.#toCheck];
    for (let from = 0; from < ids.length && !stopping.aborted; from += PAGE) {
      const page = new Set(ids.slice(from, from + PAGE));
      for (const id of page) this.#toCheck.delete(id);
      const rows = await this.database
        .query<{ id: string; snapshot: string; holder: string | null }>({ text: SNAPSHOTS, values: [[...page]] })
        .catch((error) => {
          for (const id of page) this.#toCheck.add(id);
          throw error;
        });
      for (const { id, snapshot, holder } of rows) {
        page.delete(id);
        const writtenByHolder = holder !== null && (holder !== this.parts.daemonId || !this.#writer.behind.has(id));
        if (writtenByHolder || !this.#compare(id, snapshot)) this.#toCheck.add(id);
      }
      for (const id of page) this.remove(id);
    }
  }

  /** True if the file was right. Otherwise it is written. */
  #compare(id: string, snapshot: string): boolean {
    const { disk } = this.parts;
    try {
      if (this.has(id)) sweepLeftovers(disk, join(this.state, id));
      const file = readLedgerFile(disk, join(this.state, id));
      if (file.state === 'valid' && JSON.stringify(file.snapshot()) === snapshot) return true;
    } catch {
      // The write says what is wrong.
    }
    this.write(JSON.parse(snapshot) as Snapshot, true);
    return false;
  }

  /** To check at the start: unfinished tasks, those with no folder, and the latest, which a crash may have caught. */
  async #scan(): Promise<void> {
    const present = new Set(this.parts.disk.list(this.state).map(({ name }) => name));
    for (let after: string | undefined = ''; after !== undefined; ) {
      const rows: { id: string; final: boolean }[] = await this.database.query({ text: ALL, values: [after] });
      for (const { id, final } of rows) if (!final || !present.has(id)) this.recheck(id);
      after = rows.at(-1)?.id;
    }
    for (const { id } of await this.database.query<{ id: string }>({ text: LATEST })) this.recheck(id);
    this.#scanned = true;
  }
}
