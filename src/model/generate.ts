// One streamed request to one model.
import { jsonSchema, type LanguageModel, type LanguageModelUsage, streamText, type ToolSet } from 'ai';
import { parseDuration } from '../base/duration.ts';
import { Fatal } from '../base/errors.ts';
import {
  estimateRequest,
  estimateTokens,
  type ModelReply,
  type ModelRequest,
  type ToolCall,
  type Usage,
} from '../steps/define/model-port.ts';
import type { ModelConfig } from './config.ts';
import { classify } from './failure.ts';
import { toSdkMessages } from './messages.ts';
import { startWatchdog, type Watchdog } from './watchdog.ts';

interface Target {
  name: string;
  settings: ModelConfig;
  redact(text: string): string;
}

/** Far above any model's output limit, so that only a server that never stops meets it. */
const LONGEST_REPLY = 8 * 1024 * 1024;

async function connect({ kind, url, model, apiKey }: ModelConfig, fetch: Watchdog['fetch']): Promise<LanguageModel> {
  const { origin, pathname, search } = new URL(url);
  const path = pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|messages)$/, '');
  const withQuery: typeof fetch = (address, init) => fetch(`${address}${search}`, init);
  if (kind === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    // With no key given, the provider would send ANTHROPIC_API_KEY to whatever address is configured.
    return createAnthropic({ baseURL: origin + (path || '/v1'), apiKey: apiKey ?? '', fetch: withQuery })(model);
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const options = { name: 'stepledger', baseURL: origin + path, apiKey, includeUsage: true, fetch: withQuery };
  return createOpenAICompatible(options)(model);
}

/** A server that reports no usage is estimated, so that budgets still end. */
function count({ price }: ModelConfig, reported: LanguageModelUsage, request: ModelRequest, reply: string): Usage {
  const inputTokens = reported.inputTokens || estimateRequest(request);
  const outputTokens = reported.outputTokens || estimateTokens(reply);
  if (!price) return { inputTokens, outputTokens, cost: 0 };
  const cached = reported.inputTokenDetails.cacheReadTokens ?? 0;
  const input = (inputTokens - cached) * price.input + cached * (price.cachedInput ?? price.input);
  return { inputTokens, outputTokens, cost: (input + outputTokens * price.output) / 1e6 };
}

async function stream({ name, settings, redact }: Target, request: ModelRequest, watchdog: Watchdog) {
  const tools: ToolSet = {};
  for (const tool of request.tools ?? []) {
    tools[tool.name] = { description: tool.description, inputSchema: jsonSchema(tool.input as object) };
  }
  // Anthropic demands a limit, and counts it against the context.
  const needed = settings.kind === 'anthropic' ? Math.min(8192, Math.ceil(settings.contextTokens / 5)) : undefined;
  const limits = [request.maxTokens, settings.maxOutputTokens].filter((limit) => limit !== undefined);
  const { fullStream } = streamText({
    model: await connect(settings, watchdog.fetch),
    messages: toSdkMessages(request),
    allowSystemInMessages: true,
    tools,
    maxOutputTokens: limits.length ? Math.min(...limits) : needed,
    abortSignal: watchdog.signal,
    maxRetries: 0,
    // Errors are read from the stream below. The default prints them, request and all.
    onError: () => {},
  });

  let text = '';
  let size = 0;
  const calls: ToolCall[] = [];
  for await (const part of fullStream) {
    watchdog.fed();
    request.onProgress?.();
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') text += part.text;
    if (part.type === 'text-delta' || part.type === 'reasoning-delta') size += part.text.length;
    if (part.type === 'tool-input-delta') size += part.delta.length;
    if (size > LONGEST_REPLY) throw new Fatal(`Model "${name}" sent over 8 MiB in one reply. Set its maxOutputTokens.`);
    if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input ?? {} });
    if (part.type !== 'finish' || !part.rawFinishReason) continue;
    if (part.finishReason === 'content-filter') {
      throw new Fatal(`Model "${name}" declined to answer (${part.rawFinishReason}). Reword the request.`);
    }
    return {
      text: redact(text),
      calls: JSON.parse(JSON.stringify(calls), (_key, value) => (typeof value === 'string' ? redact(value) : value)),
      stop: part.finishReason === 'length' ? 'length' : calls.length ? 'tools' : 'end',
      usage: count(settings, part.totalUsage, request, text + JSON.stringify(calls)),
    } satisfies ModelReply;
  }
  throw new Error('the reply ended before it was complete');
}

export async function generate(target: Target, request: ModelRequest): Promise<ModelReply> {
  const { signal } = request;
  signal?.throwIfAborted();
  const watchdog = startWatchdog(parseDuration(target.settings.idleTimeout ?? '2m'));
  signal?.addEventListener('abort', watchdog.stop);
  try {
    return await stream(target, request, watchdog);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Fatal) throw error;
    throw classify(watchdog.signal.aborted ? watchdog.signal.reason : error, target.name, target.redact);
  } finally {
    signal?.removeEventListener('abort', watchdog.stop);
    watchdog.stop();
  }
}
