import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { listed, outputOf, startReports, timesDone } from './daemon.js';
import { makeRepository } from './repository.js';

const WEEK = { git: ['app'], week: '2026-W44' };

async function withRepository(materials = {}, config = {}) {
  const reports = await startReports(materials, { config: { repos: { app: 'app' }, timezone: 'UTC', ...config } });
  return { ...reports, ...makeRepository(reports.home.path('app')) };
}

test("a repository gives the period's work on its default branch: merges by their title, tags, no reverted change, and bots as one line", async () => {
  const { commit, git, report, home } = await withRepository();
  home.remove('materials');
  const old = commit('Add the coupon table', '2026-10-14T10:00:00Z');
  git(['switch', '-c', 'paging']);
  commit('wip', '2026-10-15T10:00:00Z', 'Bo');
  commit('Address the review', '2026-10-27T09:00:00Z', 'Bo');
  git(['switch', 'main']);
  git(['merge', '--no-ff', 'paging', '-m', 'Merge pull request #7 from bo/paging\n\nPage the orders']);
  const cache = commit('Cache the prices', '2026-10-28T10:00:00Z');
  commit(`Revert "Cache the prices"\n\nThis reverts commit ${cache}.`, '2026-10-28T11:00:00Z');
  commit(`Revert "Add the coupon table"\n\nThis reverts commit ${old}.`, '2026-10-28T12:00:00Z');
  for (const name of ['zod', 'pg']) commit(`Bump ${name} from 1 to 2`, '2026-10-29T10:00:00Z', 'dependabot[bot]');
  git(['tag', '-a', 'v2.0.0', '-m', 'Two'], { at: '2026-10-30T10:00:00Z' });
  commit('Add gift cards', '2026-11-02T10:00:00Z');
  git(['switch', '-c', 'unfinished']);
  commit('Rewrite the basket', '2026-10-30T10:00:00Z');
  git(['tag', 'v3.0.0-try']);

  const { json, md } = await report(WEEK);
  expect(listed(json)).toEqual([
    'done: Released v2.0.0',
    'done: Revert "Add the coupon table"',
    'done: Page the orders',
    'done: 2 automated updates (dependabot)',
  ]);
  expect(json.items[2]).toMatchObject({ owner: 'Bo', key: '#7', source: { file: 'git:app' } });
  expect(md).not.toContain('example.com');
  expect(listed((await report({ git: ['app'] })).json)).toEqual(['done: Add gift cards']);
  expect((await report({ git: ['app'], week: '2026-W48' })).md).toContain('Ask for the week 2026-W45');
});

test('a merge with no title gives its commits, on the day in the zone of the report on which they arrived', async () => {
  const { commit, git, report } = await withRepository({}, { timezone: 'Asia/Shanghai' });
  commit('Start', '2026-10-01T10:00:00Z');
  git(['switch', '-c', 'vat']);
  commit('Round the VAT', '2026-10-02T10:00:00Z');
  git(['switch', 'main']);
  git(['merge', '--no-ff', 'vat', '-m', "Merge branch 'vat'"], { at: '2026-10-25T17:00:00Z' });
  commit('Add gift cards', '2026-11-01T17:00:00Z');
  expect((await report(WEEK)).json.items).toMatchObject([{ text: 'Round the VAT', when: { to: '2026-10-26' } }]);
});

test('commits fold into their ticket, whose status wins, and refresh sees new ones and nothing else', async () => {
  const csv = 'Key,Summary,Status,Updated\nPAY-12,Card payments,In Progress,2026-10-26\n';
  const { commit, report, post, until, home, ...api } = await withRepository({ 'jira.csv': csv });
  commit('PAY-12 add the form', '2026-10-27T10:00:00Z');
  commit('PAY-12 check the number', '2026-10-28T10:00:00Z');
  const { json, task } = await report(WEEK);
  expect(json.items).toMatchObject([{ section: 'in_progress', text: 'Card payments', also: [{}, {}] }]);

  await post(`/tasks/${task.id}/refresh`);
  commit('Add gift cards', '2026-10-29T10:00:00Z');
  await post(`/tasks/${task.id}/refresh`);
  await until(task.id, { phase: 'done', result: { counts: { done: 1 } } });
  expect(listed(outputOf(home, task.id).json)).toContain('done: Add gift cards');
  expect(await timesDone(api, task.id)).toMatchObject({ 'git[app]': 2, 'read[jira.csv]': 1 });
});

test('a name that is not configured is refused, a path that is no repository is named, and a new one is an empty week', async () => {
  const { start, until, report } = await withRepository({}, { repos: { app: 'app', gone: 'nowhere' } });
  expect(await start('a', { git: ['api'] })).toMatchObject({
    status: 400,
    text: expect.stringContaining('Configured: app, gone'),
  });
  await start('b', { git: ['gone'] });
  expect(JSON.stringify(await until('b', { phase: 'failed' }))).toMatch(/git cannot read \S+nowhere/);
  expect((await report(WEEK)).json.empty.reason).toBe('nothing-found');
});

test('killed with -9 after its repository was read, a report has the same bytes in every format', async () => {
  const home = makeHome({
    'stepledger.config.json': { repos: { app: 'app' }, timezone: 'UTC' },
    'materials/a.md': '- Working on the vendor contract\n',
    'materials/report.yaml': 'corrections: [{ match: vendor, section: risks }]\n',
  });
  makeRepository(home.path('app')).commit('Add gift cards');
  const request = { type: 'weekly-report', input: { ...WEEK, formats: ['docx'] } };
  const first = await serve(home, { args: ['--pace', '1s'] });
  await first.post('/tasks', { ...request, id: 'killed' });
  await expect.poll(() => home.read('state/killed/journal.jsonl')).toContain('Add gift cards');
  await first.kill();
  expect(home.has('out/killed/report.docx')).toBe(false);

  const second = await serve(home);
  await second.post('/tasks', { ...request, id: 'calm' });
  for (const id of ['killed', 'calm'])
    await second.until(id, { phase: 'done', result: { counts: { done: 1, risks: 1 } } });
  const bytes = (id) =>
    ['md', 'html', 'json', 'docx'].map((ending) => readFileSync(home.path(`out/${id}/report.${ending}`), 'base64'));
  expect(bytes('killed')).toEqual(bytes('calm'));
});
