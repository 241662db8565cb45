// One run for each vendor, whose server refuses any request that breaks its rules, with a real kill -9 in the middle.
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { THINKERS } from '../support/model-server.js';
import { serve } from '../support/process.js';
import { call, finish, GOAL, startScript, write } from './harness.js';

const step = (number) => ({
  text: `Step ${number}.`,
  calls: [write(`${number}.md`, 'x'), call('glob', { pattern: '*' })],
});
const TOO_LONG = {
  deepseek: "This model's maximum context length is 131072 tokens",
  groq: 'Please reduce the length of the messages or completion',
  claude: 'prompt is too long: 210000 tokens > 200000 maximum',
  gpt: 'Your input exceeds the context window of this model',
  gemini: 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
  qwen: 'Range of input length should be [1, 129024]',
};
const VENDORS = [
  ...THINKERS.map(([model, kind]) => [model, kind, true]),
  ['qwen-under-a-strict-template', 'openai-compatible', false],
  ['gpt-5', 'openai-compatible', false, { maxOutputTokens: 900, body: { reasoning_effort: 'none' } }],
];

test.each(VENDORS)(
  '%s over %s accepts a run with a kill -9, a message and a compaction',
  async (model, kind, thinks, more) => {
    const overflow = { status: 400, error: TOO_LONG[model.split('-')[0]] ?? 'Prompt exceeds max length' };
    const broken = { calls: [write('broken.md', 'x')], stop: 'model_context_window_exceeded' };
    const replies = [step(1), step(2), { text: 'cut', hang: true }, step(3), 'No call.', step(4), step(5), overflow];
    const script = await startScript(
      [...replies, step(6), step(7), broken, step(8), finish()],
      undefined,
      more ? 2 : 0,
    );
    const home = makeHome({ 'stepledger.config.json': { models: { main: script.model(kind, { model, ...more }) } } });
    const first = await serve(home);
    await first.post('/tasks', { type: 'agent', id: 't', goal: GOAL });
    await expect.poll(() => script.turns.length).toBe(3);
    await first.post('/tasks/t/events/message', { text: 'Use euros' });
    await first.kill();
    const { result } = await (await serve(home)).until('t', { phase: 'done' });

    expect(result.files).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map((number) => `out/t/${number}.md`));
    expect(script.turns.map(({ text }) => text.split('Use euros').length - 1)).toEqual([0, 0, 0, ...Array(10).fill(1)]);
    expect(script.turns.at(-1).text).toContain('[compressed rounds');
    if (!thinks) return;
    // Reasoning from before the kill is still sent after it, and the latest always is.
    const thoughts = script.turns.map(({ messages }) => messages.filter(({ thought }) => thought).length);
    expect(thoughts.slice(0, 5)).toEqual([0, 1, 2, 2, 3]);
    expect(script.turns.at(-1).messages.findLast(({ role }) => role === 'assistant').thought).toBeDefined();
  },
);
