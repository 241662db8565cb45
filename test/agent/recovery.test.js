import { describe, expect, test } from 'vitest';
import { fakeClock } from '../support/fake-clock.js';
import { finish, resultsOf, startAgent, uses, write } from './harness.js';

const list = uses('glob', { pattern: '*' });
const down = { status: 503, error: 'Down', headers: { 'retry-after': '0' } };
const overflow = { status: 400, error: 'prompt is too long' };
const withSpare = { model: { fallback: 'spare' }, spare: { fallback: 'main' } };
const asked = (rig) => rig.turns.map(({ body }) => body.model);

describe('a failing model', () => {
  test('is retried quietly, no sooner than Retry-After says, across a restart', async () => {
    const clock = fakeClock();
    const rig = await startAgent([{ status: 429, headers: { 'retry-after': '30' } }, finish()], { clock });
    await rig.begin();
    await expect.poll(() => rig.engine.get('t')).toMatchObject({ phase: 'waiting', blocked: [] });
    const next = await rig.restart();
    await next.pass(29_000);
    expect(rig.turns).toHaveLength(1);
    clock.advance(1000);
    expect((await next.settled()).phase).toBe('done');
  });

  test('gives way to the fallback, which the task then stays with', async () => {
    const rig = await startAgent([list, down, down, list, finish()], withSpare);
    expect((await rig.go({ retries: 1 })).phase).toBe('done');
    expect(asked(rig)).toEqual(['scripted', 'scripted', 'scripted', 'spare', 'spare']);
    expect((await rig.history()).filter(({ text }) => text.includes('Moved to the model "spare"'))).toHaveLength(1);
  });

  test('blocks with what was tried when the fallback fails too, and goes on at an answer', async () => {
    const rig = await startAgent([down, down, { status: 401, error: 'Bad key' }, finish()], withSpare);
    const task = await rig.go({ retries: 1 });
    expect(task.blocked[0].what).toMatch(/"main" \(2 tries\).*Down.*fallback "spare" \(1 try\).*Bad key/s);
    expect((await rig.answer(task, true)).phase).toBe('done');
    expect(asked(rig)).toEqual(['scripted', 'scripted', 'spare', 'scripted']);
  });

  test('is tried again by itself after an outage', async () => {
    const clock = fakeClock();
    const rig = await startAgent([down, finish()], { clock });
    expect((await rig.go({ retries: 0 })).phase).toBe('blocked');
    clock.advance(15 * 60_000);
    await expect.poll(() => rig.engine.get('t')).toMatchObject({ phase: 'done' });
  });

  test('an overflow compacts the context, even if no summary can be had', async () => {
    const rig = await startAgent([list, list, list, list, overflow, finish()], { summary: () => overflow });
    expect((await rig.go()).phase).toBe('done');
    expect(resultsOf(rig.turns[5]).length).toBeLessThan(3);
    expect(rig.summaries).toHaveLength(1);
  });

  test('recovery never triggers recovery', async () => {
    const rig = await startAgent([list, list, overflow, overflow], withSpare);
    expect((await rig.go()).blocked[0].what).toMatch(/too long.*Compacted.*too long/s);
    expect([asked(rig), rig.summaries.length]).toEqual([Array(4).fill('scripted'), 1]);
  });

  test('a cut-off reply is continued, and its calls never run', async () => {
    const rig = await startAgent([
      { text: 'First ', calls: [write('cut', 'x')], stop: 'length' },
      { text: 'second', ...list },
      finish(),
    ]);
    expect((await rig.go()).result.files).toEqual([]);
    expect(rig.turns[1].text).toMatch(/First.*cut off/s);
    expect(rig.turns[2].messages[1].text).toBe('First second');
  });

  test.each(['aborted', 'model_context_window_exceeded'])(
    'a reply that ends in %s runs no call, and is asked for again',
    async (stop) => {
      const rig = await startAgent([{ calls: [write('cut', 'x')], stop }, finish()]);
      await rig.begin();
      await expect.poll(() => rig.engine.get('t')).toMatchObject({ phase: 'done', result: { files: [] } });
    },
  );

  test('a fallback gets none of the reasoning, and ids that it takes', async () => {
    const rig = await startAgent([{ calls: [{ ...list.calls[0], id: 'toolu_01ABC' }] }, down, list, finish()], {
      kind: 'anthropic',
      model: { model: 'claude-5', fallback: 'spare' },
      spare: { kind: 'openai-compatible' },
    });
    expect((await rig.go({ retries: 0 })).phase).toBe('done');
    expect(rig.turns.map(({ raw }) => raw.includes('Thought 1.'))).toEqual([false, true, false, false]);
  });

  test('a server that cuts the prompt is named in the history, once', async () => {
    const cut = { ...list, usage: { input: 2050, output: 5 } };
    const rig = await startAgent([cut, cut, finish()], { files: { 'AGENTS.md': 'A rule. '.repeat(4000) } });
    await rig.go();
    expect((await rig.history()).filter(({ text }) => text.includes('OLLAMA_CONTEXT_LENGTH'))).toHaveLength(1);
  });

  test('a reply that is always cut off blocks', async () => {
    const rig = await startAgent(Array(9).fill({ text: 'more', stop: 'length' }));
    expect((await rig.go()).blocked[0].what).toContain('maxOutputTokens');
    expect(rig.turns).toHaveLength(4);
  });

  test('a cancel closes a hanging stream', async () => {
    const rig = await startAgent([{ text: 'thinking', hang: true }]);
    await rig.begin();
    await expect.poll(() => rig.turns.length).toBe(1);
    expect((await rig.act('cancel', {})).phase).toBe('cancelled');
    await expect.poll(() => rig.turns[0].closed).toBe(true);
  });
});

describe('a model that goes in circles', () => {
  test('is told of a repeated failure, blocks at the fifth, and gets the advice given', async () => {
    const bad = uses('read_file', { path: 'none' });
    const rig = await startAgent([bad, bad, list, bad, bad, bad, finish()]);
    const task = await rig.go();
    expect(rig.turns).toHaveLength(6);
    expect(rig.results()[1]).toContain('failed 2 times');
    expect(task.blocked[0].what).toMatch(/same call failed 5 times.*read_file/);
    expect((await rig.answer(task, 'It is called fees.csv')).phase).toBe('done');
    expect(rig.turns[6].text).toContain('It is called fees.csv');
  });

  test('blocks if it only talks', async () => {
    const rig = await startAgent(Array(9).fill('I cannot do this'));
    expect((await rig.go()).blocked[0].what).toMatch(/5 times in a row.*I cannot do this/);
  });
});

describe('budgets', () => {
  test.each([
    [{ turns: 2 }, 'turns 2 of 2'],
    [{ tokens: 2000 }, 'tokens 2200 of 2000'],
    [{ cost: 0.003 }, 'cost 0.004 of 0.003'],
    [{ time: '90s' }, 'time 2m of 1m30s'],
    [{ failures: 2 }, '2 rounds in a row'],
  ])('%j blocks, survives a restart, and can be extended', async (budget, what) => {
    const clock = fakeClock();
    const reply = (path) => () => {
      clock.jump(60_000);
      return { ...uses('read_file', { path }), usage: { input: 1000, output: 100 } };
    };
    const rig = await startAgent([...['a', 'b', 'c', 'd'].map(reply), finish()], {
      clock,
      model: { price: { input: 1, output: 10 } },
    });
    const { blocked } = await rig.go({ budget });
    expect(blocked[0].what).toContain(what);
    const next = await rig.restart();
    const again = await next.act('answer', { block: blocked[0].id, value: true });
    expect([again.phase, rig.turns.length]).toEqual(['blocked', 4]);
    const value = { turns: 99, tokens: 1e6, cost: 9, time: '1h' };
    expect((await next.act('answer', { block: again.blocked[0].id, value })).phase).toBe('done');
  });
});
