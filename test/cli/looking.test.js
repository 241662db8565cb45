import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { cli, launch, serve } from '../support/process.js';
import { homeWithTypes, printed } from './fixtures.js';

const jsonOf = async (home, args) => JSON.parse((await cli(home, [...args, '--json'])).stdout);
const filesOf = (home) =>
  readdirSync(home.dir, { recursive: true }).map((name) => [name, statSync(home.path(name)).mtimeMs]);

test('with no daemon, a working task is orphaned, check exits 3, and no file is touched', async () => {
  const home = homeWithTypes();
  const daemon = await serve(home);
  await daemon.post('/tasks', { type: 'quick', id: 'finished' });
  await daemon.post('/tasks', { type: 'gated', id: 'busy' });
  await daemon.until('finished', { phase: 'done' });
  await expect.poll(() => home.lines('ran.log')).toContain('second');
  expect(await cli(home, ['check', '--quiet'])).toMatchObject({ code: 0, stdout: '' });
  expect((await cli(home, ['status'])).stdout).toMatch(new RegExp(`pid ${daemon.child.pid}.*Working.*busy`, 's'));
  const { history } = await jsonOf(home, ['history', 'finished']);
  await daemon.kill();

  const before = filesOf(home);
  expect(await jsonOf(home, ['status', 'bu'])).toMatchObject({ phase: 'working', health: 'orphaned', next: 'second' });
  expect((await jsonOf(home, ['list'])).tasks.map(({ id, health }) => [id, health]).sort()).toEqual([
    ['busy', 'orphaned'],
    ['finished', 'ok'],
  ]);
  const check = await cli(home, ['check']);
  expect(check).toMatchObject({ code: 3, stdout: expect.stringMatching(/busy.*orphaned.*stepledger serve/s) });
  expect(check.stdout).not.toContain('finished');
  expect((await cli(home, ['status'])).stdout).toContain('No daemon is running');
  expect(await cli(home, ['watch', 'busy'])).toMatchObject({ code: 1, stderr: expect.stringContaining('serve') });
  expect(await jsonOf(home, ['history', 'fin', '--limit', '2'])).toEqual({ history: history.slice(-2) });
  expect(filesOf(home)).toEqual(before);
});

test('check names who is waited for and the command, and sees a block go overdue with no daemon', async () => {
  const home = homeWithTypes();
  await cli(home, ['run', 'hurried', '--id', 'late']);
  await cli(home, ['run', 'fragile', '--id', 'broken']);
  await expect.poll(Date.now).toBeGreaterThan(Date.parse(home.ledger('late').blocked[0].until));
  const { code, stdout } = await cli(home, ['check']);
  expect(code).toBe(3);
  expect(stdout).toMatch(/late +blocked, overdue.*waits for owner.*broken +failed.*widget/s);
  expect(printed(stdout, 'answer')).toBe(home.ledger('late').blocked[0].how);
});

test('check does not hang on a daemon that is suspended, and names it', async () => {
  const home = makeHome();
  const daemon = await serve(home);
  daemon.child.kill('SIGSTOP');
  expect(await cli(home, ['check'])).toMatchObject({ code: 3, stdout: expect.stringContaining(`${daemon.child.pid}`) });
});

test('a damaged journal shows in status, check and doctor, and delete sets it aside', async () => {
  const home = homeWithTypes();
  await cli(home, ['run', 'asking', '--id', 'job']);
  expect((await cli(home, ['doctor'])).code).toBe(0);
  home.write('state/job/journal.jsonl', home.read('state/job/journal.jsonl').replace('asking', 'aXking'));
  expect(await jsonOf(home, ['status', 'job'])).toMatchObject({ phase: 'blocked', blocked: [{ reason: 'damaged' }] });
  expect(await cli(home, ['check'])).toMatchObject({ code: 3, stdout: expect.stringContaining('damaged') });
  expect(await cli(home, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('stepledger delete job'),
  });
  expect((await cli(home, ['delete', 'job'])).code).toBe(0);
  expect((await cli(home, ['doctor'])).code).toBe(0);
});

test('status shows the truth when state.json was edited and no daemon has repaired it', async () => {
  const home = homeWithTypes();
  await cli(home, ['run', 'asking', '--id', 'job']);
  home.write('state/job/state.json', { ...home.ledger('job'), phase: 'done', blocked: [] });
  expect(await jsonOf(home, ['status', 'job'])).toMatchObject({ phase: 'blocked', blocked: [{ who: 'editor' }] });
});

test('watch follows a task through a kill -9 of its daemon, to its end', async () => {
  const home = homeWithTypes();
  const daemon = await serve(home);
  await daemon.post('/tasks', { type: 'gated', id: 'job' });
  await daemon.until('job', { running: ['second'] });
  const watch = launch(['watch', 'job'], { cwd: home.dir });
  await expect.poll(watch.output).toContain('1/3 done');
  await daemon.kill();
  await expect.poll(watch.output).toContain('The daemon is gone');
  home.write('open', '');
  await serve(home);
  const { code, stdout } = await watch.exited;
  expect([code, stdout.match(/^done \w+/gm)]).toEqual([0, ['done second', 'done third']]);
});

test("no command passes a task's escape codes on to the terminal", async () => {
  const text = 'a\u001b]0;title\u0007\u001b[2J\u009b31m\r\u202eb';
  const home = homeWithTypes();
  let seen = '';
  const look = async (...args) => {
    const { stdout, stderr } = await cli(home, args);
    expect(stdout + stderr, args[0]).toContain('title');
    seen += stdout + stderr;
    return stdout;
  };
  await look('run', 'loud', '--id', 'job', '--input', JSON.stringify({ text }));
  await serve(home);
  const looks = [['status'], ['status', 'job'], ['status', 'job', '--brief'], ['list'], ['check'], ['history', 'job']];
  for (const args of [...looks, ['status', text], ['list', '--limit', text]]) await look(...args);
  expect(JSON.parse(await look('status', 'job', '--json')).goal).toBe(text);
  await cli(home, ['answer', 'job', '--step', 'ask', '--value', 'true']);
  await look('watch', 'job');
  expect(seen.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('a mistyped id in a folder that is no home says so and makes nothing there', async () => {
  const home = makeHome();
  for (const command of ['status', 'cancel', 'history']) {
    expect(await cli(home, [command, 'job'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no task "job"'),
    });
  }
  expect(readdirSync(home.dir)).toEqual([]);
});
