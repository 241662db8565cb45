// Turns stored, provider-neutral messages into the `ai` package's, in a form that the model's server takes.
import { createHash } from 'node:crypto';
import type { AssistantContent, AssistantModelMessage, ModelMessage as SdkMessage } from 'ai';
import type { ModelMessage, ModelRequest, ToolCall } from '../steps/define/model-port.ts';
import { identityOf, type Part } from './reasoning.ts';
import type { Quirk, Target } from './target.ts';

type Assistant = Extract<ModelMessage, { role: 'assistant' }>;

/** Anthropic caches a request up to each such mark; others cache prefixes unasked. */
const CACHE = { anthropic: { cacheControl: { type: 'ephemeral' } } };
/** What Google documents for a call that Gemini did not make. */
const UNSIGNED = { google: { thoughtSignature: 'skip_thought_signature_validator' } };

/** Half an emoji, left by cutting a text, makes providers refuse the whole request. */
const whole = (text: string): string => text.replace(/\p{Surrogate}/gu, '\uFFFD');
const hashOf = (...values: unknown[]): string => createHash('sha256').update(JSON.stringify(values)).digest('hex');

/**
 * Joins a user's message to the user's message or tool result before it. Strict chat templates refuse it otherwise,
 * and OpenAI and Gemini would take it for a new turn and discard the reasoning so far.
 */
function joined(messages: readonly ModelMessage[]): ModelMessage[] {
  const result: ModelMessage[] = [];
  for (const message of messages) {
    const last = result.at(-1);
    if (message.role === 'user' && last && last.role !== 'assistant') last.text += `\n\n${message.text}`;
    else result.push({ ...message });
  }
  return result;
}

/** A reply with several calls, as a reply and a result for each. */
function oneByOne(messages: readonly ModelMessage[]): ModelMessage[] {
  let waiting: ToolCall[] = [];
  return messages.flatMap((message, index): ModelMessage[] => {
    if (message.role === 'assistant') {
      waiting = message.calls?.slice(1) ?? [];
      return [{ ...message, calls: message.calls?.slice(0, 1) }];
    }
    const call = message.role === 'tool' && messages[index - 1]?.role === 'tool' && waiting.shift();
    return call ? [{ role: 'assistant', text: '', calls: [call] }, message] : [message];
  });
}

/** A model gets its own ids back. Another's become nine letters and digits, which is all that Mistral takes. */
function callIds({ name, settings, quirks }: Target) {
  const waiting = new Map<string, string[]>();
  const used = new Set<string>();
  return {
    ofCall(id: string, maker: string | undefined): string {
      const short = quirks.has('short-ids') || (maker !== undefined && maker !== name);
      // Kimi's have dots and colons, and it goes astray without them. Claude refuses such ids.
      let sent = maker === name && settings.kind === 'openai-compatible' ? id : id.replace(/[^\w-]/g, '_');
      // Some servers use one id again and again.
      while (!sent || used.has(sent) || (short && !/^[a-z\d]{9}$/i.test(sent))) sent = hashOf(sent).slice(0, 9);
      used.add(sent);
      waiting.set(id, [...(waiting.get(id) ?? []), sent]);
      return sent;
    },
    ofResult: (id: string): string => waiting.get(id)?.shift() ?? id,
  };
}

/** Puts the text and the calls back among the reasoning, where they were. */
function assistant(message: Assistant, parts: Part[], ids: string[], quirks: Set<Quirk>): AssistantModelMessage {
  const calls = (message.calls ?? []).map(({ name, input }, index) => ({
    type: 'tool-call' as const,
    toolCallId: ids[index] as string,
    toolName: name,
    input: input && typeof input === 'object' && !Array.isArray(input) ? input : {},
    providerOptions: index === 0 && quirks.has('signature-always') ? UNSIGNED : undefined,
  }));
  let text = whole(message.text.trim() || calls.length ? message.text : '(no reply)');
  const content: Exclude<AssistantContent, string> = [];
  const say = (length: number, providerOptions?: AssistantModelMessage['providerOptions']): void => {
    if (text.slice(0, length).trim()) content.push({ type: 'text', text: text.slice(0, length), providerOptions });
    text = text.slice(length);
  };
  let fields = quirks.has('reasoning-always') ? { reasoning_content: '' } : {};
  const lastText = parts.findLast(({ type }) => type === 'text');
  for (const part of parts) {
    if (part.type === 'fields') fields = { ...fields, ...part.fields };
    if (part.type === 'reasoning') content.push({ type: 'reasoning', text: part.text, providerOptions: part.options });
    if (part.type === 'text') say(part === lastText ? text.length : part.length, part.options);
    if (part.type !== 'call') continue;
    if (!lastText) say(text.length);
    content.push(...calls.splice(0, 1).map((call) => ({ ...call, providerOptions: part.options })));
  }
  say(text.length);
  return { role: 'assistant', content: [...content, ...calls], providerOptions: { openaiCompatible: fields } };
}

/** A model that has given `reasoning_content` demands it on every turn, also on those that had none. */
function quirksOf({ settings, quirks }: Target, { messages }: ModelRequest): Set<Quirk> {
  const identity = identityOf(settings);
  const thinks = messages
    .flatMap((each) =>
      each.role === 'assistant' && each.reasoning?.by === identity ? (each.reasoning.parts as Part[]) : [],
    )
    .some((part) => part.type === 'fields' && 'reasoning_content' in part.fields);
  return thinks && !quirks.has('no-reasoning') ? new Set([...quirks, 'reasoning-always']) : quirks;
}

/** `prefix` is a hash of all that is sent, to which Claude binds the thinking of its reply. */
export function toSdkMessages(target: Target, request: ModelRequest): { messages: SdkMessage[]; prefix: string } {
  const { system, tools } = request;
  const { settings } = target;
  const binds = settings.kind === 'anthropic';
  const identity = identityOf(settings);
  const ids = callIds(target);
  let prefix = hashOf(system, tools);
  const quirks = quirksOf(target, request);

  const convert = (message: ModelMessage): SdkMessage => {
    switch (message.role) {
      case 'user':
        return { role: 'user', content: whole(message.text) };
      case 'assistant': {
        const { reasoning, calls = [], model } = message;
        const holds = reasoning?.by === identity && (reasoning.prefix ?? prefix) === prefix;
        const parts = holds && !quirks.has('no-reasoning') ? (reasoning.parts as Part[]) : [];
        return assistant(
          message,
          parts,
          calls.map(({ id }) => ids.ofCall(id, model)),
          quirks,
        );
      }
      case 'tool': {
        const { id, name: toolName, error, text } = message;
        const output = { type: error ? ('error-text' as const) : ('text' as const), value: whole(text) };
        return { role: 'tool', content: [{ type: 'tool-result', toolCallId: ids.ofResult(id), toolName, output }] };
      }
    }
  };

  const given = quirks.has('single-calls') ? oneByOne(request.messages) : request.messages;
  // Anthropic's provider makes them blocks of one message, which leaves the cached tool result as it was.
  const messages = (binds ? given : joined(given)).map((message) => {
    const converted = convert(message);
    if (binds) prefix = hashOf(prefix, converted);
    return converted;
  });
  const lastResult = messages.findLast(({ role }) => role === 'tool');
  if (lastResult) lastResult.providerOptions = CACHE;
  if (system) messages.unshift({ role: 'system', content: whole(system), providerOptions: CACHE });
  return { messages, prefix };
}
