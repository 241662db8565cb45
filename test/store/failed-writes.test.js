import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Damaged, StoreUnavailable } from '../../src/base/errors.ts';
import { sealedLine } from '../../src/checkpoint/store/checksum.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { makeHome } from '../support/home.js';
import { openStore, systemError, watchedDisk } from './open.js';
import { add, afterStep, done, first, headOf, idsOf, snapshot } from './samples.js';

async function holding() {
  const home = makeHome();
  const disk = watchedDisk();
  const opened = await openStore(home, disk);
  await add(opened.store, 'a');
  const seqs = () => home.lines('state/a/journal.jsonl').map((line) => JSON.parse(line).seq);
  return { ...opened, home, disk, seqs, hold: await opened.store.hold('a') };
}

function methodsOf(disk, wanted) {
  return disk.calls.splice(0).flatMap(({ method }) => (wanted.includes(method) ? method : []));
}

test('short writes are finished', async () => {
  const { disk, hold, store } = await holding();
  disk.instead.write = (fd, bytes) => realDisk.write(fd, bytes.subarray(0, 7));
  await hold.save(done(2), undefined);
  expect(await store.read('a')).toEqual([first('a'), done(2)]);
});

test('a commit whose sync failed is cut off and written again, never just synced again', async () => {
  const { disk, hold, seqs, home } = await holding();
  disk.fail('sync');
  await expect(hold.save(done(2), afterStep('a', 2))).rejects.toThrow(StoreUnavailable);
  expect([seqs(), home.ledger('a').phase]).toEqual([[1], 'queued']);
  disk.mend();
  disk.calls.length = 0;
  await hold.save(done(2), afterStep('a', 2));
  expect(methodsOf(disk, ['truncate', 'write', 'sync'])).toEqual(['truncate', 'sync', 'write', 'sync']);
  expect(seqs()).toEqual([1, 2]);
});

test('a failed commit that cannot even be cut off is never read, and the next holder cuts it', async () => {
  const { disk, hold, store } = await holding();
  disk.fail('sync');
  disk.fail('truncate');
  await expect(hold.save(done(2, 'failed'), undefined)).rejects.toThrow(StoreUnavailable);
  await hold.release();
  disk.mend();
  expect(await store.read('a')).toEqual([first('a')]);
  await (await store.hold('a')).save(done(2, 'other'), undefined);
  expect(await store.read('a')).toEqual([first('a'), done(2, 'other')]);
});

test('a read during a save gives only what is durable', async () => {
  const { disk, hold, store, seqs } = await holding();
  let finish;
  disk.instead.sync = () => new Promise((resolve) => (finish = resolve));
  const saving = hold.save(done(2), undefined);
  await expect.poll(seqs).toEqual([1, 2]);
  expect(await store.read('a')).toEqual([first('a')]);
  finish();
  await saving;
  expect(await store.read('a')).toHaveLength(2);
});

test('what a dead process left is written again and synced before anyone sees it', async () => {
  const { home, disk, store } = await holding();
  await store.close();
  appendFileSync(home.path('state/a/journal.jsonl'), sealedLine(done(2)));
  const next = (await openStore(home, disk)).store;
  disk.fail('sync');
  await expect(next.read('a')).rejects.toThrow(StoreUnavailable);
  disk.mend();
  disk.calls.length = 0;
  expect(await next.read('a')).toHaveLength(2);
  expect(methodsOf(disk, ['writeAt', 'sync'])).toEqual(['writeAt', 'sync']);
});

test('a state.json that cannot be written fails no save, and is written later', async () => {
  const { disk, hold, store, home, clock } = await holding();
  disk.fail('replace', 'ENOSPC');
  await hold.save(done(2), afterStep('a', 2));
  await hold.release();
  expect([(await headOf(store, 'a')).summary.phase, home.ledger('a').phase]).toEqual(['working', 'queued']);
  clock.advance(1000);
  disk.mend();
  clock.advance(1000);
  expect(home.ledger('a').phase).toBe('working');
});

test('a busy store holds back the state.json of a task at work, but never one that is asked for or at rest', async () => {
  const { disk, hold, store, home } = await holding();
  let saves = 0;
  const save = (phase = 'working') =>
    hold.save(undefined, snapshot('a', { phase, counts: { done: ++saves, pending: 1 }, cue: { runnable: true } }));
  const isBehind = () => home.ledger('a').counts.done < saves;
  /** Writes that take no time, so that the store is busy however slow the disk. */
  async function rush() {
    disk.instead.replace = () => {};
    for (let count = 0; count < 500; count++) await save();
    disk.mend();
    do await save();
    while (!isBehind());
    expect((await headOf(store, 'a')).summary.counts.done).toBe(saves);
  }
  await rush();
  await expect.poll(isBehind).toBe(false);
  for (const end of [() => store.snapshot('a'), () => save('blocked'), () => hold.release()]) {
    await rush();
    await end();
    expect(isBehind()).toBe(false);
  }
});

test.each(['mkdir', 'write', 'sync', 'syncFolder', 'rename'])(
  'a create whose %s fails leaves nothing',
  async (method) => {
    const { disk, store, home } = await holding();
    disk.fail(method, 'ENOSPC');
    await expect(add(store, 'b')).rejects.toThrow(/Cannot create task b.*disk is full/);
    expect([readdirSync(home.path('state')), await idsOf(store)]).toEqual([['a'], ['a']]);
    disk.mend();
    expect(await add(store, 'b')).toBe(true);
  },
);

test('creates that run together share syncs of state/', async () => {
  const { disk, store, home } = await holding();
  disk.calls.length = 0;
  disk.instead.sync = async () => {};
  disk.instead.syncFolder = () => new Promise(setImmediate);
  await Promise.all(Array.from({ length: 50 }, (_, n) => add(store, `t${n}`)));
  const syncs = disk.calls.filter(({ method, args }) => method === 'syncFolder' && args[0] === home.path('state'));
  expect(syncs).toHaveLength(2);
});

test('on a disk that ignores case, ids that differ only in case keep their own files', async () => {
  const home = makeHome();
  const state = home.path('state');
  const folded = (path) => {
    if (typeof path !== 'string' || !path.startsWith(`${state}/`)) return path;
    const [name, ...rest] = path.slice(state.length + 1).split('/');
    return [
      state,
      readdirSync(state).find((there) => there.toLowerCase() === name.toLowerCase()) ?? name,
      ...rest,
    ].join('/');
  };
  const disk = Object.fromEntries(
    Object.entries(realDisk).map(([name, call]) => [name, (...args) => call(...args.map(folded))]),
  );
  const { store } = await openStore(home, disk);
  const ids = ['report', 'Report', 'REPORT'];
  expect(await Promise.all(ids.map((id) => add(store, id)))).toEqual([true, true, true]);
  const again = (await openStore(home, disk)).store;
  for (const id of ids) expect(await again.read(id)).toEqual([first(id)]);
  expect(await again.read('rePort')).toBeUndefined();
});

test('entries stay small however often they change, also when compacting fails part way', async () => {
  const { disk, store, home } = await holding();
  let failures = 0;
  disk.instead.syncFolder = (path) => (++failures % 2 ? Promise.reject(systemError('EIO')) : realDisk.syncFolder(path));
  for (let version = 0; version < 100; version++) {
    const put = () => store.entries.put('s', 'k', `${version}`.repeat(2000), version);
    expect(await put().catch(put)).toBe(true);
  }
  expect(home.read('state/.entries-s.jsonl').length).toBeLessThan(100_000);
  expect(await (await openStore(home)).store.entries.list('s')).toEqual([
    { key: 'k', value: '99'.repeat(2000), version: 100 },
  ]);
});

test('a torn entry is dropped, and a damaged one stops its own space until it is restored', async () => {
  const { store, home } = await holding();
  for (const space of ['once', 'other']) await store.entries.put(space, 'k', 'sent', 0);
  const sound = home.read('state/.entries-once.jsonl');
  home.write('state/.entries-once.jsonl', sound.replace('sent', 'tens'));
  appendFileSync(home.path('state/.entries-other.jsonl'), '{"key":"k","val');
  const { entries } = (await openStore(home)).store;
  await expect(entries.get('once', 'k')).rejects.toThrow(Damaged);
  await expect(entries.put('once', 'k', 'again', 0)).rejects.toThrow(/Line 1 of .*entries-once.*Restore/);
  expect(await entries.put('other', 'k', 'next', 1)).toBe(true);
  expect(home.lines('state/.entries-other.jsonl').map((line) => JSON.parse(line).value)).toEqual(['sent', 'next']);
  home.write('state/.entries-once.jsonl', sound);
  expect((await entries.get('once', 'k')).value).toBe('sent');
});
