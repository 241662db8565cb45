// Look-ups by task id that are asked for in one turn of the event loop share a statement. Tasks that commit together
// go on together, and asked one by one their reads would cost more than all of their writes.
import type { Database } from './database.ts';
import { escaped } from './text.ts';

export type LookUp<Row> = (id: string) => Promise<Row[]>;

const MOST_IDS = 32;

/** `text` takes a list of ids. A statement is always sent after the call that it answers, so no answer is stale. */
export function sharedLookUp<Row extends { id: string }>(database: Database, text: string): LookUp<Row> {
  let gathering: { ids: Set<string>; rows: Promise<Row[]> } | undefined;

  function gather(): NonNullable<typeof gathering> {
    const ids = new Set<string>();
    const rows = new Promise(setImmediate).then(() => {
      if (gathering?.ids === ids) gathering = undefined;
      return database.query<Row>({ text, values: [[...ids]] });
    });
    return { ids, rows };
  }

  return async (given) => {
    const id = escaped(given);
    if (!gathering || gathering.ids.size === MOST_IDS) gathering = gather();
    gathering.ids.add(id);
    return (await gathering.rows).filter((row) => row.id === id);
  };
}
