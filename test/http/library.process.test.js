import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { Fatal, TaskEnded, task } from '../../src/index.ts';
import { makeHome } from '../support/home.js';
import { approval, gate, greet, startDaemon } from './daemon.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const node = (args, cwd) =>
  new Promise((resolve) =>
    execFile(process.execPath, args, { cwd, timeout: 100_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );

describe('a handle', () => {
  test('gives the result, and the same id gives it again after a restart', async () => {
    const { daemon, home } = await startDaemon();
    expect(await (await daemon.start(greet, { name: 'Ada' }, { id: 'a' })).result()).toBe('Hello, Ada');
    await daemon.stop();
    await expect(daemon.start(greet, { name: 'Bo' })).rejects.toThrow(/stopped/);
    const again = await startDaemon({ home });
    expect(await (await again.daemon.start(greet, { name: 'Ada' }, { id: 'a' })).result()).toBe('Hello, Ada');
    expect((await again.get('/tasks')).body.tasks).toHaveLength(1);
  });

  test('waits for the result through a block', async () => {
    const { daemon } = await startDaemon();
    const handle = await daemon.start(approval);
    const result = handle.result();
    const { blocked } = await handle.wait();
    await daemon.task(handle.id).act('answer', { block: blocked[0].id, value: false });
    expect(await result).toBe(false);
  });

  test('throws when the task fails or is cancelled, the caller gives up, or the daemon stops', async () => {
    const doomed = task('doomed').step('it', () => Promise.reject(new Fatal('No use')));
    const { daemon } = await startDaemon({ tasks: [doomed, approval] });
    await expect((await daemon.start(doomed)).result()).rejects.toThrow(/failed at step it: No use/);
    const cancelled = await daemon.start(approval);
    await cancelled.act('cancel');
    await expect(cancelled.result()).rejects.toBeInstanceOf(TaskEnded);
    await expect(daemon.start(greet, { name: 'Ada' })).rejects.toThrow(/createDaemon\(\{ tasks/);
    await expect(daemon.task('nope').result()).rejects.toMatchObject({ status: 404 });

    const waiting = await daemon.start(approval);
    await expect(waiting.result({ signal: AbortSignal.timeout(1) })).rejects.toMatchObject({ name: 'TimeoutError' });
    await Promise.all([expect(waiting.result()).rejects.toThrow(/goes on at the next start/), daemon.stop()]);
  });

  test('has the types of the input and the result', async () => {
    const home = makeHome({
      'use.mts': `import { createDaemon, task, z } from ${JSON.stringify(`${root}dist/index.js`)};
        const size = task('size', { input: z.object({ text: z.string() }) }).step('it', ({ input }) => input.text.length);
        const daemon = await createDaemon({ tasks: [size] });
        export const right: number = await (await daemon.start(size, { text: 'a' })).result();
        await daemon.start(task('bare').step('it', () => 1));
        // @ts-expect-error
        export const wrong: string = await (await daemon.start(size, { text: 'a' })).result();
        // @ts-expect-error
        await daemon.start(size, { text: 1 });
        // @ts-expect-error
        await daemon.start(size);
        // @ts-expect-error
        await daemon.task('a').act('resolve', { happened: 'yes' });
        // @ts-expect-error
        daemon.engine;`,
    });
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node --typeRoots'.split(
      ' ',
    );
    const tsc = [`${root}node_modules/typescript/bin/tsc`, ...flags, `${root}node_modules/@types`, 'use.mts'];
    expect(await node(tsc, home.dir)).toMatchObject({ code: 0, stdout: '' });
  });
});

test('stop lets a running step finish, says so meanwhile, and answers those who wait', async () => {
  const { passed, open } = gate();
  const slow = task('slow')
    .step('first', () => passed)
    .step('second', () => 2);
  const api = await startDaemon({ tasks: [slow] });
  await api.daemon.start(slow, {}, { id: 'a' });
  await api.until('a', { running: ['first'] });
  const waiting = api.get('/tasks/a?wait=1h');
  const stopped = api.daemon.stop('1m');
  expect(await api.get('/health')).toMatchObject({ status: 503, body: { status: 'stopping' } });
  open();
  await stopped;
  expect(await waiting).toMatchObject({ status: 200, body: { next: 'second' } });
  expect(api.home.ledger('a').done).toMatchObject([{ step: 'first' }]);
  await expect(api.get('/health')).rejects.toThrow();
});

describe('a host program', () => {
  const host = (body, home = makeHome()) => {
    const program = `import { createDaemon, task } from ${JSON.stringify(`${root}dist/bundle/index.js`)};
      const stray = (name, go) => task(name).step('it', { retries: 0 }, () => new Promise(() => void go()));
      const tasks = [
        stray('rejects', () => Promise.reject(new Error('Stray rejection'))),
        stray('throws', () => setTimeout(() => { throw new Error('Stray throw'); })),
      ];
      const log = { debug() {}, info() {}, warn() {}, error() {} };
      const daemon = await createDaemon({ port: 0, tasks, log });
      const run = async (type) => console.log((await (await daemon.start(type)).wait()).error.message);
      ${body}`;
    home.write('host.mjs', program);
    return node(['host.mjs'], home.dir);
  };

  test("survives its steps' stray errors, and exits by itself after stop", async () => {
    const { code, stdout } = await host(`await run('rejects'); await run('throws'); await daemon.stop();
      const events = ['uncaughtException', 'uncaughtExceptionMonitor', 'unhandledRejection'];
      console.log('listeners', events.flatMap((event) => process.listeners(event)).length);`);
    expect(stdout).toMatch(/Stray rejection.*\n.*Stray throw.*\nlisteners 0/);
    expect(code).toBe(0);
  });

  test.each([
    ['throw', `setTimeout(() => { throw new Error('Its own'); })`],
    [
      'rejection',
      `process.on('unhandledRejection', run).off('unhandledRejection', run); Promise.reject(new Error('Its own'))`,
    ],
  ])('still dies of its own %s', async (_name, fault) => {
    const { code, stderr } = await host(
      `await run('throws'); await createDaemon({ home: 'second', port: 0, log }); ${fault}`,
    );
    expect(stderr).toContain('Its own');
    expect(code).toBe(1);
  });

  test('keeps its own handlers, and steps still fail', async () => {
    const { code, stdout } =
      await host(`process.on('unhandledRejection', (error) => console.log('heard', error.message));
      Promise.reject(new Error('Its own')); await run('rejects'); await daemon.stop();`);
    expect(stdout).toMatch(/^heard Its own$/m);
    expect(stdout).toMatch(/^(?!heard).*Stray rejection/m);
    expect(code).toBe(0);
  });

  test('runs TypeScript task files, and loads their compiler only at the first start', async () => {
    const home = makeHome({
      'tasks/a.js': `import { task } from 'stepledger'; export default task('a').step('it', () => 1);`,
      'tasks/b.ts': `import { task } from 'stepledger'; import { n } from './lib/n.ts'; export default task('b').step('it', () => n);`,
      'tasks/lib/n.ts': 'export const n: number = 2;',
    });
    const body = `console.log(await (await daemon.start('b')).result());
      const { cache } = (await import('node:module')).createRequire(import.meta.url);
      console.log(Object.keys(cache).filter((file) => file.includes('jiti/dist')).map((file) => file.split('/').pop()).join());
      await daemon.stop();`;
    expect((await host(body, home)).stdout).toBe('2\njiti.cjs,babel.cjs\n');
    expect((await host(body, home)).stdout).toBe('2\njiti.cjs\n');
  });

  test('loads no large package until it is used', async () => {
    const { stdout } = await host(`await fetch(daemon.url + '/tasks');
      const session = new (await import('node:inspector')).Session();
      session.connect();
      const loaded = new Set();
      session.on('Debugger.scriptParsed', ({ params }) => loaded.add(/.*node_modules\\/((@[^/]+\\/)?[^/]+)/.exec(params.url)?.[1] ?? (params.url.includes('/bundle/') && 'stepledger')));
      session.post('Debugger.enable');
      console.log(JSON.stringify([...loaded]));
      await daemon.stop();`);
    const large =
      /^(ai|ajv|jiti|pg|prom-client|nodemailer|mammoth|unpdf|markdown-it|@ai-sdk|@modelcontext.*|@opentelemetry)(\/|$)/;
    expect(JSON.parse(stdout)).toContain('stepledger');
    expect(JSON.parse(stdout).filter((name) => large.test(name))).toEqual([]);
  });
});
