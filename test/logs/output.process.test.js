import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { usePostgres } from '../postgres/set-up.js';
import { makeHome } from '../support/home.js';
import { freePort, lacksPostgres, sql } from '../support/postgres.js';
import { BIN, cli, client, launch, serve } from '../support/process.js';
import { allLines, texts } from './read.js';

const taskFile = (body) => `import { task } from 'stepledger';\n${body}`;
const CHATTY = taskFile(`export default task('job').step('work', { retries: 0 }, async ({ log, exec }) => {
  log.info('from log');
  console.log('from console', process.env.SHOP_KEY);
  console.error('from console.error');
  await exec('sh', ['-c', 'echo from a command; until [ -e go ]; do sleep 0.05; done; seq 40; echo "the disk is full" >&2; exit 3']);
});`);
const FILES = {
  'tasks/job.ts': CHATTY,
  '.env': 'SHOP_KEY=hunter2',
  'stepledger.config.json': { secrets: ['SHOP_KEY'] },
};
const count = (text, part) => text.split(part).length - 1;

test('run shows output as it comes, once; status and logs show it later, with no daemon', async () => {
  const home = makeHome(FILES);
  const run = launch(['run', 'job', '--id', 't'], { cwd: home.dir });
  await expect.poll(run.output).toContain('\nfrom a command\n');
  home.write('go', '');
  expect((await run.exited).code).toBe(1);
  for (const line of ['from log', 'from console [redacted]', 'from console.error'])
    expect(count(run.output(), line)).toBe(1);

  expect((await cli(home, ['status', 't'])).stdout).toMatch(
    /Last lines\n.*work \| the disk is full.*stepledger logs t/s,
  );
  const { lines } = JSON.parse((await cli(home, ['logs', 't', '--step', 'work', '--json'])).stdout);
  expect(lines.slice(0, 3).map(({ stream }) => stream)).toEqual(['log', 'stdout', 'stderr']);
  expect(texts(lines)).toContain('Error: sh exited with code 3');
});

test('logs -f follows a task across kill -9, and repeats no line', async () => {
  const home = makeHome(FILES);
  const first = await serve(home);
  await first.post('/tasks', { id: 't', type: 'job' });
  const follow = launch(['logs', 't', '-f'], { cwd: home.dir });
  await expect.poll(follow.output).toContain('work | from a command');
  expect(first.output()).toContain('from console [redacted]');
  await first.kill();
  home.write('go', '');
  await serve(home);
  const { code, stdout } = await follow.exited;
  expect([code, count(stdout, 'work | from log'), count(stdout, 'work (2) | from log')]).toEqual([0, 1, 1]);
  expect(stdout).toContain('the disk is full');
});

test('a reader who never drains the output freezes nothing, and learns what was dropped', async () => {
  const flood = `const LINE = 'x'.repeat(5000);
    export default task('job').step('run', ({ log }) => { for (let i = 0; i < 1000; i++) { log.info(LINE); console.log(LINE); } });`;
  const home = makeHome({ 'tasks/job.ts': taskFile(flood) });
  const port = await freePort();
  const child = spawn(process.execPath, [BIN, 'serve', '--home', home.dir, '--port', port], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const api = client(`http://127.0.0.1:${port}`);
  const flooded = async (id) => {
    await expect.poll(async () => (await api.post('/tasks', { id, type: 'job' })).status).toBe(201);
    await api.until(id, { phase: 'done' });
  };
  await flooded('a');
  expect(await allLines(api, 'a')).toHaveLength(2000);
  let read = '';
  child.stdout.on('data', (text) => (read += text));
  await expect.poll(() => /\d+ lines of output dropped/.test(read)).toBe(true);
  child.stdout.pause();
  await flooded('b');
  child.kill();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test("nothing that a task file prints reaches the output of mcp, or a command's result", async () => {
  const prints = `import { execFileSync } from 'node:child_process';
    const print = () => { console.log('console'); process.stdout.write('direct\\n'); execFileSync('echo', ['child'], { stdio: ['ignore', 1, 2] }); };
    print();
    export default task('job').step('print', print);`;
  const home = makeHome({ 'tasks/job.ts': taskFile(prints) });
  expect((await cli(home, ['start', 'job', '--id', 't'])).stdout).toBe('t\n');
  const mcp = launch(['mcp'], { cwd: home.dir });
  const call = async (id, name, given) => {
    mcp.child.stdin.write(
      `${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: given } })}\n`,
    );
    await expect.poll(mcp.output).toContain(`"id":${id}}`);
  };
  await call(1, 'get_task', { id: 't', wait: '30s' });
  await call(2, 'read_logs', { id: 't' });
  mcp.child.stdin.end();
  const replies = (await mcp.exited).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(texts(JSON.parse(replies[1].result.content[0].text).lines)).toEqual(['console', 'direct']);
});

test("a runner's death kills its commands at once, with all that they started", async () => {
  const script = 'trap "" TERM; sleep 60 & echo $! > pid; wait';
  const home = makeHome({
    'tasks/job.ts': taskFile(`export default task('job').step('run', ({ exec }) => exec('sh', ['-c', '${script}']));`),
  });
  const daemon = await serve(home);
  await daemon.post('/tasks', { id: 't', type: 'job' });
  await expect.poll(() => home.lines('pid')).toHaveLength(1);
  const state = () => {
    try {
      return readFileSync(`/proc/${home.lines('pid')[0]}/stat`, 'utf8').split(' ')[2];
    } catch {
      return 'gone';
    }
  };
  await expect.poll(state).toBe('S');
  await daemon.kill();
  await expect.poll(state).toMatch(/gone|Z/);
});

test("errors and schemas from the home's own packages work, and its aliases are pinned", async () => {
  const root = fileURLToPath(new URL('../..', import.meta.url));
  const home = makeHome({
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } } // with a comment',
    'lib/greeting.ts': "export { word as greeting } from '@lib/word';",
    'lib/word.ts': "export const word: string = 'hello';",
    'node_modules/shop/package.json': { name: 'shop', type: 'module', main: 'index.js' },
    'node_modules/shop/index.js': "export * from './errors.js'; export { z } from 'zod/v3';",
    'tasks/job.ts': taskFile(`import { greeting } from '@lib/greeting';
      import { Fatal, NotSent, RetryAfter, z } from 'shop';
      export default task('job', { isolate: true, input: z.object({ name: z.string() }) })
        .step('later', { backoff: '1h' }, ({ attempt }) => attempt > 1 || Promise.reject(new RetryAfter('1ms')))
        .step('send', { backoff: '1ms' }, ({ attempt, effect }) => effect('post', () => attempt > 1 || Promise.reject(new NotSent())))
        .step('end', { backoff: '1h' }, ({ input }) => { throw new Fatal(greeting + ' ' + input.name); });`),
  });
  for (const name of ['errors.js', 'duration.js'])
    cpSync(`${root}dist/base/${name}`, home.path(`node_modules/shop/${name}`));
  symlinkSync(`${root}node_modules/zod`, home.path('node_modules/zod'));
  const daemon = await serve(home);
  home.write('lib/word.ts', "export const word = 'changed';");
  expect((await daemon.post('/tasks', { type: 'job', input: {} })).status).toBe(400);
  await daemon.post('/tasks', { id: 't', type: 'job', input: { name: 'Ada' } });
  await daemon.until('t', { phase: 'failed', error: { step: 'end', message: 'hello Ada' } });
});

describe.skipIf(lacksPostgres())('on PostgreSQL', () => {
  const postgres = usePostgres();

  test('any daemon reads a log, which keeps both ends of a flood and goes with its task', async () => {
    const script = 'printf a; head -c 1 /dev/zero; echo b; seq -f %0999.0f 30000';
    const home = makeHome({
      'tasks/job.ts': taskFile(
        `export default task('job').step('run', ({ exec }) => exec('sh', ['-c', "${script}"], { tail: 1 }));`,
      ),
    });
    const url = await postgres.database();
    const first = await serve(home, { args: ['--database-url', url] });
    await first.post('/tasks', { id: 't', type: 'job' });
    await first.until('t', { phase: 'done' });
    await first.kill('SIGTERM');
    const second = await serve(home, { args: ['--database-url', url] });
    const lines = texts(await allLines(second, 't'));
    expect([lines[0], Number(lines[1]), Number(lines.at(-1))]).toEqual(['a\0b', 1, 30_000]);
    expect(lines.filter((text) => text.includes('left out'))).toHaveLength(1);
    expect(Math.round((lines.length * 1000) / 2 ** 20)).toBe(10);
    expect(texts((await second.get('/tasks/t/logs?last=true&limit=2')).body.lines)).toEqual(lines.slice(-2));
    await second.request('DELETE', '/tasks/t');
    expect(await sql(url, 'select part from stepledger.logs')).toEqual([]);
  });
});
