import { onTestFinished } from 'vitest';
import { openModelServer } from './model-wire.js';

export { KINDS } from './model-wire.js';

/** A scripted model, closed when the test ends. `openModelServer` in model-wire.js describes the script. */
export async function startModelServer(script) {
  const server = await openModelServer(script);
  onTestFinished(server.close);
  return server;
}

/** Models that think: the name, the kind, and what of a thought the vendor wants back. */
export const THINKERS = [
  ['deepseek-v4', 'openai-compatible', ['text']],
  ['groq-qwen', 'openai-compatible', ['text']],
  ['openrouter-auto', 'openai-compatible', ['text', 'signature']],
  ['gemini-3', 'openai-compatible', ['signature']],
  ['claude-5', 'anthropic', ['text', 'signature']],
  ['gpt-5', 'openai', ['text', 'signature']],
  ['gemini-3', 'google', ['text', 'signature']],
];
