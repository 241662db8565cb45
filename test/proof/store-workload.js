// Every kind of write that the file store makes, as a job that can be cut off anywhere and taken up again.
import assert from 'node:assert/strict';
import { silentLog } from '../../src/base/log.ts';
import { openFileStore } from '../../src/checkpoint/store/file/store.ts';
import { add, afterStep, done, first } from '../store/samples.js';
import { fakeClock } from '../support/fake-clock.js';
import { HOME, Machine } from './simulated-disk.js';

const COMMITS = [first('a'), done(2), done(3, 'large '.repeat(11_000)), done(4), done(5)];
const VERSIONS = 3;

/** `told` is what the store has acknowledged or shown, in any process so far. None of it may ever be taken back. */
async function work(run, told, open) {
  const clock = fakeClock();
  const insist = async (call) => {
    for (let tries = 0; ; tries++) {
      try {
        const value = await call();
        return run.dead ? new Promise(() => {}) : value;
      } catch (error) {
        if (run.dead) return new Promise(() => {});
        if (error.name !== 'StoreUnavailable' || tries > 20) throw error;
      }
    }
  };
  const store = await insist(() => open({ home: HOME, disk: run.disk, clock, log: silentLog, daemonId: 'proof' }));

  const stored = (await insist(() => store.read('a'))) ?? [];
  assert.ok(stored.length >= told.commits, `commit ${told.commits} was lost`);
  assert.deepEqual(stored, COMMITS.slice(0, stored.length));
  told.commits = stored.length;
  const version = (await insist(() => store.entries.get('once', 'k')))?.version ?? 0;
  assert.ok(version >= told.version, `version ${told.version} of the entry was lost`);
  told.version = version;
  if (told.removed) assert.equal(await insist(() => store.read('b')), undefined, 'a removed task came back');

  await insist(() => add(store, 'a'));
  told.commits ||= 1;
  const hold = await insist(() => store.hold('a'));
  for (const commit of COMMITS.slice(told.commits)) {
    await insist(() => hold.save(commit, commit.seq % 2 ? undefined : afterStep('a', commit.seq)));
    told.commits = commit.seq;
  }
  await insist(() => hold.save(undefined, afterStep('a', COMMITS.length)));
  await hold.release();
  for (; told.version < VERSIONS; told.version++) {
    assert.ok(await insist(() => store.entries.put('once', 'k', 'value '.repeat(20), told.version)));
  }
  if (!told.removed) {
    await insist(() => add(store, 'b'));
    const doomed = await insist(() => store.hold('b'));
    await insist(() => doomed.remove());
    told.removed = true;
  }
  await store.close();
  if (!run.dead) assert.equal(run.open.size, 0, 'a file was left open');
}

/** One process for each fault; then a blackout, and one that meets no fault. Gives the calls that each process made. */
export async function survive(faults, seed, open = openFileStore) {
  const machine = new Machine(seed);
  const told = { commits: 0, version: 0, removed: false };
  const calls = [];
  for (const fault of [...faults, {}, {}]) {
    if (calls.length === faults.length + 1) machine.crash('blackout');
    const run = machine.boot(fault);
    await Promise.race([work(run, told, open), run.died]);
    calls.push(run.calls);
  }
  assert.equal(JSON.parse(machine.text('state/a/state.json')).counts.done, COMMITS.length - 1);
  const files = machine.paths().filter((path) => !path.includes('.kept-'));
  assert.deepEqual(
    files,
    ['.entries-once.jsonl', 'a/journal.jsonl', 'a/results/3-0.json', 'a/state.json'].map((path) => `state/${path}`),
  );
  return calls;
}
