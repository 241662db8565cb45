import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { listed, startReports } from './daemon.js';

const TOKEN = 'secret-token';
const AT = '2026-10-28T10:00:00Z';

/** GitHub's list of issues: it wants the token, honours `state` and `since`, and pages by a Link header. */
async function withTracker(issues, { token = TOKEN, throttles = 0 } = {}) {
  const server = createServer((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const reply = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (request.headers.authorization !== `token ${TOKEN}`) return reply(401, { message: 'Bad credentials' });
    if (url.pathname !== '/repos/acme/shop/issues') return reply(404, { message: 'Not Found' });
    if (throttles-- > 0) return reply(403, { message: 'Slow down' }, { 'retry-after': '0' });
    const { state = 'open', since = '', page = 1, per_page = 30 } = Object.fromEntries(url.searchParams);
    const found = issues.filter((issue) => issue.updated_at >= since && ['all', issue.state].includes(state));
    url.searchParams.set('page', Number(page) + 1);
    const link = page * per_page < found.length && { link: `<${url}>; rel="next"` };
    return reply(200, found.slice((page - 1) * per_page, page * per_page), link);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const work = { kind: 'github', url: `http://127.0.0.1:${server.address().port}`, repo: 'acme/shop', token };
  return startReports({}, { config: { trackers: { work }, timezone: 'UTC' } });
}

const issue = (number, title, more) => ({
  ...{ number, title, state: 'closed', user: { login: 'ana' }, assignees: [], labels: [], body: null },
  ...{ created_at: '2026-09-01T10:00:00Z', updated_at: AT, closed_at: AT },
  html_url: `https://example.com/acme/shop/${more?.pull_request ? 'pull' : 'issues'}/${number}`,
  ...more,
});
const WEEK = { trackers: ['work'], week: '2026-W44' };

test('merged is done, closed unmerged is not, open and recent is in progress, and the own issues are left out', async () => {
  const open = { state: 'open', closed_at: null };
  const { report, home } = await withTracker(
    [
      issue(1, 'Prices load slowly'),
      issue(2, 'Cache the prices', { pull_request: { merged_at: AT }, body: 'Fixes #1' }),
      issue(3, 'Rewrite the basket', { pull_request: { merged_at: null } }),
      issue(4, 'Validate postcodes', { ...open, pull_request: { merged_at: null } }),
      issue(5, 'Gift cards', { ...open, assignees: [{ login: 'bo' }] }),
      issue(6, 'Dark theme', { ...open, updated_at: '2026-09-02T10:00:00Z' }),
      issue(7, 'Voice search', { state_reason: 'not_planned' }),
      issue(8, 'Weekly report from materials/', { body: '<!-- stepledger task week -->' }),
      issue(9, 'Old crash', { closed_at: '2026-09-05T10:00:00Z' }),
    ],
    { throttles: 1 },
  );
  const { json, task } = await report(WEEK);
  expect(listed(json)).toEqual([
    'done: Cache the prices',
    'in_progress: Validate postcodes',
    'in_progress: Gift cards',
  ]);
  expect(json.items[0].also).toMatchObject([{ file: 'tracker:work', quote: 'Prices load slowly' }]);
  expect(home.read(`state/${task.id}/journal.jsonl`)).not.toContain(TOKEN);
  expect((await report({ trackers: ['work'] })).json.period).toEqual(json.period);
});

test('every page is read, and refresh asks again', async () => {
  const issues = Array.from({ length: 250 }, (_, n) => issue(n + 1, `Crash ${n}`));
  const { report, post, until } = await withTracker(issues);
  const { task } = await report(WEEK);
  expect(task.result.counts.done).toBe(250);
  issues.push(issue(251, 'Crash 251'));
  await post(`/tasks/${task.id}/refresh`);
  await until(task.id, { phase: 'done', result: { counts: { done: 251 } } });
});

test('a yes holds while the tracker says the same of the period', async () => {
  const issues = [issue(1, 'Prices load slowly')];
  const { start, post, until } = await withTracker(issues);
  await start('week', { ...WEEK, approve: true });
  await until('week', { phase: 'blocked' });
  const later = '2026-11-05T10:00:00Z';
  issues.push(issue(2, 'A later crash', { updated_at: later, closed_at: later }));
  await post('/tasks/week/answer', { step: 'approve', value: true });
  await until('week', { phase: 'done' });
});

test('a refused token fails the step with the remedy, and is not shown', async () => {
  const { start, until } = await withTracker([], { token: 'wrong-token' });
  await start('week', WEEK);
  expect(JSON.stringify(await until('week', { phase: 'failed' }))).toMatch(
    /^(?!.*wrong-token).*refused the token \(401\)/,
  );
});
