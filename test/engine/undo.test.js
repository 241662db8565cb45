import { expect, test, vi } from 'vitest';
import { Fatal, Rejected, task } from '../../src/authoring.ts';
import { crashTest, fakeClock } from '../../src/testing/index.ts';
import { startEngine } from '../support/engine.js';

const fail = (message) => {
  throw new Fatal(message);
};

/** Each step has one effect, and its undo another. `log` has them all, in order. */
function order(log, { options, ship = ({ waitFor }) => waitFor('picked'), refund = () => {} } = {}) {
  const act = (name) => (context) => context.effect(name, () => log.push(name) && `${name}-1`);
  return task('order', options)
    .step('reserve', { undo: act('release') }, act('hold'))
    .step(
      'charge',
      {
        async undo({ effect, result, effects }) {
          refund();
          await effect('refund', () => void log.push(`refund ${result} ${effects.pay}`));
        },
      },
      act('pay'),
    )
    .step('ship', { undo: act('recall') }, ship)
    .finally('close', ({ outcome, effect }) => effect(outcome, () => void log.push(outcome)));
}
const UNDONE = ['hold', 'pay', 'refund pay-1 pay-1', 'release'];

test('a cancel undoes the finished steps in reverse, then runs finally', async () => {
  const log = [];
  const { run, engine, settled } = await startEngine(order(log));
  await run();
  expect(await engine.act('t', 'cancel', {})).toMatchObject({
    phase: 'working',
    pending: ['undo:charge', 'undo:reserve', 'close'],
  });
  const ended = await settled();
  expect(ended).toMatchObject({ phase: 'cancelled', pending: [], blocked: [] });
  expect(ended.done.filter(({ undone }) => undone).map(({ step }) => step)).toEqual(['reserve', 'charge']);
  expect(log).toEqual([...UNDONE, 'cancelled']);
  await expect(engine.act('t', 'cancel', {})).rejects.toMatchObject({ status: 409 });
});

test('undo: false leaves things as they are, in children too, and finally still runs', async () => {
  const log = [];
  const parent = task('parent').step('order', ({ child }) => child('order', 'order'));
  const { engine } = await startEngine([parent, order(log)]);
  await engine.create({ type: 'parent', id: 't' });
  await engine.idle();
  expect((await engine.act('t', 'cancel', { undo: false })).phase).toBe('cancelled');
  await vi.waitFor(() => expect(log).toEqual(['hold', 'pay', 'cancelled']));
});

test('with nothing to undo, a cancel is immediate; a skipped step is not undone', async () => {
  const undo = vi.fn();
  const wait = ({ waitFor }) => waitFor('go');
  const { run, act, engine } = await startEngine(task('a').step('one', { undo }, wait).step('two', { undo }, wait));
  await run();
  await act('skip', { step: 'one' });
  expect((await engine.act('t', 'cancel', {})).phase).toBe('cancelled');
  expect(undo).not.toHaveBeenCalled();
});

test('a failure undoes only if the type says so, and then cannot be retried', async () => {
  const log = [];
  const options = { undoOn: ['cancel', 'failure'] };
  const { run, engine, act } = await startEngine(order(log, { options, ship: () => fail('No van') }));
  const failed = await run();
  expect(failed).toMatchObject({ phase: 'failed', error: { step: 'ship', message: 'No van' } });
  expect(failed.actions.map(({ action }) => action)).not.toContain('retry');
  expect(log).toEqual([...UNDONE, 'failed']);
  await expect(engine.act('t', 'retry', {})).rejects.toThrow(/has been undone/);
  await expect(engine.act('t', 'skip', { step: 'ship' })).rejects.toThrow(/undo its steps/);
  expect((await act('cancel', {})).phase).toBe('cancelled');
  expect(log).toEqual([...UNDONE, 'failed', 'cancelled']);
});

test('finally runs at each ending, its effects once, and the result stays', async () => {
  const seen = [];
  const sent = vi.fn();
  let works = false;
  const type = task('a')
    .step('one', () => (works ? 7 : fail('Not yet')))
    .finally('tell', async ({ outcome, results, effect }) => {
      seen.push([outcome, results.one]);
      await effect('tell', sent, { payload: outcome });
      return 'other';
    });
  const { run, act, restart } = await startEngine(type);
  expect((await run()).phase).toBe('failed');
  works = true;
  expect(await act('retry', {})).toMatchObject({ phase: 'done', result: 7 });
  expect((await (await restart()).act('refresh', {})).phase).toBe('done');
  expect(seen).toEqual([
    ['failed', null],
    ['done', 7],
  ]);
  expect(sent).toHaveBeenCalledTimes(1);
});

test('a finally that fails leaves the task failed until it is retried or skipped', async () => {
  const undo = vi.fn();
  const type = task('a', { undoOn: ['failure'] })
    .each('all', { over: () => [1, 2], undo }, ({ item }) => item)
    .finally('tidy', () => fail('Locked'));
  const { run, restart } = await startEngine(type);
  expect(await run()).toMatchObject({ phase: 'failed', error: { step: 'tidy' } });
  expect(await (await restart()).act('skip', { step: 'tidy' })).toMatchObject({ phase: 'done', result: [1, 2] });
  expect(undo).not.toHaveBeenCalled();
});

test('an undo that fails leaves the task failed, and retry goes on undoing', async () => {
  const log = [];
  let down = true;
  const first = await startEngine(order(log, { refund: () => down && fail('The bank is down') }));
  await first.run();
  expect(await first.act('cancel', {})).toMatchObject({ phase: 'failed', error: { step: 'undo:charge' } });
  down = false;
  expect((await (await first.restart()).act('retry', {})).phase).toBe('cancelled');
  expect(log).toEqual(['hold', 'pay', 'failed', ...UNDONE.slice(2), 'cancelled']);
});

test('undo: false gives up an undoing that cannot go on', async () => {
  const log = [];
  const { run, act } = await startEngine(order(log, { refund: () => fail('The bank is down') }));
  await run();
  await act('cancel', {});
  expect((await act('cancel', { undo: false })).phase).toBe('cancelled');
  expect(log).toEqual(['hold', 'pay', 'failed', 'cancelled']);
});

test('items are undone one by one with their item, and what undoing removes is not made again', async () => {
  const undone = [];
  const type = task('a')
    .step('list', () => [{ id: 'a' }, { id: 'b' }])
    .each(
      'make',
      {
        over: 'list',
        key: ({ id }) => id,
        verify: () => undone.length === 0 || 'it is gone',
        undo: async ({ item, result, ask }) => {
          if (item.id === 'a') await ask('sure');
          undone.push([item.id, result]);
        },
      },
      ({ item }) => item.id.toUpperCase(),
    )
    .step('wait', ({ waitFor }) => waitFor('go'));
  const first = await startEngine(type);
  await first.run();
  expect((await first.act('cancel', {})).blocked).toMatchObject([{ step: 'undo:make[a]' }]);
  expect((await (await first.restart()).act('answer', { value: true })).phase).toBe('cancelled');
  expect(undone).toEqual([
    ['b', 'B'],
    ['a', 'A'],
  ]);
});

test.each([
  ['asked about, and happened', 'ask', true, ['pay', 'undo {"pay":"P"}']],
  ['asked about, and did not happen', 'ask', false, ['pay']],
  ['looked up, and found', () => ({ result: 'P' }), undefined, ['pay', 'undo {"pay":"P"}']],
  ['looked up, and not found', () => null, undefined, ['pay']],
  ['sent again', 'resend', undefined, ['pay', 'pay', 'undo {"pay":"P"}']],
])('an effect cut short by the cancel is settled first: %s', async (_how, ifUnknown, happened, expected) => {
  const log = [];
  const pay = ({ signal }) =>
    log.push('pay') > 1
      ? 'P'
      : new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const undo = ({ effects }) => void log.push(`undo ${JSON.stringify(effects)}`);
  const type = task('a').step('charge', { undo }, async ({ effect }) => {
    await effect('pay', pay, { ifUnknown });
    await effect('receipt', () => log.push('receipt'));
  });
  const { engine, act } = await startEngine(type);
  await engine.create({ type: 'a', id: 't' });
  await vi.waitFor(() => expect(log).toEqual(['pay']));
  let view = await act('cancel', {});
  if (happened !== undefined) {
    expect(view.blocked).toMatchObject([{ reason: 'effect-unknown', name: 'pay' }]);
    view = await act('resolve', { happened, result: 'P' });
  }
  expect(view.phase).toBe('cancelled');
  expect(log).toEqual(expected);
});

test('a cancel while the code is missing waits for it, and loses no undo', async () => {
  const log = [];
  const first = await startEngine(order(log));
  await first.run();
  const second = await first.restart(task('other').step('a', () => {}));
  expect((await second.act('cancel', {})).blocked).toMatchObject([{ reason: 'code-changed' }]);
  const third = await second.restart(order(log));
  await third.engine.idle();
  expect((await third.settled()).phase).toBe('cancelled');
  expect(log).toEqual([...UNDONE, 'cancelled']);
});

test('a rejected effect fails its step at once, and a retry sends it under a new key', async () => {
  const keys = [];
  const pay = ({ key }) => {
    if (keys.push(key) === 1) throw new Rejected('Card declined');
  };
  const { run, act } = await startEngine(task('a').step('charge', ({ effect }) => effect('pay', pay)));
  expect(await run()).toMatchObject({ phase: 'failed', blocked: [], error: { message: 'Card declined' } });
  expect((await act('retry', {})).phase).toBe('done');
  expect(new Set(keys).size).toBe(2);
});

test('a rejection that the step catches is not sent again when the step runs again', async () => {
  const pay = vi.fn(() => Promise.reject(new Rejected('Card declined')));
  const type = task('a').step('charge', async ({ effect, ask }) => {
    const refusal = await effect('pay', pay).catch((error) => error instanceof Rejected && error.message);
    return [refusal, await ask('invoice')];
  });
  const { run, act } = await startEngine(type);
  await run();
  expect((await act('answer', { value: true })).result).toEqual(['Card declined', true]);
  expect(pay).toHaveBeenCalledTimes(1);
});

test.each([
  ['a cancel', { cancelAt: 'picked' }, {}, 'cancelled'],
  ['a failure', { ends: 'failed' }, { options: { undoOn: ['failure'] }, ship: () => fail('No van') }, 'failed'],
])('crashTest takes a task through the undoing after %s', async (_what, script, options, phase) => {
  const log = [];
  const { outcome, crashes } = await crashTest(order(log, options), {
    ...script,
    reset: () => log.splice(0),
    observe: () => log,
  });
  expect(outcome.effects.map(({ name }) => name)).toEqual(['hold', 'pay', 'refund', 'release', phase]);
  expect(crashes.join()).toContain('intent undo:charge: refund');
});

test('mistakes in undo and finally are refused by name', () => {
  const run = () => {};
  expect(() => task('a').step('b', { undo: 'no' }, run)).toThrow(/undo: Expected a function/);
  expect(() => task('a', { undoOn: ['crash'] }).definition).toThrow(/undoOn/);
  expect(() => task('a').step('b', run).finally('b', run).definition).toThrow(/two steps named "b"/);
  expect(() => task('a').finally('undo:b', run).definition).toThrow(/Rename "undo:b"/);
});

test('a task that passes its deadline is undone like any that fails', async () => {
  const log = [];
  const { run, pass } = await startEngine(order(log, { options: { undoOn: ['failure'] } }), { clock: fakeClock() });
  await run({}, { deadline: '1h' });
  const failed = await pass(3_600_000);
  expect(failed).toMatchObject({ phase: 'failed', error: { message: expect.stringContaining('deadline') } });
  expect(log).toEqual([...UNDONE, 'failed']);
});
