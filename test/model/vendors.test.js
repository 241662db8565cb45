// What particular vendors say and demand. The server refuses whatever breaks a rule of test/support/model-rules.js.
import { describe, expect, test } from 'vitest';
import { modelsConfigSchema } from '../../src/model/config.ts';
import { createModels } from '../../src/model/index.ts';
import { estimateTokens } from '../../src/steps/define/model-port.ts';
import { KINDS, startModelServer, THINKERS } from '../support/model-server.js';

const CHAT = 'openai-compatible';
const hello = { role: 'user', text: 'Hello' };
const tools = [{ name: 'add', description: 'Adds', input: { type: 'object', properties: { a: { type: 'number' } } } }];
const adds = { text: 'Adding', calls: [{ name: 'add', input: { a: 1 } }] };

async function setUp(script, kind = CHAT, settings = {}) {
  const server = await startModelServer(script);
  const open = (more) => createModels(modelsConfigSchema.parse({ main: server.model(kind, { ...settings, ...more }) }));
  const models = open();
  const ask = (messages = [hello], from = models) => from.get().generate({ messages, tools });
  return { ...server, models, open, ask, failure: () => ask().catch((error) => error) };
}

/** The reply and its results, as they come back from a journal. */
const roundOf = ({ text, calls, reasoning }, model = 'main') =>
  JSON.parse(
    JSON.stringify([
      { role: 'assistant', text, calls, reasoning, model },
      ...calls.map(({ id, name }) => ({ role: 'tool', id, name, text: '2' })),
    ]),
  );
const thoughtsIn = ({ messages }) => messages.flatMap(({ thought }) => thought ?? []);

describe.each(THINKERS)('the reasoning of %s over %s', (model, kind, returned) => {
  test('goes back unchanged after a restart, an empty one too', async () => {
    const { ask, open, requests, refused } = await setUp([adds, { ...adds, thought: '' }, 'ok'], kind, { model });
    const first = [hello, ...roundOf(await ask())];
    await ask([...first, ...roundOf(await ask(first))], open());
    const [full, empty] = thoughtsIn(requests[2]);
    const given = { text: 'Thought 1.', signature: 'sig1' };
    for (const field of returned) expect(full[field]).toBe(given[field]);
    if (returned.includes('signature')) expect(empty.signature).toBe('sig2');
    expect(refused).toEqual([]);
  });

  test('goes to no other model, even under the same configured name', async () => {
    const { ask, open, requests, refused } = await setUp([adds, 'ok'], kind, { model });
    await ask([hello, ...roundOf(await ask())], open({ model: 'plain' }));
    expect(requests[1].raw).not.toMatch(/Thought|sig1/);
    expect(refused).toEqual([]);
  });

  test('is not missed in a turn that another model made', async () => {
    const { ask } = await setUp(['ok'], kind, { model });
    const foreign = { text: '', calls: [{ id: 'toolu_01ABCdef', name: 'add', input: {} }] };
    expect((await ask([hello, ...roundOf(foreign, 'spare')])).text).toBe('ok');
  });
});

test("Claude's thinking is left out once anything before it has changed", async () => {
  const { ask, requests, refused } = await setUp([adds, adds, 'ok'], 'anthropic', { model: 'claude' });
  const edited = [{ role: 'user', text: 'Hello again' }, ...roundOf(await ask())];
  await ask([...edited, ...roundOf(await ask(edited))]);
  expect([thoughtsIn(requests[2]), refused]).toEqual([[{ text: 'Thought 2.', signature: 'sig2' }], []]);
});

test('signatures that the vendor no longer knows are dropped, for that request only', async () => {
  const { ask, thoughts, requests, refused } = await setUp([adds, adds, 'ok'], 'anthropic', { model: 'claude' });
  const round = roundOf(await ask());
  const known = thoughts.splice(0);
  await ask([hello, ...round]);
  thoughts.push(...known);
  await ask([hello, ...round]);
  expect([refused.length, ...requests.map((request) => thoughtsIn(request).length)]).toEqual([1, 0, 0, 1]);
});

test('a server that wants call ids of nine characters is first sent its own, and refuses only once', async () => {
  const { ask, refused } = await setUp(() => 'ok');
  const round = roundOf({ text: '', calls: [{ id: 'functions.add:0', name: 'add', input: {} }] });
  for (const _ of [1, 2]) await ask([hello, ...round]);
  expect(refused).toEqual([expect.stringContaining('length 9')]);
});

test('max_tokens is sent until it is refused, and never again', async () => {
  const settings = { model: 'gpt-5', maxOutputTokens: 99, body: { reasoning_effort: 'none' } };
  const { ask, requests, refused } = await setUp(() => 'ok', CHAT, settings);
  await Promise.all([ask(), ask()]);
  const before = refused.length;
  await ask();
  expect([before > 0, refused.length]).toEqual([true, before]);
  expect(requests.map(({ body }) => body.max_completion_tokens)).toEqual([99, 99, 99]);
});

test('a model that takes tools only at /v1/responses is refused with the settings that mend it', async () => {
  const { failure } = await setUp([], CHAT, { model: 'gpt-5' });
  expect(await failure()).toMatchObject({ name: 'Fatal', message: expect.stringMatching(/kind to "openai".*body/) });
});

test('OpenAI is asked to store nothing, and optional arguments stay optional', async () => {
  const { ask, requests } = await setUp(['ok'], 'openai', { model: 'gpt-5' });
  await ask();
  expect(requests[0].body).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    tools: [{ strict: false }],
  });
});

test.each(KINDS)('%s: headers and body are merged into each request, and the headers stay secret', async (kind) => {
  const headers = { Authorization: 'Bearer gateway-secret', 'X-Title': 'ordinary words' };
  const body = { generationConfig: { seed: 7 }, stream_options: null, top_k: 3 };
  const script = [{ status: 401, error: 'No gateway-secret for ordinary words' }];
  const { failure, requests } = await setUp(script, kind, { headers, body, apiKey: 'unused', maxOutputTokens: 50 });
  expect((await failure()).message).toContain('No [redacted] for ordinary words');
  const generationConfig = kind === 'google' ? { seed: 7, maxOutputTokens: 50 } : { seed: 7 };
  expect(requests[0]).toMatchObject({
    headers: { authorization: headers.Authorization },
    body: { top_k: 3, generationConfig },
  });
  expect(requests[0].body).not.toHaveProperty('stream_options');
});

test.each([
  ['ContextOverflow', 400, 'InternalError.Algo.InvalidParameter: Range of input length should be [1, 129024]'],
  ['ContextOverflow', 400, 'Invalid request: Your request exceeded model token limit: 262144'],
  ['ContextOverflow', 400, 'Prompt exceeds max length', { code: '1261' }],
  ['ContextOverflow', 400, 'Prompt 超长'],
  ['ContextOverflow', 400, 'Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).'],
  ['ContextOverflow', 400, 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'],
  ['ContextOverflow', 400, 'Total tokens of image and text exceed max message tokens.'],
  ['ContextOverflow', 400, 'Too many input tokens. Max input tokens: 8192'],
  ['ContextOverflow', 422, 'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096'],
  ['Fatal', 400, 'max_tokens is too large: 100000. This model supports at most 16384 completion tokens'],
  ['Fatal', 400, 'Range of max_tokens should be [1, 8192]'],
  ['Fatal', 400, "Invalid 'tools[0].function.name': string too long."],
  ['Error', 504, 'The request exceeded its deadline'],
  ['Error', 429, 'Request too large on tokens per min (TPM): Limit 30000'],
  ['Error', 429, 'Allocated quota exceeded, please increase your quota limit.', { code: 'insufficient_quota' }],
  ['Error', 429, 'You exceeded your current quota. See error-code#token-limit', { code: 'insufficient_quota' }],
  ['Fatal', 429, 'You exceeded your current quota, please check your plan', { code: 'insufficient_quota' }],
  ['Fatal', 429, 'Your account is suspended', { type: 'exceeded_current_quota_error' }],
  ['Fatal', 429, 'Insufficient balance or no resource package. Please recharge.', { code: '1113' }],
  ['RetryAfter', 429, 'You exceeded your current quota', { details: [{ retryDelay: '34s' }] }],
])('%s for %i %s', async (name, status, error, more) => {
  const { failure } = await setUp([{ status, error, more }]);
  expect((await failure()).name).toBe(name);
});

test.each([
  [CHAT, 'insufficient_system_resource'],
  [CHAT, 'aborted'],
  [CHAT, 'model_context_window_exceeded'],
  [CHAT, 'network_error'],
  ['anthropic', 'pause_turn'],
  ['openai', 'server_error'],
  ['google', 'MALFORMED_FUNCTION_CALL'],
])('%s: a reply that ends in %s gives no call, and may be asked for again', async (kind, stop) => {
  const { failure } = await setUp([{ ...adds, stop }], kind);
  expect(await failure()).toMatchObject({ name: 'Error', message: expect.stringContaining(stop) });
});

test('eos is a complete reply', async () => {
  expect(await (await setUp([{ ...adds, stop: 'eos' }])).ask()).toMatchObject({ stop: 'tools' });
});

test.each([
  ['a cut prompt', 'word '.repeat(6300), { input: 2050 }, true],
  ['a cached prompt', 'word '.repeat(6300), { input: 7000, cached: 6900 }, false],
  ['digits that the tokenizer groups', '123456,'.repeat(3000), { input: 9000 }, false],
])('%s is warned of: %#', async (_what, text, usage, warned) => {
  const { ask } = await setUp([{ text: 'ok', usage: { ...usage, output: 1 } }]);
  expect(/OLLAMA_CONTEXT_LENGTH/.test((await ask([{ role: 'user', text }])).warning)).toBe(warned);
});

test('each digit, and a mark between digits, counts as a token', () => {
  expect(['2026-10-30,12.5', 'four four four. ', '港口'].map(estimateTokens)).toEqual([15, 4, 2]);
});
