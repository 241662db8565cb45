// Turns stored, provider-neutral messages into the `ai` package's.
import type { ModelMessage as SdkMessage } from 'ai';
import type { ModelMessage, ModelRequest } from '../steps/define/model-port.ts';

/** Anthropic caches a request up to each such mark; others cache prefixes unasked. */
const CACHE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** Half an emoji, left by cutting a text, makes providers refuse the whole request. */
const whole = (text: string): string => text.replace(/\p{Surrogate}/gu, '\uFFFD');

export function toSdkMessages({ system, messages }: ModelRequest): SdkMessage[] {
  // Some servers reuse ids or put dots in them, and another provider refuses that after a move to the fallback.
  const sent = new Map<string, string[]>();
  const used = new Set<string>();
  const callId = (id: string): string => {
    let clean = id.replace(/[^\w-]/g, '_') || 'call';
    while (used.has(clean)) clean += `_${used.size}`;
    used.add(clean);
    sent.set(id, [...(sent.get(id) ?? []), clean]);
    return clean;
  };

  const convert = (message: ModelMessage): SdkMessage => {
    const text = whole(message.text);
    switch (message.role) {
      case 'user':
        return { role: 'user', content: text };
      case 'assistant': {
        const calls = (message.calls ?? []).map(({ id, name, input }) => ({
          type: 'tool-call' as const,
          toolCallId: callId(id),
          toolName: name,
          input: input && typeof input === 'object' && !Array.isArray(input) ? input : {},
        }));
        const spoken = text.trim() ? text : calls.length ? '' : '(no reply)';
        return { role: 'assistant', content: [...(spoken ? [{ type: 'text' as const, text: spoken }] : []), ...calls] };
      }
      case 'tool': {
        const output = { type: message.error ? ('error-text' as const) : ('text' as const), value: text };
        const toolCallId = sent.get(message.id)?.shift() ?? message.id;
        return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName: message.name, output }] };
      }
    }
  };

  const converted = messages.map(convert);
  const lastResult = converted.findLast(({ role }) => role === 'tool');
  if (lastResult) lastResult.providerOptions = CACHE;
  return system ? [{ role: 'system', content: whole(system), providerOptions: CACHE }, ...converted] : converted;
}
