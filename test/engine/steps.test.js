import { expect, test } from 'vitest';
import { Fatal, RetryAfter, task, z } from '../../src/index.ts';
import { startEngine } from '../support/engine.js';
import { fakeClock } from '../support/fake-clock.js';

const names = (view) => view.done.map(({ step }) => step);
const forever = () => new Promise(() => {});

test('steps, items and turns each get a line in the ledger, and the last result is the task’s', async () => {
  const type = task('t', { input: z.object({ n: z.number() }), goal: ({ n }) => `Count to ${n}` })
    .step('list', ({ input }) => Array.from({ length: input.n }, (_, at) => at + 1))
    .each('double', { over: 'list', concurrency: 2 }, ({ item }) => item * 2)
    .loop('sum', { start: 0 }, ({ state, turn, results }) =>
      turn > results.double.length ? { done: state } : { again: state + results.double[turn - 1] },
    );
  const { run, home } = await startEngine(type);
  const view = await run({ n: 2 });
  expect(view).toMatchObject({
    phase: 'done',
    goal: 'Count to 2',
    result: 6,
    next: null,
    counts: { done: 6, pending: 0 },
  });
  expect(names(view)).toEqual(['list', 'double[1]', 'double[2]', 'sum#1', 'sum#2', 'sum#3']);
  expect(home.ledger('t')).toMatchObject({
    format: 2,
    phase: 'done',
    pending: [],
    blocked: [],
    done: view.done.map(({ step }) => ({ step })),
  });
});

test('state.json is in place before the next step starts', async () => {
  let look;
  const type = task('t')
    .step('a', () => 1)
    .step('b', () => look())
    .step('c', () => 3);
  const { run, home, engine } = await startEngine(type);
  look = () => home.ledger('t');
  await run();
  const { steps } = await engine.steps('t', { limit: 10 });
  expect(steps[1].result).toMatchObject({ phase: 'working', next: 'b', pending: ['b', 'c'], done: [{ step: 'a' }] });
});

test('a failure stops only what depends on it', async () => {
  const type = task('t')
    .step('bad', () => {
      throw new Fatal('no');
    })
    .step('beside', { needs: [] }, () => 1)
    .step('after', { needs: ['beside'] }, ({ results }) => Object.keys(results))
    .step('never', () => 2);
  const view = await (await startEngine(type)).run();
  expect(view).toMatchObject({ phase: 'failed', error: { step: 'bad', message: 'no' }, pending: ['bad', 'never'] });
  expect(view.recent.at(-1)).toMatchObject({ step: 'after', result: ['beside'] });
});

test('later steps get the stored value, and a copy of their own', async () => {
  const type = task('t')
    .step('a', () => ({ at: new Date(0), list: [undefined], text: '\0\ud83d', ...JSON.parse('{"__proto__":1}') }))
    .step('b', ({ results }) => void results.a.list.push(1))
    .step('c', ({ results }) => results);
  const { run, restart } = await startEngine(type);
  const expected =
    '{"a":{"at":"1970-01-01T00:00:00.000Z","list":[null],"text":"\\u0000\\ud83d","__proto__":1},"b":null}';
  expect(JSON.stringify((await run()).result)).toBe(expected);
  expect(JSON.stringify((await (await restart()).settled()).result)).toBe(expected);
});

const cycle = { a: [] };
cycle.a.push(cycle);
test.each([
  [{ a: [1n] }, 'result.a[0] is a BigInt'],
  [{ m: new Map() }, 'result.m is a Map'],
  [[Number.NaN], 'result[0] is NaN'],
  [cycle, 'result.a[0] is a cycle'],
  ['x'.repeat(64 * 1024 * 1024), 'over the limit of 64 MiB'],
])('what JSON would lose fails the step, naming the path (%#)', async (value, message) => {
  const view = await (await startEngine(task('t').step('a', () => value))).run();
  expect(view.phase).toBe('failed');
  expect(view.error.message).toContain(message);
});

test('a 10 MB result survives, and the ledger and journal stay small', async () => {
  const type = task('t')
    .step('big', () => 'x'.repeat(1e7))
    .step('wait', ({ ask }) => ask('go'))
    .step('size', ({ results }) => results.big.length);
  const { run, home, act } = await startEngine(type);
  await run();
  expect((await act('answer', { value: 1 })).result).toBe(1e7);
  expect(home.read('state/t/state.json').length + home.read('state/t/journal.jsonl').length).toBeLessThan(10_000);
});

test('the ledger of a long task shows 100 done and 100 pending, with true totals', async () => {
  const type = task('t')
    .step('list', () => Array.from({ length: 400 }, (_, at) => at))
    .each('item', { over: 'list' }, ({ item }) => item)
    .each('more', { over: 'list' }, () => forever())
    .step('left out', { when: () => false }, () => 1)
    .step('end', () => 1);
  const { engine, home } = await startEngine(type);
  await engine.create({ type: 't', id: 't' });
  await expect.poll(() => home.ledger('t').counts).toEqual({ done: 401, pending: 401 });
  const { done, pending, next } = home.ledger('t');
  expect([done.length, done.at(-1).step, pending.length, next]).toEqual([100, 'item[399]', 100, 'more[0]']);
});

test.each([
  [
    'Duplicate key',
    task('t')
      .step('l', () => ['a', 'a'])
      .each('e', { over: 'l' }, () => 1),
  ],
  [
    'must be a list',
    task('t')
      .step('l', () => 7)
      .each('e', { over: 'l' }, () => 1),
  ],
  ['max of 3 turns', task('t').loop('e', { start: 0, max: 3 }, () => ({ again: 0 }))],
  ['must return { again', task('t').loop('e', { start: 0 }, () => 5)],
  [
    'used twice',
    task('t').step('e', async ({ checkpoint }) => [await checkpoint('x', () => 1), await checkpoint('x', () => 2)]),
  ],
  [
    'a million steps',
    task('t')
      .step('l', () => new Array(1_000_001).fill(0))
      .each('e', { over: 'l' }, () => 1),
  ],
])('a fault in the plan fails clearly (%s), and the step can be skipped', async (message, type) => {
  const { run, act } = await startEngine(type.step('end', () => 'end'));
  const { phase, error } = await run();
  expect([phase, error.message]).toEqual(['failed', expect.stringContaining(message)]);
  expect(await act('skip', { step: error.step })).toMatchObject({ phase: 'done', result: 'end' });
});

test('a definition that the types would refuse is refused when it loads', () => {
  const body = () => 1;
  expect(() => task('t').step('a', { needs: ['b'] }, body).definition).toThrow(/needs "b", which is no earlier step/);
  expect(() => task('t').step('a', body).step('a', body).definition).toThrow(/two steps named "a"/);
  expect(() => task('t').step('a', { timeout: 'soon' }, body)).toThrow(/timeout/);
  expect(() => task('t').step('a', { retry: 1 }, body)).toThrow(/retry/);
});

test('retry counts and due times survive a restart', async () => {
  const clock = fakeClock();
  const attempts = [];
  const type = task('t').step('a', { retries: 2, backoff: '20s' }, ({ attempt }) => {
    attempts.push(attempt);
    throw new Error('down');
  });
  let world = await startEngine(type, { clock });
  await world.engine.create({ type: 't', id: 't' });
  expect(await world.pass(14_000)).toMatchObject({ phase: 'waiting', waiting: [{ step: 'a', on: 'retry' }] });
  world = await world.restart();
  await world.pass(0);
  expect(attempts).toEqual([1]);
  await world.pass(11_000);
  await world.pass(39_000);
  expect(attempts).toEqual([1, 2]);
  expect(await world.pass(11_000)).toMatchObject({ phase: 'failed', error: { step: 'a', message: 'down' } });
  expect(attempts).toEqual([1, 2, 3]);
});

test.each([
  [new Error('x'), 3],
  ['text', 3],
  [new TypeError('fetch failed'), 3],
  [new RetryAfter('1ms'), 3],
  [new Fatal('x'), 1],
  [new TypeError('x is not a function'), 1],
  [z.string().safeParse(1).error, 1],
])('%s is tried %i times', async (error, times) => {
  let runs = 0;
  const type = task('t').step('a', { retries: 2, backoff: '1ms' }, () => {
    runs++;
    throw error;
  });
  expect((await (await startEngine(type)).run()).phase).toBe('failed');
  expect(runs).toBe(times);
});

test('RetryAfter sets the delay, and `retry` cuts it short', async () => {
  const type = task('t').step('a', ({ attempt }) => {
    if (attempt === 1) throw new RetryAfter('30d');
  });
  const { engine, pass, act } = await startEngine(type, { clock: fakeClock('2026-01-01T00:00:00Z') });
  await engine.create({ type: 't', id: 't' });
  expect((await pass(1000)).waiting[0].until).toBe('2026-01-31T00:00:00.000Z');
  expect((await act('retry')).phase).toBe('done');
});

test('an attempt that timed out can start no effect or write, and its result is ignored', async () => {
  const late = [];
  const type = task('t').step(
    'a',
    { timeout: '20ms', backoff: '1ms' },
    async ({ attempt, signal, effect, writeFile }) => {
      if (attempt > 1) return 'second';
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      late.push(await effect('e', () => 'ran').catch((error) => error.name));
      late.push(await writeFile('out/late', 'x').catch((error) => error.name));
      return 'first';
    },
  );
  const { run, home } = await startEngine(type);
  expect((await run()).result).toBe('second');
  expect(late).toEqual(['TimeoutError', 'TimeoutError']);
  expect(home.has('out/late')).toBe(false);
});

test('a bad request makes nothing, and a repeated one makes one task', async () => {
  let prepared = 0;
  const prepare = (input) => {
    if (input.n < 0) throw new Error('n is negative');
    return { ...input, pinned: ++prepared };
  };
  const { engine } = await startEngine(task('t', { input: z.object({ n: z.number() }), prepare }).step('a', () => 1));
  await expect(engine.create({ type: 'x' })).rejects.toMatchObject({
    status: 400,
    remedy: expect.stringContaining('one of: t'),
  });
  await expect(engine.create({ type: 't', input: { n: '1' } })).rejects.toThrow(/input\.n/);
  await expect(engine.create({ type: 't', input: { n: -1 } })).rejects.toThrow(/n is negative/);
  await expect(engine.create({ type: 't', id: '../x', input: { n: 1 } })).rejects.toThrow(/^id:/);
  expect((await engine.list({ limit: 10 })).tasks).toEqual([]);

  const made = await Promise.all([1, 2, 3].map(() => engine.create({ type: 't', input: { n: 1 } }, { key: 'k' })));
  expect(made.filter(({ created }) => created)).toHaveLength(1);
  expect(new Set(made.map((one) => one.task.id)).size).toBe(1);
  await expect(engine.create({ type: 't', input: { n: 2 } }, { key: 'k' })).rejects.toMatchObject({ status: 409 });
});

test('slots go by priority, within the daemon’s and each key’s limit', async () => {
  const started = [];
  const gates = new Map();
  const hold = ({ id }) => new Promise((resolve) => started.push(id) && gates.set(id, resolve));
  const keyed = task('keyed', { input: z.object({ key: z.string() }), concurrencyKey: ({ key }) => key }).step(
    'a',
    hold,
  );
  const { engine } = await startEngine([keyed, task('plain').step('a', hold)], { concurrency: 2 });
  await engine.create({ type: 'keyed', id: 'x1', input: { key: 'x' } });
  await engine.create({ type: 'keyed', id: 'x2', input: { key: 'x' } });
  await engine.create({ type: 'keyed', id: 'y1', input: { key: 'y' } });
  await expect.poll(() => started).toEqual(['x1', 'y1']);
  await engine.create({ type: 'plain', id: 'low' });
  await engine.create({ type: 'plain', id: 'high', priority: 5 });
  expect((await engine.get('high')).phase).toBe('queued');
  for (const [ends, next] of [
    ['y1', 'high'],
    ['high', 'low'],
    ['x1', 'x2'],
  ]) {
    gates.get(ends)();
    await expect.poll(() => started.at(-1)).toBe(next);
  }
  expect(started).toHaveLength(5);
});

test.each([3, 2000])('`results` holds all of %i earlier steps', async (count) => {
  let type = task('t');
  for (let at = 0; at < count; at++) type = type.step(`s${at}`, () => at);
  const last = ({ results }) => [
    Object.keys(results).length,
    results.s2,
    'later' in results,
    count > 3 || structuredClone(results).s1 === 1,
  ];
  expect((await (await startEngine(type.step('last', last))).run()).result).toEqual([count, 2, false, true]);
});
