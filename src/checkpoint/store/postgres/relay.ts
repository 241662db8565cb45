// Requests for a task that another daemon holds. They go through a table, so daemons need no route to each other.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { StoreUnavailable } from '../../../base/errors.ts';
import type { Json } from '../../records.ts';
import type { Relay } from '../store.ts';
import { liveDaemons } from './daemons.ts';
import type { Database } from './database.ts';
import { escaped } from './text.ts';

export interface TableRelay extends Relay {
  /** Looks for requests to this daemon and for answers to its own. */
  look(): void;
}

type Handler = Parameters<Relay['serve']>[0];
type Answer = { reply: Json } | { declined: true } | { error: string; unavailable: boolean };

const POST = `
  insert into stepledger.requests (id, task, sender, target, request)
  select $1, t.id, $3, d.id, $4 from stepledger.tasks t join stepledger.daemons d on d.id = coalesce(holder, $5)
  where t.id = $2
  on conflict (id) do update set request = excluded.request
  returning target`;
const INBOX = `
  select id, task, sender, request from stepledger.requests where target = $1 and answer is null and id <> all ($2)`;

const LOOK_MS = 250;
/** A holder that declines is taking the task up or letting it go. */
const DECLINED_MS = 25;

export function openRelay(database: Database, daemonId: string, signal: (to: string) => void): TableRelay {
  const answering = new Set<string>();
  const waiting = new Set<() => void>();
  /** Requests of this daemon's whose rows are still to be deleted. */
  const spent = new Set<string>();
  let handler: Handler = async () => undefined;

  const nextLook = (): Promise<void> =>
    new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, LOOK_MS);
      waiting.add(wake);
    });

  /** Undefined if nobody holds the task. A holder that dies takes the row with it, which counts as declining. */
  async function exchange(task: string, request: Json, to?: string): Promise<Answer | undefined> {
    const id = randomUUID();
    try {
      const values = [id, escaped(task), daemonId, JSON.stringify(request), to ?? null];
      const [posted] = await database.query<{ target: string }>({ text: POST, values });
      if (!posted) return undefined;
      signal(posted.target);
      for (;;) {
        await nextLook();
        const text = 'select answer from stepledger.requests where id = $1';
        const [row] = await database.query<{ answer: string | null }>({ text, values: [id] });
        if (!row) return { declined: true };
        if (row.answer) return JSON.parse(row.answer) as Answer;
      }
    } finally {
      spent.add(id);
    }
  }

  async function answer(row: { id: string; task: string; sender: string; request: string }): Promise<void> {
    answering.add(row.id);
    try {
      const given: Answer = await handler(row.task, JSON.parse(row.request) as Json).then(
        (handled) => handled ?? { declined: true },
        (error: Error) => ({ error: error.message, unavailable: error instanceof StoreUnavailable }),
      );
      const text = 'update stepledger.requests set answer = $2 where id = $1 and answer is null';
      await database.query({ text, values: [row.id, JSON.stringify(given)] });
      signal(row.sender);
    } finally {
      answering.delete(row.id);
    }
  }

  async function sweep(): Promise<void> {
    const rows = await database.query<Parameters<typeof answer>[0]>({
      text: INBOX,
      values: [daemonId, [...answering]],
    });
    // One whose answer could not be stored is still in the inbox, and is handled again.
    for (const row of rows) if (!answering.has(row.id)) answer(row).catch(() => {});
    const ids = [...spent];
    if (ids.length === 0) return;
    await database.query({ text: 'delete from stepledger.requests where id = any ($1)', values: [ids] });
    for (const id of ids) spent.delete(id);
  }

  return {
    daemons: () => liveDaemons(database),
    async send(task, request, to) {
      for (let first = true; ; first = false) {
        const given = await exchange(task, request, first ? to : undefined);
        if (!given || 'reply' in given) return given;
        if ('error' in given) throw given.unavailable ? new StoreUnavailable(given.error) : new Error(given.error);
        await sleep(DECLINED_MS);
      }
    },
    serve(given) {
      handler = given;
    },
    look() {
      for (const wake of [...waiting]) wake();
      sweep().catch(() => {});
    },
  };
}
