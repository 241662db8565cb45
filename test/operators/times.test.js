import { expect, test } from 'vitest';
import { task } from '../../src/index.ts';
import { requestHash } from '../../src/steps/run/new-task.ts';
import { startEngine } from '../support/engine.js';
import { fakeClock } from '../support/fake-clock.js';

const MINUTE = 60_000;
const AT_TEN = '2026-10-31T10:00:00.000Z';
const quick = task('quick').step('only', () => 'ran');
const asking = task('asking')
  .step('first', () => 1)
  .step('approve', ({ ask }) => ask('ok'));
const onClock = (types) => startEngine(types, { clock: fakeClock() });
const hang = (signal) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

test('a task waits for its startAt, says so, and starts then, across a restart', async () => {
  const first = await onClock(quick);
  const { task: made } = await first.engine.create({ type: 'quick', id: 't', startAt: '2026-10-31T11:00:00+01:00' });
  const waiting = { phase: 'waiting', health: 'ok', waiting: [{ step: 'only', on: 'start', until: AT_TEN }] };
  expect(made).toMatchObject(waiting);
  await first.engine.act('t', 'pause');
  await first.engine.act('t', 'resume');
  const { pass } = await first.restart();
  expect(await pass(59 * MINUTE)).toMatchObject({ ...waiting, done: [] });
  expect(await pass(MINUTE)).toMatchObject({ phase: 'done', result: 'ran', waiting: [] });
});

test('a startAt that has passed is no error, and a task can be cancelled before its start', async () => {
  const { run, engine, pass } = await onClock(quick);
  expect(await run({}, { id: 'past', startAt: '2001-01-01T00:00:00Z', deadline: '1m' })).toMatchObject({
    phase: 'done',
  });
  await engine.create({ type: 'quick', id: 't', startAt: AT_TEN });
  await engine.act('t', 'cancel');
  expect(await pass(90 * MINUTE)).toMatchObject({ phase: 'cancelled', done: [], waiting: [] });
});

test('the deadline counts from the start, withdraws the question, and a retry goes on without it', async () => {
  const { engine, pass, act } = await onClock(asking);
  await engine.create({ type: 'asking', id: 't', startAt: AT_TEN, deadline: '30m' });
  expect(await pass(89 * MINUTE)).toMatchObject({ phase: 'blocked', deadline: '2026-10-31T10:30:00.000Z' });
  expect(await pass(MINUTE)).toMatchObject({
    phase: 'failed',
    blocked: [],
    error: { step: 'approve', message: expect.stringContaining('deadline') },
  });
  expect(await act('retry')).toMatchObject({ phase: 'blocked', deadline: undefined, error: undefined });
  expect(await act('answer', { value: 'yes' })).toMatchObject({ phase: 'done', result: 'yes' });
});

test('a task fails at its deadline while paused, and while queued', async () => {
  const busy = task('busy', { concurrency: 1 }).step('work', ({ signal }) => hang(signal));
  const { engine, pass } = await onClock([quick, busy]);
  await engine.create({ type: 'quick', id: 't', startAt: AT_TEN, deadline: '1m' });
  await engine.act('t', 'pause');
  expect(await pass(61 * MINUTE)).toMatchObject({ phase: 'failed', done: [], error: { step: 'only' } });

  const clock = fakeClock();
  const other = await startEngine(busy, { clock });
  await other.engine.create({ type: 'busy', id: 'ahead' });
  await other.engine.create({ type: 'busy', id: 't', deadline: '1m' });
  await expect.poll(() => other.engine.get('ahead')).toMatchObject({ running: ['work'] });
  clock.advance(MINUTE);
  expect(await other.settled()).toMatchObject({ phase: 'failed', error: { step: 'work' } });
});

test('a deadline aborts a running item, starts no other, and leaves its effect unknown', async () => {
  const sent = [];
  const clock = fakeClock();
  const type = task('send').each('mail', { over: () => ['a', 'b'] }, ({ item, effect }) =>
    effect('post', ({ signal }) => sent.push(item) > 1 || hang(signal)),
  );
  const { engine, settled, act } = await startEngine(type, { clock });
  await engine.create({ type: 'send', id: 't', deadline: '1m' });
  await expect.poll(() => sent).toEqual(['a']);
  clock.advance(MINUTE);
  expect(await settled()).toMatchObject({ phase: 'failed', blocked: [{ step: 'mail[a]', reason: 'effect-unknown' }] });
  expect(await act('resolve', { happened: true })).toMatchObject({ phase: 'failed' });
  expect(sent).toEqual(['a']);
  expect(await act('retry')).toMatchObject({ phase: 'done' });
  expect(sent).toEqual(['a', 'b']);
});

test('a child shares its parent’s deadline, and the parent’s retry carries both on', async () => {
  const parent = task('parent').step('call', ({ child }) => child('ask', 'asking'));
  const { engine, pass } = await onClock([parent, asking]);
  await engine.create({ type: 'parent', id: 't', deadline: '5m' });
  expect(await pass(5 * MINUTE)).toMatchObject({ phase: 'failed' });
  const children = async () => (await engine.list({ parent: 't', limit: 9 })).tasks;
  expect(await children()).toMatchObject([{ phase: 'failed' }]);
  await engine.act('t', 'retry');
  await expect.poll(children).toMatchObject([{ phase: 'blocked' }]);
  await engine.act((await children())[0].id, 'answer', { value: 7 });
  await expect.poll(() => engine.get('t')).toMatchObject({ phase: 'done', result: 7 });
});

test('a task that was done in time can be redone after its deadline', async () => {
  const { run, pass, act } = await onClock(quick);
  await run({}, { deadline: '1m' });
  await pass(60 * MINUTE);
  expect(await act('redo', { step: 'only' })).toMatchObject({ phase: 'done' });
});

test('the new fields tell requests apart, and a request without them keeps its hash', async () => {
  expect(requestHash({ type: 'quick' })).toBe('bea7e3d6fe15aa157e47a2adc642f8f1');
  const { engine } = await onClock(quick);
  const request = { type: 'quick', id: 't', startAt: AT_TEN, deadline: '1h', tags: ['a'] };
  await engine.create(request);
  expect(await engine.create(request)).toMatchObject({ created: false });
  for (const other of [{ startAt: '2027-01-01T00:00:00Z' }, { deadline: '2h' }, { tags: ['b'] }]) {
    await expect(engine.create({ ...request, ...other })).rejects.toMatchObject({ status: 409 });
  }
  for (const bad of [
    { startAt: 'tomorrow' },
    { startAt: '2027-01-01T00:00' },
    { deadline: 'soon' },
    { tags: ['a b'] },
  ]) {
    await expect(engine.create({ type: 'quick', ...bad })).rejects.toThrow(Object.keys(bad)[0]);
  }
});

test('a child that a finally starts has no deadline', async () => {
  const type = task('tidy')
    .step('work', () => 1)
    .finally('report', ({ child }) => child('ask', 'asking'));
  const { engine, pass } = await onClock([type, asking]);
  await engine.create({ type: 'tidy', id: 't', deadline: '1m' });
  expect(await pass(5 * MINUTE)).toMatchObject({ phase: 'waiting' });
  expect((await engine.list({ parent: 't', limit: 9 })).tasks).toMatchObject([{ phase: 'blocked' }]);
});
