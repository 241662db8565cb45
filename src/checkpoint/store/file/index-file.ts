// state/.index.jsonl: the heads of a large home's tasks, so that a start need not wait for every folder to be read.
// It is a cache. Lines are appended as tasks change, and a later line about a task overrules an earlier one.
import { uptime } from 'node:os';
import { join } from 'node:path';
import type { Log } from '../../../base/log.ts';
import { readLines, sealedLine } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { writeAll } from '../durable.ts';
import { compareText } from '../sorted-list.ts';
import type { Head } from '../store.ts';

const INDEX = '.index.jsonl';
export const BEAT = '.beat.json';
/** A smaller home is read about as quickly as its index would be. */
const FEWEST_TASKS = 1000;
const MARK_EVERY = 200;
const WINDOW = 256 * 1024;
const BOOT_SLACK = 5000;

/** All that a start needs to know of the lines before it. */
interface Marker {
  /** Tasks whose heads it cannot vouch for. */
  open: string[];
  /** No task so far was made later. */
  newest: string;
  /** What the file is good for: this copy, this boot unless it was closed, and a home that no other daemon has had. */
  ino?: number;
  boot?: number;
  closed?: boolean;
  daemons?: string[];
}

/** A task at rest, one that has gone, or one that is about to change. */
export type Line = { id: string; head?: Head; gone?: true };

export interface IndexEnd {
  /** The latest lines, and with them a line for each open task. */
  lines: Line[];
  /** The lines before those take up this many bytes, and have no task that was made after `newest`. */
  before: number;
  newest: string;
}

const bootTime = (): number => Math.round(Date.now() - uptime() * 1000);

export class IndexFile {
  readonly path: string;
  readonly #open = new Set<string>();
  readonly #written = new WeakSet<Head>();
  #fd: number | undefined;
  #own: Omit<Marker, 'open' | 'newest'> = {};
  #newest = '';
  #sinceMarker = 0;
  /** About how many of its lines are about tasks. */
  lines = 0;
  /** Gives the head of every task, once all are known. */
  heads: { count(): number; all(): Head[] } | undefined;

  constructor(
    private readonly disk: Disk,
    private readonly log: Log,
    private readonly state: string,
    private readonly daemonId: string,
  ) {
    this.path = join(state, INDEX);
  }

  /** Reads its end, and goes on appending. If there is none that can be trusted, it is removed. */
  async resume(wanted: boolean): Promise<IndexEnd | undefined> {
    try {
      const end = wanted ? this.#readEnd() : undefined;
      if (!end) return void this.discard();
      for (const { id, head, gone } of end.lines) this.#open[head || gone ? 'delete' : 'add'](id);
      // Synced, or after a power cut the file could end with the last clean stop.
      await this.disk.sync(this.#begin());
      return end;
    } catch (err) {
      return void this.discard(err);
    }
  }

  /** Call before the task's files change. */
  opening(id: string): void {
    if (this.#open.has(id)) return;
    this.#open.add(id);
    this.#append({ id });
  }

  /** With no head, the task has gone. */
  resting(id: string, head?: Head): void {
    if (!this.#open.delete(id) && head && this.#written.has(head)) return;
    if (head && head.summary.createdAt > this.#newest) this.#newest = head.summary.createdAt;
    if (head) this.#written.add(head);
    this.#append(head ? { id, head } : { id, gone: true });
  }

  /** For a head that was read from the file. */
  has(head: Head): void {
    this.#written.add(head);
  }

  /** Writes it anew, if the home has come to need one or most of it is out of date. */
  tidy(): void {
    const count = this.heads?.count() ?? 0;
    const due = this.#fd === undefined ? count >= FEWEST_TASKS : this.lines >= 4 * Math.max(count, FEWEST_TASKS);
    if (!this.heads || !due) return;
    const heads = this.heads.all().sort((a, b) => compareText(a.summary.createdAt, b.summary.createdAt));
    const text = heads.map((head, at) => {
      const line = sealedLine({ id: head.summary.id, head });
      const marked = at % MARK_EVERY === 0 && sealedLine({ open: [], newest: heads[at - 1]?.summary.createdAt ?? '' });
      return marked ? marked + line : line;
    });
    try {
      this.#close();
      this.disk.replace(this.path, text.join(''));
      this.lines = count;
      this.#begin();
    } catch (err) {
      this.discard(err);
    }
  }

  async close(): Promise<void> {
    const fd = this.#fd;
    this.heads = undefined;
    try {
      if (fd === undefined) return;
      await this.disk.sync(fd);
      this.#mark(fd, true);
      this.#close();
    } catch (err) {
      this.discard(err);
    }
  }

  /** After an error, there is none until the next start. */
  discard(err?: unknown): void {
    if (err) this.log.warn({ err }, `${this.path} is given up, and the next start reads every task's folder`);
    this.heads = undefined;
    try {
      this.#close();
      this.disk.remove(this.path);
    } catch {
      // What it lacks is found when the folders are read.
    }
  }

  #readEnd(): IndexEnd | undefined {
    const stat = this.disk.stat(this.path);
    for (let back = WINDOW; stat && back < 4 * stat.size; back *= 4) {
      const from = Math.max(0, stat.size - back);
      const bytes = this.disk.readSync(this.path, from);
      const at = bytes.indexOf('{"open":[');
      if (at < 0) continue;
      const { values, rest } = readLines<Line | Marker>(bytes.subarray(at));
      const markers = values.filter((line) => 'open' in line);
      const [first, last] = [markers[0], markers.at(-1)];
      if (!first || !last || rest !== 'nothing') return undefined;
      const lasted = (last.closed && last === values.at(-1)) || Math.abs((last.boot ?? 0) - bootTime()) < BOOT_SLACK;
      if (!lasted || last.ino !== stat.ino || !last.daemons?.includes(this.#lastToBeat())) return undefined;
      const lines = values.flatMap((line) => ('open' in line ? line.open.map((id): Line => ({ id })) : line));
      const times = lines.flatMap(({ head }) => head?.summary.createdAt ?? []);
      this.#newest = [last.newest, ...times].sort().at(-1) ?? '';
      return { lines, before: from + at, newest: first.newest };
    }
    return undefined;
  }

  #lastToBeat(): string {
    return /"id":"([^"]*)"/.exec(String(readIfThere(this.disk, join(this.state, BEAT))))?.[1] ?? '';
  }

  #begin(): number {
    this.#fd = this.disk.open(this.path, 'a');
    this.#own = { ino: this.disk.stat(this.path)?.ino, daemons: [this.#lastToBeat(), this.daemonId] };
    this.#mark(this.#fd);
    return this.#fd;
  }

  #mark(fd: number, closed?: true): void {
    const marker: Marker = { open: [...this.#open], newest: this.#newest, ...this.#own, boot: bootTime(), closed };
    writeAll(this.disk, fd, Buffer.from(sealedLine(marker)));
    this.#sinceMarker = 0;
  }

  #append(line: Line): void {
    try {
      if (this.#fd === undefined) return;
      writeAll(this.disk, this.#fd, Buffer.from(sealedLine(line)));
      this.lines++;
      if (++this.#sinceMarker >= Math.max(MARK_EVERY, this.#open.size)) this.#mark(this.#fd);
    } catch (err) {
      this.discard(err);
    }
  }

  #close(): void {
    const fd = this.#fd;
    this.#fd = undefined;
    if (fd !== undefined) this.disk.close(fd);
  }
}
