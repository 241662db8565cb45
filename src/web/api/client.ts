import { en, type Words } from '../words/en.ts';
import { parseWorded } from '../words/worded.ts';
import type { Problem } from './types.ts';

export type Query = Record<string, string | number | boolean | null | undefined>;

interface Options {
  query?: Query;
  /** JSON, but a Blob goes as its bytes. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** A status that is an answer here, and no refusal. */
  accept?: number;
}

/** With no `problem`, the daemon did not answer: nothing did, or only a proxy. */
export class Failure extends Error {
  constructor(readonly problem?: Problem) {
    super(problem?.detail ?? 'The daemon did not answer');
  }
}

export function queryOf(query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null && value !== '');
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

export class Client {
  /** Replies come back with their sentences in this language. */
  words: Words = en;

  constructor(
    readonly token: string | undefined,
    private readonly onTokenRefused: () => void,
  ) {}

  async send(method: string, path: string, options: Options = {}): Promise<Response> {
    const { query, body, headers, signal, accept } = options;
    // Relative, so that the page also works below a proxy's path.
    const response = await fetch(`.${path}${queryOf(query)}`, {
      method,
      signal,
      cache: 'no-store',
      body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
      headers: { prefer: 'codes', ...headers, ...(this.token && { authorization: `Bearer ${this.token}` }) },
    }).catch(() => Promise.reject(new Failure()));
    if (response.ok || response.status === accept) return response;
    if (response.status === 401) this.onTokenRefused();
    const ours = response.headers.get('content-type')?.includes('problem+json');
    throw new Failure(ours ? await this.#read(response).catch(() => undefined) : undefined);
  }

  async json<Reply>(method: string, path: string, options?: Options): Promise<Reply> {
    const response = await this.send(method, path, options);
    return this.#read(response).catch(() => Promise.reject(new Failure()));
  }

  async #read(response: Response) {
    return parseWorded(await response.text(), this.words);
  }

  get<Reply>(path: string, query?: Query, signal?: AbortSignal): Promise<Reply> {
    return this.json('GET', path, { query, signal });
  }
}
