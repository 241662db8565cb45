// Daemons on one database whose code differs, or whose steps misbehave.
import { describe, expect, test } from 'vitest';
import { lives, taskFile, withCalls } from '../runners/rig.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres } from '../support/postgres.js';
import { cli } from '../support/process.js';
import { usePostgres } from './set-up.js';

const CODE = taskFile(`const isNew = process.env.RELEASE === 'new';
  const drafted = task('release').step('draft', () => 1);
  const publish = (c) => c.results.approve !== false && c.effect('post', () => note(c, 'published', c.id));
  export default [
    (isNew ? drafted.step('approve', ({ ask }) => ask('ok')) : drafted).step('publish', publish),
    task('versioned', { version: isNew ? 2 : 1 }).step('work', () => process.env.RELEASE),
    task('spin', { stallAfter: '1s' }).step('spin', spin),
    task('gated').step('gate', gate),
    ...(isNew ? [task('rare').step('work', () => 1), task('filler').step('gate', gate)] : []),
  ];`);

describe.skipIf(lacksPostgres())('daemons with different code', () => {
  const postgres = usePostgres();

  async function cluster() {
    const url = await postgres.database();
    const home = makeHome({ 'tasks/main.ts': CODE, 'stepledger.config.json': { concurrency: 1 } });
    const start = (RELEASE) => withCalls(home, { args: ['--lease', '3s', '--database-url', url], env: { RELEASE } });
    return { home, start };
  }

  async function fill(daemon) {
    await daemon.start('filler');
    await expect.poll(() => daemon.home.lines('gate')).toHaveLength(1);
  }

  test('a task waits for the daemon that fits, says so, and is answered through any', async () => {
    const { home, start } = await cluster();
    const fresh = await start('new');
    await fresh.start('release', 'asked');
    await fresh.until('asked', { phase: 'blocked' });
    await fill(fresh);
    const old = await start('old');
    await fresh.start('release', 'unasked');
    await fresh.start('versioned');
    expect((await old.post('/tasks/asked/answer', { value: false })).status).toBe(200);
    // The old daemon has a slot, and takes tasks in their order.
    expect((await old.run('versioned', 'its-own')).result).toBe('old');
    const { id } = (await fresh.get('/health')).body;
    for (const task of ['asked', 'unasked', 'versioned']) {
      await old.until(task, {
        phase: 'queued',
        blocked: [],
        waiting: [{ on: 'daemon', what: expect.stringContaining(id) }],
      });
    }
    home.write('go', '');
    await old.until('versioned', { phase: 'done', result: 'new' });
    await old.until('asked', { phase: 'done', result: false });
    await old.until('unasked', { phase: 'blocked', next: 'approve' });
    expect(home.has('published')).toBe(false);
  });

  test('with no daemon that fits, a task blocks and `check` names it, until one comes', async () => {
    const { home, start } = await cluster();
    const fresh = await start('new');
    await fresh.start('release');
    await fresh.until('release', { phase: 'blocked' });
    await fill(fresh);
    await fresh.start('rare');
    const old = await start('old');
    await fresh.kill();
    await old.until('rare', {
      blocked: [{ reason: 'code-changed', what: expect.stringContaining('"rare" is not loaded') }],
    });
    await old.post('/tasks/release/answer', { value: false });
    await old.until('release', { blocked: [{ reason: 'code-changed', step: 'approve' }] });
    expect(await cli(home, ['check', '--url', old.url])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('rare'),
    });
    home.write('go', '');
    await start('new');
    for (const id of ['rare', 'release']) await old.until(id, { phase: 'done' });
    expect(home.has('published')).toBe(false);
  });

  test('a step that spins is flagged and cancelled through another daemon', async () => {
    const { home, start } = await cluster();
    const first = await start('old');
    await first.start('spin');
    const pid = await first.spinning();
    const second = await start('old');
    await second.until('spin', { health: 'stalled', waiting: [{ on: 'runner' }] });
    expect(await cli(home, ['check', '--url', second.url])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('stalled'),
    });
    expect((await second.post('/tasks/spin/cancel')).body.phase).toBe('cancelled');
    expect(lives(pid)).toBe(false);
  });

  test("a frozen daemon's runner is gone before another daemon has its task", async () => {
    const { home, start } = await cluster();
    const first = await start('old');
    await first.neighbours(1);
    const pid = Number(home.lines('gate')[0].split(' ')[1]);
    await start('old');
    first.child.kill('SIGSTOP');
    await expect.poll(() => home.lines('gate')).toHaveLength(2);
    expect(lives(pid)).toBe(false);
  });

  test('a daemon that is frozen for a whole lease while its task files load still starts', async () => {
    const { home, start } = await cluster();
    const freeze = `await wait(500); process.kill(process.ppid, 'SIGSTOP'); await wait(3500); process.kill(process.ppid, 'SIGCONT');`;
    home.write(
      'tasks/slow.mjs',
      `import { setTimeout as wait } from 'node:timers/promises'; ${freeze} export default [];`,
    );
    const daemon = await start('old');
    await daemon.start('versioned');
    expect((await daemon.until('versioned', { phase: 'done' })).result).toBe('old');
  });
});
