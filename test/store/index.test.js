// A large home starts from its index, which is a cache: what the store says must be what the folders hold.
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../src/base/clock.ts';
import { silentLog } from '../../src/base/log.ts';
import { sealedLine } from '../../src/checkpoint/store/checksum.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { makeHome } from '../support/home.js';
import { add, afterStep, claim, done, time } from './samples.js';

const COUNT = 1500;
const INDEX = 'state/.index.jsonl';

/** A store that can be killed: from then on, nothing that it does reaches the disk. */
async function open(home, quick = true) {
  const life = { read: new Set(), dead: false };
  const plain = { ...realDisk, sync: async () => {}, syncFolder: async () => {} };
  const watched = ([name, call]) => [
    name,
    (path, ...rest) => {
      if (life.dead && name !== 'close') throw new Error('It is dead');
      if (name === 'readSync' && path.endsWith('state.json')) life.read.add(path.split('/').at(-2));
      return call(path, ...rest);
    },
  ];
  const disk = Object.fromEntries(Object.entries(plain).map(watched));
  const store = await openFileStore({ home: home.dir, disk, clock: systemClock, log: silentLog, daemonId: 'd', quick });
  const kill = () => {
    life.dead = true;
    return store.close();
  };
  onTestFinished(kill);
  const all = async () => (await store.list({ limit: 10_000 })).heads;
  return { store, kill, all, read: life.read };
}

async function crowded() {
  const home = makeHome();
  const first = await open(home);
  for (let n = 0; n < COUNT; n++) {
    const state = n === 3 ? { cue: { runnable: true } } : { phase: 'done' };
    await add(first.store, `t${n}`, { ...state, createdAt: time(n) });
  }
  return { home, ...first };
}

test('after kill -9, a start reads only the tasks that were under way, and all that it says is right', async () => {
  const { home, store, kill } = await crowded();
  await (await store.hold('t5')).remove();
  await (await store.hold('t7')).save(done(2), afterStep('t7', 2));
  await kill();

  const again = await open(home);
  const { heads } = await again.store.list({ limit: 50 });
  expect(heads.map(({ summary }) => summary.id)).toEqual(Array.from({ length: 50 }, (_, n) => `t${COUNT - 1 - n}`));
  expect((await claim(again.store)).map(({ id }) => id).sort()).toEqual(['t3']);
  expect((await again.store.list({ id: 't7', limit: 1 })).heads[0].summary.phase).toBe('working');
  expect(await again.store.read('t9')).toHaveLength(1);
  expect(await again.store.hold('t5')).toBe('missing');
  expect([...again.read].sort()).toEqual(['t3', 't7', 't9']);

  await (await again.store.hold('t11')).remove();
  await add(again.store, 'new', { createdAt: time(COUNT) });
  const listed = (await again.all()).map(({ holder, ...head }) => head);
  expect(listed).toHaveLength(COUNT - 1);
  await again.store.close();
  expect(await (await open(home, false)).all()).toEqual(listed);
});

test('folders that were removed, put back or spoilt while the daemon was stopped are found', async () => {
  const { home, store } = await crowded();
  cpSync(home.path('state/t1'), home.path('backup'), { recursive: true });
  await (await store.hold('t1')).remove();
  await store.close();
  cpSync(home.path('backup'), home.path('state/t1'), { recursive: true });
  rmSync(home.path('state/t2'), { recursive: true });
  writeFileSync(home.path('state/t4/journal.jsonl'), 'spoilt');
  home.write('state/.stepledger-tmp-left', '');

  const again = await open(home);
  expect(again.read.size).toBe(1);
  const phases = async () => (await again.all()).slice(-4).map(({ summary }) => `${summary.id} ${summary.phase}`);
  await expect.poll(phases).toEqual(['t4 blocked', 't3 queued', 't1 done', 't0 done']);
  expect(existsSync(home.path('state/.stepledger-tmp-left'))).toBe(false);
});

test('an index is not trusted after a power cut, in a copy, after another daemon, or if it is spoilt', async () => {
  const { home, kill, all } = await crowded();
  const listed = await all();
  await kill();
  const path = home.path(INDEX);
  const lastMarker = () => JSON.parse(home.lines(INDEX).findLast((line) => line.startsWith('{"open"')));
  const doubts = [
    () => appendFileSync(path, sealedLine({ ...lastMarker(), crc: undefined, boot: 0 })),
    () => realDisk.replace(path, readFileSync(path)),
    () => home.write('state/.beat.json', '{"id":"an-older-release"}'),
    () => appendFileSync(path, '{"id":"t1'),
    () => rmSync(path),
  ];
  for (const doubt of doubts) {
    doubt();
    const again = await open(home);
    expect(again.read.size, String(doubt)).toBe(COUNT);
    await again.kill();
  }
  writeFileSync(path, home.read(INDEX).replace('"t10"', '"t01"'));
  const again = await open(home);
  expect(again.read.size).toBe(1);
  expect(await again.all()).toEqual(listed);
});

test('the index is written anew before most of it is out of date', async () => {
  const { home, store } = await crowded();
  for (let n = 0; n < 4 * COUNT; n++) await (await store.hold('t1')).release();
  expect(home.lines(INDEX).length).toBeLessThan(4.1 * COUNT);
});
