import { randomUUID } from 'node:crypto';
import type { Json } from '../../records.ts';
import { compareText } from '../sorted-list.ts';
import type { Entries, Entry } from '../store.ts';
import type { Database } from './database.ts';
import { digest, escaped } from './text.ts';

interface Row {
  key: string;
  value: string;
  version: number;
}

const SELECT = 'select key, value, version from stepledger.entries where space = $1';
const ONE = 'space = $1 and digest = $2';

// A put that is sent again finds its own `writer` there, and succeeds without counting twice.
const INSERT = `
  insert into stepledger.entries as old (space, digest, key, value, version, writer) values ($1, $2, $3, $4, 1, $5)
  on conflict (space, digest) do update set writer = old.writer where old.writer = $5 returning 1`;
const UPDATE = `
  update stepledger.entries set value = $3, version = $4 + 1, writer = $5
  where ${ONE} and (version = $4 or writer = $5) returning 1`;
const DELETE = `
  with deleted as (delete from stepledger.entries where ${ONE} and version = $3 returning 1)
  select from deleted union all select where $4 and not exists (select from stepledger.entries where ${ONE})`;

const entryOf = ({ key, value, version }: Row): Entry => ({
  key: JSON.parse(key) as string,
  value: JSON.parse(value) as Json,
  version,
});

export function openEntries(database: Database, changed: (space: string) => void): Entries {
  function write(space: string, key: string, value: Json | undefined, expected: number): Promise<unknown[]> {
    const which = [escaped(space), digest(key)];
    if (value === undefined) {
      // Finding nothing there is success if nothing was expected, or if the first sending may have deleted it.
      const values = [...which, expected, expected === 0];
      return database.query({ text: DELETE, values, valuesAgain: () => [...which, expected, true] });
    }
    return expected === 0
      ? database.query({ text: INSERT, values: [...which, JSON.stringify(key), JSON.stringify(value), randomUUID()] })
      : database.query({ text: UPDATE, values: [...which, JSON.stringify(value), expected, randomUUID()] });
  }

  return {
    async get(space, key) {
      const [row] = await database.query<Row>({
        text: `${SELECT} and digest = $2`,
        values: [escaped(space), digest(key)],
      });
      return row && entryOf(row);
    },
    async list(space) {
      const rows = await database.query<Row>({ text: SELECT, values: [escaped(space)] });
      return rows.map(entryOf).sort((a, b) => compareText(a.key, b.key));
    },
    async spaces() {
      const rows = await database.query<{ space: string }>({ text: 'select distinct space from stepledger.entries' });
      return rows.map(({ space }) => JSON.parse(`"${space}"`) as string);
    },
    async put(space, key, value, expected) {
      const written = (await write(space, key, value, expected)).length > 0;
      if (written) changed(space);
      return written;
    },
  };
}
