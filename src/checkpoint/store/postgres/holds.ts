// The tasks that this daemon holds. The database decides; this keeps the daemon's belief in step with it.

import { HoldLost } from '../../../base/errors.ts';
import { sealedLine } from '../checksum.ts';
import type { Hold, Snapshot, Store } from '../store.ts';
import type { Submit } from './batch.ts';
import { published } from './columns.ts';
import type { Database } from './database.ts';
import { escaped } from './text.ts';

export interface HoldListeners {
  /** `first` is true for the first snapshot of a hold. */
  published(snapshot: Snapshot, first: boolean): void;
  removed(id: string): void;
  /** Unless `cleanly`, another daemon may have had the task while this one still wrote its state.json. */
  released(id: string, cleanly: boolean): void;
  lost(id: string): void;
}

export interface Holds extends Pick<Store, 'hold' | 'claim'> {
  /**
   * Ends the holds that the database no longer grants, and frees the tasks that it grants unknown to this daemon:
   * those whose claim lost its reply, or whose release failed.
   */
  reconcile(): Promise<void>;
}

interface Granted {
  id: string;
  fence: string;
}

const CLAIM = `
  select task as id, fenced as fence from stepledger.claim($1, $2, $3, $4::text[] || array(
    select id collate "default" from stepledger.tasks
    where cardinality($5::text[]) > 0 and runnable and holder is null and type || ' ' || code = any ($5)))`;
const HELD = 'select id, fence from stepledger.tasks where holder = $1';

export function openHolds(database: Database, submit: Submit, daemonId: string, listeners: HoldListeners): Holds {
  /** Task ids by fence. */
  const held = new Map<string, string>();
  const taking = new Set<Promise<unknown>>();

  function lose(fence: string): void {
    const id = held.get(fence);
    if (id !== undefined && held.delete(fence)) listeners.lost(id);
  }

  async function release({ id, fence }: Granted): Promise<void> {
    const outcome = await submit({ kind: 'release', id, fence }).catch(() => undefined);
    listeners.released(id, outcome === 'ok');
  }

  function adopt({ id, fence }: Granted): Hold {
    held.set(fence, id);
    let turn = 0;
    let first = true;
    const lost = (): HoldLost =>
      new HoldLost(`This daemon no longer holds task ${id}: another may have taken it over.`);
    return {
      id,
      async save(commit, snapshot) {
        if (!held.has(fence)) throw lost();
        const body = commit && sealedLine(commit);
        const head = snapshot && published(snapshot);
        const outcome = await submit({ kind: 'save', id, fence, turn: ++turn, seq: commit?.seq, body, ...head });
        if (outcome === 'out of order')
          throw new Error(`Commit ${commit?.seq} does not follow the last of task ${id}.`);
        if (outcome === 'lost') lose(fence);
        // Also when it was stored, if the news of a takeover has overtaken the reply: nothing may start on it here.
        if (!held.has(fence)) throw lost();
        if (!snapshot) return;
        listeners.published(snapshot, first);
        first = false;
      },
      async remove() {
        if (!held.delete(fence)) throw lost();
        const outcome = await submit({ kind: 'remove', id, fence }).catch((error) => {
          held.set(fence, id);
          throw error;
        });
        if (outcome === 'lost') throw lost();
        listeners.removed(id);
      },
      async release() {
        if (held.delete(fence)) await release({ id, fence });
      },
    };
  }

  async function take<Result>(request: Promise<Result>): Promise<Result> {
    taking.add(request);
    try {
      return await request;
    } finally {
      taking.delete(request);
    }
  }

  return {
    hold: (id) =>
      take(
        submit({ kind: 'hold', id: escaped(id) }).then((outcome) =>
          outcome === 'held' || outcome === 'missing' ? outcome : adopt({ id, fence: outcome }),
        ),
      ),
    claim({ types, limit, except, codesLeft = [] }) {
      const values = [daemonId, types.map(escaped), limit, except.map(escaped), codesLeft];
      return take(database.query<Granted>({ text: CLAIM, values }).then((rows) => rows.map(adopt)));
    },
    async reconcile() {
      const believed = new Set(held.keys());
      const granted = await database.query<Granted>({ text: HELD, values: [daemonId] });
      const fences = new Set(granted.map(({ fence }) => fence));
      for (const fence of believed) if (!fences.has(fence)) lose(fence);
      // A claim that the database has granted may still be on its way here.
      await Promise.allSettled(taking);
      await Promise.all(granted.filter(({ fence }) => !believed.has(fence) && !held.has(fence)).map(release));
    },
  };
}
