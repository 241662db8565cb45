import { expect, test, vi } from 'vitest';
import { task } from '../../src/authoring.ts';
import { loadConfig } from '../../src/daemon/config.ts';
import { crashTest, fakeClock, runTask } from '../../src/testing/index.ts';
import { startEngine } from '../support/engine.js';

const one = { api: { concurrency: 1 } };

/** Each attempt stays until its task's id is let go. */
function holding(options = {}) {
  const inside = new Map();
  const type = task('hold', options).step('call', { limit: 'api' }, ({ id }) =>
    new Promise((leave) => inside.set(id, leave)).then(() => inside.delete(id)),
  );
  return { type, inside, only: (id) => vi.waitFor(() => expect([...inside.keys()]).toEqual([id]), 10_000) };
}

test('a task that waits for a limit says so, is not stalled, holds no slot, and has its turn', async () => {
  const clock = fakeClock();
  const { type, inside, only } = holding({ stallAfter: '1m' });
  const other = task('other').step('a', () => 1);
  const { engine, settled } = await startEngine([type, other], { clock, limits: one, concurrency: 2 });
  const waits = (id) => vi.waitFor(async () => expect((await engine.get(id)).phase).toBe('waiting'), 10_000);
  await engine.create({ type: 'hold', id: 'a' });
  await only('a');
  for (const id of ['b', 'c', 'd']) await engine.create({ type: 'hold', id }).then(() => waits(id));
  clock.advance(120_000);
  await engine.create({ type: 'other', id: 'free' });
  expect((await settled('free')).phase).toBe('done');
  expect(await engine.get('b')).toMatchObject({
    health: 'ok',
    waiting: [{ step: 'call', on: 'limit', what: 'Room in the shared limit "api"' }],
  });
  expect((await engine.act('b', 'cancel', {})).waiting).toEqual([]);
  await engine.act('c', 'pause', {});
  inside.get('a')();
  await only('d');
  await engine.act('c', 'resume', {});
  inside.get('d')();
  await only('c');
});

test('a body that goes on after a cancel keeps its room until it ends', async () => {
  const { type, inside, only } = holding();
  const { engine } = await startEngine(type, { limits: one });
  await engine.create({ type: 'hold', id: 'a' });
  await only('a');
  await engine.act('a', 'cancel', {});
  await engine.create({ type: 'hold', id: 'b' });
  await engine.idle();
  expect((await engine.get('b')).phase).toBe('waiting');
  inside.get('a')();
  await only('b');
});

test('a step that waits for a person gives its room back', async () => {
  const { run, engine, settled } = await startEngine(
    task('a').step('b', { limit: 'api' }, ({ ask }) => ask('ok')),
    { limits: one },
  );
  await run();
  await engine.create({ type: 'a', id: 'second' });
  expect((await settled('second')).phase).toBe('blocked');
});

const calls = (count) =>
  task('calls').each('call', { over: () => [...Array(count).keys()], concurrency: 10, limit: 'api' }, ({ now }) =>
    now(),
  );

test('a rate holds across a restart', async () => {
  const clock = fakeClock(0);
  const first = await startEngine(calls(5), { clock, limits: { api: { rate: '2/1m' } } });
  await first.engine.create({ type: 'calls', id: 't' });
  expect((await first.pass(0)).waiting).toMatchObject([{ on: 'limit', until: '1970-01-01T00:01:00.000Z' }]);
  const { pass } = await first.restart();
  expect((await pass(59_999)).counts.done).toBe(2);
  await pass(1);
  expect((await pass(60_000)).result).toEqual([0, 0, 60_000, 60_000, 120_000]);
});

test('a wait for a rate says until when, also while the calls that took it are under way', async () => {
  const { type, inside, only } = holding();
  const { engine } = await startEngine(type, { clock: fakeClock(0), limits: { api: { rate: '1/1m' } } });
  await engine.create({ type: 'hold', id: 'a' });
  await only('a');
  await engine.create({ type: 'hold', id: 'b' });
  await expect.poll(() => engine.get('b')).toMatchObject({ waiting: [{ until: '1970-01-01T00:01:00.000Z' }] });
  inside.get('a')();
});

test('each retry counts against the rate', async () => {
  const type = task('a').step('b', { limit: 'api', backoff: 0 }, ({ attempt, now }) =>
    attempt < 3 ? Promise.reject(new Error('Again')) : now(),
  );
  expect((await runTask(type, { now: 0, limits: { api: { rate: '1/h' } } })).result).toBe(7_200_000);
});

test('no crash loses a permit, or passes the rate', async () => {
  const { crashes } = await crashTest(calls(2), {
    limits: { api: { concurrency: 1, rate: '1/1m' } },
    ignore: ['result'],
    observe: ({ result }) => Math.abs(result[1] - result[0]) >= 60_000 || expect.unreachable(),
  });
  expect(crashes).toContain('after storing the entry limits api');
});

test('a limit that the config lacks fails the step by name, but not in a test', async () => {
  const { run } = await startEngine(calls(1), { limits: { apu: { concurrency: 1 } } });
  expect((await run()).error.message).toMatch(/no limit "api" \(it has: apu\)/);
  expect((await runTask(calls(1))).phase).toBe('done');
});

test.each([
  {},
  { concurrency: 0 },
  { rate: '100' },
  { rate: '0/1m' },
  { rate: '5/0s' },
  { rate: '5/soon' },
  { burst: 1 },
])('the limit %j is refused', (api) => expect(() => loadConfig('.', { limits: { api } })).toThrow(/limits\.api/));
