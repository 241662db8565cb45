import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { task, z } from '../../src/index.ts';
import { expectProblem, gate, rawRequest, startDaemon } from './daemon.js';

const ids = (reply) => reply.body.tasks.map(({ id }) => id);
const ada = { type: 'greet', input: { name: 'Ada' } };

describe('starting and reading', () => {
  test('a task runs to its result, and its steps and history can be paged', async () => {
    const api = await startDaemon();
    const made = await api.post('/tasks', { ...ada, id: 'a' });
    expect([made.status, made.headers.get('location')]).toEqual([201, '/tasks/a']);
    expect((await api.get('/tasks/a?wait=60s')).body).toMatchObject({ phase: 'done', result: 'Hello, Ada' });

    const first = (await api.get('/tasks/a/steps?limit=1')).body;
    const second = (await api.get(`/tasks/a/steps?limit=1&cursor=${encodeURIComponent(first.cursor)}`)).body;
    expect([...first.steps, ...second.steps].map(({ step }) => step)).toEqual(['word', 'write']);
    expect(second.cursor).toBeNull();
    const { history } = (await api.get('/tasks/a/history')).body;
    expect(history.length).toBeGreaterThan(2);
    expect((await api.get('/tasks/a/history?reverse=true')).body.history).toEqual(history.toReversed());
  });

  test.each([
    ['id', { id: 'a' }, {}],
    ['Idempotency-Key', {}, { 'idempotency-key': 'order 7' }],
  ])('the same %s makes one task, and with another body is refused', async (_name, fields, headers) => {
    const api = await startDaemon();
    const replies = await Promise.all([1, 2, 3].map(() => api.post('/tasks', { ...ada, ...fields }, headers)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    expectProblem(await api.post('/tasks', { ...ada, ...fields, input: { name: 'Bo' } }, headers), 409, /./);
    expect(ids(await api.get('/tasks'))).toEqual([replies[0].body.id]);
  });

  test('a list is filtered, searched and paged', async () => {
    const api = await startDaemon();
    await api.run('a1', 'greet', { name: 'Ada' });
    await api.run('a2', 'greet', { name: 'Bo' });
    await api.run('b1', 'approval');
    const list = async (query) => ids(await api.get(`/tasks?${query}`));
    expect(await list('phase=&type=&attention=false')).toEqual(['b1', 'a2', 'a1']);
    expect(await list('phase=blocked,failed')).toEqual(['b1']);
    expect(await list('phase=blocked&phase=done&type=greet')).toEqual(['a2', 'a1']);
    expect(await list('attention=true')).toEqual(['b1']);
    expect(await list('search=ADA')).toEqual(['a1']);
    expect(await list('prefix=a')).toEqual(['a2', 'a1']);
    expect(await list('parent=a1')).toEqual([]);
    const { cursor } = (await api.get('/tasks?limit=2')).body;
    expect(await list(`cursor=${encodeURIComponent(cursor)}`)).toEqual(['a1']);
  });

  test('a wait that runs out replies with the task as it is', async () => {
    const { passed } = gate();
    const api = await startDaemon({ tasks: [task('slow').step('hold', () => passed)] });
    await api.post('/tasks', { type: 'slow', id: 'a' });
    await api.until('a', { phase: 'working' });
    expect(await api.get('/tasks/a?wait=20ms')).toMatchObject({ status: 200, body: { phase: 'working' } });
  });

  test('the types are listed with the schema of their input', async () => {
    const { types } = (await (await startDaemon()).get('/task-types')).body;
    expect(types.map(({ name }) => name)).toEqual(expect.arrayContaining(['weekly-report', 'agent', 'checklist']));
    expect(types.find(({ name }) => name === 'greet').input).toMatchObject({ required: ['name'] });
  });
});

describe('acting', () => {
  test('an answer is checked, and the history says who gave it', async () => {
    const api = await startDaemon();
    await api.run('a', 'approval');
    expectProblem(await api.post('/tasks/a/answer', { step: 'approve', value: 'yes' }), 400, /boolean/);
    expectProblem(await api.request('DELETE', '/tasks/a'), 409, /blocked/);
    await api.post('/tasks/a/answer', { step: 'approve', value: true, by: 'Mo', note: 'Reads well' });
    await api.until('a', { phase: 'done', result: true });
    const { history } = (await api.get('/tasks/a/history')).body;
    expect(history).toContainEqual(expect.objectContaining({ action: 'answer', by: 'Mo', note: 'Reads well' }));
    expect(expectProblem(await api.post('/tasks/a/pause'), 409, /done/).actions).toContain('refresh');
  });

  test.each([[{ by: 'a field of the event' }], [[1, 2]], [null], [0], [false]])('an event may be %j', async (value) => {
    const api = await startDaemon();
    await api.run('a', 'listener');
    await api.post('/tasks/a/events/paid?by=bank', JSON.stringify(value));
    expect((await api.until('a', { phase: 'done' })).result).toEqual(value);
    expect((await api.get('/tasks/a/history')).body.history).toContainEqual(expect.objectContaining({ by: 'bank' }));
  });

  test('an audit names stale steps and changes nothing; refresh redoes them; DELETE leaves the files', async () => {
    const api = await startDaemon();
    await api.run('a', 'greet', { name: 'Ada' });
    api.home.remove('out/a/hello.txt');
    expect((await api.get('/tasks/a/audit')).body.stale).toMatchObject([{ step: 'write' }]);
    expect(api.home.has('out/a/hello.txt')).toBe(false);
    await api.post('/tasks/a/refresh');
    await api.until('a', { phase: 'done' });
    expect((await api.request('DELETE', '/tasks/a')).status).toBe(204);
    expectProblem(await api.get('/tasks/a'), 404, /a/);
    expect((await api.get('/tasks/a/files/hello.txt')).text).toBe('Hello, Ada');
  });

  test('a schedule is made, replaced, listed and deleted, and a bad one is refused', async () => {
    const api = await startDaemon();
    const put = (body) => api.request('PUT', '/schedules/morning', { cron: '0 9 1 1 *', task: ada, ...body });
    expectProblem(await put({ cron: 'often' }), 400, /cron/);
    expectProblem(await put({ task: { type: 'greet' } }), 400, /name/);
    expect(await put({})).toMatchObject({
      status: 201,
      body: { upcoming: expect.arrayContaining([expect.any(String)]) },
    });
    expect(await put({ paused: true })).toMatchObject({ status: 200, body: { paused: true } });
    expect((await api.get('/schedules')).body).toMatchObject({ schedules: [{ name: 'morning' }], cursor: null });
    expect((await api.request('DELETE', '/schedules/morning')).status).toBe(204);
    expectProblem(await api.get('/schedules/morning'), 404, /morning/);
  });
});

describe('the brief', () => {
  const markdown = { accept: 'text/markdown' };

  test('has the goal, the evidence, the block, the next step and a command', async () => {
    const post = task('post', { goal: 'Publish the notes' })
      .step('draft', ({ writeFile }) => writeFile('out/notes.md', 'Notes'))
      .step('approve', ({ ask }) => ask('ok', { who: 'editor', what: 'Publish them?', answer: z.boolean() }));
    const api = await startDaemon({ tasks: [post] });
    const [block] = (await api.run('a', 'post')).blocked;
    const { text, headers } = await api.get('/tasks/a', markdown);
    expect(headers.get('content-type')).toContain('text/markdown');
    for (const part of ['Publish the notes', 'out/notes.md', 'editor', 'Publish them?', block.until, block.how]) {
      expect(text).toContain(part);
    }
    expect(text).toContain('Next: `approve`');
    expect((await api.get('/tasks/a', { accept: 'application/json, text/markdown;q=0.5' })).body.id).toBe('a');
  });

  test("keeps a task's text as text", async () => {
    const text = '<i>x</i> *y* [z](http://localhost/)\n## Heading\n```\n\u001b[2J';
    const odd = task('odd', { goal: text })
      .each('read', { over: () => [text], summary: text }, () => null)
      .step('`ask`', ({ ask }) => ask('ok', { who: 'a <i>b</i>', what: text }));
    const api = await startDaemon({ tasks: [odd] });
    await api.run('a', 'odd');
    const brief = (await api.get('/tasks/a', markdown)).text;
    const html = new MarkdownIt({ html: true }).render(brief);
    expect(html).toContain('Goal: &lt;i&gt;x&lt;/i&gt; *y* [z](http://localhost/) ## Heading');
    expect(html).not.toMatch(/<i>|<em>|<a |<h2>Heading/);
    expect(brief).not.toContain('\u001b');
  });

  test('stays short for a long task', async () => {
    const many = task('many').each('item', { over: () => Array.from({ length: 150 }, (_, n) => n) }, () => 'x');
    const api = await startDaemon({ tasks: [many] });
    await api.run('a', 'many');
    const { text } = await api.get('/tasks/a', markdown);
    expect(text).toContain('140 before these');
    expect(text.split('\n').length).toBeLessThan(40);
  });
});

describe('bad requests', () => {
  const nested = (levels) => `${'['.repeat(levels)}${']'.repeat(levels)}`;

  test('each names its cause and a remedy, and makes nothing', async () => {
    const api = await startDaemon();
    const posts = [
      ['{"type":', 400, /not valid JSON/],
      ['', 400, /type/],
      ['null', 400, /object/],
      [{ type: 'gret' }, 400, /gret/],
      [{ type: 'greet', input: { name: 5 } }, 400, /input\.name/],
      [{ ...ada, id: '../up' }, 400, /id: Use 1 to 80/],
      [{ ...ada, stallAfter: 'soon' }, 400, /stallAfter/],
      [{ ...ada, prority: 1 }, 400, /prority/],
      ['{"type":"greet","input":{"n":1e999}}', 400, /input\.n/],
      [`{"input":${nested(64)}}`, 400, /64 levels/],
      [nested(400_000), 400, /64 levels/],
      [{ ...ada, goal: 'x'.repeat(1 << 20) }, 413, /1 MiB/],
      ...Array(3).fill(['x'.repeat(20 << 20), 413, /1 MiB/]),
    ];
    for (const [body, status, detail] of posts) expectProblem(await api.post('/tasks', body), status, detail);
    const gets = [
      ['/tasks?phase=finished', 400, /phase/],
      ['/tasks?phse=done', 400, /phse/],
      ['/tasks?limit=0', 400, /limit/],
      ['/tasks?limit=lots', 400, /limit/],
      ['/tasks?cursor=made-up', 400, /cursor/],
      ['/tasks/a?wait=30', 400, /wait.*30s/],
      [`/tasks/${'a'.repeat(200)}`, 400, /id: Use 1 to 80/],
      ['/tasks/%ff', 400, /escape/],
      [`/tasks/${'a'.repeat(20_000)}`, 431, /16 KiB/],
      ...['', '/steps', '/history', '/stream', '/audit', '/files'].map((rest) => [`/tasks/nope${rest}`, 404, /nope/]),
      ['/task', 404, /no route/],
      ['/tasks/a/cancel', 405, /GET/],
    ];
    for (const [path, status, detail] of gets) expectProblem(await api.get(path), status, detail);
    expect(expectProblem(await api.post('/tasks/a/aprove'), 404, /aprove/).remedy).toContain('answer');
    expectProblem(await api.post('/tasks', ada, { 'idempotency-key': 'k'.repeat(256) }), 400, /idempotency-key/);
    const latin1 = Buffer.from('{"type":"é"}', 'latin1');
    expectProblem(await rawRequest(api.url, '/tasks', { method: 'POST', body: latin1 }), 400, /utf-8/);
    expect(ids(await api.get('/tasks'))).toEqual([]);
  });

  test('a body is JSON whatever its content type says, up to 64 levels', async () => {
    const api = await startDaemon();
    const body = `\uFEFF{"type":"greet","input":{"name":"Ada","deep":${nested(62)}}}`;
    for (const type of ['application/x-www-form-urlencoded', 'text/plain', 'not a type', undefined]) {
      const headers = type && { 'content-type': type };
      expect(await rawRequest(api.url, '/tasks', { method: 'POST', headers, body })).toMatchObject({ status: 201 });
    }
  });

  test('on a full disk, a write gets 503 and health says why, until there is room', async () => {
    let full = false;
    const write = (fd, bytes) => {
      if (full) throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
      return realDisk.write(fd, bytes);
    };
    const { passed, open } = gate();
    const api = await startDaemon({ disk: { ...realDisk, write }, tasks: [task('slow').step('hold', () => passed)] });
    await api.post('/tasks', { type: 'slow', id: 'a' });
    await api.until('a', { running: ['hold'] });
    full = true;
    const refused = await api.post('/tasks', { type: 'slow', id: 'b' });
    expectProblem(refused, 503, /space|full/);
    expect(refused.headers.get('retry-after')).toBe('2');
    open();
    const degraded = { status: 503, body: { status: 'degraded', fault: expect.stringMatching(/space|full/) } };
    await expect.poll(() => api.get('/health')).toMatchObject(degraded);
    full = false;
    await api.until('a', { phase: 'done' });
    await expect.poll(() => api.get('/health')).toMatchObject({ status: 200, body: { status: 'ok' } });
    expect(ids(await api.get('/tasks'))).toEqual(['a']);
  });
});
