// What steps know of models. src/model/ implements it.

import { Fatal } from '../../base/errors.ts';
import type { Json } from '../../checkpoint/records.ts';

/** `input` is the raw text if the model's arguments were not JSON. */
export type ToolCall = { id: string; name: string; input: Json };

/** What a model thought, with its signatures. Hand it back unchanged with its reply; only that model is sent it. */
export type Reasoning = {
  by: string;
  parts: Json[];
  /** About how much of the context it takes. */
  tokens: number;
  /** Set if it holds only while all that was sent before it stays the same. It is left out once that has changed. */
  prefix?: string;
};

/** Provider-neutral, and JSON, so that it can be stored. */
export type ModelMessage =
  | { role: 'user'; text: string }
  /** `model` is the name of the configured model that wrote it. */
  | { role: 'assistant'; text: string; calls?: ToolCall[]; reasoning?: Reasoning; model?: string }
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
  /** Called with each line of the reply's text as it comes. */
  onLine?: (line: string) => void;
}

export type Usage = { inputTokens: number; outputTokens: number; cost: number };

export type ModelReply = {
  text: string;
  calls: ToolCall[];
  stop: 'end' | 'tools' | 'length';
  usage: Usage;
  reasoning?: Reasoning;
  /** For a person: the server seems to have read only a part of the request. */
  warning?: string;
};

export interface Model {
  readonly name: string;
  readonly contextTokens: number;
  /** Whether it has a price. Without one, every cost is 0. */
  readonly priced?: boolean;
  /** The name of the configured model to move to when this one keeps failing. */
  readonly fallback?: string;
  /**
   * One reply. A request is repeated only if the server refused its form and another form is known. Throws RetryAfter
   * or a plain Error if trying again may help, ContextOverflow if only a shorter request would, else Fatal.
   */
  generate(request: ModelRequest): Promise<ModelReply>;
}

export interface Models {
  readonly names: readonly string[];
  /** The first, if no name is given. Throws Fatal, with the config to add. */
  get(name?: string): Model;
  /** The text without any configured API key or header value. */
  redact(text: string): string;
}

/** The request is longer than the model takes. */
export class ContextOverflow extends Fatal {
  override readonly name = 'ContextOverflow';
}

/**
 * A guess that needs no tokenizer: four ASCII characters to a token, and one token for any other character. So too for
 * a digit and a mark between digits, as Qwen and others count them.
 */
export function estimateTokens(text: string): number {
  const wide = Math.min(text.length, (Buffer.byteLength(text) - text.length) / 2);
  const numeric = text.length - text.replace(/\d(?:[\t\n -/:-@[-`{-~](?=\d))?/g, '').length;
  return Math.ceil(Math.max(0, text.length - wide - numeric) / 4 + wide + numeric);
}

export function estimateMessages(messages: readonly ModelMessage[]): number {
  const thought = messages.reduce((sum, each) => sum + ((each.role === 'assistant' && each.reasoning?.tokens) || 0), 0);
  const bare = messages.map((each) => ({ ...each, reasoning: undefined, model: undefined }));
  return thought + estimateTokens(JSON.stringify(bare));
}

export function estimateRequest({ system = '', messages, tools }: ModelRequest): number {
  return estimateTokens(system + (tools ? JSON.stringify(tools) : '')) + estimateMessages(messages);
}
