// What an earlier release stored must open, whole, and its tasks must finish without repeating anything.
import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { as, DELIVERY, FILES } from '../fixtures/fill-2.mjs';
import { makeHome } from '../support/home.js';
import { lacksPostgres, sql, startPostgres } from '../support/postgres.js';
import { serve } from '../support/process.js';

const fixture = (name) => new URL(`../fixtures/${name}`, import.meta.url);

function copyOf(name) {
  const home = makeHome({ later: '', 'tasks/stored.mjs': readFileSync(fixture('tasks-1.mjs')) });
  cpSync(fixture(name), home.dir, { recursive: true });
  return home;
}

async function finishFirst(home, format, args) {
  const before = home.lines('runs.txt');
  const phases = ['queued', 'working', 'waiting', 'blocked', 'paused', 'done', 'failed', 'cancelled'];
  expect(phases.map((id) => home.ledger(id).phase)).toEqual(phases);

  const daemon = await serve(home, { args });
  const act = async (path, body) => expect((await daemon.post(`/tasks/${path}`, body)).status).toBe(200);
  const [kid] = (await daemon.get('/tasks?parent=parent')).body.tasks;
  expect((await daemon.post('/tasks/blocked/answer', { value: 'maybe' })).status).toBe(400);
  await act('blocked/answer', { block: 'b1', value: 'yes' });
  await act(`${kid.id}/answer`, { value: 'no' });
  await act('event/events/second', '"late"');
  await act('paused/resume');
  await act('failed/retry');
  await act('done/refresh');
  await act('list/complete', { step: 'two' });
  await daemon.until('unknown', { blocked: [{ reason: 'effect-unknown' }] });
  await act('unknown/resolve', { step: 'middle', happened: true, result: 'seen' });

  const middles = {
    done: 'at once',
    queued: 'at once',
    paused: 'resumed',
    failed: 'retried',
    blocked: 'yes',
    event: ['late', 'early'],
    waiting: null,
    parent: { middle: 'no', size: 66_000 },
    working: true,
    unknown: 'seen',
  };
  // Once written to, a task says so in its journal, where an older release cannot miss it.
  expect([(await daemon.task('cancelled')).format, (await daemon.task('blocked')).format]).toEqual([format, 2]);
  for (const [id, middle] of Object.entries(middles)) {
    await daemon.until(id, {
      phase: 'done',
      result: { middle, size: id === 'blocked' ? 66_000 : 2, billedBy: 'done' },
    });
  }
  await daemon.until('list', { phase: 'done' });
  await daemon.until('cancelled', { phase: 'cancelled' });
  expect((await daemon.get('/tasks/cancelled/history')).body.history).toContainEqual(
    expect.objectContaining({ by: 'fixture' }),
  );
  expect((await daemon.get('/schedules/yearly')).body).toMatchObject({ cron: '0 9 1 1 *', paused: true });
  expect((await daemon.post('/tasks', { type: 'stored', id: 'done', input: { kind: 'done' } })).status).toBe(200);

  // Apart from the task that had not begun, all that ran is the one effect that asks to be resent, under its old key.
  const since = home
    .lines('runs.txt')
    .slice(before.length)
    .filter((line) => !line.startsWith('queued'));
  expect(since).toEqual([before.findLast((line) => line.startsWith('working'))]);
  await daemon.kill('SIGTERM');
}

async function finishSecond(home, args) {
  const before = home.lines('runs-2.txt');
  const noted = (start) => before.find((line) => line.startsWith(start));
  for (const [name, text] of Object.entries(FILES)) home.write(name, text);
  const daemon = await serve(home, { args, env: { STEPLEDGER_TOKEN: 'the-token-of-the-daemon' } });
  const act = async (path, body, headers) => expect((await daemon.post(path, body, headers)).status).toBe(200);

  await act('/tasks/order/retry');
  await daemon.until('order', { phase: 'cancelled' });
  await act('/tasks/fork/answer', { value: 'fork' });
  await daemon.until('fork', { phase: 'done', result: [['batch', null], 220, 'fork'] });
  await act('/tasks/batch/retry');
  await daemon.until('batch', { phase: 'blocked' });
  await act('/tasks/batch/answer', { value: 'again' });
  await daemon.until('batch', { phase: 'done', result: [['batch', 'batch'], 220, 'again'] });
  await act('/tasks/nightly/answer', { value: true });
  await daemon.until('nightly', { phase: 'done', result: 'dumped and loaded' });

  const [{ id }] = (await daemon.get('/tasks?tag=pushed')).body.tasks;
  expect(await daemon.post('/hooks/push', {}, DELIVERY)).toMatchObject({ status: 200, body: { id } });
  expect((await daemon.post(`/tasks/${id}/answer`, { value: true }, as('ana'))).status).toBe(409);
  await act(`/tasks/${id}/answer`, { value: true }, as('bo'));
  await act(noted(`${id} announce`).split(' ')[2], { to: 'all' });
  await daemon.until(id, { phase: 'done', result: { to: 'all' } });
  expect(await daemon.task('delayed')).toMatchObject({ phase: 'waiting', tags: ['一'] });

  // All that ran is the two effects that had failed, under their old keys.
  const since = home.lines('runs-2.txt').slice(before.length);
  expect(since).toEqual([noted('order undo:charge'), noted('batch load[bad]')]);
}

describe.each([1, 2])('format %i', (format) => {
  async function finishEverything(home, args) {
    if (format >= 2) for (const name of ['tasks/second.mjs', 'tasks/nightly.yaml']) home.write(name, FILES[name]);
    await finishFirst(home, format, args);
    if (format >= 2) await finishSecond(home, args);
  }

  test('a home opens, and its tasks finish', () => finishEverything(copyOf(`home-${format}`)));

  test.skipIf(lacksPostgres())('a database opens, and its tasks finish', async () => {
    const server = await startPostgres();
    onTestFinished(() => server.remove());
    const url = await server.database();
    const home = copyOf(`home-${format}-database`);
    await sql(url, home.read('dump.sql'));
    await finishEverything(home, ['--database-url', url]);
  });
});
