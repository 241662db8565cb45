// Stores what runners say of their tasks' logs, and reads it back. No commit waits for it, and no fault here stops work.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type LogEntry, type LogPage, type LogQuery, PART_BYTES, readLog } from '../checkpoint/logs.ts';
import type { Store } from '../checkpoint/store/store.ts';
import { isFinished } from '../checkpoint/task-state.ts';
import { noSuchTask } from './requests.ts';

/** About how many bytes may wait for a slow store, for all tasks together. */
const BACKLOG = 64 * 2 ** 20;

const weightOf = ({ block }: LogEntry): number => block.text.length + 100;

const sharesPart = (a: LogEntry, b: LogEntry): boolean =>
  !a.cut && !b.cut && a.tail?.key === b.tail?.key && a.tail?.slice === b.tail?.slice;

const sharesBlock = ({ block: a }: LogEntry, { block: b }: LogEntry): boolean =>
  a.at === b.at && a.step === b.step && a.attempt === b.attempt && a.stream === b.stream;

interface Queue {
  /** Each is one write. */
  batches: { entries: [LogEntry, ...LogEntry[]]; weight: number }[];
  dropped: number;
  /** Settles once what has been queued so far is written. */
  written: Promise<void>;
}

export class TaskLogs {
  readonly #queues = new Map<string, Queue>();
  #backlog = 0;

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {}

  get idle(): boolean {
    return this.#queues.size === 0;
  }

  add(id: string, entry: LogEntry): void {
    const known = this.#queues.get(id);
    if (known && this.#backlog > BACKLOG && !entry.cut) {
      known.dropped += entry.block.text.split('\n').length;
      return;
    }
    const queue = known ?? { batches: [], dropped: 0, written: nextTurn() };
    this.#queues.set(id, queue);
    const weight = weightOf(entry);
    this.#backlog += weight;
    const batch = queue.batches.at(-1);
    const last = batch?.entries.at(-1);
    if (batch && last && sharesPart(last, entry) && batch.weight + weight <= PART_BYTES) {
      batch.weight += weight;
      if (sharesBlock(last, entry)) last.block = { ...last.block, text: `${last.block.text}\n${entry.block.text}` };
      else batch.entries.push(entry);
      return;
    }
    queue.batches.push({ entries: [entry], weight });
    const written: Promise<void> = queue.written.then(async () => {
      await this.#writeNext(id, queue);
      if (queue.written !== written) return;
      this.#queues.delete(id);
      if (queue.dropped) this.log.warn({ task: id }, `${id}: the store was too slow for ${queue.dropped} log lines`);
    });
    queue.written = written;
  }

  /** It has all that this daemon's runners have said so far. */
  async read(id: string, query: LogQuery): Promise<LogPage> {
    const [head] = (await this.store.list({ id, limit: 1 })).heads;
    if (!head) throw noSuchTask(id);
    await this.#queues.get(id)?.written;
    return readLog(this.store.logs, id, query, isFinished(head.summary.phase));
  }

  async #writeNext(id: string, queue: Queue): Promise<void> {
    const { entries, weight } = queue.batches.shift() as Queue['batches'][number];
    const [{ tail, cut }] = entries;
    const text = entries.map(({ block }) => JSON.stringify(block)).join('\n');
    try {
      await (cut && tail ? this.store.logs.cut(id, tail, text) : this.store.logs.append(id, text, tail));
    } catch (error) {
      this.log.warn({ task: id }, `${id}: lines of its log were lost: ${messageOf(error)}`);
    }
    this.#backlog -= weight;
  }
}
