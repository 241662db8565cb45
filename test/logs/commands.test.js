import { symlinkSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { Fatal, messageOf, NotSent, Rejected, RetryAfter } from '../../src/base/errors.ts';
import { task } from '../../src/index.ts';
import { startDaemon } from '../http/daemon.js';
import { startEngine } from '../support/engine.js';

const resultOf = async (body) =>
  (await (await startEngine(task('job').step('run', { retries: 0 }, body))).run()).result;

function setEnv(name, value) {
  const before = process.env[name];
  process.env[name] = value;
  onTestFinished(
    () => void (before === undefined ? delete process.env[name] : Object.assign(process.env, { [name]: before })),
  );
}

test('a command has no child but those it made', async () => {
  const program = 'fork or exit; $n++ while wait != -1; print $n';
  expect(await resultOf(async ({ exec }) => (await exec('perl', ['-e', program])).stdout)).toBe('1');
});

test('a command gets every variable whatever its name, and keeps PATH unless env sets it', async () => {
  setEnv('app.zone', 'north');
  const result = await resultOf(async ({ exec, home }) => {
    symlinkSync('/usr/bin/env', `${home}/show-env`);
    setEnv('PATH', `${home}:${process.env.PATH}`);
    const show = async (command, env) => (await exec(command, [], { env })).stdout.trim().split('\n');
    return [
      await show('show-env'),
      await show('show-env', { 'app-name': 'shop' }),
      await show('env', { PATH: '/usr/bin' }),
    ];
  });
  expect(result).toEqual([
    expect.arrayContaining(['app.zone=north']),
    ['app-name=shop', `PATH=${process.env.PATH}`],
    ['PATH=/usr/bin'],
  ]);
});

test('a command can open its streams by name, and one that is missing has the code that a shell gives it', async () => {
  const result = await resultOf(async ({ exec }) => [
    await exec('sh', ['-ec', 'cat /dev/stdin; echo out > /dev/stdout; echo err > /dev/stderr']),
    await exec('no-such-program', [], { check: false }),
    await exec('sh', ['-c', 'kill -9 $$'], { check: false }),
  ]);
  expect(result).toEqual([
    { code: 0, stdout: 'out\n', stderr: 'err\n' },
    { code: 127, stdout: '', stderr: 'no-such-program: not found\n' },
    { code: null, signal: 'SIGKILL', stdout: '', stderr: '' },
  ]);
});

test('a command that is stopped has time to clean up, also below a shell, before the next attempt begins', async () => {
  const tidy = 'trap "sleep 0.2; echo cleaned >> trail; exit 1" TERM; echo began >> trail; sleep 60 & wait';
  const type = task('job').step('run', ({ exec }) => exec('sh', ['-c', 'sh -c "$0"; true', tidy]));
  const { engine, home } = await startEngine(type);
  await engine.create({ type: 'job', id: 't' });
  await expect.poll(() => home.lines('trail')).toEqual(['began']);
  await engine.act('t', 'redo', { step: 'run' });
  await expect.poll(() => home.lines('trail')).toEqual(['began', 'cleaned', 'began']);
  await engine.act('t', 'cancel', {});
  await expect.poll(() => home.lines('trail')).toEqual(['began', 'cleaned', 'began', 'cleaned']);
});

test('a command that ignores SIGTERM is killed', async () => {
  const stubborn = 'trap "" TERM; while :; do echo x; done';
  const result = await resultOf(({ exec }) =>
    exec('sh', ['-c', stubborn], { maxOutput: 2, check: false, quiet: true }),
  );
  expect(result).toMatchObject({ signal: 'SIGKILL', limit: 'maxOutput' });
});

test.each(['', 'exec >&2; '])('every view of a failed command shows the last that it said (%j)', async (redirect) => {
  const script = `${redirect}seq -f "copied part %g of the archive, which has a rather long name indeed" 500; printf "the %s is full\\n" disk; exit 3`;
  const run = ({ exec }) => exec('sh', ['-c', script]);
  const api = await startDaemon({
    tasks: [task('fails').step('run', { retries: 0 }, run), task('retries').step('run', { backoff: '1h' }, run)],
  });
  expect((await api.run('a', 'fails')).error.message).toMatch(/^sh exited with code 3: .*the disk is full$/s);
  expect((await api.get('/tasks/a', { accept: 'text/markdown' })).text).toMatch(/Failed at .*the disk is full\n/);
  await api.post('/tasks', { id: 'b', type: 'retries' });
  expect((await api.until('b', { phase: 'waiting' })).waiting[0].what).toMatch(/code 3.*the disk is full$/s);
});

test('whatever was thrown, its message has the part that explains it', () => {
  const both = [new Error('north is down'), new Error('south is full')];
  const circle = { message: 'a circle' };
  circle.self = circle;
  const looped = new Error('again');
  looped.cause = looped;
  expect(
    [
      new AggregateError(both, 'All promises were rejected'),
      new TypeError('fetch failed', { cause: new AggregateError(both) }),
      new Error('a', { cause: new Error('b', { cause: 'c' }) }),
      new Error('refused', { cause: { message: 'quota', headers: { authorization: 'key' } } }),
      runInNewContext('new Error("another realm")'),
      circle,
      looped,
    ].map(messageOf),
  ).toEqual([
    'All promises were rejected: north is down; south is full',
    'fetch failed: AggregateError; north is down; south is full',
    'a: b; c',
    'refused: quota',
    'another realm',
    'a circle',
    'again',
  ]);
});

test("a program's own class is not taken for stepledger's by its name alone", () => {
  for (const Ours of [NotSent, Rejected, RetryAfter]) {
    const Theirs = { [Ours.name]: class extends Error {} }[Ours.name];
    expect([new Theirs() instanceof Ours, new Ours('1s') instanceof Ours]).toEqual([false, true]);
  }
  expect([new Rejected() instanceof Fatal, new Fatal() instanceof Rejected]).toEqual([true, false]);
});
