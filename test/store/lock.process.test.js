import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { findOwner, lockHome } from '../../src/checkpoint/store/file/lock.ts';
import { makeHome } from '../support/home.js';

async function starter(...args) {
  const script = fileURLToPath(new URL('locker.mjs', import.meta.url));
  const child = spawn(process.execPath, [script, ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL') && closed;
  onTestFinished(kill);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await lines.next();
  const go = async () => {
    child.stdin.write('\n');
    return (await lines.next()).value;
  };
  return { child, go, kill };
}

async function owner(dir) {
  const started = await starter(dir);
  expect(await started.go()).toBe('won');
  return started;
}

async function take(dir, options) {
  const lock = await lockHome(dir, options);
  onTestFinished(() => lock.release());
  return lock;
}

const FOREIGN = { name: 'ffffffff-77-abc', pid: 77, host: 'elsewhere' };
function ownFromElsewhere(home, secondsAgo) {
  home.write('state/.owner.json', FOREIGN);
  mkdirSync(home.path('state/.lock'), { recursive: true });
  const when = new Date(Date.now() - secondsAgo * 1000);
  utimesSync(home.path('state/.lock'), when, when);
}

test('a second starter is refused, and told who owns the home', async () => {
  const home = makeHome();
  const { child } = await owner(home.dir);
  await expect(lockHome(home.dir)).rejects.toThrow(new RegExp(`pid ${child.pid} on .*at http://127.0.0.1:7420`));
  expect(await findOwner(home.dir)).toMatchObject({ pid: child.pid, url: `http://127.0.0.1:7420/${child.pid}` });
});

test('of four that start together after a kill -9, one wins', async () => {
  const home = makeHome();
  for (let round = 0; round < 5; round++) {
    const starters = await Promise.all([1, 2, 3, 4].map(() => starter(home.dir)));
    const said = await Promise.all(starters.map(({ go }) => go()));
    expect(said.map((line) => line.split(':')[0]).sort()).toEqual(['HomeLocked', 'HomeLocked', 'HomeLocked', 'won']);
    await Promise.all(starters.map(({ kill }) => kill()));
  }
});

test('after kill -9 the home is free, though its marker is fresh, and nothing piles up', async () => {
  const home = makeHome();
  await (await owner(home.dir)).kill();
  utimesSync(home.path('state/.lock'), new Date(Date.now() + 3_600_000), new Date(Date.now() + 3_600_000));
  expect(await findOwner(home.dir)).toBeUndefined();
  await (await lockHome(home.dir)).release();
  expect(readdirSync(home.path('state'), { recursive: true })).toEqual(['.owners']);
});

test('a stopped owner keeps the home, though its marker is stale', async () => {
  const home = makeHome();
  const { child } = await owner(home.dir);
  child.kill('SIGSTOP');
  utimesSync(home.path('state/.lock'), new Date(0), new Date(0));
  await expect(lockHome(home.dir)).rejects.toThrow(`pid ${child.pid}`);
});

test('a path too long for a socket is locked like any other', async () => {
  const dir = makeHome().path(`${'deep-'.repeat(30)}/home`);
  const first = await owner(dir);
  await expect(lockHome(dir)).rejects.toThrow(`pid ${first.child.pid}`);
  await first.kill();
  await take(dir);
  expect((await findOwner(dir)).pid).toBe(process.pid);
});

test('a copy of a home starts while the original is owned', async () => {
  const home = makeHome();
  const { child } = await owner(home.path('original'));
  execFileSync('cp', ['-a', home.path('original'), home.path('copy')]);
  expect(await findOwner(home.path('copy'))).toBeUndefined();
  await take(home.path('copy'));
  expect((await findOwner(home.path('original'))).pid).toBe(child.pid);
});

test('a home restored from another machine starts once its marker is stale', async () => {
  const home = makeHome();
  ownFromElsewhere(home, 9.5);
  await take(home.dir);
  expect((await findOwner(home.dir)).pid).toBe(process.pid);
});

test('an owner on another machine that refreshes its marker keeps the home', async () => {
  const home = makeHome();
  ownFromElsewhere(home, 0);
  const refresh = setInterval(ownFromElsewhere, 100, home, 0);
  onTestFinished(() => clearInterval(refresh));
  await expect(lockHome(home.dir)).rejects.toThrow('pid 77 on elsewhere');
  expect(await findOwner(home.dir)).toEqual({ pid: 77, host: 'elsewhere' });
});

test('an owner that lost the home is told, and its release leaves the new lock alone', async () => {
  const home = makeHome();
  const lost = [];
  const lock = await take(home.dir, { onLost: (why) => lost.push(why.message) });
  ownFromElsewhere(home, 1);
  await expect.poll(() => lost).toEqual([expect.stringContaining('pid 77 on elsewhere')]);
  await lock.release();
  expect([home.has('state/.lock'), JSON.parse(home.read('state/.owner.json'))]).toEqual([true, FOREIGN]);
});

test('a release before the loss is noticed leaves the new lock alone too', async () => {
  const home = makeHome();
  const lock = await take(home.dir);
  ownFromElsewhere(home, 1);
  await lock.release();
  expect(home.has('state/.lock')).toBe(true);
});

test('a marker that someone deletes is made again', async () => {
  const home = makeHome();
  const lost = [];
  await take(home.dir, { onLost: (why) => lost.push(why) });
  home.remove('state/.lock');
  await expect.poll(() => home.has('state/.lock')).toBe(true);
  expect(lost).toEqual([]);
});

test('a read-only home is refused with the cause and the remedy', async () => {
  const home = makeHome();
  chmodSync(home.dir, 0o555);
  // Root may write anywhere, so it becomes nobody.
  const { go } = await starter(home.dir, ...(process.getuid() === 0 ? ['65534'] : []));
  expect(await go()).toMatch(/Cannot write to the home .*EACCES.*read-only.*--home/);
});
