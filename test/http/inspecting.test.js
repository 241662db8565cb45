// What a person needs in order to understand one task.
import { expect, test } from 'vitest';
import { Fatal, task } from '../../src/index.ts';
import { expectProblem, gate, startDaemon } from './daemon.js';

test('steps are found by words, state and name, across pages, and every failure is named', async () => {
  const rows = task('t').each(
    'row',
    { over: () => Array.from({ length: 30 }, (_, n) => n), key: String, concurrency: 30, summary: (n) => `Order ${n}` },
    ({ item }) => (item % 10 === 7 ? Promise.reject(new Fatal(`No STOCK for ${item}`)) : item),
  );
  const api = await startDaemon({ tasks: [rows] });
  const { failures } = await api.run('t', 't');
  expect(failures).toEqual([7, 17, 27].map((n) => ({ step: `row[${n}]`, message: `No STOCK for ${n}` })));
  expect((await api.get('/tasks/t', { accept: 'text/markdown' })).text).toMatch(/Also failed: .*row\[17].*row\[27]/);

  const find = async (query) => (await api.get(`/tasks/t/steps?${query}`)).body;
  const names = async (query) => (await find(query)).steps.map(({ step }) => step);
  expect(await names('search=stock 27')).toEqual(['row[27]']);
  expect(await names('search=order 29')).toEqual(['row[29]']);
  expect(await names('step=row[2]')).toEqual(['row[2]']);
  expect(await names('status=done,pending&search=7')).toEqual([]);
  const first = await find('status=failed&limit=2');
  expect(first.total).toBe(3);
  expect(await names(`status=failed&cursor=${first.cursor}`)).toEqual(['row[27]']);
  expectProblem(await api.get('/tasks/t/steps?status=broken'), 400, /status/);
});

test('an unknown effect says what it was sending and when, masked, until it is resolved', async () => {
  const lost = () => Promise.reject(new Error('The line went dead'));
  const payloads = {
    json: { payload: { to: 'ana', key: 'hunter2hunter2' } },
    long: { payload: 'x'.repeat(100_000) },
    chosen: { payload: 'card 4242', shown: 'A refund' },
  };
  const sends = task('t').each('send', { over: () => Object.keys(payloads), concurrency: 3 }, ({ item, effect }) =>
    effect('post', lost, payloads[item]),
  );
  const files = { '.env': 'INSPECTED_KEY=hunter2hunter2', 'stepledger.config.json': { secrets: ['INSPECTED_KEY'] } };
  const api = await startDaemon({ tasks: [sends], files });
  const { createdAt } = await api.run('t', 't');
  const effectOf = async (item) => (await api.get(`/tasks/t/steps?step=send[${item}]`)).body.steps[0].effects[0];

  const effect = await effectOf('json');
  expect(effect).toMatchObject({ status: 'unknown', key: expect.stringMatching(/\w{16}/) });
  expect(JSON.parse(effect.shown)).toEqual({ to: 'ana', key: '[redacted]' });
  expect(effect.at >= createdAt).toBe(true);
  expect((await effectOf('long')).shown).toHaveLength(4000);
  expect((await effectOf('chosen')).shown).toBe('A refund');
  expect(api.home.read('state/t/journal.jsonl')).not.toMatch(/hunter2|card 4242/);

  await api.post('/tasks/t/resolve', { step: 'send[json]', happened: true });
  expect(await effectOf('json')).toEqual({
    name: 'post',
    key: effect.key,
    at: effect.at,
    status: 'done',
    result: null,
  });
});

test('an edit is listed until a redo writes over it, and its copy can then be read', async () => {
  const api = await startDaemon();
  await api.run('t', 'greet', { name: 'Ana' });
  const edits = async (query = '') => (await api.get(`/tasks/t/edits${query}`)).body.edits;
  expect(await edits()).toEqual([]);
  expect((await api.get('/tasks/t/kept')).body.files).toEqual([]);

  await api.request('PUT', '/tasks/t/files/hello.txt', 'Dear Ana');
  expect(await edits('?step=write')).toEqual([{ file: 'out/t/hello.txt', step: 'write' }]);
  expect([await edits('?step=word'), await edits('?file=out/t/other.txt')]).toEqual([[], []]);

  await api.post('/tasks/t/redo', { step: 'write' });
  await api.until('t', { phase: 'done' });
  expect(await edits()).toEqual([]);
  const [{ path }] = (await api.get('/tasks/t/kept')).body.files;
  expect((await api.get(`/tasks/t/kept/${path}`)).text).toBe('Dear Ana');
  expectProblem(await api.get('/tasks/t/kept/..%2Fjournal.jsonl'), 404, /no file/);
  expectProblem(await api.get('/tasks/nobody/kept'), 404, /nobody/);
});

test.each([
  ['before', '50ms'],
  ['after', '1500ms'],
])('a step that hangs %s a pause keeps its task stalled until it ends', async (when, stallAfter) => {
  const { passed, open } = gate();
  const hangs = task('t')
    .step('hang', () => passed)
    .step('next', () => 1);
  const api = await startDaemon({ tasks: [hangs] });
  await api.post('/tasks', { type: 't', id: 't', stallAfter });
  await api.until('t', when === 'before' ? { health: 'stalled' } : { running: ['hang'] });
  const { body } = await api.post('/tasks/t/pause');
  if (when === 'before') expect(body).toMatchObject({ phase: 'paused', health: 'stalled' });
  await api.until('t', { phase: 'paused', health: 'stalled', running: ['hang'] });
  await expect.poll(async () => (await api.get('/tasks?attention=true')).body.tasks).toHaveLength(1);
  open();
  await api.until('t', { phase: 'paused', health: 'ok', next: 'next' });
});
