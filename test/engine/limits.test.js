// Large values, callbacks that never answer, and a clock that is set back.
import { expect, test } from 'vitest';
import { fingerprint, measureList } from '../../src/checkpoint/json.ts';
import { task } from '../../src/index.ts';
import { startEngine } from '../support/engine.js';
import { fakeClock } from '../support/fake-clock.js';

const never = () => new Promise(() => {});

test('a result with very many keys can be shown', async () => {
  const keys = Object.fromEntries(Array.from({ length: 200_000 }, (_, n) => [`k${n}`, n]));
  const { run, engine } = await startEngine(task('t').step('index', () => keys));
  expect((await run()).result.k199999).toBe(199_999);
  expect((await engine.steps('t', { limit: 1 })).steps).toMatchObject([{ resultBytes: JSON.stringify(keys).length }]);
});

test("a reader that leaves large results in the store still gives the task's own, and a page's", async () => {
  const type = task('t')
    .each('large', { over: () => [1, 2] }, () => 'x'.repeat(5_000_000))
    .step('middling', () => 'y'.repeat(10_000))
    .step('last', () => 'z'.repeat(100_000));
  const { run, engine } = await startEngine(type);
  await run();
  await engine.idle();
  expect((await engine.get('t')).result).toHaveLength(100_000);
  const { steps } = await engine.steps('t', { limit: 10 });
  expect(steps.map(({ result, resultBytes }) => resultBytes ?? result.length)).toEqual([
    5_000_002, 5_000_002, 10_000, 100_002,
  ]);
});

test('a list is hashed in pieces as it was whole', () => {
  for (const list of [[], [['a', { b: 1, a: [null] }]], [[1], ['中'], [{}]]])
    expect(measureList(list, (item) => item).hash).toBe(fingerprint(list));
});

test('every pending step is listed, also beyond the ledger', async () => {
  const type = task('t')
    .step('ask', ({ ask }) => ask('q'))
    .each('send', { over: () => [...Array(250).keys()] }, () => 1);
  const { run, engine } = await startEngine(type);
  await run();
  await engine.idle();
  expect((await engine.steps('t', { limit: 1000 })).steps.at(-1)).toMatchObject({
    step: 'send[249]',
    status: 'pending',
  });
});

test("a wakeWhen that never answers holds up neither others' sleeps nor its own event", async () => {
  let asked = 0;
  const wakeWhen = () => never(asked++);
  const { engine, settled } = await startEngine([
    task('watch').step('watch', { wakeWhen }, ({ waitFor }) => waitFor('go')),
    task('nap').step('nap', ({ sleep }) => sleep('nap', '50ms')),
  ]);
  for (let n = 0; n < 80; n++) await engine.create({ type: 'watch', id: `w${n}` });
  await expect.poll(() => asked).toBe(80);
  await engine.create({ type: 'nap', id: 't' });
  expect((await settled()).phase).toBe('done');
  await engine.act('w0', 'event', { name: 'go' });
  expect((await settled('w0')).phase).toBe('done');
});

test.each([
  ['a step', task('t', { stallAfter: '10m' }).step('hang', never)],
  ['a worker', task('t', { stallAfter: '10m' }).outside('work', { steps: () => ['build'] })],
])('with the clock set back an hour, %s is flagged on time', async (_who, type) => {
  const clock = fakeClock();
  const { engine } = await startEngine(type, { clock });
  await engine.create({ type: 't', id: 't' });
  await expect.poll(async () => (await engine.get('t')).phase).toBe('working');
  clock.advance('4m');
  clock.jump(-3_600_000);
  clock.advance('5m');
  await engine.create({ type: 't', id: 'later' });
  await expect.poll(async () => (await engine.get('later')).phase).toBe('working');
  expect((await engine.get('t')).health).toBe('ok');
  clock.advance('61s');
  await expect.poll(async () => (await engine.get('t')).health).toBe('stalled');
  expect((await engine.get('later')).health).toBe('ok');
});
