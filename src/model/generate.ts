// One streamed reply from one model.
import { jsonSchema, streamText, type ToolSet } from 'ai';
import { parseDuration } from '../base/duration.ts';
import { Fatal } from '../base/errors.ts';
import { dispatcherFor } from '../base/proxy.ts';
import {
  ContextOverflow,
  estimateTokens,
  type ModelReply,
  type ModelRequest,
  type ToolCall,
} from '../steps/define/model-port.ts';
import { connect } from './connect.ts';
import { classify } from './failure.ts';
import { toSdkMessages } from './messages.ts';
import { quirkFor } from './quirks.ts';
import { identityOf, ReasoningCollector } from './reasoning.ts';
import { truncationWarning, usageOf, wasCutOff } from './reply.ts';
import type { Target } from './target.ts';
import { startWatchdog, type Watchdog } from './watchdog.ts';

/** Far above any model's output limit, so that only a server that never stops meets it. */
const LONGEST_REPLY = 8 * 1024 * 1024;

// The package would print its warnings, such as for a model that it does not know, at every call.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

async function open(target: Target, request: ModelRequest, watchdog: Watchdog) {
  const { kind, contextTokens, maxOutputTokens } = target.settings;
  const tools: ToolSet = {};
  for (const { name, description, input } of request.tools ?? []) {
    // OpenAI's Responses API would make a schema strict, and with that every optional argument required.
    tools[name] = {
      description,
      inputSchema: jsonSchema(input as object),
      ...(kind === 'openai' && { strict: false }),
    };
  }
  // Anthropic demands a limit, and counts it against the context.
  const needed = kind === 'anthropic' ? Math.min(8192, Math.ceil(contextTokens / 5)) : undefined;
  const limits = [request.maxTokens, maxOutputTokens].filter((limit) => limit !== undefined);
  const { messages, prefix } = toSdkMessages(target, request);
  const { fullStream } = streamText({
    model: await connect(target, watchdog.fetch),
    messages,
    allowSystemInMessages: true,
    tools,
    maxOutputTokens: limits.length ? Math.min(...limits) : needed,
    // The journal holds the conversation, so OpenAI keeps nothing and hands over its reasoning encrypted.
    providerOptions: { openai: { store: false } },
    includeRawChunks: kind === 'openai-compatible',
    abortSignal: watchdog.signal,
    maxRetries: 0,
    // Errors are read from the stream. The default prints them, request and all.
    onError: () => {},
  });
  return { fullStream, prefix: kind === 'anthropic' ? prefix : undefined };
}

async function stream(target: Target, request: ModelRequest, watchdog: Watchdog): Promise<ModelReply> {
  const { name, settings, redact } = target;
  const { fullStream, prefix } = await open(target, request, watchdog);
  const collector = new ReasoningCollector(settings.kind);
  const calls: ToolCall[] = [];
  let text = '';
  let size = 0;
  // Whole lines, so that no key is split between two of them and missed.
  let line = '';
  const show = (piece: string): void => {
    const [first, ...rest] = piece.split('\n');
    const lines = [line + first, ...rest];
    line = lines.pop() ?? '';
    for (const each of lines) if (each.trim()) request.onLine?.(redact(each));
  };

  for await (const part of fullStream) {
    if (part.type !== 'raw') watchdog.fed();
    request.onProgress?.();
    if (part.type === 'error') throw part.error;
    collector.add(part);
    if (part.type === 'text-delta') {
      text += part.text;
      show(part.text);
    }
    if (part.type === 'text-end' || part.type === 'tool-input-start') show('\n');
    if (part.type === 'text-delta' || part.type === 'reasoning-delta') size += part.text.length;
    if (part.type === 'tool-input-delta') size += part.delta.length;
    if (size > LONGEST_REPLY) throw new Fatal(`Model "${name}" sent over 8 MiB in one reply. Set its maxOutputTokens.`);
    if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input ?? {} });
    if (part.type !== 'finish') continue;

    const cutOff = wasCutOff(target, part.finishReason, part.rawFinishReason);
    const usage = usageOf(target, part.totalUsage, request, collector.text() + text + JSON.stringify(calls));
    const parts = JSON.stringify(collector.parts());
    const tokens = part.totalUsage.outputTokenDetails.reasoningTokens || estimateTokens(collector.text());
    const warning = truncationWarning(target, usage.inputTokens, request);
    return {
      text: redact(text),
      calls: JSON.parse(JSON.stringify(calls), (_key, value) => (typeof value === 'string' ? redact(value) : value)),
      stop: cutOff ? 'length' : calls.length ? 'tools' : 'end',
      usage,
      // Reasoning that quotes a key can be neither stored nor, being signed, changed.
      ...(parts !== '[]' &&
        redact(parts) === parts && {
          reasoning: { by: identityOf(settings), parts: JSON.parse(parts), tokens, ...(prefix && { prefix }) },
        }),
      ...(warning && { warning }),
    };
  }
  throw new Error('the reply ended before it was complete');
}

export async function generate(target: Target, request: ModelRequest): Promise<ModelReply> {
  const { name, settings, redact } = target;
  const { signal } = request;
  const dispatcher = await dispatcherFor(settings.url);
  signal?.throwIfAborted();
  // Requests side by side may be refused for one cause, and each must see that as news.
  const sent = { ...target, quirks: new Set(target.quirks) };
  const watchdog = startWatchdog(parseDuration(settings.idleTimeout ?? '2m'), dispatcher);
  signal?.addEventListener('abort', watchdog.stop);
  try {
    for (;;) {
      try {
        return await stream(sent, request, watchdog);
      } catch (error) {
        const quirk = quirkFor(error, sent);
        if (!quirk) throw error;
        sent.quirks.add(quirk);
        // Bad signatures are one conversation's trouble.
        if (quirk !== 'no-reasoning') target.quirks.add(quirk);
      }
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Fatal) throw error;
    const { cause } = Object(error);
    if (cause instanceof ContextOverflow)
      throw new Error(`Model "${name}" failed: ${Object(error).message}.`, { cause });
    throw classify(watchdog.signal.aborted ? watchdog.signal.reason : error, name, redact);
  } finally {
    signal?.removeEventListener('abort', watchdog.stop);
    watchdog.stop();
  }
}
