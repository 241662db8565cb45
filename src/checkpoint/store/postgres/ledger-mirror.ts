// state.json, for people to read. The database has the truth, and a file that may differ from it is compared again.
import { join } from 'node:path';
import type { Log } from '../../../base/log.ts';
import { idSchema } from '../../records.ts';
import type { Disk } from '../disk.ts';
import { makeFolders } from '../durable.ts';
import { keepSpoiltLedger, readLedgerFile, sweepLeftovers, writeLedgerFile } from '../file/ledger-file.ts';
import type { Snapshot } from '../store.ts';
import type { Database } from './database.ts';

const PAGE = 200;
const SNAPSHOTS = `
  select id, snapshot, holder from stepledger.tasks join stepledger.ledgers on task = id where id = any ($1)`;
const ALL = `
  select id, phase in ('done', 'failed', 'cancelled') as final from stepledger.tasks where id > $1 order by id limit 5000`;
const LATEST = 'select id from stepledger.tasks order by updated_at desc limit 1000';

export class LedgerMirror {
  readonly #doubted = new Set<string>();
  readonly #unwritable = new Set<string>();
  #surveyed = false;

  constructor(
    private readonly database: Database,
    private readonly state: string,
    private readonly parts: { disk: Disk; log: Log; daemonId: string },
  ) {}

  /** `look` first makes the folder, and keeps a state.json that a person has edited. It never throws. */
  write(snapshot: Snapshot, look: boolean): void {
    const { disk, log } = this.parts;
    const { id } = snapshot.ledger;
    const folder = join(this.state, id);
    try {
      if (look) {
        makeFolders(disk, folder);
        keepSpoiltLedger(disk, log, folder, id);
      }
      writeLedgerFile(disk, folder, snapshot);
      this.#unwritable.delete(id);
      this.#doubted.delete(id);
    } catch (err) {
      if (!this.#unwritable.has(id))
        log.warn({ err, task: id }, `Cannot write state.json of task ${id}. It will be tried again.`);
      this.#unwritable.add(id);
      this.#doubted.add(id);
    }
  }

  /** Its maker does not hold a new task, so another daemon may have taken it and written a later ledger already. */
  writeFirst(snapshot: Snapshot): void {
    this.write(snapshot, true);
    this.#doubted.add(snapshot.ledger.id);
  }

  remove(id: string): void {
    try {
      this.parts.disk.remove(join(this.state, id));
    } catch (err) {
      this.parts.log.warn({ err, task: id }, `Cannot remove state/${id}`);
    }
  }

  /** The task's file may be behind: its writer died, was overtaken, or wrote to another machine's state/. */
  doubt(id: string): void {
    if (idSchema.safeParse(id).success) this.#doubted.add(id);
  }

  has(id: string): boolean {
    return this.parts.disk.stat(join(this.state, id)) !== undefined;
  }

  /** A file that this rewrites stays in doubt until the next call, as a newer one may have been written meanwhile. */
  async repair(stopping: AbortSignal): Promise<void> {
    if (!this.#surveyed) await this.#survey();
    const ids = [...this.#doubted];
    for (let from = 0; from < ids.length && !stopping.aborted; from += PAGE) {
      const page = new Set(ids.slice(from, from + PAGE));
      for (const id of page) this.#doubted.delete(id);
      const rows = await this.database
        .query<{ id: string; snapshot: string; holder: string | null }>({ text: SNAPSHOTS, values: [[...page]] })
        .catch((error) => {
          for (const id of page) this.#doubted.add(id);
          throw error;
        });
      for (const { id, snapshot, holder } of rows) {
        page.delete(id);
        const writtenByHolder = holder !== null && (holder !== this.parts.daemonId || !this.#unwritable.has(id));
        if (writtenByHolder || !this.#compare(id, snapshot)) this.#doubted.add(id);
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
      if (file.state === 'sound' && JSON.stringify(file.snapshot()) === snapshot) return true;
    } catch {
      // The write says what is wrong.
    }
    this.write(JSON.parse(snapshot) as Snapshot, true);
    return false;
  }

  /** In doubt at the start: unfinished tasks, those with no folder, and the latest, which a crash may have caught. */
  async #survey(): Promise<void> {
    const present = new Set(this.parts.disk.list(this.state).map(({ name }) => name));
    for (let after: string | undefined = ''; after !== undefined; ) {
      const rows: { id: string; final: boolean }[] = await this.database.query({ text: ALL, values: [after] });
      for (const { id, final } of rows) if (!final || !present.has(id)) this.doubt(id);
      after = rows.at(-1)?.id;
    }
    for (const { id } of await this.database.query<{ id: string }>({ text: LATEST })) this.doubt(id);
    this.#surveyed = true;
  }
}
