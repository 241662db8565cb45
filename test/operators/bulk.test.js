import { expect, test } from 'vitest';
import { task } from '../../src/index.ts';
import { approval, expectProblem, gate, greet, startDaemon } from '../http/daemon.js';

test('a bulk action changes what matches, names what refused, and a dry run changes nothing', async () => {
  const api = await startDaemon();
  const made = { a: ['eu'], b: ['eu'], c: ['us'] };
  for (const [id, tags] of Object.entries(made)) await api.post('/tasks', { id, type: 'approval', tags });
  await api.post('/tasks', { id: 'd', type: 'greet', input: { name: 'Ann' }, tags: ['eu'] });
  await api.until('d', { phase: 'done' });
  const bulk = async (action, body) => (await api.post(`/bulk/${action}`, body)).body;
  const filter = { tag: 'eu' };

  expect(await bulk('pause', { filter, dryRun: true })).toEqual({
    matched: 3,
    changed: 0,
    refused: [],
    ids: ['a', 'b', 'd'],
  });
  expectProblem(await api.post('/bulk/cancel', { filter, atMost: 2 }), 409, /3 tasks match/);
  const refused = [{ id: 'd', status: 409, detail: expect.stringContaining('is done') }];
  expect(await bulk('pause', { filter, atMost: 3 })).toEqual({ matched: 3, changed: 2, refused });
  expect(await bulk('resume', { filter: { phase: 'paused' } })).toEqual({ matched: 2, changed: 2, refused: [] });
  expect(await bulk('cancel', { filter: { ...filter, type: 'approval' }, by: 'ops' })).toMatchObject({ changed: 2 });
  expect((await api.get('/tasks/a/history')).body.history).toContainEqual(expect.objectContaining({ by: 'ops' }));
  expect(await bulk('delete', { filter: { phase: ['cancelled', 'done'] } })).toMatchObject({ changed: 3 });
  expect((await api.get('/tasks')).body.tasks).toMatchObject([{ id: 'c' }]);
});

test('a filter that is empty, or has an empty or unknown part, is refused', async () => {
  const api = await startDaemon();
  await api.run('a', 'approval');
  const empty = [undefined, {}, { search: ' ' }, { prefix: '' }, { phase: [] }, { tag: '' }, { attention: false }];
  for (const filter of [...empty, { type: '', phase: 'blocked' }, { phse: 'failed' }]) {
    expectProblem(await api.post('/bulk/cancel', { filter }), 400, /filter/);
  }
  expectProblem(await api.post('/bulk/redo', { filter: { type: 'approval' } }), 400, /action/);
  expect(await api.task('a')).toMatchObject({ phase: 'blocked' });
});

test('cancelling all lets no queued task start, and takes parents with their children', async () => {
  const started = [];
  const { passed } = gate();
  const slow = task('slow', { concurrency: 1 }).step('work', ({ id }) => started.push(id) && passed);
  const parent = task('parent').step('call', ({ child }) => child('one', approval));
  const api = await startDaemon({ tasks: [slow, parent, approval] });
  for (let count = 0; count < 20; count++) await api.post('/tasks', { id: `s${count}`, type: 'slow' });
  await api.post('/tasks', { id: 'p', type: 'parent' });
  await api.until('p', { phase: 'waiting' });
  const { body } = await api.post('/bulk/cancel', { filter: { phase: 'queued,working,waiting,blocked' } });
  expect(body).toEqual({ matched: 22, changed: 22, refused: [] });
  expect(started).toEqual(['s0']);
});

test('a paused schedule runs now, once for a key, and a stale If-Match changes nothing', async () => {
  const api = await startDaemon({ tasks: [greet] });
  const schedule = {
    cron: '0 0 1 1 *',
    paused: true,
    task: { type: 'greet', input: { name: 'Ann' }, tags: ['yearly'] },
  };
  const put = (body, headers) => api.request('PUT', '/schedules/yearly', body, headers);
  expectProblem(await put(schedule, { 'if-match': '*' }), 412, /does not exist/);
  const etag = (await put(schedule)).headers.get('etag');
  const run = () => api.post('/schedules/yearly/run', undefined, { 'idempotency-key': 'k' });
  const first = await run();
  expect(first).toMatchObject({ status: 201, body: { schedule: 'yearly', tags: ['yearly'] } });
  expect(await run()).toMatchObject({ status: 200, body: { id: first.body.id } });
  await api.until(first.body.id, { result: 'Hello, Ann' });
  expectProblem(await api.post('/schedules/none/run'), 404, /no schedule/);

  const read = await api.get('/schedules/yearly');
  expect([read.headers.get('etag'), read.body.runs.length]).toEqual([etag, 1]);
  const racing = ['1 0 1 1 *', '2 0 1 1 *'].map((cron) => put({ ...schedule, cron }, { 'if-match': etag }));
  expect((await Promise.all(racing)).map(({ status }) => status).sort()).toEqual([200, 412]);
  expectProblem(await api.request('DELETE', '/schedules/yearly', undefined, { 'if-match': etag }), 412, /has changed/);
});
