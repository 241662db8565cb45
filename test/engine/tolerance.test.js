import { expect, test } from 'vitest';
import { Fatal, RetryAfter, task } from '../../src/authoring.ts';
import { createChannels } from '../../src/channels/index.ts';
import { crashTest, fakeClock, runTask } from '../../src/testing/index.ts';
import { startEngine } from '../support/engine.js';
import { startReceiver } from '../support/receiver.js';

function batch(tolerate, bad, runs = [], size = 10) {
  return task('batch')
    .each('load', { over: () => [...Array(size).keys()], tolerate, concurrency: 3 }, ({ item }) => {
      runs.push(item);
      if (bad.has(item)) throw new Fatal(`Row ${item} is bad`);
      return item;
    })
    .step('count', ({ results }) => results.load.filter((row) => row !== null).length);
}

test.each([2, '20%', '29.9%'])('tolerate %s lets two of ten fail, and retry tries just them', async (tolerate) => {
  const [bad, runs] = [new Set([3, 7]), []];
  const first = await startEngine(batch(tolerate, bad, runs));
  const done = await first.run();
  expect(done).toMatchObject({ phase: 'done', result: 8, counts: { tolerated: 2 } });
  expect(done.error).toBeUndefined();
  expect(done.tolerated).toContainEqual({ step: 'load[3]', message: 'Row 3 is bad' });
  expect(done.actions[0].action).toBe('retry');
  bad.delete(3);
  runs.length = 0;
  const { act, engine } = await first.restart();
  expect(await act('retry', {})).toMatchObject({ phase: 'done', result: 9, counts: { tolerated: 1 } });
  expect(runs.sort()).toEqual([3, 7]);
  expect((await act('complete', { step: 'load[7]', result: 7 })).result).toBe(10);
  await expect(engine.act('t', 'retry', {})).rejects.toMatchObject({ status: 409 });
});

test('one failure too many fails the task, and retry tries all that failed', async () => {
  const [bad, runs] = [new Set([1, 2, 3]), []];
  const { run, act } = await startEngine(batch('29%', bad, runs));
  expect(await run()).toMatchObject({ phase: 'failed', counts: { tolerated: 2 } });
  bad.clear();
  runs.length = 0;
  expect((await act('retry', {})).result).toBe(10);
  expect(runs.sort()).toEqual([1, 2, 3]);
});

test('an item whose effect is unknown is not tolerated', async () => {
  const send = ({ effect }) => effect('send', () => Promise.reject(new Error('Reset')));
  const { blocked } = await runTask(task('a').each('all', { over: () => [1], tolerate: '100%' }, send));
  expect(blocked).toMatchObject([{ reason: 'effect-unknown' }]);
});

test('no crash changes what is tolerated', async () => {
  expect((await crashTest(batch(1, new Set([1]), [], 2))).outcome.result).toBe(1);
});

test.each([-1, 1.5, '5', '101%', true])('tolerate: %j is refused', (tolerate) => {
  expect(() => batch(tolerate, new Set())).toThrow(/tolerate: Expected a number of items/);
});

test('an uncounted RetryAfter uses up no retry, and a counted one does', async () => {
  const busy = (options) =>
    task('a').step('call', { retries: 1 }, ({ attempt, now }) => {
      if (attempt < 5) throw new RetryAfter('30s', options);
      return now();
    });
  expect((await runTask(busy({ count: false }), { now: 0 })).result).toBe(120_000);
  expect((await runTask(busy())).phase).toBe('failed');
});

test("a channel's throttle uses up no retry, for a day", async () => {
  const clock = fakeClock();
  const receiver = await startReceiver((_request, response) =>
    response.writeHead(429, { 'retry-after': '3600' }).end(),
  );
  const channels = createChannels({ ops: { kind: 'webhook', url: receiver.url } }, clock);
  const type = task('a').step('tell', { retries: 0 }, ({ send }) => send('tell', 'ops', 'Hello'));
  const { engine, pass } = await startEngine(type, { clock, channels });
  await engine.create({ type: 'a', id: 't' });
  for (let hour = 1; hour < 24; hour++) expect((await pass(3_600_000)).phase).toBe('waiting');
  expect((await pass(3_600_000)).phase).toBe('failed');
});

const payment = task('a')
  .step('gate', ({ ask }) => ask('go'))
  .step('first', ({ waitFor }) => waitFor(['paid', 'refused'], { within: '1h', otherwise: 'late' }))
  .step('rest', ({ results, events }) => [results.first, events('paid'), events('refused')]);

test('waitFor takes the first of several events to have come, and leaves the others queued', async () => {
  const first = await startEngine(payment);
  await first.run();
  await first.act('event', { name: 'refused', value: 1 });
  await first.act('event', { name: 'paid', value: 2 });
  const { result } = await (await first.restart()).act('answer', { value: true });
  expect(result).toEqual([{ event: 'refused', body: 1 }, [2], []]);
});

test('a wait for several events offers each, and ends at any', async () => {
  const { run, act } = await startEngine(payment);
  await run();
  const { blocked, actions } = await act('answer', { value: true });
  expect(blocked).toMatchObject([{ reason: 'event', events: ['paid', 'refused'] }]);
  expect(actions.slice(0, 2).map(({ route }) => route)).toEqual([
    'POST /tasks/t/events/paid',
    'POST /tasks/t/events/refused',
  ]);
  expect((await act('event', { name: 'refused', value: 1 })).result[0]).toEqual({ event: 'refused', body: 1 });
});

test('a test script plays a wait for several events, through crashes, and its default', async () => {
  const { outcome } = await crashTest(payment, { answers: { go: true }, events: { refused: 1 } });
  expect(outcome.result).toEqual([{ event: 'refused', body: 1 }, [], []]);
  expect((await runTask(payment, { answers: { go: true } })).result[0]).toBe('late');
});
