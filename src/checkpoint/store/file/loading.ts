// Fills the table at a start. With an index, only the tasks that were under way are read at once. The other heads follow
// from the index, and then every folder is compared with them, both while the daemon is at work.
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readLines } from '../checksum.ts';
import { TEMPORARY } from '../durable.ts';
import type { Head, Store, TaskQuery } from '../store.ts';
import type { IndexEnd, Line } from './index-file.ts';
import { START } from './journal.ts';
import { adoptFolder } from './open.ts';
import { findFolder, idOfFolder } from './task-folder.ts';
import type { StoredTask, TaskTable } from './task-table.ts';

const SLICE_MS = 2;
const SLICE_BYTES = 64 * 1024;

export class Loading {
  /** Set until every head is in the table. Those that are missing were made no later than `newest`. */
  #partial: { newest: string; over: Promise<void> } | undefined;
  /** Set until every folder has been compared: the tasks that have been looked for, whether or not they were found. */
  #looked: Set<string> | undefined;
  #work: Promise<void> | undefined;
  #stopped = false;
  #sliceEnds = 0;

  constructor(
    private readonly table: TaskTable,
    private readonly isBeingMade: (id: string) => boolean,
  ) {}

  async start(fromIndex: boolean): Promise<void> {
    const { table } = this;
    const end = await table.indexFile.resume(fromIndex);
    if (!end) {
      for (const entry of table.disk.list(table.state)) this.#adopt(entry);
      return this.#complete();
    }
    this.#looked = new Set();
    for (const { id, head, gone } of new Map(end.lines.map((line) => [line.id, line])).values()) {
      if (head) this.#take(head);
      else if (gone) this.#looked.add(id);
      else if (!this.find(id)) table.indexFile.resting(id);
    }
    const loaded = this.#readIndex(end);
    const over = loaded.catch(() => this.#work);
    this.#partial = { newest: end.newest, over };
    this.#work = loaded
      .catch((err) => this.#stopped || table.indexFile.discard(err))
      .then(() => this.#compare())
      .catch((err) => void (this.#stopped || table.log.error({ err }, `Cannot read all of ${table.state}`)));
  }

  /** The task as its own files show it. Also finds a folder that a person has put back since the start. */
  find(id: string): StoredTask | undefined {
    const { table } = this;
    const known = table.tasks.get(id);
    if ((known && !known.fromIndex) || this.isBeingMade(id)) return known;
    const name = findFolder(table.disk, table.state, id);
    const isFolder = name !== undefined && table.disk.stat(join(table.state, name))?.kind === 'folder';
    const found = isFolder ? adoptFolder(table, name, id) : undefined;
    this.#looked?.add(id);
    if (known && !found) table.forget(known);
    return found;
  }

  /** Waits for the rest of the heads, unless they could not be on this page. */
  async list(query: TaskQuery): ReturnType<Store['list']> {
    if (this.#looked && query.id !== undefined) this.find(query.id);
    const page = this.table.heads.list(query);
    if (!this.#partial || query.id !== undefined) return page;
    const oldest = page.cursor !== null && !query.attention && page.heads.at(-1)?.summary.createdAt;
    if (oldest && oldest > this.#partial.newest) return page;
    await this.#partial.over;
    return this.table.heads.list(query);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#work;
  }

  async #readIndex({ before, lines: later }: IndexEnd): Promise<void> {
    const { table } = this;
    const bytes = await table.disk.read(table.indexFile.path);
    const heads = new Map<string, Head | undefined>();
    table.indexFile.lines += later.length;
    for (let from = 0; from < before; await this.#pause()) {
      const to = bytes.indexOf('\n', Math.min(from + SLICE_BYTES, before - 1)) + 1;
      const { values, rest } = readLines<Partial<Line>>(bytes.subarray(from, to));
      if (rest !== 'nothing' || to <= from) throw new Error('A line fails its checksum');
      for (const { id, head, gone } of values) if (id !== undefined && (head || gone)) heads.set(id, head);
      table.indexFile.lines += values.length;
      from = to;
    }
    for (const [id, head] of heads) {
      if (head && !table.tasks.has(id) && !this.#looked?.has(id)) this.#take(head);
      if (this.#sliceIsOver()) await this.#pause();
    }
    this.#partial = undefined;
    table.emit({ kind: 'poll' });
  }

  async #compare(): Promise<void> {
    const { table } = this;
    await this.#pause();
    for (const entry of table.disk.list(table.state)) {
      this.#adopt(entry);
      if (this.#sliceIsOver()) await this.#pause();
    }
    for (const task of table.tasks.values()) if (task.fromIndex) table.forget(task);
    this.#partial = this.#looked = undefined;
    this.#complete();
    table.emit({ kind: 'poll' });
  }

  #complete(): void {
    const { tasks, indexFile } = this.table;
    indexFile.heads = { count: () => tasks.size, all: () => Array.from(tasks.values(), ({ head }) => head) };
    indexFile.tidy();
  }

  #take(head: Head): void {
    const { id } = head.summary;
    this.table.indexFile.has(head);
    this.table.index({ id, name: id, head, mark: START, fromIndex: true });
  }

  #adopt({ name, kind }: { name: string; kind: string }): void {
    const { table } = this;
    const id = idOfFolder(name);
    const wanted = id && (table.tasks.get(id)?.fromIndex ?? !table.tasks.has(id)) && !this.isBeingMade(id);
    if (wanted && (kind === 'folder' || kind === 'link')) adoptFolder(table, name, id);
    if (
      name.startsWith(table.temporary) ||
      (!name.startsWith(TEMPORARY) && !/^\.(beat\.json|index\.jsonl)\.\d+$/.test(name))
    )
      return;
    try {
      table.disk.remove(join(table.state, name));
    } catch (err) {
      table.log.warn({ err }, `Cannot remove the leftover ${join(table.state, name)}`);
    }
  }

  #sliceIsOver(): boolean {
    return performance.now() > this.#sliceEnds;
  }

  async #pause(): Promise<void> {
    await nextTurn();
    if (this.#stopped) throw new Error('The store is closed');
    this.#sliceEnds = performance.now() + SLICE_MS;
  }
}
