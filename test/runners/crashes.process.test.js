// Code that ends or outgrows its process stops its own task, with the cause, and no other.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { BIN, cli } from '../support/process.js';
import { daemonWith, taskFile, withCalls } from './rig.js';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=128' };
const HOARD = 'for (const all = []; ; ) all.push(Array(1e6).fill(1));';

async function expectUnharmed(daemon, neighbours) {
  daemon.home.write('go', '');
  for (const id of neighbours) {
    await daemon.until(id, { phase: 'done', result: 1 });
    expect(await daemon.history(id)).not.toContain('Blocked');
  }
}

const crashLoop = (cause) => ({
  phase: 'blocked',
  blocked: [{ reason: 'crash-loop', what: expect.stringMatching(cause) }],
});

test.each([
  ['exits', 'process.exit(7)', /exited with code 7/],
  ['is killed', "process.kill(process.pid, 'SIGKILL')", /killed by SIGKILL/],
  ['runs out of memory', HOARD, /out of memory/],
])('a body that %s blocks alone', async (_how, code, cause) => {
  const daemon = await daemonWith(`export default task('culprit').step('crash', () => { ${code} });`, {
    env: SMALL_HEAP,
  });
  const neighbours = await daemon.neighbours(2);
  await daemon.start('culprit');
  await daemon.until('culprit', crashLoop(cause));
  await expectUnharmed(daemon, neighbours);
});

test('the tasks of a dead runner resume a few at a time, and the rest say why they wait', async () => {
  const daemon = await daemonWith('export default [];');
  const neighbours = await daemon.neighbours(6);
  process.kill((await daemon.runners())[0].pid, 'SIGKILL');
  await expect.poll(() => daemon.home.lines('gate')).toHaveLength(10);
  await daemon.until('n5', { waiting: [{ on: 'runner', what: expect.stringContaining('killed by SIGKILL') }] });
  expect((await daemon.runners()).map(({ role, tasks }) => `${role} ${tasks.length}`)).toEqual(
    Array(4).fill('suspect 1'),
  );
  await expectUnharmed(daemon, neighbours);
});

const checked = (verify) => `export default task('culprit')
  .step('first', { verify: async () => { ${verify}; await delay(100); return true; } }, () => 1)
  .step('nap', ({ sleep }) => sleep('nap', '50ms'))
  .step('last', () => 3);`;

test('a stray error in verify stops its task at no start of the daemon', async () => {
  const daemon = await daemonWith(checked("setTimeout(() => { throw new Error('stray'); })"));
  await daemon.start('culprit');
  const stuck = {
    phase: 'blocked',
    blocked: [{ reason: 'evidence', what: expect.stringContaining('verify() threw: stray') }],
  };
  await daemon.until('culprit', stuck);
  await daemon.kill();
  const again = await withCalls(daemon.home);
  expect((await again.post('/tasks/culprit/refresh')).body).toMatchObject(stuck);
  await again.post('/tasks/culprit/complete', { step: 'first' });
  await again.until('culprit', { phase: 'done' });
});

test('a callback that outgrows its runner blocks its task, which can be retried once it is mended', async () => {
  const daemon = await daemonWith(checked(HOARD), { env: SMALL_HEAP });
  const neighbours = await daemon.neighbours(1);
  await daemon.start('culprit');
  const { pending } = await daemon.until('culprit', crashLoop(/out of memory.* in verify\(\) of "first"/));
  expect(pending).toEqual(['nap', 'last']);
  await expectUnharmed(daemon, neighbours);
  expect((await daemon.post('/tasks/culprit/refresh')).status).toBe(409);
  daemon.home.write('tasks/main.ts', taskFile(checked('')));
  await daemon.post('/reload');
  await daemon.post('/tasks/culprit/retry');
  await daemon.until('culprit', { phase: 'done', result: 3 });
});

test('a callback that spins runs out of time, and is named', async () => {
  const daemon = await daemonWith(
    `export default task('culprit').step('list', () => [{}]).each('pay', { over: 'list', key: () => { for (;;); } }, () => 1);`,
  );
  const neighbours = await daemon.neighbours(1);
  await daemon.start('culprit');
  await daemon.until('culprit', crashLoop(/key\(\) of "pay" did not return within 10s/));
  await expectUnharmed(daemon, neighbours);
  expect((await daemon.post('/tasks/culprit/cancel')).body.phase).toBe('cancelled');
  expect((await daemon.request('DELETE', '/tasks/culprit')).status).toBe(204);
});

test('code that ends the process while a task is made refuses that request', async () => {
  const daemon = await daemonWith(
    `export default [task('exits', { prepare: () => process.exit(3) }), task('hoards', { goal: () => { ${HOARD} } })];`,
    { env: SMALL_HEAP },
  );
  for (const [type, cause] of Object.entries({ exits: /process.exit\(3\)/, hoards: /out of memory.* in goal\(\)/ })) {
    expect(await daemon.post('/tasks', { type })).toMatchObject({
      status: 400,
      body: { detail: expect.stringMatching(cause) },
    });
  }
  await daemon.run('quick');
});

test("what a module's top level or a finished step does later stops nothing", async () => {
  const daemon = await daemonWith(`const later = (what) => setInterval(what, 300);
    later(() => process.exit(4));
    later(() => { throw new Error('from the top'); });
    export default task('leaves').step('leave', () => {
      later(() => Promise.reject(new Error('from a step')));
      later(() => process.exit(5));
    });`);
  const neighbours = await daemon.neighbours(1);
  await daemon.run('leaves');
  for (const said of ['process.exit(4)', 'from the top', 'from a step', 'process.exit(5)']) {
    await expect.poll(daemon.output).toContain(said);
  }
  await expectUnharmed(daemon, neighbours);
  expect(await daemon.history('n0')).not.toContain('Interrupted');
});

test('a task file that ends each later runner stops only the tasks of its own types', async () => {
  const daemon = await daemonWith(
    `if (existsSync(import.meta.dirname + '/../poison')) { ${HOARD} }
    export default task('culprit').step('gate', gate);`,
    { env: SMALL_HEAP },
  );
  const neighbours = await daemon.neighbours(1);
  await daemon.start('culprit');
  daemon.home.write('poison', '');
  process.kill((await daemon.runners())[0].pid, 'SIGKILL');
  await daemon.until('culprit', crashLoop(/out of memory.* in the top level of .*main.ts/));
  await expectUnharmed(daemon, neighbours);
  await daemon.run('quick');
});

test('a task file that exits as it loads stops the start, by name', async () => {
  const home = makeHome({ 'tasks/bad.ts': '\nprocess.exit(0);' });
  expect(await cli(home, ['serve', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bad.ts:2 .*process.exit/),
  });
});

test.each([
  ['in files', 40, 5_000_000],
  ['in the journal', 3000, 60_000],
])(
  'results %s that would outgrow the heap stay out of it, and each is there when it is read',
  { timeout: 300_000 },
  async (_where, count, size) => {
    const code = `const part = (n) => n + 'x'.repeat(${size});
    export default task('hoard').loop('part', { start: '' }, async ({ turn, earlier, ask }) => {
      if (turn <= ${count}) return { again: part(turn) };
      await ask('go');
      let whole = 0;
      for (let n = 1; n < turn; n++) whole += Number(earlier(n) === part(n));
      return { done: whole };
    });`;
    const daemon = await daemonWith(code, { env: SMALL_HEAP });
    await daemon.start('hoard');
    await expect.poll(() => daemon.home.ledger('hoard').phase, { timeout: 200_000 }).toBe('blocked');
    await daemon.kill();
    const again = await withCalls(daemon.home, { env: SMALL_HEAP });
    const { steps } = (await again.get('/tasks/hoard/steps?cursor=10&limit=10000')).body;
    expect(steps[0].resultBytes ?? steps[0].result.again.length).toBeGreaterThan(size);
    expect(await again.post('/tasks/hoard/answer', { value: true })).toMatchObject({ status: 200 });
    expect((await again.get('/tasks/hoard?wait=90s')).body).toMatchObject({ phase: 'done', result: count });
    expect(daemon.home.read('state/hoard/journal.jsonl').includes('"interrupted"')).toBe(false);
  },
);

test('with no file handles left, a step pauses without using a retry, names the limit, and goes on in a new runner', async () => {
  const home = makeHome({
    'tasks/main.ts': taskFile(`export default task('leak')
      .step('leak', () => { try { for (;;) openSync('/dev/null'); } catch {} })
      .step('open', { retries: 0 }, () => openSync('/dev/null') > 0);`),
  });
  const script = 'ulimit -n 256 && exec "$@"';
  const child = spawn('sh', ['-c', script, 'sh', process.execPath, BIN, 'run', 'leak', '--id', 't'], { cwd: home.dir });
  onTestFinished(() => child.kill('SIGKILL'));
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);
  expect(output.join('')).toContain('Too many files are open: raise the limit (ulimit -n');
  expect(code).toBe(0);
});
