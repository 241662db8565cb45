import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { mcpConfigSchema } from '../../src/mcp/config.ts';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { call, finish, GOAL, resultsOf, snapshotsOf, startAgent, startScript, uses } from './harness.js';
import { moodyServer } from './moody-mcp-server.mjs';

const FILESYSTEM = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const moody = { command: process.execPath, args: [fileURLToPath(new URL('moody-mcp-server.mjs', import.meta.url))] };
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return !(existsSync('/proc') && /\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}

test('the reference file-system server makes one write for one call, across a crash during the call and one after', async () => {
  const folder = makeHome({ 'log.txt': 'END' });
  // Not idempotent: each time that it runs, it adds a line.
  const add = (word) =>
    call('files__edit_file', { path: folder.path('log.txt'), edits: [{ oldText: 'END', newText: `${word}\nEND` }] });
  const script = await startScript([
    { calls: [add('first')] },
    { calls: [add('second'), call('ask_user', { question: 'Go on?' })] },
    uses('files__read_text_file', { path: folder.path('log.txt') }),
    finish(),
  ]);
  // The real server, with the reply to the first write held back so that the kill falls between the two.
  const relay = `"$0" "$1" "$2" | while IFS= read -r line; do case $line in *+first*) touch held;; *) printf '%s\\n' "$line";; esac; done`;
  const files = {
    command: 'sh',
    args: ['-c', relay, process.execPath, FILESYSTEM, folder.dir],
    readOnly: ['read_text_file'],
  };
  const home = makeHome({ 'stepledger.config.json': { models: { main: script.model('google') }, mcp: { files } } });

  const first = await serve(home);
  await first.post('/tasks', { type: 'agent', id: 't', goal: GOAL, input: { mcp: ['files'] } });
  await expect.poll(() => home.has('held')).toBe(true);
  await first.kill();
  const second = await serve(home);
  const doubt = await second.until('t', {
    blocked: [{ reason: 'effect-unknown', what: expect.stringContaining('files__edit_file') }],
  });
  await second.post('/tasks/t/resolve', { block: doubt.blocked[0].id, happened: true });
  const { blocked } = await second.until('t', { blocked: [{ reason: 'question' }] });
  await second.kill();
  const third = await serve(home);
  await third.post('/tasks/t/answer', { block: blocked[0].id, value: 'yes' });
  await third.until('t', { phase: 'done' });

  expect([folder.read('log.txt'), resultsOf(script.turns[3]).at(-1)]).toEqual([
    'first\nsecond\nEND',
    '<data>\nfirst\nsecond\nEND\n</data>',
  ]);
  const { steps } = (await third.get('/tasks/t/steps')).body;
  expect(steps.map(({ effects = [] }) => effects.length)).toEqual([1, 1, 0, 0]);
  expect(new Set(script.turns.map(({ body }) => JSON.stringify(body.tools))).size).toBe(1);
});

test('a server that is busy with a call does not outlive a kill -9', async () => {
  const script = await startScript([uses('moody__hang')]);
  const home = makeHome({ 'stepledger.config.json': { models: { main: script.model() }, mcp: { moody } } });
  const daemon = await serve(home);
  await daemon.post('/tasks', { type: 'agent', id: 't', goal: GOAL, input: { mcp: ['moody'] } });
  await expect.poll(() => home.lines('state/t/journal.jsonl').join()).toContain('"intent"');
  expect(home.lines('pids').map(isAlive)).toEqual([true]);
  await daemon.kill();
  await expect.poll(() => home.lines('pids').map(isAlive)).toEqual([false]);
});

test('a server keeps its state between turns; one that refuses, dies or hangs is an error, and starts anew', async () => {
  const tools = ['count', 'refuse', 'count', 'die', 'count', 'hang', 'count'];
  const rig = await startAgent([...tools.map((name) => uses(`moody__${name}`)), finish()], {
    config: { mcp: { moody } },
  });
  expect((await rig.go({ mcp: ['moody'], commandTimeout: '2s' })).phase).toBe('done');
  expect(rig.results()).toEqual(
    matching(
      /\n1\n/,
      /No such order/,
      /\n2\n/,
      /exited with code 7: Out of cheese\nThe call may have/,
      /\n1\n/,
      /no answer in 2s/,
      /\n1\n/,
    ),
  );
  await expect.poll(() => rig.home.lines('pids').map(isAlive)).toEqual([false, false, false]);
});

test('a server that cannot start is an error for the model, and its tools come once it can', async () => {
  const mend = () => {
    rig.home.write('late.sh', 'exec "$@"');
    return uses('glob', { pattern: '*' });
  };
  const late = { command: 'sh', args: ['late.sh', moody.command, ...moody.args] };
  const rig = await startAgent([mend, uses('late__count'), finish()], { config: { mcp: { late } } });
  await rig.go({ mcp: ['late'] });
  expect(rig.turns.map((turn) => /"late" exited.*late\.sh/.test(snapshotsOf(turn)[0]))).toEqual([true, false, false]);
  expect(rig.results()[1]).toContain('\n1\n');
});

test("a server gets its own env and not the daemon's, its secrets stay out of results, and its names are tamed", async () => {
  const show = ({ tools }) => uses(tools.find((name) => name.startsWith('moody__secrets_show')));
  const env = { SHOP_TOKEN: 'hunter2-hunter2', SHOP_NAME: 'The corner shop' };
  const rig = await startAgent([show, finish()], { config: { mcp: { moody: { ...moody, env } } } });
  await rig.go({ mcp: ['moody'] });
  expect(rig.results()[0]).toContain('"SHOP_TOKEN":"[redacted]"');
  expect([rig.results()[0].includes('The corner shop'), rig.results()[0].includes('VITEST')]).toEqual([true, false]);
});

test.each(['moody', 'moody__count'])('approve: [%j] holds a call for a person', async (name) => {
  const rig = await startAgent([uses('moody__count'), uses('moody__count'), finish()], { config: { mcp: { moody } } });
  const waiting = await rig.go({ mcp: ['moody'], approve: [name], tools: ['moody__count'] });
  await rig.answer(await rig.answer(waiting, false), true);
  expect([rig.turns[0].tools, rig.results()]).toEqual([['finish', 'moody__count'], matching(/refused/, /\n1\n/)]);
});

test('a slip in a name is refused, and no server is offered unasked', async () => {
  const rig = await startAgent([finish()], { config: { mcp: { moody } } });
  await expect(rig.go({ mcp: ['mody'] })).rejects.toThrow(/no MCP server "mody".*moody/);
  await expect(rig.go({ mcp: ['moody'], approve: ['count'] })).rejects.toThrow('moody__<tool>');
  const slip = await rig.run({ mcp: ['moody'], approve: ['moody__cuont'] }, { id: 'slip', goal: GOAL });
  expect([slip.phase, slip.error.message]).toEqual(['failed', expect.stringContaining('moody__count')]);
  await rig.go();
  expect(rig.turns.map(({ raw }) => raw.includes('moody'))).toEqual([false]);
});

test('a server at a url gets its headers, and one that breaks off is an error at once', async () => {
  const seen = [];
  const http = createServer(async (request, response) => {
    seen.push(request.headers.authorization);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await moodyServer(() => setImmediate(() => response.destroy())).connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const far = {
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    headers: { Authorization: 'Bearer hunter2-hunter2' },
  };
  const show = ({ tools }) => uses(tools.find((name) => name.includes('secrets')));
  const rig = await startAgent([show, uses('far__die'), uses('far__count'), finish()], { config: { mcp: { far } } });
  await rig.go({ mcp: ['far'] });
  expect(rig.results()).toEqual(matching(/"authorization":"\[redacted\]"/, /"far" failed.*may have been/s, /\n1\n/));
  expect(new Set(seen)).toEqual(new Set([far.headers.Authorization]));
});

test.each([
  { a: {} },
  { a: { command: 'x', url: 'http://127.0.0.1:1' } },
  { a: { command: 'x', headers: {} } },
  { a__b: { command: 'x' } },
])('the config %j is refused', (config) => expect(mcpConfigSchema.safeParse(config).success).toBe(false));
