import { describe, expect, test } from 'vitest';
import { actorOfLogin } from '../../src/base/roles.ts';
import { loadConfig } from '../../src/daemon/config.ts';
import { tokenFor } from '../../src/http/access.ts';
import { task } from '../../src/index.ts';
import { expectProblem, rawRequest } from '../http/daemon.js';
import { client } from '../support/process.js';
import { callTool, startTeam, tokenOf, USERS } from './team.js';

const WORK = ['refresh', 'complete', 'heartbeat', 'add', 'block', 'claim', 'confirm'];
/** All that each role may change. Whatever else is not a GET is an admin's. */
const CHANGES = { vera: [], ana: ['answer'], bot: ['createTask', 'start_task', ...WORK] };

async function operations(api) {
  const { paths } = (await api.get('/openapi.json')).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, 'x-needs': needs }]) => ({
      method: method.toUpperCase(),
      path: path.replace('{action}', 'pause').replace(/\{\w+\}/g, 'a'),
      name: operationId,
      needs,
    })),
  );
}

async function statusOf({ url }, name, { method, path }) {
  const response = await fetch(url + path, { method, headers: name && { authorization: `Bearer ${tokenOf(name)}` } });
  await response.body?.cancel();
  return response.status;
}

describe('roles', () => {
  test('every route declares what it needs', async () => {
    expect((await operations(await startTeam())).filter(({ needs }) => !needs)).toEqual([]);
  });

  test('every route lets in the roles that it is for, as whoami says, and gives the others 403', async () => {
    const api = await startTeam();
    const all = await operations(api);
    const guarded = all.filter(({ needs }) => needs !== 'nothing' && needs !== 'own-secret');
    expect(all.filter(({ needs }) => needs === 'nothing').map(({ path }) => path)).toEqual(['/', '/health']);
    for (const route of guarded) expect([route.name, await statusOf(api, undefined, route)]).toEqual([route.name, 401]);
    for (const user of ['vera', 'ana', 'bot', 'root', 'owner']) {
      const { may } = (await client(api.url, tokenOf(user)).get('/whoami')).body;
      for (const route of guarded) {
        const { name, method, needs } = route;
        const reads = (method === 'GET' && needs === 'read') || name === 'callMcp';
        const allowed = !CHANGES[user] || reads || CHANGES[user].includes(name);
        const refused = [401, 403].includes(await statusOf(api, user, route));
        expect({ user, name, refused, listed: may.includes(name) }).toEqual({
          ...{ user, name },
          ...{ refused: !allowed, listed: allowed },
        });
      }
    }
  });

  test('every MCP tool does the same', async () => {
    const api = await startTeam();
    const { tools } = (await api.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' })).body.result;
    const samples = { action: 'pause', filter: { type: 'x' }, steps: ['a'], happened: true, value: true };
    for (const user of ['vera', 'ana', 'bot', 'root']) {
      for (const { name, inputSchema, annotations } of tools) {
        const args = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, samples[field] ?? 'a']));
        const { text } = await callTool(api[user], name, args);
        const allowed = !CHANGES[user] || annotations.readOnlyHint || CHANGES[user].includes(name);
        expect(text).not.toMatch(/validation error/i);
        expect({ user, name, refused: /has the role/.test(text) }).toEqual({ user, name, refused: !allowed });
      }
    }
  });

  test("the history has the token's name whatever `by` says, but for STEPLEDGER_TOKEN", async () => {
    const api = await startTeam();
    await api.bot.post('/tasks', { id: 'a', type: 'approval' });
    await api.until('a', { phase: 'blocked' });
    await api.root.post('/bulk/pause', { filter: { prefix: 'a' }, by: 'ana' });
    await api.post('/tasks/a/resume', { by: 'cron' });
    await api.root.post('/tasks/a/events/x?by=ana');
    await api.ana.post('/tasks/a/answer', { value: true, by: 'bo' });
    const { history } = (await api.get('/tasks/a/history')).body;
    expect(history.flatMap(({ by }) => by ?? [])).toEqual(['bot', 'root', 'cron', 'root', 'ana']);
    expect((await api.ana.get('/whoami')).body).toMatchObject({ name: 'ana', role: 'approver' });
    expect((await api.get('/whoami')).body).toMatchObject({ name: null, role: 'admin' });
  });

  test('a task, its brief, its stream and a refusal offer only what the caller may do', async () => {
    const api = await startTeam();
    await api.run('a', 'approval');
    const offered = async (as) => [...new Set((await as.task('a')).actions.map(({ action }) => action))];
    expect(await offered(api.vera)).toEqual([]);
    expect(await offered(api.ana)).toEqual(['answer']);
    expect(await offered(api.bot)).toEqual(['refresh']);
    expect(await offered(api.root)).toEqual(['answer', 'complete', 'skip', 'refresh', 'pause', 'cancel']);
    expect((await api.ana.get('/tasks/a', { accept: 'text/markdown' })).text).not.toContain('stepledger cancel');
    expect((await api.ana.post('/tasks/a/answer', { block: 'b9', value: true })).body.actions).toEqual(['answer']);

    const streams = await Promise.all(['root', 'vera'].map((name) => streamOf(api, name, '/tasks/a/stream')));
    await api.post('/tasks/a/pause');
    await expect.poll(() => streams.every(({ text }) => text.includes('"phase":"paused"'))).toBe(true);
    expect(streams.map(({ text }) => text.includes('stepledger resume'))).toEqual([true, false]);
  });
});

async function streamOf({ url }, name, path) {
  const response = await fetch(url + path, { headers: { authorization: `Bearer ${tokenOf(name)}` } });
  const stream = { text: '', ended: false };
  const read = async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) stream.text += text;
    stream.ended = true;
  };
  read().catch(() => {});
  return stream;
}

describe('tokens', () => {
  test('change by reload, which ends the streams and the waits of one that is revoked', async () => {
    const api = await startTeam();
    await api.post('/tasks', { id: 'a', type: 'checklist', input: { steps: ['x'] } });
    const waiting = api.vera.get('/tasks/a?wait=60s');
    const revoked = [await streamOf(api, 'vera', '/stream'), await streamOf(api, 'vera', '/tasks/a/stream')];
    const kept = await streamOf(api, 'ana', '/tasks/a/stream');
    await api.reload({ users: { ...USERS, vera: { role: 'admin', token: tokenOf('new') } } });
    await expect.poll(() => revoked.map(({ ended }) => ended)).toEqual([true, true]);
    expectProblem(await api.vera.get('/tasks'), 401, /wrong/);
    expect((await client(api.url, tokenOf('new')).post('/tasks/a/cancel')).status).toBe(200);
    expectProblem(await waiting, 401, /wrong/);
    await expect.poll(() => kept.text).toContain('"phase":"cancelled"');
  });

  test('of users guard a daemon that has no STEPLEDGER_TOKEN, from the reload that adds them', async () => {
    const probe = task('probe').step('look', ({ needsToken }) => needsToken);
    const api = await startTeam({ token: '', config: { users: {} }, tasks: [probe] });
    expect((await api.run('before', 'probe')).result).toBe(false);
    await api.reload({ users: USERS });
    expectProblem(await api.nobody.get('/tasks'), 401, /needs a token/);
    expect((await api.nobody.get('/health')).body).toEqual({ status: 'ok' });
    const headers = { host: 'tasks.example', authorization: `Bearer ${tokenOf('vera')}` };
    expect((await rawRequest(api.url, '/tasks', { headers })).status).toBe(200);
    await api.bot.post('/tasks', { id: 'after', type: 'probe' });
    await api.vera.until('after', { result: true });
    expect(tokenFor('0.0.0.0', '', USERS)).toBeUndefined();
  });

  test('stay as they were when a reload fails', async () => {
    const api = await startTeam();
    api.home.write('stepledger.config.json', '{"users":{"ana":{"role":"boss","token":"another-token"}}}');
    expectProblem(await api.post('/reload'), 400, /users\.ana\.role: Expected one of viewer/);
    expect((await api.ana.get('/whoami')).body.role).toBe('approver');
  });

  test('are masked in logs, and no command inherits one', async () => {
    const yaml = `steps:\n  - name: env\n    run: echo "[$PEOPLE_TOKEN] [$PEOPLE_HEADER] [$PEOPLE_OTHER]"; cat .env >&2\n`;
    const api = await startTeam({
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the config's own syntax
      config: { users: { ana: { role: 'approver', token: '${PEOPLE_TOKEN}' } } },
      files: {
        '.env': `PEOPLE_TOKEN=${tokenOf('ana')}\nPEOPLE_HEADER=Bearer ${tokenOf('ana')}\nPEOPLE_OTHER=kept\n`,
        'tasks/leak.yaml': yaml,
      },
    });
    expect((await api.run('a', 'leak')).result).toBe('[] [] [kept]');
    await expect.poll(async () => (await api.ana.get('/tasks/a/logs')).text).toContain('PEOPLE_TOKEN=[redacted]');
  });

  test.each([
    [{ a: { role: 'viewer' } }, /users\.a: Give the user a "token"/],
    [{ a: { role: 'viewer', token: ' ' } }, /users\.a\.token: Expected one line/],
    [{ a: { role: 'viewer', token: 'secret-1' }, b: { role: 'admin', token: 'secret-1' } }, /a has the same token/],
    [{ a: { role: 'viewer', login: 'Al' }, b: { role: 'admin', login: 'al' } }, /a has the same login/],
    [{ 'a, b': { role: 'viewer', login: 'x' } }, /no comma/],
  ])('a mistake in users is named, and quotes no token: %j', (users, message) => {
    expect(() => loadConfig('.', { users })).toThrow(message);
    expect(() => loadConfig('.', { users })).not.toThrow(/secret-1/);
  });

  test("a tracker's login acts as its user, and never above a viewer's or a worker's role", () => {
    const users = { ana: { role: 'approver', login: 'Ana-GH' }, bot: { role: 'worker', login: 'ci' } };
    expect(actorOfLogin(users, 'ana-gh')).toEqual({ role: 'admin', user: 'ana', by: 'ana-gh' });
    expect(actorOfLogin(users, 'ci')).toEqual({ role: 'worker', user: 'bot', by: 'ci' });
    expect(actorOfLogin(users, 'ana')).toEqual({ role: 'admin', by: 'ana' });
  });
});
