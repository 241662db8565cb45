// Requests about one repository. GitHub and Gitea take the same ones, and differ a little in how they page.
import { request } from '@octokit/request';
import { fetch } from 'undici';
import { asThrottle, Fatal, messageOf, RetryAfter } from '../base/errors.ts';
import { dispatcherFor } from '../base/proxy.ts';
import { clip } from '../base/text.ts';
import type { TrackerConfig } from './config.ts';

const REQUEST_MS = 60_000;
/** What GitHub asks for when it names no time. */
const THROTTLED_SECONDS = 60;

type Headers = Record<string, string | undefined>;
type Reply = { status: number; headers: Headers; data: unknown };
export type Item = Record<string, unknown>;

/** The tracker understood the request, and did not carry it out. */
export class Refused extends Fatal {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The tracker's own time, which ours may be far from. */
export const timeOf = ({ date = '' }: Headers): number => Date.parse(date) || Date.now();

/** How long GitHub says to send nothing: by `retry-after` for its secondary limits, or until the hour's limit is new. */
function secondsToWait(headers: Headers): number {
  if (headers['retry-after']) return Number(headers['retry-after']);
  const spent = headers['x-ratelimit-remaining'] === '0';
  return spent ? Math.max(0, Number(headers['x-ratelimit-reset']) - timeOf(headers) / 1000) : Number.NaN;
}

export class Api {
  readonly url: string;
  /** The most items that a page can hold. */
  readonly pageSize: number;

  constructor(
    readonly name: string,
    readonly config: TrackerConfig,
    private readonly signal: AbortSignal,
  ) {
    this.url = `${(config.url ?? 'https://api.github.com').replace(/\/$/, '')}/repos/${config.repo}`;
    this.pageSize = config.kind === 'github' ? 100 : 50;
  }

  /** Throws RetryAfter or Refused if it certainly changed nothing. A reply of 304 is no failure. */
  async send(method: 'GET' | 'POST' | 'PATCH', path: string, data?: object, etag?: string): Promise<Reply> {
    const { token } = this.config;
    const dispatcher = await dispatcherFor(this.url);
    try {
      return (await request({
        method,
        url: this.url + path,
        headers: { ...(token && { authorization: `token ${token}` }), ...(etag && { 'if-none-match': etag }) },
        ...(data && { data }),
        request: {
          fetch: (url: string, init: object) => fetch(url, { ...init, dispatcher }),
          signal: AbortSignal.any([this.signal, AbortSignal.timeout(REQUEST_MS)]),
        },
      })) as Reply;
    } catch (error) {
      const { response } = error as { response?: Reply };
      if (response?.status === 304) return response;
      throw response ? this.#failure(response) : new Error(`${this.#what} did not answer: ${messageOf(error)}`);
    } finally {
      await dispatcher.destroy();
    }
  }

  /** Each item once, although a new one pushes the last of a page on to the next. With `etag`, a 304 is an empty page. */
  async *pages(path: string, filter: Record<string, string>, etag?: string): AsyncIterable<Reply & { items: Item[] }> {
    // Without `page`, Gitea sends every comment at once.
    const size = this.config.kind === 'github' ? 'per_page' : 'limit';
    const numbered = (page: number): string =>
      `?${new URLSearchParams({ ...filter, [size]: String(this.pageSize), page: String(page) })}`;
    const seen = new Set<unknown>();
    let query: string | undefined = numbered(1);
    for (let page = 1; query; page++) {
      const reply: Reply = await this.send('GET', path + query, undefined, page === 1 ? etag : undefined);
      const { link = '', 'x-total-count': total } = reply.headers;
      const all = reply.status === 304 ? [] : reply.data;
      if (!Array.isArray(all))
        throw new Fatal(
          `${this.#what} gave no list of issues. Its url must be the API's base, such as https://git.example.com/api/v1.`,
        );
      const items = (all as Item[]).filter(({ number, id = number }) => !seen.has(id) && seen.add(id));
      yield { ...reply, items };
      if (items.length === 0) return;
      // Only the query of the next page is taken, so the token goes to no address but the configured one.
      // Gitea links no pages of comments, and only counts them.
      query = /<[^>?]*(\?[^>]*)>; *rel="next"/.exec(link)?.[1];
      if (!link && seen.size < Number(total)) query = numbered(page + 1);
    }
  }

  get #what(): string {
    return `The tracker "${this.name}"`;
  }

  #failure({ status, headers, data }: Reply): Error {
    const said = clip(String(Object(data).message ?? ''), 200);
    const seconds = secondsToWait(headers);
    if (status === 429 || (status === 403 && (seconds >= 0 || /rate limit/i.test(said)))) {
      const ms = Math.ceil(seconds >= 0 ? seconds : THROTTLED_SECONDS) * 1000;
      return asThrottle(new RetryAfter(ms, `${this.#what} has reached its rate limit`));
    }
    if (status >= 500 || status === 408) return new Error(`${this.#what} answered ${status}`);
    const why = said && `: ${said}`;
    const remedy = `Correct trackers.${this.name} in stepledger.config.json.`;
    if (status === 401 || status === 403)
      return new Refused(status, `${this.#what} refused the token (${status})${why}. ${remedy}`);
    if (status !== 404) return new Refused(status, `${this.#what} answered ${status}${why}`);
    return new Refused(
      status,
      `${this.#what} has no repository ${this.config.repo} with issues at its url, or the token may not read it. ${remedy}`,
    );
  }
}
