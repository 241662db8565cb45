import { symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../src/base/log.ts';
import { Access, tokenFor } from '../../src/http/access.ts';
import { takePort } from '../../src/http/port.ts';
import { createHandler } from '../../src/http/server.ts';
import { makeHome } from '../support/home.js';
import { client } from '../support/process.js';
import { expectProblem, rawRequest, startDaemon } from './daemon.js';

const token = 'a-token-for-tests';

describe('the token', () => {
  test('is demanded by every route but /health, the page, and those that have a secret of their own', async () => {
    const api = await startDaemon({ token });
    const { paths } = (await api.get('/openapi.json')).body;
    const open = [];
    for (const [path, methods] of Object.entries(paths)) {
      for (const method of Object.keys(methods).filter((one) => methods[one]['x-needs'] !== 'own-secret')) {
        const { status } = await client(api.url).request(method.toUpperCase(), path.replace(/\{\w+\}/g, 'a'));
        if (status !== 401) open.push(path);
      }
    }
    expect(open.sort()).toEqual(['/', '/health']);
    const wrong = await client(api.url, `${token}x`).get('/tasks');
    expectProblem(wrong, 401, /wrong/);
    expect(wrong.headers.get('www-authenticate')).toBe('Bearer');
    expect(wrong.text).not.toContain(token);
  });

  test('is needed to learn more of health than the status', async () => {
    const api = await startDaemon({ token });
    expect((await client(api.url).get('/health')).body).toEqual({ status: 'ok' });
    const { body, text } = await api.get('/health');
    expect(body).toMatchObject({ status: 'ok', store: 'folder', daemons: [{ pid: process.pid, url: api.url }] });
    expect(text).not.toContain(token);
  });

  test('is needed for any address but loopback', () => {
    for (const host of ['127.0.0.1', '127.0.0.2', 'localhost', '::1']) expect(tokenFor(host, '')).toBeUndefined();
    for (const host of ['0.0.0.0', '::', '', '127.0.0.1.example']) {
      expect(() => tokenFor(host, ' ')).toThrow(/STEPLEDGER_TOKEN/);
      expect(tokenFor(host, `${token}\n`)).toBe(token);
    }
    expect(() => tokenFor('127.0.0.1', '密码')).toThrow(/header cannot carry/);
  });
});

describe('Origin and Host', () => {
  test.each([[undefined], [token]])('a foreign Origin gets 403 and makes nothing (token: %s)', async (token) => {
    const api = await startDaemon({ token });
    for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1', `${api.url}.example`]) {
      expectProblem(await api.post('/tasks', { type: 'approval' }, { origin }), 403, /Origin/);
    }
    expect(await api.get('/tasks', { origin: api.url })).toMatchObject({ status: 200, body: { tasks: [] } });
  });

  test('a foreign Host gets 403 without a token, and passes with one, as behind a proxy', async () => {
    const bare = await startDaemon();
    for (const host of ['other.example', '127.0.0.1.example:7420', 'localhost.example']) {
      expectProblem(await rawRequest(bare.url, '/health', { headers: { host } }), 403, /Host/);
    }
    for (const host of ['localhost:9000', '[::1]:7420']) {
      expect((await rawRequest(bare.url, '/tasks', { headers: { host } })).status).toBe(200);
    }
    const guarded = await startDaemon({ token });
    const headers = { host: 'tasks.example', origin: 'https://tasks.example', authorization: `bearer ${token}` };
    expect((await rawRequest(guarded.url, '/tasks', { headers })).status).toBe(200);
  });
});

describe('files', () => {
  test('are listed in pages and sent by any name, whole or in part', async () => {
    const names = ['.hidden', '100% #1?.txt', 'a-b.txt', 'a/b.txt', 'a/c/d.txt', 'hello.txt', '周报.md'];
    const api = await startDaemon({ files: Object.fromEntries(names.map((name) => [`out/a/${name}`, name])) });
    const listed = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await api.get(`/tasks/a/files?limit=2&cursor=${encodeURIComponent(cursor)}`);
      listed.push(...body.files.map(({ path }) => path));
      cursor = body.cursor;
    }
    expect(listed).toEqual(names);
    for (const name of names) {
      expect((await api.get(`/tasks/a/files/${name.split('/').map(encodeURIComponent).join('/')}`)).text).toBe(name);
    }
    expect((await api.get('/tasks/a/files/a/c/')).body.files).toMatchObject([{ path: 'a/c/d.txt', size: 9 }]);
    expect(await api.get('/tasks/a/files/hello.txt', { range: 'bytes=1-4' })).toMatchObject({
      status: 206,
      text: 'ello',
    });
    expectProblem(await api.get('/tasks/a/files/hello.txt', { range: 'bytes=50-' }), 416, /hello/);
    await api.run('empty', 'approval');
    expect((await api.get('/tasks/empty/files')).body).toEqual({ files: [], cursor: null });
  });

  test('come only from out/<id>/, links resolved', async () => {
    const api = await startDaemon({
      files: { 'private.txt': 'private', 'out/a/own.txt': 'own', 'out/ab/x': 'private' },
    });
    const link = (target, name) => symlinkSync(api.home.path(target), api.home.path(name));
    link('private.txt', 'out/a/file-link');
    link('.', 'out/a/folder-link');
    link('out/a/own.txt', 'out/a/own-link');
    link('.', 'out/b');
    await api.run('b', 'approval');
    const outside = ['../../private.txt', '..%2f..%2fprivate.txt', '../ab/x', 'file-link', 'folder-link/private.txt'];
    for (const path of [...outside, 'folder-link', 'own.txt%00']) {
      expectProblem(await rawRequest(api.url, `/tasks/a/files/${path}`), 404, /no file/);
    }
    expectProblem(await api.get('/tasks/b/files/private.txt'), 404, /no file/);
    expect((await api.get('/tasks/b/files')).body.files).toEqual([]);
    expect((await api.get('/tasks/a/files')).body.files.map(({ path }) => path)).toEqual(['own-link', 'own.txt']);
    expect((await api.get('/tasks/a/files/own-link')).text).toBe('own');
  });

  test.each(['report.html', 'chart.svg'])('%s is sandboxed, with no scripts and no origin', async (name) => {
    const api = await startDaemon({ files: { [`out/a/${name}`]: '<p>Report</p>' } });
    const { headers } = await api.get(`/tasks/a/files/${name}`);
    expect(headers.get('content-security-policy')).toMatch(/^sandbox; default-src 'none'/);
    expect(headers.get('x-content-type-options')).toBe('nosniff');
  });
});

test("the page's files need no token, and allow no script from elsewhere", async () => {
  const built = makeHome({
    'web/index.html': '<title>Page</title>',
    'web/assets/app.js': 'app',
    'beside.txt': 'private',
  });
  const { url, serve, close } = await takePort('127.0.0.1', 0);
  onTestFinished(close);
  serve(await createHandler({ routes: [], page: built.path('web'), access: new Access({ token }), log: silentLog }));
  const page = await client(url).get('/');
  expect(page.text).toBe('<title>Page</title>');
  expect(page.headers.get('content-security-policy')).toMatch(/default-src 'none'; script-src 'self';/);
  expect((await client(url).get('/assets/app.js')).headers.get('content-type')).toContain('javascript');
  expect((await rawRequest(url, '/../beside.txt')).status).toBe(401);
});
