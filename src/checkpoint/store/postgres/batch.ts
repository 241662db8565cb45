// Group commit: the writes of all tasks that are ready share one statement, and so one sync.

import { StoreUnavailable } from '../../../base/errors.ts';
import { compareText } from '../sorted-list.ts';
import type { Database } from './database.ts';

/** One element of the argument of `stepledger.write`. */
export interface Write {
  kind: 'create' | 'hold' | 'save' | 'release' | 'remove';
  id: string;
  fence?: string;
  turn?: number;
  seq?: number;
  body?: string;
  later?: string[];
  columns?: object;
  snapshot?: string;
}

/** Resolves to the write's outcome, once it is durable. */
export type Submit = (write: Write) => Promise<string>;

interface Queued {
  id: string;
  json: string;
  resolve(outcome: string): void;
  reject(error: unknown): void;
}

/** With two, steps run in this process while the database works on the other batch. */
const BATCHES_IN_FLIGHT = 2;
const MOST_WRITES = 32;
const MOST_CHARACTERS = 1_000_000;

export function batchWrites(database: Database, daemonId: string): Submit {
  const queue: Queued[] = [];
  let inFlight = 0;
  let scheduled = false;

  function take(): Queued[] {
    let size = 0;
    const over = queue.findIndex(({ json }, index) => {
      size += json.length;
      return index === MOST_WRITES || (index > 0 && size > MOST_CHARACTERS);
    });
    // Every batch locks rows in the same order, so two cannot deadlock. The sort is stable: a task's writes keep theirs.
    return queue.splice(0, over < 0 ? queue.length : over).sort((a, b) => compareText(a.id, b.id));
  }

  async function send(batch: Queued[]): Promise<void> {
    const writes = `[${batch.map(({ json }) => json).join(',')}]`;
    try {
      const [row] = await database.query<{ outcomes: string[] }>({
        text: 'select stepledger.write($1, $2, $3) as outcomes',
        values: [daemonId, writes, false],
        valuesAgain: () => [daemonId, writes, true],
      });
      for (const [index, { resolve }] of batch.entries()) resolve(row?.outcomes[index] as string);
    } catch (error) {
      if (error instanceof StoreUnavailable) {
        // Those behind it would each wait as long for the same news.
        for (const { reject } of [...batch, ...queue.splice(0)]) reject(error);
      } else if (batch.length === 1) {
        batch[0]?.reject(error);
      } else {
        // One task's write was refused, which must not fail its neighbours'.
        for (const one of batch) await send([one]);
      }
    }
  }

  function flush(): void {
    scheduled = false;
    while (queue.length > 0 && inFlight < BATCHES_IN_FLIGHT) {
      inFlight++;
      void send(take()).then(() => {
        inFlight--;
        schedule();
      });
    }
  }

  /** Waits for the end of this turn of the event loop, by when the tasks that the last batch freed have written. */
  function schedule(): void {
    if (scheduled || queue.length === 0) return;
    scheduled = true;
    setImmediate(flush);
  }

  return (write) =>
    new Promise((resolve, reject) => {
      queue.push({ id: write.id, json: JSON.stringify(write), resolve, reject });
      schedule();
    });
}
