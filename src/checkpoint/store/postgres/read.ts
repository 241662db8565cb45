// Reads a task's commits, and keeps its row saying whether they can be trusted.

import type { Clock } from '../../../base/clock.ts';
import { Damaged } from '../../../base/errors.ts';
import { summaryOf } from '../../ledger/schema.ts';
import { type Commit, FORMAT } from '../../records.ts';
import { lineSeal } from '../checksum.ts';
import { isKnownKind, newerFormat } from '../file/journal.ts';
import { damagedHead } from '../placeholder-head.ts';
import type { Head, Snapshot, Store } from '../store.ts';
import { columnsOf } from './columns.ts';
import type { Database } from './database.ts';
import { sharedLookUp } from './look-up.ts';
import { escaped } from './text.ts';

interface Row {
  id: string;
  last: number;
  damage: string | null;
  seq: number;
  body: string | null;
}

// One statement, so that the count and the commits are of the same moment. It stops after about `bytes` of each task.
const page = (after: string, bytes: number): string => `
  select id, t.seq as last, damage, c.seq, body from stepledger.tasks t
  left join lateral (
    select seq, body, sum(octet_length(body)) over (order by seq) - octet_length(body) as before
    from stepledger.commits where task = t.id and seq > ${after} order by seq limit 20000
  ) c on c.before < ${bytes} where id = any ($1)`;
const FIRST_PAGE = page('0', 1_000_000);
const NEXT_PAGE = page('$2', 8_000_000);

const SET_HEAD = `
  update stepledger.tasks set damage = $2, (phase, health, attention, runnable, due_at, head) =
    (select phase, health, attention, runnable, due_at, head from jsonb_populate_record(null::stepledger.tasks, $3))
  where id = $1 and damage is distinct from $2`;

const journalOf = (id: string): string => `task ${id} in the table stepledger.commits`;

function commitOf({ id, body }: Row, expected: number): Commit {
  const journal = journalOf(id);
  if (body !== null && !lineSeal.holds(Buffer.from(body))) {
    throw new Damaged(`Commit ${expected} of ${journal} fails its checksum.`);
  }
  const { seq, at, records } = JSON.parse(body ?? '{}') as Commit;
  if (seq !== expected) throw new Damaged(`Commit ${expected} of ${journal} is missing.`);
  for (const record of records) {
    if ('format' in record && record.format > FORMAT) throw newerFormat(`The journal of ${journal}`, record.format);
    if (isKnownKind(record.t)) continue;
    throw new Damaged(`Commit ${seq} of ${journal} has a record of a newer kind, "${record.t}". Upgrade stepledger.`);
  }
  return { seq, at, records };
}

export async function storedSnapshot(database: Database, id: string): Promise<Snapshot | undefined> {
  const text = 'select snapshot from stepledger.ledgers where task = $1';
  const [row] = await database.query<{ snapshot: string }>({ text, values: [escaped(id)] });
  return row && (JSON.parse(row.snapshot) as Snapshot);
}

/** Lists the task as damaged, or with no `fault` as it was before, and due. */
async function setDamage(database: Database, id: string, fault: string | null, now: number): Promise<void> {
  const snapshot = await storedSnapshot(database, id);
  if (!snapshot) return;
  const { ledger, cue } = snapshot;
  const sound: Head = { summary: summaryOf(ledger), cue: { ...cue, wakeAt: 0 } };
  const columns = columnsOf(fault ? damagedHead(sound, fault, now) : sound);
  await database.query({ text: SET_HEAD, values: [id, fault, JSON.stringify(columns)] });
}

export function createScanner(database: Database, clock: Clock, changed: (id: string) => void): Store['scan'] {
  const lookUp = sharedLookUp<Row>(database, FIRST_PAGE);
  const pageAfter = (id: string, seq: number): Promise<Row[]> =>
    database.query<Row>({ text: NEXT_PAGE, values: [[escaped(id)], seq] });
  return async (id, take, from = 1) => {
    const end = from > 1 ? await pageAfter(id, from - 1) : [];
    // Only a reading of the whole can show that damage has been mended, or say what is missing.
    const skipped = end[0]?.body && end[0].damage === null ? from - 1 : 0;
    let rows = skipped > 0 ? end : await lookUp(id);
    const [first] = rows;
    if (!first) return false;
    const note = async (fault: string | null): Promise<void> => {
      if (first.damage === fault) return;
      await setDamage(database, id, fault, clock.now());
      changed(id);
    };
    try {
      for (let count = skipped; ; ) {
        const last = rows[0]?.last;
        if (last === undefined) return false;
        const ended = count > 0 && rows[0]?.body === null;
        for (const row of ended ? [] : rows.sort((a, b) => a.seq - b.seq)) {
          const commit = commitOf(row, ++count);
          const taking = count >= from && take(commit, row.body?.length ?? 0);
          if (taking instanceof Promise) await taking;
        }
        if (count === last) break;
        if (ended || count > last) throw new Damaged(`There are ${count} commits of ${journalOf(id)}, not ${last}.`);
        rows = await pageAfter(id, count);
      }
      await note(null);
      return true;
    } catch (error) {
      if (error instanceof Damaged) await note(error.message);
      throw error;
    }
  };
}
