// Ordinary actions must not bring an effect round again, let an old approval stand, or lose a person's work.
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Fatal, task, z } from '../../src/index.ts';
import { startEngine } from '../support/engine.js';

describe('items without keys', () => {
  const list = ({ readFile }) => readFile('payees').then((bytes) => JSON.parse(bytes));
  const people = (names) => [...names].map((name) => ({ name }));

  /** Each list in turn. A person answers truthfully; a capital is the same person, changed. */
  async function pay(lists, how) {
    const paid = [];
    const keys = [];
    const send = ({ effect }, { name }, options) =>
      effect('pay', ({ key }) => keys.push(key) && paid.push(name) && name, options);
    const body = {
      effect: (context) => send(context, context.item),
      payload: (context) => send(context, context.item, { payload: context.item }),
      child: ({ child, item }) => child('pay', 'one', item),
    }[how];
    const one = task('one', { input: z.object({ name: z.string() }) }).step('pay', (context) =>
      send(context, context.input),
    );
    const type = task('t').step('list', list).each('pay', { over: 'list' }, body);
    let world = await startEngine([type, one], { files: { payees: people(lists[0]) } });
    let view = await world.run();
    let asked = 0;
    for (const names of lists.slice(1)) {
      world = await world.restart();
      world.home.write('payees', people(names));
      for (view = await world.act('refresh'); view.phase === 'blocked'; asked++) {
        const [{ id, step }] = view.blocked;
        const happened = paid.includes(names[/\d/.exec(step)].toLowerCase());
        view = await world.act('resolve', { block: id, happened });
      }
    }
    expect([view.phase, new Set(keys).size]).toEqual(['done', keys.length]);
    return { paid: paid.toSorted().join(''), asked, result: view.result.join('') };
  }

  test.each(['effect', 'payload', 'child'])('an item that has moved is recognised, by its %s', async (how) => {
    expect(await pay(['ab', 'zab'], how)).toEqual({ paid: 'abz', asked: 0, result: 'zab' });
    expect(await pay(['abc', 'cba', 'ba', 'abc'], how)).toEqual({ paid: 'abc', asked: 0, result: 'abc' });
    expect(await pay(['aab', 'baaa'], how)).toEqual({ paid: 'aaab', asked: 0, result: 'baaa' });
  });

  test('an item that has moved and changed is not taken for a new one', async () => {
    expect((await pay(['ab', 'zaB'], 'effect')).paid).toBe('abz');
    expect((await pay(['ab', 'zbA'], 'payload')).paid).toBe('abz');
  });
});

describe('a child that has had an effect', () => {
  async function order(last) {
    const charges = [];
    const payment = task('pay')
      .step('charge', ({ effect }) => effect('charge', ({ key }) => charges.push(key)))
      .step('receipt', last);
    const world = await startEngine([task('t').step('pay', ({ child }) => child('pay', payment)), payment]);
    await world.engine.create({ type: 't', id: 't' });
    await world.engine.idle();
    return { world, charges, child: (await world.engine.list({ type: 'pay', limit: 1 })).tasks[0].id };
  }

  test('cannot be deleted while its parent could make it again', async () => {
    const { world, charges, child } = await order(() => Promise.reject(new Fatal('Out of paper')));
    await expect(world.engine.remove(child)).rejects.toMatchObject({
      status: 409,
      message: expect.stringContaining('repeat'),
    });
    await world.act('retry');
    expect(charges).toHaveLength(1);
    await world.engine.remove('t');
    await world.engine.remove(child);
  });

  test('is replaced after a cancel only if a person asks for its effects again', async () => {
    const { world, charges, child } = await order(({ ask }) => ask('q'));
    await world.act('cancel', {}, child);
    await world.settled();
    await world.engine.remove(child);
    for (const [action, body] of [['retry'], ['redo', { step: 'pay' }]]) {
      expect((await world.act(action, body)).error.message).toContain('redo the step with its effects');
    }
    expect(charges).toHaveLength(1);
    await world.engine.act('t', 'redo', { step: 'pay', effects: true });
    await expect.poll(() => charges).toHaveLength(2);
  });
});

describe('after many reads', () => {
  const files = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`m/${n + 100}.md`, 'text']));
  const readAll = async ({ evidence, readFile }) => {
    for (const file of await evidence.folder('m')) await readFile(file);
  };

  test.each([
    ['the first is edited', readAll, (home) => home.write('m/100.md', 'other')],
    ['one is added', readAll, (home) => home.write('m/new.md', 'more')],
    ['one is removed', readAll, (home) => home.remove('m/100.md')],
    [
      'one that was only evidence is edited',
      ({ evidence }) => evidence.file('m/100.md'),
      (home) => home.write('m/100.md', 'other'),
    ],
  ])('a question is asked again if %s', async (_what, read, change) => {
    const world = await startEngine(
      task('t').step('s', (context) => read(context).then(() => context.ask('ok'))),
      { files },
    );
    // A file that is as new as the attempt counts as the step's own work.
    const age = (path) =>
      expect
        .poll(() => Date.now() - (statSync(world.home.path(path), { throwIfNoEntry: false })?.ctimeMs ?? 0))
        .toBeGreaterThan(30);
    await age('m/100.md');
    await world.run();
    change(world.home);
    await age('m/100.md');
    expect(await world.act('answer', { value: true })).toMatchObject({ blocked: [{ id: 'b2', reason: 'question' }] });
    expect((await world.act('answer', { value: true })).result).toBe(true);
  });

  test('an effect is outdated by the first, and the journal lists each read once', async () => {
    const type = task('t').step('s', async ({ readFile, effect }) => {
      for (const file of Object.keys(files)) await readFile(file).then(() => effect(file, () => 1));
    });
    const world = await startEngine(type, { files });
    await world.run();
    expect(world.home.read('state/t/journal.jsonl').split('["m/100.md"')).toHaveLength(2);
    world.home.write('m/100.md', 'other');
    let view = await world.act('refresh');
    for (let kept = 0; kept < 60; kept++) view = await world.act('resolve', { happened: true });
    expect(view.blocked).toMatchObject([{ reason: 'effect-outdated', name: 'm/160.md' }]);
  });
});

describe('writeFile', () => {
  const copies = ({ home }) =>
    (home.has('state/t/kept') ? readdirSync(home.path('state/t/kept')) : []).map((name) =>
      home.read(`state/t/kept/${name}`),
    );
  const write = task('t').step('write', async ({ readFile, writeFile }) =>
    writeFile('out/draft.md', await readFile('a.md')),
  );

  test("keeps an edit that was taken for a later step's work, and the history says where", async () => {
    const type = write.step('review', async ({ evidence, attempt }) => {
      // A file's time lags the clock, and an edit that may be older than the attempt counts as a person's.
      await setTimeout(30);
      if (world.home.read('a.md') === 'one') world.home.write('out/draft.md', `edited in attempt ${attempt}`);
      await evidence.file('out/draft.md');
    });
    const world = await startEngine(type, { files: { 'a.md': 'one' } });
    await world.run();
    world.home.write('a.md', 'two');
    await world.act('refresh');
    const [, copy] = /is kept in (\S+)/.exec((await world.history()).map(({ text }) => text).join('\n'));
    expect([world.home.read('out/draft.md'), world.home.read(copy)]).toEqual(['two', 'edited in attempt 1']);
  });

  test('keeps what was there before the task and an edit at a redo, but not its own work, and keeps the mode', async () => {
    const world = await startEngine(write, { files: { 'a.md': 'one', 'out/draft.md': 'from before' } });
    chmodSync(world.home.path('out/draft.md'), 0o760);
    await world.run();
    world.home.write('a.md', 'two');
    await world.act('refresh');
    world.home.write('out/draft.md', 'by hand');
    await world.act('redo', { step: 'write' });
    expect(copies(world).sort()).toEqual(['by hand', 'from before']);
    expect([world.home.read('out/draft.md'), statSync(world.home.path('out/draft.md')).mode & 0o777]).toEqual([
      'two',
      0o760,
    ]);
  });
});
