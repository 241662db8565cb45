// What steps know of models. src/model/ implements it.

import { Fatal } from '../../base/errors.ts';
import type { Json } from '../../checkpoint/records.ts';

/** `input` is the raw text if the model's arguments were not JSON. */
export type ToolCall = { id: string; name: string; input: Json };

/** Provider-neutral, and JSON, so that it can be stored. */
export type ModelMessage =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls?: ToolCall[] }
  | { role: 'tool'; id: string; name: string; text: string; error?: boolean };

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  /** `input` is a JSON Schema. */
  tools?: { name: string; description: string; input: Json }[];
  maxTokens?: number;
  signal?: AbortSignal;
  /** Called as the reply streams in. */
  onProgress?: () => void;
}

export type Usage = { inputTokens: number; outputTokens: number; cost: number };

export type ModelReply = { text: string; calls: ToolCall[]; stop: 'end' | 'tools' | 'length'; usage: Usage };

export interface Model {
  readonly name: string;
  readonly contextTokens: number;
  /** Whether it has a price. Without one, every cost is 0. */
  readonly priced?: boolean;
  /** The name of the configured model to move to when this one keeps failing. */
  readonly fallback?: string;
  /**
   * One request, never retried here. Throws RetryAfter or a plain Error if trying again may help, ContextOverflow if
   * only a shorter request would, else Fatal.
   */
  generate(request: ModelRequest): Promise<ModelReply>;
}

export interface Models {
  readonly names: readonly string[];
  /** The first, if no name is given. Throws Fatal, with the config to add. */
  get(name?: string): Model;
  /** The text without any configured API key. */
  redact(text: string): string;
}

/** The request is longer than the model takes. */
export class ContextOverflow extends Fatal {
  override readonly name = 'ContextOverflow';
}

/** A guess that needs no tokenizer: four ASCII characters to a token, and one token for any other character. */
export function estimateTokens(text: string): number {
  const wide = Math.min(text.length, (Buffer.byteLength(text) - text.length) / 2);
  return Math.ceil((text.length - wide) / 4 + wide);
}

export function estimateRequest({ system = '', messages, tools }: ModelRequest): number {
  return estimateTokens(system + JSON.stringify(messages) + (tools ? JSON.stringify(tools) : ''));
}
