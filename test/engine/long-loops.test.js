// A loop's old turns leave memory for a snapshot, which is a cache: nothing that a person or a step sees may show it.
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { task } from '../../src/index.ts';
import { startEngine } from '../support/engine.js';

const SNAPSHOT = 'state/t/snapshot';

/** Each turn waits for an event, and `ticks` sends them a hundred at a wake. */
async function start({ options = {}, turn: inTurn = () => {}, first = () => 'one' } = {}) {
  const seen = { bytes: 0, sent: [], turns: 0 };
  const readSync = (path, from) => {
    const bytes = realDisk.readSync(path, from);
    if (path.includes('/state/t/')) seen.bytes += bytes.length;
    return bytes;
  };
  const type = task('poll')
    .step('first', first)
    .loop('poll', { start: 0, ...options }, async (c) => {
      const tick = c.turn % 100 === 0 ? await c.waitFor('tick') : {};
      await c.effect('send', () => seen.sent.push(c.turn) && null);
      await inTurn(c);
      seen.turns++;
      return tick.stop ? { done: c.earlier(tick.stop) } : { again: c.turn * 2 };
    })
    .step('last', ({ ask }) => ask('ok'));
  const disk = { ...realDisk, readSync, sync: async () => {}, syncFolder: async () => {} };
  const rig = await startEngine(type, { disk, files: { 'in.txt': 'a' } });
  await rig.run();
  const ticks = async (count, on = rig) => {
    for (let sent = 0; sent < count; sent++) await on.act('event', { name: 'tick' });
    return on.engine.get('t');
  };
  const cost = async (work) => {
    await rig.engine.idle();
    const before = seen.bytes;
    await work();
    return seen.bytes - before;
  };
  return { ...rig, seen, ticks, cost, type };
}

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test('a wake reads no more at turn 1,500 than at turn 500, after a restart too', async () => {
  const rig = await start();
  await rig.ticks(4);
  const early = await rig.cost(() => rig.ticks(1));
  await rig.ticks(9);
  expect(await rig.cost(() => rig.ticks(1))).toBeLessThan(early * 1.1);
  expect(await rig.cost(async () => rig.ticks(1, await rig.restart()))).toBeLessThan(early * 1.2);
  expect(rig.seen.sent).toEqual(upTo(1699));
});

test('the task, its steps and its ledger read the same with and without the snapshot', async () => {
  const rig = await start();
  await rig.ticks(5);
  const look = async () => [
    await rig.engine.get('t'),
    await rig.engine.steps('t', { limit: 1000 }),
    rig.home.ledger('t').done,
  ];
  await rig.act('refresh');
  const [view, steps, done] = await look();
  expect(readdirSync(rig.home.path(SNAPSHOT))).toHaveLength(5);
  expect(view.counts.done).toBe(600);
  rmSync(rig.home.path(SNAPSHOT), { recursive: true });
  expect(await look()).toEqual([view, steps, done]);
  expect(done).toEqual(view.done);
});

test('a turn reads any earlier one, and the steps after the loop leave its turns on the disk', async () => {
  const rig = await start();
  await rig.ticks(9);
  expect(await rig.act('event', { name: 'tick', value: { stop: 7 } })).toMatchObject({ next: 'last' });
  await rig.act('refresh');
  const whole = rig.home.read('state/t/journal.jsonl').length;
  expect(await rig.cost(() => rig.act('answer', { value: true }))).toBeLessThan(whole / 2);
  const { steps } = await rig.engine.steps('t', { limit: 2000 });
  expect(steps.at(-2).result).toEqual({ done: 14 });
});

test('redoing an old turn runs it alone, and repeats no effect', async () => {
  const rig = await start();
  await rig.ticks(4);
  expect(await rig.act('redo', { step: 'poll#5' })).toMatchObject({ next: 'poll#500' });
  expect(await rig.ticks(2)).toMatchObject({ next: 'poll#700', counts: { done: 700 } });
  expect(rig.seen).toMatchObject({ turns: 700, sent: upTo(699) });
});

test('when what the loop needs changes, every turn is reopened', async () => {
  const rig = await start({ first: async ({ readFile }) => String(await readFile('in.txt')) });
  await rig.ticks(4);
  rig.home.write('in.txt', 'changed');
  expect(await rig.act('refresh')).toMatchObject({ next: 'poll#1', counts: { done: 1 } });
  expect(rig.seen.sent).toEqual(upTo(499));
});

test("an old turn's evidence is still checked", async () => {
  const rig = await start({ turn: (c) => c.turn === 3 && c.writeFile('out/three.txt', 'three') });
  await rig.ticks(4);
  rmSync(rig.home.path('out/three.txt'));
  expect(await rig.ticks(1)).toMatchObject({ next: 'poll#600' });
  expect(rig.home.read('out/three.txt')).toBe('three');
});

test('every old turn is verified, and undone', async () => {
  const [verified, undone] = [new Set(), []];
  const verify = ({ result }) => Boolean(verified.add(result.again / 2));
  const rig = await start({ options: { verify, undo: ({ result }) => void undone.push(result.again / 2) } });
  await rig.ticks(3);
  verified.clear();
  await rig.act('refresh');
  expect([...verified]).toEqual(upTo(399));
  expect(await rig.act('cancel')).toMatchObject({ phase: 'cancelled' });
  expect(undone).toEqual(upTo(399).reverse());
});

test.each([
  ['its state is spoilt', (names) => names.filter((name) => name === 'state')],
  ['its old turns are spoilt', (names) => names.filter((name) => name !== 'state')],
])('a snapshot is made again if %s', async (_, pick) => {
  const rig = await start();
  await rig.ticks(4);
  for (const name of pick(readdirSync(rig.home.path(SNAPSHOT))))
    writeFileSync(rig.home.path(`${SNAPSHOT}/${name}`), 'x');
  expect(await rig.act('redo', { step: 'poll#5' })).toMatchObject({ next: 'poll#500', counts: { done: 500 } });
  expect(rig.seen).toMatchObject({ turns: 500, sent: upTo(499) });
  expect(rig.home.read(`${SNAPSHOT}/state`).length).toBeGreaterThan(100);
});

test('a snapshot of another course of the task is not trusted', async () => {
  const [rig, other] = [await start({ first: () => 'mine' }), await start({ first: () => 'theirs' })];
  for (const each of [rig, other]) await each.ticks(4);
  rmSync(rig.home.path(SNAPSHOT), { recursive: true });
  cpSync(other.home.path(SNAPSHOT), rig.home.path(SNAPSHOT), { recursive: true });
  const { createdAt } = rig.home.ledger('t');
  expect(await rig.engine.get('t')).toMatchObject({ createdAt });
  await rig.ticks(1);
  expect(rig.home.ledger('t')).toMatchObject({ createdAt, next: 'poll#600' });
});
