// Real daemons, killed with -9.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { cli, serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';

/** A home with one task file. `note(text)` appends to runs.txt; `once(name)` is true the first time only. */
const homeWith = (code, files) =>
  makeHome({
    ...files,
    'tasks/t.mjs': `
      import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
      import { task, z } from 'stepledger';
      const at = (name) => new URL('../' + name, import.meta.url);
      const note = (text) => appendFileSync(at('runs.txt'), text + '\\n');
      const once = (name) => !existsSync(at(name)) && !writeFileSync(at(name), '');
      const die = () => [process.ppid, process.pid].forEach((pid) => process.kill(pid, 'SIGKILL'));
      const forever = () => new Promise(() => {});
      const until = async (name) => { while (!existsSync(at(name))) await new Promise((go) => setTimeout(go, 10)); };
      export default ${code};`,
  });

/** The reply may be lost, since the task can kill the daemon first. */
const post = (daemon, body) => daemon.post('/tasks', { type: 't', id: 't', ...body }).catch(() => {});

test('killed between steps, it goes on from `next`, and says so in one line', async () => {
  const home = homeWith(`task('t').each('s', { over: () => [1, 2, 3] }, ({ step }) => note(step))`);
  const first = await serve(home, { args: ['--pace', '1h'] });
  await post(first);
  await first.until('t', { counts: { done: 1 } });
  await first.kill();
  expect(home.ledger('t')).toMatchObject({ phase: 'working', next: 's[2]' });
  expect((await cli(home, ['status', 't'])).stdout).toContain('orphaned');
  const second = await serve(home);
  await second.until('t', { phase: 'done' });
  expect(home.lines('runs.txt')).toEqual(['s[1]', 's[2]', 's[3]']);
  expect(second.output()).toContain('Resuming t: checked 1 step, nothing to redo; going on at s[2]');
});

test('killed inside a step, only that step starts again, and keeps its checkpoint', async () => {
  const home =
    homeWith(`task('t').step('a', () => note('a')).step('b', { retries: 0 }, async ({ checkpoint, writeFile }) => {
    note('b');
    await checkpoint('costly', () => note('costly'));
    await writeFile('out/t/x', String(existsSync(at('died'))));
    if (once('died')) die();
  })`);
  const first = await serve(home);
  await post(first);
  await first.exited;
  await (await serve(home)).until('t', { phase: 'done' });
  expect(home.lines('runs.txt')).toEqual(['a', 'b', 'costly', 'b']);
  expect(home.read('out/t/x')).toBe('true');
});

const MODES = {
  ask: `'ask'`,
  resend: `'resend'`,
  look: `async ({ key }) => ((await fetch(input.url + '/' + key)).ok ? { result: 1 } : null)`,
};
describe.each(Object.keys(MODES))('with ifUnknown %s, there is one delivery', (mode) => {
  test.each(['before the request', 'after the receiver acted', 'after the commit'])('when killed %s', async (point) => {
    const delivered = [];
    const receiver = await startReceiver(({ method, url }, response) => {
      if (method === 'POST' && !(mode === 'resend' && delivered.includes(url))) delivered.push(url);
      response.writeHead(delivered.includes(url) ? 200 : 404).end();
    });
    const home = homeWith(`task('t', { input: z.object({ url: z.string(), point: z.string() }) })
      .step('send', async ({ effect, input }) => {
        const pass = (point) => input.point === point && once('died') && die();
        await effect('post', async ({ key }) => {
          pass('before the request');
          await fetch(input.url + '/' + key, { method: 'POST' });
          pass('after the receiver acted');
        }, { ifUnknown: ${MODES[mode]} });
        pass('after the commit');
      })`);
    const first = await serve(home);
    await post(first, { input: { url: receiver.url, point } });
    await first.exited;
    expect(home.ledger('t').next).toBe('send');
    const second = await serve(home);
    if (mode === 'ask' && point !== 'after the commit') {
      await second.until('t', { phase: 'blocked', blocked: [{ reason: 'effect-unknown' }] });
      await second.post('/tasks/t/resolve', { step: 'send', happened: delivered.length > 0 });
    }
    await second.until('t', { phase: 'done' });
    expect(delivered).toHaveLength(1);
  });
});

test('a step that kills the daemon every time is blocked, and the tasks beside it finish', async () => {
  const home = homeWith(`[
    task('t').step('poison', async () => { await until('go'); note('poison'); die(); }),
    task('fine').step('slow', async () => { await until('go'); await new Promise((go) => setTimeout(go, 300)); }),
  ]`);
  let daemon = await serve(home);
  for (const id of ['a', 'b']) await post(daemon, { type: 'fine', id });
  await post(daemon);
  await daemon.until('t', { running: ['poison'] });
  home.write('go', '');
  while (home.lines('runs.txt').length < 5) {
    await daemon?.exited;
    if (home.lines('runs.txt').length < 5) daemon = await serve(home).catch(() => undefined);
  }
  await daemon?.exited;
  daemon = await serve(home);
  await daemon.until('t', { phase: 'blocked', blocked: [{ step: 'poison', reason: 'crash-loop' }] });
  for (const id of ['a', 'b']) await daemon.until(id, { phase: 'done' });
  expect(home.lines('runs.txt')).toHaveLength(5);
  await daemon.post('/tasks/t/retry').catch(() => {});
  expect((await daemon.exited).signal).toBe('SIGKILL');
});

test.each([
  ['rejection', `Promise.reject(new Error('stray'))`],
  ['exception', `setTimeout(() => { throw new Error('stray'); })`],
])('a stray %s fails that attempt, and neither the daemon nor its neighbour', async (_kind, code) => {
  const home = homeWith(`[
    task('t').step('a', { retries: 0 }, async () => { ${code}; await forever(); }),
    task('fine').step('a', { retries: 0 }, () => until('go')),
  ]`);
  const daemon = await serve(home);
  await post(daemon, { type: 'fine', id: 'fine' });
  await post(daemon);
  await daemon.until('t', { phase: 'failed', error: { message: 'stray' } });
  home.write('go', '');
  await daemon.until('fine', { phase: 'done' });
});

test('SIGTERM keeps a step that ends during the drain, and the one that does not is resumed', async () => {
  const home = homeWith(`task('t')
    .step('ends', async () => { note('ends'); await until('go'); })
    .step('hangs', { needs: [], retries: 0 }, async ({ signal }) => {
      signal.addEventListener('abort', () => note('aborted'));
      if (once('hung')) await forever();
    })
    .step('after', { needs: ['ends'] }, () => note('after'))`);
  const first = await serve(home);
  await post(first);
  await expect.poll(() => home.has('hung')).toBe(true);
  const exited = first.kill('SIGTERM');
  await expect.poll(first.output).toMatch(/stopping/i);
  home.write('go', '');
  expect((await exited).code).toBe(0);
  expect(home.ledger('t')).toMatchObject({ phase: 'working', done: [{ step: 'ends' }], next: 'hangs' });
  expect(home.lines('runs.txt')).toEqual(['ends', 'aborted']);
  await (await serve(home)).until('t', { phase: 'done' });
  expect(home.lines('runs.txt')).toEqual(['ends', 'aborted', 'after']);
});

/** A zombie that nobody has reaped is dead too. */
function alive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test.runIf(process.platform === 'linux').each(['cancel', 'kill -9'])(
  'a child process and its own children die on %s',
  async (how) => {
    const home = homeWith(
      `task('t').step('a', ({ exec }) => exec('sh', ['-c', 'sleep 600 & echo $! > pids; echo $$ >> pids; wait']))`,
    );
    const daemon = await serve(home);
    await post(daemon);
    await expect.poll(() => home.lines('pids').filter(alive)).toHaveLength(2);
    if (how === 'cancel') expect((await daemon.post('/tasks/t/cancel')).body.phase).toBe('cancelled');
    else await daemon.kill();
    await expect.poll(() => home.lines('pids').filter(alive)).toEqual([]);
  },
);

test('a person can cancel a task whose daemon is dead', async () => {
  const home = homeWith(`task('t').step('a', () => { note('a'); return forever(); })`);
  const first = await serve(home);
  await post(first);
  await expect.poll(() => home.lines('runs.txt')).toEqual(['a']);
  await first.kill();
  expect((await cli(home, ['cancel', 't'])).code).toBe(0);
  await (await serve(home)).until('t', { phase: 'cancelled' });
  expect(home.lines('runs.txt')).toEqual(['a']);
});

test('a process that was stopped for longer than stallAfter raises no flag', async () => {
  const home = homeWith(`task('t', { stallAfter: '4s' }).step('a', () => until('go'))`);
  const daemon = await serve(home);
  await post(daemon);
  await daemon.until('t', { running: ['a'] });
  daemon.child.kill('SIGSTOP');
  execFileSync('sleep', ['5']);
  daemon.child.kill('SIGCONT');
  expect((await daemon.task('t')).health).toBe('ok');
  await daemon.until('t', { health: 'stalled' });
  home.write('go', '');
  await daemon.until('t', { phase: 'done', health: 'ok' });
});

test('a damaged task is shown as such with its files untouched, and the others go on', async () => {
  const home = homeWith(`task('t').step('a', () => 'some result').step('b', ({ ask }) => ask('q'))`);
  const first = await serve(home);
  for (const id of ['t', 'other']) await post(first, { id }).then(() => first.until(id, { phase: 'blocked' }));
  await first.kill();
  const journal = home.read('state/t/journal.jsonl');
  home.write('state/t/journal.jsonl', journal.replace('some result', 'some resulx'));
  const second = await serve(home);
  await second.until('t', { phase: 'blocked', blocked: [{ reason: 'damaged' }], actions: [{ action: 'delete' }] });
  expect((await second.post('/tasks/t/answer', { value: 1 })).status).toBe(409);
  await second.post('/tasks/other/answer', { value: 1 });
  await second.until('other', { phase: 'done' });
  home.write('state/t/journal.jsonl', journal);
  await second.until('t', { blocked: [{ reason: 'question' }] });
  home.remove('state/t/journal.jsonl');
  expect((await second.request('DELETE', '/tasks/t')).status).toBeLessThan(300);
  expect((await second.get('/tasks/t')).status).toBe(404);
});
