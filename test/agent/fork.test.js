import { readlinkSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, finish, GOAL, plan, snapshotsOf, startAgent, uses, write } from './harness.js';
import { git, makeRepo } from './repositories.js';

const NEXT = 'Now add the tax';
async function fork(rig, request, from = 't') {
  const { task } = await rig.engine.fork(from, { id: 'f', goal: NEXT, ...request });
  return rig.settled(task.id);
}

test.each([
  ['its last turn', 'turn#3', true],
  ['its start', 'turn', false],
])('forked at %s with a new goal, it goes on with its workspace and notes', async (_where, step, remembers) => {
  const first = {
    text: 'Old words',
    calls: [plan(['Old item', 'pending']), write('a/fee', '40'), call('note', { text: 'In euros' })],
  };
  const heard = async () => (await rig.engine.act('t', 'event', { name: 'message', value: 'To the source' })) && first;
  const say = async () =>
    (await rig.engine.act('f', 'event', { name: 'message', value: 'To the fork' })) &&
    uses('read_file', { path: 'late' });
  const last = { calls: [write('late', 'from the last turn'), plan(), ...finish().calls] };
  const edit = call('edit_file', { path: 'a/fee', old_string: '40', new_string: '48' });
  const replies = [heard, uses('glob', { pattern: '*' }), last, say, { calls: [edit] }, finish()];
  const rig = await startAgent(replies, { kind: 'anthropic', model: { model: 'claude-5' } });
  await rig.go({ budget: { turns: 3 } });
  symlinkSync(rig.home.dir, rig.home.path('out/t/link'));
  const { result } = await fork(rig, { step });

  expect(result).toMatchObject({ files: ['out/f/MEMORY.md', 'out/f/a/fee', 'out/f/late'], spent: { turns: 3 } });
  expect([rig.home.read('out/f/a/fee'), rig.home.read('out/t/a/fee')]).toEqual(['48', '40']);
  expect(readlinkSync(rig.home.path('out/f/link'))).toBe(rig.home.dir);
  const { text } = rig.turns[3];
  expect([NEXT, GOAL, 'Old words'].map((words) => text.includes(words))).toEqual([true, false, remembers]);
  expect(snapshotsOf(rig.turns[3]).at(-1)).toMatch(/out\/f\/.*Plan: none yet.*In euros/s);
  expect(rig.turns[4].text).toMatch(/from the last turn.*To the fork/s);
  expect(rig.turns[5].text.match(/goes on from the task t/g)).toHaveLength(1);
});

test("in a repository it has its own branch, and a patch with the work of both, and the source's stay as they were", async () => {
  const repo = makeRepo({ a: 'start\n' });
  const replies = [{ calls: [write('a', 'first\n')] }, finish(), { calls: [write('b', 'second\n')] }, finish()];
  const rig = await startAgent(replies, { config: { repos: { app: repo.dir } } });
  await rig.go({ repo: 'app' });
  const before = rig.home.read('out/t/changes.patch');
  const { result } = await fork(rig, { step: 'turn#2' });

  repo.git('apply', rig.home.path(result.patch));
  expect([result.branch, repo.read('a'), repo.read('b')]).toEqual(['stepledger/f', 'first\n', 'second\n']);
  expect([rig.home.read('out/t/changes.patch'), git(rig.home.path('out/t'), 'status', '--short')]).toEqual([
    before,
    '',
  ]);
  expect((await fork(rig, { id: 'g', step: 'turn#2', input: {} })).error.message).toContain('repository "app"');
});

test('a fork whose source has lost its workspace says so', async () => {
  const rig = await startAgent([finish()]);
  await rig.go();
  rig.home.remove('out/t');
  expect((await fork(rig, { step: 'turn' })).error.message).toMatch(/out\/t, is gone/);
});

test('a new input does not make a fork take again a turn that asked a person', async () => {
  const asks = { calls: [write('a', 'first'), call('ask_user', { question: 'Which year?' })] };
  const list = uses('glob', { pattern: '*' });
  const rig = await startAgent([list, asks, list, finish(), { calls: [write('b', 'second')] }, finish('Both')]);
  await rig.answer(await rig.go(), 2026);
  const task = await fork(rig, { step: 'turn#4', input: { retries: 1 } });
  expect([task.blocked, task.result]).toMatchObject([[], { summary: 'Both', files: ['out/f/a', 'out/f/b'] }]);
  expect(rig.turns[4].text).toContain('The user answered: 2026');
});
