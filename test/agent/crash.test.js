// Real daemons, killed with -9.
import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { KINDS } from '../support/model-server.js';
import { cli, serve } from '../support/process.js';
import { call, finish, GOAL, resultsOf, sandboxTest, startScript, uses, write } from './harness.js';

/** `die` kills the daemon the first time that it is reached with each label. */
const TOOLS = `
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { agent, tool, z } from 'stepledger';
const marks = new URL('../', import.meta.url).pathname;
function die(label) {
  if (existsSync(marks + label)) return true;
  writeFileSync(marks + label, '');
  for (const pid of [process.ppid, process.pid]) process.kill(pid, 'SIGKILL');
}
const send = (_input, { key }) => {
  appendFileSync(marks + 'sent', key + '\\n');
  return die('inside');
};
export default agent({ tools: [
  tool({ name: 'late', description: 'Dies before it starts', input: z.object({}).refine(() => die('before')),
    run: () => appendFileSync(marks + 'late', 'ran\\n') }),
  tool({ name: 'looks', description: 'Can look', input: z.object({}), run: send,
    ifUnknown: () => (existsSync(marks + 'sent') ? { result: 'found it' } : null) }),
  tool({ name: 'blind', description: 'Cannot look', input: z.object({}), run: send }),
] });`;

async function begin(replies, kind) {
  const script = await startScript(replies);
  const home = makeHome({
    'stepledger.config.json': { models: { main: script.model(kind) } },
    'tasks/agent.mjs': TOOLS,
  });
  const daemon = await serve(home);
  expect((await daemon.post('/tasks', { type: 'agent', id: 't', goal: GOAL })).status).toBe(201);
  return { ...script, home, daemon };
}

describe.each(KINDS.slice(0, 2))('over %s', (kind) => {
  test('killed in a model call, before a result and in a tool, it pays for no reply twice and repeats nothing', async () => {
    const { home, daemon, turns } = await begin(
      [
        { calls: [write('a', '1'), call('note', { text: 'first' })] },
        { text: 'thinking', hang: true },
        { calls: [call('edit_file', { path: 'a', old_string: '1', new_string: '11' }), call('late')] },
        { calls: [call('note', { text: 'second' }), call('looks')] },
        finish(),
      ],
      kind,
    );
    await expect.poll(() => turns.length).toBe(2);
    await daemon.kill();
    for (const mark of ['before', 'inside']) {
      const { signal } = await cli(home, ['serve', '--port', '0']);
      expect([signal, home.has(mark), home.ledger('t').phase]).toEqual(['SIGKILL', true, 'working']);
    }
    const task = await (await serve(home)).until('t', { phase: 'done' });

    expect([turns.length, task.result.spent.turns]).toEqual([5, 4]);
    expect(new Set(turns.map(({ system }) => system)).size).toBe(1);
    expect(resultsOf(turns[4]).at(-1)).toContain('found it');
    expect([home.read('out/t/a'), home.read('out/t/MEMORY.md')]).toEqual(['11', '- first\n- second\n']);
    expect([home.lines('late').length, home.lines('sent').length]).toEqual([1, 1]);
    expect(home.lines('out/t/.agent/trajectory.jsonl')).toHaveLength(5);
  });

  sandboxTest('killed inside a command, it tells the model and does not run it again', async () => {
    const { home, daemon, turns } = await begin(
      [uses('shell', { command: 'echo ran >> log; sleep 600' }), finish()],
      kind,
    );
    await expect.poll(() => home.lines('out/t/log')).toEqual(['ran']);
    await daemon.kill();
    await (await serve(home)).until('t', { phase: 'done', result: { files: ['out/t/log'] } });
    expect(resultsOf(turns[1])).toEqual([expect.stringContaining('interrupted')]);
    expect([home.lines('out/t/log'), turns.length]).toEqual([['ran'], 2]);
  });
});

test('killed inside a tool whose outcome cannot be known, it waits for a person', async () => {
  const { home, daemon, turns } = await begin([uses('blind'), finish()]);
  await daemon.exited;
  const next = await serve(home);
  const { blocked } = await next.until('t', {
    blocked: [{ reason: 'effect-unknown', what: expect.stringContaining('blind') }],
  });
  await next.post('/tasks/t/resolve', { block: blocked[0].id, happened: true, result: 'order 7' });
  await next.until('t', { phase: 'done' });
  expect([home.lines('sent').length, resultsOf(turns[1])[0]]).toEqual([1, expect.stringContaining('order 7')]);
});

test('`run agent --goal` takes a goal to its end', async () => {
  const script = await startScript([{ calls: [write('fee.md', '40')] }, finish('The fee is 40')]);
  const home = makeHome({ 'stepledger.config.json': { models: { main: script.model() } } });
  const { code, stdout, stderr } = await cli(home, ['run', 'agent', '--goal', GOAL, '--id', 't']);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('The fee is 40')]);
  expect(home.read('out/t/fee.md')).toBe('40');
});

sandboxTest.each([
  ['a cancel', (daemon) => daemon.post('/tasks/t/cancel')],
  ['kill -9', (daemon) => daemon.kill()],
])('%s ends a sandboxed command and what it started', async (_how, end) => {
  const { home, daemon } = await begin([
    uses('shell', { command: 'mkfifo pipe; (echo up; touch up; sleep 600) > pipe & wait' }),
  ]);
  await expect.poll(() => home.has('out/t/pipe')).toBe(true);
  // Reading the pipe ends only when the last process that holds it has gone.
  const drained = readFile(home.path('out/t/pipe'), 'utf8');
  await expect.poll(() => home.has('out/t/up')).toBe(true);
  await end(daemon);
  expect(await drained).toBe('up\n');
});
