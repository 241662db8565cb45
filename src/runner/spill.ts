// Keeps a task's large results out of its runner's memory. They go to a file, and are read again each time they are used.
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fitsIn, LeftOut } from '../checkpoint/json.ts';
import type { Commit, JournalRecord, Json } from '../checkpoint/records.ts';
import { TEMPORARY } from '../checkpoint/store/durable.ts';
import { RESULTS_KEPT, SMALL_RESULT } from '../checkpoint/store/read-state.ts';
import type { TaskState } from '../checkpoint/task-state.ts';

/** Where the fold has put the record's result. */
function holderOf({ steps }: TaskState, record: JournalRecord): { result: Json } | undefined {
  const step = 'step' in record ? steps.atHand.get(record.step ?? '') : undefined;
  if (record.t === 'done') return step?.outcome;
  if (record.t === 'effect') return step?.effects?.get(record.name);
  if (record.t === 'checkpoint') return step?.checkpoints?.get(record.name);
  return record.t === 'ended' ? step?.waits?.get(record.name)?.ended : undefined;
}

export class Spill {
  /** The bytes in the file. */
  size = 0;
  #seen = 0;
  #file: number | 'none' | 'ended' = 'none';
  #full = false;

  constructor(private readonly folder: string) {}

  /** Call once the commit is both durable and folded in. */
  take(state: TaskState, { records }: Commit): void {
    for (const record of records) {
      const holder = holderOf(state, record);
      // A later record may have replaced it, and a queued event's body is in no record of its step.
      const result = holder && Object.getOwnPropertyDescriptor(holder, 'result')?.value;
      if (!holder || !result || result instanceof LeftOut || this.#full || fitsIn(result, SMALL_RESULT)) continue;
      const text = JSON.stringify(result);
      this.#seen += text.length;
      if (this.#seen > RESULTS_KEPT) this.#move(holder, Buffer.from(text));
    }
  }

  end(): void {
    if (typeof this.#file === 'number') closeSync(this.#file);
    this.#file = 'ended';
  }

  #move(holder: { result: Json }, bytes: Buffer): void {
    try {
      if (this.#file === 'none') {
        // With no name, the file goes with the process, however that ends.
        const path = join(this.folder, TEMPORARY + randomUUID());
        this.#file = openSync(path, 'ax+');
        unlinkSync(path);
      }
      if (this.#file === 'ended') return;
      writeFileSync(this.#file, bytes);
    } catch {
      // From here on results stay in memory, which may still have room when the disk has none.
      this.#full = true;
      return;
    }
    Object.defineProperty(holder, 'result', this.#accessors(this.size, bytes.length));
    this.size += bytes.length;
  }

  #accessors(position: number, length: number): PropertyDescriptor {
    return {
      get: (): Json => {
        if (typeof this.#file !== 'number') throw new Error('The task has left this runner, and its results with it.');
        const bytes = Buffer.allocUnsafe(length);
        return JSON.parse(bytes.toString('utf8', 0, readSync(this.#file, bytes, 0, length, position)));
      },
      set(value: Json) {
        Object.defineProperty(this, 'result', { value, writable: true });
      },
    };
  }
}
