import { chmodSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { probeSandbox, sandboxArguments } from '../../src/tasks/agent/sandbox.ts';
import { makeHome } from '../support/home.js';
import { startReceiver } from '../support/receiver.js';
import { call, finish, KEY, sandboxTest, snapshotsOf, startAgent, uses, write } from './harness.js';

const shell = (command) => call('shell', { command });
function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

sandboxTest('a command sees the workspace and materials/, and no other part of the home', async () => {
  const files = { 'materials/a.md': 'given', 'private.txt': 'PRIVATE', 'out/t2/x': 'PRIVATE' };
  const commands = (home) => [
    shell('cat materials/a.md > copy.md'),
    shell(`cat ${home.path('private.txt')} ../../private.txt ../t2/x`),
    shell('echo x > materials/a.md'),
    shell('echo x > .agent/trajectory.jsonl'),
    shell('echo x > ../beside'),
    call('run_code', { code: "import fs from 'node:fs'; console.log(fs.readFileSync('copy.md', 'utf8').length)" }),
  ];
  const rig = await startAgent([() => ({ calls: commands(rig.home) }), finish()], { files });
  const task = await rig.go();
  const expected = [/Exit code 0/, /No such file/, /Read-only/, /Read-only/, /Read-only/, /Exit code 0\n5\n/];
  expect(rig.results()).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(rig.turns[1].raw).not.toContain('PRIVATE');
  expect(task.done[0].evidence).toMatchObject([{ file: 'out/t/copy.md' }]);
  expect(readdirSync(rig.home.path('out/t'))).toEqual(['.agent', 'copy.md']);
});

sandboxTest("a command has no network and none of the daemon's environment", async () => {
  setEnv('SOME_SECRET', 'hunter2-hunter2');
  const receiver = await startReceiver();
  const code = `fetch('${receiver.url}').then(() => console.log('reached'), (error) => console.log(error.cause.code))`;
  const rig = await startAgent([{ calls: [call('run_code', { code }), shell('env')] }, finish()]);
  await rig.go();
  expect(rig.results()).toEqual([expect.stringContaining('ECONNREFUSED'), expect.stringContaining('HOME=/tmp')]);
  expect(receiver.requests).toEqual([]);
  expect(rig.results()[1]).not.toMatch(new RegExp(`hunter2|${KEY}|redacted`));
});

sandboxTest('a command is stopped at its limits on time and output', async () => {
  const slow = await startAgent([{ calls: [shell('sleep 600')] }, finish()]);
  await slow.go({ commandTimeout: '200ms' });
  expect(slow.results()[0]).toContain('ran for over 200ms');
  const loud = await startAgent([{ calls: [shell('yes a-line-of-output')] }, finish()]);
  await loud.go();
  expect(loud.results()[0]).toMatch(/printed over 4 MiB.*times in all/s);
});

sandboxTest("what a command changes or removes can be rolled back, and is not taken for a person's edit", async () => {
  const rig = await startAgent([
    { calls: [write('a', 'first'), write('b', 'doomed')] },
    { calls: [shell('echo second > a; rm b')] },
    uses('ask_user', { question: 'Go on?' }),
    { calls: [shell('echo third > a'), write('a', 'fourth')] },
    finish(),
  ]);
  expect((await rig.answer(await rig.go(), 'yes')).phase).toBe('done');
  const versions = (name, folder = `out/t/.agent/versions/${name}`) =>
    readdirSync(rig.home.path(folder)).map((file) => rig.home.read(`${folder}/${file}`).trim());
  expect([versions('a'), versions('b')]).toEqual([['first', 'second', 'third', 'fourth'], ['doomed']]);
  expect(snapshotsOf(rig.turns[3])[0]).not.toContain('Revalidation');
});

sandboxTest('a failing verify command goes back to the model with its output', async () => {
  const rig = await startAgent([{ calls: [write('fee', '41')] }, finish(), { calls: [write('fee', '40')] }, finish()]);
  const task = await rig.go({ verify: { command: 'cat fee; grep -q 40 fee' } });
  expect(rig.results()[1]).toMatch(/check failed.*Exit code 1\n41/s);
  expect([task.phase, task.counts.done]).toEqual(['done', 4]);
});

test('the probe says when bubblewrap is missing', async () => {
  setEnv('PATH', makeHome().dir);
  expect(await probeSandbox()).toMatchObject({ available: false, reason: expect.stringContaining('not installed') });
});

test.each(['loopback: Failed RTM_NEWADDR: Operation not permitted', 'setting up uid map: Permission denied'])(
  'the probe names AppArmor when bubblewrap says "%s"',
  async (words) => {
    const bin = makeHome({ bwrap: `#!/bin/sh\necho 'bwrap: ${words}' >&2; exit 1` });
    chmodSync(bin.path('bwrap'), 0o755);
    setEnv('PATH', bin.dir);
    expect((await probeSandbox()).remedy).toMatch(/AppArmor.*userns/);
  },
);

test('with no sandbox, each command waits for a person, and still gets no secrets', async () => {
  setEnv('SOME_SECRET', 'hunter2');
  const calls = [shell('cat materials/a > one; env >> one'), shell('touch two')];
  const rig = await startAgent([{ calls }, finish()], {
    options: { sandbox: false },
    files: { 'materials/a': 'given' },
  });
  const first = await rig.go();
  expect([first.blocked[0].what, rig.home.has('out/t/one')]).toEqual([expect.stringContaining('env >> one'), false]);
  const second = await rig.answer(first, true);
  expect(second.blocked[0].what).toContain('touch two');
  expect((await rig.answer(second, false)).result.files).toEqual(['out/t/one']);
  expect(rig.home.read('out/t/one')).toMatch(/^given/);
  expect(rig.home.read('out/t/one')).not.toContain('hunter2');
  expect(rig.results()[1]).toContain('refused');
});

test('a command too long for the ledger is shown whole in a file', async () => {
  const command = `${': filler; '.repeat(1000)} touch middle; ${': filler; '.repeat(1000)}`;
  const rig = await startAgent([{ calls: [shell(command)] }], { options: { sandbox: false } });
  const [, path] = /Read all of this in (\S+)/.exec((await rig.go()).blocked[0].what);
  expect(rig.home.read(path)).toContain(command);
});

test('a home that lies inside a mounted system folder is covered', () => {
  const args = sandboxArguments('/usr/share', {
    folder: 'out/t',
    root: '/usr/share/out/t',
    materials: '/usr/share/materials',
  });
  expect(args.join(' ')).toMatch(/--ro-bind-try \/usr \/usr .*--tmpfs \/usr\/share /);
});
