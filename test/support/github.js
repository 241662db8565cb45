// The part of GitHub's REST API that deals with issues, as its documentation has it: paging by Link, conditional
// requests, the limit on a body, and the primary and secondary rate limits. A token is its user's login and `-token`.
import { createHash } from 'node:crypto';
import { startReceiver } from './receiver.js';

const REPO = '/repos/acme/shop';
const HOUR = 3_600_000;

/** `limits` may be changed at any time. `early` has the requests that came when they had been told to wait. */
export async function startGitHub({ now = Date.now, ...given } = {}) {
  const limits = { hourly: 5000, writesAMinute: 80, writesAnHour: 500, retryAfter: true, ...given };
  const hub = { limits, issues: [], comments: [], log: [], early: [], settings: { has_issues: true }, down: false };
  const stamp = () => new Date(now()).toISOString().replace(/\.\d+/, '');
  const writes = [];
  let hour = { used: 0, reset: 0 };
  let waitUntil = 0;

  const invalid = (field, message) => [422, { message: 'Validation Failed', errors: [{ field, message }] }];
  function refusalOf({ title, body }) {
    if (body?.length > 65_536) return invalid('body', 'body is too long (maximum is 65536 characters)');
    return title !== undefined && (!title.trim() || title.length > 256) && invalid('title', 'title is invalid');
  }

  function page(all, url) {
    const { since = '', page = 1, per_page = 30 } = Object.fromEntries(url.searchParams);
    if (since && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(since)) return invalid('since', 'since is invalid');
    const [found, size] = [all.filter((item) => item.updated_at >= since), Math.min(per_page, 100)];
    url.searchParams.set('page', Number(page) + 1);
    const link = page * size < found.length && { link: `<${url}>; rel="next"` };
    return [200, found.slice((page - 1) * size, page * size), link];
  }

  function serve(login, method, url, data) {
    const made = { user: { login }, created_at: stamp(), updated_at: stamp() };
    const [, shape, number] = /^(.*?)(?:\/(\d+)(?:\/comments)?)?$/.exec(url.pathname);
    const issue = hub.issues[number - 1];
    const refusal = refusalOf(data);
    if (refusal) return refusal;
    if (shape === REPO) return [200, hub.settings];
    if (shape === `${REPO}/issues/comments` && !number) return page(hub.comments, url);
    if (shape === `${REPO}/issues/comments`)
      return [200, Object.assign(hub.comments[number - 1], data, { updated_at: stamp() })];
    if (shape !== `${REPO}/issues` || (number && !issue)) return [404, { message: 'Not Found' }];
    if (issue?.deleted) return [410, { message: 'This issue was deleted' }];
    if (!number && method === 'GET') {
      const state = url.searchParams.get('state') ?? 'open';
      return page(hub.issues.filter((each) => !each.deleted && ['all', each.state].includes(state)).reverse(), url);
    }
    if (!number) {
      const next = hub.issues.length + 1;
      const html_url = `https://github.example/acme/shop/issues/${next}`;
      hub.issues.push({ id: 9000 + next, number: next, html_url, state: 'open', ...made, ...data });
      return [201, hub.issues.at(-1)];
    }
    if (!url.pathname.endsWith('/comments'))
      return [200, method === 'PATCH' ? Object.assign(issue, data, { updated_at: stamp() }) : issue];
    const issue_url = `${url.origin}${REPO}/issues/${number}`;
    if (method === 'GET')
      return page(
        hub.comments.filter((comment) => comment.issue_url === issue_url),
        url,
      );
    if (issue.locked) return [403, { message: 'Unable to create comment because issue is locked.' }];
    hub.comments.push({ id: hub.comments.length + 1, issue_url, ...made, ...data });
    return [201, hub.comments.at(-1)];
  }

  function limited(method) {
    if (now() >= hour.reset) hour = { used: 0, reset: Math.ceil((now() + HOUR) / 1000) * 1000 };
    if (hour.used >= limits.hourly) {
      waitUntil = hour.reset;
      return [403, { message: 'API rate limit exceeded for user ID 1.' }];
    }
    const within = (ms) => writes.filter((at) => at > now() - ms).length;
    if (method === 'GET' || (within(60_000) < limits.writesAMinute && within(HOUR) < limits.writesAnHour)) return;
    waitUntil = now() + (limits.retryAfter ? 90_000 : 60_000);
    return [403, { message: 'You have exceeded a secondary rate limit.' }, limits.retryAfter && { 'retry-after': 90 }];
  }

  function answer({ method, url, headers, body }) {
    const [, login] = /^(?:token|bearer) (\w+)-token$/i.exec(headers.authorization) ?? [];
    if (hub.down) return [503, { message: 'Service Unavailable' }];
    if (!login) return [401, { message: 'Bad credentials' }];
    if (!headers['user-agent']) return [403, { message: 'Please make sure your request has a User-Agent header' }];
    if (login === 'reader' && method !== 'GET') return [403, { message: 'Resource not accessible by this token' }];
    if (now() < waitUntil) hub.early.push(`${method} ${url}`);
    const refusal = limited(method);
    if (refusal) return refusal;
    const [status, data, more] = serve(login, method, new URL(url, hub.url), JSON.parse(body || '{}'));
    const etag = `W/"${createHash('sha256').update(JSON.stringify(data)).digest('hex')}"`;
    if (method === 'GET' && headers['if-none-match'] === etag) return [304, undefined, { etag }];
    hour.used++;
    if (method !== 'GET') writes.push(now());
    return [status, data, { ...more, etag }];
  }

  const { url } = await startReceiver((request, response) => {
    const [status, data, headers] = answer(request);
    hub.log.push({ method: request.method, url: request.url, status });
    response.writeHead(status, {
      date: new Date(now()).toUTCString(),
      'content-type': 'application/json; charset=utf-8',
      'x-ratelimit-remaining': Math.max(0, limits.hourly - hour.used),
      'x-ratelimit-reset': hour.reset / 1000,
      ...headers,
    });
    response.end(JSON.stringify(data));
  });

  return Object.assign(hub, {
    url,
    config: { kind: 'github', url, repo: 'acme/shop', token: 'bot-token' },
    /** What a person does on the site, which counts against none of the daemon's limits. */
    as: async (login, method, path, data = {}) => structuredClone(serve(login, method, new URL(path, url), data)[1]),
  });
}
