import { createHmac, randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { task, z } from '../../src/index.ts';
import { client } from '../support/process.js';
import { expectProblem, rawRequest, startDaemon } from './daemon.js';

const KEY = Buffer.from('a key of twenty-four bytes');
const SECRET = 'a-secret-for-hooks';
const any = task('any', { input: z.looseObject({}) }).step('size', ({ input }) => JSON.stringify(input).length);
const leaks = task('leaks').step('tell', { retries: 0 }, () => Promise.reject(new Error(`It is ${SECRET}`)));
const HOOKS = {
  push: { verify: 'github', secret: SECRET, match: { ref: 'refs/heads/main' }, task: { type: 'any', tags: ['ci'] } },
  paid: { verify: 'standard', secret: `whsec_${KEY.toString('base64')}`, task: { type: 'any' } },
  plain: { verify: 'bearer', secret: SECRET, task: { type: 'any' } },
};
const PUSH = { ref: 'refs/heads/main', after: 'abc', note: 'a+b & 周报' };
const BEARER = { authorization: `Bearer ${SECRET}` };

async function start(hooks = HOOKS, files = {}) {
  const options = { token: 'the-owner-token', tasks: [any, leaks] };
  const api = await startDaemon({ ...options, files: { ...files, 'stepledger.config.json': { hooks } } });
  const { post } = client(api.url);
  return {
    ...api,
    send: post,
    count: async () => (await api.get('/tasks')).body.tasks.length,
    push(payload, headers, secret = SECRET) {
      const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
      const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
      const usual = { 'x-github-event': 'push', 'x-github-delivery': randomUUID(), 'x-hub-signature-256': signature };
      return post('/hooks/push', body, { ...usual, ...headers });
    },
    pay(id, { age = 0, key = KEY, body = '{ "cents": 40 }' } = {}) {
      const seconds = Math.floor(Date.now() / 1000) - age;
      const signature = `v1,b2xk v1,${createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64')}`;
      return post('/hooks/paid', body, {
        'webhook-id': id,
        'webhook-timestamp': seconds,
        'webhook-signature': signature,
      });
    },
    reload(next) {
      api.home.write('stepledger.config.json', { hooks: next });
      return api.post('/reload');
    },
  };
}

describe('github', () => {
  test('a signed delivery starts a task with no token, and a repeat of its id or its body starts no other', async () => {
    const api = await start();
    const { status, body } = await api.push(PUSH, { 'x-github-delivery': 'one' });
    expect({ status, body }).toEqual({ status: 201, body: { id: expect.stringMatching(/^push-/) } });
    expect(await api.task(body.id)).toMatchObject({ input: PUSH, tags: ['ci'] });
    expect((await api.get(`/tasks/${body.id}/history`)).body.history[0].by).toBe('hook push');
    const form = `${new URLSearchParams({ payload: JSON.stringify(PUSH) })}`;
    expect(await api.push(PUSH)).toMatchObject({ status: 200, body });
    expect(await api.push(form)).toMatchObject({ status: 200, body });
    expect(await api.push({ ...PUSH, after: 'def' }, { 'x-github-delivery': 'one' })).toMatchObject({
      status: 200,
      body,
    });
    expect(await api.count()).toBe(1);
  });

  test('ten deliveries at once start one task', async () => {
    const api = await start();
    const replies = await Promise.all(
      Array.from({ length: 10 }, (_, n) => api.push(PUSH, { 'x-github-delivery': `${n % 3}` })),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([...Array(9).fill(200), 201]);
    expect(await api.count()).toBe(1);
  });

  test('a form-encoded delivery is read as its payload', async () => {
    const api = await start();
    const form = `${new URLSearchParams({ payload: JSON.stringify(PUSH) })}`;
    const { body } = await api.push(form, { 'content-type': 'application/x-www-form-urlencoded' });
    expect((await api.task(body.id)).input).toEqual(PUSH);
  });

  test('a wrong or missing signature, a ping, a mismatch and a bad body start nothing', async () => {
    const api = await start({ push: { ...HOOKS.push, match: { 'commits.0.kind': ['fix', 'feat'], forced: false } } });
    expectProblem(await api.push(PUSH, {}, 'another-secret'), 401, /does not fit/);
    expectProblem(await api.push(PUSH, { 'x-hub-signature-256': 'sha256=é' }), 401, /does not fit/);
    expectProblem(await api.post('/hooks/push', PUSH), 401, /X-Hub-Signature-256/);
    expectProblem(await api.send('/hooks/constructor', PUSH), 404, /no such hook/);
    expectProblem(await api.push('{"ref":'), 400, /not valid JSON/);
    const fitting = { commits: [{ kind: 'feat' }], forced: false };
    expect(await api.push(fitting, { 'x-github-event': 'ping' })).toMatchObject({ status: 202 });
    expect(await api.push({ ...fitting, zen: 'Keep it simple', hook_id: 1 })).toMatchObject({ status: 202 });
    for (const other of [{ ...fitting, forced: 'false' }, { ...fitting, commits: [] }, 'null', []])
      expect(await api.push(other)).toMatchObject({ status: 202, body: { ignored: expect.stringContaining('match') } });
    expect(await api.count()).toBe(0);
    expect((await api.push(fitting)).status).toBe(201);
  });

  test('a body of 25 MB is taken whole, and a larger one is refused', async () => {
    const api = await start();
    const sized = (bytes) => JSON.stringify({ ref: PUSH.ref, pad: 'x'.repeat(bytes - 34) });
    const { id } = (await api.push(sized(25 * 2 ** 20))).body;
    expect(await api.daemon.task(id).result()).toBe(25 * 2 ** 20);
    expectProblem(await api.push(sized(25 * 2 ** 20 + 1)), 413, /25 MiB/);
  });
});

test('Standard Webhooks: any one signature may fit, the time is checked, and the id tells a repeat', async () => {
  const api = await start();
  expectProblem(await api.pay('a', { key: 'another' }), 401, /does not fit/);
  for (const age of [400, -400, Number.NaN]) expectProblem(await api.pay('a', { age }), 401, /timestamp/);
  expectProblem(await api.send('/hooks/paid', {}), 401, /webhook-id/);
  const first = await api.pay('a', { age: 100 });
  expect((await api.task(first.body.id)).input).toEqual({ cents: 40 });
  expect(await api.pay('a', { body: '{"cents":40,"try":2}' })).toMatchObject({ status: 200, body: first.body });
  expect((await api.pay('b')).status).toBe(201);
});

test('bearer: only its own secret counts, from any host, and a delivery is new unless its key has been seen', async () => {
  const api = await start();
  expectProblem(await api.post('/hooks/plain', {}), 401, /wrong/);
  expectProblem(await api.send('/hooks/plain', {}), 401, /missing/);
  expectProblem(await api.send('/tasks', { type: 'any' }, BEARER), 401, /wrong/);
  const statuses = [];
  for (const more of [{}, {}, { 'idempotency-key': 'k' }, { 'idempotency-key': 'k' }]) {
    const headers = { ...BEARER, host: 'hooks.example', ...more };
    statuses.push((await rawRequest(api.url, '/hooks/plain', { method: 'POST', headers })).status);
  }
  expect(statuses).toEqual([201, 201, 201, 200]);
});

test("a type in YAML gets the fields that it declares, under the hook's own", async () => {
  const yaml = 'input: { after: { required: true }, stage: {} }\nsteps:\n  - name: a\n    ask: Go on?\n';
  const plain = { ...HOOKS.plain, task: { type: 'deploy', input: { stage: 'test' } } };
  const api = await start({ plain }, { 'tasks/deploy.yaml': yaml });
  const { body } = await api.send('/hooks/plain', { ...PUSH, stage: 'live' }, BEARER);
  expect((await api.task(body.id)).input).toEqual({ after: 'abc', stage: 'test' });
  expectProblem(await api.send('/hooks/plain', {}, BEARER), 400, /input\.after/);
});

test('a reload changes the hooks, or refuses one that could start nothing, and a secret is shown nowhere', async () => {
  const api = await start();
  const { body } = await api.push(PUSH);
  expectProblem(
    await api.reload({ push: { ...HOOKS.push, task: { type: 'nothing' } } }),
    400,
    /hook "push".*"nothing"/,
  );
  const nested = await api.reload({ push: { ...HOOKS.push, match: { repository: { name: 'shop' } } } });
  expect(expectProblem(nested, 400, /hooks\.push\.match\.repository.*dotted path/).detail).not.toContain(SECRET);
  expect((await api.run('l', 'leaks')).error.message).toBe('It is [redacted]');

  await api.reload({ push: { ...HOOKS.push, secret: 'the-next-secret', task: { type: 'any', priority: 5 } } });
  expect((await api.push(PUSH)).status).toBe(401);
  expect(await api.push(PUSH, {}, 'the-next-secret')).toMatchObject({ status: 200, body });
  expect((await api.send('/hooks/plain', {}, BEARER)).status).toBe(404);
});
