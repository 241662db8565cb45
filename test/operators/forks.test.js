import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fatal, task, z } from '../../src/index.ts';
import checklist from '../../src/tasks/checklist/index.ts';
import { startEngine } from '../support/engine.js';
import { fakeClock } from '../support/fake-clock.js';

/** The outside world: `send(name)` is a step that has one effect. */
function world() {
  const sent = [];
  const send =
    (name) =>
    ({ effect, item }) =>
      effect('send', ({ key }) => sent.push({ name: name ?? item, key }));
  return { sent, send, names: () => sent.map(({ name }) => name).sort() };
}

async function begin(types, input) {
  const rig = await startEngine(types);
  const source = await rig.run(input);
  async function fork(request, from = 't') {
    const { task: made } = await rig.engine.fork(from, { id: 'f', ...request });
    return rig.settled(made.id);
  }
  return { ...rig, source, fork };
}

test('the step and its dependents run anew under new keys, the rest is copied, and the source stays', async () => {
  const { sent, send, names } = world();
  const type = task('order')
    .step('a', send('a'))
    .step('b', { needs: ['a'] }, send('b'))
    .step('beside', { needs: ['a'] }, send('beside'))
    .step('c', { needs: ['b'] }, send('c'))
    .step('last', ({ forkedFrom, goal, results }) => [forkedFrom, goal, results.a]);
  const { source, fork, engine, restart } = await begin(type);
  const made = await fork({ step: 'b', goal: 'Again' });
  expect(made).toMatchObject({ phase: 'done', forkedFrom: 't', result: ['t', 'Again', 1], counts: { done: 5 } });
  expect(names()).toEqual(['a', 'b', 'b', 'beside', 'c', 'c']);
  expect(new Set(sent.map(({ key }) => key)).size).toBe(6);
  expect(await engine.get('t')).toEqual(source);
  expect(await engine.fork('t', { id: 'f', step: 'b', goal: 'Again' })).toMatchObject({ created: false });
  await expect(engine.fork('t', { id: 'f', step: 'c' })).rejects.toMatchObject({ status: 409 });

  await engine.remove('t');
  const { act } = await restart();
  expect(await act('redo', { step: 'a' }, 'f')).toMatchObject({ phase: 'done', result: ['t', 'Again', 1] });
  expect(sent).toHaveLength(6);
});

test('an item is forked without its siblings, and a turn with the turns after it', async () => {
  const { send, names } = world();
  const turns = [];
  const type = task('parts')
    .each('mail', { over: () => ['x', 'y', 'z'] }, send())
    .loop('turn', { start: 0 }, ({ turn }) => (turns.push(turn) && turn < 3 ? { again: turn } : { done: turn }));
  const { fork } = await begin(type);
  expect(await fork({ step: 'turn#2' })).toMatchObject({ phase: 'done', result: 3 });
  expect(turns).toEqual([1, 2, 3, 2, 3]);
  expect(await fork({ step: 'mail[y]', id: 'g' }, 'f')).toMatchObject({ phase: 'done', forkedFrom: 'f' });
  expect(names()).toEqual(['x', 'y', 'y', 'z']);
  expect(turns).toHaveLength(8);
});

test('an unfinished step’s effect and children do not happen again, in a fork of a fork too', async () => {
  const { send, names } = world();
  let mended = false;
  const kid = task('kid', { input: z.object({ name: z.string() }) })
    .step('send', ({ input, ...context }) => send(input.name)(context))
    .step('end', ({ input }) => (input.name === 'late' && !mended ? Promise.reject(new Fatal('No')) : input.name));
  const type = task('parent')
    .step('other', { needs: [] }, () => 1)
    .step('half', { needs: [] }, async (context) => {
      await send('own')(context);
      return [
        await context.child('one', 'kid', { name: 'early' }),
        await context.child('two', 'kid', { name: 'late' }),
      ];
    });
  const { source, fork, engine } = await begin([type, kid]);
  expect(source.phase).toBe('failed');
  expect(await fork({ step: 'other' })).toMatchObject({ phase: 'failed' });
  mended = true;
  expect(await fork({ step: 'other', id: 'g' }, 'f')).toMatchObject({ phase: 'done', result: ['early', 'late'] });
  expect(names()).toEqual(['early', 'late', 'own']);
  expect((await engine.list({ type: 'kid', limit: 9 })).tasks).toMatchObject([{ parent: 't' }, { parent: 't' }]);
});

test('a source’s child that has been deleted is not made again', async () => {
  const { send, names } = world();
  const kid = task('kid')
    .step('send', send('kid'))
    .step('end', () => Promise.reject(new Fatal('No')));
  const type = task('parent')
    .step('other', { needs: [] }, () => 1)
    .step('call', { needs: [] }, ({ child }) => child('one', 'kid'));
  const { fork, engine, act } = await begin([type, kid]);
  await act('cancel');
  await engine.remove((await engine.list({ parent: 't', limit: 1 })).tasks[0].id);
  expect(await fork({ step: 'other' })).toMatchObject({ error: { message: expect.stringContaining('deleted') } });
  expect(names()).toEqual(['kid']);
});

test('a new input is checked, asks again, and matches lists anew; the same input keeps the answer', async () => {
  const { send, names } = world();
  const type = task('pay', { input: z.object({ to: z.array(z.string()) }), goal: ({ to }) => `Pay ${to}` })
    .step('approve', async (context) => [await send('notice')(context), await context.ask('ok')])
    .each('pay', { over: ({ to }) => to }, send())
    .step('last', ({ input }) => input.to);
  const { fork, act, engine } = await begin(type, { to: ['ann', 'bob'] });
  await expect(engine.fork('t', { step: 'last' })).rejects.toThrow('only a task that has ended');
  await act('answer', { value: true });
  await expect(engine.fork('t', { step: 'last', input: { to: 1 } })).rejects.toThrow('input.to');
  await expect(engine.fork('t', { step: 'lost' })).rejects.toThrow('has no step "lost"');
  expect(await fork({ step: 'last', id: 'same', input: { to: ['ann', 'bob'] } })).toMatchObject({ phase: 'done' });
  expect(await fork({ step: 'last', input: { to: ['bob', 'cy'] } })).toMatchObject({
    goal: 'Pay bob,cy',
    blocked: [{ step: 'approve', reason: 'question' }],
  });
  expect(await act('answer', { value: true }, 'f')).toMatchObject({ phase: 'done', result: ['bob', 'cy'] });
  expect(names()).toEqual(['ann', 'bob', 'cy', 'notice']);
});

test('a task with an unknown effect is not forked', async () => {
  const type = task('lost').step('send', ({ effect }) => effect('post', () => Promise.reject(new Error('Cut off'))));
  const { engine, act } = await begin(type);
  await act('cancel');
  await expect(engine.fork('t', { step: 'send' })).rejects.toThrow(/"post".*is not known/);
});

test('a copied step keeps its event, and a step that runs anew waits for its own', async () => {
  const type = task('events')
    .step('first', ({ waitFor }) => waitFor('paid'))
    .step('second', ({ waitFor }) => waitFor('paid'));
  const { fork, act, engine } = await begin(type);
  for (const value of [1, 2]) await act('event', { name: 'paid', value });
  expect(await fork({ step: 'second' })).toMatchObject({ blocked: [{ step: 'second' }] });
  await act('event', { name: 'paid', value: 3 }, 'f');
  await engine.act('f', 'redo', { step: 'second' });
  expect((await engine.steps('f', { limit: 9 })).steps[0]).toMatchObject({ status: 'done', result: 1 });
});

test('later steps find copied steps’ files in the fork’s folder, as they were before the forked step', async () => {
  const type = task('files')
    .step('keep', ({ id, writeFile }) => writeFile(`out/${id}/kept.txt`, 'kept'))
    .step('draft', ({ id, writeFile }) => writeFile(`out/${id}/text.txt`, 'draft'))
    .step('polish', async ({ id, readFile, writeFile }) => {
      const parts = [await readFile(`out/${id}/kept.txt`), await readFile(`out/${id}/text.txt`), id];
      await writeFile(`out/${id}/text.txt`, parts.join(' '));
    });
  const { fork, home } = await begin(type);
  expect(await fork({ step: 'polish' })).toMatchObject({ phase: 'done' });
  const texts = ['t', 'f'].map((id) => readFileSync(join(home.dir, 'out', id, 'text.txt'), 'utf8'));
  expect(texts).toEqual(['kept draft t', 'kept draft f']);
});

test('a worker’s task is forked from one of its steps on', async () => {
  const { engine } = await startEngine(checklist);
  await engine.create({ type: 'checklist', id: 't', goal: 'Ship', input: { steps: ['a', 'c'] } });
  await engine.act('t', 'add', { steps: ['b'], before: 'c' });
  for (const step of ['a', 'b', 'c']) await engine.act('t', 'complete', { step });
  expect((await engine.fork('t', { step: 'b' })).task).toMatchObject({ phase: 'working', pending: ['b', 'c'] });
});

function order(send, options) {
  return task('order', options)
    .step('charge', { undo: send('refund') }, send('charge'))
    .step('receipt', async (context) => void (await send('receipt')(context)))
    .step('ship', { undo: send('recall') }, send('ship'))
    .step('sign', ({ waitFor }) => waitFor('signed'))
    .finally('tidy', send('tidy'));
}

test('steps that were undone run anew, and what was sent on the strength of them is not sent unasked', async () => {
  const { sent, send, names } = world();
  const { fork, act } = await begin(order(send));
  expect(await act('cancel')).toMatchObject({ phase: 'cancelled' });
  sent.length = 1;
  // The new charge has another result, so the receipt may be wrong.
  expect(await fork({ step: 'sign' })).toMatchObject({ blocked: [{ step: 'receipt', reason: 'effect-outdated' }] });
  await act('resolve', { happened: true }, 'f');
  expect(await act('event', { name: 'signed' }, 'f')).toMatchObject({ phase: 'done' });
  expect(names()).toEqual(['charge', 'charge', 'ship', 'tidy']);
  expect(sent[1].key).not.toBe(sent[0].key);
});

test('a fork undoes only its own effects, even of a copied step that has run again', async () => {
  const { sent, send, names } = world();
  const { fork, act, engine } = await begin(order(send));
  await act('event', { name: 'signed' });
  sent.length = 0;
  await expect(engine.fork('t', { step: 'tidy' })).rejects.toMatchObject({ status: 400 });
  await fork({ step: 'ship' });
  await act('redo', { step: 'charge' }, 'f');
  expect(await act('cancel', {}, 'f')).toMatchObject({ phase: 'cancelled' });
  expect(names()).toEqual(['recall', 'ship', 'tidy']);
});

test('a task that is undone at its deadline is forked, not retried', async () => {
  const { send, names } = world();
  const { engine, pass, settled } = await startEngine(order(send, { undoOn: ['failure'] }), { clock: fakeClock() });
  await engine.create({ type: 'order', id: 't', deadline: '1h' });
  expect(await pass(3_600_000)).toMatchObject({
    phase: 'failed',
    error: { message: expect.stringContaining('deadline') },
  });
  expect(names()).toEqual(['charge', 'recall', 'receipt', 'refund', 'ship', 'tidy']);
  await expect(engine.act('t', 'retry')).rejects.toThrow('fork it');
  await engine.fork('t', { id: 'f', step: 'charge' });
  expect(await settled('f')).toMatchObject({ blocked: [{ step: 'sign' }], deadline: undefined });
});

test('a task whose undo has failed is not forked', async () => {
  const type = task('stuck')
    .step('charge', { undo: () => Promise.reject(new Fatal('No')) }, () => 1)
    .step('sign', ({ waitFor }) => waitFor('signed'));
  const { act, engine } = await begin(type);
  expect(await act('cancel')).toMatchObject({ phase: 'failed' });
  await expect(engine.fork('t', { step: 'sign' })).rejects.toThrow('"undo:charge" has not finished');
});
