// The checks can fail: each test here breaks a copy of the built product in one place, and the same checks catch it.
import { cpSync, symlinkSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { daemonWith, leavesNothingSpinning } from '../runners/rig.js';
import { makeHome } from '../support/home.js';
import { stories, tell } from './engine-model.js';
import { surviveWith } from './engine-workload.js';
import { everyFault, PATIENCE } from './every-fault.js';
import { settings } from './properties.js';
import { goesOnFromRestoredJournal } from './restored-journal.js';
import { skipRealDelays } from './simulated-stage.js';
import { survive } from './store-workload.js';

const SPIN = `export default task('spin').step('spin', spin);`;

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Returns the path of a file in the copy, which is below a node_modules folder so that Node loads it as it is. */
function brokenCopy(file, pattern, replacement) {
  const copy = 'node_modules/mutant';
  const home = makeHome({ [`${copy}/package.json`]: { type: 'module', version: '0.0.0', description: 'A mutant' } });
  cpSync(inRepo('dist'), home.path(`${copy}/dist`), { recursive: true, filter: (path) => !path.endsWith('.d.ts') });
  symlinkSync(inRepo('node_modules'), home.path(`${copy}/node_modules`));
  const source = home.read(`${copy}/dist/${file}`);
  expect(source, `${file} has changed: point this mutation at the new code`).toMatch(pattern);
  home.write(`${copy}/dist/${file}`, source.replace(pattern, replacement));
  return (path) => home.path(`${copy}/dist/${path}`);
}

async function mutant(...mutation) {
  const inCopy = brokenCopy(...mutation);
  const load = (path) => import(pathToFileURL(inCopy(path)).href);
  const parts = await Promise.all(['index.js', 'testing/stage.js', 'checkpoint/store/file/store.js'].map(load));
  return Object.assign({}, ...parts);
}

const APPEND_SYNC = /(writeAll\(this.disk, fd, bytes\);\s+)await (this.disk.sync\(fd\));/;
const LOSS = /was lost|came back|is missing|fails its checksum|no whole record|ends after commit|should have/;

test.each([
  ["a journal's sync is removed", 'blackout', 'file/append-file.js', APPEND_SYNC, '$1'],
  ["a result file's sync is removed", 'blackout', 'durable.js', /await disk.sync\(fd\);/, ''],
  ['a renamed folder is not synced', 'blackout', 'file/create.js', /await table.syncState\(\);/, ''],
  [
    'a failed sync is tried again and trusted',
    'EIO',
    'file/append-file.js',
    APPEND_SYNC,
    '$1await $2.catch(() => $2);',
  ],
  [
    "a dead process's last line is synced without being rewritten",
    'EIO+kill',
    'file/append-file.js',
    /writeAll\(disk, fd, line, position\);/,
    '',
  ],
])('the store check fails if %s', PATIENCE, async (_name, kind, file, pattern, replacement) => {
  const { openFileStore } = await mutant(`checkpoint/store/${file}`, pattern, replacement);
  await expect(everyFault((faults, seed) => survive(faults, seed, openFileStore), kind)).rejects.toThrow(LOSS);
});

const INTENT_COMMIT = /(t: 'intent',[^;]+;\s+)await (task.journal.commit\(\));/;
const NO_REVALIDATION = ['steps/evidence/revalidate.js', /await inspect\([^;]+;/, '[];'];

test.each([
  [
    "a journal's sync is removed",
    ['checkpoint/store/file/append-file.js', APPEND_SYNC, '$1'],
    /was finished, and ran again|no whole record|There is no task/,
  ],
  [
    'an effect runs before its intent is committed',
    ['steps/calls/effect.js', INTENT_COMMIT, '$1$2.catch(() => {});'],
    /an effect was lost or repeated/,
  ],
  ['revalidation is skipped', NO_REVALIDATION, /ALPHA\+BETA/],
])('the engine check fails if %s', PATIENCE, async (_name, mutation, complaint) => {
  const product = await mutant(...mutation);
  skipRealDelays();
  await expect(everyFault(surviveWith(product), 'blackout', { backwards: true })).rejects.toThrow(complaint);
});

const UNDO_AGAIN = [
  'steps/plan/cleanup.js',
  /undo\(Object.assign\(context, fields\)\)/,
  'undo({ effect: async (_name, run) => run({}) })',
];

const STALE_SNAPSHOT = ['checkpoint/store/state-snapshot.js', /anchored && take\(commit, bytes\)/, 'undefined'];

test.each([
  ['a snapshot is trusted without the commits since', STALE_SNAPSHOT, /phase: 'waiting'/],
  ['revalidation is skipped', NO_REVALIDATION, /finished: \d|deep-equal/],
  ['an undo runs again after a crash', UNDO_AGAIN, /undone: \[.*(\d),\1/],
])('the model check fails if %s', PATIENCE, async (_name, mutation, complaint) => {
  const product = await mutant(...mutation);
  skipRealDelays();
  const property = fc.asyncProperty(stories, (story) => tell(product, story));
  const { errorInstance } = await fc.check(property, { ...settings(100), endOnFailure: true });
  expect(errorInstance?.message).toMatch(complaint);
});

test('the check of a restored journal fails if a stale snapshot is trusted', PATIENCE, async () => {
  const product = await mutant('checkpoint/store/state-snapshot.js', /\)\) && anchored;/, '));');
  await expect(goesOnFromRestoredJournal(product)).rejects.toThrow(/went on from|cannot follow commit/);
});

test('the check of kill -9 fails if a runner outlives its daemon', async () => {
  const bin = brokenCopy('runner/lifeline.cjs', /lifeline.on\('close', die\)/, 'lifeline')('cli/bin.cjs');
  const daemon = await daemonWith(SPIN, { bin });
  await daemon.start('spin');
  await expect(leavesNothingSpinning(daemon, await daemon.spinning(), 5000)).rejects.toThrow(/outlived/);
});
