import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectProblem, rawRequest, startDaemon } from '../http/daemon.js';

async function open(files) {
  const api = await startDaemon({ files });
  const send = (method) => (path, body, headers) => rawRequest(api.url, path, { method, body, headers });
  return { ...api, put: send('PUT'), remove: send('DELETE'), at: (path) => join(api.home.dir, path) };
}

test('any bytes are written, listed, served in a sandbox and deleted', async () => {
  const { put, remove, get, at, url } = await open();
  const bytes = Buffer.from([0, 255, 13, 10, 123]);
  const path = `/materials/${encodeURIComponent('周报 1')}/a.html`;
  expect(await put(path, bytes, { 'content-type': 'application/json' })).toMatchObject({ status: 201 });
  expect(await put('/materials/empty')).toMatchObject({ status: 201 });
  expect((await get('/materials')).body.files).toMatchObject([
    { path: 'empty', size: 0 },
    { path: '周报 1/a.html', size: 5 },
  ]);
  const reply = await fetch(url + path);
  expect(Buffer.from(await reply.arrayBuffer())).toEqual(bytes);
  expect(reply.headers.get('content-security-policy')).toMatch(/^sandbox/);

  chmodSync(at('materials/empty'), 0o700);
  expect(await put('/materials/empty', 'x')).toMatchObject({ status: 200 });
  expect(statSync(at('materials/empty')).mode & 0o777).toBe(0o700);
  expect(await remove(path)).toMatchObject({ status: 204 });
  expectProblem(await remove(path), 404, /no file/);
});

test('of writers that read the same version, one wins', async () => {
  const { put, remove, get, at } = await open({ 'materials/a.md': 'v0' });
  const headers = { 'if-match': (await get('/materials/a.md')).headers.get('etag') };
  const replies = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => put('/materials/a.md', `v${n}`, headers)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 412, 412, 412, 412, 412]);
  const winner = replies.findIndex(({ status }) => status === 200);
  expect(readFileSync(at('materials/a.md'), 'utf8')).toBe(`v${winner + 1}`);
  expect((await get('/materials/a.md')).headers.get('etag')).toBe(replies[winner].headers.get('etag'));
  expectProblem(await remove('/materials/a.md', undefined, headers), 412, /has changed/);
  expectProblem(await put('/materials/a.md', 'x', { 'if-none-match': '*' }), 412, /exists/);
  expectProblem(await put('/materials/new/b.md', 'x', headers), 412, /does not exist/);
  expect(readdirSync(at('materials'))).toEqual(['a.md']);
});

test('nothing outside the folder is read, written or deleted', async () => {
  const { put, remove, get, at, run } = await open({ 'other/kept.txt': 'kept', 'materials/dir/a.md': 'a' });
  symlinkSync(at('other'), at('materials/link'));
  symlinkSync(at('other/new.txt'), at('materials/dangling'));
  const outside = ['../other/kept.txt', '..%2Fother%2Fkept.txt', encodeURIComponent(at('other/kept.txt')), 'a%00b'];
  for (const path of [...outside, 'link/kept.txt', 'link/new.txt', 'dangling', 'x'.repeat(256)]) {
    expectProblem(await put(`/materials/${path}`, 'lost'), 400, /path|outside/);
    expectProblem(await remove(`/materials/${path}`), 400, /path|outside/);
  }
  expectProblem(await get('/materials/link/kept.txt'), 404, /no file/);
  expectProblem(await put('/materials/dir', 'x'), 409, /is a folder/);
  expectProblem(await put('/materials/dir/a.md/b', 'x'), 409, /a file stands/);
  await run('t', 'approval');
  mkdirSync(at('out'), { recursive: true });
  symlinkSync(at('other'), at('out/t'));
  expectProblem(await put('/tasks/t/files/kept.txt', 'lost'), 409, /is a link/);
  expect([readdirSync(at('other')), readFileSync(at('other/kept.txt'), 'utf8')]).toEqual([['kept.txt'], 'kept']);
});

test('a task’s file takes up to 50 MiB, and only if there is such a task', async () => {
  const { put, at, run } = await open();
  expectProblem(await put('/tasks/t/files/big', 'x'), 404, /no task/);
  await run('t', 'approval');
  const most = 50 * 2 ** 20;
  const over = { 'content-length': String(most + 1) };
  expectProblem(await put('/tasks/t/files/big', undefined, over), 413, /50 MiB/);
  expect(existsSync(at('out/t/big'))).toBe(false);
  expect(await put('/tasks/t/files/big', Buffer.alloc(most))).toMatchObject({ status: 201 });
  expect(statSync(at('out/t/big')).size).toBe(most);
});

test('an agent edits a file, forks a task and acts on many, through MCP', async () => {
  const { post, run } = await open({ 'materials/long.txt': 'x'.repeat(70_000), 'materials/empty': '' });
  async function call(name, given) {
    const { body } = await post('/mcp', {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: given },
    });
    const [{ text }] = body.result.content;
    return body.result.isError ? { error: text } : JSON.parse(text);
  }
  await run('t', 'greet', { name: 'Ann' });
  const file = { id: 't', path: 'hello.txt' };
  const { text, etag } = await call('read_file', file);
  expect(text).toBe('Hello, Ann');
  expect(await call('write_file', { ...file, text: '"你好"', ifMatch: etag })).toMatchObject({ size: 8 });
  expect(await call('write_file', { ...file, text: 'late', ifMatch: etag })).toEqual({
    error: expect.stringContaining('stale'),
  });
  expect(await call('write_file', { path: '../schedules/x', text: '{}' })).toHaveProperty('error');
  const { next } = await call('read_file', { path: 'long.txt' });
  expect(await call('read_file', { path: 'long.txt', offset: next })).toMatchObject({
    text: 'x'.repeat(4464),
    next: null,
  });
  expect(await call('read_file', { path: 'empty' })).toMatchObject({ text: '' });
  expect((await call('list_files', {})).files).toHaveLength(2);
  expect(await call('fork_task', { id: 't', step: 'write', newId: 'f' })).toMatchObject({ id: 'f', forkedFrom: 't' });
  expect(await call('bulk', { action: 'delete', filter: { prefix: 't' } })).toMatchObject({ changed: 1 });
});
