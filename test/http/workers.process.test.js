import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ACTION_NAMES } from '../../src/steps/views/action-table.ts';
import { fakeClock } from '../support/fake-clock.js';
import { makeHome } from '../support/home.js';
import { BIN, serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { expectProblem, startDaemon } from './daemon.js';

describe('a checklist', () => {
  async function checklist(steps, options) {
    const api = await startDaemon(options);
    await api.post('/tasks', { type: 'checklist', id: 'c', input: { steps } });
    await api.until('c', { phase: 'working', next: steps[0] });
    return { ...api, act: async (action, body) => (await api.post(`/tasks/c/${action}`, body)).body };
  }

  test('is worked step by step, and changed evidence reopens its step', async () => {
    const { act, home, post, until } = await checklist(['work', 'ship [v2] #1']);
    const build = { step: 'work', evidence: [{ file: 'out/app.zip' }] };
    expectProblem(await post('/tasks/c/complete', build), 400, /app\.zip/);
    home.write('out/app.zip', 'one');
    expect(await act('complete', build)).toMatchObject({ next: 'ship [v2] #1' });
    expect(await act('add', { steps: ['sign'], before: 'ship [v2] #1' })).toMatchObject({ next: 'sign' });
    home.write('out/app.zip', 'another');
    expect(await act('refresh')).toMatchObject({ next: 'work' });
    for (const body of [build, { step: 'sign', result: 7 }, { step: 'ship [v2] #1' }]) await act('complete', body);
    await until('c', { phase: 'done', result: [null, 7, null] });
  });

  test('stalls when its worker is silent, until a heartbeat', async () => {
    const clock = fakeClock();
    const { act, task } = await checklist(['build'], { clock });
    const aMinuteLater = () => Promise.resolve(clock.advance(60_000)).then(() => task('c'));
    await expect.poll(aMinuteLater).toMatchObject({ phase: 'working', health: 'stalled' });
    expect(await act('heartbeat', { note: 'Linking' })).toMatchObject({ health: 'ok', progress: 'Linking' });
  });

  test('blocks for a person, and the worker reads the answer', async () => {
    const { act, until } = await checklist(['sign']);
    const { phase, blocked } = await act('block', { who: 'ops', what: 'Which key?', until: '2d' });
    expect([phase, blocked[0].who]).toEqual(['blocked', 'ops']);
    await act('answer', { block: blocked[0].id, value: 'the new one' });
    await until('c', { phase: 'working', answers: [{ value: 'the new one' }] });
  });

  test('lets an effect go once, and leaves an unconfirmed one to a person', async () => {
    const { act } = await checklist(['announce']);
    const { effect } = await act('claim', { name: 'mail' });
    expect(effect.status).toBe('go');
    await act('confirm', { name: 'mail', key: effect.key, result: 'm1' });
    expect((await act('claim', { name: 'mail' })).effect).toMatchObject({ status: 'done', result: 'm1' });
    await act('claim', { name: 'chat' });
    const unknown = { effect: { status: 'unknown' }, blocked: [{ reason: 'effect-unknown' }] };
    expect(await act('claim', { name: 'chat' })).toMatchObject(unknown);
  });

  test('needs steps, each named once', async () => {
    const { post } = await startDaemon();
    for (const steps of [[], ['a', ' a'], [''], 'a', undefined]) {
      expectProblem(await post('/tasks', { type: 'checklist', input: { steps } }), 400, /input\.steps/);
    }
  });

  test('the example script works one through a kill -9, and announces once', async () => {
    const home = makeHome();
    let daemon = await serve(home);
    const restart = async () => {
      await daemon.kill();
      daemon = await serve(home, { args: ['--port', new URL(daemon.url).port] });
    };
    // The worst moment: the announcement has arrived, and the ledger has not heard of it.
    let restarted;
    const receiver = await startReceiver(async (_request, response) => {
      await daemon.kill();
      response.end();
      restarted = restart();
    });
    const work = async () => {
      const script = fileURLToPath(new URL('../../examples/checklist/release.sh', import.meta.url));
      const env = { ...process.env, STEPLEDGER_URL: daemon.url, ANNOUNCE_URL: receiver.url, no_proxy: '*' };
      const worker = spawn('sh', [script, 'v1'], { cwd: home.dir, env });
      onTestFinished(() => void worker.kill());
      const [output, errors, [code]] = await Promise.all([
        worker.stdout.toArray(),
        worker.stderr.toArray(),
        once(worker, 'close'),
      ]);
      expect(code, errors.join('')).toBe(0);
      return output.join('').match(/(?<=^doing )\w+/gm);
    };

    expect(await work()).toEqual(['build', 'checksum', 'announce']);
    await restarted;
    expect(await daemon.task('release-v1')).toMatchObject({ phase: 'done' });
    expect(await work()).toBeNull();
    home.remove('out/release-v1/SUM');
    expect(await work()).toContain('checksum');
    expect(receiver.requests).toHaveLength(1);
  });
});

describe('MCP', () => {
  async function connect(transport) {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport);
    onTestFinished(() => client.close());
    async function call(name, input = {}) {
      const { content, isError } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(content[0].text);
      return content[0].text.startsWith('{') ? JSON.parse(content[0].text) : content[0].text;
    }
    return { client, call };
  }
  const overHttp = (url, headers) =>
    new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } });
  const release = { type: 'checklist', id: 'c', goal: 'Release the parser', input: { steps: ['build', 'announce'] } };

  test('an agent that has lost its context finds its task and goes on', async () => {
    const api = await startDaemon({ token: 'for-tests', files: { 'out/app.zip': 'app' } });
    await expect(connect(overHttp(api.url))).rejects.toThrow(/token/);
    const session = () => connect(overHttp(api.url, { authorization: 'Bearer for-tests' }));
    const first = await session();
    await first.call('start_task', release);
    await first.call('complete', { id: 'c', step: 'build', evidence: [{ file: 'out/app.zip' }] });

    const { call } = await session();
    const [{ id }] = (await call('list_tasks', { search: 'parser', phase: ['queued', 'working'] })).tasks;
    expect(await call('read_brief', { id })).toMatch(/Release the parser.*Next: `announce`.*out\/app\.zip/s);
    const { effect } = await call('claim', { id, name: 'mail' });
    await call('confirm', { id, name: 'mail', key: effect.key });
    await call('complete', { id, step: 'announce' });
    expect(await call('get_task', { id, wait: '30s' })).toMatchObject({ phase: 'done' });
    expect((await call('list_steps', { id })).steps[1].effects).toMatchObject([{ name: 'mail', status: 'done' }]);
    expect((await call('read_history', { id, limit: 2 })).history).toHaveLength(2);
    await call('delete_task', { id });
    expect((await api.get('/tasks/c')).status).toBe(404);
  });

  test('every action is a tool, and a refusal is a result with its remedy', async () => {
    const api = await startDaemon();
    const { client, call } = await connect(overHttp(api.url));
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(expect.arrayContaining(ACTION_NAMES));
    expect((await call('list_task_types')).types).toContainEqual(expect.objectContaining({ name: 'checklist' }));
    const { remedy } = (await api.post('/tasks/nope/pause')).body;
    await expect(call('pause', { id: 'nope' })).rejects.toThrow(remedy);
    await expect(call('pause', { id: '../health' })).rejects.toThrow(/Use 1 to 80/);
    await call('start_task', { type: 'listener', id: 'a' });
    await call('event', { id: 'a', name: 'paid', value: { amount: 40 } });
    await api.until('a', { phase: 'done', result: { amount: 40 } });
    expect((await api.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' })).body).toMatchObject({
      id: 1,
      result: {},
    });
  });

  test("on stdio it finds the home's daemon, and follows it through a restart", async () => {
    const home = makeHome();
    const daemon = await serve(home);
    const { call } = await connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], cwd: home.dir }),
    );
    await call('start_task', release);
    await call('complete', { id: 'c', step: 'build' });
    await daemon.kill();
    await serve(home);
    expect(await call('read_brief', { id: 'c' })).toContain('Next: `announce`');
  });
});
