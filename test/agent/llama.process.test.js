// Real chat templates on a real server. Its replies are noise, so this shows nothing of a model's quality.
import { describe, expect, test } from 'vitest';
import { createModels } from '../../src/model/index.ts';
import { lacksLlama, startLlama } from '../support/llama.js';
import { call, finish, startAgent, uses } from './harness.js';

const CONTEXT = 8192;
const TEMPLATES = [
  'chatml',
  'mistralai-Mistral-Nemo-Instruct-2407',
  'Qwen-Qwen3-0.6B',
  'meta-llama-Llama-3.1-8B-Instruct',
  'GLM-4.6',
];
const modelAt = (url) =>
  createModels({
    real: { kind: 'openai-compatible', url, model: 'tiny', contextTokens: CONTEXT, maxOutputTokens: 16 },
  }).get();
const hello = { role: 'user', text: 'Hello' };

describe.skipIf(lacksLlama())('llama-server', () => {
  test.each(TEMPLATES)(
    'under %s streams a reply, takes every turn of an agent, and its overflow is recovered from',
    async (template) => {
      const url = await startLlama(template, CONTEXT);
      expect(await modelAt(url).generate({ messages: [hello] })).toMatchObject({
        stop: 'length',
        usage: { outputTokens: 16 },
      });

      // Noise calls no tool. So each request goes to the real server as it is, and only a reply to one that it took is scripted.
      const refusals = [];
      const relay = async ({ body }, reply) => {
        const response = await fetch(`${url}/chat/completions`, {
          method: 'POST',
          body: JSON.stringify({ ...body, max_tokens: 1 }),
        });
        const text = await response.text();
        if (response.ok) return reply();
        const { type, message } = JSON.parse(text).error;
        refusals.push(type === 'exceed_context_size_error' ? 'overflow' : message);
        return { status: response.status, type, error: message };
      };
      const read = uses('read_file', { path: 'materials/a' });
      const both = { text: 'Both.', calls: [call('note', { text: 'A note' }), ...read.calls] };
      const steer = async () =>
        (await rig.engine.act('t', 'event', { name: 'message', value: { text: 'Use euros' } })) && read;
      const replies = [both, 'No call.', steer, read, read, read, read, finish()];
      const next = (reply = replies.shift()) => (typeof reply === 'function' ? reply() : reply);
      const rig = await startAgent(
        Array(20).fill((request) => relay(request, next)),
        {
          files: { 'materials/a': 'The_harbour_fee. '.repeat(55) },
          summary: (request) => relay(request, () => 'A summary.'),
        },
      );
      await rig.begin({ tools: ['read_file', 'note'] });
      await expect
        .poll(() => rig.engine.get('t'), { timeout: 100_000 })
        .toMatchObject({ phase: expect.stringMatching(/done|blocked/) });
      expect((await rig.engine.get('t')).blocked).toEqual([]);
      expect(rig.turns.at(-1).text).toMatch(/Use euros.*\[compressed rounds/s);
      // Llama 3 takes one call to a reply, which is learnt from one refusal.
      const others = template.includes('Llama') ? [expect.stringContaining('single tool-calls')] : [];
      expect([refusals.includes('overflow'), refusals.filter((why) => why !== 'overflow')]).toEqual([true, others]);
    },
  );

  test("Gemma 2's template takes no tool result, and the error says so; an overflow is told as one", async () => {
    const model = modelAt(await startLlama('google-gemma-2-2b-it', CONTEXT));
    expect((await model.generate({ messages: [hello, hello] })).text).toMatch(/^[a-z]{16}$/);
    const round = [
      { role: 'assistant', text: '', calls: [{ id: 'abcdefghi', name: 'add', input: {} }] },
      { role: 'tool', id: 'abcdefghi', name: 'add', text: '2' },
    ];
    await expect(model.generate({ messages: [hello, ...round] })).rejects.toMatchObject({
      name: 'Fatal',
      message: expect.stringContaining('chat template'),
    });
    const long = { role: 'user', text: 'a'.repeat(CONTEXT) };
    await expect(model.generate({ messages: [long] })).rejects.toMatchObject({ name: 'ContextOverflow' });
  });
});
