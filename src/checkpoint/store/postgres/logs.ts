// Logs as rows, one for each write, which every daemon can read.
import type { Logs } from '../../logs.ts';
import type { Database } from './database.ts';
import { escaped } from './text.ts';

const ROWS = 32;

const APPEND = `
  insert into stepledger.logs (task, tail, slice, body)
  select id, $2, $3, $4 from stepledger.tasks, set_config('synchronous_commit', 'off', true) where id = $1`;
const OLD = 'task = $1 and tail = $2 and slice < $3';
const CUT = `
  with first as (select min(part) as part from stepledger.logs where ${OLD}),
       rest as (delete from stepledger.logs where ${OLD} and part > (select part from first))
  update stepledger.logs set body = $4 where task = $1 and part = (select part from first)`;
const SELECT = 'select part, body from stepledger.logs where task = $1';
const FORWARD = `${SELECT} and part >= $2 order by part limit ${ROWS}`;
const BACKWARD = `${SELECT} and part <= $2 order by part desc limit ${ROWS}`;

export const openLogs = (database: Database): Logs => ({
  async append(id, text, tail) {
    await database.query({ text: APPEND, values: [escaped(id), tail?.key, tail?.slice, text] });
  },
  async cut(id, { key, slice }, note) {
    await database.query({ text: CUT, values: [escaped(id), key, slice, note] });
  },
  async *parts(id, from) {
    const [text, step] = from === 'last' ? [BACKWARD, -1] : [FORWARD, 1];
    for (let next = from === 'last' ? Number.MAX_SAFE_INTEGER : from; ; ) {
      const rows = await database.query<{ part: string; body: string }>({ text, values: [escaped(id), next] });
      for (const { part, body } of rows) yield { part: Number(part), text: body };
      if (rows.length < ROWS) return;
      next = Number(rows.at(-1)?.part) + step;
    }
  },
});
