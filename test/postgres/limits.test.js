// Shared limits, as the receiver sees them.
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { lacksPostgres } from '../support/postgres.js';
import { serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { usePostgres } from './set-up.js';

const [CONCURRENCY, RATE] = [3, 30];
const FILES = {
  'stepledger.config.json': { limits: { api: { concurrency: CONCURRENCY, rate: `${RATE}/1s` } } },
  'tasks/call.mjs': `
    import { task } from 'stepledger';
    export default task('call').step('call', { limit: 'api' }, async ({ id }) => {
      await (await fetch(process.env.RECEIVER + '/' + id + '/' + process.ppid)).text();
    });`,
};
const SLOWLY = { timeout: 100_000, interval: 100 };

/** Starts the tasks on these many daemons, and kills and restarts the first a quarter of the way through. */
async function callThroughRestart(count, daemons, env) {
  const arrivals = [];
  let [inside, most] = [0, 0];
  const receiver = await startReceiver(async (_request, response) => {
    arrivals.push(Date.now());
    most = Math.max(most, ++inside);
    // The first ones stay until the limit is full, so that it is seen to allow all that it should.
    while (most < CONCURRENCY) await delay(5);
    await delay(10);
    inside--;
    response.end();
  });
  const home = makeHome(FILES);
  const start = () => serve(home, { args: ['--lease', '5s'], env: { ...env, RECEIVER: receiver.url } });
  const all = await Promise.all(Array.from({ length: daemons }, start));
  const ids = Array.from({ length: count }, (_, index) => `t${index}`);
  await Promise.all(ids.map((id, index) => all[index % daemons].post('/tasks', { type: 'call', id })));
  await expect.poll(() => arrivals.length, SLOWLY).toBeGreaterThan(count / 4);
  await all[0].kill();
  const again = await start();
  await expect.poll(async () => (await again.get('/tasks?phase=done&limit=200')).body.tasks.length, SLOWLY).toBe(count);

  const calls = receiver.requests.map(({ url }) => url.split('/'));
  expect(new Set(calls.map(([, id]) => id)).size).toBe(count);
  expect(new Set(calls.map(([, , pid]) => pid)).size).toBeGreaterThanOrEqual(2);
  expect(most).toBe(CONCURRENCY);
  expect(arrivals.filter((at, index) => arrivals[index + RATE] - at < 1000)).toEqual([]);
}

test('tasks in a folder never pass a shared limit, across a kill -9', () => callThroughRestart(120, 1));

describe.skipIf(lacksPostgres())('on one database', () => {
  const postgres = usePostgres();

  test('200 tasks on two daemons never pass a shared limit, across a kill -9', async () =>
    callThroughRestart(200, 2, { STEPLEDGER_DATABASE_URL: await postgres.database() }));
});
