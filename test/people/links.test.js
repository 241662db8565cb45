import { describe, expect, test } from 'vitest';
import { Secrets } from '../../src/base/secrets.ts';
import { answerIn } from '../../src/http/links/form.ts';
import { task, z } from '../../src/index.ts';
import { runTask } from '../../src/testing/index.ts';
import { expectProblem, rawRequest, startDaemon } from '../http/daemon.js';
import { KINDS, startChannelServer } from '../support/channel-servers.js';
import { callTool, startTeam, tokenOf } from './team.js';

const PUBLIC = 'https://tasks.example/ledger';
const LINK = /https:\/\/tasks\.example\/ledger(\/\S+)/;
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

const publish = task('publish', { input: z.looseObject({}), goal: 'Publish <b>the</b> draft' })
  .step('write', ({ id, writeFile }) => writeFile(`out/${id}/draft.md`, 'First', { editable: true }))
  .step('approve', ({ ask, input }) => ask('ok', { what: 'Publish it?', answer: z.boolean(), ...input }));

const pay = task('pay')
  .step('register', ({ eventUrl, log, show }) => {
    const url = eventUrl('paid/周');
    log.info({ url }, `Registered ${url}`);
    show('callback', url);
    return url;
  })
  .step('wait', ({ waitFor, results }) => waitFor('paid/周', { what: `A POST to ${results.register}` }))
  .step('more', async ({ ask, results }) => (await ask('more')) && results.wait);

async function asking(terms, options) {
  const hook = await startChannelServer('webhook');
  const config = { publicUrl: `${PUBLIC}/`, channels: { hook: hook.config }, notify: 'hook', ...options?.config };
  const api = await startTeam({ tasks: [publish], ...options, config });
  await api.run('a', 'publish', terms);
  async function link(nth) {
    await expect.poll(() => hook.messages.length).toBeGreaterThan(nth);
    return LINK.exec(hook.messages[nth].body.data.link)[1];
  }
  return { ...api, hook, link, path: await link(0), journal: () => api.home.read('state/a/journal.jsonl') };
}

/** Its notice is on record, so nothing more is about to be. */
const atRest = ({ journal }, key = 'blocked:b1') => expect.poll(journal).toContain(`"key":"${key}"`);

describe('an answer link', () => {
  test("words a built-in type's question and goal in its reader's language", async () => {
    const { run, get, link } = await asking({}, { files: { 'materials/a.md': '# Done\n- Shipped the importer\n' } });
    await run('r', 'weekly-report', { week: 'all', approve: true });
    const { text } = await get(await link(1), { 'accept-language': 'zh-CN' });
    for (const part of ['周报（来自 materials/）', '是否批准这份周报？', 'Shipped the importer'])
      expect(text).toContain(part);
  });

  test('is in the notice on every kind of channel, and in none without publicUrl', async () => {
    const servers = await Promise.all(KINDS.map((kind) => startChannelServer(kind)));
    const config = { channels: Object.fromEntries(servers.map(({ config }) => [config.kind, config])), notify: KINDS };
    const api = await startTeam({ config });
    await api.run('bare', 'approval');
    await expect.poll(() => servers.map(({ messages }) => messages.length)).toEqual(KINDS.map(() => 1));
    await api.reload({ publicUrl: PUBLIC });
    await api.run('a_b_c', 'approval');
    await expect.poll(() => servers.map(({ messages }) => messages.length)).toEqual(KINDS.map(() => 2));
    for (const { messages } of servers) {
      expect(messages[0].text).not.toContain('/answer/');
      expect((await api.nobody.get(LINK.exec(messages[1].text)[1])).text).toContain('Publish it?');
    }
  });

  test('shows its question to a GET, which changes nothing; a POST answers, and the link then ends', async () => {
    const api = await asking({ file: 'out/a/draft.md' });
    const { nobody, path, journal } = api;
    await atRest(api);
    const before = journal();
    const page = await nobody.get(`${path}?value=true&way=c0`);
    expect(page.text).toMatch(/lang="en".*Publish &#60;b&#62;the.*Publish it\?.*First.*>Yes<.*>No</s);
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; style-src/);
    expect((await nobody.get(path, { 'accept-language': 'zh-CN,zh;q=0.9,en;q=0.8' })).text).toContain('>是<');
    expectProblem(await nobody.post(path, { value: 'maybe' }), 400, /value/);
    expectProblem(await nobody.post(path, {}), 400, /value/);
    expect(journal()).toBe(before);

    const replies = await Promise.all([1, 2, 3].map(() => nobody.post(path, '{"value":true,"by":"ana"}', FORM)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 410, 410]);
    expect(replies.find(({ status }) => status === 200).body).toEqual({ ok: true });
    expect((await api.until('a', { result: true })).questions).toMatchObject([{ by: 'answer link' }]);
    expect(expectProblem(await nobody.post(path, { value: false }), 410, /used/)).not.toHaveProperty('answered');
    expect(await nobody.get(path)).toMatchObject({ status: 410, text: expect.not.stringContaining('Publish') });
  });

  test('that is guessed gets a plain refusal, and changes nothing', async () => {
    const api = await asking();
    await api.run('b', 'publish');
    await atRest(api);
    const before = api.journal();
    const parts = api.path.split('/');
    const guesses = [
      [2, 'b'],
      [2, 'nosuch'],
      [2, '%00'],
      [3, 'b2'],
      [4, '0'.repeat(32)],
      [5, `zsl${'0'.repeat(32)}`],
      [5, 'é'],
    ];
    for (const [index, part] of guesses) {
      const guess = parts.with(index, part).join('/');
      expectProblem(await api.nobody.post(guess, { value: true }), 404, /^This link does not work$/);
      expect((await api.nobody.get(guess)).status).toBe(404);
    }
    expect(api.journal()).toBe(before);
  });

  test('is voided by a change to a file, and a refresh then sends a new one', async () => {
    const api = await asking();
    await api.post('/tasks/a/refresh');
    await atRest(api);
    api.home.write('out/a/draft.md', 'Second');
    const before = api.journal();
    expectProblem(await api.nobody.post(api.path, { value: true }), 410, /outdated/);
    expect((await api.nobody.post(api.path, 'way=c0', FORM)).text).toContain('This link does not work');
    expect(api.journal()).toBe(before);
    await api.post('/tasks/a/refresh');
    expect((await api.nobody.post(await api.link(1), { value: true })).status).toBe(200);
    expect(api.hook.messages).toHaveLength(2);
  });

  test('is sent anew when the refresh puts the file back as it was', async () => {
    const api = await asking();
    await atRest(api);
    api.home.remove('out/a/draft.md');
    await api.post('/tasks/a/refresh');
    await expect.poll(() => api.home.has('out/a/draft.md')).toBe(true);
    const opens = async () => (await api.nobody.get(await api.link(api.hook.messages.length - 1))).status;
    await expect.poll(async () => [api.hook.messages.length > 1, await opens()]).toEqual([true, 200]);
  });

  test('to a question with a quorum takes each user’s token, and lasts until that is reached', async () => {
    const { path, nobody, ana, bot, post, until, hook } = await asking({ only: ['ana', 'bo'], quorum: 2 });
    expect(hook.messages[0].text).toContain('0 of 2 have said true; still awaited: ana, bo');
    expectProblem(await nobody.post(path, { value: true }), 401, /own token/);
    expectProblem(await bot.post(path, { value: true }), 403, /may not answer/);
    expectProblem(await post(path, { value: true }), 403, /may not answer/);
    expect((await ana.post(path, { value: true })).body).toEqual({ ok: true });
    expectProblem(await ana.post(path, { value: true }), 409, /already/);
    const wrong = await nobody.post(path, 'way=c0&token=a-wrong-token&note=Fine', FORM);
    expect(wrong).toMatchObject({ status: 401, text: expect.stringMatching(/Still awaited: bo.*value="Fine"/s) });
    expect(wrong.text).not.toContain('a-wrong-token');
    expect((await nobody.post(path, `way=c0&token=${tokenOf('bo')}`, FORM)).text).toContain('is recorded');
    await until('a', { result: true });
  });

  test('is reached from a foreign Host where nothing else is', async () => {
    const { url, path } = await asking({}, { token: '', config: { users: {} } });
    const headers = { host: 'tasks.example', origin: 'null' };
    for (const other of ['/', '/health', '/tasks', '/whoami', '/answer/a'])
      expectProblem(await rawRequest(url, other, { headers }), 403, /Host/);
    expectProblem(await rawRequest(url, '/links/rotate', { method: 'POST', headers }), 403, /Host/);
    expect((await rawRequest(url, path, { method: 'POST', headers, body: '{"value":true}' })).status).toBe(200);
  });

  test('is voided by a rotation of its kind, which can send it anew', async () => {
    const { post, nobody, path, link } = await asking();
    await post('/links/rotate', { kinds: ['events'] });
    expect((await nobody.get(path)).status).toBe(200);
    expect((await post('/links/rotate', { resend: true })).body).toEqual({ rotated: ['answers', 'events'], resent: 1 });
    expectProblem(await nobody.post(path, { value: true }), 404, /does not work/);
    expect((await nobody.post(await link(1), { value: true })).status).toBe(200);
  });
});

describe("a link's form", () => {
  const order = z.object({
    size: z.enum(['s', 'm']),
    count: z.int(),
    gift: z.boolean().optional(),
    note: z.string().nullable(),
    tags: z.array(z.string()),
    extras: z.array(z.enum(['a', 'b'])).default(['a']),
    to: z.object({ city: z.string() }).optional(),
    more: z.record(z.string(), z.number()).optional(),
  });
  test.each([
    [undefined, 'way=c1', false],
    [undefined, 'way=f0&0=one%0D%0Atwo', 'one\ntwo'],
    [z.enum(['red', 'blue']), 'way=c1', 'blue'],
    [z.union([z.literal(true), z.string()]), 'way=c0&0=unsent', true],
    [z.union([z.number(), z.string()]), 'way=f1&0=1&1=true', 'true'],
    [z.number(), 'way=f0&0=-.5', -0.5],
    [z.array(z.string()), 'way=f0&0=', []],
    [z.tuple([z.number()]), 'way=f0&0=[1]', [1]],
    [order, 'way=f0&0.0=1&0.1=007', { size: 'm', count: 7, note: null, tags: [], extras: [] }],
    [
      order,
      'way=f0&0.0=0&0.1=1&0.2=1&0.3=x&0.4=p%0Aq&0.5=1&0.6.0=Oslo&0.7={"k":1}',
      {
        size: 's',
        count: 1,
        gift: false,
        note: 'x',
        tags: ['p', 'q'],
        extras: ['b'],
        to: { city: 'Oslo' },
        more: { k: 1 },
      },
    ],
  ])('gives the answer that was meant (%#)', (schema, form, value) => {
    expect(answerIn(new URLSearchParams(form), schema && z.toJSONSchema(schema, { io: 'input' }))).toEqual(value);
  });

  test.each([
    [z.string(), 'way=f0&0=', /Give the answer/],
    [z.boolean(), 'way=c7', /Give the answer/],
    [z.number(), 'way=f0&0=12345678901234567891', /stored exactly/],
    [order, 'way=f0&0.7={', /value\.more: Expected JSON/],
  ])('refuses what is empty or cannot be read (%#)', (schema, form, message) => {
    expect(() => answerIn(new URLSearchParams(form), z.toJSONSchema(schema))).toThrow(message);
  });
});

describe('an event URL', () => {
  const pathOf = ({ details }) => new URL(details.callback).pathname;

  test('is the same after a restart, and a POST to it is that event', async () => {
    const first = await startDaemon({ tasks: [pay], token: 'a-long-token' });
    const path = pathOf(await first.run('a', 'pay'));
    await first.daemon.stop();
    const api = await startDaemon({ tasks: [pay], home: first.home });
    await api.post('/tasks/a/redo', { step: 'register' });
    await expect.poll(async () => (await api.task('a')).details.callback).toBe(api.url + path);
    await api.until('a', { phase: 'blocked' });

    const headers = { host: 'tasks.example', 'webhook-id': 'once', ...FORM };
    expect((await api.get(path)).status).toBe(405);
    expectProblem(await api.post(path.replace('paid', 'other'), {}), 404, /does not work/);
    expectProblem(await api.post(path, '{'), 400, /JSON/);
    for (const body of ['amount=40', 'amount=41'])
      expect((await rawRequest(api.url, `${path}?try=1`, { method: 'POST', headers, body })).text).toBe('{"ok":true}');
    await api.until('a', { next: 'more', phase: 'blocked' });
    await api.post('/tasks/a/answer', { value: true });
    await api.until('a', { result: { amount: '40' } });
    expect((await api.get('/tasks/a/history')).body.history.filter(({ kind }) => kind === 'event')).toHaveLength(1);
    expect(expectProblem(await api.post(path, {}), 410, /outdated/)).not.toHaveProperty('actions');
  });

  test('shows in no log, and to nobody but an admin', async () => {
    const lines = [];
    const keep = (...given) => void lines.push(JSON.stringify(given));
    const api = await startTeam({ tasks: [pay], log: { debug: keep, info: keep, warn: keep, error: keep } });
    const key = pathOf(await api.run('a', 'pay'))
      .split('/')
      .at(-1);
    await expect.poll(async () => (await api.get('/tasks/a/logs')).text).toContain('Registered');
    expect((await api.get('/tasks/a/logs')).text + lines.join()).not.toContain(key);
    for (const as of [api.vera, api.ana, api.bot]) {
      for (const route of ['/tasks', '/tasks/a', '/tasks/a/steps', '/tasks/a/history'])
        expect((await as.get(route)).text).not.toContain(key);
      expect((await callTool(as, 'get_task', { id: 'a' })).text).toMatch(/"callback":"[^"]+\[redacted]"/);
    }
    const stream = await fetch(`${api.url}/tasks/a/stream`, {
      headers: { authorization: `Bearer ${tokenOf('vera')}` },
    });
    const reader = stream.body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toMatch(/"callback":"[^"]+\[redacted]"/);
    await reader.cancel();
    const mask = new Secrets().stream();
    expect([...`at ${key} zs`].map((char) => mask(char)).join('') + mask('', true)).toBe('at [redacted] zs');
  });

  test('is voided by a rotation, after which a step gets the new one', async () => {
    const api = await startTeam({ tasks: [pay] });
    const old = pathOf(await api.run('a', 'pay'));
    await api.post('/links/rotate');
    expectProblem(await api.nobody.post(old, {}), 404, /does not work/);
    await api.post('/tasks/a/redo', { step: 'register' });
    await expect.poll(async () => pathOf(await api.task('a'))).not.toBe(old);
    expect((await api.nobody.post(pathOf(await api.task('a')), {})).status).toBe(200);
  });

  test('can be asked for under test', async () => {
    const { result } = await runTask(pay, { events: { 'paid/周': 40 }, answers: { more: true } });
    expect(result).toBe(40);
  });
});
