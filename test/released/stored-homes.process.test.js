// What an earlier release stored must open, whole, and its tasks must finish without repeating anything.
import { cpSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { lacksPostgres, sql, startPostgres } from '../support/postgres.js';
import { serve } from '../support/process.js';

const fixture = (name) => new URL(`../fixtures/${name}`, import.meta.url);

function copyOf(name) {
  const home = makeHome({ later: '', 'tasks/stored.mjs': readFileSync(fixture('tasks-1.mjs')) });
  cpSync(fixture(name), home.dir, { recursive: true });
  return home;
}

async function finishEverything(home, args) {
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
  expect([(await daemon.task('cancelled')).format, (await daemon.task('blocked')).format]).toEqual([1, 2]);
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
}

test('a home of format 1 opens, and its tasks finish', () => finishEverything(copyOf('home-1')));

test.skipIf(lacksPostgres())('a database of format 1 opens, and its tasks finish', async () => {
  const server = await startPostgres();
  onTestFinished(() => server.remove());
  const url = await server.database();
  const home = copyOf('home-1-database');
  await sql(url, home.read('dump.sql'));
  await finishEverything(home, ['--database-url', url]);
});
