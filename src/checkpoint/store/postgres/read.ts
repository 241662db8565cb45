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

interface Row {
  id: string;
  last: number;
  damage: string | null;
  seq: number;
  body: string | null;
}

// One statement, so that the count and the commits are of the same moment.
const READ = `
  select id, t.seq as last, damage, c.seq, body from stepledger.tasks t
  left join stepledger.commits c on task = id and task = any ($1) where id = any ($1)`;

const SET_HEAD = `
  update stepledger.tasks set damage = $2, (phase, health, attention, runnable, due_at, head) =
    (select phase, health, attention, runnable, due_at, head from jsonb_populate_record(null::stepledger.tasks, $3))
  where id = $1 and damage is distinct from $2`;

function commitsOf(id: string, rows: Row[]): Commit[] {
  const journal = `task ${id} in the table stepledger.commits`;
  const commits = rows.map(({ body }, index) => {
    if (body !== null && !lineSeal.holds(Buffer.from(body))) {
      throw new Damaged(`Commit ${index + 1} of ${journal} fails its checksum.`);
    }
    const { seq, at, records } = JSON.parse(body ?? '{}') as Commit;
    if (seq !== index + 1) throw new Damaged(`Commit ${index + 1} of ${journal} is missing.`);
    for (const record of records) {
      if (record.t === 'created' && record.format > FORMAT)
        throw newerFormat(`The journal of ${journal}`, record.format);
      if (isKnownKind(record.t)) continue;
      throw new Damaged(`Commit ${seq} of ${journal} has a record of a newer kind, "${record.t}". Upgrade stepledger.`);
    }
    return { seq, at, records };
  });
  const last = rows[0]?.last;
  if (commits.length !== last) throw new Damaged(`There are ${commits.length} commits of ${journal}, not ${last}.`);
  return commits;
}

/** Lists the task as damaged, or with no `fault` as it was before, and due. */
async function setDamage(database: Database, id: string, fault: string | null, now: number): Promise<void> {
  const text = 'select snapshot from stepledger.ledgers where task = $1';
  const [row] = await database.query<{ snapshot: string }>({ text, values: [id] });
  if (!row) return;
  const { ledger, cue } = JSON.parse(row.snapshot) as Snapshot;
  const sound: Head = { summary: summaryOf(ledger), cue: { ...cue, wakeAt: 0 } };
  const columns = columnsOf(fault ? damagedHead(sound, fault, now) : sound);
  await database.query({ text: SET_HEAD, values: [id, fault, JSON.stringify(columns)] });
}

export function createReader(database: Database, clock: Clock, changed: (id: string) => void): Store['read'] {
  const lookUp = sharedLookUp<Row>(database, READ);
  return async (id) => {
    const rows = (await lookUp(id)).sort((a, b) => a.seq - b.seq);
    if (rows.length === 0) return undefined;
    const note = async (fault: string | null): Promise<void> => {
      if (rows[0]?.damage === fault) return;
      await setDamage(database, id, fault, clock.now());
      changed(id);
    };
    try {
      const commits = commitsOf(id, rows);
      await note(null);
      return commits;
    } catch (error) {
      if (error instanceof Damaged) await note(error.message);
      throw error;
    }
  };
}
