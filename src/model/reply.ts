// What the end of a stream says: whether the reply is complete, and what it cost.
import type { FinishReason, LanguageModelUsage } from 'ai';
import { Fatal } from '../base/errors.ts';
import {
  ContextOverflow,
  estimateRequest,
  estimateTokens,
  type ModelRequest,
  type Usage,
} from '../steps/define/model-port.ts';
import type { Target } from './target.ts';

/** A list of the good ones, since vendors keep adding bad ones, after which a call may be missing its end. */
const COMPLETE = ['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn', 'tool_use', 'stop_sequence'];

/** Whether the reply was cut off at the output limit. Throws if it ended in any other way before it was complete. */
export function wasCutOff({ name, settings }: Target, reason: FinishReason, raw: string | undefined): boolean {
  if (reason === 'content-filter' || raw === 'sensitive') {
    throw new Fatal(`Model "${name}" declined to answer (${raw ?? reason}). Reword the request.`);
  }
  if (raw === 'model_context_window_exceeded' || raw === 'model_length') {
    const cause = new ContextOverflow('The context was full');
    throw new Error(`the reply ended before it was complete (${raw})`, { cause });
  }
  if (reason === 'length') return true;
  // OpenAI's Responses API gives a reason only for a reply that is incomplete.
  const unsaid = settings.kind === 'openai' && (reason === 'stop' || reason === 'tool-calls');
  if (raw ? COMPLETE.includes(raw.toLowerCase()) : unsaid) return false;
  throw new Error(`the reply ended before it was complete${raw ? ` (${raw})` : ''}`);
}

/** A server that reports no usage is estimated, so that budgets still end. */
export function usageOf(
  { settings }: Target,
  reported: LanguageModelUsage,
  request: ModelRequest,
  reply: string,
): Usage {
  const { price } = settings;
  const inputTokens = reported.inputTokens || estimateRequest(request);
  const outputTokens = reported.outputTokens || estimateTokens(reply);
  if (!price) return { inputTokens, outputTokens, cost: 0 };
  const cached = reported.inputTokenDetails.cacheReadTokens ?? 0;
  const input = (inputTokens - cached) * price.input + cached * (price.cachedInput ?? price.input);
  return { inputTokens, outputTokens, cost: (input + outputTokens * price.output) / 1e6 };
}

/** Ollama cuts a prompt to its context and answers as if nothing had happened. Only its count gives that away. */
export function truncationWarning({ name }: Target, counted: number, request: ModelRequest): string | undefined {
  const { system = '', tools = [], messages } = request;
  // A low guess, since tokenizers that group digits or spaces must raise no alarm.
  const texts = [system, JSON.stringify(tools), ...messages.map(({ text }) => text)];
  const least = Math.round(texts.join('').replace(/\s+/g, ' ').length / 4);
  if (counted > least * 0.6 || least - counted < 1000) return undefined;
  return (
    `Model "${name}" counted ${counted} tokens in a request of ${least} or so, so its server may have cut the rest. ` +
    "Give the server a context as large as the model's contextTokens: for Ollama, set OLLAMA_CONTEXT_LENGTH."
  );
}
