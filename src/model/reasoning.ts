// Gathers what a reply must carry when it is sent back: reasoning, signatures, and their order among text and calls.
import type { JSONValue, ProviderMetadata, TextStreamPart, ToolSet } from 'ai';
import type { ModelConfig } from './config.ts';

/** Text and calls are stored with the reply, so their parts hold only their place. `fields` go on a chat message. */
export type Part =
  | { type: 'reasoning'; text: string; options?: ProviderMetadata }
  | { type: 'text'; text?: undefined; length: number; options?: ProviderMetadata }
  | { type: 'call'; text?: undefined; options?: ProviderMetadata }
  | { type: 'fields'; text?: undefined; fields: Record<string, JSONValue> };

/** Not the configured name, which may be pointed at another model while a task is under way. */
export const identityOf = ({ kind, url, model }: ModelConfig): string => `${kind} ${new URL(url).hostname} ${model}`;

/** DeepSeek, Kimi, GLM and llama.cpp use the first; vLLM, Ollama and Groq the second. Each wants its own back. */
const TEXT_FIELDS = ['reasoning_content', 'reasoning'];
type Detail = Record<string, JSONValue>;

export class ReasoningCollector {
  readonly #parts = new Map<string, Exclude<Part, { type: 'fields' }>>();
  readonly #fields: Record<string, string> = {};
  readonly #details: Detail[] = [];

  constructor(private readonly kind: ModelConfig['kind']) {}

  add(event: TextStreamPart<ToolSet>): void {
    if (event.type === 'raw') this.#addChunk(event.rawValue);
    else if (event.type === 'tool-call') {
      this.#parts.set(`call ${this.#parts.size}`, { type: 'call', options: event.providerMetadata });
    } else if ('id' in event && /^(reasoning|text)-/.test(event.type)) {
      const type = event.type.startsWith('text') ? 'text' : 'reasoning';
      const key = `${type} ${event.id}`;
      const part = this.#parts.get(key) ?? (type === 'text' ? { type, length: 0 } : { type, text: '' });
      const piece = 'text' in event ? event.text : '';
      if (part.type === 'text') part.length += piece.length;
      if (part.type === 'reasoning') part.text += piece;
      if ('providerMetadata' in event) part.options = event.providerMetadata ?? part.options;
      this.#parts.set(key, part);
    }
  }

  /** The provider drops an empty field and forgets its name, and knows nothing of OpenRouter's signed details. */
  #addChunk(chunk: unknown): void {
    const delta = Object(Object(chunk).choices?.[0]?.delta);
    for (const name of TEXT_FIELDS) {
      if (typeof delta[name] === 'string') this.#fields[name] = (this.#fields[name] ?? '') + delta[name];
    }
    for (const detail of Array.isArray(delta.reasoning_details) ? (delta.reasoning_details as Detail[]) : []) {
      const last = this.#details.at(-1);
      const field = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' }[String(detail.type)];
      if (!field || !last || last.type !== detail.type || last.index !== detail.index) this.#details.push(detail);
      else {
        const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
        Object.assign(last, given, { [field]: `${last[field] ?? ''}${detail[field] ?? ''}` });
      }
    }
  }

  /** All that it thought aloud. */
  text(): string {
    return [...this.#parts.values()].map(({ text = '' }) => text).join('');
  }

  /** Empty if the text and the calls say it all. */
  parts(): Part[] {
    const all = [...this.#parts.values()];
    const signed = all.some(({ options }) => options?.google?.thoughtSignature);
    if (this.kind !== 'openai-compatible') {
      // Claude's provider drops a block that has no signature, with a warning.
      const kept = all.filter(({ type, options }) => type !== 'reasoning' || options || this.kind !== 'anthropic');
      return signed || kept.some(({ type }) => type === 'reasoning') ? kept : [];
    }
    const fields = { ...this.#fields, ...(this.#details.length > 0 && { reasoning_details: this.#details }) };
    const rest = signed ? all.filter(({ type }) => type !== 'reasoning') : [];
    return Object.keys(fields).length ? [{ type: 'fields', fields }, ...rest] : rest;
  }
}
