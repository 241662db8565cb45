// Whether claiming slows down as finished tasks pile up: two databases, measured turn about.
import { systemClock } from '../../dist/base/clock.js';
import { silentLog } from '../../dist/base/log.js';
import { realDisk } from '../../dist/checkpoint/store/disk.js';
import { openPostgresStore } from '../../dist/checkpoint/store/postgres/store.js';
import { sql } from '../../test/support/postgres.js';
import { median } from '../rig/median.mjs';

const FINISHED = 100_000;
const CLAIMS = 300;

/** Older than the queued tasks and of their type and priority, so a claim that looked at them would meet them first. */
const addTasks = (url, count, phase) =>
  sql(
    url,
    `insert into stepledger.tasks
       (id, seq, type, priority, created_at, updated_at, phase, health, attention, goal, runnable, code, head)
     select $2 || n, 1, 'steps', 0, now()::text, now()::text, $2, 'ok', false, 'goal', $2 = 'queued', '', repeat('x', 400)
     from generate_series(1, $1) as n`,
    [count, phase],
  );

/** The median milliseconds of a claim, with no finished tasks and with 100,000. */
export async function measureClaims(postgres, home) {
  const sides = [];
  for (const finished of [0, FINISHED]) {
    const url = await postgres.database();
    const parts = { clock: systemClock, disk: realDisk, log: silentLog };
    const store = await openPostgresStore({ url, home, daemonId: 'bench', leaseMs: 15_000, visitor: true, ...parts });
    await addTasks(url, finished, 'done');
    await addTasks(url, CLAIMS, 'queued');
    sides.push({ store, times: [] });
  }
  for (let turn = 0; turn < CLAIMS; turn++) {
    for (const { store, times } of sides) {
      const start = performance.now();
      const holds = await store.claim({ types: ['steps'], limit: 1, except: [] });
      times.push(performance.now() - start);
      if (holds.length !== 1) throw new Error('A claim came back empty');
    }
  }
  for (const { store } of sides) await store.close();
  const [empty, full] = sides.map(({ times }) => median(times));
  return { empty, full, finished: FINISHED };
}
