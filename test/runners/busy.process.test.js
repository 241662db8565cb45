// A step that keeps its thread, or fills its pool, holds up neither the daemon nor other tasks.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cli } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { daemonWith, leavesNothingSpinning, lives, withCalls } from './rig.js';

const SPIN = `export default task('spin', { stallAfter: '1s' }).step('first', () => 1).step('spin', spin).step('last', () => 3);`;

test('with a step spinning, the daemon answers, flags it, runs other tasks, and cancels it', async () => {
  const receiver = await startReceiver();
  const config = { runners: 1, channels: { ops: { kind: 'webhook', url: receiver.url } }, notify: 'ops' };
  const daemon = await daemonWith(SPIN, { files: { 'stepledger.config.json': config } });
  const [neighbour] = await daemon.neighbours(1);
  await daemon.start('spin');
  const pid = await daemon.spinning();
  expect((await daemon.get('/health')).status).toBe(200);
  expect(await daemon.task('spin')).toMatchObject({ phase: 'working', running: ['spin'], pending: ['spin', 'last'] });
  expect((await daemon.run('quick')).result).not.toBe(pid);

  const busy = { on: 'runner', what: expect.stringMatching(/busy since 20.*gate of n0, spin of spin/) };
  await expect.poll(() => daemon.home.ledger('spin')).toMatchObject({ health: 'stalled', waiting: [busy] });
  await daemon.until('spin', { health: 'stalled', waiting: [busy] });
  await daemon.until(neighbour, { health: 'ok', waiting: [busy] });
  expect(await daemon.runners()).toContainEqual(expect.objectContaining({ pid, state: 'busy', tasks: ['n0', 'spin'] }));
  expect((await daemon.get('/metrics')).text).toContain('stepledger_runners{state="busy"} 1');
  expect((await cli(daemon.home, ['status'])).stdout).toMatch(new RegExp(`pid ${pid} +shared +busy since`));

  const refused = await daemon.post(`/tasks/${neighbour}/pause`);
  expect(refused).toMatchObject({ status: 503, body: { detail: expect.stringContaining('spin of spin') } });
  expect(lives(pid)).toBe(true);

  expect((await daemon.post('/tasks/spin/cancel')).body.phase).toBe('cancelled');
  expect(lives(pid)).toBe(false);
  expect(await daemon.history('spin')).toContain('Flagged stalled');
  daemon.home.write('go', '');
  // Its result is the number of its attempt.
  expect(await daemon.until(neighbour, { phase: 'done', waiting: [] })).toMatchObject({ result: 1 });
  expect(receiver.requests.map(({ body }) => body)).toEqual([expect.stringContaining('Task spin is stalled')]);
});

test('a burst of requests that meets a spinning step shares a few runners, and only a guilty one is refused', async () => {
  const daemon = await daemonWith(
    `export default [
      task('spin').step('spin', spin),
      task('made', { input: z.boolean(), goal: (exits) => (exits ? process.exit(3) : String(process.pid)) }),
    ];`,
  );
  await daemon.start('spin');
  await daemon.spinning();
  const inputs = Array.from({ length: 30 }, (_, at) => at === 10);
  const replies = await Promise.all(inputs.map((input) => daemon.post('/tasks', { type: 'made', input })));
  expect(replies.map(({ status }) => status)).toEqual(inputs.map((exits) => (exits ? 400 : 201)));
  // Four at a time, one in place of that which exits, and the shared ones that take over from the spinning one.
  expect(new Set(replies.flatMap(({ body }) => body.goal ?? [])).size).toBeLessThanOrEqual(8);
});

test('`retry` ends a step that has stalled by spinning, and runs it again', async () => {
  const daemon = await daemonWith(
    `export default task('spin', { stallAfter: '1s' }).step('spin', (c) => (existsSync(c.home + '/spinning') ? 'mended' : spin(c)));`,
  );
  await daemon.start('spin');
  await daemon.until('spin', { health: 'stalled' });
  expect((await daemon.post('/tasks/spin/retry')).status).toBe(200);
  await daemon.until('spin', { phase: 'done', health: 'ok', result: 'mended' });
});

test('a timeout ends a step that spins, and fails one that returns too late', async () => {
  const daemon = await daemonWith(`export default [
    task('spin').step('spin', { timeout: '500ms', retries: 0 }, spin),
    task('late').step('late', { timeout: '200ms', retries: 0 }, () => {
      for (const end = Date.now() + 800; Date.now() < end; );
      return 'too late';
    }),
  ];`);
  await daemon.start('late');
  await daemon.until('late', { phase: 'failed', error: { message: 'The step timed out after 200ms' } });
  await daemon.start('spin');
  await daemon.until('spin', { phase: 'failed', error: { step: 'spin', message: 'The step timed out after 500ms' } });
  expect(lives(await daemon.spinning())).toBe(false);
});

test('SIGTERM ends a daemon whose step spins, as no crash, and kill -9 leaves nothing spinning', async () => {
  const first = await daemonWith(SPIN);
  await first.start('spin');
  const pid = await first.spinning();
  expect((await first.kill('SIGTERM')).code).toBe(0);
  expect(lives(pid)).toBe(false);
  const { records } = JSON.parse(first.home.lines('state/spin/journal.jsonl').at(-1));
  expect(records).toContainEqual({ t: 'interrupted', step: 'spin', why: 'the daemon was stopped', uncounted: true });

  const second = await withCalls(first.home);
  await leavesNothingSpinning(second, await second.spinning(2));
});

test("kill -9 ends a runner's commands, however they were started", async () => {
  const daemon = await daemonWith(`import { spawn } from 'node:child_process';
    export default task('commands').step('run', (c) => {
      note(c, 'pids', spawn('sleep', ['600']).pid);
      return c.exec('sh', ['-c', 'echo $$ >> pids; exec sleep 600']);
    });`);
  await daemon.start('commands');
  await expect.poll(() => daemon.home.lines('pids')).toHaveLength(2);
  await daemon.kill();
  await expect.poll(() => daemon.home.lines('pids').filter(lives)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a command ends with a runner that dies as it starts it', async () => {
  const daemon = await daemonWith(`import { ChildProcess } from 'node:child_process';
    export default task('sudden').step('run', (c) => {
      if (existsSync(c.home + '/pids')) return;
      const { spawn } = ChildProcess.prototype;
      ChildProcess.prototype.spawn = function (options) {
        const result = spawn.call(this, options);
        if (options.file !== 'sleep') return result;
        note(c, 'pids', this.pid);
        process.kill(process.pid, 'SIGKILL');
      };
      return c.exec('sleep', ['90']);
    });`);
  await daemon.run('sudden');
  expect(daemon.home.lines('pids')).toHaveLength(1);
  await expect.poll(() => daemon.home.lines('pids').filter(lives)).toEqual([]);
});

test("a neighbour's busy spells hide no stall, and the busy step is left to finish", async () => {
  const daemon = await daemonWith(`export default [
    task('quiet', { stallAfter: '3s' }).step('hang', gate),
    task('spells').loop('spell', { start: 0 }, ({ home, attempt }) => {
      for (const end = Date.now() + 2500; Date.now() < end; );
      return existsSync(home + '/go') ? { done: attempt } : { again: 0 };
    }),
  ];`);
  await daemon.start('quiet');
  await daemon.start('spells');
  await expect.poll(() => daemon.home.ledger('quiet').health).toBe('stalled');
  daemon.home.write('go', '');
  for (const id of ['quiet', 'spells']) await daemon.until(id, { phase: 'done', health: 'ok', waiting: [] });
  expect(await daemon.history('spells')).not.toContain('Interrupted');
});

test('reads that fill the thread pool hold up no other task', async () => {
  const daemon = await daemonWith(
    `import { readFile } from 'node:fs/promises';
    export default task('read').each('read', { over: () => [1, 2, 3, 4, 5], concurrency: 5 }, ({ home }) => readFile(home + '/pipe'));`,
    { env: { UV_THREADPOOL_SIZE: '4' } },
  );
  execFileSync('mkfifo', [daemon.home.path('pipe')]);
  await daemon.start('read');
  await daemon.until('read', { waiting: expect.arrayContaining([expect.objectContaining({ on: 'runner' })]) });
  const { pid } = (await daemon.runners()).find(({ state }) => state === 'busy');
  expect((await daemon.run('quick')).result).not.toBe(pid);
  expect((await daemon.post('/tasks/read/cancel')).body.phase).toBe('cancelled');
  await expect.poll(() => lives(pid)).toBe(false);
});

test('`isolate` gives each task a runner, which ends with it', async () => {
  const daemon = await daemonWith(`export default task('apart', { isolate: true }).step('gate', gate);`);
  for (const id of ['a', 'b']) await daemon.start('apart', id);
  await expect.poll(() => daemon.home.lines('gate')).toHaveLength(2);
  const pids = daemon.home.lines('gate').map((line) => Number(line.split(' ')[1]));
  expect(new Set([...pids, daemon.child.pid, (await daemon.run('quick')).result]).size).toBe(4);
  daemon.home.write('go', '');
  await expect.poll(() => pids.filter(lives)).toEqual([]);
  for (const id of ['a', 'b']) expect((await daemon.task(id)).phase).toBe('done');
});

test('reading a task starts no runner, and appends nothing', async () => {
  const daemon = await daemonWith(`export default task('asks')
    .step('ask', ({ ask }) => ask('ok'))
    .step('never', { when: () => false }, () => 1)
    .each('send', { over: () => ['a', 'b'], key: (item) => item.toUpperCase() }, () => 1);`);
  await daemon.start('asks');
  await daemon.until('asks', { phase: 'blocked' });
  await expect.poll(daemon.runners).toMatchObject([{ tasks: [] }]);
  process.kill((await daemon.runners())[0].pid, 'SIGKILL');
  await expect.poll(daemon.runners).toEqual([]);
  const journal = daemon.home.read('state/asks/journal.jsonl');
  const pending = ['ask', 'send[A]', 'send[B]'];
  expect(await daemon.task('asks')).toMatchObject({ pending });
  expect((await daemon.get('/tasks/asks/steps')).body.steps.map(({ step }) => step)).toEqual(pending);
  expect(await daemon.history('asks')).toContain('Blocked');
  expect(await daemon.runners()).toEqual([]);
  expect(daemon.home.read('state/asks/journal.jsonl')).toBe(journal);
});
