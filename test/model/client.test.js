import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelsConfigSchema } from '../../src/model/config.ts';
import { createModels } from '../../src/model/index.ts';
import { KINDS, startModelServer } from '../support/model-server.js';

const KEY = 'sk-test-0123456789';
const hello = { messages: [{ role: 'user', text: 'Hello' }] };
const tools = [{ name: 'add', description: 'Adds', input: { type: 'object', properties: { a: { type: 'number' } } } }];

describe.each(KINDS)('%s', (kind) => {
  async function setUp(script, settings) {
    const server = await startModelServer(script);
    const model = createModels(
      modelsConfigSchema.parse({ main: server.model(kind, { apiKey: KEY, ...settings }) }),
    ).get();
    return { server, model, failure: (request) => model.generate({ ...hello, ...request }).catch((error) => error) };
  }

  test('streams text and tool calls, and counts tokens and cost', async () => {
    const calls = [{ id: 'c1', name: 'add', input: { a: 1 } }];
    const price = { input: 3, output: 15, cachedInput: 0.5 };
    const usage = { input: 1000, output: 200, cached: 400 };
    const { server, model } = await setUp([{ text: '你好 there', calls, usage }], { price });
    const onProgress = vi.fn();
    expect(await model.generate({ ...hello, system: 'Be brief', tools, onProgress })).toEqual({
      text: '你好 there',
      calls,
      stop: 'tools',
      usage: { inputTokens: 1000, outputTokens: 200, cost: 0.005 },
    });
    expect(onProgress.mock.calls.length).toBeGreaterThan(2);
    expect(server.requests).toMatchObject([{ system: 'Be brief', tools: ['add'] }]);
    expect(JSON.stringify(server.requests[0].headers)).toContain(KEY);
  });

  test('estimates the usage that a server leaves out', async () => {
    const { model } = await setUp([{ text: 'word '.repeat(80), usage: null }]);
    const { usage } = await model.generate(hello);
    expect(usage.inputTokens).toBeGreaterThan(0);
    expect(usage.outputTokens).toBeGreaterThanOrEqual(100);
  });

  test('hands over unknown tools and broken arguments, and says when a reply was cut off', async () => {
    const calls = [
      { name: 'nope', input: { a: 1 } },
      { name: 'add', input: '{"a":' },
    ];
    const { model } = await setUp([{ calls, stop: 'length' }]);
    expect(await model.generate({ ...hello, tools })).toMatchObject({ calls, stop: 'length' });
  });

  test('sends a conversation that another provider began in a form that this one takes', async () => {
    const { server, model } = await setUp(['ok']);
    const round = [
      { role: 'assistant', text: '', calls: [{ id: 'add:0', name: 'add', input: '{"a":' }] },
      { role: 'tool', id: 'add:0', name: 'add', text: 'half \ud83d', error: true },
    ];
    await model.generate({ tools, messages: [...hello.messages, ...round, ...round] });
    const results = server.requests[0].messages.filter(({ role }) => role === 'tool');
    expect(new Set(results.map(({ id }) => id)).size).toBe(2);
    for (const result of results)
      expect(result).toMatchObject({ id: expect.stringMatching(/^[\w-]+$/), text: 'half \uFFFD' });
  });

  test.each([
    [{ status: 500 }, 'Error'],
    [{ status: 529 }, 'Error'],
    [{ status: 429 }, 'Error'],
    [{ text: 'part', error: 'Overloaded' }, 'Error'],
    [{ text: 'part', drop: true }, 'Error'],
    [{ status: 429, type: 'insufficient_quota' }, 'Fatal'],
    [{ status: 400 }, 'Fatal'],
    [{ status: 401 }, 'Fatal'],
    [{ status: 307, headers: { location: '/v1/moved' } }, 'Fatal'],
    [{ stop: 'refusal' }, 'Fatal'],
    [{ status: 400, error: 'prompt is too long: 210000 tokens > 200000 maximum' }, 'ContextOverflow'],
    [{ status: 400, error: "This model's maximum context length is 8192 tokens" }, 'ContextOverflow'],
    [{ status: 413 }, 'ContextOverflow'],
  ])('%j throws %s after one request', async (reply, name) => {
    const { server, failure } = await setUp([reply]);
    expect(await failure()).toMatchObject({ name, message: expect.stringContaining('Model "main"') });
    expect(server.requests).toHaveLength(1);
  });

  test('a server that is down can be retried', async () => {
    const { server, failure } = await setUp([]);
    server.close();
    expect(await failure()).toMatchObject({ name: 'Error', message: expect.stringContaining('ECONNREFUSED') });
  });

  test('honours Retry-After in seconds and as a date', async () => {
    const later = new Date(Date.now() + 3_600_000).toUTCString();
    const { failure } = await setUp(['7', later].map((value) => ({ status: 429, headers: { 'retry-after': value } })));
    expect(await failure()).toMatchObject({ name: 'RetryAfter', ms: 7000 });
    expect(Math.round((await failure()).ms / 600_000)).toBe(6);
  });

  test.each([
    ['before its headers', () => new Promise(() => {})],
    ['part way', () => ({ text: 'part', hang: true })],
    ['but for pings', () => ({ hang: 'pinging' })],
  ])('gives up on a server that goes quiet %s', async (_when, script) => {
    const { server, failure } = await setUp(script, { idleTimeout: '150ms' });
    expect(await failure()).toMatchObject({ name: 'Error', message: expect.stringContaining('idleTimeout') });
    await expect.poll(() => server.requests.every(({ closed }) => closed)).toBe(true);
  });

  test('an abort ends a hanging stream with its own reason', async () => {
    const { server, failure } = await setUp([{ text: 'part', hang: true }]);
    const controller = new AbortController();
    const failed = failure({ signal: controller.signal });
    await expect.poll(() => server.requests.length).toBe(1);
    controller.abort(new Error('cancelled'));
    expect(await failed).toBe(controller.signal.reason);
    await expect.poll(() => server.requests[0].closed).toBe(true);
  });

  test('a key that the server quotes is in no error and no reply', async () => {
    const { model, failure } = await setUp([
      { status: 401, error: `Bad key ${KEY}` },
      { text: KEY, calls: [{ name: 'add', input: { a: KEY } }] },
    ]);
    const shown = inspect([await failure(), await model.generate({ ...hello, tools }), model], { depth: 9 });
    expect(shown).toContain('Bad key [redacted]');
    expect(shown).not.toContain(KEY);
  });

  test('sends no key from the environment that the config did not name', async () => {
    for (const vendor of ['ANTHROPIC', 'OPENAI', 'GOOGLE_GENERATIVE_AI']) vi.stubEnv(`${vendor}_API_KEY`, KEY);
    onTestFinished(() => vi.unstubAllEnvs());
    const { server, model } = await setUp(['ok'], { apiKey: undefined });
    await model.generate(hello);
    expect(JSON.stringify(server.requests[0].headers)).not.toContain(KEY);
  });
});

describe('the config', () => {
  const model = { kind: 'anthropic', url: 'http://127.0.0.1:8080', model: 'm', contextTokens: 1000 };

  test('the first model is the default, and a missing one is refused with what to add', () => {
    const models = createModels({ b: model, a: model });
    expect(models.get().name).toBe('b');
    expect(() => models.get('constructor')).toThrow('Use one of b, a');
    expect(() => createModels({}).get()).toThrow(/stepledger\.config\.json.*"contextTokens"/);
  });

  test.each([
    { fallback: 'main' },
    { fallback: 'other' },
    { url: 'file:///model' },
    { url: 'http://me:secret@127.0.0.1' },
    { apiKey: 'two\nlines' },
    { body: { messages: [] } },
    { idleTimeout: 'soon' },
    { idleTimeout: '0' },
  ])('%j is refused by field', (change) => {
    const { error } = modelsConfigSchema.safeParse({ main: { ...model, ...change } });
    expect(error.issues[0].path).toEqual(['main', ...Object.keys(change)]);
  });
});
