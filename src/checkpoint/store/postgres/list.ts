import { wordsOf } from '../head-index.ts';
import type { Head, Store, TaskQuery } from '../store.ts';
import type { Database } from './database.ts';
import { sharedLookUp } from './look-up.ts';
import { escaped, searchable } from './text.ts';

interface Row {
  id: string;
  time: string;
  head: string;
  holder: string | null;
}

/** Adds a parameter, and returns its placeholder. */
type Bind = (value: unknown) => string;

function conditions(query: TaskQuery, bind: Bind): string[] {
  const found: string[] = [];
  for (const column of ['id', 'type', 'schedule', 'parent'] as const) {
    const wanted = query[column];
    if (wanted !== undefined) found.push(`${column} = ${bind(escaped(wanted))}`);
  }
  for (const column of ['phase', 'health'] as const) {
    const wanted = query[column];
    // Only plain equality lets the index give the order too.
    if (wanted)
      found.push(wanted.length === 1 ? `${column} = ${bind(wanted[0])}` : `${column} = any (${bind(wanted)})`);
  }
  if (query.prefix !== undefined) found.push(`id like ${bind(`${escaped(query.prefix).replace(/[\\%_]/g, '\\$&')}%`)}`);
  for (const tag of query.tag ?? []) {
    // Tags lead the head, and hold no quote or bracket. It cannot be read as JSON here, since it may have a NUL.
    found.push(`strpos(substring(head from '^\\{"summary":\\{"tags":\\[([^]]*)'), ${bind(JSON.stringify(tag))}) > 0`);
  }
  for (const word of wordsOf(query.search)) {
    const part = bind(searchable(word));
    found.push(`(strpos(lower(id), ${part}) > 0 or strpos(goal, ${part}) > 0)`);
  }
  if (query.attention) found.push('attention');
  if (query.updatedBefore !== undefined) found.push(`updated_at < ${bind(escaped(query.updatedBefore))}`);
  if (query.codeOtherThan) {
    const codes = Object.entries(query.codeOtherThan).map((pair) => pair.map(escaped));
    found.push(
      `phase in ('queued', 'working', 'waiting', 'blocked', 'paused')`,
      `code <> coalesce(${bind(JSON.stringify(Object.fromEntries(codes)))}::jsonb ->> type, '')`,
    );
  }
  return found;
}

function readCursor(cursor: string, column: string): [time: string, id: string] {
  const [, order, time, id] = /^(\w+) ([!-~]+) ([!-~]+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (order !== column || !time || !id) {
    throw new RangeError('That cursor was not issued for this list. Use the one from the page before, or none.');
  }
  return [time, id];
}

const headOf = ({ head, holder }: Pick<Row, 'head' | 'holder'>): Head => ({
  ...(JSON.parse(head) as Head),
  ...(holder && { holder }),
});

async function search(database: Database, query: TaskQuery): ReturnType<Store['list']> {
  const values: unknown[] = [];
  const bind: Bind = (value) => `$${values.push(value)}`;
  const [column, direction, beyond] = query.attention ? ['updated_at', 'asc', '>'] : ['created_at', 'desc', '<'];
  const where = conditions(query, bind);
  if (query.cursor !== undefined) {
    where.push(`(${column}, id) ${beyond} (${readCursor(query.cursor, column).map(bind).join(', ')})`);
  }
  // One more than the limit tells whether there is another page.
  const text = `
    select id, ${column} as time, head, holder from stepledger.tasks where ${where.join(' and ') || 'true'}
    order by ${column} ${direction}, id ${direction} limit ${bind(query.limit + 1)}`;
  const rows = await database.query<Row>({ text, values });
  const last = rows.length > query.limit ? rows[query.limit - 1] : undefined;
  return {
    heads: rows.slice(0, query.limit).map(headOf),
    cursor: last ? Buffer.from(`${column} ${last.time} ${last.id}`).toString('base64url') : null,
  };
}

export function createLister(database: Database): Store['list'] {
  const lookUp = sharedLookUp<Omit<Row, 'time'>>(
    database,
    'select id, head, holder from stepledger.tasks where id = any ($1)',
  );
  return async (query) => {
    const { id, limit, ...filters } = query;
    if (id === undefined || limit < 1 || Object.keys(filters).length > 0) return search(database, query);
    return { heads: (await lookUp(id)).map(headOf), cursor: null };
  };
}

const WAITING = `
  from stepledger.tasks where holder is null and type = any ($2) and id <> all ($3) and type || ' ' || code <> all ($5)`;
const DUE = `
  select array(select id ${WAITING} and due_at <= $1 order by due_at limit $4) as ids,
         (select min(due_at) ${WAITING} and due_at > $1) as next`;

export async function dueTasks(database: Database, want: Parameters<Store['due']>[0]): ReturnType<Store['due']> {
  const values = [want.now, want.types.map(escaped), want.except.map(escaped), want.limit, want.codesLeft ?? []];
  const [row] = await database.query<{ ids: string[]; next: number | null }>({ text: DUE, values });
  return row ?? { ids: [], next: null };
}
