// What operators ask for, through a real daemon on each store.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { lacksPostgres, startPostgres } from '../support/postgres.js';
import { cli, serve } from '../support/process.js';

const TASKS = `import { task } from 'stepledger';
export default [
  task('quick').step('only', () => 'ran'),
  task('two').step('first', () => Math.random()).step('second', async ({ results, ask }) => [results.first, await ask('ok')]),
  task('spin').step('first', () => 1).step('spin', () => { for (;;); }),
];`;

describe.each(['folder', ...(lacksPostgres() ? [] : ['postgres'])])('on a %s', (store) => {
  let postgres;
  beforeAll(async () => {
    if (store === 'postgres') postgres = await startPostgres({ settings: { fsync: 'off' } });
  });
  afterAll(() => postgres?.remove());

  async function open() {
    const home = makeHome({ 'tasks/types.mjs': TASKS });
    const env = postgres && { STEPLEDGER_DATABASE_URL: await postgres.database() };
    const start = () => serve(home, { env, args: postgres ? ['--lease', '2s'] : [] });
    return { home, start, run: (...args) => cli(home, args, { env }) };
  }

  test('a delayed start and its tags outlive kill -9, and a deadline ends a step that spins', async () => {
    const { start, run } = await open();
    const first = await start();
    const startAt = new Date(Date.now() + 3000).toISOString();
    const flags = ['--start-at', startAt, '--tag', 'eu,夜间', '--tag', 'v1.2', '--goal', 'Load the Orders'];
    expect(await run('start', 'quick', '--id', 'late', ...flags)).toMatchObject({ code: 0 });
    await first.post('/tasks', { type: 'quick', id: 'other', goal: '"tags":["eu"] \0 orders', tags: ['eu-west'] });
    await first.kill();

    const api = await start();
    const ids = async (query) => (await api.get(`/tasks?${query}`)).body.tasks.map(({ id }) => id);
    const { done } = await api.until('late', { phase: 'done', tags: ['eu', '夜间', 'v1.2'] });
    expect(done[0].at >= startAt).toBe(true);
    expect(await ids('tag=eu')).toEqual(['late']);
    expect(await ids('tag=v1.2&tag=夜间')).toEqual(['late']);
    expect(await ids('tag=eu,eu-west')).toEqual([]);
    expect(await ids('search=orders')).toEqual(['other', 'late']);
    expect(await ids('search=ORDERS++lat+load')).toEqual(['late']);

    await api.post('/tasks', { type: 'spin', id: 'spin', deadline: '1s' });
    await api.until('spin', { phase: 'failed', error: { step: 'spin', message: expect.stringContaining('deadline') } });
  });

  test('a fork is made by the command, and goes on with its copies after kill -9', async () => {
    const { start, run } = await open();
    const first = await start();
    await first.post('/tasks', { type: 'two', id: 'source' });
    await first.until('source', { phase: 'blocked' });
    expect(await first.post('/tasks/source/fork', { step: 'second' })).toMatchObject({ status: 409 });
    await first.post('/tasks/source/answer', { value: 'yes' });
    const { result } = await first.until('source', { phase: 'done' });
    expect(await run('fork', 'sou', '--step', 'second', '--id', 'again')).toMatchObject({ code: 0, stdout: 'again\n' });
    await first.kill();

    const api = await start();
    await api.until('again', { phase: 'blocked', forkedFrom: 'source' });
    await api.post('/tasks/again/answer', { value: 'no' });
    await api.until('again', { phase: 'done', result: [result[0], 'no'] });
  });

  test('commands write and read files, run a schedule and act on many', async () => {
    const { start, run } = await open();
    const api = await start();
    expect(await run('files', 'put', 'a b/types.txt', 'tasks/types.mjs')).toMatchObject({ code: 0 });
    expect(await run('files', 'get', 'a b/types.txt')).toMatchObject({ code: 0, stdout: TASKS });
    expect(await run('files', 'delete', 'a b/types.txt', '--if-match', 'abc')).toMatchObject({ code: 1 });
    await api.request('PUT', '/schedules/yearly', { cron: '0 0 1 1 *', task: { type: 'two' } });
    const id = (await run('schedule', 'run', 'yearly')).stdout.trim();
    expect(await run('bulk', 'cancel', '--schedule', 'yearly')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 changed'),
    });
    expect(await api.task(id)).toMatchObject({ phase: 'cancelled' });
  });
});
