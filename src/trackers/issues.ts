// Lists a repository's issues. GitHub and Gitea take the same request, and page it the same way.
import { request } from '@octokit/request';
import { asThrottle, Fatal, messageOf, RetryAfter } from '../base/errors.ts';
import type { Tracker } from '../steps/define/tracker-port.ts';
import type { TrackerConfig } from './config.ts';

/** In the body of each issue that a daemon opens for a task. */
const OWN_MARK = '<!-- stepledger';
const REQUEST_MS = 60_000;

type Failure = { status?: number; response?: { headers: Record<string, string | undefined> } };

function failureOf(error: unknown, name: string, repo: string): Error {
  const { status, response } = error as Failure;
  const headers = response?.headers ?? {};
  const what = `The tracker "${name}"`;
  if (status === 429 || (status === 403 && (headers['retry-after'] || headers['x-ratelimit-remaining'] === '0'))) {
    const seconds = Number(headers['retry-after'] ?? Number(headers['x-ratelimit-reset']) - Date.now() / 1000);
    return asThrottle(
      new RetryAfter(Math.ceil(seconds >= 0 ? seconds : 60) * 1000, `${what} has reached its rate limit`),
    );
  }
  const remedy = `Correct trackers.${name} in stepledger.config.json, and retry the task.`;
  if (status === 401 || status === 403) return new Fatal(`${what} refused the token (${status}). ${remedy}`);
  if (status === 404)
    return new Fatal(`${what} has no repository ${repo} at its url, or the token may not read it. ${remedy}`);
  return new Error(`${what} ${response ? `answered ${status}` : `did not answer: ${messageOf(error)}`}`);
}

export async function* listIssues(
  name: string,
  { kind, url = 'https://api.github.com', repo, token }: TrackerConfig,
  { since, signal }: Parameters<Tracker['issues']>[0],
): AsyncIterable<Record<string, unknown>[]> {
  // Both list by creation, so an issue that changes meanwhile stays on its page.
  const size = kind === 'github' ? { per_page: '100' } : { limit: '50' };
  let query: string | undefined =
    `?${new URLSearchParams(Object.entries({ state: 'all', ...size, ...(since && { since }) }))}`;
  const seen = new Set<unknown>();
  while (query) {
    const { data, headers }: { data: unknown; headers: { link?: string } } = await request({
      method: 'GET',
      url: `${url.replace(/\/$/, '')}/repos/${repo}/issues${query}`,
      headers: token ? { authorization: `token ${token}` } : {},
      request: { signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]) },
    }).catch((error) => Promise.reject(failureOf(error, name, repo)));
    if (!Array.isArray(data))
      throw new Fatal(
        `The tracker "${name}" gave no list of issues. Its url must be the API's base, such as https://git.example.com/api/v1.`,
      );
    // A new issue pushes the last of one page on to the next.
    const fresh = (data as Record<string, unknown>[]).filter(({ number }) => !seen.has(number) && seen.add(number));
    yield fresh.filter(({ body }) => !String(body).includes(OWN_MARK));
    // Only the query of the next page is taken, so the token goes to no address but the configured one.
    query = fresh.length > 0 ? /<[^>?]*(\?[^>]*)>; *rel="next"/.exec(headers.link ?? '')?.[1] : undefined;
  }
}
