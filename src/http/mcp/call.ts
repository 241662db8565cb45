// A tool as a call to the HTTP API.
import type { z } from 'zod';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  query?: Record<string, unknown>;
  body?: unknown;
  /** Sent as it is, in place of `body`. */
  text?: string;
  headers?: Record<string, string>;
  accept?: string;
  /** A status, besides those of success, that is no error. */
  alsoFine?: number;
}

export interface ApiReply {
  status: number;
  text: string;
  headers: Record<string, unknown>;
}

export type CallApi = (
  request: { method: ApiRequest['method']; url: string; body?: string; headers: Record<string, string> },
  signal: AbortSignal,
) => Promise<ApiReply>;

export type DeclareTool = <Input extends z.ZodObject>(
  name: string,
  description: string,
  inputSchema: Input,
  request: (input: z.output<Input>) => ApiRequest,
  present?: (text: string, reply: ApiReply) => string,
) => void;
